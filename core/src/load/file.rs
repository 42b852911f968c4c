//! What is known of one file after a first reading, and its cells as values.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::Settings;
use super::amount::{self, AmountFault, DecimalMark, WrittenAmount};
use super::date::{self, DateFault, DateOrder, WrittenTime};
use super::findings::{Findings, Place};
use super::header::{AMOUNTS, Column, Header};
use super::table::Row;
use crate::wire::Field;
use crate::{Amount, Metadata};

/// Why a row cannot be loaded.
pub(super) enum Fault {
    Plain(String),
    /// An option would settle these for the whole file, so each is told only once.
    AmbiguousDate(String),
    AmbiguousAmount(String),
    Missing(String),
}

impl From<String> for Fault {
    fn from(text: String) -> Self {
        Self::Plain(text)
    }
}

pub(super) struct File {
    pub index: u32,
    pub header: Header,
    /// Those that fit all of its dates so far.
    orders: Vec<DateOrder>,
    mark: Option<DecimalMark>,
}

impl File {
    pub(super) fn new(index: u32, header: Header, settings: &Settings) -> Self {
        let orders = settings.date_order.map_or(DateOrder::ALL.to_vec(), |order| vec![order]);
        Self { index, header, orders, mark: settings.decimal_mark }
    }

    /// Tells what becomes of the columns that have no meaning here.
    pub(super) fn note_columns(&self, findings: &mut Findings) {
        let (Header { names, others, line, .. }, file) = (&self.header, self.index);
        let quoted =
            Vec::from_iter(others.iter().map(|index| format!("\"{:.64}\"", names[*index])));
        if !quoted.is_empty() {
            findings.note(
                Place { file, line: *line },
                format_args!("kept as metadata: {}", quoted.join(", ")),
            );
        }
        if names.iter().any(String::is_empty) {
            findings.note(Place { file, line: *line }, "a column without a heading is left out");
        }
    }

    /// Learns from a row how the file writes dates and amounts, which any one row may leave open.
    pub(super) fn survey(&mut self, row: Row) {
        let cell = |column| self.header.index(column).map_or("", |index| row.cell(index));
        if self.orders.len() > 1 {
            date::narrow_orders(&mut self.orders, cell(Column::Date));
        }
        self.mark =
            self.mark.or_else(|| AMOUNTS.into_iter().map(cell).find_map(amount::evident_mark));
    }
}

/// A row, read by its file's header.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub file: &'a File,
    pub row: Row<'a>,
}

