//! Running inside a transaction that the caller began, and will end.
//!
//! A savepoint stands in for the driver's own transaction: releasing it is a commit, and rolling back
//! to it is a rollback. So a failed statement or half a commit never reaches the caller's work.

use super::driver::{Awaited, SqlDriver, SqlStep};
use super::query::{Sql, params};
use super::step::{Cells, Dialect, Failure, Rows, Script, Statement};
use crate::engine::{Fault, Fetched, Isolation, Response, Write};
use crate::kernel::rows::ABSENT;
use crate::kernel::{BookError, Error};
use crate::wire::to_json;

const BEGIN: &str = "SAVEPOINT holdbook";
pub(super) const RELEASE: &str = "RELEASE SAVEPOINT holdbook";
pub(super) const ROLL_BACK: &str = "ROLLBACK TO SAVEPOINT holdbook";

const SECURE_DELETE: &str = "PRAGMA main.secure_delete";

/// The savepoint of the run at hand.
#[derive(Default)]
pub(super) struct Savepoint {
    /// Whether the run has a command that writes.
    writes: bool,
    /// Whether it may exist, now or once the script that is out has run.
    open: bool,
    /// How many statements were put before the script that is out, and whether that releases it.
    prefix: usize,
    releases: bool,
    /// The caller's value of SQLite's `secure_delete`, unless that is on.
    secure_delete: Option<&'static str>,
    /// The last commit, and its book.
    last: Option<(i64, Box<Write>)>,
}

impl Savepoint {
    pub(super) fn new(writes: bool) -> Self {
        Self { writes, ..Self::default() }
    }

    pub(super) fn is_open(&self) -> bool {
        self.open
    }

    /// Has a script begin the savepoint, unless it exists.
    pub(super) fn wrap(&mut self, sql: &Sql, statements: Vec<Statement>) -> Vec<Statement> {
        let prefix = sql.plain(match sql.dialect() {
            _ if self.open => &[],
            // A transaction that has read cannot wait for the file, so it is locked first.
            Dialect::Sqlite if self.writes => {
                &["UPDATE holdbook_books SET id = id WHERE false", BEGIN, SECURE_DELETE]
            }
            Dialect::Sqlite => &[BEGIN, SECURE_DELETE],
            Dialect::Postgresql => &[BEGIN],
            // Outside a transaction the first does nothing, and only the second fails.
            Dialect::Mysql => &[BEGIN, ROLL_BACK],
        });
        (self.open, self.prefix) = (true, prefix.len());
        self.releases = statements.last().is_some_and(|last| last.sql == RELEASE);
        prefix.into_iter().chain(statements).collect()
    }

    /// Takes away the rows of what [`Savepoint::wrap`] added.
    pub(super) fn unwrap(&mut self, results: &mut Vec<Rows>) {
        let mut prefix = results.drain(..self.prefix.min(results.len()));
        if let Some(row) = prefix.next_back().and_then(|rows| rows.into_iter().next()) {
            self.secure_delete = match &*Cells::new(row).text() {
                "0" => Some("OFF"),
                "2" => Some("FAST"),
                _ => None,
            };
        }
        self.open = !self.releases;
    }

    /// Readies the statements of a commit. On SQLite any write may move text that is redacted later,
    /// so `secure_delete` is on while they run.
    pub(super) fn commit(
        &mut self,
        sql: &Sql,
        commit: (i64, Box<Write>),
        statements: &mut Vec<Statement>,
    ) {
        if let Some(restore) = self.restore(sql) {
            statements.insert(statements.len() - 1, restore);
            statements.insert(0, sql.statement(&format!("{SECURE_DELETE} = ON"), []));
        }
        self.last = Some(commit);
    }

    fn restore(&self, sql: &Sql) -> Option<Statement> {
        self.secure_delete.map(|value| sql.statement(&format!("{SECURE_DELETE} = {value}"), []))
    }

