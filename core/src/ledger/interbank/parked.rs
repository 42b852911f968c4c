//! An operator's way to end a payment that a peer has made and this book could not post.

use super::peer::is_settlement_account;
use super::{InterbankPayment, PaymentStage, settlement_account};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::ledger::{
    AccountId, AccountStatus, LedgerError, Transaction, TransactionId, TransactionOrigin,
    TransactionRecord, check_transfer,
};
use crate::wire::{invalid, request};

request! {
    /// Posts a `parked` payment from a peer, which makes it `settled`. Either account may be
    /// frozen, since the money has already been paid. The credited one's `max_balance` applies.
    pub struct ResolveParked {
        /// This book's transaction for the payment.
        id: TransactionId,
    } optional {
        /// The account to credit, such as a suspense account, in place of the one that was named.
        destination: AccountId,
    }
}

pub(crate) fn resolve_parked(
    tx: &mut Tx,
    input: &ResolveParked,
    _: &KeyedCall,
) -> Outcome<Transaction> {
    let record = tx.transaction(input.id)?;
    let parked = record.payment().filter(|payment| payment.stage == PaymentStage::Parked);
    let payment = parked.ok_or(LedgerError::PaymentNotParked { id: input.id })?;
    let Some(settlement) = settlement_account(tx, &payment.peer, &payment.currency)? else {
        let (peer, currency) = (payment.peer.clone(), payment.currency.clone());
        return Err(LedgerError::PeerNotFound { peer, currency }.into());
    };
    let destination = input.destination.as_ref().unwrap_or(&payment.destination);
    let (mut accounts, amount) =
        check_transfer(tx, [&settlement, destination], payment.amount.into())?;
    if is_settlement_account(tx, &accounts[1])? {
        return Err(invalid("destination", "must not be a settlement account").into());
    }
    if let Some(closed) = accounts.iter().find(|account| account.status == AccountStatus::Closed) {
        return Err(LedgerError::AccountClosed { account: closed.id.clone() }.into());
    }
    tx.check_room(&mut accounts[1], amount)?;
    let mut settled = record.clone();
    tx.apply_legs(&mut settled, [(&settlement, -amount), (destination, amount)])?;
    let payment = InterbankPayment { stage: PaymentStage::Settled, amount, ..payment.clone() };
    let origin = TransactionOrigin::Payment(Box::new(payment));
    Ok(tx.record_transaction(TransactionRecord { origin, ..settled }))
}
