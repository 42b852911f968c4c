//! Seat availability: reading it for live seat maps, and taking seats off sale.

use super::section::SeatSection;
use super::{
    Performance, PerformanceId, PerformanceRecord, SeatName, SeatStatus, TicketingEvent,
    performance_scope,
};
use crate::Label;
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::wire::{reply, request};

reply! {
    /// The statuses of up to 512 consecutive seats of `venue_plan`.
    pub struct SeatStatuses {
        /// The index of the first seat.
        pub first: i64,
        /// One letter a seat: `f` is free, `h` held, `s` sold and `b` blocked.
        pub statuses: String,
    }
}

reply! {
    /// The places of a block of general admission, counted by status.
    pub struct PlaceCounts {
        /// The block.
        pub block: Label,
        /// How many places are free.
        pub free: i64,
        /// How many are in a hold or an unpaid order.
        pub held: i64,
        /// How many are sold.
        pub sold: i64,
        /// How many have been taken off sale by staff.
        pub blocked: i64,
    }
}

reply! {
    /// The statuses of a performance's seats.
    pub struct SeatAvailability {
        /// Pass it as `since` to get only what changes from now on.
        pub version: i64,
        /// All sections of seats, or with `since`, only those in which a seat has changed.
        pub sections: Vec<SeatStatuses>,
        /// Every block of general admission, also with `since`.
        pub general_admission: Vec<PlaceCounts>,
    }
}

request! {
    /// The status of every seat, or what has changed since a version. It needs no admission.
    pub struct GetSeatAvailability {
        /// The performance.
        performance: PerformanceId,
    } optional {
        /// The `version` of an earlier reply.
        since: i64,
    }
}

pub(crate) fn availability(tx: &mut Tx, input: &GetSeatAvailability) -> Outcome<SeatAvailability> {
    let performance = PerformanceRecord::load(tx, &input.performance)?;
    let sections = SeatSection::load_range(tx, &performance.id, 0..performance.seats)?;
    let map = performance.map(tx)?;
    let general_admission = map.general_admission_blocks().map(|block| {
        let count = |status| sections.iter().map(|s| s.count_among(&block.seats, status)).sum();
        PlaceCounts {
            block: block.name.clone(),
            free: count(SeatStatus::Free),
            held: count(SeatStatus::Held),
            sold: count(SeatStatus::Sold),
            blocked: count(SeatStatus::Blocked),
        }
    });
    let (general_admission, seats) = (general_admission.collect(), map.numbered_seats().len());
    let changed = sections
        .iter()
        .filter(|s| s.seats().start < seats && input.since.is_none_or(|since| s.version > since));
    let sections = changed.map(|section| SeatStatuses {
        first: section.seats().start as i64,
        statuses: section
            .seats()
            .take_while(|seat| *seat < seats)
            .map(|seat| section.status(seat).as_str().as_bytes()[0] as char)
            .collect(),
    });
    let version = tx.position(&performance_scope(&performance.id))?;
    Ok(SeatAvailability { version, sections: sections.collect(), general_admission })
}

request! {
    /// A performance's seats as SVG, coloured by status. It needs no admission.
    pub struct GetSeatMapSvg {
        /// The performance.
        performance: PerformanceId,
    } optional {
        /// Draws only this block.
        block: Label,
    }
}

pub(crate) fn seat_map(tx: &mut Tx, input: &GetSeatMapSvg) -> Outcome<String> {
    let performance = PerformanceRecord::load(tx, &input.performance)?;
    let sections = SeatSection::load_range(tx, &performance.id, 0..performance.seats)?;
    let statuses: Vec<_> =
        sections.iter().flat_map(|s| s.seats().map(|seat| s.status(seat))).collect();
    Ok(performance.map(tx)?.svg(input.block.as_ref(), &statuses)?)
}

request! {
    /// Takes free seats off sale: all of them, or none if one is held or sold.
    pub struct BlockSeats {
        /// The performance.
        performance: PerformanceId,
        /// The seats. Some may be blocked already.
        seats: Vec<SeatName>,
    }
}

pub(crate) fn block_seats(tx: &mut Tx, input: &BlockSeats, _: &KeyedCall) -> Outcome<Performance> {
    let performance = PerformanceRecord::load_on_sale(tx, &input.performance)?;
    let seats = performance.map(tx)?.indexes(&input.seats)?;
    let allowed = [SeatStatus::Free, SeatStatus::Blocked];
    SeatSection::check_statuses(tx, &performance.id, &input.seats, &seats, &allowed)?;

    SeatSection::set_statuses(tx, &performance.id, &seats, SeatStatus::Blocked)?;
    tx.emit(TicketingEvent::SeatsBlocked, &performance.id);
    Performance::read(tx, &performance.id, false)
}

request! {
    /// Puts blocked seats back on sale.
    pub struct UnblockSeats {
        /// The performance.
        performance: PerformanceId,
        /// The seats. Those that are not blocked stay as they are.
        seats: Vec<SeatName>,
    }
}

pub(crate) fn unblock_seats(
    tx: &mut Tx,
    input: &UnblockSeats,
    _: &KeyedCall,
) -> Outcome<Performance> {
    let performance = PerformanceRecord::load_on_sale(tx, &input.performance)?;
    let mut seats = performance.map(tx)?.indexes(&input.seats)?;
    let mut statuses = SeatSection::statuses(tx, &performance.id, &seats)?.into_iter();
    seats.retain(|_| statuses.next() == Some(SeatStatus::Blocked));

    SeatSection::set_statuses(tx, &performance.id, &seats, SeatStatus::Free)?;
    tx.emit(TicketingEvent::SeatsUnblocked, &performance.id);
    Performance::read(tx, &performance.id, false)
}
