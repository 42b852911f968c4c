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
