// The two loops that a host runs. They are apart, so that a silent LP holds up no attempt.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Book, each, HoldbookError, type LpRequest } from "holdbook";
import type { SimulatedLp } from "./lp.js";
import { market } from "./market.js";

const PAUSE_MS = 1000;
const LP_TIMEOUT_MS = 2000;

/** Runs a step again and again, whatever it throws. */
export async function repeat(step: () => Promise<void>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await step().catch(console.error);
    await sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
  }
}

/** A claim is stored even when it is empty, so none is made before an order is due. */
export async function attemptOrders(book: Book, clock = () => new Date()): Promise<void> {
  const due = await book.matching.nextAttemptAt(market);
  if (due === null || due > clock()) return;
  const claim = await book.matching.claimOrders({ key: randomUUID(), market });
  for (const id of claim.orders) {
    try {
      await book.matching.finishAttempt({ id, claim: claim.id });
    } catch (error) {
      if (!(error instanceof HoldbookError && error.code === "match_claim_lost")) throw error;
    }
  }
}

export async function callLp({ matching }: Book, lp: SimulatedLp): Promise<void> {
  async function call({ id, status }: LpRequest): Promise<void> {
    const timeout = AbortSignal.timeout(LP_TIMEOUT_MS);
    try {
      if (status === "cancel_due") {
        await lp.cancel(id, timeout);
        await matching.confirmLpCancel(id);
      } else {
        const rate = await lp.reserve(id, timeout);
        await matching.answerLp(rate ? { id, accepted: true, rate } : { id, accepted: false });
      }
    } catch (error) {
      // Silence is no refusal: the request stays listed, and the next round sends it again.
      if (error !== timeout.reason) console.error(error);
    }
  }
  const calls: Promise<void>[] = [];
  for await (const request of each(matching.lpRequests, { market })) calls.push(call(request));
  await Promise.all(calls);
}
