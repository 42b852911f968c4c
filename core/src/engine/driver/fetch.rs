//! The one statement that reads: the book's row, the commits that memory has not seen, and what
//! commands are waiting for. One statement is one snapshot in every database, so its parts agree.

use std::collections::BTreeSet;

use super::sql::{Query, Sql, params};
use super::step::{Cells, Dialect, Options, Rows, Statement};
use crate::api::REGISTRY;
use crate::kernel::backing::{IdRange, LogRange, PendingLoads};
use crate::kernel::export::{check_format, check_kind};
use crate::kernel::log::LogRow;
use crate::kernel::memory::Memory;
use crate::kernel::rows::Row;
use crate::kernel::{Damaged, RecordId, RequestFingerprint, StorageError};
use crate::wire::to_json;
use crate::{Error, Time};

/// How many positions one fetch catches up by.
const CATCH_UP: i64 = 2000;
const MAX_IDS: usize = 10_000;
/// Of spans, and of windows. SQLite allows a statement 500 parts, and a window is two.
const MAX_PARTS: usize = 100;

/// The first column of a row says which part it belongs to. Windows count up from `WINDOWS`.
const ANCHOR: i64 = -1;
const HEAD: i64 = 0;
const RECORD: i64 = 1;
const NEWS: i64 = 2;
const WINDOWS: i64 = 3;

/// What is known of the book's row.
pub(super) struct Stored {
    pub id: i64,
    /// Every kind of record in the book, so that a build that lacks one can refuse it unread.
    pub kinds: BTreeSet<&'static str>,
}

impl Stored {
    pub(super) fn kinds_text(&self) -> String {
        Vec::from_iter(self.kinds.iter().copied()).join(" ")
    }
}

pub(super) struct Fetch {
    /// The last commit in memory. Without one, the live records are read instead of the log.
    since: Option<i64>,
    ids: Vec<RecordId>,
    id_ranges: Vec<IdRange>,
    log_ranges: Vec<LogRange>,
}

pub(super) struct Fetched {
    pub database_now: Time,
    pub caught_up: bool,
    /// How many commits of other processes it brought.
    pub news: usize,
}

struct Head {
    seq: i64,
    at: Time,
    origin: String,
    database_now: Time,
}

impl Fetch {
    /// What does not fit is asked for again by the commands that lack it.
    pub(super) fn new(since: Option<i64>, wanted: PendingLoads) -> Self {
        Self {
            since,
            ids: wanted.ids.union(&wanted.assumed_absent).take(MAX_IDS).cloned().collect(),
            id_ranges: wanted.id_ranges.into_iter().take(MAX_PARTS).collect(),
            log_ranges: wanted.log_ranges.into_iter().take(MAX_PARTS).collect(),
        }
    }

