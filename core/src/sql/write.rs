//! The statements that store a commit.

use std::collections::BTreeMap;

use super::bulk::list;
use super::fetch::{MYSQL_IDS_AT_ONCE, padded};
use super::query::{Query, Sql, params};
use super::step::{Dialect, Param, Statement};
use crate::engine::{Check, LockMode, StoredRecord, Write};
use crate::kernel::FORMAT;
use crate::kernel::log::LogRow;
use crate::kernel::rows::ABSENT;
use crate::value::Time;
use crate::wire::to_json;

/// Few enough that a driver's cache can hold a prepared statement for every count.
const ROWS_AT_ONCE: usize = 50;
/// A statement takes no further row past this, so that it fits in a packet of MySQL's.
const BYTES_AT_ONCE: usize = 1 << 20;

/// Stands for `NULL` as a record's time, since no parameter can be that.
const NO_TIME: i64 = -(1 << 52);

const INSERT_LOG: &str = "INSERT INTO holdbook_log (book, id, seq, size, at, records, events)";
pub(super) const INSERT_RECORDS: &str =
    "INSERT INTO holdbook_records (book, id, kind, version, stamp, body, at)";
const INSERT_LISTINGS: &str = "INSERT INTO holdbook_listings (book, place, id)";

pub(super) struct CommitScript {
    pub statements: Vec<Statement>,
    /// Whether they make the commit final. If not, they leave their transaction open, so that a
    /// failure among them leaves no doubt.
    pub commits: bool,
    /// The index of a statement that gives no row after a conflict, and has then changed nothing.
    pub checked: Option<usize>,
}

impl Sql {
    pub(super) fn commit(&self, book: i64, write: &Write, in_transaction: bool) -> CommitScript {
        let is_read_absence =
            |check: &&Check| check.version == ABSENT && check.lock != LockMode::Exclusive;
        let absences = Vec::from_iter(
            write.checks.iter().filter(is_read_absence).map(|check| check.id.clone()),
        );
        let mut statements = Vec::new();
        let (mut commits, mut checked) = (false, None);
        let parts =
            write.parts.iter().flat_map(|parts| self.write_parts(book, write.log.id, parts));
        match self.dialect() {
            Dialect::Sqlite => {
                statements.extend(if in_transaction { Vec::new() } else { self.begin() });
                statements.push(self.log_if_unchanged(book, write));
                let records = write.updates.iter().chain(&write.inserts);
                statements.extend(self.write_records(
                    book,
                    records.map(|each| (write.log.id, each)),
                    true,
                ));
                statements
                    .extend(self.change_listings(book, write).chain(self.redact_log(book, write)));
                statements.extend(parts.chain(self.end("COMMIT")));
                commits = true;
            }
            Dialect::Postgresql => {
                let alone =
                    absences.is_empty() && write.redacted.is_empty() && write.parts.is_none();
                // Releasing a savepoint after a conflict keeps its locks. They must then be the first
                // of those that the next try takes, in the same order, or the two could deadlock.
                let shares =
                    write.checks.iter().any(|check| check.lock == LockMode::Shared && !check.gate);
                commits = alone && !(self.is_within() && shares);
                statements.extend(if commits || in_transaction {
                    Vec::new()
                } else {
                    self.begin_locking()
                });
                checked = Some(statements.len());
                statements.push(self.commit_if_unchanged(book, write, &absences));
                statements.extend(self.delete_placeholders(book, &absences));
                statements.extend(self.redact_log(book, write));
                // A conflict has changed nothing, so a store that can may send both at once.
                statements.extend(
                    self.end("COMMIT")
                        .into_iter()
                        .filter(|_| commits && (in_transaction || self.is_within())),
                );
                if write.parts.is_some() {
                    statements.extend(parts.chain(self.end("COMMIT")));
                    commits = true;
                }
            }
            // The engine has locked and compared the rows that exist.
            Dialect::Mysql => {
                let inserts = with_placeholders(&write.inserts, &absences);
                for (records, replace) in [(&inserts, false), (&write.updates, true)] {
                    let records = records.iter().map(|each| (write.log.id, each));
                    statements.extend(self.write_records(book, records, replace));
                }
                statements.extend(self.delete_placeholders(book, &absences));
                statements
                    .extend(self.change_listings(book, write).chain(self.redact_log(book, write)));
                statements.extend(self.insert_log(book, std::slice::from_ref(&write.log)));
                statements.extend(parts);
            }
        }
        CommitScript { statements, commits, checked }
    }

