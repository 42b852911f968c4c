//! The statements that store a commit.

use std::collections::BTreeSet;

use super::fetch::Stored;
use super::sql::{LONGEST_SILENCE_SECONDS, Query, Sql, params};
use super::step::{Dialect, Param, Statement};
use crate::Time;
use crate::book::FORMAT;
use crate::book::error::StorageError;
use crate::book::log::{Change, LogRow};
use crate::book::memory::Memory;
use crate::book::record::RecordId;
use crate::book::source::Window;

/// Few enough that a driver's cache can hold a prepared statement for every count.
const ROWS_AT_ONCE: usize = 50;
/// A statement takes no further row past this, so that it fits in a packet of MySQL's.
const BYTES_AT_ONCE: usize = 1 << 20;

/// Escaping can double this, which still fits in MariaDB's default packet of 16 MiB.
const MOST_MYSQL_BYTES: usize = 4 << 20;

const INSERT_RECORDS: &str =
    "INSERT INTO holdbook_records (book, id, kind, seq, live, stamp, body)";
const REPLACE_RECORDS: &str = " ON CONFLICT (book, id) DO UPDATE \
    SET seq = excluded.seq, live = excluded.live, stamp = excluded.stamp, body = excluded.body";

impl Sql {
    /// Whether the draft can be tried without the lock, on the guess that nothing has changed.
    pub(super) fn commits_in_one_statement(&self, memory: &Memory) -> bool {
        self.dialect() == Dialect::Postgresql && memory.redactions().is_empty()
    }

    /// Whether the commit had better be made as several.
    pub(super) fn is_too_large(&self, row: &LogRow) -> bool {
        self.dialect() == Dialect::Mysql && row.records.len() + row.events.len() > MOST_MYSQL_BYTES
    }

    pub(super) fn commit(
        &self,
        stored: &Stored,
        memory: &mut Memory,
        row: &LogRow,
        guessed: &BTreeSet<RecordId>,
        locked: bool,
    ) -> Result<Vec<Statement>, StorageError> {
        let mut statements = self.redact_log(stored.id, memory)?;
        if self.dialect() == Dialect::Postgresql {
            statements.push(self.commit_if_unchanged(stored, memory, row, guessed));
        } else {
            statements.push(self.update_book(stored, row.seq, row.at));
            statements.extend(self.insert_log(stored.id, std::slice::from_ref(row)));
            let changes = row.changes()?;
            statements.extend(
                self.write_records(stored.id, changes.iter().map(|change| (row.seq, change))),
            );
        }
        if locked {
            statements.extend(self.end("COMMIT"));
        }
        Ok(statements)
    }

    /// Gives a row if the book was as memory has it and the guessed ids were free, and else changes
    /// nothing. The log's list of records is also what fills the records table.
    fn commit_if_unchanged(
        &self,
        stored: &Stored,
        memory: &Memory,
        row: &LogRow,
        guessed: &BTreeSet<RecordId>,
    ) -> Statement {
        let (book, timeout) = (stored.id, self.options.lock_timeout_ms);
        let mut query = Query::default();
        query.add(
            &format!(
                "WITH moved AS (UPDATE holdbook_books SET seq = ?, time = ?, kinds = ? \
                 WHERE id = ? AND name = ? AND seq = ? AND time = ? AND format = {FORMAT} \
                 AND set_config('lock_timeout', '{timeout}', true) <> '' \
                 AND set_config('idle_in_transaction_session_timeout', '{LONGEST_SILENCE_SECONDS}s', true) <> '' \
                 AND NOT EXISTS (SELECT 1 FROM "
            ),
            params![
                row.seq,
                row.at.millis(),
                stored.kinds_text(),
                book,
                &*self.options.name,
                memory.seq,
                memory.at.millis()
            ],
        );
        self.add_records_by_id(&mut query, book, &Vec::from_iter(guessed.iter().cloned()));
        query.add(
            &format!(
                ") RETURNING seq, time), \
                 logged AS (INSERT INTO holdbook_log (book, seq, at, records, events) \
                 SELECT ?::integer, seq, time, ?::text, ?::text FROM moved RETURNING book, seq, records), \
                 written AS ({INSERT_RECORDS} \
                 SELECT book, r.id, r.kind, seq, coalesce(r.live::integer, 0), coalesce(r.stamp, ''), r.body::text \
                 FROM logged, json_to_recordset(records::json) \
                 AS r(id text, kind text, live boolean, stamp text, body json){REPLACE_RECORDS}) \
                 SELECT seq FROM moved"
            ),
            params![book, &*row.records, &*row.events],
        );
        self.finish(query)
    }

