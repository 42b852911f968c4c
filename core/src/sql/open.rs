//! Finding a book's row, and making or migrating the tables and making the row where that is allowed.
//!
//! Nothing is written until the book is known to be missing, or in a format that this build reads.

use super::migration::Migration;
use super::query::{Sql, params};
use super::step::{Cells, Dialect, Rows, Statement};
use crate::kernel::export::check_format;
use crate::kernel::memory::Identity;
use crate::kernel::{Error, FORMAT, Registry, StorageError};

/// For PostgreSQL: one session at a time makes or migrates the tables. The number spells "holdbook".
pub(super) const LOCK_SCHEMA: &str = "SELECT 1 FROM pg_advisory_xact_lock(7525352680745824107)";

/// For MySQL, an arm of a `CASE`. Another character set turns some text into `?`.
pub(super) const WRONG_CHARSET: &str = "WHEN @@character_set_client <> 'utf8mb4' \
    OR @@character_set_connection <> 'utf8mb4' OR @@character_set_results <> 'utf8mb4' \
    THEN 'the charset of the connection must be utf8mb4'";

/// What the statements that are out will tell.
pub(super) enum Opening {
    WhetherTablesExist,
    Migrating(Box<Migration>),
    WhetherBookExists,
    IdOfNewBook,
    /// SQLite only: the file is being switched to its write-ahead log.
    Journal(i64),
}

pub(super) enum Opened {
    Book(i64),
    NotYet(Opening, Vec<Statement>),
}

impl Opening {
    pub(super) fn start(sql: &Sql) -> (Self, Vec<Statement>) {
        if sql.is_within() {
            return (Self::WhetherBookExists, vec![sql.find_book()]);
        }
        (Self::WhetherTablesExist, vec![sql.count_tables()])
    }

    /// Whether the statements that are out go on with a transaction.
    pub(super) fn in_transaction(&self) -> bool {
        matches!(self, Self::Migrating(migration) if migration.holds_lock())
    }

    pub(super) fn resume(
        self,
        registry: &'static Registry,
        sql: &Sql,
        rows: &Rows,
    ) -> Result<Opened, Error> {
        let options = &sql.options;
        let add_book = |mut statements: Vec<Statement>| {
            // In a transaction for its lock timeout: an import may be making a book of this name.
            statements.extend(sql.begin());
            statements
                .push(sql.insert_book(&Identity { origin: options.name.clone(), base: 0 }, true));
            statements.extend(sql.end("COMMIT"));
            statements.push(sql.find_book());
            Ok(Opened::NotYet(Self::IdOfNewBook, statements))
        };
        match self {
            Self::WhetherTablesExist => match Tables::read(rows)? {
                Tables::Missing if options.must_exist => {
                    Err(StorageError::BookNotFound { book: options.name.to_string() }.into())
                }
                Tables::Missing => add_book(sql.create_tables()?),
                Tables::Format1 => {
                    let (migration, statements) = sql.migrate_tables(registry)?;
                    Ok(Opened::NotYet(Self::Migrating(migration), statements))
                }
                Tables::Current => {
                    Ok(Opened::NotYet(Self::WhetherBookExists, vec![sql.find_book()]))
                }
            },
            Self::Migrating(mut migration) => Ok(match migration.resume(sql, rows)? {
                Some(statements) => Opened::NotYet(Self::Migrating(migration), statements),
                None => Opened::NotYet(Self::WhetherBookExists, vec![sql.find_book()]),
            }),
            Self::WhetherBookExists if rows.is_empty() && sql.is_within() => {
                Err(sql.wrong_database())
            }
            Self::WhetherBookExists
                if rows.is_empty() && !options.read_only && !options.must_exist =>
            {
                add_book(Vec::new())
            }
            Self::WhetherBookExists | Self::IdOfNewBook => {
                let book = found_book(&options.name, rows)?;
                if sql.dialect() != Dialect::Sqlite || options.read_only || sql.is_within() {
                    return Ok(Opened::Book(book));
                }
                Ok(Opened::NotYet(Self::Journal(book), sql.plain(&["PRAGMA journal_mode = WAL"])))
            }
            Self::Journal(book) => Ok(Opened::Book(book)),
        }
    }
}

/// What a database has of Holdbook's tables.
pub(super) enum Tables {
    Missing,
    /// Also while a migration is unfinished.
    Format1,
    Current,
}

