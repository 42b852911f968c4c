//! Expiring what is due, without a sweeper.
//!
//! A deadline is listed once for the whole book, and once for each scope that it bears on. A call
//! that reads a scope first has that scope's due deadlines settled, so no answer shows an expired
//! thing as open. Every call also settles a few of the book's oldest, so that all of them get their
//! events in time.

use std::collections::{BTreeMap, BTreeSet};

use super::cache::{KeyRange, Table};
use super::listing::past;
use super::memory::{Backing, Memory};
use super::rows::Row;
use super::{AnyRecord, Outcome, RecordId, Stop, Tx};
use crate::value::Time;
use crate::wire::request;

/// How many deadlines that it does not depend on a call settles, at most.
const SHARE: usize = 32;
/// How many deadlines of one list go into one commit.
const PAGE: usize = 1000;

/// The place of a deadline is `START`, the id of its scope, `END`, its time and its record's id.
pub const DEADLINE_START: char = '!';
/// See [`DEADLINE_START`]. No id contains it.
pub const DEADLINE_END: char = '\u{1e}';
/// Stands for a scope's id in the list of all deadlines.
pub(crate) const WHOLE_BOOK: &str = "";

fn list_of(scope: &str) -> String {
    format!("{DEADLINE_START}{scope}{DEADLINE_END}")
}

/// The scope and the time in a deadline's place. `None` for any other place.
pub(crate) fn read_place(place: &str) -> Option<(&str, Time)> {
    let (scope, rest) = place.strip_prefix(DEADLINE_START)?.split_once(DEADLINE_END)?;
    Some((scope, Time::from_sortable(rest)?))
}

/// Every place at which a record is listed: its own listings, and its deadline's.
pub(crate) fn places(id: &RecordId, record: &dyn AnyRecord) -> Vec<String> {
    let Some(indexed) = record.indexes() else { return Vec::new() };
    let mut places = indexed.listings;
    if let Some(deadline) = indexed.deadline {
        let key = deadline.sortable() + id.as_str();
        let scopes = BTreeSet::from_iter(record.in_scope().into_iter().chain(record.affected()));
        let lists = scopes.iter().map(|scope| scope.id().as_str()).chain([WHOLE_BOOK]);
        places.extend(lists.map(|scope| list_of(scope) + &key));
    }
    places
}

/// How far deadlines have been settled for the calls at hand.
#[derive(Default)]
pub(crate) struct Settling {
    /// Whether a read looks for due deadlines. It does not on a read-only handle, within an expiry,
    /// or once nothing in the book is due.
    pub enabled: bool,
    /// The scopes that a call has met with something due.
    pub due: BTreeSet<RecordId>,
    settled: BTreeSet<RecordId>,
    /// The records that could not expire, which only damage causes.
    stuck: BTreeSet<RecordId>,
    /// While the share is settled, the rows that it leaves alone.
    locked: BTreeSet<RecordId>,
}

impl Settling {
    pub(crate) fn new(enabled: bool) -> Self {
        Self { enabled, ..Self::default() }
    }
}

impl Tx<'_> {
    /// Stops the call if a deadline that bears on this row is due. The engine settles that, and
    /// runs the call again.
    pub(super) fn check_deadlines(&mut self, id: &RecordId) -> Outcome<()> {
        if self.memory.registry.is_scope(id.as_str()) {
            return self.check_scope(id);
        }
        match self.memory.rows.get(id).and_then(|row| row.record.in_scope()) {
            Some(scope) => self.enter(&scope),
            None => Ok(()),
        }
    }

    fn check_scope(&mut self, scope: &RecordId) -> Outcome<()> {
        if self.memory.settling.settled.contains(scope) {
            return Ok(());
        }
        let first = match &self.memory.backing {
            Backing::InMemory(_) => self.memory.first_deadline(scope.as_str()),
            Backing::Database(cache) => {
                let cached = cache.scopes.get(scope).and_then(|scope| scope.first_deadline);
                cached.ok_or(Stop::NeedsLoad)?
            }
        };
        if first.is_none_or(|first| first > self.now) {
            return Ok(());
        }
        self.memory.settling.due.insert(scope.clone());
        Err(Stop::NeedsLoad)
    }

    /// Makes the call depend on every deadline of the book.
    pub(crate) fn settle_whole_book(&mut self) -> Outcome<()> {
        if !self.memory.settling.enabled {
            return Ok(());
        }
        self.memory.settling.due.insert(String::from(WHOLE_BOOK).into());
        Err(Stop::NeedsLoad)
    }
}

