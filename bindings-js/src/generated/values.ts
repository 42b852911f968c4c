// Generated from the core's operation table by `make generate`. Do not edit.

import type { BaseError } from "../error.js";

/** A decimal string, a bigint or a safe integer. Any other number is refused. */
export type Amount = string | bigint | number;

/**
 * A book's original name and its current position.
 */
export interface About {
  /**
   * The name that it was first given. Its ids come from that, and other books know it by
   * that, even after an import under another name.
   */
  origin: string;
  /**
   * The latest position in the book's log. No event has a higher one.
   */
  position: number;
}

/**
 * An account as it stands now.
 */
export interface Account {
  /**
   * Whether `available` may go below zero without any limit.
   */
  allowNegative: boolean;
  /**
   * `balance` less `held`.
   */
  available: string;
  /**
   * The sum of its entries.
   */
  balance: string;
  /**
   * When it was opened.
   */
  createdAt: Date;
  /**
   * The currency of all its amounts.
   */
  currency: string;
  /**
   * Why it is frozen.
   */
  freezeReason: string | null;
  /**
   * What its open holds reserve.
   */
  held: string;
  /**
   * The id that it was opened with.
   */
  id: string;
  /**
   * The most that its balance and the holds for it may come to.
   */
  maxBalance: string | null;
  /**
   * The caller's own notes.
   */
  metadata: {
    [k: string]: string;
  };
  /**
   * Whether it is frozen only for what it would pay.
   */
  outgoingOnly: boolean;
  /**
   * How far below zero `available` may go.
   */
  overdraftLimit: string | null;
  /**
   * Its owner.
   */
  owner: string | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * Whether it can be used.
   */
  status: AccountStatus;
  /**
   * Where reports show it.
   */
  type: AccountType | null;
}

/**
 * One page of a list.
 */
