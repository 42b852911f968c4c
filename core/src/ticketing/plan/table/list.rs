//! Reads a list: one seat, or one range of seats, on each line below the header.

use std::collections::{BTreeMap, BTreeSet};

use super::header::{Header, Heading, key};
use super::neighbours::infer_positions;
use super::numbers::{NumberRange, is_date, is_error, is_placeholder, may_be_several, plain};
use super::{Line, Table};
use crate::Error;
use crate::ticketing::plan::geometry::{Point, assign_positions};
use crate::ticketing::plan::parse::ParsedPlan;
use crate::ticketing::plan::tile_blocks;
use crate::ticketing::{DEFAULT_CATEGORY, MAX_SEATS, PlanSeat, SeatMark, SeatName};

const TOTALS: &str = "total totals subtotal grandtotal totalseats sum 합계 총계 소계 summe gesamt";

/// A line, with the names that its blank cells take from the lines above.
struct Entry<'a> {
    line: &'a Line,
    level: &'a str,
    block: &'a str,
    row: String,
    number: String,
    category: &'a str,
    /// Whether it takes its block or its row from above.
    continues: bool,
}

struct List<'a> {
    header: &'a Header<'a>,
    separator: Option<u8>,
    parsed: ParsedPlan,
}

pub(super) fn read(
    table: &Table,
    header: &Header,
    default_block: &str,
) -> Result<ParsedPlan, Error> {
    let has = |heading| header.cell(heading).is_some();
    let has_points = has(Heading::X) || has(Heading::Y);
    let has_grid = has(Heading::Column) || has(Heading::Depth);
    if has_points && (has_grid || !has(Heading::X) || !has(Heading::Y)) {
        return Err(header.line.refuse("give positions either by Column, or by both X and Y"));
    }
    let mut list = List { header, separator: table.separator, parsed: ParsedPlan::default() };
    let mut entries = list.entries(table)?;
    list.fill_categories(&mut entries);
    if !has_points && !has_grid && has_counts(&entries) {
        let problem = "each row has one number, which may be its count of seats: write a range such as 1-20, or add a Column";
        return Err(entries[0].line.refuse(problem));
    }
    let (ranges, levels) = (!has_points && has_ranges(&entries), needs_levels(&entries));
    let mut points = Vec::new();
    for entry in &entries {
        let names = [if levels { entry.level } else { "" }, entry.block];
        let block = names.join(" ");
        let block = Some(block.trim()).filter(|it| !it.is_empty()).unwrap_or(default_block);
        list.add_seats(entry, block, ranges)?;
        points.push(Point {
            x: list.decimal(entry.line, Heading::X)?,
            y: list.decimal(entry.line, Heading::Y)?,
        });
    }

    let mut parsed = list.parsed;
    parsed.unify_spellings()?;
    let unread = header.unread().take(100);
    parsed
        .warnings
        .extend(unread.map(|cell| format!("the column \"{:.64}\" is not read", cell.text)));
    parsed.warnings.extend(single_seat_warnings(&parsed.seats));
    if has_points {
        assign_positions(&mut parsed.seats, &points);
    } else {
        infer_positions(&mut parsed, has(Heading::Column), has(Heading::Depth));
        tile_blocks(&mut parsed.seats);
    }
    Ok(parsed)
}

