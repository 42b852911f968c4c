import * as glue from "wasm-glue";
import { type Book, bookOn } from "../../bindings-js/src/book.js";
import { useCore } from "../../bindings-js/src/core.js";
import { invalidInput } from "../../bindings-js/src/error.js";
import { memoryBackend } from "../../bindings-js/src/memory.js";
import {
  type BookOptions,
  checkDatabaseIsSet,
  checkOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
  type OptionKinds,
} from "../../bindings-js/src/options.js";
import { load } from "./instance.js";

export * from "../../bindings-js/src/index.js";

// The build bundles this file once for each entry point, and defines these two.
/** The module's path. */
declare const MODULE: string;
/** The machines that the entry point lacks, with spaces between them. */
declare const LEFT_OUT: string;

const MACHINES_LEFT_OUT = LEFT_OUT.split(" ");

// Loading with the import is what lets pure rules be synchronous.
const guard = await load(new URL(MODULE, import.meta.url));

function inModule(operation: string): string {
  const machine = MACHINES_LEFT_OUT.find((name) => operation.startsWith(`${name}.`));
  if (!machine) return operation;
  const entry = machine === "chain" ? "holdbook-wasm/full" : "holdbook-wasm";
  throw invalidInput("operation", `for ${machine}, import "${entry}"`);
}

useCore({
  rule: (name, input) => guard(() => glue.rule(inModule(name), input)),
  Memory: class {
    readonly #handle: glue.Memory;

    constructor(options: string, exported?: string) {
      this.#handle = guard(() => new glue.Memory(options, exported));
    }

    call(operation: string, input: string, now: number): string {
      return guard(() => this.#handle.call(inModule(operation), input, now));
    }

    close(): void {
      guard(() => this.#handle.close());
    }
  },
  Relay: class {
    readonly #handle: glue.Relay;

    constructor(books: number) {
      this.#handle = guard(() => new glue.Relay(books));
    }

    step(): string {
      return guard(() => this.#handle.step());
    }

    resume(result: string): void {
      guard(() => this.#handle.resume(result));
    }
  },
});

type Where<Options = BookOptions> = [] | [database: null, options?: Options | undefined];

/** Opens an empty book in memory. The first argument is the Node package's database. */
export async function open(...given: Where): Promise<Book> {
  return bookOn(memoryBackend(checked(given)));
}

/** Opens the book in an export, given as its whole text or as a list of its pieces. */
export async function importBook(
  exported: string | readonly string[],
  ...given: Where<BookOptions & ImportOptions>
): Promise<Book> {
  return bookOn(memoryBackend(checked(given, IMPORT_OPTIONS), [exported].flat().join("")));
}

function checked(given: Where, more?: OptionKinds): BookOptions & ImportOptions {
  const [database, options = {}] = given;
  checkDatabaseIsSet(given);
  if (database != null) {
    throw invalidInput("database", "must be null: holdbook-wasm keeps a book in memory only");
  }
  checkOptions(options, more);
  return options;
}