export interface AccountPage {
  /**
   * The page's items, in the list's order.
   */
  items: Account[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * A setting that an account can be without.
 *
 * - `overdraft_limit`: Without one, `available` may not go below zero.
 * - `max_balance`: Without one, it takes any amount.
 * - `type`: Without one, reports show it as untyped.
 * - `owner`: Without one, no owner's list has it.
 */
export type AccountSetting = "overdraft_limit" | "max_balance" | "type" | "owner";

/**
 * Whether an account can be used.
 *
 * - `active`: In use.
 * - `frozen`: Nothing new can start, or with `outgoing_only` nothing that it would pay. Its holds and pending payments can still end.
 * - `closed`: Empty, with nothing open.
 */
export type AccountStatus = "active" | "frozen" | "closed";

/**
 * Where reports show an account. It changes nothing else.
 *
 * - `asset`: What the business has or is owed. Its balance is normally negative: a debit.
 * - `liability`: What the business owes, such as its customers' money.
 * - `equity`: What its owners have put in.
 * - `revenue`: What it has earned.
 * - `expense`: What it has spent. Its balance is normally negative: a debit.
 */
export type AccountType = "asset" | "liability" | "equity" | "revenue" | "expense";

/**
 * Adds a network. Asking again with the same request changes nothing.
 */
export interface AddChainNetwork {
  /**
   * The chain id, which EVM and ERC-4337 need. On XRPL, the `NetworkID` if it takes one.
   */
  chainId?: number | null | undefined;
  /**
   * On EVM, how many blocks make a receipt final, its own included. Without it, or
   * once it is set to 0, the node's `finalized` tag decides.
   */
  confirmations?: number | null | undefined;
  /**
   * The entry point's address, which ERC-4337 needs.
   */
  entryPoint?: string | null | undefined;
  /**
   * The entry point's version, which ERC-4337 needs.
   */
  entryPointVersion?: EntryPointVersion | null | undefined;
  /**
   * Whose rules it follows.
   */
  family: ChainFamily;
  /**
   * Its name in the book.
   */
  id: string;
  /**
   * How long a host has for a step before another may claim it. The default is 60,000.
   */
  leaseMs?: number | null | undefined;
  /**
   * How many attempts an intent makes automatically when they expire, up to 20. The
   * default is 3.
   */
  maxAttempts?: number | null | undefined;
  /**
   * The approved fee cap: wei for a unit of gas, or drops for an XRPL transaction. Every
   * family but Solana needs one.
   */
  maxFee?: Amount | null | undefined;
  /**
   * The wait doubles up to this limit. The default is 30,000.
   */
  maxPollMs?: number | null | undefined;
  /**
   * The first wait between look-ups. The default is 2,000.
   */
  pollMs?: number | null | undefined;
  /**
   * How long a candidate may stay out of a block before it is replaced, if its fee is
   * the cause. The default is 180,000.
   */
  replaceAfterMs?: number | null | undefined;
  /**
   * Has no effect, because parent hashes are always followed from the final block. It is
   * still accepted because stored requests contain it.
   */
  traceConfirmations?: boolean | null | undefined;
}

/**
 * An offer that an attempt may take from.
 */
export interface AttemptOffer {
  /**
   * What no leg has taken.
   */
  available: Amount;
  /**
   * The currency of its escrow. Only a buyer whose account is in that currency can take from
   * it.
   */
  escrowCurrency?: string | null | undefined;
  /**
   * Your id for it.
   */
  id: string;
  /**
   * Its smallest leg.
   */
  minLeg?: Amount | null | undefined;
  /**
   * The seller.
   */
  seller: string;
}

/**
 * What an audit found.
 */
export interface AuditReport {
  /**
   * What is off: the first 1,000 findings.
   */
  findings: Finding[];
  /**
   * Whether everything holds.
   */
  ok: boolean;
  /**
   * How many records were checked.
   */
  records: number;
}

/**
 * The balance sheet in one currency.
 */
export interface BalanceSheet {
  /**
   * The asset accounts.
   */
  assets: ReportSection;
  /**
   * Whether the assets equal all the rest together.
   */
  balanced: boolean;
  /**
   * The currency.
   */
  currency: string;
  /**
   * All revenue so far, less all expenses.
   */
  earnings: string;
  /**
   * The equity accounts.
   */
  equity: ReportSection;
  /**
   * The liability accounts.
   */
  liabilities: ReportSection;
  /**
   * The accounts that have no type.
   */
  untyped: ReportSection;
}

/**
 * The settlement accounts that two banks keep for each other, in one currency.
 */
export interface BankPair {
  /**
   * What `bank` says that it owes `peer`.
   */
  balance: string;
  /**
   * The bank whose name sorts first.
   */
  bank: string;
  /**
   * The currency.
   */
  currency: string;
  /**
   * The sum of the two balances, less `in_flight`. Anything but zero is unexplained.
   */
  difference: string;
  /**
   * What either bank has paid and the other has not yet credited.
   */
  inFlight: string;
  /**
   * The other bank.
   */
  peer: string;
  /**
   * What `peer` says that it owes `bank`.
   */
  peerBalance: string;
}

/**
 * One bank's settlement balances and open payments, at one moment.
 */
export interface BankPosition {
  /**
   * Its settlement accounts.
   */
  balances: PeerBalance[];
  /**
   * The bank's book.
   */
  bank: string;
  /**
   * Its payments that are pending, parked or not yet acknowledged.
   */
  open: OpenPayment[];
}

/**
 * Seats for one party.
 */
export interface BestSeats {
  /**
   * The seats, front row first, then by column.
   */
  seats: PlanSeat[];
  /**
   * Whether they are in two rows.
   */
  split: boolean;
}

/**
 * How much a buyer cares for blocks with one tag.
 */
export interface BlockPreference {
  /**
   * The tag.
   */
  tag: string;
  /**
   * What it adds to a block's score, from -10^9 to 10^9.
   */
  weight: number;
}

/**
 * The caller's own score for a block.
 */
export interface BlockScore {
  /**
   * The block.
   */
  block: string;
  /**
   * Higher is better.
   */
  score: number;
}

/**
 * What a block is like, in words of the caller's choice, such as `home_side` or `shade`.
 */
export interface BlockTags {
  /**
   * The block.
   */
  block: string;
  /**
   * Up to 32 tags.
   */
  tags: string[];
}

/**
 * An event of the book itself.
 *
 * - `consumer.rewound`: An operator rewound a consumer. The id is that of a consumer intervention.
 * - `consumer.skipped`: An operator had a consumer skip an event. The id is that of a consumer intervention.
 */
export type BookEvent = "consumer.rewound" | "consumer.skipped";

/**
 * The result of the host's bot check on a buyer.
 *
 * - `pass`: A person.
 * - `challenge`: Undecided. The buyer's admission is suspended until a `pass`.
 * - `block`: A bot. It loses its admission and its hold, and is skipped in the queue.
 */
export type BotVerdict = "pass" | "challenge" | "block";

/**
 * What a buyer is looking for.
 */
export interface BuyerOptions {
  /**
   * Whether the party may be split over two rows, one behind the other.
   */
  allowSplit: boolean;
  /**
   * How many tickets.
   */
  count: number;
  /**
   * Whether the book picks the seats in a block, or the buyer names them.
   */
  recommend: boolean;
  /**
   * Whether the party needs a wheelchair seat.
   */
  wheelchair: boolean;
}

/**
 * One JSON-RPC call.
 */
export interface ChainCall {
  /**
   * The method.
   */
  method: string;
  /**
   * The list of its params.
   */
  params: unknown;
}

/**
 * The steps that a host has claimed.
 */
export interface ChainClaim {
  /**
   * Its id.
   */
  id: string;
  /**
   * Whether an earlier call had already made it.
   */
  replayed: boolean;
  /**
   * At most one for each intent. A replay leaves out those that are no longer awaited.
   */
  steps: ChainStep[];
}

/**
 * A transaction's confirmation status, according to the blocks that the scan has seen.
 */
export interface ChainConfirmation {
  /**
   * Its block.
   */
  block: number | null;
  /**
   * How many confirmations it has, counting its own block.
   */
  confirmations: number;
  /**
   * How many it needs. With a `finalized` tag this is an estimate.
   */
  depth: number | null;
  /**
   * Whether it is in a block, and whether that block is final.
   */
  status: ChainConfirmationStatus;
  /**
   * Whether its receipt has status 1.
   */
  succeeded: boolean | null;
}

/**
 * Whether a transaction is in a block, and whether that block is final.
 *
 * - `unknown`: It has no receipt, or one from a block that is not on the scanned chain.
 * - `included`: It is in a block that is not known to be final, or that is from before the scan's start.
 * - `final`: It is in a final block.
 */
export type ChainConfirmationStatus = "unknown" | "included" | "final";

/**
 * An intent's new state, and what to do next.
 */
export interface ChainDecision {
  /**
   * Its last attempt.
   */
  attempt: IntentAttempt;
  /**
   * Details of the problem or the review.
   */
  detail: string | null;
  /**
   * When to `take` next.
   */
  dueAt: Date | null;
  /**
   * The events that this action caused.
   */
  events: ChainEvent[];
  /**
   * A nonce that blocks later ones until a new intent `fills` it.
   */
  gap: number | null;
  /**
   * The wallet's next nonce, to store.
   */
  nextNonce: number | null;
  /**
   * Whether something else sends from the wallet. If so, start no new intent on it.
   */
  pauseWallet: boolean;
  /**
   * What delays the intent.
   */
  problem: IntentProblem | null;
  /**
   * Why it needs an operator.
   */
  reviewReason: ReviewReason | null;
  /**
   * To store, and to pass to the next call unchanged. It holds signed bytes.
   */
  state: string;
  /**
   * Where the intent stands.
   */
  status: IntentStatus;
  /**
   * The step that `take` handed out, unless the intent has none left.
   */
  step: ChainStep | null;
}

/**
 * An event of the chain machine. Its `id` identifies its subject. A treasury is identified by its network's id, and a wallet by the network's id, a slash and the address.
 *
 * - `chain_network.added`: A network was added.
 * - `chain_network.configured`: A network's settings were changed.
 * - `chain_wallet.added`: A wallet was added.
 * - `chain_wallet.paused`: An operator or an unexplained nonce paused a wallet.
 * - `chain_wallet.resumed`: An operator resumed a wallet.
 * - `chain_wallet.nonce_lowered`: An operator lowered a wallet's next nonce.
 * - `intent.created`: An intent was made.
 * - `intent.signed`: A candidate was stored.
 * - `intent.sent`: A candidate was handed out for its first broadcast.
 * - `intent.included`: A node showed a candidate in a block that is not final yet.
 * - `intent.receipt_lost`: That block was reorganised away, or the node that answered lags.
 * - `intent.stuck`: An intent that had no problem now has one.
 * - `intent.needs_review`: An intent went to an operator.
 * - `intent.confirmed`: An intent's payment is final.
 * - `intent.reverted`: An attempt failed in a final block.
 * - `intent.cancelled`: A cancellation used up the attempt's nonce, in a final block.
 * - `intent.expired`: An intent's last attempt was proven unable to land.
 * - `intent.withdrawn`: An attempt ended before any of its bytes were handed out.
 * - `intent.unpaid`: An operator resolved a review as not paid.
 * - `intent.retried`: An intent began a new attempt.
 * - `treasury.added`: A network was given a treasury.
 * - `treasury.warning`: A starting treasury has a `problem` with its checks, or a final block is unverified.
 * - `treasury.low_balance`: The hot wallet is running out of gas or of a token. The treasury's `low_balances` say which.
 * - `treasury.started`: A treasury passed its checks, and is active.
 * - `treasury.paused`: An operator or a reorg past finality paused a treasury.
 * - `treasury.resumed`: An operator resumed a treasury.
 * - `treasury.token_added`: A token was added to a treasury.
 * - `treasury.token_configured`: A token's minimum for sweeps, or its low balance, was changed.
 * - `treasury.adjusted`: An operator booked coins that moved outside the book.
 * - `deposit_account.created`: A deposit account was made.
 * - `deposit_account.deleted`: A deposit account was deleted.
 * - `deposit.detected`: A node showed a deposit in a block.
 * - `deposit.orphaned`: That block was reorganised away.
 * - `deposit.confirmed`: A deposit was credited.
 * - `deposit.parked`: A final deposit went to an operator.
 * - `deposit.dismissed`: An operator dismissed a parked deposit.
 * - `treasury_job.created`: A job was made.
 * - `treasury_job.retried`: An operator, or a conflict over the splitter's nonce, began a job again.
 * - `treasury_job.needs_review`: A job's intent went to an operator.
 * - `treasury_job.confirmed`: A job's transaction is final, and was posted to the ledger.
 * - `treasury_job.failed`: A job ended without moving anything.
 * - `treasury_report.done`: A reconciliation has its result.
 * - `treasury_report.failed`: A reconciliation could not be made.
 */
export type ChainEvent =
  | "chain_network.added"
  | "chain_network.configured"
  | "chain_wallet.added"
  | "chain_wallet.paused"
  | "chain_wallet.resumed"
  | "chain_wallet.nonce_lowered"
  | "intent.created"
  | "intent.signed"
  | "intent.sent"
  | "intent.included"
  | "intent.receipt_lost"
  | "intent.stuck"
  | "intent.needs_review"
  | "intent.confirmed"
  | "intent.reverted"
  | "intent.cancelled"
  | "intent.expired"
  | "intent.withdrawn"
  | "intent.unpaid"
  | "intent.retried"
  | "treasury.added"
  | "treasury.warning"
  | "treasury.low_balance"
  | "treasury.started"
  | "treasury.paused"
  | "treasury.resumed"
  | "treasury.token_added"
  | "treasury.token_configured"
  | "treasury.adjusted"
  | "deposit_account.created"
  | "deposit_account.deleted"
  | "deposit.detected"
  | "deposit.orphaned"
  | "deposit.confirmed"
  | "deposit.parked"
  | "deposit.dismissed"
  | "treasury_job.created"
  | "treasury_job.retried"
  | "treasury_job.needs_review"
  | "treasury_job.confirmed"
  | "treasury_job.failed"
  | "treasury_report.done"
  | "treasury_report.failed";

/**
 * Whose rules a network follows.
 *
 * - `evm`: Transactions from an account with a key: of type 2 (EIP-1559), or else legacy ones.
 * - `erc4337`: User operations of a smart account, through a bundler.
 * - `solana`: Solana transactions with a recent blockhash.
 * - `xrpl`: XRP Ledger transactions with a sequence and a last ledger.
 */
export type ChainFamily = "evm" | "erc4337" | "solana" | "xrpl";

/**
 * An amount that goes from one address to another.
 */
export interface ChainMovement {
  /**
   * In base units.
   */
  amount: string;
  /**
   * The address that is paid.
   */
  destination: string;
  /**
   * The address that pays.
   */
  source: string;
  /**
   * The token, or none for the native coin.
   */
  token: string | null;
}

/**
 * A network, with its settings as they stand now.
 */
export interface ChainNetwork {
  /**
   * Its chain id.
   */
  chainId: number | null;
  /**
   * Its ERC-4337 entry point.
   */
  entryPoint: string | null;
  /**
   * The version of that entry point.
   */
  entryPointVersion: EntryPointVersion | null;
  /**
   * Whose rules it follows.
   */
  family: ChainFamily;
  /**
   * Its name in the book.
   */
  id: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * Its fee cap, finality and waits.
   */
  settings: ChainSettings;
}

/**
 * Calls to make in any order, and to report together.
 */
export interface ChainRead {
  /**
   * The calls. A read that has no calls must still be reported.
   */
  calls: ChainCall[];
  /**
   * The id of the scan, backfill, notice, job or report that needs these calls.
   */
  id: string;
  /**
   * The read's sequence number. Pass it back with the answers.
   */
  number: number;
}

/**
 * The result of reporting a read.
 */
export interface ChainReadOutcome {
  /**
   * The read's `id`.
   */
  id: string;
  /**
   * Why the answers could not be used. The read is then due again later.
   */
  problem: string | null;
  /**
   * Whether the answers were no longer awaited, and so were ignored.
   */
  replayed: boolean;
}

/**
 * Which of a treasury's reads a process does.
 *
 * - `watch`: The scan, its backfill, notices, deployments and the splitter's nonce.
 * - `reconciliation`: Reconciliation.
 */
export type ChainReadScope = "watch" | "reconciliation";

/**
 * A network's fee cap, finality and waits.
 */
export interface ChainSettings {
  /**
   * On EVM, how many blocks make a receipt final, its own included. Without it, or
   * once it is set to 0, the node's `finalized` tag decides.
   */
  confirmations: number | null;
  /**
   * How long a host has for a step before another may claim it. The default is 60,000.
   */
  leaseMs: number;
  /**
   * How many attempts an intent makes automatically when they expire, up to 20. The
   * default is 3.
   */
  maxAttempts: number;
  /**
   * The approved fee cap: wei for a unit of gas, or drops for an XRPL transaction. Every
   * family but Solana needs one.
   */
  maxFee: string | null;
  /**
   * The wait doubles up to this limit. The default is 30,000.
   */
  maxPollMs: number;
  /**
   * The first wait between look-ups. The default is 2,000.
   */
  pollMs: number;
  /**
   * How long a candidate may stay out of a block before it is replaced, if its fee is
   * the cause. The default is 180,000.
   */
  replaceAfterMs: number;
  /**
   * Has no effect, because parent hashes are always followed from the final block. It is
   * still accepted because stored requests contain it.
   */
  traceConfirmations: boolean;
}

/**
 * One thing for the host to do: a JSON-RPC call, or a signature.
 */
export interface ChainStep {
  /**
   * The intent's id, or the `id` that `next_step` was given.
   */
  id: string;
  /**
   * What it is for.
   */
  kind: ChainStepKind;
  /**
   * The JSON-RPC method to call, or none if this is a request to sign.
   */
  method: string | null;
  /**
   * The network whose node to call.
   */
  network: string;
  /**
   * The step's number within its intent. Pass it back in the report.
   */
  number: number;
  /**
   * The list of params for `method`.
   */
  params: unknown;
  /**
   * What to sign, if there is no `method`. On EVM it has the form that `eth_signTransaction`
   * takes. Report the signed bytes, and never send them yourself.
   */
  unsigned: unknown;
  /**
   * The wallet whose key signs.
   */
  wallet: string;
}

/**
 * What a step is for. A host can ignore it, since every step has either a `method` to call or an `unsigned` transaction to sign.
 *
 * - `look_up`: Reads from a node, and changes nothing.
 * - `sign`: Signs an attempt's first candidate.
 * - `broadcast`: Sends a candidate for the first time.
 * - `rebroadcast`: Sends the same bytes again.
 * - `replace`: Signs the same payment with the same nonce: at a higher fee, or as a refusal asks.
 * - `cancel`: Signs a transaction that does nothing but use up the nonce.
 */
export type ChainStepKind = "look_up" | "sign" | "broadcast" | "rebroadcast" | "replace" | "cancel";

/**
 * A wallet as it stands now.
 */
export interface ChainWallet {
  /**
   * Its address. An EVM address is in lower case.
   */
  address: string;
  /**
   * Its network.
   */
  network: string;
  /**
   * The nonce or sequence that the next attempt gets, once that is known.
   */
  nextNonce: number | null;
  /**
   * The key of its ERC-4337 nonces.
   */
  nonceKey: string;
  /**
   * Whether attempts that have sent nothing yet are held back.
   */
  paused: boolean;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
}

/**
 * The closing of a period.
 */
export interface ClosedPeriod {
  /**
   * Nothing more is dated before this.
   */
  before: Date;
  /**
   * When it was closed.
   */
  closedAt: Date;
  /**
   * Its id.
   */
  id: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
}

/**
 * Where a treasury's coins can be.
 *
 * - `deposit_addresses`: All deposit addresses together.
 * - `hot_wallet`: The hot wallet.
 * - `settlement`: The settlement address.
 */
export type CoinPlace = "deposit_addresses" | "hot_wallet" | "settlement";

/**
 * How far a reader of the events has come.
 */
export interface Consumer {
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * Every event up to this position is acknowledged.
   */
  position: number;
  /**
   * The worker that took its lease last, unless that has given it up.
   */
  worker: string | null;
}

/**
 * What an operator did to a consumer.
 *
 * - `rewind`: It gets the events after a position again.
 * - `skip`: It does not get the event at a position.
 */
export type ConsumerAction = "rewind" | "skip";

/**
 * Why a consumer's handler failed.
 */
export interface ConsumerError {
  /**
   * When it failed.
   */
  at: Date;
  /**
   * The position of the first event that the handler had been given.
   */
  firstPosition: number;
  /**
   * That of the last. After three failures a page's events come one at a time, and then
   * the two are the same.
   */
  lastPosition: number;
  /**
   * The error's text, without URLs, addresses and credentials. Any `redact` empties it.
   */
  message: string;
}

/**
 * A rewind of a consumer, or a skip of one of its events.
 */
export interface ConsumerIntervention {
  /**
   * What was done.
   */
  action: ConsumerAction;
  /**
   * Who did it.
   */
  actor: string | null;
  /**
   * When.
   */
  at: Date;
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * Its id.
   */
  id: string;
  /**
   * The position that the consumer went back to, or that of the event that it skips.
   */
  position: number;
  /**
   * Why.
   */
  reason: string | null;
  /**
   * Whether an earlier call with this key did it.
   */
  replayed: boolean;
}

/**
 * How a reader of the events is doing.
 */
export interface ConsumerStatus {
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * How often its handler has failed since it last moved on.
   */
  failures: number;
  /**
   * How many events wait for it. Above 1,000 it is an estimate from their positions.
   */
  lag: number;
  /**
   * The last failure, even if the handler has recovered.
   */
  lastError: ConsumerError | null;
  /**
   * The last rewind or skip.
   */
  lastIntervention: ConsumerIntervention | null;
  /**
   * Every event up to this position is acknowledged.
   */
  position: number;
  /**
   * The time of the first of them.
   */
  waitingSince: Date | null;
  /**
   * The worker that took its lease last, unless that has stopped. One that died stays here
   * until another takes over.
   */
  worker: string | null;
}

/**
 * One page of a list.
 */
export interface ConsumerStatusPage {
  /**
   * The page's items, in the list's order.
   */
  items: ConsumerStatus[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * A unit that accounts are kept in.
 */
export interface Currency {
  /**
   * Its name in this book.
   */
  code: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * How many decimals its amounts have.
   */
  scale: number;
}

/**
 * One page of a list.
 */
export interface CurrencyPage {
  /**
   * The page's items, in the list's order.
   */
  items: Currency[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * Which of a transaction's two dates counts.
 *
 * - `created_at`: When its money moved, by the book's clock.
 * - `effective_at`: Its business date.
 */
export type DateBasis = "created_at" | "effective_at";

/**
 * A token transfer to a deposit address, or to an address that a notice named.
 */
export interface Deposit {
  /**
   * The account that owns that address. Once the deposit is confirmed, the account that was
   * credited.
   */
  account: string | null;
  /**
   * The address that was paid.
   */
  address: string;
  /**
   * The amount in the token's decimals, if those are known and it fits the ledger.
   */
  amount: string | null;
  /**
   * The block in which it was last seen.
   */
  block: number;
  /**
   * The hash of that block.
   */
  blockHash: string;
  /**
   * How many confirmations it has, counting its own block. 0 while it is orphaned.
   */
  confirmations: number;
  /**
   * The hash of its transaction on the chain.
   */
  hash: string;
  /**
   * Its id, which is the same in whichever block it is mined.
   */
  id: string;
  /**
   * Its network.
   */
  network: string;
  /**
   * Why it was parked.
   */
  parkReason: ParkReason | null;
  /**
   * Its index, from 0, among that transaction's transfers of this token to this address. One
   * that a node left out at first comes after those that were found before it.
   */
  position: number;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The operator's reason for crediting or dismissing it.
   */
  resolution: string | null;
  /**
   * The address that paid.
   */
  source: string;
  /**
   * Where it stands.
   */
  status: DepositStatus;
  /**
   * The token, if it has been added.
   */
  token: string | null;
  /**
   * The token's contract.
   */
  tokenAddress: string;
  /**
   * The amount in base units.
   */
  units: string;
}

/**
 * A customer's deposit account as it stands now.
 */
export interface DepositAccount {
  /**
   * Its checksummed address, which is the same on every network in `balances`.
   */
  address: string;
  /**
   * What the ledger owes it, for each network and token.
   */
  balances: DepositBalance[];
  /**
   * Whether it was deleted.
   */
  deleted: boolean;
  /**
   * The networks on which its address is known to have code.
   */
  deployedOn: string[];
  /**
   * Its name.
   */
  id: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * Its `CREATE2` salt: keccak-256 of its name.
   */
  salt: string;
}

/**
 * What a customer has of one token on one network.
 */
export interface DepositBalance {
  /**
   * That balance, less what is held.
   */
  available: string;
  /**
   * The ledger account's balance.
   */
  balance: string;
  /**
   * Its ledger account. For a token that was added after the deposit account, it is opened
   * on first use.
   */
  ledgerAccount: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The token.
   */
  token: string;
  /**
   * The final deposits at the address that no final sweep has taken yet.
   */
  uncollected: string;
}

/**
 * A notice as it stands now.
 */
export interface DepositNotice {
  /**
   * The deposits that its receipt showed.
   */
  deposits: string[];
  /**
   * Its id, which is also the `id` of its reads.
   */
  id: string;
  /**
   * Whether the book already had it.
   */
  replayed: boolean;
  /**
   * Whether its receipt has been read.
   */
  status: DepositNoticeStatus;
}

/**
 * The status of a notice.
 *
 * - `pending`: Its receipt has not been seen yet.
 * - `read`: Its receipt was read.
 * - `not_found`: The nodes showed no receipt in 20 tries. Sending the same notice again restarts the tries.
 */
export type DepositNoticeStatus = "pending" | "read" | "not_found";

/**
 * One page of a list.
 */
export interface DepositPage {
  /**
   * The page's items, in the list's order.
   */
  items: Deposit[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * Where a deposit stands.
 *
 * - `detected`: It is in a block that is not final yet.
 * - `orphaned`: That block was reorganised away. It is detected again if it is mined again.
 * - `confirmed`: It is final, and was credited.
 * - `parked`: It is final, and waits for an operator.
 * - `dismissed`: An operator decided that no customer gets it.
 */
export type DepositStatus = "detected" | "orphaned" | "confirmed" | "parked" | "dismissed";

/**
 * The reads that a treasury needs from its network's node.
 */
export interface DueReads {
  /**
   * When the earliest read that is not in `reads` is due.
   */
  nextAt: Date | null;
  /**
   * The book's time, from which to count the wait until `next_at`.
   */
  now: Date;
  /**
   * Up to 32 reads that are due now, in each scope.
   */
  reads: ChainRead[];
}

/**
 * The change that a transaction made to one account. An entry never changes.
 */
export interface Entry {
  /**
   * The account.
   */
  account: string;
  /**
   * The change to the balance: positive for a credit, negative for a debit.
   */
  amount: string;
  /**
   * The account's balance after it.
   */
  balance: string;
  /**
   * The account's currency.
   */
  currency: string;
  /**
   * Its position among the account's entries, counting from 1.
   */
  number: number;
}

/**
 * The release of an ERC-4337 entry point, which decides how an operation is hashed.
 *
 * - `v0.6`: Version 0.6.
 * - `v0.7`: Version 0.7.
 * - `v0.8`: Version 0.8.
 */
export type EntryPointVersion = "v0.6" | "v0.7" | "v0.8";

/**
 * Something that happened. It holds no amounts and no text: read its subject by `id`.
 */
export interface Event {
  /**
   * When it happened. For something that expired, its deadline.
   */
  at: Date;
  /**
   * The id of what it happened to.
   */
  id: string;
  /**
   * Its place in the book's order. Positions rise, with gaps.
   */
  position: number;
  /**
   * What happened.
   */
  type: EventType;
  /**
   * Tells it from every other event of the book. A restore can give its position to another
   * event, but never this, so a handler remembers what it has done by this.
   */
  uid: string;
}

/**
 * One page of a list.
 */
export interface EventPage {
  /**
   * The page's items, in the list's order.
   */
  items: Event[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: number | null;
}

/**
 * What an event reports.
 *
 * - `consumer.rewound`: An operator rewound a consumer. The id is that of a consumer intervention.
 * - `consumer.skipped`: An operator had a consumer skip an event. The id is that of a consumer intervention.
 * - `account.opened`: An account was opened.
 * - `account.configured`: An account's limits, type, owner or metadata changed.
 * - `account.frozen`: An account was frozen, or a forced transfer reopened a closed one as frozen.
 * - `account.unfrozen`: A frozen account became active.
 * - `account.closed`: An account was closed.
 * - `transaction.posted`: Money moved within the book.
 * - `transaction.pending`: A payment to or from a peer began.
 * - `transaction.settled`: A payment to or from a peer moved its money.
 * - `transaction.reversed`: A payment to or from a peer ended without moving money.
 * - `transaction.parked`: A peer made a payment that this book could not post, so it waits for an operator.
 * - `hold.placed`: A hold was placed.
 * - `hold.extended`: A hold's deadline moved later.
 * - `hold.adjusted`: A hold's amount was raised or lowered.
 * - `hold.partly_captured`: A part of a hold was captured, and the rest stays held.
 * - `hold.partly_released`: A hold's controller released a part of it, and the rest stays held.
 * - `hold.captured`: A hold ended in a capture.
 * - `hold.released`: A hold was cancelled.
 * - `hold.expired`: A hold was released by its deadline.
 * - `period.closed`: A period was closed.
 * - `market.added`: A market was added.
 * - `market.configured`: A market's settings were changed.
 * - `match_link.created`: A link was made.
 * - `match_link.expired`: A link expired before it was used.
 * - `match_offer.placed`: An offer was placed.
 * - `match_offer.withdrawn`: An offer was withdrawn.
 * - `match_order.placed`: An order was placed.
 * - `match_order.matched`: An order's legs now cover its whole amount, so the buyer can pay.
 * - `match_order.completed`: Every leg of an order is confirmed.
 * - `match_order.partly_completed`: An order ended with only some of its legs confirmed.
 * - `match_order.cancelled`: An order ended with no leg confirmed.
 * - `match_leg.taken`: An order gained a leg.
 * - `match_leg.paid`: A buyer marked a leg paid in time.
 * - `match_leg.lapsed`: A leg was still unpaid at its deadline.
 * - `match_leg.in_review`: A leg went to an operator.
 * - `match_leg.confirmed`: A seller or an operator confirmed a leg.
 * - `match_leg.released`: A leg was returned to its offer, or ended without being confirmed.
 * - `lp_request.made`: There is a new request to send to the LP.
 * - `lp_request.cancel_due`: There is a reservation that the LP must be asked to cancel.
 * - `venue.added`: A venue was added.
 * - `performance.added`: A performance was added.
 * - `performance.configured`: A performance's settings or prices changed.
 * - `performance.closed`: A performance was closed.
 * - `performance.seats_blocked`: Staff took seats off sale.
 * - `performance.seats_unblocked`: Staff put seats back on sale.
 * - `buyer.joined`: A buyer took a place in the queue.
 * - `buyer.admitted`: A buyer was admitted from the queue.
 * - `buyer.judged`: The host gave its verdict on a buyer.
 * - `buyer.left`: A buyer's admission or place in the queue ended.
 * - `seat_hold.placed`: Seats were held.
 * - `seat_hold.released`: A hold was released or replaced.
 * - `seat_hold.expired`: A hold reached its deadline.
 * - `ticket_order.placed`: An order was placed for the seats of a hold.
 * - `ticket_order.paid`: An order's seats were sold.
 * - `ticket_order.failed`: A failed payment ended an order. Only earlier releases of Holdbook emit this.
 * - `ticket_order.expired`: An order was not paid in time.
 * - `ticket_order.cancelled`: An unpaid order was cancelled.
 * - `ticket_order.ticket_cancelled`: Staff cancelled one ticket of an order.
 * - `ticket_order.ticket_checked_in`: One ticket of an order was checked in.
 * - `ticket_payment.failed`: A payment failed. Its order stays as it was.
 * - `ticket_payment.refund_due`: A refund became due.
 * - `ticket_payment.parked`: A report from the payment provider was parked for staff to review.
 * - `ticket_payment.resolved`: Staff dealt with a refund or a parked report.
 * - `chain_network.added`: A network was added.
 * - `chain_network.configured`: A network's settings were changed.
 * - `chain_wallet.added`: A wallet was added.
 * - `chain_wallet.paused`: An operator or an unexplained nonce paused a wallet.
 * - `chain_wallet.resumed`: An operator resumed a wallet.
 * - `chain_wallet.nonce_lowered`: An operator lowered a wallet's next nonce.
 * - `intent.created`: An intent was made.
 * - `intent.signed`: A candidate was stored.
 * - `intent.sent`: A candidate was handed out for its first broadcast.
 * - `intent.included`: A node showed a candidate in a block that is not final yet.
 * - `intent.receipt_lost`: That block was reorganised away, or the node that answered lags.
 * - `intent.stuck`: An intent that had no problem now has one.
 * - `intent.needs_review`: An intent went to an operator.
 * - `intent.confirmed`: An intent's payment is final.
 * - `intent.reverted`: An attempt failed in a final block.
 * - `intent.cancelled`: A cancellation used up the attempt's nonce, in a final block.
 * - `intent.expired`: An intent's last attempt was proven unable to land.
 * - `intent.withdrawn`: An attempt ended before any of its bytes were handed out.
 * - `intent.unpaid`: An operator resolved a review as not paid.
 * - `intent.retried`: An intent began a new attempt.
 * - `treasury.added`: A network was given a treasury.
 * - `treasury.warning`: A starting treasury has a `problem` with its checks, or a final block is unverified.
 * - `treasury.low_balance`: The hot wallet is running out of gas or of a token. The treasury's `low_balances` say which.
 * - `treasury.started`: A treasury passed its checks, and is active.
 * - `treasury.paused`: An operator or a reorg past finality paused a treasury.
 * - `treasury.resumed`: An operator resumed a treasury.
 * - `treasury.token_added`: A token was added to a treasury.
 * - `treasury.token_configured`: A token's minimum for sweeps, or its low balance, was changed.
 * - `treasury.adjusted`: An operator booked coins that moved outside the book.
 * - `deposit_account.created`: A deposit account was made.
 * - `deposit_account.deleted`: A deposit account was deleted.
 * - `deposit.detected`: A node showed a deposit in a block.
 * - `deposit.orphaned`: That block was reorganised away.
 * - `deposit.confirmed`: A deposit was credited.
 * - `deposit.parked`: A final deposit went to an operator.
 * - `deposit.dismissed`: An operator dismissed a parked deposit.
 * - `treasury_job.created`: A job was made.
 * - `treasury_job.retried`: An operator, or a conflict over the splitter's nonce, began a job again.
 * - `treasury_job.needs_review`: A job's intent went to an operator.
 * - `treasury_job.confirmed`: A job's transaction is final, and was posted to the ledger.
 * - `treasury_job.failed`: A job ended without moving anything.
 * - `treasury_report.done`: A reconciliation has its result.
 * - `treasury_report.failed`: A reconciliation could not be made.
 */
export type EventType =
  | "consumer.rewound"
  | "consumer.skipped"
  | "account.opened"
  | "account.configured"
  | "account.frozen"
  | "account.unfrozen"
  | "account.closed"
  | "transaction.posted"
  | "transaction.pending"
  | "transaction.settled"
  | "transaction.reversed"
  | "transaction.parked"
  | "hold.placed"
  | "hold.extended"
  | "hold.adjusted"
  | "hold.partly_captured"
  | "hold.partly_released"
  | "hold.captured"
  | "hold.released"
  | "hold.expired"
  | "period.closed"
  | "market.added"
  | "market.configured"
  | "match_link.created"
  | "match_link.expired"
  | "match_offer.placed"
  | "match_offer.withdrawn"
  | "match_order.placed"
  | "match_order.matched"
  | "match_order.completed"
  | "match_order.partly_completed"
  | "match_order.cancelled"
  | "match_leg.taken"
  | "match_leg.paid"
  | "match_leg.lapsed"
  | "match_leg.in_review"
  | "match_leg.confirmed"
  | "match_leg.released"
  | "lp_request.made"
  | "lp_request.cancel_due"
  | "venue.added"
  | "performance.added"
  | "performance.configured"
  | "performance.closed"
  | "performance.seats_blocked"
  | "performance.seats_unblocked"
  | "buyer.joined"
  | "buyer.admitted"
  | "buyer.judged"
  | "buyer.left"
  | "seat_hold.placed"
  | "seat_hold.released"
  | "seat_hold.expired"
  | "ticket_order.placed"
  | "ticket_order.paid"
  | "ticket_order.failed"
  | "ticket_order.expired"
  | "ticket_order.cancelled"
  | "ticket_order.ticket_cancelled"
  | "ticket_order.ticket_checked_in"
  | "ticket_payment.failed"
  | "ticket_payment.refund_due"
  | "ticket_payment.parked"
  | "ticket_payment.resolved"
  | "chain_network.added"
  | "chain_network.configured"
  | "chain_wallet.added"
  | "chain_wallet.paused"
  | "chain_wallet.resumed"
  | "chain_wallet.nonce_lowered"
  | "intent.created"
  | "intent.signed"
  | "intent.sent"
  | "intent.included"
  | "intent.receipt_lost"
  | "intent.stuck"
  | "intent.needs_review"
  | "intent.confirmed"
  | "intent.reverted"
  | "intent.cancelled"
  | "intent.expired"
  | "intent.withdrawn"
  | "intent.unpaid"
  | "intent.retried"
  | "treasury.added"
  | "treasury.warning"
  | "treasury.low_balance"
  | "treasury.started"
  | "treasury.paused"
  | "treasury.resumed"
  | "treasury.token_added"
  | "treasury.token_configured"
  | "treasury.adjusted"
  | "deposit_account.created"
  | "deposit_account.deleted"
  | "deposit.detected"
  | "deposit.orphaned"
  | "deposit.confirmed"
  | "deposit.parked"
  | "deposit.dismissed"
  | "treasury_job.created"
  | "treasury_job.retried"
  | "treasury_job.needs_review"
  | "treasury_job.confirmed"
  | "treasury_job.failed"
  | "treasury_report.done"
  | "treasury_report.failed";

/**
 * A movement that an intent must cause to count as paid.
 */
export interface ExpectedMovement {
  /**
   * More than zero, in base units.
   */
  amount: Amount;
  /**
   * The address that is paid. On Solana, the owner and not its token account. On XRPL, an
   * X-address gives its tag to the payment.
   */
  destination: string;
  /**
   * The address that pays. The wallet unless given.
   */
  source?: string | null | undefined;
  /**
   * The token's contract or mint, or on XRPL `USD.rIssuer`. Without it, the native coin.
   */
  token?: string | null | undefined;
}

/**
 * A piece of an export.
 */
export interface ExportPage {
  /**
   * Pass it as `after` to get the next piece. There is none on the last.
   */
  next: string | null;
  /**
   * How much of the export is done with this piece, in percent.
   */
  percent: number;
  /**
   * Whole lines of JSON, each ending in a line feed.
   */
  text: string;
}

/**
 * One thing that is off.
 */
export interface Finding {
  /**
   * The id of that.
   */
  id: string;
  /**
   * What it is about, such as `account`, `transaction` or `record`.
   */
  kind: string;
  /**
   * What is wrong with it.
   */
  problem: string;
}

/**
 * A block with a capacity and no seats, such as a standing floor or a lawn.
 */
export interface GeneralAdmissionBlock {
  /**
   * Its name, which no other block has.
   */
  block: string;
  /**
   * How many people it holds.
   */
  capacity: number;
  /**
   * The price category of its places. `standard` unless given.
   */
  category?: string | null | undefined;
}

/**
 * A rectangle of seats. Rows count from 1 at the front, and seats from 1 at the left.
 */
export interface GridBlock {
  /**
   * The numbers of the seats that have an aisle on their right.
   */
  aislesAfter?: number[] | null | undefined;
  /**
   * Its name.
   */
  block: string;
  /**
   * The price category of its seats. `standard` unless given.
   */
  category?: string | null | undefined;
  /**
   * How many rows.
   */
  rows: number;
  /**
   * How many seats in each.
   */
  seatsPerRow: number;
}

/**
 * A hold as it stands now.
 */
export interface Hold {
  /**
   * Who asked for it.
   */
  actor: string | null;
  /**
   * The amount that it was placed for, or last adjusted to.
   */
  amount: string;
  /**
   * How much has been captured.
   */
  captured: string;
  /**
   * The machine or payment that controls it. Callers cannot end a controlled hold.
   */
  controller: string | null;
  /**
   * The correlation id of the call that placed it.
   */
  correlationId: string | null;
  /**
   * When it was placed.
   */
  createdAt: Date;
  /**
   * The currency of its amounts.
   */
  currency: string;
  /**
   * The account that a capture pays. A controlled hold may not have one yet.
   */
  destination: string | null;
  /**
   * The business date of its captures, if the caller gave one.
   */
  effectiveAt: Date | null;
  /**
   * When it stopped being open.
   */
  endedAt: Date | null;
  /**
   * When it is released, if it is still open then.
   */
  expiresAt: Date | null;
  /**
   * Its id.
   */
  id: string;
  /**
   * The key of the command that placed it.
   */
  key: string;
  /**
   * The caller's own category for it.
   */
  kind: string | null;
  /**
   * The caller's own notes.
   */
  metadata: {
    [k: string]: string;
  };
  /**
   * Why it was placed.
   */
  reason: string | null;
  /**
   * Why it was released.
   */
  releaseReason: ReleaseReason | null;
  /**
   * What it reserves now.
   */
  remaining: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The account whose funds it reserves.
   */
  source: string;
  /**
   * Whether it still reserves anything.
   */
  status: HoldStatus;
}

/**
 * One page of a list.
 */
export interface HoldPage {
  /**
   * The page's items, in the list's order.
   */
  items: Hold[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * Whether a hold still reserves anything.
 *
 * - `open`: It reserves what is `remaining`.
 * - `captured`: A capture ended it.
 * - `released`: It was cancelled or it expired. Parts of it may have been captured before that.
 */
export type HoldStatus = "open" | "captured" | "released";

/**
 * The income statement in one currency.
 */
export interface IncomeStatement {
  /**
   * The currency.
   */
  currency: string;
  /**
   * What the expense accounts were debited.
   */
  expenses: ReportSection;
  /**
   * Revenue less expenses.
   */
  netIncome: string;
  /**
   * What the revenue accounts gained.
   */
  revenue: ReportSection;
  /**
   * What the accounts that have no type gained. Any revenue or expense among them is missing
   * from the net income.
   */
  untyped: ReportSection;
}

/**
 * A payment or a call that is to happen on a chain exactly once, with all of its attempts.
 */
export interface Intent {
  /**
   * Its attempts, oldest first. Only the last can still land.
   */
  attempts: IntentAttempt[];
  /**
   * Whether bytes that were handed out may yet reach a final block, for all that the book
   * knows. The book does not look again once an operator has asked for a review.
   */
  canStillLand: boolean;
  /**
   * Whether it is being cancelled, or was.
   */
  cancelling: boolean;
  /**
   * When it was made.
   */
  createdAt: Date;
  /**
   * The call's data.
   */
  data: string | null;
  /**
   * Details of the problem or the review.
   */
  detail: string | null;
  /**
   * When its next step is due.
   */
  dueAt: Date | null;
  /**
   * If the book made it to use up a nonce, the intent that gave that nonce up.
   */
  fills: string | null;
  /**
   * The hash of the last attempt's candidate that landed, or else of its newest.
   */
  hash: string | null;
  /**
   * The latest hold on its ledger funds.
   */
  hold: string | null;
  /**
   * Its id.
   */
  id: string;
  /**
   * The key of the command that made it, or that made the intent whose nonce it `fills`.
   */
  key: string;
  /**
   * Its own fee cap, if it does not follow the network's.
   */
  maxFee: string | null;
  /**
   * What it must move to count as paid.
   */
  movements: ChainMovement[];
  /**
   * Its network.
   */
  network: string;
  /**
   * Its Solana or XRPL payload.
   */
  payload: unknown;
  /**
   * What delays it.
   */
  problem: IntentProblem | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The operator's reason for ending the review.
   */
  resolution: string | null;
  /**
   * The operator's reason for asking for the review.
   */
  reviewNote: string | null;
  /**
   * Why it went to an operator.
   */
  reviewReason: ReviewReason | null;
  /**
   * Where it stands.
   */
  status: IntentStatus;
  /**
   * The address that it calls.
   */
  to: string | null;
  /**
   * The ledger transaction that captured them.
   */
  transaction: string | null;
  /**
   * The wei that the call carries.
   */
  value: string | null;
  /**
   * The wallet that sends it.
   */
  wallet: string;
}

/**
 * The action to apply to an intent.
 *
 * - `take`: Hands out its next step. If the last was never reported, that counts as lost.
 * - `report`: Applies the answer to step `number`.
 * - `speed_up`: Asks for a replacement at a higher fee.
 * - `cancel`: Withdraws it, or asks for a cancellation.
 * - `retry`: Begins a new attempt, where that is safe.
 */
export type IntentAction = "take" | "report" | "speed_up" | "cancel" | "retry";

/**
 * One attempt at an intent, with one nonce or on Solana one blockhash. At most one of its
 * candidates can land.
 */
export interface IntentAttempt {
  /**
   * The block, slot or ledger that contains that candidate.
   */
  block: number | null;
  /**
   * The hash of that block, on EVM and ERC-4337.
   */
  blockHash: string | null;
  /**
   * What was signed for it, oldest first.
   */
  candidates: IntentCandidate[];
  /**
   * When it began.
   */
  createdAt: Date;
  /**
   * When it ended.
   */
  endedAt: Date | null;
  /**
   * What it cost in the native coin's base units, apart from the amount.
   */
  fee: string | null;
  /**
   * The hash of the candidate that landed. It is provisional while the status is `included`.
   */
  landed: string | null;
  /**
   * Its Solana `lastValidBlockHeight`, or its XRPL `LastLedgerSequence`.
   */
  lastValid: number | null;
  /**
   * Its nonce or sequence.
   */
  nonce: number | null;
  /**
   * Counts from 1.
   */
  number: number;
  /**
   * Where it stands.
   */
  status: IntentStatus;
}

/**
 * Signed bytes, and their hash.
 */
export interface IntentCandidate {
  /**
   * Whether it is a cancellation, which does nothing but use up the nonce.
   */
  cancels: boolean;
  /**
   * The transaction's hash, the user operation's, or the Solana signature.
   */
  hash: string;
  /**
   * The most that it pays for a unit of gas, or its XRPL fee. 0 on Solana.
   */
  maxFee: string;
  /**
   * The bytes, once they have been handed out. An intent keeps the newest 256 KiB of them.
   */
  raw: string | null;
  /**
   * When it was first handed out.
   */
  sentAt: Date | null;
  /**
   * When it was stored.
   */
  signedAt: Date;
  /**
   * Its tip for a unit of gas.
   */
  tip: string;
}

/**
 * Ledger funds that an intent holds, and captures in the step that confirms it.
 */
export interface IntentFunds {
  /**
   * In the accounts' currency.
   */
  amount: Amount;
  /**
   * The account that the capture pays.
   */
  destination: string;
  /**
   * The account whose funds to hold.
   */
  source: string;
}

/**
 * One page of a list.
 */
export interface IntentPage {
  /**
   * The page's items, in the list's order.
   */
  items: Intent[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * What delays an intent. None of these means that the payment failed.
 *
 * - `node_failed`: A node gave an error, or an answer that could not be used.
 * - `estimate_failed`: The node could not estimate its gas, most often because the call would revert.
 * - `signer_failed`: The signer gave an error.
 * - `signer_refused`: The signer refused.
 * - `bad_signature`: The signer's bytes were not what was asked, and were thrown away.
 * - `declined`: The node rejected the bytes for now. It may accept them later.
 * - `invalid`: The node rejects the bytes as invalid, and the book knows no remedy. The intent still has its nonce, so cancel it.
 * - `overdue`: No node has shown it in a block for a long time.
 * - `fee_cap_reached`: It is due for a replacement, which the fee cap or the limit on candidates does not allow.
 * - `wallet_paused`: Its wallet is paused.
 */
export type IntentProblem =
  | "node_failed"
  | "estimate_failed"
  | "signer_failed"
  | "signer_refused"
  | "bad_signature"
  | "declined"
  | "invalid"
  | "overdue"
  | "fee_cap_reached"
  | "wallet_paused";

/**
 * Where an attempt stands. An intent stands where its last attempt does.
 *
 * - `queued`: None of its bytes have been handed out.
 * - `pending`: Its bytes have been handed out, and the outcome is unknown. That can last indefinitely.
 * - `included`: A node shows it in a block that is not final yet.
 * - `needs_review`: It waits for an operator, with its funds still held.
 * - `confirmed`: It paid, in a final block. Its funds were captured.
 * - `reverted`: It failed in a final block, and paid only its fee.
 * - `cancelled`: Its cancellation used up its nonce, in a final block.
 * - `expired`: It was proven that it did not land and no longer can.
 * - `withdrawn`: It ended before any of its bytes were handed out.
 * - `unpaid`: An operator resolved its review as not paid.
 */
export type IntentStatus =
  | "queued"
  | "pending"
  | "included"
  | "needs_review"
  | "confirmed"
  | "reverted"
  | "cancelled"
  | "expired"
  | "withdrawn"
  | "unpaid";

/**
 * An event of the ledger. Its `id` is that of the account, transaction, hold or closing it names.
 *
 * - `account.opened`: An account was opened.
 * - `account.configured`: An account's limits, type, owner or metadata changed.
 * - `account.frozen`: An account was frozen, or a forced transfer reopened a closed one as frozen.
 * - `account.unfrozen`: A frozen account became active.
 * - `account.closed`: An account was closed.
 * - `transaction.posted`: Money moved within the book.
 * - `transaction.pending`: A payment to or from a peer began.
 * - `transaction.settled`: A payment to or from a peer moved its money.
 * - `transaction.reversed`: A payment to or from a peer ended without moving money.
 * - `transaction.parked`: A peer made a payment that this book could not post, so it waits for an operator.
 * - `hold.placed`: A hold was placed.
 * - `hold.extended`: A hold's deadline moved later.
 * - `hold.adjusted`: A hold's amount was raised or lowered.
 * - `hold.partly_captured`: A part of a hold was captured, and the rest stays held.
 * - `hold.partly_released`: A hold's controller released a part of it, and the rest stays held.
 * - `hold.captured`: A hold ended in a capture.
 * - `hold.released`: A hold was cancelled.
 * - `hold.expired`: A hold was released by its deadline.
 * - `period.closed`: A period was closed.
 */
export type LedgerEvent =
  | "account.opened"
  | "account.configured"
  | "account.frozen"
  | "account.unfrozen"
  | "account.closed"
  | "transaction.posted"
  | "transaction.pending"
  | "transaction.settled"
  | "transaction.reversed"
  | "transaction.parked"
  | "hold.placed"
  | "hold.extended"
  | "hold.adjusted"
  | "hold.partly_captured"
  | "hold.partly_released"
  | "hold.captured"
  | "hold.released"
  | "hold.expired"
  | "period.closed";

/**
 * The change that a transaction with many legs makes to one account.
 */
export interface Leg {
  /**
   * The account.
   */
  account: string;
  /**
   * The change to its balance: positive for a credit, negative for a debit.
   */
  amount: Amount;
}

/**
 * An operator's review of a leg.
 */
export interface LegReview {
  /**
   * Who resolved it.
   */
  actor: string | null;
  /**
   * Why it went to review.
   */
  cause: LegReviewCause;
  /**
   * What the party that disputed it said.
   */
  complaint: string | null;
  /**
   * When it went to review.
   */
  createdAt: Date;
  /**
   * The reason that they gave for their verdict.
   */
  reason: string | null;
}

/**
 * Why a leg went to an operator.
 *
 * - `paid_late`: Its payment was reported late. It still has what it reserved, or has reserved it again.
 * - `paid_after_release`: Its payment was reported after it was released, and it reserves nothing.
 * - `disputed`: The buyer or the seller disputed it.
 */
export type LegReviewCause = "paid_late" | "paid_after_release" | "disputed";

/**
 * An operator's verdict on a leg in review.
 *
 * - `confirm`: In the buyer's favour: the leg is confirmed, as if by the seller.
 * - `release`: In the seller's favour: what the leg reserved is freed.
 */
export type LegVerdict = "confirm" | "release";

/**
 * A request to the LP, as it stands now.
 */
export interface LpRequest {
  /**
   * What the LP is asked to fill.
   */
  amount: string;
  /**
   * An acceptance from then on is too late.
   */
  answerBy: Date;
  /**
   * The currency of the market's `lp_account`, which an acceptance gives its rate for.
   */
  assetCurrency: string | null;
  /**
   * When it was made.
   */
  createdAt: Date;
  /**
   * The market's currency.
   */
  currency: string;
  /**
   * The order's `expires_at`.
   */
  expiresAt: Date;
  /**
   * Its id, the same each time it is sent.
   */
  id: string;
  /**
   * The order's market.
   */
  market: string;
  /**
   * The order that it is for.
   */
  order: string;
  /**
   * The LP's own name for its reservation.
   */
  reference: string | null;
  /**
   * Whether the call changed nothing, because an earlier call had already decided the
   * status.
   */
  replayed: boolean;
  /**
   * Its status, which tells the host what to send.
   */
  status: LpRequestStatus;
}

/**
 * One page of a list.
 */
export interface LpRequestPage {
  /**
   * The page's items, in the list's order.
   */
  items: LpRequest[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * The status of a request to the LP.
 *
 * - `unanswered`: The LP has not answered. Keep sending the request until it does.
 * - `accepted`: The LP accepted, and the order has its leg.
 * - `refused`: The LP refused.
 * - `abandoned`: The order ended, or went on without the LP, before any answer came.
 * - `cancel_due`: The LP has a reservation that no leg needs. Ask it to cancel, until it confirms.
 * - `cancelled`: The LP has confirmed the cancellation.
 */
export type LpRequestStatus =
  "unanswered" | "accepted" | "refused" | "abandoned" | "cancel_due" | "cancelled";

/**
 * Where an order stands with the LP.
 *
 * - `reserved`: A request reserves the remainder: it is unanswered, or left over from before a wait.
 * - `refused`: The LP has just refused, and the attempt continues with the step after asking it.
 */
export type LpStanding = "reserved" | "refused";

/**
 * A market as it stands now.
 */
export interface Market {
  /**
   * When it was added.
   */
  createdAt: Date;
  /**
   * The currency of its offers and orders.
   */
  currency: string;
  /**
   * The id that it was added with.
   */
  id: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * How it works.
   */
  settings: MarketSettings;
}

/**
 * How a market works.
 */
export interface MarketSettings {
  /**
   * The time from one attempt to the next. 5 by default.
   */
  attemptIntervalSeconds: number;
  /**
   * How long a worker's claim lasts. 300 by default.
   */
  claimSeconds: number;
  /**
   * How long a deposit link is valid. 1,800 by default.
   */
  depositLinkValidSeconds: number;
  /**
   * A remainder of at most this is too small for the LP, which is then asked for the
   * whole order. The default, 0, turns this off.
   */
  dustFloor: string;
  /**
   * If no more than this fraction of an order is unfilled, its amount is lowered to the
   * sum of its peer legs. The default, 0, turns this off.
   */
  dustRate: string;
  /**
   * How long a lapsed leg keeps its escrow. 600 by default.
   */
  graceSeconds: number;
  /**
   * How long that pause lasts, from the last lapse. 86,400 by default.
   */
  lapsePauseSeconds: number;
  /**
   * How long a payment link is valid. 3,600 by default.
   */
  linkValidSeconds: number;
  /**
   * The LP's ledger account. Confirming an LP leg then pays the buyer from it, and the
   * LP is asked only for orders that name an account in its currency.
   */
  lpAccount: string | null;
  /**
   * Whether the LP is asked for what peers cannot fill. Off by default.
   */
  lpEnabled: boolean;
  /**
   * How long the LP has to answer. The order then goes on as if it had refused. 120 by
   * default.
   */
  lpTimeoutSeconds: number;
  /**
   * An order that waited is cancelled after this many failed attempts. 5 by default.
   */
  maxFailures: number;
  /**
   * A buyer is paused after this many lapses within `lapse_pause_seconds`. An order
   * lapses if a leg is not paid in time, if an operator releases one, or if the buyer
   * cancels it while it has a part of an offer. The default, 0, turns this off.
   */
  maxLapses: number;
  /**
   * The maximum number of peer legs in one order. 3 by default.
   */
  maxLegs: number;
  /**
   * How many open orders one buyer may have. The default, 0, is no limit.
   */
  maxOpenOrders: number;
  /**
   * The longest wait. A longer one is cut to this. 600 by default.
   */
  maxWaitSeconds: number;
  /**
   * The same for the partner.
   */
  partnerAccount: string | null;
  /**
   * Whether the partner fills what the LP does not. An order's `allow_partner` overrides
   * it. Off by default.
   */
  partnerEnabled: boolean;
  /**
   * The price of one unit of that account's currency, in the market's currency. Give it
   * only when the two differ. A leg keeps the rate at which it was taken.
   */
  partnerRate: string | null;
  /**
   * The time to pay, which starts when the wait ends. 1,800 by default.
   */
  paymentSeconds: number;
  /**
   * Whether a worker makes later attempts. Without one, waits are ignored. Off by
   * default.
   */
  workerEnabled: boolean;
}

/**
 * The decision of one attempt. Its amounts have as many decimals as the most precise amount in
 * the request.
 */
export interface MatchAttempt {
  /**
   * The order's amount, which the dust rate may have lowered.
   */
  amount: string;
  /**
   * Whether to cancel the LP's reservation. If so, stop passing it as `lp_request`, so that
   * it is cancelled only once.
   */
  cancelLp: boolean;
  /**
   * How many of the order's attempts have failed, including this one.
   */
  failures: number;
  /**
   * Whether the peer legs that the order had go back to their offers.
   */
  giveBack: boolean;
  /**
   * How it ends.
   */
  outcome: MatchAttemptOutcome;
  /**
   * The amount of a new partner leg.
   */
  partnerLeg: string | null;
  /**
   * What no leg covers afterwards.
   */
  remainder: string;
  /**
   * Why it passed over an offer that could have filled more of the order, if it did.
   */
  skipped: MatchSkipReason | null;
  /**
   * The new peer legs.
   */
  take: TakenLeg[];
}

/**
 * How an attempt ends.
 *
 * - `matched`: The legs equal `amount`.
 * - `wait`: The order is waiting. It goes back to `pending`, and the attempt is not counted.
 * - `ask_lp`: Commit a request to the LP for the `remainder`. If there already is one, send it again.
 * - `retry`: The attempt failed. The order goes back to `pending`.
 * - `cancel`: The attempt failed, and the order is cancelled.
 */
export type MatchAttemptOutcome = "matched" | "wait" | "ask_lp" | "retry" | "cancel";

/**
 * Why an order was cancelled.
 *
 * - `buyer`: The buyer cancelled it.
 * - `match_failed`: Its last attempt failed.
 * - `lp_silent`: The LP did not answer in time, and nothing else could fill the order.
 * - `expired`: No worker had finished matching it by `expires_at`.
 * - `unpaid`: It was matched, and every leg was released.
 */
export type MatchCancelReason = "buyer" | "match_failed" | "lp_silent" | "expired" | "unpaid";

/**
 * The orders that a worker has claimed.
 */
export interface MatchClaim {
  /**
   * When those that are not finished return to `pending`.
   */
  expiresAt: Date;
  /**
   * Its id, which `finish_attempt` needs for each order.
   */
  id: string;
  /**
   * The orders, oldest first.
   */
  orders: string[];
  /**
   * Whether an earlier call had already made it.
   */
  replayed: boolean;
}

/**
 * A part of an order, as it stands now.
 */
export interface MatchLeg {
  /**
   * What the buyer pays, in the market's currency.
   */
  amount: string;
  /**
   * What the buyer's account gets when it is confirmed: its `escrow`, or what the LP or the
   * partner delivers. It is absent if confirming the leg posts nothing.
   */
  assetAmount: string | null;
  /**
   * The currency of `asset_amount`.
   */
  assetCurrency: string | null;
  /**
   * Who pays it.
   */
  buyer: string;
  /**
   * When it was taken.
   */
  createdAt: Date;
  /**
   * Its share of the offer's escrow, which the buyer gets when it is confirmed.
   */
  escrow: string | null;
  /**
   * The currency of `escrow`.
   */
  escrowCurrency: string | null;
  /**
   * When it lapses if it is still unpaid. This is the order's `expires_at`.
   */
  expiresAt: Date;
  /**
   * Who fills it.
   */
  kind: MatchLegKind;
  /**
   * The request that the LP accepted, for an LP leg.
   */
  lpRequest: string | null;
  /**
   * Its number within the order, counting from 1. The number of a leg that was returned to
   * its offer is not reused.
   */
  number: number;
  /**
   * The offer that a peer leg takes from.
   */
  offer: string | null;
  /**
   * Its order.
   */
  order: string;
  /**
   * When the buyer marked it paid.
   */
  paidAt: Date | null;
  /**
   * The price of one unit of that currency. A leg from format 1 has it only on its offer.
   */
  rate: string | null;
  /**
   * Why it went to an operator, and what they said.
   */
  review: LegReview | null;
  /**
   * Who is paid, for a peer leg.
   */
  seller: string | null;
  /**
   * Its status.
   */
  status: MatchLegStatus;
  /**
   * The ledger transaction that paid `asset_amount` to the buyer.
   */
  transaction: string | null;
}

/**
 * Who fills a leg.
 *
 * - `peer`: A seller, from an offer.
 * - `lp`: The liquidity provider.
 * - `partner`: The partner.
 */
export type MatchLegKind = "peer" | "lp" | "partner";

/**
 * One page of a list.
 */
export interface MatchLegPage {
  /**
   * The page's items, in the list's order.
   */
  items: MatchLeg[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * The status of a leg.
 *
 * - `reserved`: Its order is not matched yet, so it must not be paid.
 * - `unpaid`: The buyer has until `expires_at` to pay.
 * - `paid`: The buyer says that it is paid. It no longer expires.
 * - `lapsed`: It was unpaid at `expires_at`. It keeps its escrow for the grace period.
 * - `in_review`: It waits for an operator.
 * - `confirmed`: The payment arrived, and what it bought has gone to the buyer.
 * - `released`: It ended without being confirmed, and what it reserved has been freed.
 */
export type MatchLegStatus =
  "reserved" | "unpaid" | "paid" | "lapsed" | "in_review" | "confirmed" | "released";

/**
 * A link as it stands now.
 */
export interface MatchLink {
  /**
   * When it was made.
   */
  createdAt: Date;
  /**
   * When it can no longer be used.
   */
  expiresAt: Date;
  /**
   * Its id. Anyone who knows the book's name and the key can compute it.
   */
  id: string;
  /**
   * The key of the command that made it.
   */
  key: string;
  /**
   * What it is for.
   */
  kind: MatchLinkKind;
  /**
   * The market of its order.
   */
  market: string;
  /**
   * The order that was placed through it.
   */
  order: string | null;
  /**
   * Whether an earlier call had already made it.
   */
  replayed: boolean;
  /**
   * Whether it can still be used to place an order.
   */
  status: MatchLinkStatus;
  /**
   * The wait that it asks for, as it was given.
   */
  waitSeconds: number | null;
}

/**
 * What a link is for, which decides how long it is valid.
 *
 * - `payment`: Valid for the market's `link_valid_seconds`.
 * - `deposit`: Valid for the market's `deposit_link_valid_seconds`.
 */
export type MatchLinkKind = "payment" | "deposit";

/**
 * Whether a link can still be used to place an order.
 *
 * - `open`: It can be used.
 * - `used`: An order was placed through it. It has no further effect.
 * - `expired`: It expired before it was used.
 */
export type MatchLinkStatus = "open" | "used" | "expired";

/**
 * An offer as it stands now. Its `amount` is the sum of `available`, `reserved`, `sold` and
 * `withdrawn`.
 */
export interface MatchOffer {
  /**
   * The amount originally offered, in the market's currency.
   */
  amount: string;
  /**
   * What a new leg can take.
   */
  available: string;
  /**
   * When it was placed.
   */
  createdAt: Date;
  /**
   * The seller's account that backs it.
   */
  escrowAccount: string | null;
  /**
   * The currency of that account.
   */
  escrowCurrency: string | null;
  /**
   * The controlled hold on that account.
   */
  hold: string | null;
  /**
   * Its id.
   */
  id: string;
  /**
   * The key of the command that placed it.
   */
  key: string;
  /**
   * Its market.
   */
  market: string;
  /**
   * The smallest leg that can be taken from it. With escrow, this is at least the price of
   * one minor unit of the escrow's currency.
   */
  minLeg: string;
  /**
   * The price of one unit of the escrow's currency, in the market's currency.
   */
  rate: string | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * What open legs have taken.
   */
  reserved: string;
  /**
   * The seller.
   */
  seller: string;
  /**
   * What confirmed legs have taken.
   */
  sold: string;
  /**
   * Whether new legs can be taken from it.
   */
  status: MatchOfferStatus;
  /**
   * What went back to the seller.
   */
  withdrawn: string;
}

/**
 * One page of a list.
 */
export interface MatchOfferPage {
  /**
   * The page's items, in the list's order.
   */
  items: MatchOffer[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * Whether new legs can be taken from an offer.
 *
 * - `open`: New legs can take what is `available`, including what released legs return to it.
 * - `withdrawn`: No new leg can be taken from it. Its existing legs continue.
 * - `sold`: All of it is in confirmed legs.
 */
export type MatchOfferStatus = "open" | "withdrawn" | "sold";

/**
 * An order as it stands now. One reply has all that a countdown needs.
 */
export interface MatchOrder {
  /**
   * The buyer's ledger account, which gets what the legs buy.
   */
  account: string | null;
  /**
   * The amount to fill. It equals `requested`, unless the dust rate lowered it.
   */
  amount: string;
  /**
   * What the buyer's account gets from the legs that have not been released. It is absent if
   * no leg posts anything.
   */
  assetAmount: string | null;
  /**
   * The currency of both.
   */
  assetCurrency: string | null;
  /**
   * The part of `asset_amount` that confirmed legs have delivered.
   */
  assetDelivered: string | null;
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * Why it was cancelled.
   */
  cancelReason: MatchCancelReason | null;
  /**
   * When it was placed.
   */
  createdAt: Date;
  /**
   * The market's currency.
   */
  currency: string;
  /**
   * When it was completed or cancelled.
   */
  endedAt: Date | null;
  /**
   * The end of the time to pay.
   */
  expiresAt: Date;
  /**
   * How many attempts have failed. Those made while it waited are not counted.
   */
  failures: number;
  /**
   * When a lapsed leg is released.
   */
  graceUntil: Date;
  /**
   * Its id.
   */
  id: string;
  /**
   * The key of the command that placed it.
   */
  key: string;
  /**
   * Its legs, oldest first.
   */
  legs: MatchLeg[];
  /**
   * The link that it came through.
   */
  link: string | null;
  /**
   * The request to send to the LP, while it is `awaiting_lp`.
   */
  lpRequest: string | null;
  /**
   * Its market.
   */
  market: string;
  /**
   * When it was matched.
   */
  matchedAt: Date | null;
  /**
   * The book's time when it gave this reply.
   */
  now: Date;
  /**
   * `amount` less its legs.
   */
  remainder: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * What the buyer asked for.
   */
  requested: string;
  /**
   * Why its last attempt passed over a seller who could have filled more of it, if it did.
   */
  skipped: MatchSkipReason | null;
  /**
   * Its status.
   */
  status: MatchOrderStatus;
  /**
   * Increases with each change, so that a client can tell an older reply from a newer one.
   */
  version: number;
  /**
   * What decided its wait.
   */
  waitReason: WaitReason;
  /**
   * The end of its wait, if it was given one.
   */
  waitUntil: Date | null;
  /**
   * Whether it is still looking for peers and `now` is before `wait_until`.
   */
  waiting: boolean;
  /**
   * A warning, if a wait was asked for and ignored, or a seller was skipped.
   */
  warning: string | null;
}

/**
 * One page of a list.
 */
export interface MatchOrderPage {
  /**
   * The page's items, in the list's order.
   */
  items: MatchOrder[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * The status of an order.
 *
 * - `pending`: It waits for its next attempt. Only an order that was given a wait can have this status.
 * - `matching`: A worker has claimed it.
 * - `awaiting_lp`: A request to the LP reserves its remainder, and has no answer yet.
 * - `matched`: Its legs cover its whole amount, and some are still open.
 * - `completed`: Every leg is confirmed.
 * - `partly_completed`: It has ended with only some of its legs confirmed.
 * - `cancelled`: It has ended with no leg confirmed.
 */
export type MatchOrderStatus =
  | "pending"
  | "matching"
  | "awaiting_lp"
  | "matched"
  | "completed"
  | "partly_completed"
  | "cancelled";

/**
 * Why an order that peers have not filled passed over something that it could have used.
 *
 * - `no_account`: It names no account in the currency that the offer, the LP or the partner delivers.
 * - `max_legs`: It has as many peer legs as the market allows.
 * - `provider_unavailable`: The LP's or the partner's account is frozen or closed, or lacks the funds.
 */
export type MatchSkipReason = "no_account" | "max_legs" | "provider_unavailable";

/**
 * An event of matching. Its `id` is that of the market, link, offer, order or LP request it names. An event about a leg has the id of the leg's order.
 *
 * - `market.added`: A market was added.
 * - `market.configured`: A market's settings were changed.
 * - `match_link.created`: A link was made.
 * - `match_link.expired`: A link expired before it was used.
 * - `match_offer.placed`: An offer was placed.
 * - `match_offer.withdrawn`: An offer was withdrawn.
 * - `match_order.placed`: An order was placed.
 * - `match_order.matched`: An order's legs now cover its whole amount, so the buyer can pay.
 * - `match_order.completed`: Every leg of an order is confirmed.
 * - `match_order.partly_completed`: An order ended with only some of its legs confirmed.
 * - `match_order.cancelled`: An order ended with no leg confirmed.
 * - `match_leg.taken`: An order gained a leg.
 * - `match_leg.paid`: A buyer marked a leg paid in time.
 * - `match_leg.lapsed`: A leg was still unpaid at its deadline.
 * - `match_leg.in_review`: A leg went to an operator.
 * - `match_leg.confirmed`: A seller or an operator confirmed a leg.
 * - `match_leg.released`: A leg was returned to its offer, or ended without being confirmed.
 * - `lp_request.made`: There is a new request to send to the LP.
 * - `lp_request.cancel_due`: There is a reservation that the LP must be asked to cancel.
 */
export type MatchingEvent =
  | "market.added"
  | "market.configured"
  | "match_link.created"
  | "match_link.expired"
  | "match_offer.placed"
  | "match_offer.withdrawn"
  | "match_order.placed"
  | "match_order.matched"
  | "match_order.completed"
  | "match_order.partly_completed"
  | "match_order.cancelled"
  | "match_leg.taken"
  | "match_leg.paid"
  | "match_leg.lapsed"
  | "match_leg.in_review"
  | "match_leg.confirmed"
  | "match_leg.released"
  | "lp_request.made"
  | "lp_request.cancel_due";

/**
 * A message between two banks. Deliver it unchanged, by any means, to the `receive` of its
 * `recipient`. It may be lost, repeated or late. A book does not authenticate messages, so the
 * host must make sure that it really comes from its `sender`.
 */
export interface Message {
  /**
   * The amount.
   */
  amount: string;
  /**
   * The currency's code.
   */
  currency: string;
  /**
   * The account that is paid, at the other bank.
   */
  destination: string;
  /**
   * The id of the paying bank's transaction.
   */
  payment: string;
  /**
   * Why, for `refuse` and `cancel`.
   */
  reason: ReversalReason | null;
  /**
   * The book that it is for.
   */
  recipient: string;
  /**
   * The payer's reason for the recipient, if it shares one.
   */
  remittance?: string | null | undefined;
  /**
   * The book that wrote it.
   */
  sender: string;
  /**
   * The account that pays, at the paying bank.
   */
  source: string;
  /**
   * The payment's correlation id.
   */
  trace: string | null;
  /**
   * What it says.
   */
  type: MessageType;
}

/**
 * One page of a list.
 */
export interface MessagePage {
  /**
   * The page's items, in the list's order.
   */
  items: Message[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * What a message between banks says.
 *
 * - `offer`: The payer proposes a payment.
 * - `accept`: The payee accepts the offer, and waits for the payer's decision.
 * - `refuse`: The payee refuses the offer.
 * - `settle`: The payer has decided that the payment is made.
 * - `cancel`: The payer has decided that the payment is reversed.
 * - `acknowledge`: The payee has received the payer's decision.
 */
export type MessageType = "offer" | "accept" | "refuse" | "settle" | "cancel" | "acknowledge";

/**
 * An order that is served before the one being attempted.
 */
export interface OlderOrder {
  /**
   * The currency of its buyer's account, if it names one.
   */
  accountCurrency?: string | null | undefined;
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * How many peer legs it has. 0 unless given.
   */
  legCount?: number | null | undefined;
  /**
   * What its legs do not cover.
   */
  remainder: Amount;
}

/**
 * A payment that is pending or parked, or whose decision has not been acknowledged.
 */
export interface OpenPayment {
  /**
   * The amount.
   */
  amount: string;
  /**
   * The currency.
   */
  currency: string;
  /**
   * The id of the paying bank's transaction.
   */
  payment: string;
  /**
   * The other bank.
   */
  peer: string;
  /**
   * Its status in this book.
   */
  status: TransactionStatus;
  /**
   * Whether this bank pays or is paid.
   */
  type: TransactionType;
}

/**
 * Why a deposit was not credited.
 *
 * - `unknown_token`: Its token has not been added to the network.
 * - `unknown_address`: Its address is no deposit address on the network.
 * - `account_deleted`: Its deposit account was deleted.
 * - `account_inactive`: The customer's ledger account is frozen, closed or in another currency.
 * - `too_large`: The ledger cannot hold so much.
 * - `before_start`: It is from before the scan's first block, so it may have been credited elsewhere.
 */
export type ParkReason =
  | "unknown_token"
  | "unknown_address"
  | "account_deleted"
  | "account_inactive"
  | "too_large"
  | "before_start";

/**
 * A settlement account.
 */
export interface PeerBalance {
  /**
   * What this bank owes the other. It is negative if the other bank owes this one.
   */
  balance: string;
  /**
   * The currency.
   */
  currency: string;
  /**
   * The other bank.
   */
  peer: string;
}

/**
 * A performance as it stands now.
 */
export interface Performance {
  /**
   * How many seats have been taken off sale by staff.
   */
  blocked: number;
  /**
   * When it was closed, if it has been.
   */
  closedAt: Date | null;
  /**
   * When it was added.
   */
  createdAt: Date;
  /**
   * The currency of its prices.
   */
  currency: string;
  /**
   * How many seats and places of general admission are free.
   */
  free: number;
  /**
   * How many are in a hold or an unpaid order.
   */
  held: number;
  /**
   * The id that it was added with.
   */
  id: string;
  /**
   * How many are admitted.
   */
  inside: number;
  /**
   * When admissions begin.
   */
  opensAt: Date;
  /**
   * What its tickets cost.
   */
  prices: TicketPrice[];
  /**
   * The account that sales are paid from.
   */
  providerAccount: string | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The account that sales are paid to.
   */
  revenueAccount: string | null;
  /**
   * How it is sold.
   */
  settings: PerformanceSettings;
  /**
   * How many are sold.
   */
  sold: number;
  /**
   * Where it takes place.
   */
  venue: string;
  /**
   * How many buyers wait in the queue.
   */
  waiting: number;
}

/**
 * How a performance is sold.
 */
export interface PerformanceSettings {
  /**
   * How long an admission lasts. 900 by default.
   */
  admissionSeconds: number;
  /**
   * How many buyers are admitted each second, evenly spaced. 100 by default.
   */
  admitPerSecond: number;
  /**
   * The time between polls far back in the queue. 5,000 by default.
   */
  farPollMs: number;
  /**
   * Buyers past this rank are far back, and poll every `far_poll_ms`. 10,000 by default.
   */
  farRank: number;
  /**
   * How long a hold lasts. 300 by default.
   */
  holdSeconds: number;
  /**
   * The most blocks in a recommendation. 10 by default.
   */
  maxBlocks: number;
  /**
   * The most buyers who may be admitted at one time. The default, 0, means no limit.
   */
  maxInside: number;
  /**
   * The most seats in one hold or order, up to 32. 8 by default.
   */
  maxSeats: number;
  /**
   * The most tickets that one buyer may have, over all orders. The default, 0, means no
   * limit.
   */
  maxTicketsPerBuyer: number;
  /**
   * The time between polls near the front of the queue. 1,500 by default.
   */
  nearPollMs: number;
  /**
   * Buyers up to this rank are near the front, and poll every `near_poll_ms`. 1,000 by
   * default.
   */
  nearRank: number;
  /**
   * How long saved options stay valid for joining the queue. 900 by default.
   */
  optionsSeconds: number;
  /**
   * If an admission is overdue by more than this before any call reaches the book, the
   * gap counts as an outage, and the whole queue is postponed until that call. Keep it
   * above the time between polls. 6,000 by default.
   */
  outageMs: number;
  /**
   * The time to pay for an order. 600 by default.
   */
  paymentSeconds: number;
  /**
   * The time between polls in the middle of the queue, and between polls of a hold or an
   * order. 3,000 by default.
   */
  pollMs: number;
  /**
   * How long after the first hold's deadline the holds that replace it may last. 300 by
   * default.
   */
  renewalSeconds: number;
  /**
   * Whether an admission takes effect only once the host's verdict is `pass`. Off by
   * default.
   */
  requireVerdict: boolean;
}

/**
 * The places of a block of general admission, counted by status.
 */
export interface PlaceCounts {
  /**
   * The block.
   */
  block: string;
  /**
   * How many have been taken off sale by staff.
   */
  blocked: number;
  /**
   * How many places are free.
   */
  free: number;
  /**
   * How many are in a hold or an unpaid order.
   */
  held: number;
  /**
   * How many are sold.
   */
  sold: number;
}

/**
 * The heading of each column of a list whose heading is not a usual one. Case, spaces and
 * punctuation do not matter.
 */
export interface PlanColumns {
  /**
   * The seat's block.
   */
  block?: string | null | undefined;
  /**
   * Its price category.
   */
  category?: string | null | undefined;
  /**
   * Its place across the block.
   */
  column?: string | null | undefined;
  /**
   * How far back its row is.
   */
  depth?: string | null | undefined;
  /**
   * Whether its view is restricted.
   */
  restrictedView?: string | null | undefined;
  /**
   * Its row.
   */
  row?: string | null | undefined;
  /**
   * Its number, or a range of numbers.
   */
  seat?: string | null | undefined;
  /**
   * Whether it is for a wheelchair.
   */
  wheelchair?: string | null | undefined;
  /**
   * Its distance from the left of a drawing.
   */
  x?: string | null | undefined;
  /**
   * Its distance from the top of a drawing.
   */
  y?: string | null | undefined;
}

/**
 * A seat and its position. Seats of one row at one depth are neighbours if their columns
 * differ by 1.
 */
export interface PlanSeat {
  /**
   * Its block.
   */
  block: string;
  /**
   * Its price category.
   */
  category: string;
  /**
   * Its place across the block. An aisle or a missing seat skips a column.
   */
  column: number;
  /**
   * How far back in the block it is. A gangway between rows skips a depth.
   */
  depth: number;
  /**
   * Its special attributes.
   */
  marks: SeatMark[];
  /**
   * Its number in the row, which says nothing of its position.
   */
  number: string;
  /**
   * Its row.
   */
  row: string;
  /**
   * Where it is drawn, from the left. Neighbours are about 100 apart.
   */
  x: number;
  /**
   * Where it is drawn, from the top.
   */
  y: number;
}

/**
 * A buyer's place in the queue, or admission, as it stands now.
 */
export interface QueuePlace {
  /**
   * When the admission began.
   */
  admittedAt: Date | null;
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * When a waiting buyer is likely to be admitted.
   */
  estimatedAt: Date | null;
  /**
   * When the admission ends.
   */
  expiresAt: Date | null;
  /**
   * The buyer's open hold.
   */
  hold: string | null;
  /**
   * How long to wait before asking again. None when nothing more will happen.
   */
  nextPollMs: number | null;
  /**
   * The book's time.
   */
  now: Date;
  /**
   * When admissions begin. None once they have begun.
   */
  opensAt: Date | null;
  /**
   * The options that were copied on joining.
   */
  options: BuyerOptions | null;
  /**
   * The buyer's unpaid order.
   */
  order: string | null;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The position of a waiting buyer, where 1 is the next to be admitted. In a shuffled queue
   * there is no rank until it opens.
   */
  rank: number | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The buyer's status in the waiting room.
   */
  status: QueueStatus;
  /**
   * The buyer's place in the order of all admissions, from 1, once that is known.
   */
  turn: number | null;
  /**
   * The host's last verdict.
   */
  verdict: BotVerdict | null;
  /**
   * Tells newer replies from older ones: a later reply never has a lower version.
   */
  version: number;
}

/**
 * A buyer's status in the waiting room.
 *
 * - `not_queued`: The buyer has never joined.
 * - `waiting`: In the queue.
 * - `awaiting_verdict`: The buyer's turn has come, but the host has yet to give its verdict.
 * - `challenged`: The buyer's turn has come, but the verdict is `challenge`.
 * - `admitted`: The buyer may hold seats and order.
 * - `ended`: The admission is over. Joining again starts at the back.
 * - `blocked`: The verdict is `block`.
 * - `closed`: The performance is closed.
 */
export type QueueStatus =
  | "not_queued"
  | "waiting"
  | "awaiting_verdict"
  | "challenged"
  | "admitted"
  | "ended"
  | "blocked"
  | "closed";

/**
 * A block that can seat the party.
 */
export interface RankedBlock {
  /**
   * Its name.
   */
  block: string;
  /**
   * Whether it has a capacity and no seats. Its free places count as one row.
   */
  generalAdmission: boolean;
  /**
   * 1 for the best.
   */
  rank: number;
  /**
   * How many positions there are in which the party fits in one row. They may overlap. 0
   * means that the party must be split over two rows.
   */
  runs: number;
  /**
   * Its score.
   */
  score: number;
}

/**
 * The result of receiving a message.
 */
export interface Received {
  /**
   * The answer to deliver to the sender. It may be lost like any other message.
   */
  reply: Message | null;
  /**
   * This book's transaction for the payment, as it stands now.
   */
  transaction: Transaction;
}

/**
 * The result of comparing banks' books.
 */
export interface Reconciliation {
  /**
   * Whether every pair has a difference of zero.
   */
  ok: boolean;
  /**
   * How many payments are still open at one bank or more.
   */
  open: number;
  /**
   * One item for each pair of banks and each currency that they share.
   */
  pairs: BankPair[];
}

/**
 * What a redaction covered.
 */
export interface Redacted {
  /**
   * How many accounts they have, or have had.
   */
  accounts: number;
  /**
   * The owner.
   */
  owner: string;
}

/**
 * Why a hold was released.
 *
 * - `cancelled`: A caller or the hold's controller released it.
 * - `expired`: It reached its deadline.
 */
export type ReleaseReason = "cancelled" | "expired";

/**
 * One account in a report, or several that are rolled up.
 */
export interface ReportLine {
  /**
   * The account's id, or the prefix that they share.
   */
  account: string;
  /**
   * Its amount, with the sign of its section.
   */
  amount: string;
}

/**
 * The accounts of one type. An asset or an expense is positive for a debit, and any other for
 * a credit.
 */
export interface ReportSection {
  /**
   * Those that are not zero, by id.
   */
  lines: ReportLine[];
  /**
   * Their sum.
   */
  total: string;
}

/**
 * An order's wait.
 */
export interface ResolvedWait {
  /**
   * What decided it.
   */
  reason: WaitReason;
  /**
   * Its length. It is absent if the order does not wait.
   */
  seconds: number | null;
  /**
   * A warning, if a wait was asked for and ignored.
   */
  warning: string | null;
}

/**
 * What becomes of the rest of a hold when a part is captured.
 *
 * - `keep`: It stays held, for further captures.
 * - `release`: It is freed, and the hold ends as captured.
 */
export type Rest = "keep" | "release";

/**
 * Why a payment between banks ended without moving money.
 *
 * - `expired`: The paying bank's deadline came before an acceptance.
 * - `peer_not_found`: The paid bank has no usable settlement account for the payer and the currency.
 * - `account_not_found`: The paid bank has no such account.
 * - `account_frozen`: The account to be paid is frozen.
 * - `account_closed`: The account to be paid is closed.
 * - `currency_mismatch`: The account to be paid has another currency.
 * - `amount_unfit`: The amount has too many decimals for the paid bank, or is too large for it or for the account's maximum balance.
 */
export type ReversalReason =
  | "expired"
  | "peer_not_found"
  | "account_not_found"
  | "account_frozen"
  | "account_closed"
  | "currency_mismatch"
  | "amount_unfit";

/**
 * Why an intent went to an operator.
 *
 * - `movement_missing`: The transaction succeeded, but an expected movement is not there.
 * - `amount_differs`: The transaction succeeded, but moved another amount.
 * - `nonce_unexplained`: Something that the book did not send used the nonce. The wallet was paused.
 * - `evidence_missing`: The nodes cannot show whether it paid, although it can no longer land.
 * - `requested`: An operator asked for it. Its bytes may still be able to land.
 */
export type ReviewReason =
  "movement_missing" | "amount_differs" | "nonce_unexplained" | "evidence_missing" | "requested";

/**
 * How a buyer reaches the seats.
 *
 * - `online`: Through the queue, so that an admission is needed.
 * - `box_office`: Through staff, with no queue. Never let a buyer's own request choose it.
 */
export type SalesChannel = "online" | "box_office";

/**
 * The options that a buyer saved last.
 */
export interface SavedBuyerOptions {
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * The buyer must join the queue before this.
   */
  expiresAt: Date;
  /**
   * The options.
   */
  options: BuyerOptions;
  /**
   * The performance.
   */
  performance: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
}

/**
 * The statuses of a performance's seats.
 */
export interface SeatAvailability {
  /**
   * Every block of general admission, also with `since`.
   */
  generalAdmission: PlaceCounts[];
  /**
   * All sections of seats, or with `since`, only those in which a seat has changed.
   */
  sections: SeatStatuses[];
  /**
   * Pass it as `since` to get only what changes from now on.
   */
  version: number;
}

/**
 * A hold on seats as it stands now.
 */
export interface SeatHold {
  /**
   * Whose it is.
   */
  buyer: string;
  /**
   * The sales channel through which it was made.
   */
  channel: SalesChannel;
  /**
   * When it was made.
   */
  createdAt: Date;
  /**
   * Whether it ends, or has ended, because the buyer's admission does.
   */
  endsWithAdmission: boolean;
  /**
   * When its seats are free again, unless they are ordered.
   */
  expiresAt: Date;
  /**
   * Its id.
   */
  id: string;
  /**
   * The key of the command that made it.
   */
  key: string;
  /**
   * How long to wait before asking again. None once it has ended.
   */
  nextPollMs: number | null;
  /**
   * The book's time.
   */
  now: Date;
  /**
   * The order that took it over.
   */
  order: string | null;
  /**
   * The performance.
   */
  performance: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * Its seats. A place of general admission has that mark.
   */
  seats: PlanSeat[];
  /**
   * Whether the book had to split the party over two rows.
   */
  split: boolean;
  /**
   * Whether it still keeps its seats.
   */
  status: SeatHoldStatus;
  /**
   * Tells newer replies from older ones: a later reply never has a lower version.
   */
  version: number;
}

/**
 * Whether a hold still keeps its seats. Only `open` ever changes.
 *
 * - `open`: The seats are held.
 * - `ordered`: An order has taken over the seats.
 * - `replaced`: A newer hold of the same buyer replaced it.
 * - `released`: The buyer released it, or the buyer's admission was ended.
 * - `expired`: Its time ran out.
 */
export type SeatHoldStatus = "open" | "ordered" | "replaced" | "released" | "expired";

/**
 * A special attribute of a seat.
 *
 * - `wheelchair`: A place for a wheelchair. It is sold only to buyers who ask for one.
 * - `restricted_view`: Not all of the stage can be seen.
 * - `general_admission`: A place in a block without seats. Only the book gives this mark.
 */
export type SeatMark = "wheelchair" | "restricted_view" | "general_admission";

/**
 * Identifies a seat. All three parts are text, compared byte for byte.
 */
export interface SeatName {
  /**
   * Its block.
   */
  block: string;
  /**
   * Its number in the row.
   */
  number: string;
  /**
   * Its row.
   */
  row: string;
}

/**
 * A venue's seats: up to 200,000, in up to 1,000 blocks.
 */
export interface SeatPlan {
  /**
   * The seats. Blocks are ordered by where their first seats appear in this list.
   */
  seats: PlanSeat[];
  /**
   * What the parser had to assume or leave out.
   */
  warnings: string[];
}

/**
 * The statuses of up to 512 consecutive seats of `venue_plan`.
 */
export interface SeatStatuses {
  /**
   * The index of the first seat.
   */
  first: number;
  /**
   * One letter a seat: `f` is free, `h` held, `s` sold and `b` blocked.
   */
  statuses: string;
}

/**
 * A classified broadcast error.
 */
export interface SendError {
  /**
   * What it means.
   */
  kind: SendErrorKind;
}

/**
 * What an error from `eth_sendRawTransaction` means. None proves that the payment failed.
 *
 * - `known`: The node has seen these bytes.
 * - `nonce_used`: The node's head is past the nonce. Our own mined bytes get this answer too.
 * - `rival_pooled`: Another transaction waits at this nonce. It may be one of ours.
 * - `declined`: The node does not take the bytes for now. They can still be mined.
 * - `invalid`: The bytes are invalid under this node's rules. Their nonce stays open.
 * - `unknown`: Anything else, such as a timeout.
 */
export type SendErrorKind =
  "known" | "nonce_used" | "rival_pooled" | "declined" | "invalid" | "unknown";

/**
 * A fee or a discount for an order.
 */
export interface SetTicketOrderLine {
  /**
   * The account that a fee is paid to, or a discount is paid from. The performance's revenue
   * account unless given.
   */
  account?: string | null | undefined;
  /**
   * Zero or more, also for a discount.
   */
  amount: Amount;
  /**
   * Whether it raises or lowers the total.
   */
  kind: TicketOrderLineKind;
  /**
   * What it is for, such as `booking fee`. It is stored permanently.
   */
  name: string;
  /**
   * Whether a cancelled ticket gives back its share of a fee. On unless given. A discount is
   * always taken back.
   */
  refundable?: boolean | null | undefined;
  /**
   * The position of its ticket among the hold's seats, from 0. Without it the line is
   * divided among all the tickets.
   */
  ticket?: number | null | undefined;
}

/**
 * What one kind of ticket is to cost.
 */
export interface SetTicketPrice {
  /**
   * Zero or more.
   */
  amount: Amount;
  /**
   * The category of the seat.
   */
  category: string;
  /**
   * The channels that may sell it. All unless given, but only `box_office` for a
   * complimentary price: one of zero, other than `adult`, in a category that also has a
   * price above zero.
   */
  channels?: SalesChannel[] | null | undefined;
  /**
   * Who it is for, such as `child`. `adult` unless given.
   */
  priceType?: string | null | undefined;
}

/**
 * One entry of an account, with the details of its transaction.
 */
export interface StatementLine {
  /**
   * The change to the balance: positive for a credit, negative for a debit.
   */
  amount: string;
  /**
   * When the money moved, or the time of the entry before if the clock had been later then.
   */
  at: Date;
  /**
   * The account's balance after it, in the statement's order of dates.
   */
  balance: string;
  /**
   * The account on the other side, here or at `peer`, if there is just one.
   */
  counterparty: string | null;
  /**
   * The transaction's business date.
   */
  effectiveAt: Date;
  /**
   * The caller's own category for the transaction.
   */
  kind: string | null;
  /**
   * The transaction's metadata. A capture has its hold's, unless it was given its own.
   */
  metadata: {
    [k: string]: string;
  };
  /**
   * Its position among the account's entries, counting from 1.
   */
  number: number;
  /**
   * The other bank.
   */
  peer: string | null;
  /**
   * Why the transaction was made.
   */
  reason: string | null;
  /**
   * The transaction that it is part of.
   */
  transaction: string;
  /**
   * Whether the transaction involves another bank.
   */
  type: TransactionType;
}

/**
 * One page of a list.
 */
export interface StatementLinePage {
  /**
   * The page's items, in the list's order.
   */
  items: StatementLine[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: number | null;
}

/**
 * Makes an intent for any call, with the movements that it must cause.
 */
export interface SubmitIntent {
  /**
   * On EVM and ERC-4337, the call's data: at most 64 KiB.
   */
  data?: string | null | undefined;
  /**
   * Ledger funds to hold until it ends.
   */
  funds?: IntentFunds | null | undefined;
  /**
   * On EVM, the gas limit. Without it, 1.5 times the node's estimate.
   */
  gasLimit?: number | null | undefined;
  /**
   * The fee cap, in place of the network's.
   */
  maxFee?: Amount | null | undefined;
  /**
   * Up to 50 movements. With none, a transaction that succeeds is enough.
   */
  movements?: ExpectedMovement[] | null | undefined;
  /**
   * The network.
   */
  network: string;
  /**
   * On XRPL, further fields of the transaction. On Solana, whatever the signer needs. An
   * object of at most 16 KiB, whose numbers are whole and below 2^53.
   */
  payload?: unknown | null | undefined;
  /**
   * On EVM and ERC-4337, the address to call. Without it, `data` creates a contract.
   */
  to?: string | null | undefined;
  /**
   * On EVM and ERC-4337, the wei to send with the call.
   */
  value?: Amount | null | undefined;
  /**
   * The wallet that sends it.
   */
  wallet: string;
}

/**
 * A new peer leg.
 */
export interface TakenLeg {
  /**
   * How much of the offer it takes.
   */
  amount: string;
  /**
   * The id of its offer.
   */
  offer: string;
}

/**
 * One seat or place of an order. It is valid while the order is `paid` and it has no `refund`.
 */
export interface Ticket {
  /**
   * The seat's block.
   */
  block: string;
  /**
   * The seat's category.
   */
  category: string;
  /**
   * When it was checked in.
   */
  checkedInAt: Date | null;
  /**
   * The gate at which it was checked in.
   */
  gate: string | null;
  /**
   * Whether it is for a place in a block without seats.
   */
  generalAdmission: boolean;
  /**
   * What `check_in` takes. Whoever has it can get in, so show it only to the buyer.
   */
  id: string;
  /**
   * The seat's index in `venue_plan`. Places of general admission follow the last seat.
   */
  index: number;
  /**
   * The seat's number. For general admission it only tells the places apart.
   */
  number: string;
  /**
   * What it cost when it was ordered, without fees and discounts.
   */
  price: string;
  /**
   * Who it is for.
   */
  priceType: string;
  /**
   * The refund, if staff have cancelled it.
   */
  refund: string | null;
  /**
   * What cancelling it gives back: its price and its shares of the refundable fees, less its
   * shares of the discounts.
   */
  refundAmount: string;
  /**
   * The seat's row. `GA` for general admission.
   */
  row: string;
}

/**
 * A ticket as it stands now, with what it is for.
 */
export interface TicketDetails {
  /**
   * Who bought it.
   */
  buyer: string;
  /**
   * The ticket's id.
   */
  id: string;
  /**
   * Its order.
   */
  order: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The ticket.
   */
  ticket: Ticket;
  /**
   * Whether its order is paid and it has not been cancelled.
   */
  valid: boolean;
}

/**
 * An order of tickets as it stands now.
 */
export interface TicketOrder {
  /**
   * Whose it is.
   */
  buyer: string;
  /**
   * The sales channel through which it was placed.
   */
  channel: SalesChannel;
  /**
   * When it was placed.
   */
  createdAt: Date;
  /**
   * The currency of `total`.
   */
  currency: string;
  /**
   * When its seats are free again, unless it is paid.
   */
  expiresAt: Date;
  /**
   * How many payments were reported as failed while it was pending. Each `provider_id`
   * counts once.
   */
  failedPayments: number;
  /**
   * The hold that it was placed from.
   */
  hold: string;
  /**
   * Its id. Give it to the payment provider as the reference.
   */
  id: string;
  /**
   * The key of the command that made it.
   */
  key: string;
  /**
   * Its fees and discounts.
   */
  lines: TicketOrderLine[];
  /**
   * How long to wait before asking again. None once no payment is expected, not even a late
   * one.
   */
  nextPollMs: number | null;
  /**
   * The book's time.
   */
  now: Date;
  /**
   * The payment that bought it.
   */
  payment: string | null;
  /**
   * Every charge for it, and the refund of each cancelled ticket, oldest first. A charge
   * that did not buy it, such as one that came too late, is `refund_due` and then `refunded`.
   */
  payments: TicketPayment[];
  /**
   * The performance.
   */
  performance: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * Its status.
   */
  status: TicketOrderStatus;
  /**
   * Its seats and their prices.
   */
  tickets: Ticket[];
  /**
   * What must be paid: the tickets' prices and the fees, less the discounts.
   */
  total: string;
  /**
   * Tells newer replies from older ones: a later reply never has a lower version.
   */
  version: number;
}

/**
 * A fee or a discount of an order.
 */
export interface TicketOrderLine {
  /**
   * The account that it is posted to, if the performance posts money.
   */
  account: string | null;
  /**
   * Zero or more, also for a discount.
   */
  amount: string;
  /**
   * Whether it raises or lowers the total.
   */
  kind: TicketOrderLineKind;
  /**
   * What it is for.
   */
  name: string;
  /**
   * Whether cancelling a ticket reverses that ticket's share.
   */
  refundable: boolean;
  /**
   * Each ticket's share of `amount`, in the order of the tickets.
   */
  shares: string[];
}

/**
 * Whether a line raises or lowers an order's total.
 *
 * - `fee`: It is added to the total, and paid to its account.
 * - `discount`: It is taken off the total, and paid from its account.
 */
export type TicketOrderLineKind = "fee" | "discount";

/**
 * One page of a list.
 */
export interface TicketOrderPage {
  /**
   * The page's items, in the list's order.
   */
  items: TicketOrder[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * The status of an order. A successful payment that arrives late can still make any unpaid order `paid`.
 *
 * - `payment_pending`: Its seats are held until it is paid or cancelled, or its deadline passes. A failed payment does not end it.
 * - `paid`: Its seats were sold.
 * - `failed`: A failed payment ended it and freed its seats. Only earlier releases of Holdbook set this.
 * - `expired`: It was not paid in time, and its seats were freed.
 * - `cancelled`: The buyer cancelled it or placed another, and its seats were freed.
 */
export type TicketOrderStatus = "payment_pending" | "paid" | "failed" | "expired" | "cancelled";

/**
 * One report from the payment provider, or the refund of a cancelled ticket.
 */
export interface TicketPayment {
  /**
   * The money that moved, or that is to be given back.
   */
  amount: string | null;
  /**
   * When it was recorded.
   */
  createdAt: Date;
  /**
   * The currency of `amount`, if it is known.
   */
  currency: string | null;
  /**
   * The book's id for it.
   */
  id: string;
  /**
   * Whether it is a success for an order that had ended unpaid.
   */
  late: boolean;
  /**
   * That order, if the book has it.
   */
  order: string | null;
  /**
   * The provider's id. For a cancelled ticket, that of the payment that bought it. It is
   * `free` if the order cost nothing.
   */
  providerId: string;
  /**
   * Why it is or was `refund_due` or `parked`.
   */
  reason: TicketPaymentReason | null;
  /**
   * The order as the provider named it.
   */
  reference: string;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * When staff dealt with it.
   */
  resolvedAt: Date | null;
  /**
   * What the provider said.
   */
  result: TicketPaymentResult;
  /**
   * Its outcome.
   */
  status: TicketPaymentStatus;
  /**
   * The ledger transaction that it posted.
   */
  transaction: string | null;
}

/**
 * One page of a list.
 */
export interface TicketPaymentPage {
  /**
   * The page's items, in the list's order.
   */
  items: TicketPayment[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * Why a payment needs action from staff.
 *
 * - `wrong_amount`: The amount is not the order's total, or is in another currency.
 * - `second_payment`: The order had been paid already.
 * - `seats_gone`: It came late, and a seat was no longer free.
 * - `performance_closed`: It came late, and the performance was closed.
 * - `over_limit`: It came late, and would take the buyer past the limit of tickets.
 * - `ticket_cancelled`: Staff cancelled a ticket.
 * - `failure_after_success`: A failure was reported after a success.
 * - `unknown_order`: The book has no such order.
 * - `contradiction`: The provider's id had been reported with another order, amount or currency.
 * - `not_postable`: The payment cannot be posted: a balance would overflow, a treasury controls one of the accounts, or it came late and would take an account past a limit.
 */
export type TicketPaymentReason =
  | "wrong_amount"
  | "second_payment"
  | "seats_gone"
  | "performance_closed"
  | "over_limit"
  | "ticket_cancelled"
  | "failure_after_success"
  | "unknown_order"
  | "contradiction"
  | "not_postable";

/**
 * What the provider says of a payment.
 *
 * - `succeeded`: The money has moved.
 * - `failed`: The payment failed, and no money has moved.
 */
export type TicketPaymentResult = "succeeded" | "failed";

/**
 * The outcome of a payment report or a refund.
 *
 * - `accepted`: It bought the order's seats.
 * - `failed`: The payment failed. A pending order can still be paid.
 * - `refund_due`: The money must be given back.
 * - `parked`: Staff must review the report. It changed nothing else.
 * - `refunded`: A refund was due and has been made, or a cancelled ticket had nothing to give back.
 * - `resolved`: It was parked, and staff have dealt with it.
 */
export type TicketPaymentStatus =
  "accepted" | "failed" | "refund_due" | "parked" | "refunded" | "resolved";

/**
 * What one kind of ticket costs.
 */
export interface TicketPrice {
  /**
   * The price.
   */
  amount: string;
  /**
   * The category of the seat.
   */
  category: string;
  /**
   * The channels that may sell it.
   */
  channels: SalesChannel[];
  /**
   * Who it is for.
   */
  priceType: string;
}

/**
 * An event of ticketing. Its `id` is the id of the thing that changed. For a buyer, that is the performance's id and the buyer's id, joined by U+001F.
 *
 * - `venue.added`: A venue was added.
 * - `performance.added`: A performance was added.
 * - `performance.configured`: A performance's settings or prices changed.
 * - `performance.closed`: A performance was closed.
 * - `performance.seats_blocked`: Staff took seats off sale.
 * - `performance.seats_unblocked`: Staff put seats back on sale.
 * - `buyer.joined`: A buyer took a place in the queue.
 * - `buyer.admitted`: A buyer was admitted from the queue.
 * - `buyer.judged`: The host gave its verdict on a buyer.
 * - `buyer.left`: A buyer's admission or place in the queue ended.
 * - `seat_hold.placed`: Seats were held.
 * - `seat_hold.released`: A hold was released or replaced.
 * - `seat_hold.expired`: A hold reached its deadline.
 * - `ticket_order.placed`: An order was placed for the seats of a hold.
 * - `ticket_order.paid`: An order's seats were sold.
 * - `ticket_order.failed`: A failed payment ended an order. Only earlier releases of Holdbook emit this.
 * - `ticket_order.expired`: An order was not paid in time.
 * - `ticket_order.cancelled`: An unpaid order was cancelled.
 * - `ticket_order.ticket_cancelled`: Staff cancelled one ticket of an order.
 * - `ticket_order.ticket_checked_in`: One ticket of an order was checked in.
 * - `ticket_payment.failed`: A payment failed. Its order stays as it was.
 * - `ticket_payment.refund_due`: A refund became due.
 * - `ticket_payment.parked`: A report from the payment provider was parked for staff to review.
 * - `ticket_payment.resolved`: Staff dealt with a refund or a parked report.
 */
export type TicketingEvent =
  | "venue.added"
  | "performance.added"
  | "performance.configured"
  | "performance.closed"
  | "performance.seats_blocked"
  | "performance.seats_unblocked"
  | "buyer.joined"
  | "buyer.admitted"
  | "buyer.judged"
  | "buyer.left"
  | "seat_hold.placed"
  | "seat_hold.released"
  | "seat_hold.expired"
  | "ticket_order.placed"
  | "ticket_order.paid"
  | "ticket_order.failed"
  | "ticket_order.expired"
  | "ticket_order.cancelled"
  | "ticket_order.ticket_cancelled"
  | "ticket_order.ticket_checked_in"
  | "ticket_payment.failed"
  | "ticket_payment.refund_due"
  | "ticket_payment.parked"
  | "ticket_payment.resolved";

/**
 * One ERC-20 `Transfer` log. Addresses are in lower case.
 */
export interface TokenTransfer {
  /**
   * In the token's base units.
   */
  amount: string;
  /**
   * The address that was paid.
   */
  destination: string;
  /**
   * Its index among the receipt's logs. Unlike `logIndex`, it does not depend on the block's
   * other transactions.
   */
  position: number;
  /**
   * The address that paid.
   */
  source: string;
  /**
   * The contract that emitted it.
   */
  token: string;
}

/**
 * A transaction as it stands now.
 */
export interface Transaction {
  /**
   * Who asked for it.
   */
  actor: string | null;
  /**
   * What it moves in all. A `post` with more than two legs has none.
   */
  amount: string | null;
  /**
   * The correlation id of the call that made it.
   */
  correlationId: string | null;
  /**
   * When the book recorded it.
   */
  createdAt: Date;
  /**
   * The currency of `amount`.
   */
  currency: string | null;
  /**
   * The account that is paid. For `out` it is in the peer's book. There is none if several
   * are, or for a `post` with more than two legs.
   */
  destination: string | null;
  /**
   * Its business date, which is `created_at` unless the caller gave another. What could not
   * be refused, and would fall in a closed period, has the start of the open one.
   */
  effectiveAt: Date;
  /**
   * Its entries, which sum to zero in each currency. There are none until money moves.
   */
  entries: Entry[];
  /**
   * When a payment to a peer is reversed, if it is still pending then.
   */
  expiresAt: Date | null;
  /**
   * Whether it was forced, by `force` or as a chargeback.
   */
  forced: boolean;
  /**
   * The hold that it captured, or that backs a payment to a peer.
   */
  hold: string | null;
  /**
   * Its id.
   */
  id: string;
  /**
   * The key of the command that made it. A transaction made by `capture`, or by a payment
   * from a peer, has none.
   */
  key: string | null;
  /**
   * The caller's own category for it.
   */
  kind: string | null;
  /**
   * The caller's own notes.
   */
  metadata: {
    [k: string]: string;
  };
  /**
   * The other bank.
   */
  peer: string | null;
  /**
   * Why it was made.
   */
  reason: string | null;
  /**
   * The transaction that it refunds.
   */
  refundOf: string | null;
  /**
   * How much of it has been refunded or charged back. An exchange has none.
   */
  refunded: string | null;
  /**
   * Whether an earlier call had already made it.
   */
  replayed: boolean;
  /**
   * Why it was reversed.
   */
  reversalReason: ReversalReason | null;
  /**
   * The account that pays. For `in` it is in the peer's book. There is none if several pay,
   * or for a `post` with more than two legs.
   */
  source: string | null;
  /**
   * Its status.
   */
  status: TransactionStatus;
  /**
   * Whether it involves another bank.
   */
  type: TransactionType;
}

/**
 * One page of a list.
 */
export interface TransactionPage {
  /**
   * The page's items, in the list's order.
   */
  items: Transaction[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * The status of a transaction.
 *
 * - `pending`: A payment between banks that this book has not yet ended. It has no entries.
 * - `posted`: An internal transaction. Its money has moved.
 * - `settled`: A payment between banks whose money has moved.
 * - `reversed`: A payment between banks that ended without entries.
 * - `parked`: A payment from a peer that this book could not post. It waits for `resolve_parked`.
 */
export type TransactionStatus = "pending" | "posted" | "settled" | "reversed" | "parked";

/**
 * Whether a transaction involves another bank.
 *
 * - `internal`: Between accounts of this book.
 * - `out`: A payment to a peer.
 * - `in`: A payment from a peer.
 */
export type TransactionType = "internal" | "out" | "in";

/**
 * A network's treasury as it stands now. Addresses are in lower case.
 */
export interface Treasury {
  /**
   * The mean block time, measured at startup over the last 100 blocks. On a shorter chain,
   * it is the time between the last two.
   */
  blockTimeMs: number | null;
  /**
   * How many confirmations a block needs, its own included. With a `finalized` tag it is an
   * estimate, and the tag decides.
   */
  depth: number | null;
  /**
   * The contract that deploys and sweeps deposit addresses.
   */
  factory: string;
  /**
   * The last block that was scanned and is final.
   */
  finalBlock: number | null;
  /**
   * The newest block that a node has shown.
   */
  head: number | null;
  /**
   * The wallet that sends every transaction, and that sweeps go to.
   */
  hotWallet: string;
  /**
   * The hash of a deposit address's creation code.
   */
  initCodeHash: string;
  /**
   * What the hot wallet is running out of.
   */
  lowBalances: TreasuryLowBalance[];
  /**
   * Its network.
   */
  network: string;
  /**
   * Why it is paused.
   */
  pauseReason: string | null;
  /**
   * Why the scan's last read failed.
   */
  problem: string | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The last block that was scanned.
   */
  scannedBlock: number | null;
  /**
   * The address that payments go to, and settlements come from.
   */
  settlement: string;
  /**
   * The splitter's next nonce for the settlement address, as far as final splits show.
   */
  splitNonce: number;
  /**
   * The contract that pays a merchant and a fee at once.
   */
  splitter: string;
  /**
   * Whether it is starting, active or paused.
   */
  status: TreasuryStatus;
  /**
   * The native coin, then the tokens in the order they were added.
   */
  tokens: TreasuryToken[];
  /**
   * Set while a final block may hide a deposit, because no node has given its logs or
   * receipts. Also set while the network still has a depth of 1, which the first release
   * assumed for a node without the `finalized` tag. `configure_network` corrects the depth.
   */
  warning: string | null;
}

/**
 * A job as it stands now. A job is anything that a treasury sends.
 */
export interface TreasuryJob {
  /**
   * The deposit account that pays, or whose address is deployed or swept.
   */
  account: string | null;
  /**
   * How much moves, the fee included.
   */
  amount: string | null;
  /**
   * The block that includes that transaction. It is provisional while the job is `sending`.
   */
  block: number | null;
  /**
   * How many confirmations it has, counting its own block.
   */
  confirmations: number;
  /**
   * When it was made.
   */
  createdAt: Date;
  /**
   * The address that is paid or deployed.
   */
  destination: string;
  /**
   * Why it failed, needs review or is held up.
   */
  detail: string | null;
  /**
   * A settlement's fee.
   */
  fee: string | null;
  /**
   * The address that gets a settlement's fee.
   */
  feeDestination: string | null;
  /**
   * The last intent's transaction hash.
   */
  hash: string | null;
  /**
   * The latest hold on its ledger funds.
   */
  hold: string | null;
  /**
   * Its id.
   */
  id: string;
  /**
   * Its intents, oldest first. Only the last can still be open.
   */
  intents: string[];
  /**
   * The key of the command that made it, or a label if the book made it.
   */
  key: string;
  /**
   * What it does.
   */
  kind: TreasuryJobKind;
  /**
   * The merchant that is paid.
   */
  merchant: string | null;
  /**
   * Its network.
   */
  network: string;
  /**
   * The hot wallet's nonce in that transaction.
   */
  nonce: number | null;
  /**
   * Whether an earlier call had already done what this one asked.
   */
  replayed: boolean;
  /**
   * The splitter's nonce in that transaction.
   */
  splitNonce: number | null;
  /**
   * Where it stands.
   */
  status: TreasuryJobStatus;
  /**
   * The token that moves.
   */
  token: string | null;
}

/**
 * What a job does.
 *
 * - `deployment`: Deploys a deposit address.
 * - `collection`: Sweeps a token from a deposit address to the hot wallet.
 * - `withdrawal`: Pays a customer's funds from the hot wallet to any address.
 * - `payment`: Pays a customer's funds to a merchant: from the hot wallet to the settlement address.
 * - `settlement`: Pays a merchant and a fee from the settlement address.
 * - `settlement_collection`: Returns coins from the settlement address to the hot wallet.
 */
export type TreasuryJobKind =
  "deployment" | "collection" | "withdrawal" | "payment" | "settlement" | "settlement_collection";

/**
 * One page of a list.
 */
export interface TreasuryJobPage {
  /**
   * The page's items, in the list's order.
   */
  items: TreasuryJob[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * Where a job stands.
 *
 * - `waiting`: It waits for a read: of the splitter's nonce, or of a deployed address's code.
 * - `sending`: Its last intent is in progress.
 * - `needs_review`: Its last intent waits for an operator, and its funds stay held.
 * - `confirmed`: Its transaction is final, and was posted to the ledger.
 * - `failed`: It moved nothing, and its funds were released.
 */
export type TreasuryJobStatus = "waiting" | "sending" | "needs_review" | "confirmed" | "failed";

/**
 * A token, or the native coin, that the hot wallet is running out of.
 */
export interface TreasuryLowBalance {
  /**
   * What the hot wallet has by the ledger, less what open withdrawals and payments will take.
   */
  available: string;
  /**
   * What `available` has fallen below.
   */
  threshold: string;
  /**
   * Its symbol.
   */
  token: string;
}

/**
 * One page of a list.
 */
export interface TreasuryPage {
  /**
   * The page's items, in the list's order.
   */
  items: Treasury[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * A ledger transaction of a treasury, with the block in which its coins moved.
 */
export interface TreasuryPosting {
  /**
   * More than zero.
   */
  amount: string;
  /**
   * The block.
   */
  block: number;
  /**
   * The ledger account that gained it.
   */
  destination: string;
  /**
   * What it is for.
   */
  kind: TreasuryPostingKind;
  /**
   * The ledger account that lost the amount.
   */
  source: string;
  /**
   * The id of its deposit or job. For gas it is the intent's id, and for an adjustment the
   * reason.
   */
  subject: string;
  /**
   * The ledger transaction.
   */
  transaction: string;
}

/**
 * What a posting is for.
 *
 * - `deposit`: A deposit was credited to a customer.
 * - `parked_deposit`: A deposit was parked.
 * - `dismissed_deposit`: A parked deposit was dismissed.
 * - `collection`: A deposit address was swept into the hot wallet.
 * - `withdrawal`: A customer withdrew.
 * - `payment`: A customer paid a merchant.
 * - `payment_coins`: That payment's coins went to the settlement address.
 * - `settlement`: A merchant was paid out.
 * - `fee`: A merchant paid a settlement's fee.
 * - `fee_coins`: That fee's coins left the settlement address.
 * - `settlement_collection`: Coins went back from the settlement address to the hot wallet.
 * - `gas`: The hot wallet paid for gas.
 * - `adjustment`: An operator booked coins that came or went outside the book.
 */
export type TreasuryPostingKind =
  | "deposit"
  | "parked_deposit"
  | "dismissed_deposit"
  | "collection"
  | "withdrawal"
  | "payment"
  | "payment_coins"
  | "settlement"
  | "fee"
  | "fee_coins"
  | "settlement_collection"
  | "gas"
  | "adjustment";

/**
 * One page of a list.
 */
export interface TreasuryPostingPage {
  /**
   * The page's items, in the list's order.
   */
  items: TreasuryPosting[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: string | null;
}

/**
 * A treasury's chain and ledger, compared at one block.
 */
export interface TreasuryReport {
  /**
   * The time that was asked for.
   */
  at: Date | null;
  /**
   * Once it is done, the last block at or before that time.
   */
  block: number | null;
  /**
   * The hash of that block.
   */
  blockHash: string | null;
  /**
   * The timestamp of that block.
   */
  blockTime: Date | null;
  /**
   * Why the report failed, or why its last read failed.
   */
  detail: string | null;
  /**
   * Its id.
   */
  id: string;
  /**
   * Whether that block was final when the report was made.
   */
  isFinal: boolean;
  /**
   * The key of the command that made it.
   */
  key: string;
  /**
   * Once it is done, three lines for each token.
   */
  lines: TreasuryReportLine[];
  /**
   * Its network.
   */
  network: string;
  /**
   * Whether it is done, and nothing is unexplained.
   */
  ok: boolean;
  /**
   * Whether an earlier call had already made it.
   */
  replayed: boolean;
  /**
   * How far it has come.
   */
  status: TreasuryReportStatus;
}

/**
 * One token at one place, at the report's block.
 */
export interface TreasuryReportLine {
  /**
   * How many addresses were read.
   */
  addresses: number;
  /**
   * What deposits and jobs had moved by that block, but is not posted because it is not
   * final yet or waits for an operator.
   */
  inFlight: string;
  /**
   * The balance according to the ledger's postings up to the block.
   */
  ledger: string;
  /**
   * Their total balance on the chain.
   */
  onChain: string;
  /**
   * The place.
   */
  place: CoinPlace;
  /**
   * The token.
   */
  token: string;
  /**
   * `on_chain`, less `ledger` and `in_flight`.
   */
  unexplained: string;
}

/**
 * How far a reconciliation has come.
 *
 * - `running`: It is still reading from the chain.
 * - `done`: Every balance was read and compared.
 * - `failed`: It could not be completed. It has no lines, because a failed read is never counted as a zero balance.
 */
export type TreasuryReportStatus = "running" | "done" | "failed";

/**
 * Whether a network's treasury is running.
 *
 * - `starting`: Its chain id and factory are being checked, and its blocks measured.
 * - `active`: It scans, credits and sends.
 * - `paused`: It waits for an operator. Nothing is credited, and nothing new is sent.
 */
export type TreasuryStatus = "starting" | "active" | "paused";

/**
 * A token or the native coin of one network.
 */
export interface TreasuryToken {
  /**
   * Its contract, or none for the native coin.
   */
  address: string | null;
  /**
   * Its ledger currency: the symbol, `@` and the network.
   */
  currency: string;
  /**
   * How many decimals it has.
   */
  decimals: number;
  /**
   * The smallest balance that is swept from a deposit address automatically.
   */
  minCollection: string;
  /**
   * Its symbol.
   */
  symbol: string;
}

/**
 * The balances of all accounts.
 */
export interface TrialBalance {
  /**
   * Whether debits equal credits in every currency.
   */
  balanced: boolean;
  /**
   * The sums of each currency that has accounts, by code.
   */
  currencies: TrialBalanceLine[];
  /**
   * A line for each account whose balance is not zero, by currency and id.
   */
  lines: TrialBalanceAccount[];
}

/**
 * One account in a trial balance, or several of one type that are rolled up.
 */
export interface TrialBalanceAccount {
  /**
   * The account's id, or the prefix that they share.
   */
  account: string;
  /**
   * The balance at the end: `opening`, plus `credit`, less `debit`.
   */
  closing: string;
  /**
   * A balance above zero, or with `since` a rise.
   */
  credit: string;
  /**
   * Its currency.
   */
  currency: string;
  /**
   * A balance below zero, or with `since` a fall, as a positive amount.
   */
  debit: string;
  /**
   * The balance at `since`, which is negative for a debit. Without `since` it is 0.
   */
  opening: string;
  /**
   * Its type.
   */
  type: AccountType | null;
}

/**
 * The sums of one currency's accounts.
 */
export interface TrialBalanceLine {
  /**
   * How many accounts are in this currency. With `at` or `until`, how many have a line.
   */
  accounts: number;
  /**
   * The sum of the credits.
   */
  credits: string;
  /**
   * The currency.
   */
  currency: string;
  /**
   * The sum of the debits.
   */
  debits: string;
  /**
   * What open holds reserve. With `at` or `until` it is 0.
   */
  held: string;
}

/**
 * A venue, without its seats.
 */
export interface Venue {
  /**
   * Its blocks, in the plan's order.
   */
  blocks: VenueBlock[];
  /**
   * When it was added.
   */
  createdAt: Date;
  /**
   * The id that it was added with.
   */
  id: string;
  /**
   * Whether an earlier call had already added it.
   */
  replayed: boolean;
  /**
   * How many seats and places of general admission it has.
   */
  seats: number;
}

/**
 * A block of a venue.
 */
export interface VenueBlock {
  /**
   * Its name.
   */
  block: string;
  /**
   * The price categories of its seats or places.
   */
  categories: string[];
  /**
   * The index of its first seat in `venue_plan`. The others follow it. Places of general
   * admission are counted on from the plan's last seat.
   */
  first: number;
  /**
   * Whether it has a capacity and no seats.
   */
  generalAdmission: boolean;
  /**
   * How many seats it has, or its capacity.
   */
  seats: number;
  /**
   * Its tags, which buyers' preferences are matched against.
   */
  tags: string[];
}

/**
 * A record as one commit left it.
 */
export interface Version {
  /**
   * The time of the commit.
   */
  at: Date;
  /**
   * The kind of record.
   */
  kind: string;
  /**
   * The position of the commit.
   */
  position: number;
  /**
   * What the book stored, in JSON. It is for people: a later release may have other fields.
   */
  stored: string;
}

/**
 * One page of a list.
 */
export interface VersionPage {
  /**
   * The page's items, in the list's order.
   */
  items: Version[];
  /**
   * Pass it as `after` to get the next page. There is none on the last page.
   */
  next: number | null;
}

/**
 * What decided an order's wait.
 *
 * - `not_asked`: Neither a link nor the request gave a value.
 * - `link`: The link's value, which may be for no wait.
 * - `request`: The request's value, which may be for no wait.
 * - `capped`: The value was cut to the maximum.
 * - `worker_off`: A wait was asked for and ignored, because no worker would ever end it.
 */
export type WaitReason = "not_asked" | "link" | "request" | "capped" | "worker_off";

/**
 * What a worker does next.
 */
export interface WorkerRound {
  /**
   * With events, the consumer's position, for `acknowledge`.
   */
  after: number;
  /**
   * With events, which try at them this is, from 1, for `report_consumer_error`.
   */
  attempt: number;
  /**
   * Whether the worker has to call `claim_consumer` before it asks again.
   */
  claim: boolean;
  /**
   * The oldest events that the consumer has not acknowledged, up to 500.
   */
  events: Event[];
  /**
   * How much of the sleep must pass before a commit in this process may end it.
   */
  pauseMs: number;
  /**
   * While it handles the events, the worker calls `claim_consumer` each time that this many
   * milliseconds have passed.
   */
  renewMs: number;
  /**
   * The milliseconds to sleep. After events it is 0 or a short pause, since more may follow.
   * Otherwise it ends by the next deadline, and is no longer than `poll`.
   */
  sleepMs: number;
}

/**
 * What arrived.
 */
export interface XrplDelivered {
  /**
   * `XRP`, a token's currency code, or the issuance id of a multi-purpose token.
   */
  currency: string;
  /**
   * The token's issuer.
   */
  issuer: string | null;
  /**
   * Whether the answer says that its ledger is validated. Until then it is provisional.
   */
  validated: boolean;
  /**
   * The amount. For XRP it is in drops.
   */
  value: string;
}

/**
 * The id of whatever this key makes, whether or not it has been used yet.
 */
export interface IdForInput {
  /**
   * The key of a command.
   */
  key: string;
  /**
   * For the key of an atomic batch, the index of a command in it that takes a key when it is
   * alone. The batch's own id is that of no record that events name.
   */
  step?: number | null | undefined;
}

/**
 * Committed events, oldest first.
 */
export interface EventsInput {
  /**
   * Only events past this position.
   */
  after?: number | null | undefined;
  /**
   * The page size, up to 1,000. 500 unless given.
   */
  limit?: number | null | undefined;
  /**
   * On a read-only handle, also gives the latest events, which have no position yet. They
   * come with the positions that they would get now, so they are for people to look at.
   */
  provisional?: boolean | null | undefined;
}

/**
 * The oldest events that a consumer has not acknowledged. They come again until it does.
 */
export interface UnacknowledgedInput {
  /**
   * The consumer's name. A new name starts at the book's first event.
   */
  consumer: string;
  /**
   * The page size, up to 1,000. 500 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Says that a consumer is done with every event up to a position. An earlier position than
 * before changes nothing.
 */
export interface AcknowledgeInput {
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * The position of the last event that it has handled.
   */
  position: number;
  /**
   * That event's `uid`. If a restore has since given its position to another event, the call
   * is refused, so that the consumer does not skip events that it has never seen.
   */
  uid?: string | null | undefined;
  /**
   * The consumer's position when it was given these events. If it has since been rewound to
   * an earlier one, the call changes nothing.
   */
  after?: number | null | undefined;
  /**
   * The worker that handled them. If it has the consumer's lease, that is renewed.
   */
  worker?: string | null | undefined;
}

/**
 * One round of a worker: the events to handle, and how long to sleep afterwards. Like every
 * call, it first settles some of what is due.
 *
 * Handle the events, acknowledge the last one, sleep, and ask again. If handling them fails,
 * ask with `poll` alone and sleep for as long as that says, so that deadlines are still met.
 */
export interface NextWorkInput {
  /**
   * The longest sleep.
   *
   * In milliseconds.
   */
  poll: number;
  /**
   * The consumer whose unacknowledged events to give. Without one, there are no events.
   */
  consumer?: string | null | undefined;
  /**
   * A name that no other running worker has. With one, events come only under the consumer's
   * lease, and sleeps are short enough to see any commit within half a second.
   */
  worker?: string | null | undefined;
  /**
   * The milliseconds since the worker started. It takes the place of an idle one that has
   * been silent for longer, since that may have died before.
   */
  runningMs?: number | null | undefined;
  /**
   * The milliseconds since this process wrote to the book, if no events have come since. That
   * may have been in a transaction that is about to commit, so the sleep is no longer.
   */
  writtenMs?: number | null | undefined;
}

/**
 * Takes a consumer's lease for a worker, or renews it. While another worker has it, nothing
 * changes, and the reply names that one. `next_work` says when to call this.
 */
export interface ClaimConsumerInput {
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * A name that no other running worker has.
   */
  worker: string;
  /**
   * How long the others wait for a worker that has gone silent, from a second to an hour. 10
   * seconds unless given.
   *
   * In milliseconds.
   */
  lease?: number | null | undefined;
}

/**
 * Gives up a consumer's lease, so that another worker need not wait for it to lapse. If the
 * worker does not have it, nothing changes.
 */
export interface ReleaseConsumerInput {
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * The worker that is stopping.
   */
  worker: string;
}

/**
 * Records that a consumer's handler failed, for `consumers` to show. An attempt that has been
 * reported, or one at events that have been acknowledged since, changes nothing.
 */
export interface ReportConsumerErrorInput {
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * The position of the first event that the handler was given.
   */
  firstPosition: number;
  /**
   * That of the last.
   */
  lastPosition: number;
  /**
   * The `attempt` that `next_work` gave with them.
   */
  attempt: number;
  /**
   * The error's text. Its first 500 characters are kept.
   */
  message: string;
  /**
   * The worker. If it has the consumer's lease, that is renewed.
   */
  worker?: string | null | undefined;
}

/**
 * Each consumer, by name, with its position, its lag and its last error.
 */
export interface ConsumersInput {
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Has a consumer get the events after a position again, those that it has skipped included. It
 * is safe while a worker runs.
 */
export interface RewindConsumerInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * Its new position, which cannot be past its present one. 0 is before the first event.
   */
  position: number;
  /**
   * Who does it. This is kept for good.
   */
  actor?: string | null | undefined;
  /**
   * Why. This is kept for good.
   */
  reason?: string | null | undefined;
}

/**
 * Leaves one event out of what a consumer gets, as when its handler always fails on that. It
 * still gets the events before and after, and other consumers get them all.
 */
export interface SkipEventInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The consumer's name.
   */
  consumer: string;
  /**
   * The event's position.
   */
  position: number;
  /**
   * Why. This is kept for good.
   */
  reason: string;
  /**
   * The event's `uid`. The call is refused if another event has that position.
   */
  uid?: string | null | undefined;
  /**
   * Who does it. This is kept for good.
   */
  actor?: string | null | undefined;
}

/**
 * A rewind or a skip, as the events `consumer.rewound` and `consumer.skipped` name it.
 */
export interface ConsumerInterventionInput {
  /**
   * Its id.
   */
  id: string;
}

/**
 * The stored versions of whatever has this id or key, newest first, for an operator to read.
 */
export interface HistoryInput {
  /**
   * An id that the book generated, an id that you chose (such as an account's), or a key.
   */
  id: string;
  /**
   * The `next` of the previous page.
   */
  after?: number | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * A piece of the book's export. The pieces, joined, are the book at one moment: its records,
 * keys, events and history. That moment is the first call. On a read-only handle it can be a
 * later one.
 */
export interface ExportPageInput {
  /**
   * The `next` of the piece before.
   */
  after?: string | null | undefined;
}

/**
 * Adds a currency. Adding it again with the same scale changes nothing.
 */
export interface LedgerAddCurrencyInput {
  /**
   * Its name, such as `KRW`, with no space at either end.
   */
  code: string;
  /**
   * How many decimals its amounts have, 0 to 24. It can never change.
   */
  scale: number;
}

/**
 * The book's currencies, by code.
 */
export interface LedgerCurrenciesInput {
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Opens an empty account. Repeating the same request returns the account as it stands now.
 */
export interface LedgerOpenAccountInput {
  /**
   * Any name that no other account has.
   */
  id: string;
  /**
   * A currency that has been added.
   */
  currency: string;
  /**
   * Its owner. Accounts can be listed and redacted by owner.
   */
  owner?: string | null | undefined;
  /**
   * Lets it go below zero without any limit. The account through which money enters the book
   * needs this.
   */
  allowNegative?: boolean | null | undefined;
  /**
   * How far below zero `available` may go. It takes the place of `allow_negative`.
   */
  overdraftLimit?: Amount | null | undefined;
  /**
   * The most that its balance and the holds for it may come to. It may be 0.
   */
  maxBalance?: Amount | null | undefined;
  /**
   * Where reports show it.
   */
  type?: AccountType | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
}

/**
 * Changes the settings that are given, and leaves the others. A limit may be set to one that
 * the account is already past. That stops whatever is new, and undoes nothing.
 */
export interface LedgerConfigureAccountInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account.
   */
  id: string;
  /**
   * Whether it may go below zero without any limit. Unless an `overdraft_limit` is given
   * too, this removes the one that it had.
   */
  allowNegative?: boolean | null | undefined;
  /**
   * How far below zero `available` may go. It takes the place of `allow_negative`.
   */
  overdraftLimit?: Amount | null | undefined;
  /**
   * The most that its balance and the holds for it may come to. It may be 0.
   */
  maxBalance?: Amount | null | undefined;
  /**
   * Where reports show it. Those of a closed period keep the type that it had.
   */
  type?: AccountType | null | undefined;
  /**
   * Its new owner.
   */
  owner?: string | null | undefined;
  /**
   * Replaces all of its metadata.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * The settings to remove.
   */
  clear?: AccountSetting[] | null | undefined;
}

/**
 * Stops an account from starting anything new. It takes a key so that a late retry cannot
 * undo a later unfreeze.
 */
export interface LedgerFreezeAccountInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account.
   */
  id: string;
  /**
   * Why, in free text. The account shows it for as long as it is frozen.
   */
  reason?: string | null | undefined;
  /**
   * Stops only what it would pay, so that it can still be paid.
   */
  outgoingOnly?: boolean | null | undefined;
}

/**
 * Makes a frozen account active again.
 */
export interface LedgerUnfreezeAccountInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account.
   */
  id: string;
}

/**
 * Closes an account that has a zero balance, no open hold and no pending payment. Its history
 * is kept, and its id stays taken.
 */
export interface LedgerCloseAccountInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account.
   */
  id: string;
}

/**
 * One account, with its balance.
 */
export interface LedgerAccountInput {
  /**
   * The account.
   */
  id: string;
}

/**
 * All accounts, or one owner's, by id.
 */
export interface LedgerAccountsInput {
  /**
   * Only this owner's.
   */
  owner?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * An account's entries, oldest first.
 */
export interface LedgerStatementInput {
  /**
   * The account.
   */
  id: string;
  /**
   * Only entries at or after this time.
   */
  since?: Date | null | undefined;
  /**
   * Only entries before this time.
   */
  until?: Date | null | undefined;
  /**
   * The date that orders and selects them. `created_at` unless given.
   */
  by?: DateBasis | null | undefined;
  /**
   * Lists the newest entries first.
   */
  newestFirst?: boolean | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: number | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * An account's balance after every entry up to and including a time.
 */
export interface LedgerBalanceAtInput {
  /**
   * The account.
   */
  id: string;
  /**
   * The time.
   */
  at: Date;
  /**
   * The date of each entry that counts. `created_at` unless given.
   */
  by?: DateBasis | null | undefined;
}

/**
 * Every account's balance as a debit or a credit, with their sums in each currency, from one
 * snapshot of the book.
 */
export interface LedgerTrialBalanceInput {
  /**
   * Gives each account's net change from this time on, in place of its balance.
   */
  since?: Date | null | undefined;
  /**
   * Counts only what is dated before this time, such as the first of the next month.
   */
  until?: Date | null | undefined;
  /**
   * In place of `until`, counts what is dated up to and including this time.
   */
  at?: Date | null | undefined;
  /**
   * The date of each entry that counts. `created_at` unless given.
   */
  by?: DateBasis | null | undefined;
  /**
   * Rolls accounts up to this many parts of their ids, which `:` or `/` divides. With
   * 0 there are only totals.
   */
  depth?: number | null | undefined;
  /**
   * Prefixes of ids. The accounts that start with one share a line, whatever `depth`.
   */
  rollUp?: string[] | null | undefined;
}

/**
 * What the business has and owes: a balance sheet for each currency, by code.
 */
export interface LedgerBalanceSheetInput {
  /**
   * Counts only what is dated before this time, such as the first of the next month.
   */
  until?: Date | null | undefined;
  /**
   * In place of `until`, counts what is dated up to and including this time.
   */
  at?: Date | null | undefined;
  /**
   * The date of each entry that counts. `created_at` unless given.
   */
  by?: DateBasis | null | undefined;
  /**
   * Rolls accounts up to this many parts of their ids, which `:` or `/` divides. With
   * 0 there are only totals.
   */
  depth?: number | null | undefined;
  /**
   * Prefixes of ids. The accounts that start with one share a line, whatever `depth`.
   */
  rollUp?: string[] | null | undefined;
}

/**
 * What the business earned and spent in a period: an income statement for each currency, by
 * code.
 */
export interface LedgerIncomeStatementInput {
  /**
   * The start of the period. Without it, the report covers all time until its end.
   */
  since?: Date | null | undefined;
  /**
   * Counts only what is dated before this time, such as the first of the next month.
   */
  until?: Date | null | undefined;
  /**
   * In place of `until`, counts what is dated up to and including this time.
   */
  at?: Date | null | undefined;
  /**
   * The date of each entry that counts. `created_at` unless given.
   */
  by?: DateBasis | null | undefined;
  /**
   * Rolls accounts up to this many parts of their ids, which `:` or `/` divides. With
   * 0 there are only totals.
   */
  depth?: number | null | undefined;
  /**
   * Prefixes of ids. The accounts that start with one share a line, whatever `depth`.
   */
  rollUp?: string[] | null | undefined;
}

/**
 * Closes the book up to a time, for good, so that no report of that period changes again. It
 * first waits for every transaction that has posted and is still open. Closing what is already
 * closed changes nothing.
 */
export interface LedgerClosePeriodInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The start of the open period, such as midnight on the first of a month. It cannot be in
   * the future.
   */
  before: Date;
}

/**
 * Removes the metadata of an owner's accounts, and the metadata, actor and reason of every
 * hold and transaction that names one of them, from the records and from the log. Amounts,
 * ids, keys and replays stay as they were. A long history takes several commits. If a call is
 * interrupted, the next one resumes where it stopped. The text of each consumer's last error
 * goes too, since that may name anyone.
 */
export interface LedgerRedactInput {
  /**
   * The owner. Of an account that has gone to another since, it covers the time until then.
   */
  owner: string;
  /**
   * The names of metadata that stays, such as an invoice number that a seller needs.
   */
  keep?: string[] | null | undefined;
}

/**
 * Moves an amount from one account to another of the same currency.
 */
export interface LedgerTransferInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account that pays.
   */
  source: string;
  /**
   * The account that is paid.
   */
  destination: string;
  /**
   * More than zero, with no more decimals than the currency has.
   */
  amount: Amount;
  /**
   * Moves as much of `amount` as the accounts' limits allow, and is refused only if that is
   * nothing.
   */
  upTo?: boolean | null | undefined;
  /**
   * Further accounts that pay what `source` lacks, in this order.
   */
  fallbackSources?: string[] | null | undefined;
  /**
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own category for it, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * Its business date, for reads that go `by` it. It must not be in a closed
   * period.
   */
  effectiveAt?: Date | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * Who asked for it.
   */
  actor?: string | null | undefined;
  /**
   * An id for tracing. It plays no part in idempotency, so a retry may use another.
   */
  correlationId?: string | null | undefined;
}

/**
 * Posts many legs as one transaction: a payment with its fee, a split, an exchange.
 */
export interface LedgerPostInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * 2 to 1,000 legs that sum to zero in each currency. A leg of zero is left out. An account
   * may have several, and its limits apply to their sum.
   */
  legs: Leg[];
  /**
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own category for it, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * Its business date, for reads that go `by` it. It must not be in a closed
   * period.
   */
  effectiveAt?: Date | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * Who asked for it.
   */
  actor?: string | null | undefined;
  /**
   * An id for tracing. It plays no part in idempotency, so a retry may use another.
   */
  correlationId?: string | null | undefined;
}

/**
 * Refunds a caller's own internal transaction with a new, linked one. It refunds all that is
 * left, unless `amount` or `legs` names a part. The usual checks on status and limits apply,
 * unless it is forced.
 */
export interface LedgerRefundInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The transaction to refund.
   */
  id: string;
  /**
   * The amount to refund, if the original is in one currency. Each account of a split takes
   * its part in proportion to what it has left to refund.
   */
  amount?: Amount | null | undefined;
  /**
   * The amount for each account, in place of `amount`. Each has the opposite sign to the
   * original's.
   */
  legs?: Leg[] | null | undefined;
  /**
   * Makes it a chargeback, which posts as `force` does and needs a `reason`. It still counts
   * as refunded, and cannot exceed what is left.
   */
  force?: boolean | null | undefined;
  /**
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own category for it, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * Its business date, for reads that go `by` it. It must not be in a closed
   * period.
   */
  effectiveAt?: Date | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * Who asked for it.
   */
  actor?: string | null | undefined;
  /**
   * An id for tracing. It plays no part in idempotency, so a retry may use another.
   */
  correlationId?: string | null | undefined;
}

/**
 * Posts what has already happened, such as a chargeback, whatever the accounts' status and limits.
 * A closed account is reopened as frozen, for an operator to look at. A date in a closed
 * period becomes the start of the open one.
 */
export interface LedgerForceInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account that pays. It may go below zero.
   */
  source: string;
  /**
   * The account that is paid.
   */
  destination: string;
  /**
   * More than zero, with no more decimals than the currency has.
   */
  amount: Amount;
  /**
   * Why the usual checks do not apply.
   */
  reason: string;
  /**
   * The caller's own category for it, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * Its business date, for reads that go `by` it. It must not be in a closed
   * period.
   */
  effectiveAt?: Date | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * Who asked for it.
   */
  actor?: string | null | undefined;
  /**
   * An id for tracing. It plays no part in idempotency, so a retry may use another.
   */
  correlationId?: string | null | undefined;
}

/**
 * One transaction, by its id.
 */
export interface LedgerTransactionInput {
  /**
   * The transaction.
   */
  id: string;
}

/**
 * The transactions that have moved money, newest first.
 */
export interface LedgerTransactionsInput {
  /**
   * Only those with an entry in this account.
   */
  account?: string | null | undefined;
  /**
   * Only those of this kind. With an `account` too, a page looks through 5,000 of its entries
   * at most, so it can be short and yet have a `next`.
   */
  kind?: string | null | undefined;
  /**
   * Only those at or after this time.
   */
  since?: Date | null | undefined;
  /**
   * Only those before this time.
   */
  until?: Date | null | undefined;
  /**
   * The date that orders and selects them. `created_at` unless given.
   */
  by?: DateBasis | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * The transaction that a key made. A key that is unused, or was refused, gives
 * `transaction_key_not_found`. So does the key of an atomic batch that made no transaction.
 */
export interface LedgerTransactionByKeyInput {
  /**
   * The key of the command, or of the atomic batch.
   */
  key: string;
  /**
   * The index of the command in the batch. It is required if several gave a transaction.
   */
  step?: number | null | undefined;
}

/**
 * The transactions that were made with a correlation id, oldest first.
 */
export interface LedgerCorrelatedTransactionsInput {
  /**
   * The correlation id.
   */
  correlationId: string;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * The payments to and from peers that are pending or parked, oldest first.
 */
export interface LedgerPendingTransactionsInput {
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Reserves an amount for a destination. It writes no entry, but lowers the source's available
 * balance until it is captured or released. Its captures carry its kind, notes and reason.
 */
export interface LedgerHoldInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account whose funds to reserve.
   */
  source: string;
  /**
   * The account that a capture will pay.
   */
  destination: string;
  /**
   * More than zero, with no more decimals than the currency has.
   */
  amount: Amount;
  /**
   * Reserves as much of `amount` as both accounts' limits allow, and is refused only if that
   * is nothing.
   */
  upTo?: boolean | null | undefined;
  /**
   * How long it lasts. With no deadline it lasts until a caller ends it.
   *
   * In milliseconds.
   */
  ttl?: number | null | undefined;
  /**
   * When it ends, in place of `ttl`.
   */
  expiresAt?: Date | null | undefined;
  /**
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own category for it, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * Its business date, for reads that go `by` it. It must not be in a closed
   * period.
   */
  effectiveAt?: Date | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * Who asked for it.
   */
  actor?: string | null | undefined;
  /**
   * An id for tracing. It plays no part in idempotency, so a retry may use another.
   */
  correlationId?: string | null | undefined;
}

/**
 * Pays all that is left of a hold to its destination. Asking again gives the same transaction.
 * At or after the hold's deadline it is refused.
 */
export interface LedgerCaptureInput {
  /**
   * The hold.
   */
  id: string;
  /**
   * The capture's own notes, in place of the hold's.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * The capture's business date, in place of the hold's. One in a closed period becomes the
   * start of the open one.
   */
  effectiveAt?: Date | null | undefined;
}

/**
 * Pays a part of a hold, or all of it, to its destination or to several accounts.
 */
export interface LedgerCapturePartInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The hold.
   */
  id: string;
  /**
   * More than zero, and at most what the hold has left.
   */
  amount: Amount;
  /**
   * Whether what is then left stays held.
   */
  rest: Rest;
  /**
   * Who gets how much of `amount`, such as a seller, a fee and a tax. None is negative, and
   * one of zero is left out. Any account but the hold's destination is checked as for a
   * transfer.
   */
  legs?: Leg[] | null | undefined;
  /**
   * The capture's own notes, in place of the hold's.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * The capture's business date, in place of the hold's. One in a closed period becomes the
   * start of the open one.
   */
  effectiveAt?: Date | null | undefined;
}

/**
 * Raises or lowers an open hold, as for an incremental authorisation or a tip. What it adds is
 * checked as a new hold would be. Its id and its deadline stay.
 */
export interface LedgerAdjustHoldInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The hold.
   */
  id: string;
  /**
   * Its new amount in all, which includes what has been captured and must be more than that.
   */
  amount: Amount;
}

/**
 * Frees what is left of a hold. Asking again, or after it expired, gives the same hold.
 */
export interface LedgerReleaseInput {
  /**
   * The hold.
   */
  id: string;
}

/**
 * Moves an open hold's deadline to a later time. Asking again changes nothing.
 */
export interface LedgerExtendHoldInput {
  /**
   * The hold.
   */
  id: string;
  /**
   * The new deadline.
   */
  expiresAt: Date;
}

/**
 * One hold, by its id.
 */
export interface LedgerGetHoldInput {
  /**
   * The hold.
   */
  id: string;
}

/**
 * The open holds, oldest first.
 */
export interface LedgerOpenHoldsInput {
  /**
   * Only those that reserve this account's funds.
   */
  account?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Opens the settlement account for another bank in one currency. Its balance is what this bank
 * owes the other, and may be negative. Repeating the same request changes nothing.
 */
export interface LedgerOpenSettlementAccountInput {
  /**
   * Any name that no other account has.
   */
  id: string;
  /**
   * The name that the other bank's book was first opened with.
   */
  peer: string;
  /**
   * A currency that has been added. The other bank must use the same code.
   */
  currency: string;
}

/**
 * Starts a payment to an account at another bank: a pending `out` transaction, with its amount
 * held. To complete it, deliver `messages` to the peer. Repeating the call with the same key
 * returns the payment as it stands now.
 */
export interface LedgerSendInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The account that pays, in this book.
   */
  source: string;
  /**
   * The other bank, for which this book has a settlement account.
   */
  peer: string;
  /**
   * The account that is paid, in the other bank's book.
   */
  destination: string;
  /**
   * More than zero, with no more decimals than the currency has.
   */
  amount: Amount;
  /**
   * How long to wait for the peer to accept. Five minutes unless a deadline is given.
   *
   * In milliseconds.
   */
  ttl?: number | null | undefined;
  /**
   * When to stop waiting, in place of `ttl`.
   */
  expiresAt?: Date | null | undefined;
  /**
   * Why, in free text. It stays in this book unless `share_reason` is on.
   */
  reason?: string | null | undefined;
  /**
   * Whether the recipient sees `reason`. The peer then keeps a copy, which only it can redact.
   */
  shareReason?: boolean | null | undefined;
  /**
   * The caller's own category for it, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * Its business date, for reads that go `by` it. It must not be in a closed
   * period.
   */
  effectiveAt?: Date | null | undefined;
  /**
   * The caller's own notes.
   */
  metadata?:
    | {
        [k: string]: string;
      }
    | null
    | undefined;
  /**
   * Who asked for it.
   */
  actor?: string | null | undefined;
  /**
   * An id for tracing. It plays no part in idempotency, so a retry may use another.
   */
  correlationId?: string | null | undefined;
}

/**
 * The messages that still need an answer, oldest first: an offer for each pending payment to a
 * peer, and each decision that has not been acknowledged. Keep sending them until they are
 * gone from this list.
 */
export interface LedgerMessagesInput {
  /**
   * Only those for this bank.
   */
  peer?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Processes a message from another bank. It needs no key: a repeated or late message changes
 * nothing, and is answered again.
 */
export interface LedgerReceiveInput {
  /**
   * The message, as the other book gave it.
   */
  message: Message;
}

/**
 * Posts a `parked` payment from a peer, which makes it `settled`. Either account may be
 * frozen, since the money has already been paid. The credited one's `max_balance` applies.
 */
export interface LedgerResolveParkedInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * This book's transaction for the payment.
   */
  id: string;
  /**
   * The account to credit, such as a suspense account, in place of the one that was named.
   */
  destination?: string | null | undefined;
}

/**
 * Adds a market. Repeating the same request returns the market as it stands now.
 */
export interface MatchingAddMarketInput {
  /**
   * Any name that no other market has.
   */
  id: string;
  /**
   * The currency of its offers and orders, which has been added to the ledger.
   */
  currency: string;
  /**
   * Whether a worker makes later attempts. Without one, waits are ignored. Off by
   * default.
   */
  workerEnabled?: boolean | null | undefined;
  /**
   * Whether the LP is asked for what peers cannot fill. Off by default.
   */
  lpEnabled?: boolean | null | undefined;
  /**
   * Whether the partner fills what the LP does not. An order's `allow_partner` overrides
   * it. Off by default.
   */
  partnerEnabled?: boolean | null | undefined;
  /**
   * The longest wait. A longer one is cut to this. 600 by default.
   */
  maxWaitSeconds?: number | null | undefined;
  /**
   * How long a payment link is valid. 3,600 by default.
   */
  linkValidSeconds?: number | null | undefined;
  /**
   * How long a deposit link is valid. 1,800 by default.
   */
  depositLinkValidSeconds?: number | null | undefined;
  /**
   * The time to pay, which starts when the wait ends. 1,800 by default.
   */
  paymentSeconds?: number | null | undefined;
  /**
   * How long a lapsed leg keeps its escrow. 600 by default.
   */
  graceSeconds?: number | null | undefined;
  /**
   * The time from one attempt to the next. 5 by default.
   */
  attemptIntervalSeconds?: number | null | undefined;
  /**
   * How long a worker's claim lasts. 300 by default.
   */
  claimSeconds?: number | null | undefined;
  /**
   * The maximum number of peer legs in one order. 3 by default.
   */
  maxLegs?: number | null | undefined;
  /**
   * An order that waited is cancelled after this many failed attempts. 5 by default.
   */
  maxFailures?: number | null | undefined;
  /**
   * How long the LP has to answer. The order then goes on as if it had refused. 120 by
   * default.
   */
  lpTimeoutSeconds?: number | null | undefined;
  /**
   * How many open orders one buyer may have. The default, 0, is no limit.
   */
  maxOpenOrders?: number | null | undefined;
  /**
   * A buyer is paused after this many lapses within `lapse_pause_seconds`. An order
   * lapses if a leg is not paid in time, if an operator releases one, or if the buyer
   * cancels it while it has a part of an offer. The default, 0, turns this off.
   */
  maxLapses?: number | null | undefined;
  /**
   * How long that pause lasts, from the last lapse. 86,400 by default.
   */
  lapsePauseSeconds?: number | null | undefined;
  /**
   * If no more than this fraction of an order is unfilled, its amount is lowered to the
   * sum of its peer legs. The default, 0, turns this off.
   */
  dustRate?: Amount | null | undefined;
  /**
   * A remainder of at most this is too small for the LP, which is then asked for the
   * whole order. The default, 0, turns this off.
   */
  dustFloor?: Amount | null | undefined;
  /**
   * The LP's ledger account. Confirming an LP leg then pays the buyer from it, and the
   * LP is asked only for orders that name an account in its currency.
   */
  lpAccount?: string | null | undefined;
  /**
   * The same for the partner.
   */
  partnerAccount?: string | null | undefined;
  /**
   * The price of one unit of that account's currency, in the market's currency. Give it
   * only when the two differ. A leg keeps the rate at which it was taken.
   */
  partnerRate?: Amount | null | undefined;
}

/**
 * Changes the settings that are given. Deadlines that have been set stay as they are.
 */
export interface MatchingConfigureMarketInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The market.
   */
  id: string;
  /**
   * Whether a worker makes later attempts. Without one, waits are ignored. Off by
   * default.
   */
  workerEnabled?: boolean | null | undefined;
  /**
   * Whether the LP is asked for what peers cannot fill. Off by default.
   */
  lpEnabled?: boolean | null | undefined;
  /**
   * Whether the partner fills what the LP does not. An order's `allow_partner` overrides
   * it. Off by default.
   */
  partnerEnabled?: boolean | null | undefined;
  /**
   * The longest wait. A longer one is cut to this. 600 by default.
   */
  maxWaitSeconds?: number | null | undefined;
  /**
   * How long a payment link is valid. 3,600 by default.
   */
  linkValidSeconds?: number | null | undefined;
  /**
   * How long a deposit link is valid. 1,800 by default.
   */
  depositLinkValidSeconds?: number | null | undefined;
  /**
   * The time to pay, which starts when the wait ends. 1,800 by default.
   */
  paymentSeconds?: number | null | undefined;
  /**
   * How long a lapsed leg keeps its escrow. 600 by default.
   */
  graceSeconds?: number | null | undefined;
  /**
   * The time from one attempt to the next. 5 by default.
   */
  attemptIntervalSeconds?: number | null | undefined;
  /**
   * How long a worker's claim lasts. 300 by default.
   */
  claimSeconds?: number | null | undefined;
  /**
   * The maximum number of peer legs in one order. 3 by default.
   */
  maxLegs?: number | null | undefined;
  /**
   * An order that waited is cancelled after this many failed attempts. 5 by default.
   */
  maxFailures?: number | null | undefined;
  /**
   * How long the LP has to answer. The order then goes on as if it had refused. 120 by
   * default.
   */
  lpTimeoutSeconds?: number | null | undefined;
  /**
   * How many open orders one buyer may have. The default, 0, is no limit.
   */
  maxOpenOrders?: number | null | undefined;
  /**
   * A buyer is paused after this many lapses within `lapse_pause_seconds`. An order
   * lapses if a leg is not paid in time, if an operator releases one, or if the buyer
   * cancels it while it has a part of an offer. The default, 0, turns this off.
   */
  maxLapses?: number | null | undefined;
  /**
   * How long that pause lasts, from the last lapse. 86,400 by default.
   */
  lapsePauseSeconds?: number | null | undefined;
  /**
   * If no more than this fraction of an order is unfilled, its amount is lowered to the
   * sum of its peer legs. The default, 0, turns this off.
   */
  dustRate?: Amount | null | undefined;
  /**
   * A remainder of at most this is too small for the LP, which is then asked for the
   * whole order. The default, 0, turns this off.
   */
  dustFloor?: Amount | null | undefined;
  /**
   * The LP's ledger account. Confirming an LP leg then pays the buyer from it, and the
   * LP is asked only for orders that name an account in its currency.
   */
  lpAccount?: string | null | undefined;
  /**
   * The same for the partner.
   */
  partnerAccount?: string | null | undefined;
  /**
   * The price of one unit of that account's currency, in the market's currency. Give it
   * only when the two differ. A leg keeps the rate at which it was taken.
   */
  partnerRate?: Amount | null | undefined;
}

/**
 * One market, with its settings.
 */
export interface MatchingMarketInput {
  /**
   * The market.
   */
  id: string;
}

/**
 * Makes a link through which one order can be placed.
 */
export interface MatchingCreateLinkInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The market of that order.
   */
  market: string;
  /**
   * What it is for. `payment` unless given.
   */
  kind?: MatchLinkKind | null | undefined;
  /**
   * How long the order waits for peers. It overrides the order's own value, even when it is
   * 0.
   */
  waitSeconds?: number | null | undefined;
}

/**
 * One link, by its id.
 */
export interface MatchingLinkInput {
  /**
   * The link.
   */
  id: string;
}

/**
 * Offers an amount to the market's buyers. Waiting orders take from it at their next attempt.
 */
export interface MatchingPlaceOfferInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The market.
   */
  market: string;
  /**
   * The seller. An order whose `buyer` is the same never takes from this offer.
   */
  seller: string;
  /**
   * More than zero, in the market's currency.
   */
  amount: Amount;
  /**
   * The smallest leg that can be taken from it, at most `amount`.
   */
  minLeg?: Amount | null | undefined;
  /**
   * The seller's ledger account. A hold on this account then backs the offer.
   */
  escrowAccount?: string | null | undefined;
  /**
   * The price of one unit of that account's currency, in the market's currency. Give it only
   * when the two differ. The escrow, and each leg's share of it, is rounded down.
   */
  rate?: Amount | null | undefined;
}

/**
 * Withdraws what no leg has taken, and frees its escrow. Open legs continue, and whatever they
 * release later also goes back to the seller. Asking again changes nothing.
 */
export interface MatchingWithdrawOfferInput {
  /**
   * The offer.
   */
  id: string;
}

/**
 * One offer, by its id.
 */
export interface MatchingOfferInput {
  /**
   * The offer.
   */
  id: string;
}

/**
 * The offers that have something available or in open legs, oldest first.
 */
export interface MatchingOpenOffersInput {
  /**
   * The market.
   */
  market: string;
  /**
   * Only this seller's.
   */
  seller?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Places an order and runs its first attempt. An order that cannot be filled is not an error:
 * it comes back `cancelled`.
 */
export interface MatchingPlaceOrderInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The market.
   */
  market: string;
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * More than zero, in the market's currency.
   */
  amount: Amount;
  /**
   * The buyer's ledger account. The order takes from an offer with escrow, or from an LP or
   * a partner with an account, only if this account is in the same currency as theirs.
   */
  account?: string | null | undefined;
  /**
   * A link of this market, which the order uses up.
   */
  link?: string | null | undefined;
  /**
   * How long to wait for peers. The link's value, if it has one, overrides this.
   */
  waitSeconds?: number | null | undefined;
  /**
   * Whether the partner may fill it, in place of the market's `partner_enabled`.
   */
  allowPartner?: boolean | null | undefined;
}

/**
 * Cancels an order and frees its legs, unless one has been marked paid. Asking again, or after
 * it was cancelled for another reason, gives the same order.
 */
export interface MatchingCancelOrderInput {
  /**
   * The order.
   */
  id: string;
}

/**
 * One order, by its id.
 */
export interface MatchingOrderInput {
  /**
   * The order.
   */
  id: string;
}

/**
 * The orders that have not ended, or have a leg in review, oldest first.
 */
export interface MatchingOpenOrdersInput {
  /**
   * The market.
   */
  market: string;
  /**
   * Only this buyer's.
   */
  buyer?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * When the next pending order is due for an attempt, if there is one. A claim is stored even
 * when it has no orders, so a worker should check this before it claims.
 */
export interface MatchingNextAttemptAtInput {
  /**
   * The market.
   */
  market: string;
}

/**
 * Claims the pending orders that are due for an attempt, so that no other worker gets them.
 */
export interface MatchingClaimOrdersInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The market.
   */
  market: string;
  /**
   * The maximum number of orders to claim, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Runs the attempt on a claimed order, and ends the claim on it. Asking again gives the same
 * order, until a later claim has been finished.
 */
export interface MatchingFinishAttemptInput {
  /**
   * The order.
   */
  id: string;
  /**
   * The claim that holds it.
   */
  claim: string;
}

/**
 * The requests to send to the LP, oldest first: those that are `unanswered` or `cancel_due`.
 * Each stays listed until its answer is reported, whether the worker is on or off.
 */
export interface MatchingLpRequestsInput {
  /**
   * The market.
   */
  market: string;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * One request to the LP, by its id.
 */
export interface MatchingLpRequestInput {
  /**
   * The request.
   */
  id: string;
}

/**
 * Reports the LP's answer. If the order can no longer use an acceptance, the call still
 * succeeds and the request becomes `cancel_due`. Repeating an answer changes nothing, and
 * neither does a refusal after an acceptance.
 */
export interface MatchingAnswerLpInput {
  /**
   * The request.
   */
  id: string;
  /**
   * Whether the LP has reserved the amount. Report nothing if the call timed out.
   */
  accepted: boolean;
  /**
   * The LP's own name for its reservation.
   */
  reference?: string | null | undefined;
  /**
   * The price of one unit of the request's `asset_currency`, in the market's currency. An
   * acceptance needs it when the two differ. What the leg buys is rounded down.
   */
  rate?: Amount | null | undefined;
}

/**
 * Reports that the LP has cancelled a reservation that was `cancel_due`. Asking again changes
 * nothing.
 */
export interface MatchingConfirmLpCancelInput {
  /**
   * The request.
   */
  id: string;
}

/**
 * Records the buyer's report that a leg is paid, which stops it from expiring. After
 * `expires_at`, or after the order was cancelled, the leg goes to an operator. So does a leg
 * that an operator has released. The key distinguishes such a new report from a late retry of
 * the first.
 */
export interface MatchingMarkPaidInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The order, which must have been matched.
   */
  id: string;
  /**
   * The leg's number.
   */
  leg: number;
}

/**
 * Confirms that a paid leg's money has arrived. The seller calls it, or the host for an LP or
 * partner leg. The leg's `asset_amount` goes to the buyer's account. Asking again changes
 * nothing.
 */
export interface MatchingConfirmLegInput {
  /**
   * The order.
   */
  id: string;
  /**
   * The leg's number.
   */
  leg: number;
}

/**
 * Either party sends a paid leg to an operator. Its escrow stays held.
 */
export interface MatchingDisputeLegInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The order.
   */
  id: string;
  /**
   * The leg's number.
   */
  leg: number;
  /**
   * What is wrong.
   */
  reason: string;
}

/**
 * Ends a leg that is in review with an operator's final verdict.
 */
export interface MatchingResolveLegInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The order.
   */
  id: string;
  /**
   * The leg's number.
   */
  leg: number;
  /**
   * Whether to confirm or release the leg.
   */
  verdict: LegVerdict;
  /**
   * The reason for the verdict.
   */
  reason: string;
  /**
   * Who decided.
   */
  actor?: string | null | undefined;
}

/**
 * The legs that are neither confirmed nor released, oldest order first.
 */
export interface MatchingOpenLegsInput {
  /**
   * The market.
   */
  market: string;
  /**
   * Only this seller's.
   */
  seller?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * The operator's queue: the legs that were paid late or are disputed, oldest order first.
 */
export interface MatchingLegsInReviewInput {
  /**
   * The market.
   */
  market: string;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Adds a venue, which never changes afterwards. Repeating the same request returns the
 * existing venue.
 */
export interface TicketingAddVenueInput {
  /**
   * Any name that no other venue has.
   */
  id: string;
  /**
   * Its seats. It may have none if `general_admission` is given.
   */
  plan: SeatPlan;
  /**
   * The tags of its blocks, for recommendations.
   */
  tags?: BlockTags[] | null | undefined;
  /**
   * Its blocks that have a capacity and no seats.
   */
  generalAdmission?: GeneralAdmissionBlock[] | null | undefined;
}

/**
 * One venue, with its blocks.
 */
export interface TicketingVenueInput {
  /**
   * The venue.
   */
  id: string;
}

/**
 * A venue's seats: block by block, front to back, then by column. Availability and the SVG
 * identify a seat by its index in this order.
 */
export interface TicketingVenuePlanInput {
  /**
   * The venue.
   */
  id: string;
}

/**
 * Puts a venue's seats on sale. Repeating the same request returns the performance in its
 * current state.
 */
export interface TicketingAddPerformanceInput {
  /**
   * Any name that no other performance has.
   */
  id: string;
  /**
   * Where it takes place.
   */
  venue: string;
  /**
   * The currency of its prices, which has been added to the ledger.
   */
  currency: string;
  /**
   * At least one price for each category of the venue.
   */
  prices: SetTicketPrice[];
  /**
   * When admissions begin. Immediately unless given.
   */
  opensAt?: Date | null | undefined;
  /**
   * The seed for shuffling the buyers who join before `opens_at`. Keep it secret until then.
   */
  shuffleSeed?: string | null | undefined;
  /**
   * The account that sales are paid from, which tracks what the payment provider owes. It
   * must be given together with `revenue_account`.
   */
  providerAccount?: string | null | undefined;
  /**
   * The account that sales are paid to. Without it no money is posted.
   */
  revenueAccount?: string | null | undefined;
  /**
   * Whether an admission takes effect only once the host's verdict is `pass`. Off by
   * default.
   */
  requireVerdict?: boolean | null | undefined;
  /**
   * How long saved options stay valid for joining the queue. 900 by default.
   */
  optionsSeconds?: number | null | undefined;
  /**
   * How many buyers are admitted each second, evenly spaced. 100 by default.
   */
  admitPerSecond?: number | null | undefined;
  /**
   * If an admission is overdue by more than this before any call reaches the book, the
   * gap counts as an outage, and the whole queue is postponed until that call. Keep it
   * above the time between polls. 6,000 by default.
   */
  outageMs?: number | null | undefined;
  /**
   * The most buyers who may be admitted at one time. The default, 0, means no limit.
   */
  maxInside?: number | null | undefined;
  /**
   * How long an admission lasts. 900 by default.
   */
  admissionSeconds?: number | null | undefined;
  /**
   * Buyers up to this rank are near the front, and poll every `near_poll_ms`. 1,000 by
   * default.
   */
  nearRank?: number | null | undefined;
  /**
   * Buyers past this rank are far back, and poll every `far_poll_ms`. 10,000 by default.
   */
  farRank?: number | null | undefined;
  /**
   * The time between polls near the front of the queue. 1,500 by default.
   */
  nearPollMs?: number | null | undefined;
  /**
   * The time between polls in the middle of the queue, and between polls of a hold or an
   * order. 3,000 by default.
   */
  pollMs?: number | null | undefined;
  /**
   * The time between polls far back in the queue. 5,000 by default.
   */
  farPollMs?: number | null | undefined;
  /**
   * The most blocks in a recommendation. 10 by default.
   */
  maxBlocks?: number | null | undefined;
  /**
   * The most seats in one hold or order, up to 32. 8 by default.
   */
  maxSeats?: number | null | undefined;
  /**
   * How long a hold lasts. 300 by default.
   */
  holdSeconds?: number | null | undefined;
  /**
   * How long after the first hold's deadline the holds that replace it may last. 300 by
   * default.
   */
  renewalSeconds?: number | null | undefined;
  /**
   * The time to pay for an order. 600 by default.
   */
  paymentSeconds?: number | null | undefined;
  /**
   * The most tickets that one buyer may have, over all orders. The default, 0, means no
   * limit.
   */
  maxTicketsPerBuyer?: number | null | undefined;
}

/**
 * Changes the settings and prices that are given. Existing deadlines and orders are not
 * affected.
 */
export interface TicketingConfigurePerformanceInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  id: string;
  /**
   * Replaces all prices.
   */
  prices?: SetTicketPrice[] | null | undefined;
  /**
   * Whether the settings that are not given go back to their defaults. Off unless given.
   */
  resetSettings?: boolean | null | undefined;
  /**
   * Whether an admission takes effect only once the host's verdict is `pass`. Off by
   * default.
   */
  requireVerdict?: boolean | null | undefined;
  /**
   * How long saved options stay valid for joining the queue. 900 by default.
   */
  optionsSeconds?: number | null | undefined;
  /**
   * How many buyers are admitted each second, evenly spaced. 100 by default.
   */
  admitPerSecond?: number | null | undefined;
  /**
   * If an admission is overdue by more than this before any call reaches the book, the
   * gap counts as an outage, and the whole queue is postponed until that call. Keep it
   * above the time between polls. 6,000 by default.
   */
  outageMs?: number | null | undefined;
  /**
   * The most buyers who may be admitted at one time. The default, 0, means no limit.
   */
  maxInside?: number | null | undefined;
  /**
   * How long an admission lasts. 900 by default.
   */
  admissionSeconds?: number | null | undefined;
  /**
   * Buyers up to this rank are near the front, and poll every `near_poll_ms`. 1,000 by
   * default.
   */
  nearRank?: number | null | undefined;
  /**
   * Buyers past this rank are far back, and poll every `far_poll_ms`. 10,000 by default.
   */
  farRank?: number | null | undefined;
  /**
   * The time between polls near the front of the queue. 1,500 by default.
   */
  nearPollMs?: number | null | undefined;
  /**
   * The time between polls in the middle of the queue, and between polls of a hold or an
   * order. 3,000 by default.
   */
  pollMs?: number | null | undefined;
  /**
   * The time between polls far back in the queue. 5,000 by default.
   */
  farPollMs?: number | null | undefined;
  /**
   * The most blocks in a recommendation. 10 by default.
   */
  maxBlocks?: number | null | undefined;
  /**
   * The most seats in one hold or order, up to 32. 8 by default.
   */
  maxSeats?: number | null | undefined;
  /**
   * How long a hold lasts. 300 by default.
   */
  holdSeconds?: number | null | undefined;
  /**
   * How long after the first hold's deadline the holds that replace it may last. 300 by
   * default.
   */
  renewalSeconds?: number | null | undefined;
  /**
   * The time to pay for an order. 600 by default.
   */
  paymentSeconds?: number | null | undefined;
  /**
   * The most tickets that one buyer may have, over all orders. The default, 0, means no
   * limit.
   */
  maxTicketsPerBuyer?: number | null | undefined;
}

/**
 * Ends the sale permanently, and removes every buyer who is waiting or admitted. Unpaid orders
 * can be paid until their deadlines, and tickets can still be cancelled.
 */
export interface TicketingClosePerformanceInput {
  /**
   * The performance.
   */
  id: string;
}

/**
 * One performance, with its settings and its counts of seats and buyers.
 */
export interface TicketingPerformanceInput {
  /**
   * The performance.
   */
  id: string;
}

/**
 * Takes free seats off sale: all of them, or none if one is held or sold.
 */
export interface TicketingBlockSeatsInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The seats. Some may be blocked already.
   */
  seats: SeatName[];
}

/**
 * Puts blocked seats back on sale.
 */
export interface TicketingUnblockSeatsInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The seats. Those that are not blocked stay as they are.
   */
  seats: SeatName[];
}

/**
 * The status of every seat, or what has changed since a version. It needs no admission.
 */
export interface TicketingAvailabilityInput {
  /**
   * The performance.
   */
  performance: string;
  /**
   * The `version` of an earlier reply.
   */
  since?: number | null | undefined;
}

/**
 * A performance's seats as SVG, coloured by status. It needs no admission.
 */
export interface TicketingSeatMapInput {
  /**
   * The performance.
   */
  performance: string;
  /**
   * Draws only this block.
   */
  block?: string | null | undefined;
}

/**
 * Saves what a buyer is looking for. The options take effect when the buyer joins the queue,
 * or joins again.
 */
export interface TicketingSaveOptionsInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * How many tickets: 1 to the performance's `max_seats`.
   */
  count: number;
  /**
   * Whether the book picks the seats in a block, or the buyer names them. On unless given.
   */
  recommend?: boolean | null | undefined;
  /**
   * Whether the party may be split over two rows, one behind the other. Off unless given.
   */
  allowSplit?: boolean | null | undefined;
  /**
   * Whether the party needs a wheelchair seat. Off unless given.
   */
  wheelchair?: boolean | null | undefined;
}

/**
 * Puts a buyer with saved options at the back of the queue. A buyer who is already waiting or
 * admitted keeps that place, and any options saved since then take effect.
 */
export interface TicketingJoinQueueInput {
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer.
   */
  buyer: string;
}

/**
 * A buyer's status and place in the queue. This is the call to poll.
 */
export interface TicketingQueuePlaceInput {
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer.
   */
  buyer: string;
}

/**
 * Records the host's bot check of a buyer, before or after the buyer's turn. The verdict
 * applies until another is recorded.
 */
export interface TicketingRecordVerdictInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer.
   */
  buyer: string;
  /**
   * The verdict.
   */
  verdict: BotVerdict;
}

/**
 * Ends a buyer's admission early, if there is one, which makes room under `max_inside`. The
 * buyer's hold is released. An unpaid order can still be paid.
 */
export interface TicketingEndAdmissionInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer.
   */
  buyer: string;
}

/**
 * The best blocks that can seat the buyer's party now: by score, then by most free runs, then
 * in the plan's order. The seats of the buyer's own hold count as free.
 */
export interface TicketingRecommendBlocksInput {
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer, who must be admitted.
   */
  buyer: string;
  /**
   * Limits the ranking to these blocks, unless the list is empty.
   */
  preferred?: string[] | null | undefined;
  /**
   * Weights for tags. A block's score is the sum of the weights of its tags.
   */
  preferences?: BlockPreference[] | null | undefined;
  /**
   * The caller's own scores for blocks, which override `preferences`.
   */
  scores?: BlockScore[] | null | undefined;
  /**
   * How many seats. It overrides the buyer's options.
   */
  count?: number | null | undefined;
  /**
   * Whether the party may be split over two rows. It overrides the buyer's options.
   */
  allowSplit?: boolean | null | undefined;
  /**
   * Whether a wheelchair seat is needed. It overrides the buyer's options.
   */
  wheelchair?: boolean | null | undefined;
  /**
   * `online` unless given. Staff pass `box_office` in every call, which needs no
   * admission.
   */
  channel?: SalesChannel | null | undefined;
}

/**
 * Holds the best seats of a block, places of general admission, or the named seats: all of them
 * or none. On success it replaces the buyer's earlier hold, and may reuse that hold's seats.
 */
export interface TicketingHoldSeatsInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The performance.
   */
  performance: string;
  /**
   * The buyer, who must be admitted.
   */
  buyer: string;
  /**
   * The block to find seats in, if the buyer's `recommend` option is on. A block of general
   * admission can always be given, even with `seats`: it then takes the rest of the party.
   */
  block?: string | null | undefined;
  /**
   * The seats to hold, if the buyer's `recommend` option is off.
   */
  seats?: SeatName[] | null | undefined;
  /**
   * How many seats. It overrides the buyer's options.
   */
  count?: number | null | undefined;
  /**
   * Whether the party may be split over two rows. It overrides the buyer's options.
   */
  allowSplit?: boolean | null | undefined;
  /**
   * Whether a wheelchair seat is needed. It overrides the buyer's options.
   */
  wheelchair?: boolean | null | undefined;
  /**
   * `online` unless given. Staff pass `box_office` in every call, which needs no
   * admission.
   */
  channel?: SalesChannel | null | undefined;
}

/**
 * Releases a hold. A hold that has already ended is returned unchanged.
 */
export interface TicketingReleaseSeatsInput {
  /**
   * The hold.
   */
  id: string;
  /**
   * Its buyer, who must be admitted.
   */
  buyer: string;
  /**
   * `online` unless given. Staff pass `box_office` in every call, which needs no admission.
   */
  channel?: SalesChannel | null | undefined;
}

/**
 * One of a buyer's holds.
 */
export interface TicketingSeatHoldInput {
  /**
   * The hold.
   */
  id: string;
  /**
   * Its buyer.
   */
  buyer: string;
}

/**
 * Turns a buyer's open hold into an order that awaits payment, at the current prices. If the
 * buyer has an earlier unpaid order, that one is cancelled. An order whose total is zero is
 * paid at once. The order is refused if its payment would take an account past a limit.
 */
export interface TicketingPlaceOrderInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The hold.
   */
  hold: string;
  /**
   * Its buyer, who must be admitted.
   */
  buyer: string;
  /**
   * The price type of each seat, in the same order as the hold's seats. All `adult` unless
   * given.
   */
  priceTypes?: string[] | null | undefined;
  /**
   * Up to 64 fees and discounts. Work them out yourself: never take them from a buyer's request.
   */
  lines?: SetTicketOrderLine[] | null | undefined;
  /**
   * The total that the buyer was shown. The order is refused if its real total differs.
   */
  expectedTotal?: Amount | null | undefined;
  /**
   * `online` unless given. Staff pass `box_office` in every call, which needs no admission.
   */
  channel?: SalesChannel | null | undefined;
}

/**
 * Cancels an unpaid order and frees its seats. An order that has already ended unpaid is
 * returned unchanged. It also works after the sale has closed.
 */
export interface TicketingCancelOrderInput {
  /**
   * The order.
   */
  id: string;
  /**
   * Its buyer. An order can outlast their admission, so they need none.
   */
  buyer: string;
  /**
   * `online` unless given. Only `box_office` can cancel the order of a blocked buyer.
   */
  channel?: SalesChannel | null | undefined;
}

/**
 * Cancels one ticket of a paid order: frees its seat, transfers its `refund_amount` back to the
 * provider's account, and records a refund as due, unless that amount is zero. Repeating the
 * call changes nothing. Like any transfer, it cannot overdraw an account that was opened
 * without `allow_negative`.
 */
export interface TicketingCancelTicketInput {
  /**
   * The order.
   */
  order: string;
  /**
   * The ticket's block, row and number.
   */
  seat: SeatName;
  /**
   * Whether to cancel a ticket that has been checked in. Off unless given.
   */
  allowCheckedIn?: boolean | null | undefined;
}

/**
 * One order, by its id.
 */
export interface TicketingOrderInput {
  /**
   * The order.
   */
  id: string;
  /**
   * Finds it only if it is this buyer's.
   */
  buyer?: string | null | undefined;
}

/**
 * The orders of a performance or of a buyer, paid or not, oldest first.
 */
export interface TicketingOrdersInput {
  /**
   * Lists only this performance's orders. It is required unless `buyer` is given.
   */
  performance?: string | null | undefined;
  /**
   * Lists only this buyer's orders. If `performance` is given too, a page can be short and
   * still have a `next`.
   */
  buyer?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Admits the bearer of a valid ticket, once. Give each scan a key of its own, never the
 * ticket's id: a retry of one scan succeeds again, and any other scan is refused. It also works
 * after the sale has closed.
 */
export interface TicketingCheckInInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The ticket's id, as it was scanned.
   */
  ticket: string;
  /**
   * The performance that the gate admits to.
   */
  performance: string;
  /**
   * Where it was scanned. A later scan is told this.
   */
  gate?: string | null | undefined;
}

/**
 * One ticket, by its id. It admits nobody.
 */
export interface TicketingTicketInput {
  /**
   * The ticket.
   */
  id: string;
}

/**
 * Records a report from the payment provider. Reports may arrive in any order and any number
 * of times. The call needs no admission and never refuses a well-formed report, so check the
 * reply's `status`.
 */
export interface TicketingRecordPaymentInput {
  /**
   * The provider's id for the payment, unique in the book. A report with the same
   * `provider_id` and `result` as an earlier one is a repeat.
   */
  providerId: string;
  /**
   * The id of the order, as the provider reports it.
   */
  order: string;
  /**
   * Whether the payment succeeded or failed.
   */
  result: TicketPaymentResult;
  /**
   * The amount paid. It is required for a success.
   */
  amount?: Amount | null | undefined;
  /**
   * The currency of `amount`. The order's currency unless given.
   */
  currency?: string | null | undefined;
}

/**
 * Marks a due refund as `refunded`, or a parked report as `resolved`. Call it once the refund
 * has been made or the report has been dealt with. It moves no money.
 */
export interface TicketingResolvePaymentInput {
  /**
   * The payment.
   */
  id: string;
}

/**
 * One payment, by the book's id for it.
 */
export interface TicketingPaymentInput {
  /**
   * The payment.
   */
  id: string;
}

/**
 * The refunds that are due and the reports that are parked, oldest first.
 */
export interface TicketingOpenPaymentsInput {
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Adds a network. Asking again with the same request changes nothing.
 */
export interface ChainAddNetworkInput {
  /**
   * Its name in the book.
   */
  id: string;
  /**
   * Whose rules it follows.
   */
  family: ChainFamily;
  /**
   * The chain id, which EVM and ERC-4337 need. On XRPL, the `NetworkID` if it takes one.
   */
  chainId?: number | null | undefined;
  /**
   * The entry point's address, which ERC-4337 needs.
   */
  entryPoint?: string | null | undefined;
  /**
   * The entry point's version, which ERC-4337 needs.
   */
  entryPointVersion?: EntryPointVersion | null | undefined;
  /**
   * Has no effect, because parent hashes are always followed from the final block. It is
   * still accepted because stored requests contain it.
   */
  traceConfirmations?: boolean | null | undefined;
  /**
   * The first wait between look-ups. The default is 2,000.
   */
  pollMs?: number | null | undefined;
  /**
   * The wait doubles up to this limit. The default is 30,000.
   */
  maxPollMs?: number | null | undefined;
  /**
   * How long a candidate may stay out of a block before it is replaced, if its fee is
   * the cause. The default is 180,000.
   */
  replaceAfterMs?: number | null | undefined;
  /**
   * How long a host has for a step before another may claim it. The default is 60,000.
   */
  leaseMs?: number | null | undefined;
  /**
   * How many attempts an intent makes automatically when they expire, up to 20. The
   * default is 3.
   */
  maxAttempts?: number | null | undefined;
  /**
   * The approved fee cap: wei for a unit of gas, or drops for an XRPL transaction. Every
   * family but Solana needs one.
   */
  maxFee?: Amount | null | undefined;
  /**
   * On EVM, how many blocks make a receipt final, its own included. Without it, or
   * once it is set to 0, the node's `finalized` tag decides.
   */
  confirmations?: number | null | undefined;
}

/**
 * Changes the settings that are given, for open intents too.
 */
export interface ChainConfigureNetworkInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  id: string;
  /**
   * Has no effect, because parent hashes are always followed from the final block. It is
   * still accepted because stored requests contain it.
   */
  traceConfirmations?: boolean | null | undefined;
  /**
   * The first wait between look-ups. The default is 2,000.
   */
  pollMs?: number | null | undefined;
  /**
   * The wait doubles up to this limit. The default is 30,000.
   */
  maxPollMs?: number | null | undefined;
  /**
   * How long a candidate may stay out of a block before it is replaced, if its fee is
   * the cause. The default is 180,000.
   */
  replaceAfterMs?: number | null | undefined;
  /**
   * How long a host has for a step before another may claim it. The default is 60,000.
   */
  leaseMs?: number | null | undefined;
  /**
   * How many attempts an intent makes automatically when they expire, up to 20. The
   * default is 3.
   */
  maxAttempts?: number | null | undefined;
  /**
   * The approved fee cap: wei for a unit of gas, or drops for an XRPL transaction. Every
   * family but Solana needs one.
   */
  maxFee?: Amount | null | undefined;
  /**
   * On EVM, how many blocks make a receipt final, its own included. Without it, or
   * once it is set to 0, the node's `finalized` tag decides.
   */
  confirmations?: number | null | undefined;
}

/**
 * One network, by its id.
 */
export interface ChainNetworkInput {
  /**
   * The network.
   */
  id: string;
}

/**
 * Adds a wallet, which from now on only this book may send from. Asking again with the same
 * request changes nothing.
 */
export interface ChainAddWalletInput {
  /**
   * Its network.
   */
  network: string;
  /**
   * Its address.
   */
  address: string;
  /**
   * Its next nonce or sequence. Without it, the first intent asks the node.
   */
  nextNonce?: number | null | undefined;
  /**
   * For ERC-4337, the 192-bit key of its nonces. 0 unless given.
   */
  nonceKey?: Amount | null | undefined;
}

/**
 * Holds back each of a wallet's attempts that has sent nothing yet. Attempts that have sent
 * bytes continue, and so do the intents that fill gaps.
 */
export interface ChainPauseWalletInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * Its network.
   */
  network: string;
  /**
   * Its address.
   */
  address: string;
}

/**
 * Lets a paused wallet's attempts go on.
 */
export interface ChainResumeWalletInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * Its network.
   */
  network: string;
  /**
   * Its address.
   */
  address: string;
}

/**
 * Corrects a wallet whose nonces began too high. Intents keep the nonces that they have, and
 * can land once later intents have used the ones before.
 */
export interface ChainLowerNonceInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * Its network.
   */
  network: string;
  /**
   * Its address.
   */
  address: string;
  /**
   * The first nonce or sequence that the wallet has not used.
   */
  nextNonce: number;
}

/**
 * One wallet, by its network and address.
 */
export interface ChainWalletInput {
  /**
   * Its network.
   */
  network: string;
  /**
   * Its address.
   */
  address: string;
}

/**
 * Makes an intent to pay a token or the native coin from a wallet to one address.
 */
export interface ChainTransferInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The wallet that pays.
   */
  wallet: string;
  /**
   * The address that is paid. On XRPL, an X-address gives its tag to the payment.
   */
  destination: string;
  /**
   * More than zero, in base units.
   */
  amount: Amount;
  /**
   * The token's contract or mint, or on XRPL `USD.rIssuer`. Without it, the native coin.
   */
  token?: string | null | undefined;
  /**
   * On EVM, the gas limit. Without it, 1.5 times the node's estimate.
   */
  gasLimit?: number | null | undefined;
  /**
   * On XRPL, further fields such as `DestinationTag`. On Solana, whatever the signer needs.
   */
  payload?: unknown | null | undefined;
  /**
   * The fee cap, in place of the network's.
   */
  maxFee?: Amount | null | undefined;
  /**
   * Ledger funds to hold until it ends.
   */
  funds?: IntentFunds | null | undefined;
}

/**
 * Makes an intent for any call, with the movements that it must cause.
 */
export interface ChainSubmitInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The wallet that sends it.
   */
  wallet: string;
  /**
   * On EVM and ERC-4337, the address to call. Without it, `data` creates a contract.
   */
  to?: string | null | undefined;
  /**
   * On EVM and ERC-4337, the wei to send with the call.
   */
  value?: Amount | null | undefined;
  /**
   * On EVM and ERC-4337, the call's data: at most 64 KiB.
   */
  data?: string | null | undefined;
  /**
   * On EVM, the gas limit. Without it, 1.5 times the node's estimate.
   */
  gasLimit?: number | null | undefined;
  /**
   * On XRPL, further fields of the transaction. On Solana, whatever the signer needs. An
   * object of at most 16 KiB, whose numbers are whole and below 2^53.
   */
  payload?: unknown | null | undefined;
  /**
   * Up to 50 movements. With none, a transaction that succeeds is enough.
   */
  movements?: ExpectedMovement[] | null | undefined;
  /**
   * The fee cap, in place of the network's.
   */
  maxFee?: Amount | null | undefined;
  /**
   * Ledger funds to hold until it ends.
   */
  funds?: IntentFunds | null | undefined;
}

/**
 * One intent, by its id. `id_for` gives the id for a key.
 */
export interface ChainIntentInput {
  /**
   * The intent.
   */
  id: string;
}

/**
 * The intents that have not ended, oldest first.
 */
export interface ChainOpenIntentsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * Limits it to this wallet's intents.
   */
  wallet?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * The open intents that have a problem or need review, oldest first.
 */
export interface ChainStuckIntentsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * Limits it to this wallet's intents.
   */
  wallet?: string | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * When the next step is due, if any intent has one. Ask this before claiming, because a claim
 * is stored even when it is empty.
 */
export interface ChainNextStepAtInput {
  /**
   * The network.
   */
  network: string;
  /**
   * Limits it to this wallet's intents.
   */
  wallet?: string | null | undefined;
}

/**
 * The milliseconds until a step is due by the book's clock, or `poll` if that is shorter. A
 * runner claims steps when this gives 0. Otherwise it sleeps for that long and asks again.
 */
export interface ChainRunnerSleepMsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The longest sleep.
   *
   * In milliseconds.
   */
  poll: number;
  /**
   * Counts only this wallet's steps.
   */
  wallet?: string | null | undefined;
}

/**
 * Leases the steps that are due. One that is not reported within the network's `lease_ms` is
 * taken to be lost, and its intent is due again.
 */
export interface ChainClaimStepsInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * Limits it to this wallet's intents.
   */
  wallet?: string | null | undefined;
  /**
   * The maximum number of steps, up to 1,000. 100 unless given. Fewer are returned if the
   * intents are very large, or wait for the same block header.
   */
  limit?: number | null | undefined;
}

/**
 * Reports the outcome of a step. With no `result`, `error` or `refusal`, the result was null.
 * A report that is no longer awaited changes nothing, and comes back as `replayed`.
 */
export interface ChainReportStepInput {
  /**
   * The intent.
   */
  id: string;
  /**
   * The step's `number`.
   */
  number: number;
  /**
   * The node's result or its whole reply, or the signed bytes.
   */
  result?: unknown | null | undefined;
  /**
   * The error of the node, the connection or the signer: its JSON or its text. It is stored
   * without URLs and credentials, as is a refusal.
   */
  error?: unknown | null | undefined;
  /**
   * Why the signer will not sign. For a first candidate this withdraws the attempt.
   */
  refusal?: string | null | undefined;
}

/**
 * Replaces an intent's candidate with one at a higher fee, unless a look-up finds it first.
 */
export interface ChainSpeedUpIntentInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The intent.
   */
  id: string;
  /**
   * A new fee cap for the intent.
   */
  maxFee?: Amount | null | undefined;
}

/**
 * Withdraws an intent that has sent nothing. Otherwise it races the payment with a transaction
 * that does nothing, or on Solana waits for the blockhash to expire. In both cases the payment
 * may still land.
 */
export interface ChainCancelIntentInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The intent.
   */
  id: string;
  /**
   * A new fee cap for the intent, since a cancellation must outbid the payment.
   */
  maxFee?: Amount | null | undefined;
}

/**
 * Begins a new attempt of an intent that was reverted, cancelled, expired or withdrawn. Its
 * funds are held afresh in the same step.
 */
export interface ChainRetryIntentInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The intent.
   */
  id: string;
  /**
   * A new fee cap for the intent.
   */
  maxFee?: Amount | null | undefined;
}

/**
 * Stops working on an intent and sends it to review, with its funds still held. Bytes that
 * were handed out are not taken back: the reply's `can_still_land` says whether they may yet
 * pay.
 */
export interface ChainReviewIntentInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The intent.
   */
  id: string;
  /**
   * Why, in free text.
   */
  reason: string;
}

/**
 * Ends a review with an operator's decision. A paused wallet stays paused. If the intent is
 * found unpaid while its bytes can still land, a new intent races them for their nonce.
 */
export interface ChainResolveIntentInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The intent.
   */
  id: string;
  /**
   * Whether to confirm it and capture its funds, or to release them.
   */
  paid: boolean;
  /**
   * Why, in free text.
   */
  reason: string;
  /**
   * How much of the funds to capture, if it paid only a part. The rest is released.
   */
  amount?: Amount | null | undefined;
}

/**
 * Sets up an `evm` network for deposits, withdrawals, payments and settlement, and adds its
 * hot wallet. Repeating the same request changes nothing. Until the treasury has passed its
 * startup checks, another request can correct anything but the coin.
 */
export interface ChainAddTreasuryInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The wallet that sends every transaction, and that sweeps go to.
   */
  hotWallet: string;
  /**
   * The address that payments go to. It must have approved the splitter.
   */
  settlement: string;
  /**
   * The contract that deploys and sweeps deposit addresses.
   */
  factory: string;
  /**
   * The hash of a deposit address's creation code.
   */
  initCodeHash: string;
  /**
   * The contract that pays a merchant and a fee at once.
   */
  splitter: string;
  /**
   * The native coin's symbol, such as `ETH`.
   */
  coin: string;
  /**
   * The native coin's decimals.
   */
  coinDecimals: number;
  /**
   * The first block to scan. If it is left out or is not final yet, the scan starts right
   * after the latest final block.
   */
  startBlock?: number | null | undefined;
}

/**
 * Adds an ERC-20 token to a network's treasury, with its ledger currency and accounts. Asking
 * again changes nothing, not even the minimum.
 */
export interface ChainAddTokenInput {
  /**
   * The network.
   */
  network: string;
  /**
   * Its name on this network, such as `USDC`.
   */
  symbol: string;
  /**
   * Its contract.
   */
  address: string;
  /**
   * How many decimals it has, 0 to 24. They are never read from the chain, and never change.
   */
  decimals: number;
  /**
   * The smallest balance that is swept from a deposit address automatically. Without it, any
   * amount is swept.
   */
  minCollection?: Amount | null | undefined;
}

/**
 * Changes a token's `min_collection`. It applies to each address from that address's next
 * deposit or sweep.
 */
export interface ChainConfigureTokenInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The token's symbol or contract.
   */
  token: string;
  /**
   * The smallest balance that is swept from a deposit address automatically.
   */
  minCollection: Amount;
}

/**
 * Sets the hot wallet's balance below which the treasury emits `treasury.low_balance`.
 */
export interface ChainSetLowBalanceInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The symbol or contract of a token, or the native coin's symbol.
   */
  token: string;
  /**
   * The balance under which it is low. Without it, the threshold follows the largest recent
   * withdrawal or payment, and for the native coin adds the gas of 100 transactions.
   */
  threshold?: Amount | null | undefined;
}

/**
 * Stops a network's scan and pauses its hot wallet. Transactions that were already sent are
 * still followed to their end.
 */
export interface ChainPauseTreasuryInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * Why, in free text.
   */
  reason: string;
}

/**
 * Resumes a paused treasury, which repeats its startup checks.
 */
export interface ChainResumeTreasuryInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * Scans again from this block, or from the fork if that is earlier. It is needed after a
   * reorg past finality. No deposit is credited twice. The treasury must be paused.
   */
  fromBlock?: number | null | undefined;
  /**
   * Gives up the unverified blocks up to this final one, which the treasury's `warning`
   * names. The treasury need not be paused.
   */
  waiveThrough?: number | null | undefined;
}

/**
 * Records coins that came or went outside the book, such as a top-up of the hot wallet for
 * gas. The other side of the posting is the token's `equity` account.
 */
export interface ChainAdjustTreasuryInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The token's symbol or contract.
   */
  token: string;
  /**
   * Where the coins came or went.
   */
  place: CoinPlace;
  /**
   * What the place gained, or if negative, lost.
   */
  amount: Amount;
  /**
   * The block in which that happened.
   */
  block: number;
  /**
   * Why, in free text that is never redacted.
   */
  reason: string;
  /**
   * The deposit account whose address gained or lost the coins, if the place is
   * `deposit_addresses`. Its next sweep takes that much more or less.
   */
  account?: string | null | undefined;
}

/**
 * Reverses the entry that a transaction made in one of the treasury's places or in `parked`,
 * against `equity`. The transaction must not be the treasury's own, and its other accounts
 * stay as they are. Asking again gives the same reversal.
 */
export interface ChainReverseTreasuryEntryInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The ledger account, such as `USDC@mainnet/hot_wallet`.
   */
  account: string;
  /**
   * The ledger transaction, as the account's statement shows it.
   */
  transaction: string;
  /**
   * Why, in free text that is never redacted.
   */
  reason: string;
}

/**
 * One network's treasury.
 */
export interface ChainTreasuryInput {
  /**
   * The network.
   */
  network: string;
}

/**
 * The book's treasuries, by network.
 */
export interface ChainTreasuriesInput {
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * A token's postings, by block.
 */
export interface ChainPostingsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The token's symbol or contract.
   */
  token: string;
  /**
   * The first block to give.
   */
  fromBlock?: number | null | undefined;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * The reads that are due. Asking takes no lease and stores nothing.
 */
export interface ChainDueReadsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * Only the reads of this scope. Both scopes unless given.
   */
  scope?: ChainReadScope | null | undefined;
}

/**
 * Reports the answers to a read, or its failure. A report that is no longer awaited changes
 * nothing, and comes back as `replayed`.
 */
export interface ChainReportReadInput {
  /**
   * The read's `id`.
   */
  id: string;
  /**
   * Its `number`.
   */
  number: number;
  /**
   * For each call in order, the node's whole reply: an object with `result` or `error`.
   */
  answers?: unknown[] | null | undefined;
  /**
   * Why there are no answers at all.
   */
  error?: unknown | null | undefined;
}

/**
 * Checks the receipt of any transaction against a treasury's scan. It stores nothing.
 */
export interface ChainConfirmationInput {
  /**
   * The network.
   */
  network: string;
  /**
   * What `eth_getTransactionReceipt` gave, unless that was null.
   */
  receipt?: unknown | null | undefined;
}

/**
 * Gives a customer a deposit address and ledger accounts. Every active network must derive the
 * same address. Asking again changes nothing.
 */
export interface ChainCreateDepositAccountInput {
  /**
   * Its name, from which the address is derived.
   */
  id: string;
  /**
   * The address that the caller expects.
   */
  address?: string | null | undefined;
}

/**
 * Deletes a deposit account permanently. Nothing happens on any chain, its ledger accounts
 * keep their balances, and money that still arrives is parked.
 */
export interface ChainDeleteDepositAccountInput {
  /**
   * The account.
   */
  id: string;
}

/**
 * One deposit account, with its balances.
 */
export interface ChainDepositAccountInput {
  /**
   * The account.
   */
  id: string;
}

/**
 * Asks the treasury to look for deposits in a transaction's receipt. This is only a hint: the
 * scan finds every deposit to a known address without it.
 */
export interface ChainNoticeDepositInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The transaction's hash.
   */
  hash: string;
  /**
   * The address that the transaction is said to have paid. If that address is unknown, the
   * deposit is parked.
   */
  address: string;
}

