//! Infers columns and depths from seats' coordinates on a drawing. Rows may be curved, rotated or
//! listed in any order. A step is the distance from one seat of a row to the next.
//!
//! It uses only the operations that IEEE 754 defines exactly, so every platform agrees.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::{MAX_COORDINATE, PlanSeat, SEAT_PITCH};

/// A step longer than this many times its row's median step is an aisle.
const AISLE_RATIO: f64 = 1.4;
/// A row's median step is capped at this many times its block's.
const MAX_ROW_STEP_RATIO: f64 = 1.25;
/// Rows whose distances from the front differ by at most this many median steps are side by side.
const SAME_DEPTH_RATIO: f64 = 0.3;
/// A gap between rows that is wider than this many times the median gap is a gangway.
const GANGWAY_RATIO: f64 = 1.75;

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

/// The seats of a row: each one's index in the plan's list, and its point.
struct DrawnRow(Vec<(usize, Point)>);

impl DrawnRow {
    fn steps(&self) -> impl Iterator<Item = f64> {
        self.0.windows(2).map(|pair| pair[0].1.distance(pair[1].1))
    }

    fn chord(&self) -> Point {
        self.0[0].1.vector_to(self.0[self.0.len() - 1].1)
    }

    /// Sorts the seats from one end of the row to the other. The listed order is kept unless
    /// sorting gives a shorter path through the seats, which it does not in a horseshoe.
    fn sort_end_to_end(&mut self) {
        let furthest = |from: Point| {
            let points = self.0.iter().map(|(_, point)| *point);
            points.max_by(|a, b| from.distance(*a).total_cmp(&from.distance(*b))).unwrap_or(from)
        };
        let end = furthest(self.0[0].1);
        let along = furthest(end).vector_to(end);
        let mut sorted = Self(self.0.clone());
        sorted.0.sort_by(|a, b| a.1.dot(along).total_cmp(&b.1.dot(along)));
        if sorted.steps().sum::<f64>() < self.steps().sum() {
            *self = sorted;
        }
    }
}

/// Sets each seat's `x`, `y`, column and depth from its point.
pub(super) fn assign_positions(seats: &mut [PlanSeat], points: &[Point]) {
    let mut blocks = BTreeMap::<_, BTreeMap<_, DrawnRow>>::new();
    for (index, (seat, point)) in seats.iter().zip(points).enumerate() {
        let rows = blocks.entry(seat.block.clone()).or_default();
        rows.entry(seat.row.clone()).or_insert(DrawnRow(Vec::new())).0.push((index, *point));
    }
    blocks.values_mut().flat_map(BTreeMap::values_mut).for_each(DrawnRow::sort_end_to_end);

    let step =
        median(blocks.values().flat_map(BTreeMap::values).flat_map(DrawnRow::steps)).unwrap_or(1.0);
    for (seat, point) in seats.iter_mut().zip(points) {
        [seat.x, seat.y] = [point.x, point.y]
            .map(|coordinate| round_clamped(coordinate / step * SEAT_PITCH as f64));
    }
    for rows in blocks.into_values() {
        position_block(seats, rows.into_values().collect(), step);
    }
}

fn position_block(seats: &mut [PlanSeat], mut rows: Vec<DrawnRow>, plan_step: f64) {
    let step = median(rows.iter().flat_map(DrawnRow::steps)).unwrap_or(plan_step);
    let Some(longest) = rows.iter().max_by_key(|row| row.0.len()) else {
        return;
    };
    let (chord, centre) = (longest.chord(), longest.0[longest.0.len() / 2].1);
    let length = chord.dot(chord).sqrt() * if (chord.x, chord.y) < (0.0, 0.0) { -1.0 } else { 1.0 };
    let across = match length == 0.0 {
        true => Point { x: 1.0, y: 0.0 },
        false => Point { x: chord.x / length, y: chord.y / length },
    };
    let (back, sideways) =
        (Point { x: -across.y, y: across.x }, |point| centre.vector_to(point).dot(across));

    // Columns are counted outwards from the seat nearest the centre line, so that curved rows align
    // there.
    let mut levels = Vec::new();
    for row in &mut rows {
        if row.chord().dot(across) < 0.0 {
            row.0.reverse();
        }
        let own_step = median(row.steps()).map_or(step, |own| own.min(step * MAX_ROW_STEP_RATIO));
        let mut columns = vec![0];
        for length in row.steps() {
            let skipped = if length > own_step * AISLE_RATIO {
                round_clamped(length / step).max(2)
            } else {
                i64::from(length > 0.0)
            };
            columns.push(columns[columns.len() - 1] + skipped);
        }
        let off_centre = |at: &usize| sideways(row.0[*at].1).abs();
        let middle =
            (0..row.0.len()).min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))).unwrap_or(0);
        let shift = round_clamped(sideways(row.0[middle].1) / step) - columns[middle];
        for ((seat, _), column) in row.0.iter().zip(columns) {
            seats[*seat].column = column + shift;
        }
        levels.push((row.0[middle].1.dot(back), &*row));
    }
    let leftmost = seats_of(&levels).map(|seat| seats[seat].column).min().unwrap_or(0);
    seats_of(&levels).for_each(|seat| seats[seat].column += 1 - leftmost);
    assign_depths(seats, levels, step);
}

fn seats_of<'a>(levels: &'a [(f64, &DrawnRow)]) -> impl Iterator<Item = usize> + 'a {
    levels.iter().flat_map(|(_, row)| &row.0).map(|(seat, _)| *seat)
}

/// Numbers the rows' depths from the front. A drawing does not say where the stage is, so the front
/// is taken to be the end from which the rows' names mostly ascend, or else the top.
fn assign_depths(seats: &mut [PlanSeat], mut levels: Vec<(f64, &DrawnRow)>, step: f64) {
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let name = |row: &DrawnRow| &*seats[row.0[0].0].row;
    let votes =
        levels.windows(2).map(|pair| compare_names(name(pair[0].1), name(pair[1].1)) as i64);
    if votes.sum::<i64>() > 0 {
        levels.reverse();
    }
    let gaps = levels.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs());
    let median_gap = median(gaps.filter(|gap| *gap > step * SAME_DEPTH_RATIO)).unwrap_or(step);

    let (mut depth, mut previous) = (0, None::<f64>);
    let mut occupied = std::collections::BTreeSet::new();
    for (level, row) in levels {
        let columns: Vec<_> = row.0.iter().map(|(seat, _)| seats[*seat].column).collect();
        let gap = previous.replace(level).map(|previous| (level - previous).abs());
        let beside = gap.is_some_and(|gap| gap <= step * SAME_DEPTH_RATIO)
            && !columns.iter().any(|c| occupied.contains(c));
        if !beside {
            depth += 1 + i64::from(gap.is_some_and(|gap| gap > median_gap * GANGWAY_RATIO));
            occupied.clear();
        }
        occupied.extend(columns);
        row.0.iter().for_each(|(seat, _)| seats[*seat].depth = depth);
    }
}

/// `Equal` where the names suggest no order, as with `Z` and `AA`.
fn compare_names(a: &str, b: &str) -> Ordering {
    match (a.parse::<i64>(), b.parse::<i64>()) {
        (Ok(a), Ok(b)) => a.cmp(&b),
        (Err(_), Err(_)) if a.len() == b.len() => a.cmp(b),
        _ => Ordering::Equal,
    }
}
