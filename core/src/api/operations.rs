//! The operation table: the only file that names every machine. Each line gives Rust a typed
//! method, the bindings a JSON call, and the manifest an entry. Its first word is the operation's
//! mode, which is a constructor of [`Handler`]. A word after its comma is a method of that.

use super::handler::{Handler, InTable, OperationEntry, RuleEntry};
use super::machines::machines;
use super::table::operations;
use super::{
    Atomic, AtomicResults, Batch, BatchResults, Command, ConsumerStatus, Event, ListConsumers,
    ListEvents, ListUnacknowledged, NextWork, WorkerRound,
};
#[cfg(feature = "chain")]
use crate::chain::*;
use crate::kernel::{
    About, Acknowledge, Advance, Audit, AuditReport, ClaimConsumer, Consumer, ConsumerIntervention,
    ExportPage, GetAbout, GetConsumerIntervention, GetExportPage, GetHistory, IdFor, NextDeadline,
    Page, ReleaseConsumer, ReportConsumerError, RewindConsumer, SkipEvent, Version,
};
#[cfg(feature = "ledger")]
use crate::ledger::*;
#[cfg(feature = "matching")]
use crate::matching::*;
#[cfg(feature = "ticketing")]
use crate::ticketing::*;
use crate::value::{Money, Time};
use crate::wire::Field;

/// The functions of the book's own operations.
mod book {
    pub(super) use crate::api::batch::{atomic, batch};
    pub(super) use crate::api::consumers::consumers;
    pub(super) use crate::api::events::{events, unacknowledged};
    pub(super) use crate::api::worker::next_work;
    pub(super) use crate::kernel::{
        about, acknowledge, advance, audit, claim_consumer, consumer_intervention, export_page,
        history, id_for, next_deadline, release_consumer, report_consumer_error, rewind_consumer,
        skip_event,
    };
}

machines! {
    #[cfg(feature = "ledger")]
    Ledger(LedgerError, LedgerEvent, crate::ledger::MODULE, crate::load::MODULE);
    #[cfg(feature = "matching")]
    Matching(MatchingError, MatchingEvent, crate::matching::MODULE);
    #[cfg(feature = "ticketing")]
    Ticketing(TicketingError, TicketingEvent, crate::ticketing::MODULE);
    #[cfg(feature = "chain")]
    Chain(ChainError, ChainEvent, crate::intents::MODULE, crate::treasury::MODULE);
}