/**
 * One notice, by its id.
 */
export interface ChainDepositNoticeInput {
  /**
   * The notice.
   */
  id: string;
}

/**
 * Credits a parked deposit to a customer, or dismisses it. To be credited, its token must have
 * been added by now, and its address must be one of the treasury's.
 */
export interface ChainResolveDepositInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The deposit.
   */
  id: string;
  /**
   * Why, in free text.
   */
  reason: string;
  /**
   * The deposit account to credit. Without it, the deposit is dismissed.
   */
  account?: string | null | undefined;
}

/**
 * One deposit, by its id.
 */
export interface ChainDepositInput {
  /**
   * The deposit.
   */
  id: string;
}

/**
 * The deposits that wait for finality or for an operator, by block.
 */
export interface ChainOpenDepositsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * `detected` or `parked`.
   */
  status: DepositStatus;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Deploys an account's deposit address on a network, which lets it be swept. Asking again
 * gives the same job.
 */
export interface ChainDeployAddressInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The deposit account.
   */
  account: string;
}

/**
 * Sweeps a token from a deposit address now, even below the token's minimum.
 */
export interface ChainCollectDepositsInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The deposit account.
   */
  account: string;
  /**
   * The token's symbol or contract.
   */
  token: string;
}

/**
 * Holds a customer's funds, sends the coins from the hot wallet, and captures the hold once
 * the transaction is final.
 */
