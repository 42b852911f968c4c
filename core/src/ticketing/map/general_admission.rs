//! Blocks with a capacity and no seats. A map gives each place in them an index after its seats, so
//! that holds, orders and the audit keep a place exactly as they keep a seat.

use std::collections::BTreeSet;

use super::{Block, SeatMap, SeatSet};
use crate::Label;
use crate::ticketing::{
    DEFAULT_CATEGORY, MAX_BLOCKS, MAX_SEATS, PlanSeat, SEAT_PITCH, SeatMark, SeatName,
};
use crate::wire::{Invalid, bounded, invalid, request};

/// The `row` of every place.
const PLACE_ROW: &str = "GA";
/// Half the width and half the height of the box that a block is drawn as.
pub(super) const HALF_BOX: (i64, i64) = (4 * SEAT_PITCH, SEAT_PITCH);

request! {
    /// A block with a capacity and no seats, such as a standing floor or a lawn.
    pub struct GeneralAdmissionBlock {
        /// Its name, which no other block has.
        block: Label,
        /// How many people it holds.
        capacity: i64,
    } optional {
        /// The price category of its places. `standard` unless given.
        category: Label,
    }
}

/// The places of these blocks. Each is drawn at the centre of its block's box, below the seats.
pub(super) fn places(
    blocks: &[GeneralAdmissionBlock],
    seats: &[PlanSeat],
) -> Result<Vec<PlanSeat>, Invalid> {
    let mut names: BTreeSet<_> = seats.iter().map(|seat| &seat.block).collect();
    let mut total = seats.len() as i64;
    for (index, GeneralAdmissionBlock { block, capacity, .. }) in blocks.iter().enumerate() {
        let field = format!("general_admission[{index}]");
        total +=
            bounded("capacity", *capacity, 1..=MAX_SEATS as i64).map_err(|e| e.within(&field))?;
        if !names.insert(block) {
            return Err(invalid("block", "must not be the name of another block").within(field));
        }
    }
    if total > MAX_SEATS as i64 || names.len() > MAX_BLOCKS {
        let problem = "must leave the venue with at most 200000 seats and places, in 1000 blocks";
        return Err(invalid("general_admission", problem));
    }
    let left = seats.iter().map(|seat| seat.x).min().unwrap_or(0) + HALF_BOX.0;
    let y = seats.iter().map(|seat| seat.y).max().unwrap_or(0) + HALF_BOX.1 + 3 * SEAT_PITCH;
    let row = Label::from(PLACE_ROW);
    let mut places = Vec::new();
    for (block, index) in blocks.iter().zip(0..) {
        let category = block.category.clone().unwrap_or_else(|| DEFAULT_CATEGORY.into());
        let x = left + index * (2 * HALF_BOX.0 + SEAT_PITCH);
        places.extend((1..=block.capacity).map(|number| {
            let name = SeatName::new(&block.block, &row, number.to_string());
            let place = PlanSeat::new(name, &category, 1, number);
            PlanSeat { x, y, marks: vec![SeatMark::GeneralAdmission], ..place }
        }));
    }
    Ok(places)
}

impl Block {
    /// The indexes of its free seats or places, lowest first.
    pub(crate) fn free_places(&self, free: &SeatSet) -> impl Iterator<Item = usize> {
        self.seats.clone().filter(|place| free.has(*place))
    }
}

impl SeatMap {
    pub(crate) fn general_admission_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.general_admission)
    }

    /// The seats of the plan, without the places that follow them.
    pub(crate) fn numbered_seats(&self) -> &[PlanSeat] {
        let first = self.general_admission_blocks().next();
        &self.seats[..first.map_or(self.seats.len(), |block| block.seats.start)]
    }
}
