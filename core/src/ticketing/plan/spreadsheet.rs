//! Reads plans from CSV as spreadsheets save it: one seat on each line, below a header that may
//! follow some lines of title.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use super::geometry::{Point, assign_positions};
use super::{
    DEFAULT_CATEGORY, ParsedPlan, PlanSeat, SeatMark, SeatName, invalid_plan, invalid_plan_at,
    tile_blocks,
};
use crate::Error;

/// How many lines of title may stand above the header.
const MAX_TITLE_LINES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Block,
    Row,
    Seat,
    Column,
    Depth,
    X,
    Y,
    Category,
    Mark(SeatMark),
}

const REQUIRED: [Heading; 3] = [Heading::Block, Heading::Row, Heading::Seat];

impl Heading {
    fn parse(cell: &str) -> Option<Self> {
        let letters: String = cell.chars().filter(|letter| letter.is_alphanumeric()).collect();
        Some(match &*letters.to_ascii_lowercase() {
            "block" | "section" | "zone" => Self::Block,
            "row" | "rownumber" => Self::Row,
            "seat" | "number" | "seatnumber" | "seatno" => Self::Seat,
            "column" | "col" | "position" => Self::Column,
            "depth" => Self::Depth,
            "x" => Self::X,
            "y" => Self::Y,
            "category" => Self::Category,
            "wheelchair" | "accessible" => Self::Mark(SeatMark::Wheelchair),
            "restrictedview" | "restricted" => Self::Mark(SeatMark::RestrictedView),
            _ => return None,
        })
    }
}

/// The lines that are not empty, each with the byte at which it starts.
fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // The reader cannot fail, because the text is valid, is in memory, and may have lines of any
    // length.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    records.filter(|cells| cells.iter().any(|cell| !cell.is_empty())).map(|cells| {
        // The reader's position is the end of the record before.
        let after = cells.position().map_or(0, |position| position.byte() as usize);
        let rest = text.get(after..).unwrap_or_default().trim_start_matches(['\r', '\n']);
        (text.len() - rest.len(), cells)
    })
}

/// The names of the required headings that a line does not have.
fn missing_headings(cells: &StringRecord) -> impl Iterator<Item = &'static str> {
    let names = ["Block", "Row", "Seat"].into_iter().zip(REQUIRED);
    names
        .filter(|(_, heading)| cells.iter().all(|cell| Heading::parse(cell) != Some(*heading)))
        .map(|(name, _)| name)
}

struct Header {
    names: StringRecord,
    indexes: BTreeMap<Heading, usize>,
}

impl Header {
    fn new(names: StringRecord) -> Result<Self, String> {
        let mut indexes = BTreeMap::new();
        for (index, name) in names.iter().enumerate() {
            if let Some(earlier) =
                Heading::parse(name).and_then(|heading| indexes.insert(heading, index))
            {
                let earlier = &names[earlier];
                return Err(format!(
                    "\"{earlier}\" and \"{name}\" mean the same, so remove or rename one"
                ));
            }
        }
        Ok(Self { names, indexes })
    }

    fn has(&self, heading: Heading) -> bool {
        self.indexes.contains_key(&heading)
    }