    /// Rewrites the earlier commits that hold text which the draft removes.
    fn redact_log(&self, book: i64, memory: &mut Memory) -> Result<Vec<Statement>, StorageError> {
        let mut statements = Vec::new();
        for (seq, ids) in memory.redactions() {
            let row = memory
                .loads()
                .and_then(|loads| loads.windows.get(&Window::of_commit(seq))?.first());
            let missing = || StorageError::damaged(format_args!("log {seq}"), "it is missing");
            let mut commit = row.ok_or_else(missing)?.decode()?;
            commit.redact(|id| ids.contains(id));
            statements.push(self.statement(
                "UPDATE holdbook_log SET records = ? WHERE book = ? AND seq = ?",
                params![commit.encode().records, book, seq],
            ));
        }
        Ok(statements)
    }

    pub(super) fn update_book(&self, stored: &Stored, seq: i64, at: Time) -> Statement {
        self.statement(
            "UPDATE holdbook_books SET seq = ?, time = ?, kinds = ? WHERE id = ?",
            params![seq, at.millis(), stored.kinds_text(), stored.id],
        )
    }

    pub(super) fn insert_log(&self, book: i64, rows: &[LogRow]) -> Vec<Statement> {
        let rows = rows
            .iter()
            .map(|row| params![book, row.seq, row.at.millis(), &*row.records, &*row.events]);
        self.insert("INSERT INTO holdbook_log (book, seq, at, records, events)", rows.collect(), "")
    }

    /// Writes each record with the `seq` beside it. No id may come twice.
    pub(super) fn write_records<'a>(
        &self,
        book: i64,
        changes: impl Iterator<Item = (i64, &'a Change<'a>)>,
    ) -> Vec<Statement> {
        let rows = changes.map(|(seq, change)| {
            let stamp = change.stamp.as_ref().map_or("", |stamp| stamp.as_str());
            let live = i64::from(change.live);
            params![book, change.id.as_str(), &*change.kind, seq, live, stamp, change.body.get()]
        });
        let replace = match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => REPLACE_RECORDS,
            Dialect::Mysql => {
                " ON DUPLICATE KEY UPDATE \
                 seq = VALUES(seq), live = VALUES(live), stamp = VALUES(stamp), body = VALUES(body)"
            }
        };
        self.insert(INSERT_RECORDS, rows.collect(), replace)
    }

    fn insert<const COLUMNS: usize>(
        &self,
        into: &str,
        rows: Vec<[Param; COLUMNS]>,
        tail: &str,
    ) -> Vec<Statement> {
        let mut rows = rows.into_iter().peekable();
        let mut statements = Vec::new();
        while rows.peek().is_some() {
            let mut query = Query::default();
            query.add(into, []);
            for (index, row) in rows.by_ref().take(ROWS_AT_ONCE).enumerate() {
                query.add(if index == 0 { " VALUES (" } else { ", (" }, []);
                query.add_list(row);
                query.add(")", []);
                if query.bytes > BYTES_AT_ONCE {
                    break;
                }
            }
            query.add(tail, []);
            statements.push(self.finish(query));
        }
        statements
    }
}
