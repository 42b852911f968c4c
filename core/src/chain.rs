//! Pays on a blockchain exactly once. It holds no keys and calls no node: it says what to do next,
//! and the host reports what it saw. Each payment is an *intent*.
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddChainNetwork`], then [`AddChainWallet`].
//! 2. **Submit**: [`SendOnChain`] or [`SubmitIntent`]. Either can hold ledger funds.
//! 3. **Run**: at the time that [`NextChainStepAt`] gives, call [`ClaimChainSteps`]. Carry out each
//!    step, and pass its outcome to [`ReportChainStep`].
//! 4. **Intervene**: [`ListStuckIntents`], then [`SpeedUpIntent`], [`CancelIntent`],
//!    [`RetryIntent`], [`ReviewIntent`], [`ResolveIntent`], [`PauseChainWallet`],
//!    [`ResumeChainWallet`] or [`LowerChainNonce`].
//!
//! Deposits, withdrawals, payments, settlement and reconciliation are built on intents. They start
//! with [`AddTreasury`].
//!
//! Nothing here has a deadline, because the passing of time proves nothing about a payment. A lease
//! that runs out only makes a step due again.
//!
//! [`next_step`] is the same state machine as a pure function, for callers who keep their own
//! tables.

pub use crate::intents::{
    AddChainNetwork, AddChainWallet, CancelIntent, ChainAmount, ChainClaim, ChainDecision,
    ChainError, ChainEvent, ChainFamily, ChainMovement, ChainNetwork, ChainNetworkId,
    ChainQuantity, ChainReadId, ChainSettings, ChainStep, ChainStepKind, ChainText, ChainWallet,
    ClaimChainSteps, ClassifySendError, ConfigureChainNetwork, DecideChainStep, DepositAccountId,
    DepositId, DepositNoticeId, DepositStatus, EntryPointVersion, ExpectedMovement,
    GetChainNetwork, GetChainWallet, GetIntent, GetRunnerSleep, HashEvmTransaction, Intent,
    IntentAction, IntentAttempt, IntentCandidate, IntentFunds, IntentId, IntentProblem,
    IntentStatus, ListOpenIntents, ListStuckIntents, LowerChainNonce, NextChainStepAt, NodeJson,
    ParkReason, PauseChainWallet, ReadTokenTransfers, ReadXrplDelivered, ReportChainStep,
    ResolveIntent, ResumeChainWallet, RetryIntent, ReviewIntent, ReviewReason, SanitizeError,
    SendError, SendErrorKind, SendOnChain, SpeedUpIntent, SubmitIntent, TokenTransfer,
    TreasuryJobId, TreasuryJobStatus, TreasuryReportId, TreasuryStatus, XrplDelivered,
    classify_send_error, evm_transaction_hash, next_step, sanitize_error, token_transfers,
    xrpl_delivered,
};
pub(crate) use crate::intents::{
    add_network, add_wallet, cancel_intent, claim_steps, configure_network, intent, lower_nonce,
    network, next_step_at, open_intents, pause_wallet, report_step, resolve_intent, resume_wallet,
    retry_intent, review_intent, runner_sleep_ms, speed_up_intent, stuck_intents, submit, transfer,
    wallet,
};
pub use crate::treasury::{
    AddTreasury, AddTreasuryToken, AdjustTreasury, CancelTreasuryJob, ChainCall, ChainConfirmation,
    ChainConfirmationStatus, ChainRead, ChainReadOutcome, ChainReadScope, CoinPlace,
    CollectDeposits, CollectSettlement, ConfigureTreasuryToken, Create2Address,
    CreateDepositAccount, DeleteDepositAccount, DeployDepositAddress, Deposit, DepositAccount,
    DepositBalance, DepositNotice, DepositNoticeStatus, DueReads, GetChainConfirmation, GetDeposit,
    GetDepositAccount, GetDepositNotice, GetDueReads, GetTreasury, GetTreasuryJob,
    GetTreasuryReport, ListOpenDeposits, ListOpenTreasuryJobs, ListTreasuries,
    ListTreasuryPostings, MerchantId, NoticeDeposit, PauseTreasury, PayMerchant, ReconcileTreasury,
    ReportChainRead, ResolveDeposit, ResolveTreasuryJob, ResumeTreasury, RetryTreasuryJob,
    ReverseTreasuryEntry, SetLowBalance, SettleMerchant, TokenSymbol, Treasury, TreasuryJob,
    TreasuryJobKind, TreasuryLowBalance, TreasuryPosting, TreasuryPostingKind, TreasuryReport,
    TreasuryReportLine, TreasuryReportStatus, TreasuryToken, WithdrawOnChain, create2_address,
};
pub(crate) use crate::treasury::{
    add_token, add_treasury, adjust_treasury, cancel_job, collect_deposits, collect_settlement,
    configure_token, confirmation, create_deposit_account, delete_deposit_account, deploy_address,
    deposit, deposit_account, deposit_notice, due_reads, job, notice_deposit, open_deposits,
    open_jobs, pause_treasury, pay_merchant, postings, reconcile_treasury, report_read,
    resolve_deposit, resolve_job, resume_treasury, retry_job, reverse_treasury_entry,
    set_low_balance, settle_merchant, treasuries, treasury, treasury_report, withdraw,
};

// A runner's failover and pacing.
pub use crate::intents::{EndpointCall, EndpointOptions, EndpointStep, Endpoints, RpcOutcome};

/// The typed methods of this module's operations, from [`Operations::chain`](crate::Operations::chain).
#[derive(Debug, Clone, Copy)]
pub struct Chain<B>(pub(crate) B);
