//! The statement that reads. It is a union of parts, since one statement is one snapshot in every
//! database. A fetch too large for one becomes several, in a transaction.
//!
//! Every row has a part's tag, an index, four integers and five texts. The first part of a statement
//! names the columns, for the ORMs that give a row only as a map.

use std::collections::BTreeMap;

use super::open::WRONG_CHARSET;
use super::query::{Query, Sql, params};
use super::step::{Cells, Dialect, Rows, Statement};
use crate::engine::{BookRow, Fetch, Fetched, FetchedRecord, Isolation, Lock, StoredRecord};
use crate::kernel::cache::{KeyRange, Table};
use crate::kernel::deadlines::{DEADLINE_END, DEADLINE_START, WHOLE_BOOK};
use crate::kernel::listing::KINDS_END;
use crate::kernel::log::{BEFORE_TICKETS, LogQuery, LogRow};
use crate::kernel::memory::Identity;
use crate::kernel::timeline::{key_of_row, read_timeline_key};
use crate::kernel::{RecordId, StorageError};
use crate::value::Time;
use crate::wire::to_json;

/// SQLite allows a statement 500 parts.
const MAX_PARTS: usize = 200;
/// MySQL allows a statement 65,535 parameters.
const MAX_PARAMS: usize = 20_000;
pub(super) const MYSQL_IDS_AT_ONCE: usize = 4096;
/// Far more than a book has. With an order and a limit, a query goes by the index.
const MAX_KIND_LISTINGS: usize = 10_000;
/// Either of these after the name of a list of deadlines bounds its places.
const DEADLINE_ENDS: [u8; 2] = [DEADLINE_END as u8, DEADLINE_END as u8 + 1];
const MYSQL_SHARE: &str = " LOCK IN SHARE MODE";

/// Begins each statement but the first, which begins with the book.
const COLUMN_NAMES: &str = "SELECT 0 AS tag, 0 AS n, 0 AS a, 0 AS b, 0 AS c, 0 AS d, '' AS t1, \
    '' AS t2, '' AS t3, '' AS t4, '' AS t5 FROM holdbook_books WHERE false UNION ALL ";

pub(super) const LOCKED: i64 = 0;
const BOOK: i64 = 1;
const RECORD: i64 = 2;
const DEADLINE: i64 = 3;
const RANGE: i64 = 4;
const LOG: i64 = 5;
const COMMIT: i64 = 6;
const HEAD: i64 = 7;
const TICKET: i64 = 8;
const TIMELINE: i64 = 9;

/// What it takes to read the rows of a fetch.
pub(super) struct FetchShape {
    ranges: usize,
    log: Vec<LogQuery>,
    /// The ids that count as locked without a row that says so.
    locked: Vec<String>,
    torn: bool,
}

/// The statements of one fetch, as they are built.
#[derive(Default)]
struct Union {
    queries: Vec<Query>,
    parts: usize,
}

impl Union {
    /// The query to add the next part to.
    fn part(&mut self) -> &mut Query {
        match self.queries.last_mut() {
            Some(query) if self.parts < MAX_PARTS && query.params() < MAX_PARAMS => {
                query.add(" UNION ALL ", []);
            }
            last => {
                let mut query = Query::default();
                query.add(if last.is_some() { COLUMN_NAMES } else { "" }, []);
                self.queries.push(query);
                self.parts = 0;
            }
        }
        self.parts += 1;
        let last = self.queries.len() - 1;
        &mut self.queries[last]
    }
}

