//! What an operation sees of the book.

use std::sync::Arc;

use super::cache::Head;
use super::log::{LogQuery, LogRow};
use super::memory::{Backing, Memory};
use super::rows::Row;
use super::{
    AnyRecord, BookError, Damaged, Error, Record, RecordId, RequestFingerprint, StorageError,
};
use crate::value::Time;
use crate::wire::BookName;

/// Why an operation ended early.
pub(crate) enum Stop {
    Refused(Error),
    /// It needs something that is not in memory, or a deadline to be settled. The engine sees to
    /// that and runs it again.
    NeedsLoad,
    /// A long operation has filled one commit. Its changes are kept, and it is run again.
    CommitFull,
}

impl<T: Into<Error>> From<T> for Stop {
    fn from(error: T) -> Self {
        Self::Refused(error.into())
    }
}

pub(crate) type Outcome<T> = Result<T, Stop>;

/// A read of the whole book. Each call takes one page, and the last gives the result. A call that
/// stops with [`Stop::NeedsLoad`] is repeated, so it must not have changed the scan's state.
pub(crate) type Scan<T> = Box<dyn FnMut(&mut Tx) -> Outcome<Option<T>> + Send>;

/// Reads and writes records, at one moment. Whatever an operation wrote is undone if it stops.
pub(crate) struct Tx<'book> {
    pub(super) memory: &'book mut Memory,
    pub(super) now: Time,
    in_atomic: bool,
}

impl<'book> Tx<'book> {
    pub(crate) fn new(memory: &'book mut Memory) -> Self {
        Self::at(memory.now, memory)
    }

    pub(super) fn at(now: Time, memory: &'book mut Memory) -> Self {
        Self { memory, now, in_atomic: false }
    }

    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// The time of the call, which is later than [`Tx::now`] while it settles an earlier deadline.
    pub(crate) fn called_at(&self) -> Time {
        self.memory.now
    }

    /// Rises with every record written.
    pub(crate) fn changes(&self) -> usize {
        self.memory.changes()
    }

    /// Whether the handle cannot write. Its time is then that of the last commit.
    pub(crate) fn is_read_only(&self) -> bool {
        self.memory.read_only
    }

    /// Whether calls leave due deadlines alone for now, because another transaction has locked one.
    pub(crate) fn is_share_paused(&self) -> bool {
        self.memory.share_paused
    }

    /// The name by which other books know this one.
    pub(crate) fn origin(&self) -> &BookName {
        &self.memory.identity.origin
    }

    /// Whether the book had anything in it before it was brought from format 1.
    pub(crate) fn was_migrated(&self) -> bool {
        self.memory.identity.base > 0
    }

    pub(super) fn row(&mut self, id: &RecordId) -> Outcome<Option<Row>> {
        self.read(id)?;
        Ok(self.memory.rows.get(id).cloned())
    }

    /// Notes that the call depends on this row. Afterwards memory has it, or the book has none.
    fn read(&mut self, id: &RecordId) -> Outcome<()> {
        if let Backing::Database(cache) = &mut self.memory.backing {
            if !cache.reads.ids.contains(id) {
                cache.reads.ids.insert(id.clone());
            }
            if !self.memory.rows.has(id)
                && !cache.loaded.absent.contains(id)
                && !cache.reads.assumed_absent.contains(id)
            {
                return Err(Stop::NeedsLoad);
            }
        }
        if self.memory.settling.enabled { self.check_deadlines(id) } else { Ok(()) }
    }

    /// Like [`Tx::row`], but assumes that a row which is not in memory is absent. That is checked
    /// like any other read.
    pub(super) fn row_or_assume_absent(&mut self, id: &RecordId) -> Option<Row> {
        let row = self.memory.rows.get(id).cloned();
        if let Some(cache) = self.memory.cache() {
            cache.reads.ids.insert(id.clone());
            cache.reads.assumed_absent.extend(row.is_none().then(|| id.clone()));
        }
        row
    }

    /// Lets later reads of this id go by [`Tx::row_or_assume_absent`].
    pub(crate) fn assume_absent(&mut self, id: &RecordId) {
        self.row_or_assume_absent(id);
    }

    /// Whether memory has a record with this id. If not, the call must have read the id, or else must
    /// write it, which makes its absence a condition of the commit.
    pub(crate) fn is_taken(&self, id: &RecordId) -> bool {
        self.memory.rows.has(id)
    }

    /// `None` if there is no such record, or it is of another kind.
    pub(crate) fn find<R: Record>(&mut self, id: &RecordId) -> Outcome<Option<R>> {
        self.read(id)?;
        self.memory.rows.get(id).map_or(Ok(None), |row| cast(&*row.record))
    }

    /// Has these records loaded together, so that reading them one after another costs one query.
    /// They count as read.
    pub(crate) fn prefetch(&mut self, ids: impl IntoIterator<Item = RecordId>) -> Outcome<()> {
        if self.memory.cache().is_none() && !self.memory.settling.enabled {
            return Ok(());
        }
        ids.into_iter().map(|id| self.read(&id)).fold(Ok(()), Result::and)
    }

    /// A record as memory has it, which may be stale or past its deadline. It does not count as
    /// read, so it may only decide what to [prefetch](Tx::prefetch).
    pub(crate) fn peek<R: Record>(&self, id: &RecordId) -> Option<&R> {
        self.memory.rows.get(id)?.record.downcast()
    }

