// Generated from the core's operation table by `make generate`. Do not edit.

import type { Command, KeyOptional } from "../command.js";
import type * as values from "./values.js";

export interface BookMethods {
  readonly ledger: LedgerMethods;
  readonly matching: MatchingMethods;
  readonly ticketing: TicketingMethods;
  readonly chain: ChainMethods;
  /**
   * The book's original name and its current position.
   */
  about(): Promise<values.About>;
  /**
   * Settles everything that is due, however long that takes, and gives the book's time.
   */
  advance(): Promise<Date>;
  /**
   * The next deadline, if there is one. A host with timers can call `advance` then, so that
   * events are emitted promptly. Correctness does not depend on it. While many deadlines are due
   * at once, it is in the past.
   */
  nextDeadline(): Promise<Date | null>;
  /**
   * The id of whatever this key makes, whether or not it has been used yet.
   */
  idFor(input: values.IdForInput | values.IdForInput["key"]): Promise<string>;
  /**
   * Committed events, oldest first.
   */
  events(input?: values.EventsInput): Promise<values.EventPage>;
  /**
   * The oldest events that a consumer has not acknowledged. They come again until it does.
   */
  unacknowledged(
    input: values.UnacknowledgedInput | values.UnacknowledgedInput["consumer"],
  ): Promise<values.Event[]>;
  /**
   * Says that a consumer is done with every event up to a position. An earlier position than
   * before changes nothing.
   */
  acknowledge(input: values.AcknowledgeInput): Promise<values.Consumer>;
  /**
   * One round of a worker: the events to handle, and how long to sleep afterwards. Like every
   * call, it first settles some of what is due.
   *
   * Handle the events, acknowledge the last one, sleep, and ask again. If handling them fails,
   * ask with `poll` alone and sleep for as long as that says, so that deadlines are still met.
   */
  nextWork(input: values.NextWorkInput | values.NextWorkInput["poll"]): Promise<values.WorkerRound>;
  /**
   * Takes a consumer's lease for a worker, or renews it. While another worker has it, nothing
   * changes, and the reply names that one. `next_work` says when to call this.
   */
  claimConsumer(input: values.ClaimConsumerInput): Promise<values.Consumer>;
  /**
   * Gives up a consumer's lease, so that another worker need not wait for it to lapse. If the
   * worker does not have it, nothing changes.
   */
  releaseConsumer(input: values.ReleaseConsumerInput): Promise<values.Consumer>;
  /**
   * Records that a consumer's handler failed, for `consumers` to show. An attempt that has been
   * reported, or one at events that have been acknowledged since, changes nothing.
   */
  reportConsumerError(input: values.ReportConsumerErrorInput): Promise<values.Consumer>;
  /**
   * Each consumer, by name, with its position, its lag and its last error.
   */
  consumers(input?: values.ConsumersInput): Promise<values.ConsumerStatusPage>;
  /**
   * Has a consumer get the events after a position again, those that it has skipped included. It
   * is safe while a worker runs.
   */
  rewindConsumer(input: values.RewindConsumerInput): Promise<values.ConsumerIntervention>;
  /**
   * Leaves one event out of what a consumer gets, as when its handler always fails on that. It
   * still gets the events before and after, and other consumers get them all.
   */
  skipEvent(input: values.SkipEventInput): Promise<values.ConsumerIntervention>;
  /**
   * A rewind or a skip, as the events `consumer.rewound` and `consumer.skipped` name it.
   */
  consumerIntervention(
    input: values.ConsumerInterventionInput | values.ConsumerInterventionInput["id"],
  ): Promise<values.ConsumerIntervention>;
  /**
   * The stored versions of whatever has this id or key, newest first, for an operator to read.
   */
  history(input: values.HistoryInput | values.HistoryInput["id"]): Promise<values.VersionPage>;
  /**
   * Recomputes every invariant from the stored records, and names what is off. It reads one
   * snapshot, so writers can go on meanwhile.
   */
  audit(): Promise<values.AuditReport>;
  /**
   * A piece of the book's export. The pieces, joined, are the book at one moment: its records,
   * keys, events and history. That moment is the first call. On a read-only handle it can be a
   * later one.
   */
  exportPage(input?: values.ExportPageInput): Promise<values.ExportPage>;
}

export interface LedgerMethods {
  /**
   * Adds a currency. Adding it again with the same scale changes nothing.
   */
  addCurrency(input: values.LedgerAddCurrencyInput): Promise<values.Currency>;
  /**
   * The book's currencies, by code.
   */
  currencies(input?: values.LedgerCurrenciesInput): Promise<values.CurrencyPage>;
  /**
   * Opens an empty account. Repeating the same request returns the account as it stands now.
   */
  openAccount(input: values.LedgerOpenAccountInput): Promise<values.Account>;
  /**
   * Changes the settings that are given, and leaves the others. A limit may be set to one that
   * the account is already past. That stops whatever is new, and undoes nothing.
   */
  configureAccount(input: values.LedgerConfigureAccountInput): Promise<values.Account>;
  /**
   * Stops an account from starting anything new. It takes a key so that a late retry cannot
   * undo a later unfreeze.
   */
  freezeAccount(input: values.LedgerFreezeAccountInput): Promise<values.Account>;
  /**
   * Makes a frozen account active again.
   */
  unfreezeAccount(input: values.LedgerUnfreezeAccountInput): Promise<values.Account>;
  /**
   * Closes an account that has a zero balance, no open hold and no pending payment. Its history
   * is kept, and its id stays taken.
   */
  closeAccount(input: values.LedgerCloseAccountInput): Promise<values.Account>;
  /**
   * One account, with its balance.
   */
  account(
    input: values.LedgerAccountInput | values.LedgerAccountInput["id"],
  ): Promise<values.Account>;
  /**
   * All accounts, or one owner's, by id.
   */
  accounts(input?: values.LedgerAccountsInput): Promise<values.AccountPage>;
  /**
   * An account's entries, oldest first.
   */
  statement(
    input: values.LedgerStatementInput | values.LedgerStatementInput["id"],
  ): Promise<values.StatementLinePage>;
  /**
   * An account's balance after every entry up to and including a time.
   */
  balanceAt(input: values.LedgerBalanceAtInput): Promise<string>;
  /**
   * Every account's balance as a debit or a credit, with their sums in each currency, from one
   * snapshot of the book.
   */
  trialBalance(input?: values.LedgerTrialBalanceInput): Promise<values.TrialBalance>;
  /**
   * What the business has and owes: a balance sheet for each currency, by code.
   */
  balanceSheet(input?: values.LedgerBalanceSheetInput): Promise<values.BalanceSheet[]>;
  /**
   * What the business earned and spent in a period: an income statement for each currency, by
   * code.
   */
  incomeStatement(input?: values.LedgerIncomeStatementInput): Promise<values.IncomeStatement[]>;
  /**
   * Closes the book up to a time, for good, so that no report of that period changes again. It
   * first waits for every transaction that has posted and is still open. Closing what is already
   * closed changes nothing.
   */
  closePeriod(input: values.LedgerClosePeriodInput): Promise<values.ClosedPeriod>;
  /**
   * The start of the open period, if any period has been closed.
   */
  closedBefore(): Promise<Date | null>;
  /**
   * Removes the metadata of an owner's accounts, and the metadata, actor and reason of every
   * hold and transaction that names one of them, from the records and from the log. Amounts,
   * ids, keys and replays stay as they were. A long history takes several commits. If a call is
   * interrupted, the next one resumes where it stopped. The text of each consumer's last error
   * goes too, since that may name anyone.
   */
  redact(
    input: values.LedgerRedactInput | values.LedgerRedactInput["owner"],
  ): Promise<values.Redacted>;
  /**
   * Moves an amount from one account to another of the same currency.
   */
  transfer(input: values.LedgerTransferInput): Promise<values.Transaction>;
  /**
   * Posts many legs as one transaction: a payment with its fee, a split, an exchange.
   */
  post(input: values.LedgerPostInput): Promise<values.Transaction>;
  /**
   * Refunds a caller's own internal transaction with a new, linked one. It refunds all that is
   * left, unless `amount` or `legs` names a part. The usual checks on status and limits apply,
   * unless it is forced.
   */
  refund(input: values.LedgerRefundInput): Promise<values.Transaction>;
  /**
   * Posts what has already happened, such as a chargeback, whatever the accounts' status and limits.
   * A closed account is reopened as frozen, for an operator to look at. A date in a closed
   * period becomes the start of the open one.
   */
  force(input: values.LedgerForceInput): Promise<values.Transaction>;
  /**
   * One transaction, by its id.
   */
  transaction(
    input: values.LedgerTransactionInput | values.LedgerTransactionInput["id"],
  ): Promise<values.Transaction>;
  /**
   * The transactions that have moved money, newest first.
   */
  transactions(input?: values.LedgerTransactionsInput): Promise<values.TransactionPage>;
  /**
   * The transaction that a key made. A key that is unused, or was refused, gives
   * `transaction_key_not_found`. So does the key of an atomic batch that made no transaction.
   */
  transactionByKey(
    input: values.LedgerTransactionByKeyInput | values.LedgerTransactionByKeyInput["key"],
  ): Promise<values.Transaction>;
  /**
   * The transactions that were made with a correlation id, oldest first.
   */
  correlatedTransactions(
    input:
      | values.LedgerCorrelatedTransactionsInput
      | values.LedgerCorrelatedTransactionsInput["correlationId"],
  ): Promise<values.TransactionPage>;
  /**
   * The payments to and from peers that are pending or parked, oldest first.
   */
  pendingTransactions(
    input?: values.LedgerPendingTransactionsInput,
  ): Promise<values.TransactionPage>;
  /**
   * Reserves an amount for a destination. It writes no entry, but lowers the source's available
   * balance until it is captured or released. Its captures carry its kind, notes and reason.
   */
  hold(input: values.LedgerHoldInput): Promise<values.Hold>;
  /**
   * Pays all that is left of a hold to its destination. Asking again gives the same transaction.
   * At or after the hold's deadline it is refused.
   */
  capture(
    input: values.LedgerCaptureInput | values.LedgerCaptureInput["id"],
  ): Promise<values.Transaction>;
  /**
   * Pays a part of a hold, or all of it, to its destination or to several accounts.
   */
  capturePart(input: values.LedgerCapturePartInput): Promise<values.Transaction>;
  /**
   * Raises or lowers an open hold, as for an incremental authorisation or a tip. What it adds is
   * checked as a new hold would be. Its id and its deadline stay.
   */
  adjustHold(input: values.LedgerAdjustHoldInput): Promise<values.Hold>;
  /**
   * Frees what is left of a hold. Asking again, or after it expired, gives the same hold.
   */
  release(input: values.LedgerReleaseInput | values.LedgerReleaseInput["id"]): Promise<values.Hold>;
  /**
   * Moves an open hold's deadline to a later time. Asking again changes nothing.
   */
  extendHold(input: values.LedgerExtendHoldInput): Promise<values.Hold>;
  /**
   * One hold, by its id.
   */
  getHold(input: values.LedgerGetHoldInput | values.LedgerGetHoldInput["id"]): Promise<values.Hold>;
  /**
   * The open holds, oldest first.
   */
  openHolds(input?: values.LedgerOpenHoldsInput): Promise<values.HoldPage>;
  /**
   * Opens the settlement account for another bank in one currency. Its balance is what this bank
   * owes the other, and may be negative. Repeating the same request changes nothing.
   */
  openSettlementAccount(input: values.LedgerOpenSettlementAccountInput): Promise<values.Account>;
  /**
   * Starts a payment to an account at another bank: a pending `out` transaction, with its amount
   * held. To complete it, deliver `messages` to the peer. Repeating the call with the same key
   * returns the payment as it stands now.
   */
  send(input: values.LedgerSendInput): Promise<values.Transaction>;
  /**
   * The messages that still need an answer, oldest first: an offer for each pending payment to a
   * peer, and each decision that has not been acknowledged. Keep sending them until they are
   * gone from this list.
   */
  messages(input?: values.LedgerMessagesInput): Promise<values.MessagePage>;
  /**
   * Processes a message from another bank. It needs no key: a repeated or late message changes
   * nothing, and is answered again.
   */
  receive(
    input: values.LedgerReceiveInput | values.LedgerReceiveInput["message"],
  ): Promise<values.Received>;
  /**
   * Posts a `parked` payment from a peer, which makes it `settled`. Either account may be
   * frozen, since the money has already been paid. The credited one's `max_balance` applies.
   */
  resolveParked(input: values.LedgerResolveParkedInput): Promise<values.Transaction>;
  /**
   * This bank's settlement balances and open payments, for `reconcile`.
   */
  position(): Promise<values.BankPosition>;
}

