//! Refunding a transaction, in full or in parts, and never for more than it moved.

use std::collections::{BTreeMap, BTreeSet};

use super::allocate::split;
use super::note::request_with_note;
use super::{
    AccountId, LedgerError, Leg, Transaction, TransactionId, TransactionOrigin, TransactionRecord,
    check_legs_allowed, check_positive, check_reason, in_scale_of, net, post_forced,
    read_balanced_legs,
};
use crate::kernel::{IndexEntry, KeyedCall, Outcome, RecordId, Tx};
use crate::wire::invalid;
use crate::{Amount, Money, Text};

request_with_note! {
    /// Refunds a caller's own internal transaction with a new, linked one. It refunds all that is
    /// left, unless `amount` or `legs` names a part. The usual checks on status and limits apply,
    /// unless it is forced.
    pub struct Refund {
        /// The transaction to refund.
        id: TransactionId,
    } optional {
        /// The amount to refund, if the original is in one currency. Each account of a split takes
        /// its part in proportion to what it has left to refund.
        amount: Amount,
        /// The amount for each account, in place of `amount`. Each has the opposite sign to the
        /// original's.
        legs: Vec<Leg>,
        /// Makes it a chargeback, which posts as `force` does and needs a `reason`. It still counts
        /// as refunded, and cannot exceed what is left.
        force: bool,
        /// Why, in free text.
        reason: Text,
    }
}

type Legs<'a> = Vec<(&'a AccountId, Money)>;
/// For each account, the leg that would refund all that it has left.
type Remaining<'a> = BTreeMap<&'a AccountId, Money>;

/// The id prefix of the index entries that link a transaction to its refunds.
pub(super) fn refunds_prefix(original: TransactionId) -> String {
    format!("refund/{original}/")
}

pub(crate) fn refund(tx: &mut Tx, input: &Refund, keyed: &KeyedCall) -> Outcome<Transaction> {
    let (id, forced) = (input.id, input.force == Some(true));
    input.amount.map(check_positive).transpose()?;
    if input.amount.is_some() && input.legs.is_some() {
        return Err(invalid("legs", "cannot be given together with an amount").into());
    }
    if forced {
        check_reason(input.reason.as_deref().unwrap_or_default())?;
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
    let legs = match (named_legs, input.amount) {
        (Some(legs), _) => legs,
        (None, Some(amount)) => proportional_legs(&original, &remaining, amount)?,
        (None, None) => remaining_legs(&original, &remaining),
    };
    for (account, asked) in net(legs.iter().copied())? {
        let left = remaining.get(account).filter(|left| left.is_negative() == asked.is_negative());
        let remaining = left.map_or(Money::zero(asked.scale()), |left| left.abs());
        if asked.abs().minor() > remaining.minor() || asked.is_zero() {
            let account = account.clone();
            return Err(LedgerError::RefundExceedsOriginal { id, account, remaining }.into());
        }
    }
    if forced {
        let accounts = tx.each(&legs, |tx, (id, _)| tx.account(id))?;
        tx.each(&accounts, Tx::check_uncontrolled)?;
    } else {
        tx.check_period_open(input.effective_at)?;
        check_legs_allowed(tx, &legs)?;
    }

    let refunded = net(already_refunded.chain(legs.iter().copied()))?.into_iter();
    let refunded = refunded.map(|(account, amount)| (account.clone(), amount)).collect();
    tx.put(TransactionRecord { refunded, ..original.clone() });
    tx.put(IndexEntry::new(
        format_args!("{}{}", refunds_prefix(id), keyed.id),
        RecordId::keyed(keyed.id),
    ));
    let origin = TransactionOrigin::Refund(id);
    let mut record = TransactionRecord::new(tx, keyed.id, Some(&keyed.key), origin, input.note());
    if let Some(currency) = original.currency() {
        record.describe(&legs, currency);
    }
    record.chargeback = forced;
    if forced { post_forced(tx, record, &legs) } else { tx.post_transaction(record, legs) }
}

/// The legs that refund `amount`, debits first. Weighing the accounts by what they have left, and
/// not by what they first moved, keeps the rounding of many parts from taking any beyond its leg.
fn proportional_legs<'a>(
    original: &'a TransactionRecord,
    remaining: &Remaining<'a>,
    amount: Amount,
) -> Outcome<Legs<'a>> {
    let mut seen = BTreeSet::new();
    let accounts =
        original.entries.iter().map(|entry| &entry.account).filter(|id| seen.insert(*id));
    let left = Vec::from_iter(accounts.filter_map(|id| Some((id, *remaining.get(id)?))));
    let Some((first, like)) = left.first().filter(|_| original.currency().is_some()) else {
        return Err(invalid("amount", "cannot refund several currencies: name legs").into());
    };
    let amount = in_scale_of(amount, *like)?;
    let total = left.iter().map(|(_, left)| left.minor().max(0)).fold(0, i128::saturating_add);
    if amount.minor() > total {
        // Only an account that is alone on its side has all of it left.
        let alone = remaining.iter().find(|(_, left)| left.abs().minor() == total);
        let account = AccountId::clone(alone.map_or(first, |(account, _)| account));
        let (id, remaining) = (original.id, amount.with_minor(total));
        return Err(LedgerError::RefundExceedsOriginal { id, account, remaining }.into());
    }

    let side = |amount: Money| {
        let weights = left.iter().map(|(_, left)| (left.minor() * amount.minor().signum()).max(0));
        left.iter().map(|(account, _)| *account).zip(split(amount, &Vec::from_iter(weights)))
    };
    Ok(side(-amount).chain(side(amount)).filter(|(_, part)| !part.is_zero()).collect())
}

/// The legs that refund all that is left, debits first. If nothing is left, it returns the legs of
/// a full refund, which the caller's guard then refuses.
fn remaining_legs<'a>(original: &'a TransactionRecord, remaining: &Remaining<'a>) -> Legs<'a> {
    let mut legs: Vec<_> =
        remaining.iter().map(|(id, left)| (*id, *left)).filter(|leg| !leg.1.is_zero()).collect();
    if legs.is_empty() {
        legs.extend(original.entries.iter().map(|entry| (&entry.account, -entry.amount)));
    }
    legs.sort_by_key(|(_, amount)| !amount.is_negative());
    legs
}
