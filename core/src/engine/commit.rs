//! Making the draft into a commit, and what follows when the database takes it or does not.

use std::collections::BTreeMap;

use super::bulk;
use super::durable::{Answer, Awaited, Engine, Progress};
use super::protocol::{Check, Isolation, LockMode, Request, StoredRecord, Write};
use crate::kernel::cache::Reads;
use crate::kernel::listing::kind_listing;
use crate::kernel::log::{Change, Commit, LogQuery, LogRow};
use crate::kernel::memory::Memory;
use crate::kernel::rows::ABSENT;
use crate::kernel::{RecordId, StorageError};

/// A writer numbers the log about once in this many positions, so that what a reader has to number
/// stays small. The commit's id decides, so short-lived processes do their part too.
const NUMBER_EVERY: i64 = 1024;

/// A commit that is out.
pub(super) struct PendingCommit<Reply> {
    pub row: LogRow,
    pub answers: Vec<Answer<Reply>>,
    /// Whether its reads had just been fetched, so that a conflict means a race and not an old cache.
    pub confirmed: bool,
    /// If it is in parts, the version of each record that it logs.
    pub versions: Option<Vec<i64>>,
    listings: BTreeMap<String, Option<RecordId>>,
    new_kinds: Vec<&'static str>,
}

impl<Reply: 'static> Engine<Reply> {
    pub(super) fn commit(
        &mut self,
        reads: &Reads,
        answers: Vec<Answer<Reply>>,
        confirmed: bool,
    ) -> Progress {
        let Some(memory) = &mut self.memory else { return Ok(None) };
        let Some(commit) = memory.draft_as_commit(self.run.salt) else { return Ok(None) };
        let (row, [inserts, updates], parts, versions) =
            match self.bulk.then(|| bulk::split(memory, &commit)).flatten() {
                Some((row, parts, versions)) => {
                    (row, Default::default(), Some(parts), Some(versions))
                }
                None => {
                    let changes = commit.changes();
                    (commit.encode_with(&changes), records(memory, &commit, changes), None, None)
                }
            };
        if row.records.len() + row.events.len() > self.settings.max_commit_bytes
            && self.run.max_changes > 1
        {
            self.run.max_changes = self.run.max_changes.min(memory.changes()).div_ceil(2);
            return Ok(None);
        }

        let mut new_kinds = Vec::from_iter(commit.rows.iter().map(|row| row.record.kind()));
        new_kinds.retain(|kind| !self.kinds.contains(kind));
        new_kinds.sort_unstable();
        new_kinds.dedup();
        let listings = memory.listing_changes();
        let mut listed = Vec::from_iter(new_kinds.iter().map(|kind| kind_listing(kind, row.id)));
        let mut unlisted = Vec::new();
        for (place, id) in &listings {
            match id {
                Some(id) => listed.push((place.clone(), id.to_string())),
                None => unlisted.push(place.clone()),
            }
        }
        let is_inserted = |id: &RecordId| {
            memory.rows.is_drafted(id) && memory.rows.get(id).is_some_and(|row| !row.is_stored())
        };
        let checked = reads.ids.iter().filter(|id| parts.is_none() || !is_inserted(id));
        let write = Box::new(Write {
            origin: memory.identity.origin.clone(),
            log: row.clone(),
            checks: checked.map(|id| check(memory, id)).collect(),
            inserts,
            updates,
            listed,
            unlisted,
            redacted: redacted_commits(memory)?,
            parts,
        });
        self.run.recovery.conflicted.clone_from(&reads.ids);
        self.run.salt = self.run.salt.wrapping_add(self.settings.database_clock.into());
        let in_transaction = self.run.isolation == Isolation::Locking;
        self.run.end_transaction();
        let pending = PendingCommit { row, answers, confirmed, versions, listings, new_kinds };
        self.ask(Awaited::Commit(pending), Request::Commit { write, in_transaction })
    }

    pub(super) fn take_committed(&mut self, commit: PendingCommit<Reply>) -> Progress {
        let PendingCommit { row, answers, versions, listings, new_kinds, .. } = commit;
        if let Some(memory) = &mut self.memory {
            memory.commit_to_cache((row.id, &versions.unwrap_or_default()), &listings);
            if self.bulk {
                memory.rows.evict_seldom_read();
            }
        }
        self.kinds.extend(new_kinds);
        self.run.number_afterwards |=
            !self.settings.embedded && !self.bulk && row.id % NUMBER_EVERY < row.size;
        self.run.must_lock = false;
        self.share.committed();
        self.run.recovery.committed(self.now);
        self.deliver(answers);
        Ok(None)
    }
}

/// The records that a commit inserts, and those that it replaces.
fn records(memory: &Memory, commit: &Commit, changes: Vec<Change>) -> [Vec<StoredRecord>; 2] {
    let dirty = memory.rows.dirty_rows().map(|(.., row)| row);
    let implied = dirty.filter(|row| row.record.is_implied());
    let implied = implied.map(|row| (row.is_stored(), Change::of(row)));
    let mut lists = [Vec::new(), Vec::new()];
    for (stored, change) in
        commit.rows.iter().map(|row| row.is_stored()).zip(changes).chain(implied)
    {
        lists[usize::from(stored)].push(StoredRecord::from(change));
    }
    // Two commits that insert the same ids then wait in one order, and cannot deadlock.
    for records in &mut lists {
        records.sort_unstable_by(|one, other| one.id.cmp(&other.id));
    }
    lists
}

fn check(memory: &Memory, id: &RecordId) -> Check {
    let row = memory.rows.get(id);
    let lock = match row {
        _ if memory.rows.is_drafted(id) => LockMode::Exclusive,
        Some(row) if row.record.is_immutable() => LockMode::None,
        _ => LockMode::Shared,
    };
    let version = row.map_or(ABSENT, |row| row.version);
    let gate = version != ABSENT && memory.registry.is_gate(id.as_str());
    Check { id: id.to_string(), version, lock, gate }
}

/// The earlier commits that hold text which the draft removes, as they are without it.
fn redacted_commits(memory: &mut Memory) -> Result<Vec<(i64, String)>, StorageError> {
    let registry = memory.registry;
    let redacted = memory.redactions().into_iter().map(|(id, records)| {
        let row =
            memory.cache().and_then(|cache| cache.loaded.log.get(&LogQuery::Commit(id))?.first());
        let missing = || StorageError::damaged(format_args!("commit {id}"), "it is missing");
        let mut commit = row.ok_or_else(missing)?.decode(registry)?;
        commit.redact(&records);
        Ok((id, commit.encode().records))
    });
    redacted.collect()
}
