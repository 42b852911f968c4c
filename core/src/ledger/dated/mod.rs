//! An account's entries in the order of their effective dates.
//!
//! Most entries take effect when they are made, so their numbers and balances are in that order
//! already, and they cost nothing here. Each other one is *redated*, and goes into two trees:
//!
//! | Tree | Key | Amount |
//! |---|---|---|
//! | [`dates`] | The effective date in milliseconds, and the entry's number | The entry's |
//! | [`stretches`] | The first and the last number of some redated entries in a row | Their sum |
//!
//! The second takes them out of the account's own order, and the first puts them back by date.

pub(super) mod audit;
mod bulk;
mod derivation;
mod tree;

use std::ops::Range;

pub(super) use bulk::Redated;
pub(super) use derivation::derivation;
use ethnum::I256;
use tree::{Item, Tree};
pub(super) use tree::{Key, Node};

use super::{AccountRecord, Entry};
use crate::kernel::{Outcome, Tx};
use crate::{Time, Total};

const DATES: &str = "dates/";
const STRETCHES: &str = "stretches/";
pub(super) const ALL_KEYS: Range<Key> = (i64::MIN, 0)..(i64::MAX, 0);

fn dates(account: &str) -> Tree {
    Tree([DATES, account].concat().into())
}

fn stretches(account: &str) -> Tree {
    Tree([STRETCHES, account].concat().into())
}

/// The key before that of any entry at this time.
pub(super) fn key_at(time: Time) -> Key {
    (time.millis(), 0)
}

impl Tx<'_> {
    /// Indexes an account's newest entry, which takes effect at another time than it was made.
    pub(super) fn redate(&mut self, entry: &Entry, effective_at: Time) -> Outcome<()> {
        let Entry { account, number, amount, .. } = entry;
        let item = Item::new((effective_at.millis(), *number), amount.minor());
        // The other tree is read before the `?`, so that each query loads a level of both.
        let dated = dates(account).put(self, item, false);
        let last = self.stretch_with(account, number - 1)?;
        let (first, sum) = last.map_or((*number, I256::ZERO), |last| (last.key.0, last.sum));
        let stretch = Item::new((first, *number), sum.wrapping_add(item.sum));
        dated.and_then(|()| stretches(account).put(self, stretch, last.is_some()))
    }

    /// The stretch that has this entry, if it is redated.
    fn stretch_with(&mut self, account: &str, number: i64) -> Outcome<Option<Item>> {
        let last = stretches(account).last_before(self, (number.saturating_add(1), 0))?;
        Ok(last.filter(|stretch| stretch.key.1 >= number))
    }

    /// The sum of an account's entries before a key, in the order of their effective dates.
    pub(super) fn balance_by_date(&mut self, account: &AccountRecord, key: Key) -> Outcome<Total> {
        let id = &account.id;
        let (redated, made) = (dates(id).sum_before(self, key), self.count_entries(account, key));
        let made = made?;
        let last = self.stretch_with(id, made)?.map_or(made, |stretch| stretch.key.0 - 1);
        let taken_out = stretches(id).sum_before(self, (last + 1, 0))?;
        let balance = I256::from(self.balance_after(account, last)?.minor());
        let sum = balance.wrapping_sub(taken_out).wrapping_add(redated?);
        Ok(Total::new(sum, account.balance.scale()))
    }

    /// The keys of an account's first entries in a range, or with `descending` of its last.
    pub(super) fn entries_by_date(
        &mut self,
        account: &AccountRecord,
        keys: &Range<Key>,
        descending: bool,
        limit: usize,
    ) -> Outcome<Vec<Key>> {
        let redated = dates(&account.id).items(self, keys, descending, limit);
        let numbers = self.entries_between(account, keys)?;
        let numbers = self.not_redated(&account.id, numbers, descending, limit)?;
        let mut found = self
            .each(numbers, |tx, number| Ok((tx.entry(&account.id, number)?.at.millis(), number)))?;
        found.extend(redated?.into_iter().map(|item| item.key));
        found.sort_unstable();
        if descending {
            found.reverse();
        }
        found.truncate(limit);
        Ok(found)
    }

    /// The first of these numbers, or the last, that are in no stretch.
    fn not_redated(
        &mut self,
        account: &str,
        mut numbers: Range<i64>,
        descending: bool,
        limit: usize,
    ) -> Outcome<Vec<i64>> {
        let first = self.stretch_with(account, numbers.start)?;
        let keys = first.map_or((numbers.start, 0), |first| first.key)..(numbers.end, 0);
        // Two stretches have an entry between them, so this many are enough.
        let skipped = stretches(account).items(self, &keys, descending, limit + 1)?;
        let (mut skipped, mut found) = (skipped.iter().map(|item| item.key).peekable(), Vec::new());
        while found.len() < limit
            && let Some(number) = if descending { numbers.next_back() } else { numbers.next() }
        {
            match skipped.next_if(|(first, last)| (first..=last).contains(&&number)) {
                Some((first, _)) if descending => numbers.end = first,
                Some((_, last)) => numbers.start = last.saturating_add(1),
                None => found.push(number),
            }
        }
        Ok(found)
    }
}
