//! Exact decimal amounts. Nothing here rounds.

use std::fmt;
use std::str::FromStr;

use ethnum::I256;

use super::{DecimalText, serde_as_text, with_point};

/// The most decimals a currency can have. With 128 bits this still fits MySQL's `DECIMAL`.
pub(crate) const MAX_DECIMALS: u8 = 24;
const MAX_TEXT: usize = 100;

/// Why a text or a number is not an amount.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AmountError {
    /// It is not written as a finite decimal number.
    #[error("must be a decimal number such as \"12.50\"")]
    NotANumber,
    /// It has more decimals than this many.
    #[error("has more than {0} decimals")]
    TooPrecise(u8),
    /// Its minor units need more than 128 bits.
    #[error("is too large: minor units must fit in 128 bits")]
    TooLarge,
}

/// An amount as a caller gives it, before its currency is known. `1.0` and `1.00` are equal.
///
/// An integer converts to whole units, not cents. For decimals, parse text or use
/// [`Amount::from_minor`].
///
/// ```
/// use holdbook::Amount;
///
/// assert_eq!("19.50".parse(), Ok(Amount::from_minor(1950, 2)));
/// assert_eq!(Amount::from(19), Amount::from_minor(1900, 2));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Amount {
    /// Ends in a zero only when `scale` is 0, so that each value has one spelling.
    digits: i128,
    scale: u32,
}

impl Amount {
    fn new(mut digits: i128, mut scale: u32) -> Self {
        while scale > 0 && digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale - 1);
        }
        Self { digits, scale }
    }

    /// This many minor units, such as cents, of a currency with `scale` decimals.
    pub fn from_minor(minor: i128, scale: u8) -> Self {
        Self::new(minor, scale.into())
    }

    /// The same value in a currency with `scale` decimals.
    pub(crate) fn in_scale(self, scale: u8) -> Result<Money, AmountError> {
        let zeros = u32::from(scale).checked_sub(self.scale);
        let minor = shifted(self.digits, zeros.ok_or(AmountError::TooPrecise(scale))?)?;
        Ok(Money { minor, scale })
    }

    /// Its digits and how many of them are decimals. Equal amounts give equal pairs.
    pub(crate) fn normalized(self) -> (i128, u32) {
        (self.digits, self.scale)
    }

    pub(crate) fn signum(self) -> i128 {
        self.digits.signum()
    }
}

/// `digits` with `zeros` appended. `i128::MIN` is left out, so that every amount can be negated.
fn shifted(digits: i128, zeros: u32) -> Result<i128, AmountError> {
    if digits == 0 {
        return Ok(0);
    }
    let value = 10_i128.checked_pow(zeros).and_then(|factor| digits.checked_mul(factor));
    value.filter(|value| *value != i128::MIN).ok_or(AmountError::TooLarge)
}

/// Reads `-12.50` or `1E-8` as its value and the number of decimals it was written with.
fn parse(text: &str) -> Result<(Amount, u32), AmountError> {
    if text.len() > MAX_TEXT {
        return Err(AmountError::TooLarge);
    }
    let written = DecimalText::parse(text).ok_or(AmountError::NotANumber)?;
    let ((significant, scale), decimals) = (written.significant(), written.decimals);
    let at_least_zero = |count: i64| count.clamp(0, i64::from(u32::MAX)) as u32;
    if significant.is_empty() {
        return Ok((Amount::new(0, 0), at_least_zero(decimals)));
    }
    if scale > i64::from(MAX_DECIMALS) {
        return Err(AmountError::TooPrecise(MAX_DECIMALS));
    }
    let size = significant.parse().map_err(|_| AmountError::TooLarge)?;
    let size = shifted(size, at_least_zero(-scale))?;
    let digits = if written.sign == Some('-') { -size } else { size };
    Ok((Amount::new(digits, at_least_zero(scale)), at_least_zero(decimals)))
}

fn write_decimal(f: &mut fmt::Formatter, minor: impl fmt::Display, scale: usize) -> fmt::Result {
    if scale == 0 {
        return minor.fmt(f);
    }
    f.write_str(&with_point(&minor.to_string(), scale))
}

impl FromStr for Amount {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Ok(parse(text)?.0)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_decimal(f, self.digits, self.scale as usize)
    }
}

macro_rules! amount_from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Amount {
            fn from(whole: $integer) -> Self {
                Self::new(whole.into(), 0)
            }
        }
    )*};
}
amount_from_integers!(i32, u32, i64, u64, i128);

