//! Reading events, with the type that says which machine each belongs to.

use super::EventType;
use crate::kernel::{ConsumerRecord, Limit, Outcome, Page, StorageError, StoredEvent, Tx};
use crate::value::Time;
use crate::wire::{Label, reply, request};

pub(super) const PAGE: usize = 500;

reply! {
    /// Something that happened. It holds no amounts and no text: read its subject by `id`.
    pub struct Event {
        /// Its place in the book's order. Positions rise, with gaps.
        pub position: i64,
        /// Tells it from every other event of the book. A restore can give its position to another
        /// event, but never this, so a handler remembers what it has done by this.
        pub uid: String,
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
        /// On a read-only handle, also gives the latest events, which have no position yet. They
        /// come with the positions that they would get now, so they are for people to look at.
        provisional: bool,
    }
}

pub(crate) fn events(tx: &mut Tx, input: &ListEvents) -> Outcome<Page<Event, i64>> {
    let limit = page_limit(input.limit)?;
    let provisional = input.provisional.unwrap_or(false);
    let found = tx.events_after(input.after.unwrap_or(0), limit.probe(), provisional)?;
    let found = found.into_iter().map(|found| (found.event.position, found)).collect();
    limit.page(tx, found, |_, found| typed(found))
}

fn page_limit(given: Option<i64>) -> Outcome<Limit> {
    Ok(Limit::new(given.or(Some(PAGE as i64)))?)
}

fn typed(StoredEvent { event, at, uid }: StoredEvent) -> Outcome<Event> {
    let unknown = || StorageError::damaged(event.name, "no machine has this event");
    let r#type = EventType::named(event.name).ok_or_else(unknown)?;
    Ok(Event { position: event.position, uid, r#type, id: event.id, at })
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
    let (limit, consumer) = (page_limit(input.limit)?, tx.consumer(&input.consumer)?);
    waiting_events(tx, &consumer, limit.items(), false)
}

/// The first `count` events that a consumer has neither acknowledged nor skipped.
pub(super) fn waiting_events(
    tx: &mut Tx,
    ConsumerRecord { position, skipped, .. }: &ConsumerRecord,
    count: usize,
    provisional: bool,
) -> Outcome<Vec<Event>> {
    let found = tx.events_after(*position, count + skipped.len(), provisional)?.into_iter();
    found.filter(|found| !skipped.contains(&found.event.position)).take(count).map(typed).collect()
}
