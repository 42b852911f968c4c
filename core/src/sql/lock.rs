//! The statements that lock rows, and the book's gate.
//!
//! Nearly every commit shares the gate's lock. InnoDB keeps such a lock in memory, but PostgreSQL
//! would write it into the row, so there it is an advisory lock.

use super::fetch::{LOCKED, MYSQL_IDS_AT_ONCE, padded};
use super::query::{Query, Sql, params};
use super::step::{Dialect, Statement};
use crate::engine::{Check, Lock, LockMode};
use crate::wire::to_json;

/// MariaDB reads only the first comment, and MySQL the second. Either can take `SKIP LOCKED`.
const MYSQL_SHARE: &str = "/*M! LOCK IN SHARE MODE */ /*!80001 FOR SHARE */";

/// For PostgreSQL, the condition that the gate of the book `?` has been locked.
fn advisory_lock(mode: LockMode, wait: bool) -> String {
    let shared = if mode == LockMode::Exclusive { "" } else { "_shared" };
    let key = "'holdbook_records'::regclass::integer, ?::bigint::integer";
    match wait {
        true => format!("pg_advisory_xact_lock{shared}({key})::text = ''"),
        false => format!("pg_try_advisory_xact_lock{shared}({key})"),
    }
}

impl Sql {
    pub(super) fn lock(&self, book: i64, Lock { gate, ids, wait }: &Lock) -> Vec<Statement> {
        let skip = if *wait { "" } else { " SKIP LOCKED" };
        if self.dialect() == Dialect::Postgresql {
            let (limits, mut query) = (self.limits(), Query::default());
            if let Some((id, mode)) = gate {
                let locked = advisory_lock(*mode, *wait);
                let text = format!(
                    "SELECT {LOCKED}, ?::text AS id WHERE CASE WHEN {limits} THEN {locked} END UNION ALL "
                );
                query.add(&text, params![&**id, book]);
            }
            // A condition that names no row is tested once, before the first is read.
            let text = format!(
                "SELECT {LOCKED}, r.id FROM json_array_elements_text(?::text::json) w(id), LATERAL \
                 (SELECT id FROM holdbook_records WHERE book = ? AND id = w.id LIMIT 1 FOR UPDATE{skip}) r \
                 WHERE (SELECT {limits})"
            );
            query.add(&text, params![to_json(ids), book]);
            return vec![self.finish(query)];
        }
        let add_part = |query: &mut Query, ids: &[String], lock: &str| {
            let (id, records) = (self.as_text("r.id"), self.records_by_id());
            let text = format!(
                " UNION ALL (SELECT {LOCKED}, {id} FROM {records} WHERE book = ? AND id IN ("
            );
            query.add(&text, params![book]);
            query.add_list(padded(ids).map(|id| id.as_str().into()));
            query.add(&format!(") {lock}{skip})"), []);
        };
        let (mut gate, mut chunks) = (gate.as_ref(), ids.chunks(MYSQL_IDS_AT_ONCE).peekable());
        let mut statements = Vec::new();
        while gate.is_some() || chunks.peek().is_some() {
            let mut query = Query::default();
            query.add(
                &format!("{} 0 AS tag, '' AS t1 FROM DUAL WHERE false", self.timed_select()),
                [],
            );
            if let Some((id, mode)) = gate.take() {
                let lock = if *mode == LockMode::Exclusive { "FOR UPDATE" } else { MYSQL_SHARE };
                add_part(&mut query, std::slice::from_ref(id), lock);
            }
            chunks.next().inspect(|ids| add_part(&mut query, ids, "FOR UPDATE"));
            statements.push(self.finish(query));
        }
        statements
    }

    /// For PostgreSQL, adds the condition that the gate is locked and has the version that was read.
    ///
    /// The snapshot is older than the lock, and may hide a change. But a row that has been replaced has
    /// its replacer in `xmax`, whatever the snapshot. Only then does it take a locking read to tell.
    ///
    /// That read leaves its own `xmax`, as does a closing that is rolled back. One from before the
    /// snapshot has replaced nothing. Otherwise every later commit would lock, and so write, the row.
    pub(super) fn add_gate_check(&self, query: &mut Query, book: i64, check: &Check) {
        let row = "SELECT version FROM holdbook_records WHERE book = ? AND id = ?";
        let text = format!(
            " AND (SELECT ?::bigint = CASE WHEN {} THEN coalesce(\
             ({row} AND (xmax = '0' OR xmax = xmin \
             OR age(xmax) > age(pg_snapshot_xmin(pg_current_snapshot())::xid))), \
             ({row} FOR SHARE SKIP LOCKED)) END)",
            advisory_lock(check.lock, false)
        );
        query.add(&text, params![check.version, book, book, &*check.id, book, &*check.id]);
    }

    /// The records as `r`, for a query that goes by their ids.
    pub(super) fn records_by_id(&self) -> &'static str {
        match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => "holdbook_records r",
            Dialect::Mysql => "holdbook_records r FORCE INDEX (PRIMARY)",
        }
    }

    /// InnoDB counts the wait for a lock in whole seconds. For a shorter one the statement is timed,
    /// in MariaDB's way and in MySQL's.
    fn timed_select(&self) -> String {
        if !self.waits_briefly() {
            return "SELECT".into();
        }
        let (ms, seconds) = (self.wait_ms, f64::from(self.wait_ms) / 1000.0);
        format!(
            "/*M! SET STATEMENT max_statement_time = {seconds} FOR */ \
             SELECT /*+ MAX_EXECUTION_TIME({ms}) */"
        )
    }
}
