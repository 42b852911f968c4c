// Generated from the core's operation table by `make generate`. Do not edit.

/** A decimal string, a bigint or a safe integer. Any other number is refused. */
export type Amount = string | bigint | number;

/**
 * A book's identity and extent.
 */
export interface About {
  /**
   * The name that it was first given. Its ids come from that, and other books know it by
   * that, even after an import under another name.
   */
  origin: string;
  /**
   * The last position in its order. No event is later.
   */
  position: number;
}

/**
 * An account as it stands now.
 */
export interface Account {
  /**
   * Whether `available` may go below zero.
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
   * What its open holds reserve.
   */
  held: string;
  /**
   * The id that it was opened with.
   */
  id: string;
  /**
   * The caller's own notes.
   */
  metadata: {
    [k: string]: string;
  };
  /**
   * Whose it is.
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
 * Whether an account can be used.
 *
 * - `active`: In use.
 * - `frozen`: It starts nothing new, in or out, but its holds and pending payments can still end.
 * - `closed`: Empty, with nothing open.
 */
export type AccountStatus = "active" | "frozen" | "closed";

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
   * The two balances less `in_flight`: what nothing explains.
   */
  difference: string;
  /**
   * What either has paid and the other has yet to credit.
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
 * Where one bank stands with its peers, at one moment.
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
   * The payments that it has not finished with.
   */
  open: OpenPayment[];
}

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
 * One account's share of a transaction. It never changes.
 */
export interface Entry {
  /**
   * The account.
   */
  account: string;
  /**
   * What the account gained, or if negative, lost.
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
   * Its place among the account's entries, from 1.
   */
  number: number;
}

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
 * - `account.opened`: An account was opened.
 * - `account.frozen`: An account was frozen, or a forced transfer reopened a closed one as frozen.
 * - `account.unfrozen`: A frozen account became active.
 * - `account.closed`: An account was closed.
 * - `transaction.posted`: Money moved within the book.
 * - `transaction.pending`: A payment to or from a peer began.
 * - `transaction.settled`: A payment to or from a peer moved its money.
 * - `transaction.reversed`: A payment to or from a peer ended without moving money.
 * - `hold.placed`: A hold was placed.
 * - `hold.extended`: A hold's deadline moved later.
 * - `hold.partly_captured`: A part of a hold was captured, and the rest stays held.
 * - `hold.captured`: A hold ended in a capture.
 * - `hold.released`: A hold was cancelled.
 * - `hold.expired`: A hold was released by its deadline.
 */
export type EventType =
  | "account.opened"
  | "account.frozen"
  | "account.unfrozen"
  | "account.closed"
  | "transaction.posted"
  | "transaction.pending"
  | "transaction.settled"
  | "transaction.reversed"
  | "hold.placed"
  | "hold.extended"
  | "hold.partly_captured"
  | "hold.captured"
  | "hold.released"
  | "hold.expired";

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
 * A hold as it stands now.
 */
