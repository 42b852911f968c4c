//! How long a host's chain runner sleeps before it claims steps.

use super::{ChainNetworkId, ChainText, NextChainStepAt, next_step_at};
use crate::kernel::{Outcome, Tx};
use crate::value::Duration;
use crate::wire::request;

request! {
    /// The milliseconds until a step is due by the book's clock, or `poll` if that is shorter. A
    /// runner claims steps when this gives 0. Otherwise it sleeps for that long and asks again.
    pub struct GetRunnerSleep {
        /// The network.
        network: ChainNetworkId,
        /// The longest sleep.
        poll: Duration,
    } optional {
        /// Counts only this wallet's steps.
        wallet: ChainText,
    }
}

pub(crate) fn runner_sleep_ms(tx: &mut Tx, input: &GetRunnerSleep) -> Outcome<i64> {
    let GetRunnerSleep { network, poll, wallet } = input.clone();
    let due = next_step_at(tx, &NextChainStepAt { network, wallet })?;
    let (now, poll_ms) = (tx.now().millis(), poll.millis());
    Ok(due.map_or(poll_ms, |due| due.millis().saturating_sub(now).clamp(0, poll_ms)))
}
