//! Moving money immediately: a transfer, a post with many legs, or an operator's forced transfer.

use std::collections::BTreeMap;

use super::note::request_with_note;
use super::{
    AccountId, AccountRecord, AccountStatus, LedgerError, LedgerEvent, Transaction,
    TransactionOrigin, TransactionRecord, check_positive, in_scale_of,
};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::wire::{Invalid, invalid, request};
use crate::{Amount, Money, Text, Total};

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
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn transfer(tx: &mut Tx, input: &Transfer, keyed: &KeyedCall) -> Outcome<Transaction> {
    let ([source, destination], amount) =
        check_transfer(tx, [&input.source, &input.destination], input.amount)?;
    source.check_active()?;
    destination.check_active()?;
    source.check_funds(amount)?;

    let record = TransactionRecord::new(
        tx,
        keyed.id,
        Some(&keyed.key),
        TransactionOrigin::Caller,
        input.note(),
    );
    tx.post_transaction(record, [(&source.id, -amount), (&destination.id, amount)])
}

request_with_note! {
    /// Posts what has already happened, such as a chargeback, even to a frozen or empty account.
    /// A closed account is reopened as frozen, for an operator to look at.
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
    if input.reason.trim().is_empty() {
        return Err(invalid("reason", "must not be empty").into());
    }
    let record = TransactionRecord::new(
        tx,
        keyed.id,
        Some(&keyed.key),
        TransactionOrigin::Forced,
        input.note(),
    );
    let (accounts, amount) = check_transfer(tx, [&input.source, &input.destination], input.amount)?;
    post_forced(tx, record, accounts, amount)
}

impl Tx<'_> {
    /// Posts money that a machine was told has moved outside the book. Like [`Force`], it ignores
    /// status and funds. No caller can refund it.
    pub(crate) fn post_reported(
        &mut self,
        id: super::TransactionId,
        accounts: [&AccountId; 2],
        amount: Money,
        kind: &str,
    ) -> Outcome<Transaction> {
        check_transfer(self, accounts, amount.into())?;
        self.post_as_controller(id, accounts, amount, kind)
    }

    /// Like [`Tx::post_reported`], for legs in one currency that sum to zero, one for each account.
    pub(crate) fn post_reported_legs(
        &mut self,
        id: super::TransactionId,
        legs: &[(AccountId, Money)],
        kind: &str,
    ) -> Outcome<Transaction> {
        let legs = self.each(legs, |tx, (id, amount)| Ok((tx.account(id)?, *amount)))?;
        self.each(&legs, |tx, (account, _)| tx.check_uncontrolled(account))?;
        let note = super::note::Note { kind: Some(kind.into()), ..Default::default() };
        let record = TransactionRecord::new(self, id, None, TransactionOrigin::Reported, note);
        post_forced_legs(self, record, &legs)
    }

    /// Like [`Tx::post_reported`], but for the machine that controls either account.
    pub(crate) fn post_as_controller(
        &mut self,
        id: super::TransactionId,
        accounts: [&AccountId; 2],
        amount: Money,
        kind: &str,
    ) -> Outcome<Transaction> {
        let (accounts, amount) = check_transfer_as_controller(self, accounts, amount.into())?;
        let note = super::note::Note { kind: Some(kind.into()), ..Default::default() };
        let record = TransactionRecord::new(self, id, None, TransactionOrigin::Reported, note);
        post_forced(self, record, accounts, amount)
    }
}

/// Posts whatever the accounts' status and funds. A closed account is reopened as frozen.
fn post_forced(
    tx: &mut Tx,
    record: TransactionRecord,
    [source, destination]: [AccountRecord; 2],
    amount: Money,
) -> Outcome<Transaction> {
    post_forced_legs(tx, record, &[(source, -amount), (destination, amount)])
}

fn post_forced_legs(
    tx: &mut Tx,
    record: TransactionRecord,
    legs: &[(AccountRecord, Money)],
) -> Outcome<Transaction> {
    for (mut account, amount) in legs.iter().cloned() {
        account.overdrawn |= amount.is_negative() && account.check_funds(-amount).is_err();
        if account.status == AccountStatus::Closed {
            account.status = AccountStatus::Frozen;
            tx.emit(LedgerEvent::AccountFrozen, &account.id);
        }
        tx.put(account);
    }
    tx.post_transaction(record, legs.iter().map(|(account, amount)| (&account.id, *amount)))
}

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
        /// 2 to 1,000 legs that sum to zero in each currency. An account may have several, all
        /// with the same sign.
        legs: Vec<Leg>,
    } optional {
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn post(tx: &mut Tx, input: &Post, keyed: &KeyedCall) -> Outcome<Transaction> {
    let legs = read_balanced_legs(tx, &input.legs)?;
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

/// Checks that the legs are well formed and sum to zero in each currency, and converts each amount
/// to its account's scale.
pub(super) fn read_balanced_legs<'a>(
    tx: &mut Tx,
    legs: &'a [Leg],
) -> Outcome<Vec<(&'a AccountId, Money)>> {
    let in_leg = |index: usize, invalid: Invalid| invalid.within(format_args!("legs[{index}]"));
    if legs.len() < 2 {
        return Err(invalid("legs", "must have at least two items").into());
    }
    let mut signs = BTreeMap::new();
    for (index, Leg { account, amount }) in legs.iter().enumerate() {
        if amount.signum() == 0 {
            return Err(in_leg(index, invalid("amount", "must not be zero")).into());
        }
        if *signs.entry(account).or_insert(amount.signum()) != amount.signum() {
            return Err(in_leg(index, invalid("account", "must not both gain and lose")).into());
        }
    }

    let mut sums = BTreeMap::<_, Total>::new();
    let legs = tx.each(legs.iter().enumerate(), |tx, (index, leg)| {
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

/// Checks that every account is usable, and that every debited account has the funds.
pub(super) fn check_legs_allowed(tx: &mut Tx, legs: &[(&AccountId, Money)]) -> Outcome<()> {
    let accounts = tx.each(legs, |tx, (id, _)| tx.account(id))?;
    tx.each(&accounts, Tx::check_usable)?;
    let sums = net(legs.iter().copied())?;
    for account in &accounts {
        if let Some(loss) = sums.get(&account.id).filter(|sum| sum.is_negative()) {
            account.check_funds(-*loss)?;
        }
    }
    Ok(())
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
