//! The operations that add, configure and read a network.

use super::model::{
    AddChainNetwork, ChainEvent, ChainFamily, ChainNetworkId, ChainSettings, ConfigureChainNetwork,
    EntryPointVersion, NetworkRecord, network_id,
};
use crate::kernel::{KeyedCall, Outcome, Tx, replayable};
use crate::wire::{reply, request};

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
        /// The version of that entry point.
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