export interface ChainWithdrawInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The customer's deposit account.
   */
  account: string;
  /**
   * The symbol or contract of a token, or the native coin's symbol.
   */
  token: string;
  /**
   * The address that is paid.
   */
  destination: string;
  /**
   * More than zero, in the token's decimals.
   */
  amount: Amount;
}

/**
 * Holds a customer's funds, and sends tokens from the hot wallet to the settlement address.
 * Once that is final, the funds are the merchant's.
 */
export interface ChainPayMerchantInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The customer's deposit account.
   */
  account: string;
  /**
   * The merchant.
   */
  merchant: string;
  /**
   * The token's symbol or contract. The native coin is refused.
   */
  token: string;
  /**
   * More than zero, in the token's decimals.
   */
  amount: Amount;
}

/**
 * Holds a merchant's funds, and pays the merchant and a fee from the settlement address in one
 * transaction. The fee is rounded down to a base unit, and the merchant gets the rest.
 */
export interface ChainSettleMerchantInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The merchant.
   */
  merchant: string;
  /**
   * The token's symbol or contract.
   */
  token: string;
  /**
   * The merchant's part plus the fee: more than zero, in the token's decimals.
   */
  amount: Amount;
  /**
   * The merchant's address.
   */
  destination: string;
  /**
   * The fee in hundredths of a percent, 0 to 9,999. None unless given.
   */
  feeBps?: number | null | undefined;
  /**
   * The address that gets the fee. The hot wallet unless given.
   */
  feeDestination?: string | null | undefined;
  /**
   * The gas limit. Without it, 1.5 times the node's estimate.
   */
  gasLimit?: number | null | undefined;
}

