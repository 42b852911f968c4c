//! The cells of a workbook's sheets, and which of the sheets make the plan.

use std::collections::BTreeMap;
use std::fmt::Display;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::ParseWorkbook;
use super::archive::{Metered, unpack};
use crate::Error;
use crate::ticketing::TicketingError;
use crate::ticketing::map::seat_order;
use crate::ticketing::plan::parse::{DEFAULT_BLOCK, ParsedPlan};
use crate::ticketing::plan::table::{MAX_CELLS, Table, clip};
use crate::ticketing::plan::{MAX_SEATS, SEAT_PITCH, SeatPlan, invalid_plan};
use crate::wire::invalid;

const MAX_SHEETS: usize = 1000;
const MAX_TEXT_BYTES: usize = 64 << 20;

type Workbook = Xlsx<Metered<Vec<u8>>>;

/// What has been read from all the sheets. One short reference can stand for a long text, and one
/// merged range for a million cells.
#[derive(Default)]
struct Tally {
    cells: usize,
    bytes: usize,
}

impl Tally {
    fn add(&mut self, text: &str) -> Result<(), Error> {
        (self.cells, self.bytes) = (self.cells + 1, self.bytes + text.len());
        if self.cells > MAX_CELLS || self.bytes > MAX_TEXT_BYTES {
            let problem = "a workbook has at most 4000000 cells, with 64 MiB of text";
            return Err(invalid_plan(None, problem));
        }
        Ok(())
    }
}

pub(super) fn unreadable(cause: impl Display) -> Error {
    let cause = cause.to_string();
    invalid_plan(None, format_args!("this is not an .xlsx workbook that can be read: {cause:.200}"))
}

fn in_sheet(name: &str, error: Error) -> Error {
    match error.downcast() {
        Some(TicketingError::InvalidPlan { line, problem }) => {
            invalid_plan(*line, format_args!("in sheet \"{name:.64}\", {problem}"))
        }
        _ => error,
    }
}

pub(super) fn read(input: &ParseWorkbook) -> Result<SeatPlan, Error> {
    let (columns, mut tally) = (input.columns.clone().unwrap_or_default(), Tally::default());
    let mut workbook = Xlsx::new(unpack(&input.content.0)?).map_err(unreadable)?;
    if workbook.sheets_metadata().len() > MAX_SHEETS {
        return Err(invalid_plan(None, "a workbook has at most 1000 sheets"));
    }
    let chosen = input.sheets.as_deref().unwrap_or_default();
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = Vec::from_iter(sheets.cloned());
    let all = format!("{:?}", Vec::from_iter(sheets.iter().map(|sheet| &sheet.name)));
    if let Some(name) = chosen.iter().find(|name| sheets.iter().all(|sheet| sheet.name != ***name))
    {
        return Err(invalid(
            "sheets",
            format_args!("has \"{name:.64}\", which is not in {all:.200}"),
        )
        .into());
    }

    let (mut plans, mut skipped, mut refusal) = (Vec::new(), Vec::new(), None);
    for sheet in &sheets {
        let name = &*sheet.name;
        let wanted = match chosen {
            [] => sheet.visible == SheetVisible::Visible,
            _ => chosen.iter().any(|it| **it == *name),
        };
        if !wanted {
            skipped.extend(
                chosen.is_empty().then(|| format!("the hidden sheet \"{name:.64}\" is not read")),
            );
            continue;
        }
        let table =
            read_cells(&mut workbook, name, &mut tally).map_err(|error| in_sheet(name, error))?;
        let block = if chosen.len() > 1 { name } else { DEFAULT_BLOCK };
        match table.read(&columns, block).transpose() {
            Some(parsed) => plans.push((name, parsed.and_then(ParsedPlan::into_checked))),
            None if !chosen.is_empty() => return Err(in_sheet(name, table.refusal(&columns))),
            None if table.lines.is_empty() => {}
            None => {
                skipped.push(format!(
                    "the sheet \"{name:.64}\" is not read: it has no header, and is no grid"
                ));
                refusal.get_or_insert_with(|| in_sheet(name, table.refusal(&columns)));
            }
        }
        // A second sheet may be another block, but just as well last year's plan.
        if let ([], [(first, _), (second, _)]) = (chosen, &plans[..]) {
            return Err(invalid_plan(
                None,
                format_args!(
                    "both \"{first:.64}\" and \"{second:.64}\" have seats: give `sheets` those to read, of {all:.200}"
                ),
            ));
        }
        if plans.iter().flat_map(|(_, plan)| plan).map(|plan| plan.seats.len()).sum::<usize>()
            > MAX_SEATS
        {
            return Err(invalid_plan(None, "a plan has at most 200000 seats"));
        }
    }
    if plans.is_empty() {
        return Err(refusal.unwrap_or_else(|| invalid_plan(None, "the file is empty")));
    }
    let mut plan = join(plans)?;
    plan.warnings.extend(skipped);
    Ok(plan)
}

/// One plan of all the sheets' seats, each sheet drawn below the one before.
fn join(plans: Vec<(&str, Result<SeatPlan, Error>)>) -> Result<SeatPlan, Error> {
    let (mut joined, several) = (SeatPlan::new(Vec::new()), plans.len() > 1);
    for (name, plan) in plans {
        let SeatPlan { mut seats, warnings } = plan.map_err(|error| in_sheet(name, error))?;
        if let Some(bottom) = joined.seats.iter().map(|seat| seat.y).max() {
            let top = seats.iter().map(|seat| seat.y).min().unwrap_or(0);
            seats.iter_mut().for_each(|seat| seat.y += bottom + 4 * SEAT_PITCH - top);
        }
        joined.seats.extend(seats);
        let named =
            |warning| if several { format!("in sheet \"{name:.64}\", {warning}") } else { warning };
        joined.warnings.extend(warnings.into_iter().map(named));
    }
    match seat_order(&joined.seats) {
        Ok(_) => Ok(joined),
        Err(conflict) => {
            Err(invalid_plan(None, format_args!("across the sheets, {}", conflict.problem)))
        }
    }
}

fn read_cells(workbook: &mut Workbook, sheet: &str, tally: &mut Tally) -> Result<Table, Error> {
    let merges = workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)?;
    let (mut reader, mut cells) =
        (workbook.worksheet_cells_reader(sheet).map_err(unreadable)?, BTreeMap::new());
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        if let Some(text) = text_of(cell.get_value()) {
            tally.add(&text)?;
            cells.insert(cell.get_position(), (text, false));
        }
    }
    // A name that is merged down a list belongs to each of those lines. Empty lines stay empty.
    for merge in merges {
        let Some((text, _)) = cells.get(&merge.start).cloned() else { continue };
        for row in merge.start.0.saturating_add(1)..=merge.end.0 {
            tally.add(&text)?;
            if cells.range((row, 0)..=(row, u32::MAX)).next().is_some() {
                cells.insert((row, merge.start.1), (text.clone(), true));
            }
        }
    }
    let mut table = Table::default();
    for ((row, column), (text, merged)) in cells {
        table.push(i64::from(row) + 1, column as usize, &text, merged)?;
    }
    Ok(table)
}

/// A cell as CSV would have it.
fn text_of(value: &DataRef) -> Option<String> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            clip(text).into_owned()
        }
        DataRef::SharedString(text) => clip(text).into_owned(),
        DataRef::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{:04}-{month:02}-{day:02}", year.max(1900))
        }
        DataRef::Error(error) => error.to_string(),
    })
}
