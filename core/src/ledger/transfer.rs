//! Moving money immediately: a transfer, or an operator's forced transfer.

use std::collections::BTreeSet;

use super::note::request_with_note;
use super::{
    AccountId, AccountRecord, AccountStatus, LedgerEvent, Transaction, TransactionOrigin,
    TransactionRecord, check_positive, in_scale_of,
};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::wire::{Invalid, invalid};
use crate::{Amount, Money, Text};

/// Checks a caller's transfer, and returns its two accounts and the amount in their scale. It
/// refuses a controlled account, but does not check status or funds.
pub(crate) fn check_transfer(
    tx: &mut Tx,
    accounts: [&AccountId; 2],
    amount: Amount,
) -> Outcome<([AccountRecord; 2], Money)> {
    let (accounts, amount) = check_transfer_as_controller(tx, accounts, amount)?;
    tx.each(&accounts, Tx::check_uncontrolled)?;
    Ok((accounts, amount))
}

/// The same checks for a controller, which may name controlled accounts.
fn check_transfer_as_controller(
    tx: &mut Tx,
    [source, destination]: [&AccountId; 2],
    amount: Amount,
) -> Outcome<([AccountRecord; 2], Money)> {
    check_positive(amount)?;
    if source == destination {
        return Err(invalid("destination", "must differ from the source").into());
    }
    let [source, destination] = tx.accounts([source, destination])?;
    let amount = in_scale_of(amount, source.balance)?;
    destination.check_currency(&source.currency)?;
    Ok(([source, destination], amount))
}

