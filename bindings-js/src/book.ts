/// <reference lib="esnext.disposable" preserve="true" />

import { type Command, encodeBatch, methodsOf, onlyInput, type ReplyTo } from "./command.js";
import { HoldbookError, hostError, invalidInput, unwrap, type WireResult } from "./error.js";
import type { BookMethods } from "./generated/methods.js";
import type { ExportPage } from "./generated/values.js";
import { fromWire, isObject, stringify, toWire } from "./wire.js";

/** Where a book's calls go: to memory, or to a database. */
export interface Backend {
  call(operation: string, input: string): WireResult | Promise<WireResult>;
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

/** One total order of commands. Every method returns a promise, and a refusal rejects it. */
export interface Book extends BookMethods, AsyncDisposable {
  /**
   * Runs up to 1,000 commands in order, in one commit. Each has its own key and gives its reply or
   * its error, and a refusal stops none of the others.
   */
  batch<const Commands extends readonly Command[]>(
    input: Commands | { commands: Commands },
  ): Promise<{ -readonly [Index in keyof Commands]: ReplyTo<Commands[Index]> | HoldbookError }>;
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
  /** The whole book as lines of JSON, which any language can import. */
  export(): Promise<string>;
  /** Finishes the calls that were made, and refuses later ones. Closing again does nothing. */
  close(): Promise<void>;
}

export function bookOn(backend: Backend): Book {
  let closing: Promise<void> | undefined;

  async function call(operation: string, input: unknown = {}): Promise<unknown> {
    if (closing) throw hostError({ code: "book_closed" }, 500, "the book is closed");
    return unwrap(await backend.call(String(operation), stringify(input)));
  }

  function close(): Promise<void> {
    closing ??= Promise.resolve(backend.close());
    return closing;
  }

  const book: Book = {
    ...methodsOf<BookMethods>(async (operation, given, signature) => {
      const input = toWire(onlyInput(signature, given), signature.input);
      return fromWire(await call(operation, input), signature.output);
    }),
    async batch(input) {
      const [wire, read] = encodeBatch(isObject(input) ? input : { commands: input });
      const results = (await call("batch", wire)) as WireResult[];
      return results.map((result, index) =>
        "error" in result ? new HoldbookError(result.error) : read(result.ok, index),
      ) as never;
    },
    async atomic(input) {
      const [wire, read] = encodeBatch(input);
      const reply = (await call("atomic", wire)) as { results: unknown[] };
      return { ...reply, results: reply.results.map(read) } as never;
    },
    async export(...given: unknown[]) {
      if (given.length > 0) throw invalidInput("destination", "cannot be given: this returns text");
      let text = "";
      for await (const piece of exportPieces(book)) text += piece;
      return text;
    },
    call,
    close,
    [Symbol.asyncDispose]: close,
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