export interface MatchingMethods {
  /**
   * Adds a market. Repeating the same request returns the market as it stands now.
   */
  addMarket(input: values.MatchingAddMarketInput): Promise<values.Market>;
  /**
   * Changes the settings that are given. Deadlines that have been set stay as they are.
   */
  configureMarket(input: values.MatchingConfigureMarketInput): Promise<values.Market>;
  /**
   * One market, with its settings.
   */
  market(
    input: values.MatchingMarketInput | values.MatchingMarketInput["id"],
  ): Promise<values.Market>;
  /**
   * Makes a link through which one order can be placed.
   */
  createLink(input: values.MatchingCreateLinkInput): Promise<values.MatchLink>;
  /**
   * One link, by its id.
   */
  link(input: values.MatchingLinkInput | values.MatchingLinkInput["id"]): Promise<values.MatchLink>;
  /**
   * Offers an amount to the market's buyers. Waiting orders take from it at their next attempt.
   */
  placeOffer(input: values.MatchingPlaceOfferInput): Promise<values.MatchOffer>;
  /**
   * Withdraws what no leg has taken, and frees its escrow. Open legs continue, and whatever they
   * release later also goes back to the seller. Asking again changes nothing.
   */
  withdrawOffer(
    input: values.MatchingWithdrawOfferInput | values.MatchingWithdrawOfferInput["id"],
  ): Promise<values.MatchOffer>;
  /**
   * One offer, by its id.
   */
  offer(
    input: values.MatchingOfferInput | values.MatchingOfferInput["id"],
  ): Promise<values.MatchOffer>;
  /**
   * The offers that have something available or in open legs, oldest first.
   */
  openOffers(
    input: values.MatchingOpenOffersInput | values.MatchingOpenOffersInput["market"],
  ): Promise<values.MatchOfferPage>;
  /**
   * Places an order and runs its first attempt. An order that cannot be filled is not an error:
   * it comes back `cancelled`.
   */
  placeOrder(input: values.MatchingPlaceOrderInput): Promise<values.MatchOrder>;
  /**
   * Cancels an order and frees its legs, unless one has been marked paid. Asking again, or after
   * it was cancelled for another reason, gives the same order.
   */
  cancelOrder(
    input: values.MatchingCancelOrderInput | values.MatchingCancelOrderInput["id"],
  ): Promise<values.MatchOrder>;
  /**
   * One order, by its id.
   */
  order(
    input: values.MatchingOrderInput | values.MatchingOrderInput["id"],
  ): Promise<values.MatchOrder>;
  /**
   * The orders that have not ended, or have a leg in review, oldest first.
   */
  openOrders(
    input: values.MatchingOpenOrdersInput | values.MatchingOpenOrdersInput["market"],
  ): Promise<values.MatchOrderPage>;
  /**
   * When the next pending order is due for an attempt, if there is one. A claim is stored even
   * when it has no orders, so a worker should check this before it claims.
   */
  nextAttemptAt(
    input: values.MatchingNextAttemptAtInput | values.MatchingNextAttemptAtInput["market"],
  ): Promise<Date | null>;
  /**
   * Claims the pending orders that are due for an attempt, so that no other worker gets them.
   */
  claimOrders(input: values.MatchingClaimOrdersInput): Promise<values.MatchClaim>;
  /**
   * Runs the attempt on a claimed order, and ends the claim on it. Asking again gives the same
   * order, until a later claim has been finished.
   */
  finishAttempt(input: values.MatchingFinishAttemptInput): Promise<values.MatchOrder>;
  /**
   * The requests to send to the LP, oldest first: those that are `unanswered` or `cancel_due`.
   * Each stays listed until its answer is reported, whether the worker is on or off.
   */
  lpRequests(
    input: values.MatchingLpRequestsInput | values.MatchingLpRequestsInput["market"],
  ): Promise<values.LpRequestPage>;
  /**
   * One request to the LP, by its id.
   */
  lpRequest(
    input: values.MatchingLpRequestInput | values.MatchingLpRequestInput["id"],
  ): Promise<values.LpRequest>;
  /**
   * Reports the LP's answer. If the order can no longer use an acceptance, the call still
   * succeeds and the request becomes `cancel_due`. Repeating an answer changes nothing, and
   * neither does a refusal after an acceptance.
   */
  answerLp(input: values.MatchingAnswerLpInput): Promise<values.LpRequest>;
  /**
   * Reports that the LP has cancelled a reservation that was `cancel_due`. Asking again changes
   * nothing.
   */
  confirmLpCancel(
    input: values.MatchingConfirmLpCancelInput | values.MatchingConfirmLpCancelInput["id"],
  ): Promise<values.LpRequest>;
  /**
   * Records the buyer's report that a leg is paid, which stops it from expiring. After
   * `expires_at`, or after the order was cancelled, the leg goes to an operator. So does a leg
   * that an operator has released. The key distinguishes such a new report from a late retry of
   * the first.
   */
  markPaid(input: values.MatchingMarkPaidInput): Promise<values.MatchOrder>;
  /**
   * Confirms that a paid leg's money has arrived. The seller calls it, or the host for an LP or
   * partner leg. The leg's `asset_amount` goes to the buyer's account. Asking again changes
   * nothing.
   */
  confirmLeg(input: values.MatchingConfirmLegInput): Promise<values.MatchOrder>;
  /**
   * Either party sends a paid leg to an operator. Its escrow stays held.
   */
  disputeLeg(input: values.MatchingDisputeLegInput): Promise<values.MatchOrder>;
  /**
   * Ends a leg that is in review with an operator's final verdict.
   */
  resolveLeg(input: values.MatchingResolveLegInput): Promise<values.MatchOrder>;
  /**
   * The legs that are neither confirmed nor released, oldest order first.
   */
  openLegs(
    input: values.MatchingOpenLegsInput | values.MatchingOpenLegsInput["market"],
  ): Promise<values.MatchLegPage>;
  /**
   * The operator's queue: the legs that were paid late or are disputed, oldest order first.
   */
  legsInReview(
    input: values.MatchingLegsInReviewInput | values.MatchingLegsInReviewInput["market"],
  ): Promise<values.MatchLegPage>;
}

