//! An account's past: its entries, and its balance at any time.

use std::ops::Range;

use super::dated::{ALL_KEYS, Key, key_at};
use super::{
    AccountId, AccountRecord, EntryRecord, LedgerError, Transaction, TransactionId,
    TransactionRecord, TransactionType,
};
use crate::kernel::{Limit, Outcome, RecordId, Tx};
use crate::wire::{invalid, reply, request, string_enum};
use crate::{BookName, Label, Metadata, Money, Page, Text, Time, Total};

string_enum! {
    /// Which of a transaction's two dates counts.
    #[derive(Default)]
    pub enum DateBasis {
        /// When its money moved, by the book's clock.
        #[default]
        CreatedAt,
        /// Its business date.
        EffectiveAt,
    }
}

reply! {
    /// One entry of an account, with the details of its transaction.
    pub struct StatementLine {
        /// Its position among the account's entries, counting from 1.
        pub number: i64,
        /// When the money moved, or the time of the entry before if the clock had been later then.
        pub at: Time,
        /// The change to the balance: positive for a credit, negative for a debit.
        pub amount: Money,
        /// The account's balance after it, in the statement's order of dates.
        pub balance: Money,
        /// The transaction that it is part of.
        pub transaction: TransactionId,
        /// Whether the transaction involves another bank.
        pub r#type: TransactionType,
        /// The account on the other side, here or at `peer`, if there is just one.
        pub counterparty: Option<AccountId>,
        /// The other bank.
        pub peer: Option<BookName>,
        /// The caller's own category for the transaction.
        pub kind: Option<Label>,
        /// Why the transaction was made.
        pub reason: Option<Text>,
        /// The transaction's business date.
        pub effective_at: Time,
        /// The transaction's metadata. A capture has its hold's, unless it was given its own.
        pub metadata: Metadata,
    }
}

