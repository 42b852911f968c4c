//! Lists come a page at a time.

use serde::Serialize;

use super::cache::Cache;
use super::log::LogQuery;
use super::{Outcome, Tx};
use crate::wire::{Cursor, Invalid, MAX_ITEMS, invalid};

/// A page takes no further item once its JSON is this long.
pub(super) const MAX_PAGE_BYTES: usize = 16 << 20;

/// One page of a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "manifest", derive(schemars::JsonSchema), schemars(rename = "{T}Page"))]
#[non_exhaustive]
pub struct Page<T, Next = Cursor> {
    /// The page's items, in the list's order.
    pub items: Vec<T>,
    /// Pass it as `after` to get the next page. There is none on the last page.
    pub next: Option<Next>,
}

/// How many items a caller asked for.
#[derive(Clone, Copy)]
pub(crate) struct Limit(usize);

impl Limit {
    /// 100 unless given.
    pub(crate) fn new(given: Option<i64>) -> Result<Self, Invalid> {
        let limit = usize::try_from(given.unwrap_or(100)).ok();
        let limit = limit.filter(|limit| (1..=MAX_ITEMS).contains(limit));
        limit.map(Self).ok_or_else(|| invalid("limit", "must be 1 to 1000"))
    }

    pub(crate) fn items(self) -> usize {
        self.0
    }

    /// How many to look for: one more than fits, which tells whether there is a next page.
    pub(crate) fn probe(self) -> usize {
        self.0 + 1
    }

    /// The page for what was found, with each item made by `item`. It ends early once it has
    /// [`MAX_PAGE_BYTES`].
    pub(crate) fn page<Found, T: Serialize, Next: Clone>(
        self,
        tx: &mut Tx,
        mut found: Vec<(Next, Found)>,
        mut item: impl FnMut(&mut Tx, Found) -> Outcome<T>,
    ) -> Outcome<Page<T, Next>> {
        let more = found.len() > self.0;
        found.truncate(self.0);
        let (mut size, mut last) = (JsonSize::default(), None);
        let items = tx.each(found, |tx, (cursor, found)| {
            if size.bytes >= MAX_PAGE_BYTES {
                return Ok(None);
            }
            let item = item(tx, found)?;
            size.add(&item);
            last = Some(cursor);
            Ok(Some(item))
        })?;
        let next = last.filter(|_| more || items.last().is_some_and(Option::is_none));
        Ok(Page { items: items.into_iter().flatten().collect(), next })
    }
}

/// Adds up how long some values are as JSON.
#[derive(Default)]
pub(crate) struct JsonSize {
    pub bytes: usize,
    buffer: Vec<u8>,
}

impl JsonSize {
    pub(crate) fn add(&mut self, value: &impl Serialize) {
        self.buffer.clear();
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.buffer, value);
        self.bytes += self.buffer.len();
    }
}

impl Tx<'_> {
    /// Rises with every row that the calls so far have read, or have asked to be loaded. It is 0
    /// for a book in memory.
    pub(crate) fn rows_asked(&mut self) -> usize {
        let Some(Cache { reads, .. }) = self.memory.cache() else { return 0 };
        let commits = reads.missing_log.iter().map(|query| match query {
            LogQuery::Numbered { length, .. } => usize::try_from(*length).unwrap_or(1),
            LogQuery::Commit(_) | LogQuery::Unnumbered { .. } | LogQuery::Provisional => 1,
        });
        let listed = reads.missing_ranges.iter().map(|(_, range)| range.limit);
        listed.chain(commits).fold(reads.ids.len(), usize::saturating_add)
    }
}
