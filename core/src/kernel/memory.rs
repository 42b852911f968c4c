//! A book's state in one process: what is committed, and on top of it what can still be undone.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::backing::{Backing, LoadedSet, PendingLoads};
use super::log::{Commit, LogRow, LoggedEvent};
use super::rows::{Row, RowCache};
use super::{RecordId, Registry, StorageError};
use crate::value::Time;
use crate::wire::BookName;

/// With a book's first name, this gives the namespace of its ids.
const HOLDBOOK: Uuid = Uuid::from_u128(0x686f6c64_626f_5f6b_8000_000000000001);

pub(crate) struct Memory {
    pub registry: &'static Registry,
    /// The name that the book was first given. An import under another name keeps it.
    pub origin: BookName,
    pub namespace: Uuid,
    /// The position and the time of the last commit.
    pub seq: i64,
    pub at: Time,
    /// The latest time any call has seen, committed or not.
    pub now: Time,
    pub read_only: bool,
    pub rows: RowCache,
    pub backing: Backing,
    draft: Draft,
}

/// What has changed since the last commit, beside the rows.
#[derive(Default)]
struct Draft {
    events: Vec<LoggedEvent>,
    /// Earlier commits that hold text to be removed, with the record that has it.
    redactions: Vec<(i64, RecordId)>,
    positions: i64,
}

/// A point in the draft to come back to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Savepoint {
    changes: usize,
    events: usize,
    redactions: usize,
    positions: i64,
}

impl Memory {
    pub(crate) fn in_memory(registry: &'static Registry, origin: BookName) -> Self {
        Self::new(registry, origin, Backing::InMemory(Vec::new()))
    }

    pub(crate) fn cache_of(
        registry: &'static Registry,
        origin: BookName,
        seq: i64,
        at: Time,
    ) -> Self {
        Self {
            seq,
            at,
            now: at,
            ..Self::new(registry, origin, Backing::Database(LoadedSet::default()))
        }
    }

    fn new(registry: &'static Registry, origin: BookName, backing: Backing) -> Self {
        Self {
            registry,
            namespace: Uuid::new_v5(&HOLDBOOK, origin.as_bytes()),
            origin,
            seq: 0,
            at: Time::default(),
            now: Time::default(),
            read_only: false,
            rows: RowCache::default(),
            backing,
            draft: Draft::default(),
        }
    }

    pub(crate) fn position(&self) -> i64 {
        self.seq + self.draft.positions
    }

    pub(crate) fn emit(&mut self, event: impl FnOnce(i64) -> LoggedEvent) {
        self.draft.positions += 1;
        self.draft.events.push(event(self.position()));
    }

    pub(crate) fn redact_log(&mut self, seq: i64, id: RecordId) {
        self.draft.redactions.push((seq, id));
    }

    /// Ends a command or an expiry. If it changed something and emitted no event, it still takes
    /// one position.
    pub(crate) fn end_step(&mut self, start: Savepoint) {
        if self.draft.positions == start.positions && self.savepoint() != start {
            self.draft.positions += 1;
        }
    }

    pub(crate) fn savepoint(&self) -> Savepoint {
        Savepoint {
            changes: self.changes(),
            events: self.draft.events.len(),
            redactions: self.draft.redactions.len(),
            positions: self.draft.positions,
        }
    }

    pub(crate) fn undo(&mut self, savepoint: Savepoint) {
        self.rows.undo(savepoint.changes);
        self.draft.events.truncate(savepoint.events);
        self.draft.redactions.truncate(savepoint.redactions);
        self.draft.positions = savepoint.positions;
    }

    /// Drops a draft that a panic left behind.
    pub(crate) fn recover(&mut self) {
        if self.has_draft() {
            self.draft = Draft::default();
            self.rows.restore();
        }
    }

    pub(crate) fn has_draft(&self) -> bool {
        self.savepoint() != Savepoint::default()
    }

    pub(crate) fn drafted_events(&self) -> &[LoggedEvent] {
        &self.draft.events
    }

    pub(crate) fn changes(&self) -> usize {
        self.rows.changes()
    }

    /// The draft as a commit. `None` if nothing has changed.
    pub(crate) fn draft_as_commit(&self) -> Option<Commit> {
        if self.draft.positions == 0 {
            return None;
        }
        let rows = self.rows.dirty_rows().filter(|row| !row.record.is_implied()).cloned();
        let events = self.draft.events.iter().map(|event| LoggedEvent {
            at: event.at.filter(|at| *at != self.now),
            ..event.clone()
        });
        let seq = self.position();
        Some(Commit { seq, at: self.now, rows: rows.collect(), events: events.collect() })
    }

    /// The records to redact in each earlier commit.
    pub(crate) fn redactions(&self) -> BTreeMap<i64, BTreeSet<RecordId>> {
        let mut commits = BTreeMap::<_, BTreeSet<_>>::new();
        for (seq, id) in &self.draft.redactions {
            commits.entry(*seq).or_default().insert(id.clone());
        }
        commits
    }

    /// Makes the draft final. For a durable book, only once the database has it.
    pub(crate) fn commit(&mut self) {
        let Some(commit) = self.draft_as_commit() else { return };
        let redactions = self.redactions();
        self.draft.events.clear();
        self.draft.redactions.clear();
        (self.seq, self.at, self.draft.positions) = (commit.seq, commit.at, 0);
        self.rows.commit(commit.seq);
        if let Backing::InMemory(log) = &mut self.backing {
            for (seq, ids) in redactions {
                if let Ok(index) = log.binary_search_by_key(&seq, |earlier| earlier.seq) {
                    log[index].redact(&ids);
                }
            }
            log.push(commit);
        }
    }

    /// Takes in a commit made elsewhere. There must be no draft.
    pub(crate) fn apply(&mut self, commit: Commit) {
        for row in commit.all_rows() {
            let seq = if row.record.is_implied() { 0 } else { commit.seq };
            self.rows.load(row.record.record_id(), Row { seq, ..row });
        }
        (self.seq, self.at, self.now) = (commit.seq, commit.at, self.now.max(commit.at));
        if let Backing::InMemory(log) = &mut self.backing {
            log.push(commit);
        }
    }

    /// Applies another process's commit. Finished records that are not cached are skipped, unless
    /// anything has been looked up since the last eviction, because a cached absence could then go
    /// stale.
    pub(crate) fn catch_up(&mut self, row: &LogRow) -> Result<(), StorageError> {
        let all = self.loads().is_none_or(|loads| loads.ids.len() + loads.id_ranges.len() > 0);
        let changes = row.changes()?.into_iter();
        let needed = changes.filter(|change| all || change.live || self.rows.has(&change.id));
        let rows = needed.map(|change| change.decode(self.registry)).collect();
        self.apply(Commit { seq: row.seq, at: row.at, rows, events: Vec::new() });
        Ok(())
    }

    pub(crate) fn loads(&mut self) -> Option<&mut LoadedSet> {
        match &mut self.backing {
            Backing::InMemory(_) => None,
            Backing::Database(loads) => Some(loads),
        }
    }

    pub(crate) fn take_wanted(&mut self) -> PendingLoads {
        self.loads().map(|loads| std::mem::take(&mut loads.wanted)).unwrap_or_default()
    }

    /// Forgets what was looked up, and keeps at most `cache` finished records. There must be no
    /// draft.
    pub(crate) fn evict(&mut self, cache: usize) {
        if let Some(loads) = self.loads() {
            *loads = LoadedSet::default();
            self.rows.evict(cache);
        }
    }
}
