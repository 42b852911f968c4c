//! What passes between a driver and its store.

use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::timeout::Wait;
use crate::kernel::StorageError;
use crate::wire::BookName;

/// The kind of database.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// SQLite.
    Sqlite,
    /// PostgreSQL.
    Postgresql,
    /// MySQL or MariaDB.
    Mysql,
}

/// How the store's database driver marks a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Placeholders {
    /// `?`
    Question,
    /// `$1`, `$2`
    Dollar,
    /// `%s`
    Percent,
}

/// Which book to keep, and how.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The book's name in the database.
    pub name: BookName,
    /// The kind of database.
    pub dialect: Dialect,
    /// `$1` for PostgreSQL and `?` for the others, unless set.
    pub placeholders: Placeholders,
    /// Whether to make the tables if they are missing, or migrate them from format 1. On unless set.
    pub create: bool,
    /// Refuses to make the book, or tables for it. Off unless set.
    pub must_exist: bool,
    /// PostgreSQL's schema for the tables. Without one, the connection's `search_path` decides.
    pub schema: Option<String>,
    /// The schema of the URL or of the application's engine, which `schema` overrides.
    pub inherited_schema: Option<String>,
    /// Settles nothing, writes nothing, and reports as of the last commit. Off unless set.
    pub read_only: bool,
    /// Whether to follow the database's clock rather than the host's. On unless set.
    pub database_clock: bool,
    /// The longest wait for another writer. 10 seconds unless set.
    pub lock_timeout_ms: u32,
    /// The longest that a call may take. Unless set, 30 seconds, or 20 more than the lock timeout if
    /// that is longer.
    pub timeout_ms: Option<u32>,
    /// The most records to keep in memory between calls. 100,000 unless set.
    pub cache: usize,
    /// For a driver that many callers share. It waits only briefly for a lock, and leaves the calls
    /// that need longer to another driver. Off unless set.
    pub shared: bool,
    /// For a driver whose scripts run inside its callers' transactions.
    pub within: Option<Within>,
}

/// What a driver knows of its callers' transactions.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Within {
    /// Where the book's own driver found it. Without this, any book of the name will do.
    pub location: Option<String>,
    /// Whether the transaction only wraps a test, and is never committed. Every operation may run in
    /// such a one.
    pub test: bool,
}

impl Options {
    /// The defaults for a book in this kind of database.
    pub fn new(name: impl Into<BookName>, dialect: Dialect) -> Self {
        Self {
            name: name.into(),
            dialect,
            placeholders: match dialect {
                Dialect::Postgresql => Placeholders::Dollar,
                Dialect::Sqlite | Dialect::Mysql => Placeholders::Question,
            },
            create: true,
            must_exist: false,
            schema: None,
            inherited_schema: None,
            read_only: false,
            database_clock: true,
            lock_timeout_ms: 10_000,
            timeout_ms: None,
            cache: 100_000,
            shared: false,
            within: None,
        }
    }
}

/// Statements to run in order, on the connection that ran the script before.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Script {
    /// The statements.
    pub statements: Vec<Statement>,
    /// How long to sleep first. This is how writers take turns at a SQLite file.
    pub delay_ms: u32,
    /// Whether the timeout starts anew, since this is one step of long work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub renews_timeout: bool,
}

impl Script {
    pub(super) fn new(statements: Vec<Statement>) -> Self {
        Self { statements, delay_ms: 0, renews_timeout: false }
    }
}

/// One SQL statement. Callers' text is only ever in its parameters.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// The SQL, with the store's kind of placeholder.
    pub sql: String,
    /// A value for each placeholder, in order.
    pub params: Vec<Param>,
}

/// The value of a placeholder.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Param {
    /// An integer below 2^53.
    Integer(i64),
    /// Text without NUL.
    Text(String),
}

/// The value in one column of a row. An integer may come as text.
#[derive(Debug, Clone)]
pub enum Cell {
    /// An integer.
    Integer(i64),
    /// Text.
    Text(String),
    /// SQL's `NULL`.
    Null,
}

/// By hand, since an untagged enum formats an error for each variant that a cell is not.
impl<'de> Deserialize<'de> for Cell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CellVisitor;

        impl Visitor<'_> for CellVisitor {
            type Value = Cell;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an integer, text or null")
            }

            fn visit_i64<E>(self, integer: i64) -> Result<Cell, E> {
                Ok(Cell::Integer(integer))
            }

            fn visit_u64<E: de::Error>(self, integer: u64) -> Result<Cell, E> {
                integer.try_into().map(Cell::Integer).map_err(E::custom)
            }

            fn visit_str<E>(self, text: &str) -> Result<Cell, E> {
                Ok(Cell::Text(text.into()))
            }

            fn visit_unit<E>(self) -> Result<Cell, E> {
                Ok(Cell::Null)
            }
        }

        deserializer.deserialize_any(CellVisitor)
    }
}

/// What one statement returned: nothing, or rows of cells.
pub type Rows = Vec<Vec<Cell>>;

/// Why a script did not finish.
#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The database's own code, or empty: SQLSTATE from PostgreSQL, the error number from MySQL,
    /// the result code's name or number from SQLite.
    pub code: String,
    /// What the database or its driver said.
    pub message: String,
    #[serde(skip)]
    pub(super) timeout: Option<Wait>,
}

impl Failure {
    /// A failure with this code, which may be empty, and this message.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), timeout: None }
    }
}

/// Takes the cells of one row from left to right.
pub(super) struct Cells(std::vec::IntoIter<Cell>);

impl Cells {
    pub(super) fn new(row: Vec<Cell>) -> Self {
        Self(row.into_iter())
    }

    pub(super) fn text(&mut self) -> String {
        match self.0.next() {
            Some(Cell::Text(text)) => text,
            Some(Cell::Integer(integer)) => integer.to_string(),
            Some(Cell::Null) | None => String::new(),
        }
    }

    pub(super) fn integer(&mut self) -> Result<i64, StorageError> {
        match self.0.next() {
            Some(Cell::Integer(integer)) => Some(integer),
            Some(Cell::Text(text)) => text.parse().ok(),
            Some(Cell::Null) | None => None,
        }
        .ok_or_else(|| StorageError::StorageFailed { detail: "a row lacks an integer".into() })
    }
}
