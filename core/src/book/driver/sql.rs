//! Building statements, and the ones that begin and end a transaction.

use std::fmt::Write;

use super::step::{Dialect, Failure, Options, Param, Placeholders, Statement};
use crate::Error;
use crate::api::request::{Field, invalid};

pub(super) struct Sql {
    pub options: Options,
}

/// SQL with `?` for each parameter. It has no other `?` and no `%`.
#[derive(Default)]
pub(super) struct Query {
    text: String,
    params: Vec<Param>,
}

impl Query {
    pub(super) fn add(&mut self, text: &str, params: impl IntoIterator<Item = Param>) {
        self.text.push_str(text);
        self.params.extend(params);
    }

    /// Adds `?, ?, ?`.
    pub(super) fn add_list(&mut self, params: impl IntoIterator<Item = Param>) {
        for (index, param) in params.into_iter().enumerate() {
            self.add(if index == 0 { "?" } else { ", ?" }, [param]);
        }
    }
}

impl From<i64> for Param {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<&str> for Param {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Param {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

macro_rules! params {
    ($($param:expr),* $(,)?) => { [$($crate::book::driver::Param::from($param)),*] };
}
pub(super) use params;

impl Options {
    /// What a store runs on each new connection before anything else.
    pub fn connection_setup(&self) -> Vec<String> {
        match self.dialect {
            Dialect::Sqlite => vec![
                // The driver does the waiting.
                "PRAGMA busy_timeout = 0".into(),
                "PRAGMA synchronous = FULL".into(),
                "PRAGMA cache_size = -64000".into(),
                "PRAGMA wal_autocheckpoint = 16000".into(),
            ],
            Dialect::Postgresql | Dialect::Mysql => Vec::new(),
        }
    }
}

impl Sql {
    pub(super) fn new(options: Options) -> Result<Self, Error> {
        options.name.check().map_err(|invalid| invalid.within("name"))?;
        if !(1..=3_600_000).contains(&options.lock_timeout_ms) {
            return Err(invalid("lock_timeout", "must be a millisecond to an hour").into());
        }
        Ok(Self { options })
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.options.dialect
    }

    pub(super) fn finish(&self, Query { text, params }: Query) -> Statement {
        let sql = match self.options.placeholders {
            Placeholders::Question => text,
            Placeholders::Percent => text.replace('?', "%s"),
            Placeholders::Dollar => {
                let mut pieces = text.split('?');
                let mut sql = pieces.next().unwrap_or_default().to_owned();
                // Writing to a string cannot fail.
                let _ = pieces.zip(1..).try_for_each(|(piece, n)| write!(sql, "${n}{piece}"));
                sql
            }
        };
        Statement { sql, params }
    }

    pub(super) fn statement(
        &self,
        text: &str,
        params: impl IntoIterator<Item = Param>,
    ) -> Statement {
        self.finish(Query { text: text.into(), params: params.into_iter().collect() })
    }

    pub(super) fn plain(&self, texts: &[&str]) -> Vec<Statement> {
        texts.iter().map(|text| self.statement(text, [])).collect()
    }

    /// Begins a transaction that will write. Each of its reads sees the latest commit.
    pub(super) fn begin(&self) -> Vec<Statement> {
        let timeout = self.options.lock_timeout_ms;
        match self.dialect() {
            Dialect::Sqlite => self.plain(&["BEGIN IMMEDIATE"]),
            Dialect::Postgresql => self.plain(&[
                "BEGIN ISOLATION LEVEL READ COMMITTED",
                &format!("SET LOCAL lock_timeout = {timeout}"),
            ]),
            // The snapshot starts at the first plain read, which comes after the lock.
            Dialect::Mysql => self.plain(&["BEGIN"]),
        }
    }

    /// Begins a transaction and waits for the book's row.
    pub(super) fn lock(&self, book: i64) -> Vec<Statement> {
        let row =
            self.statement("SELECT seq FROM holdbook_books WHERE id = ? FOR UPDATE", params![book]);
        let mut statements = self.begin();
        match self.dialect() {
            Dialect::Sqlite => {}
            Dialect::Postgresql => statements.push(row),
            Dialect::Mysql => {
                let seconds = self.options.lock_timeout_ms.div_ceil(1000);
                let set = |value: &str| {
                    self.statement(&format!("SET innodb_lock_wait_timeout = {value}"), [])
                };
                statements.extend([set(&seconds.to_string()), row, set("DEFAULT")]);
            }
        }
        statements
    }

    pub(super) fn snapshot(&self) -> Vec<Statement> {
        self.plain(match self.dialect() {
            Dialect::Sqlite => &["BEGIN"],
            Dialect::Postgresql => &["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
            Dialect::Mysql => {
                &["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"]
            }
        })
    }

    pub(super) fn rollback(&self) -> Vec<Statement> {
        self.plain(&["ROLLBACK"])
    }

    pub(super) fn is_lock_timeout(&self, failure: &Failure) -> bool {
        match self.dialect() {
            Dialect::Sqlite => {
                // An extended result code has the primary one in its low byte.
                failure.code.starts_with("SQLITE_BUSY")
                    || failure.code.parse().is_ok_and(|code: u32| code & 0xff == 5)
            }
            Dialect::Postgresql => failure.code == "55P03",
            Dialect::Mysql => failure.code == "1205",
        }
    }
}
