//! The operations that add, read, pause and resume a wallet, and lower its next nonce.

use serde::{Deserialize, Serialize};

use super::model::{
    ChainAmount, ChainError, ChainEvent, ChainFamily, ChainNetworkId, ChainQuantity, ChainText,
    NetworkRecord, WalletRecord, network_scope, wallet_id,
};
use super::record::{IntentRecord, intent_listing};
use crate::kernel::{KeyedCall, Outcome, Record, RecordId, Replayable, Tx};
use crate::wire::{Invalid, invalid, reply, request};

/// Reserves one series of nonces for one network, since two networks may be the same chain.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NonceSeriesRecord {
    series: String,
    network: ChainNetworkId,
}

impl Record for NonceSeriesRecord {
    const KIND: &'static str = "chain_nonces";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::new(format_args!("nonces/{}", self.series))
    }
}

impl NonceSeriesRecord {
    fn reserve(tx: &mut Tx, network: &NetworkRecord, wallet: &WalletRecord) -> Outcome<()> {
        let entry_point = network.entry_point.as_ref().map_or("", |(address, _)| address.as_str());
        let chain = network.chain_id.unwrap_or_default();
        let series = format!("{chain}/{entry_point}/{}/{}", wallet.address, wallet.nonce_key);
        let record = Self { series, network: network.id.clone() };
        if let Some(Self { network, .. }) = tx.find::<Self>(&record.id())? {
            return Err(ChainError::WalletInUse { network, wallet: wallet.address.clone() }.into());
        }
        tx.put(record);
        Ok(())
    }
}

fn check_nonce(network: &NetworkRecord, next: i64) -> Result<(), Invalid> {
    if next < 0 || network.family == ChainFamily::Solana {
        return Err(invalid("next_nonce", "must be at least zero, and is not for Solana"));
    }
    Ok(())
}

impl WalletRecord {
    pub(super) fn new(network: &NetworkRecord, input: &AddChainWallet) -> Result<Self, Invalid> {
        let address = input.address.address(network.family).map_err(|e| e.within("address"))?;
        input.next_nonce.map_or(Ok(()), |next| check_nonce(network, next))?;
        let key = input.nonce_key.as_ref().map(ChainAmount::whole).transpose();
        let key = key.map_err(|e| e.within("nonce_key"))?;
        if key.is_some_and(|key| key.leading_zeros() < 64 || network.entry_point.is_none()) {
            return Err(invalid("nonce_key", "must be below 2^192, and is for ERC-4337 only"));
        }
        Ok(Self {
            network: network.id.clone(),
            address,
            nonce_key: key.unwrap_or_default().into(),
            next_nonce: input.next_nonce,
            lowest: None,
            ahead: Vec::new(),
            paused: false,
            legacy: false,
        })
    }
}

