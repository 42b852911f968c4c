//! Recommending blocks, and choosing and holding seats in one step.

use super::choice::Choice;
use super::section::SeatSection;
use super::{
    BlockPreference, BlockScore, BuyerId, BuyerRecord, Party, PerformanceId, PerformanceRecord,
    QueueStage, RankedBlock, SalesChannel, SeatHold, SeatHoldRecord, SeatHoldStatus, SeatName,
    SeatStatus, TicketingError, TicketingEvent, Wishes, check_seat_count,
};
use crate::Label;
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::wire::{invalid, request};

/// Declares a request from a buyer who is looking for seats, and its method `party`. That builds
/// the [`Party`] from the request's fields and the buyer's options.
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
                /// How many seats. It overrides the buyer's options.
                count: i64,
                /// Whether the party may be split over two rows. It overrides the buyer's options.
                allow_split: bool,
                /// Whether a wheelchair seat is needed. It overrides the buyer's options.
                wheelchair: bool,
                /// `online` unless given. Staff pass `box_office` in every call, which needs no
                /// admission.
                channel: SalesChannel,
            }
        }

        impl $name {
            fn party(&self, performance: &PerformanceRecord, buyer: &BuyerRecord, count: Option<i64>, wants_recommendation: Option<bool>) -> Outcome<Party> {
                let online = self.channel != Some(SalesChannel::BoxOffice);
                let options = buyer.place.filter(|_| online).map(|place| place.options);
                if let Some(recommend) = options.map(|options| options.recommend)
                    && wants_recommendation == Some(!recommend)
                {
                    return Err(TicketingError::WrongSeatChoice { recommend }.into());
                }
                let count = count.or(options.map(|options| options.count));
                let count = count.ok_or_else(|| invalid("count", "is required at the box office"))?;
                check_seat_count(count, performance)?;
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
        /// Limits the ranking to these blocks, unless the list is empty.
        preferred: Vec<Label>,
        /// Weights for tags. A block's score is the sum of the weights of its tags.
        preferences: Vec<BlockPreference>,
        /// The caller's own scores for blocks, which override `preferences`.
        scores: Vec<BlockScore>,
    }
}

pub(crate) fn recommend_blocks(tx: &mut Tx, input: &RecommendBlocks) -> Outcome<Vec<RankedBlock>> {
    let (performance, buyer) =
        BuyerRecord::load_admitted(tx, &input.performance, &input.buyer, input.channel)?;
    let party = input.party(&performance, &buyer, input.count, Some(true))?;
    let mut free = SeatSection::free_seats(tx, &performance, 0..performance.seats)?;
    for seat in SeatHoldRecord::load_open(tx, &buyer)?.iter().flat_map(|hold| &hold.seats) {
        free.set(*seat, true);
    }
    for seat in buyer.barred(tx.now(), input.channel) {
        free.set(seat, false);
    }
    let wishes = Wishes {
        preferred: input.preferred.as_deref().unwrap_or_default(),
        preferences: input.preferences.as_deref().unwrap_or_default(),
        scores: input.scores.as_deref().unwrap_or_default(),
    };
    let max_blocks = performance.settings.max_blocks as usize;
    Ok(performance.map(tx)?.rank_blocks(&free, party, wishes, max_blocks)?)
}

request_for_party! {
    /// Holds the best seats of a block, places of general admission, or the named seats: all of them
    /// or none. On success it replaces the buyer's earlier hold, and may reuse that hold's seats.
    pub struct HoldSeats {
        /// The block to find seats in, if the buyer's `recommend` option is on. A block of general
        /// admission can always be given, even with `seats`: it then takes the rest of the party.
        block: Label,
        /// The seats to hold, if the buyer's `recommend` option is off.
        seats: Vec<SeatName>,
    }
}

pub(crate) fn hold_seats(tx: &mut Tx, input: &HoldSeats, keyed: &KeyedCall) -> Outcome<SeatHold> {
    let named = input.seats.as_deref().unwrap_or_default();
    if named.is_empty() && (input.seats.is_some() || input.block.is_none()) {
        return Err(invalid(
            "seats",
            "must name at least one seat, unless a block is given instead",
        )
        .into());
    }
    if (1..named.len()).any(|index| named[..index].contains(&named[index])) {
        return Err(invalid("seats", "must not name a seat twice").into());
    }
    if input.block.is_none() && input.count.is_some_and(|count| count != named.len() as i64) {
        return Err(invalid("count", "must be the number of seats that are named").into());
    }
    let (performance, mut buyer) =
        BuyerRecord::load_admitted(tx, &input.performance, &input.buyer, input.channel)?;
    let (map, settings) = (performance.map(tx)?, &performance.settings);
    let block = input.block.as_ref().map(|name| map.block(name)).transpose()?;
    let party = match block {
        None => input.party(&performance, &buyer, Some(named.len() as i64), Some(false))?,
        Some(block) if block.general_admission => {
            input.party(&performance, &buyer, input.count, input.seats.as_ref().map(|_| false))?
        }
        Some(_) if named.is_empty() => {
            input.party(&performance, &buyer, input.count, Some(true))?
        }
        Some(_) => {
            return Err(invalid("seats", "can go only with a block of general admission").into());
        }
    };
    if block.is_some() && party.count() <= named.len() as i64 {
        return Err(invalid("count", "must be more than the seats that are named").into());
    }
    buyer.check_ticket_limit(party.count(), &performance)?;

    // A refusal below undoes this, so the earlier hold ends only if the new one succeeds.
    let earlier = SeatHoldRecord::load_open(tx, &buyer)?;
    let full_expiry = tx.now().plus_seconds(settings.hold_seconds);
    let mut renewable_until = full_expiry.plus_seconds(settings.renewal_seconds);
    if let Some(earlier) = earlier {
        renewable_until = earlier.renewable_until;
        earlier.end(tx, &mut buyer, SeatHoldStatus::Replaced)?;
    }
    let choice = Choice { performance: &performance, map: &map, named, block, party };
    let (seats, split) = choice.find_allowed(tx, &buyer, input.channel)?;

    let channel = input.channel.unwrap_or(SalesChannel::Online);
    let (mut expires_at, mut ends_with_admission) = (full_expiry.min(renewable_until), false);
    if let (SalesChannel::Online, Some(QueueStage::Admitted { until, .. })) =
        (channel, buyer.stage())
    {
        renewable_until = buyer.recent_seats.hold_limit(tx.now(), &seats, renewable_until);
        expires_at = expires_at.min(until).min(renewable_until);
        ends_with_admission = expires_at == until;
        let forget_at = expires_at.plus_seconds(settings.hold_seconds);
        buyer.recent_seats.remember(tx.now(), &seats, renewable_until, forget_at);
    }
    SeatSection::set_statuses(tx, &performance.id, &seats, SeatStatus::Held)?;
    let hold = SeatHoldRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
        performance: performance.id,
        buyer: buyer.id.clone(),
        channel,
        seats,
        split,
        ends_with_admission,
        status: SeatHoldStatus::Open,
        order: None,
        expires_at,
        renewable_until,
        at: tx.now(),
    };
    tx.put(BuyerRecord { hold: Some(hold.id), ..buyer });
    tx.put(hold.clone());
    tx.emit(TicketingEvent::SeatsHeld, hold.id);
    SeatHold::from_record(tx, hold, false)
}
