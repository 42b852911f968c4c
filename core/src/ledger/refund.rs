//! Refunding a transaction, in full or in parts, and never for more than it moved.

use std::collections::BTreeMap;

use super::note::request_with_note;
use super::{
    AccountId, LedgerError, Leg, Transaction, TransactionId, TransactionOrigin, TransactionRecord,
    check_legs_allowed, check_positive, in_scale_of, net, read_balanced_legs,
};
use crate::kernel::{IndexEntry, KeyedCall, Outcome, RecordId, Tx};
use crate::wire::invalid;
use crate::{Amount, Money, Text};

request_with_note! {
    /// Refunds a caller's own internal transaction with a new, linked one. It refunds all that is
    /// left, unless `amount` or `legs` names a part. The usual checks on status and funds apply.
    pub struct Refund {
        /// The transaction to refund.
        id: TransactionId,
    } optional {
        /// The amount to refund, if the original has two legs.
        amount: Amount,
        /// The amounts to refund, if the original has more than two legs. Each has the opposite
        /// sign to the original's.
        legs: Vec<Leg>,
        /// Why, in free text.
        reason: Text,
    }
}

/// The id prefix of the index entries that link a transaction to its refunds.
pub(super) fn refunds_prefix(original: TransactionId) -> String {
    format!("refund/{original}/")
}

pub(crate) fn refund(tx: &mut Tx, input: &Refund, keyed: &KeyedCall) -> Outcome<Transaction> {
    let id = input.id;
    input.amount.map(check_positive).transpose()?;
    if input.amount.is_some() && input.legs.is_some() {
        return Err(invalid("legs", "cannot be given together with an amount").into());
    }
    let named_legs = input.legs.as_ref().map(|legs| read_balanced_legs(tx, legs)).transpose()?;
    let original = tx.transaction(id)?;
    match original.origin {
        TransactionOrigin::Caller | TransactionOrigin::Forced | TransactionOrigin::Capture(_) => {}
        TransactionOrigin::Refund(_)
        | TransactionOrigin::Payment(_)
        | TransactionOrigin::Controlled(_)
        | TransactionOrigin::Reported => {
            return Err(LedgerError::NotRefundable { id }.into());
        }
    }

    let already_refunded = original.refunded.iter().map(|(account, amount)| (account, *amount));
    let moved = original.entries.iter().map(|entry| (&entry.account, entry.amount));
    let remaining =
        net(already_refunded.clone().chain(moved).map(|(account, amount)| (account, -amount)))?;
    let legs = match (named_legs, input.amount, original.debit_and_credit()) {
        (Some(legs), _, _) => legs,
        (None, Some(amount), Some((debit, credit))) => {
            let amount = in_scale_of(amount, credit.amount)?;
            vec![(&credit.account, -amount), (&debit.account, amount)]
        }
        (None, Some(_), None) => {
            let problem = "cannot refund an original with over two legs: name legs";
            return Err(invalid("amount", problem).into());
        }
        (None, None, _) => remaining_legs(&original, &remaining),
    };
    for (account, asked) in net(legs.iter().copied())? {
        let left = remaining.get(account).filter(|left| left.is_negative() == asked.is_negative());
        let remaining = left.map_or(Money::zero(asked.scale()), |left| left.abs());
        if asked.abs().minor() > remaining.minor() {
            let account = account.clone();
            return Err(LedgerError::RefundExceedsOriginal { id, account, remaining }.into());
        }
    }
    check_legs_allowed(tx, &legs)?;

    let refunded = net(already_refunded.chain(legs.iter().copied()))?.into_iter();
    let refunded = refunded.map(|(account, amount)| (account.clone(), amount)).collect();
    tx.put(TransactionRecord { refunded, ..original.clone() });
    tx.put(IndexEntry::new(
        format_args!("{}{}", refunds_prefix(id), keyed.id),
        RecordId::keyed(keyed.id),
    ));
    let record = TransactionRecord::new(
        tx,
        keyed.id,
        Some(&keyed.key),
        TransactionOrigin::Refund(id),
        input.note(),
    );
    tx.post_transaction(record, legs)
}

/// The legs that refund all that is left, debits first. If nothing is left, it returns the legs of
/// a full refund, which the caller's guard then refuses.
fn remaining_legs<'a>(
    original: &'a TransactionRecord,
    remaining: &BTreeMap<&'a AccountId, Money>,
) -> Vec<(&'a AccountId, Money)> {
    let mut legs: Vec<_> =
        remaining.iter().map(|(id, left)| (*id, *left)).filter(|leg| !leg.1.is_zero()).collect();
    if legs.is_empty() {
        legs.extend(original.entries.iter().map(|entry| (&entry.account, -entry.amount)));
    }
    legs.sort_by_key(|(_, amount)| !amount.is_negative());
    legs
}