export interface TicketingMethods {
  /**
   * Adds a venue, which never changes afterwards. Repeating the same request returns the
   * existing venue.
   */
  addVenue(input: values.TicketingAddVenueInput): Promise<values.Venue>;
  /**
   * One venue, with its blocks.
   */
  venue(
    input: values.TicketingVenueInput | values.TicketingVenueInput["id"],
  ): Promise<values.Venue>;
  /**
   * A venue's seats: block by block, front to back, then by column. Availability and the SVG
   * identify a seat by its index in this order.
   */
  venuePlan(
    input: values.TicketingVenuePlanInput | values.TicketingVenuePlanInput["id"],
  ): Promise<values.SeatPlan>;
  /**
   * Puts a venue's seats on sale. Repeating the same request returns the performance in its
   * current state.
   */
  addPerformance(input: values.TicketingAddPerformanceInput): Promise<values.Performance>;
  /**
   * Changes the settings and prices that are given. Existing deadlines and orders are not
   * affected.
   */
  configurePerformance(
    input: values.TicketingConfigurePerformanceInput,
  ): Promise<values.Performance>;
  /**
   * Ends the sale permanently, and removes every buyer who is waiting or admitted. Unpaid orders
   * can be paid until their deadlines, and tickets can still be cancelled.
   */
  closePerformance(
    input: values.TicketingClosePerformanceInput | values.TicketingClosePerformanceInput["id"],
  ): Promise<values.Performance>;
  /**
   * One performance, with its settings and its counts of seats and buyers.
   */
  performance(
    input: values.TicketingPerformanceInput | values.TicketingPerformanceInput["id"],
  ): Promise<values.Performance>;
  /**
   * Takes free seats off sale: all of them, or none if one is held or sold.
   */
  blockSeats(input: values.TicketingBlockSeatsInput): Promise<values.Performance>;
  /**
   * Puts blocked seats back on sale.
   */
  unblockSeats(input: values.TicketingUnblockSeatsInput): Promise<values.Performance>;
  /**
   * The status of every seat, or what has changed since a version. It needs no admission.
   */
  availability(
    input: values.TicketingAvailabilityInput | values.TicketingAvailabilityInput["performance"],
  ): Promise<values.SeatAvailability>;
  /**
   * A performance's seats as SVG, coloured by status. It needs no admission.
   */
  seatMap(
    input: values.TicketingSeatMapInput | values.TicketingSeatMapInput["performance"],
  ): Promise<string>;
  /**
   * Saves what a buyer is looking for. The options take effect when the buyer joins the queue,
   * or joins again.
   */
  saveOptions(input: values.TicketingSaveOptionsInput): Promise<values.SavedBuyerOptions>;
  /**
   * Puts a buyer with saved options at the back of the queue. A buyer who is already waiting or
   * admitted keeps that place, and any options saved since then take effect.
   */
  joinQueue(input: values.TicketingJoinQueueInput): Promise<values.QueuePlace>;
  /**
   * A buyer's status and place in the queue. This is the call to poll.
   */
  queuePlace(input: values.TicketingQueuePlaceInput): Promise<values.QueuePlace>;
  /**
   * Records the host's bot check of a buyer, before or after the buyer's turn. The verdict
   * applies until another is recorded.
   */
  recordVerdict(input: values.TicketingRecordVerdictInput): Promise<values.QueuePlace>;
  /**
   * Ends a buyer's admission early, if there is one, which makes room under `max_inside`. The
   * buyer's hold is released. An unpaid order can still be paid.
   */
  endAdmission(input: values.TicketingEndAdmissionInput): Promise<values.QueuePlace>;
  /**
   * The best blocks that can seat the buyer's party now: by score, then by most free runs, then
   * in the plan's order. The seats of the buyer's own hold count as free.
   */
  recommendBlocks(input: values.TicketingRecommendBlocksInput): Promise<values.RankedBlock[]>;
  /**
   * Holds the best seats of a block, places of general admission, or the named seats: all of them
   * or none. On success it replaces the buyer's earlier hold, and may reuse that hold's seats.
   */
  holdSeats(input: values.TicketingHoldSeatsInput): Promise<values.SeatHold>;
  /**
   * Releases a hold. A hold that has already ended is returned unchanged.
   */
  releaseSeats(input: values.TicketingReleaseSeatsInput): Promise<values.SeatHold>;
  /**
   * One of a buyer's holds.
   */
  seatHold(input: values.TicketingSeatHoldInput): Promise<values.SeatHold>;
  /**
   * Turns a buyer's open hold into an order that awaits payment, at the current prices. If the
   * buyer has an earlier unpaid order, that one is cancelled. An order whose total is zero is
   * paid at once. The order is refused if its payment would take an account past a limit.
   */
  placeOrder(input: values.TicketingPlaceOrderInput): Promise<values.TicketOrder>;
  /**
   * Cancels an unpaid order and frees its seats. An order that has already ended unpaid is
   * returned unchanged. It also works after the sale has closed.
   */
  cancelOrder(input: values.TicketingCancelOrderInput): Promise<values.TicketOrder>;
  /**
   * Cancels one ticket of a paid order: frees its seat, transfers its `refund_amount` back to the
   * provider's account, and records a refund as due, unless that amount is zero. Repeating the
   * call changes nothing. Like any transfer, it cannot overdraw an account that was opened
   * without `allow_negative`.
   */
  cancelTicket(input: values.TicketingCancelTicketInput): Promise<values.TicketOrder>;
  /**
   * One order, by its id.
   */
  order(
    input: values.TicketingOrderInput | values.TicketingOrderInput["id"],
  ): Promise<values.TicketOrder>;
  /**
   * The orders of a performance or of a buyer, paid or not, oldest first.
   */
  orders(input?: values.TicketingOrdersInput): Promise<values.TicketOrderPage>;
  /**
   * Admits the bearer of a valid ticket, once. Give each scan a key of its own, never the
   * ticket's id: a retry of one scan succeeds again, and any other scan is refused. It also works
   * after the sale has closed.
   */
  checkIn(input: values.TicketingCheckInInput): Promise<values.TicketDetails>;
  /**
   * One ticket, by its id. It admits nobody.
   */
  ticket(
    input: values.TicketingTicketInput | values.TicketingTicketInput["id"],
  ): Promise<values.TicketDetails>;
  /**
   * Records a report from the payment provider. Reports may arrive in any order and any number
   * of times. The call needs no admission and never refuses a well-formed report, so check the
   * reply's `status`.
   */
  recordPayment(input: values.TicketingRecordPaymentInput): Promise<values.TicketPayment>;
  /**
   * Marks a due refund as `refunded`, or a parked report as `resolved`. Call it once the refund
   * has been made or the report has been dealt with. It moves no money.
   */
  resolvePayment(
    input: values.TicketingResolvePaymentInput | values.TicketingResolvePaymentInput["id"],
  ): Promise<values.TicketPayment>;
  /**
   * One payment, by the book's id for it.
   */
  payment(
    input: values.TicketingPaymentInput | values.TicketingPaymentInput["id"],
  ): Promise<values.TicketPayment>;
  /**
   * The refunds that are due and the reports that are parked, oldest first.
   */
  openPayments(input?: values.TicketingOpenPaymentsInput): Promise<values.TicketPaymentPage>;
}

