//! Asking for what calls have read or lack, and taking the answer into the cache.

use std::collections::BTreeSet;

use super::clock::Reading;
use super::durable::{Awaited, Engine, Progress};
use super::protocol::{BookRow, Fetch, Fetched, FetchedRecord, Isolation, Lock, LockMode, Request};
use crate::kernel::cache::{KeyRange, Reads};
use crate::kernel::deadlines::{WHOLE_BOOK, read_place};
use crate::kernel::export::{check_format, check_kind};
use crate::kernel::log::{BEFORE_TICKETS, LogQuery};
use crate::kernel::memory::Memory;
use crate::kernel::rows::{ABSENT, Row};
use crate::kernel::{Error, RecordId, RequestFingerprint, StorageError, redactions_scope};
use crate::value::Time;

/// After the cache was found stale, this many fetches must find it current before a commit is tried
/// without one.
const CONTENDED_FETCHES: u8 = 8;
/// For how many runs a record that was fought over is locked before it is read.
const HOT_RUNS: u8 = 64;

/// A fetch that is out.
pub(super) struct PendingFetch {
    /// Whether it reads a later snapshot than the fetch before.
    new_snapshot: bool,
    /// Whether it passes over locked rows.
    skips_locked: bool,
    reads: Reads,
    scopes: Vec<String>,
    ranges: Vec<(Option<RecordId>, KeyRange)>,
    log: Vec<LogQuery>,
    head: bool,
}

