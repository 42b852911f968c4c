//! The log as an outbox: events in order, and how far each consumer has come.

use serde::{Deserialize, Serialize};

use super::backing::LogRange;
use super::log::LoggedEvent;
use super::{Outcome, Record, RecordId, Replayable, Tx, replayable};
use crate::value::Time;
use crate::wire::{Label, invalid, reply, request};

/// An enum that was declared with `events!`.
pub(crate) trait EventName: Copy + 'static {
    /// The name of each variant.
    const ALL: &'static [&'static str];

    /// Such as `hold.captured`. The log stores it, so it never changes.
    fn name(self) -> &'static str;

    fn named(name: &str) -> Option<Self>;
}

/// Declares a machine's events, each with its name.
macro_rules! events {
    (
        $(#[$doc:meta])*
        pub enum $Events:ident { $($(#[$event_doc:meta])* $Event:ident = $name:literal,)* }
    ) => {
        $crate::wire::string_enum! {
            $(#[$doc])*
            pub enum $Events { $($(#[$event_doc])* #[serde(rename = $name)] $Event,)* }
        }

        impl $crate::kernel::EventName for $Events {
            const ALL: &'static [&'static str] = &[$($name),*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$Event => $name,)*
                }
            }

            fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$Event),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use events;

impl Tx<'_> {
    pub(crate) fn emit(&mut self, event: impl EventName, id: impl ToString) {
        let (name, id, at) = (event.name(), id.to_string(), Some(self.now));
        self.memory.emit(|position| LoggedEvent { position, name, id, at });
    }

    /// The events after the position `first`, each with its time. It gives at least `count` if that
    /// many exist, and may give more.
    pub(crate) fn events_after(
        &mut self,
        first: i64,
        count: usize,
    ) -> Outcome<Vec<(LoggedEvent, Time)>> {
        let (mut found, mut after) = (Vec::new(), first);
        let unseen = |committed_at: Time| {
            move |event: LoggedEvent| {
                let at = event.at.unwrap_or(committed_at);
                (event.position > first).then_some((event, at))
            }
        };
        while found.len() < count && after < self.memory.seq {
            let rows = self.log(LogRange { after, length: 2 * count as i64, events_only: true })?;
            for row in rows.iter() {
                let events = row.logged_events(self.memory.registry)?;
                found.extend(events.into_iter().filter_map(unseen(row.at)));
            }
            after = rows.last().map_or(i64::MAX, |row| row.seq);
        }
        // Events in the draft count too, since this call's reply waits for the same commit.
        let drafted = self.memory.drafted_events().iter().cloned().filter_map(unseen(self.now));
        found.extend(drafted.take(count.saturating_sub(found.len())));
        Ok(found)
    }

    /// The last position that a consumer has acknowledged, or 0.
    pub(crate) fn acknowledged(&mut self, consumer: &str) -> Outcome<i64> {
        let stored = self.find::<ConsumerRecord>(&consumer_id(consumer))?;
        Ok(stored.map_or(0, |stored| stored.position))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ConsumerRecord {
    consumer: Label,
    position: i64,
}

impl Record for ConsumerRecord {
    const KIND: &'static str = "consumer";

    fn id(&self) -> RecordId {
        consumer_id(&self.consumer)
    }
}

fn consumer_id(consumer: &str) -> RecordId {
    RecordId::new(format_args!("consumer/{consumer}"))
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

replayable!(Consumer.consumer, |tx, name| {
    Ok(Self { consumer: name.into(), position: tx.acknowledged(name)? })
});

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
    if input.position > tx.acknowledged(&input.consumer)? {
        tx.put(ConsumerRecord { consumer: input.consumer.clone(), position: input.position });
    }
    Consumer::replay(tx, &input.consumer)
}
