//! Reads pretix seating plans. Each zone becomes a block. The format does not say which seats are
//! neighbours, so that is inferred from their coordinates.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::geometry::{Point, assign_positions};
use super::{
    DEFAULT_CATEGORY, ParsedPlan, PlanSeat, SeatName, invalid_plan, invalid_plan_at, line_at,
};
use crate::Error;

#[derive(Deserialize)]
struct Plan<'a> {
    #[serde(borrow)]
    zones: Vec<Zone<'a>>,
}

#[derive(Deserialize)]
struct Zone<'a> {
    name: Option<String>,
    position: Point,
    #[serde(borrow)]
    rows: Vec<Row<'a>>,
}

#[derive(Deserialize)]
struct Row<'a> {
    row_number: String,
    position: Option<Point>,
    /// Left unparsed, so that each seat's offset in the file is known for error messages.
    #[serde(borrow)]
    seats: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Seat {
    seat_guid: String,
    seat_number: String,
    position: Point,
    category: String,
}

/// Reads the part of the file that starts at `offset`.
fn parse<'a, T: Deserialize<'a>>(text: &str, offset: usize, part: &'a str) -> Result<T, Error> {
    serde_json::from_str(part).map_err(|error| {
        let (line, message) = (line_at(text, offset) + error.line() as i64 - 1, error.to_string());
        let cause = message.split(" at line ").next().unwrap_or_default();
        invalid_plan(Some(line), format_args!("this is not a pretix seating plan: {cause:.200}"))
    })
}

pub(super) fn read(text: &str) -> Result<ParsedPlan, Error> {
    let (mut parsed, mut points, mut guids) = (ParsedPlan::new(), Vec::new(), BTreeSet::new());
    for (zone, count) in parse::<Plan>(text, 0, text)?.zones.into_iter().zip(1..) {
        let block = zone.name.filter(|name| !name.is_empty()).unwrap_or_else(|| {
            if !zone.rows.is_empty() {
                parsed
                    .plan
                    .warnings
                    .push(format!("zone {count} has no name, so its block is \"Zone {count}\""));
            }
            format!("Zone {count}")
        });
        for (row, raw) in
            zone.rows.iter().flat_map(|row| row.seats.iter().map(move |raw| (row, raw.get())))
        {
            let offset = raw.as_ptr().addr() - text.as_ptr().addr();
            let seat: Seat = parse(text, offset, raw)?;
            let point = zone.position.plus(row.position.unwrap_or_default()).plus(seat.position);
            if !point.is_in_range() {
                return Err(invalid_plan_at(text, offset, "the seat must lie within 10^9 of zero"));
            }
            let category = if seat.category.is_empty() { DEFAULT_CATEGORY } else { &seat.category };
            let name = SeatName::new(&block, &row.row_number, seat.seat_number);
            parsed.push(text, offset, PlanSeat::new(name, category, 0, 0))?;
            points.push(point);
            guids.insert(seat.seat_guid);
        }
    }
    if let repeats @ 1.. = points.len() - guids.len() {
        let warning =
            format!("{repeats} seat guids are repeated; a seat is known by zone, row and number");
        parsed.plan.warnings.push(warning);
    }
    assign_positions(&mut parsed.plan.seats, &points);
    Ok(parsed)
}