export interface ChainMethods {
  /**
   * Adds a network. Asking again with the same request changes nothing.
   */
  addNetwork(input: values.ChainAddNetworkInput): Promise<values.ChainNetwork>;
  /**
   * Changes the settings that are given, for open intents too.
   */
  configureNetwork(input: values.ChainConfigureNetworkInput): Promise<values.ChainNetwork>;
  /**
   * One network, by its id.
   */
  network(
    input: values.ChainNetworkInput | values.ChainNetworkInput["id"],
  ): Promise<values.ChainNetwork>;
  /**
   * Adds a wallet, which from now on only this book may send from. Asking again with the same
   * request changes nothing.
   */
  addWallet(input: values.ChainAddWalletInput): Promise<values.ChainWallet>;
  /**
   * Holds back each of a wallet's attempts that has sent nothing yet. Attempts that have sent
   * bytes continue, and so do the intents that fill gaps.
   */
  pauseWallet(input: values.ChainPauseWalletInput): Promise<values.ChainWallet>;
  /**
   * Lets a paused wallet's attempts go on.
   */
  resumeWallet(input: values.ChainResumeWalletInput): Promise<values.ChainWallet>;
  /**
   * Corrects a wallet whose nonces began too high. Intents keep the nonces that they have, and
   * can land once later intents have used the ones before.
   */
  lowerNonce(input: values.ChainLowerNonceInput): Promise<values.ChainWallet>;
  /**
   * One wallet, by its network and address.
   */
  wallet(input: values.ChainWalletInput): Promise<values.ChainWallet>;
  /**
   * Makes an intent to pay a token or the native coin from a wallet to one address.
   */
  transfer(input: values.ChainTransferInput): Promise<values.Intent>;
  /**
   * Makes an intent for any call, with the movements that it must cause.
   */
  submit(input: values.ChainSubmitInput): Promise<values.Intent>;
  /**
   * One intent, by its id. `id_for` gives the id for a key.
   */
  intent(input: values.ChainIntentInput | values.ChainIntentInput["id"]): Promise<values.Intent>;
  /**
   * The intents that have not ended, oldest first.
   */
  openIntents(
    input: values.ChainOpenIntentsInput | values.ChainOpenIntentsInput["network"],
  ): Promise<values.IntentPage>;
  /**
   * The open intents that have a problem or need review, oldest first.
   */
  stuckIntents(
    input: values.ChainStuckIntentsInput | values.ChainStuckIntentsInput["network"],
  ): Promise<values.IntentPage>;
  /**
   * When the next step is due, if any intent has one. Ask this before claiming, because a claim
   * is stored even when it is empty.
   */
  nextStepAt(
    input: values.ChainNextStepAtInput | values.ChainNextStepAtInput["network"],
  ): Promise<Date | null>;
  /**
   * The milliseconds until a step is due by the book's clock, or `poll` if that is shorter. A
   * runner claims steps when this gives 0. Otherwise it sleeps for that long and asks again.
   */
  runnerSleepMs(input: values.ChainRunnerSleepMsInput): Promise<number>;
  /**
   * Leases the steps that are due. One that is not reported within the network's `lease_ms` is
   * taken to be lost, and its intent is due again.
   */
  claimSteps(input: values.ChainClaimStepsInput): Promise<values.ChainClaim>;
  /**
   * Reports the outcome of a step. With no `result`, `error` or `refusal`, the result was null.
   * A report that is no longer awaited changes nothing, and comes back as `replayed`.
   */
  reportStep(input: values.ChainReportStepInput): Promise<values.Intent>;
  /**
   * Replaces an intent's candidate with one at a higher fee, unless a look-up finds it first.
   */
  speedUpIntent(input: values.ChainSpeedUpIntentInput): Promise<values.Intent>;
  /**
   * Withdraws an intent that has sent nothing. Otherwise it races the payment with a transaction
   * that does nothing, or on Solana waits for the blockhash to expire. In both cases the payment
   * may still land.
   */
  cancelIntent(input: values.ChainCancelIntentInput): Promise<values.Intent>;
  /**
   * Begins a new attempt of an intent that was reverted, cancelled, expired or withdrawn. Its
   * funds are held afresh in the same step.
   */
  retryIntent(input: values.ChainRetryIntentInput): Promise<values.Intent>;
  /**
   * Stops working on an intent and sends it to review, with its funds still held. Bytes that
   * were handed out are not taken back: the reply's `can_still_land` says whether they may yet
   * pay.
   */
  reviewIntent(input: values.ChainReviewIntentInput): Promise<values.Intent>;
  /**
   * Ends a review with an operator's decision. A paused wallet stays paused. If the intent is
   * found unpaid while its bytes can still land, a new intent races them for their nonce.
   */
  resolveIntent(input: values.ChainResolveIntentInput): Promise<values.Intent>;
  /**
   * Sets up an `evm` network for deposits, withdrawals, payments and settlement, and adds its
   * hot wallet. Repeating the same request changes nothing. Until the treasury has passed its
   * startup checks, another request can correct anything but the coin.
   */
  addTreasury(input: values.ChainAddTreasuryInput): Promise<values.Treasury>;
  /**
   * Adds an ERC-20 token to a network's treasury, with its ledger currency and accounts. Asking
   * again changes nothing, not even the minimum.
   */
  addToken(input: values.ChainAddTokenInput): Promise<values.Treasury>;
  /**
   * Changes a token's `min_collection`. It applies to each address from that address's next
   * deposit or sweep.
   */
  configureToken(input: values.ChainConfigureTokenInput): Promise<values.Treasury>;
  /**
   * Sets the hot wallet's balance below which the treasury emits `treasury.low_balance`.
   */
  setLowBalance(input: values.ChainSetLowBalanceInput): Promise<values.Treasury>;
  /**
   * Stops a network's scan and pauses its hot wallet. Transactions that were already sent are
   * still followed to their end.
   */
  pauseTreasury(input: values.ChainPauseTreasuryInput): Promise<values.Treasury>;
  /**
   * Resumes a paused treasury, which repeats its startup checks.
   */
  resumeTreasury(input: values.ChainResumeTreasuryInput): Promise<values.Treasury>;
  /**
   * Records coins that came or went outside the book, such as a top-up of the hot wallet for
   * gas. The other side of the posting is the token's `equity` account.
   */
  adjustTreasury(input: values.ChainAdjustTreasuryInput): Promise<values.Transaction>;
  /**
   * Reverses the entry that a transaction made in one of the treasury's places or in `parked`,
   * against `equity`. The transaction must not be the treasury's own, and its other accounts
   * stay as they are. Asking again gives the same reversal.
   */
  reverseTreasuryEntry(input: values.ChainReverseTreasuryEntryInput): Promise<values.Transaction>;
  /**
   * One network's treasury.
   */
  treasury(
    input: values.ChainTreasuryInput | values.ChainTreasuryInput["network"],
  ): Promise<values.Treasury>;
  /**
   * The book's treasuries, by network.
   */
  treasuries(input?: values.ChainTreasuriesInput): Promise<values.TreasuryPage>;
  /**
   * A token's postings, by block.
   */
  postings(input: values.ChainPostingsInput): Promise<values.TreasuryPostingPage>;
  /**
   * The reads that are due. Asking takes no lease and stores nothing.
   */
  dueReads(
    input: values.ChainDueReadsInput | values.ChainDueReadsInput["network"],
  ): Promise<values.DueReads>;
  /**
   * Reports the answers to a read, or its failure. A report that is no longer awaited changes
   * nothing, and comes back as `replayed`.
   */
  reportRead(input: values.ChainReportReadInput): Promise<values.ChainReadOutcome>;
  /**
   * Checks the receipt of any transaction against a treasury's scan. It stores nothing.
   */
  confirmation(
    input: values.ChainConfirmationInput | values.ChainConfirmationInput["network"],
  ): Promise<values.ChainConfirmation>;
  /**
   * Gives a customer a deposit address and ledger accounts. Every active network must derive the
   * same address. Asking again changes nothing.
   */
  createDepositAccount(
    input: values.ChainCreateDepositAccountInput | values.ChainCreateDepositAccountInput["id"],
  ): Promise<values.DepositAccount>;
  /**
   * Deletes a deposit account permanently. Nothing happens on any chain, its ledger accounts
   * keep their balances, and money that still arrives is parked.
   */
  deleteDepositAccount(
    input: values.ChainDeleteDepositAccountInput | values.ChainDeleteDepositAccountInput["id"],
  ): Promise<values.DepositAccount>;
  /**
   * One deposit account, with its balances.
   */
  depositAccount(
    input: values.ChainDepositAccountInput | values.ChainDepositAccountInput["id"],
  ): Promise<values.DepositAccount>;
  /**
   * Asks the treasury to look for deposits in a transaction's receipt. This is only a hint: the
   * scan finds every deposit to a known address without it.
   */
  noticeDeposit(input: values.ChainNoticeDepositInput): Promise<values.DepositNotice>;
  /**
   * One notice, by its id.
   */
  depositNotice(
    input: values.ChainDepositNoticeInput | values.ChainDepositNoticeInput["id"],
  ): Promise<values.DepositNotice>;
  /**
   * Credits a parked deposit to a customer, or dismisses it. To be credited, its token must have
   * been added by now, and its address must be one of the treasury's.
   */
  resolveDeposit(input: values.ChainResolveDepositInput): Promise<values.Deposit>;
  /**
   * One deposit, by its id.
   */
  deposit(
    input: values.ChainDepositInput | values.ChainDepositInput["id"],
  ): Promise<values.Deposit>;
  /**
   * The deposits that wait for finality or for an operator, by block.
   */
  openDeposits(input: values.ChainOpenDepositsInput): Promise<values.DepositPage>;
  /**
   * Deploys an account's deposit address on a network, which lets it be swept. Asking again
   * gives the same job.
   */
  deployAddress(input: values.ChainDeployAddressInput): Promise<values.TreasuryJob>;
  /**
   * Sweeps a token from a deposit address now, even below the token's minimum.
   */
  collectDeposits(input: values.ChainCollectDepositsInput): Promise<values.TreasuryJob>;
  /**
   * Holds a customer's funds, sends the coins from the hot wallet, and captures the hold once
   * the transaction is final.
   */
  withdraw(input: values.ChainWithdrawInput): Promise<values.TreasuryJob>;
  /**
   * Holds a customer's funds, and sends tokens from the hot wallet to the settlement address.
   * Once that is final, the funds are the merchant's.
   */
  payMerchant(input: values.ChainPayMerchantInput): Promise<values.TreasuryJob>;
  /**
   * Holds a merchant's funds, and pays the merchant and a fee from the settlement address in one
   * transaction. The fee is rounded down to a base unit, and the merchant gets the rest.
   */
  settleMerchant(input: values.ChainSettleMerchantInput): Promise<values.TreasuryJob>;
  /**
   * Returns tokens from the settlement address to the hot wallet, through the splitter. What
   * merchants are owed stays as it is.
   */
  collectSettlement(input: values.ChainCollectSettlementInput): Promise<values.TreasuryJob>;
  /**
   * Retries a failed job, with a new hold and a new intent. A sweep takes the address's current
   * uncollected balance.
   */
  retryJob(input: values.ChainRetryJobInput): Promise<values.TreasuryJob>;
  /**
   * Cancels a job. A transaction that has already been broadcast may still be mined. Cancelling
   * a failed sweep or deployment takes it off the list of open jobs, and the next deposit starts
   * a new sweep.
   */
  cancelJob(input: values.ChainCancelJobInput): Promise<values.TreasuryJob>;
  /**
   * Resolves a job that needs review, as an operator decides, and posts or releases its funds.
   */
  resolveJob(input: values.ChainResolveJobInput): Promise<values.TreasuryJob>;
  /**
   * One job, by its id. `id_for` gives the id for a key.
   */
  job(input: values.ChainJobInput | values.ChainJobInput["id"]): Promise<values.TreasuryJob>;
  /**
   * The jobs that have not ended, and the sweeps and deployments that failed, oldest first.
   */
  openJobs(
    input: values.ChainOpenJobsInput | values.ChainOpenJobsInput["network"],
  ): Promise<values.TreasuryJobPage>;
  /**
   * Begins to compare a treasury's balances on the chain with the ledger, at one block. Its
   * reads are in the scope `reconciliation`, and it waits until the scan has reached that block.
   */
  reconcileTreasury(input: values.ChainReconcileTreasuryInput): Promise<values.TreasuryReport>;
  /**
   * One reconciliation, by its id. `id_for` gives the id for a key.
   */
  treasuryReport(
    input: values.ChainTreasuryReportInput | values.ChainTreasuryReportInput["id"],
  ): Promise<values.TreasuryReport>;
}

export interface BookCommands {
  readonly ledger: LedgerCommands;
  readonly matching: MatchingCommands;
  readonly ticketing: TicketingCommands;
  readonly chain: ChainCommands;
  /**
   * The book's original name and its current position.
   */
  about(): Command<"about">;
  /**
   * Settles everything that is due, however long that takes, and gives the book's time.
   */
  advance(): Command<"advance">;
  /**
   * The next deadline, if there is one. A host with timers can call `advance` then, so that
   * events are emitted promptly. Correctness does not depend on it. While many deadlines are due
   * at once, it is in the past.
   */
  nextDeadline(): Command<"next_deadline">;
  /**
   * The id of whatever this key makes, whether or not it has been used yet.
   */
  idFor(input: values.IdForInput | values.IdForInput["key"]): Command<"id_for">;
  /**
   * Committed events, oldest first.
   */
  events(input?: values.EventsInput): Command<"events">;
  /**
   * The oldest events that a consumer has not acknowledged. They come again until it does.
   */
  unacknowledged(
    input: values.UnacknowledgedInput | values.UnacknowledgedInput["consumer"],
  ): Command<"unacknowledged">;
  /**
   * Says that a consumer is done with every event up to a position. An earlier position than
   * before changes nothing.
   */
  acknowledge(input: values.AcknowledgeInput): Command<"acknowledge">;
  /**
   * One round of a worker: the events to handle, and how long to sleep afterwards. Like every
   * call, it first settles some of what is due.
   *
   * Handle the events, acknowledge the last one, sleep, and ask again. If handling them fails,
   * ask with `poll` alone and sleep for as long as that says, so that deadlines are still met.
   */
  nextWork(input: values.NextWorkInput | values.NextWorkInput["poll"]): Command<"next_work">;
  /**
   * Takes a consumer's lease for a worker, or renews it. While another worker has it, nothing
   * changes, and the reply names that one. `next_work` says when to call this.
   */
  claimConsumer(input: values.ClaimConsumerInput): Command<"claim_consumer">;
  /**
   * Gives up a consumer's lease, so that another worker need not wait for it to lapse. If the
   * worker does not have it, nothing changes.
   */
  releaseConsumer(input: values.ReleaseConsumerInput): Command<"release_consumer">;
  /**
   * Records that a consumer's handler failed, for `consumers` to show. An attempt that has been
   * reported, or one at events that have been acknowledged since, changes nothing.
   */
  reportConsumerError(input: values.ReportConsumerErrorInput): Command<"report_consumer_error">;
  /**
   * Each consumer, by name, with its position, its lag and its last error.
   */
  consumers(input?: values.ConsumersInput): Command<"consumers">;
  /**
   * Has a consumer get the events after a position again, those that it has skipped included. It
   * is safe while a worker runs.
   */
  rewindConsumer(input: KeyOptional<values.RewindConsumerInput>): Command<"rewind_consumer">;
  /**
   * Leaves one event out of what a consumer gets, as when its handler always fails on that. It
   * still gets the events before and after, and other consumers get them all.
   */
  skipEvent(input: KeyOptional<values.SkipEventInput>): Command<"skip_event">;
  /**
   * A rewind or a skip, as the events `consumer.rewound` and `consumer.skipped` name it.
   */
  consumerIntervention(
    input: values.ConsumerInterventionInput | values.ConsumerInterventionInput["id"],
  ): Command<"consumer_intervention">;
  /**
   * The stored versions of whatever has this id or key, newest first, for an operator to read.
   */
  history(input: values.HistoryInput | values.HistoryInput["id"]): Command<"history">;
  /**
   * A piece of the book's export. The pieces, joined, are the book at one moment: its records,
   * keys, events and history. That moment is the first call. On a read-only handle it can be a
   * later one.
   */
  exportPage(input?: values.ExportPageInput): Command<"export_page">;
}

