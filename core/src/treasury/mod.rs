//! Stablecoin operations on an EVM network, on top of intents and the ledger.
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddTreasury`], [`AddTreasuryToken`], [`CreateDepositAccount`].
//! 2. **Read the chain**: [`GetDueReads`], then [`ReportChainRead`]. That scans for deposits, checks
//!    each [`NoticeDeposit`], and serves the jobs and reports below.
//! 3. **Send**: [`DeployDepositAddress`], [`WithdrawOnChain`], [`PayMerchant`], [`SettleMerchant`],
//!    [`CollectSettlement`]. Each is a job, whose intents the hot wallet's loop works.
//! 4. **Check**: [`ReconcileTreasury`].
//!
//! Money comes in only through the scan, whose blocks are tied by parent hashes to a final one. It
//! goes out only through `follow`, in the step that ends an intent.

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
use scan::{BlockRecord, ScanRecord};
pub use scan::{ChainConfirmation, ChainConfirmationStatus, GetChainConfirmation};
use setup::TreasuryRecord;
pub use setup::{
    AddTreasury, AddTreasuryToken, CoinPlace, ConfigureTreasuryToken, GetTreasury, ListTreasuries,
    PauseTreasury, ResumeTreasury, TokenSymbol, Treasury, TreasuryToken,
};
pub(crate) use setup::{
    add_token, add_treasury, configure_token, pause_treasury, resume_treasury, treasuries, treasury,
};

use crate::kernel::{Kind, Module};

/// Its errors and events are registered with those of intents.
pub(crate) const MODULE: Module = Module {
    kinds: &[
        Kind::of::<TreasuryRecord>(),
        Kind::of::<ScanRecord>(),
        Kind::of::<BlockRecord>(),
        Kind::of::<DepositAccountRecord>(),
        Kind::of::<NoticeRecord>(),
        Kind::of::<DepositRecord>(),
        Kind::of::<AddressBalanceRecord>(),
        Kind::of::<JobRecord>(),
        Kind::of::<OutgoingRecord>(),
        Kind::of::<PostingRecord>(),
        Kind::of::<ReportRecord>(),
    ],
    hook: job::follow_intents,
    ..Module::EMPTY
};
