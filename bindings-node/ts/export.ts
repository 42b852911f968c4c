// Moving a whole book to and from a file or a stream, a piece at a time.

import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { type Book, exportPieces } from "../../bindings-js/src/book.js";
import { hostError, invalidInput, withCoreErrors } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";
import { type Connector, Session, type Step } from "./session.js";

type Chunk = string | Uint8Array;

/** The path of a file, a readable stream, or an export's text in pieces of any size. */
export type ExportSource = string | URL | AsyncIterable<Chunk> | Iterable<Chunk>;

/** The path of a file, or a writable stream. */
export type ExportDestination = string | URL | NodeJS.WritableStream;

const LINES_PER_READ = 500;

/** Refuses a URL, whose password an error about the file would show. */
function checkPath(field: string, path: unknown): void {
  if (typeof path === "string" && /^[\w+]{2,}:\/\//.test(path)) {
    throw invalidInput(field, "must be a path, not a URL");
  }
}

export async function exportTo(book: Book, destination: ExportDestination): Promise<void> {
  if (typeof destination !== "string" && !(destination instanceof URL)) {
    return pipeline(exportPieces(book), destination, { end: false });
  }
  checkPath("destination", destination);
  const path = destination instanceof URL ? fileURLToPath(destination) : destination;
  if (existsSync(path)) throw invalidInput("destination", `${path} already exists`);
  const partial = `${path}.${randomUUID()}.partial`;
  const file = createWriteStream(partial, { flush: true });
  const closed = new Promise<void>((resolve) => file.once("close", resolve));
  try {
    await pipeline(exportPieces(book), file);
    await rename(partial, path);
  } finally {
    await closed;
    await rm(partial, { force: true });
  }
}

/** The lines of an export, in lists that are never empty. Only a line feed ends a line. */
export async function* linesOf(source: ExportSource): AsyncGenerator<string[]> {
  if (typeof source === "string" && /^\uFEFF?\{"holdbook"/.test(source)) {
    throw invalidInput("source", "must be a path: give an export's text in a list, as [text]");
  }
  checkPath("source", source);
  const isPath = typeof source === "string" || source instanceof URL;
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let [count, rest] = [0, ""];
  const decode = (bytes?: Uint8Array) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      const [line, problem] = [count + 1, "it or a later line is not UTF-8"];
      const message = `line ${line} of the export: ${problem}`;
      throw hostError({ code: "invalid_export", line, problem }, 400, message);
    }
  };
  for await (const chunk of isPath ? createReadStream(source) : source) {
    const lines = (typeof chunk === "string" ? chunk : decode(chunk)).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    count += lines.length;
    for (let at = 0; at < lines.length; at += LINES_PER_READ) {
      yield lines.slice(at, at + LINES_PER_READ);
    }
  }
  rest += decode();
  if (rest) yield [rest];
}

/** SQLite imports run in turn: one that waited for the lock would block the one that holds it. */
let lastSqliteImport: Promise<void> = Promise.resolve();

export function importInto(
  connector: Connector,
  driverOptions: string,
  source: ExportSource,
): Promise<void> {
  if (connector.dialect !== "sqlite") return runImport(connector, driverOptions, source);
  const imported = lastSqliteImport.then(() => runImport(connector, driverOptions, source));
  lastSqliteImport = imported.catch(() => {});
  return imported;
}

async function runImport(
  connector: Connector,
  driverOptions: string,
  source: ExportSource,
): Promise<void> {
  const lines = linesOf(source);
  const handle = withCoreErrors(() => new addon.Import(driverOptions));
  const session = new Session(connector, driverOptions);
  try {
    let step: Step = { read: true };
    while (!("done" in step)) {
      const given: string | string[] =
        "run" in step ? await session.run(step.run) : ((await lines.next()).value ?? []);
      step = JSON.parse(
        withCoreErrors(() =>
          typeof given === "string" ? handle.resume(given) : handle.read(given),
        ),
      );
    }
  } finally {
    session.end("abandon");
    await lines.return(undefined);
  }
}
