//! Reading events, with the type that says which machine each belongs to.

use super::EventType;
use crate::kernel::{Limit, Outcome, Page, StorageError, Tx};
use crate::value::Time;
use crate::wire::{Label, reply, request};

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
        /// The page size, up to 1,000. 500 unless given.
        limit: i64,
    }
}

pub(crate) fn events(tx: &mut Tx, input: &ListEvents) -> Outcome<Page<Event, i64>> {
    let limit = Limit::new(input.limit.or(Some(PAGE)))?;
    let found = tx.events_after(input.after.unwrap_or(0), limit.probe())?;
    let found = found.into_iter().map(|found| (found.0.position, found)).collect();
    limit.page(tx, found, |_, (event, at)| {
        let unknown = || StorageError::damaged(event.name, "no machine has this event");
        let r#type = EventType::named(event.name).ok_or_else(unknown)?;
        Ok(Event { position: event.position, r#type, id: event.id, at })
    })
}

request! {
    /// The oldest events that a consumer has not acknowledged. They come again until it does.
    pub struct ListUnacknowledged {
        /// The consumer's name. A new name starts at the book's first event.
        consumer: Label,
    } optional {
        /// The page size, up to 1,000. 500 unless given.
        limit: i64,
    }
}

pub(crate) fn unacknowledged(tx: &mut Tx, input: &ListUnacknowledged) -> Outcome<Vec<Event>> {
    let after = Some(tx.acknowledged(&input.consumer)?);
    Ok(events(tx, &ListEvents { after, limit: input.limit })?.items)
}
