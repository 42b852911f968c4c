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

pub use account::*;
pub(super) use block::BlockRecord;
pub use collection::*;
pub use contract::{Create2Address, create2_address};
pub use deposit::*;
pub use finality::*;
pub use job::*;
pub use job_control::*;
pub use job_view::*;
pub use notice::*;
pub use order::*;
pub(super) use outcome::follow;
pub(super) use outgoing::OutgoingRecord;
pub use overview::*;
pub use parking::*;
pub use pause::*;
pub use posting::*;
pub use reads::*;
pub(super) use reconcile::ReportRecord;
pub use report::*;
pub use reversal::*;
pub(super) use scan::ScanRecord;
pub use setup::*;
pub use token::*;
