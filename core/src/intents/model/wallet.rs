//! A wallet's record, and the allocation of its nonces. An operator can lower the next nonce if it
//! began too high.
//!
//! Signed bytes stay valid until their nonce is used. So an intent keeps its nonce whatever the
//! operator does, and no other intent is given it: with the same content the two would have one
//! hash, and one payment would confirm both.

use serde::{Deserialize, Serialize};

use super::encoding::ChainText;
use super::error::ChainError;
use super::event::ChainEvent;
use super::id::ChainNetworkId;
use super::network::{NetworkRecord, network_scope};
use super::quantity::ChainQuantity;
use crate::kernel::{END, Outcome, Record, RecordId, Scope, Tx};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WalletRecord {
    pub network: ChainNetworkId,
    pub address: String,
    pub nonce_key: ChainQuantity,
    /// `None` until a caller gives it or a node reports it.
    pub next_nonce: Option<i64>,
    /// The first nonce handed out since the last lowering, which a new lowering must stay below. It
    /// becomes zero once a transaction has landed, which forbids any lowering.
    pub lowest: Option<i64>,
    /// The half-open ranges of nonces that were handed out before a lowering, and must be skipped.
    /// The lowest range is last.
    pub ahead: Vec<(i64, i64)>,
    pub paused: bool,
    /// Whether the last bytes that a node accepted had a legacy price. New attempts then have one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub legacy: bool,
}

pub(crate) fn wallet_id(network: &str, address: &str) -> RecordId {
    RecordId::new(format_args!("wallet/{network}{END}{address}"))
}

impl Record for WalletRecord {
    const KIND: &'static str = "chain_wallet";

    fn id(&self) -> RecordId {
        wallet_id(&self.network, &self.address)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }
}

impl WalletRecord {
    /// Loads the wallet whose address a caller gave in `field`.
    pub(crate) fn named(
        tx: &mut Tx,
        network: &NetworkRecord,
        (field, address): (&str, &ChainText),
    ) -> Outcome<Self> {
        let wallet = address.address(network.family).map_err(|e| e.within(field))?;
        let found = tx.find(&wallet_id(&network.id, &wallet))?;
        found.ok_or_else(|| {
            ChainError::WalletNotFound { network: network.id.clone(), wallet }.into()
        })
    }

    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.network, self.address)
    }

    /// Stores the wallet, if it has changed.
    pub(crate) fn save(&self, tx: &mut Tx) -> Outcome<()> {
        let old: Self = tx.get(&self.id())?;
        match (old.paused, self.paused) {
            (false, true) => tx.emit(ChainEvent::WalletPaused, self.name()),
            (true, false) => tx.emit(ChainEvent::WalletResumed, self.name()),
            (true, true) | (false, false) => {}
        }
        if old != *self {
            tx.put(self.clone());
        }
        Ok(())
    }

    pub(crate) fn allocate_nonce(&mut self) -> Option<i64> {
        let nonce = self.next_nonce?;
        self.lowest.get_or_insert(nonce);
        self.skip_to(nonce + 1);
        Some(nonce)
    }

    /// Continues from `next`, or from the end of the range in `ahead` that contains it.
    pub(crate) fn skip_to(&mut self, mut next: i64) {
        while let Some((_, end)) = self.ahead.pop_if(|(start, _)| *start <= next) {
            next = next.max(end);
        }
        self.next_nonce = Some(next);
    }

    pub(crate) fn has_handed_out(&self, nonce: i64) -> bool {
        Some(nonce) < self.next_nonce
            || self.ahead.iter().any(|(start, end)| (*start..*end).contains(&nonce))
    }

    pub(crate) fn lower(&mut self, next: i64) -> Result<(), ChainError> {
        if let Some(below) = self.lowest.or(self.next_nonce).filter(|below| next >= *below) {
            return Err(ChainError::NonceNotLowerable { below });
        }
        self.ahead.extend(self.lowest.take().zip(self.next_nonce));
        self.next_nonce = Some(next);
        Ok(())
    }
}
