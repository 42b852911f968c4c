//! What a process remembers of a book in a database, and what its calls have relied on.
//!
//! Any of it may be stale. Calls run on it all the same, and the engine has the database confirm
//! what they read before it gives an answer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use super::RecordId;
use super::log::{LogQuery, LogRow};
use crate::value::Time;

/// Which sorted table a [`KeyRange`] is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    /// The records, by id.
    Records,
    /// The listings and deadlines of live records, by place.
    Listings,
    /// The records that have a time, by that and their id, newest first.
    Timeline,
}

/// The first `limit` rows whose keys lie strictly between two others.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyRange {
    /// The table.
    pub table: Table,
    /// The lower bound.
    pub after: String,
    /// The upper bound.
    pub before: String,
    /// The most rows.
    pub limit: usize,
}

/// The end of the log.
#[derive(Debug, Clone, Copy, Default)]
pub struct Head {
    /// The last position that has been given to a commit, or 0.
    pub seq: i64,
    /// The time of the last commit, whether it has a position or not.
    pub at: Time,
    /// The tickets of the first and the last commit that have no position yet.
    pub unnumbered: Option<(i64, i64)>,
}

#[derive(Default)]
pub(crate) struct Cache {
    /// What is known of each scope, as of the version of its row that is in memory.
    pub scopes: BTreeMap<RecordId, CachedScope>,
    /// No less than the size of all their listings.
    pub listings_added: usize,
    pub loaded: Loaded,
    pub reads: Reads,
}

#[derive(Default)]
pub(crate) struct CachedScope {
    /// No deadline of the scope is earlier. `None` until it has been fetched.
    pub first_deadline: Option<Option<Time>>,
    pub listings: CachedRanges,
}

/// What has been fetched for the calls at hand, and is forgotten afterwards.
#[derive(Default)]
pub(crate) struct Loaded {
    pub absent: BTreeSet<RecordId>,
    /// The ids that memory has as one snapshot of the database had them, whether present or absent.
    pub confirmed: BTreeSet<RecordId>,
    /// The ranges without a scope. Nothing says when they change, so every new snapshot has them
    /// fetched again.
    pub unscoped: BTreeSet<KeyRange>,
    /// Their rows, by [`Table`].
    pub ranges: [CachedRanges; 3],
    pub log: BTreeMap<LogQuery, Arc<[LogRow]>>,
    pub head: Option<Head>,
    /// Whether every commit from before the calls began has its position, or never will get it
    /// from this handle.
    pub numbered: bool,
}

/// What one run of the calls has read, and what it lacked.
#[derive(Default)]
pub(crate) struct Reads {
    pub ids: BTreeSet<RecordId>,
    /// The ids of keys that are not in memory, and so were taken to be new.
    pub assumed_absent: BTreeSet<RecordId>,
    /// Whether a range without a scope was read.
    pub unscoped: bool,
    pub missing_ranges: BTreeSet<(Option<RecordId>, KeyRange)>,
    pub missing_log: BTreeSet<LogQuery>,
    pub missing_head: bool,
    pub needs_numbering: bool,
}

/// Some stretches of a sorted table, each of them whole.
#[derive(Default)]
pub(crate) struct CachedRanges {
    /// For each stretch, the key after which it starts and the key before which it ends.
    stretches: BTreeMap<String, String>,
    rows: BTreeMap<String, RecordId>,
}

impl CachedRanges {
    /// Takes in what the database gave for `range`, in any order.
    pub(crate) fn add(&mut self, range: &KeyRange, rows: Vec<(String, RecordId)>) {
        let last = rows.iter().map(|(key, _)| key).max().filter(|_| rows.len() >= range.limit);
        let mut end = last.map_or_else(|| range.before.clone(), |last| format!("{last}\0"));
        let mut start = range.after.clone();
        while let Some((earlier, its_end)) = self.last_starting_before(&end)
            && its_end > start
        {
            self.stretches.remove(&earlier);
            (start, end) = (start.min(earlier), end.max(its_end));
        }
        self.stretches.insert(start, end);
        self.rows.extend(rows);
    }

    fn last_starting_before(&self, key: &str) -> Option<(String, String)> {
        let stretch = self.stretches.range::<str, _>((Unbounded, Excluded(key))).next_back();
        stretch.map(|(start, end)| (start.clone(), end.clone()))
    }

    /// The key before which every row past `after` is known.
    pub(crate) fn known_until<'a>(&'a self, after: &'a str) -> &'a str {
        let stretch = self.stretches.range::<str, _>((Unbounded, Included(after))).next_back();
        stretch.map_or(after, |(_, end)| after.max(end))
    }

    pub(crate) fn after(&self, key: &str) -> impl Iterator<Item = (&String, &RecordId)> {
        self.rows.range::<str, _>((Excluded(key), Unbounded))
    }

    /// Follows a change that this process has committed.
    pub(crate) fn update(&mut self, key: &str, id: Option<&RecordId>) {
        let mut stretches = self.stretches.range::<str, _>((Unbounded, Excluded(key)));
        if stretches.next_back().is_some_and(|(_, end)| key < end.as_str()) {
            match id {
                Some(id) => self.rows.insert(key.into(), id.clone()),
                None => self.rows.remove(key),
            };
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.stretches.len() + self.rows.len()
    }
}
