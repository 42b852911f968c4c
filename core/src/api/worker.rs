//! What a host's worker does next, and how long it then sleeps.

use super::Event;
use super::events::{PAGE, waiting_events};
use crate::kernel::{ConsumerRecord, Lease, NextDeadline, Outcome, Tx, next_deadline};
use crate::value::Duration;
use crate::wire::{Label, reply, request};

/// The shortest sleep while another transaction has locked a due record.
const LOCKED_DEADLINE_MS: i64 = 100;
/// How often a worker looks for the commits of other processes.
const WATCH_MS: i64 = 350;
/// How often it looks while another worker is the consumer's, and watches for both.
const STANDBY_MS: i64 = 2000;
/// The pause of an idle worker, so that calls which make no event cannot keep it busy.
const IDLE_PAUSE_MS: i64 = 10;
/// Each event of a page but the first lengthens the pause after it by this much. So a lone event
/// costs no delay, and under load the pages grow until the pause is at its longest.
const PAUSE_PER_EVENT_MS: i64 = 20;
const MAX_PAUSE_MS: i64 = 200;

request! {
    /// One round of a worker: the events to handle, and how long to sleep afterwards. Like every
    /// call, it first settles some of what is due.
    ///
    /// Handle the events, acknowledge the last one, sleep, and ask again. If handling them fails,
    /// ask with `poll` alone and sleep for as long as that says, so that deadlines are still met.
    pub struct NextWork {
        /// The longest sleep.
        poll: Duration,
    } optional {
        /// The consumer whose unacknowledged events to give. Without one, there are no events.
        consumer: Label,
        /// A name that no other running worker has. With one, events come only under the consumer's
        /// lease, and sleeps are short enough to see any commit within half a second.
        worker: Label,
        /// The milliseconds since the worker started. It takes the place of an idle one that has
        /// been silent for longer, since that may have died before.
        running_ms: i64,
        /// The milliseconds since this process wrote to the book, if no events have come since. That
        /// may have been in a transaction that is about to commit, so the sleep is no longer.
        written_ms: i64,
    }
}

reply! {
    /// What a worker does next.
    #[derive(Default)]
    pub struct WorkerRound {
        /// The oldest events that the consumer has not acknowledged, up to 500.
        pub events: Vec<Event>,
        /// The milliseconds to sleep. After events it is 0 or a short pause, since more may follow.
        /// Otherwise it ends by the next deadline, and is no longer than `poll`.
        pub sleep_ms: i64,
        /// How much of the sleep must pass before a commit in this process may end it.
        pub pause_ms: i64,
        /// Whether the worker has to call `claim_consumer` before it asks again.
        pub claim: bool,
        /// While it handles the events, the worker calls `claim_consumer` each time that this many
        /// milliseconds have passed.
        pub renew_ms: i64,
        /// With events, the consumer's position, for `acknowledge`.
        pub after: i64,
        /// With events, which try at them this is, from 1, for `report_consumer_error`.
        pub attempt: i64,
    }
}

impl WorkerRound {
    fn sleep(sleep_ms: i64, pause_ms: i64) -> Self {
        Self { sleep_ms, pause_ms, ..Self::default() }
    }

    fn page(consumer: &ConsumerRecord, events: Vec<Event>) -> Self {
        let (after, attempt) = (consumer.position, consumer.failed_attempts() + 1);
        Self { events, after, attempt, ..Self::default() }
    }
}

/// A deadline that this call does not settle is still listed, and so ends the sleep.
pub(crate) fn next_work(tx: &mut Tx, input: &NextWork) -> Outcome<WorkerRound> {
    // It is asked for before it is needed, so that an idle round is one query.
    let deadline = next_deadline(tx, &NextDeadline::new());
    let consumer = input.consumer.as_ref().map(|name| tx.consumer(name)).transpose()?;
    let mut round = match (&consumer, &input.worker) {
        (Some(consumer), Some(worker)) => under_lease(tx, consumer, worker, input)?,
        (Some(consumer), None) => match next_page(tx, consumer)? {
            events if events.is_empty() => WorkerRound::sleep(i64::MAX, 0),
            events => WorkerRound::page(consumer, events),
        },
        (None, Some(_)) => WorkerRound::sleep(WATCH_MS, MAX_PAUSE_MS),
        (None, None) => WorkerRound::sleep(i64::MAX, 0),
    };
    let shortest_ms = if tx.is_share_paused() { LOCKED_DEADLINE_MS } else { 0 };
    let due_ms = deadline?.map(|at| (at.millis() - tx.now().millis()).max(shortest_ms));
    // The pause after a page is short, and must also hold while many deadlines are close together.
    let due_ms = due_ms.filter(|_| round.events.is_empty()).unwrap_or(i64::MAX);
    round.sleep_ms = round.sleep_ms.min(due_ms).min(input.poll.millis());
    round.pause_ms = round.pause_ms.min(round.sleep_ms);
    Ok(round)
}

fn next_page(tx: &mut Tx, consumer: &ConsumerRecord) -> Outcome<Vec<Event>> {
    waiting_events(tx, consumer, if consumer.takes_events_singly() { 1 } else { PAGE }, false)
}

fn under_lease(
    tx: &mut Tx,
    consumer: &ConsumerRecord,
    worker: &Label,
    input: &NextWork,
) -> Outcome<WorkerRound> {
    let claim = WorkerRound { claim: true, ..WorkerRound::default() };
    let idle = |look_ms: i64| {
        let written_ms = input.written_ms.unwrap_or(look_ms);
        WorkerRound::sleep(written_ms.clamp(IDLE_PAUSE_MS, look_ms), IDLE_PAUSE_MS)
    };
    let Some(lease @ Lease { since, length_ms, .. }) = &consumer.lease else { return Ok(claim) };
    let (is_own, left_ms) = (lease.worker == *worker, lease.left_ms(tx.now()));
    if !is_own && left_ms > 0 {
        return Ok(WorkerRound::sleep(left_ms.min(STANDBY_MS), MAX_PAUSE_MS));
    }
    if left_ms < length_ms / 3 {
        let silent_ms = tx.now().millis() - since.millis();
        let succeeds = !is_own && input.running_ms.is_some_and(|ms| ms < silent_ms.abs());
        if succeeds || !waiting_events(tx, consumer, 1, false)?.is_empty() {
            return Ok(claim);
        }
        return Ok(idle(if is_own { WATCH_MS } else { STANDBY_MS }));
    }
    let events = next_page(tx, consumer)?;
    let pause_ms = match events.len() {
        0 => return Ok(idle(WATCH_MS)),
        PAGE => 0,
        count => ((count as i64 - 1) * PAUSE_PER_EVENT_MS).min(MAX_PAUSE_MS),
    };
    let renew_ms = left_ms.min(*length_ms) / 3;
    Ok(WorkerRound {
        sleep_ms: pause_ms,
        pause_ms,
        renew_ms,
        ..WorkerRound::page(consumer, events)
    })
}
