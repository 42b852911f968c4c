//! Reads a chart: a grid in which each cell is a seat, and an empty cell is an aisle.
//!
//! A list with unknown headings must never pass for one, so most of a chart's lines must have
//! several seats, and most seats must be numbered on from the one beside them.

use std::collections::{BTreeMap, BTreeSet};

use super::header::{Heading, key};
use super::numbers::{is_error, plain, split_number};
use super::{Line, PlanColumns, Table};
use crate::Error;
use crate::ticketing::plan::parse::ParsedPlan;
use crate::ticketing::plan::tile_blocks;
use crate::ticketing::{DEFAULT_CATEGORY, PlanSeat, SeatName};

const FRONTS: &str = "stage screen field pitch court front 무대 스크린 bühne";
const GANGWAYS: &str = "aisle gangway walkway entrance exit 통로 복도 입구 출입구";
/// Cells that only say that there is a seat, whose number stands at the top of the column.
const MARKS: [&str; 8] = ["x", "o", "s", "●", "○", "■", "□", "✓"];

/// A cell's column and text.
type Text = (usize, String);

struct ChartRow<'a> {
    line: &'a Line,
    name: Option<String>,
    /// Each seat's column and number.
    seats: Vec<Text>,
}

fn is_number(text: &str) -> bool {
    split_number(text).is_some_and(|(prefix, _)| prefix.is_empty())
}

/// The row and the number of a seat such as `A12`, `3-12` or `12C`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix('번').unwrap_or(text);
    let (row, number) = match split_number(text) {
        Some((row, _)) => {
            (row.trim_end_matches(['-', ' ', '_', '/', '.', ':', '열']), &text[row.len()..])
        }
        None => text.split_at_checked(text.len().checked_sub(1)?).filter(|(row, letter)| {
            is_number(row) && letter.chars().all(|it| it.is_ascii_alphabetic())
        })?,
    };
    // A longer word before a space is a label or a caption, such as `Row 1` or `Box 2`.
    let longest = if text.contains(' ') { 2 } else { 3 };
    (1..=longest).contains(&row.chars().count()).then_some((row, number))
}

/// A row's label without the word for a row.
fn row_name(label: &str) -> &str {
    let word = label.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("row "));
    if word { &label[4..] } else { label.trim_end_matches('열') }
}

/// Whether a seat's number follows another's, by one or by two.
fn follows(a: &str, b: &str) -> bool {
    let ordinal =
        |it: &str| it.parse::<i64>().unwrap_or_else(|_| it.bytes().next().unwrap_or(0).into());
    matches!((ordinal(a) - ordinal(b)).abs(), 1 | 2)
}

fn texts(line: &Line) -> Vec<Text> {
    line.cells
        .iter()
        .filter(|cell| !cell.merged)
        .map(|cell| (cell.column, plain(&cell.text)))
        .collect()
}

fn is_one_of(words: &str, line: &Line) -> bool {
    line.cells.iter().any(|cell| words.split(' ').any(|word| word == key(&cell.text)))
}

/// The rows of a chart whose cells name both row and seat. The labels on its edges add nothing.
fn named_rows(table: &Table) -> Vec<ChartRow<'_>> {
    let mut rows = Vec::<ChartRow>::new();
    for line in &table.lines {
        for (column, text) in texts(line) {
            let Some((name, number)) = split_name(&text) else { continue };
            let seat = (column, number.to_owned());
            match rows
                .last_mut()
                .filter(|row| row.line.number == line.number && row.name.as_deref() == Some(name))
            {
                Some(row) => row.seats.push(seat),
                None => rows.push(ChartRow { line, name: Some(name.into()), seats: vec![seat] }),
            }
        }
    }
    rows
}

