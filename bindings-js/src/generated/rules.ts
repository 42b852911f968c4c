// Generated from the core's operation table by `make generate`. Do not edit.

import { runRule } from "../core.js";
import type * as values from "./values.js";

/** Pure rules, which need no book. */
export const ledger = {
  /**
   * Splits an amount in proportion to some weights, into parts that sum to it exactly. Each part
   * is rounded towards zero. The minor units that are then left go to the parts with the largest
   * remainders, and on a tie to the first.
   */
  allocate(input: values.LedgerAllocateInput): string[] {
    return runRule("ledger.allocate", input);
  },
  /**
   * Compares banks' books. The settlement accounts that two banks keep for each other must
   * cancel out, except for the money in flight between them. Take the positions while no message
   * is being received: a payment that advances between two of the reads shows as a difference.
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

/** Pure rules, which need no book. */
export const ticketing = {
  /**
   * Reads a pretix seating plan, or CSV as a spreadsheet saves it: a list of seats below a header,
   * or a grid whose cells are the seats.
   */
  parsePlan(
    input: values.TicketingParsePlanInput | values.TicketingParsePlanInput["text"],
  ): values.SeatPlan {
    return runRule("ticketing.parse_plan", input);
  },
  /**
   * Reads an `.xlsx` workbook, whose sheets are lists or grids like those of `parse_plan`. In Rust
   * it needs the cargo feature `xlsx`, and the wasm modules leave it out.
   */
  parseWorkbook(
    input: values.TicketingParseWorkbookInput | values.TicketingParseWorkbookInput["content"],
  ): values.SeatPlan {
    return runRule("ticketing.parse_workbook", input);
  },
  /**
   * Makes a plan of rectangular blocks.
   */
  gridPlan(
    input: values.TicketingGridPlanInput | values.TicketingGridPlanInput["blocks"],
  ): values.SeatPlan {
    return runRule("ticketing.grid_plan", input);
  },
  /**
   * The best seats together in a block, if it has any.
   *
   * Seats in one row always beat seats in two. Among those, it prefers the row nearest the
   * front, then the fewest single seats left stranded, then the seats nearest the block's
   * centre, then the lowest column. A party is split only over adjacent rows, and its two parts
   * must share a column. Among splits it prefers the front too, and next the most shared
   * columns.
   */
  bestSeats(input: values.TicketingBestSeatsInput): values.BestSeats | null {
    return runRule("ticketing.best_seats", input);
  },
  /**
   * The best blocks that can seat a party: by score, then by most free runs, then in the plan's
   * order.
   */
  rankBlocks(input: values.TicketingRankBlocksInput): values.RankedBlock[] {
    return runRule("ticketing.rank_blocks", input);
  },
  /**
   * Draws a plan as SVG. Each seat is a `circle` with the classes `seat` and its status.
   */
  renderPlan(
    input: values.TicketingRenderPlanInput | values.TicketingRenderPlanInput["plan"],
  ): string {
    return runRule("ticketing.render_plan", input);
  },
};

/** Pure rules, which need no book. */
export const chain = {
  /**
   * The next safe step for an intent, by the rule that the book follows. Store `state` and
   * `next_nonce` together, under a lock on the wallet, before doing the step.
   */
  nextStep(input: values.ChainNextStepInput): values.ChainDecision {
    return runRule("chain.next_step", input);
  },
  /**
   * Classifies the error that an EVM node gave for a broadcast.
   */
  classifySendError(
    input: values.ChainClassifySendErrorInput | values.ChainClassifySendErrorInput["message"],
  ): values.SendError {
    return runRule("chain.classify_send_error", input);
  },
  /**
   * An error's text without URLs, paths, queries, hosts, credentials and long random words. The
   * book does this to every error and refusal that is reported, so it is for a host's own logs.
   */
  sanitizeError(
    input: values.ChainSanitizeErrorInput | values.ChainSanitizeErrorInput["message"],
  ): string {
    return runRule("chain.sanitize_error", input);
  },
  /**
   * The hash of a signed EVM transaction of any type, which is known before it is sent. A blob
   * transaction may have its sidecar.
   */
  evmTransactionHash(
    input: values.ChainEvmTransactionHashInput | values.ChainEvmTransactionHashInput["raw"],
  ): string {
    return runRule("chain.evm_transaction_hash", input);
  },
  /**
   * Computes the checksummed address that `CREATE2` deploys to (EIP-1014). Give either
   * `init_code` or `init_code_hash`.
   */
  create2Address(input: values.ChainCreate2AddressInput): string {
    return runRule("chain.create2_address", input);
  },
  /**
   * The ERC-20 transfers in an EVM receipt's logs, in their order. Any contract can emit one, so
   * check `token`. ERC-721 transfers and removed logs are left out.
   */
  tokenTransfers(
    input: values.ChainTokenTransfersInput | values.ChainTokenTransfersInput["receipt"],
  ): values.TokenTransfer[] {
    return runRule("chain.token_transfers", input);
  },
  /**
   * What an XRPL payment delivered, from its metadata and never from its `Amount`. A transaction
   * that failed, or whose metadata does not say, is refused.
   */
  xrplDelivered(
    input: values.ChainXrplDeliveredInput | values.ChainXrplDeliveredInput["transaction"],
  ): values.XrplDelivered {
    return runRule("chain.xrpl_delivered", input);
  },
};