    /// Parses the cell under `heading`, or gives `None` if the file has no such heading. `kind`
    /// describes a valid value, for the error message.
    fn cell<'a, T>(
        &self,
        cells: &'a StringRecord,
        heading: Heading,
        kind: &str,
        parse: fn(&'a str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let read = self.indexes.get(&heading).map(|index| {
            let (name, cell) = (&self.names[*index], cells.get(*index).unwrap_or_default());
            parse(cell).ok_or_else(|| format!("{name} must be {kind}, not \"{cell:.64}\""))
        });
        read.transpose()
    }

    /// The seat on a line, with its column, depth and point where the file gives them.
    fn seat(&self, cells: &StringRecord, decimal_comma: bool) -> Result<(PlanSeat, Point), String> {
        if cells.iter().skip(self.names.len()).any(|cell| !cell.is_empty()) {
            return Err(
                "it has more cells than the header; quote a cell that has the separator".into()
            );
        }
        if missing_headings(cells).count() == 0 {
            return Err("it is a second header; a file holds one table".into());
        }
        let text = |heading| {
            self.cell(cells, heading, "filled in", |cell| (!cell.is_empty()).then_some(cell))
        };
        let whole = |heading| {
            self.cell(cells, heading, "a whole number", |cell| {
                cell.strip_suffix(".0").unwrap_or(cell).parse::<i64>().ok()
            })
        };
        let decimal = |heading| {
            let kind = "a number such as 12.5, within 10^9 of zero";
            // A decimal comma is refused in a comma-separated file, where a quoted "1,234" could
            // also mean 1234.
            let parse: fn(&str) -> Option<f64> =
                if decimal_comma { |cell| coordinate(&cell.replace(',', ".")) } else { coordinate };
            self.cell(cells, heading, kind, parse).map(Option::unwrap_or_default)
        };
        let [block, row, number] =
            REQUIRED.map(|heading| text(heading).map(Option::unwrap_or_default));
        let mut seat = PlanSeat::new(
            SeatName::new(block?, row?, number?),
            text(Heading::Category)?.unwrap_or(DEFAULT_CATEGORY),
            whole(Heading::Depth)?.unwrap_or(0),
            whole(Heading::Column)?.unwrap_or(0),
        );
        for mark in [SeatMark::Wheelchair, SeatMark::RestrictedView] {
            if self.cell(cells, Heading::Mark(mark), "yes or no", yes_or_no)? == Some(true) {
                seat.marks.push(mark);
            }
        }
        Ok((seat, Point { x: decimal(Heading::X)?, y: decimal(Heading::Y)? }))
    }
}

fn coordinate(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|x| Point { x: *x, y: 0.0 }.is_in_range())
}

fn yes_or_no(cell: &str) -> Option<bool> {
    match &*cell.to_ascii_lowercase() {
        "yes" | "y" | "true" | "1" | "x" => Some(true),
        "no" | "n" | "false" | "0" | "" => Some(false),
        _ => None,
    }
}