/**
 * Returns tokens from the settlement address to the hot wallet, through the splitter. What
 * merchants are owed stays as it is.
 */
export interface ChainCollectSettlementInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * The token's symbol or contract.
   */
  token: string;
  /**
   * More than zero, in the token's decimals.
   */
  amount: Amount;
  /**
   * The gas limit. Without it, 1.5 times the node's estimate.
   */
  gasLimit?: number | null | undefined;
}

/**
 * Retries a failed job, with a new hold and a new intent. A sweep takes the address's current
 * uncollected balance.
 */
export interface ChainRetryJobInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The job.
   */
  id: string;
}

/**
 * Cancels a job. A transaction that has already been broadcast may still be mined. Cancelling
 * a failed sweep or deployment takes it off the list of open jobs, and the next deposit starts
 * a new sweep.
 */
export interface ChainCancelJobInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The job.
   */
  id: string;
}

/**
 * Resolves a job that needs review, as an operator decides, and posts or releases its funds.
 */
export interface ChainResolveJobInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The job.
   */
  id: string;
  /**
   * Whether its coins moved.
   */
  paid: boolean;
  /**
   * Why, in free text.
   */
  reason: string;
  /**
   * What moved, if that was not the job's amount. It cannot be more than the job holds.
   */
  amount?: Amount | null | undefined;
  /**
   * The block in which the coins moved. Without it, the intent's block, or else the last
   * final block.
   */
  block?: number | null | undefined;
}

