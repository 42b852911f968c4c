//! Building statements, and the ones that begin and end a transaction.

use std::fmt::Write;

use super::step::{Dialect, Options, Param, Placeholders, Statement};
use super::within::{RELEASE, ROLL_BACK};
use crate::kernel::Error;
use crate::wire::Field;

/// A server ends the connection of a writer that has locks and is silent for this long. So a
/// process that is frozen or cut off cannot stop the others.
const MAX_SILENCE_SECONDS: u32 = 10;

pub(super) struct Sql {
    pub options: Options,
    /// The longest wait for a lock, in the statements that are built next.
    pub wait_ms: u32,
    /// Where the book is, once that is known.
    pub location: Option<String>,
}

/// SQL with `?` for each parameter. It has no other `?` and no `%`.
#[derive(Default)]
pub(super) struct Query {
    text: String,
    params: Vec<Param>,
    /// Of the text in the parameters.
    pub bytes: usize,
}

impl Query {
    pub(super) fn add(&mut self, text: &str, params: impl IntoIterator<Item = Param>) {
        self.text.push_str(text);
        for param in params {
            if let Param::Text(text) = &param {
                self.bytes += text.len();
            }
            self.params.push(param);
        }
    }

    pub(super) fn params(&self) -> usize {
        self.params.len()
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
    ($($param:expr),* $(,)?) => { [$($crate::sql::Param::from($param)),*] };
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
                // For every write, since any of them may move text that is redacted later.
                "PRAGMA secure_delete = ON".into(),
                "PRAGMA cache_size = -64000".into(),
                // Or each statement that writes many rows keeps its undo in a file.
                "PRAGMA temp_store = MEMORY".into(),
                // The driver makes the checkpoints.
                "PRAGMA wal_autocheckpoint = 0".into(),
            ],
            Dialect::Postgresql | Dialect::Mysql => Vec::new(),
        }
    }
}

impl Sql {
    pub(super) fn new(mut options: Options) -> Result<Self, Error> {
        options.name.check().map_err(|invalid| invalid.within("name"))?;
        options.check_timeouts()?;
        options.check_schema()?;
        let location = options.within.as_ref().and_then(|within| within.location.clone());
        Ok(Self { wait_ms: options.lock_timeout_ms, location, options })
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.options.dialect
    }

    pub(super) fn waits_briefly(&self) -> bool {
        self.wait_ms < self.options.lock_timeout_ms
    }

    pub(super) fn finish(&self, Query { text, params, .. }: Query) -> Statement {
        let text = self.options.qualify(text);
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
        let mut query = Query::default();
        query.add(text, params);
        self.finish(query)
    }

    pub(super) fn plain(&self, texts: &[&str]) -> Vec<Statement> {
        texts.iter().map(|text| self.statement(text, [])).collect()
    }

    /// Begins a transaction that will write. Each of its reads sees the latest commit.
    pub(super) fn begin(&self) -> Vec<Statement> {
        let timeout_ms = self.wait_ms;
        match self.dialect() {
            _ if self.is_within() => Vec::new(),
            Dialect::Sqlite => self.plain(&["BEGIN IMMEDIATE"]),
            Dialect::Postgresql => self.plain(&[
                "BEGIN ISOLATION LEVEL READ COMMITTED",
                &format!("SET LOCAL lock_timeout = {timeout_ms}"),
            ]),
            // At this level a missing row takes no gap lock.
            Dialect::Mysql => self.plain(&[
                &format!(
                    "SET @holdbook_lock = @@innodb_lock_wait_timeout, @holdbook_wait = @@wait_timeout, \
                     innodb_lock_wait_timeout = {}",
                    timeout_ms.div_ceil(1000)
                ),
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
                "BEGIN",
            ]),
        }
    }

    /// Ends what [`Sql::begin`] began, with `COMMIT` or `ROLLBACK`, and leaves the connection's
    /// settings as they were: it may be the application's.
    pub(super) fn end(&self, how: &str) -> Vec<Statement> {
        let restore =
            "SET innodb_lock_wait_timeout = @holdbook_lock, wait_timeout = @holdbook_wait";
        match self.dialect() {
            _ if self.is_within() => {
                self.plain(&[if how == "COMMIT" { RELEASE } else { ROLL_BACK }])
            }
            Dialect::Sqlite | Dialect::Postgresql => self.plain(&[how]),
            Dialect::Mysql => self.plain(&[how, restore]),
        }
    }

    /// Like [`Sql::begin`], for a transaction whose locks others will wait for. On PostgreSQL its
    /// first statement must have the [`Sql::limits`].
    pub(super) fn begin_locking(&self) -> Vec<Statement> {
        let mut statements = self.begin();
        match self.dialect() {
            _ if self.is_within() => {}
            Dialect::Sqlite => {}
            Dialect::Postgresql => statements.truncate(1),
            Dialect::Mysql => {
                statements[0].sql += &format!(", wait_timeout = {MAX_SILENCE_SECONDS}");
            }
        }
        statements
    }

    /// A condition that always holds, with which a PostgreSQL statement bounds its own transaction's
    /// waits. A caller's transaction keeps its own settings.
    pub(super) fn limits(&self) -> String {
        if self.is_within() {
            return "true".into();
        }
        format!(
            "set_config('lock_timeout', '{}', true) <> '' AND \
             set_config('idle_in_transaction_session_timeout', '{MAX_SILENCE_SECONDS}s', true) <> ''",
            self.wait_ms
        )
    }

    /// The database's time in milliseconds.
    pub(super) fn clock(&self) -> &'static str {
        match self.dialect() {
            Dialect::Sqlite => "CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)",
            Dialect::Postgresql => "(date_part('epoch', clock_timestamp()) * 1000)::bigint",
            Dialect::Mysql => "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000",
        }
    }

    pub(super) fn snapshot(&self) -> Vec<Statement> {
        self.plain(match self.dialect() {
            // Reads follow the caller's isolation level.
            _ if self.is_within() => &[],
            Dialect::Sqlite => &["BEGIN"],
            Dialect::Postgresql => &["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
            Dialect::Mysql => {
                &["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"]
            }
        })
    }
}