    /// Brings `memory` up to date with the statement's rows, or drops it if starting over is better.
    pub(super) fn apply(
        self,
        rows: Rows,
        options: &Options,
        stored: &mut Stored,
        slot: &mut Option<Memory>,
    ) -> Result<Fetched, Error> {
        let (mut head, mut records) = (None, Vec::new());
        let mut anchor = (0, Time::default());
        let mut logs = vec![Vec::new(); 1 + self.log_ranges.len()];
        for mut cells in rows.into_iter().map(Cells::new) {
            match cells.integer()? {
                ANCHOR => anchor = (cells.integer()?, Time::from_millis(cells.integer()?)),
                HEAD => head = Some(read_head(cells, &options.name, stored)?),
                RECORD => records.push(read_record(cells)?),
                part => {
                    let log =
                        usize::try_from(part - NEWS).ok().and_then(|index| logs.get_mut(index));
                    let row = read_log_row(cells)?;
                    log.into_iter().zip([row]).for_each(|(log, row)| log.push(row));
                }
            }
        }
        // Taken first, so that a book which is gone leaves nothing in memory.
        let remembered = slot.take();
        let head =
            head.ok_or_else(|| StorageError::BookNotFound { book: options.name.to_string() })?;
        logs.iter_mut().for_each(|log| log.sort_by_key(|row| row.seq));
        let news = logs.remove(0);
        let mut fetched =
            Fetched { database_now: head.database_now, caught_up: false, news: news.len() };

        let fresh = || Memory::cache_of(&REGISTRY, head.origin.as_str().into(), head.seq, head.at);
        let mut memory = remembered.unwrap_or_else(fresh);
        // After a restore or a failover, the news may follow another commit than memory's last.
        if *memory.origin != *head.origin || (!news.is_empty() && anchor != (memory.seq, memory.at))
        {
            return Ok(fetched);
        }
        memory.read_only = options.read_only;
        for row in &news {
            memory.catch_up(row)?;
        }
        if (memory.seq, memory.at) != (head.seq, head.at) {
            // Memory is kept only if it is behind by less than it would cost to read it anew. It
            // can also be ahead, of a replica or a restored backup.
            let worth_keeping = 1..=CATCH_UP.max(memory.rows.live() as i64);
            *slot = (!news.is_empty() && worth_keeping.contains(&(head.seq - memory.seq)))
                .then_some(memory);
            return Ok(fetched);
        }
        for (id, row) in records {
            memory.rows.load(id, row);
        }
        if let Some(loads) = memory.loads() {
            loads.ids.extend(self.ids);
            loads.id_ranges.extend(self.id_ranges);
            loads
                .log_ranges
                .extend(self.log_ranges.into_iter().zip(logs.into_iter().map(Into::into)));
        }
        (*slot, fetched.caught_up) = (Some(memory), true);
        Ok(fetched)
    }
}

fn read_head(mut cells: Cells, name: &str, stored: &mut Stored) -> Result<Head, StorageError> {
    let (seq, at) = (cells.integer()?, Time::from_millis(cells.integer()?));
    let (origin, kinds) = (cells.text(), cells.text());
    check_format(name, cells.integer()?)?;
    let kinds = kinds.split_whitespace().map(|kind| check_kind(&REGISTRY, name, kind));
    stored.kinds = kinds.collect::<Result<_, _>>()?;
    Ok(Head { seq, at, origin, database_now: Time::from_millis(cells.integer()?) })
}

fn read_record(mut cells: Cells) -> Result<(RecordId, Row), StorageError> {
    let (seq, live) = (cells.integer()?, cells.integer()? == 1);
    let (id, kind, stamp) = (RecordId::from(cells.text()), cells.text(), cells.text());
    let mut record = REGISTRY.decode(&id, &kind, &cells.text());
    if record.is_live() != live && record.downcast::<Damaged>().is_none() {
        let problem = "its live column disagrees with its body".into();
        record = std::sync::Arc::new(Damaged { id: id.clone(), problem });
    }
    Ok((id, Row { record, fingerprint: RequestFingerprint::stored(&stamp), seq }))
}

fn read_log_row(mut cells: Cells) -> Result<LogRow, StorageError> {
    let (seq, at) = (cells.integer()?, Time::from_millis(cells.integer()?));
    Ok(LogRow { seq, at, records: cells.text(), events: cells.text() })
}

