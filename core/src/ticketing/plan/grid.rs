//! Plans of rectangular blocks, and where to draw blocks that come without coordinates.

use std::collections::BTreeMap;

use super::{MAX_SEATS, PlanSeat, SEAT_PITCH, SeatMark, SeatName, SeatPlan};
use crate::ticketing::{SeatMap, TicketingError};
use crate::wire::{Field, bounded, invalid, request};
use crate::{Error, Label};

pub(crate) const DEFAULT_CATEGORY: &str = "standard";

request! {
    /// A rectangle of seats. Rows count from 1 at the front, and seats from 1 at the left.
    pub struct GridBlock {
        /// Its name.
        block: Label,
        /// How many rows.
        rows: i64,
        /// How many seats in each.
        seats_per_row: i64,
    } optional {
        /// The price category of its seats. `standard` unless given.
        category: Label,
        /// The numbers of the seats that have an aisle on their right.
        aisles_after: Vec<i64>,
    }
}

request! {
    /// Makes a plan of rectangular blocks.
    pub struct GridPlan {
        /// The blocks.
        blocks: Vec<GridBlock>,
    } optional {
        /// Seats that do not exist. Each leaves a gap.
        missing: Vec<SeatName>,
        /// Places for wheelchairs.
        wheelchair: Vec<SeatName>,
        /// Seats with a restricted view.
        restricted_view: Vec<SeatName>,
    }
}

/// Runs [`GridPlan`].
pub fn grid_plan(input: GridPlan) -> Result<SeatPlan, Error> {
    input.check()?;
    let mut total = 0;
    for (index, block) in input.blocks.iter().enumerate() {
        let count = |field, value, most| {
            bounded(field, value, 1..=most).map_err(|e| e.within(format_args!("blocks[{index}]")))
        };
        let rows = count("rows", block.rows, MAX_SEATS as i64)?;
        let width = count("seats_per_row", block.seats_per_row, MAX_SEATS as i64)?;
        let aisles = block.aisles_after.as_deref().unwrap_or_default();
        aisles.iter().try_for_each(|after| count("aisles_after", *after, width).map(drop))?;
        total += rows * width;
    }
    if total > MAX_SEATS as i64 {
        return Err(invalid("blocks", "must have at most 200000 seats").into());
    }
    let mut seats = Vec::new();
    for block in &input.blocks {
        let (rows, width) = (block.rows, block.seats_per_row);
        let aisles = block.aisles_after.as_deref().unwrap_or_default();
        let category = block.category.clone().unwrap_or_else(|| DEFAULT_CATEGORY.into());
        for (row, number) in (1..=rows).flat_map(|row| (1..=width).map(move |seat| (row, seat))) {
            let column = number + aisles.iter().filter(|after| **after < number).count() as i64;
            let name = SeatName::new(&block.block, row.to_string(), number.to_string());
            seats.push(PlanSeat::new(name, &category, row, column));
        }
    }
    tile_blocks(&mut seats);

    // A map is built because it finds seats by name, and refuses a block that is given twice.
    let map = SeatMap::new(&SeatPlan::new(seats))?;
    let named = |names: &Option<Vec<SeatName>>| -> Result<Vec<usize>, TicketingError> {
        let mut seats = map.indexes(names.as_deref().unwrap_or_default())?;
        seats.sort_unstable();
        Ok(seats)
    };
    let missing = named(&input.missing)?;
    let marked = [
        (SeatMark::Wheelchair, named(&input.wheelchair)?),
        (SeatMark::RestrictedView, named(&input.restricted_view)?),
    ];
    let kept =
        map.seats().iter().enumerate().filter(|(index, _)| missing.binary_search(index).is_err());
    let seats = kept.map(|(index, seat)| {
        let marks = marked.iter().filter(|(_, seats)| seats.binary_search(&index).is_ok());
        PlanSeat { marks: marks.map(|(mark, _)| *mark).collect(), ..seat.clone() }
    });
    Ok(SeatPlan::new(seats.collect()))
}

/// Spreads blocks that are all drawn from the same origin over a roughly square grid of equal
/// tiles, so that they do not overlap.
pub(super) fn tile_blocks(seats: &mut [PlanSeat]) {
    let mut tiles = BTreeMap::new();
    for seat in seats.iter() {
        let next = tiles.len() as i64;
        tiles.entry(seat.block.clone()).or_insert(next);
    }
    let step = |coordinate: fn(&PlanSeat) -> i64| {
        let (least, most) =
            (seats.iter().map(coordinate).min(), seats.iter().map(coordinate).max());
        most.unwrap_or(0) - least.unwrap_or(0) + 4 * SEAT_PITCH
    };
    let (width, height) = (step(|seat| seat.x), step(|seat| seat.y));
    let across = (tiles.len() as i64).isqrt().max(1);
    for seat in seats {
        let tile = tiles[&seat.block];
        (seat.x, seat.y) = (seat.x + tile % across * width, seat.y + tile / across * height);
    }
}