impl Sql {
    pub(super) fn fetch(
        &self,
        book: i64,
        (isolation, begin): (Isolation, bool),
        lock: Option<Lock>,
        fetch: &Fetch,
    ) -> (Vec<Statement>, FetchShape) {
        let mut union = Union::default();
        self.add_book(&mut union, book);
        // A record that is a scope has its first deadline in its own row, which saves a part.
        let (beside_records, apart): (Vec<_>, Vec<_>) =
            fetch.scopes.iter().cloned().partition(|scope| {
                let is_record = scope != WHOLE_BOOK && !RecordId::from(scope.clone()).is_counter();
                is_record && self.dialect() != Dialect::Mysql
            });
        let share = if let Some(spared) = &fetch.latest_except {
            let (plain, latest): (Vec<_>, Vec<_>) =
                fetch.records.iter().cloned().partition(|(id, _)| spared.contains(id));
            self.add_mysql_records(&mut union, book, &plain, "");
            self.add_mysql_records(&mut union, book, &latest, MYSQL_SHARE);
            MYSQL_SHARE
        } else {
            self.add_records(&mut union, book, &fetch.records, !beside_records.is_empty());
            ""
        };
        self.add_first_deadlines(&mut union, book, &apart);
        for range in fetch.ranges.iter().enumerate() {
            self.add_range(&mut union, book, range, share);
        }
        self.add_log(&mut union, book, &fetch.log);
        if fetch.head {
            self.add_head(&mut union, book);
        }

        let own_snapshot =
            isolation == Isolation::Autocommit && union.queries.len() > 1 && !self.is_within();
        let mut statements = match isolation {
            Isolation::Locking if begin => self.begin_locking(),
            _ if begin || own_snapshot => self.snapshot(),
            _ => Vec::new(),
        };
        let torn = union.queries.len() > 1
            && self.dialect() != Dialect::Sqlite
            && (isolation == Isolation::Locking || self.is_within());
        let (ranges, log) = (fetch.ranges.len(), fetch.log.clone());
        let mut shape = FetchShape { ranges, log, locked: Vec::new(), torn };
        match lock {
            // The transaction has locked the file.
            Some(lock) if self.dialect() == Dialect::Sqlite => {
                shape.locked = lock.ids;
                shape.locked.extend(lock.gate.map(|(id, _)| id));
            }
            Some(lock) => statements.extend(self.lock(book, &lock)),
            None => {}
        }
        statements.extend(union.queries.into_iter().map(|query| self.finish(query)));
        statements.extend(own_snapshot.then(|| self.statement("ROLLBACK", [])));
        (statements, shape)
    }

    fn add_book(&self, union: &mut Union, book: i64) {
        let clock = self.clock();
        // Each of a caller's connections may be another.
        let location = match self.is_within() || self.location.is_none() {
            true => self.location_of_book(),
            false => "''".into(),
        };
        let problem = match self.dialect() {
            Dialect::Mysql if self.is_within() => format!("CASE {WRONG_CHARSET} ELSE '' END"),
            _ => "''".into(),
        };
        let listed = format!(
            "(SELECT id FROM holdbook_listings WHERE book = ? AND place < '{KINDS_END}' \
             ORDER BY place LIMIT {MAX_KIND_LISTINGS})"
        );
        let kinds = match self.dialect() {
            Dialect::Sqlite => format!("(SELECT group_concat(id, ' ') FROM {listed})"),
            Dialect::Postgresql => format!("array_to_string(ARRAY{listed}, ' ')"),
            // MySQL cuts this off at 1,024 bytes, which the names of all kinds stay within.
            Dialect::Mysql => {
                let joined = self.as_text("GROUP_CONCAT(DISTINCT l.id SEPARATOR ' ')");
                format!("(SELECT {joined} FROM {listed} l)")
            }
        };
        let origin = self.as_text("origin");
        let text = format!(
            "SELECT {BOOK} AS tag, 0 AS n, format AS a, base AS b, {clock} AS c, 0 AS d, \
             {origin} AS t1, {kinds} AS t2, {location} AS t3, {problem} AS t4, '' AS t5 \
             FROM holdbook_books WHERE id = ? AND name = ?"
        );
        // A restored database can give the id to another book.
        union.part().add(&text, params![book, book, &*self.options.name]);
    }

    fn select_record(&self) -> String {
        let id = self.as_text("r.id");
        format!("SELECT {RECORD}, 0, r.version, 0, 0, 0, {id}, r.kind, r.stamp, CASE WHEN ")
    }

