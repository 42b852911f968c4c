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

mod account;
mod audit;
mod block;
mod collection;
mod contract;
mod deposit;
mod finality;
mod flight;
mod job;
mod job_control;
mod job_view;
mod line;
mod logs;
mod notice;
mod order;
mod outcome;
mod outgoing;
mod overview;
mod parking;
mod pause;
mod posting;
mod reads;
mod reconcile;
mod report;
mod reversal;
mod scan;
mod sending;
mod setup;
mod split;
mod start;
mod token;

use account::DepositAccountRecord;
pub use account::{
    CreateDepositAccount, DeleteDepositAccount, DepositAccount, DepositBalance, GetDepositAccount,
};
pub(crate) use account::{create_deposit_account, delete_deposit_account, deposit_account};
use block::BlockRecord;
use collection::PocketRecord;
pub use collection::{CollectDeposits, DeployDepositAddress};
use collection::{NOTHING, is_deployed};
pub(crate) use collection::{collect_deposits, deploy_address};
pub use contract::{Create2Address, create2_address};
use deposit::DepositRecord;
use deposit::{Sighting, deposits_of};
pub(crate) use finality::confirmation;
pub use finality::{ChainConfirmation, ChainConfirmationStatus, GetChainConfirmation};
use job::JobRecord;
pub use job::TreasuryJobKind;
use job::{MAX_INTENTS, job_link, jobs_of};
pub use job_control::{CancelTreasuryJob, ResolveTreasuryJob, RetryTreasuryJob};
pub(crate) use job_control::{cancel_job, resolve_job, retry_job};
pub use job_view::{GetTreasuryJob, ListOpenTreasuryJobs, TreasuryJob};
pub(crate) use job_view::{job, open_jobs};
use notice::NoticeRecord;
pub use notice::{DepositNotice, DepositNoticeStatus, GetDepositNotice, NoticeDeposit};
pub(crate) use notice::{deposit_notice, notice_deposit};
pub use order::{CollectSettlement, MerchantId, PayMerchant, SettleMerchant, WithdrawOnChain};
pub(crate) use order::{collect_settlement, pay_merchant, settle_merchant, withdraw};
use outgoing::OutgoingRecord;
pub use overview::{GetTreasury, ListTreasuries, Treasury};
pub(crate) use overview::{treasuries, treasury};
pub use parking::{Deposit, GetDeposit, ListOpenDeposits, ResolveDeposit};
pub(crate) use parking::{deposit, open_deposits, resolve_deposit};
pub use pause::{PauseTreasury, ResumeTreasury};
pub(crate) use pause::{pause_treasury, resume_treasury};
use posting::PostingRecord;
pub use posting::{AdjustTreasury, ListTreasuryPostings, TreasuryPosting, TreasuryPostingKind};
use posting::{Journal, check_block, check_reason, from_block};
pub(crate) use posting::{adjust_treasury, postings};
use reads::{Answers, Halt, Heard, Pace, Poll, Reader};
pub use reads::{
    ChainCall, ChainRead, ChainReadOutcome, ChainReadScope, DueReads, GetDueReads, ReportChainRead,
};
pub(crate) use reads::{due_reads, report_read};
use reconcile::ReportRecord;
pub use report::{
    GetTreasuryReport, ReconcileTreasury, TreasuryReport, TreasuryReportLine, TreasuryReportStatus,
};
pub(crate) use report::{reconcile_treasury, treasury_report};
pub use reversal::ReverseTreasuryEntry;
pub(crate) use reversal::reverse_treasury_entry;
use scan::ScanRecord;
pub use setup::AddTreasury;
use setup::TreasuryRecord;
pub(crate) use setup::add_treasury;
use setup::{ZERO_SALT, anchor, salt_of};
pub use token::{AddTreasuryToken, CoinPlace, ConfigureTreasuryToken, TokenSymbol, TreasuryToken};
pub(crate) use token::{add_token, configure_token};
use token::{controlled_accounts, find_account};

use crate::intents::{
    DepositAccountId, DepositId, DepositStatus, ParkReason, TreasuryJobId, TreasuryJobStatus,
    TreasuryReportId, TreasuryStatus,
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
        Kind::of::<PocketRecord>(),
        Kind::of::<JobRecord>(),
        Kind::of::<OutgoingRecord>(),
        Kind::of::<PostingRecord>(),
        Kind::of::<ReportRecord>(),
    ],
    hook: outcome::follow_intents,
    ..Module::EMPTY
};
