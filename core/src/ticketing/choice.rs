//! Choosing seats and holding them, in one step.

use super::seating::Section;
use super::{
    BlockPreference, BlockScore, BuyerId, BuyerRecord, Party, PerformanceId, PerformanceRecord,
    PlanSeat, RankedBlock, SalesChannel, SeatHold, SeatHoldRecord, SeatHoldStatus, SeatMap,
    SeatMark, SeatName, SeatStatus, Stage, TicketingError, TicketingEvent, Wishes, check_count,
};
use crate::Label;
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::wire::{invalid, request};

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
                /// `online` unless given. Staff give `box_office` in every call, to need no
                /// admission.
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
    for seat in buyer.barred(tx.now(), input.channel) {
        vacancy.set(seat, false);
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

pub(crate) fn hold_seats(tx: &mut Tx, input: &HoldSeats, keyed: &KeyedCall) -> Outcome<SeatHold> {
    let named = input.seats.as_deref().unwrap_or_default();
    if input.block.is_some() != input.seats.is_none() || input.block.is_none() && named.is_empty() {
        return Err(invalid(
            "seats",
            "must name at least one seat, unless a block is given instead",
        )
        .into());
    }
    if (1..named.len()).any(|index| named[..index].contains(&named[index])) {
        return Err(invalid("seats", "must not name a seat twice").into());
    }
    if input.seats.is_some() && input.count.is_some_and(|count| count != named.len() as i64) {
        return Err(invalid("count", "must be the number of seats that are named").into());
    }
    let (performance, mut buyer) =
        BuyerRecord::admitted(tx, &input.performance, &input.buyer, input.channel)?;
    let party = input.party(&performance, &buyer, input.seats.as_ref().map(Vec::len))?;
    buyer.check_limit(party.count(), &performance)?;
    let barred = buyer.barred(tx.now(), input.channel);
    let (map, settings) = (performance.map(tx)?, &performance.settings);

    // A refusal below undoes this, so the earlier hold goes only if the new one stands.
    let earlier = SeatHoldRecord::open(tx, &buyer)?;
    let whole_time = tx.now().plus_seconds(settings.hold_seconds);
    let mut renewable_until = whole_time.plus_seconds(settings.renewal_seconds);
    if let Some(earlier) = earlier {
        renewable_until = earlier.renewable_until;
        earlier.end(tx, &mut buyer, SeatHoldStatus::Replaced)?;
    }
    let (seats, split) = match &input.block {
        Some(block) => best(tx, &performance, &map, block, party, &barred)?,
        None => (free_and_allowed(tx, &performance, &map, named, party, &barred)?, false),
    };

    let channel = input.channel.unwrap_or(SalesChannel::Online);
    let mut expires_at = whole_time.min(renewable_until);
    if let (SalesChannel::Online, Some(Stage::Admitted { until, .. })) = (channel, buyer.stage()) {
        renewable_until = buyer.kept.limit(tx.now(), &seats, renewable_until);
        expires_at = expires_at.min(until).min(renewable_until);
        let forget = expires_at.plus_seconds(settings.hold_seconds);
        buyer.kept.remember(tx.now(), &seats, renewable_until, forget);
    }
    Section::mark(tx, &performance.id, &seats, SeatStatus::Held)?;
    let hold = SeatHoldRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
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
    barred: &[usize],
) -> Outcome<(Vec<usize>, bool)> {
    let mut vacancy = Section::vacancy(tx, performance, map.block(block)?.seats.clone())?;
    barred.iter().for_each(|seat| vacancy.set(*seat, false));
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
    barred: &[usize],
) -> Outcome<Vec<usize>> {
    let seats = map.indexes(named)?;
    let reserved = |seat: &&PlanSeat| seat.marks.contains(&SeatMark::Wheelchair);
    if let Some(seat) = map.at(&seats).find(reserved).filter(|_| !party.needs_wheelchair()) {
        return Err(TicketingError::WheelchairSeat { seat: seat.name() }.into());
    }
    Section::check(tx, &performance.id, named, &seats, &[SeatStatus::Free])?;
    let again = named.iter().zip(&seats).filter(|(_, seat)| barred.contains(seat));
    let again: Vec<_> = again.map(|(name, _)| name.clone()).collect();
    if !again.is_empty() {
        return Err(TicketingError::SeatsTaken { seats: again }.into());
    }
    Ok(seats)
}
