//! Shared and exclusive locks, and who waits for whom.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// SQLite's one lock.
    File,
    /// The book's row. On MySQL it is the lock for numbering too.
    Book,
    /// PostgreSQL's advisory lock for numbering.
    Numbering,
    /// A record, or the id of one that is being inserted.
    Record(String),
    /// The same for a row of the log.
    Log(i64),
}

#[derive(Default)]
pub struct Locks {
    /// The connections that have each lock, each with whether its hold is exclusive, and how many
    /// locks had been taken before.
    holders: BTreeMap<Key, Vec<(u64, bool, u64)>>,
    pub taken: u64,
    /// The exclusive lock that each blocked connection waits for.
    waiting: BTreeMap<u64, Key>,
}

impl Locks {
    pub fn try_take(&mut self, connection: u64, key: &Key, exclusive: bool) -> bool {
        let holders = self.holders.entry(key.clone()).or_default();
        if holders.iter().any(|(other, sole, _)| *other != connection && (exclusive || *sole)) {
            return false;
        }
        holders.push((connection, exclusive, self.taken));
        self.taken += 1;
        true
    }

    pub fn is_free(&self, connection: u64, key: &Key) -> bool {
        self.holders.get(key).into_iter().flatten().all(|(holder, ..)| *holder == connection)
    }

    pub fn end_wait(&mut self, connection: u64) {
        self.waiting.remove(&connection);
    }

    /// Notes the wait, and says whether it closes a cycle.
    pub fn wait_deadlocks(&mut self, connection: u64, key: &Key) -> bool {
        self.waiting.insert(connection, key.clone());
        let (mut reached, mut next) = (BTreeSet::new(), vec![connection]);
        while let Some(waiter) = next.pop() {
            let holders = self.waiting.get(&waiter).and_then(|key| self.holders.get(key));
            let holders = holders.into_iter().flatten().map(|(holder, ..)| *holder);
            next.extend(holders.filter(|holder| *holder != waiter && reached.insert(*holder)));
        }
        reached.contains(&connection)
    }

    /// Of the locks that the connection has got since so many were `taken`, those that are `freed`.
    pub fn release_since(&mut self, connection: u64, taken: u64, freed: impl Fn(&Key) -> bool) {
        self.end_wait(connection);
        self.holders.retain(|key, holders| {
            holders.retain(|(holder, _, at)| *holder != connection || *at < taken || !freed(key));
            !holders.is_empty()
        });
    }
}
