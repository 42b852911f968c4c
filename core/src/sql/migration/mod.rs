//! Migrating a database from format 1, in place. No record's body is rewritten.
//!
//! Books share their tables, so all are migrated together, by one migration at a time. On SQLite and
//! PostgreSQL it is one transaction. MySQL commits each change of a table by itself, so there a
//! migration goes on from the columns that it finds. The column `live` is the last to go, and marks
//! the database as not yet migrated.

mod indexes;
mod listings;
mod statements;

use std::collections::{BTreeMap, BTreeSet};

use indexes::Indexing;
use listings::{Backfill, Listings};
use statements::Columns;

use super::open::Tables;
use super::query::Sql;
use super::step::{Cells, Dialect, Failure, Options, Rows, Script, Statement};
use crate::kernel::export::{check_format, check_kind};
use crate::kernel::listing::kind_listing;
use crate::kernel::{Error, Registry, StorageError};

/// The state of a migration between two scripts.
pub(super) struct Migration {
    registry: &'static Registry,
    stage: MigrationStage,
    columns: Columns,
    backfill: Backfill,
}

/// What the script that is out does.
enum MigrationStage {
    CountTables,
    /// Waits for any other migration.
    Lock,
    /// Finds out how far an earlier migration came.
    ReadColumns,
    /// Reads the books, before anything has been changed.
    CheckBooks,
    /// Changes the table of books, which every format 1 statement begins with, and reads it again.
    ShutOutWriters,
    ConvertLog,
    FillListings,
    /// Gives the table of records its new columns.
    ConvertRecords,
    FillIndexes(Indexing),
    /// Takes away what is left of format 1, and commits.
    Finish,
    /// Gives up the lock with nothing changed, and then ends with this error, if any.
    Unlock(Option<StorageError>),
}

impl Migration {
    pub(super) fn start(registry: &'static Registry, sql: &Sql) -> (Self, Vec<Statement>) {
        let (columns, backfill) = Default::default();
        let migration = Self { registry, stage: MigrationStage::CountTables, columns, backfill };
        (migration, vec![sql.count_tables()])
    }

    /// Takes the rows of the last script's last statement. Gives the next script, or `None` once the
    /// database has the current format. No lock is held after that, or after a refusal.
    pub(super) fn resume(
        &mut self,
        sql: &Sql,
        rows: &Rows,
    ) -> Result<Option<Vec<Statement>>, StorageError> {
        let (stage, statements) = match self.next(sql, rows) {
            Ok(Some(next)) => next,
            Ok(None) => return Ok(None),
            Err(error) => match self.stage {
                MigrationStage::CountTables | MigrationStage::Unlock(_) => return Err(error),
                _ => (MigrationStage::Unlock(Some(error)), sql.end_migration("ROLLBACK")),
            },
        };
        self.stage = stage;
        Ok(Some(statements))
    }

    fn next(
        &mut self,
        sql: &Sql,
        rows: &Rows,
    ) -> Result<Option<(MigrationStage, Vec<Statement>)>, StorageError> {
        Ok(Some(match &mut self.stage {
            MigrationStage::CountTables => match Tables::read(rows)? {
                Tables::Missing => return Err(StorageError::SchemaMissing {}),
                Tables::Current => return Ok(None),
                Tables::Format1 => (MigrationStage::Lock, sql.begin_migration()),
            },
            MigrationStage::Lock => {
                if Cells::new(rows.first().cloned().unwrap_or_default()).text() != "1" {
                    return Err(lock_timeout(sql));
                }
                (MigrationStage::ReadColumns, vec![sql.list_columns()])
            }
            MigrationStage::ReadColumns => {
                self.columns = Columns::read(rows);
                match self.columns.has("holdbook_records.live") {
                    true => (MigrationStage::CheckBooks, sql.lock_books(&self.columns)),
                    false => (MigrationStage::Unlock(None), sql.end_migration("ROLLBACK")),
                }
            }
            MigrationStage::CheckBooks if self.columns.are_rows_filled() => {
                self.backfill = Backfill::new(self.check_books(rows)?.into_keys().collect());
                (MigrationStage::Finish, sql.finish_migration(&self.columns))
            }
            MigrationStage::CheckBooks => {
                self.check_books(rows)?;
                (MigrationStage::ShutOutWriters, sql.convert_books(&self.columns))
            }
            // On MySQL, a format 1 process may have added a book since they were checked.
            MigrationStage::ShutOutWriters => {
                let books = self.check_books(rows)?;
                self.backfill = Backfill::new(books.keys().copied().collect());
                let kinds = books.iter().flat_map(|(id, kinds)| sql.write_listings(*id, kinds));
                (MigrationStage::ConvertLog, kinds.chain(sql.convert_log(&self.columns)).collect())
            }
            MigrationStage::ConvertLog | MigrationStage::FillListings => {
                match self.backfill.resume(self.registry, (sql, &self.columns), rows)? {
                    Some(statements) => (MigrationStage::FillListings, statements),
                    None => (MigrationStage::ConvertRecords, sql.convert_records(&self.columns)),
                }
            }
            MigrationStage::ConvertRecords => {
                let indexing = Indexing::new(self.registry, self.backfill.books.clone());
                match indexing.read(sql) {
                    Some(statements) => (MigrationStage::FillIndexes(indexing), statements),
                    None => (MigrationStage::Finish, sql.finish_migration(&self.columns)),
                }
            }
            MigrationStage::FillIndexes(indexing) => match indexing.resume(sql, rows)? {
                Some(statements) => {
                    (std::mem::replace(&mut self.stage, MigrationStage::Finish), statements)
                }
                None => (MigrationStage::Finish, sql.finish_migration(&self.columns)),
            },
            MigrationStage::Finish => return Ok(None),
            MigrationStage::Unlock(error) => return error.take().map_or(Ok(None), Err),
        }))
    }

