// The entry point with only the ledger: the main one's functions, with narrower types.

import * as all from "./index.js";

export type * from "../../bindings-js/src/generated/ledger.js";
export type {
  AtomicResults,
  BookOptions,
  Carry,
  Command,
  ErrorCode,
  ImportOptions,
  LedgerCommands,
  LedgerMethods,
  ReplyTo,
  WireError,
  WorkerOptions,
} from "./index.js";
export { each, HoldbookError, ledger, Worker } from "./index.js";

type OtherMachine = "matching" | "ticketing" | "chain";

/** One total order of commands. Every method returns a promise, and a refusal rejects it. */
export interface Book extends Omit<all.Book, OtherMachine> {}

/** Makes commands for `batch` and `atomic`: `commands.ledger.transfer({ … })`. */
export const commands: Omit<all.BookCommands, OtherMachine> = all.commands;

/** Opens an empty book in memory. The first argument is the Node package's database. */
export const open: (...given: Parameters<typeof all.open>) => Promise<Book> = all.open;

/** Opens the book in an export that has only the ledger, given as its text or a list of pieces. */
export const importBook: (...given: Parameters<typeof all.importBook>) => Promise<Book> =
  all.importBook;