export interface LedgerCommands {
  /**
   * Adds a currency. Adding it again with the same scale changes nothing.
   */
  addCurrency(input: values.LedgerAddCurrencyInput): Command<"ledger.add_currency">;
  /**
   * The book's currencies, by code.
   */
  currencies(input?: values.LedgerCurrenciesInput): Command<"ledger.currencies">;
  /**
   * Opens an empty account. Repeating the same request returns the account as it stands now.
   */
  openAccount(input: values.LedgerOpenAccountInput): Command<"ledger.open_account">;
  /**
   * Changes the settings that are given, and leaves the others. A limit may be set to one that
   * the account is already past. That stops whatever is new, and undoes nothing.
   */
  configureAccount(
    input: KeyOptional<values.LedgerConfigureAccountInput>,
  ): Command<"ledger.configure_account">;
  /**
   * Stops an account from starting anything new. It takes a key so that a late retry cannot
   * undo a later unfreeze.
   */
  freezeAccount(
    input: KeyOptional<values.LedgerFreezeAccountInput>,
  ): Command<"ledger.freeze_account">;
  /**
   * Makes a frozen account active again.
   */
  unfreezeAccount(
    input: KeyOptional<values.LedgerUnfreezeAccountInput>,
  ): Command<"ledger.unfreeze_account">;
  /**
   * Closes an account that has a zero balance, no open hold and no pending payment. Its history
   * is kept, and its id stays taken.
   */
  closeAccount(input: KeyOptional<values.LedgerCloseAccountInput>): Command<"ledger.close_account">;
  /**
   * One account, with its balance.
   */
  account(
    input: values.LedgerAccountInput | values.LedgerAccountInput["id"],
  ): Command<"ledger.account">;
  /**
   * All accounts, or one owner's, by id.
   */
  accounts(input?: values.LedgerAccountsInput): Command<"ledger.accounts">;
  /**
   * An account's entries, oldest first.
   */
  statement(
    input: values.LedgerStatementInput | values.LedgerStatementInput["id"],
  ): Command<"ledger.statement">;
  /**
   * An account's balance after every entry up to and including a time.
   */
  balanceAt(input: values.LedgerBalanceAtInput): Command<"ledger.balance_at">;
  /**
   * Closes the book up to a time, for good, so that no report of that period changes again. It
   * first waits for every transaction that has posted and is still open. Closing what is already
   * closed changes nothing.
   */
  closePeriod(input: KeyOptional<values.LedgerClosePeriodInput>): Command<"ledger.close_period">;
  /**
   * The start of the open period, if any period has been closed.
   */
  closedBefore(): Command<"ledger.closed_before">;
  /**
   * Moves an amount from one account to another of the same currency.
   */
  transfer(input: KeyOptional<values.LedgerTransferInput>): Command<"ledger.transfer">;
  /**
   * Posts many legs as one transaction: a payment with its fee, a split, an exchange.
   */
  post(input: KeyOptional<values.LedgerPostInput>): Command<"ledger.post">;
  /**
   * Refunds a caller's own internal transaction with a new, linked one. It refunds all that is
   * left, unless `amount` or `legs` names a part. The usual checks on status and limits apply,
   * unless it is forced.
   */
  refund(input: KeyOptional<values.LedgerRefundInput>): Command<"ledger.refund">;
  /**
   * Posts what has already happened, such as a chargeback, whatever the accounts' status and limits.
   * A closed account is reopened as frozen, for an operator to look at. A date in a closed
   * period becomes the start of the open one.
   */
  force(input: KeyOptional<values.LedgerForceInput>): Command<"ledger.force">;
  /**
   * One transaction, by its id.
   */
  transaction(
    input: values.LedgerTransactionInput | values.LedgerTransactionInput["id"],
  ): Command<"ledger.transaction">;
  /**
   * The transactions that have moved money, newest first.
   */
  transactions(input?: values.LedgerTransactionsInput): Command<"ledger.transactions">;
  /**
   * The transaction that a key made. A key that is unused, or was refused, gives
   * `transaction_key_not_found`. So does the key of an atomic batch that made no transaction.
   */
  transactionByKey(
    input: values.LedgerTransactionByKeyInput | values.LedgerTransactionByKeyInput["key"],
  ): Command<"ledger.transaction_by_key">;
  /**
   * The transactions that were made with a correlation id, oldest first.
   */
  correlatedTransactions(
    input:
      | values.LedgerCorrelatedTransactionsInput
      | values.LedgerCorrelatedTransactionsInput["correlationId"],
  ): Command<"ledger.correlated_transactions">;
  /**
   * The payments to and from peers that are pending or parked, oldest first.
   */
  pendingTransactions(
    input?: values.LedgerPendingTransactionsInput,
  ): Command<"ledger.pending_transactions">;
  /**
   * Reserves an amount for a destination. It writes no entry, but lowers the source's available
   * balance until it is captured or released. Its captures carry its kind, notes and reason.
   */
  hold(input: KeyOptional<values.LedgerHoldInput>): Command<"ledger.hold">;
  /**
   * Pays all that is left of a hold to its destination. Asking again gives the same transaction.
   * At or after the hold's deadline it is refused.
   */
  capture(
    input: values.LedgerCaptureInput | values.LedgerCaptureInput["id"],
  ): Command<"ledger.capture">;
  /**
   * Pays a part of a hold, or all of it, to its destination or to several accounts.
   */
  capturePart(input: KeyOptional<values.LedgerCapturePartInput>): Command<"ledger.capture_part">;
  /**
   * Raises or lowers an open hold, as for an incremental authorisation or a tip. What it adds is
   * checked as a new hold would be. Its id and its deadline stay.
   */
  adjustHold(input: KeyOptional<values.LedgerAdjustHoldInput>): Command<"ledger.adjust_hold">;
  /**
   * Frees what is left of a hold. Asking again, or after it expired, gives the same hold.
   */
  release(
    input: values.LedgerReleaseInput | values.LedgerReleaseInput["id"],
  ): Command<"ledger.release">;
  /**
   * Moves an open hold's deadline to a later time. Asking again changes nothing.
   */
  extendHold(input: values.LedgerExtendHoldInput): Command<"ledger.extend_hold">;
  /**
   * One hold, by its id.
   */
  getHold(
    input: values.LedgerGetHoldInput | values.LedgerGetHoldInput["id"],
  ): Command<"ledger.get_hold">;
  /**
   * The open holds, oldest first.
   */
  openHolds(input?: values.LedgerOpenHoldsInput): Command<"ledger.open_holds">;
  /**
   * Opens the settlement account for another bank in one currency. Its balance is what this bank
   * owes the other, and may be negative. Repeating the same request changes nothing.
   */
  openSettlementAccount(
    input: values.LedgerOpenSettlementAccountInput,
  ): Command<"ledger.open_settlement_account">;
  /**
   * Starts a payment to an account at another bank: a pending `out` transaction, with its amount
   * held. To complete it, deliver `messages` to the peer. Repeating the call with the same key
   * returns the payment as it stands now.
   */
  send(input: KeyOptional<values.LedgerSendInput>): Command<"ledger.send">;
  /**
   * The messages that still need an answer, oldest first: an offer for each pending payment to a
   * peer, and each decision that has not been acknowledged. Keep sending them until they are
   * gone from this list.
   */
  messages(input?: values.LedgerMessagesInput): Command<"ledger.messages">;
  /**
   * Processes a message from another bank. It needs no key: a repeated or late message changes
   * nothing, and is answered again.
   */
  receive(
    input: values.LedgerReceiveInput | values.LedgerReceiveInput["message"],
  ): Command<"ledger.receive">;
  /**
   * Posts a `parked` payment from a peer, which makes it `settled`. Either account may be
   * frozen, since the money has already been paid. The credited one's `max_balance` applies.
   */
  resolveParked(
    input: KeyOptional<values.LedgerResolveParkedInput>,
  ): Command<"ledger.resolve_parked">;
  /**
   * This bank's settlement balances and open payments, for `reconcile`.
   */
  position(): Command<"ledger.position">;
}

export interface MatchingCommands {
  /**
   * Adds a market. Repeating the same request returns the market as it stands now.
   */
  addMarket(input: values.MatchingAddMarketInput): Command<"matching.add_market">;
  /**
   * Changes the settings that are given. Deadlines that have been set stay as they are.
   */
  configureMarket(
    input: KeyOptional<values.MatchingConfigureMarketInput>,
  ): Command<"matching.configure_market">;
  /**
   * One market, with its settings.
   */
  market(
    input: values.MatchingMarketInput | values.MatchingMarketInput["id"],
  ): Command<"matching.market">;
  /**
   * Makes a link through which one order can be placed.
   */
  createLink(input: KeyOptional<values.MatchingCreateLinkInput>): Command<"matching.create_link">;
  /**
   * One link, by its id.
   */
  link(input: values.MatchingLinkInput | values.MatchingLinkInput["id"]): Command<"matching.link">;
  /**
   * Offers an amount to the market's buyers. Waiting orders take from it at their next attempt.
   */
  placeOffer(input: KeyOptional<values.MatchingPlaceOfferInput>): Command<"matching.place_offer">;
  /**
   * Withdraws what no leg has taken, and frees its escrow. Open legs continue, and whatever they
   * release later also goes back to the seller. Asking again changes nothing.
   */
  withdrawOffer(
    input: values.MatchingWithdrawOfferInput | values.MatchingWithdrawOfferInput["id"],
  ): Command<"matching.withdraw_offer">;
  /**
   * One offer, by its id.
   */
  offer(
    input: values.MatchingOfferInput | values.MatchingOfferInput["id"],
  ): Command<"matching.offer">;
  /**
   * The offers that have something available or in open legs, oldest first.
   */
  openOffers(
    input: values.MatchingOpenOffersInput | values.MatchingOpenOffersInput["market"],
  ): Command<"matching.open_offers">;
  /**
   * Places an order and runs its first attempt. An order that cannot be filled is not an error:
   * it comes back `cancelled`.
   */
  placeOrder(input: KeyOptional<values.MatchingPlaceOrderInput>): Command<"matching.place_order">;
  /**
   * Cancels an order and frees its legs, unless one has been marked paid. Asking again, or after
   * it was cancelled for another reason, gives the same order.
   */
  cancelOrder(
    input: values.MatchingCancelOrderInput | values.MatchingCancelOrderInput["id"],
  ): Command<"matching.cancel_order">;
  /**
   * One order, by its id.
   */
  order(
    input: values.MatchingOrderInput | values.MatchingOrderInput["id"],
  ): Command<"matching.order">;
  /**
   * The orders that have not ended, or have a leg in review, oldest first.
   */
  openOrders(
    input: values.MatchingOpenOrdersInput | values.MatchingOpenOrdersInput["market"],
  ): Command<"matching.open_orders">;
  /**
   * When the next pending order is due for an attempt, if there is one. A claim is stored even
   * when it has no orders, so a worker should check this before it claims.
   */
  nextAttemptAt(
    input: values.MatchingNextAttemptAtInput | values.MatchingNextAttemptAtInput["market"],
  ): Command<"matching.next_attempt_at">;
  /**
   * Claims the pending orders that are due for an attempt, so that no other worker gets them.
   */
  claimOrders(
    input: KeyOptional<values.MatchingClaimOrdersInput>,
  ): Command<"matching.claim_orders">;
  /**
   * Runs the attempt on a claimed order, and ends the claim on it. Asking again gives the same
   * order, until a later claim has been finished.
   */
  finishAttempt(input: values.MatchingFinishAttemptInput): Command<"matching.finish_attempt">;
  /**
   * The requests to send to the LP, oldest first: those that are `unanswered` or `cancel_due`.
   * Each stays listed until its answer is reported, whether the worker is on or off.
   */
  lpRequests(
    input: values.MatchingLpRequestsInput | values.MatchingLpRequestsInput["market"],
  ): Command<"matching.lp_requests">;
  /**
   * One request to the LP, by its id.
   */
  lpRequest(
    input: values.MatchingLpRequestInput | values.MatchingLpRequestInput["id"],
  ): Command<"matching.lp_request">;
  /**
   * Reports the LP's answer. If the order can no longer use an acceptance, the call still
   * succeeds and the request becomes `cancel_due`. Repeating an answer changes nothing, and
   * neither does a refusal after an acceptance.
   */
  answerLp(input: values.MatchingAnswerLpInput): Command<"matching.answer_lp">;
  /**
   * Reports that the LP has cancelled a reservation that was `cancel_due`. Asking again changes
   * nothing.
   */
  confirmLpCancel(
    input: values.MatchingConfirmLpCancelInput | values.MatchingConfirmLpCancelInput["id"],
  ): Command<"matching.confirm_lp_cancel">;
  /**
   * Records the buyer's report that a leg is paid, which stops it from expiring. After
   * `expires_at`, or after the order was cancelled, the leg goes to an operator. So does a leg
   * that an operator has released. The key distinguishes such a new report from a late retry of
   * the first.
   */
  markPaid(input: KeyOptional<values.MatchingMarkPaidInput>): Command<"matching.mark_paid">;
  /**
   * Confirms that a paid leg's money has arrived. The seller calls it, or the host for an LP or
   * partner leg. The leg's `asset_amount` goes to the buyer's account. Asking again changes
   * nothing.
   */
  confirmLeg(input: values.MatchingConfirmLegInput): Command<"matching.confirm_leg">;
  /**
   * Either party sends a paid leg to an operator. Its escrow stays held.
   */
  disputeLeg(input: KeyOptional<values.MatchingDisputeLegInput>): Command<"matching.dispute_leg">;
  /**
   * Ends a leg that is in review with an operator's final verdict.
   */
  resolveLeg(input: KeyOptional<values.MatchingResolveLegInput>): Command<"matching.resolve_leg">;
  /**
   * The legs that are neither confirmed nor released, oldest order first.
   */
  openLegs(
    input: values.MatchingOpenLegsInput | values.MatchingOpenLegsInput["market"],
  ): Command<"matching.open_legs">;
  /**
   * The operator's queue: the legs that were paid late or are disputed, oldest order first.
   */
  legsInReview(
    input: values.MatchingLegsInReviewInput | values.MatchingLegsInReviewInput["market"],
  ): Command<"matching.legs_in_review">;
}

