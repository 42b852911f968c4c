//! What the answer to a broadcast changes. It never changes a status.

use super::state::{IntentMachine, NextStage};
use crate::intents::model::{IntentProblem, IntentStatus, PoolStatus, Remedy};

/// A family's reading of the answer to a broadcast.
#[derive(Default)]
pub(crate) struct BroadcastAnswer {
    /// Whether the node took the bytes, or already had them.
    pub accepted: bool,
    /// What to show an operator.
    pub problem: Option<(IntentProblem, String)>,
    /// What it says of the fee.
    pub pool_status: Option<PoolStatus>,
    pub remedy: Option<Remedy>,
}

impl IntentMachine {
    pub(crate) fn on_broadcast(&mut self, answer: BroadcastAnswer) -> NextStage {
        let attempt = &mut self.progress.attempt;
        if answer.accepted && !attempt.accepted {
            self.wallet.legacy = attempt.newest_fees().is_some_and(|fees| fees.legacy);
            (self.progress.waits, self.passes_turn) = (0, true);
        }
        attempt.accepted = answer.accepted;
        attempt.remedy = match (attempt.remedy, answer.remedy) {
            // The attempt's limit may have been raised since these bytes were signed.
            (known @ Some(Remedy::GasAbove(_)), Some(Remedy::GasAbove(_))) => known,
            (known, None) if answer.pool_status.is_none() => known,
            (_, shown) => shown,
        };
        self.update_pool_status(answer.pool_status);
        // A refusal that the next candidate will mend needs no operator.
        let mends = answer.remedy.is_some_and(|remedy| remedy != Remedy::NoFee)
            && self.remedy_is_due()
            && self.can_replace();
        match answer.problem.filter(|_| !mends) {
            Some((problem, detail)) => self.set_problem(problem, &detail),
            None => self.clear_problem(&[IntentProblem::Declined, IntentProblem::Invalid]),
        }
        self.restart_later()
    }

    fn update_pool_status(&mut self, shows: Option<PoolStatus>) {
        self.progress.attempt.pool_status = match (self.attempt().pool_status, shows) {
            // A rebroadcast does not restart the time for which a candidate has competed.
            (known @ Some(PoolStatus::Competing { .. }), Some(PoolStatus::Competing { .. })) => {
                known
            }
            // A refusal lapses unless a node repeats it, since its cause may be gone.
            (Some(PoolStatus::NotFee { at }), None) if self.is_overdue_since(at) => None,
            (known, shows) => shows.or(known),
        };
    }

    /// Whether it sits out a backoff with bytes that no node has taken. Some nodes refuse a nonce
    /// ahead of its turn, so such an intent is woken when the one before it gets through.
    pub(crate) fn waits_for_turn(&self) -> bool {
        self.attempt().status == IntentStatus::Pending
            && !self.attempt().accepted
            && !self.progress.leased
            && self.progress.due > Some(self.now)
    }
}
