//! What is due on a network, by a listing that sorts by time.
//!
//! No wait is longer than the network's settings allow. A time beyond that was set while the clock
//! was ahead, and counts as due, or its record would stall until then.

use super::network::{NetworkRecord, network_scope};
use crate::Time;
use crate::kernel::{Outcome, RecordId, Tx};

/// Hosts' clocks are taken to differ by less than this.
pub(crate) const MAX_SKEW_MS: i64 = 60_000;

#[derive(Default)]
pub(crate) struct Schedule {
    /// The records that are due.
    pub due: Vec<RecordId>,
    /// When the first record that is not in `due` is due.
    pub next_at: Option<Time>,
}

impl NetworkRecord {
    /// Takes up to `limit` due records from `list`, whose places start with a time that is at most
    /// `longest_wait_ms` ahead when it is set. It loads none of them.
    pub(crate) fn schedule(
        &self,
        tx: &mut Tx,
        list: &str,
        longest_wait_ms: i64,
        limit: usize,
    ) -> Outcome<Schedule> {
        let (scope, now) = (network_scope(&self.id), tx.now());
        let horizon = now.plus_millis(longest_wait_ms + MAX_SKEW_MS);
        let starts = [None, Some(horizon.sortable().into())];
        let pages =
            tx.each(starts, |tx, after| tx.listed_in(&scope, list, after.as_ref(), limit + 1))?;
        let mut timed = Vec::from_iter(pages.into_iter().flatten().map(|(place, id)| {
            (Time::from_sortable(&place).filter(|due| *due < horizon).unwrap_or(now), place, id)
        }));
        timed.sort_by(|one, other| (one.0, &*one.1).cmp(&(other.0, &*other.1)));
        timed.dedup_by(|one, other| one.2 == other.2);
        let count = timed.partition_point(|(due, ..)| *due <= now).min(limit);
        let next_at = timed.get(count).map(|(due, ..)| *due);
        let due = timed.into_iter().take(count).map(|(.., id)| id).collect();
        Ok(Schedule { due, next_at })
    }
}
