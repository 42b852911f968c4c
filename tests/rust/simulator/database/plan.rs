//! The steps in which each database carries out a request, as `core/src/sql` has it do. Other
//! connections can run between any two.

use std::rc::Rc;

use holdbook::driver::Dialect::{self, Mysql, Postgresql, Sqlite};
use holdbook::driver::engine::*;

use super::locks::Key;

pub enum Step {
    /// A round trip, or some other time in which others are sure to run.
    Pause,
    /// The client has to ask for what follows, so a lost connection ends here.
    AwaitClient,
    BeginSnapshot,
    /// Takes an exclusive lock, waiting for it.
    Lock(Key),
    /// Gives [`Response::Unnumbered`] with nothing if the lock is taken.
    TryLock(Key),
    /// `FOR UPDATE` or `FOR SHARE`, with or without `SKIP LOCKED`.
    LockRecord {
        id: String,
        sole: bool,
        wait: bool,
    },
    /// These count as locked, whether they exist or not.
    CountAsLocked(Vec<String>),
    /// Reads the records, and with `whole` the rest from the same snapshot.
    Read {
        fetch: Rc<Fetch>,
        whole: bool,
    },
    ReadLists(Rc<Fetch>),
    ReadUnnumbered {
        limit: usize,
    },
    /// Compares versions in one snapshot, with no lock.
    Compare(Vec<Check>),
    /// Locks a row unless that would wait, and compares its latest version.
    LockAndCompare(Check),
    /// Waits for any other insert of the key, and fails if the row is then there.
    Insert(Key),
    DrawTicket,
    Store(Rc<Write>),
    Number(Vec<(i64, i64)>),
    Rollback,
}

/// With `split`, a locking fetch is taken to be too large for one statement.
pub fn plan(dialect: Dialect, request: Request, split: bool) -> Vec<Step> {
    match request {
        Request::Fetch { isolation, begin, lock, fetch } => {
            let mut steps = match isolation {
                Isolation::Snapshot if begin => vec![Step::BeginSnapshot],
                Isolation::Locking if begin && dialect == Sqlite => vec![Step::Lock(Key::File)],
                _ => Vec::new(),
            };
            match lock {
                Some(Lock { gate, mut ids, .. }) if dialect == Sqlite => {
                    ids.extend(gate.map(|(id, _)| id));
                    steps.push(Step::CountAsLocked(ids));
                }
                Some(Lock { gate, ids, wait }) => {
                    let gate = gate.map(|(id, mode)| (id, mode == LockMode::Exclusive));
                    let locks = gate.into_iter().chain(ids.into_iter().map(|id| (id, true)));
                    steps.extend(locks.map(|(id, sole)| Step::LockRecord { id, sole, wait }));
                    steps.push(Step::Pause);
                }
                None => {}
            }
            let (fetch, whole) = (Rc::new(fetch), !split || isolation != Isolation::Locking);
            steps.push(Step::Read { fetch: fetch.clone(), whole });
            if !whole {
                steps.extend([Step::Pause, Step::ReadLists(fetch)]);
            }
            steps
        }
        Request::Commit { write, in_transaction } => commit(dialect, write.into(), in_transaction),
        Request::LockLog { wait, limit } => {
            assert!(dialect != Sqlite, "SQLite was asked to number its log");
            let key = if dialect == Mysql { Key::Book } else { Key::Numbering };
            let lock = if wait { Step::Lock(key) } else { Step::TryLock(key) };
            vec![lock, Step::Pause, Step::ReadUnnumbered { limit }]
        }
        Request::Number(positions) => {
            let locks = Vec::from_iter(positions.iter().map(|(id, _)| Step::Lock(Key::Log(*id))));
            locks.into_iter().chain([Step::Pause, Step::Number(positions)]).collect()
        }
        Request::Rollback => vec![Step::Rollback],
    }
}

fn commit(dialect: Dialect, write: Rc<Write>, in_transaction: bool) -> Vec<Step> {
    let checks = |chosen: fn(&&Check) -> bool| write.checks.iter().filter(chosen).cloned();
    let log = Step::Insert(Key::Log(write.log.id));
    if dialect == Sqlite {
        let compare = Step::Compare(write.checks.clone());
        return vec![Step::Lock(Key::File), compare, log, Step::Pause, Step::Store(write)];
    }

    // An absence that was only read is held by a row that is inserted and deleted again.
    let absences = checks(|it| it.version == ABSENT && it.lock != LockMode::Exclusive);
    let mut inserts = Vec::from_iter(absences.map(|check| check.id));
    let one_script = dialect == Postgresql && inserts.is_empty() && write.redacted.is_empty();
    inserts.extend(write.inserts.iter().map(|record| record.id.clone()));
    inserts.sort();
    let inserts = inserts.into_iter().map(|id| Step::Insert(Key::Record(id)));
    let updates = write.updates.iter().map(|record| Step::Lock(Key::Record(record.id.clone())));
    let redactions = write.redacted.iter().map(|(id, _)| Step::Lock(Key::Log(*id)));

    let mut steps = Vec::new();
    if dialect == Mysql {
        // It tests no check, and relies on the locks that the engine has taken.
        assert!(in_transaction, "MySQL would commit each statement by itself");
        steps.extend(inserts.chain(updates).chain(redactions));
        steps.extend([Step::DrawTicket, log]);
    } else {
        let unlocked = checks(|it| it.version == ABSENT || it.lock == LockMode::None);
        steps.extend(checks(|it| it.gate).map(Step::LockAndCompare));
        steps.push(Step::Compare(unlocked.collect()));
        let shared = checks(|it| it.version != ABSENT && it.lock == LockMode::Shared && !it.gate);
        let exclusive =
            checks(|it| it.version != ABSENT && it.lock == LockMode::Exclusive && !it.gate);
        steps.extend(shared.chain(exclusive).map(Step::LockAndCompare));
        steps.extend(inserts.chain([Step::DrawTicket, log]).chain(updates).chain(redactions));
    }
    steps.push(Step::Pause);
    steps.extend((!one_script).then_some(Step::AwaitClient));
    steps.push(Step::Store(write));
    steps
}