export interface Hold {
  /**
   * Who asked for it.
   */
  actor: string | null;
  /**
   * What it reserved at first.
   */
  amount: string;
  /**
   * How much has been captured.
   */
  captured: string;
  /**
   * What alone can end it, if callers cannot.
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
   * When its captures count for the business, if the caller said.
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
   * The caller's own word for what it is.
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
   * Whether it was already as this call asked.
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
 * - `released`: It was let go. Parts of it may have been captured before.
 */
export type HoldStatus = "open" | "captured" | "released";

/**
 * An event of the ledger. Its `id` is that of the account, transaction or hold it names.
 *
 * - `account.opened`: An account was opened.
 * - `account.frozen`: An account was frozen, or a forced transfer reopened a closed one as frozen.
 * - `account.unfrozen`: A frozen account became active.
 * - `account.closed`: An account was closed.
 * - `transaction.posted`: Money moved within the book.
 * - `transaction.pending`: A payment to or from a peer began.
 * - `transaction.settled`: A payment to or from a peer moved its money.
 * - `transaction.reversed`: A payment to or from a peer ended without moving money.
 * - `hold.placed`: A hold was placed.
 * - `hold.extended`: A hold's deadline moved later.
 * - `hold.partly_captured`: A part of a hold was captured, and the rest stays held.
 * - `hold.captured`: A hold ended in a capture.
 * - `hold.released`: A hold was cancelled.
 * - `hold.expired`: A hold was released by its deadline.
 */
export type LedgerEvent =
  | "account.opened"
  | "account.frozen"
  | "account.unfrozen"
  | "account.closed"
  | "transaction.posted"
  | "transaction.pending"
  | "transaction.settled"
  | "transaction.reversed"
  | "hold.placed"
  | "hold.extended"
  | "hold.partly_captured"
  | "hold.captured"
  | "hold.released"
  | "hold.expired";

/**
 * One account's share of a transaction with many.
 */
export interface Leg {
  /**
   * The account.
   */
  account: string;
  /**
   * What it gains, or if negative, loses.
   */
  amount: Amount;
}

/**
 * A message between two banks. Carry it unchanged, by any means, to the `receive` of its
 * `recipient`. It may be lost, repeated or late. A book believes what it is given, so the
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
 * - `offer`: From the payer: will you take this?
 * - `accept`: From the payee: yes, and I will wait for your decision.
 * - `refuse`: From the payee: no.
 * - `settle`: From the payer: it is paid.
 * - `cancel`: From the payer: it is off.
 * - `acknowledge`: From the payee: I have heard your decision.
 */
export type MessageType = "offer" | "accept" | "refuse" | "settle" | "cancel" | "acknowledge";

/**
 * A payment that is pending, or whose decision has not been acknowledged.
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
   * How it stands in this book.
   */
  status: TransactionStatus;
  /**
   * Whether this bank pays or is paid.
   */
  type: TransactionType;
}

/**
 * A settlement account.
 */