/**
 * One job, by its id. `id_for` gives the id for a key.
 */
export interface ChainJobInput {
  /**
   * The job.
   */
  id: string;
}

/**
 * The jobs that have not ended, and the sweeps and deployments that failed, oldest first.
 */
export interface ChainOpenJobsInput {
  /**
   * The network.
   */
  network: string;
  /**
   * The `next` of the previous page.
   */
  after?: string | null | undefined;
  /**
   * The page size, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Begins to compare a treasury's balances on the chain with the ledger, at one block. Its
 * reads are in the scope `reconciliation`, and it waits until the scan has reached that block.
 */
export interface ChainReconcileTreasuryInput {
  /**
   * Names this attempt: 1 to 255 bytes, unique in the book. Sending it again with the same
   * request changes nothing, and gives what the first call made.
   */
  key: string;
  /**
   * The network.
   */
  network: string;
  /**
   * A time in any zone. The report is for the last block at or before it, or without it for
   * the latest block.
   */
  at?: Date | null | undefined;
  /**
   * Symbols or contracts. Every token but the native coin unless given.
   */
  tokens?: string[] | null | undefined;
}

/**
 * One reconciliation, by its id. `id_for` gives the id for a key.
 */
export interface ChainTreasuryReportInput {
  /**
   * The report.
   */
  id: string;
}

/**
 * Splits an amount in proportion to some weights, into parts that sum to it exactly. Each part
 * is rounded towards zero. The minor units that are then left go to the parts with the largest
 * remainders, and on a tie to the first.
 */
export interface LedgerAllocateInput {
  /**
   * The amount to split, with at most `scale` decimals.
   */
  amount: Amount;
  /**
   * One for each part, such as `[70, 20, 10]`. None is negative, and not all are zero.
   */
  weights: Amount[];
  /**
   * How many decimals the currency has, 0 to 24.
   */
  scale: number;
}

/**
 * Compares banks' books. The settlement accounts that two banks keep for each other must
 * cancel out, except for the money in flight between them. Take the positions while no message
 * is being received: a payment that advances between two of the reads shows as a difference.
 */
export interface LedgerReconcileInput {
  /**
   * The `position` of each bank. A peer that is left out is not checked.
   */
  positions: BankPosition[];
}

/**
 * How long an order waits for peers. No value, zero or a negative one means no wait.
 */
export interface MatchingResolveWaitInput {
  /**
   * The wait that the link asks for. It overrides the request's, even when it is 0.
   */
  linkSeconds?: number | null | undefined;
  /**
   * The wait that the request asks for.
   */
  requestSeconds?: number | null | undefined;
  /**
   * A longer wait is cut to this. 600 unless given.
   */
  maxSeconds?: number | null | undefined;
  /**
   * Whether a worker makes later attempts. If not, the wait is ignored.
   */
  workerEnabled?: boolean | null | undefined;
}

/**
 * Decides one attempt to fill an order. It stores nothing: apply the decision to your own
 * tables, in the transaction in which you read them.
 */
export interface MatchingDecideAttemptInput {
  /**
   * The order's amount.
   */
  amount: Amount;
  /**
   * The order's buyer.
   */
  buyer: string;
  /**
   * The time of the attempt.
   */
  now: Date;
  /**
   * The end of the order's wait. Leave it out for an order without one.
   */
  waitUntil?: Date | null | undefined;
  /**
   * The amounts of the peer legs that the order already has.
   */
  legs?: Amount[] | null | undefined;
  /**
   * The currency of the buyer's account, if the order names one.
   */
  accountCurrency?: string | null | undefined;
  /**
   * The open offers, oldest first.
   */
  offers?: AttemptOffer[] | null | undefined;
  /**
   * The older orders that are still looking for peers, oldest first. They are served first.
   */
  older?: OlderOrder[] | null | undefined;
  /**
   * Where the order stands with the LP, if it has a request or a reservation there.
   */
  lpRequest?: LpStanding | null | undefined;
  /**
   * How many of its attempts have failed. 0 unless given.
   */
  failures?: number | null | undefined;
  /**
   * Whether the LP may be asked. Off unless given.
   */
  lpEnabled?: boolean | null | undefined;
  /**
   * Whether a partner leg is allowed. Off unless given.
   */
  partnerEnabled?: boolean | null | undefined;
  /**
   * The maximum number of peer legs in one order. 3 unless given.
   */
  maxLegs?: number | null | undefined;
  /**
   * An order that waited is cancelled after this many failures. 5 unless given.
   */
  maxFailures?: number | null | undefined;
  /**
   * If no more than this fraction of the order is unfilled, its amount is lowered to the sum
   * of its peer legs.
   */
  dustRate?: Amount | null | undefined;
  /**
   * A remainder of at most this is too small for the LP.
   */
  dustFloor?: Amount | null | undefined;
}

/**
 * Reads a pretix seating plan, or CSV as a spreadsheet saves it: a list of seats below a header,
 * or a grid whose cells are the seats.
 */
export interface TicketingParsePlanInput {
  /**
   * The file's text.
   */
  text: string;
  /**
   * Marks every seat of these categories as a wheelchair seat. A pretix plan has no other
   * way to say so.
   */
  wheelchairCategories?: string[] | null | undefined;
  /**
   * The headings of a list, where they are not the usual ones.
   */
  columns?: PlanColumns | null | undefined;
}

/**
 * Reads an `.xlsx` workbook, whose sheets are lists or grids like those of `parse_plan`. In Rust
 * it needs the cargo feature `xlsx`, and the wasm modules leave it out.
 */
export interface TicketingParseWorkbookInput {
  /**
   * The file's bytes, which are base64 in Python and JavaScript.
   */
  content: string;
  /**
   * The names of the sheets to read. It is required if more than one has seats. Where several
   * are read, one that names no block is a block of its own name.
   */
  sheets?: string[] | null | undefined;
  /**
   * Marks every seat of these categories as a wheelchair seat.
   */
  wheelchairCategories?: string[] | null | undefined;
  /**
   * The headings of a list, where they are not the usual ones.
   */
  columns?: PlanColumns | null | undefined;
}

/**
 * Makes a plan of rectangular blocks.
 */
export interface TicketingGridPlanInput {
  /**
   * The blocks.
   */
  blocks: GridBlock[];
  /**
   * Seats that do not exist. Each leaves a gap.
   */
  missing?: SeatName[] | null | undefined;
  /**
   * Places for wheelchairs.
   */
  wheelchair?: SeatName[] | null | undefined;
  /**
   * Seats with a restricted view.
   */
  restrictedView?: SeatName[] | null | undefined;
}

/**
 * The best seats together in a block, if it has any.
 *
 * Seats in one row always beat seats in two. Among those, it prefers the row nearest the
 * front, then the fewest single seats left stranded, then the seats nearest the block's
 * centre, then the lowest column. A party is split only over adjacent rows, and its two parts
 * must share a column. Among splits it prefers the front too, and next the most shared
 * columns.
 */
export interface TicketingBestSeatsInput {
  /**
   * The venue's seats.
   */
  plan: SeatPlan;
  /**
   * The block to look in.
   */
  block: string;
  /**
   * How many seats, 1 to 32.
   */
  count: number;
  /**
   * The seats that are not free.
   */
  taken?: SeatName[] | null | undefined;
  /**
   * Whether the party may be split over two rows, one behind the other. Off unless given.
   */
  allowSplit?: boolean | null | undefined;
  /**
   * If on, the party gets at least one wheelchair seat. If off, it gets none. Off unless
   * given.
   */
  wheelchair?: boolean | null | undefined;
}

/**
 * The best blocks that can seat a party: by score, then by most free runs, then in the plan's
 * order.
 */
export interface TicketingRankBlocksInput {
  /**
   * The venue's seats.
   */
  plan: SeatPlan;
  /**
   * How many seats, 1 to 32.
   */
  count: number;
  /**
   * The seats that are not free.
   */
  taken?: SeatName[] | null | undefined;
  /**
   * Whether the party may be split over two rows, one behind the other. Off unless given.
   */
  allowSplit?: boolean | null | undefined;
  /**
   * If on, the party gets at least one wheelchair seat. If off, it gets none. Off unless
   * given.
   */
  wheelchair?: boolean | null | undefined;
  /**
   * The tags of the blocks.
   */
  tags?: BlockTags[] | null | undefined;
  /**
   * Limits the ranking to these blocks, unless the list is empty.
   */
  preferred?: string[] | null | undefined;
  /**
   * Weights for tags. A block's score is the sum of the weights of its tags.
   */
  preferences?: BlockPreference[] | null | undefined;
  /**
   * The caller's own scores for blocks, which override `preferences`.
   */
  scores?: BlockScore[] | null | undefined;
  /**
   * The most blocks to give, up to 1,000. 10 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Draws a plan as SVG. Each seat is a `circle` with the classes `seat` and its status.
 */
export interface TicketingRenderPlanInput {
  /**
   * The venue's seats.
   */
  plan: SeatPlan;
  /**
   * Draws only this block.
   */
  block?: string | null | undefined;
  /**
   * The seats to show as held.
   */
  held?: SeatName[] | null | undefined;
  /**
   * The seats to show as sold.
   */
  sold?: SeatName[] | null | undefined;
  /**
   * The seats to show as blocked.
   */
  blocked?: SeatName[] | null | undefined;
}

/**
 * The next safe step for an intent, by the rule that the book follows. Store `state` and
 * `next_nonce` together, under a lock on the wallet, before doing the step.
 */
export interface ChainNextStepInput {
  /**
   * Unique to the intent.
   */
  id: string;
  /**
   * Its network.
   */
  network: AddChainNetwork;
  /**
   * The intent's request, which must be the same in every call. The caller holds any `funds`
   * itself.
   */
  intent: SubmitIntent;
  /**
   * The current time.
   */
  now: Date;
  /**
   * The action to apply. `take` unless given.
   */
  action?: IntentAction | null | undefined;
  /**
   * The `state` of the last decision. Without it, the intent is new.
   */
  state?: string | null | undefined;
  /**
   * The wallet's `next_nonce` from its last decision, for any intent.
   */
  nextNonce?: number | null | undefined;
  /**
   * For ERC-4337, the key of the wallet's nonces.
   */
  nonceKey?: Amount | null | undefined;
  /**
   * Makes a new intent that only uses up this nonce: another decision's `gap`.
   */
  fills?: number | null | undefined;
  /**
   * For a report, the step's number.
   */
  number?: number | null | undefined;
  /**
   * For a report, the node's result or the signed bytes.
   */
  result?: unknown | null | undefined;
  /**
   * For a report, the error.
   */
  error?: unknown | null | undefined;
  /**
   * For a report, why the signer will not sign.
   */
  refusal?: string | null | undefined;
  /**
   * For an operator's action, a new fee cap.
   */
  maxFee?: Amount | null | undefined;
}

/**
 * Classifies the error that an EVM node gave for a broadcast.
 */
export interface ChainClassifySendErrorInput {
  /**
   * The error's text, up to 4 MiB.
   */
  message: string;
}

/**
 * An error's text without URLs, paths, queries, hosts, credentials and long random words. The
 * book does this to every error and refusal that is reported, so it is for a host's own logs.
 */
export interface ChainSanitizeErrorInput {
  /**
   * The error's text, up to 4 MiB.
   */
  message: string;
  /**
   * The node's URL, up to 4,096 bytes. Its parts of 8 characters or more are then hidden in any
   * context.
   */
  url?: string | null | undefined;
}

/**
 * The hash of a signed EVM transaction of any type, which is known before it is sent. A blob
 * transaction may have its sidecar.
 */
export interface ChainEvmTransactionHashInput {
  /**
   * The signed bytes, as `0x` text of up to 4 MiB.
   */
  raw: string;
}

/**
 * Computes the checksummed address that `CREATE2` deploys to (EIP-1014). Give either
 * `init_code` or `init_code_hash`.
 */
export interface ChainCreate2AddressInput {
  /**
   * The contract that deploys.
   */
  deployer: string;
  /**
   * The salt: 32 bytes.
   */
  salt: string;
  /**
   * The creation code, with its constructor's arguments.
   */
  initCode?: string | null | undefined;
  /**
   * The keccak-256 hash of the creation code.
   */
  initCodeHash?: string | null | undefined;
}

/**
 * The ERC-20 transfers in an EVM receipt's logs, in their order. Any contract can emit one, so
 * check `token`. ERC-721 transfers and removed logs are left out.
 */
export interface ChainTokenTransfersInput {
  /**
   * What `eth_getTransactionReceipt` gave, with or without its JSON-RPC envelope.
   */
  receipt: unknown;
}

/**
 * What an XRPL payment delivered, from its metadata and never from its `Amount`. A transaction
 * that failed, or whose metadata does not say, is refused.
 */
export interface ChainXrplDeliveredInput {
  /**
   * What the `tx` method gave, in version 1 or 2 of the API, with or without its envelope.
   */
  transaction: unknown;
}

/**
 * A field is missing, malformed or past its limit.
 */
export interface InvalidInputError extends BaseError {
  code: "invalid_input";
  field: string;
  problem: string;
}

/**
 * The request has a field that its operation does not.
 */
export interface UnknownFieldError extends BaseError {
  code: "unknown_field";
  field: string;
}

/**
 * The key was used for another request. `fields` names what differs.
 */
export interface KeyReusedError extends BaseError {
  code: "key_reused";
  fields: string[];
  key: string;
}

/**
 * The id is taken by something that was defined differently. `fields` names what differs.
 */
export interface AlreadyExistsError extends BaseError {
  code: "already_exists";
  fields: string[];
  id: string;
  kind: string;
}

/**
 * A command of an atomic batch would end or report something that has already ended or been
 * reported: by an earlier call, by its deadline, or earlier in the batch.
 */
export interface AlreadyEndedError extends BaseError {
  code: "already_ended";
  id: string;
  operation: string;
}

/**
 * A new report in an atomic batch would not settle what it names, as with a second payment
 * for an order. It has not been recorded, so send it again on its own.
 */
export interface ReportNotAppliedError extends BaseError {
  code: "report_not_applied";
  id: string;
}

/**
 * The replies of a batch would pass their limit. None of its commands took effect.
 */
export interface ReplyTooLargeError extends BaseError {
  code: "reply_too_large";
  limitMib: number;
}

/**
 * An earlier call with this key ran the atomic batch, and its replies have since grown past
 * their limit. Do not send its commands again.
 */
export interface ReplayTooLargeError extends BaseError {
  code: "replay_too_large";
  limitMib: number;
}

/**
 * The book was opened read-only, and the operation would change it.
 */
export interface ReadOnlyError extends BaseError {
  code: "read_only";
}

/**
 * The connection that was given to `within` is in autocommit, with no transaction open.
 */
export interface NoTransactionError extends BaseError {
  code: "no_transaction";
}

/**
 * The connection that was given to `within` is to another database than the book's.
 */
export interface WrongDatabaseError extends BaseError {
  code: "wrong_database";
  book: string;
}

/**
 * The operation cannot run inside a caller's transaction. Its answer is acted on outside the
 * database, which a rollback could not take back, or it concerns the whole book.
 */
export interface StandaloneOperationError extends BaseError {
  code: "standalone_operation";
  operation: string;
}

/**
 * An export cannot be read, has been changed, or fails its audit. Nothing was imported.
 */
export interface InvalidExportError extends BaseError {
  code: "invalid_export";
  line: number;
  problem: string;
}

/**
 * No worker has run under this name, and nothing has been acknowledged under it.
 */
export interface ConsumerNotFoundError extends BaseError {
  code: "consumer_not_found";
  consumer: string;
}

/**
 * No rewind or skip has this id.
 */
export interface ConsumerInterventionNotFoundError extends BaseError {
  code: "consumer_intervention_not_found";
  id: string;
}

/**
 * No event has this position.
 */
export interface EventNotFoundError extends BaseError {
  code: "event_not_found";
  position: number;
}

/**
 * The consumer has acknowledged or skipped the event already.
 */
export interface EventNotWaitingError extends BaseError {
  code: "event_not_waiting";
  consumer: string;
  position: number;
}

/**
 * Holdbook met a fault of its own. Sending the same key again is safe. Please report it.
 */
export interface InternalError extends BaseError {
  code: "internal";
  detail: string;
}

/**
 * The database failed or could not be reached. The command took no effect.
 */
export interface StorageFailedError extends BaseError {
  code: "storage_failed";
  detail: string;
}

/**
 * The commit may or may not have happened. Send the same key again to find out.
 */
export interface OutcomeUnknownError extends BaseError {
  code: "outcome_unknown";
  detail: string;
}

/**
 * Another writer kept a record locked for too long. The command took no effect.
 */
export interface LockTimeoutError extends BaseError {
  code: "lock_timeout";
  waitedMs: number;
}

/**
 * The database's clock is over a day ahead of this host's, so one of them is wrong. The
 * command took no effect, and nothing has expired.
 */
export interface ClockSkewError extends BaseError {
  code: "clock_skew";
  database: Date;
  host: Date;
}

/**
 * The database lacks Holdbook's tables, and the book was opened with `create` off.
 */
export interface SchemaMissingError extends BaseError {
  code: "schema_missing";
}

/**
 * The database has format 1, and the book was opened read-only or with `create` off.
 */
export interface MigrationNeededError extends BaseError {
  code: "migration_needed";
}

/**
 * The database has no book of this name, and it was opened read-only or with `must_exist`.
 */
export interface BookNotFoundError extends BaseError {
  code: "book_not_found";
  book: string;
}

/**
 * An import needs a name that the database does not have yet.
 */
export interface BookExistsError extends BaseError {
  code: "book_exists";
  book: string;
}

/**
 * The book has a newer format or a kind of record that this build lacks. It is untouched.
 */
export interface BookUnsupportedError extends BaseError {
  code: "book_unsupported";
  book: string;
  problem: string;
}

/**
 * The book was closed before the call.
 */
export interface BookClosedError extends BaseError {
  code: "book_closed";
}

/**
 * A stored record is missing or unreadable: something else has written to the tables.
 */
export interface RecordDamagedError extends BaseError {
  code: "record_damaged";
  problem: string;
  record: string;
}

/**
 * The currency has not been added to the book.
 */
export interface CurrencyNotFoundError extends BaseError {
  code: "currency_not_found";
  currency: string;
}

/**
 * The book has no such account.
 */
export interface AccountNotFoundError extends BaseError {
  code: "account_not_found";
  account: string;
}

/**
 * The account is frozen, so it can start nothing new.
 */
export interface AccountFrozenError extends BaseError {
  code: "account_frozen";
  account: string;
}

/**
 * The account is closed.
 */
export interface AccountClosedError extends BaseError {
  code: "account_closed";
  account: string;
}

/**
 * Only an account with a zero balance can be closed.
 */
export interface AccountNotEmptyError extends BaseError {
  code: "account_not_empty";
  account: string;
  balance: string;
}

/**
 * An account cannot be closed while a hold or a pending transaction names it. `open` may
 * stop counting at 1,000.
 */
export interface AccountInUseError extends BaseError {
  code: "account_in_use";
  account: string;
  open: number;
}

/**
 * The account belongs to a machine, such as a treasury, and only that machine can change
 * it.
 */
export interface AccountControlledError extends BaseError {
  code: "account_controlled";
  account: string;
  controller: string;
}

/**
 * The two accounts have different currencies. To exchange, use a `post` with four legs.
 */
export interface CurrencyMismatchError extends BaseError {
  code: "currency_mismatch";
  account: string;
  currency: string;
  expected: string;
}

/**
 * The amount is more than the account has available, together with its overdraft limit.
 */
export interface InsufficientFundsError extends BaseError {
  code: "insufficient_funds";
  account: string;
  available: string;
  needed: string;
}

/**
 * The amount would take the account's balance and the holds for it above its `max_balance`.
 */
export interface MaxBalanceExceededError extends BaseError {
  code: "max_balance_exceeded";
  account: string;
  needed: string;
  room: string;
}

/**
 * The amount would take the account's balance past 128 bits of minor units.
 */
export interface BalanceOverflowError extends BaseError {
  code: "balance_overflow";
  account: string;
}

/**
 * The `effective_at` that was given is in a period that has been closed.
 */
export interface PeriodClosedError extends BaseError {
  code: "period_closed";
  closedBefore: Date;
  effectiveAt: Date;
}

/**
 * A period can be closed only once it has ended, by the book's time.
 */
export interface PeriodNotOverError extends BaseError {
  code: "period_not_over";
  before: Date;
  now: Date;
}

/**
 * The book has no such transaction.
 */
export interface TransactionNotFoundError extends BaseError {
  code: "transaction_not_found";
  id: string;
}

/**
 * No transaction has this key. The key is unused, or its call was refused or made
 * something else.
 */
export interface TransactionKeyNotFoundError extends BaseError {
  code: "transaction_key_not_found";
  key: string;
}

/**
 * Only a caller's own internal transaction can be refunded, and a refund cannot be.
 */
export interface NotRefundableError extends BaseError {
  code: "not_refundable";
  id: string;
}

/**
 * The refund would give back more than the original moved.
 */
export interface RefundExceedsOriginalError extends BaseError {
  code: "refund_exceeds_original";
  account: string;
  id: string;
  remaining: string;
}

/**
 * The book has no such hold.
 */
export interface HoldNotFoundError extends BaseError {
  code: "hold_not_found";
  id: string;
}

/**
 * The hold belongs to a machine or to a payment between banks, and only its controller can
 * end it.
 */
export interface HoldControlledError extends BaseError {
  code: "hold_controlled";
  controller: string;
  id: string;
}

/**
 * The hold has been captured.
 */
export interface HoldAlreadyCapturedError extends BaseError {
  code: "hold_already_captured";
  id: string;
}

/**
 * The hold has been released by a caller.
 */
export interface HoldAlreadyReleasedError extends BaseError {
  code: "hold_already_released";
  id: string;
}

/**
 * The hold was released by its deadline.
 */
export interface HoldExpiredError extends BaseError {
  code: "hold_expired";
  id: string;
}

/**
 * The amount is more than the hold has left.
 */
export interface CaptureExceedsHoldError extends BaseError {
  code: "capture_exceeds_hold";
  id: string;
  remaining: string;
}

/**
 * A hold can only be lowered to more than has been captured of it. To end it, release it.
 */
export interface HoldBelowCapturedError extends BaseError {
  code: "hold_below_captured";
  captured: string;
  id: string;
}

/**
 * The deadline is not in the future by the book's time.
 */
export interface DeadlinePassedError extends BaseError {
  code: "deadline_passed";
  expiresAt: Date;
  now: Date;
}

/**
 * A deadline only moves later, and a hold without one cannot be given one.
 */
export interface DeadlineNotLaterError extends BaseError {
  code: "deadline_not_later";
  expiresAt: Date | null;
  id: string;
}

/**
 * The book has no settlement account for this peer in this currency.
 */
export interface PeerNotFoundError extends BaseError {
  code: "peer_not_found";
  currency: string;
  peer: string;
}

/**
 * The transaction is not a parked payment from a peer.
 */
export interface PaymentNotParkedError extends BaseError {
  code: "payment_not_parked";
  id: string;
}

/**
 * The message is addressed to another book.
 */
export interface MessageMisaddressedError extends BaseError {
  code: "message_misaddressed";
  book: string;
  recipient: string;
}

/**
 * The message contradicts this book's record of the payment. A lost, late or repeated
 * message cannot cause this: either the message was altered, or one of the books lost
 * commits.
 */
export interface MessageUnexpectedError extends BaseError {
  code: "message_unexpected";
  id: string;
  problem: string;
}

/**
 * The market has not been added to the book.
 */
export interface MarketNotFoundError extends BaseError {
  code: "market_not_found";
  market: string;
}

/**
 * The market has no such link.
 */
export interface MatchLinkNotFoundError extends BaseError {
  code: "match_link_not_found";
  id: string;
}

/**
 * The link has expired.
 */
export interface MatchLinkExpiredError extends BaseError {
  code: "match_link_expired";
  id: string;
}

/**
 * The link has already been used for an order.
 */
export interface MatchLinkUsedError extends BaseError {
  code: "match_link_used";
  id: string;
}

/**
 * The buyer has as many open orders as the market's `max_open_orders` allows.
 */
export interface TooManyMatchOrdersError extends BaseError {
  code: "too_many_match_orders";
  limit: number;
}

/**
 * Too many of the buyer's orders have lapsed lately.
 */
export interface MatchBuyerPausedError extends BaseError {
  code: "match_buyer_paused";
  until: Date;
}

/**
 * The book has no such offer.
 */
export interface MatchOfferNotFoundError extends BaseError {
  code: "match_offer_not_found";
  id: string;
}

/**
 * The book has no such order.
 */
export interface MatchOrderNotFoundError extends BaseError {
  code: "match_order_not_found";
  id: string;
}

/**
 * Nothing can be paid on an order that has not been matched.
 */
export interface MatchOrderNotMatchedError extends BaseError {
  code: "match_order_not_matched";
  id: string;
}

/**
 * An order cannot be cancelled once one of its legs has been marked paid.
 */
export interface MatchOrderPaidError extends BaseError {
  code: "match_order_paid";
  id: string;
}

/**
 * The order is no longer under this claim: the claim expired, or the order ended.
 */
export interface MatchClaimLostError extends BaseError {
  code: "match_claim_lost";
  claim: string;
  id: string;
}

/**
 * The book has no such request to the LP.
 */
export interface LpRequestNotFoundError extends BaseError {
  code: "lp_request_not_found";
  id: string;
}

/**
 * The book has not asked for this request to be cancelled.
 */
export interface LpCancelNotDueError extends BaseError {
  code: "lp_cancel_not_due";
  id: string;
}

/**
 * The order has no leg with this number.
 */
export interface LegNotFoundError extends BaseError {
  code: "leg_not_found";
  id: string;
  leg: number;
}

/**
 * The buyer has not marked the leg paid.
 */
export interface LegNotPaidError extends BaseError {
  code: "leg_not_paid";
  id: string;
  leg: number;
}

/**
 * The leg waits for an operator, and only `resolve_leg` can end it.
 */
export interface LegInReviewError extends BaseError {
  code: "leg_in_review";
  id: string;
  leg: number;
}

/**
 * An operator settles only a leg that was paid late or is disputed.
 */
export interface LegNotInReviewError extends BaseError {
  code: "leg_not_in_review";
  id: string;
  leg: number;
}

/**
 * The leg has been confirmed or released.
 */
export interface LegEndedError extends BaseError {
  code: "leg_ended";
  id: string;
  leg: number;
}

/**
 * The leg was released before its payment was reported, and its offer or its LP
 * reservation can no longer fill it. Compensate the buyer in another way, and release the
 * leg.
 */
export interface LegNotCoveredError extends BaseError {
  code: "leg_not_covered";
  id: string;
  leg: number;
}

/**
 * A seating plan cannot be read, or is ambiguous. If one line is at fault, `line` is its
 * number, counting from 1.
 */
export interface InvalidPlanError extends BaseError {
  code: "invalid_plan";
  line: number | null;
  problem: string;
}

/**
 * The book has no such venue.
 */
export interface VenueNotFoundError extends BaseError {
  code: "venue_not_found";
  venue: string;
}

/**
 * The book has no such performance.
 */
export interface PerformanceNotFoundError extends BaseError {
  code: "performance_not_found";
  performance: string;
}

/**
 * The performance is no longer on sale.
 */
export interface PerformanceClosedError extends BaseError {
  code: "performance_closed";
  performance: string;
}

/**
 * The plan has no such block.
 */
export interface SeatBlockNotFoundError extends BaseError {
  code: "seat_block_not_found";
  block: string;
}

/**
 * The plan or the order has no such seat.
 */
export interface SeatNotFoundError extends BaseError {
  code: "seat_not_found";
  seat: SeatName;
}

/**
 * The buyer has saved no options, or they have expired.
 */
export interface OptionsRequiredError extends BaseError {
  code: "options_required";
  buyer: string;
}

/**
 * The host's verdict on the buyer is `block`.
 */
export interface BuyerBlockedError extends BaseError {
  code: "buyer_blocked";
  buyer: string;
}

/**
 * The buyer is not admitted, or the admission still needs the verdict `pass`. `place` is
 * the buyer's status in the queue.
 */
export interface NotAdmittedError extends BaseError {
  code: "not_admitted";
  buyer: string;
  place: QueueStatus;
}

/**
 * The request does not match the buyer's `recommend` option. When it is on the buyer must
 * name a block, and when it is off, seats.
 */
export interface WrongSeatChoiceError extends BaseError {
  code: "wrong_seat_choice";
  recommend: boolean;
}

/**
 * The request is for more seats than one hold or order may have.
 */
export interface TooManySeatsError extends BaseError {
  code: "too_many_seats";
  most: number;
}

/**
 * The block cannot seat the party together.
 */
export interface NoSeatsTogetherError extends BaseError {
  code: "no_seats_together";
  block: string;
  count: number;
}

/**
 * These seats are held, sold or blocked. No seat was changed.
 */
export interface SeatsTakenError extends BaseError {
  code: "seats_taken";
  seats: SeatName[];
}

/**
 * These seats are free, but the buyer has kept them for as long as is allowed, and may hold
 * them again only from `until`.
 */
export interface SeatsKeptTooLongError extends BaseError {
  code: "seats_kept_too_long";
  seats: SeatName[];
  until: Date;
}

/**
 * The block of general admission has too few free places for the party.
 */
export interface NotEnoughPlacesError extends BaseError {
  code: "not_enough_places";
  block: string;
  free: number;
}

/**
 * The seat is for a wheelchair, and the buyer has not asked for one.
 */
export interface WheelchairSeatError extends BaseError {
  code: "wheelchair_seat";
  seat: SeatName;
}

/**
 * The hold does not exist, or belongs to another buyer.
 */
export interface SeatHoldNotFoundError extends BaseError {
  code: "seat_hold_not_found";
  id: string;
}

/**
 * The hold has expired, or was released, replaced or ordered.
 */
export interface SeatHoldEndedError extends BaseError {
  code: "seat_hold_ended";
  id: string;
}

/**
 * The performance has no such price.
 */
export interface TicketPriceNotFoundError extends BaseError {
  code: "ticket_price_not_found";
  category: string;
  priceType: string;
}

/**
 * The price is not sold through this channel.
 */
export interface TicketPriceNotOfferedError extends BaseError {
  code: "ticket_price_not_offered";
  category: string;
  channel: SalesChannel;
  priceType: string;
}

/**
 * A discount is more than `most`, which is what other discounts leave of its tickets'
 * prices. The hold stays open.
 */
export interface DiscountTooLargeError extends BaseError {
  code: "discount_too_large";
  discount: string;
  most: string;
}

/**
 * The total is not what the buyer expected. The hold stays open.
 */
export interface TicketPriceChangedError extends BaseError {
  code: "ticket_price_changed";
  total: string;
}

/**
 * The order would take the buyer past the performance's limit.
 */
export interface TicketLimitReachedError extends BaseError {
  code: "ticket_limit_reached";
  bought: number;
  most: number;
}

/**
 * There is no such order, or it is another buyer's.
 */
export interface TicketOrderNotFoundError extends BaseError {
  code: "ticket_order_not_found";
  id: string;
}

/**
 * The order is paid, so only staff can cancel its tickets.
 */
export interface TicketOrderPaidError extends BaseError {
  code: "ticket_order_paid";
  id: string;
}

/**
 * The order is not paid, so it has no ticket to refund or to check in.
 */
export interface TicketOrderNotPaidError extends BaseError {
  code: "ticket_order_not_paid";
  id: string;
}

/**
 * No ticket has this id.
 */
export interface TicketNotFoundError extends BaseError {
  code: "ticket_not_found";
}

/**
 * The ticket is for another performance, which is `performance`.
 */
export interface WrongPerformanceError extends BaseError {
  code: "wrong_performance";
  performance: string;
}

/**
 * Staff have cancelled the ticket.
 */
export interface TicketCancelledError extends BaseError {
  code: "ticket_cancelled";
  order: string;
}

/**
 * The ticket has been checked in.
 */
export interface TicketAlreadyCheckedInError extends BaseError {
  code: "ticket_already_checked_in";
  checkedInAt: Date;
  gate: string | null;
}

/**
 * The book has no such payment.
 */
export interface TicketPaymentNotFoundError extends BaseError {
  code: "ticket_payment_not_found";
  id: string;
}

/**
 * The network has not been added to the book.
 */
export interface NetworkNotFoundError extends BaseError {
  code: "network_not_found";
  network: string;
}

/**
 * The wallet has not been added to the network.
 */
export interface WalletNotFoundError extends BaseError {
  code: "wallet_not_found";
  network: string;
  wallet: string;
}

/**
 * Another network of the book is the same chain and has this wallet. Both would hand out
 * the same nonces, and one payment could confirm two intents.
 */
export interface WalletInUseError extends BaseError {
  code: "wallet_in_use";
  network: string;
  wallet: string;
}

/**
 * The next nonce can only go below all that the book has handed out, and not at all once
 * one of those has landed.
 */
export interface NonceNotLowerableError extends BaseError {
  code: "nonce_not_lowerable";
  below: number;
}

/**
 * The book has no such intent.
 */
export interface IntentNotFoundError extends BaseError {
  code: "intent_not_found";
  id: string;
}

/**
 * The intent has ended or waits for an operator, so it cannot be sped up, cancelled or
 * sent to review.
 */
export interface IntentNotActiveError extends BaseError {
  code: "intent_not_active";
  standing: IntentStatus;
}

/**
 * Only a final revert or cancellation, a proven expiry or a withdrawal allows a new
 * attempt.
 */
export interface RetryNotSafeError extends BaseError {
  code: "retry_not_safe";
  standing: IntentStatus;
}

/**
 * The intent has used all of its attempts, or its attempt all of its candidates.
 */
export interface IntentExhaustedError extends BaseError {
  code: "intent_exhausted";
  limit: number;
}

/**
 * Signing a Solana transaction again would be a second payment.
 */
export interface NotReplaceableError extends BaseError {
  code: "not_replaceable";
}

/**
 * A replacement needs a higher fee than is approved. Give a `max_fee` of at least
 * `needed`.
 */
export interface FeeCapReachedError extends BaseError {
  code: "fee_cap_reached";
  maxFee: string;
  needed: string;
}

/**
 * Only an intent that needs review can be resolved.
 */
export interface IntentNotInReviewError extends BaseError {
  code: "intent_not_in_review";
  standing: IntentStatus;
}

/**
 * The network has not been given a treasury.
 */
export interface TreasuryNotFoundError extends BaseError {
  code: "treasury_not_found";
  network: string;
}

/**
 * The treasury is still starting, or is paused.
 */
export interface TreasuryNotActiveError extends BaseError {
  code: "treasury_not_active";
  network: string;
  standing: TreasuryStatus;
}

/**
 * A deposit address needs at least one treasury that has started and is not paused.
 */
export interface NoActiveTreasuryError extends BaseError {
  code: "no_active_treasury";
}

/**
 * The token has not been added to the network's treasury.
 */
export interface TokenNotFoundError extends BaseError {
  code: "token_not_found";
  network: string;
  token: string;
}

/**
 * The book has no such deposit account.
 */
export interface DepositAccountNotFoundError extends BaseError {
  code: "deposit_account_not_found";
  account: string;
}

/**
 * The deposit account was deleted, which cannot be undone.
 */
export interface DepositAccountDeletedError extends BaseError {
  code: "deposit_account_deleted";
  account: string;
}

/**
 * A network's factory derives an address for the account that differs from the caller's or
 * from another network's.
 */
export interface AddressMismatchError extends BaseError {
  code: "address_mismatch";
  address: string;
  expected: string;
  network: string;
}

/**
 * Coins sent to the hot wallet, the settlement address or a known contract, or native coin
 * sent to a deposit address, would be credited to nobody.
 */
export interface OwnAddressError extends BaseError {
  code: "own_address";
  address: string;
}

/**
 * The book has no such deposit.
 */
export interface DepositNotFoundError extends BaseError {
  code: "deposit_not_found";
  id: string;
}

/**
 * Only a parked deposit can be resolved.
 */
export interface DepositNotParkedError extends BaseError {
  code: "deposit_not_parked";
  standing: DepositStatus;
}

/**
 * The deposit's token or address is still unknown, or it is too large. It can be
 * dismissed.
 */
export interface DepositNotCreditableError extends BaseError {
  code: "deposit_not_creditable";
  reason: ParkReason;
}

/**
 * The book has no such notice.
 */
export interface DepositNoticeNotFoundError extends BaseError {
  code: "deposit_notice_not_found";
  id: string;
}

/**
 * Too many notices wait for their receipts. The scan finds deposits without them.
 */
export interface TooManyNoticesError extends BaseError {
  code: "too_many_notices";
  limit: number;
}

/**
 * The address cannot be swept now.
 */
export interface NotCollectableError extends BaseError {
  code: "not_collectable";
  reason: string;
}

/**
 * According to the ledger, the settlement address has too little left once open jobs have
 * taken their share.
 */
export interface InsufficientCoinsError extends BaseError {
  code: "insufficient_coins";
  available: string;
  needed: string;
}

/**
 * The book has no such job.
 */
export interface TreasuryJobNotFoundError extends BaseError {
  code: "treasury_job_not_found";
  id: string;
}

/**
 * Only a failed job can be retried, an open one cancelled, and one in review resolved.
 */
export interface WrongJobStatusError extends BaseError {
  code: "wrong_job_status";
  standing: TreasuryJobStatus;
}

/**
 * The intent belongs to a treasury's job. Use `retry_job`.
 */
export interface IntentOfJobError extends BaseError {
  code: "intent_of_job";
  job: string;
}

/**
 * The book has no such reconciliation.
 */
export interface TreasuryReportNotFoundError extends BaseError {
  code: "treasury_report_not_found";
  id: string;
}

/**
 * The book never gave a read with this id.
 */
export interface ChainReadNotFoundError extends BaseError {
  code: "chain_read_not_found";
  id: string;
}

/** Every error. The packages export it as HoldbookError. */
export type AnyError =
  | InvalidInputError
  | UnknownFieldError
  | KeyReusedError
  | AlreadyExistsError
  | AlreadyEndedError
  | ReportNotAppliedError
  | ReplyTooLargeError
  | ReplayTooLargeError
  | ReadOnlyError
  | NoTransactionError
  | WrongDatabaseError
  | StandaloneOperationError
  | InvalidExportError
  | ConsumerNotFoundError
  | ConsumerInterventionNotFoundError
  | EventNotFoundError
  | EventNotWaitingError
  | InternalError
  | StorageFailedError
  | OutcomeUnknownError
  | LockTimeoutError
  | ClockSkewError
  | SchemaMissingError
  | MigrationNeededError
  | BookNotFoundError
  | BookExistsError
  | BookUnsupportedError
  | BookClosedError
  | RecordDamagedError
  | CurrencyNotFoundError
  | AccountNotFoundError
  | AccountFrozenError
  | AccountClosedError
  | AccountNotEmptyError
  | AccountInUseError
  | AccountControlledError
  | CurrencyMismatchError
  | InsufficientFundsError
  | MaxBalanceExceededError
  | BalanceOverflowError
  | PeriodClosedError
  | PeriodNotOverError
  | TransactionNotFoundError
  | TransactionKeyNotFoundError
  | NotRefundableError
  | RefundExceedsOriginalError
  | HoldNotFoundError
  | HoldControlledError
  | HoldAlreadyCapturedError
  | HoldAlreadyReleasedError
  | HoldExpiredError
  | CaptureExceedsHoldError
  | HoldBelowCapturedError
  | DeadlinePassedError
  | DeadlineNotLaterError
  | PeerNotFoundError
  | PaymentNotParkedError
  | MessageMisaddressedError
  | MessageUnexpectedError
  | MarketNotFoundError
  | MatchLinkNotFoundError
  | MatchLinkExpiredError
  | MatchLinkUsedError
  | TooManyMatchOrdersError
  | MatchBuyerPausedError
  | MatchOfferNotFoundError
  | MatchOrderNotFoundError
  | MatchOrderNotMatchedError
  | MatchOrderPaidError
  | MatchClaimLostError
  | LpRequestNotFoundError
  | LpCancelNotDueError
  | LegNotFoundError
  | LegNotPaidError
  | LegInReviewError
  | LegNotInReviewError
  | LegEndedError
  | LegNotCoveredError
  | InvalidPlanError
  | VenueNotFoundError
  | PerformanceNotFoundError
  | PerformanceClosedError
  | SeatBlockNotFoundError
  | SeatNotFoundError
  | OptionsRequiredError
  | BuyerBlockedError
  | NotAdmittedError
  | WrongSeatChoiceError
  | TooManySeatsError
  | NoSeatsTogetherError
  | SeatsTakenError
  | SeatsKeptTooLongError
  | NotEnoughPlacesError
  | WheelchairSeatError
  | SeatHoldNotFoundError
  | SeatHoldEndedError
  | TicketPriceNotFoundError
  | TicketPriceNotOfferedError
  | DiscountTooLargeError
  | TicketPriceChangedError
  | TicketLimitReachedError
  | TicketOrderNotFoundError
  | TicketOrderPaidError
  | TicketOrderNotPaidError
  | TicketNotFoundError
  | WrongPerformanceError
  | TicketCancelledError
  | TicketAlreadyCheckedInError
  | TicketPaymentNotFoundError
  | NetworkNotFoundError
  | WalletNotFoundError
  | WalletInUseError
  | NonceNotLowerableError
  | IntentNotFoundError
  | IntentNotActiveError
  | RetryNotSafeError
  | IntentExhaustedError
  | NotReplaceableError
  | FeeCapReachedError
  | IntentNotInReviewError
  | TreasuryNotFoundError
  | TreasuryNotActiveError
  | NoActiveTreasuryError
  | TokenNotFoundError
  | DepositAccountNotFoundError
  | DepositAccountDeletedError
  | AddressMismatchError
  | OwnAddressError
  | DepositNotFoundError
  | DepositNotParkedError
  | DepositNotCreditableError
  | DepositNoticeNotFoundError
  | TooManyNoticesError
  | NotCollectableError
  | InsufficientCoinsError
  | TreasuryJobNotFoundError
  | WrongJobStatusError
  | IntentOfJobError
  | TreasuryReportNotFoundError
  | ChainReadNotFoundError;
