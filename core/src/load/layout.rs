//! The rows that a report prints among its data: totals, and remarks such as a footer.

use std::collections::BTreeSet;

use super::account_type;
use super::file::{Cells, Fault};
use super::header::{AMOUNTS, Column, Form, SEPARATORS, simplified, words};
use crate::Amount;

const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grandtotal", "sum"];

const NOT_THE_SUM: &str = "looks like a total, but is not the sum of the rows above";

/// The headings under which a list of accounts has their names, beside their codes.
const NAME_HEADINGS: [&str; 3] = ["name", "accountname", "description"];

pub(super) enum RowKind<'a> {
    Data,
    /// It is an account, though it has this name.
    AccountLikeTotal(&'a str),
    /// It has a word for a sum, which may stand even among the legs of a transaction.
    Total(&'a str),
    /// It is the sum of the rows above it, and may have a name.
    Subtotal(Option<&'a str>),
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
        if header.form == Form::Accounts || matches!(kind, RowKind::Total(_) | RowKind::Subtotal(_))
        {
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
        let (label, is_lone) = (labels.next(), labels.next().is_none());
        if let Some(label) = label.filter(|label| is_lone && is_total(label)) {
            return Ok(RowKind::Total(label));
        }
        if header.form == Form::Accounts
            && let Some(name) = name_with_total(cells)
        {
            return self.account_or_total(cells, name, is_lone);
        }
        if !is_lone {
            return Ok(RowKind::Data);
        }
        Ok(match label {
            Some(label) if has_amount(cells) && names_a_total(label) => {
                if !self.is_sum(cells) {
                    return Err(format!("\"{label:.64}\" {NOT_THE_SUM}: remove it").into());
                }
                RowKind::Subtotal(Some(label))
            }
            None if has_amount(cells) && self.is_sum(cells) => RowKind::Subtotal(None),
            _ => self.remark(cells).map_or(RowKind::Data, RowKind::Remark),
        })
    }

    /// A company may be called `Total Energies`, and a report's total may have a type or a code. But
    /// no report fills in `allow_negative`, so that settles a doubt.
    fn account_or_total<'a>(
        &self,
        cells: Cells<'a>,
        name: &'a str,
        is_lone: bool,
    ) -> Result<RowKind<'a>, Fault> {
        if !has_amount(cells) {
            return Ok(self.remark(cells).map_or(RowKind::AccountLikeTotal(name), RowKind::Remark));
        }
        let is_clear = is_clearly_a_total(name) || cells.text(Column::Account).is_empty();
        let problem = match self.is_sum(cells) {
            true if is_clear => return Ok(RowKind::Subtotal(Some(name))),
            true => Some("may be an account, or the sum of the rows above"),
            false => (is_clear || is_lone && names_a_total(name)).then_some(NOT_THE_SUM),
        };
        match problem.filter(|_| cells.text(Column::AllowNegative).is_empty()) {
            None => Ok(RowKind::AccountLikeTotal(name)),
            Some(problem) => {
                let hint = "remove it, or if it is an account, give it yes or no in a column \
                            allow_negative";
                Err(format!("\"{name:.64}\" {problem}: {hint}").into())
            }
        }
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

fn has_amount(cells: Cells) -> bool {
    AMOUNTS.iter().any(|column| !cells.text(*column).is_empty())
}

/// An account's id or name, if it has a word for a sum.
fn name_with_total<'a>(cells: Cells<'a>) -> Option<&'a str> {
    let header = &cells.file.header;
    let is_name = |index: &usize| NAME_HEADINGS.contains(&&*simplified(&header.names[*index]));
    let others = header.others.iter().copied().filter(is_name);
    let mut names =
        header.index(Column::Account).into_iter().chain(others).map(|it| cells.row.cell(it));
    names.find(|name| words(name).any(is_total_word))
}

fn is_total_word(word: &str) -> bool {
    TOTALS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// Such as `Total for Bank` or `Total Current Assets`, which no company or person is called.
fn is_clearly_a_total(name: &str) -> bool {
    let words = Vec::from_iter(words(name));
    let is_type = |text: &str| account_type::read(text).is_some();
    match &words[..] {
        _ if is_total(name) => true,
        [total, next, ..] if is_total_word(total) && next.eq_ignore_ascii_case("for") => true,
        [total, rest @ ..] | [rest @ .., total] if is_total_word(total) => {
            let is_group = |last: &&str| is_type(last) || last.eq_ignore_ascii_case("accounts");
            rest.last().is_some_and(is_group) || is_type(&rest.concat())
        }
        _ => false,
    }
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
