// Waking this process's workers when it writes to their book.

import { OPERATIONS } from "./generated/table.js";

/** Keeps a book's location, or for a book in memory an object that stands for it. */
export const LOCATION = Symbol("holdbook.location");

export interface Located {
  [LOCATION](): unknown;
}

const wakers = new Map<unknown, Set<() => void>>();

/** To be called once a call has been answered. */
export function wakeWorkers(book: { location(): unknown }, operation: string): void {
  if (wakers.size === 0) return;
  // Only `batch` and `atomic` are not in the table.
  const signature = OPERATIONS.get(operation);
  if (signature && !signature.wakes) return;
  for (const wake of wakers.get(book.location()) ?? []) wake();
}

/** Has `wake` called after each write to the book, until the function that this gives is called. */
export function onWrite(book: object, wake: () => void): () => void {
  const location = (book as Partial<Located>)[LOCATION]?.() ?? book;
  const own = wakers.get(location) ?? new Set();
  wakers.set(location, own.add(wake));
  return () => {
    if (own.delete(wake) && own.size === 0) wakers.delete(location);
  };
}
