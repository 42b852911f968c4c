//! Infers the depths and columns that a list does not give, from the order of its lines and the
//! seats' numbers. Where the numbers leave a doubt, two seats are not neighbours.

use std::collections::{BTreeMap, BTreeSet};

use super::numbers::split_number;
use crate::ticketing::PlanSeat;
use crate::ticketing::plan::parse::ParsedPlan;

/// A longer jump in the numbers is one empty column, which bounds the work for each seat.
const MAX_KEPT_COLUMNS: i64 = 200;

pub(super) fn infer_positions(parsed: &mut ParsedPlan, has_columns: bool, has_depths: bool) {
    let seats = &mut parsed.seats;
    let mut blocks = BTreeMap::<_, BTreeMap<_, (i64, Vec<usize>)>>::new();
    for (index, seat) in seats.iter_mut().enumerate() {
        let rows = blocks.entry(seat.block.clone()).or_default();
        let next = rows.len() as i64 + 1;
        let (depth, members) = rows.entry(seat.row.clone()).or_insert((next, Vec::new()));
        members.push(index);
        seat.depth = if has_depths { seat.depth } else { *depth };
    }
    if !has_columns {
        for rows in blocks.into_values() {
            assign_columns(seats, rows.into_values().map(|(_, members)| members).collect());
        }
        let warning = "there is no Column, so a row's seats are neighbours in the order listed, \
                       except where their numbers jump";
        parsed.warnings.push(warning.into());
    }
    for seat in seats.iter_mut() {
        let PlanSeat { x, y, .. } =
            PlanSeat::new(seat.name(), &seat.category, seat.depth, seat.column);
        (seat.x, seat.y) = (x, y);
    }
    if !has_depths {
        parsed.warnings.extend(row_order_warning(seats));
    }
}

/// A seat's number and the text before it. A letter after it, as in `12a`, is left out.
fn numbered(seat: &PlanSeat) -> Option<(&str, i64)> {
    split_number(seat.number.trim_end_matches(|letter: char| !letter.is_ascii_digit()))
}

/// The text after a seat's number.
fn suffix(seat: &PlanSeat) -> &str {
    seat.number.rsplit(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default()
}

/// From one listed seat to the next.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// How much the number rises.
    By(i64),
    /// To another series of numbers, as from `L9` to `R1` or from `9L` to `1R`, or between a number
    /// and a word.
    Across,
    /// Both are words.
    Unknown,
}

impl Step {
    fn between(from: &PlanSeat, to: &PlanSeat) -> Self {
        let (ours, theirs) = (suffix(from), suffix(to));
        let one_series = ours.is_empty() || theirs.is_empty() || ours == theirs;
        match (numbered(from), numbered(to)) {
            (Some(from), Some(to)) if from.0 == to.0 && (one_series || from.1 == to.1) => {
                Self::By(to.1 - from.1)
            }
            (None, None) => match (from.number.as_bytes(), to.number.as_bytes()) {
                ([from], [to]) => Self::By(i64::from(*to) - i64::from(*from)),
                _ => Self::Unknown,
            },
            _ => Self::Across,
        }
    }
}

