//! One book's database, in memory. It answers the engine's requests a few steps at a time, with the
//! locks, snapshots and tickets of PostgreSQL, MySQL or SQLite.

mod locks;
mod open;
mod plan;
mod read;
mod tables;

use std::collections::VecDeque;
use std::rc::Rc;

use fastrand::Rng;
use holdbook::driver::Dialect;
use holdbook::driver::engine::*;
use locks::{Key, Locks};
use open::Open;
pub use open::Savepoint;
use plan::Step;
pub use tables::{Change, Commit, Pending, Record, Tables, Tick};

use crate::tally::Tally;

pub type Outcome = Result<Response, Fault>;

pub struct Database {
    pub dialect: Dialect,
    pub tables: Tables,
    /// Its own clock.
    pub now: i64,
    /// The commits that have been stored, each with the tick before it. The auditor takes them.
    pub stored: Vec<(Tick, Rc<Write>, RequestId)>,
    pub tally: Tally,
    lock_timeout_ms: i64,
    locks: Locks,
    ticket: i64,
    /// The highest ticket whose commit has its position.
    numbered: i64,
    connections: u64,
    /// A restore has broken the connections up to this one.
    broken: u64,
    /// Connections that their hosts have lost. They keep their locks, and go on with their work.
    strays: Vec<Connection>,
}

/// A connection's id, and how many requests it has had.
pub type RequestId = (u64, u64);

#[derive(Default)]
pub struct Connection {
    id: u64,
    requests: u64,
    steps: VecDeque<Step>,
    snapshot: Option<Tick>,
    fetched: Fetched,
    /// Its ticket, and how many commits were visible when that was drawn.
    ticket: Option<(i64, usize)>,
    blocked_since: Option<i64>,
    /// Its caller's own transaction.
    open: Option<Open>,
    /// The state that its last fetch saw.
    pub read_at: Tick,
}

impl Connection {
    /// Whether its request would commit even if the client went away now.
    pub fn may_commit(&self) -> bool {
        matches!(self.steps.back(), Some(Step::Store(_)))
            && !self.steps.iter().any(|step| matches!(step, Step::AwaitClient))
    }
}

/// What one step came to.
enum Next {
    Continue,
    Pause,
    Blocked(Key),
    End(Outcome),
}

impl Database {
    pub fn new(name: &str, dialect: Dialect, lock_timeout_ms: u32, now: i64) -> Self {
        let (stored, tally, locks, connections, broken, strays) = Default::default();
        Self {
            dialect,
            tables: Tables::new(name),
            now,
            stored,
            tally,
            lock_timeout_ms: lock_timeout_ms.into(),
            locks,
            ticket: BEFORE_TICKETS,
            numbered: BEFORE_TICKETS,
            connections,
            broken,
            strays,
        }
    }

    pub fn connect(&mut self) -> Connection {
        self.connections += 1;
        Connection { id: self.connections, ..Connection::default() }
    }

    pub fn is_broken(&self, connection: &Connection) -> bool {
        connection.id <= self.broken
    }

    /// The host goes on with a new connection. If the old one `lingers`, the server has yet to notice.
    pub fn reconnect(&mut self, connection: &mut Connection, lingers: bool) {
        let mut old = std::mem::replace(connection, self.connect());
        // SQLite runs within the process, so nothing outlives its caller.
        if !lingers || self.dialect == Dialect::Sqlite || self.is_broken(&old) {
            return self.end_transaction(&mut old);
        }
        let asked = old.steps.iter().position(|step| matches!(step, Step::AwaitClient));
        // Nobody will commit a caller's transaction, so it only keeps its locks.
        old.steps.truncate(if old.is_open() { 0 } else { asked.unwrap_or(usize::MAX) });
        self.strays.push(old);
    }

    pub fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    /// Lets one lost connection go on, or closes it if it has nothing left to do.
    pub fn run_stray(&mut self, now: i64, rng: &mut Rng) {
        let mut stray = self.strays.swap_remove(rng.usize(..self.strays.len()));
        if stray.steps.is_empty() {
            return self.end_transaction(&mut stray);
        }
        if let Some(Ok(Response::Committed)) = self.run(&mut stray, now, rng) {
            self.tally.see("database", "commit of a lost connection");
        }
        self.strays.push(stray);
    }

