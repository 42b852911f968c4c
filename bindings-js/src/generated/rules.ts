// Generated from the core's operation table by `make generate`. Do not edit.

import { runRule } from "../core.js";
import type * as values from "./values.js";

/** Pure rules, which need no book. */
export const ledger = {
  /**
   * Compares banks' books: each two settlement accounts must cancel out, but for the money in
   * flight between them. Take the positions while no message is being received, or a payment
   * that moves between two of the reads shows as a difference.
   */
  reconcile(
    input: values.LedgerReconcileInput | values.LedgerReconcileInput["positions"],
  ): values.Reconciliation {
    return runRule("ledger.reconcile", input);
  },
};

/** Pure rules, which need no book. */
export const matching = {
  /**
   * How long an order waits for peers. No value, zero or a negative one means no wait.
   */
  resolveWait(input?: values.MatchingResolveWaitInput): values.ResolvedWait {
    return runRule("matching.resolve_wait", input);
  },
  /**
   * Decides one attempt to fill an order. It stores nothing: apply the decision to your own
   * tables, in the transaction in which you read them.
   */
  decideAttempt(input: values.MatchingDecideAttemptInput): values.MatchAttempt {
    return runRule("matching.decide_attempt", input);
  },
};