impl Memory {
    /// The earliest deadline in a scope. Only a book in memory has them all at hand.
    pub(crate) fn first_deadline(&self, scope: &str) -> Option<Time> {
        let (place, _) = self.rows.listed_after(&list_of(scope)).next()?;
        read_place(place).filter(|(found, _)| *found == scope).map(|(_, time)| time)
    }

    /// Settles the oldest of the book's due deadlines, but for those that need a `locked` row.
    pub(crate) fn settle_share(
        &mut self,
        locked: &BTreeSet<RecordId>,
        max_changes: usize,
    ) -> Outcome<()> {
        if self.cache().is_none() && self.first_deadline(WHOLE_BOOK).is_none_or(|at| at > self.now)
        {
            self.settling.enabled = false;
            return Ok(());
        }
        self.settling.locked.clone_from(locked);
        let outcome = self.settle(WHOLE_BOOK, SHARE, max_changes);
        self.settling.locked.clear();
        match outcome {
            Err(Stop::CommitFull) => Ok(()),
            outcome => outcome,
        }
    }

    /// It does not count as a read, or the call would need the locked row after all.
    fn needs_locked_row(&self, id: &RecordId) -> bool {
        let locked = &self.settling.locked;
        let Some(row) = self.rows.get(id).filter(|_| !locked.is_empty()) else { return false };
        let mut scopes = row.record.in_scope().into_iter().chain(row.record.affected());
        locked.contains(id) || scopes.any(|scope| locked.contains(scope.id()))
    }

    /// Settles the scopes that have stopped a call. It stops when the commit is full.
    pub(crate) fn settle_due_scopes(&mut self, max_changes: usize) -> Outcome<()> {
        let mut outcome = Ok(());
        for scope in std::mem::take(&mut self.settling.due) {
            match self.settle(scope.as_str(), PAGE, max_changes) {
                // The other scopes still run, so that one query serves them all.
                Err(Stop::NeedsLoad) => outcome = Err(Stop::NeedsLoad),
                other => outcome = outcome.and(other),
            }
            if let Err(Stop::CommitFull) = outcome {
                break;
            }
        }
        outcome
    }

    /// Expires up to `most` records of one list, in deadline order.
    fn settle(&mut self, scope: &str, most: usize, max_changes: usize) -> Outcome<()> {
        if self.settling.settled.contains(scope) {
            return Ok(());
        }
        let list = list_of(scope);
        let before = list.clone() + &Time::from_millis(self.now.millis() + 1).sortable();
        let (mut after, mut left, mut outcome) = (list.clone(), most, Ok(()));
        let mut passed_over = false;
        loop {
            let limit = most + 1;
            let range = KeyRange { table: Table::Listings, after, before: before.clone(), limit };
            let mut queue = BTreeMap::from_iter(Tx::new(self).keys(None, range)?);
            let last = queue.last_key_value().filter(|_| queue.len() == limit);
            let last = last.map(|(place, _)| place.clone());
            while let Some((place, id)) = queue.pop_first() {
                if left == 0 || self.changes() >= max_changes {
                    return outcome.and(Err(Stop::CommitFull));
                }
                if self.needs_locked_row(&id) {
                    // The later deadlines of its scope must wait for it.
                    let scope = self.rows.get(&id).and_then(|row| row.record.in_scope());
                    self.settling.locked.extend(scope.map(|scope| scope.id().clone()));
                    (left, passed_over) = (left - 1, true);
                    continue;
                }
                let start = self.changes();
                match self.expire(scope, &place, &id, max_changes) {
                    Ok(()) => left -= usize::from(self.changes() > start),
                    // The later ones still run, so that one query serves them all.
                    Err(Stop::NeedsLoad) => (left, outcome) = (left - 1, Err(Stop::NeedsLoad)),
                    Err(stop) => return outcome.and(Err(stop)),
                }
                // An expiry can set a deadline that is due as well.
                for (id, _, new) in self.rows.changed_since(start) {
                    let due = places(id, &*new.record).into_iter().filter(|place| {
                        *place > list && *place < before && last.as_ref().is_none_or(|l| place <= l)
                    });
                    queue.extend(due.map(|place| (place, id.clone())));
                }
            }
            let Some(last) = last else { break };
            after = last;
        }
        outcome?;
        if passed_over {
            return Err(Stop::CommitFull);
        }
        self.settling.enabled &= scope != WHOLE_BOOK;
        self.settling.settled.insert(String::from(scope).into());
        Ok(())
    }

