// Each network's runner, which makes the book's reads and sends for the hot wallet.

import { type Book, Runner, type RunnerOptions } from "holdbook";
import { persist, sleep } from "./loops.js";
import type { Warn } from "./ports.js";
import { treasuries } from "./queries.js";

export interface Network {
  book: Book;
  network: string;
  /** Its nodes, in order of preference. */
  urls: string[];
  pollMs: number;
  warn: Warn;
  stop: AbortSignal;
}

/** Waits until the network is registered, by any process, and then works on it until stopped. */
export async function work(
  { book, network, urls, pollMs, warn, stop }: Network,
  role: Pick<RunnerOptions, "signer" | "reads">,
): Promise<void> {
  const onError = (error: unknown) => warn(`working on ${network}`, error);
  while (!stop.aborted) {
    const all = await persist(() => treasuries(book.chain), onError, stop).catch(() => []);
    if (all.some((treasury) => treasury.network === network)) {
      return new Runner(book, { network, rpc: urls, poll: pollMs, onError, ...role }).run(stop);
    }
    await sleep(pollMs, stop);
  }
}
