//! What a load's operator has said, and what its book adds to that.

use chrono::Datelike;
use serde::Deserialize;

use super::amount::DecimalMark;
use super::date::{self, DateOrder, WrittenTime, Zone};
use super::file::{Fault, checked};
use super::job::BookState;
use crate::ledger::{AddCurrency, CurrencyCode};
use crate::wire::{Field, Invalid, invalid};
use crate::{Key, Label, Time};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Settings {
    /// How many files there are.
    pub(super) files: u32,
    /// Begins each key.
    pub(super) prefix: Label,
    /// Each code, with its scale if it is to be added.
    currencies: Vec<(CurrencyCode, Option<i64>)>,
    /// The date of the opening balances that have none.
    as_of: Option<String>,
    pub(super) date_order: Option<DateOrder>,
    pub(super) decimal_mark: Option<DecimalMark>,
    pub(super) zone: Zone,
    /// Stops after the check.
    pub(super) dry_run: bool,
}

impl Settings {
    pub(super) fn added_currencies(&self) -> Vec<AddCurrency> {
        let added = self
            .currencies
            .iter()
            .filter_map(|(code, scale)| Some(AddCurrency::new(code, (*scale)?)));
        added.collect()
    }
}

pub(super) struct Context {
    pub settings: Settings,
    pub as_of: Option<WrittenTime>,
    pub book: BookState,
}

impl Context {
    pub(super) fn new(settings: Settings) -> Result<Self, Invalid> {
        settings.prefix.check().map_err(|invalid| invalid.within("--prefix"))?;
        let orders = settings.date_order.map_or(DateOrder::ALL.to_vec(), |order| vec![order]);
        let as_of = settings.as_of.as_ref().map(|text| date::read(text, &orders, &settings.zone));
        let as_of = as_of
            .transpose()
            .map_err(|_| invalid("--as-of", "must be a date such as 2026-01-31"))?;
        Ok(Self { settings, as_of, book: BookState::default() })
    }

    /// When a balance "as of" this time is posted. It is brought forward from the day before, so that
    /// it is no part of the period that follows. But as of a month's last day it is that month's close.
    pub(super) fn opening_time(&self, as_of: WrittenTime) -> Time {
        const DAY_MS: i64 = 86_400_000;
        let Some(day) = as_of.day else { return as_of.time };
        let history_begins = match day.succ_opt().filter(|next| next.day() == 1) {
            None => as_of.time.millis(),
            // In a zone, the day on which the clocks change is not 24 hours long.
            Some(next) => match date::read(&next.to_string(), &[], &self.settings.zone) {
                Ok(next) if as_of.is_local => next.time.millis(),
                _ => as_of.time.millis() + DAY_MS,
            },
        };
        Time::from_millis(history_begins - 1)
    }

    pub(super) fn key(&self, id: &str) -> Result<Key, Fault> {
        let key = [&self.settings.prefix, "/", id].concat();
        checked(key.into()).map_err(|problem| format!("its id, with the prefix, {problem}").into())
    }

    /// An account's currency: from its column, from beside its balance, or the only one there is.
    pub(super) fn currency(&self, column: &str, unit: &str) -> Option<CurrencyCode> {
        let known = |text: &str| {
            let mut codes = self.book.currencies.iter();
            let exact = codes.clone().find(|code| ***code == *text);
            exact.or_else(|| codes.find(|code| code.eq_ignore_ascii_case(text))).cloned()
        };
        match (column, &self.settings.currencies[..], &self.book.currencies[..]) {
            ("", [(only, _)], _) | ("", [], [only]) => known(unit).or(Some(only.clone())),
            ("", ..) => known(unit),
            (code, ..) => known(code).or(Some(code.into())),
        }
    }
}