/// Takes the rows of one block, each as the indexes of its seats in the order listed.
fn assign_columns(seats: &mut [PlanSeat], mut rows: Vec<Vec<usize>>) {
    for row in &mut rows {
        // Sorting as text lists seat 10 between seats 1 and 2.
        if row.is_sorted_by_key(|seat| &seats[*seat].number) {
            row.sort_by_key(|seat| numbered(&seats[*seat]));
        }
    }
    let steps_of = |row: &Vec<usize>| -> Vec<_> {
        row.windows(2).map(|pair| Step::between(&seats[pair[0]], &seats[pair[1]])).collect()
    };
    let steps = Vec::from_iter(rows.iter().map(steps_of));
    let count = |size| {
        steps.iter().flatten().filter(|it| [Step::By(size), Step::By(-size)].contains(it)).count()
    };
    let mostly_by_twos = count(2) > count(1);
    let known = BTreeSet::from_iter(
        rows.iter().flatten().filter_map(|seat| Some(numbered(&seats[*seat])?.1)),
    );

    for (row, steps) in rows.iter().zip(steps) {
        let own =
            BTreeSet::from_iter(row.iter().filter_map(|seat| Some(numbered(&seats[*seat])?.1)));
        seats[row[0]].column = 1;
        for (at, pair) in row.windows(2).enumerate() {
            let columns = match (steps[at], numbered(&seats[pair[0]])) {
                _ if are_neighbours(&steps, at, mostly_by_twos) => 1,
                // Seats that other rows have keep their columns, so that the rows stay aligned.
                (Step::By(rise), Some((_, from)))
                    if !mostly_by_twos && rise.abs() <= MAX_KEPT_COLUMNS =>
                {
                    let mut skipped = (1..rise.abs()).map(|offset| from + offset * rise.signum());
                    if skipped.all(|it| known.contains(&it) && !own.contains(&it)) {
                        rise.abs().max(2)
                    } else {
                        2
                    }
                }
                _ => 2,
            };
            seats[pair[1]].column = seats[pair[0]].column + columns;
        }
    }
}

/// Whether the seats at the two ends of a row's step are side by side.
fn are_neighbours(steps: &[Step], at: usize, mostly_by_twos: bool) -> bool {
    let beside = |at: usize| [at.checked_sub(1).and_then(|it| steps.get(it)), steps.get(at + 1)];
    // Where the odd numbers turn into the even ones, this gives whether they are at their lowest.
    // `3 1 2 4` meet at the centre, but `16 18 17 15` are at opposite walls.
    let turn = |at: usize| match (steps[at], beside(at)) {
        (Step::By(rise @ (1 | -1)), [Some(Step::By(before)), _]) if *before == -2 * rise => {
            Some(rise > 0)
        }
        (Step::By(rise @ (1 | -1)), [_, Some(Step::By(after))]) if *after == -2 * rise => {
            Some(rise < 0)
        }
        // In `16 18 19 21` the even side has ended, and the odd one may begin anywhere.
        (Step::By(rise @ (1 | -1)), others)
            if mostly_by_twos && others.contains(&Some(&Step::By(2 * rise))) =>
        {
            Some(false)
        }
        _ => None,
    };
    match steps[at] {
        Step::Unknown | Step::By(0) => true,
        Step::By(1 | -1) => turn(at).unwrap_or(true),
        // It is the next odd or even seat, unless it skips one in a row that has both.
        Step::By(rise @ (2 | -2)) => {
            let mut others = [at.checked_sub(1), Some(at + 1)]
                .into_iter()
                .flatten()
                .filter(|it| *it < steps.len());
            let by_one =
                others.any(|it| matches!(steps[it], Step::By(1 | -1)) && turn(it).is_none());
            !by_one && (mostly_by_twos || beside(at).contains(&Some(&Step::By(rise))))
        }
        Step::By(_) | Step::Across => false,
    }
}

/// Warns of the first row that is listed behind a row with a higher name. Sorting as text lists row
/// 10 between rows 1 and 2, and a drawing may list row C before A.
fn row_order_warning(seats: &[PlanSeat]) -> Option<String> {
    let mut deepest = BTreeMap::<_, (i64, i64)>::new();
    let misplaced = seats.iter().find(|seat| {
        // Base 36 orders both numbered and lettered rows correctly.
        let Ok(row) = i64::from_str_radix(&seat.row, 36) else {
            return false;
        };
        let last = deepest.entry(seat.block.clone()).or_insert((seat.depth, row));
        let falls = seat.depth > last.0 && row < last.1;
        *last = (*last).max((seat.depth, row));
        falls
    })?;
    let (row, block) = (&misplaced.row, &misplaced.block);
    Some(format!(
        "row {row} of block \"{block}\" is listed behind a higher one: add a Depth column if it is not"
    ))
}
