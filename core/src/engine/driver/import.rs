//! Writing an export into a database as a new book, in one transaction.

use std::collections::BTreeMap;

use super::fetch::Stored;
use super::open::{found_book, has_tables};
use super::sql::Sql;
use super::step::{Dialect, Failure, Options, Rows, Script, Statement};
use crate::Error;
use crate::kernel::export::ExportReader;
use crate::kernel::log::{Change, Commit};
use crate::kernel::{BookError, StorageError};

/// Copies an export into a database. A store runs its scripts as it does a
/// [`Driver`](super::Driver)'s, on one connection, and closes that connection at the end or after
/// any error, so that an import is whole or absent.
pub struct Import {
    sql: Sql,
    reader: ExportReader,
    /// Read, but not yet written.
    commits: Vec<Commit>,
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
    Commits(Stored),
    Committing,
}

impl Import {
    /// An import as the book that `options` names. Its first step is [`ImportStep::Read`].
    pub fn new(options: Options) -> Result<Self, Error> {
        if options.read_only {
            return Err(BookError::ReadOnly {}.into());
        }
        let (sql, reader) = (Sql::new(options)?, ExportReader::new(&crate::api::REGISTRY));
        Ok(Self { sql, reader, commits: Vec::new(), stage: Stage::Header })
    }

    /// Takes the next lines of the export. No lines means that it has ended.
    pub fn read(&mut self, lines: &[impl AsRef<str>]) -> Result<ImportStep, Error> {
        for line in lines {
            self.commits.extend(self.reader.read(line.as_ref())?);
        }
        if lines.is_empty() {
            self.reader.finish()?;
        }
        match &mut self.stage {
            Stage::Commits(stored) if lines.is_empty() => {
                stored.kinds = self.reader.kinds.clone();
                let mut statements =
                    vec![self.sql.update_book(stored, self.reader.seq, self.reader.at)];
                statements.extend(self.sql.end("COMMIT"));
                Ok(self.ask(Stage::Committing, statements))
            }
            Stage::Commits(stored) => {
                let book = stored.id;
                Ok(self.write_commits(book))
            }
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
                let origin = self.reader.origin().unwrap_or(name);
                let mut statements = self.sql.begin();
                statements.extend([self.sql.insert_book(origin, false), self.sql.find_book()]);
                Ok(self.ask(Stage::IdOfNewBook, statements))
            }
            Stage::IdOfNewBook => {
                let stored = found_book(name, &rows)?;
                let book = stored.id;
                self.stage = Stage::Commits(stored);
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
            let changes = commit.all_rows().map(|row| Change::of(&row));
            latest.extend(changes.map(|change| (change.id.clone(), (commit.seq, change))));
        }
        let log: Vec<_> = commits.iter().map(Commit::encode).collect();
        let mut statements = self.sql.insert_log(book, &log);
        statements.extend(self.sql.write_records(book, latest.into_values()));
        ImportStep::Run(Script { statements, delay_ms: 0 })
    }

    fn ask(&mut self, stage: Stage, statements: Vec<Statement>) -> ImportStep {
        self.stage = stage;
        ImportStep::Run(Script { statements, delay_ms: 0 })
    }
}
