//! A transaction that a caller keeps open, at `READ COMMITTED`. As in `core/src/sql/within.rs`, the
//! engine's commit only releases a savepoint, and its rollback goes back to that savepoint.

use holdbook::driver::Dialect;
use holdbook::driver::engine::ABSENT;

use super::locks::Key;
use super::{Connection, Database, Pending};

pub struct Open {
    /// The engine's commits, which nobody else can see yet.
    pub commits: Vec<Pending>,
    /// The engine's savepoint.
    pub released: Savepoint,
}

#[derive(Clone, Copy)]
pub struct Savepoint {
    commits: usize,
    locks: u64,
}

impl Connection {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// What it sees beside that which is committed.
    pub fn own(&self) -> &[Pending] {
        self.open.as_ref().map_or(&[], |open| &open.commits)
    }
}

impl Database {
    pub fn begin(&mut self, on: &mut Connection) {
        if self.is_broken(on) {
            self.reconnect(on, false);
        }
        on.open = Some(Open { commits: Vec::new(), released: self.savepoint(on) });
    }

    pub fn savepoint(&self, on: &Connection) -> Savepoint {
        Savepoint { commits: on.own().len(), locks: self.locks.taken }
    }

    /// Keeps the engine's commit and its locks.
    pub(super) fn release(&mut self, on: &mut Connection) {
        let savepoint = self.savepoint(on);
        on.open.as_mut().unwrap().released = savepoint;
        self.end_request(on);
    }

    /// Only PostgreSQL gives up the locks of rows that are still there.
    pub fn roll_back_to(&mut self, savepoint: Savepoint, on: &mut Connection) {
        let open = on.open.as_mut().unwrap();
        open.commits.truncate(savepoint.commits);
        open.released = savepoint;
        let mut locks = std::mem::take(&mut self.locks);
        let freed = |key: &Key| self.dialect == Dialect::Postgresql || !self.exists(key, on);
        locks.release_since(on.id, savepoint.locks, freed);
        self.locks = locks;
        self.end_request(on);
    }

    pub fn commit(&mut self, on: &mut Connection) {
        on.open.take().unwrap().commits.into_iter().for_each(|commit| self.store(commit));
        self.end_transaction(on);
    }

    pub(super) fn version(&self, id: &str, on: &Connection) -> i64 {
        let mut own = on.own().iter().rev().map(|commit| &commit.write);
        let last = own.find(|it| it.inserts.iter().chain(&it.updates).any(|row| row.id == id));
        last.map_or_else(|| self.tables.version(id), |write| write.log.id)
    }

    pub(super) fn exists(&self, key: &Key, on: &Connection) -> bool {
        match key {
            Key::Record(id) => self.version(id, on) != ABSENT,
            Key::Log(id) => self.has_commit(*id, on),
            Key::File | Key::Book | Key::Numbering => true,
        }
    }

    pub fn has_commit(&self, id: i64, on: &Connection) -> bool {
        self.tables.log.contains_key(&id) || on.own().iter().any(|it| it.write.log.id == id)
    }
}