pub(super) fn read(text: &str) -> Result<ParsedPlan, Error> {
    // Choose the delimiter and the header line that match the most required headings.
    let candidates = b",;\t".iter().flat_map(|delimiter| {
        let lines = lines(text, *delimiter).take(MAX_TITLE_LINES + 1);
        lines.map(move |(offset, cells)| {
            (missing_headings(&cells).count(), offset, *delimiter, cells)
        })
    });
    let best = candidates.min_by_key(|(missing, offset, ..)| (*missing, *offset));
    let (missing, start, delimiter, names) =
        best.ok_or_else(|| invalid_plan(None, "the file is empty"))?;
    if missing > 0 {
        let missing = missing_headings(&names).collect::<Vec<_>>().join(", ");
        let problem = format_args!(
            "the CSV header lacks {missing}: headings go between commas, semicolons or tabs"
        );
        return Err(invalid_plan_at(text, start, problem));
    }
    let header = Header::new(names).map_err(|problem| invalid_plan_at(text, start, problem))?;
    let has_points = header.has(Heading::X) || header.has(Heading::Y);
    let has_grid = header.has(Heading::Column) || header.has(Heading::Depth);
    if has_points && (has_grid || !header.has(Heading::X) || !header.has(Heading::Y)) {
        return Err(invalid_plan_at(
            text,
            start,
            "give positions either by Column, or by both X and Y",
        ));
    }

    let (mut parsed, mut points) = (ParsedPlan::new(), Vec::new());
    let (mut first_multiline, mut last_multiline) = (None, None);
    for (offset, cells) in lines(text, delimiter).skip_while(|(offset, _)| *offset <= start) {
        last_multiline = cells.iter().any(|cell| cell.contains(['\r', '\n'])).then_some(offset);
        first_multiline = first_multiline.or(last_multiline);
        let (seat, point) = header
            .seat(&cells, delimiter != b',')
            .map_err(|problem| invalid_plan_at(text, offset, problem))?;
        parsed.push(text, offset, seat)?;
        points.push(point);
    }
    // The reader treats everything after an unclosed quote as one cell.
    if let Some(offset) =
        last_multiline.filter(|offset| text[*offset..].matches('"').count() % 2 == 1)
    {
        return Err(invalid_plan_at(text, offset, "a quote is opened and never closed"));
    }
    parsed.plan.warnings.extend(first_multiline.map(|offset| {
        let line = super::line_at(text, offset);
        format!("line {line}: a quoted cell spans lines, and no seat is read from inside it")
    }));
    let unread =
        header.names.iter().filter(|name| !name.is_empty() && Heading::parse(name).is_none());
    parsed
        .plan
        .warnings
        .extend(unread.take(100).map(|name| format!("the column \"{name:.64}\" is not read")));
    parsed.plan.warnings.extend(single_seat_warnings(&parsed.plan.seats));
    parsed.plan.warnings.extend(case_mismatch_warning(&parsed.plan.seats));
    if has_points {
        assign_positions(&mut parsed.plan.seats, &points);
        return Ok(parsed);
    }
    if !header.has(Heading::Column) {
        let warning = "there is no Column, so each row's seats are neighbours in the order listed, with no aisle";
        parsed.plan.warnings.push(warning.into());
    }
    infer_positions(&mut parsed.plan.seats, &header);
    if !header.has(Heading::Depth) {
        parsed.plan.warnings.extend(row_order_warning(&parsed.plan.seats));
    }
    tile_blocks(&mut parsed.plan.seats);
    Ok(parsed)
}

/// Infers the depths and columns that the file does not give from the order of its lines.
fn infer_positions(seats: &mut [PlanSeat], header: &Header) {
    let mut blocks = BTreeMap::<_, BTreeMap<_, (i64, i64)>>::new();
    for seat in seats {
        let rows = blocks.entry(seat.block.clone()).or_default();
        let next = rows.len() as i64 + 1;
        let (depth, listed) = rows.entry(seat.row.clone()).or_insert((next, 0));
        *listed += 1;
        let depth = if header.has(Heading::Depth) { seat.depth } else { *depth };
        let column = if header.has(Heading::Column) { seat.column } else { *listed };
        let marks = std::mem::take(&mut seat.marks);
        *seat = PlanSeat { marks, ..PlanSeat::new(seat.name(), &seat.category, depth, column) };
    }
}

/// Warns of each block with a single seat, which a typo such as `stalls` for `Stalls` would make.
fn single_seat_warnings(seats: &[PlanSeat]) -> Vec<String> {
    let mut sizes = BTreeMap::<_, i64>::new();
    for seat in seats {
        *sizes.entry(seat.block.clone()).or_default() += 1;
    }
    let lone = sizes.into_iter().filter(|(_, size)| *size == 1);
    lone.map(|(block, _)| format!("block \"{block}\" has only one seat: is it misspelt?")).collect()
}

/// Warns of the first two rows or blocks whose names differ only in case, such as `a` and `A`.
fn case_mismatch_warning(seats: &[PlanSeat]) -> Option<String> {
    let mut spellings = BTreeMap::new();
    seats.iter().find_map(|PlanSeat { block, row, .. }| {
        let names = [format!("block \"{block}\""), format!("row \"{row}\" of block \"{block}\"")];
        names.into_iter().find_map(|name| {
            let first = spellings.entry(name.to_ascii_lowercase()).or_insert_with(|| name.clone());
            (*first != name)
                .then(|| format!("{first} and {name} differ only in case: are they one?"))
        })
    })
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
