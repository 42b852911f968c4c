//! What a host's worker does next, and how long it then sleeps.

use super::events::unacknowledged;
use super::{Event, ListUnacknowledged};
use crate::kernel::{NextDeadline, Outcome, Tx, next_deadline};
use crate::value::Duration;
use crate::wire::{Label, reply, request};

/// The shortest sleep while another transaction has locked a due record.
const LOCKED_DEADLINE_MS: i64 = 100;

request! {
    /// One round of a worker: the events to handle, and how long to sleep afterwards. Like every
    /// call, it first settles some of what is due.
    ///
    /// Handle the events, acknowledge the last one, sleep, and ask again. If handling them fails,
    /// ask without `consumer` and sleep for as long as that says, so that deadlines are still met.
    pub struct NextWork {
        /// The longest sleep.
        poll: Duration,
    } optional {
        /// The consumer whose unacknowledged events to give. Without one, there are no events.
        consumer: Label,
    }
}

reply! {
    /// What a worker does next.
    pub struct WorkerRound {
        /// The oldest events that the consumer has not acknowledged, up to 500.
        pub events: Vec<Event>,
        /// The milliseconds to sleep. It is 0 if there are events, since more may follow.
        /// Otherwise it is the time until the next deadline, or `poll` if that is shorter.
        pub sleep_ms: i64,
    }
}

/// A deadline that this call does not settle is still listed, and so ends the sleep.
pub(crate) fn next_work(tx: &mut Tx, input: &NextWork) -> Outcome<WorkerRound> {
    let events = match &input.consumer {
        Some(consumer) => unacknowledged(tx, &ListUnacknowledged::new(consumer))?,
        None => Vec::new(),
    };
    if !events.is_empty() {
        return Ok(WorkerRound { events, sleep_ms: 0 });
    }
    let (now, poll_ms) = (tx.now().millis(), input.poll.millis());
    let deadline = next_deadline(tx, &NextDeadline::new())?;
    let shortest_ms = if tx.is_share_paused() { LOCKED_DEADLINE_MS } else { 0 };
    let sleep_ms = deadline.map_or(poll_ms, |at| (at.millis() - now).max(shortest_ms).min(poll_ms));
    Ok(WorkerRound { events, sleep_ms })
}
