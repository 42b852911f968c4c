//! Scopes: one row that stands for a group of records, so that locking it locks the group.
//!
//! A row lock cannot cover a record that does not exist yet. So every change to a record also
//! writes its scope, and whoever relies on a list of such records reads the scope. A scope is also
//! how a call finds the deadlines that it depends on.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::memory::Savepoint;
use super::{Outcome, Record, RecordId, Tx};

pub(super) const COUNTERS: &str = "scope/";

/// The id of a row that stands for a group of records.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scope(RecordId);

impl Scope {
    /// A row that holds only a counter, and is made when it is first written.
    pub(crate) fn counter(kind: &str, name: impl Display) -> Self {
        Self(RecordId::new(format_args!("{COUNTERS}{kind}/{name}")))
    }

    /// An existing record, whose id starts with one of its module's
    /// [`scopes`](super::Module::scopes).
    pub(crate) fn record(id: RecordId) -> Self {
        Self(id)
    }

    pub(crate) fn id(&self) -> &RecordId {
        &self.0
    }
}

impl RecordId {
    pub(crate) fn is_counter(&self) -> bool {
        self.as_str().starts_with(COUNTERS)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Counter {
    id: RecordId,
    position: i64,
}

impl Record for Counter {
    const KIND: &'static str = "scope";

    fn id(&self) -> RecordId {
        self.id.clone()
    }
}

impl Tx<'_> {
    /// Makes the call depend on a scope: its due deadlines are settled first, and a concurrent
    /// change in it is a conflict. Reading one of its records or lists does this too.
    pub(crate) fn enter(&mut self, scope: &Scope) -> Outcome<()> {
        self.row(scope.id()).map(drop)
    }

    /// The value of a [counter](Scope::counter). It rises with every command or expiry that changes
    /// a record of the scope.
    pub(crate) fn position(&mut self, scope: &Scope) -> Outcome<i64> {
        let counter = self.find::<Counter>(scope.id())?;
        Ok(counter.map_or(self.memory.identity.base, |counter| counter.position))
    }

    /// Raises a counter, and gives a position that nothing else in its scope has.
    pub(crate) fn next_position(&mut self, scope: &Scope) -> Outcome<i64> {
        let position = self.position(scope)? + 1;
        self.put(Counter { id: scope.id().clone(), position });
        Ok(position)
    }

    /// Writes the scopes of the records that have changed since `start`, and those that have gained
    /// a deadline, unless they have been written since then.
    pub(super) fn write_scopes(&mut self, start: Savepoint) -> Outcome<()> {
        let mut scopes = BTreeSet::new();
        for (_, old, new) in self.memory.rows.changed_since(start.changes) {
            scopes.extend(old.and_then(|old| old.record.in_scope()));
            scopes.extend(new.record.in_scope());
            let affected = new.record.affected();
            if !affected.is_empty() {
                let before = old.filter(|old| old.record.deadline() == new.record.deadline());
                let known = before.map(|old| old.record.affected()).unwrap_or_default();
                scopes.extend(affected.into_iter().filter(|scope| !known.contains(scope)));
            }
        }
        if scopes.is_empty() {
            return Ok(());
        }
        for (id, ..) in self.memory.rows.changed_since(start.changes) {
            scopes.remove(&Scope(id.clone()));
        }
        self.each(&scopes, |tx, scope| {
            if scope.id().is_counter() {
                tx.next_position(scope)?;
            } else if let Some(row) = tx.row(scope.id())? {
                super::tx::cast::<super::Damaged>(&*row.record)?;
                tx.write(row.record, None);
            }
            Ok(())
        })
        .map(drop)
    }
}
