//! The statements that store a commit.

use std::collections::BTreeSet;

use super::fetch::Stored;
use super::sql::{Query, Sql, params};
use super::step::{Dialect, Param, Statement};
use crate::Time;
use crate::kernel::backing::LogRange;
use crate::kernel::log::{Change, LogRow};
use crate::kernel::memory::Memory;
use crate::kernel::{FORMAT, RecordId, RequestFingerprint, StorageError};

/// Few enough that a driver's cache can hold a prepared statement for every count.
const ROWS_AT_ONCE: usize = 50;
/// A statement takes no further row past this, so that it fits in a packet of MySQL's.
const BYTES_AT_ONCE: usize = 1 << 20;

/// Escaping can double this, which still fits in MariaDB's default packet of 16 MiB.
const MAX_MYSQL_BYTES: usize = 4 << 20;

const INSERT_LOG: &str = "INSERT INTO holdbook_log (book, seq, at, records, events)";
const INSERT_RECORDS: &str =
    "INSERT INTO holdbook_records (book, id, kind, seq, live, stamp, body)";
const REPLACE_RECORDS: &str = " ON CONFLICT (book, id) DO UPDATE \
    SET seq = excluded.seq, live = excluded.live, stamp = excluded.stamp, body = excluded.body";

impl Sql {
    /// Whether a commit can be tried without the lock, on the guess that nothing has changed.
    pub(super) fn can_guess(&self) -> bool {
        self.dialect() != Dialect::Mysql
    }

    /// Whether the commit had better be made as several.
    pub(super) fn is_too_large(&self, row: &LogRow) -> bool {
        self.dialect() == Dialect::Mysql && row.records.len() + row.events.len() > MAX_MYSQL_BYTES
    }

    pub(super) fn commit(
        &self,
        stored: &Stored,
        memory: &mut Memory,
        (row, logged): (&LogRow, Vec<Change>),
        guessed: &BTreeSet<RecordId>,
        locked: bool,
    ) -> Result<Vec<Statement>, StorageError> {
        // A stamp is only ever put on a row that was looked for first.
        let (mut new, mut others): (Vec<_>, Vec<_>) = logged
            .into_iter()
            .partition(|change| change.previous == 0 && change.fingerprint.is_some());
        new.extend(memory.rows.dirty_rows().filter(|row| row.record.is_implied()).map(Change::of));
        // In the order of the index, so that rows which share a page are written together.
        for changes in [&mut new, &mut others] {
            changes.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        }

        let mut statements = self.redact_log(stored.id, memory)?;
        if self.dialect() == Dialect::Postgresql {
            statements.push(self.commit_if_unchanged(stored, memory, row, [new, others], guessed));
            statements.extend(if locked { self.end("COMMIT") } else { Vec::new() });
            return Ok(statements);
        }
        if locked {
            statements.extend(self.insert_log(stored.id, std::slice::from_ref(row)));
        } else {
            statements.extend(self.begin());
            statements.push(self.log_if_unchanged(stored, memory, row, guessed));
        }
        statements.push(self.update_book(stored, row.seq, row.at));
        let changes = others.into_iter().chain(new).map(|change| (row.seq, change));
        statements.extend(self.write_records(stored.id, changes));
        statements.extend(self.end("COMMIT"));
        Ok(statements)
    }

    /// Adds the condition that the book's row is as memory has it, and the guessed ids are free.
    fn add_guess(&self, query: &mut Query, book: i64, memory: &Memory, ids: &BTreeSet<RecordId>) {
        query.add(
            &format!(
                "id = ? AND name = ? AND seq = ? AND time = ? AND format = {FORMAT} \
                 AND NOT EXISTS (SELECT 1 FROM "
            ),
            params![book, &*self.options.name, memory.seq, memory.at.millis()],
        );
        self.add_records_by_id(query, book, &Vec::from_iter(ids.iter().cloned()));
        query.add(")", []);
    }

    /// For SQLite. After a wrong guess the row has no book, so this fails, and its script with it.
    fn log_if_unchanged(
        &self,
        stored: &Stored,
        memory: &Memory,
        row: &LogRow,
        guessed: &BTreeSet<RecordId>,
    ) -> Statement {
        let mut query = Query::default();
        query.add(&format!("{INSERT_LOG} VALUES ((SELECT id FROM holdbook_books WHERE "), []);
        self.add_guess(&mut query, stored.id, memory, guessed);
        query.add("), ?, ?, ?, ?)", params![row.seq, row.at.millis(), &*row.records, &*row.events]);
        self.finish(query)
    }