impl<'a> List<'a> {
    fn entries(&mut self, table: &'a Table) -> Result<Vec<Entry<'a>>, Error> {
        let width = self.header.line.cells.last().map_or(0, |cell| cell.column);
        let mut entries = Vec::<Entry>::new();
        for line in table.lines.iter().filter(|line| line.number > self.header.line.number) {
            if self.separator.is_some() && line.cells.last().is_some_and(|cell| cell.column > width)
            {
                return Err(line.refuse(
                    "it has more cells than the header; quote a cell that has the separator",
                ));
            }
            if self.header.is_repeated_by(line) {
                return Err(line.refuse("it is a second header; a file holds one table"));
            }
            if self.is_total(line) {
                self.parsed.warnings.push(format!("line {}: a total is not read", line.number));
                continue;
            }
            if entries.len() == MAX_SEATS {
                return Err(line.refuse("a plan has at most 200000 seats"));
            }
            entries.push(self.entry(line, &entries)?);
        }
        Ok(entries)
    }

    /// Whether a line starts with a word for a total, or has one as its row or seat. A spreadsheet
    /// calls the subtotal of row A `A Total`.
    fn is_total(&self, line: &Line) -> bool {
        let names = [Heading::Row, Heading::Seat].into_iter().flat_map(|it| self.header.cell(it));
        let last_words = names.filter_map(|cell| line.text(cell.column).rsplit(' ').next());
        let mut words = line.cells.first().map(|cell| &*cell.text).into_iter().chain(last_words);
        words.any(|word| {
            let word = key(word);
            TOTALS.split(' ').any(|total| total == word)
        })
    }

    fn entry(&self, line: &'a Line, above: &[Entry<'a>]) -> Result<Entry<'a>, Error> {
        // A merged cell is saved as its first line and then blanks. But where the lines above both
        // have the name, a blank is a gap, and may be the start of another block or row.
        let name = |heading, inherited: Option<&'a str>| -> Result<&'a str, Error> {
            let Some(cell) = self.header.cell(heading) else { return Ok("") };
            let written = |entry: &Entry<'a>| entry.line.text(cell.column);
            let repeated =
                matches!(above, [.., a, b] if !written(a).is_empty() && written(a) == written(b));
            match (self.text(line, heading)?, inherited) {
                ("", Some(name)) if !repeated => Ok(name),
                ("", _) if heading == Heading::Level => Ok(""),
                ("", _) => Err(line.refuse(format_args!("{} must be filled in", cell.text))),
                (name, _) => Ok(name),
            }
        };
        let last = above.last();
        let level = name(Heading::Level, last.map(|last| last.level))?;
        let last = last.filter(|last| last.level == level);
        let block = name(Heading::Block, last.map(|last| last.block))?;
        let last = last.filter(|last| last.block == block);
        let row = match name(Heading::Row, last.map(|_| ""))? {
            "" => last.map(|last| last.row.clone()).unwrap_or_default(),
            row => plain(row),
        };
        let number = plain(name(Heading::Seat, None)?);
        if is_date(&number) || is_date(&row) {
            return Err(line.refuse(format_args!(
                "row \"{row:.64}\", seat \"{number:.64}\" has a date: a spreadsheet turns 1-20 into one, \
                 so format the column as text and type it again"
            )));
        }
        if is_placeholder(&number) || row.len() > 3 && is_placeholder(&row) {
            return Err(
                line.refuse(format_args!("row \"{row:.64}\", seat \"{number:.64}\" is no seat"))
            );
        }
        let blank = |heading| {
            self.header.cell(heading).is_some_and(|cell| line.text(cell.column).is_empty())
        };
        let continues = blank(Heading::Block) || blank(Heading::Row);
        Ok(Entry {
            line,
            level,
            block,
            row,
            number,
            category: self.text(line, Heading::Category)?,
            continues,
        })
    }

    /// A blank category is `standard`, unless the list leaves out whatever the line above has.
    fn fill_categories(&mut self, entries: &mut [Entry]) {
        let repeats =
            |pair: &[Entry]| !pair[1].category.is_empty() && pair[0].category == pair[1].category;
        let merged = !entries.windows(2).any(|pair| pair[1].continues && repeats(pair));
        let (mut above, mut first_blanks) = (DEFAULT_CATEGORY, BTreeMap::new());
        for entry in entries {
            if entry.category.is_empty() {
                let inherits = merged && entry.continues;
                entry.category = if inherits { above } else { DEFAULT_CATEGORY };
                first_blanks.entry(inherits).or_insert(entry.line.number);
            }
            above = entry.category;
        }
        first_blanks.retain(|_, _| self.header.cell(Heading::Category).is_some());
        self.parsed.warnings.extend(first_blanks.into_iter().map(|(inherits, line)| {
            let taken =
                if inherits { "the one above, as in a merged cell" } else { "\"standard\"" };
            format!("line {line}: a blank category is read as {taken}")
        }));
    }

    fn add_seats(&mut self, entry: &Entry, block: &str, ranges: bool) -> Result<(), Error> {
        let line = entry.line;
        let (depth, column) =
            (self.whole(line, Heading::Depth)?, self.whole(line, Heading::Column)?);
        let mut marks = Vec::new();
        for (heading, mark) in [
            (Heading::Wheelchair, SeatMark::Wheelchair),
            (Heading::RestrictedView, SeatMark::RestrictedView),
        ] {
            marks.extend(self.parse(line, heading, "yes or no", yes_or_no)?.then_some(mark));
        }
        let ranges = NumberRange::parse_list(&entry.number).filter(|_| ranges);
        if ranges.is_none()
            && self.header.cell(Heading::Seat).is_some_and(|cell| key(&cell.text) == "seats")
        {
            return Err(line.refuse(format_args!(
                "\"{:.64}\" may be a count or one seat: write a range such as 1-20, or head the column Seat",
                entry.number
            )));
        }
        if ranges.is_none() && may_be_several(&entry.number) {
            return Err(line.refuse(format_args!(
                "\"{:.64}\" may be several seats: write them like 1-4, 7, 9-12, or give each a line",
                entry.number
            )));
        }
        let is_range = |row| may_be_several(row) || NumberRange::parse_list(row).is_some();
        if ranges.is_some() && is_range(&entry.row) {
            return Err(line.refuse(format_args!(
                "\"{:.64}\" may be several rows: give each row a line, or each seat if it is one row",
                entry.row
            )));
        }
        let single = ranges.is_none().then(|| (entry.number.clone(), 0));
        for (number, offset) in
            NumberRange::seats(ranges.as_deref().unwrap_or_default()).chain(single)
        {
            let name = SeatName::new(block, &entry.row, number);
            let seat = PlanSeat::new(name, entry.category, depth, column.saturating_add(offset));
            self.parsed.push(line.number, PlanSeat { marks: marks.clone(), ..seat })?;
        }
        Ok(())
    }

    fn text(&self, line: &'a Line, heading: Heading) -> Result<&'a str, Error> {
        self.parse(line, heading, "a value", |cell| (!is_error(cell)).then_some(cell))
    }

    fn whole(&self, line: &'a Line, heading: Heading) -> Result<i64, Error> {
        self.parse(line, heading, "a whole number", |cell| plain(cell).parse().ok())
    }

    fn decimal(&self, line: &'a Line, heading: Heading) -> Result<f64, Error> {
        // A decimal comma is refused in a comma-separated file, where a quoted "1,234" could also
        // mean 1234.
        let comma = if self.separator == Some(b',') { "," } else { "." };
        self.parse(line, heading, "a number such as 12.5, within 10^9 of zero", |cell| {
            plain(cell)
                .replace(',', comma)
                .parse()
                .ok()
                .filter(|x| Point { x: *x, y: 0.0 }.is_in_range())
        })
    }

    /// Parses the cell under `heading`, or gives the default if the list has no such heading. `kind`
    /// describes a valid value, for the error message.
    fn parse<T: Default>(
        &self,
        line: &'a Line,
        heading: Heading,
        kind: &str,
        parse: impl Fn(&'a str) -> Option<T>,
    ) -> Result<T, Error> {
        let Some(name) = self.header.cell(heading) else { return Ok(T::default()) };
        let cell = line.text(name.column);
        parse(cell).ok_or_else(|| {
            line.refuse(format_args!("{:.64} must be {kind}, not \"{cell:.64}\"", name.text))
        })
    }
}

fn yes_or_no(cell: &str) -> Option<bool> {
    match &*key(&plain(cell)) {
        "yes" | "y" | "true" | "1" | "x" | "✓" | "예" | "ja" => Some(true),
        "no" | "n" | "false" | "0" | "" | "-" | "아니오" | "아니요" | "nein" => Some(false),
        _ => None,
    }
}

/// Whether cells such as `1-20` are ranges. They are names if most share their start with another of
/// their row, as the seats `1-1` and `1-2` do.
fn has_ranges(entries: &[Entry]) -> bool {
    let mut starts = BTreeMap::<_, usize>::new();
    for entry in entries {
        if let Some(ranges) = NumberRange::parse_list(&entry.number) {
            *starts.entry((entry.level, entry.block, &entry.row, ranges[0].first)).or_default() +=
                1;
        }
    }
    2 * starts.values().filter(|count| **count > 1).sum::<usize>() <= starts.values().sum()
}

/// Whether a block has several rows, and no row has more than one number, nor a seat 1.
fn has_counts(entries: &[Entry]) -> bool {
    let blocks = BTreeSet::from_iter(entries.iter().map(|entry| (entry.level, entry.block)));
    let rows = BTreeSet::from_iter(entries.iter().map(|it| (it.level, it.block, &it.row)));
    let may_count = |entry: &Entry| entry.number.parse().is_ok_and(|count: u32| count > 1);
    blocks.len() < rows.len() && rows.len() == entries.len() && entries.iter().all(may_count)
}

/// Whether a block's name alone would stand for blocks on two levels.
fn needs_levels(entries: &[Entry]) -> bool {
    let blocks = BTreeSet::from_iter(entries.iter().map(|entry| entry.block));
    BTreeSet::from_iter(entries.iter().map(|entry| (entry.level, entry.block))).len() > blocks.len()
}

/// Warns of each block with a single seat, which a typo such as `Stals` for `Stalls` would make.
fn single_seat_warnings(seats: &[PlanSeat]) -> Vec<String> {
    let mut sizes = BTreeMap::<_, i64>::new();
    for seat in seats {
        *sizes.entry(seat.block.clone()).or_default() += 1;
    }
    let lone = sizes.into_iter().filter(|(_, size)| *size == 1);
    lone.map(|(block, _)| format!("block \"{block}\" has only one seat: is it misspelt?")).collect()
}
