//! The rows that a report prints among its data: totals, and remarks such as a footer.

use std::collections::BTreeSet;

use super::file::{Cells, Fault};
use super::header::{AMOUNTS, Column, Form, SEPARATORS, simplified};
use crate::Amount;

const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grandtotal", "sum"];

pub(super) enum RowKind<'a> {
    Data,
    /// It has a word for a sum, which may stand even among the legs of a transaction.
    Total,
    /// It is the sum of the rows above it.
    Subtotal,
    Remark(&'a str),
}

/// What the rows above have shown.
#[derive(Default)]
pub(super) struct Layout {
    file: u32,
    /// The first line on which a row is set apart from the data above.
    apart_from: u64,
    /// Of the file's amounts so far, in [`units`].
    sum: i128,
    /// What `sum` was wherever the rows of a subtotal may begin, besides the file's start.
    starts: BTreeSet<i128>,
}

impl Layout {
    /// Counts an amount of a row of data.
    pub(super) fn add(&mut self, amount: Amount) {
        self.sum = self.sum.wrapping_add(units(amount));
    }

    pub(super) fn kind_of<'a>(&mut self, cells: Cells<'a>) -> Result<RowKind<'a>, Fault> {
        let header = &cells.file.header;
        if self.file != cells.file.index || self.apart_from == 0 {
            *self = Self { file: cells.file.index, apart_from: u64::MAX, ..Self::default() };
        }
        let kind = self.classify(cells)?;
        self.apart_from = cells.row.line + if matches!(kind, RowKind::Data) { 2 } else { 1 };
        // Any account may begin a group. A history is too long to remember each row of.
        if header.form == Form::Accounts || matches!(kind, RowKind::Total | RowKind::Subtotal) {
            self.starts.insert(self.sum);
        }
        Ok(kind)
    }

    fn classify<'a>(&self, cells: Cells<'a>) -> Result<RowKind<'a>, Fault> {
        let header = &cells.file.header;
        let is_label = |(index, cell): &(usize, &str)| {
            let is_here = |column: &Column| header.index(*column) == Some(*index);
            !cell.is_empty() && !AMOUNTS.iter().chain(&[Column::Currency]).any(is_here)
        };
        let mut labels = cells.row.cells().enumerate().filter(is_label).map(|(_, cell)| cell);
        let (label, None) = (labels.next(), labels.next()) else { return Ok(RowKind::Data) };
        let has_amount = AMOUNTS.iter().any(|column| !cells.text(*column).is_empty());
        Ok(match label {
            Some(label) if is_total(label) => RowKind::Total,
            Some(label) if has_amount && names_a_total(label) => {
                if !self.is_sum(cells) {
                    let hint = "remove it, or fill in another of its cells if it is an account";
                    let problem = "looks like a total, but is not the sum of the rows above";
                    return Err(format!("\"{label:.64}\" {problem}: {hint}").into());
                }
                RowKind::Subtotal
            }
            None if has_amount && self.is_sum(cells) => RowKind::Subtotal,
            _ => self.remark(cells).map_or(RowKind::Data, RowKind::Remark),
        })
    }

    fn is_sum(&self, cells: Cells) -> bool {
        let mut start = self.sum;
        for column in [Column::Balance, Column::Amount, Column::Debit, Column::Credit] {
            let Ok(written) = cells.amount(column) else { return false };
            let size = written.map_or(0, |it| units(it.amount));
            let is_debit = column == Column::Debit;
            start = if is_debit { start.wrapping_add(size) } else { start.wrapping_sub(size) };
        }
        start == 0 || self.starts.contains(&start)
    }

    /// The words of a row that has no others, unless they may be data.
    fn remark<'a>(&self, cells: Cells<'a>) -> Option<&'a str> {
        let (header, row) = (&cells.file.header, cells.row);
        let text = lone_phrase(cells)?;
        let is_first = |column| header.index(column) == Some(0);
        // A whole row, in quotes or with another separator, is one cell too.
        let pairs = text.as_bytes().windows(2);
        let separators = pairs.filter(|it| SEPARATORS.contains(&it[0]) && it != b", ").count();
        let is_row = separators + 1 >= header.names.len().min(3);
        let is_long = text.split_whitespace().count() > 2;
        let is_remark = if AMOUNTS.into_iter().any(is_first) {
            is_long
        } else if is_first(Column::Account)
            || is_first(Column::Reason) && header.form == Form::Journal
        {
            // These may stand alone in a row, and a spreadsheet pads a remark with empty cells.
            row.cells().nth(1).is_none() || is_long && row.line >= self.apart_from
        } else {
            true
        };
        (is_remark && !is_row).then_some(text)
    }
}

/// The first cell, if it has several words and the rest of the row is empty.
pub(super) fn lone_phrase<'a>(cells: Cells<'a>) -> Option<&'a str> {
    let text = cells.row.cell(0);
    let is_phrase = || text.contains(char::is_whitespace) && text.contains(char::is_alphabetic);
    (cells.file.header.names.len() > 1 && !cells.row.is_wider_than(1) && is_phrase())
        .then_some(text)
}

fn is_total(word: &str) -> bool {
    TOTALS.contains(&&*simplified(word))
}

/// Such as `Total for Bank` or `Assets Total`.
fn names_a_total(label: &str) -> bool {
    let mut words = label.split_whitespace();
    words.next().into_iter().chain(words.next_back()).any(is_total)
}

/// In one scale for all. Only the equality of sums is asked, which wrapping keeps.
fn units(amount: Amount) -> i128 {
    let (digits, scale) = amount.normalized();
    digits.wrapping_mul(10_i128.wrapping_pow(38_u32.saturating_sub(scale)))
}
