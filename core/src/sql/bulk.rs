//! The statements that store the [`Parts`] of a large commit, and preparing the next meanwhile.
//!
//! Each statement takes thousands of rows as one text, so that neither the host nor its driver
//! handles them one by one.

use std::fmt::{Display, Write};
use std::iter::from_fn;

use serde::{Serialize, Serializer};

use super::driver::{Awaited, SqlDriver, SqlStep};
use super::query::{Query, Sql, params};
use super::step::{Cell, Dialect, Failure, Rows, Statement};
use super::write::INSERT_RECORDS;
use crate::engine::{PackedRecord, Parts, StoredRecord};
use crate::kernel::log::LogRow;
use crate::value::Time;
use crate::wire::to_json;

/// With these, each list of a statement fits in PostgreSQL's default `work_mem`.
const RECORDS_AT_ONCE: usize = 20_000;
const BYTES_AT_ONCE: usize = 2 << 20;
/// A version is below 2^53.
const VERSION_DIGITS: usize = 16;

type Records<'a> = &'a [PackedRecord<'a>];

/// Whether it has neither a fingerprint nor a time, like all that a load writes by the thousand.
fn is_plain(record: &PackedRecord) -> bool {
    record.fingerprint.is_empty() && record.at.is_none()
}

/// The records of each statement. They are of one kind, and all plain or none.
fn batches<'a>(
    records: impl Iterator<Item = PackedRecord<'a>>,
) -> impl Iterator<Item = Vec<PackedRecord<'a>>> {
    let mut records = records.peekable();
    from_fn(move || {
        let (first, mut bytes) = (*records.peek()?, 0);
        let alike = from_fn(|| {
            let record = records.next_if(|it| {
                bytes < BYTES_AT_ONCE && it.kind == first.kind && is_plain(it) == is_plain(&first)
            })?;
            bytes += record.id.len() + record.body.len();
            Some(record)
        });
        Some(alike.take(RECORDS_AT_ONCE).collect())
    })
}

/// A column's value, if all the records have the same. It is then sent and read only once.
fn shared<'a, T: PartialEq>(records: Records<'a>, column: fn(&PackedRecord<'a>) -> T) -> Option<T> {
    let first = column(records.first()?);
    records.iter().all(|record| column(record) == first).then_some(first)
}

/// No id, fingerprint or JSON has the control character that divides the items.
pub(super) fn list(items: impl Iterator<Item = impl Display>) -> String {
    let mut list = String::new();
    for item in items {
        // Writing to a string cannot fail.
        let _ = write!(list, "{item}\u{1e}");
    }
    list.pop();
    list
}

/// A JSON object from each record's id to the text that the function gives.
struct ById<'a, T>(Records<'a>, fn(&PackedRecord<'a>) -> T);

impl<T: Serialize> Serialize for ById<'_, T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|record| (record.id, self.1(record))))
    }
}

impl Sql {
    /// They follow the statement that has checked the commit and written its `first` row of the log.
    /// After a conflict on PostgreSQL they still run, and write nothing.
    pub(super) fn write_parts(&self, book: i64, first: i64, parts: &Parts) -> Vec<Statement> {
        let mut statements = Vec::new();
        for (records, replace) in [(&parts.inserts, false), (&parts.updates, true)] {
            let tail = if replace { self.replace_records() } else { "" };
            for records in batches(records.iter()) {
                match self.dialect() {
                    Dialect::Postgresql => {
                        statements.push(self.records_as_lists((book, first), &records, tail))
                    }
                    Dialect::Sqlite if is_plain(&records[0]) => {
                        statements.push(self.records_as_json(book, &records, tail))
                    }
                    Dialect::Sqlite | Dialect::Mysql => {
                        let stored = Vec::from_iter(records.iter().map(StoredRecord::from));
                        let records = records.iter().map(|record| record.version).zip(&stored);
                        statements.extend(self.write_records(book, records, replace));
                    }
                }
            }
        }
        if self.dialect() == Dialect::Mysql {
            statements.extend(self.insert_log(book, &parts.log));
        } else {
            statements.extend(parts.log.iter().map(|row| self.further_log_row((book, first), row)));
        }
        statements
    }

    /// `OR FAIL` spares SQLite a copy of each page for undoing the statement alone.
    fn records_as_json(&self, book: i64, records: Records, tail: &str) -> Statement {
        let (insert, mut query) =
            (INSERT_RECORDS.replace("INSERT", "INSERT OR FAIL"), Query::default());
        query.add(&format!("{insert} SELECT ?, key, ?, "), params![book, records[0].kind]);
        let json = match (shared(records, |it| it.version), shared(records, |it| it.body)) {
            (Some(version), Some(body)) => {
                query.add("?, '', ?", params![version, body]);
                to_json(&ById(records, |_| ""))
            }
            (Some(version), None) => {
                query.add("?, '', value", params![version]);
                to_json(&ById(records, |it| it.body))
            }
            (None, _) => {
                let version = format!("CAST(substr(value, 1, {VERSION_DIGITS}) AS INTEGER)");
                query.add(&format!("{version}, '', substr(value, {VERSION_DIGITS} + 1)"), []);
                to_json(&ById(records, |it| format!("{:0VERSION_DIGITS$}{}", it.version, it.body)))
            }
        };
        query.add(&format!(", NULL FROM json_each(?) WHERE true{tail}"), params![json]);
        self.finish(query)
    }

