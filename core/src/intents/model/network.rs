//! A network's record and settings: its family, fee cap, finality and polling intervals.

use ethnum::U256;
use serde::{Deserialize, Serialize};

use super::encoding::ChainText;
use super::error::ChainError;
use super::family::{ChainFamily, EntryPointVersion};
use super::id::ChainNetworkId;
use super::quantity::{ChainAmount, ChainQuantity};
use crate::kernel::{Outcome, Record, RecordId, Scope, Tx};
use crate::wire::{Invalid, bounded, invalid, settings};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NetworkRecord {
    pub id: ChainNetworkId,
    pub family: ChainFamily,
    pub chain_id: Option<i64>,
    pub entry_point: Option<(String, EntryPointVersion)>,
    pub settings: ChainSettings,
}

pub(crate) fn network_id(id: &str) -> RecordId {
    RecordId::new(format_args!("network/{id}"))
}

/// The scope of everything that changes on a network: its wallets, its intents and its treasury.
pub(crate) fn network_scope(id: &str) -> Scope {
    Scope::counter("network", id)
}

impl Record for NetworkRecord {
    const KIND: &'static str = "chain_network";

    fn id(&self) -> RecordId {
        network_id(&self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.id))
    }
}

const DAY_MS: i64 = 86_400_000;

settings! {
    /// A network's fee cap, finality and waits.
    pub struct ChainSettings(ChainFamily) {
        switches {
            /// Has no effect, because parent hashes are always followed from the final block. It is
            /// still accepted because stored requests contain it.
            trace_confirmations = true;
        }
        numbers {
            /// The first wait between look-ups. The default is 2,000.
            poll_ms = 2_000 in 1..=DAY_MS;
            /// The wait doubles up to this limit. The default is 30,000.
            max_poll_ms = 30_000 in 1..=DAY_MS;
            /// How long a candidate may stay out of a block before it is replaced, if its fee is
            /// the cause. The default is 180,000.
            replace_after_ms = 180_000 in 1..=365 * DAY_MS;
            /// How long a host has for a step before another may claim it. The default is 60,000.
            lease_ms = 60_000 in 1..=7 * DAY_MS;
            /// How many attempts an intent makes automatically when they expire, up to 20. The
            /// default is 3.
            max_attempts = 3 in 1..=20;
        }
        others {
            /// The approved fee cap: wei for a unit of gas, or drops for an XRPL transaction. Every
            /// family but Solana needs one.
            max_fee: ChainAmount => Option<ChainQuantity> = |_| None,
                by |given, family| fee_cap(given, family).map(|cap| Some(cap.into()));
            /// On EVM, how many blocks make a receipt final, its own included. Without it, or
            /// once it is set to 0, the node's `finalized` tag decides.
            confirmations: i64 => Option<i64> = |_| None, by depth;
        }
    }

    /// Adds a network. Asking again with the same request changes nothing.
    pub struct AddChainNetwork {
        /// Its name in the book.
        id: ChainNetworkId,
        /// Whose rules it follows.
        family: ChainFamily,
    } optional {
        /// The chain id, which EVM and ERC-4337 need. On XRPL, the `NetworkID` if it takes one.
        chain_id: i64,
        /// The entry point's address, which ERC-4337 needs.
        entry_point: ChainText,
        /// The entry point's version, which ERC-4337 needs.
        entry_point_version: EntryPointVersion,
    }

    /// Changes the settings that are given, for open intents too.
    pub struct ConfigureChainNetwork {
        /// The network.
        id: ChainNetworkId,
    } optional {}
}

fn fee_cap(given: &ChainAmount, family: ChainFamily) -> Result<i64, Invalid> {
    if family == ChainFamily::Solana {
        return Err(invalid("max_fee", "is not for Solana, where the signer sets the fee"));
    }
    given.fee_cap()
}

fn depth(given: &i64, family: ChainFamily) -> Result<Option<i64>, Invalid> {
    if !family.is_evm() {
        return Err(invalid("confirmations", "is for EVM and ERC-4337 only"));
    }
    bounded("confirmations", *given, 0..=100_000).map(|depth| (depth > 0).then_some(depth))
}

impl ChainSettings {
    /// How long to wait after this many earlier waits. It doubles from `poll_ms` to `max_poll_ms`.
    pub(crate) fn backoff_ms(&self, waits: u32) -> i64 {
        (self.poll_ms << waits.min(30)).min(self.max_poll_ms)
    }
}

impl NetworkRecord {
    pub(crate) fn load(tx: &mut Tx, id: &ChainNetworkId) -> Outcome<Self> {
        let unknown = || ChainError::NetworkNotFound { network: id.clone() }.into();
        tx.find(&network_id(id))?.ok_or_else(unknown)
    }

    pub(crate) fn new(input: &AddChainNetwork) -> Result<Self, Invalid> {
        let family = input.family;
        if input.chain_id.map_or(family.is_evm(), |id| id < 1) {
            return Err(invalid("chain_id", "must be given, and above zero"));
        }
        let entry_point = match (family, &input.entry_point, input.entry_point_version) {
            (ChainFamily::Erc4337, Some(address), Some(version)) => {
                Some((address.address(family).map_err(|e| e.within("entry_point"))?, version))
            }
            (ChainFamily::Evm | ChainFamily::Solana | ChainFamily::Xrpl, None, None) => None,
            _ => {
                let problem = "must be given with its version for ERC-4337, and only for that";
                return Err(invalid("entry_point", problem));
            }
        };
        let settings = input.over(&ChainSettings::initial(family), family)?;
        if settings.max_fee.is_none() && family != ChainFamily::Solana {
            return Err(invalid("max_fee", "is required"));
        }
        Ok(Self { id: input.id.clone(), family, chain_id: input.chain_id, entry_point, settings })
    }

    /// Zero on Solana, where the signer sets the fee.
    pub(crate) fn max_fee(&self) -> i64 {
        self.settings.max_fee.as_ref().and_then(ChainQuantity::whole).map_or(0, U256::as_i64)
    }

    pub(crate) fn fee_cap(&self, given: Option<&ChainAmount>) -> Result<Option<i64>, Invalid> {
        given.map(|given| fee_cap(given, self.family)).transpose()
    }
}
