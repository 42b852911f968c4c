//! Stablecoin deposits, withdrawals and settlement on an EVM network, built on intents and the
//! ledger. Users reach it through `book.chain`.
//!
//! A network has at most one treasury. Its coins are in three *places*: the customers' deposit
//! addresses, the hot wallet and the settlement address. The ledger has an account for each token
//! at each place, and accounts for what customers and merchants are owed.
//!
//! ```text
//!  deposit                      sweep               payment                       settlement
//! --------> deposit addresses --------> hot wallet --------> settlement address ------------>
//!                                           | withdrawal
//!                                           v
//! ```
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddTreasury`], [`AddTreasuryToken`], [`CreateDepositAccount`].
//! 2. **Read the chain**: [`GetDueReads`], then [`ReportChainRead`], in a loop. That scans for
//!    deposits, checks each [`NoticeDeposit`], and serves the jobs and reports below.
//! 3. **Send**: [`DeployDepositAddress`], [`WithdrawOnChain`], [`PayMerchant`], [`SettleMerchant`],
//!    [`CollectSettlement`]. Each makes a job, whose intents the hot wallet's loop sends.
//! 4. **Check**: [`ReconcileTreasury`].
//!
//! | Module | Holds |
//! |---|---|
//! | `setup` | The treasury's own record, its tokens and their ledger accounts, low balances, and pausing |
//! | `reads` | The host's loop for JSON-RPC reads, which drives scans, notices, jobs and reports |
//! | `scan` | Following the chain: headers, logs, reorgs, finality, and the backfill of unverified blocks |
//! | `deposit` | Deposit accounts, crediting or parking a deposit, notices, and sweeps |
//! | `job` | Everything that is sent, from the hold on its funds to its intent's outcome |
//! | `posting` | The treasury's ledger transactions, each with its block, and manual adjustments |
//! | `reconcile` | Comparing the balances on the chain with the ledger, at one block |
//! | `contract` | `CREATE2` addresses and ABI encoding |
//! | `audit` | The invariants that the book's audit checks |
//!
//! Apart from an operator's adjustments, money enters the ledger only from a block that the scan
//! has tied by parent hashes to a final one (`deposit/mod.rs`). It leaves only in the step that
//! ends an intent (`job/outcome.rs`).

mod audit;
mod contract;
mod deposit;
mod job;
mod posting;
mod reads;
mod reconcile;
mod scan;
mod setup;

pub use contract::{Create2Address, create2_address};
use deposit::{AddressBalanceRecord, DepositAccountRecord, DepositRecord, NoticeRecord};
pub use deposit::{
    CollectDeposits, CreateDepositAccount, DeleteDepositAccount, DeployDepositAddress, Deposit,
    DepositAccount, DepositBalance, DepositNotice, DepositNoticeStatus, GetDeposit,
    GetDepositAccount, GetDepositNotice, ListOpenDeposits, NoticeDeposit, ResolveDeposit,
};
pub(crate) use deposit::{
    collect_deposits, create_deposit_account, delete_deposit_account, deploy_address, deposit,
    deposit_account, deposit_notice, notice_deposit, open_deposits, resolve_deposit,
};
pub use job::{
    CancelTreasuryJob, CollectSettlement, GetTreasuryJob, ListOpenTreasuryJobs, MerchantId,
    PayMerchant, ResolveTreasuryJob, RetryTreasuryJob, SettleMerchant, TreasuryJob,
    TreasuryJobKind, WithdrawOnChain,
};
use job::{JobRecord, OutgoingRecord};
pub(crate) use job::{
    cancel_job, collect_settlement, job, open_jobs, pay_merchant, resolve_job, retry_job,
    settle_merchant, withdraw,
};
use posting::PostingRecord;
pub use posting::{
    AdjustTreasury, ListTreasuryPostings, ReverseTreasuryEntry, TreasuryPosting,
    TreasuryPostingKind,
};
pub(crate) use posting::{adjust_treasury, postings, reverse_treasury_entry};
pub use reads::{
    ChainCall, ChainRead, ChainReadOutcome, ChainReadScope, DueReads, GetDueReads, ReportChainRead,
};
pub(crate) use reads::{due_reads, report_read};
use reconcile::ReportRecord;
pub use reconcile::{
    GetTreasuryReport, ReconcileTreasury, TreasuryReport, TreasuryReportLine, TreasuryReportStatus,
};
pub(crate) use reconcile::{reconcile_treasury, treasury_report};
pub(crate) use scan::confirmation;
use scan::{BackfillRecord, BlockRecord, ScanRecord};
pub use scan::{ChainConfirmation, ChainConfirmationStatus, GetChainConfirmation};
pub use setup::{
    AddTreasury, AddTreasuryToken, CoinPlace, ConfigureTreasuryToken, GetTreasury, ListTreasuries,
    PauseTreasury, ResumeTreasury, SetLowBalance, TokenSymbol, Treasury, TreasuryLowBalance,
    TreasuryToken,
};
use setup::{HotWalletRecord, TreasuryRecord};
pub(crate) use setup::{
    add_token, add_treasury, configure_token, pause_treasury, resume_treasury, set_low_balance,
    treasuries, treasury,
};

use crate::kernel::{Module, RecordKind};

/// The treasury's errors and events are registered by the module of intents.
pub(crate) const MODULE: Module = Module {
    kinds: &[
        RecordKind::of::<TreasuryRecord>(),
        RecordKind::of::<HotWalletRecord>(),
        RecordKind::of::<ScanRecord>(),
        RecordKind::of::<BlockRecord>(),
        RecordKind::of::<BackfillRecord>(),
        RecordKind::of::<DepositAccountRecord>(),
        RecordKind::of::<NoticeRecord>(),
        RecordKind::of::<DepositRecord>(),
        RecordKind::of::<AddressBalanceRecord>(),
        RecordKind::of::<JobRecord>(),
        RecordKind::of::<OutgoingRecord>(),
        RecordKind::of::<PostingRecord>(),
        RecordKind::of::<ReportRecord>(),
    ],
    hook: job::follow_intents,
    ..Module::EMPTY
};