    fn add_records(
        &self,
        union: &mut Union,
        book: i64,
        records: &[(String, i64)],
        deadlines: bool,
    ) {
        if self.dialect() == Dialect::Mysql || records.is_empty() {
            return self.add_mysql_records(union, book, records, "");
        }
        let (select, list) = (self.select_record(), format!("'{DEADLINE_START}' || r.id"));
        let deadline = if deadlines { self.first_deadline("r.book", &list) } else { "''".into() };
        let body = "r.version = CAST(w.value AS BIGINT) THEN '' ELSE r.body END";
        let by_id = match self.dialect() {
            // A plan for `id = ANY(…)` that was made while the table was empty scans every key.
            Dialect::Postgresql => {
                "json_each_text(?::text::json) w, LATERAL \
                 (SELECT * FROM holdbook_records WHERE book = ? AND id = w.key LIMIT 1) r"
            }
            // `CROSS JOIN` fixes the order of the loops.
            Dialect::Sqlite | Dialect::Mysql => {
                "json_each(?) w CROSS JOIN holdbook_records r WHERE r.book = ? AND r.id = w.key"
            }
        };
        let versions = BTreeMap::from_iter(records.iter().map(|(id, version)| (&**id, *version)));
        let text = format!("{select}{body}, {deadline} FROM {by_id}");
        union.part().add(&text, params![to_json(&versions), book]);
    }

    /// For SQLite and PostgreSQL, a subquery that gives the first place in a list of deadlines.
    fn first_deadline(&self, book: &str, list: &str) -> String {
        let character = if self.dialect() == Dialect::Sqlite { "char" } else { "chr" };
        let [after, before] = DEADLINE_ENDS.map(|end| format!("{list} || {character}({end})"));
        format!(
            "(SELECT place FROM holdbook_listings WHERE book = {book} AND place > ({after}) \
             AND place < ({before}) ORDER BY place LIMIT 1)"
        )
    }

    fn add_mysql_records(
        &self,
        union: &mut Union,
        book: i64,
        records: &[(String, i64)],
        lock: &str,
    ) {
        let select = self.select_record();
        for records in records.chunks(MYSQL_IDS_AT_ONCE) {
            let query = union.part();
            query.add(&format!("({select}(r.id, r.version) IN ("), []);
            for (index, (id, version)) in padded(records).enumerate() {
                query.add(if index == 0 { "(?, ?)" } else { ", (?, ?)" }, params![&**id, *version]);
            }
            query.add(
                ") THEN '' ELSE r.body END, '' FROM holdbook_records r FORCE INDEX (PRIMARY) \
                 WHERE r.book = ? AND r.id IN (",
                params![book],
            );
            query.add_list(padded(records).map(|(id, _)| id.as_str().into()));
            query.add(&format!("){lock})"), []);
        }
    }

    fn add_first_deadlines(&self, union: &mut Union, book: i64, scopes: &[String]) {
        let select =
            |place: &str| format!("SELECT {DEADLINE}, 0, 0, 0, 0, 0, {place}, '', '', '', ''");
        let lists = Vec::from_iter(scopes.iter().map(|scope| format!("{DEADLINE_START}{scope}")));
        let each = match self.dialect() {
            _ if scopes.is_empty() => return,
            Dialect::Sqlite => "json_each(?) w",
            Dialect::Postgresql => "json_array_elements_text(?::text::json) w(value)",
            // It would not use the index for bounds that come from another table.
            Dialect::Mysql => {
                let text = self.limited(&format!(
                    "{} FROM holdbook_listings WHERE book = ? AND place > ? AND place < ? \
                     ORDER BY place LIMIT 1",
                    select(&self.as_text("place"))
                ));
                for list in padded(&lists) {
                    let [after, before] =
                        DEADLINE_ENDS.map(|end| format!("{list}{}", char::from(end)));
                    union.part().add(&text, params![book, after, before]);
                }
                return;
            }
        };
        let first = self.first_deadline("?", "w.value");
        union
            .part()
            .add(&format!("{} FROM {each}", select(&first)), params![book, to_json(&lists)]);
    }