    /// Goes back to a backup from `tick`, whose counter of tickets is no further than its log.
    pub fn restore(&mut self, tick: Tick) {
        self.tables.rewind(tick);
        let last = self.tables.by_seq.range(..0).next_back();
        self.ticket = last.map_or(BEFORE_TICKETS, |(ticket, _)| *ticket);
        (self.locks, self.strays) = Default::default();
        self.numbered = BEFORE_TICKETS;
        self.broken = self.connections;
        self.tally.see("database", "restore");
    }

    pub fn send(&mut self, on: &mut Connection, request: Request, rng: &mut Rng) -> RequestId {
        let commits = matches!(request, Request::Commit { .. });
        assert!(!commits || on.snapshot.is_none(), "a commit was sent in a read-only snapshot");
        on.steps = plan::plan(self.dialect, request, rng.u8(..8) == 0).into();
        if on.is_open() {
            on.steps.retain(|step| !matches!(step, Step::BeginSnapshot));
            if self.dialect == Dialect::Sqlite {
                on.steps.push_front(Step::Lock(Key::File));
            }
        }
        on.requests += 1;
        (on.id, on.requests)
    }

    /// Takes a few steps of the connection's request, and gives its outcome if that was all. `now`
    /// is true time, by which a wait for a lock ends.
    pub fn run(&mut self, on: &mut Connection, now: i64, rng: &mut Rng) -> Option<Outcome> {
        let outcome = loop {
            let step = on.steps.pop_front()?;
            match self.take(&step, on) {
                Next::Continue if on.blocked_since.take().is_some() => self.locks.end_wait(on.id),
                Next::Continue => {}
                Next::Pause => return None,
                Next::Blocked(key) if self.locks.wait_deadlocks(on.id, &key) => {
                    self.tally.see("database", "deadlock");
                    if on.open.take().is_some() {
                        self.tally.see("callers", "deadlock");
                    }
                    break Err(Fault::Aborted("a deadlock".into()));
                }
                Next::Blocked(_) => {
                    if now - *on.blocked_since.get_or_insert(now) > self.lock_timeout_ms {
                        self.tally.see("database", "lock timeout");
                        on.open = None;
                        break Err(Fault::LockTimeout);
                    }
                    on.steps.push_front(step);
                    return None;
                }
                Next::End(outcome) => break outcome,
            }
            if rng.u8(..16) == 0 {
                return None;
            }
        };
        on.steps.clear();
        match (&outcome, on.open.as_ref().map(|open| open.released)) {
            (Ok(Response::Fetched(_) | Response::Unnumbered(_)), _) => {}
            (Ok(Response::Committed), Some(_)) => self.release(on),
            (_, Some(released)) => self.roll_back_to(released, on),
            (_, None) => self.end_transaction(on),
        }
        Some(outcome)
    }

    pub fn end_transaction(&mut self, on: &mut Connection) {
        on.open = None;
        self.locks.release_since(on.id, 0, |_| true);
        self.end_request(on);
    }

    fn end_request(&mut self, on: &mut Connection) {
        if on.ticket.is_some() {
            self.tally.see("database", "rollback after a ticket");
        }
        (on.snapshot, on.ticket, on.blocked_since, on.fetched) = Default::default();
    }