    /// Adds the condition that the book's row is the one that was read.
    fn add_book_check(&self, query: &mut Query, book: i64, write: &Write) {
        if let Some(location) = self.location.as_deref().filter(|_| self.is_within()) {
            query.add(&format!("{} = ? AND ", self.location_of_book()), params![location]);
        }
        query.add(
            &format!("id = ? AND name = ? AND origin = ? AND format = {FORMAT}"),
            params![book, &*self.options.name, &*write.origin],
        );
    }

    /// Adds the condition that the `chosen` checks hold. They are tested in id order, up to the first
    /// that fails.
    fn add_checks(
        &self,
        query: &mut Query,
        (book, write): (i64, &Write),
        chosen: impl Fn(&Check) -> bool,
        lock: &str,
    ) {
        let checks = write.checks.iter().filter(|check| chosen(check));
        let versions = BTreeMap::from_iter(checks.map(|check| (&*check.id, check.version)));
        if versions.is_empty() {
            return;
        }
        let each = match self.dialect() {
            Dialect::Postgresql => "json_each_text(?::text::json)",
            Dialect::Sqlite | Dialect::Mysql => "json_each(?)",
        };
        let text = format!(
            " AND NOT EXISTS (SELECT 1 FROM {each} w WHERE CAST(w.value AS BIGINT) <> coalesce(\
             (SELECT version FROM holdbook_records WHERE book = ? AND id = w.key{lock}), {ABSENT}))"
        );
        query.add(&text, params![to_json(&versions), book]);
    }

    /// For SQLite. If a check fails the row has no book, so this fails, and its script with it.
    fn log_if_unchanged(&self, book: i64, write: &Write) -> Statement {
        let (LogRow { id, size, at, records, events, .. }, mut query) =
            (&write.log, Query::default());
        query.add(&format!("{INSERT_LOG} VALUES ((SELECT id FROM holdbook_books WHERE "), []);
        self.add_book_check(&mut query, book, write);
        self.add_checks(&mut query, (book, write), |_| true, "");
        query.add(
            "), ?, ? + (SELECT coalesce(max(seq), 0) FROM holdbook_log WHERE book = ?), ?, ?, ?, ?)",
            params![*id, *size, book, *size, at.millis(), &**records, &**events],
        );
        self.finish(query)
    }

