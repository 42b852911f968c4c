//! Plans in CSV, as spreadsheets save it: one seat a line, under a header that need not come first.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use super::geometry::{Point, place};
use super::{Draft, PlanSeat, SeatMark, SeatName, USUAL_CATEGORY, fault, fault_at, tile};
use crate::Error;

/// How many lines of title may stand above the header.
const MAX_TITLE: usize = 100;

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
    fn of(cell: &str) -> Option<Self> {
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
    // Flexible records from valid text in memory leave the reader nothing to fail on.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    records.filter(|cells| cells.iter().any(|cell| !cell.is_empty())).map(|cells| {
        // The reader's position is the end of the record before.
        let after = cells.position().map_or(0, |position| position.byte() as usize);
        let rest = text.get(after..).unwrap_or_default().trim_start_matches(['\r', '\n']);
        (text.len() - rest.len(), cells)
    })
}

/// The names of the required headings that a line does not have.
fn lacking(cells: &StringRecord) -> impl Iterator<Item = &'static str> {
    let names = ["Block", "Row", "Seat"].into_iter().zip(REQUIRED);
    names
        .filter(|(_, heading)| cells.iter().all(|cell| Heading::of(cell) != Some(*heading)))
        .map(|(name, _)| name)
}

struct Header {
    names: StringRecord,
    places: BTreeMap<Heading, usize>,
}

impl Header {
    fn new(names: StringRecord) -> Result<Self, String> {
        let mut places = BTreeMap::new();
        for (place, name) in names.iter().enumerate() {
            if let Some(earlier) =
                Heading::of(name).and_then(|heading| places.insert(heading, place))
            {
                let earlier = &names[earlier];
                return Err(format!(
                    "\"{earlier}\" and \"{name}\" mean the same, so remove or rename one"
                ));
            }
        }
        Ok(Self { names, places })
    }

    fn has(&self, heading: Heading) -> bool {
        self.places.contains_key(&heading)
    }

