//! Named readers of the events: how far each has come, which worker delivers to it, and what went
//! wrong.

mod failure;
mod intervention;
mod lease;

pub(super) use failure::ErrorMessages;
pub(crate) use failure::report_consumer_error;
pub use failure::{ConsumerError, ErrorText, ReportConsumerError};
pub(super) use intervention::InterventionRecord;
pub use intervention::{
    BookEvent, ConsumerAction, ConsumerIntervention, ConsumerInterventionId,
    GetConsumerIntervention, RewindConsumer, SkipEvent,
};
pub(crate) use intervention::{consumer_intervention, rewind_consumer, skip_event};
pub use lease::{ClaimConsumer, ReleaseConsumer};
pub(crate) use lease::{Lease, claim_consumer, release_consumer};
use serde::{Deserialize, Serialize};

use super::{Outcome, Record, RecordId, Tx, replayable};
use crate::wire::{Invalid, Label, invalid, reply, request};

/// Starts the id of a consumer's record.
pub(crate) const CONSUMERS: &str = "consumer/";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ConsumerRecord {
    pub consumer: Label,
    pub position: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lease: Option<Lease>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<failure::Failure>,
    /// The positions past `position` of the events that it is not to get.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<i64>,
    /// The first skipped event that a rewind has put back, which a page that was out then lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    restored: Option<i64>,
    /// What an operator last did to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervention: Option<ConsumerInterventionId>,
}

impl Record for ConsumerRecord {
    const KIND: &'static str = "consumer";

    fn id(&self) -> RecordId {
        consumer_id(&self.consumer)
    }
}

fn consumer_id(consumer: &str) -> RecordId {
    RecordId::joined(&[CONSUMERS, consumer])
}

impl Tx<'_> {
    /// A name that has not been used is a consumer before the book's first event.
    pub(crate) fn consumer(&mut self, name: &str) -> Outcome<ConsumerRecord> {
        Ok(self.find(&consumer_id(name))?.unwrap_or_else(|| {
            let (position, lease, failure, skipped, restored, intervention) = Default::default();
            let consumer = name.into();
            ConsumerRecord { consumer, position, lease, failure, skipped, restored, intervention }
        }))
    }

    fn put_consumer(&mut self, record: ConsumerRecord) -> Consumer {
        self.put(record.clone());
        record.into()
    }
}

reply! {
    /// How far a reader of the events has come.
    pub struct Consumer {
        /// The consumer's name.
        pub consumer: Label,
        /// Every event up to this position is acknowledged.
        pub position: i64,
        /// The worker that took its lease last, unless that has given it up.
        pub worker: Option<Label>,
    }
}

impl From<ConsumerRecord> for Consumer {
    fn from(ConsumerRecord { consumer, position, lease, .. }: ConsumerRecord) -> Self {
        Self { consumer, position, worker: lease.map(|lease| lease.worker) }
    }
}

replayable!(Consumer.consumer, |tx, name| Ok(tx.consumer(name)?.into()));

request! {
    /// Says that a consumer is done with every event up to a position. An earlier position than
    /// before changes nothing.
    pub struct Acknowledge {
        /// The consumer's name.
        consumer: Label,
        /// The position of the last event that it has handled.
        position: i64,
    } optional {
        /// That event's `uid`. If a restore has since given its position to another event, the call
        /// is refused, so that the consumer does not skip events that it has never seen.
        uid: Label,
        /// The consumer's position when it was given these events. If it has since been rewound to
        /// an earlier one, the call changes nothing.
        after: i64,
        /// The worker that handled them. If it has the consumer's lease, that is renewed.
        worker: Label,
    }
}

/// A worker that has lost its lease is still believed. Otherwise two workers whose pages take
/// longer than a lease could refuse each other for ever.
pub(crate) fn acknowledge(tx: &mut Tx, input: &Acknowledge) -> Outcome<Consumer> {
    // All are asked for before any is needed, so that one query serves them.
    let uid = input.uid.as_ref().map(|_| tx.uid_at(input.position)).transpose();
    let (head, record) = (tx.head(), tx.consumer(&input.consumer));
    // A position from a provisional read may not have been given yet.
    if input.position > head?.seq && input.position > tx.with_positions(Tx::head)?.seq {
        return Err(invalid("position", "is past the book's last event").into());
    }
    if uid?.flatten().as_deref() != input.uid.as_deref() {
        return Err(wrong_uid().into());
    }
    let mut record = record?;
    let rewound = input.after.is_some_and(|after| record.position < after);
    if rewound || input.position <= record.position {
        return Ok(record.into());
    }
    // A page from before the rewind cannot be told from a later one, so the event may come twice.
    let restored = record.restored.take_if(|first| *first <= input.position);
    record.position =
        restored.filter(|_| input.after.is_some()).map_or(input.position, |it| it - 1);
    record.skipped.retain(|skipped| *skipped > record.position);
    record.forget_attempts();
    record.renew_lease(input.worker.as_ref(), tx.now());
    Ok(tx.put_consumer(record))
}

fn wrong_uid() -> Invalid {
    invalid("uid", "is not that of the event at this position, as after a restore: read again")
}
