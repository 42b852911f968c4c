//! Reads plans from the cells of a CSV file or a worksheet: a list of seats below a header, or a
//! chart in which each cell is a seat.

mod chart;
mod csv;
mod header;
mod list;
mod neighbours;
mod numbers;

use std::borrow::Cow;

pub use header::PlanColumns;
use header::{Header, MAX_TITLE_LINES};

use super::invalid_plan;
use super::parse::{DEFAULT_BLOCK, ParsedPlan};
use crate::Error;

/// Enough for the largest plan, with 20 columns.
pub(super) const MAX_CELLS: usize = 4_000_000;

/// Far more than a name can have.
const MAX_CELL_BYTES: usize = 1024;

/// Cuts a long text short. The mark at its end keeps a list of seats from passing for a shorter one.
pub(super) fn clip(text: &str) -> Cow<'_, str> {
    match (MAX_CELL_BYTES..text.len()).find(|end| text.is_char_boundary(*end)) {
        Some(end) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub(super) struct Cell {
    pub column: usize,
    pub text: Box<str>,
    /// Whether it only repeats the first cell of a merged range.
    pub merged: bool,
}

/// The cells of a line that are not empty, from left to right.
pub(super) struct Line {
    /// Its number in the file, counting from 1.
    pub number: i64,
    pub cells: Vec<Cell>,
}

impl Line {
    fn text(&self, column: usize) -> &str {
        let found = self.cells.binary_search_by_key(&column, |cell| cell.column);
        found.map_or("", |index| &self.cells[index].text)
    }

    fn refuse(&self, problem: impl std::fmt::Display) -> Error {
        invalid_plan(Some(self.number), problem)
    }
}

/// The lines that are not empty.
#[derive(Default)]
pub(super) struct Table {
    pub lines: Vec<Line>,
    cells: usize,
    /// The separator of a CSV file.
    separator: Option<u8>,
}

impl Table {
    /// Adds a cell. They must come line by line, and from left to right.
    pub(super) fn push(
        &mut self,
        number: i64,
        column: usize,
        text: &str,
        merged: bool,
    ) -> Result<(), Error> {
        let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{200b}');
        if text.is_empty() {
            return Ok(());
        }
        self.cells += 1;
        if self.cells > MAX_CELLS {
            return Err(invalid_plan(Some(number), "a table has at most 4000000 cells"));
        }
        let cell = Cell { column, text: clip(text).into(), merged };
        match self.lines.last_mut().filter(|line| line.number == number) {
            Some(line) => line.cells.push(cell),
            None => self.lines.push(Line { number, cells: vec![cell] }),
        }
        Ok(())
    }

    /// `None` if it is neither a list nor a chart. `block` is for seats whose block it does not name.
    pub(super) fn read(
        &self,
        columns: &PlanColumns,
        block: &str,
    ) -> Result<Option<ParsedPlan>, Error> {
        match Header::find(self, columns)? {
            Some(header) => list::read(self, &header, block).map(Some),
            None if columns.is_empty() => chart::read(self, block),
            None => Ok(None),
        }
    }

    /// Says what a table that is neither lacks.
    pub(super) fn refusal(&self, columns: &PlanColumns) -> Error {
        Header::refusal(self, columns)
    }
}

pub(super) fn read_csv(text: &str, columns: &PlanColumns) -> Result<ParsedPlan, Error> {
    let table = csv::read(text, columns)?;
    let mut parsed = table.read(columns, DEFAULT_BLOCK)?.ok_or_else(|| table.refusal(columns))?;
    let spans_lines = |line: &&Line| line.cells.iter().any(|cell| cell.text.contains(['\r', '\n']));
    parsed.warnings.splice(
        0..0,
        table.lines.iter().find(spans_lines).map(|Line { number, .. }| {
            format!("line {number}: a quoted cell spans lines, and no seat is read from inside it")
        }),
    );
    Ok(parsed)
}