request_with_note! {
    /// Moves an amount from one account to another of the same currency.
    pub struct Transfer {
        /// The account that pays.
        source: AccountId,
        /// The account that is paid.
        destination: AccountId,
        /// More than zero, with no more decimals than the currency has.
        amount: Amount,
    } optional {
        /// Moves as much of `amount` as the accounts' limits allow, and is refused only if that is
        /// nothing.
        up_to: bool,
        /// Further accounts that pay what `source` lacks, in this order.
        fallback_sources: Vec<AccountId>,
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn transfer(tx: &mut Tx, input: &Transfer, keyed: &KeyedCall) -> Outcome<Transaction> {
    let ids = input.fallback_sources.as_deref().unwrap_or_default();
    let mut named = BTreeSet::new();
    if !ids.iter().all(|id| named.insert(id) && ![&input.source, &input.destination].contains(&id))
    {
        let problem = "must differ from each other, the source and the destination";
        return Err(invalid("fallback_sources", problem).into());
    }
    // Both are read before either `?`, so that one query loads them.
    let fallbacks = tx.each(ids, |tx, id| tx.account(id));
    let ([source, mut destination], wanted) =
        check_transfer(tx, [&input.source, &input.destination], input.amount)?;
    let fallbacks = fallbacks?;
    tx.each(&fallbacks, |tx, fallback| {
        fallback.check_currency(&source.currency)?;
        tx.check_uncontrolled(fallback)
    })?;
    tx.check_period_open(input.effective_at)?;
    source.check_active()?;
    destination.check_may_receive()?;

    let up_to = input.up_to == Some(true);
    let room = if up_to { tx.receivable(&mut destination, wanted)? } else { wanted };
    let wanted = if room.is_zero() { wanted } else { room };
    let (mut legs, amount) = draw(&source, &fallbacks, wanted, up_to)?;
    tx.check_room(&mut destination, amount)?;

    legs.push((&destination.id, amount));
    let origin = TransactionOrigin::Caller;
    let mut record = TransactionRecord::new(tx, keyed.id, Some(&keyed.key), origin, input.note());
    record.describe(&legs, &source.currency);
    tx.post_transaction(record, legs)
}

/// The legs that take `wanted` from the accounts in their order, and how much they take.
fn draw<'a>(
    source: &'a AccountRecord,
    fallbacks: &'a [AccountRecord],
    wanted: Money,
    up_to: bool,
) -> Outcome<(Vec<(&'a AccountId, Money)>, Money)> {
    let (mut legs, mut lacking) = (Vec::with_capacity(2), wanted);
    for (index, account) in std::iter::once(source).chain(fallbacks).enumerate() {
        if index == fallbacks.len() && !up_to {
            account.check_active()?;
            account.check_funds(lacking)?;
        }
        let part = account.spendable(lacking)?;
        if !part.is_zero() {
            account.check_active()?;
            legs.push((&account.id, -part));
        }
        lacking = lacking.checked_sub(part)?;
        if lacking.is_zero() {
            break;
        }
    }
    if legs.is_empty() {
        fallbacks.last().unwrap_or(source).check_funds(wanted)?;
    }
    Ok((legs, wanted.checked_sub(lacking)?))
}

request_with_note! {
    /// Posts what has already happened, such as a chargeback, whatever the accounts' status and limits.
    /// A closed account is reopened as frozen, for an operator to look at. A date in a closed
    /// period becomes the start of the open one.
    pub struct Force {
        /// The account that pays. It may go below zero.
        source: AccountId,
        /// The account that is paid.
        destination: AccountId,
        /// More than zero, with no more decimals than the currency has.
        amount: Amount,
        /// Why the usual checks do not apply.
        reason: Text,
    } optional {}
}

pub(crate) fn force(tx: &mut Tx, input: &Force, keyed: &KeyedCall) -> Outcome<Transaction> {
    check_reason(&input.reason)?;
    let record = TransactionRecord::new(
        tx,
        keyed.id,
        Some(&keyed.key),
        TransactionOrigin::Forced,
        input.note(),
    );
    let (_, amount) = check_transfer(tx, [&input.source, &input.destination], input.amount)?;
    post_forced(tx, record, &[(&input.source, -amount), (&input.destination, amount)])
}

pub(super) fn check_reason(reason: &str) -> Result<(), Invalid> {
    if reason.trim().is_empty() { Err(invalid("reason", "must not be empty")) } else { Ok(()) }
}

impl Tx<'_> {
    /// Posts money that a machine was told has moved outside the book. Like [`Force`], it ignores
    /// status and funds. No caller can refund it. The legs are in one currency and sum to zero, one
    /// for each account.
    pub(crate) fn post_reported_legs(
        &mut self,
        id: super::TransactionId,
        legs: &[(AccountId, Money)],
        kind: &str,
    ) -> Outcome<Transaction> {
        let accounts = self.each(legs, |tx, (id, _)| tx.account(id))?;
        self.each(&accounts, Tx::check_uncontrolled)?;
        let note = super::note::Note { kind: Some(kind.into()), ..Default::default() };
        let record = TransactionRecord::new(self, id, None, TransactionOrigin::Reported, note);
        post_forced(self, record, &Vec::from_iter(legs.iter().map(|(id, amount)| (id, *amount))))
    }

    /// Like [`Tx::post_reported_legs`], but for the machine that controls either account.
    pub(crate) fn post_as_controller(
        &mut self,
        id: super::TransactionId,
        accounts: [&AccountId; 2],
        amount: Money,
        kind: &str,
    ) -> Outcome<Transaction> {
        let (_, amount) = check_transfer_as_controller(self, accounts, amount.into())?;
        let note = super::note::Note { kind: Some(kind.into()), ..Default::default() };
        let record = TransactionRecord::new(self, id, None, TransactionOrigin::Reported, note);
        post_forced(self, record, &[(accounts[0], -amount), (accounts[1], amount)])
    }
}

/// Posts whatever the accounts' status and limits. A closed account is reopened as frozen.
pub(super) fn post_forced(
    tx: &mut Tx,
    record: TransactionRecord,
    legs: &[(&AccountId, Money)],
) -> Outcome<Transaction> {
    for (id, _) in legs {
        let account = tx.account(id)?;
        if account.status == AccountStatus::Closed {
            tx.emit(LedgerEvent::AccountFrozen, id);
            tx.put(AccountRecord { status: AccountStatus::Frozen, ..account });
        }
    }
    let posted = tx.post_transaction(record, legs.iter().copied())?;
    tx.each(legs, |tx, (id, _)| tx.excuse_limits(id))?;
    Ok(posted)
}
