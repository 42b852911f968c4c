import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PYTHON = join(ROOT, ".venv/bin/python");
export const PACKAGES = ["holdbook", "holdbook-wasm"];

export const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

/** Those that a WebAssembly module without these machines can run. */
export const transcriptsWithout = (...machines) =>
  transcripts().filter(([, { steps }]) => {
    const text = JSON.stringify(steps);
    return machines.every((machine) => !text.includes(`"${machine}.`));
  });

export function transcripts() {
  const files = readdirSync(join(ROOT, "target/transcripts")).filter((f) => f.endsWith(".json"));
  if (files.length === 0) throw new Error("There are no transcripts. Run: make target/transcripts");
  return files.map((file) => [file, readJson(`target/transcripts/${file}`)]);
}

/** An empty folder until the process ends. */
export function folder(parent = tmpdir()) {
  mkdirSync(parent, { recursive: true });
  const path = mkdtempSync(join(parent, "holdbook-"));
  process.setMaxListeners(0).on("exit", () => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** One from which the packages can be imported by name. */
export const projectFolder = () => folder(join(ROOT, "target/javascript"));

export const sqliteUrl = () => `sqlite:///${join(folder(), "bank.db")}`;

/** Gives the book dollars, and the accounts `cash`, `a` with 100.00, and `b`. */
export async function bank(opening) {
  const book = await opening;
  const { ledger } = book;
  await ledger.addCurrency({ code: "USD", scale: 2 });
  await ledger.openAccount({ id: "cash", currency: "USD", allowNegative: true });
  await ledger.openAccount({ id: "a", currency: "USD" });
  await ledger.openAccount({ id: "b", currency: "USD" });
  await ledger.transfer({ key: "fund", source: "cash", destination: "a", amount: 100 });
  return book;
}

export const pay = (key, more) => ({ key, source: "a", destination: "b", amount: 1, ...more });

export const balance = async (book, id) => (await book.ledger.account(id)).balance;

/** A promise, with its `resolve`. */
export function signal() {
  let resolve;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return Object.assign(promise, { resolve });
}
