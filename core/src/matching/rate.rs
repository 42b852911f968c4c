//! Exact rates, and the one place where matching rounds.

use ethnum::I256;
use serde::{Deserialize, Serialize};

use crate::wire::{Invalid, invalid};
use crate::{Amount, Money};

/// Converts an amount at the smallest scale that holds it exactly.
pub(super) fn exact_money(field: &str, amount: Amount) -> Result<Money, Invalid> {
    amount.to_string().parse().map_err(|error| invalid(field, error))
}

/// Converts an amount to `scale` decimals, and refuses a negative one.
pub(super) fn non_negative(field: &str, amount: Amount, scale: u8) -> Result<Money, Invalid> {
    if amount.signum() < 0 {
        return Err(invalid(field, "must not be below zero"));
    }
    amount.in_scale(scale).map_err(|error| invalid(field, error))
}

fn pow10(power: u8) -> I256 {
    I256::new(10).pow(power.into())
}

/// Reads a dust rate, which is a fraction from 0 up to but not including 1.
pub(super) fn dust_rate(given: Amount) -> Result<Money, Invalid> {
    let rate = exact_money("dust_rate", given)?;
    if rate.is_negative() || I256::new(rate.minor()) >= pow10(rate.scale()) {
        return Err(invalid("dust_rate", "must be at least 0 and less than 1"));
    }
    Ok(rate)
}

/// Whether `part <= whole × rate`, with no rounding. Each side is below 2^127 × 10^24, so it fits
/// in 256 bits.
pub(super) fn is_within_fraction(part: Money, whole: Money, rate: Money) -> bool {
    I256::new(part.minor()) * pow10(rate.scale())
        <= I256::new(whole.minor()) * I256::new(rate.minor())
}

/// The price of one unit of what a buyer gets, in the market's currency. It is more than zero.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Rate(Money);

impl Rate {
    pub(super) fn new(field: &str, given: Amount) -> Result<Self, Invalid> {
        if given.signum() <= 0 {
            return Err(invalid(field, "must be more than zero"));
        }
        exact_money(field, given).map(Self)
    }

    /// The rate of `seller`, which is given if its currency is not the market's, and otherwise 1.
    pub(super) fn of(
        seller: &str,
        (field, given): (&str, Option<Self>),
        in_markets_currency: bool,
    ) -> Result<Self, Invalid> {
        match (given, in_markets_currency) {
            (Some(rate), false) => Ok(rate),
            (None, true) => Self::new(field, 1.into()),
            (Some(_), true) => Err(invalid(
                field,
                format_args!("cannot be given for {seller} in the market's currency"),
            )),
            (None, false) => {
                Err(invalid(field, format_args!("is required for {seller} in another currency")))
            }
        }
    }

    pub(super) fn value(self) -> Money {
        self.0
    }

    /// The numerator and denominator that convert the market's minor units to the escrow's. Their
    /// common power of ten is cancelled, so multiplying by the numerator overflows only if the
    /// final quotient would exceed 128 bits.
    fn fraction(self, market_scale: u8, escrow_scale: u8) -> (I256, I256) {
        let finer = self.0.scale() + escrow_scale;
        let common = finer.min(market_scale);
        (pow10(finer - common), I256::new(self.0.minor()) * pow10(market_scale - common))
    }

    /// Converts `amount` to the escrow's currency, rounding down to `scale` decimals, so that the
    /// shares of an offer's legs never add up to more than its escrow. `None` if it exceeds 128
    /// bits.
    pub(super) fn convert(self, amount: Money, scale: u8) -> Option<Money> {
        let (numerator, denominator) = self.fraction(amount.scale(), scale);
        let minor = I256::new(amount.minor()).checked_mul(numerator)?.checked_div(denominator)?;
        Some(Money::zero(scale).with_minor(minor.try_into().ok()?))
    }

    /// The smallest amount that converts to more than zero. `None` if it exceeds 128 bits.
    pub(super) fn min_convertible(self, market_scale: u8, escrow_scale: u8) -> Option<Money> {
        let (numerator, denominator) = self.fraction(market_scale, escrow_scale);
        let minor = (denominator + numerator - I256::ONE) / numerator;
        Some(Money::zero(market_scale).with_minor(minor.try_into().ok()?))
    }
}