reply! {
    /// A wallet as it stands now.
    pub struct ChainWallet {
        /// Its network.
        pub network: ChainNetworkId,
        /// Its address. An EVM address is in lower case.
        pub address: String,
        /// The key of its ERC-4337 nonces.
        pub nonce_key: ChainQuantity,
        /// The nonce or sequence that the next attempt gets, once that is known.
        pub next_nonce: Option<i64>,
        /// Whether attempts that have sent nothing yet are held back.
        pub paused: bool,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl ChainWallet {
    fn of(wallet: WalletRecord, replayed: bool) -> Self {
        let WalletRecord { network, address, nonce_key, next_nonce, paused, .. } = wallet;
        Self { network, address, nonce_key, next_nonce, paused, replayed }
    }
}

impl Replayable for ChainWallet {
    fn subject(&self) -> String {
        format!("{}/{}", self.network, self.address)
    }

    fn replay(tx: &mut Tx, name: &str) -> Outcome<Self> {
        let (network, address) = name.rsplit_once('/').unwrap_or_default();
        Ok(Self::of(tx.get(&wallet_id(network, address))?, true))
    }
}

request! {
    /// Adds a wallet, which from now on only this book may send from. Asking again with the same
    /// request changes nothing.
    pub struct AddChainWallet {
        /// Its network.
        network: ChainNetworkId,
        /// Its address.
        address: ChainText,
    } optional {
        /// Its next nonce or sequence. Without it, the first intent asks the node.
        next_nonce: i64,
        /// For ERC-4337, the 192-bit key of its nonces. 0 unless given.
        nonce_key: ChainAmount,
    }
}

pub(crate) fn add_wallet(tx: &mut Tx, input: &AddChainWallet) -> Outcome<ChainWallet> {
    let network = NetworkRecord::load(tx, &input.network)?;
    let wallet = WalletRecord::new(&network, input)?;
    let new = tx.define(("wallet", &wallet.name()), input, wallet.clone())?;
    if new && network.family != ChainFamily::Solana {
        NonceSeriesRecord::reserve(tx, &network, &wallet)?;
    }
    if new {
        tx.emit(ChainEvent::WalletAdded, wallet.name());
    }
    Ok(ChainWallet::of(tx.get(&wallet.id())?, !new))
}

fn load(tx: &mut Tx, network: &ChainNetworkId, address: &ChainText) -> Outcome<WalletRecord> {
    let network = NetworkRecord::load(tx, network)?;
    WalletRecord::named(tx, &network, ("address", address))
}

request! {
    /// One wallet, by its network and address.
    pub struct GetChainWallet {
        /// Its network.
        network: ChainNetworkId,
        /// Its address.
        address: ChainText,
    }
}

pub(crate) fn wallet(tx: &mut Tx, input: &GetChainWallet) -> Outcome<ChainWallet> {
    Ok(ChainWallet::of(load(tx, &input.network, &input.address)?, false))
}

request! {
    /// Holds back each of a wallet's attempts that has sent nothing yet. Attempts that have sent
    /// bytes continue, and so do the intents that fill gaps.
    pub struct PauseChainWallet {
        /// Its network.
        network: ChainNetworkId,
        /// Its address.
        address: ChainText,
    }
}

pub(crate) fn pause_wallet(
    tx: &mut Tx,
    input: &PauseChainWallet,
    _: &KeyedCall,
) -> Outcome<ChainWallet> {
    let wallet = WalletRecord { paused: true, ..load(tx, &input.network, &input.address)? };
    wallet.save(tx)?;
    Ok(ChainWallet::of(wallet, false))
}

request! {
    /// Lets a paused wallet's attempts go on.
    pub struct ResumeChainWallet {
        /// Its network.
        network: ChainNetworkId,
        /// Its address.
        address: ChainText,
    }
}

pub(crate) fn resume_wallet(
    tx: &mut Tx,
    input: &ResumeChainWallet,
    _: &KeyedCall,
) -> Outcome<ChainWallet> {
    let wallet = WalletRecord { paused: false, ..load(tx, &input.network, &input.address)? };
    wallet.save(tx)?;
    let parked = intent_listing("parked", &wallet.network, Some(&wallet.address));
    let parked = tx.listed_in(&network_scope(&wallet.network), &parked, None, usize::MAX)?;
    tx.each(parked, |tx, (_, id)| {
        tx.get::<IntentRecord>(&id)?.transition(tx, |_, machine| {
            machine.wake();
            Ok(())
        })
    })?;
    Ok(ChainWallet::of(wallet, false))
}

request! {
    /// Corrects a wallet whose nonces began too high. Intents keep the nonces that they have, and
    /// can land once later intents have used the ones before.
    pub struct LowerChainNonce {
        /// Its network.
        network: ChainNetworkId,
        /// Its address.
        address: ChainText,
        /// The first nonce or sequence that the wallet has not used.
        next_nonce: i64,
    }
}

pub(crate) fn lower_nonce(
    tx: &mut Tx,
    input: &LowerChainNonce,
    _: &KeyedCall,
) -> Outcome<ChainWallet> {
    check_nonce(&NetworkRecord::load(tx, &input.network)?, input.next_nonce)?;
    let mut wallet = load(tx, &input.network, &input.address)?;
    wallet.lower(input.next_nonce)?;
    wallet.save(tx)?;
    tx.emit(ChainEvent::NonceLowered, wallet.name());
    Ok(ChainWallet::of(wallet, false))
}