request! {
    /// An account's entries, oldest first.
    pub struct GetStatement {
        /// The account.
        id: AccountId,
    } optional {
        /// Only entries at or after this time.
        since: Time,
        /// Only entries before this time.
        until: Time,
        /// The date that orders and selects them. `created_at` unless given.
        by: DateBasis,
        /// Lists the newest entries first.
        newest_first: bool,
        /// The `next` of the previous page.
        after: i64,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn statement(tx: &mut Tx, input: &GetStatement) -> Outcome<Page<StatementLine, i64>> {
    let limit = Limit::new(input.limit)?;
    let account = tx.account(&input.id)?;
    let numbers = input.numbers(tx, &account, limit.probe())?;
    let mut lines = tx.each(numbers, |tx, number| {
        let (entry, record) = tx.entry_with_transaction(&account.id, number)?;
        Ok(line(&entry, Transaction::of(&record, false)))
    })?;
    if input.by == Some(DateBasis::EffectiveAt) {
        let mut in_order = Vec::from_iter(&mut lines);
        in_order.sort_by_key(|line| (line.effective_at, line.number));
        let first = in_order.first().map(|line| (line.effective_at.millis(), line.number));
        let mut balance = tx.balance_by_date(&account, first.unwrap_or(ALL_KEYS.start))?;
        for line in in_order {
            balance += line.amount;
            line.balance = as_balance(&account, balance)?;
        }
    }
    limit.page(tx, lines.into_iter().map(|line| (line.number, line)).collect(), |_, line| Ok(line))
}

impl GetStatement {
    /// The numbers of the first entries that it asks for, in its order.
    pub(super) fn numbers(
        &self,
        tx: &mut Tx,
        account: &AccountRecord,
        limit: usize,
    ) -> Outcome<Vec<i64>> {
        let descending = self.newest_first == Some(true);
        let mut keys =
            self.since.map_or(ALL_KEYS.start, key_at)..self.until.map_or(ALL_KEYS.end, key_at);
        if self.by != Some(DateBasis::EffectiveAt) {
            let mut numbers = tx.entries_between(account, &keys)?;
            self.after.inspect(|after| narrow(&mut numbers, (*after, after + 1), descending));
            return Ok(match descending {
                true => numbers.rev().take(limit).collect(),
                false => numbers.take(limit).collect(),
            });
        }
        if let Some(after) = self.after {
            if !(1..=account.entries).contains(&after) {
                return Err(invalid("after", "must be the `next` of a page of this list").into());
            }
            let date = tx.entry_with_transaction(&account.id, after)?.1.effective_at().millis();
            narrow(&mut keys, ((date, after), (date, after + 1)), descending);
        }
        let found = tx.entries_by_date(account, &keys, descending, limit)?;
        Ok(found.into_iter().map(|(_, number)| number).collect())
    }
}

/// Leaves what comes after a cursor, which is given with its successor.
fn narrow<T: Ord + Copy>(range: &mut Range<T>, (cursor, successor): (T, T), descending: bool) {
    match descending {
        true => range.end = range.end.min(cursor),
        false => range.start = range.start.max(successor),
    }
}

fn line(entry: &EntryRecord, transaction: Transaction) -> StatementLine {
    StatementLine {
        number: entry.number,
        at: entry.at,
        amount: entry.amount,
        balance: entry.balance,
        transaction: transaction.id,
        r#type: transaction.r#type,
        counterparty: if entry.amount.is_negative() {
            transaction.destination
        } else {
            transaction.source
        },
        peer: transaction.peer,
        kind: transaction.kind,
        reason: transaction.reason,
        effective_at: transaction.effective_at,
        metadata: transaction.metadata,
    }
}

/// In another order than they were made in, entries can sum to more than a balance can be.
fn as_balance(account: &AccountRecord, sum: Total) -> Result<Money, LedgerError> {
    sum.to_money().ok_or_else(|| LedgerError::BalanceOverflow { account: account.id.clone() })
}

impl Tx<'_> {
    pub(super) fn entry_with_transaction(
        &mut self,
        account: &str,
        number: i64,
    ) -> Outcome<(EntryRecord, TransactionRecord)> {
        let entry = self.entry(account, number)?;
        let record = self.get(&RecordId::keyed(entry.transaction))?;
        Ok((entry, record))
    }

    /// Counts the entries whose own time and number come before `key`, by binary search.
    pub(super) fn count_entries(&mut self, account: &AccountRecord, key: Key) -> Outcome<i64> {
        let (mut at_least, mut at_most) = (0, account.entries);
        let last = account.last_entry_at.map(|at| (at.millis(), at_most));
        if key == ALL_KEYS.end || last.is_some_and(|last| last < key) {
            return Ok(at_most);
        }
        // It starts with the first entry, since a date of imported history lies before that.
        let mut probe = 1;
        while at_least < at_most && key != ALL_KEYS.start {
            if (self.entry(&account.id, probe)?.at.millis(), probe) < key {
                at_least = probe;
            } else {
                at_most = probe - 1;
            }
            probe = (at_least + at_most + 1) / 2;
        }
        Ok(at_least)
    }

    /// The numbers of the entries whose own time and number lie in a range.
    pub(super) fn entries_between(
        &mut self,
        account: &AccountRecord,
        keys: &Range<Key>,
    ) -> Outcome<Range<i64>> {
        // Both searches run before either `?`, so that each query loads the next entry for both.
        let [start, end] = [keys.start, keys.end].map(|key| self.count_entries(account, key));
        Ok(start? + 1..end? + 1)
    }

    /// An account's balance after this many entries.
    pub(super) fn balance_after(&mut self, account: &AccountRecord, count: i64) -> Outcome<Money> {
        match count {
            0 => Ok(account.balance.with_minor(0)),
            _ if count == account.entries => Ok(account.balance),
            _ => Ok(self.entry(&account.id, count)?.balance),
        }
    }

    /// The sum of an account's entries that are dated before `until`.
    pub(super) fn balance_before(
        &mut self,
        account: &AccountRecord,
        until: Time,
        by: DateBasis,
    ) -> Outcome<Total> {
        match by {
            DateBasis::CreatedAt => {
                let count = self.count_entries(account, key_at(until))?;
                Ok(self.balance_after(account, count)?.into())
            }
            DateBasis::EffectiveAt => self.balance_by_date(account, key_at(until)),
        }
    }
}

request! {
    /// An account's balance after every entry up to and including a time.
    pub struct GetBalanceAt {
        /// The account.
        id: AccountId,
        /// The time.
        at: Time,
    } optional {
        /// The date of each entry that counts. `created_at` unless given.
        by: DateBasis,
    }
}

pub(crate) fn balance_at(tx: &mut Tx, input: &GetBalanceAt) -> Outcome<Money> {
    let account = tx.account(&input.id)?;
    let until = Time::from_millis(input.at.millis() + 1);
    let balance = tx.balance_before(&account, until, input.by.unwrap_or_default())?;
    Ok(as_balance(&account, balance)?)
}
