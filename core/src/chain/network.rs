//! Networks: which rules apply, when a block is final, and how patient to be.

use serde::{Deserialize, Serialize};

use super::{ChainAmount, ChainError, ChainEvent, ChainQuantity, ChainText};
use crate::api::declare::{reply, request, words};
use crate::api::request::{Invalid, invalid};
use crate::book::keys::{Claim, Made};
use crate::book::record::{Record, RecordId};
use crate::book::tx::{Outcome, Tx};
use crate::value::text::{check_name, text};

text! {
    /// Names a network in the book: 1 to 100 bytes.
    ChainNetworkId, |text| check_name(text, 100)
}

words! {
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

words! {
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
pub(super) struct NetworkRecord {
    pub id: ChainNetworkId,
    pub family: ChainFamily,
    pub chain_id: Option<i64>,
    pub entry_point: Option<(String, EntryPointVersion)>,
    pub confirmations: Option<i64>,
    pub trace_confirmations: bool,
    /// Zero on Solana, where the signer sets the fee.
    pub max_fee: i64,
    pub poll_ms: i64,
    pub max_poll_ms: i64,
    pub replace_after_ms: i64,
    pub lease_ms: i64,
    pub max_attempts: i64,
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

request! {
    /// What can be tuned on a network. A setting that is left out stays as it is.
    pub struct ChainSettings {} optional {
        /// The approved fee cap: wei for a unit of gas, or drops for an XRPL transaction. Every
        /// family but Solana needs one.
        max_fee: ChainAmount,
        /// On EVM, how many blocks make a receipt final, its own included. Without it the node's
        /// `finalized` tag decides.
        confirmations: i64,
        /// On EVM, follows parent hashes from the final block before confirming, as is always done
        /// before releasing. On at first. Off saves a call a block, and trusts no node to stall on a fork.
        trace_confirmations: bool,
        /// The first wait between look-ups, in milliseconds. 2,000 at first.
        poll_ms: i64,
        /// The wait doubles up to this. 30,000 at first.
        max_poll_ms: i64,
        /// How long a candidate may go unseen before it is replaced. 180,000 at first.
        replace_after_ms: i64,
        /// How long a host has for a step before another may claim it. 60,000 at first.
        lease_ms: i64,
        /// How many attempts an intent makes by itself when they expire, up to 20. 3 at first.
        max_attempts: i64,
    }
}

request! {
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
        /// Its fee cap, finality and waits.
        settings: ChainSettings,
    }
}

impl NetworkRecord {
    pub(super) fn load(tx: &mut Tx, id: &ChainNetworkId) -> Outcome<Self> {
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
        let network = Self {
            id: input.id.clone(),
            family,
            chain_id: input.chain_id,
            entry_point,
            confirmations: None,
            trace_confirmations: true,
            max_fee: 0,
            poll_ms: 2_000,
            max_poll_ms: 30_000,
            replace_after_ms: 180_000,
            lease_ms: 60_000,
            max_attempts: 3,
        };
        network.with(&input.settings.clone().unwrap_or_default()).map_err(|e| e.within("settings"))
    }

    fn with(mut self, given: &ChainSettings) -> Result<Self, Invalid> {
        const DAY: i64 = 86_400_000;
        let mut confirmations = 0;
        for (name, given, most, setting) in [
            ("confirmations", given.confirmations, 100_000, &mut confirmations),
            ("poll_ms", given.poll_ms, DAY, &mut self.poll_ms),
            ("max_poll_ms", given.max_poll_ms, DAY, &mut self.max_poll_ms),
            ("replace_after_ms", given.replace_after_ms, 365 * DAY, &mut self.replace_after_ms),
            ("lease_ms", given.lease_ms, 7 * DAY, &mut self.lease_ms),
            ("max_attempts", given.max_attempts, 20, &mut self.max_attempts),
        ] {
            if given.is_some_and(|given| !(1..=most).contains(&given)) {
                return Err(invalid(name, format_args!("must be 1 to {most}")));
            }
            *setting = given.unwrap_or(*setting);
        }
        if given.confirmations.is_some() && !self.family.is_evm() {
            return Err(invalid("confirmations", "is for EVM and ERC-4337 only"));
        }
        self.confirmations = given.confirmations.or(self.confirmations);
        self.trace_confirmations = given.trace_confirmations.unwrap_or(self.trace_confirmations);
        self.max_fee = self.fee_cap(given.max_fee.as_ref())?.unwrap_or(self.max_fee);
        if self.max_fee == 0 && self.family != ChainFamily::Solana {
            return Err(invalid("max_fee", "is required"));
        }
        Ok(self)
    }

    pub(super) fn fee_cap(&self, given: Option<&ChainAmount>) -> Result<Option<i64>, Invalid> {
        if given.is_some() && self.family == ChainFamily::Solana {
            return Err(invalid("max_fee", "is not for Solana, where the signer sets the fee"));
        }
        given.map(ChainAmount::fee_cap).transpose()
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
        /// The approved fee cap.
        pub max_fee: Option<ChainQuantity>,
        /// How many blocks make a receipt final, unless the `finalized` tag decides.
        pub confirmations: Option<i64>,
        /// Whether parent hashes are followed before confirming.
        pub trace_confirmations: bool,
        /// The first wait between look-ups.
        pub poll_ms: i64,
        /// The longest wait between look-ups.
        pub max_poll_ms: i64,
        /// How long a candidate may go unseen before it is replaced.
        pub replace_after_ms: i64,
        /// How long a host has for a step.
        pub lease_ms: i64,
        /// How many attempts an intent makes by itself.
        pub max_attempts: i64,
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
            max_fee: (network.max_fee > 0).then(|| network.max_fee.into()),
            confirmations: network.confirmations,
            trace_confirmations: network.trace_confirmations,
            poll_ms: network.poll_ms,
            max_poll_ms: network.max_poll_ms,
            replace_after_ms: network.replace_after_ms,
            lease_ms: network.lease_ms,
            max_attempts: network.max_attempts,
            replayed,
        }
    }
}

impl Made for ChainNetwork {
    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn recall(tx: &mut Tx, id: &str) -> Outcome<Self> {
        Ok(Self::of(tx.get(&network_id(id))?, true))
    }
}

pub(crate) fn add_network(tx: &mut Tx, input: &AddChainNetwork) -> Outcome<ChainNetwork> {
    let new = tx.define(("network", &input.id), input, NetworkRecord::new(input)?)?;
    if new {
        tx.emit(ChainEvent::NetworkAdded, &input.id);
    }
    Ok(ChainNetwork::of(NetworkRecord::load(tx, &input.id)?, !new))
}

request! {
    /// Changes a network's settings, for open intents too.
    pub struct ConfigureChainNetwork {
        /// The network.
        id: ChainNetworkId,
        /// What to change.
        settings: ChainSettings,
    }
}

pub(crate) fn configure_network(
    tx: &mut Tx,
    input: &ConfigureChainNetwork,
    _: &Claim,
) -> Outcome<ChainNetwork> {
    let network = NetworkRecord::load(tx, &input.id)?;
    let network = network.with(&input.settings).map_err(|e| e.within("settings"))?;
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
