//! What the engine does after a conflict or a fault: try again, find out whether a commit was
//! stored, or give up.

use std::collections::BTreeSet;

use super::durable::{Answer, Awaited, Engine, Progress};
use super::protocol::Fault;
use crate::kernel::log::{LogQuery, LogRow};
use crate::kernel::memory::Memory;
use crate::kernel::{Error, RecordId, StorageError};
use crate::value::Time;

/// How many times one run carries on after the database failed.
const MAX_FAILURES: u32 = 2;
/// The same for deadlocks and races to insert an id. Damage can cause these every time.
const MAX_ABORTS: u32 = 30;
/// Conflicts end with the lock timeout, or after this many if the clock stands still.
const MAX_CONFLICTS: u32 = 1000;

/// What has gone wrong for the calls at hand.
pub(super) struct Recovery<Reply> {
    /// When they last made progress, by the host's clock.
    since: Time,
    failures: u32,
    aborts: u32,
    conflicts: u32,
    /// What their last commit read.
    pub conflicted: BTreeSet<RecordId>,
    /// Set once they have timed out on a lock together. Each then has one try of its own, so that
    /// only those which need that lock fail.
    one_by_one: bool,
    in_doubt: Vec<InDoubtCommit<Reply>>,
    /// How many of the waiting calls are in a commit that may still be on its way.
    maybe_in_flight: usize,
}

/// A commit whose request failed, so that it may or may not be in the log.
///
/// One that is still on its way needs no fence. Deciding its calls again reads the same records, so
/// whichever commit comes second has a conflict, and every fetch looks for the first in the log.
struct InDoubtCommit<Reply> {
    row: LogRow,
    answers: Vec<Answer<Reply>>,
    detail: String,
}

impl<Reply> Recovery<Reply> {
    pub(super) fn new(since: Time) -> Self {
        let (failures, aborts, conflicts, conflicted, one_by_one, in_doubt, maybe_in_flight) =
            Default::default();
        Self {
            since,
            failures,
            aborts,
            conflicts,
            conflicted,
            one_by_one,
            in_doubt,
            maybe_in_flight,
        }
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        !self.in_doubt.is_empty()
    }

    pub(super) fn commits_in_doubt(&self) -> impl Iterator<Item = i64> {
        self.in_doubt.iter().map(|doubt| doubt.row.id)
    }

    pub(super) fn calls_at_once(&self) -> usize {
        if self.one_by_one { 1 } else { usize::MAX }
    }

    /// Whether a commit has been aborted, perhaps because one of its new ids was taken.
    pub(super) fn was_aborted(&self) -> bool {
        self.aborts > 0
    }

    pub(super) fn may_wait(&self) -> bool {
        !self.one_by_one
    }

    pub(super) fn committed(&mut self, now: Time) {
        (self.since, self.aborts, self.conflicts) = (now, 0, 0);
    }

    pub(super) fn answered(&mut self, calls: usize) {
        if calls > 0 {
            self.in_doubt.clear();
            self.maybe_in_flight = self.maybe_in_flight.saturating_sub(calls);
        }
    }

    fn check_failures(&self, detail: String) -> Result<(), Error> {
        if self.failures <= MAX_FAILURES && self.aborts <= MAX_ABORTS {
            return Ok(());
        }
        Err(StorageError::StorageFailed { detail }.into())
    }
}

