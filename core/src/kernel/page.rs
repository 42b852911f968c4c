//! Lists come a page at a time.

use serde::Serialize;

use super::{Outcome, Tx};
use crate::wire::{Cursor, Invalid, MAX_ITEMS, invalid};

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

    /// How many to look for: one more than fits, which tells whether there is a next page.
    pub(crate) fn probe(self) -> usize {
        self.0 + 1
    }

    /// The page for what was found, with each item made by `item`.
    pub(crate) fn page<Found, T, Next: Clone>(
        self,
        tx: &mut Tx,
        mut found: Vec<(Next, Found)>,
        mut item: impl FnMut(&mut Tx, Found) -> Outcome<T>,
    ) -> Outcome<Page<T, Next>> {
        let next = (found.len() > self.0).then(|| found[self.0 - 1].0.clone());
        found.truncate(self.0);
        Ok(Page { items: tx.each(found, |tx, (_, found)| item(tx, found))?, next })
    }
}