    /// A record that another one points to, so that its absence is damage.
    pub(crate) fn get<R: Record>(&mut self, id: &RecordId) -> Outcome<R> {
        self.find(id)?.ok_or_else(|| StorageError::damaged(id, "it is missing").into())
    }

    /// Writes a record. It must have been read first, unless its id is sure to be new.
    pub(crate) fn put<R: Record>(&mut self, record: R) {
        self.write(Arc::new(record), None);
    }

    /// Keeps the row's fingerprint unless another is given.
    pub(super) fn write(
        &mut self,
        record: Arc<dyn AnyRecord>,
        fingerprint: Option<RequestFingerprint>,
    ) {
        self.memory.rows.change(record, fingerprint);
    }

    /// Runs the commands of an atomic batch.
    pub(crate) fn atomically<T>(&mut self, commands: impl FnOnce(&mut Self) -> T) -> T {
        self.in_atomic = true;
        let outcome = commands(self);
        self.in_atomic = false;
        outcome
    }

    /// Whether other commands take effect only if this one succeeds. An operation that would
    /// succeed without doing what its name says must refuse then, or those could run twice.
    pub(crate) fn in_atomic(&self) -> bool {
        self.in_atomic
    }

    /// For a report that is about to be set aside, because it cannot settle what it names.
    pub(crate) fn check_may_set_aside(&self, id: impl ToString) -> Result<(), BookError> {
        if self.in_atomic {
            Err(BookError::ReportNotApplied { id: id.to_string() })
        } else {
            Ok(())
        }
    }

    /// Runs `step` and undoes it if it stops.
    pub(crate) fn with_savepoint<T>(
        &mut self,
        step: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let savepoint = self.memory.savepoint();
        let outcome = step(self);
        if let Err(Stop::Refused(_) | Stop::NeedsLoad) = outcome {
            self.memory.undo(savepoint);
        }
        outcome
    }

    /// Runs `step` to see what comes of it, and undoes it.
    pub(crate) fn rehearse<T>(&mut self, step: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let savepoint = self.memory.savepoint();
        let output = step(self);
        self.memory.undo(savepoint);
        output
    }

    /// Maps `step` over `items`. When one step needs a record loaded, the rest still run to find
    /// what they need, so that a single query serves them all.
    pub(crate) fn each<Item, T>(
        &mut self,
        items: impl IntoIterator<Item = Item>,
        mut step: impl FnMut(&mut Self, Item) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let items = items.into_iter();
        let mut outputs = Some(Vec::with_capacity(items.size_hint().0));
        for item in items {
            match (self.with_savepoint(|tx| step(tx, item)), &mut outputs) {
                (Ok(output), Some(outputs)) => outputs.push(output),
                (Err(Stop::NeedsLoad), _) | (_, None) => outputs = None,
                (Err(stop), Some(_)) => return Err(stop),
            }
        }
        outputs.ok_or(Stop::NeedsLoad)
    }

    /// Committed rows of the log. The draft is not among them.
    pub(super) fn log(&mut self, query: LogQuery) -> Outcome<Arc<[LogRow]>> {
        match &mut self.memory.backing {
            Backing::InMemory(log) => Ok(log.query(query).into()),
            Backing::Database(cache) => cache.loaded.log.get(&query).cloned().ok_or_else(|| {
                cache.reads.missing_log.insert(query);
                Stop::NeedsLoad
            }),
        }
    }

    /// The end of the log. Commits that have no position yet are not counted in its `seq`.
    pub(super) fn head(&mut self) -> Outcome<Head> {
        match &mut self.memory.backing {
            Backing::InMemory(log) => Ok(log.head()),
            Backing::Database(cache) => cache.loaded.head.ok_or_else(|| {
                cache.reads.missing_head = true;
                Stop::NeedsLoad
            }),
        }
    }

    /// Runs `read` once every commit from before the call has its position. A read-only handle
    /// and a caller's transaction give no positions, so there it runs on those that have been given.
    pub(super) fn with_positions<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.memory.in_callers_transaction {
            return read(self);
        }
        if self.memory.call.after_changes {
            self.memory.call.needs_commit = true;
            return Err(Stop::NeedsLoad);
        }
        let Some(cache) = self.memory.cache().filter(|cache| !cache.loaded.numbered) else {
            return read(self);
        };
        cache.reads.needs_numbering = true;
        // There is often nothing to number, and then the same query serves the read.
        read(self).and(Err(Stop::NeedsLoad)).or(Err(Stop::NeedsLoad))
    }

    /// On a read-only handle, the commits that have no position yet, at the positions that they
    /// would get now. Any other handle numbers them, and gets none here.
    pub(super) fn unnumbered(&mut self) -> Outcome<Arc<[LogRow]>> {
        if self.memory.read_only { self.log(LogQuery::Provisional) } else { Ok(Arc::default()) }
    }

    /// Runs a scan to its end, which only a book in memory can do in one go.
    pub(crate) fn scan_whole<T>(&mut self, mut scan: Scan<T>) -> Outcome<T> {
        loop {
            if let Some(output) = scan(self)? {
                return Ok(output);
            }
        }
    }
}

pub(super) fn cast<R: Record>(record: &dyn AnyRecord) -> Outcome<Option<R>> {
    match record.downcast::<Damaged>() {
        Some(damaged) => Err(StorageError::damaged(&damaged.id, &damaged.problem).into()),
        None => Ok(record.downcast::<R>().cloned()),
    }
}
