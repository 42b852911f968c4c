//! The consumers, as an operator watches them.

use super::events::waiting_events;
use crate::kernel::{
    CONSUMERS, ConsumerError, ConsumerIntervention, ConsumerRecord, GetAbout, Limit, Outcome, Page,
    Tx, about, consumer_intervention,
};
use crate::value::Time;
use crate::wire::{Cursor, Label, reply, request};

/// Counting events means reading them.
const MAX_COUNTED: usize = 1000;

request! {
    /// Each consumer, by name, with its position, its lag and its last error.
    pub struct ListConsumers {} optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

reply! {
    /// How a reader of the events is doing.
    pub struct ConsumerStatus {
        /// The consumer's name.
        pub consumer: Label,
        /// Every event up to this position is acknowledged.
        pub position: i64,
        /// How many events wait for it. Above 1,000 it is an estimate from their positions.
        pub lag: i64,
        /// The time of the first of them.
        pub waiting_since: Option<Time>,
        /// The worker that took its lease last, unless that has stopped. One that died stays here
        /// until another takes over.
        pub worker: Option<Label>,
        /// How often its handler has failed since it last moved on.
        pub failures: i64,
        /// The last failure, even if the handler has recovered.
        pub last_error: Option<ConsumerError>,
        /// The last rewind or skip.
        pub last_intervention: Option<ConsumerIntervention>,
    }
}

pub(crate) fn consumers(tx: &mut Tx, input: &ListConsumers) -> Outcome<Page<ConsumerStatus>> {
    let limit = Limit::new(input.limit)?;
    let found = tx.range(CONSUMERS, input.after.as_ref(), limit.probe())?;
    limit.page(tx, found, status)
}

fn status(tx: &mut Tx, record: ConsumerRecord) -> Outcome<ConsumerStatus> {
    let last_error = tx.last_error(&record);
    let intervention = record.intervention.map(|id| consumer_intervention(tx, &id.into()));
    let waiting = waiting_events(tx, &record, MAX_COUNTED + 1, true)?;
    let uncounted = match waiting.get(MAX_COUNTED) {
        Some(last) => (about(tx, &GetAbout::new())?.position - last.position).max(0),
        None => 0,
    };
    Ok(ConsumerStatus {
        position: record.position,
        lag: waiting.len() as i64 + uncounted,
        waiting_since: waiting.first().map(|event| event.at),
        failures: record.failed_attempts(),
        last_error: last_error?,
        last_intervention: intervention.transpose()?,
        worker: record.lease.map(|lease| lease.worker),
        consumer: record.consumer,
    })
}
