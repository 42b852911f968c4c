//! Venues: a plan that is stored once and shared by its performances.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BlockTags, GeneralAdmissionBlock, SeatMap, SeatPlan, TicketingError, TicketingEvent};
use crate::kernel::{Outcome, Record, RecordId, Tx, replayable};
use crate::wire::{check_name, reply, request, text};
use crate::{Label, Time};

text! {
    /// Names a venue: 1 to 255 bytes of the caller's choice.
    VenueId, |text| check_name(text, 255)
}

/// A stored venue. It is large and never changes, so copies of the record share one map.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct VenueRecord {
    id: VenueId,
    pub map: Arc<SeatMap>,
    at: Time,
}

fn venue_id(id: &str) -> RecordId {
    RecordId::new(format_args!("venue/{id}"))
}

impl Record for VenueRecord {
    const KIND: &'static str = "venue";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        venue_id(&self.id)
    }
}

impl VenueRecord {
    pub(super) fn load(tx: &mut Tx, id: &VenueId) -> Outcome<Self> {
        let unknown = || TicketingError::VenueNotFound { venue: id.clone() }.into();
        tx.find(&venue_id(id))?.ok_or_else(unknown)
    }
}

reply! {
    /// A block of a venue.
    pub struct VenueBlock {
        /// Its name.
        pub block: Label,
        /// The index of its first seat in `venue_plan`. The others follow it. Places of general
        /// admission are counted on from the plan's last seat.
        pub first: i64,
        /// How many seats it has, or its capacity.
        pub seats: i64,
        /// Whether it has a capacity and no seats.
        pub general_admission: bool,
        /// The price categories of its seats or places.
        pub categories: Vec<Label>,
        /// Its tags, which buyers' preferences are matched against.
        pub tags: Vec<Label>,
    }
}

reply! {
    /// A venue, without its seats.
    pub struct Venue {
        /// The id that it was added with.
        pub id: VenueId,
        /// How many seats and places of general admission it has.
        pub seats: i64,
        /// Its blocks, in the plan's order.
        pub blocks: Vec<VenueBlock>,
        /// When it was added.
        pub created_at: Time,
        /// Whether an earlier call had already added it.
        pub replayed: bool,
    }
}

impl Venue {
    fn read(tx: &mut Tx, id: &VenueId, replayed: bool) -> Outcome<Self> {
        let VenueRecord { id, map, at } = VenueRecord::load(tx, id)?;
        let blocks = map.blocks.iter().map(|block| VenueBlock {
            block: block.name.clone(),
            first: block.seats.start as i64,
            seats: block.seats.len() as i64,
            general_admission: block.general_admission,
            categories: Vec::from_iter(BTreeSet::from_iter(
                map.seats()[block.seats.clone()].iter().map(|seat| seat.category.clone()),
            )),
            tags: block.tags.clone(),
        });
        let (seats, blocks) = (map.seats().len() as i64, blocks.collect());
        Ok(Self { id, seats, blocks, created_at: at, replayed })
    }
}

replayable!(Venue.id, |tx, id| Self::read(tx, &id.into(), true));

request! {
    /// Adds a venue, which never changes afterwards. Repeating the same request returns the
    /// existing venue.
    pub struct AddVenue {
        /// Any name that no other venue has.
        id: VenueId,
        /// Its seats. It may have none if `general_admission` is given.
        plan: SeatPlan,
    } optional {
        /// The tags of its blocks, for recommendations.
        tags: Vec<BlockTags>,
        /// Its blocks that have a capacity and no seats.
        general_admission: Vec<GeneralAdmissionBlock>,
    }
}

pub(crate) fn add_venue(tx: &mut Tx, input: &AddVenue) -> Outcome<Venue> {
    let unseated = input.general_admission.as_deref().unwrap_or_default();
    let map = SeatMap::with_general_admission(&input.plan, unseated)?
        .tagged(input.tags.as_deref().unwrap_or_default())?;

    let venue = VenueRecord { id: input.id.clone(), map: map.into(), at: tx.now() };
    let new = tx.define(("venue", &input.id), input, venue)?;
    if new {
        tx.emit(TicketingEvent::VenueAdded, &input.id);
    }
    Venue::read(tx, &input.id, !new)
}

request! {
    /// One venue, with its blocks.
    pub struct GetVenue {
        /// The venue.
        id: VenueId,
    }
}

pub(crate) fn venue(tx: &mut Tx, input: &GetVenue) -> Outcome<Venue> {
    Venue::read(tx, &input.id, false)
}

request! {
    /// A venue's seats: block by block, front to back, then by column. Availability and the SVG
    /// identify a seat by its index in this order.
    pub struct GetVenuePlan {
        /// The venue.
        id: VenueId,
    }
}

pub(crate) fn venue_plan(tx: &mut Tx, input: &GetVenuePlan) -> Outcome<SeatPlan> {
    Ok(SeatPlan::new(VenueRecord::load(tx, &input.id)?.map.numbered_seats().to_vec()))
}