    /// Runs one deadline, if its record still has it. The record sees its deadline as the time, so
    /// the result does not depend on when this runs, unless it reads [`Tx::called_at`].
    fn expire(&mut self, list: &str, place: &str, id: &RecordId, max: usize) -> Outcome<()> {
        let Some((_, deadline)) = read_place(place) else { return Ok(()) };
        let row = self.within_expiry(deadline, |tx| tx.row(id))?;
        let Some(Row { record, .. }) = row.filter(|row| row.record.indexes().is_some()) else {
            self.settling.stuck.insert(id.clone());
            return Ok(());
        };
        if record.deadline() != Some(deadline) {
            if !self.rows.is_drafted(id) {
                self.settling.stuck.insert(id.clone());
            }
            return Ok(());
        }
        // The deadlines of its own scope must run in their order.
        if let Some(own) = record.in_scope()
            && ![own.id().as_str(), WHOLE_BOOK].contains(&list)
        {
            return self.settle(own.id().as_str(), PAGE, max);
        }
        let start = self.savepoint();
        let outcome = self.within_expiry(deadline, |tx| {
            tx.with_savepoint(|tx| record.on_deadline(tx).and_then(|()| tx.write_scopes(start)))
        });
        match outcome {
            Err(Stop::NeedsLoad) => return Err(Stop::NeedsLoad),
            Ok(()) if self.savepoint() != start => self.end_step(start),
            // It must not stop the rest of the book.
            _ => drop(self.settling.stuck.insert(id.clone())),
        }
        Ok(())
    }

    fn within_expiry<T>(&mut self, deadline: Time, step: impl FnOnce(&mut Tx) -> T) -> T {
        let enabled = std::mem::take(&mut self.settling.enabled);
        let output = step(&mut Tx::at(deadline, self));
        self.settling.enabled = enabled;
        output
    }
}

request! {
    /// The next deadline, if there is one. A host with timers can call `advance` then, so that
    /// events are emitted promptly. Correctness does not depend on it. While many deadlines are due
    /// at once, it is in the past.
    pub struct NextDeadline {}
}

pub(crate) fn next_deadline(tx: &mut Tx, _: &NextDeadline) -> Outcome<Option<Time>> {
    let (after, limit) = (list_of(WHOLE_BOOK), tx.memory.settling.stuck.len() + 1);
    let before = past(&after);
    let found = tx.keys(None, KeyRange { table: Table::Listings, after, before, limit })?;
    // A damaged record's deadline is skipped, or the host's timer would spin.
    let next = found.iter().find(|(_, id)| !tx.memory.settling.stuck.contains(id));
    Ok(next.and_then(|(place, _)| read_place(place)).map(|(_, deadline)| deadline))
}

request! {
    /// Settles everything that is due, however long that takes, and gives the book's time.
    pub struct Advance {}
}

pub(crate) fn advance(tx: &mut Tx, _: &Advance) -> Outcome<Time> {
    tx.settle_whole_book()?;
    Ok(tx.now)
}