    /// For PostgreSQL. Gives a row if every check holds, and else changes nothing. A locking read
    /// gives the row's latest version, and not that of the statement's snapshot.
    fn commit_if_unchanged(&self, book: i64, write: &Write, absences: &[String]) -> Statement {
        let (LogRow { id, size, at, records, events, .. }, mut query) =
            (&write.log, Query::default());
        query.add("WITH checked AS MATERIALIZED (SELECT id AS book, ?::bigint AS version FROM holdbook_books WHERE ", params![*id]);
        self.add_book_check(&mut query, book, write);
        // First, as in every statement that locks.
        for check in write.checks.iter().filter(|check| check.gate) {
            self.add_gate_check(&mut query, book, check);
        }
        // Inserting an id tests its absence too, but with an error. In a caller's transaction a fetch
        // has just looked for it.
        let unlocked = |check: &Check| match check.version {
            ABSENT => !self.is_within(),
            _ => check.lock == LockMode::None,
        };
        self.add_checks(&mut query, (book, write), unlocked, "");
        for (mode, lock) in [
            (LockMode::Shared, " FOR SHARE SKIP LOCKED"),
            (LockMode::Exclusive, " FOR UPDATE SKIP LOCKED"),
        ] {
            let chosen =
                |check: &Check| check.version != ABSENT && check.lock == mode && !check.gate;
            self.add_checks(&mut query, (book, write), chosen, lock);
        }
        query.add(&format!(" AND {})", self.limits()), []);

        let inserts = with_placeholders(&write.inserts, absences);
        for (name, records, tail) in [
            ("inserted", &inserts, " RETURNING 1"),
            ("updated", &write.updates, self.replace_records()),
        ] {
            let text = format!(
                ", {name} AS ({INSERT_RECORDS} SELECT book, unnest(?::text::text[]), \
                 unnest(?::text::text[]), version, unnest(?::text::text[]), \
                 unnest(string_to_array(?::text, chr(30))), unnest(?::text::bigint[]) FROM checked{tail})"
            );
            query.add(&text, columns(records));
        }
        if !write.unlisted.is_empty() {
            // By `ctid`, for the reason that records are found by a lateral join.
            query.add(
                ", unlisted AS (DELETE FROM holdbook_listings WHERE ctid = ANY (ARRAY(SELECT l.ctid \
                 FROM checked, json_array_elements_text(?::text::json) w(place), LATERAL \
                 (SELECT ctid FROM holdbook_listings WHERE book = checked.book AND place = w.place LIMIT 1) l)))",
                params![to_json(&write.unlisted)],
            );
        }
        if !write.listed.is_empty() {
            let text = format!(
                ", listed AS ({INSERT_LISTINGS} SELECT book, unnest(?::text::text[]), \
                 unnest(?::text::text[]) FROM checked{})",
                self.replace_listings()
            );
            let places = array(write.listed.iter().map(|(place, _)| &**place));
            query.add(&text, params![places, array(write.listed.iter().map(|(_, id)| &**id))]);
        }
        // Counting the inserts makes them, and their waits, come before the ticket is drawn.
        query.add(
            " INSERT INTO holdbook_log (book, id, size, at, records, events) \
             SELECT book, version, ?::integer, ?::bigint, ?::text, ?::text FROM checked \
             WHERE (SELECT count(*) FROM inserted) >= 0 RETURNING book",
            params![*size, at.millis(), &**records, &**events],
        );
        self.finish(query)
    }

    fn delete_placeholders(&self, book: i64, ids: &[String]) -> Vec<Statement> {
        if self.dialect() == Dialect::Mysql || ids.is_empty() {
            return self.delete(book, ("holdbook_records", "id"), ids);
        }
        // After a conflict, another writer's record may have one of the ids.
        let text = "DELETE FROM holdbook_records WHERE kind = '' AND ctid = ANY (ARRAY(SELECT r.ctid \
            FROM json_array_elements_text(?::text::json) w(id), LATERAL \
            (SELECT ctid FROM holdbook_records WHERE book = ? AND id = w.id LIMIT 1) r))";
        vec![self.statement(text, params![to_json(&ids), book])]
    }

    fn delete(&self, book: i64, (table, key): (&str, &str), keys: &[String]) -> Vec<Statement> {
        let delete = |keys: &[String]| {
            let mut query = Query::default();
            if self.dialect() == Dialect::Sqlite {
                let text = format!(
                    "DELETE FROM {table} WHERE book = ? AND {key} IN (SELECT value FROM json_each(?))"
                );
                return self.statement(&text, params![book, to_json(&keys)]);
            }
            // A scan, which MySQL prefers for a small table, would wait for other writers' rows.
            let text = format!(
                "DELETE {table} FROM {table} FORCE INDEX (PRIMARY) WHERE book = ? AND {key} IN ("
            );
            query.add(&text, params![book]);
            query.add_list(padded(keys).map(|key| key.as_str().into()));
            query.add(")", []);
            self.finish(query)
        };
        keys.chunks(MYSQL_IDS_AT_ONCE).map(delete).collect()
    }

    fn change_listings(&self, book: i64, write: &Write) -> impl Iterator<Item = Statement> {
        let deleted = self.delete(book, ("holdbook_listings", "place"), &write.unlisted);
        deleted.into_iter().chain(self.write_listings(book, &write.listed))
    }

    fn redact_log(&self, book: i64, write: &Write) -> impl Iterator<Item = Statement> {
        let text = "UPDATE holdbook_log SET records = ? WHERE book = ? AND id = ?";
        write
            .redacted
            .iter()
            .map(move |(id, records)| self.statement(text, params![&**records, book, *id]))
    }

