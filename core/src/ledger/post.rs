//! Transactions with many legs.

use std::collections::BTreeMap;

use super::note::request_with_note;
use super::{
    AccountId, LedgerError, Transaction, TransactionOrigin, TransactionRecord, in_scale_of,
};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::wire::{Invalid, invalid, request};
use crate::{Amount, Money, Text, Total};

request! {
    /// The change that a transaction with many legs makes to one account.
    pub struct Leg {
        /// The account.
        account: AccountId,
        /// The change to its balance: positive for a credit, negative for a debit.
        amount: Amount,
    }
}

request_with_note! {
    /// Posts many legs as one transaction: a payment with its fee, a split, an exchange.
    pub struct Post {
        /// 2 to 1,000 legs that sum to zero in each currency. A leg of zero is left out. An account
        /// may have several, and its limits apply to their sum.
        legs: Vec<Leg>,
    } optional {
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn post(tx: &mut Tx, input: &Post, keyed: &KeyedCall) -> Outcome<Transaction> {
    let legs = read_balanced_legs(tx, &input.legs)?;
    tx.check_period_open(input.effective_at)?;
    check_legs_allowed(tx, &legs)?;

    let record = TransactionRecord::new(
        tx,
        keyed.id,
        Some(&keyed.key),
        TransactionOrigin::Caller,
        input.note(),
    );
    tx.post_transaction(record, legs)
}

pub(super) fn in_leg(index: usize, invalid: Invalid) -> Invalid {
    invalid.within(format_args!("legs[{index}]"))
}

/// Checks that the legs sum to zero in each currency, and converts each amount to its account's
/// scale. It leaves out those of zero.
pub(super) fn read_balanced_legs<'a>(
    tx: &mut Tx,
    legs: &'a [Leg],
) -> Outcome<Vec<(&'a AccountId, Money)>> {
    let legs = Vec::from_iter(legs.iter().enumerate().filter(|(_, leg)| leg.amount.signum() != 0));
    if legs.len() < 2 {
        return Err(invalid("legs", "must have at least two items that are not zero").into());
    }
    let mut sums = BTreeMap::<_, Total>::new();
    let legs = tx.each(legs, |tx, (index, leg)| {
        let account = tx.account(&leg.account)?;
        let amount =
            in_scale_of(leg.amount, account.balance).map_err(|invalid| in_leg(index, invalid))?;
        *sums.entry(account.currency).or_default() += amount;
        Ok((&leg.account, amount))
    })?;
    match sums.iter().find(|(_, sum)| !sum.is_zero()) {
        Some((currency, sum)) => {
            Err(invalid("legs", format_args!("must sum to zero, but sum to {sum} {currency}"))
                .into())
        }
        None => Ok(legs),
    }
}

/// Checks each leg against its account's status, and each account's sum against its limits.
pub(crate) fn check_legs_allowed(tx: &mut Tx, legs: &[(&AccountId, Money)]) -> Outcome<()> {
    let accounts = tx.each(legs, |tx, (id, _)| tx.account(id))?;
    tx.each(accounts.iter().zip(legs), |tx, (account, (_, amount))| {
        tx.check_uncontrolled(account)?;
        Ok(if amount.is_negative() { account.check_active() } else { account.check_may_receive() }?)
    })?;
    check_legs_within_limits(tx, legs)
}

/// Checks each account's sum against its limits, whatever its status.
pub(crate) fn check_legs_within_limits(tx: &mut Tx, legs: &[(&AccountId, Money)]) -> Outcome<()> {
    let mut sums = net(legs.iter().copied())?;
    let mut gains = Vec::new();
    for account in tx.each(legs, |tx, (id, _)| tx.account(id))? {
        match sums.remove(&account.id).filter(|sum| !sum.is_zero()) {
            Some(loss) if loss.is_negative() => account.check_funds(-loss)?,
            Some(gain) => gains.push((account, gain)),
            None => {}
        }
    }
    tx.each(gains, |tx, (mut account, gain)| tx.check_room(&mut account, gain)).map(drop)
}

/// The sum of the legs for each account.
pub(crate) fn net<'a>(
    legs: impl IntoIterator<Item = (&'a AccountId, Money)>,
) -> Result<BTreeMap<&'a AccountId, Money>, LedgerError> {
    let mut sums = BTreeMap::new();
    for (account, amount) in legs {
        let sum = sums.entry(account).or_insert(Money::zero(amount.scale()));
        let overflow = |_| LedgerError::BalanceOverflow { account: account.clone() };
        *sum = sum.checked_add(amount).map_err(overflow)?;
    }
    Ok(sums)
}