export interface TicketingCommands {
  /**
   * Adds a venue, which never changes afterwards. Repeating the same request returns the
   * existing venue.
   */
  addVenue(input: values.TicketingAddVenueInput): Command<"ticketing.add_venue">;
  /**
   * One venue, with its blocks.
   */
  venue(
    input: values.TicketingVenueInput | values.TicketingVenueInput["id"],
  ): Command<"ticketing.venue">;
  /**
   * A venue's seats: block by block, front to back, then by column. Availability and the SVG
   * identify a seat by its index in this order.
   */
  venuePlan(
    input: values.TicketingVenuePlanInput | values.TicketingVenuePlanInput["id"],
  ): Command<"ticketing.venue_plan">;
  /**
   * Puts a venue's seats on sale. Repeating the same request returns the performance in its
   * current state.
   */
  addPerformance(input: values.TicketingAddPerformanceInput): Command<"ticketing.add_performance">;
  /**
   * Changes the settings and prices that are given. Existing deadlines and orders are not
   * affected.
   */
  configurePerformance(
    input: KeyOptional<values.TicketingConfigurePerformanceInput>,
  ): Command<"ticketing.configure_performance">;
  /**
   * Ends the sale permanently, and removes every buyer who is waiting or admitted. Unpaid orders
   * can be paid until their deadlines, and tickets can still be cancelled.
   */
  closePerformance(
    input: values.TicketingClosePerformanceInput | values.TicketingClosePerformanceInput["id"],
  ): Command<"ticketing.close_performance">;
  /**
   * One performance, with its settings and its counts of seats and buyers.
   */
  performance(
    input: values.TicketingPerformanceInput | values.TicketingPerformanceInput["id"],
  ): Command<"ticketing.performance">;
  /**
   * Takes free seats off sale: all of them, or none if one is held or sold.
   */
  blockSeats(input: KeyOptional<values.TicketingBlockSeatsInput>): Command<"ticketing.block_seats">;
  /**
   * Puts blocked seats back on sale.
   */
  unblockSeats(
    input: KeyOptional<values.TicketingUnblockSeatsInput>,
  ): Command<"ticketing.unblock_seats">;
  /**
   * The status of every seat, or what has changed since a version. It needs no admission.
   */
  availability(
    input: values.TicketingAvailabilityInput | values.TicketingAvailabilityInput["performance"],
  ): Command<"ticketing.availability">;
  /**
   * A performance's seats as SVG, coloured by status. It needs no admission.
   */
  seatMap(
    input: values.TicketingSeatMapInput | values.TicketingSeatMapInput["performance"],
  ): Command<"ticketing.seat_map">;
  /**
   * Saves what a buyer is looking for. The options take effect when the buyer joins the queue,
   * or joins again.
   */
  saveOptions(
    input: KeyOptional<values.TicketingSaveOptionsInput>,
  ): Command<"ticketing.save_options">;
  /**
   * Puts a buyer with saved options at the back of the queue. A buyer who is already waiting or
   * admitted keeps that place, and any options saved since then take effect.
   */
  joinQueue(input: values.TicketingJoinQueueInput): Command<"ticketing.join_queue">;
  /**
   * A buyer's status and place in the queue. This is the call to poll.
   */
  queuePlace(input: values.TicketingQueuePlaceInput): Command<"ticketing.queue_place">;
  /**
   * Records the host's bot check of a buyer, before or after the buyer's turn. The verdict
   * applies until another is recorded.
   */
  recordVerdict(
    input: KeyOptional<values.TicketingRecordVerdictInput>,
  ): Command<"ticketing.record_verdict">;
  /**
   * Ends a buyer's admission early, if there is one, which makes room under `max_inside`. The
   * buyer's hold is released. An unpaid order can still be paid.
   */
  endAdmission(
    input: KeyOptional<values.TicketingEndAdmissionInput>,
  ): Command<"ticketing.end_admission">;
  /**
   * The best blocks that can seat the buyer's party now: by score, then by most free runs, then
   * in the plan's order. The seats of the buyer's own hold count as free.
   */
  recommendBlocks(
    input: values.TicketingRecommendBlocksInput,
  ): Command<"ticketing.recommend_blocks">;
  /**
   * Holds the best seats of a block, places of general admission, or the named seats: all of them
   * or none. On success it replaces the buyer's earlier hold, and may reuse that hold's seats.
   */
  holdSeats(input: KeyOptional<values.TicketingHoldSeatsInput>): Command<"ticketing.hold_seats">;
  /**
   * Releases a hold. A hold that has already ended is returned unchanged.
   */
  releaseSeats(input: values.TicketingReleaseSeatsInput): Command<"ticketing.release_seats">;
  /**
   * One of a buyer's holds.
   */
  seatHold(input: values.TicketingSeatHoldInput): Command<"ticketing.seat_hold">;
  /**
   * Turns a buyer's open hold into an order that awaits payment, at the current prices. If the
   * buyer has an earlier unpaid order, that one is cancelled. An order whose total is zero is
   * paid at once. The order is refused if its payment would take an account past a limit.
   */
  placeOrder(input: KeyOptional<values.TicketingPlaceOrderInput>): Command<"ticketing.place_order">;
  /**
   * Cancels an unpaid order and frees its seats. An order that has already ended unpaid is
   * returned unchanged. It also works after the sale has closed.
   */
  cancelOrder(input: values.TicketingCancelOrderInput): Command<"ticketing.cancel_order">;
  /**
   * Cancels one ticket of a paid order: frees its seat, transfers its `refund_amount` back to the
   * provider's account, and records a refund as due, unless that amount is zero. Repeating the
   * call changes nothing. Like any transfer, it cannot overdraw an account that was opened
   * without `allow_negative`.
   */
  cancelTicket(input: values.TicketingCancelTicketInput): Command<"ticketing.cancel_ticket">;
  /**
   * One order, by its id.
   */
  order(
    input: values.TicketingOrderInput | values.TicketingOrderInput["id"],
  ): Command<"ticketing.order">;
  /**
   * The orders of a performance or of a buyer, paid or not, oldest first.
   */
  orders(input?: values.TicketingOrdersInput): Command<"ticketing.orders">;
  /**
   * Admits the bearer of a valid ticket, once. Give each scan a key of its own, never the
   * ticket's id: a retry of one scan succeeds again, and any other scan is refused. It also works
   * after the sale has closed.
   */
  checkIn(input: KeyOptional<values.TicketingCheckInInput>): Command<"ticketing.check_in">;
  /**
   * One ticket, by its id. It admits nobody.
   */
  ticket(
    input: values.TicketingTicketInput | values.TicketingTicketInput["id"],
  ): Command<"ticketing.ticket">;
  /**
   * Records a report from the payment provider. Reports may arrive in any order and any number
   * of times. The call needs no admission and never refuses a well-formed report, so check the
   * reply's `status`.
   */
  recordPayment(input: values.TicketingRecordPaymentInput): Command<"ticketing.record_payment">;
  /**
   * Marks a due refund as `refunded`, or a parked report as `resolved`. Call it once the refund
   * has been made or the report has been dealt with. It moves no money.
   */
  resolvePayment(
    input: values.TicketingResolvePaymentInput | values.TicketingResolvePaymentInput["id"],
  ): Command<"ticketing.resolve_payment">;
  /**
   * One payment, by the book's id for it.
   */
  payment(
    input: values.TicketingPaymentInput | values.TicketingPaymentInput["id"],
  ): Command<"ticketing.payment">;
  /**
   * The refunds that are due and the reports that are parked, oldest first.
   */
  openPayments(input?: values.TicketingOpenPaymentsInput): Command<"ticketing.open_payments">;
}

