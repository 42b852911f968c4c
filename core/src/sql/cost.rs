//! What a run has asked of the database.

use serde::{Deserialize, Serialize};

/// What one run cost. Its calls share that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cost {
    /// How many calls the run had.
    pub calls: usize,
    /// The requests that were sent to the database.
    pub round_trips: usize,
    /// The commits that found a record changed or locked, so that their calls were decided again.
    pub conflicts: usize,
    /// How often the run went on after a failure, such as a lost connection or a deadlock.
    pub retries: usize,
}

/// Counts as a run goes.
#[derive(Default)]
pub(super) struct Meter {
    pub cost: Cost,
    pub scripts: usize,
    /// Whether the last script made a commit final.
    pub committed: bool,
}

impl Meter {
    pub(super) fn new(calls: usize) -> Self {
        Self { cost: Cost { calls, ..Cost::default() }, ..Self::default() }
    }

    pub(super) fn cost(&self, pipelined: bool) -> Cost {
        if pipelined { Cost { round_trips: self.scripts, ..self.cost } } else { self.cost }
    }
}
