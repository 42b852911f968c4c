//! The log as an outbox: events in order, and how far each consumer has come.

use serde::{Deserialize, Serialize};

use super::log::{LogQuery, LogRow, LoggedEvent};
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

pub(crate) struct StoredEvent {
    pub event: LoggedEvent,
    pub at: Time,
    /// Its commit's id and its index there, neither of which depends on the numbering.
    pub uid: String,
}

impl Tx<'_> {
    pub(crate) fn emit(&mut self, event: impl EventName, id: impl ToString) {
        let (name, id, at) = (event.name(), id.to_string(), Some(self.now));
        self.memory.emit(|position| LoggedEvent { position, name, id, at });
    }

    /// The events after the position `first`. It gives at least `count` if that many exist, and may
    /// give more. With `provisional` they go on into [`Tx::unnumbered`].
    pub(crate) fn events_after(
        &mut self,
        first: i64,
        count: usize,
        provisional: bool,
    ) -> Outcome<Vec<StoredEvent>> {
        self.with_positions(|tx| {
            let (mut found, mut after, length) = (Vec::new(), first.max(0), 2 * count as i64);
            let tail = if provisional { tx.unnumbered()? } else { Default::default() };
            // What was numbered after the tail was read is in the tail already.
            let last = tail.first().map_or(i64::MAX, |row| row.seq - row.size);
            while found.len() < count {
                let rows = tx.log(LogQuery::Numbered { after, length, events_only: true })?;
                for row in rows.iter().filter(|row| row.seq <= last) {
                    tx.add_events(row, first, &mut found)?;
                }
                match rows.last() {
                    Some(row) if row.seq >= after.saturating_add(length) => after = row.seq,
                    _ => {
                        tail.iter().try_for_each(|row| tx.add_events(row, first, &mut found))?;
                        break;
                    }
                }
            }
            Ok(found)
        })
    }

    fn add_events(&self, row: &LogRow, after: i64, found: &mut Vec<StoredEvent>) -> Outcome<()> {
        let events = row.logged_events(self.memory.registry)?.into_iter().enumerate();
        let unseen = events.filter(|(_, event)| event.position > after);
        found.extend(unseen.map(|(index, event)| {
            let uid = format!("{:x}-{index}", row.id);
            StoredEvent { at: event.at.unwrap_or(row.at), uid, event }
        }));
        Ok(())
    }

    /// The `uid` of the event at a position, if there is one.
    fn uid_at(&mut self, position: i64) -> Outcome<Option<String>> {
        let (after, mut found) = ((position - 1).max(0), Vec::new());
        for row in self.log(LogQuery::Numbered { after, length: 1, events_only: true })?.iter() {
            self.add_events(row, after, &mut found)?;
        }
        Ok(found.into_iter().find(|found| found.event.position == position).map(|found| found.uid))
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
    } optional {
        /// That event's `uid`. If a restore has since given its position to another event, the call
        /// is refused, so that the consumer does not skip events that it has never seen.
        uid: Label,
    }
}

pub(crate) fn acknowledge(tx: &mut Tx, input: &Acknowledge) -> Outcome<Consumer> {
    // All are asked for before any is needed, so that one query serves them.
    let uid = input.uid.as_ref().map(|_| tx.uid_at(input.position)).transpose();
    let (head, acknowledged) = (tx.head(), tx.acknowledged(&input.consumer));
    // A position from a provisional read may not have been given yet.
    if input.position > head?.seq && input.position > tx.with_positions(Tx::head)?.seq {
        return Err(invalid("position", "is past the book's last event").into());
    }
    if uid?.flatten().as_deref() != input.uid.as_deref() {
        let problem = "is not that of the event at this position, as after a restore: read again";
        return Err(invalid("uid", problem).into());
    }
    if input.position > acknowledged? {
        tx.put(ConsumerRecord { consumer: input.consumer.clone(), position: input.position });
    }
    Consumer::replay(tx, &input.consumer)
}
