//! Writing an export into a database as a new book, in one transaction.

use std::collections::BTreeMap;

use super::open::{found_book, has_tables};
use super::query::{Sql, params};
use super::step::{Dialect, Failure, Options, Rows, Script, Statement};
use crate::engine::StoredRecord;
use crate::kernel::deadlines::places;
use crate::kernel::export::ExportReader;
use crate::kernel::log::{Change, Commit};
use crate::kernel::memory::Identity;
use crate::kernel::{BookError, Error, RecordId, Registry, StorageError};

/// Copies an export into a database. A store runs its scripts as it does a
/// `Driver`'s, on one connection, and closes that connection at the end or after
/// any error, so that an import is whole or absent.
pub struct Import {
    sql: Sql,
    reader: ExportReader,
    /// Read, but not yet written.
    commits: Vec<Commit>,
    /// The places of the records that are live so far.
    live: BTreeMap<RecordId, Vec<String>>,
    stage: Stage,
}

/// What an [`Import`] needs next.
#[derive(Debug)]
pub enum ImportStep {
    /// Pass the export's next few hundred lines to [`Import::read`], or none at its end.
    Read,
    /// Run these, then call [`Import::resume`].
    Run(Script),
    /// The book is committed.
    Done,
}

enum Stage {
    Header,
    WhetherTablesExist,
    WhetherNameIsFree,
    IdOfNewBook,
    Commits(i64),
    Committing,
}

impl Import {
    pub(crate) fn with_registry(
        registry: &'static Registry,
        options: Options,
    ) -> Result<Self, Error> {
        if options.read_only {
            return Err(BookError::ReadOnly {}.into());
        }
        let (sql, reader) = (Sql::new(options)?, ExportReader::new(registry));
        Ok(Self { sql, reader, commits: Vec::new(), live: BTreeMap::new(), stage: Stage::Header })
    }

    /// Takes the next lines of the export. No lines means that it has ended.
    pub fn read(&mut self, lines: &[impl AsRef<str>]) -> Result<ImportStep, Error> {
        for line in lines {
            self.commits.extend(self.reader.read(line.as_ref())?);
        }
        if lines.is_empty() {
            self.reader.finish()?;
        }
        match self.stage {
            Stage::Commits(book) if lines.is_empty() => {
                let kinds = Vec::from_iter(self.reader.kinds.iter().copied()).join(" ");
                let Identity { base, .. } = self.reader.finish()?;
                let text = "UPDATE holdbook_books SET kinds = ?, base = ? WHERE id = ?";
                let mut statements = vec![self.sql.statement(text, params![kinds, base, book])];
                let listed = std::mem::take(&mut self.live).into_iter().flat_map(|(id, places)| {
                    places.into_iter().map(move |place| (place, id.to_string()))
                });
                statements.extend(self.sql.write_listings(book, &Vec::from_iter(listed)));
                statements.extend(self.sql.end("COMMIT"));
                Ok(self.ask(Stage::Committing, statements))
            }
            Stage::Commits(book) => Ok(self.write_commits(book)),
            _ if self.reader.origin().is_none() => Ok(ImportStep::Read),
            _ => {
                let mut statements = Vec::new();
                if self.sql.dialect() == Dialect::Sqlite {
                    let timeout = self.sql.options.lock_timeout_ms;
                    statements = self.sql.plain(&[&format!("PRAGMA busy_timeout = {timeout}")]);
                }
                statements.push(self.sql.count_tables());
                Ok(self.ask(Stage::WhetherTablesExist, statements))
            }
        }
    }

    /// Goes on with the rows of each statement of the last script, or with its failure.
    pub fn resume(&mut self, outcome: Result<Vec<Rows>, Failure>) -> Result<ImportStep, Error> {
        let rows = outcome.map_err(|failure| self.failed(failure))?.pop().unwrap_or_default();
        let name = &self.sql.options.name;
        match self.stage {
            Stage::WhetherTablesExist => {
                let mut statements =
                    if has_tables(&rows)? { Vec::new() } else { self.sql.create_tables()? };
                statements.push(self.sql.find_book());
                Ok(self.ask(Stage::WhetherNameIsFree, statements))
            }
            Stage::WhetherNameIsFree if !rows.is_empty() => {
                Err(StorageError::BookExists { book: name.to_string() }.into())
            }
            Stage::WhetherNameIsFree => {
                let origin =
                    &Identity { origin: self.reader.origin().unwrap_or(name).clone(), base: 0 };
                let mut statements = self.sql.begin();
                statements.extend([self.sql.insert_book(origin, false), self.sql.find_book()]);
                Ok(self.ask(Stage::IdOfNewBook, statements))
            }
            Stage::IdOfNewBook => {
                let book = found_book(name, &rows)?;
                self.stage = Stage::Commits(book);
                Ok(self.write_commits(book))
            }
            Stage::Header | Stage::Commits(_) => Ok(ImportStep::Read),
            Stage::Committing => Ok(ImportStep::Done),
        }
    }

    fn failed(&self, failure: Failure) -> StorageError {
        match self.stage {
            _ if failure.is_lock_timeout(self.sql.dialect()) => {
                StorageError::LockTimeout { waited_ms: self.sql.options.lock_timeout_ms }
            }
            Stage::Committing => StorageError::OutcomeUnknown { detail: failure.message },
            _ => StorageError::StorageFailed { detail: failure.message },
        }
    }

    fn write_commits(&mut self, book: i64) -> ImportStep {
        let commits = std::mem::take(&mut self.commits);
        let mut latest = BTreeMap::new();
        for commit in &commits {
            for row in commit.all_rows() {
                let change = Change::of(&row);
                match places(&change.id, &*row.record) {
                    places if places.is_empty() => self.live.remove(&change.id),
                    places => self.live.insert(change.id.clone(), places),
                };
                latest.insert(change.id.clone(), (commit.id, StoredRecord::from(change)));
            }
        }
        let log: Vec<_> = commits.iter().map(Commit::encode).collect();
        let mut statements = self.sql.insert_log(book, &log);
        statements.extend(self.sql.write_records(
            book,
            latest.values().map(|(id, record)| (*id, record)),
            true,
        ));
        ImportStep::Run(Script { statements, delay_ms: 0 })
    }

    fn ask(&mut self, stage: Stage, statements: Vec<Statement>) -> ImportStep {
        self.stage = stage;
        ImportStep::Run(Script { statements, delay_ms: 0 })
    }
}
