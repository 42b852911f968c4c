//! Commits of tens of thousands of records, for a load.
//!
//! One large commit writes each account and each page of an index once, where many small ones would
//! write them again and again. But history, events and redaction read a row of the log whole. So such
//! a commit takes several rows, each a commit of its own to every reader, in one transaction.

use super::durable::{Awaited, Engine};
use super::protocol::Parts;
use crate::kernel::log::{Change, Commit, LogRow, LoggedEvent};
use crate::kernel::memory::Memory;

/// A row of the log takes no further record past this. It is about what a full batch of calls writes.
const ROW_BYTES: usize = 256 << 10;
/// A bulk commit takes seconds, and a fetch between two would keep the second from being prepared
/// while the first is stored. A call that depends on a deadline still finds it through its scope.
const TRUSTED_MS: i64 = 60_000;

impl<Reply: 'static> Engine<Reply> {
    /// From now on, commits come in [`Parts`], and add what their new records imply if a call has left
    /// that out. No call settles a share of the book's deadlines or numbers the log.
    pub(crate) fn work_in_bulk(&mut self) {
        self.bulk = true;
    }

    /// For how long something that was fetched is trusted, where any other engine takes `usual_ms`.
    pub(super) fn trusted_ms(&self, usual_ms: i64) -> i64 {
        if self.bulk { TRUSTED_MS } else { usual_ms }
    }

    pub(crate) fn is_storing_parts(&self) -> bool {
        matches!(&self.run.awaited, Some(Awaited::Commit(commit)) if commit.versions.is_some())
    }
}

/// The first row of the log, the rest of the commit, and the version of each of the commit's rows.
/// `None` for a commit without events, which has posted nothing.
pub(super) fn split(memory: &Memory, commit: &Commit) -> Option<(LogRow, Parts, Vec<i64>)> {
    if commit.events.is_empty() {
        return None;
    }
    let (mut parts, mut versions) = (Parts::default(), Vec::with_capacity(commit.rows.len()));
    let (mut groups, mut bytes) = (Vec::<Vec<Change>>::new(), ROW_BYTES);
    for row in &commit.rows {
        if bytes >= ROW_BYTES {
            groups.push(Vec::new());
            bytes = 0;
        }
        let (change, version) = (Change::of(row), commit.id ^ (groups.len() as i64 - 1));
        let records = if row.is_stored() { &mut parts.updates } else { &mut parts.inserts };
        records.push(version, row.record.kind(), &change);
        versions.push(version);
        bytes += change.id.as_str().len() + change.body.len();
        groups.last_mut()?.push(change);
    }

    let mut events = commit.events.chunks(commit.events.len().div_ceil(groups.len()).max(1));
    for (index, changes) in (0..).zip(groups) {
        let own = events.next().unwrap_or_default();
        let size = own.len().max(1) as i64;
        let events = (1 - size..)
            .zip(own)
            .map(|(position, event)| LoggedEvent { position, ..event.clone() });
        let (id, at) = (commit.id ^ index, commit.at);
        let part = Commit { id, seq: 0, size, at, rows: Vec::new(), events: events.collect() };
        parts.log.push(part.encode_with(&changes));
    }
    for (.., row) in memory.rows.dirty_rows().filter(|(.., row)| row.record.is_implied()) {
        let records = if row.is_stored() { &mut parts.updates } else { &mut parts.inserts };
        records.push_implied(commit.id, &*row.record);
    }
    for row in commit.rows.iter().filter(|row| !row.is_stored()) {
        let implied = row.record.implied();
        if implied.first().is_some_and(|first| !memory.rows.has(&first.record_id())) {
            implied.iter().for_each(|record| parts.inserts.push_implied(commit.id, &**record));
        }
    }
    parts.inserts.sort_by_id();
    parts.updates.sort_by_id();
    Some((parts.log.remove(0), parts, versions))
}
