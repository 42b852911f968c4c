//! Filling the table of listings from format 1's live records, a page at a time.

use super::statements::Columns;
use crate::kernel::deadlines::places;
use crate::kernel::log::Change;
use crate::kernel::{Damaged, RecordId, Registry, StorageError};
use crate::sql::query::{Sql, params};
use crate::sql::step::{Cells, Rows, Statement};

const PAGE: usize = 500;

/// Places, each with the id of its record.
pub(super) type Listings = Vec<(String, String)>;

#[derive(Default)]
pub(super) struct Backfill {
    pub books: Vec<i64>,
    /// The live records that have been read, and those of them that are damaged.
    pub records: usize,
    pub damaged: usize,
    /// The index of the book at hand, and the last id that was read in it.
    book: usize,
    after: String,
    /// The damaged records of the last page, each with its version.
    unlisted: Vec<(RecordId, i64)>,
    awaited: Option<Awaited>,
}

enum Awaited {
    Page,
    /// The commit that last wrote this damaged record.
    Commit(RecordId),
}

impl Backfill {
    pub(super) fn new(books: Vec<i64>) -> Self {
        Self { books, ..Self::default() }
    }

    /// Gives a script that lists the records in `rows` and reads on, or `None` after the last book.
    pub(super) fn resume(
        &mut self,
        registry: &Registry,
        (sql, columns): (&Sql, &Columns),
        rows: &Rows,
    ) -> Result<Option<Vec<Statement>>, StorageError> {
        let listings = match self.awaited.take() {
            None => Vec::new(),
            Some(Awaited::Page) => self.take_page(registry, rows)?,
            Some(Awaited::Commit(id)) => logged_listings(registry, &id, rows),
        };
        let Some(&book) = self.books.get(self.book) else { return Ok(None) };
        let mut statements = sql.in_one_commit(sql.write_listings(book, &listings));
        let (awaited, read) = match self.unlisted.pop() {
            Some((id, version)) => {
                let text = "SELECT records FROM holdbook_log WHERE book = ? AND id = ?";
                (Awaited::Commit(id), sql.statement(text, params![book, version]))
            }
            None => (Awaited::Page, live_records(sql, columns, book, &self.after)),
        };
        self.awaited = Some(awaited);
        statements.push(read);
        Ok(Some(statements))
    }

    fn take_page(&mut self, registry: &Registry, rows: &Rows) -> Result<Listings, StorageError> {
        if rows.is_empty() {
            (self.book, self.after) = (self.book + 1, String::new());
        }
        let mut listings = Vec::new();
        for mut cells in rows.iter().cloned().map(Cells::new) {
            let (id, version) = (RecordId::from(cells.text()), cells.integer()?);
            let record = registry.decode(&id, &cells.text(), &cells.text());
            listings.extend(places(&id, &*record).into_iter().map(|place| (place, id.to_string())));
            (self.records, self.after) = (self.records + 1, id.to_string());
            if record.downcast::<Damaged>().is_some() {
                self.damaged += 1;
                self.unlisted.push((id, version));
            }
        }
        Ok(listings)
    }
}

/// A damaged record is listed as the log has it, so that it is open work again once it is repaired.
fn logged_listings(registry: &Registry, id: &RecordId, rows: &Rows) -> Listings {
    let records = Cells::new(rows.first().cloned().unwrap_or_default()).text();
    let changes: Vec<Change> = serde_json::from_str(&records).unwrap_or_default();
    let logged = changes.into_iter().rfind(|change| change.id == *id);
    let places = logged.map(|change| places(id, &*change.decode(registry).record));
    places.into_iter().flatten().map(|place| (place, id.to_string())).collect()
}

fn live_records(sql: &Sql, columns: &Columns, book: i64, after: &str) -> Statement {
    let version = if columns.has_version() { "version" } else { "seq" };
    let text = format!(
        "SELECT {}, r.{version}, r.kind, r.body FROM {} \
         WHERE r.book = ? AND r.id > ? AND r.live <> 0 ORDER BY r.id LIMIT {PAGE}",
        sql.as_text("r.id"),
        sql.records_by_id()
    );
    sql.statement(&text, params![book, after])
}
