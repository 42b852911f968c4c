//! What an operation sees of the book.

use std::sync::Arc;

use super::backing::{Backing, IdRange, LogRange};
use super::log::LogRow;
use super::memory::Memory;
use super::rows::Row;
use super::{
    AnyRecord, BookError, Damaged, Error, Record, RecordId, RequestFingerprint, StorageError,
};
use crate::value::Time;
use crate::wire::{BookName, Cursor};

/// Why an operation ended early.
pub(crate) enum Stop {
    Refused(Error),
    /// It needs something that is not in memory. The driver loads that and runs it again.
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

    /// The last position taken in the book's order. It rises with every event.
    pub(crate) fn position(&self) -> i64 {
        self.memory.position()
    }

    /// Rises with every record written.
    pub(crate) fn changes(&self) -> usize {
        self.memory.changes()
    }

    /// The name by which other books know this one.
    pub(crate) fn origin(&self) -> &BookName {
        &self.memory.origin
    }

    pub(super) fn row(&mut self, id: &RecordId) -> Outcome<Option<Row>> {
        match self.memory.rows.get(id) {
            Some(row) => Ok(Some(row.clone())),
            None => self.absent(id),
        }
    }

    /// For a row that is not in memory: `None` if the book has none either.
    fn absent<T>(&mut self, id: &RecordId) -> Outcome<Option<T>> {
        match self.memory.loads() {
            Some(loads) if !loads.ids.contains(id) && !loads.wanted.assumed_absent.contains(id) => {
                loads.wanted.ids.insert(id.clone());
                Err(Stop::NeedsLoad)
            }
            _ => Ok(None),
        }
    }

    /// Like [`Tx::row`], but assumes that a row which is not in memory is absent. The driver checks
    /// that before it answers.
    pub(super) fn row_or_assume_absent(&mut self, id: &RecordId) -> Option<Row> {
        let row = self.memory.rows.get(id).cloned();
        if let Some(loads) = self.memory.loads().filter(|_| row.is_none())
            && !loads.ids.contains(id)
        {
            loads.wanted.assumed_absent.insert(id.clone());
        }
        row
    }

    /// `None` if there is no such record, or it is of another kind.
    pub(crate) fn find<R: Record>(&mut self, id: &RecordId) -> Outcome<Option<R>> {
        match self.memory.rows.get(id) {
            Some(row) => cast(&*row.record),
            None => self.absent(id),
        }
    }

    /// Has these records loaded together, so that reading them one after another costs one query.
    pub(crate) fn prefetch(&mut self, ids: impl IntoIterator<Item = RecordId>) -> Outcome<()> {
        let mut outcome = Ok(());
        for id in ids {
            if !self.memory.rows.has(&id) {
                outcome = outcome.and(self.absent::<()>(&id).map(drop));
            }
        }
        outcome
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

    /// The first `limit` rows past `prefix + after` whose ids start with `prefix`.
    pub(super) fn rows(
        &mut self,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Outcome<Vec<(RecordId, Row)>> {
        let range =
            IdRange { after: [prefix, after].concat(), before: prefix_upper_bound(prefix), limit };
        if let Some(loads) = self.memory.loads()
            && !loads.id_ranges.contains(&range)
        {
            loads.wanted.id_ranges.insert(range);
            return Err(Stop::NeedsLoad);
        }
        let rows = self.memory.rows.range(prefix, &range.after).take(limit);
        Ok(rows.map(|(id, row)| (id.clone(), row.clone())).collect())
    }

    /// The stored records under `prefix`, in id order, each with the cursor that goes on after it.
    pub(crate) fn range<R: Record>(
        &mut self,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<(Cursor, R)>> {
        let names = self.range_names(prefix, after, limit)?;
        self.each(names, |tx, name| {
            let record = tx.get(&RecordId::new(format_args!("{prefix}{name}")))?;
            Ok((name, record))
        })
    }

    /// What follows `prefix` in the ids of [`Tx::range`].
    pub(crate) fn range_names(
        &mut self,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Outcome<Vec<Cursor>> {
        let rows = self.rows(prefix, after.map_or("", |after| after), limit)?;
        Ok(rows.iter().map(|(id, _)| id.as_str()[prefix.len()..].into()).collect())
    }

    /// The ids of the live records listed under `prefix`, each with the cursor that goes on after
    /// it. Live records are always in memory.
    pub(crate) fn listed(
        &self,
        prefix: &str,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Vec<(Cursor, RecordId)> {
        let start = [prefix, after.map_or("", |after| after)].concat();
        let places = self.memory.rows.listed_after(&start);
        let listed =
            places.map_while(|(place, id)| Some((place.strip_prefix(prefix)?.into(), id.clone())));
        listed.take(limit).collect()
    }

    /// Committed rows of the log. The draft is not among them.
    pub(super) fn log(&mut self, range: LogRange) -> Outcome<Arc<[LogRow]>> {
        match &mut self.memory.backing {
            Backing::InMemory(log) => Ok(range.cut_from(log).into()),
            Backing::Database(loads) => loads.log_ranges.get(&range).cloned().ok_or_else(|| {
                loads.wanted.log_ranges.insert(range);
                Stop::NeedsLoad
            }),
        }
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

/// The exclusive upper bound of the ids that start with `prefix`, which must end in ASCII. For an
/// empty prefix it is `~`, since every id starts with a letter.
fn prefix_upper_bound(prefix: &str) -> String {
    let mut past = prefix.to_owned();
    let last = past.pop().map_or('~', |last| char::from(last as u8 + 1));
    past.push(last);
    past
}