    fn add_range(
        &self,
        union: &mut Union,
        book: i64,
        (index, range): (usize, &KeyRange),
        lock: &str,
    ) {
        let KeyRange { table, after, before, limit } = range;
        let text = self.hidden("text");
        let within = |key: &str| {
            format!(
                "book = ? AND {key} > {text} AND {key} < {text} ORDER BY {key} LIMIT {limit}{lock}"
            )
        };
        let select = |key: &str, id: &str| {
            let (key, id) = (self.as_text(key), self.as_text(id));
            format!(
                "SELECT {RANGE}, {index}, coalesce(r.version, -1), 0, 0, 0, {id}, r.kind, r.stamp, r.body, {key} FROM"
            )
        };
        let text = match table {
            Table::Timeline => return self.add_timeline(union, book, (index, range), lock),
            Table::Records => self.limited(&format!(
                "{} {} WHERE {}",
                select("r.id", "r.id"),
                self.records_by_id(),
                within("id")
            )),
            Table::Listings => format!(
                "{} (SELECT * FROM holdbook_listings WHERE {}) l LEFT JOIN {}",
                select("l.place", "l.id"),
                within("place"),
                match self.dialect() {
                    Dialect::Postgresql => {
                        "LATERAL (SELECT * FROM holdbook_records WHERE book = l.book AND id = l.id LIMIT 1) r ON true"
                    }
                    Dialect::Sqlite | Dialect::Mysql =>
                        "holdbook_records r ON r.book = l.book AND r.id = l.id",
                }
            ),
        };
        let joined = *table == Table::Listings && !lock.is_empty();
        let text = if joined { format!("({text}{lock})") } else { text };
        union.part().add(&text, params![book, &**after, &**before]);
    }