    /// Takes back a commit that met a duplicate id or failed its check, so that it can be tried again.
    ///
    /// Above `READ COMMITTED`, PostgreSQL would never show the transaction the row that took the id.
    /// A probe that inserts the new ids, and passes over those that are taken, then fails with
    /// the serialization failure that the caller's retry knows.
    pub(super) fn retry(&mut self, sql: &Sql) -> Vec<Statement> {
        let roll_back = || sql.statement(ROLL_BACK, []);
        let last = self.last.take().filter(|_| sql.dialect() == Dialect::Postgresql);
        let probe = last.into_iter().flat_map(|(book, write)| {
            let new = write.checks.iter().filter(|check| check.version == ABSENT);
            let ids = to_json(&Vec::from_iter(new.map(|check| &check.id)));
            let text = "INSERT INTO holdbook_records (book, id, kind, version, stamp, body) \
                SELECT ?, json_array_elements_text(?::text::json), '', 0, '', '{}' \
                ON CONFLICT DO NOTHING";
            [sql.statement(text, params![book, ids]), roll_back()]
        });
        self.restore(sql).into_iter().chain([roll_back()]).chain(probe).collect()
    }

    /// What leaves the caller's transaction as the run found it, or as its last commit left it.
    pub(super) fn undo(&mut self, sql: &Sql) -> Vec<Statement> {
        if !std::mem::take(&mut self.open) {
            return Vec::new();
        }
        self.restore(sql).into_iter().chain(sql.plain(&[ROLL_BACK, RELEASE])).collect()
    }

    /// The refusal, if a failure shows that the connection is not fit for the call.
    pub(super) fn refusal(&mut self, sql: &Sql, failure: &Failure) -> Option<Error> {
        let (no_transaction, no_table) = match sql.dialect() {
            Dialect::Sqlite => (false, failure.message.contains("no such table: holdbook_")),
            Dialect::Postgresql => (failure.code == "25P01", failure.code == "42P01"),
            Dialect::Mysql => (failure.code == "1305", ["1046", "1146"].contains(&&*failure.code)),
        };
        if no_transaction {
            self.open = false;
            return Some(BookError::NoTransaction {}.into());
        }
        no_table.then(|| sql.wrong_database())
    }
}

impl<Reply: 'static> SqlDriver<Reply> {
    /// In a caller's transaction only a commit that lost a race is tried again. The caller knows
    /// what to do about any other failure, such as a deadlock.
    pub(super) fn fail_within(&mut self, failure: &Failure) -> SqlStep<Reply> {
        let wrote = match self.awaited.take() {
            // The refusal may have come before the savepoint was made.
            Some(Awaited::Undo(answers)) => return SqlStep::Done(answers),
            awaited => matches!(awaited, Some(Awaited::Write { .. })),
        };
        let response = match self.savepoint.refusal(&self.sql, failure) {
            Some(refusal) => Err(Fault::Fatal(refusal)),
            None if wrote && failure.is_failed_check() => Ok(Response::Conflict),
            None if wrote && failure.is_duplicate(self.sql.dialect()) => {
                Err(Fault::Aborted(failure.message.clone()))
            }
            None => return SqlStep::Failed,
        };
        self.isolation = Isolation::Autocommit;
        if let Err(Fault::Fatal(error)) = response {
            let answers = self.engine.abandon(error);
            return match self.undo() {
                statements if statements.is_empty() => SqlStep::Done(answers),
                statements => {
                    self.awaited = Some(Awaited::Undo(answers));
                    SqlStep::Run(Script::new(statements))
                }
            };
        }
        let statements = self.savepoint.retry(&self.sql);
        self.run(Awaited::Retry(response), statements)
    }

    pub(crate) fn undo(&mut self) -> Vec<Statement> {
        self.savepoint.undo(&self.sql)
    }

    pub(super) fn check_location(&mut self, fetched: &Fetched) -> Result<(), Error> {
        let found = fetched.book.as_ref().map(|book| &book.location);
        if !self.sql.is_within() {
            self.sql.location = self.sql.location.take().or(found.cloned());
        } else if found.is_none_or(|found| self.location().is_some_and(|own| own != found)) {
            self.book = None;
            return Err(self.sql.wrong_database());
        }
        Ok(())
    }
}

impl Sql {
    pub(super) fn is_within(&self) -> bool {
        self.options.within.is_some()
    }

    pub(super) fn wrong_database(&self) -> Error {
        BookError::WrongDatabase { book: self.options.name.to_string() }.into()
    }

    /// Over a book's row, an expression that tells it from a book of the same name elsewhere, and
    /// from a copy of itself in another database of the server or another file.
    pub(super) fn location_of_book(&self) -> String {
        match self.dialect() {
            Dialect::Sqlite => {
                "created || ' ' || (SELECT file FROM pragma_database_list WHERE seq = 0)".into()
            }
            Dialect::Postgresql => "created || ' ' || current_database()".into(),
            Dialect::Mysql => self.as_text("CONCAT(created, ' ', DATABASE())"),
        }
    }
}
