//! Where the rest of the book is: all in memory, or in a database from which parts are loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::RecordId;
use super::log::{Commit, LogRow};

pub(crate) enum Backing {
    /// Every record is in memory, and so is the log.
    InMemory(Vec<Commit>),
    Database(LoadedSet),
}

/// The first `limit` records whose ids lie strictly between two others.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct IdRange {
    pub after: String,
    pub before: String,
    pub limit: usize,
}

/// The commits after `after`, up to the first at or past `after + length`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LogRange {
    pub after: i64,
    pub length: i64,
    /// Leaves out the records, and the commits that have no events.
    pub events_only: bool,
}

impl LogRange {
    pub(crate) fn of_commit(seq: i64) -> Self {
        Self { after: seq - 1, length: 1, events_only: false }
    }

    pub(crate) fn cut_from(self, log: &[Commit]) -> Vec<LogRow> {
        let later = &log[log.partition_point(|commit| commit.seq <= self.after)..];
        let mut rows = Vec::new();
        for commit in later.iter().filter(|commit| !(self.events_only && commit.events.is_empty()))
        {
            rows.push(if self.events_only { commit.encode_with(&[]) } else { commit.encode() });
            if commit.seq >= self.after + self.length {
                break;
            }
        }
        rows
    }
}

/// What commands asked for and memory could not answer.
#[derive(Default)]
pub(crate) struct PendingLoads {
    pub ids: BTreeSet<RecordId>,
    /// The ids of keys, which are assumed to be new until the database has been asked.
    pub assumed_absent: BTreeSet<RecordId>,
    pub id_ranges: BTreeSet<IdRange>,
    pub log_ranges: BTreeSet<LogRange>,
}

/// What has been fetched for the current commands, including ids that were found absent. It stays
/// valid until the next eviction, because catching up loads every changed record and none is ever
/// deleted.
#[derive(Default)]
pub(crate) struct LoadedSet {
    pub ids: BTreeSet<RecordId>,
    pub id_ranges: BTreeSet<IdRange>,
    pub log_ranges: BTreeMap<LogRange, Arc<[LogRow]>>,
    pub wanted: PendingLoads,
}