impl<'a> Cells<'a> {
    pub(super) fn text(self, column: Column) -> &'a str {
        self.file.header.index(column).map_or("", |index| self.row.cell(index))
    }

    /// Names the cell and its value.
    pub(super) fn fault(self, column: Column, problem: impl Display) -> String {
        match (self.file.header.name(column), self.text(column)) {
            (name, "") => format!("{name} is empty"),
            (name, text) => format!("{name} \"{text:.64}\" {problem}"),
        }
    }

    /// Text within the limits of the field that it goes into.
    pub(super) fn optional<T: Field + From<&'a str>>(
        self,
        column: Column,
    ) -> Result<Option<T>, Fault> {
        (!self.text(column).is_empty()).then(|| self.required(column)).transpose()
    }

    pub(super) fn required<T: Field + From<&'a str>>(self, column: Column) -> Result<T, Fault> {
        checked(self.text(column).into()).map_err(|problem| self.fault(column, problem).into())
    }

    /// Refuses an id that a spreadsheet has taken for a number, and rounded.
    pub(super) fn check_unrounded(self, column: Column) -> Result<(), Fault> {
        let is_digits = |text: &str| text.bytes().all(|byte| b"0123456789.,".contains(&byte));
        match self.text(column).split_once("E+") {
            Some((digits, exponent)) if is_digits(digits) && is_digits(exponent) => {
                let problem =
                    "has been rounded by a spreadsheet: open the original with this column as text";
                Err(self.fault(column, problem).into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn amount(self, column: Column) -> Result<Option<WrittenAmount<'a>>, Fault> {
        amount::read(self.text(column), self.file.mark).map_err(|fault| match fault {
            AmountFault::Malformed(problem) => self.fault(column, problem).into(),
            AmountFault::Ambiguous => Fault::AmbiguousAmount(self.fault(
                column,
                "may have decimals or thousands, and no other amount tells: give --decimal-mark . or ,",
            )),
        })
    }

    /// The change to an account, from one signed column or from debit and credit. `None` if they are
    /// empty.
    pub(super) fn change(self, signed: Column) -> Result<Option<WrittenAmount<'a>>, Fault> {
        if self.file.header.has(signed) {
            return self.amount(signed);
        }
        let debit = self
            .amount(Column::Debit)?
            .map(|it| WrittenAmount { amount: negated(it.amount), ..it });
        match (debit, self.amount(Column::Credit)?) {
            (Some(debit), Some(credit)) if debit.amount.signum() * credit.amount.signum() != 0 => {
                Err(Fault::Plain(match self.text(Column::Account) {
                    "" => "it has no account, and is not the sum of the rows above".into(),
                    _ => "it has both a debit and a credit".into(),
                }))
            }
            (debit, credit) => {
                Ok(debit.filter(|it| it.amount.signum() != 0 || credit.is_none()).or(credit))
            }
        }
    }

    /// The currency that the row names, by its column or beside its amount, or nothing.
    pub(super) fn currency(self, unit: &'a str) -> Result<&'a str, Fault> {
        match self.text(Column::Currency) {
            "" => Ok(unit),
            code if amount::may_mean(unit, code) => Ok(code),
            _ => Err(self
                .fault(Column::Currency, format_args!("is not the amount's {unit:.16}"))
                .into()),
        }
    }

    pub(super) fn time(self, settings: &Settings) -> Result<WrittenTime, Fault> {
        let read = |text: &str| date::read(text, &self.file.orders, &settings.zone);
        let written = match (self.text(Column::Date), self.text(Column::Time)) {
            (date, "") => read(date),
            (date, time) => read(&format!("{date} {time}")),
        };
        written.map_err(|fault| match (fault, &self.file.orders[..]) {
            (DateFault::Ambiguous, _) => Fault::AmbiguousDate(self.fault(
                Column::Date,
                "can be read in several ways, and no other date tells: give --date-order dmy, mdy or ymd",
            )),
            (DateFault::Malformed, orders) => {
                let example = match orders {
                    [DateOrder::Dmy] => "31/01/2026",
                    [DateOrder::Mdy] => "01/31/2026",
                    _ => "2026-01-31",
                };
                let time = match self.text(Column::Time) {
                    "" => String::new(),
                    time => format!("with the time \"{time:.64}\" "),
                };
                let problem = format_args!("{time}must be a date such as {example} or {example} 09:00");
                self.fault(Column::Date, problem).into()
            }
        })
    }

    /// The JSON object in the column `metadata`, and each column that has no other meaning.
    pub(super) fn metadata(self) -> Result<Metadata, Fault> {
        let (Header { others, names, .. }, mut pairs) = (&self.file.header, BTreeMap::new());
        match self.text(Column::Metadata) {
            "" => {}
            text => {
                let object: Option<BTreeMap<String, serde_json::Value>> =
                    serde_json::from_str(text).ok();
                let texts = object.and_then(|object| {
                    let texts =
                        object.into_iter().map(|(name, it)| Some((name, it.as_str()?.to_owned())));
                    texts.collect()
                });
                pairs = texts.unwrap_or_else(|| [("metadata".to_owned(), text.to_owned())].into());
            }
        }
        for (name, cell) in others.iter().map(|index| (&names[*index], self.row.cell(*index))) {
            if !cell.is_empty() {
                join(pairs.entry(name.clone()).or_default(), cell);
            }
        }
        checked(pairs.into()).map_err(|problem| format!("its metadata {problem}").into())
    }
}

pub(super) fn checked<T: Field>(value: T) -> Result<T, String> {
    value.check().map(|()| value).map_err(|invalid| invalid.into_parts().1.unwrap_or_default())
}

/// Adds text to what other cells have given, unless it is there already.
pub(super) fn join(joined: &mut String, text: &str) {
    if joined != text && !joined.split("; ").any(|part| part == text) {
        joined.extend([if joined.is_empty() { "" } else { "; " }, text]);
    }
}

pub(super) fn negated(amount: Amount) -> Amount {
    let (digits, scale) = amount.normalized();
    Amount::from_minor(-digits, scale as u8)
}
