//! Amounts on a chain: whole base units of up to 256 bits, or the decimals of an XRPL token.

use std::fmt;

use ethnum::U256;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::value::{DecimalText, with_point};
use crate::wire::{Digest, Field, Invalid, inline_schema};

/// XRPL's tokens reach from 10^-96 to 10^96.
const MAX_DIGITS: usize = 200;

/// An exact amount on a chain, never negative. Equal amounts have the same text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChainQuantity(String);

impl ChainQuantity {
    /// Reads `12.50` or `1E+18`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let written = DecimalText::parse(text)?;
        let fits = written.digits.len() <= MAX_DIGITS && i8::try_from(written.exponent).is_ok();
        if !fits || written.sign.is_some() {
            return None;
        }
        let (digits, decimals) = written.significant();
        let [zeros, scale] = [-decimals, decimals].map(|count| usize::try_from(count).unwrap_or(0));
        Some(Self(with_point(&[digits, &"0".repeat(zeros)].concat(), scale)))
    }

    /// The amount, if it is a whole number that fits in 256 bits.
    pub fn whole(&self) -> Option<U256> {
        self.0.parse().ok()
    }
}

impl From<U256> for ChainQuantity {
    fn from(whole: U256) -> Self {
        Self(whole.to_string())
    }
}

impl From<i64> for ChainQuantity {
    fn from(whole: i64) -> Self {
        Self(whole.to_string())
    }
}

impl fmt::Display for ChainQuantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

inline_schema!(ChainQuantity, { "type": "string", "format": "decimal" });

/// An amount as a caller gives it, in the chain's base units: wei, lamports, drops, or a token's
/// smallest unit. Only an XRPL token can have decimals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChainAmount(Option<ChainQuantity>);

impl ChainAmount {
    pub(crate) fn quantity(&self) -> Result<ChainQuantity, Invalid> {
        self.0.clone().ok_or_else(|| Invalid::new("must be a decimal number, not below zero"))
    }

    pub(crate) fn whole(&self) -> Result<U256, Invalid> {
        let problem = "must be a whole number of base units, below 2^256";
        self.quantity()?.whole().ok_or_else(|| Invalid::new(problem))
    }

    /// A cap on the fee for a unit of gas, or for an XRPL transaction.
    pub(crate) fn fee_cap(&self) -> Result<i64, Invalid> {
        let cap = self.whole().ok().filter(|cap| *cap > 0 && *cap < 1 << 53);
        let problem = || Invalid::new("must be a whole number, 1 to 2^53").within("max_fee");
        cap.map(U256::as_i64).ok_or_else(problem)
    }
}

macro_rules! amount_from {
    ($($source:ty),*) => {$(
        impl From<$source> for ChainAmount {
            fn from(amount: $source) -> Self {
                Self(ChainQuantity::parse(&amount.to_string()))
            }
        }
    )*};
}
amount_from!(i32, u32, i64, u64, i128, u128, U256, &str, String, ChainQuantity);

impl Field for ChainAmount {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        if json.get().bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
            return Ok(json.get().into());
        }
        let problem = "must be a decimal string or an exact integer, not a float";
        Ok(String::read(json).map_err(|_| Invalid::new(problem))?.as_str().into())
    }

    fn check(&self) -> Result<(), Invalid> {
        self.quantity().map(drop)
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(self.0.as_ref().map_or("", |quantity| &quantity.0).as_bytes());
    }
}

inline_schema!(ChainAmount, { "type": "string", "format": "amount" });
