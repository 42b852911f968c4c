//! The values and stored data of intents. Nothing here decides what an intent does next.

mod attempt;
mod encoding;
mod error;
mod event;
mod failure;
mod family;
mod header;
mod id;
pub(crate) mod json;
mod network;
mod plan;
mod progress;
mod quantity;
mod query;
mod sanitize;
mod schedule;
mod status;
mod treasury_terms;
mod wallet;

pub(crate) use attempt::{
    Candidate, ChainAttempt, Fees, Landing, NonceUse, PoolStatus, Remedy, Signed, ValidityWindow,
    Verdict,
};
pub use encoding::ChainText;
pub(crate) use encoding::{XAddress, checksummed, hex_quantity, keccak, padded, to_hex, unhex};
pub use error::ChainError;
pub use event::ChainEvent;
pub(crate) use failure::{is_rate_limit, is_transient};
pub use family::{ChainFamily, EntryPointVersion};
pub(crate) use header::Header;
pub use id::{ChainNetworkId, IntentId};
pub use json::NodeJson;
pub(crate) use json::{Parsed, RpcCall, RpcResult};
pub use network::{AddChainNetwork, ChainSettings, ConfigureChainNetwork};
pub(crate) use network::{NetworkRecord, network_id, network_scope};
pub use plan::ChainMovement;
pub(crate) use plan::{EvmCall, IntentPlan};
pub(crate) use progress::{IntentProgress, IntentStage, MAX_RAW_BYTES, Purpose, SharedCall};
pub use quantity::{ChainAmount, ChainQuantity};
pub(crate) use query::{BlockPastExpiry, EvmQuery, SolanaQuery, XrplQuery};
pub(crate) use sanitize::sanitize;
pub use sanitize::{SanitizeError, sanitize_error};
pub(crate) use schedule::Schedule;
pub use status::{IntentProblem, IntentStatus, ReviewReason};
pub use treasury_terms::{
    ChainReadId, DepositAccountId, DepositId, DepositNoticeId, DepositStatus, ParkReason,
    TreasuryJobId, TreasuryJobStatus, TreasuryReportId, TreasuryStatus,
};
pub(crate) use wallet::{WalletRecord, wallet_id};