    pub(super) fn insert_log(&self, book: i64, rows: &[LogRow]) -> Vec<Statement> {
        let rows = rows.iter().map(|LogRow { id, seq, size, at, records, events }| {
            params![book, *id, *seq, *size, at.millis(), &**records, &**events]
        });
        self.insert(INSERT_LOG, (rows.collect(), "?, ?, ?, ?, ?, ?, ?"), "")
    }

    /// Writes each record with the version beside it. No id may come twice.
    pub(super) fn write_records<'a>(
        &self,
        book: i64,
        records: impl Iterator<Item = (i64, &'a StoredRecord)>,
        replace: bool,
    ) -> Vec<Statement> {
        let rows = records.map(|(version, StoredRecord { id, kind, fingerprint, body, at })| {
            let at = at.map_or(NO_TIME, Time::millis);
            params![book, &**id, &**kind, version, &**fingerprint, &**body, at]
        });
        self.insert(
            INSERT_RECORDS,
            (rows.collect(), &format!("?, ?, ?, ?, ?, ?, NULLIF(?, {NO_TIME})")),
            if replace { self.replace_records() } else { "" },
        )
    }

    pub(super) fn write_listings(&self, book: i64, listed: &[(String, String)]) -> Vec<Statement> {
        let rows = listed.iter().map(|(place, id)| params![book, &**place, &**id]);
        self.insert(INSERT_LISTINGS, (rows.collect(), "?, ?, ?"), self.replace_listings())
    }

    pub(super) fn replace_records(&self) -> &'static str {
        match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => {
                " ON CONFLICT (book, id) DO UPDATE \
                 SET version = excluded.version, stamp = excluded.stamp, body = excluded.body, \
                 at = excluded.at"
            }
            Dialect::Mysql => {
                " ON DUPLICATE KEY UPDATE \
                 version = VALUES(version), stamp = VALUES(stamp), body = VALUES(body), at = VALUES(at)"
            }
        }
    }

    fn replace_listings(&self) -> &'static str {
        match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => {
                " ON CONFLICT (book, place) DO UPDATE SET id = excluded.id"
            }
            Dialect::Mysql => " ON DUPLICATE KEY UPDATE id = VALUES(id)",
        }
    }

    fn insert<const COLUMNS: usize>(
        &self,
        into: &str,
        (rows, values): (Vec<[Param; COLUMNS]>, &str),
        tail: &str,
    ) -> Vec<Statement> {
        let mut rows = rows.into_iter().peekable();
        let mut statements = Vec::new();
        while rows.peek().is_some() {
            let mut query = Query::default();
            query.add(into, []);
            for (index, row) in rows.by_ref().take(ROWS_AT_ONCE).enumerate() {
                query.add(if index == 0 { " VALUES (" } else { ", (" }, []);
                query.add(values, row);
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

/// The new records, and among them a row of no kind for each id that must stay absent.
fn with_placeholders(inserts: &[StoredRecord], absences: &[String]) -> Vec<StoredRecord> {
    let placeholders = absences.iter().map(|id| {
        let (kind, fingerprint, at) = Default::default();
        StoredRecord { id: id.clone(), kind, fingerprint, body: "{}".into(), at }
    });
    let mut records = Vec::from_iter(inserts.iter().cloned().chain(placeholders));
    records.sort_by(|one, other| one.id.cmp(&other.id));
    records
}

/// The ids, kinds, fingerprints and times, as PostgreSQL's arrays. The bodies are full of quotes, so they
/// are joined by a control character instead, which JSON cannot hold.
fn columns(records: &[StoredRecord]) -> [Param; 5] {
    let column = |text: fn(&StoredRecord) -> &str| array(records.iter().map(text));
    let times =
        records.iter().map(|record| record.at.map_or("NULL".into(), |at| at.millis().to_string()));
    params![
        column(|record| &record.id),
        column(|record| &record.kind),
        column(|record| &record.fingerprint),
        list(records.iter().map(|record| &record.body)),
        format!("{{{}}}", Vec::from_iter(times).join(",")),
    ]
}

fn array<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut array = String::from("{");
    for (index, text) in texts.enumerate() {
        array.push_str(if index == 0 { "\"" } else { ",\"" });
        for character in text.chars() {
            array.extend(matches!(character, '"' | '\\').then_some('\\'));
            array.push(character);
        }
        array.push('"');
    }
    array + "}"
}
