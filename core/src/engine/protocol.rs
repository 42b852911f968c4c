//! What the engine asks of a database, and what it gets back. Nothing here is SQL.

use std::collections::BTreeSet;

use super::packed::PackedRecords;
use crate::kernel::cache::{Head, KeyRange};
use crate::kernel::log::{Change, LogQuery, LogRow};
use crate::kernel::memory::Identity;
use crate::kernel::timeline::key_of_row;
use crate::kernel::{AnyRecord, Error};
use crate::value::Time;
use crate::wire::BookName;

/// How a book is kept, and what its database can do.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The book's name in the database.
    pub name: BookName,
    /// Settles nothing, writes nothing, and reports as of the last commit.
    pub read_only: bool,
    /// Whether to follow the database's clock rather than the host's.
    pub database_clock: bool,
    /// The longest wait for another writer.
    pub lock_timeout_ms: u32,
    /// The most records to keep in memory between calls.
    pub cache: usize,
    /// Whether [`Request::Commit`] tests the checks of rows that exist. If not, the engine locks and
    /// fetches those rows first.
    pub checks_commits: bool,
    /// Whether the database runs in this process and has one writer at a time. It then gives each
    /// commit its position at once, and nothing can be on its way to it.
    pub embedded: bool,
    /// Whether the requests run inside a transaction of the caller's, who may roll it back. Calls then
    /// settle only the deadlines that they depend on, and never number the log.
    pub in_callers_transaction: bool,
    /// Whether a plain read can be older than a lock. A locking fetch then asks for
    /// [`Fetch::latest_except`].
    pub stale_reads: bool,
    /// A group of calls whose log row would be larger is committed in parts.
    pub max_commit_bytes: usize,
}

/// What the engine needs next.
#[derive(Debug)]
pub enum Action<Reply> {
    /// Do this, then call `resume`.
    Ask(Request),
    /// An answer for each call, in order. Whatever they changed is committed.
    Done(Vec<Result<Reply, Error>>),
}

/// One exchange with the database, on the connection of the one before.
#[derive(Debug, Clone)]
pub enum Request {
    /// Takes the locks, if any, and then reads from one snapshot. Gives [`Response::Fetched`].
    Fetch {
        /// The transaction to read in.
        isolation: Isolation,
        /// Whether that transaction has to be begun first.
        begin: bool,
        /// The rows to lock.
        lock: Option<Lock>,
        /// What to read.
        fetch: Fetch,
    },
    /// Stores all of a commit or nothing, and ends the transaction if one is open. Gives
    /// [`Response::Committed`] or [`Response::Conflict`].
    Commit {
        /// The commit.
        write: Box<Write>,
        /// Whether a locking transaction is open.
        in_transaction: bool,
    },
    /// Begins a transaction, takes the book's lock for numbering, and then reads what there is to
    /// number. Writers never take that lock. Gives [`Response::Unnumbered`].
    LockLog {
        /// Whether to wait if the lock is taken.
        wait: bool,
        /// The most commits to read.
        limit: usize,
    },
    /// Sets the `seq` of each commit, given by id, and commits. Gives [`Response::Done`].
    Number(Vec<(i64, i64)>),
    /// Ends the transaction. Gives [`Response::Done`].
    Rollback,
}

/// The kind of transaction that is open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Isolation {
    /// None.
    #[default]
    Autocommit,
    /// One that keeps locks. Each read sees the latest commits.
    Locking,
    /// One that reads a single snapshot.
    Snapshot,
}

/// Exclusive locks on those of some records that exist.
#[derive(Debug, Clone)]
pub struct Lock {
    /// The book's gate, which is locked first, and whether its lock is shared or exclusive.
    pub gate: Option<(String, LockMode)>,
    /// The ids, in the order to lock them in.
    pub ids: Vec<String>,
    /// Whether to wait for a row that is locked, or to pass over it.
    pub wait: bool,
}

/// What to read, beside the book's row and the time.
///
/// In a locking transaction the parts may come from several snapshots, but in this order.
#[derive(Debug, Clone, Default)]
pub struct Fetch {
    /// Each id, with the version that is in memory or [`ABSENT`](crate::kernel::rows::ABSENT).
    pub records: Vec<(String, i64)>,
    /// The ids of the scopes whose first deadline to give. The empty one is the whole book.
    pub scopes: Vec<String>,
    /// Ranges, whose records are given too.
    pub ranges: Vec<KeyRange>,
    /// Rows of the log.
    pub log: Vec<LogQuery>,
    /// Whether to give the end of the log.
    pub head: bool,
    /// If given, the ranges and all records but these are read past the transaction's snapshot, which
    /// takes shared locks.
    pub latest_except: Option<BTreeSet<String>>,
}

/// The result of a [`Request`].
#[derive(Debug)]
pub enum Response {
    /// What was read.
    Fetched(Box<Fetched>),
    /// The commit is stored.
    Committed,
    /// A check failed or a row was locked, so nothing is stored.
    Conflict,
    /// What there is to number. `None` if the lock was taken.
    Unnumbered(Option<Unnumbered>),
    /// It is done.
    Done,
}

