//! The operation table: the only file that names every machine. Each line gives Rust a typed
//! method, the bindings a JSON call, and the manifest an entry. `Mode` explains the first word.

use crate::Command;
use crate::api::machines::machines;
use crate::api::table::operations;
use crate::book::exports::*;
#[cfg(feature = "chain")]
use crate::chain::*;
#[cfg(feature = "ledger")]
use crate::ledger::*;
#[cfg(feature = "matching")]
use crate::matching::*;
#[cfg(feature = "ticketing")]
use crate::ticketing::*;
use crate::{Money, Time};

machines! {
    #[cfg(feature = "ledger")]
    Ledger(LedgerError, LedgerEvent, crate::ledger::KINDS, crate::ledger::NAMED, sql_views);
    #[cfg(feature = "matching")]
    Matching(MatchingError, MatchingEvent, crate::matching::KINDS, crate::matching::NAMED, crate::matching::views);
    #[cfg(feature = "ticketing")]
    Ticketing(TicketingError, TicketingEvent, crate::ticketing::KINDS, crate::ticketing::NAMED, crate::ticketing::views);
    #[cfg(feature = "chain")]
    Chain(ChainError, ChainEvent, crate::chain::KINDS, crate::chain::NAMED, crate::chain::views);
}

operations! {
    book {
        Read about(GetAbout) -> About;
        Read advance(Advance) -> Time;
        Read next_deadline(NextDeadline) -> Option<Time>;
        Read id_for(IdFor) -> String;
        Batch batch(Batch) -> BatchResults;
        Atomic atomic(Atomic) -> AtomicResults;
        Read events(ListEvents) -> Page<Event, i64>;
        Read unacknowledged(ListUnacknowledged) -> Vec<Event>;
        Write acknowledge(Acknowledge) -> Consumer;
        Read history(GetHistory) -> Page<Version, i64>;
        Scan audit(Audit) -> AuditReport;
        Read export_page(GetExportPage) -> ExportPage;
    }

    #[cfg(feature = "ledger")]
    ledger as Ledger {
        Write add_currency(AddCurrency) -> Currency;
        Read currencies(ListCurrencies) -> Page<Currency>;

        Write open_account(OpenAccount) -> Account;
        Keyed freeze_account(FreezeAccount) -> Account;
        Keyed unfreeze_account(UnfreezeAccount) -> Account;
        Keyed close_account(CloseAccount) -> Account;
        Read account(GetAccount) -> Account;
        Read accounts(ListAccounts) -> Page<Account>;
        Read statement(GetStatement) -> Page<StatementLine, i64>;
        Read balance_at(GetBalanceAt) -> Money;
        Scan trial_balance(GetTrialBalance) -> TrialBalance;
        Long redact(Redact) -> Redacted;

        Keyed transfer(Transfer) -> Transaction;
        Keyed post(Post) -> Transaction;
        Keyed refund(Refund) -> Transaction;
        Keyed force(Force) -> Transaction;
        Read transaction(GetTransaction) -> Transaction;
        Read transaction_by_key(GetTransactionByKey) -> Transaction;
        Read correlated_transactions(ListCorrelatedTransactions) -> Page<Transaction>;
        Read pending_transactions(ListPendingTransactions) -> Page<Transaction>;

        Keyed hold(PlaceHold) -> Hold;
        Write capture(Capture) -> Transaction;
        Keyed capture_part(CapturePart) -> Transaction;
        Write release(Release) -> Hold;
        Write extend_hold(ExtendHold) -> Hold;
        Read get_hold(GetHold) -> Hold;
        Read open_holds(ListOpenHolds) -> Page<Hold>;

        Write open_settlement_account(OpenSettlementAccount) -> Account;
        Keyed send(SendToPeer) -> Transaction;
        Read messages(ListMessages) -> Page<Message>;
        Write receive(Receive) -> Received;
        Keyed resolve_parked(ResolveParked) -> Transaction;
        Read position(GetPosition) -> BankPosition;
    } rules {
        reconcile(Reconcile) -> Reconciliation;
    }

    #[cfg(feature = "matching")]
    matching as Matching {
        Write add_market(AddMarket) -> Market;
        Keyed configure_market(ConfigureMarket) -> Market;
        Read market(GetMarket) -> Market;

        Keyed create_link(CreateMatchLink) -> MatchLink;
        Read link(GetMatchLink) -> MatchLink;

        Keyed place_offer(PlaceOffer) -> MatchOffer;
        Write withdraw_offer(WithdrawOffer) -> MatchOffer;
        Read offer(GetMatchOffer) -> MatchOffer;
        Read open_offers(ListOpenMatchOffers) -> Page<MatchOffer>;

        Keyed place_order(PlaceMatchOrder) -> MatchOrder;
        Write cancel_order(CancelMatchOrder) -> MatchOrder;
        Read order(GetMatchOrder) -> MatchOrder;
        Read open_orders(ListOpenMatchOrders) -> Page<MatchOrder>;

        Read next_attempt_at(NextMatchAttemptAt) -> Option<Time>;
        Keyed claim_orders(ClaimMatchOrders) -> MatchClaim;
        Write finish_attempt(FinishAttempt) -> MatchOrder;

        Read lp_requests(ListLpRequests) -> Page<LpRequest>;
        Read lp_request(GetLpRequest) -> LpRequest;
        Write answer_lp(AnswerLp) -> LpRequest;
        Write confirm_lp_cancel(ConfirmLpCancel) -> LpRequest;

        Keyed mark_paid(MarkLegPaid) -> MatchOrder;
        Write confirm_leg(ConfirmLeg) -> MatchOrder;
        Keyed dispute_leg(DisputeLeg) -> MatchOrder;
        Keyed resolve_leg(ResolveLeg) -> MatchOrder;
        Read open_legs(ListOpenMatchLegs) -> Page<MatchLeg>;
        Read legs_in_review(ListLegsInReview) -> Page<MatchLeg>;
    } rules {
        resolve_wait(ResolveWait) -> ResolvedWait;
        decide_attempt(DecideAttempt) -> MatchAttempt;
    }

    #[cfg(feature = "ticketing")]
    ticketing as Ticketing {
        Write add_venue(AddVenue) -> Venue;
        Read venue(GetVenue) -> Venue;
        Read venue_plan(GetVenuePlan) -> SeatPlan;

        Write add_performance(AddPerformance) -> Performance;
        Keyed configure_performance(ConfigurePerformance) -> Performance;
        Write close_performance(ClosePerformance) -> Performance;
        Read performance(GetPerformance) -> Performance;
        Keyed block_seats(BlockSeats) -> Performance;
        Keyed unblock_seats(UnblockSeats) -> Performance;
        Read availability(GetSeatAvailability) -> SeatAvailability;
        Read seat_map(GetSeatMapSvg) -> String;

        Keyed save_options(SaveBuyerOptions) -> SavedBuyerOptions;
        Write join_queue(JoinQueue) -> QueuePlace;
        Read queue_place(GetQueuePlace) -> QueuePlace;
        Keyed record_verdict(RecordVerdict) -> QueuePlace;
        Keyed end_admission(EndAdmission) -> QueuePlace;

        Read recommend_blocks(RecommendBlocks) -> Vec<RankedBlock>;
        Keyed hold_seats(HoldSeats) -> SeatHold;
        Write release_seats(ReleaseSeats) -> SeatHold;
        Read seat_hold(GetSeatHold) -> SeatHold;

        Keyed place_order(PlaceTicketOrder) -> TicketOrder;
        Write cancel_order(CancelTicketOrder) -> TicketOrder;
        Write cancel_ticket(CancelTicket) -> TicketOrder;
        Read order(GetTicketOrder) -> TicketOrder;
        Read orders(ListTicketOrders) -> Page<TicketOrder>;

        Write record_payment(RecordTicketPayment) -> TicketPayment;
        Write resolve_payment(ResolveTicketPayment) -> TicketPayment;
        Read payment(GetTicketPayment) -> TicketPayment;
        Read open_payments(ListOpenTicketPayments) -> Page<TicketPayment>;
    } rules {
        parse_plan(ParsePlan) -> SeatPlan;
        grid_plan(GridPlan) -> SeatPlan;
        best_seats(FindBestSeats) -> Option<BestSeats>;
        rank_blocks(RankBlocks) -> Vec<RankedBlock>;
        render_plan(RenderPlan) -> String;
    }

    #[cfg(feature = "chain")]
    chain as Chain {
        Write add_network(AddChainNetwork) -> ChainNetwork;
        Keyed configure_network(ConfigureChainNetwork) -> ChainNetwork;
        Read network(GetChainNetwork) -> ChainNetwork;

        Write add_wallet(AddChainWallet) -> ChainWallet;
        Keyed pause_wallet(PauseChainWallet) -> ChainWallet;
        Keyed resume_wallet(ResumeChainWallet) -> ChainWallet;
        Keyed lower_nonce(LowerChainNonce) -> ChainWallet;
        Read wallet(GetChainWallet) -> ChainWallet;

        Keyed transfer(SendOnChain) -> Intent;
        Keyed submit(SubmitIntent) -> Intent;
        Read intent(GetIntent) -> Intent;
        Read open_intents(ListOpenIntents) -> Page<Intent>;
        Read stuck_intents(ListStuckIntents) -> Page<Intent>;

        Read next_step_at(NextChainStepAt) -> Option<Time>;
        Keyed claim_steps(ClaimChainSteps) -> ChainClaim;
        Write report_step(ReportChainStep) -> Intent;

        Keyed speed_up_intent(SpeedUpIntent) -> Intent;
        Keyed cancel_intent(CancelIntent) -> Intent;
        Keyed retry_intent(RetryIntent) -> Intent;
        Keyed resolve_intent(ResolveIntent) -> Intent;

        Write add_treasury(AddTreasury) -> Treasury;
        Write add_token(AddTreasuryToken) -> Treasury;
        Keyed configure_token(ConfigureTreasuryToken) -> Treasury;
        Keyed pause_treasury(PauseTreasury) -> Treasury;
        Keyed resume_treasury(ResumeTreasury) -> Treasury;
        Keyed adjust_treasury(AdjustTreasury) -> Transaction;
        Write reverse_treasury_entry(ReverseTreasuryEntry) -> Transaction;
        Read treasury(GetTreasury) -> Treasury;
        Read treasuries(ListTreasuries) -> Page<Treasury>;
        Read postings(ListTreasuryPostings) -> Page<TreasuryPosting>;

        Read due_reads(GetDueReads) -> DueReads;
        Write report_read(ReportChainRead) -> ChainReadOutcome;
        Read confirmation(GetChainConfirmation) -> ChainConfirmation;

        Write create_deposit_account(CreateDepositAccount) -> DepositAccount;
        Write delete_deposit_account(DeleteDepositAccount) -> DepositAccount;
        Read deposit_account(GetDepositAccount) -> DepositAccount;
        Write notice_deposit(NoticeDeposit) -> DepositNotice;
        Read deposit_notice(GetDepositNotice) -> DepositNotice;
        Keyed resolve_deposit(ResolveDeposit) -> Deposit;
        Read deposit(GetDeposit) -> Deposit;
        Read open_deposits(ListOpenDeposits) -> Page<Deposit>;

        Write deploy_address(DeployDepositAddress) -> TreasuryJob;
        Keyed collect_deposits(CollectDeposits) -> TreasuryJob;
        Keyed withdraw(WithdrawOnChain) -> TreasuryJob;
        Keyed pay_merchant(PayMerchant) -> TreasuryJob;
        Keyed settle_merchant(SettleMerchant) -> TreasuryJob;
        Keyed collect_settlement(CollectSettlement) -> TreasuryJob;
        Keyed retry_job(RetryTreasuryJob) -> TreasuryJob;
        Keyed cancel_job(CancelTreasuryJob) -> TreasuryJob;
        Keyed resolve_job(ResolveTreasuryJob) -> TreasuryJob;
        Read job(GetTreasuryJob) -> TreasuryJob;
        Read open_jobs(ListOpenTreasuryJobs) -> Page<TreasuryJob>;

        Keyed reconcile_treasury(ReconcileTreasury) -> TreasuryReport;
        Read treasury_report(GetTreasuryReport) -> TreasuryReport;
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

impl Input {
    /// The operations that only make sure that something exists or is set, and end nothing. Any
    /// other, a new one included, refuses an atomic batch in which it changes nothing.
    pub(crate) fn may_change_nothing_in_atomic(&self) -> bool {
        match self {
            Self::Acknowledge(_) => true,
            #[cfg(feature = "ledger")]
            Self::AddCurrency(_)
            | Self::OpenAccount(_)
            | Self::OpenSettlementAccount(_)
            | Self::FreezeAccount(_)
            | Self::UnfreezeAccount(_)
            | Self::ExtendHold(_) => true,
            #[cfg(feature = "matching")]
            Self::AddMarket(_) => true,
            #[cfg(feature = "ticketing")]
            Self::AddVenue(_)
            | Self::AddPerformance(_)
            | Self::BlockSeats(_)
            | Self::UnblockSeats(_)
            | Self::JoinQueue(_) => true,
            #[cfg(feature = "chain")]
            Self::AddChainNetwork(_)
            | Self::AddChainWallet(_)
            | Self::PauseChainWallet(_)
            | Self::ResumeChainWallet(_)
            | Self::LowerChainNonce(_)
            | Self::AddTreasury(_)
            | Self::AddTreasuryToken(_)
            | Self::PauseTreasury(_)
            | Self::ResumeTreasury(_)
            | Self::CreateDepositAccount(_)
            | Self::NoticeDeposit(_)
            | Self::DeployDepositAddress(_) => true,
            _ => false,
        }
    }
}
