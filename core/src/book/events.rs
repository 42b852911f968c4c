//! The log as an outbox: events in order, and how far each consumer has come.

use serde::{Deserialize, Serialize};

use super::keys::Made;
use super::log::LoggedEvent;
use super::page::{Limit, Page};
use super::record::{Record, RecordId};
use super::source::Window;
use super::tx::{Outcome, Tx};
use crate::api::declare::{reply, request};
use crate::api::request::invalid;
use crate::{EventType, Label, Time};

const PAGE: i64 = 500;

reply! {
    /// Something that happened. It holds no amounts and no text: read its subject by `id`.
    pub struct Event {
        /// Its place in the book's order. Positions rise, with gaps.
        pub position: i64,
        /// What happened.
        pub r#type: EventType,
        /// The id of what it happened to.
        pub id: String,
        /// When it happened. For something that expired, its deadline.
        pub at: Time,
    }
}

request! {
    /// Committed events, oldest first.
    pub struct ListEvents {} optional {
        /// Only events past this position.
        after: i64,
        /// The most events to give, up to 1,000. 500 unless given.
        limit: i64,
    }
}

pub(crate) fn events(tx: &mut Tx, input: &ListEvents) -> Outcome<Page<Event, i64>> {
    let limit = Limit::new(input.limit.or(Some(PAGE)))?;
    let first = input.after.unwrap_or(0);
    let (mut found, mut after) = (Vec::new(), first);
    let unseen = |at: Time| {
        move |event: LoggedEvent| {
            let (position, at) = (event.position, event.at.unwrap_or(at));
            let event = Event { position, r#type: event.r#type, id: event.id, at };
            (position > first).then_some((position, event))
        }
    };
    while found.len() < limit.probe() && after < tx.memory.seq {
        let rows = tx.log(Window { after, length: 2 * limit.probe() as i64, events_only: true })?;
        for row in rows.iter() {
            found.extend(row.logged_events()?.into_iter().filter_map(unseen(row.at)));
        }
        after = rows.last().map_or(i64::MAX, |row| row.seq);
    }
    // What this very call has settled counts too: its reply waits for the same commit.
    let drafted = tx.memory.drafted_events().iter().cloned().filter_map(unseen(tx.now));
    found.extend(drafted.take(limit.probe().saturating_sub(found.len())));
    limit.page(tx, found, |_, event| Ok(event))
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Position {
    consumer: Label,
    position: i64,
}

impl Record for Position {
    const KIND: &'static str = "consumer";

    fn id(&self) -> RecordId {
        position_id(&self.consumer)
    }
}

fn position_id(consumer: &str) -> RecordId {
    RecordId::new(format_args!("consumer/{consumer}"))
}

fn position(tx: &mut Tx, consumer: &str) -> Outcome<i64> {
    Ok(tx.find::<Position>(&position_id(consumer))?.map_or(0, |stored| stored.position))
}

request! {
    /// The oldest events that a consumer has not acknowledged. They come again until it does.
    pub struct ListUnacknowledged {
        /// The consumer's name. A new name starts at the book's first event.
        consumer: Label,
    } optional {
        /// The most events to give, up to 1,000. 500 unless given.
        limit: i64,
    }
}

pub(crate) fn unacknowledged(tx: &mut Tx, input: &ListUnacknowledged) -> Outcome<Vec<Event>> {
    let after = Some(position(tx, &input.consumer)?);
    Ok(events(tx, &ListEvents { after, limit: input.limit })?.items)
}

reply! {
    /// How far a reader of the events has come.
    pub struct Consumer {
        /// The consumer's name.
        pub consumer: Label,
        /// Every event up to this position is acknowledged.
        pub position: i64,
    }
}

request! {
    /// Says that a consumer is done with every event up to a position. An earlier position than
    /// before changes nothing.
    pub struct Acknowledge {
        /// The consumer's name.
        consumer: Label,
        /// The position of the last event that it has handled.
        position: i64,
    }
}

pub(crate) fn acknowledge(tx: &mut Tx, input: &Acknowledge) -> Outcome<Consumer> {
    if input.position > tx.position() {
        return Err(invalid("position", "is past the book's last event").into());
    }
    if input.position > position(tx, &input.consumer)? {
        tx.put(Position { consumer: input.consumer.clone(), position: input.position });
    }
    Consumer::recall(tx, &input.consumer)
}

impl Made for Consumer {
    fn subject(&self) -> String {
        self.consumer.to_string()
    }

    fn recall(tx: &mut Tx, consumer: &str) -> Outcome<Self> {
        Ok(Self { consumer: consumer.into(), position: position(tx, consumer)? })
    }
}
