//! Reading a plan from a file's text, and the checks that every reader's result goes through.

use serde_json::value::RawValue;

use super::table::{self, PlanColumns};
use super::{MAX_SEATS, PlanSeat, SeatMark, SeatPlan, invalid_plan, pretix};
use crate::ticketing::map::seat_order;
use crate::wire::{Digest, Field, Invalid, inline_schema, invalid, request};
use crate::{Error, Label};

/// The block of the seats of a file that names none.
pub(super) const DEFAULT_BLOCK: &str = "Main";

/// The whole text of a plan's file.
#[derive(Debug, Clone)]
pub struct PlanText(String);

impl<T: Into<String>> From<T> for PlanText {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl Field for PlanText {
    const LARGE: bool = true;

    fn read(json: &RawValue) -> Result<Self, Invalid> {
        String::read(json).map(Self)
    }

    fn digest(&self, digest: &mut Digest) {
        self.0.digest(digest);
    }
}

inline_schema!(PlanText, { "type": "string" });

request! {
    /// Reads a pretix seating plan, or CSV as a spreadsheet saves it: a list of seats below a header,
    /// or a grid whose cells are the seats.
    pub struct ParsePlan {
        /// The file's text.
        text: PlanText,
    } optional {
        /// Marks every seat of these categories as a wheelchair seat. A pretix plan has no other
        /// way to say so.
        wheelchair_categories: Vec<Label>,
        /// The headings of a list, where they are not the usual ones.
        columns: PlanColumns,
    }
}

/// Runs [`ParsePlan`].
pub fn parse_plan(input: ParsePlan) -> Result<SeatPlan, Error> {
    input.check()?;
    let text = input.text.0.trim_start_matches('\u{feff}');
    if text.starts_with("PK\u{3}\u{4}") {
        let problem = "the file is a workbook, not text: save it as .xlsx, for `read_plan` or `parse_workbook`";
        return Err(invalid_plan(None, problem));
    }
    // A decoder puts U+FFFD in place of bytes that it cannot read, and UTF-16 text is full of NULs.
    if let Some(offset) = text.find(['\u{fffd}', '\0']) {
        let problem = "the file is not UTF-8 text, or not in the `encoding` that was given: \
                       give its own, or save it as .xlsx or \"CSV UTF-8\"";
        return Err(invalid_plan(Some(LineCounter::new(text).line_at(offset)), problem));
    }
    // Text before the JSON, such as a comment, must not have it refused as CSV.
    let json = text.trim_start().starts_with('{') || text.contains("\"seat_guid\":");
    let parsed = match json {
        true => pretix::read(text)?,
        false => table::read_csv(text, &input.columns.unwrap_or_default())?,
    };
    mark_wheelchairs(parsed.into_checked()?, input.wheelchair_categories)
}

pub(super) fn mark_wheelchairs(
    mut plan: SeatPlan,
    categories: Option<Vec<Label>>,
) -> Result<SeatPlan, Error> {
    for category in categories.iter().flatten() {
        if plan.seats.iter().all(|seat| seat.category != *category) {
            let problem = format_args!("has \"{category}\", which no seat has");
            return Err(invalid("wheelchair_categories", problem).into());
        }
        for seat in plan.seats.iter_mut().filter(|seat| seat.category == *category) {
            seat.marks.retain(|mark| *mark != SeatMark::Wheelchair);
            seat.marks.insert(0, SeatMark::Wheelchair);
        }
    }
    plan.check().map_err(|e| e.within("plan"))?;
    Ok(plan)
}

/// A plan that is being parsed, with the line of the file on which each seat starts.
#[derive(Default)]
pub(super) struct ParsedPlan {
    pub seats: Vec<PlanSeat>,
    pub warnings: Vec<String>,
    lines: Vec<i64>,
}

impl ParsedPlan {
    pub(super) fn push(&mut self, line: i64, seat: PlanSeat) -> Result<(), Error> {
        if self.lines.len() == MAX_SEATS {
            return Err(invalid_plan(Some(line), "a plan has at most 200000 seats"));
        }
        seat.check().map_err(|e| invalid_plan(Some(line), Error::from(e.within("seat"))))?;
        self.seats.push(seat);
        self.lines.push(line);
        Ok(())
    }

    /// The plan, unless it is empty, or two of its seats have one name or one position.
    pub(super) fn into_checked(self) -> Result<SeatPlan, Error> {
        let Self { seats, warnings, lines } = self;
        if seats.is_empty() {
            return Err(invalid_plan(None, "the plan has no seats"));
        }
        if let Err(conflict) = seat_order(&seats) {
            let earlier = conflict.earlier.map(|seat| format!(" (see line {})", lines[seat]));
            let problem = conflict.problem + &earlier.unwrap_or_default();
            return Err(invalid_plan(Some(lines[conflict.seat]), problem));
        }
        Ok(SeatPlan { seats, warnings })
    }
}

/// Finds the lines of byte offsets that rise, in one pass. A line ends in LF, CR LF or CR.
pub(super) struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: i64,
}

impl<'a> LineCounter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    /// The line's number, counting from 1.
    pub(super) fn line_at(&mut self, offset: usize) -> i64 {
        let passed = self.text.get(self.offset..offset).unwrap_or_default();
        self.line += (passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count()) as i64;
        self.offset = offset;
        self.line
    }
}
