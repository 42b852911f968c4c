//! The statements that give commits their positions.

use super::query::{Sql, params};
use super::step::{Cells, Dialect, Rows, Statement};
use crate::engine::Unnumbered;
use crate::kernel::StorageError;
use crate::kernel::log::BEFORE_TICKETS;

/// The first column of a row says what it is.
const LOCKED: i64 = 0;
const HEAD: i64 = 1;
const COMMIT: i64 = 2;

/// MySQL tries the arms of a `CASE` one by one.
const MYSQL_ROWS_AT_ONCE: usize = 200;

impl Dialect {
    /// The condition that a row of the log has no position, and the column that orders such rows.
    /// On PostgreSQL `seq` holds the ticket until then.
    pub(super) fn unnumbered(self) -> (&'static str, &'static str) {
        match self {
            Self::Sqlite | Self::Postgresql => ("seq < 0", "seq"),
            Self::Mysql => ("seq = 0", "ticket"),
        }
    }

    /// A log row's position, or else its ticket as the engine counts them.
    pub(super) fn seq_or_ticket(self) -> String {
        match self {
            Self::Sqlite | Self::Postgresql => "seq".into(),
            Self::Mysql => format!("CASE WHEN seq = 0 THEN ticket + {BEFORE_TICKETS} ELSE seq END"),
        }
    }
}

impl Sql {
    pub(super) fn lock_log(&self, book: i64, wait: bool, limit: usize) -> Vec<Statement> {
        let mut statements = self.begin_locking();
        let lock = match self.dialect() {
            // A plan that was made while the log was empty would scan all of it.
            Dialect::Postgresql => format!(
                "SELECT {LOCKED} FROM holdbook_books WHERE id = ? AND {} \
                 AND set_config('plan_cache_mode', 'force_custom_plan', true) <> '' AND {}",
                self.limits(),
                if wait {
                    "pg_advisory_xact_lock(tableoid::integer, id)::text = ''"
                } else {
                    "pg_try_advisory_xact_lock(tableoid::integer, id)"
                }
            ),
            Dialect::Sqlite | Dialect::Mysql => format!(
                "SELECT {LOCKED} FROM holdbook_books WHERE id = ? FOR UPDATE{}",
                if wait { "" } else { " SKIP LOCKED" }
            ),
        };
        statements.push(self.statement(&lock, params![book]));
        let (ticket, (unnumbered, order)) =
            (self.dialect().seq_or_ticket(), self.dialect().unnumbered());
        let log = self.log_by_seq();
        let text = format!(
            "(SELECT {HEAD}, seq, id, size FROM {log} WHERE book = ? AND seq > 0 ORDER BY seq DESC LIMIT 1) \
             UNION ALL (SELECT {COMMIT}, {ticket}, id, size FROM {log} \
             WHERE book = ? AND {unnumbered} ORDER BY {order} LIMIT {limit})"
        );
        statements.push(self.statement(&text, params![book, book]));
        statements
    }

    pub(super) fn number(&self, book: i64, positions: &[(i64, i64)]) -> Vec<Statement> {
        if self.dialect() == Dialect::Postgresql {
            let text = "UPDATE holdbook_log l SET seq = n.seq \
                FROM unnest(?::text::bigint[], ?::text::bigint[]) n(id, seq) \
                WHERE l.book = ? AND l.id = n.id";
            let (ids, seqs): (Vec<_>, Vec<_>) = positions.iter().copied().unzip();
            return vec![self.statement(text, params![array(&ids), array(&seqs), book])];
        }
        let update = |positions: &[(i64, i64)]| {
            let arms = positions.iter().map(|(id, seq)| format!(" WHEN {id} THEN {seq}"));
            let ids = Vec::from_iter(positions.iter().map(|(id, _)| id.to_string())).join(", ");
            let text = format!(
                "UPDATE holdbook_log FORCE INDEX (PRIMARY) SET seq = CASE id{} END \
                 WHERE book = {book} AND id IN ({ids})",
                String::from_iter(arms)
            );
            self.statement(&text, [])
        };
        positions.chunks(MYSQL_ROWS_AT_ONCE).map(update).collect()
    }

    /// The log, for a query that goes by `seq`.
    pub(super) fn log_by_seq(&self) -> &'static str {
        match self.dialect() {
            Dialect::Sqlite | Dialect::Postgresql => "holdbook_log",
            Dialect::Mysql => "holdbook_log FORCE INDEX (holdbook_log_seq)",
        }
    }
}

fn array(integers: &[i64]) -> String {
    format!("{{{}}}", Vec::from_iter(integers.iter().map(i64::to_string)).join(","))
}

/// The rows of [`Sql::lock_log`].
pub(super) fn read_unnumbered(results: Vec<Rows>) -> Result<Option<Unnumbered>, StorageError> {
    let (mut locked, mut found) = (false, Unnumbered::default());
    for mut cells in results.into_iter().flatten().map(Cells::new) {
        match cells.integer()? {
            LOCKED => locked = true,
            HEAD => found.seq = cells.integer()?,
            _ => found.commits.push((cells.integer()?, cells.integer()?, cells.integer()?)),
        }
    }
    Ok(locked.then_some(found))
}
