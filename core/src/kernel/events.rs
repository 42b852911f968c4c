//! The log as an outbox: events in order.

use super::log::{LogQuery, LogRow, LoggedEvent};
use super::{Outcome, Tx};
use crate::value::Time;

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
    pub(super) fn uid_at(&mut self, position: i64) -> Outcome<Option<String>> {
        let (after, mut found) = (position.saturating_sub(1).max(0), Vec::new());
        for row in self.log(LogQuery::Numbered { after, length: 1, events_only: true })?.iter() {
            self.add_events(row, after, &mut found)?;
        }
        Ok(found.into_iter().find(|found| found.event.position == position).map(|found| found.uid))
    }
}
