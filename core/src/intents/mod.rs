//! Intents: each pays on a blockchain exactly once. This module holds no keys and calls no node. It
//! says what to do next, and the host reports what it saw. [`crate::chain`] lists its operations.
//!
//! Nothing here has a deadline, because the passing of time proves nothing about a payment. A lease
//! that runs out only makes a step due again.

mod audit;
mod control;
pub(crate) mod course;
pub(crate) mod encoding;
mod error;
mod event;
pub(crate) mod evm;
mod fee_cause;
mod intent;
pub(crate) mod json;
mod network;
mod nonce;
mod operator;
mod plan;
pub(crate) mod progress;
mod quantity;
mod rule;
mod runner;
mod sanitize;
mod solana;
mod step;
mod treasury_terms;
mod view;
mod wallet;
mod xrpl;

pub use encoding::ChainText;
pub use error::ChainError;
pub use event::ChainEvent;
pub use evm::{
    ClassifySendError, HashEvmTransaction, ReadTokenTransfers, SendError, SendErrorKind,
    TokenTransfer, classify_send_error, evm_transaction_hash, token_transfers,
};
pub use intent::IntentId;
pub(crate) use intent::{CONTROLLER, IntentChanged, IntentRecord, intents_of};
pub(crate) use intent::{submit, transfer};
pub use json::NodeJson;
pub(crate) use network::NetworkRecord;
use network::network_id;
pub use network::{
    AddChainNetwork, ChainFamily, ChainNetwork, ChainNetworkId, ChainSettings,
    ConfigureChainNetwork, EntryPointVersion, GetChainNetwork,
};
pub(crate) use network::{add_network, configure_network, network};
pub use operator::{CancelIntent, ResolveIntent, RetryIntent, SpeedUpIntent};
pub(crate) use operator::{cancel_intent, resolve_intent, retry_intent, speed_up_intent};
pub use plan::{ChainMovement, ExpectedMovement, IntentFunds, SendOnChain, SubmitIntent};
pub use progress::{IntentProblem, IntentStatus, ReviewReason};
pub use quantity::{ChainAmount, ChainQuantity};
pub use rule::{ChainDecision, DecideChainStep, IntentAction, next_step};
pub use runner::GetRunnerSleep;
pub(crate) use runner::runner_sleep_ms;
pub use sanitize::{SanitizeError, sanitize_error};
pub use step::{
    ChainClaim, ChainStep, ChainStepKind, ClaimChainSteps, NextChainStepAt, ReportChainStep,
};
use step::{SignatureRecord, StepsRecord};
pub(crate) use step::{claim_steps, next_step_at, report_step};
pub use treasury_terms::{
    ChainReadId, DepositAccountId, DepositId, DepositNoticeId, DepositStatus, ParkReason,
    TreasuryJobId, TreasuryJobStatus, TreasuryReportId, TreasuryStatus,
};
use view::named_list;
pub use view::{
    GetIntent, Intent, IntentAttempt, IntentCandidate, ListOpenIntents, ListStuckIntents,
};
pub(crate) use view::{intent, open_intents, stuck_intents};
use wallet::NoncesRecord;
pub(crate) use wallet::WalletRecord;
pub use wallet::{
    AddChainWallet, ChainWallet, GetChainWallet, LowerChainNonce, PauseChainWallet,
    ResumeChainWallet,
};
pub(crate) use wallet::{add_wallet, lower_nonce, pause_wallet, resume_wallet, wallet};
pub use xrpl::{ReadXrplDelivered, XrplDelivered, xrpl_delivered};

use crate::kernel::{EventName, Kind, Module, read_refusal};

pub(crate) const MODULE: Module = Module {
    kinds: &[
        Kind::of::<NetworkRecord>(),
        Kind::of::<WalletRecord>(),
        Kind::of::<NoncesRecord>(),
        Kind::of::<IntentRecord>(),
        Kind::of::<StepsRecord>(),
        Kind::of::<SignatureRecord>(),
    ],
    record_ids: &[network_id],
    events: ChainEvent::ALL,
    read_refusal: read_refusal::<ChainError>,
    ..Module::EMPTY
};