impl From<Money> for Amount {
    fn from(money: Money) -> Self {
        Self::new(money.minor, money.scale.into())
    }
}

impl From<rust_decimal::Decimal> for Amount {
    fn from(decimal: rust_decimal::Decimal) -> Self {
        Self::new(decimal.mantissa(), decimal.scale())
    }
}

/// An amount in a currency: integer minor units and the currency's scale. It prints with all of
/// the currency's decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Money {
    minor: i128,
    scale: u8,
}

impl Money {
    pub(crate) fn zero(scale: u8) -> Self {
        Self { minor: 0, scale }
    }

    /// Another amount in the same currency. `minor` must not be `i128::MIN`.
    pub(crate) fn with_minor(self, minor: i128) -> Self {
        Self { minor, ..self }
    }

    /// The amount in minor units, such as cents.
    pub fn minor(self) -> i128 {
        self.minor
    }

    /// How many decimals the currency has.
    pub fn scale(self) -> u8 {
        self.scale
    }

    /// Whether it is zero.
    pub fn is_zero(self) -> bool {
        self.minor == 0
    }

    /// Whether it is below zero.
    pub fn is_negative(self) -> bool {
        self.minor < 0
    }

    pub(crate) fn abs(self) -> Self {
        Self { minor: self.minor.abs(), ..self }
    }

    pub(crate) fn checked_add(self, other: Self) -> Result<Self, ArithmeticError> {
        match self.minor.checked_add(other.minor) {
            Some(minor) if self.scale == other.scale && minor != i128::MIN => {
                Ok(Self { minor, ..self })
            }
            Some(_) | None => Err(ArithmeticError),
        }
    }

    pub(crate) fn checked_sub(self, other: Self) -> Result<Self, ArithmeticError> {
        self.checked_add(-other)
    }
}

/// Two amounts have no exact sum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a sum of amounts passes 128 bits, or mixes two scales")]
pub(crate) struct ArithmeticError;

impl std::ops::Neg for Money {
    type Output = Self;

    fn neg(self) -> Self {
        Self { minor: -self.minor, ..self }
    }
}

impl FromStr for Money {
    type Err = AmountError;

    /// The scale is the number of decimals in the text.
    fn from_str(text: &str) -> Result<Self, AmountError> {
        let (amount, decimals) = parse(text)?;
        let scale = u8::try_from(decimals).ok().filter(|scale| *scale <= MAX_DECIMALS);
        amount.in_scale(scale.ok_or(AmountError::TooPrecise(MAX_DECIMALS))?)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_decimal(f, self.minor, self.scale.into())
    }
}

serde_as_text!(Money);

/// A sum over many accounts. It has 256 bits, so it is exact where a balance would overflow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Total {
    minor: I256,
    scale: u8,
}

impl Total {
    pub(crate) fn new(minor: I256, scale: u8) -> Self {
        Self { minor, scale }
    }

    /// Whether the sum is zero.
    pub fn is_zero(self) -> bool {
        self.minor == I256::ZERO
    }

    pub(crate) fn is_negative(self) -> bool {
        self.minor.is_negative()
    }

    /// `None` if it needs more than 128 bits.
    pub(crate) fn to_money(self) -> Option<Money> {
        let minor = i128::try_from(self.minor).ok().filter(|minor| *minor != i128::MIN)?;
        Some(Money { minor, scale: self.scale })
    }

    fn minor_at(self, finer_scale: u8) -> I256 {
        self.minor * I256::new(10).pow((finer_scale - self.scale).into())
    }
}

impl std::ops::Add for Total {
    type Output = Self;

    /// Takes the finer of the two scales, since two books may give one currency different ones.
    fn add(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self { minor: self.minor_at(scale).wrapping_add(other.minor_at(scale)), scale }
    }
}

impl std::ops::Sub for Total {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self { minor: self.minor_at(scale).wrapping_sub(other.minor_at(scale)), scale }
    }
}

impl std::ops::AddAssign<Money> for Total {
    fn add_assign(&mut self, money: Money) {
        *self = *self + money.into();
    }
}

impl From<Money> for Total {
    fn from(money: Money) -> Self {
        Self { minor: money.minor.into(), scale: money.scale }
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_decimal(f, self.minor, self.scale.into())
    }
}

impl serde::Serialize for Total {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