    /// A cell as `parse` reads it, if the file has its heading. `kind` says what it must be.
    fn cell<'a, T>(
        &self,
        cells: &'a StringRecord,
        heading: Heading,
        kind: &str,
        parse: fn(&'a str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let read = self.places.get(&heading).map(|place| {
            let (name, cell) = (&self.names[*place], cells.get(*place).unwrap_or_default());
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
        if lacking(cells).count() == 0 {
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
            // Between commas, a quoted "1,234" could as well be thousands.
            let sound: fn(&str) -> Option<f64> =
                if decimal_comma { |cell| coordinate(&cell.replace(',', ".")) } else { coordinate };
            self.cell(cells, heading, kind, sound).map(Option::unwrap_or_default)
        };
        let [block, row, number] =
            REQUIRED.map(|heading| text(heading).map(Option::unwrap_or_default));
        let mut seat = PlanSeat::new(
            SeatName::new(block?, row?, number?),
            text(Heading::Category)?.unwrap_or(USUAL_CATEGORY),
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
    cell.parse().ok().filter(|x| Point { x: *x, y: 0.0 }.is_sound())
}

fn yes_or_no(cell: &str) -> Option<bool> {
    match &*cell.to_ascii_lowercase() {
        "yes" | "y" | "true" | "1" | "x" => Some(true),
        "no" | "n" | "false" | "0" | "" => Some(false),
        _ => None,
    }
}

pub(super) fn read(text: &str) -> Result<Draft, Error> {
    // The separator is the one under which a line has the most headings that are required.
    let tried = b",;\t".iter().flat_map(|delimiter| {
        let lines = lines(text, *delimiter).take(MAX_TITLE + 1);
        lines.map(move |(offset, cells)| (lacking(&cells).count(), offset, *delimiter, cells))
    });
    let best = tried.min_by_key(|(missing, offset, ..)| (*missing, *offset));
    let (missing, start, delimiter, names) =
        best.ok_or_else(|| fault(None, "the file is empty"))?;
    if missing > 0 {
        let missing = lacking(&names).collect::<Vec<_>>().join(", ");
        let problem = format_args!(
            "the CSV header lacks {missing}: headings go between commas, semicolons or tabs"
        );
        return Err(fault_at(text, start, problem));
    }
    let header = Header::new(names).map_err(|problem| fault_at(text, start, problem))?;
    let drawn = header.has(Heading::X) || header.has(Heading::Y);
    let counted = header.has(Heading::Column) || header.has(Heading::Depth);
    if drawn && (counted || !header.has(Heading::X) || !header.has(Heading::Y)) {
        return Err(fault_at(text, start, "give positions either by Column, or by both X and Y"));
    }

    let (mut draft, mut points) = (Draft::new(), Vec::new());
    let (mut first_tall, mut last_tall) = (None, None);
    for (offset, cells) in lines(text, delimiter).skip_while(|(offset, _)| *offset <= start) {
        last_tall = cells.iter().any(|cell| cell.contains(['\r', '\n'])).then_some(offset);
        first_tall = first_tall.or(last_tall);
        let (seat, point) = header
            .seat(&cells, delimiter != b',')
            .map_err(|problem| fault_at(text, offset, problem))?;
        draft.push(text, offset, seat)?;
        points.push(point);
    }
    // The reader takes all that follows an unclosed quote for one cell.
    if let Some(offset) = last_tall.filter(|offset| text[*offset..].matches('"').count() % 2 == 1) {
        return Err(fault_at(text, offset, "a quote is opened and never closed"));
    }
    draft.plan.warnings.extend(first_tall.map(|offset| {
        let line = super::line_at(text, offset);
        format!("line {line}: a quoted cell spans lines, and no seat is read from inside it")
    }));
    let unread = header.names.iter().filter(|name| !name.is_empty() && Heading::of(name).is_none());
    draft
        .plan
        .warnings
        .extend(unread.take(100).map(|name| format!("the column \"{name:.64}\" is not read")));
    draft.plan.warnings.extend(lone_seats(&draft.plan.seats));
    draft.plan.warnings.extend(case_slip(&draft.plan.seats));
    if drawn {
        place(&mut draft.plan.seats, &points);
        return Ok(draft);
    }
    if !header.has(Heading::Column) {
        let warning = "there is no Column, so each row's seats are neighbours in the order listed, with no aisle";
        draft.plan.warnings.push(warning.into());
    }
    count_off(&mut draft.plan.seats, &header);
    if !header.has(Heading::Depth) {
        draft.plan.warnings.extend(rows_out_of_order(&draft.plan.seats));
    }
    tile(&mut draft.plan.seats);
    Ok(draft)
}

/// Takes the order of the lines for the depths and columns that the file does not give.
fn count_off(seats: &mut [PlanSeat], header: &Header) {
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

/// A slip in one cell, such as `stalls` for `Stalls`, makes a block of one seat.
fn lone_seats(seats: &[PlanSeat]) -> Vec<String> {
    let mut sizes = BTreeMap::<_, i64>::new();
    for seat in seats {
        *sizes.entry(seat.block.clone()).or_default() += 1;
    }
    let lone = sizes.into_iter().filter(|(_, size)| *size == 1);
    lone.map(|(block, _)| format!("block \"{block}\" has only one seat: is it misspelt?")).collect()
}

/// `a` for `A` makes another row, and `stalls` for `Stalls` another block.
fn case_slip(seats: &[PlanSeat]) -> Option<String> {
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

/// Sorting by text lists row 10 between rows 1 and 2, and a drawing may list row C before A.
fn rows_out_of_order(seats: &[PlanSeat]) -> Option<String> {
    let mut deepest = BTreeMap::<_, (i64, i64)>::new();
    let stray = seats.iter().find(|seat| {
        // In base 36 both numbers and letters count up as rows do.
        let Ok(row) = i64::from_str_radix(&seat.row, 36) else {
            return false;
        };
        let last = deepest.entry(seat.block.clone()).or_insert((seat.depth, row));
        let falls = seat.depth > last.0 && row < last.1;
        *last = (*last).max((seat.depth, row));
        falls
    })?;
    let (row, block) = (&stray.row, &stray.block);
    Some(format!(
        "row {row} of block \"{block}\" is listed behind a higher one: add a Depth column if it is not"
    ))
}