    fn add_timeline(
        &self,
        union: &mut Union,
        book: i64,
        (index, KeyRange { after, before, limit, .. }): (usize, &KeyRange),
        lock: &str,
    ) {
        let bounds = read_timeline_key(after).zip(read_timeline_key(before));
        let Some(((latest, id_below), (too_early, _))) = bounds else { return };
        let (time, text, id) = (self.hidden("bigint"), self.hidden("text"), self.as_text("r.id"));
        let by_time = match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => "",
            Dialect::Mysql => " FORCE INDEX (holdbook_records_at)",
        };
        let (latest, mut after) = (latest.millis(), time.clone());
        let mut values =
            Vec::from(params![book, latest, latest, id_below.as_str(), too_early.millis()]);
        // The index has no ids, so PostgreSQL may sort the whole range. This keeps that to a page.
        // With a limit that it cannot see, it follows the index even if it expects few rows.
        if self.dialect() == Dialect::Postgresql {
            after = format!(
                "greatest({time}, (SELECT at - 1 FROM (SELECT at FROM holdbook_records WHERE book = ? \
                 AND at < {time} ORDER BY at DESC LIMIT (SELECT {limit} + 1)) l LIMIT 1 OFFSET {limit}))"
            );
            values.extend(params![book, latest]);
        }
        let text = self.limited(&format!(
            "SELECT {TIMELINE}, {index}, r.version, r.at, 0, 0, {id}, r.kind, r.stamp, r.body, '' \
             FROM holdbook_records r{by_time} WHERE r.book = ? AND r.at <= {time} \
             AND (r.at < {time} OR r.id < {text}) AND r.at > {after} \
             ORDER BY r.at DESC, r.id DESC LIMIT {limit}{lock}"
        ));
        union.part().add(&text, values);
    }

    fn add_log(&self, union: &mut Union, book: i64, queries: &[LogQuery]) {
        let (dialect, integer, log) = (self.dialect(), self.hidden("bigint"), self.log_by_seq());
        let seq = dialect.seq_or_ticket();
        let select = |tag: i64, index: usize, records: &str| {
            format!(
                "SELECT {tag}, {index}, l.id, {seq}, size, at, {records}, events, '', '', '' FROM"
            )
        };
        let mut commits = Vec::new();
        for (index, query) in queries.iter().enumerate() {
            match *query {
                LogQuery::Commit(id) => commits.push(id),
                LogQuery::Numbered { after, length, events_only } => {
                    let (records, filter) =
                        if events_only { ("'[]'", " AND events <> '[]'") } else { ("records", "") };
                    let log = log.replace("holdbook_log ", "holdbook_log l ");
                    let log = if dialect == Dialect::Mysql { log } else { log + " l" };
                    let select =
                        format!("{} {log} WHERE book = ?{filter}", select(LOG, index, records));
                    // Two ranges with plain bounds. MariaDB would read the rest of the log for a
                    // computed one. The limit keeps PostgreSQL's guess at the rows small.
                    let limit = length.unsigned_abs().next_power_of_two();
                    let end = after.saturating_add(length);
                    let within = format!(
                        "{select} AND seq > {integer} AND seq < {integer} ORDER BY seq LIMIT {limit}"
                    );
                    union.part().add(&self.limited(&within), params![book, after, end]);
                    let last = format!("{select} AND seq >= {integer} ORDER BY seq LIMIT 1");
                    union.part().add(&self.limited(&last), params![book, end]);
                }
                LogQuery::Unnumbered { after, limit } => {
                    let (unnumbered, order) = dialect.unnumbered();
                    let after =
                        if dialect == Dialect::Mysql { after - BEFORE_TICKETS } else { after };
                    let text = format!(
                        "{} holdbook_log l WHERE book = ? AND {unnumbered} AND {order} > {integer} \
                         ORDER BY {order} LIMIT {limit}",
                        select(LOG, index, "records")
                    );
                    union.part().add(&self.limited(&text), params![book, after]);
                }
                LogQuery::Provisional => {}
            }
        }

        let select = select(COMMIT, 0, "records");
        for ids in commits.chunks(MYSQL_IDS_AT_ONCE) {
            let query = union.part();
            query.add(&select, []);
            match dialect {
                Dialect::Sqlite => query.add(
                    " json_each(?) w CROSS JOIN holdbook_log l WHERE l.book = ? AND l.id = w.value",
                    params![to_json(&ids), book],
                ),
                Dialect::Postgresql => query.add(
                    " json_array_elements_text(?::text::json) w(value), LATERAL \
                     (SELECT * FROM holdbook_log WHERE book = ? AND id = w.value::bigint LIMIT 1) l",
                    params![to_json(&ids), book],
                ),
                Dialect::Mysql => {
                    query.add(" holdbook_log l FORCE INDEX (PRIMARY) WHERE book = ? AND id IN (", params![book]);
                    query.add_list(padded(ids).map(|id| (*id).into()));
                    query.add(")", []);
                }
            }
        }
    }

    fn add_head(&self, union: &mut Union, book: i64) {
        let (seq, (unnumbered, order)) =
            (self.dialect().seq_or_ticket(), self.dialect().unnumbered());
        let ends = [(HEAD, "seq > 0", "seq DESC".into()), (TICKET, unnumbered, order.into())];
        for (tag, which, order) in
            ends.into_iter().chain([(TICKET, unnumbered, format!("{order} DESC"))])
        {
            let text = format!(
                "SELECT {tag}, 0, {seq}, at, 0, 0, '', '', '', '', '' FROM {} \
                 WHERE book = ? AND {which} ORDER BY {order} LIMIT 1",
                self.log_by_seq()
            );
            union.part().add(&self.limited(&text), params![book]);
        }
    }

    /// A part that has its own order and limit.
    fn limited(&self, select: &str) -> String {
        match self.dialect() {
            Dialect::Sqlite => format!("SELECT * FROM ({select})"),
            Dialect::Postgresql | Dialect::Mysql => format!("({select})"),
        }
    }

    /// A placeholder for a bound. If PostgreSQL's planner could see the bounds, it would plan anew
    /// for each, which takes longer than the query.
    fn hidden(&self, kind: &str) -> String {
        match self.dialect() {
            Dialect::Postgresql => format!("(SELECT ?::{kind})"),
            Dialect::Sqlite | Dialect::Mysql => "?".into(),
        }
    }

    pub(super) fn as_text(&self, column: &str) -> String {
        match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => column.into(),
            Dialect::Mysql => format!("CONVERT({column} USING utf8mb4) COLLATE utf8mb4_bin"),
        }
    }
}

/// Repeats round the count up, so that few statements have to be prepared.
pub(super) fn padded<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().cycle().take(items.len().next_power_of_two())
}