/// The answer to a [`Fetch`].
#[derive(Debug, Default)]
pub struct Fetched {
    /// The ids of the rows that were locked.
    pub locked: Vec<String>,
    /// `None` if the database no longer has the book.
    pub book: Option<BookRow>,
    /// The records that exist, of those asked for by id or through a range.
    pub records: Vec<FetchedRecord>,
    /// The place of the first deadline of each scope that has one.
    pub first_deadlines: Vec<String>,
    /// For each range, its keys with their records' ids, in any order.
    pub ranges: Vec<Vec<(String, String)>>,
    /// For each query of the log, its rows in any order.
    pub log: Vec<Vec<LogRow>>,
    /// The end of the log, if it was asked for.
    pub head: Head,
    /// Whether it took several statements without a snapshot, so that only the rows which are locked
    /// are sure to be of one state.
    pub torn: bool,
}

/// A book's own row.
#[derive(Debug, Clone)]
pub struct BookRow {
    /// Its first name, and where its counters start.
    pub identity: Identity,
    /// Its format.
    pub format: i64,
    /// Every kind of record in it, so that a build that lacks one can refuse it unread. These are
    /// the values of its listings before [`KINDS_END`](crate::kernel::listing::KINDS_END).
    pub kinds: Vec<String>,
    /// The database's time.
    pub now: Time,
    /// Where the book is, if that was read. The engine does not look at it.
    pub location: String,
}

/// A record that exists.
#[derive(Debug, Clone)]
pub struct FetchedRecord {
    /// The id of the commit that wrote it.
    pub version: i64,
    /// All but the id may be left empty if memory has this version.
    pub record: StoredRecord,
}

/// A row of the table of records, without its version.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredRecord {
    /// Its id.
    pub id: String,
    /// Its kind.
    pub kind: String,
    /// The fingerprint of the request that made it, or nothing.
    pub fingerprint: String,
    /// Its JSON.
    pub body: String,
    /// Its time, if it is in [`Table::Timeline`](crate::kernel::cache::Table). A fetch may leave it out.
    pub at: Option<Time>,
}

impl StoredRecord {
    /// The row of a record that is implied or derived.
    pub(crate) fn unlogged(record: &dyn AnyRecord) -> Self {
        let (id, kind) = (record.record_id().into(), record.kind().into());
        Self { id, kind, fingerprint: String::new(), body: record.body(), at: None }
    }

    /// Its key in the timeline.
    pub fn timeline_key(&self) -> Option<String> {
        key_of_row(self.at?, &self.id)
    }
}

impl From<Change> for StoredRecord {
    fn from(Change { id, kind, body, fingerprint, at, .. }: Change) -> Self {
        let fingerprint = fingerprint.as_ref().map_or("", |each| each.as_str()).into();
        Self { id: id.into(), kind: kind.into(), fingerprint, body, at }
    }
}

/// A commit as a value. Its ticket is drawn once all its locks are held.
#[derive(Debug, Clone)]
pub struct Write {
    /// The name that the book must have been given first.
    pub origin: BookName,
    /// Its row in the log. Each record that it writes gets `log.id` as its version.
    pub log: LogRow,
    /// What it read or replaces, in id order.
    pub checks: Vec<Check>,
    /// The new records, in id order.
    pub inserts: Vec<StoredRecord>,
    /// The records that it replaces, in id order.
    pub updates: Vec<StoredRecord>,
    /// The places that it gives to a record, each with that record's id.
    pub listed: Vec<(String, String)>,
    /// The places that it frees.
    pub unlisted: Vec<String>,
    /// The ids of earlier commits, each with its new list of records.
    pub redacted: Vec<(i64, String)>,
    /// Only for a load's large commit. Its `inserts` and `updates` are then empty, and it has no
    /// check for a record that it inserts, since the insert tests that.
    pub parts: Option<Parts>,
}

/// The rest of a commit that takes several rows of the log.
#[derive(Debug, Clone, Default)]
pub struct Parts {
    /// The rows after the first.
    pub log: Vec<LogRow>,
    /// The new records in id order, each with its version: the id of the row that has it.
    pub inserts: PackedRecords,
    /// Likewise the records that it replaces.
    pub updates: PackedRecords,
}

/// A condition of a commit.
#[derive(Debug, Clone)]
pub struct Check {
    /// A record's id.
    pub id: String,
    /// The version that it must have, or [`ABSENT`](crate::kernel::rows::ABSENT).
    pub version: i64,
    /// How it is kept so until the commit ends.
    pub lock: LockMode,
    /// Whether it is the book's gate, and exists. Sharing its lock must not write to its row.
    pub gate: bool,
}

/// How a row is locked. A commit never waits for the lock of a row that exists: it has a conflict.
///
/// An absent row is locked by inserting it, which waits for any other insert of it. If the commit
/// only read it, the row is deleted again in the same transaction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LockMode {
    /// The record never changes. Only a restore can take it away.
    None,
    /// The commit read it.
    Shared,
    /// The commit writes it.
    Exclusive,
}

/// The commits that are visible and have no position.
#[derive(Debug, Default)]
pub struct Unnumbered {
    /// The last position that has been given, or 0.
    pub seq: i64,
    /// The ticket, id and size of the first ones, in any order.
    pub commits: Vec<(i64, i64, i64)>,
}

/// Why a request failed. No transaction is open afterwards, though the server may keep the locks of
/// a lost connection for a while.
#[derive(Debug, Clone)]
pub enum Fault {
    /// A lock stayed taken for too long.
    LockTimeout,
    /// The database ended it for another writer's sake: a deadlock, or a race to insert one id.
    Aborted(String),
    /// It took no effect, and will not.
    Failed(String),
    /// A commit may have been stored, or may still be on its way.
    InDoubt(String),
    /// Asking again will not help. This one leaves a transaction open, for the engine to roll back.
    Fatal(Error),
}
