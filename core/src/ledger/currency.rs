//! Currencies, and converting a caller's amount to a currency's minor units.

use serde::{Deserialize, Serialize};

use super::{LedgerError, PeriodRecord, period_id};
use crate::kernel::{Findings, Limit, Outcome, Record, RecordId, Tx, replayable};
use crate::value::MAX_DECIMALS;
use crate::wire::{Invalid, bounded, check_name, invalid, reply, request, text};
use crate::{Amount, Cursor, Money, Page};

const PREFIX: &str = "currency/";

text! {
    /// Names a currency, such as `KRW`: 1 to 128 bytes.
    CurrencyCode, |text| check_name(text, 128)
}

reply! {
    /// A unit that accounts are kept in.
    pub struct Currency {
        /// Its name in this book.
        pub code: CurrencyCode,
        /// How many decimals its amounts have.
        pub scale: u8,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Currency {
    fn of(CurrencyRecord { code, scale }: CurrencyRecord, replayed: bool) -> Self {
        Self { code, scale, replayed }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CurrencyRecord {
    code: CurrencyCode,
    pub scale: u8,
}

impl Record for CurrencyRecord {
    const KIND: &'static str = "currency";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        currency_id(&self.code)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        if tx.find::<PeriodRecord>(&period_id())?.is_none() {
            findings.add("record", period_id(), "it is missing");
        }
        Ok(())
    }
}

pub(super) fn currency_id(code: &str) -> RecordId {
    RecordId::new(format_args!("{PREFIX}{code}"))
}

replayable!(Currency.code, |tx, code| Ok(Self::of(tx.currency(&code.into())?, true)));

impl Tx<'_> {
    pub(crate) fn currency(&mut self, code: &CurrencyCode) -> Outcome<CurrencyRecord> {
        let unknown = || LedgerError::CurrencyNotFound { currency: code.clone() }.into();
        self.find(&currency_id(code))?.ok_or_else(unknown)
    }
}

pub(crate) fn read_scale(field: &str, decimals: i64) -> Result<u8, Invalid> {
    bounded(field, decimals, 0..=MAX_DECIMALS.into()).map(|scale| scale as u8)
}

/// Call this before reading any account, so that a malformed amount never uses up a key.
pub(crate) fn check_positive(amount: Amount) -> Result<(), Invalid> {
    if amount.signum() > 0 { Ok(()) } else { Err(invalid("amount", "must be more than zero")) }
}

/// Converts the request's `amount` to the scale of `like`, which is in the same currency.
pub(crate) fn in_scale_of(amount: Amount, like: Money) -> Result<Money, Invalid> {
    amount.in_scale(like.scale()).map_err(|error| invalid("amount", error))
}

request! {
    /// Adds a currency. Adding it again with the same scale changes nothing.
    pub struct AddCurrency {
        /// Its name, such as `KRW`, with no space at either end.
        code: CurrencyCode,
        /// How many decimals its amounts have, 0 to 24. It can never change.
        scale: i64,
    }
}

pub(crate) fn add_currency(tx: &mut Tx, input: &AddCurrency) -> Outcome<Currency> {
    let scale = read_scale("scale", input.scale)?;
    let currency = CurrencyRecord { code: input.code.clone(), scale };
    let new = tx.define(("currency", &input.code), input, currency.clone())?;
    // Only a new code is checked. An earlier release accepted such codes, and a host adds its
    // currencies again at each start.
    if new && has_space_at_an_end(&input.code) {
        return Err(invalid("code", "must not be blank, or begin or end with a space").into());
    }
    if new && tx.find::<PeriodRecord>(&period_id())?.is_none() {
        tx.put(PeriodRecord::default());
    }
    Ok(Currency::of(currency, !new))
}

/// Also counts zero-width spaces and byte order marks, which come with pasted text and are not
/// white space in Unicode.
fn has_space_at_an_end(code: &str) -> bool {
    let is_space =
        |letter: char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}');
    code.starts_with(is_space) || code.ends_with(is_space)
}

request! {
    /// The book's currencies, by code.
    pub struct ListCurrencies {} optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn currencies(tx: &mut Tx, input: &ListCurrencies) -> Outcome<Page<Currency>> {
    let limit = Limit::new(input.limit)?;
    let found = tx.range(PREFIX, input.after.as_ref(), limit.probe())?;
    limit.page(tx, found, |_, currency| Ok(Currency::of(currency, false)))
}
