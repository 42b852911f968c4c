//! What an operator can do to a consumer. Each act is a record, and has an event.

use serde::{Deserialize, Serialize};

use super::{ConsumerRecord, consumer_id, wrong_uid};
use crate::kernel::{BookError, KeyedCall, Outcome, Record, RecordId, Tx, events, replayable};
use crate::value::Time;
use crate::wire::{Label, MAX_ITEMS, Text, id, invalid, reply, request, string_enum};

events! {
    /// An event of the book itself.
    pub enum BookEvent {
        /// An operator rewound a consumer. The id is that of a consumer intervention.
        ConsumerRewound = "consumer.rewound",
        /// An operator had a consumer skip an event. The id is that of a consumer intervention.
        ConsumerSkipped = "consumer.skipped",
    }
}

id! {
    /// The id of a consumer intervention.
    ConsumerInterventionId
}

string_enum! {
    /// What an operator did to a consumer.
    pub enum ConsumerAction {
        /// It gets the events after a position again.
        Rewind,
        /// It does not get the event at a position.
        Skip,
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::kernel) struct InterventionRecord {
    id: ConsumerInterventionId,
    consumer: Label,
    action: ConsumerAction,
    position: i64,
    actor: Option<Label>,
    reason: Option<Text>,
    at: Time,
}

impl Record for InterventionRecord {
    const KIND: &'static str = "consumer_intervention";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

reply! {
    /// A rewind of a consumer, or a skip of one of its events.
    pub struct ConsumerIntervention {
        /// Its id.
        pub id: ConsumerInterventionId,
        /// The consumer's name.
        pub consumer: Label,
        /// What was done.
        pub action: ConsumerAction,
        /// The position that the consumer went back to, or that of the event that it skips.
        pub position: i64,
        /// Who did it.
        pub actor: Option<Label>,
        /// Why.
        pub reason: Option<Text>,
        /// When.
        pub at: Time,
        /// Whether an earlier call with this key did it.
        pub replayed: bool,
    }
}

impl InterventionRecord {
    fn reply(self, replayed: bool) -> ConsumerIntervention {
        let Self { id, consumer, action, position, actor, reason, at } = self;
        ConsumerIntervention { id, consumer, action, position, actor, reason, at, replayed }
    }
}

replayable!(ConsumerIntervention.id, |tx, id| {
    Ok(tx.get_keyed::<InterventionRecord>(id)?.reply(true))
});

impl Tx<'_> {
    /// A mistyped name must not start a new consumer.
    fn known_consumer(&mut self, name: &Label) -> Outcome<ConsumerRecord> {
        let found = self.find(&consumer_id(name))?;
        found.ok_or_else(|| BookError::ConsumerNotFound { consumer: name.clone() }.into())
    }

    fn intervene(
        &mut self,
        mut consumer: ConsumerRecord,
        keyed: &KeyedCall,
        (action, position): (ConsumerAction, i64),
        (actor, reason): (Option<Label>, Option<Text>),
    ) -> ConsumerIntervention {
        let (id, name, at) = (keyed.id.into(), consumer.consumer.clone(), self.now());
        let record = InterventionRecord { id, consumer: name, action, position, actor, reason, at };
        consumer.intervention = Some(id);
        consumer.forget_attempts();
        self.put(consumer);
        self.put(record.clone());
        let event = match action {
            ConsumerAction::Rewind => BookEvent::ConsumerRewound,
            ConsumerAction::Skip => BookEvent::ConsumerSkipped,
        };
        self.emit(event, id);
        record.reply(false)
    }
}

request! {
    /// Has a consumer get the events after a position again, those that it has skipped included. It
    /// is safe while a worker runs.
    pub struct RewindConsumer {
        /// The consumer's name.
        consumer: Label,
        /// Its new position, which cannot be past its present one. 0 is before the first event.
        position: i64,
    } optional {
        /// Who does it. This is kept for good.
        actor: Label,
        /// Why. This is kept for good.
        reason: Text,
    }
}

pub(crate) fn rewind_consumer(
    tx: &mut Tx,
    input: &RewindConsumer,
    keyed: &KeyedCall,
) -> Outcome<ConsumerIntervention> {
    let mut consumer = tx.known_consumer(&input.consumer)?;
    if !(0..=consumer.position).contains(&input.position) {
        let problem = format_args!("must be from 0 to {}, where it is now", consumer.position);
        return Err(invalid("position", problem).into());
    }
    // After a rewind to an earlier position, `after` stops the acknowledgement of a page that is out.
    let first = consumer.skipped.iter().copied().chain(consumer.restored).min();
    consumer.restored = first.filter(|_| input.position == consumer.position);
    (consumer.position, consumer.skipped) = (input.position, Vec::new());
    consumer.take_whole_pages();
    let note = (input.actor.clone(), input.reason.clone());
    Ok(tx.intervene(consumer, keyed, (ConsumerAction::Rewind, input.position), note))
}

request! {
    /// Leaves one event out of what a consumer gets, as when its handler always fails on that. It
    /// still gets the events before and after, and other consumers get them all.
    pub struct SkipEvent {
        /// The consumer's name.
        consumer: Label,
        /// The event's position.
        position: i64,
        /// Why. This is kept for good.
        reason: Text,
    } optional {
        /// The event's `uid`. The call is refused if another event has that position.
        uid: Label,
        /// Who does it. This is kept for good.
        actor: Label,
    }
}

pub(crate) fn skip_event(
    tx: &mut Tx,
    input: &SkipEvent,
    keyed: &KeyedCall,
) -> Outcome<ConsumerIntervention> {
    let position = input.position;
    if input.reason.trim().is_empty() {
        return Err(invalid("reason", "must not be empty").into());
    }
    let (uid, consumer) = (tx.uid_at(position), tx.known_consumer(&input.consumer));
    let (uid, mut consumer) = (uid?, consumer?);
    let uid = uid.ok_or(BookError::EventNotFound { position })?;
    if input.uid.as_deref().is_some_and(|given| given != uid) {
        return Err(wrong_uid().into());
    }
    if position <= consumer.position || consumer.skipped.contains(&position) {
        return Err(BookError::EventNotWaiting { consumer: consumer.consumer, position }.into());
    }
    if consumer.skipped.len() >= MAX_ITEMS {
        let problem = "has 1000 skipped events still ahead of it: acknowledge past them instead";
        return Err(invalid("consumer", problem).into());
    }
    consumer.skipped.push(position);
    let note = (input.actor.clone(), Some(input.reason.clone()));
    Ok(tx.intervene(consumer, keyed, (ConsumerAction::Skip, position), note))
}

request! {
    /// A rewind or a skip, as the events `consumer.rewound` and `consumer.skipped` name it.
    pub struct GetConsumerIntervention {
        /// Its id.
        id: ConsumerInterventionId,
    }
}

pub(crate) fn consumer_intervention(
    tx: &mut Tx,
    &GetConsumerIntervention { id }: &GetConsumerIntervention,
) -> Outcome<ConsumerIntervention> {
    let found = tx.find::<InterventionRecord>(&RecordId::keyed(id))?;
    Ok(found.ok_or(BookError::ConsumerInterventionNotFound { id })?.reply(false))
}
