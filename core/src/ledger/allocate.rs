//! Splitting an amount into parts that sum to it exactly.

use std::cmp::Reverse;

use ethnum::I256;

use super::read_scale;
use crate::value::MAX_DECIMALS;
use crate::wire::{Field, invalid, request};
use crate::{Amount, Error, Money};

request! {
    /// Splits an amount in proportion to some weights, into parts that sum to it exactly. Each part
    /// is rounded towards zero. The minor units that are then left go to the parts with the largest
    /// remainders, and on a tie to the first.
    pub struct Allocate {
        /// The amount to split, with at most `scale` decimals.
        amount: Amount,
        /// One for each part, such as `[70, 20, 10]`. None is negative, and not all are zero.
        weights: Vec<Amount>,
        /// How many decimals the currency has, 0 to 24.
        scale: i64,
    }
}

/// See [`Allocate`].
pub fn allocate(input: impl Into<Allocate>) -> Result<Vec<Money>, Error> {
    let input = input.into();
    input.check()?;
    let amount = input.amount.in_scale(read_scale("scale", input.scale)?);
    let amount = amount.map_err(|error| invalid("amount", error))?;
    let decimals = input.weights.iter().map(|weight| weight.normalized().1).max().unwrap_or(0);
    let decimals = decimals.min(MAX_DECIMALS.into()) as u8;
    let weights = input.weights.iter().enumerate().map(|(index, weight)| {
        let field = format!("weights[{index}]");
        match weight.in_scale(decimals).map_err(|error| invalid(&field, error))?.minor() {
            ..0 => Err(invalid(&field, "must not be negative")),
            weight => Ok(weight),
        }
    });
    let weights = weights.collect::<Result<Vec<_>, _>>()?;
    if weights.iter().all(|weight| *weight == 0) {
        return Err(invalid("weights", "must have one that is more than zero").into());
    }
    Ok(split(amount, &weights))
}

/// The parts of [`Allocate`]. No part exceeds its weight, unless the amount exceeds their sum.
pub(super) fn split(amount: Money, weights: &[i128]) -> Vec<Money> {
    let size = I256::from(amount.minor().abs());
    let sum = weights.iter().map(|weight| I256::from(*weight)).sum::<I256>().max(I256::ONE);
    let exact = Vec::from_iter(weights.iter().map(|weight| size * I256::from(*weight)));
    let mut parts = Vec::from_iter(exact.iter().map(|exact| (exact / sum).as_i128()));
    let left = size.as_i128() - parts.iter().sum::<i128>();

    let mut by_remainder = Vec::from_iter(0..parts.len());
    by_remainder.sort_by_key(|index| Reverse(exact[*index] % sum));
    for (index, _) in by_remainder.into_iter().zip(0..left) {
        parts[index] += 1;
    }
    parts.into_iter().map(|part| amount.with_minor(part * amount.minor().signum())).collect()
}
