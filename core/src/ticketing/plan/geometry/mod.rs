//! Infers columns and depths from seats' coordinates on a drawing. Rows may be curved, rotated or
//! listed in any order. A step is the distance from one seat of a row to the next.
//!
//! It uses only the operations that IEEE 754 defines exactly, so every platform agrees.

mod row;
mod side;

use std::collections::BTreeMap;

use row::DrawnRow;
use serde::Deserialize;
use side::Side;

use super::{MAX_COORDINATE, PlanSeat, SEAT_PITCH};

/// Seats that are more than this many median steps apart are never together.
const MAX_REACH_RATIO: f64 = 3.0;

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub(super) fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }

    pub(super) fn is_in_range(self) -> bool {
        self.x.abs() <= MAX_COORDINATE as f64 && self.y.abs() <= MAX_COORDINATE as f64
    }

    fn vector_to(self, other: Self) -> Self {
        Self { x: other.x - self.x, y: other.y - self.y }
    }

    fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The vector of length 1 in the same direction, unless this one has no length.
    fn unit(self) -> Option<Self> {
        let length = self.dot(self).sqrt();
        (length > 0.0).then(|| Self { x: self.x / length, y: self.y / length })
    }

    fn distance(self, other: Self) -> f64 {
        self.vector_to(other).dot(self.vector_to(other)).sqrt()
    }
}

/// The lower median of the positive lengths.
fn median(lengths: impl Iterator<Item = f64>) -> Option<f64> {
    let mut lengths: Vec<_> = lengths.filter(|length| *length > 0.0).collect();
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len().saturating_sub(1) / 2).copied()
}

/// Rounds to an integer. The clamp keeps sums from overflowing, and is wide enough that a value
/// which is out of range still fails the plan's check.
fn round_clamped(number: f64) -> i64 {
    (number.round() as i64).clamp(-2 * MAX_COORDINATE, 2 * MAX_COORDINATE)
}

/// Sets each seat's `x`, `y`, column and depth from its point.
pub(super) fn assign_positions(seats: &mut [PlanSeat], points: &[Point]) {
    let mut blocks = BTreeMap::<_, BTreeMap<_, DrawnRow>>::new();
    for (index, (seat, point)) in seats.iter().zip(points).enumerate() {
        let rows = blocks.entry(seat.block.clone()).or_default();
        rows.entry(seat.row.clone()).or_insert(DrawnRow(Vec::new())).0.push((index, *point));
    }
    blocks.values_mut().flat_map(BTreeMap::values_mut).for_each(DrawnRow::sort_end_to_end);

    let plan_step =
        median(blocks.values().flat_map(BTreeMap::values).flat_map(DrawnRow::steps)).unwrap_or(1.0);
    for (seat, point) in seats.iter_mut().zip(points) {
        [seat.x, seat.y] = [point.x, point.y]
            .map(|coordinate| round_clamped(coordinate / plan_step * SEAT_PITCH as f64));
    }
    for rows in blocks.into_values() {
        let step = median(rows.values().flat_map(DrawnRow::steps)).unwrap_or(plan_step);
        let step = step.min(plan_step * MAX_REACH_RATIO);
        let pieces = rows.into_values().flat_map(|row| row.split_at_corners(step));
        position_block(seats, pieces.collect(), step);
    }
}

/// Gives each side of a block its own columns, so that no party is split over two sides.
fn position_block(seats: &mut [PlanSeat], rows: Vec<DrawnRow>, step: f64) {
    let (sides, mut last_column) = (Side::find_all(seats, rows, step), 0);
    for side in &sides {
        side.assign_columns(seats, last_column + 1, step);
        last_column = side.seats().map(|(seat, _)| seats[seat].column).max().unwrap_or(0) + 1;
        side.assign_depths(seats, side.first_depth(seats, &sides[0]), step);
    }
}