    fn take(&mut self, step: &Step, on: &mut Connection) -> Next {
        match step {
            Step::Pause | Step::AwaitClient => return Next::Pause,
            Step::BeginSnapshot => {
                on.snapshot = Some(self.tables.tick());
                self.tally.see("database", "snapshot");
            }
            Step::Lock(key) | Step::Insert(key) if !self.locks.try_take(on.id, key, true) => {
                if let Step::Insert(_) = step {
                    self.tally.see("database", "wait to insert");
                }
                return Next::Blocked(key.clone());
            }
            Step::Insert(key) if self.exists(key, on) => {
                self.tally.see("database", "duplicate key");
                return Next::End(Err(Fault::Aborted("a duplicate key".into())));
            }
            Step::TryLock(key) if !self.locks.try_take(on.id, key, true) => {
                return Next::End(Ok(Response::Unnumbered(None)));
            }
            Step::Lock(_) | Step::Insert(_) | Step::TryLock(_) => {}
            Step::LockRecord { id, sole, wait } => return self.lock_record(id, (*sole, *wait), on),
            Step::CountAsLocked(ids) => on.fetched.locked.clone_from(ids),
            Step::Read { fetch, whole } => return self.read(fetch, (true, *whole), on),
            Step::ReadLists(fetch) => return self.read(fetch, (false, true), on),
            Step::ReadUnnumbered { limit } => {
                return Next::End(Ok(Response::Unnumbered(Some(self.tables.unnumbered(*limit)))));
            }
            Step::Compare(checks) => {
                let same = checks.iter().all(|check| self.version(&check.id, on) == check.version);
                return self.conflict_unless(same);
            }
            Step::LockAndCompare(check) => {
                let (key, sole) = (Key::Record(check.id.clone()), check.lock != LockMode::Shared);
                let locked = self.locks.try_take(on.id, &key, sole);
                let same = self.version(&check.id, on) == check.version;
                return self.conflict_unless(locked && same);
            }
            Step::DrawTicket => {
                self.ticket += 1;
                on.ticket = Some((self.ticket, self.tables.commits.len()));
            }
            Step::Store(write) => {
                let (ticket, request) = (on.ticket.take(), (on.id, on.requests));
                let commit = Pending { write: write.clone(), ticket, request };
                match &mut on.open {
                    Some(open) => open.commits.push(commit),
                    None => self.store(commit),
                }
                return Next::End(Ok(Response::Committed));
            }
            Step::Number(positions) => {
                let commits = positions.iter().filter_map(|(id, _)| self.tables.log.get(id));
                self.numbered = commits.map(|it| it.row.seq).fold(self.numbered, i64::max);
                self.tables.number(positions);
                return Next::End(Ok(Response::Done));
            }
            Step::Rollback => return Next::End(Ok(Response::Done)),
        }
        Next::Continue
    }

    fn conflict_unless(&mut self, passed: bool) -> Next {
        if passed {
            return Next::Continue;
        }
        self.tally.see("database", "conflict");
        Next::End(Ok(Response::Conflict))
    }

    fn lock_record(&mut self, id: &str, (sole, wait): (bool, bool), on: &mut Connection) -> Next {
        let key = Key::Record(id.into());
        if !self.exists(&key, on) {
            // PostgreSQL does not see a row that is being inserted, and MySQL waits for it.
            let waits = wait && self.dialect == Dialect::Mysql && !self.locks.is_free(on.id, &key);
            return if waits { Next::Blocked(key) } else { Next::Continue };
        }
        match self.locks.try_take(on.id, &key, sole) {
            true => on.fetched.locked.push(id.into()),
            false if wait => return Next::Blocked(key),
            false => self.tally.see("database", "locked row skipped"),
        }
        Next::Continue
    }

    fn read(&mut self, fetch: &Fetch, (records, lists): (bool, bool), on: &mut Connection) -> Next {
        let tick = on.snapshot.unwrap_or(self.tables.tick());
        let mut fetched = std::mem::take(&mut on.fetched);
        self.tables.seen(tick, on.own(), |tables| {
            if records {
                tables.read_records(fetch, self.now, &mut fetched);
            }
            if lists {
                tables.read_lists(fetch, &mut fetched);
            }
        });
        if records {
            on.read_at = tick;
        }
        if !lists {
            fetched.torn = self.dialect != Dialect::Sqlite;
            on.fetched = fetched;
            return Next::Continue;
        }
        // A union has no order.
        if self.now % 2 == 0 {
            fetched.records.reverse();
            fetched.ranges.iter_mut().for_each(|rows| rows.reverse());
            fetched.log.iter_mut().for_each(|rows| rows.reverse());
        }
        Next::End(Ok(Response::Fetched(fetched.into())))
    }

    fn store(&mut self, commit: Pending) {
        if let Some((ticket, _)) = commit.ticket {
            if self.tables.by_seq.range(ticket..0).next().is_some() {
                self.tally.see("database", "commit out of ticket order");
            }
            if ticket < self.numbered {
                self.tally.see("database", "commit after a later ticket was numbered");
            }
        }
        self.stored.push((self.tables.tick(), commit.write.clone(), commit.request));
        self.tables.show(&commit);
    }
}
