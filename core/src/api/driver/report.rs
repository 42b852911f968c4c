//! What is reported of a call. It has nothing of the call's input or reply, and no error's message.

use std::time::Duration;

use serde::Serialize;

use super::Cost;
use crate::api::handler::OperationEntry;

/// One call, for a log, a trace or a metric.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallReport<'a> {
    /// The book's name.
    pub book: &'a str,
    /// Such as `ledger.transfer`, or `unknown` for a name that is no operation's.
    pub operation: &'static str,
    /// `ok`, or the error's code.
    pub outcome: &'a str,
    /// Whether the storage or Holdbook failed. A refusal is no failure.
    pub failed: bool,
    /// From when the call was made until it had its answer.
    pub duration_ms: f64,
    /// The requests that were sent to the database.
    pub round_trips: usize,
    /// The commits that found a record changed or locked.
    pub conflicts: usize,
    /// How often it went on after a failure, or was handed to another driver to wait for a lock.
    pub retries: usize,
    /// How many other calls shared its last run, and so report that run's counts too.
    pub shared_with: usize,
}

impl<'a> CallReport<'a> {
    /// The error of a call that ended in one which is not Holdbook's, such as a deadlock in a caller's
    /// transaction.
    pub const EXCEPTION: (&'static str, u16) = ("exception", 500);

    /// `error` is a code and its status. `runs` has the cost of each run that had the call.
    pub fn new(
        book: &'a str,
        operation: &str,
        error: Option<(&'a str, u16)>,
        duration: Duration,
        runs: &[Cost],
    ) -> Self {
        let total = |count: fn(&Cost) -> usize| runs.iter().map(count).sum::<usize>();
        Self {
            book,
            operation: OperationEntry::named(operation).map_or("unknown", |entry| entry.name),
            outcome: error.map_or("ok", |(code, _)| code),
            failed: error.is_some_and(|(_, status)| status >= 500),
            duration_ms: duration.as_micros() as f64 / 1000.0,
            round_trips: total(|run| run.round_trips),
            conflicts: total(|run| run.conflicts),
            retries: total(|run| run.retries) + runs.len().saturating_sub(1),
            shared_with: runs.last().map_or(0, |run| run.calls.saturating_sub(1)),
        }
    }
}