export interface ChainCommands {
  /**
   * Adds a network. Asking again with the same request changes nothing.
   */
  addNetwork(input: values.ChainAddNetworkInput): Command<"chain.add_network">;
  /**
   * Changes the settings that are given, for open intents too.
   */
  configureNetwork(
    input: KeyOptional<values.ChainConfigureNetworkInput>,
  ): Command<"chain.configure_network">;
  /**
   * One network, by its id.
   */
  network(
    input: values.ChainNetworkInput | values.ChainNetworkInput["id"],
  ): Command<"chain.network">;
  /**
   * Adds a wallet, which from now on only this book may send from. Asking again with the same
   * request changes nothing.
   */
  addWallet(input: values.ChainAddWalletInput): Command<"chain.add_wallet">;
  /**
   * Holds back each of a wallet's attempts that has sent nothing yet. Attempts that have sent
   * bytes continue, and so do the intents that fill gaps.
   */
  pauseWallet(input: KeyOptional<values.ChainPauseWalletInput>): Command<"chain.pause_wallet">;
  /**
   * Lets a paused wallet's attempts go on.
   */
  resumeWallet(input: KeyOptional<values.ChainResumeWalletInput>): Command<"chain.resume_wallet">;
  /**
   * Corrects a wallet whose nonces began too high. Intents keep the nonces that they have, and
   * can land once later intents have used the ones before.
   */
  lowerNonce(input: KeyOptional<values.ChainLowerNonceInput>): Command<"chain.lower_nonce">;
  /**
   * One wallet, by its network and address.
   */
  wallet(input: values.ChainWalletInput): Command<"chain.wallet">;
  /**
   * Makes an intent to pay a token or the native coin from a wallet to one address.
   */
  transfer(input: KeyOptional<values.ChainTransferInput>): Command<"chain.transfer">;
  /**
   * Makes an intent for any call, with the movements that it must cause.
   */
  submit(input: KeyOptional<values.ChainSubmitInput>): Command<"chain.submit">;
  /**
   * One intent, by its id. `id_for` gives the id for a key.
   */
  intent(input: values.ChainIntentInput | values.ChainIntentInput["id"]): Command<"chain.intent">;
  /**
   * The intents that have not ended, oldest first.
   */
  openIntents(
    input: values.ChainOpenIntentsInput | values.ChainOpenIntentsInput["network"],
  ): Command<"chain.open_intents">;
  /**
   * The open intents that have a problem or need review, oldest first.
   */
  stuckIntents(
    input: values.ChainStuckIntentsInput | values.ChainStuckIntentsInput["network"],
  ): Command<"chain.stuck_intents">;
  /**
   * When the next step is due, if any intent has one. Ask this before claiming, because a claim
   * is stored even when it is empty.
   */
  nextStepAt(
    input: values.ChainNextStepAtInput | values.ChainNextStepAtInput["network"],
  ): Command<"chain.next_step_at">;
  /**
   * The milliseconds until a step is due by the book's clock, or `poll` if that is shorter. A
   * runner claims steps when this gives 0. Otherwise it sleeps for that long and asks again.
   */
  runnerSleepMs(input: values.ChainRunnerSleepMsInput): Command<"chain.runner_sleep_ms">;
  /**
   * Leases the steps that are due. One that is not reported within the network's `lease_ms` is
   * taken to be lost, and its intent is due again.
   */
  claimSteps(input: KeyOptional<values.ChainClaimStepsInput>): Command<"chain.claim_steps">;
  /**
   * Reports the outcome of a step. With no `result`, `error` or `refusal`, the result was null.
   * A report that is no longer awaited changes nothing, and comes back as `replayed`.
   */
  reportStep(input: values.ChainReportStepInput): Command<"chain.report_step">;
  /**
   * Replaces an intent's candidate with one at a higher fee, unless a look-up finds it first.
   */
  speedUpIntent(
    input: KeyOptional<values.ChainSpeedUpIntentInput>,
  ): Command<"chain.speed_up_intent">;
  /**
   * Withdraws an intent that has sent nothing. Otherwise it races the payment with a transaction
   * that does nothing, or on Solana waits for the blockhash to expire. In both cases the payment
   * may still land.
   */
  cancelIntent(input: KeyOptional<values.ChainCancelIntentInput>): Command<"chain.cancel_intent">;
  /**
   * Begins a new attempt of an intent that was reverted, cancelled, expired or withdrawn. Its
   * funds are held afresh in the same step.
   */
  retryIntent(input: KeyOptional<values.ChainRetryIntentInput>): Command<"chain.retry_intent">;
  /**
   * Stops working on an intent and sends it to review, with its funds still held. Bytes that
   * were handed out are not taken back: the reply's `can_still_land` says whether they may yet
   * pay.
   */
  reviewIntent(input: KeyOptional<values.ChainReviewIntentInput>): Command<"chain.review_intent">;
  /**
   * Ends a review with an operator's decision. A paused wallet stays paused. If the intent is
   * found unpaid while its bytes can still land, a new intent races them for their nonce.
   */
  resolveIntent(
    input: KeyOptional<values.ChainResolveIntentInput>,
  ): Command<"chain.resolve_intent">;
  /**
   * Sets up an `evm` network for deposits, withdrawals, payments and settlement, and adds its
   * hot wallet. Repeating the same request changes nothing. Until the treasury has passed its
   * startup checks, another request can correct anything but the coin.
   */
  addTreasury(input: values.ChainAddTreasuryInput): Command<"chain.add_treasury">;
  /**
   * Adds an ERC-20 token to a network's treasury, with its ledger currency and accounts. Asking
   * again changes nothing, not even the minimum.
   */
  addToken(input: values.ChainAddTokenInput): Command<"chain.add_token">;
  /**
   * Changes a token's `min_collection`. It applies to each address from that address's next
   * deposit or sweep.
   */
  configureToken(
    input: KeyOptional<values.ChainConfigureTokenInput>,
  ): Command<"chain.configure_token">;
  /**
   * Sets the hot wallet's balance below which the treasury emits `treasury.low_balance`.
   */
  setLowBalance(
    input: KeyOptional<values.ChainSetLowBalanceInput>,
  ): Command<"chain.set_low_balance">;
  /**
   * Stops a network's scan and pauses its hot wallet. Transactions that were already sent are
   * still followed to their end.
   */
  pauseTreasury(
    input: KeyOptional<values.ChainPauseTreasuryInput>,
  ): Command<"chain.pause_treasury">;
  /**
   * Resumes a paused treasury, which repeats its startup checks.
   */
  resumeTreasury(
    input: KeyOptional<values.ChainResumeTreasuryInput>,
  ): Command<"chain.resume_treasury">;
  /**
   * Records coins that came or went outside the book, such as a top-up of the hot wallet for
   * gas. The other side of the posting is the token's `equity` account.
   */
  adjustTreasury(
    input: KeyOptional<values.ChainAdjustTreasuryInput>,
  ): Command<"chain.adjust_treasury">;
  /**
   * Reverses the entry that a transaction made in one of the treasury's places or in `parked`,
   * against `equity`. The transaction must not be the treasury's own, and its other accounts
   * stay as they are. Asking again gives the same reversal.
   */
  reverseTreasuryEntry(
    input: values.ChainReverseTreasuryEntryInput,
  ): Command<"chain.reverse_treasury_entry">;
  /**
   * One network's treasury.
   */
  treasury(
    input: values.ChainTreasuryInput | values.ChainTreasuryInput["network"],
  ): Command<"chain.treasury">;
  /**
   * The book's treasuries, by network.
   */
  treasuries(input?: values.ChainTreasuriesInput): Command<"chain.treasuries">;
  /**
   * A token's postings, by block.
   */
  postings(input: values.ChainPostingsInput): Command<"chain.postings">;
  /**
   * The reads that are due. Asking takes no lease and stores nothing.
   */
  dueReads(
    input: values.ChainDueReadsInput | values.ChainDueReadsInput["network"],
  ): Command<"chain.due_reads">;
  /**
   * Reports the answers to a read, or its failure. A report that is no longer awaited changes
   * nothing, and comes back as `replayed`.
   */
  reportRead(input: values.ChainReportReadInput): Command<"chain.report_read">;
  /**
   * Checks the receipt of any transaction against a treasury's scan. It stores nothing.
   */
  confirmation(
    input: values.ChainConfirmationInput | values.ChainConfirmationInput["network"],
  ): Command<"chain.confirmation">;
  /**
   * Gives a customer a deposit address and ledger accounts. Every active network must derive the
   * same address. Asking again changes nothing.
   */
  createDepositAccount(
    input: values.ChainCreateDepositAccountInput | values.ChainCreateDepositAccountInput["id"],
  ): Command<"chain.create_deposit_account">;
  /**
   * Deletes a deposit account permanently. Nothing happens on any chain, its ledger accounts
   * keep their balances, and money that still arrives is parked.
   */
  deleteDepositAccount(
    input: values.ChainDeleteDepositAccountInput | values.ChainDeleteDepositAccountInput["id"],
  ): Command<"chain.delete_deposit_account">;
  /**
   * One deposit account, with its balances.
   */
  depositAccount(
    input: values.ChainDepositAccountInput | values.ChainDepositAccountInput["id"],
  ): Command<"chain.deposit_account">;
  /**
   * Asks the treasury to look for deposits in a transaction's receipt. This is only a hint: the
   * scan finds every deposit to a known address without it.
   */
  noticeDeposit(input: values.ChainNoticeDepositInput): Command<"chain.notice_deposit">;
  /**
   * One notice, by its id.
   */
  depositNotice(
    input: values.ChainDepositNoticeInput | values.ChainDepositNoticeInput["id"],
  ): Command<"chain.deposit_notice">;
  /**
   * Credits a parked deposit to a customer, or dismisses it. To be credited, its token must have
   * been added by now, and its address must be one of the treasury's.
   */
  resolveDeposit(
    input: KeyOptional<values.ChainResolveDepositInput>,
  ): Command<"chain.resolve_deposit">;
  /**
   * One deposit, by its id.
   */
  deposit(
    input: values.ChainDepositInput | values.ChainDepositInput["id"],
  ): Command<"chain.deposit">;
  /**
   * The deposits that wait for finality or for an operator, by block.
   */
  openDeposits(input: values.ChainOpenDepositsInput): Command<"chain.open_deposits">;
  /**
   * Deploys an account's deposit address on a network, which lets it be swept. Asking again
   * gives the same job.
   */
  deployAddress(input: values.ChainDeployAddressInput): Command<"chain.deploy_address">;
  /**
   * Sweeps a token from a deposit address now, even below the token's minimum.
   */
  collectDeposits(
    input: KeyOptional<values.ChainCollectDepositsInput>,
  ): Command<"chain.collect_deposits">;
  /**
   * Holds a customer's funds, sends the coins from the hot wallet, and captures the hold once
   * the transaction is final.
   */
  withdraw(input: KeyOptional<values.ChainWithdrawInput>): Command<"chain.withdraw">;
  /**
   * Holds a customer's funds, and sends tokens from the hot wallet to the settlement address.
   * Once that is final, the funds are the merchant's.
   */
  payMerchant(input: KeyOptional<values.ChainPayMerchantInput>): Command<"chain.pay_merchant">;
  /**
   * Holds a merchant's funds, and pays the merchant and a fee from the settlement address in one
   * transaction. The fee is rounded down to a base unit, and the merchant gets the rest.
   */
  settleMerchant(
    input: KeyOptional<values.ChainSettleMerchantInput>,
  ): Command<"chain.settle_merchant">;
  /**
   * Returns tokens from the settlement address to the hot wallet, through the splitter. What
   * merchants are owed stays as it is.
   */
  collectSettlement(
    input: KeyOptional<values.ChainCollectSettlementInput>,
  ): Command<"chain.collect_settlement">;
  /**
   * Retries a failed job, with a new hold and a new intent. A sweep takes the address's current
   * uncollected balance.
   */
  retryJob(input: KeyOptional<values.ChainRetryJobInput>): Command<"chain.retry_job">;
  /**
   * Cancels a job. A transaction that has already been broadcast may still be mined. Cancelling
   * a failed sweep or deployment takes it off the list of open jobs, and the next deposit starts
   * a new sweep.
   */
  cancelJob(input: KeyOptional<values.ChainCancelJobInput>): Command<"chain.cancel_job">;
  /**
   * Resolves a job that needs review, as an operator decides, and posts or releases its funds.
   */
  resolveJob(input: KeyOptional<values.ChainResolveJobInput>): Command<"chain.resolve_job">;
  /**
   * One job, by its id. `id_for` gives the id for a key.
   */
  job(input: values.ChainJobInput | values.ChainJobInput["id"]): Command<"chain.job">;
  /**
   * The jobs that have not ended, and the sweeps and deployments that failed, oldest first.
   */
  openJobs(
    input: values.ChainOpenJobsInput | values.ChainOpenJobsInput["network"],
  ): Command<"chain.open_jobs">;
  /**
   * Begins to compare a treasury's balances on the chain with the ledger, at one block. Its
   * reads are in the scope `reconciliation`, and it waits until the scan has reached that block.
   */
  reconcileTreasury(
    input: KeyOptional<values.ChainReconcileTreasuryInput>,
  ): Command<"chain.reconcile_treasury">;
  /**
   * One reconciliation, by its id. `id_for` gives the id for a key.
   */
  treasuryReport(
    input: values.ChainTreasuryReportInput | values.ChainTreasuryReportInput["id"],
  ): Command<"chain.treasury_report">;
}

