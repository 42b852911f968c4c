//! Reads pretix seating plans. Each zone becomes a block. The format does not say which seats are
//! neighbours, so that is inferred from their coordinates.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::geometry::{Point, assign_positions};
use super::parse::{LineCounter, ParsedPlan};
use super::spelling::narrow;
use super::{DEFAULT_CATEGORY, PlanSeat, SeatName, invalid_plan};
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

/// Reads the part of the file that starts on `line`.
fn parse<'a, T: Deserialize<'a>>(line: i64, part: &'a str) -> Result<T, Error> {
    serde_json::from_str(part).map_err(|error| {
        let (line, message) = (line + error.line() as i64 - 1, error.to_string());
        let cause = message.split(" at line ").next().unwrap_or_default();
        invalid_plan(Some(line), format_args!("this is not a pretix seating plan: {cause:.200}"))
    })
}

pub(super) fn read(text: &str) -> Result<ParsedPlan, Error> {
    let (mut parsed, mut points, mut guids) = (ParsedPlan::default(), Vec::new(), BTreeSet::new());
    let mut lines = LineCounter::new(text);
    for (zone, count) in parse::<Plan>(1, text)?.zones.into_iter().zip(1..) {
        let name = zone.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let block = name.map_or_else(|| format!("Zone {count}"), String::from);
        if name.is_none() && !zone.rows.is_empty() {
            parsed.warnings.push(format!("zone {count} has no name, so its block is \"{block}\""));
        }
        for (row, raw) in
            zone.rows.iter().flat_map(|row| row.seats.iter().map(move |raw| (row, raw.get())))
        {
            let line = lines.line_at(raw.as_ptr().addr() - text.as_ptr().addr());
            let seat: Seat = parse(line, raw)?;
            let point = zone.position.plus(row.position.unwrap_or_default()).plus(seat.position);
            if !point.is_in_range() {
                return Err(invalid_plan(Some(line), "the seat must lie within 10^9 of zero"));
            }
            let category =
                Some(seat.category.trim()).filter(|it| !it.is_empty()).unwrap_or(DEFAULT_CATEGORY);
            let name = SeatName::new(
                &block,
                narrow(row.row_number.trim()),
                narrow(seat.seat_number.trim()),
            );
            parsed.push(line, PlanSeat::new(name, category, 0, 0))?;
            points.push(point);
            guids.insert(seat.seat_guid);
        }
    }
    if let repeats @ 1.. = points.len() - guids.len() {
        let warning =
            format!("{repeats} seat guids are repeated; a seat is known by zone, row and number");
        parsed.warnings.push(warning);
    }
    parsed.unify_spellings()?;
    assign_positions(&mut parsed.seats, &points);
    Ok(parsed)
}
