//! Listing and searching transactions, newest first.
//!
//! An account's are found through its entries. Of the rest, one that has only one date is on the
//! book's timeline, and any other is [`Listed`] under each of its two. One with a kind is listed in
//! the same way under that.

use std::sync::Arc;

use super::{AccountId, DateBasis, GetStatement, Transaction, TransactionRecord};
use crate::kernel::timeline::timeline_key;
use crate::kernel::{AnyRecord, Body, END, Limit, Outcome, Record, RecordId, Registry, Tx};
use crate::wire::{invalid, request};
use crate::{Cursor, Label, Page, Time};

/// How many of an account's entries one page looks through.
const MAX_SCANNED: usize = 5000;

/// A transaction's place in a list. Its id says all.
#[derive(Clone)]
pub(crate) struct Listed(RecordId);

impl Body for Listed {
    fn write(&self) -> String {
        "[]".into()
    }

    fn read(_: &Registry, id: &str, _: &str) -> serde_json::Result<Self> {
        Ok(Self(id.to_owned().into()))
    }
}

impl Record for Listed {
    const KIND: &'static str = "listed";
    const IMPLIED: bool = true;

    fn id(&self) -> RecordId {
        self.0.clone()
    }
}

/// The id of a key in a list: of one kind or of all, and by one of two dates or by the only one.
fn listed_id(kind: Option<&Label>, by: Option<DateBasis>, key: &str) -> RecordId {
    let by = match by {
        None => "o",
        Some(DateBasis::CreatedAt) => "c",
        Some(DateBasis::EffectiveAt) => "e",
    };
    RecordId::joined(&["l/", kind.map_or("", |kind| kind), END.encode_utf8(&mut [0]), by, key])
}

impl TransactionRecord {
    /// Whether its `at` is also its effective date, and when its money moved.
    pub(super) fn has_one_date(&self) -> bool {
        self.note.effective_at.is_none() && self.payment().is_none()
    }

    pub(super) fn listings(&self) -> Vec<Listed> {
        let key = |at| timeline_key(at, self.id.into());
        let kind = self.note.kind.as_ref();
        if self.has_one_date() {
            return Vec::from_iter(
                kind.map(|kind| Listed(listed_id(Some(kind), None, &key(self.at)))),
            );
        }
        let kinds = [None].into_iter().chain(kind.map(Some)).filter(|_| !self.entries.is_empty());
        let dates = [
            (DateBasis::CreatedAt, key(self.moved_at())),
            (DateBasis::EffectiveAt, key(self.effective_at())),
        ];
        let listed =
            |kind| dates.each_ref().map(|(by, key)| Listed(listed_id(kind, Some(*by), key)));
        kinds.flat_map(listed).collect()
    }

    pub(super) fn implied_records(&self) -> Vec<Arc<dyn AnyRecord>> {
        let entries = self.entry_records().map(|entry| Arc::new(entry) as _);
        entries.chain(self.listings().into_iter().map(|listed| Arc::new(listed) as _)).collect()
    }
}

request! {
    /// The transactions that have moved money, newest first.
    pub struct ListTransactions {} optional {
        /// Only those with an entry in this account.
        account: AccountId,
        /// Only those of this kind. With an `account` too, a page looks through 5,000 of its entries
        /// at most, so it can be short and yet have a `next`.
        kind: Label,
        /// Only those at or after this time.
        since: Time,
        /// Only those before this time.
        until: Time,
        /// The date that orders and selects them. `created_at` unless given.
        by: DateBasis,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn transactions(tx: &mut Tx, input: &ListTransactions) -> Outcome<Page<Transaction>> {
    let limit = Limit::new(input.limit)?;
    if let Some(account) = &input.account {
        return of_account(tx, input, account, limit);
    }
    let kind = input.kind.as_ref();
    let list = |kind, by| String::from(listed_id(kind, by, ""));
    let with_one_date = kind.map(|kind| list(Some(kind), None));
    let lists = [with_one_date, Some(list(kind, Some(input.by.unwrap_or_default())))];
    let found =
        tx.newest_first(&lists, (input.since, input.until), input.after.as_ref(), limit.probe())?;
    limit.page(tx, found, |tx, id| Ok(Transaction::of(&tx.get(&id)?, false)))
}

fn of_account(
    tx: &mut Tx,
    input: &ListTransactions,
    id: &AccountId,
    limit: Limit,
) -> Outcome<Page<Transaction>> {
    let foreign = || invalid("after", "must be the `next` of a page of this list");
    let after =
        input.after.as_ref().map(|after| after.parse::<i64>().ok().filter(|n| *n < 1 << 53));
    let after = after.map(|after| after.ok_or_else(foreign)).transpose()?;
    let ListTransactions { since, until, by, .. } = *input;
    let mut query =
        GetStatement { since, until, by, after, ..GetStatement::new(id).newest_first(true) };
    let account = tx.account(id)?;

    let (mut found, mut scanned, mut wanted) = (Vec::new(), 0, limit.probe());
    while found.len() < limit.probe() && scanned < MAX_SCANNED {
        let numbers = query.numbers(tx, &account, wanted)?;
        let matching = tx.each(&numbers, |tx, number| {
            let (_, record) = tx.entry_with_transaction(id, *number)?;
            // One with several entries in the account is listed at its first.
            let first = record.entries.iter().find(|entry| entry.account == *id);
            let listed = first.is_some_and(|first| first.number == *number)
                && (input.kind.is_none() || record.note.kind == input.kind);
            Ok(listed.then(|| (Cursor::from(number.to_string()), record)))
        })?;
        found.extend(matching.into_iter().flatten());
        query.after = numbers.get(wanted - 1).copied();
        if query.after.is_none() {
            break;
        }
        scanned += wanted;
        wanted = (wanted * 4).min(MAX_SCANNED - scanned);
    }
    let mut page = limit.page(tx, found, |_, record| Ok(Transaction::of(&record, false)))?;
    page.next = page.next.or(query.after.map(|number| number.to_string().into()));
    Ok(page)
}