impl FetchShape {
    pub(super) fn read(self, results: Vec<Rows>) -> Result<Fetched, StorageError> {
        let (ranges, log) = (vec![Vec::new(); self.ranges], vec![Vec::new(); self.log.len()]);
        let mut fetched =
            Fetched { locked: self.locked, torn: self.torn, ranges, log, ..Fetched::default() };
        for mut cells in results.into_iter().flatten().map(Cells::new) {
            let tag = cells.integer()?;
            if tag == LOCKED {
                fetched.locked.push(cells.text());
                continue;
            }
            let index = usize::try_from(cells.integer()?).unwrap_or_default();
            let [a, b, c, d] =
                [cells.integer()?, cells.integer()?, cells.integer()?, cells.integer()?];
            match tag {
                BOOK => {
                    let identity = Identity { origin: cells.text().into(), base: b };
                    let kinds = cells.text().split_whitespace().map(String::from).collect();
                    let (now, location, detail) =
                        (Time::from_millis(c), cells.text(), cells.text());
                    if !detail.is_empty() {
                        return Err(StorageError::StorageFailed { detail });
                    }
                    fetched.book = Some(BookRow { identity, format: a, kinds, now, location });
                }
                RECORD | RANGE | TIMELINE => {
                    let [id, kind, fingerprint, body, key] = [(); 5].map(|()| cells.text());
                    let at = (tag == TIMELINE).then(|| Time::from_millis(b));
                    let key = at.and_then(|at| key_of_row(at, &id)).unwrap_or(key);
                    match fetched.ranges.get_mut(index).filter(|_| tag != RECORD) {
                        Some(range) => range.push((key, id.clone())),
                        None if key.is_empty() => {}
                        None => fetched.first_deadlines.push(key),
                    }
                    // A listing whose record is missing has no version.
                    if a >= 0 {
                        let record = StoredRecord { id, kind, fingerprint, body, at };
                        fetched.records.push(FetchedRecord { version: a, record });
                    }
                }
                DEADLINE => fetched.first_deadlines.push(cells.text()),
                LOG | COMMIT => {
                    let (at, records, events) = (Time::from_millis(d), cells.text(), cells.text());
                    let row = LogRow { id: a, seq: b, size: c, at, records, events };
                    for (each, (query, rows)) in self.log.iter().zip(&mut fetched.log).enumerate() {
                        if if tag == LOG { each == index } else { *query == LogQuery::Commit(a) } {
                            rows.push(row.clone());
                        }
                    }
                }
                _ => {
                    let head = &mut fetched.head;
                    head.at = head.at.max(Time::from_millis(b));
                    match (tag, head.unnumbered.unwrap_or((a, a))) {
                        (HEAD, _) => head.seq = a,
                        (_, (first, last)) => head.unnumbered = Some((first.min(a), last.max(a))),
                    }
                }
            }
        }
        Ok(fetched)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::step::{Options, Within};

    fn is_torn(
        dialect: Dialect,
        within: bool,
        isolation: Isolation,
        ranges: usize,
    ) -> Option<bool> {
        let within = within.then(Within::default);
        let sql = Sql::new(Options { within, ..Options::new("bank", dialect) }).ok()?;
        let (after, before) = ("a".into(), "b".into());
        let range = KeyRange { table: Table::Listings, after, before, limit: 1 };
        let fetch = Fetch { ranges: vec![range; ranges], ..Fetch::default() };
        let (_, shape) = sql.fetch(1, (isolation, false), None, &fetch);
        Some(shape.read(Vec::new()).ok()?.torn)
    }

    #[test]
    fn a_fetch_is_torn_if_it_takes_several_statements_and_has_no_snapshot() {
        for dialect in [Dialect::Sqlite, Dialect::Postgresql, Dialect::Mysql] {
            for (within, isolation, has_snapshot) in [
                (false, Isolation::Autocommit, true),
                (false, Isolation::Snapshot, true),
                (false, Isolation::Locking, dialect == Dialect::Sqlite),
                (true, Isolation::Autocommit, dialect == Dialect::Sqlite),
            ] {
                let torn = [1, MAX_PARTS].map(|ranges| is_torn(dialect, within, isolation, ranges));
                assert_eq!(torn, [Some(false), Some(!has_snapshot)], "{dialect:?} {isolation:?}");
            }
        }
    }
}
