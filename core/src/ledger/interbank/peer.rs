//! The settlement account that a book keeps for each other bank and currency.

use serde::{Deserialize, Serialize};

use crate::BookName;
use crate::kernel::{END, Outcome, Record, RecordId, Tx};
use crate::ledger::{Account, AccountId, AccountRecord, CurrencyCode, OpenAccount, open_account};
use crate::wire::{invalid, request};

pub(super) const PEERS: &str = "peer/";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PeerRecord {
    pub name: BookName,
    pub currency: CurrencyCode,
    pub account: AccountId,
}

impl Record for PeerRecord {
    const KIND: &'static str = "peer";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        peer_id(&self.name, &self.currency)
    }
}

pub(super) fn peer_id(name: &str, currency: &str) -> RecordId {
    RecordId::new(format_args!("{PEERS}{name}{END}{currency}"))
}

pub(super) fn settlement_account(
    tx: &mut Tx,
    peer: &str,
    currency: &str,
) -> Outcome<Option<AccountId>> {
    Ok(tx.find::<PeerRecord>(&peer_id(peer, currency))?.map(|peer| peer.account))
}

/// Whether an account is any peer's settlement account. Every settlement account may go negative,
/// so an account that may not needs no look-up. An account is made together with its peer record or
/// never gets one, so no concurrent change can alter the answer.
pub(crate) fn is_settlement_account(tx: &mut Tx, account: &AccountRecord) -> Outcome<bool> {
    if !account.allow_negative {
        return Ok(false);
    }
    let peers = tx.range::<PeerRecord>(PEERS, None, i32::MAX as usize)?;
    Ok(peers.iter().any(|(_, peer)| peer.account == account.id))
}

request! {
    /// Opens the settlement account for another bank in one currency. Its balance is what this bank
    /// owes the other, and may be negative. Repeating the same request changes nothing.
    pub struct OpenSettlementAccount {
        /// Any name that no other account has.
        id: AccountId,
        /// The name that the other bank's book was first opened with.
        peer: BookName,
        /// A currency that has been added. The other bank must use the same code.
        currency: CurrencyCode,
    }
}

pub(crate) fn open_settlement_account(
    tx: &mut Tx,
    input: &OpenSettlementAccount,
) -> Outcome<Account> {
    let OpenSettlementAccount { id, peer, currency } = input;
    if peer == tx.origin() {
        return Err(invalid("peer", "must be another book, with another name than this one").into());
    }
    let record = PeerRecord { name: peer.clone(), currency: currency.clone(), account: id.clone() };
    let new_peer = tx.define(("a settlement account for peer", peer), input, record)?;
    let account = open_account(tx, &OpenAccount::new(id, currency).allow_negative(true))?;
    if new_peer && account.replayed {
        let (kind, fields) = ("account".into(), vec!["peer".into()]);
        return Err(crate::BookError::AlreadyExists { kind, id: id.to_string(), fields }.into());
    }
    Ok(account)
}
