//! Lists of keyed records by time, newest first.
//!
//! The book's own timeline is an index on the table of records, which costs a fraction of a row. It
//! has the records that give a [time](super::Record::timeline). Any other list is a range of
//! implied records, whose ids end in a [`timeline_key`].

use uuid::Uuid;

use super::cache::{KeyRange, Table};
use super::{AnyRecord, KEYED_ID_PREFIX, Outcome, RecordId, Tx};
use crate::value::Time;
use crate::wire::{Cursor, invalid};

/// Further from the epoch than any time, in milliseconds.
const HORIZON: i64 = 1 << 50;
const TIME_DIGITS: usize = 13;

/// Text that sorts the latest time first, and within it the highest id.
pub(crate) fn timeline_key(at: Time, id: Uuid) -> String {
    format!("{:013x}{}", HORIZON - at.millis(), Uuid::from_u128(!id.as_u128()).simple())
}

/// The time and the id of the record that a [`timeline_key`] is for.
pub(crate) fn read_timeline_key(key: &str) -> Option<(Time, RecordId)> {
    let (at, id) = key.split_at_checked(TIME_DIGITS)?;
    let at = Time::from_millis(HORIZON - i64::from_str_radix(at, 16).ok()?);
    let id = Uuid::from_u128(!u128::from_str_radix(id, 16).ok()?);
    (at.millis().abs() <= HORIZON && timeline_key(at, id) == key).then(|| (at, RecordId::keyed(id)))
}

/// The key of a row whose time is `at`.
pub(crate) fn key_of_row(at: Time, id: &str) -> Option<String> {
    Some(timeline_key(at, id.strip_prefix(KEYED_ID_PREFIX)?.parse().ok()?))
}

pub(super) fn key_of(id: &RecordId, record: &dyn AnyRecord) -> Option<String> {
    key_of_row(record.timeline_at()?, id.as_str())
}

/// The keys between which lie those from `since` and before `until`.
pub(super) fn bounds(since: Option<Time>, until: Option<Time>) -> (String, String) {
    let earlier = Time::from_millis(since.map_or(-HORIZON, |since| since.millis() - 1));
    let until = until.unwrap_or(Time::from_millis(HORIZON));
    (timeline_key(until, Uuid::nil()), timeline_key(earlier, Uuid::max()))
}

impl Tx<'_> {
    /// The first records of some lists together, each with the cursor that goes on after it. A list
    /// is an id prefix, or `None` for the book's timeline. No commit checks what this gives.
    pub(crate) fn newest_first(
        &mut self,
        lists: &[Option<String>],
        (since, until): (Option<Time>, Option<Time>),
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, RecordId)>> {
        if after.is_some_and(|after| read_timeline_key(after).is_none()) {
            return Err(invalid("after", "must be the `next` of a page of this list").into());
        }
        let (start, end) = bounds(since, until);
        let start = after.map_or(&*start, |after| (&**after).max(&*start));
        let pages = self.each(lists.iter().filter(|_| *start < *end), |tx, list| {
            let table = if list.is_some() { Table::Records } else { Table::Timeline };
            let prefix = list.as_deref().unwrap_or_default();
            let [after, before] = [start, &end].map(|key| [prefix, key].concat());
            let found = tx.keys(None, KeyRange { table, after, before, limit })?;
            Ok(Vec::from_iter(found.into_iter().map(|(key, _)| Cursor::from(&key[prefix.len()..]))))
        })?;
        let mut keys = pages.concat();
        keys.sort_unstable();
        let found = keys.into_iter().take(limit);
        Ok(found.filter_map(|key| read_timeline_key(&key).map(|(_, id)| (key, id))).collect())
    }
}
