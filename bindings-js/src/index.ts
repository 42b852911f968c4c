// What both packages export.

import { ledger as ledgerRules } from "./generated/rules.js";
import { relay } from "./relay.js";

export type { AtomicResults, Book } from "./book.js";
export { type Command, commands, type ReplyTo } from "./command.js";
export { type ErrorCode, HoldbookError, type WireError } from "./error.js";
export type * from "./generated/methods.js";
export * from "./generated/rules.js";
export type * from "./generated/values.js";
export type { BookOptions, ImportOptions } from "./options.js";
export { each } from "./pages.js";
export type { Carry } from "./relay.js";
export { Worker, type WorkerOptions } from "./worker.js";

/** The ledger's pure rules, and `relay`. */
export const ledger: typeof ledgerRules & { relay: typeof relay } = { ...ledgerRules, relay };