/// The rows of a chart whose cells are numbers or marks. A row's name is the label on its edge.
fn numbered_rows(table: &Table) -> Result<Vec<ChartRow<'_>>, Error> {
    let (mut rows, mut ruler) = (Vec::new(), BTreeMap::new());
    for line in &table.lines {
        let (mut seats, mut labels): (Vec<_>, Vec<_>) =
            texts(line).into_iter().partition(|(_, it)| is_number(it));
        let is_mark = |(column, text): &Text| {
            ruler.contains_key(column) && MARKS.contains(&&*text.to_lowercase())
        };
        let marks = Vec::from_iter(labels.extract_if(.., |cell| is_mark(cell)));
        if marks.windows(2).any(|pair| !pair[0].1.eq_ignore_ascii_case(&pair[1].1)) {
            return Err(
                line.refuse("the grid has two kinds of mark, so it is not clear which are seats")
            );
        }
        if !marks.is_empty() {
            labels.splice(0..0, seats.drain(..));
            seats.extend(
                marks
                    .iter()
                    .filter_map(|(column, _)| Some((*column, String::clone(ruler.get(column)?)))),
            );
        }
        let is_corner = |text: &str| {
            PlanColumns::new()
                .meaning(text)
                .is_some_and(|it| matches!(it.0, Heading::Row | Heading::Seat))
        };
        let name = labels
            .into_iter()
            .map(|(_, text)| text)
            .find(|it| !is_corner(it) && !GANGWAYS.split(' ').any(|word| word == key(it)));
        if rows.is_empty() && name.is_none() {
            ruler = seats.iter().cloned().collect();
        }
        // A title may have a number beside it, such as a date or a count.
        let is_title = seats.len() == 1
            && name.as_ref().is_some_and(|name| row_name(name).chars().count() > 3);
        if !seats.is_empty() && !is_title {
            rows.push(ChartRow { line, name, seats });
        }
    }
    take_numeric_labels(&mut rows);
    if rows.iter().any(|row| row.name.is_some()) {
        // A line without a label numbers the columns, if it stands above or below the rows.
        let labelled = BTreeSet::from_iter(
            rows.iter().filter(|row| row.name.is_some()).map(|row| row.line.number),
        );
        let between = |row: &&ChartRow| {
            [-1, 1].iter().all(|step| labelled.contains(&(row.line.number + step)))
        };
        if let Some(row) = rows.iter().filter(|row| row.name.is_none()).find(between) {
            return Err(row.line.refuse("this row of the grid has no label, and the others have"));
        }
        rows.retain(|row| row.name.is_some());
    }
    Ok(rows)
}

/// Takes the first column for the rows' names if it counts the lines, and not the seats beside it.
fn take_numeric_labels(rows: &mut [ChartRow]) {
    let Some(edge) = rows.iter().map(|row| row.seats[0].0).min() else { return };
    let mut rows = Vec::from_iter(rows.iter_mut().filter(|row| row.seats[0].0 == edge));
    let apart = |row: &&mut ChartRow| match &row.seats[..] {
        [(_, first), rest @ ..] => {
            rest.iter().any(|(_, it)| it == first)
                || rest.first().is_some_and(|(_, it)| !follows(first, it))
        }
        [] => false,
    };
    let counting =
        rows.windows(2).filter(|pair| follows(&pair[0].seats[0].1, &pair[1].seats[0].1)).count();
    if rows.iter().any(|row| row.name.is_some())
        || 2 * counting < rows.len() - 1
        || !rows.iter().any(apart)
    {
        return;
    }
    let on_both_edges = rows.iter().all(|row| {
        row.seats.len() > 2 && row.seats.last().map(|it| &it.1) == Some(&row.seats[0].1)
    });
    for row in &mut rows {
        row.name = Some(row.seats.remove(0).1);
        row.seats.truncate(row.seats.len() - usize::from(on_both_edges));
    }
}

fn is_chart(table: &Table, rows: &[ChartRow]) -> bool {
    let pairs = || rows.iter().flat_map(|row| row.seats.windows(2));
    let in_order = pairs().filter(|pair| follows(&pair[0].1, &pair[1].1)).count();
    let wide = rows.iter().filter(|row| row.seats.len() > 1).count();
    // Words above each of the first line's cells are the headings of a list.
    let headed = rows.first().is_some_and(|row| {
        let above = table.lines.iter().rfind(|line| line.number < row.line.number).map(texts);
        let words = above
            .iter()
            .flatten()
            .filter(|(_, text)| split_number(text).is_none() && text.chars().count() > 1);
        let columns = BTreeSet::from_iter(words.map(|(column, _)| *column));
        row.line.cells.iter().all(|cell| columns.contains(&cell.column))
    });
    2 * wide > rows.len() && 2 * in_order > pairs().count() && !headed
}

/// The distance between neighbours. It is more than 1 in a chart that leaves space around each seat.
fn pitch(places: impl Iterator<Item = i64>) -> i64 {
    let places = Vec::from_iter(BTreeSet::from_iter(places));
    let spaced = places.len() > 2 && places.windows(2).all(|pair| (pair[1] - pair[0]) % 2 == 0);
    if spaced { 2 } else { 1 }
}