    /// The id of each book with the listings of its kinds, if this build can read them all.
    fn check_books(&self, rows: &Rows) -> Result<BTreeMap<i64, Listings>, StorageError> {
        let check = |mut cells: Cells| {
            let (id, name, format) = (cells.integer()?, cells.text(), cells.integer()?);
            if format != 1 {
                check_format(&name, format)?;
            }
            let kinds = cells.text();
            let listings = BTreeSet::from_iter(kinds.split_whitespace())
                .into_iter()
                .map(|kind| check_kind(self.registry, &name, kind).map(|_| kind_listing(kind, 0)));
            Ok((id, listings.collect::<Result<_, _>>()?))
        };
        rows.iter().cloned().map(Cells::new).map(check).collect()
    }

    /// Whether the script that is out relies on the lock, and so must not be run again by itself.
    pub(super) fn holds_lock(&self) -> bool {
        !matches!(self.stage, MigrationStage::CountTables | MigrationStage::Lock)
    }

    /// The error for a script that failed, which ends the migration.
    pub(super) fn failed(sql: &Sql, failure: Failure) -> StorageError {
        if failure.is_lock_timeout(sql.dialect()) {
            return lock_timeout(sql);
        }
        let detail = format!(
            "the migration from format 1 did not finish. Remove the cause, and run \
             `holdbook migrate URL` as the owner of the tables. The database said: {}",
            failure.message
        );
        StorageError::StorageFailed { detail }
    }
}

fn lock_timeout(sql: &Sql) -> StorageError {
    StorageError::LockTimeout { waited_ms: sql.options.lock_timeout_ms }
}

/// A migration that opens no book. A store runs it as it does an import.
pub(crate) struct Migrator {
    sql: Sql,
    migration: Migration,
}

impl Migrator {
    pub(crate) fn start(
        registry: &'static Registry,
        options: Options,
    ) -> Result<(Self, Script), Error> {
        let sql = Sql::new(options)?;
        let (migration, mut statements) = Migration::start(registry, &sql);
        if sql.dialect() == Dialect::Sqlite {
            let wait = format!("PRAGMA busy_timeout = {}", sql.options.lock_timeout_ms);
            statements.insert(0, sql.statement(&wait, []));
        }
        Ok((Self { sql, migration }, Script::step(statements)))
    }

    /// The next script, or `None` at the end.
    pub(crate) fn resume(
        &mut self,
        outcome: Result<Vec<Rows>, Failure>,
    ) -> Result<Option<Script>, Error> {
        let mut results = outcome.map_err(|failure| match self.migration.stage {
            MigrationStage::CountTables => StorageError::StorageFailed { detail: failure.message },
            _ => Migration::failed(&self.sql, failure),
        })?;
        let next = self.migration.resume(&self.sql, &results.pop().unwrap_or_default())?;
        Ok(next.map(Script::step))
    }

    pub(crate) fn progress(&self) -> MigrationProgress {
        let Backfill { books, records, damaged, .. } = &self.migration.backfill;
        let stage = match self.migration.stage {
            MigrationStage::CountTables | MigrationStage::Unlock(_) => "reading the tables",
            MigrationStage::Lock
            | MigrationStage::ReadColumns
            | MigrationStage::CheckBooks
            | MigrationStage::ShutOutWriters => "waiting for other connections",
            MigrationStage::ConvertLog => "converting the log",
            MigrationStage::FillListings => "indexing open work",
            MigrationStage::ConvertRecords => "converting the records",
            MigrationStage::FillIndexes(_) | MigrationStage::Finish => "indexing transactions",
        };
        let migrated = matches!(self.migration.stage, MigrationStage::Finish);
        let books = migrated.then_some(books.len());
        MigrationProgress { stage, books, records: *records, damaged: *damaged }
    }
}

#[derive(serde::Serialize)]
pub(crate) struct MigrationProgress {
    stage: &'static str,
    /// At the end, how many books were migrated. `None` if the database needed no migration.
    books: Option<usize>,
    /// The live records that have been read, and those of them that are damaged.
    records: usize,
    damaged: usize,
}
