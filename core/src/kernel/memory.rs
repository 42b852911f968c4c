//! A book's state in one process: what is committed, and on top of it what can still be undone.

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use super::cache::Cache;
use super::deadlines::{Settling, places, read_place};
use super::log::{Commit, LoggedEvent, MemoryLog, Redactions, commit_id};
use super::rows::{Row, RowCache};
use super::{Derivations, JITTER_MS, RecordId, Redaction, Registry};
use crate::value::Time;
use crate::wire::BookName;

/// With a book's first name, this gives the namespace of its ids.
const HOLDBOOK: Uuid = Uuid::from_u128(0x686f6c64_626f_5f6b_8000_000000000001);

/// What never changes about a book, even when it is imported under another name.
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    /// The name that it was first given.
    pub origin: BookName,
    /// Where the counters of its scopes start: its last position in format 1, or 0.
    pub base: i64,
}

/// Where the rest of the book is.
pub(crate) enum Backing {
    /// Every record is in memory, and so is the log.
    InMemory(MemoryLog),
    Database(Box<Cache>),
}

pub(crate) struct Memory {
    pub registry: &'static Registry,
    pub identity: Identity,
    pub namespace: Uuid,
    pub now: Time,
    pub read_only: bool,
    pub in_callers_transaction: bool,
    /// Whether due deadlines are being left alone for a moment, because one was locked.
    pub share_paused: bool,
    pub rows: RowCache,
    pub backing: Backing,
    pub settling: Settling,
    pub call: CallState,
    draft: Draft,
}

/// What the engine and the call that it is running tell each other.
#[derive(Default)]
pub(crate) struct CallState {
    /// Whether the draft held anything when the call began.
    pub after_changes: bool,
    /// Whether that is so and the call is a read.
    pub reads_after_changes: bool,
    /// Set by a call that cannot run until that earlier draft is committed.
    pub needs_commit: bool,
}

/// What has changed since the last commit, beside the rows.
#[derive(Default)]
struct Draft {
    events: Vec<LoggedEvent>,
    /// Earlier commits that hold text to be removed, with the record that has it.
    redactions: Vec<(i64, RecordId, Arc<Redaction>)>,
    positions: i64,
}

/// A point in the draft to come back to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Savepoint {
    pub changes: usize,
    events: usize,
    redactions: usize,
    positions: i64,
}

impl Memory {
    pub(crate) fn in_memory(registry: &'static Registry, identity: Identity) -> Self {
        Self::new(registry, identity, Backing::InMemory(MemoryLog::default()))
    }

    pub(crate) fn cache_of(registry: &'static Registry, identity: Identity) -> Self {
        Self::new(registry, identity, Backing::Database(Box::default()))
    }

    fn new(registry: &'static Registry, identity: Identity, backing: Backing) -> Self {
        Self {
            registry,
            namespace: Uuid::new_v5(&HOLDBOOK, identity.origin.as_bytes()),
            identity,
            now: Time::default(),
            read_only: false,
            in_callers_transaction: false,
            share_paused: false,
            rows: RowCache::new(matches!(backing, Backing::InMemory(_))),
            backing,
            settling: Settling::default(),
            call: CallState::default(),
            draft: Draft::default(),
        }
    }

    pub(crate) fn set_time(&mut self, now: Time) {
        if !(0..=JITTER_MS).contains(&(self.now.millis() - now.millis())) {
            self.now = now;
        }
    }

    pub(crate) fn emit(&mut self, event: impl FnOnce(i64) -> LoggedEvent) {
        self.draft.positions += 1;
        self.draft.events.push(event(self.draft.positions));
    }

