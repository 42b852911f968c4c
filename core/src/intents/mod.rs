//! Intents: each pays on a blockchain exactly once. This module holds no keys and calls no node. It
//! says what to do next, and the host reports what it saw. [`crate::chain`] lists its operations.
//!
//! Nothing here has a deadline, because the passing of time proves nothing about a payment. A lease
//! that runs out only makes a step due again.
//!
//! Each layer imports only from those listed before it:
//!
//! 1. `model`: values, errors, events and stored data.
//! 2. `machine`: the transitions that all families share.
//! 3. `families`: the queries and checks of EVM, Solana and XRPL.
//! 4. `dispatch`: hands out steps and applies reports, by calling the network's family.
//! 5. `record`: stores a transition, and holds, captures or releases the ledger funds with it.
//! 6. The other files: the operations, and the `headers` that a network's intents share.

mod decision;
mod dispatch;
mod endpoints;
mod families;
mod headers;
mod machine;
mod model;
mod network;
mod operator;
mod record;
mod runner;
mod step;
mod submit;
mod view;
mod wallet;

pub use decision::{ChainDecision, DecideChainStep, IntentAction, next_step};
pub use dispatch::{ChainStep, ChainStepKind};
pub use endpoints::{EndpointCall, EndpointOptions, EndpointStep, Endpoints, RpcOutcome};
pub use families::evm::{
    ClassifySendError, HashEvmTransaction, ReadTokenTransfers, SendError, SendErrorKind,
    TokenTransfer, classify_send_error, evm_transaction_hash, token_transfers,
};
pub(crate) use families::evm::{TRANSFER_TOPIC, read_execution, read_transfer_logs};
pub use families::xrpl::{ReadXrplDelivered, XrplDelivered, xrpl_delivered};
pub use model::{
    AddChainNetwork, ChainAmount, ChainError, ChainEvent, ChainFamily, ChainMovement,
    ChainNetworkId, ChainQuantity, ChainReadId, ChainSettings, ChainText, ConfigureChainNetwork,
    DepositAccountId, DepositId, DepositNoticeId, DepositStatus, EntryPointVersion, IntentId,
    IntentProblem, IntentStatus, NodeJson, ParkReason, ReviewReason, SanitizeError, TreasuryJobId,
    TreasuryJobStatus, TreasuryReportId, TreasuryStatus, sanitize_error,
};
pub(crate) use model::{
    NetworkRecord, Purpose, RpcCall, Schedule, WalletRecord, checksummed, is_rate_limit, json,
    keccak, network_scope, padded, to_hex, unhex,
};
pub use network::{ChainNetwork, GetChainNetwork};
pub(crate) use network::{add_network, configure_network, network};
pub use operator::{CancelIntent, ResolveIntent, RetryIntent, ReviewIntent, SpeedUpIntent};
pub(crate) use operator::{
    cancel_intent, check_reason, resolve_intent, retry_intent, review_intent, speed_up_intent,
};
pub(crate) use record::{CONTROLLER, IntentChanged, IntentRecord, intent_listing};
pub use runner::GetRunnerSleep;
pub(crate) use runner::runner_sleep_ms;
pub use step::{ChainClaim, ClaimChainSteps, NextChainStepAt, ReportChainStep};
pub(crate) use step::{claim_steps, next_step_at, report_step};
pub use submit::{ExpectedMovement, IntentFunds, SendOnChain, SubmitIntent};
pub(crate) use submit::{submit, transfer};
pub use view::{
    GetIntent, Intent, IntentAttempt, IntentCandidate, ListOpenIntents, ListStuckIntents,
};
pub(crate) use view::{intent, open_intents, stuck_intents};
pub use wallet::{
    AddChainWallet, ChainWallet, GetChainWallet, LowerChainNonce, PauseChainWallet,
    ResumeChainWallet,
};
pub(crate) use wallet::{add_wallet, lower_nonce, pause_wallet, resume_wallet, wallet};

use crate::kernel::{EventName, Module, RecordKind, read_refusal};

pub(crate) const MODULE: Module = Module {
    kinds: &[
        RecordKind::of::<NetworkRecord>(),
        RecordKind::of::<WalletRecord>(),
        RecordKind::of::<wallet::NonceSeriesRecord>(),
        RecordKind::of::<IntentRecord>(),
        RecordKind::of::<headers::HeaderPageRecord>(),
        RecordKind::of::<headers::HeadRecord>(),
        RecordKind::of::<step::StepClaimRecord>(),
        RecordKind::of::<step::SignatureRecord>(),
    ],
    record_ids: &[model::network_id],
    events: ChainEvent::ALL,
    read_refusal: read_refusal::<ChainError>,
    ..Module::EMPTY
};
