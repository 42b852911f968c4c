//! Networks: which rules apply, when a block is final, and how patient to be.

use ethnum::U256;
use serde::{Deserialize, Serialize};

use super::{ChainAmount, ChainError, ChainEvent, ChainQuantity, ChainText};
use crate::kernel::{KeyedCall, Outcome, Record, RecordId, Tx, replayable};
use crate::wire::{
    Invalid, bounded, check_name, invalid, reply, request, settings, string_enum, text,
};

text! {
    /// Names a network in the book: 1 to 100 bytes.
    ChainNetworkId, |text| check_name(text, 100)
}

string_enum! {
    /// Whose rules a network follows.
    pub enum ChainFamily {
        /// Transactions of type 2 (EIP-1559) from an account with a key.
        Evm,
        /// User operations of a smart account, through a bundler.
        Erc4337,
        /// Solana transactions with a recent blockhash.
        Solana,
        /// XRP Ledger transactions with a sequence and a last ledger.
        Xrpl,
    }
}

string_enum! {
    /// The release of an ERC-4337 entry point, which decides how an operation is hashed.
    pub enum EntryPointVersion {
        /// Version 0.6.
        #[serde(rename = "v0.6")]
        V6,
        /// Version 0.7.
        #[serde(rename = "v0.7")]
        V7,
        /// Version 0.8.
        #[serde(rename = "v0.8")]
        V8,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NetworkRecord {
    pub id: ChainNetworkId,
    pub family: ChainFamily,
    pub chain_id: Option<i64>,
    pub entry_point: Option<(String, EntryPointVersion)>,
    pub settings: ChainSettings,
}

pub(super) fn network_id(id: &str) -> RecordId {
    RecordId::new(format_args!("network/{id}"))
}

impl Record for NetworkRecord {
    const KIND: &'static str = "chain_network";

    fn id(&self) -> RecordId {
        network_id(&self.id)
    }
}

const DAY: i64 = 86_400_000;

settings! {
    /// A network's fee cap, finality and waits.
    pub struct ChainSettings(ChainFamily) {
        switches {
            /// Has no effect: parent hashes are always followed from the final block. It stays
            /// because stored requests name it.
            trace_confirmations = true;
        }
        numbers {
            /// The first wait between look-ups. 2,000 at first.
            poll_ms = 2_000 in 1..=DAY;
            /// The wait doubles up to this. 30,000 at first.
            max_poll_ms = 30_000 in 1..=DAY;
            /// How long a candidate may go unseen before it is replaced, if its fee is the cause.
            /// 180,000 at first.
            replace_after_ms = 180_000 in 1..=365 * DAY;
            /// How long a host has for a step before another may claim it. 60,000 at first.
            lease_ms = 60_000 in 1..=7 * DAY;
            /// How many attempts an intent makes by itself when they expire, up to 20. 3 at first.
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

    pub(super) fn new(input: &AddChainNetwork) -> Result<Self, Invalid> {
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
    pub(super) fn max_fee(&self) -> i64 {
        self.settings.max_fee.as_ref().and_then(ChainQuantity::whole).map_or(0, U256::as_i64)
    }

    pub(super) fn fee_cap(&self, given: Option<&ChainAmount>) -> Result<Option<i64>, Invalid> {
        given.map(|given| fee_cap(given, self.family)).transpose()
    }
}

impl ChainFamily {
    pub(super) fn is_evm(self) -> bool {
        matches!(self, Self::Evm | Self::Erc4337)
    }
}

reply! {
    /// A network, with its settings as they stand now.
    pub struct ChainNetwork {
        /// Its name in the book.
        pub id: ChainNetworkId,
        /// Whose rules it follows.
        pub family: ChainFamily,
        /// Its chain id.
        pub chain_id: Option<i64>,
        /// Its ERC-4337 entry point.
        pub entry_point: Option<String>,
        /// The version of that.
        pub entry_point_version: Option<EntryPointVersion>,
        /// Its fee cap, finality and waits.
        pub settings: ChainSettings,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl ChainNetwork {
    fn of(network: NetworkRecord, replayed: bool) -> Self {
        let (entry_point, entry_point_version) = network.entry_point.unzip();
        Self {
            id: network.id,
            family: network.family,
            chain_id: network.chain_id,
            entry_point,
            entry_point_version,
            settings: network.settings,
            replayed,
        }
    }
}

replayable!(ChainNetwork.id, |tx, id| Ok(Self::of(tx.get(&network_id(id))?, true)));

pub(crate) fn add_network(tx: &mut Tx, input: &AddChainNetwork) -> Outcome<ChainNetwork> {
    let new = tx.define(("network", &input.id), input, NetworkRecord::new(input)?)?;
    if new {
        tx.emit(ChainEvent::NetworkAdded, &input.id);
    }
    Ok(ChainNetwork::of(NetworkRecord::load(tx, &input.id)?, !new))
}

pub(crate) fn configure_network(
    tx: &mut Tx,
    input: &ConfigureChainNetwork,
    _: &KeyedCall,
) -> Outcome<ChainNetwork> {
    let mut network = NetworkRecord::load(tx, &input.id)?;
    network.settings = input.over(&network.settings, network.family)?;
    tx.emit(ChainEvent::NetworkConfigured, &network.id);
    tx.put(network.clone());
    Ok(ChainNetwork::of(network, false))
}

request! {
    /// One network, by its id.
    pub struct GetChainNetwork {
        /// The network.
        id: ChainNetworkId,
    }
}

pub(crate) fn network(tx: &mut Tx, input: &GetChainNetwork) -> Outcome<ChainNetwork> {
    Ok(ChainNetwork::of(NetworkRecord::load(tx, &input.id)?, false))
}
