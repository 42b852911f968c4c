// The two loops of a network: one makes the book's reads, and one sends for the hot wallet.

import { type Book, EvmRunner, type EvmSigner, HoldbookError } from "holdbook";
import { persist, repeat, sleep } from "./loops.js";
import type { Node, Warn } from "./ports.js";
import { treasuries } from "./queries.js";

const CALLS_AT_ONCE = 25;

export interface Network {
  book: Book;
  network: string;
  node: Node;
  pollMs: number;
  warn: Warn;
  stop: AbortSignal;
}

/** Waits until the network is registered, by any process. False if stopped first. */
export async function registered({ book, network, pollMs, warn, stop }: Network) {
  const onError = (error: unknown) => warn(`looking for ${network}`, error);
  while (!stop.aborted) {
    const all = await persist(() => treasuries(book.chain), onError, stop).catch(() => []);
    if (all.some((treasury) => treasury.network === network)) return true;
    await sleep(pollMs, stop);
  }
  return false;
}

export function send({ book, network, node, pollMs, warn, stop }: Network, signer: EvmSigner) {
  const onError = (error: unknown) => warn(`sending on ${network}`, error);
  const options = { network, rpc: node.request, signer, poll: pollMs, onError };
  return new EvmRunner(book, options).run(stop);
}

export function read(
  { book, network, node, pollMs, warn, stop }: Network,
  scope: "watch" | "reconciliation",
): Promise<void> {
  const onError = (error: unknown) => warn(`reading ${network}`, error);
  /** Why a call of the read at hand did not reach the node. */
  let unreached: unknown;

  async function answer(call: { method: string; params: unknown }) {
    try {
      return { result: await node.request(call) };
    } catch (error) {
      // The book acts on an error's words, so it gets only the node's own, which come with a code.
      const { code, details, name } = Object(error);
      if (typeof code === "number") return { error: { code, message: String(details) } };
      unreached = error;
      return { error: { message: String(name) } };
    }
  }

  async function round(): Promise<number> {
    const { reads, nextAt, now } = await book.chain.dueReads({ network, scope });
    for (const { id, number, calls } of reads) {
      unreached = undefined;
      const answers = [];
      while (answers.length < calls.length) {
        if (stop.aborted) return 0;
        const some = calls.slice(answers.length, answers.length + CALLS_AT_ONCE);
        answers.push(...(await Promise.all(some.map(answer))));
      }
      const { problem } = await book.chain.reportRead({ id, number, answers }).catch((error) => {
        if (!(error instanceof HoldbookError && error.code === "invalid_input")) throw error;
        return book.chain.reportRead({ id, number, error: error.message });
      });
      if (problem) onError(unreached ?? problem);
    }
    if (reads.length > 0) return 0;
    if (!nextAt) return pollMs;
    return Math.max(1, Math.min(pollMs, nextAt.getTime() - now.getTime()));
  }

  return repeat(round, onError, stop);
}
