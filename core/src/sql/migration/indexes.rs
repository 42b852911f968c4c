//! Filling what search and the reports need from format 1's transactions, a page at a time. Every
//! write replaces what an interrupted migration left.

use crate::engine::StoredRecord;
use crate::kernel::{Derivations, RecordId, Registry, StorageError};
use crate::sql::query::{Sql, params};
use crate::sql::step::{Cells, Rows, Statement};

const PAGE: usize = 500;

pub(super) struct Indexing {
    registry: &'static Registry,
    /// The books that are left, with the one at hand last.
    books: Vec<i64>,
    derivations: Derivations,
    /// The last id that was read in that book, until all have been.
    after: Option<String>,
    /// The highest version in it.
    version: i64,
}

impl Indexing {
    pub(super) fn new(registry: &'static Registry, books: Vec<i64>) -> Self {
        let derivations = Derivations::new(registry);
        Self { registry, books, derivations, after: Some(String::new()), version: 0 }
    }

    /// The script that reads the next page, or `None` after the last book.
    pub(super) fn read(&self, sql: &Sql) -> Option<Vec<Statement>> {
        let text = format!(
            "SELECT {}, r.version, r.kind, r.stamp, r.body FROM {} WHERE r.book = ? AND r.id > ? \
             AND r.kind IN ('currency', 'transaction') ORDER BY r.id LIMIT {PAGE}",
            sql.as_text("r.id"),
            sql.records_by_id()
        );
        let after = self.after.as_deref().unwrap_or_default();
        Some(vec![sql.statement(&text, params![*self.books.last()?, after])])
    }

    /// Takes the rows of the last script, and gives the next.
    pub(super) fn resume(
        &mut self,
        sql: &Sql,
        rows: &Rows,
    ) -> Result<Option<Vec<Statement>>, StorageError> {
        let Some(&book) = self.books.last() else { return Ok(None) };
        let write = |records: Vec<(i64, StoredRecord)>| {
            let records = records.iter().map(|(version, record)| (*version, record));
            sql.in_one_commit(sql.write_records(book, records, true))
        };
        if self.after.is_some() && !rows.is_empty() {
            let mut statements = write(self.take_page(rows)?);
            statements.extend(self.read(sql).into_iter().flatten());
            return Ok(Some(statements));
        }
        self.after = None;
        let derived = self.derivations.by_ref().take(PAGE);
        let derived =
            Vec::from_iter(derived.map(|record| (self.version, StoredRecord::unlogged(&*record))));
        if !derived.is_empty() {
            return Ok(Some(write(derived)));
        }
        self.books.pop();
        *self = Self::new(self.registry, std::mem::take(&mut self.books));
        Ok(self.read(sql))
    }

    /// The rows to write for these records, each with its version.
    fn take_page(&mut self, rows: &Rows) -> Result<Vec<(i64, StoredRecord)>, StorageError> {
        let mut written = Vec::new();
        for mut cells in rows.iter().cloned().map(Cells::new) {
            let (id, version) = (cells.text(), cells.integer()?);
            let [kind, fingerprint, body] = [(); 3].map(|()| cells.text());
            let record = self.registry.decode(&RecordId::from(id.clone()), &kind, &body);
            self.derivations.add(&*record);
            (self.after, self.version) = (Some(id.clone()), self.version.max(version));

            // Format 1 has the entries already.
            let implied = record.implied().into_iter().filter(|implied| implied.kind() != "entry");
            written.extend(implied.map(|implied| (version, StoredRecord::unlogged(&*implied))));
            if let at @ Some(_) = record.timeline_at() {
                written.push((version, StoredRecord { id, kind, fingerprint, body, at }));
            }
        }
        Ok(written)
    }
}