impl Sql {
    pub(super) fn fetch(&self, book: i64, fetch: &Fetch) -> Statement {
        let mut query = Query::default();
        let (format, clock) = match self.dialect() {
            Dialect::Sqlite => {
                ("format", "CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)")
            }
            Dialect::Postgresql => {
                ("format::text", "(extract(epoch FROM clock_timestamp()) * 1000)::bigint::text")
            }
            Dialect::Mysql => {
                ("format", "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000")
            }
        };
        let origin = self.as_text("origin");
        query.add(
            &format!("SELECT {HEAD}, seq, time, {origin}, kinds, {format}, {clock} FROM holdbook_books WHERE id = ? AND name = ?"),
            // A restored database can give the id to another book.
            params![book, &*self.options.name],
        );
        if let Some(since) = fetch.since {
            query.add(
                &format!(" UNION ALL SELECT {ANCHOR}, seq, at, '', '', '', '' FROM holdbook_log WHERE book = ? AND seq = ?"),
                params![book, since],
            );
        }

        let id = self.as_text("r.id");
        let records =
            format!("SELECT {RECORD}, r.seq, r.live, {id}, r.kind, r.stamp, r.body FROM ");
        match fetch.since {
            Some(after) => self.add_window(
                &mut query,
                book,
                NEWS,
                LogRange { after, length: CATCH_UP, events_only: false },
            ),
            None => query.add(
                &format!(" UNION ALL {records}holdbook_records r WHERE r.book = ? AND r.live = 1"),
                params![book],
            ),
        }
        if !fetch.ids.is_empty() {
            query.add(&format!(" UNION ALL {records}"), []);
            self.add_records_by_id(&mut query, book, &fetch.ids);
        }
        for IdRange { after, before, limit } in &fetch.id_ranges {
            let select = format!(
                "{records}holdbook_records r WHERE r.book = ? AND r.id > ? AND r.id < ? ORDER BY r.id LIMIT {limit}"
            );
            query.add(&self.union_with_limit(&select), params![book, &**after, &**before]);
        }
        for (part, window) in (WINDOWS..).zip(&fetch.log_ranges) {
            self.add_window(&mut query, book, part, *window);
        }
        self.finish(query)
    }

    fn add_window(&self, query: &mut Query, book: i64, part: i64, window: LogRange) {
        let (records, filter) =
            if window.events_only { ("'[]'", " AND events <> '[]'") } else { ("records", "") };
        let select = format!(
            "SELECT {part}, seq, at, {records}, events, '', '' FROM holdbook_log WHERE book = ?{filter}"
        );
        // Two ranges with plain bounds. MariaDB would read the rest of the log for a computed one.
        let end = window.after.saturating_add(window.length);
        let within = match self.dialect() {
            Dialect::Sqlite | Dialect::Mysql => format!("{select} AND seq > ? AND seq < ?"),
            // If the planner could see the bounds, it would plan anew for each, which takes longer
            // than the query. The limit keeps its guess at the rows small.
            Dialect::Postgresql => format!(
                "({select} AND seq > (SELECT ?::bigint) AND seq < (SELECT ?::bigint) ORDER BY seq LIMIT {})",
                window.length
            ),
        };
        query.add(&format!(" UNION ALL {within}"), params![book, window.after, end]);
        let last = format!("{select} AND seq >= ? ORDER BY seq LIMIT 1");
        query.add(&self.union_with_limit(&last), params![book, end]);
    }

    fn union_with_limit(&self, select: &str) -> String {
        match self.dialect() {
            Dialect::Sqlite => format!(" UNION ALL SELECT * FROM ({select})"),
            Dialect::Postgresql | Dialect::Mysql => format!(" UNION ALL ({select})"),
        }
    }

    fn as_text(&self, column: &str) -> String {
        match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => column.into(),
            Dialect::Mysql => format!("CONVERT({column} USING utf8mb4) COLLATE utf8mb4_bin"),
        }
    }

    /// Adds what follows `FROM`, to give these records as `r`.
    pub(super) fn add_records_by_id(&self, query: &mut Query, book: i64, ids: &[RecordId]) {
        match self.dialect() {
            // `CROSS JOIN` fixes the order of the loops.
            Dialect::Sqlite => query.add(
                "json_each(?) wanted CROSS JOIN holdbook_records r WHERE r.book = ? AND r.id = wanted.value",
                params![to_json(&ids), book],
            ),
            // A plan for `id = ANY(…)` that was made while the table was empty scans every key.
            Dialect::Postgresql => query.add(
                "json_array_elements_text(?::text::json) wanted(id), LATERAL \
                 (SELECT * FROM holdbook_records WHERE book = ? AND id = wanted.id LIMIT 1) r",
                params![to_json(&ids), book],
            ),
            Dialect::Mysql => {
                query.add("holdbook_records r WHERE r.book = ? AND r.id IN (", params![book]);
                // Repeats round the count up, so that few statements have to be prepared.
                let ids = ids.iter().cycle().take(ids.len().next_power_of_two());
                query.add_list(ids.map(|id| id.as_str().into()));
                query.add(")", []);
            }
        }
    }
}