    pub(crate) fn redact_log(&mut self, commit: i64, id: RecordId, redaction: Arc<Redaction>) {
        self.draft.redactions.push((commit, id, redaction));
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

    pub(crate) fn changes(&self) -> usize {
        self.rows.changes()
    }

    /// The draft as a commit without a position. `None` if nothing has changed. `salt` goes into
    /// its [id](commit_id).
    pub(crate) fn draft_as_commit(&self, salt: u64) -> Option<Commit> {
        let size = self.draft.positions;
        if size == 0 {
            return None;
        }
        let logged = || self.rows.dirty_rows().filter(|(.., row)| !row.record.is_implied());
        let id = commit_id(self.now, salt, logged().map(|(id, _, row)| (id, row)));
        let events = self.draft.events.iter().map(|event| LoggedEvent {
            position: event.position - size,
            at: event.at.filter(|at| *at != self.now),
            ..event.clone()
        });
        let rows = logged().map(|(.., row)| row.clone()).collect();
        Some(Commit { id, seq: 0, size, at: self.now, rows, events: events.collect() })
    }

    /// The records to redact in each earlier commit.
    pub(crate) fn redactions(&self) -> BTreeMap<i64, Redactions> {
        let mut commits = BTreeMap::<_, Redactions>::new();
        for (commit, id, redaction) in &self.draft.redactions {
            commits
                .entry(*commit)
                .or_default()
                .entry(id.clone())
                .or_default()
                .push(redaction.clone());
        }
        commits
    }

    /// The places that the draft gives to a record, or frees.
    pub(crate) fn listing_changes(&self) -> BTreeMap<String, Option<RecordId>> {
        let mut before = BTreeMap::new();
        let mut changes = BTreeMap::new();
        for (id, old, new) in self.rows.dirty_rows() {
            let old = old.map(|old| places(id, &*old.record)).unwrap_or_default();
            before.extend(old.into_iter().map(|place| (place, id)));
            let new = places(id, &*new.record).into_iter();
            changes.extend(new.map(|place| (place, Some(id.clone()))));
        }
        for (place, id) in before {
            match changes.get(&place) {
                Some(new) if new.as_ref() == Some(id) => drop(changes.remove(&place)),
                Some(_) => {}
                None => drop(changes.insert(place, None)),
            }
        }
        changes
    }

    /// Makes the draft of a book in memory final.
    pub(crate) fn commit_in_memory(&mut self) {
        let Backing::InMemory(log) = &self.backing else { return };
        let mut commits = (0..).map_while(|salt| self.draft_as_commit(salt));
        let Some(commit) = commits.find(|commit| !log.has(commit.id)) else { return };
        let redactions = self.redactions();
        self.end_draft(commit.id, &[]);
        if let Backing::InMemory(log) = &mut self.backing {
            redactions.iter().for_each(|(commit, ids)| log.redact(*commit, ids));
            let seq = log.head().seq + commit.size;
            log.push(commit.numbered(seq));
        }
    }

    /// Makes the draft final, once the database has it as the commit `id`. If that took several rows
    /// of the log, `versions` has the one of each logged record.
    pub(crate) fn commit_to_cache(
        &mut self,
        (id, versions): (i64, &[i64]),
        listings: &BTreeMap<String, Option<RecordId>>,
    ) {
        if let Backing::Database(cache) = &mut self.backing
            && !listings.is_empty()
        {
            for (id, ..) in self.rows.dirty_rows() {
                let Some(scope) =
                    cache.scopes.get_mut(id).filter(|scope| scope.listings.size() > 0)
                else {
                    continue;
                };
                listings.iter().for_each(|(place, id)| scope.listings.update(place, id.as_ref()));
                cache.listings_added += listings.len();
            }
            let added = listings.iter().filter(|(_, id)| id.is_some());
            for (scope, deadline) in added.filter_map(|(place, _)| read_place(place)) {
                let scope = cache.scopes.get_mut(scope);
                if let Some(first) = scope.and_then(|scope| scope.first_deadline.as_mut()) {
                    *first = Some(first.map_or(deadline, |first| first.min(deadline)));
                }
            }
        }
        self.end_draft(id, versions);
    }

    fn end_draft(&mut self, commit: i64, versions: &[i64]) {
        self.draft.events.clear();
        self.draft.redactions.clear();
        self.draft.positions = 0;
        self.rows.commit(commit, versions);
    }

    /// Takes an imported commit into a book in memory. There must be no draft.
    pub(crate) fn apply(&mut self, commit: Commit) {
        for row in commit.all_rows() {
            self.rows.load(row.record.record_id(), Row { version: commit.id, ..row });
        }
        self.now = commit.at;
        if let Backing::InMemory(log) = &mut self.backing {
            log.push(commit);
        }
    }

    /// Makes the derived records of a book in memory, once it has all its imported commits.
    pub(crate) fn derive(&mut self, derivations: &mut Derivations) {
        for record in derivations {
            self.rows.load(record.record_id(), Row { record, fingerprint: None, version: 0 });
        }
    }

    pub(crate) fn cache(&mut self) -> Option<&mut Cache> {
        match &mut self.backing {
            Backing::InMemory(_) => None,
            Backing::Database(cache) => Some(cache),
        }
    }

    /// Forgets what was fetched for the last calls, and keeps at most `capacity` records, and as
    /// many listings. There must be no draft.
    pub(crate) fn evict(&mut self, capacity: usize) {
        let Backing::Database(cache) = &mut self.backing else { return };
        for absent in std::mem::take(&mut cache.loaded).absent {
            if !self.rows.has(&absent) {
                cache.scopes.remove(&absent);
            }
        }
        cache.reads = Default::default();
        if self.rows.evict(capacity) || cache.listings_added > capacity {
            cache.listings_added = 0;
            cache.scopes.retain(|id, _| id.as_str().is_empty() || self.rows.has(id));
            cache.scopes.values_mut().for_each(|scope| scope.listings = Default::default());
        }
    }
}