impl<Reply: 'static> Engine<Reply> {
    /// Discards the draft, and asks for all that `reads` names. With `lock` it locks the records
    /// first, waiting for them if that is true.
    pub(super) fn fetch(
        &mut self,
        isolation: Isolation,
        mut reads: Reads,
        lock: Option<bool>,
    ) -> Progress {
        let gate = reads.ids.iter().find(|id| self.registry.is_gate(id.as_str()));
        let gate = gate.filter(|id| !self.run.locked.contains(*id)).map(|id| {
            let written = self.memory.as_ref().is_some_and(|memory| memory.rows.is_drafted(id));
            (id.to_string(), if written { LockMode::Exclusive } else { LockMode::Shared })
        });
        self.discard_draft();
        let begin = isolation != self.run.isolation;
        let latest = self.settings.stale_reads && isolation == Isolation::Locking;
        if latest && begin {
            self.forget_scopes();
            self.run.doubted.clear();
        }
        // A caller's transaction may have no snapshot to give.
        let new_snapshot =
            begin || isolation != Isolation::Snapshot || self.settings.in_callers_transaction;
        let mut ranges = std::mem::take(&mut reads.missing_ranges);
        let mut cache = self.memory.as_mut().and_then(Memory::cache);
        if let Some(loaded) = cache.as_mut().map(|cache| &mut cache.loaded) {
            let unscoped = ranges.iter().filter(|(scope, _)| scope.is_none());
            loaded.unscoped.extend(unscoped.map(|(_, range)| range.clone()));
            if new_snapshot {
                ranges.extend(loaded.unscoped.iter().map(|range| (None, range.clone())));
            } else {
                reads.ids.retain(|id| {
                    !loaded.confirmed.contains(id) || self.registry.is_scope(id.as_str())
                });
            }
        }
        let knows_first = cache.is_some_and(|cache| cache.scopes.contains_key(WHOLE_BOOK));

        let row = |id| self.memory.as_ref().and_then(|memory| memory.rows.get(id));
        let version = |id| row(id).map_or(ABSENT, |row| row.version);
        let records = reads.ids.iter().map(|id| (id.to_string(), version(id))).collect();
        let lock = lock.map(|wait| {
            let unlocked = reads.ids.difference(&self.run.locked);
            let unlocked = unlocked.filter(|id| !(latest && reads.assumed_absent.contains(*id)));
            let mutable =
                unlocked.filter(|id| row(id).is_none_or(|row| !row.record.is_immutable()));
            let rows = mutable.filter(|id| !self.registry.is_gate(id.as_str()));
            Lock { gate, ids: rows.map(RecordId::to_string).collect(), wait }
        });
        let doubts = self.run.recovery.commits_in_doubt().map(LogQuery::Commit);
        let log = Vec::from_iter(reads.missing_log.iter().copied().chain(doubts));
        let read_only = self.settings.read_only;
        let head = read_only || reads.missing_head || reads.needs_numbering;

        let scopes = reads.ids.iter().map(RecordId::as_str);
        let scopes = scopes.filter(|id| self.registry.is_scope(id));
        let wants_first =
            !knows_first || !self.trusts_first_deadline() || !ranges.is_empty() || head;
        let scopes = scopes.chain(wants_first.then_some(WHOLE_BOOK)).map(String::from);
        let scopes = Vec::from_iter(scopes.filter(|_| !read_only && self.run.scan.is_none()));

        let asked = log.iter().map(|query| match query {
            LogQuery::Provisional => LogQuery::Unnumbered { after: BEFORE_TICKETS, limit: 1 << 28 },
            query => *query,
        });
        let spared = reads.assumed_absent.iter().filter(|_| !self.run.recovery.was_aborted());
        let fetch = Fetch {
            latest_except: latest.then(|| spared.map(RecordId::to_string).collect()),
            records,
            scopes: scopes.clone(),
            ranges: ranges.iter().map(|(_, range)| range.clone()).collect(),
            log: asked.collect(),
            head,
        };
        if begin && isolation == Isolation::Locking {
            self.run.moment = None;
        }
        self.run.isolation = isolation;
        self.run.fetches =
            if isolation == Isolation::Autocommit { self.run.fetches + 1 } else { 0 };
        let skips_locked = lock.as_ref().is_some_and(|lock| !lock.wait);
        let ranges = ranges.into_iter().collect();
        let pending = PendingFetch { new_snapshot, skips_locked, reads, scopes, ranges, log, head };
        self.ask(Awaited::Fetch(pending), Request::Fetch { isolation, begin, lock, fetch })
    }

    pub(super) fn take_fetched(&mut self, fetch: PendingFetch, mut fetched: Fetched) -> Progress {
        if !self.take_book_row(fetched.book.take())? {
            // The calls ran under another book's ids.
            return if self.run.isolation == Isolation::Autocommit {
                Ok(None)
            } else {
                self.rollback()
            };
        }
        if !fetched.torn {
            self.mend_tear();
        }
        (self.run.fetched, self.torn) = (true, fetched.torn);
        self.run.locked.extend(fetched.locked.drain(..).map(RecordId::from));
        self.take_records(&fetch, std::mem::take(&mut fetched.records));
        if fetch.scopes.last().is_some_and(|scope| scope == WHOLE_BOOK) {
            self.first_deadline_at = self.run.moment.unwrap_or_default();
        }
        let passed_over = match fetch.skips_locked {
            true => self.unlocked(&fetch.reads).cloned().collect(),
            false => BTreeSet::new(),
        };
        self.take_lists_and_log(fetch, fetched);
        if self.end_doubt()? {
            return Ok(None);
        }
        if passed_over.is_empty() { Ok(None) } else { self.take_busy_locks(passed_over) }
    }

    /// Returns whether it is the book that memory was of, if there was any.
    fn take_book_row(&mut self, row: Option<BookRow>) -> Result<bool, Error> {
        let name = &self.settings.name;
        let Some(BookRow { identity, format, kinds, now, .. }) = row else {
            self.memory = None;
            return Err(StorageError::BookNotFound { book: name.to_string() }.into());
        };
        check_format(name, format)?;
        let kinds = kinds.iter().map(|kind| check_kind(self.registry, name, kind));
        self.kinds = kinds.collect::<Result<_, _>>()?;
        if !self.settings.read_only {
            let reading = Reading { asked: self.run.asked_at, database: now, answered: self.now };
            self.run.moment = self.run.moment.or(self.clock.measure(reading)?);
        }
        let known = self.memory.as_ref().map(|memory| memory.identity == identity);
        if known != Some(true) {
            let memory = self.memory.insert(Memory::cache_of(self.registry, identity));
            memory.read_only = self.settings.read_only;
            memory.in_callers_transaction = self.settings.in_callers_transaction;
        }
        Ok(known != Some(false))
    }

    fn take_records(&mut self, fetch: &PendingFetch, records: Vec<FetchedRecord>) {
        let Some(memory) = &mut self.memory else { return };
        let (mut present, mut changed) = (BTreeSet::new(), Vec::new());
        let (mut current, mut stale) = (false, false);
        for FetchedRecord { version, record } in records {
            let id = RecordId::from(record.id);
            let cached = memory.rows.get(&id);
            if cached.is_some_and(|row| row.version == version) {
                current |= cached.is_some_and(|row| !row.record.is_immutable())
                    && !self.registry.is_gate(id.as_str());
            } else if record.body.is_empty() && present.contains(&id) {
                // Memory had this version. Rows come in any order, and a torn fetch has a newer one.
            } else {
                stale |= cached.is_some();
                let fingerprint = RequestFingerprint::stored(&record.fingerprint);
                let record = self.registry.decode(&id, &record.kind, &record.body);
                memory.rows.load(id.clone(), Row { record, fingerprint, version });
                changed.push(id.clone());
            }
            present.insert(id);
        }
        let absent = Vec::from_iter(fetch.reads.ids.difference(&present).cloned());
        for id in &absent {
            if memory.rows.forget(id) {
                changed.push(id.clone());
            }
        }

        let Some(cache) = memory.cache() else { return };
        for id in &changed {
            cache.scopes.remove(id);
            cache.loaded.absent.remove(id);
        }
        if changed.contains(redactions_scope().id()) {
            cache.loaded.log.clear();
        }
        if self.run.isolation == Isolation::Locking && self.run.must_lock {
            let raced = changed.iter().filter(|id| self.run.recovery.conflicted.contains(*id));
            self.hot.0.extend(raced.cloned());
            self.hot.1 = if self.hot.1 == 0 { HOT_RUNS } else { self.hot.1 };
        }
        if fetch.new_snapshot {
            cache.loaded.confirmed.clear();
        }
        cache.loaded.confirmed.extend(present.into_iter().chain(absent.iter().cloned()));
        cache.loaded.absent.extend(absent);
        self.contended =
            if stale { CONTENDED_FETCHES } else { self.contended.saturating_sub(current.into()) };
    }

    fn take_lists_and_log(&mut self, fetch: PendingFetch, fetched: Fetched) {
        let Some(cache) = self.memory.as_mut().and_then(Memory::cache) else { return };
        for scope in fetch.scopes {
            cache.scopes.entry(scope.into()).or_default().first_deadline = Some(None);
        }
        for (scope, time) in fetched.first_deadlines.iter().filter_map(|place| read_place(place)) {
            cache
                .scopes
                .get_mut(scope)
                .into_iter()
                .for_each(|s| s.first_deadline = Some(Some(time)));
        }

        for scope in &self.run.doubted {
            cache.scopes.entry(scope.clone()).or_default().first_deadline =
                Some(Some(Time::default()));
        }

        if fetch.new_snapshot {
            cache.loaded.ranges = Default::default();
        }
        for ((scope, range), rows) in fetch.ranges.into_iter().zip(fetched.ranges) {
            let cached = match scope {
                Some(scope) => {
                    cache.listings_added += rows.len() + 1;
                    &mut cache.scopes.entry(scope).or_default().listings
                }
                None => &mut cache.loaded.ranges[range.table as usize],
            };
            cached.add(&range, rows.into_iter().map(|(key, id)| (key, id.into())).collect());
        }

        let loaded = &mut cache.loaded;
        if fetch.head {
            loaded.head = Some(fetched.head);
            if !loaded.numbered && (self.settings.read_only || fetched.head.unnumbered.is_none()) {
                // Rows that were read before may have been numbered since.
                loaded.log.clear();
                loaded.numbered = true;
            }
        }
        for (query, mut rows) in fetch.log.into_iter().zip(fetched.log) {
            rows.sort_by_key(|row| row.seq);
            if query == LogQuery::Provisional {
                let mut seq = fetched.head.seq;
                rows.iter_mut().for_each(|row| (seq, row.seq) = (seq + row.size, seq + row.size));
            }
            loaded.log.insert(query, rows.into());
        }
    }
}
