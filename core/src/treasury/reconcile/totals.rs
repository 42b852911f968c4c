//! The running totals of a reconciliation, in 256 bits.

use ethnum::{I256, U256};
use serde::{Deserialize, Serialize};

use crate::intents::json::Parsed;
use crate::treasury::setup::{CoinPlace, TreasuryToken};
use crate::value::serde_as_text;

/// Base units, summed over many addresses.
#[derive(Clone, Copy, Default)]
pub(super) struct WideSum(pub I256);

impl std::fmt::Display for WideSum {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::str::FromStr for WideSum {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

serde_as_text!(WideSum);

/// `units` as a signed number, if it is small enough that sums of such numbers cannot overflow.
pub(super) fn summable(units: U256) -> Parsed<I256> {
    let small = units.leading_zeros() >= 32;
    small.then(|| units.as_i256()).ok_or_else(|| "an amount is 2^224 or more".into())
}

/// The totals for one token at one place, which become one line of the report.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LineTotals {
    pub token: TreasuryToken,
    pub place: CoinPlace,
    pub addresses: i64,
    pub on_chain: WideSum,
    pub ledger: WideSum,
    pub in_flight: WideSum,
}
