//! An account's past: its entries, and its balance at any time.

use super::{
    AccountId, EntryRecord, Transaction, TransactionId, TransactionRecord, TransactionType,
};
use crate::kernel::{Limit, Outcome, RecordId, Tx};
use crate::wire::{reply, request};
use crate::{BookName, Label, Metadata, Money, Page, Text, Time};

reply! {
    /// One entry of an account, with the details of its transaction.
    pub struct StatementLine {
        /// Its position among the account's entries, counting from 1.
        pub number: i64,
        /// When the money moved, or the time of the entry before if the clock had been later then.
        pub at: Time,
        /// The change to the balance: positive for a credit, negative for a debit.
        pub amount: Money,
        /// The account's balance after it.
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
        /// The transaction's metadata. A capture has its hold's.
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
    let entries = tx.account(&input.id)?.entries;
    let mut before = |time: Time| count_entries(tx, &input.id, entries, |at| at < time);
    // Both searches run before either `?`, so that each query loads the next entry for both.
    let (skipped, last) =
        (input.since.map_or(Ok(0), &mut before), input.until.map_or(Ok(entries), before));
    let (first, last) = (skipped? + 1, last?);

    let numbers: Vec<i64> = if input.newest_first == Some(true) {
        let last = input.after.map_or(last, |after| last.min(after - 1));
        (first..=last).rev().take(limit.probe()).collect()
    } else {
        let first = input.after.map_or(first, |after| first.max(after + 1));
        (first..=last).take(limit.probe()).collect()
    };
    let found = numbers.into_iter().map(|number| (number, number)).collect();
    limit.page(tx, found, |tx, number| {
        let entry = tx.entry(&input.id, number)?;
        let record: TransactionRecord = tx.get(&RecordId::keyed(entry.transaction))?;
        Ok(line(&entry, Transaction::of(&record, false)))
    })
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

/// Counts the entries whose time is `early`, by binary search. An account's entries are in time
/// order.
fn count_entries(
    tx: &mut Tx,
    account: &str,
    entries: i64,
    early: impl Fn(Time) -> bool,
) -> Outcome<i64> {
    let (mut at_least, mut at_most) = (0, entries);
    while at_least < at_most {
        let middle = (at_least + at_most + 1) / 2;
        if early(tx.entry(account, middle)?.at) {
            at_least = middle;
        } else {
            at_most = middle - 1;
        }
    }
    Ok(at_least)
}

request! {
    /// An account's balance after every entry up to and including a time. It uses the book's own
    /// time, not `effective_at`.
    pub struct GetBalanceAt {
        /// The account.
        id: AccountId,
        /// The time.
        at: Time,
    }
}

pub(crate) fn balance_at(tx: &mut Tx, input: &GetBalanceAt) -> Outcome<Money> {
    let account = tx.account(&input.id)?;
    match count_entries(tx, &input.id, account.entries, |at| at <= input.at)? {
        0 => Ok(Money::zero(account.balance.scale())),
        number => Ok(tx.entry(&input.id, number)?.balance),
    }
}