    /// For PostgreSQL. Gives a row if the guess was right, and else changes nothing.
    /// Rows that are sure to be new skip the look for a conflict.
    fn commit_if_unchanged(
        &self,
        stored: &Stored,
        memory: &Memory,
        row: &LogRow,
        [new, others]: [Vec<Change>; 2],
        guessed: &BTreeSet<RecordId>,
    ) -> Statement {
        let ([lock_limit, silence_limit], mut query) = (self.limits(), Query::default());
        query.add(
            "WITH moved AS (UPDATE holdbook_books SET seq = ?, time = ?, kinds = ? WHERE ",
            params![row.seq, row.at.millis(), stored.kinds_text()],
        );
        self.add_guess(&mut query, stored.id, memory, guessed);
        query.add(
            &format!(
                " AND {lock_limit} <> '' AND {silence_limit} <> '' RETURNING id, seq, time), \
                 logged AS ({INSERT_LOG} SELECT id, seq, time, ?::text, ?::text FROM moved)"
            ),
            params![&*row.records, &*row.events],
        );
        for (name, changes, on_conflict) in
            [("added", new, ""), ("written", others, REPLACE_RECORDS)]
        {
            let text = format!(
                ", {name} AS ({INSERT_RECORDS} SELECT id, unnest(?::text::text[]), \
                 unnest(?::text::text[]), seq * unnest(?::text::smallint[]), \
                 unnest(?::text::smallint[]), unnest(?::text::text[]), \
                 unnest(string_to_array(?::text, chr(30))) FROM moved{on_conflict})"
            );
            query.add(&text, columns(&changes));
        }
        query.add(" SELECT seq FROM moved", []);
        self.finish(query)
    }

    /// Rewrites the earlier commits that hold text which the draft removes.
    fn redact_log(&self, book: i64, memory: &mut Memory) -> Result<Vec<Statement>, StorageError> {
        let mut statements = Vec::new();
        for (seq, ids) in memory.redactions() {
            let row = memory
                .loads()
                .and_then(|loads| loads.log_ranges.get(&LogRange::of_commit(seq))?.first());
            let missing = || StorageError::damaged(format_args!("log {seq}"), "it is missing");
            let mut commit = row.ok_or_else(missing)?.decode(&crate::api::REGISTRY)?;
            commit.redact(&ids);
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
        self.insert(INSERT_LOG, rows.collect(), "")
    }

    /// Writes each record with the `seq` beside it, or 0 if it is implied. No id may come twice.
    pub(super) fn write_records(
        &self,
        book: i64,
        changes: impl Iterator<Item = (i64, Change)>,
    ) -> Vec<Statement> {
        let rows = changes.map(|(seq, change)| {
            let (seq, live) = (if change.implied { 0 } else { seq }, i64::from(change.live));
            params![
                book,
                change.id.as_str(),
                &*change.kind,
                seq,
                live,
                stamp(&change),
                &*change.body
            ]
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

fn stamp(change: &Change) -> &str {
    change.fingerprint.as_ref().map_or("", RequestFingerprint::as_str)
}

/// The ids, kinds, logged and live flags, and stamps, as
/// PostgreSQL's arrays. The bodies are full of quotes, so
/// they are joined by a control character instead, which JSON cannot hold.
fn columns(changes: &[Change]) -> [Param; 6] {
    let array = |column: fn(&Change) -> &str| {
        let mut array = String::from("{");
        for (index, text) in changes.iter().map(column).enumerate() {
            array.push_str(if index == 0 { "\"" } else { ",\"" });
            for character in text.chars() {
                array.extend(matches!(character, '"' | '\\').then_some('\\'));
                array.push(character);
            }
            array.push('"');
        }
        array + "}"
    };
    let bodies: Vec<_> = changes.iter().map(|change| &*change.body).collect();
    params![
        array(|change| change.id.as_str()),
        array(|change| &change.kind),
        array(|change| if change.implied { "0" } else { "1" }),
        array(|change| if change.live { "1" } else { "0" }),
        array(stamp),
        bodies.join("\u{1e}"),
    ]
}
