//! Choosing seats and holding them, in one step.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::deadline::{Deadline, after};
use super::seating::{Section, holding};
use super::{
    BlockPreference, BlockScore, BuyerId, BuyerRecord, Party, PerformanceId, PerformanceRecord,
    PlanSeat, RankedBlock, SalesChannel, SeatMap, SeatMark, SeatName, SeatStatus, Stage,
    TicketOrderId, TicketingError, TicketingEvent, Wishes, audit, check_count,
};
use crate::api::declare::{reply, request, words};
use crate::api::request::invalid;
use crate::book::Findings;
use crate::book::keys::{Claim, Made};
use crate::book::record::{Indexed, Record, RecordId};
use crate::book::tx::{Outcome, Tx};
use crate::value::id::id;
use crate::{Key, Label, Time};

id! {
    /// Names a hold on seats.
    SeatHoldId
}

words! {
    /// Whether a hold still keeps its seats. Only `open` ever changes.
    pub enum SeatHoldStatus {
        /// It does.
        Open,
        /// An order has taken them over.
        Ordered,
        /// The buyer has held others.
        Replaced,
        /// It was given up, or the buyer's admission was ended.
        Released,
        /// Its time ran out.
        Expired,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SeatHoldRecord {
    pub id: SeatHoldId,
    key: Key,
    pub performance: PerformanceId,
    pub buyer: BuyerId,
    pub channel: SalesChannel,
    /// By their indexes in the map.
    pub seats: Vec<usize>,
    split: bool,
    pub status: SeatHoldStatus,
    pub order: Option<TicketOrderId>,
    expires_at: Time,
    /// No replacement lasts past this.
    renewable_until: Time,
    at: Time,
}

impl Record for SeatHoldRecord {
    const KIND: &'static str = "seat_hold";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        self.status == SeatHoldStatus::Open
    }

    fn indexed(&self) -> Indexed {
        let listings = holding(&self.performance, self.seats.iter().copied(), self.id);
        Indexed { deadline: Some(self.expires_at), listings }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        Deadline::Hold(self.clone()).pass(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::hold(tx, self, findings)
    }
}

impl SeatHoldRecord {
    pub(super) fn of_buyer(tx: &mut Tx, id: SeatHoldId, buyer: &BuyerId) -> Outcome<Self> {
        let hold = tx.find::<Self>(&RecordId::keyed(id))?.filter(|hold| hold.buyer == *buyer);
        hold.ok_or_else(|| TicketingError::SeatHoldNotFound { id }.into())
    }

    pub(super) fn open(tx: &mut Tx, buyer: &BuyerRecord) -> Outcome<Option<Self>> {
        buyer.hold.map(|id| tx.get(&RecordId::keyed(id))).transpose()
    }

    /// Frees the seats of an open hold. The caller stores the buyer.
    pub(super) fn end(
        self,
        tx: &mut Tx,
        buyer: &mut BuyerRecord,
        status: SeatHoldStatus,
    ) -> Outcome<()> {
        Section::mark(tx, &self.performance, &self.seats, SeatStatus::Free)?;
        buyer.hold = None;
        let event = match status {
            SeatHoldStatus::Expired => TicketingEvent::SeatHoldExpired,
            _ => TicketingEvent::SeatsReleased,
        };
        tx.emit(event, self.id);
        tx.put(Self { status, ..self });
        Ok(())
    }

    /// Its seats stay held.
    pub(super) fn ordered(self, order: TicketOrderId) -> Self {
        Self { status: SeatHoldStatus::Ordered, order: Some(order), ..self }
    }

    /// Ends the hold, by its deadline or along with its buyer's admission.
    pub(super) fn lapse(self, tx: &mut Tx, buyer: &mut BuyerRecord) -> Outcome<()> {
        let due = self.expires_at <= tx.now();
        self.end(tx, buyer, if due { SeatHoldStatus::Expired } else { SeatHoldStatus::Released })
    }
}

reply! {
    /// A hold on seats as it stands now.
    pub struct SeatHold {
        /// Its id.
        pub id: SeatHoldId,
        /// The key of the command that made it.
        pub key: Key,
        /// The performance.
        pub performance: PerformanceId,
        /// Whose it is.
        pub buyer: BuyerId,
        /// How it was made.
        pub channel: SalesChannel,
        /// Whether it still keeps its seats.
        pub status: SeatHoldStatus,
        /// Its seats.
        pub seats: Vec<PlanSeat>,
        /// Whether the book had to split the party over two rows.
        pub split: bool,
        /// The order that took it over.
        pub order: Option<TicketOrderId>,
        /// When its seats are free again, unless they are ordered.
        pub expires_at: Time,
        /// When it was made.
        pub created_at: Time,
        /// The book's time.
        pub now: Time,
        /// Never lower in a later reply.
        pub version: i64,
        /// How long to wait before asking again. None once it has ended.
        pub next_poll_ms: Option<i64>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl SeatHold {
    fn of(tx: &mut Tx, hold: SeatHoldRecord, replayed: bool) -> Outcome<Self> {
        let performance = PerformanceRecord::load(tx, &hold.performance)?;
        Ok(Self {
            next_poll_ms: hold.live().then_some(performance.settings.poll_ms),
            seats: performance.map(tx)?.at(&hold.seats).cloned().collect(),
            id: hold.id,
            key: hold.key,
            performance: hold.performance,
            buyer: hold.buyer,
            channel: hold.channel,
            status: hold.status,
            split: hold.split,
            order: hold.order,
            expires_at: hold.expires_at,
            created_at: hold.at,
            now: tx.now(),
            version: tx.position(),
            replayed,
        })
    }
}

impl Made for SeatHold {
    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn recall(tx: &mut Tx, id: &str) -> Outcome<Self> {
        let hold = tx.get_keyed(id)?;
        Self::of(tx, hold, true)
    }
}

/// A `request!` from a buyer who looks for seats, with the [`Party`] that it describes.
macro_rules! request_for_party {
    ($(#[doc = $doc:literal])* pub struct $name:ident { $($optional:tt)* }) => {
        request! {
            $(#[doc = $doc])*
            pub struct $name {
                /// The performance.
                performance: PerformanceId,
                /// The buyer, who must be admitted.
                buyer: BuyerId,
            } optional {
                $($optional)*
                /// How many seats, in place of the buyer's options.
                count: i64,
                /// Whether two rows will do, in place of the buyer's options.
                allow_split: bool,
                /// Whether a wheelchair seat is needed, in place of the buyer's options.
                wheelchair: bool,
                /// `online` unless given.
                channel: SalesChannel,
            }
        }

        impl $name {
            fn party(&self, performance: &PerformanceRecord, buyer: &BuyerRecord, named: Option<usize>) -> Outcome<Party> {
                let online = self.channel != Some(SalesChannel::BoxOffice);
                let options = buyer.place.filter(|_| online).map(|place| place.options);
                if let Some(recommend) = options.map(|options| options.recommend)
                    && recommend == named.is_some()
                {
                    return Err(TicketingError::WrongSeatChoice { recommend }.into());
                }
                let count = named.map(|named| named as i64).or(self.count);
                let count = count.or(options.map(|options| options.count));
                let count = count.ok_or_else(|| invalid("count", "is required at the box office"))?;
                check_count(count, performance)?;
                Ok(Party::new(count)?
                    .allow_split(self.allow_split.unwrap_or(options.is_some_and(|o| o.allow_split)))
                    .wheelchair(self.wheelchair.unwrap_or(options.is_some_and(|o| o.wheelchair))))
            }
        }
    };
}

request_for_party! {
    /// The best blocks that can seat the buyer's party now: by score, then by most free runs, then
    /// in the plan's order. The seats of the buyer's own hold count as free.
    pub struct RecommendBlocks {
        /// If there are any, only these blocks are considered.
        preferred: Vec<Label>,
        /// A block scores the sum of the weights of its tags.
        preferences: Vec<BlockPreference>,
        /// The caller's own scores, which win over `preferences`.
        scores: Vec<BlockScore>,
    }
}

pub(crate) fn recommend_blocks(tx: &mut Tx, input: &RecommendBlocks) -> Outcome<Vec<RankedBlock>> {
    let (performance, buyer) =
        BuyerRecord::admitted(tx, &input.performance, &input.buyer, input.channel)?;
    let party = input.party(&performance, &buyer, None)?;
    let mut vacancy = Section::vacancy(tx, &performance, 0..performance.seats)?;
    for seat in SeatHoldRecord::open(tx, &buyer)?.iter().flat_map(|hold| &hold.seats) {
        vacancy.set(*seat, true);
    }
    let wishes = Wishes {
        preferred: input.preferred.as_deref().unwrap_or_default(),
        preferences: input.preferences.as_deref().unwrap_or_default(),
        scores: input.scores.as_deref().unwrap_or_default(),
    };
    let most = performance.settings.max_blocks as usize;
    Ok(performance.map(tx)?.rank_blocks(&vacancy, party, wishes, most)?)
}

request_for_party! {
    /// Holds the best seats of a block, or the seats that are named: all of them or none. If that
    /// succeeds it replaces the buyer's earlier hold, whose seats it may take again.
    pub struct HoldSeats {
        /// The block to find seats in, with recommendation on.
        block: Label,
        /// The seats, with recommendation off.
        seats: Vec<SeatName>,
    }
}

pub(crate) fn hold_seats(tx: &mut Tx, input: &HoldSeats, claim: &Claim) -> Outcome<SeatHold> {
    let named = input.seats.as_deref().unwrap_or_default();
    if input.block.is_some() != input.seats.is_none() || input.block.is_none() && named.is_empty() {
        return Err(invalid(
            "seats",
            "must name at least one seat, unless a block is given instead",
        )
        .into());
    }
    if named.iter().collect::<BTreeSet<_>>().len() < named.len() {
        return Err(invalid("seats", "must not name a seat twice").into());
    }
    if input.seats.is_some() && input.count.is_some_and(|count| count != named.len() as i64) {
        return Err(invalid("count", "must be the number of seats that are named").into());
    }
    let (performance, mut buyer) =
        BuyerRecord::admitted(tx, &input.performance, &input.buyer, input.channel)?;
    let party = input.party(&performance, &buyer, input.seats.as_ref().map(Vec::len))?;
    let (map, settings) = (performance.map(tx)?, &performance.settings);

    // A refusal below undoes this, so the earlier hold goes only if the new one stands.
    let earlier = SeatHoldRecord::open(tx, &buyer)?;
    let whole_time = after(tx.now(), settings.hold_seconds * 1000);
    let mut renewable_until = after(whole_time, settings.renewal_seconds * 1000);
    if let Some(earlier) = earlier {
        renewable_until = earlier.renewable_until;
        earlier.end(tx, &mut buyer, SeatHoldStatus::Replaced)?;
    }
    let (seats, split) = match &input.block {
        Some(block) => best(tx, &performance, &map, block, party)?,
        None => (free_and_allowed(tx, &performance, &map, named, party)?, false),
    };

    let channel = input.channel.unwrap_or(SalesChannel::Online);
    let mut expires_at = whole_time.min(renewable_until);
    if let (SalesChannel::Online, Some(Stage::Admitted { until, .. })) = (channel, buyer.stage()) {
        expires_at = expires_at.min(until);
    }
    Section::mark(tx, &performance.id, &seats, SeatStatus::Held)?;
    let hold = SeatHoldRecord {
        id: claim.id.into(),
        key: claim.key.clone(),
        performance: performance.id,
        buyer: buyer.id.clone(),
        channel,
        seats,
        split,
        status: SeatHoldStatus::Open,
        order: None,
        expires_at,
        renewable_until,
        at: tx.now(),
    };
    tx.put(BuyerRecord { hold: Some(hold.id), ..buyer });
    tx.put(hold.clone());
    tx.emit(TicketingEvent::SeatsHeld, hold.id);
    SeatHold::of(tx, hold, false)
}

fn best(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    map: &SeatMap,
    block: &Label,
    party: Party,
) -> Outcome<(Vec<usize>, bool)> {
    let vacancy = Section::vacancy(tx, performance, map.block(block)?.seats.clone())?;
    let none = || TicketingError::NoSeatsTogether { block: block.clone(), count: party.count() };
    let found = map.best_seats(&vacancy, block, party)?.ok_or_else(none)?;
    Ok((found.seats().collect(), found.is_split()))
}

fn free_and_allowed(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    map: &SeatMap,
    named: &[SeatName],
    party: Party,
) -> Outcome<Vec<usize>> {
    let seats = map.indexes(named)?;
    let reserved = |seat: &&PlanSeat| seat.marks.contains(&SeatMark::Wheelchair);
    if let Some(seat) = map.at(&seats).find(reserved).filter(|_| !party.needs_wheelchair()) {
        return Err(TicketingError::WheelchairSeat { seat: seat.name() }.into());
    }
    Section::check(tx, &performance.id, named, &seats, &[SeatStatus::Free])?;
    Ok(seats)
}

request! {
    /// Gives up a hold. One that has ended is given as it stands.
    pub struct ReleaseSeats {
        /// The hold.
        id: SeatHoldId,
        /// Its buyer, who must be admitted.
        buyer: BuyerId,
    } optional {
        /// `online` unless given.
        channel: SalesChannel,
    }
}

pub(crate) fn release_seats(tx: &mut Tx, input: &ReleaseSeats) -> Outcome<SeatHold> {
    let hold = SeatHoldRecord::of_buyer(tx, input.id, &input.buyer)?;
    if !hold.live() {
        return SeatHold::of(tx, hold, true);
    }
    let (_, mut buyer) = BuyerRecord::admitted(tx, &hold.performance, &input.buyer, input.channel)?;

    hold.end(tx, &mut buyer, SeatHoldStatus::Released)?;
    tx.put(buyer);
    seat_hold(tx, &GetSeatHold::new(input.id, &input.buyer))
}

request! {
    /// One of a buyer's holds.
    pub struct GetSeatHold {
        /// The hold.
        id: SeatHoldId,
        /// Its buyer.
        buyer: BuyerId,
    }
}

pub(crate) fn seat_hold(tx: &mut Tx, input: &GetSeatHold) -> Outcome<SeatHold> {
    let hold = SeatHoldRecord::of_buyer(tx, input.id, &input.buyer)?;
    SeatHold::of(tx, hold, false)
}