impl Tables {
    /// The rows of [`Sql::count_tables`].
    pub(super) fn read(rows: &Rows) -> Result<Self, StorageError> {
        let mut cells = Cells::new(rows.first().cloned().unwrap_or_default());
        match (cells.integer()?, cells.integer()?, cells.text()) {
            (.., detail) if !detail.is_empty() => Err(StorageError::StorageFailed { detail }),
            (3, 0, _) => Ok(Self::Current),
            (3, ..) => Ok(Self::Format1),
            _ => Ok(Self::Missing),
        }
    }
}

pub(super) fn found_book(name: &str, rows: &Rows) -> Result<i64, StorageError> {
    let row = rows.first().ok_or_else(|| StorageError::BookNotFound { book: name.into() })?;
    let mut cells = Cells::new(row.clone());
    let id = cells.integer()?;
    check_format(name, cells.integer()?)?;
    Ok(id)
}

impl Sql {
    /// Counts the tables that every format has, and the column `live`, which only format 1 has.
    pub(super) fn count_tables(&self) -> Statement {
        const TABLES: &str = "'holdbook_books', 'holdbook_log', 'holdbook_records'";
        let text = match self.dialect() {
            Dialect::Sqlite => format!(
                "SELECT count(*), (SELECT count(*) FROM pragma_table_info('holdbook_records') \
                 WHERE name = 'live') FROM sqlite_master WHERE name IN ({TABLES})"
            ),
            Dialect::Postgresql => format!(
                "SELECT count(to_regclass(name)), (SELECT count(*) FROM pg_attribute \
                 WHERE attrelid = to_regclass('holdbook_records') AND attname = 'live'), \
                 CASE WHEN getdatabaseencoding() <> 'UTF8' THEN 'the encoding of the database is ' \
                 || getdatabaseencoding() || ', and must be UTF8' {} ELSE '' END \
                 FROM unnest(ARRAY[{TABLES}]) AS name",
                self.unclear_schema()
            ),
            // Without autocommit, reads go stale.
            Dialect::Mysql => format!(
                "SELECT count(*), (SELECT count(*) FROM information_schema.columns \
                 WHERE table_schema = DATABASE() AND table_name = 'holdbook_records' \
                 AND column_name = 'live'), CASE {WRONG_CHARSET} \
                 WHEN @@autocommit = 0 THEN 'the connection must have autocommit on' ELSE '' END \
                 FROM information_schema.tables \
                 WHERE table_schema = DATABASE() AND table_name IN ({TABLES})"
            ),
        };
        self.statement(&text, [])
    }

    pub(super) fn create_tables(&self) -> Result<Vec<Statement>, StorageError> {
        if !self.options.create || self.options.read_only {
            return Err(StorageError::SchemaMissing {});
        }
        let mut statements = self.begin();
        if self.dialect() == Dialect::Postgresql {
            // `IF NOT EXISTS` alone fails when two sessions race.
            statements.push(self.statement(LOCK_SCHEMA, []));
            statements.extend(self.create_schema());
        }
        statements.extend(self.dialect().schema().iter().map(|text| self.statement(text, [])));
        statements.extend(self.end("COMMIT"));
        Ok(statements)
    }

    pub(super) fn migrate_tables(
        &self,
        registry: &'static Registry,
    ) -> Result<(Box<Migration>, Vec<Statement>), StorageError> {
        if !self.options.create || self.options.read_only {
            return Err(StorageError::MigrationNeeded {});
        }
        let (migration, statements) = Migration::start(registry, self);
        Ok((migration.into(), statements))
    }

    pub(super) fn insert_book(&self, identity: &Identity, unless_it_exists: bool) -> Statement {
        let on_conflict = match self.dialect() {
            _ if !unless_it_exists => "",
            Dialect::Sqlite | Dialect::Postgresql => " ON CONFLICT (name) DO NOTHING",
            Dialect::Mysql => " ON DUPLICATE KEY UPDATE id = id",
        };
        let text = format!(
            "INSERT INTO holdbook_books (name, origin, format, base, created) \
             VALUES (?, ?, {FORMAT}, ?, {}){on_conflict}",
            self.clock()
        );
        self.statement(&text, params![&*self.options.name, &*identity.origin, identity.base])
    }

    /// Reads only the columns that every format will keep.
    pub(super) fn find_book(&self) -> Statement {
        let text = "SELECT id, format FROM holdbook_books WHERE name = ?";
        self.statement(text, params![&*self.options.name])
    }
}