operations! {
    book {
        read about(GetAbout) -> About, standalone;
        read advance(Advance) -> Time, standalone;
        read next_deadline(NextDeadline) -> Option<Time>;
        read id_for(IdFor) -> String;
        batch batch(Batch) -> BatchResults;
        atomic atomic(Atomic) -> AtomicResults;
        read events(ListEvents) -> Page<Event, i64>, standalone;
        read unacknowledged(ListUnacknowledged) -> Vec<Event>, standalone;
        write acknowledge(Acknowledge) -> Consumer, may_change_nothing, quiet;
        read next_work(NextWork) -> WorkerRound, standalone;
        write claim_consumer(ClaimConsumer) -> Consumer, may_change_nothing, standalone, quiet;
        write release_consumer(ReleaseConsumer) -> Consumer, may_change_nothing;
        write report_consumer_error(ReportConsumerError) -> Consumer, may_change_nothing, quiet;
        read consumers(ListConsumers) -> Page<ConsumerStatus>, standalone;
        keyed rewind_consumer(RewindConsumer) -> ConsumerIntervention;
        keyed skip_event(SkipEvent) -> ConsumerIntervention, standalone;
        read consumer_intervention(GetConsumerIntervention) -> ConsumerIntervention;
        read history(GetHistory) -> Page<Version, i64>, standalone;
        scan audit(Audit) -> AuditReport;
        read export_page(GetExportPage) -> ExportPage, standalone;
    }

    #[cfg(feature = "ledger")]
    ledger as Ledger {
        write add_currency(AddCurrency) -> Currency, may_change_nothing;
        read currencies(ListCurrencies) -> Page<Currency>;

        write open_account(OpenAccount) -> Account, may_change_nothing;
        keyed configure_account(ConfigureAccount) -> Account, may_change_nothing;
        keyed freeze_account(FreezeAccount) -> Account, may_change_nothing;
        keyed unfreeze_account(UnfreezeAccount) -> Account, may_change_nothing;
        keyed close_account(CloseAccount) -> Account;
        read account(GetAccount) -> Account;
        read accounts(ListAccounts) -> Page<Account>;
        read statement(GetStatement) -> Page<StatementLine, i64>;
        read balance_at(GetBalanceAt) -> Money;
        scan trial_balance(GetTrialBalance) -> TrialBalance;
        scan balance_sheet(GetBalanceSheet) -> Vec<BalanceSheet>;
        scan income_statement(GetIncomeStatement) -> Vec<IncomeStatement>;
        keyed close_period(ClosePeriod) -> ClosedPeriod, standalone;
        read closed_before(GetClosedBefore) -> Option<Time>;
        long redact(Redact) -> Redacted;

        keyed transfer(Transfer) -> Transaction;
        keyed post(Post) -> Transaction;
        keyed refund(Refund) -> Transaction;
        keyed force(Force) -> Transaction;
        read transaction(GetTransaction) -> Transaction;
        read transactions(ListTransactions) -> Page<Transaction>;
        read transaction_by_key(GetTransactionByKey) -> Transaction;
        read correlated_transactions(ListCorrelatedTransactions) -> Page<Transaction>;
        read pending_transactions(ListPendingTransactions) -> Page<Transaction>;

        keyed hold(PlaceHold) -> Hold;
        write capture(Capture) -> Transaction;
        keyed capture_part(CapturePart) -> Transaction;
        keyed adjust_hold(AdjustHold) -> Hold, may_change_nothing;
        write release(Release) -> Hold;
        write extend_hold(ExtendHold) -> Hold, may_change_nothing;
        read get_hold(GetHold) -> Hold;
        read open_holds(ListOpenHolds) -> Page<Hold>;

        write open_settlement_account(OpenSettlementAccount) -> Account, may_change_nothing;
        keyed send(SendToPeer) -> Transaction;
        read messages(ListMessages) -> Page<Message>, standalone;
        write receive(Receive) -> Received, standalone;
        keyed resolve_parked(ResolveParked) -> Transaction;
        read position(GetPosition) -> BankPosition;
    } rules {
        allocate(Allocate) -> Vec<Money>;
        reconcile(Reconcile) -> Reconciliation;
    }

    #[cfg(feature = "matching")]
    matching as Matching {
        write add_market(AddMarket) -> Market, may_change_nothing;
        keyed configure_market(ConfigureMarket) -> Market;
        read market(GetMarket) -> Market;

        keyed create_link(CreateMatchLink) -> MatchLink;
        read link(GetMatchLink) -> MatchLink;

        keyed place_offer(PlaceOffer) -> MatchOffer;
        write withdraw_offer(WithdrawOffer) -> MatchOffer;
        read offer(GetMatchOffer) -> MatchOffer;
        read open_offers(ListOpenMatchOffers) -> Page<MatchOffer>;

        keyed place_order(PlaceMatchOrder) -> MatchOrder;
        write cancel_order(CancelMatchOrder) -> MatchOrder;
        read order(GetMatchOrder) -> MatchOrder;
        read open_orders(ListOpenMatchOrders) -> Page<MatchOrder>;

        read next_attempt_at(NextMatchAttemptAt) -> Option<Time>;
        keyed claim_orders(ClaimMatchOrders) -> MatchClaim, standalone;
        write finish_attempt(FinishAttempt) -> MatchOrder;

        read lp_requests(ListLpRequests) -> Page<LpRequest>, standalone;
        read lp_request(GetLpRequest) -> LpRequest;
        write answer_lp(AnswerLp) -> LpRequest;
        write confirm_lp_cancel(ConfirmLpCancel) -> LpRequest;

        keyed mark_paid(MarkLegPaid) -> MatchOrder;
        write confirm_leg(ConfirmLeg) -> MatchOrder;
        keyed dispute_leg(DisputeLeg) -> MatchOrder;
        keyed resolve_leg(ResolveLeg) -> MatchOrder;
        read open_legs(ListOpenMatchLegs) -> Page<MatchLeg>;
        read legs_in_review(ListLegsInReview) -> Page<MatchLeg>;
    } rules {
        resolve_wait(ResolveWait) -> ResolvedWait;
        decide_attempt(DecideAttempt) -> MatchAttempt;
    }

    #[cfg(feature = "ticketing")]
    ticketing as Ticketing {
        write add_venue(AddVenue) -> Venue, may_change_nothing;
        read venue(GetVenue) -> Venue;
        read venue_plan(GetVenuePlan) -> SeatPlan;

        write add_performance(AddPerformance) -> Performance, may_change_nothing;
        keyed configure_performance(ConfigurePerformance) -> Performance;
        write close_performance(ClosePerformance) -> Performance;
        read performance(GetPerformance) -> Performance;
        keyed block_seats(BlockSeats) -> Performance, may_change_nothing;
        keyed unblock_seats(UnblockSeats) -> Performance, may_change_nothing;
        read availability(GetSeatAvailability) -> SeatAvailability;
        read seat_map(GetSeatMapSvg) -> String;

        keyed save_options(SaveBuyerOptions) -> SavedBuyerOptions;
        write join_queue(JoinQueue) -> QueuePlace, may_change_nothing;
        read queue_place(GetQueuePlace) -> QueuePlace;
        keyed record_verdict(RecordVerdict) -> QueuePlace;
        keyed end_admission(EndAdmission) -> QueuePlace;

        read recommend_blocks(RecommendBlocks) -> Vec<RankedBlock>;
        keyed hold_seats(HoldSeats) -> SeatHold;
        write release_seats(ReleaseSeats) -> SeatHold;
        read seat_hold(GetSeatHold) -> SeatHold;

        keyed place_order(PlaceTicketOrder) -> TicketOrder;
        write cancel_order(CancelTicketOrder) -> TicketOrder;
        write cancel_ticket(CancelTicket) -> TicketOrder;
        read order(GetTicketOrder) -> TicketOrder;
        read orders(ListTicketOrders) -> Page<TicketOrder>;
        keyed check_in(CheckIn) -> TicketDetails;
        read ticket(GetTicket) -> TicketDetails;

        write record_payment(RecordTicketPayment) -> TicketPayment;
        write resolve_payment(ResolveTicketPayment) -> TicketPayment;
        read payment(GetTicketPayment) -> TicketPayment;
        read open_payments(ListOpenTicketPayments) -> Page<TicketPayment>, standalone;
    } rules {
        parse_plan(ParsePlan) -> SeatPlan;
        parse_workbook(ParseWorkbook) -> SeatPlan;
        grid_plan(GridPlan) -> SeatPlan;
        best_seats(FindBestSeats) -> Option<BestSeats>;
        rank_blocks(RankBlocks) -> Vec<RankedBlock>;
        render_plan(RenderPlan) -> String;
    }

    #[cfg(feature = "chain")]
    chain as Chain {
        write add_network(AddChainNetwork) -> ChainNetwork, may_change_nothing;
        keyed configure_network(ConfigureChainNetwork) -> ChainNetwork;
        read network(GetChainNetwork) -> ChainNetwork;

        write add_wallet(AddChainWallet) -> ChainWallet, may_change_nothing;
        keyed pause_wallet(PauseChainWallet) -> ChainWallet, may_change_nothing;
        keyed resume_wallet(ResumeChainWallet) -> ChainWallet, may_change_nothing;
        keyed lower_nonce(LowerChainNonce) -> ChainWallet, may_change_nothing;
        read wallet(GetChainWallet) -> ChainWallet;

        keyed transfer(SendOnChain) -> Intent;
        keyed submit(SubmitIntent) -> Intent;
        read intent(GetIntent) -> Intent;
        read open_intents(ListOpenIntents) -> Page<Intent>;
        read stuck_intents(ListStuckIntents) -> Page<Intent>;

        read next_step_at(NextChainStepAt) -> Option<Time>;
        read runner_sleep_ms(GetRunnerSleep) -> i64;
        keyed claim_steps(ClaimChainSteps) -> ChainClaim, standalone;
        write report_step(ReportChainStep) -> Intent;

        keyed speed_up_intent(SpeedUpIntent) -> Intent;
        keyed cancel_intent(CancelIntent) -> Intent;
        keyed retry_intent(RetryIntent) -> Intent;
        keyed review_intent(ReviewIntent) -> Intent;
        keyed resolve_intent(ResolveIntent) -> Intent;

        write add_treasury(AddTreasury) -> Treasury, may_change_nothing;
        write add_token(AddTreasuryToken) -> Treasury, may_change_nothing;
        keyed configure_token(ConfigureTreasuryToken) -> Treasury;
        keyed set_low_balance(SetLowBalance) -> Treasury;
        keyed pause_treasury(PauseTreasury) -> Treasury, may_change_nothing;
        keyed resume_treasury(ResumeTreasury) -> Treasury, may_change_nothing;
        keyed adjust_treasury(AdjustTreasury) -> Transaction;
        write reverse_treasury_entry(ReverseTreasuryEntry) -> Transaction;
        read treasury(GetTreasury) -> Treasury;
        read treasuries(ListTreasuries) -> Page<Treasury>;
        read postings(ListTreasuryPostings) -> Page<TreasuryPosting>;

        read due_reads(GetDueReads) -> DueReads, standalone;
        write report_read(ReportChainRead) -> ChainReadOutcome;
        read confirmation(GetChainConfirmation) -> ChainConfirmation;

        write create_deposit_account(CreateDepositAccount) -> DepositAccount, may_change_nothing;
        write delete_deposit_account(DeleteDepositAccount) -> DepositAccount;
        read deposit_account(GetDepositAccount) -> DepositAccount;
        write notice_deposit(NoticeDeposit) -> DepositNotice, may_change_nothing;
        read deposit_notice(GetDepositNotice) -> DepositNotice;
        keyed resolve_deposit(ResolveDeposit) -> Deposit;
        read deposit(GetDeposit) -> Deposit;
        read open_deposits(ListOpenDeposits) -> Page<Deposit>;

        write deploy_address(DeployDepositAddress) -> TreasuryJob, may_change_nothing;
        keyed collect_deposits(CollectDeposits) -> TreasuryJob;
        keyed withdraw(WithdrawOnChain) -> TreasuryJob;
        keyed pay_merchant(PayMerchant) -> TreasuryJob;
        keyed settle_merchant(SettleMerchant) -> TreasuryJob;
        keyed collect_settlement(CollectSettlement) -> TreasuryJob;
        keyed retry_job(RetryTreasuryJob) -> TreasuryJob;
        keyed cancel_job(CancelTreasuryJob) -> TreasuryJob;
        keyed resolve_job(ResolveTreasuryJob) -> TreasuryJob;
        read job(GetTreasuryJob) -> TreasuryJob;
        read open_jobs(ListOpenTreasuryJobs) -> Page<TreasuryJob>;

        keyed reconcile_treasury(ReconcileTreasury) -> TreasuryReport;
        read treasury_report(GetTreasuryReport) -> TreasuryReport;
    } rules {
        next_step(DecideChainStep) -> ChainDecision;
        classify_send_error(ClassifySendError) -> SendError;
        sanitize_error(SanitizeError) -> String;
        evm_transaction_hash(HashEvmTransaction) -> String;
        create2_address(Create2Address) -> String;
        token_transfers(ReadTokenTransfers) -> Vec<TokenTransfer>;
        xrpl_delivered(ReadXrplDelivered) -> XrplDelivered;
    }
}
