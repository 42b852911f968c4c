//! The cells of CSV as spreadsheets save it.

use std::cmp::Reverse;

use csv::ReaderBuilder;

use super::{Header, MAX_TITLE_LINES, PlanColumns, Table};
use crate::Error;
use crate::ticketing::invalid_plan;
use crate::ticketing::plan::parse::LineCounter;

/// Takes the separator that gives the most required headings, or else the most cells.
pub(super) fn read(text: &str, columns: &PlanColumns) -> Result<Table, Error> {
    let separator = b",;\t".iter().min_by_key(|separator| {
        let (start, _) = read_lines(text, **separator, MAX_TITLE_LINES + 1).unwrap_or_default();
        let missing = Header::closest(&start, columns).map(|(missing, _)| missing.len());
        (missing.unwrap_or(usize::MAX), Reverse(start.cells))
    });
    let (table, last) = read_lines(text, *separator.unwrap_or(&b','), usize::MAX)?;
    // The reader treats everything after an unclosed quote as one cell.
    let rest = text[last..].trim_end();
    if rest.contains(['\r', '\n']) && rest.matches('"').count() % 2 == 1 {
        let line = LineCounter::new(text).line_at(last);
        return Err(invalid_plan(Some(line), "a quote is opened and never closed"));
    }
    Ok(table)
}

/// Up to `most` lines, and the byte at which the last one starts.
fn read_lines(text: &str, separator: u8, most: usize) -> Result<(Table, usize), Error> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let (mut table, mut start) = (Table { separator: Some(separator), ..Table::default() }, 0);
    let mut counter = LineCounter::new(text);
    // The reader cannot fail, because the text is valid, is in memory, and may have lines of any
    // length.
    for cells in builder.from_reader(text.as_bytes()).into_records().flatten() {
        if table.lines.len() == most {
            break;
        }
        // The reader's position is the end of the record before.
        let after = cells.position().map_or(0, |position| position.byte() as usize);
        start = text.len()
            - text.get(after..).unwrap_or_default().trim_start_matches(['\r', '\n']).len();
        let number = counter.line_at(start);
        for (column, cell) in cells.iter().enumerate() {
            // The reader leaves the quotes of a cell that has a space before them.
            let quoted = cell
                .strip_prefix(' ')
                .and_then(|it| it.trim().strip_prefix('"')?.strip_suffix('"'));
            table.push(number, column, quoted.unwrap_or(cell), false)?;
        }
    }
    Ok((table, start))
}
