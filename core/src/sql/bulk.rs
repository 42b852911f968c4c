//! The statements that store the [`Parts`] of a large commit, and preparing the next meanwhile.
//!
//! Each statement takes thousands of rows as one text, so that neither the host nor its driver
//! handles them one by one.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::driver::{Awaited, SqlDriver, SqlStep};
use super::query::{Query, Sql, params};
use super::step::{Cell, Dialect, Failure, Param, Rows, Statement};
use super::write::INSERT_RECORDS;
use crate::engine::{Parts, StoredRecord};
use crate::kernel::log::LogRow;
use crate::value::Time;
use crate::wire::to_json;

const RECORDS_AT_ONCE: usize = 20_000;
/// A version is below 2^53.
const VERSION_DIGITS: usize = 16;

type Records<'a> = &'a [(i64, StoredRecord)];

/// Whether it has neither a fingerprint nor a time, like all that a load writes by the thousand.
fn is_plain((_, record): &(i64, StoredRecord)) -> bool {
    record.fingerprint.is_empty() && record.at.is_none()
}

/// A JSON object from each record's id to its version and its body.
struct ById<'a>(Records<'a>);

impl Serialize for ById<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let value = |version: &i64, body: &str| format!("{version:0VERSION_DIGITS$}{body}");
        to.collect_map(
            self.0.iter().map(|(version, record)| (&record.id, value(version, &record.body))),
        )
    }
}

impl Sql {
    /// They follow the statement that has checked the commit and written its `first` row of the log.
    /// After a conflict on PostgreSQL they still run, and write nothing.
    pub(super) fn write_parts(&self, book: i64, first: i64, parts: &Parts) -> Vec<Statement> {
        let mut statements = Vec::new();
        for (records, replace) in [(&parts.inserts, false), (&parts.updates, true)] {
            let alike = |one: &(i64, StoredRecord), other: &(i64, StoredRecord)| {
                one.1.kind == other.1.kind && is_plain(one) == is_plain(other)
            };
            for records in records.chunk_by(alike).flat_map(|run| run.chunks(RECORDS_AT_ONCE)) {
                let tail = if replace { self.replace_records() } else { "" };
                match self.dialect() {
                    Dialect::Postgresql => {
                        statements.push(self.records_as_lists((book, first), records, tail))
                    }
                    Dialect::Sqlite if records.iter().all(is_plain) => {
                        statements.push(self.records_as_json(book, records, tail))
                    }
                    Dialect::Sqlite | Dialect::Mysql => {
                        let records = records.iter().map(|(version, record)| (*version, record));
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
        let text = format!(
            "{} SELECT ?, key, ?, CAST(substr(value, 1, {VERSION_DIGITS}) AS INTEGER), '', \
             substr(value, {VERSION_DIGITS} + 1), NULL FROM json_each(?) WHERE true{tail}",
            INSERT_RECORDS.replace("INSERT", "INSERT OR FAIL")
        );
        self.statement(&text, params![book, &*records[0].1.kind, to_json(&ById(records))])
    }

    /// No id, fingerprint or JSON has the control character that ends each item.
    fn records_as_lists(
        &self,
        (book, first): (i64, i64),
        records: Records,
        tail: &str,
    ) -> Statement {
        type Column = fn(&(i64, StoredRecord)) -> Cow<str>;
        let column =
            |text: Column| Param::Text(Vec::from_iter(records.iter().map(text)).join("\u{1e}"));
        let (list, mut query) = ("string_to_table(?::text, chr(30), '')", Query::default());
        query.add(
            &format!("{INSERT_RECORDS} SELECT book, id, ?::text, version::bigint, coalesce(stamp, ''), body, at::bigint \
                FROM (SELECT book, {list} AS id, {list} AS version, {list} AS stamp, {list} AS body, {list} AS at \
                FROM holdbook_log WHERE book = ? AND id = ?) r{tail}"),
            params![&*records[0].1.kind],
        );
        // A list that is too short is filled up with `NULL`.
        let unless_plain =
            |text: Column| if is_plain(&records[0]) { "".into() } else { column(text) };
        query.add(
            "",
            [
                column(|(_, record)| (&record.id).into()),
                column(|(version, _)| version.to_string().into()),
                unless_plain(|(_, record)| (&record.fingerprint).into()),
                column(|(_, record)| (&record.body).into()),
                unless_plain(|(_, record)| {
                    record.at.map_or("".into(), |at| at.millis().to_string().into())
                }),
                book.into(),
                first.into(),
            ],
        );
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
    /// to hold. If it does not, this driver must be dropped.
    pub(crate) fn assume_stored(&mut self, now: Time) -> Option<(Assumption, SqlStep<Reply>)> {
        let (Some(Awaited::Write { checked, .. }), true) =
            (&self.awaited, self.can_assume_stored())
        else {
            return None;
        };
        let assumption = Assumption { checked: *checked };
        let results = vec![vec![vec![Cell::Null]]; checked.map_or(0, |at| at + 1)];
        Some((assumption, self.resume(Ok(results), now)))
    }
}