/** The reply of each operation that a batch can hold. */
export interface Replies {
  about: values.About;
  advance: Date;
  next_deadline: Date | null;
  id_for: string;
  events: values.EventPage;
  unacknowledged: values.Event[];
  acknowledge: values.Consumer;
  next_work: values.WorkerRound;
  claim_consumer: values.Consumer;
  release_consumer: values.Consumer;
  report_consumer_error: values.Consumer;
  consumers: values.ConsumerStatusPage;
  rewind_consumer: values.ConsumerIntervention;
  skip_event: values.ConsumerIntervention;
  consumer_intervention: values.ConsumerIntervention;
  history: values.VersionPage;
  export_page: values.ExportPage;
  "ledger.add_currency": values.Currency;
  "ledger.currencies": values.CurrencyPage;
  "ledger.open_account": values.Account;
  "ledger.configure_account": values.Account;
  "ledger.freeze_account": values.Account;
  "ledger.unfreeze_account": values.Account;
  "ledger.close_account": values.Account;
  "ledger.account": values.Account;
  "ledger.accounts": values.AccountPage;
  "ledger.statement": values.StatementLinePage;
  "ledger.balance_at": string;
  "ledger.close_period": values.ClosedPeriod;
  "ledger.closed_before": Date | null;
  "ledger.transfer": values.Transaction;
  "ledger.post": values.Transaction;
  "ledger.refund": values.Transaction;
  "ledger.force": values.Transaction;
  "ledger.transaction": values.Transaction;
  "ledger.transactions": values.TransactionPage;
  "ledger.transaction_by_key": values.Transaction;
  "ledger.correlated_transactions": values.TransactionPage;
  "ledger.pending_transactions": values.TransactionPage;
  "ledger.hold": values.Hold;
  "ledger.capture": values.Transaction;
  "ledger.capture_part": values.Transaction;
  "ledger.adjust_hold": values.Hold;
  "ledger.release": values.Hold;
  "ledger.extend_hold": values.Hold;
  "ledger.get_hold": values.Hold;
  "ledger.open_holds": values.HoldPage;
  "ledger.open_settlement_account": values.Account;
  "ledger.send": values.Transaction;
  "ledger.messages": values.MessagePage;
  "ledger.receive": values.Received;
  "ledger.resolve_parked": values.Transaction;
  "ledger.position": values.BankPosition;
  "matching.add_market": values.Market;
  "matching.configure_market": values.Market;
  "matching.market": values.Market;
  "matching.create_link": values.MatchLink;
  "matching.link": values.MatchLink;
  "matching.place_offer": values.MatchOffer;
  "matching.withdraw_offer": values.MatchOffer;
  "matching.offer": values.MatchOffer;
  "matching.open_offers": values.MatchOfferPage;
  "matching.place_order": values.MatchOrder;
  "matching.cancel_order": values.MatchOrder;
  "matching.order": values.MatchOrder;
  "matching.open_orders": values.MatchOrderPage;
  "matching.next_attempt_at": Date | null;
  "matching.claim_orders": values.MatchClaim;
  "matching.finish_attempt": values.MatchOrder;
  "matching.lp_requests": values.LpRequestPage;
  "matching.lp_request": values.LpRequest;
  "matching.answer_lp": values.LpRequest;
  "matching.confirm_lp_cancel": values.LpRequest;
  "matching.mark_paid": values.MatchOrder;
  "matching.confirm_leg": values.MatchOrder;
  "matching.dispute_leg": values.MatchOrder;
  "matching.resolve_leg": values.MatchOrder;
  "matching.open_legs": values.MatchLegPage;
  "matching.legs_in_review": values.MatchLegPage;
  "ticketing.add_venue": values.Venue;
  "ticketing.venue": values.Venue;
  "ticketing.venue_plan": values.SeatPlan;
  "ticketing.add_performance": values.Performance;
  "ticketing.configure_performance": values.Performance;
  "ticketing.close_performance": values.Performance;
  "ticketing.performance": values.Performance;
  "ticketing.block_seats": values.Performance;
  "ticketing.unblock_seats": values.Performance;
  "ticketing.availability": values.SeatAvailability;
  "ticketing.seat_map": string;
  "ticketing.save_options": values.SavedBuyerOptions;
  "ticketing.join_queue": values.QueuePlace;
  "ticketing.queue_place": values.QueuePlace;
  "ticketing.record_verdict": values.QueuePlace;
  "ticketing.end_admission": values.QueuePlace;
  "ticketing.recommend_blocks": values.RankedBlock[];
  "ticketing.hold_seats": values.SeatHold;
  "ticketing.release_seats": values.SeatHold;
  "ticketing.seat_hold": values.SeatHold;
  "ticketing.place_order": values.TicketOrder;
  "ticketing.cancel_order": values.TicketOrder;
  "ticketing.cancel_ticket": values.TicketOrder;
  "ticketing.order": values.TicketOrder;
  "ticketing.orders": values.TicketOrderPage;
  "ticketing.check_in": values.TicketDetails;
  "ticketing.ticket": values.TicketDetails;
  "ticketing.record_payment": values.TicketPayment;
  "ticketing.resolve_payment": values.TicketPayment;
  "ticketing.payment": values.TicketPayment;
  "ticketing.open_payments": values.TicketPaymentPage;
  "chain.add_network": values.ChainNetwork;
  "chain.configure_network": values.ChainNetwork;
  "chain.network": values.ChainNetwork;
  "chain.add_wallet": values.ChainWallet;
  "chain.pause_wallet": values.ChainWallet;
  "chain.resume_wallet": values.ChainWallet;
  "chain.lower_nonce": values.ChainWallet;
  "chain.wallet": values.ChainWallet;
  "chain.transfer": values.Intent;
  "chain.submit": values.Intent;
  "chain.intent": values.Intent;
  "chain.open_intents": values.IntentPage;
  "chain.stuck_intents": values.IntentPage;
  "chain.next_step_at": Date | null;
  "chain.runner_sleep_ms": number;
  "chain.claim_steps": values.ChainClaim;
  "chain.report_step": values.Intent;
  "chain.speed_up_intent": values.Intent;
  "chain.cancel_intent": values.Intent;
  "chain.retry_intent": values.Intent;
  "chain.review_intent": values.Intent;
  "chain.resolve_intent": values.Intent;
  "chain.add_treasury": values.Treasury;
  "chain.add_token": values.Treasury;
  "chain.configure_token": values.Treasury;
  "chain.set_low_balance": values.Treasury;
  "chain.pause_treasury": values.Treasury;
  "chain.resume_treasury": values.Treasury;
  "chain.adjust_treasury": values.Transaction;
  "chain.reverse_treasury_entry": values.Transaction;
  "chain.treasury": values.Treasury;
  "chain.treasuries": values.TreasuryPage;
  "chain.postings": values.TreasuryPostingPage;
  "chain.due_reads": values.DueReads;
  "chain.report_read": values.ChainReadOutcome;
  "chain.confirmation": values.ChainConfirmation;
  "chain.create_deposit_account": values.DepositAccount;
  "chain.delete_deposit_account": values.DepositAccount;
  "chain.deposit_account": values.DepositAccount;
  "chain.notice_deposit": values.DepositNotice;
  "chain.deposit_notice": values.DepositNotice;
  "chain.resolve_deposit": values.Deposit;
  "chain.deposit": values.Deposit;
  "chain.open_deposits": values.DepositPage;
  "chain.deploy_address": values.TreasuryJob;
  "chain.collect_deposits": values.TreasuryJob;
  "chain.withdraw": values.TreasuryJob;
  "chain.pay_merchant": values.TreasuryJob;
  "chain.settle_merchant": values.TreasuryJob;
  "chain.collect_settlement": values.TreasuryJob;
  "chain.retry_job": values.TreasuryJob;
  "chain.cancel_job": values.TreasuryJob;
  "chain.resolve_job": values.TreasuryJob;
  "chain.job": values.TreasuryJob;
  "chain.open_jobs": values.TreasuryJobPage;
  "chain.reconcile_treasury": values.TreasuryReport;
  "chain.treasury_report": values.TreasuryReport;
}