    fn records_as_lists(
        &self,
        (book, first): (i64, i64),
        records: Records,
        tail: &str,
    ) -> Statement {
        const TEXTS: &str = ", string_to_table(?::text, chr(30))";
        /// An empty item is `NULL`.
        const INTEGERS: &str = ", string_to_table(?::text, chr(30), '')::bigint";

        let (each, mut query) = (|| records.iter(), Query::default());
        query.add(&format!("{INSERT_RECORDS} SELECT book"), []);
        query.add(TEXTS, params![list(each().map(|it| it.id))]);
        query.add(", ?::text", params![records[0].kind]);
        match shared(records, |it| it.version) {
            Some(version) => query.add(", ?::bigint", params![version]),
            None => query.add(INTEGERS, params![list(each().map(|it| it.version))]),
        }
        match shared(records, |it| it.fingerprint) {
            Some(fingerprint) => query.add(", ?::text", params![fingerprint]),
            None => query.add(TEXTS, params![list(each().map(|it| it.fingerprint))]),
        }
        match shared(records, |it| it.body) {
            Some(body) => query.add(", ?::text", params![body]),
            None => query.add(TEXTS, params![list(each().map(|it| it.body))]),
        }
        if each().all(|it| it.at.is_none()) {
            query.add(", NULL", []);
        } else {
            let times = each().map(|it| it.at.map_or(String::new(), |at| at.millis().to_string()));
            query.add(INTEGERS, params![list(times)]);
        }
        let from = format!(" FROM holdbook_log WHERE book = ? AND id = ?{tail}");
        query.add(&from, params![book, first]);
        self.finish(query)
    }

    fn further_log_row(&self, (book, first): (i64, i64), row: &LogRow) -> Statement {
        let LogRow { id, size, at, records, events, .. } = row;
        let values = params![*id, *size, at.millis(), &**records, &**events];
        if self.dialect() == Dialect::Sqlite {
            let text = "INSERT INTO holdbook_log (id, size, at, records, events, book, seq) VALUES \
                (?, ?, ?, ?, ?, ?, ? + (SELECT max(seq) FROM holdbook_log WHERE book = ?))";
            return self.statement(text, values.into_iter().chain(params![book, *size, book]));
        }
        let text = "INSERT INTO holdbook_log (book, id, size, at, records, events) \
            SELECT book, ?::bigint, ?::integer, ?::bigint, ?::text, ?::text \
            FROM holdbook_log WHERE book = ? AND id = ?";
        self.statement(text, values.into_iter().chain(params![book, first]))
    }
}

/// That a script which is out will store its commit.
pub(crate) struct Assumption {
    /// The index of the statement that must give a row.
    checked: Option<usize>,
}

impl Assumption {
    pub(crate) fn holds(&self, outcome: &Result<Vec<Rows>, Failure>) -> bool {
        let is_checked =
            |results: &Vec<Rows>, at: usize| results.get(at).is_some_and(|rows| !rows.is_empty());
        outcome.as_ref().is_ok_and(|results| self.checked.is_none_or(|at| is_checked(results, at)))
    }
}

impl<Reply: 'static> SqlDriver<Reply> {
    pub(crate) fn in_bulk(mut self) -> Self {
        self.engine.work_in_bulk();
        self
    }

    /// Whether the script that is out is all of a commit in parts, from its checks to its end.
    pub(crate) fn can_assume_stored(&self) -> bool {
        matches!(self.awaited, Some(Awaited::Write { commits: true, .. }))
            && self.engine.is_storing_parts()
    }

    /// Goes on without waiting for that script. No step may be acted on until the assumption is known
    /// to hold. If it does not, this driver must be dropped. It leaves SQLite's checkpoint to
    /// [`SqlDriver::checkpoint_scripts`], since it would have to wait for that.
    pub(crate) fn assume_stored(&mut self, now: Time) -> Option<(Assumption, SqlStep<Reply>)> {
        let (Some(Awaited::Write { checked, .. }), true) =
            (&self.awaited, self.can_assume_stored())
        else {
            return None;
        };
        let assumption = Assumption { checked: *checked };
        let results = vec![vec![vec![Cell::Null]]; checked.map_or(0, |at| at + 1)];
        self.checkpoints.done(now);
        // This frees the copy that was kept for running the script again.
        self.busy.asked(None);
        Some((assumption, self.resume(Ok(results), now)))
    }
}