export interface PeerBalance {
  /**
   * What this bank owes the other, or if negative, is owed.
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
 * What came of a message.
 */
export interface Received {
  /**
   * The answer, to be carried back. It may be lost like any other message.
   */
  reply: Message | null;
  /**
   * This book's transaction for the payment, as it stands now.
   */
  transaction: Transaction;
}

/**
 * How some banks' books agree.
 */
export interface Reconciliation {
  /**
   * Whether every pair has a difference of zero.
   */
  ok: boolean;
  /**
   * How many payments some bank has not finished with.
   */
  open: number;
  /**
   * Each two banks that share a currency.
   */
  pairs: BankPair[];
}

/**
 * What a redaction covered.
 */
export interface Redacted {
  /**
   * How many accounts they have.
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
 * - `cancelled`: A caller, or the hold's controller, asked.
 * - `expired`: Its deadline came.
 */
export type ReleaseReason = "cancelled" | "expired";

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
 * - `peer_not_found`: The paid bank has no settlement account in use for the payer and the currency.
 * - `account_not_found`: The paid bank has no such account.
 * - `account_frozen`: The account to be paid is frozen.
 * - `account_closed`: The account to be paid is closed.
 * - `currency_mismatch`: The account to be paid keeps another currency.
 * - `amount_unfit`: The amount has too many decimals for the paid bank, or is too large for it.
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
 * One entry of an account, with what its transaction says about it.
 */
export interface StatementLine {
  /**
   * What the account gained, or if negative, lost.
   */
  amount: string;
  /**
   * When the money moved.
   */
  at: Date;
  /**
   * The account's balance after it.
   */
  balance: string;
  /**
   * The account on the other side, here or at `peer`, if there is just one.
   */
  counterparty: string | null;
  /**
   * When the transaction counts for the business.
   */
  effectiveAt: Date;
  /**
   * The caller's own word for the transaction.
   */
  kind: string | null;
  /**
   * Its place among the account's entries, from 1.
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
 * A transaction as it stands now.
 */
export interface Transaction {
  /**
   * Who asked for it.
   */
  actor: string | null;
  /**
   * What goes from `source` to `destination`.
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
   * The account that is paid, which for `out` is the peer's.
   */
  destination: string | null;
  /**
   * When it counts for the business: `created_at`, unless the caller said otherwise.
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
   * Whether an operator forced it.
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
   * The key of the command that made it. A plain capture and a payment from a peer have none.
   */
  key: string | null;
  /**
   * The caller's own word for what it is.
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
   * How much of `amount` has been refunded.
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
   * The account that pays, which for `in` is the peer's. A post of over two legs has none.
   */
  source: string | null;
  /**
   * How far it has come.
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
 * How far a transaction has come. Only `pending` ever changes.
 *
 * - `pending`: A payment between banks that this book has not yet ended. It has no entries.
 * - `posted`: An internal transaction. Its money has moved.
 * - `settled`: A payment between banks whose money has moved.
 * - `reversed`: A payment between banks that ended without entries.
 */
export type TransactionStatus = "pending" | "posted" | "settled" | "reversed";

/**
 * Whether a transaction involves another bank.
 *
 * - `internal`: Between accounts of this book.
 * - `out`: A payment to a peer.
 * - `in`: A payment from a peer.
 */
export type TransactionType = "internal" | "out" | "in";

/**
 * The sums of all accounts.
 */
export interface TrialBalance {
  /**
   * Whether debits equal credits in every currency.
   */
  balanced: boolean;
  /**
   * A line for each currency that has accounts, by code.
   */
  currencies: TrialBalanceLine[];
}

/**
 * The sums of one currency's accounts.
 */
export interface TrialBalanceLine {
  /**
   * How many accounts keep it.
   */
  accounts: number;
  /**
   * The sum of the balances above zero.
   */
  credits: string;
  /**
   * The currency.
   */
  currency: string;
  /**
   * The sum of the balances below zero, as a positive amount.
   */
  debits: string;
  /**
   * What open holds reserve.
   */
  held: string;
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
   * The record as stored, in JSON. It is for people: a later release may store it otherwise.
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
 * The id of whatever this key makes, whether or not it has been used yet.
 */
export interface IdForInput {
  /**
   * The key of a command.
   */
  key: string;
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
   * The most events to give, up to 1,000. 500 unless given.
   */
  limit?: number | null | undefined;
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
   * The most events to give, up to 1,000. 500 unless given.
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
}

/**
 * The stored versions of whatever has this id or key, newest first, for an operator to read.
 */
export interface HistoryInput {
  /**
   * An id that the book gave, the id of an account or the like, or a key.
   */
  id: string;
  /**
   * The `next` of the page before.
   */
  after?: number | null | undefined;
  /**
   * The most versions to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * A piece of the book's export. The pieces, joined, are the book as of the first call: its
 * records, keys, events and history.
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
   * Its name, such as `KRW`.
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
   * The `next` of the page before.
   */
  after?: string | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Opens an empty account. Opening it again in the same way gives it as it stands now.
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
   * Whose it is. Accounts can be listed and redacted by owner.
   */
  owner?: string | null | undefined;
  /**
   * Lets it go below zero, as the account through which money enters the book must.
   */
  allowNegative?: boolean | null | undefined;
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
 * Closes an account that has a zero balance and nothing open. Its history stays, and so does
 * its id.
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
   * The `next` of the page before.
   */
  after?: string | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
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
   * Turns the order round.
   */
  newestFirst?: boolean | null | undefined;
  /**
   * The `next` of the page before.
   */
  after?: number | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * An account's balance once everything up to and including a time had been posted. This goes
 * by the book's own time, not by `effective_at`.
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
}

/**
 * Removes the metadata of an owner's accounts, and the metadata, actor and reason of every
 * hold and transaction that names one, from the records and from the log. Amounts, ids, keys
 * and replays stay as they were. A long history takes several commits, and a call that was cut
 * short goes on where it stopped.
 */
export interface LedgerRedactInput {
  /**
   * The owner.
   */
  owner: string;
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
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own word for what this is, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * When it counts for the business. Balances follow the book's own time.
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
   * For tracing. It is no key, and a retry may bring another.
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
   * 2 to 1,000 legs that sum to zero in each currency. An account may have several, all
   * with the same sign.
   */
  legs: Leg[];
  /**
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own word for what this is, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * When it counts for the business. Balances follow the book's own time.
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
   * For tracing. It is no key, and a retry may bring another.
   */
  correlationId?: string | null | undefined;
}

/**
 * Gives back a caller's own internal transaction in a new, linked one: all that is left of
 * it, unless a part is named. The usual checks on status and funds apply.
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
   * The part to give back, for an original with two legs.
   */
  amount?: Amount | null | undefined;
  /**
   * The parts to give back, for an original with more. Each has the opposite sign.
   */
  legs?: Leg[] | null | undefined;
  /**
   * Why, in free text.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own word for what this is, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * When it counts for the business. Balances follow the book's own time.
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
   * For tracing. It is no key, and a retry may bring another.
   */
  correlationId?: string | null | undefined;
}

/**
 * Posts what has already happened, such as a chargeback, even to a frozen or empty account.
 * A closed account is reopened as frozen, for an operator to look at.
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
   * The caller's own word for what this is, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * When it counts for the business. Balances follow the book's own time.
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
   * For tracing. It is no key, and a retry may bring another.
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
 * The transaction that a key made. A key that is unused, or was refused, has none.
 */
export interface LedgerTransactionByKeyInput {
  /**
   * The key of the command.
   */
  key: string;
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
   * The `next` of the page before.
   */
  after?: string | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * The payments to and from peers that are pending, oldest first.
 */
export interface LedgerPendingTransactionsInput {
  /**
   * The `next` of the page before.
   */
  after?: string | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Reserves an amount for a destination. It writes no entry: it lowers what is available until
 * it is captured or released. Its captures carry its kind, notes and reason.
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
   * The caller's own word for what this is, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * When it counts for the business. Balances follow the book's own time.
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
   * For tracing. It is no key, and a retry may bring another.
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
}

/**
 * Pays a part of a hold to its destination.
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
   * The `next` of the page before.
   */
  after?: string | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Opens the account that stands for another bank in one currency. Its balance is what this
 * bank owes that one, and may be negative. Opening it again in the same way changes nothing.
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
 * Starts a payment to an account at another bank: a pending `out` transaction, with its
 * amount held. Carry `messages` to the peer to end it. The same key shows how it stands.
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
   * Why, in free text. It stays in this book.
   */
  reason?: string | null | undefined;
  /**
   * The caller's own word for what this is, such as `fee` or `payout`.
   */
  kind?: string | null | undefined;
  /**
   * When it counts for the business. Balances follow the book's own time.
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
   * For tracing. It is no key, and a retry may bring another.
   */
  correlationId?: string | null | undefined;
}

/**
 * What this bank is waiting to have answered, oldest first: an offer for each pending payment
 * to a peer, and each decision that has not been acknowledged. Keep sending them until they
 * are gone from this list.
 */
export interface LedgerMessagesInput {
  /**
   * Only those for this bank.
   */
  peer?: string | null | undefined;
  /**
   * The `next` of the page before.
   */
  after?: string | null | undefined;
  /**
   * The most to give, up to 1,000. 100 unless given.
   */
  limit?: number | null | undefined;
}

/**
 * Takes in a message from another bank. It needs no key: a repeated or late message changes
 * nothing, and is answered again.
 */
export interface LedgerReceiveInput {
  /**
   * The message, as the other book gave it.
   */
  message: Message;
}

/**
 * Compares banks' books: each two settlement accounts must cancel out, but for the money in
 * flight between them. Take the positions while no message is being received, or a payment
 * that moves between two of the reads shows as a difference.
 */
export interface LedgerReconcileInput {
  /**
   * The `position` of each bank. A peer that is left out is not checked.
   */
  positions: BankPosition[];
}

/**
 * A field is missing, malformed or past its limit.
 */
export interface InvalidInputDetails {
  code: "invalid_input";
  field: string;
  problem: string;
}

/**
 * The request has a field that its operation does not.
 */
export interface UnknownFieldDetails {
  code: "unknown_field";
  field: string;
}

/**
 * The key was used for another request. `fields` names what differs.
 */
export interface KeyReusedDetails {
  code: "key_reused";
  fields: string[];
  key: string;
}

/**
 * The id is taken by something that was defined differently. `fields` names what differs.
 */
export interface AlreadyExistsDetails {
  code: "already_exists";
  fields: string[];
  id: string;
  kind: string;
}

/**
 * The book was opened read-only, and the operation would change it.
 */
export interface ReadOnlyDetails {
  code: "read_only";
}

/**
 * An export cannot be read. Nothing was imported.
 */
export interface InvalidExportDetails {
  code: "invalid_export";
  line: number;
  problem: string;
}

/**
 * Holdbook met a fault of its own. Sending the same key again is safe. Please report it.
 */
export interface InternalDetails {
  code: "internal";
  detail: string;
}

/**
 * The database failed or could not be reached. The command took no effect.
 */
export interface StorageFailedDetails {
  code: "storage_failed";
  detail: string;
}

/**
 * The commit may or may not have happened. Send the same key again to find out.
 */
export interface OutcomeUnknownDetails {
  code: "outcome_unknown";
  detail: string;
}

/**
 * Another writer kept the book's lock for too long. The command took no effect.
 */
export interface LockTimeoutDetails {
  code: "lock_timeout";
  waitedMs: number;
}

/**
 * The database lacks Holdbook's tables, and the book was opened without leave to make them.
 */
export interface SchemaMissingDetails {
  code: "schema_missing";
}

/**
 * The database has no book of this name, and it was opened read-only.
 */
export interface BookNotFoundDetails {
  code: "book_not_found";
  book: string;
}

/**
 * An import needs a name that the database does not have yet.
 */
export interface BookExistsDetails {
  code: "book_exists";
  book: string;
}

/**
 * The book has a newer format or a kind of record that this build lacks. It is untouched.
 */
export interface BookUnsupportedDetails {
  code: "book_unsupported";
  book: string;
  problem: string;
}

/**
 * The book was closed before the call.
 */
export interface BookClosedDetails {
  code: "book_closed";
}

/**
 * A stored record is missing or unreadable: something else has written to the tables.
 */
export interface RecordDamagedDetails {
  code: "record_damaged";
  problem: string;
  record: string;
}

/**
 * The currency has not been added to the book.
 */
export interface CurrencyNotFoundDetails {
  code: "currency_not_found";
  currency: string;
}

/**
 * The book has no such account.
 */
export interface AccountNotFoundDetails {
  code: "account_not_found";
  account: string;
}

/**
 * The account is frozen, so it can start nothing new.
 */
export interface AccountFrozenDetails {
  code: "account_frozen";
  account: string;
}

/**
 * The account is closed.
 */
export interface AccountClosedDetails {
  code: "account_closed";
  account: string;
}

/**
 * Only an account with a zero balance can be closed.
 */
export interface AccountNotEmptyDetails {
  code: "account_not_empty";
  account: string;
  balance: string;
}

/**
 * An account cannot be closed while a hold or a pending transaction names it.
 */
export interface AccountInUseDetails {
  code: "account_in_use";
  account: string;
  open: number;
}

/**
 * The two accounts keep different currencies. An exchange is a `post` with four legs.
 */
export interface CurrencyMismatchDetails {
  code: "currency_mismatch";
  account: string;
  currency: string;
  expected: string;
}

/**
 * The amount is more than the account has available.
 */
export interface InsufficientFundsDetails {
  code: "insufficient_funds";
  account: string;
  available: string;
  needed: string;
}

/**
 * The amount would take the account's balance past 128 bits of minor units.
 */
export interface BalanceOverflowDetails {
  code: "balance_overflow";
  account: string;
}

/**
 * The book has no such transaction.
 */
export interface TransactionNotFoundDetails {
  code: "transaction_not_found";
  id: string;
}

/**
 * Only a caller's own internal transaction can be refunded, and a refund cannot be.
 */
export interface NotRefundableDetails {
  code: "not_refundable";
  id: string;
}

/**
 * The refund would give back more than the original moved.
 */
export interface RefundExceedsOriginalDetails {
  code: "refund_exceeds_original";
  account: string;
  id: string;
  remaining: string;
}

/**
 * The book has no such hold.
 */
export interface HoldNotFoundDetails {
  code: "hold_not_found";
  id: string;
}

/**
 * The hold belongs to a machine or to a payment between banks, and only that can end it.
 */
export interface HoldControlledDetails {
  code: "hold_controlled";
  controller: string;
  id: string;
}

/**
 * The hold has been captured.
 */
export interface HoldAlreadyCapturedDetails {
  code: "hold_already_captured";
  id: string;
}

/**
 * The hold has been released by a caller.
 */
export interface HoldAlreadyReleasedDetails {
  code: "hold_already_released";
  id: string;
}

/**
 * The hold was released by its deadline.
 */
export interface HoldExpiredDetails {
  code: "hold_expired";
  id: string;
}

/**
 * The amount is more than the hold has left.
 */
export interface CaptureExceedsHoldDetails {
  code: "capture_exceeds_hold";
  id: string;
  remaining: string;
}

/**
 * The deadline is not in the future by the book's time.
 */
export interface DeadlinePassedDetails {
  code: "deadline_passed";
  expiresAt: Date;
  now: Date;
}

/**
 * A deadline only moves later, and a hold without one cannot be given one.
 */
export interface DeadlineNotLaterDetails {
  code: "deadline_not_later";
  expiresAt: Date | null;
  id: string;
}

/**
 * The book has no settlement account for this peer in this currency.
 */
export interface PeerNotFoundDetails {
  code: "peer_not_found";
  currency: string;
  peer: string;
}

/**
 * The message is addressed to another book.
 */
export interface MessageMisaddressedDetails {
  code: "message_misaddressed";
  book: string;
  recipient: string;
}

/**
 * The message contradicts this book's record of the payment. No loss, delay or repeat
 * causes that: the message was altered, or one of the books lost commits.
 */
export interface MessageUnexpectedDetails {
  code: "message_unexpected";
  id: string;
  problem: string;
}

/** The code of each error, with its own fields. */
export type ErrorDetails =
  | InvalidInputDetails
  | UnknownFieldDetails
  | KeyReusedDetails
  | AlreadyExistsDetails
  | ReadOnlyDetails
  | InvalidExportDetails
  | InternalDetails
  | StorageFailedDetails
  | OutcomeUnknownDetails
  | LockTimeoutDetails
  | SchemaMissingDetails
  | BookNotFoundDetails
  | BookExistsDetails
  | BookUnsupportedDetails
  | BookClosedDetails
  | RecordDamagedDetails
  | CurrencyNotFoundDetails
  | AccountNotFoundDetails
  | AccountFrozenDetails
  | AccountClosedDetails
  | AccountNotEmptyDetails
  | AccountInUseDetails
  | CurrencyMismatchDetails
  | InsufficientFundsDetails
  | BalanceOverflowDetails
  | TransactionNotFoundDetails
  | NotRefundableDetails
  | RefundExceedsOriginalDetails
  | HoldNotFoundDetails
  | HoldControlledDetails
  | HoldAlreadyCapturedDetails
  | HoldAlreadyReleasedDetails
  | HoldExpiredDetails
  | CaptureExceedsHoldDetails
  | DeadlinePassedDetails
  | DeadlineNotLaterDetails
  | PeerNotFoundDetails
  | MessageMisaddressedDetails
  | MessageUnexpectedDetails;
