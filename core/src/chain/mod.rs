//! Pays on a blockchain exactly once. It holds no keys and calls no node: it says what to do next,
//! and the host reports what it saw.
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddChainNetwork`], then [`AddChainWallet`].
//! 2. **Wish**: [`SendOnChain`] or [`SubmitIntent`], perhaps holding ledger funds.
//! 3. **Work**: when [`NextChainStepAt`] has come, [`ClaimChainSteps`]. Do each, and
//!    [`ReportChainStep`].
//! 4. **Intervene**: [`ListStuckIntents`], then [`SpeedUpIntent`], [`CancelIntent`],
//!    [`RetryIntent`], [`ResolveIntent`], [`PauseChainWallet`], [`ResumeChainWallet`] or
//!    [`LowerChainNonce`].
//!
//! Deposits, withdrawals, payments, settlement and reconciliation are built on intents. They start
//! with [`AddTreasury`].
//!
//! Nothing here has a deadline, because the passing of time proves nothing about a payment. A lease
//! that runs out only makes a step due again.
//!
//! [`next_step`] is the rule that the book follows, for callers who keep their own tables.

mod audit;
mod control;
mod course;
mod encoding;
mod error;
mod event;
mod evm;
mod fee_cause;
mod intent;
mod json;
mod network;
mod nonce;
mod operator;
mod plan;
mod progress;
mod quantity;
mod rule;
mod sanitize;
mod solana;
mod step;
mod treasury;
mod view;
mod wallet;
mod xrpl;

pub use encoding::ChainText;
pub use error::*;
pub use event::*;
pub use evm::exports::*;
pub use intent::*;
pub use json::NodeJson;
pub use network::*;
pub use operator::*;
pub use plan::*;
pub use progress::{IntentProblem, IntentStatus, ReviewReason};
pub use quantity::{ChainAmount, ChainQuantity};
pub use rule::*;
pub use sanitize::{SanitizeError, sanitize_error};
pub use step::*;
pub use treasury::*;
pub use view::*;
pub use wallet::*;
pub use xrpl::exports::*;

pub use crate::operations::Chain;

use crate::book::record::{Kind, Naming};

pub(crate) const KINDS: &[Kind] = &[
    Kind::of::<NetworkRecord>(),
    Kind::of::<WalletRecord>(),
    Kind::of::<NoncesRecord>(),
    Kind::of::<IntentRecord>(),
    Kind::of::<StepsRecord>(),
    Kind::of::<SignatureRecord>(),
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
];

pub(crate) const NAMED: &[Naming] = &[network_id];

/// The chain has no SQL views of its own. Its holds show in the ledger's.
pub(crate) fn views(_: crate::driver::Dialect) -> Vec<String> {
    Vec::new()
}
