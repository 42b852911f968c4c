/// <reference lib="esnext.disposable" preserve="true" />

import { type Command, encodeBatch, methodsOf, onlyInput, type ReplyTo } from "./command.js";
import { HoldbookError, hostError, invalidInput, unwrap, type WireResult } from "./error.js";
import type { BookMethods } from "./generated/methods.js";
import type { ExportPage } from "./generated/values.js";
import { LOCATION, type Located, wakeWorkers } from "./wake.js";
import { fromWire, isObject, stringify, toWire } from "./wire.js";

/** Where a book's calls go: to memory, or to a database. */
export interface Backend {
  call(operation: string, input: string): WireResult | Promise<WireResult>;
  /** The same for each of a book's handles in this process, and for no other book. */
  location(): unknown;
  /** Waits for the calls that were made before. */
  close(): void | Promise<void>;
}

/** What the commands of an atomic batch made. */
export interface AtomicResults<Commands extends readonly Command[]> {
  /** The batch's id. */
  id: string;
  /** The reply to each command, in order. */
  results: { -readonly [Index in keyof Commands]: ReplyTo<Commands[Index]> };
  /** Whether an earlier call with this key did the work. */
  replayed: boolean;
}

/** The reply to each command of a batch, or its error. */
export type BatchResults<Commands extends readonly Command[]> = {
  -readonly [Index in keyof Commands]: ReplyTo<Commands[Index]> | HoldbookError;
};

/** A book's machines and batches. */
export interface Operations extends BookMethods {
  /**
   * Runs up to 1,000 commands in order, in one commit. Each has its own key and gives its reply or
   * its error, and a refusal stops none of the others.
   */
  batch<const Commands extends readonly Command[]>(
    input: Commands | { commands: Commands },
  ): Promise<BatchResults<Commands>>;
  /**
   * Runs 1 to 1,000 commands in order, all or none, under one key. If one is refused, that refusal
   * is the batch's, and its `step` says which it was.
   */
  atomic<const Commands extends readonly Command[]>(input: {
    key: string;
    commands: Commands;
  }): Promise<AtomicResults<Commands>>;
  /** Runs an operation by its name, such as `ledger.transfer`, with plain JSON values in and out. */
  call(operation: string, input?: unknown): Promise<unknown>;
}

/** One total order of commands. Every method returns a promise, and a refusal rejects it. */
export interface Book extends Operations, AsyncDisposable {
  /** The whole book as lines of JSON, which any language can import. */
  export(): Promise<string>;
  /** Finishes the calls that were made, and refuses later ones. Closing again does nothing. */
  close(): Promise<void>;
}

/** One call as JSON text, and how to read its reply. */
export type EncodedCall = [operation: string, input: string, read: (reply: unknown) => unknown];

function encoded(operation: string, input: unknown, read: EncodedCall[2]): EncodedCall {
  return [String(operation), stringify(input === undefined ? {} : input), read];
}

/** The methods, each of which gives what `run` makes of its call. Encoding may throw a refusal. */
export function operationsOn(run: (encode: () => EncodedCall) => unknown): Operations {
  const batch = (input: unknown): EncodedCall => {
    const [wire, read] = encodeBatch(isObject(input) ? input : { commands: input });
    const readResult = (result: WireResult, index: number) =>
      "error" in result ? new HoldbookError(result.error) : read(result.ok, index);
    return encoded("batch", wire, (results) => (results as WireResult[]).map(readResult));
  };
  const atomic = (input: unknown): EncodedCall => {
    const [wire, read] = encodeBatch(input);
    const readReply = (reply: unknown) => {
      const { results } = reply as { results: unknown[] };
      return { ...(reply as object), results: results.map(read) };
    };
    return encoded("atomic", wire, readReply);
  };
  return {
    ...methodsOf<BookMethods>((operation, given, signature) =>
      run(() => {
        const input = toWire(onlyInput(signature, given), signature.input);
        return encoded(operation, input, (reply) => fromWire(reply, signature.output));
      }),
    ),
    batch: (input) => run(() => batch(input)) as never,
    atomic: (input) => run(() => atomic(input)) as never,
    call: (operation, input) => run(() => encoded(operation, input, (reply) => reply)) as never,
  };
}

export const bookClosed = () => hostError({ code: "book_closed" }, 500, "the book is closed");

export function bookOn(backend: Backend): Book {
  let closing: Promise<void> | undefined;

  function close(): Promise<void> {
    closing ??= Promise.resolve(backend.close());
    return closing;
  }

  const book: Book & Located = {
    ...operationsOn(async (encode) => {
      const [operation, input, read] = encode();
      if (closing) throw bookClosed();
      const result = await backend.call(operation, input);
      wakeWorkers(backend, operation);
      return read(unwrap(result));
    }),
    async export(...given: unknown[]) {
      if (given.length > 0) throw invalidInput("destination", "cannot be given: this returns text");
      let text = "";
      for await (const piece of exportPieces(book)) text += piece;
      return text;
    },
    close,
    [Symbol.asyncDispose]: close,
    [LOCATION]: () => backend.location(),
  };
  return book;
}

export async function* exportPieces(book: BookMethods): AsyncGenerator<string> {
  let after: string | null = null;
  do {
    const page: ExportPage = await book.exportPage({ after });
    yield page.text;
    after = page.next;
  } while (after !== null);
}