/// `None` if the table is not a chart.
pub(super) fn read(table: &Table, default_block: &str) -> Result<Option<ParsedPlan>, Error> {
    let mut rows = named_rows(table);
    if !is_chart(table, &rows) {
        rows = numbered_rows(table)?;
    }
    rows.retain(|row| !row.seats.is_empty());
    if !is_chart(table, &rows) {
        return Ok(None);
    }
    let mut parsed = ParsedPlan::default();
    parsed.warnings.push(
        "there is no header, so each cell is read as a seat, and an empty one as an aisle".into(),
    );
    let seated = BTreeSet::from_iter(rows.iter().map(|row| row.line.number));
    let (first, last) = (rows[0].line.number, rows[rows.len() - 1].line.number);
    let others = || table.lines.iter().filter(|line| !seated.contains(&line.number));
    let from_below = others().any(|line| line.number > last && is_one_of(FRONTS, line));

    // Captions name blocks only if one stands between the rows. A single one is the title.
    let captions = others().filter(|line| !is_one_of(FRONTS, line) && !is_one_of(GANGWAYS, line));
    let captions =
        captions.filter_map(|line| Some((line.number, <[_; 1]>::try_from(texts(line)).ok()?)));
    let mut captions = BTreeMap::from_iter(captions.map(|(line, [(_, text)])| (line, text)));
    if captions.range(first..last).next().is_none() {
        captions.clear();
    }
    for line in others() {
        let cells = texts(line);
        let numbered = Vec::from_iter(
            cells.iter().filter(|(_, text)| text.contains(|it: char| it.is_ascii_digit())),
        );
        let on_an_edge = line.number > last || !captions.is_empty();
        if numbered.len() < 2 {
            continue;
        }
        if line.number > first && !(on_an_edge && numbered.iter().all(|(_, text)| is_number(text)))
        {
            return Err(line.refuse("this line of the grid is not written like its other rows"));
        }
        parsed
            .warnings
            .push(format!("line {}: it is taken for labels, not for seats", line.number));
    }
    let block_of = |row: &ChartRow| {
        captions.range(..row.line.number).next_back().map_or(default_block, |it| it.1)
    };
    for rows in rows.chunk_by(|a, b| block_of(a) == block_of(b)) {
        add_block(&mut parsed, rows, block_of(&rows[0]), from_below)?;
    }
    parsed.warnings.extend(unread_warning(&rows)?);
    parsed.unify_spellings()?;
    tile_blocks(&mut parsed.seats);
    Ok(Some(parsed))
}

fn add_block(
    parsed: &mut ParsedPlan,
    rows: &[ChartRow],
    block: &str,
    from_below: bool,
) -> Result<(), Error> {
    let columns = || rows.iter().flat_map(|row| &row.seats).map(|(column, _)| *column as i64);
    let (left, across) = (columns().min().unwrap_or(0), pitch(columns()));
    let down = pitch(rows.iter().map(|row| row.line.number));
    let mut rows = Vec::from_iter(rows);
    if from_below {
        rows.reverse();
    }
    for (row, count) in rows.iter().zip(1..) {
        let name = row.name.clone().unwrap_or_else(|| count.to_string());
        let name = row_name(&name);
        let depth = (row.line.number - rows[0].line.number).abs() / down + 1;
        for (column, number) in &row.seats {
            let (name, column) =
                (SeatName::new(block, name, number), (*column as i64 - left) / across + 1);
            parsed.push(row.line.number, PlanSeat::new(name, DEFAULT_CATEGORY, depth, column))?;
        }
    }
    Ok(())
}

/// Warns of the first cell among the seats that is neither a seat nor its row's label.
fn unread_warning(rows: &[ChartRow]) -> Result<Option<String>, Error> {
    let mut first = None;
    for rows in rows.chunk_by(|a, b| a.line.number == b.line.number) {
        let line = rows[0].line;
        let seats =
            BTreeSet::from_iter(rows.iter().flat_map(|row| &row.seats).map(|(column, _)| *column));
        let names = BTreeSet::from_iter(rows.iter().filter_map(|row| row.name.as_ref()));
        for (_, text) in texts(line).into_iter().filter(|(column, _)| !seats.contains(column)) {
            if is_error(&text) {
                return Err(line.refuse(format_args!("a cell has the error {text:.64}")));
            }
            if !names.contains(&text) {
                first.get_or_insert_with(|| {
                    format!("line {}: \"{text:.64}\" is not read as a seat", line.number)
                });
            }
        }
    }
    Ok(first)
}