impl<Reply: 'static> Engine<Reply> {
    pub(super) fn take_conflict(&mut self, raced: bool) -> Progress {
        self.discard_draft();
        let recovery = &mut self.run.recovery;
        recovery.conflicts += 1;
        self.run.must_lock |= raced || recovery.conflicts > 1;
        self.run.moment = None;
        if raced && self.run.shared {
            self.share.give_up(self.now);
        }
        self.contended = self.contended.max(1);
        if let Some(cache) = self.memory.as_mut().and_then(Memory::cache) {
            cache.loaded.confirmed.clear();
        }
        // The first conflicts lead to the lock, which has its own timeout.
        let waited_ms = self.now.millis() - recovery.since.millis();
        let late = self.settings.database_clock && waited_ms > self.settings.lock_timeout_ms.into();
        if recovery.conflicts > MAX_CONFLICTS || (late && recovery.conflicts > 10) {
            return Err(self.lock_timeout());
        }
        Ok(None)
    }

    /// Some rows were locked, and the calls were not to wait for them.
    pub(super) fn take_busy_locks(&mut self, locked: BTreeSet<RecordId>) -> Progress {
        if self.run.shared {
            self.share.pass_over(locked, self.now);
        } else if self.run.recovery.one_by_one {
            let error = self.unless_in_doubt(0, &self.lock_timeout());
            self.deliver(vec![Err(error)]);
        }
        self.rollback()
    }

    pub(super) fn take_fault(&mut self, awaited: Option<Awaited<Reply>>, fault: Fault) -> Progress {
        self.discard_draft();
        if !matches!(fault, Fault::Fatal(_)) {
            self.run.end_transaction();
        }
        if let Fault::Failed(_) | Fault::InDoubt(_) = fault {
            // The next connection may reach another server.
            self.run.fetched = false;
            // Later calls fetch first too, so that an outage leaves no doubt about their commits.
            self.contended = self.contended.max(1);
            self.evict();
            self.forget_scopes();
        }
        let recovery = &mut self.run.recovery;
        match (fault, awaited) {
            (Fault::Fatal(error), _) => Err(error),
            (Fault::LockTimeout, _) => {
                if recovery.one_by_one || self.settings.embedded || self.run.waiting.len() <= 1 {
                    return Err(self.lock_timeout());
                }
                (recovery.one_by_one, self.share.wanted, self.run.moment) = (true, false, None);
                Ok(None)
            }
            (Fault::Aborted(detail), _) => {
                recovery.aborts += 1;
                recovery.check_failures(detail)?;
                // It may have been the commit's own id that was taken.
                self.run.salt = self.run.salt.wrapping_add(1);
                self.take_conflict(true)
            }
            (Fault::InDoubt(detail), Some(Awaited::Commit(commit))) => {
                recovery.failures += 1;
                recovery.maybe_in_flight = recovery.maybe_in_flight.max(commit.answers.len());
                let (row, answers) = (commit.row, commit.answers);
                recovery.in_doubt.push(InDoubtCommit { row, answers, detail });
                Ok(None)
            }
            (Fault::Failed(detail) | Fault::InDoubt(detail), _) => {
                recovery.failures += 1;
                recovery.check_failures(detail).map(|()| None)
            }
        }
    }

    /// After a fetch: answers the calls of a commit in doubt that is in the log, and says if it did.
    pub(super) fn end_doubt(&mut self) -> Result<bool, Error> {
        let Some(cache) = self.memory.as_mut().and_then(Memory::cache) else { return Ok(false) };
        let recovery = &mut self.run.recovery;
        let stored = recovery.in_doubt.iter().position(|InDoubtCommit { row, .. }| {
            let found =
                cache.loaded.log.get(&LogQuery::Commit(row.id)).and_then(|rows| rows.first());
            // Its records may have been redacted since.
            found.is_some_and(|found| (found.at, &found.events) == (row.at, &row.events))
        });
        if let Some(index) = stored {
            let InDoubtCommit { answers, .. } = recovery.in_doubt.swap_remove(index);
            self.share.wanted = false;
            self.deliver(answers);
            return Ok(true);
        }
        let Some(detail) = recovery.in_doubt.last().map(|doubt| doubt.detail.clone()) else {
            return Ok(false);
        };
        if self.settings.embedded {
            recovery.in_doubt.clear();
            recovery.maybe_in_flight = 0;
        }
        recovery.check_failures(detail).map(|()| false)
    }

    /// Answers every waiting call with `error`, or as unknown if its commit is in doubt.
    pub(super) fn give_up(&mut self, error: Error) {
        self.discard_draft();
        let answers =
            (0..self.run.waiting.len()).map(|call| Err(self.unless_in_doubt(call, &error)));
        let answers = answers.collect();
        self.run.number_afterwards = false;
        self.deliver(answers);
    }

    /// Ends the run at once, with `error` for each call that has no answer.
    pub(crate) fn abandon(&mut self, error: Error) -> Vec<Answer<Reply>> {
        self.run.awaited = None;
        self.give_up(error);
        std::mem::take(&mut self.run.answers)
    }

    /// The same when the request that is out has met `fault`.
    pub(crate) fn abandon_after(&mut self, fault: Fault, error: Error) -> Vec<Answer<Reply>> {
        let awaited = self.run.awaited.take();
        // Whether it could have gone on does not matter.
        let _ = self.take_fault(awaited, fault);
        self.abandon(error)
    }

    fn unless_in_doubt(&self, call: usize, error: &Error) -> Error {
        if call >= self.run.recovery.maybe_in_flight {
            return error.clone();
        }
        let detail = match error.downcast() {
            Some(StorageError::StorageFailed { detail }) => detail.clone(),
            Some(StorageError::LockTimeout { .. }) => "a record stayed locked".into(),
            Some(StorageError::ClockSkew { .. }) => "the database's clock is wrong".into(),
            _ => error.to_string(),
        };
        StorageError::OutcomeUnknown { detail }.into()
    }

    fn lock_timeout(&self) -> Error {
        StorageError::LockTimeout { waited_ms: self.settings.lock_timeout_ms }.into()
    }
}
