//! The gas limit and the fees of the next candidate.

use super::transaction::{self, MIN_CANCEL_GAS};
use crate::intents::machine::{IntentMachine, NextStage, ask};
use crate::intents::model::json::{number, result};
use crate::intents::model::{EvmQuery, Fees, IntentProblem, Parsed, PoolStatus, Remedy, RpcResult};

/// Far above any block's limit. It keeps a limit that is doubled again and again from overflowing.
const MAX_GAS: i64 = 1 << 52;
/// A tip that is refused without a figure is doubled, and reaches the cap in this many steps.
const DOUBLINGS_TO_CAP: u32 = 10;

/// The first query on the way to a signature.
pub(super) fn first_query(machine: &IntentMachine) -> EvmQuery {
    let attempt = machine.attempt();
    let known = if machine.cancelling() { attempt.cancel_gas } else { transaction::gas(machine) };
    let refused = matches!(attempt.remedy, Some(Remedy::GasAbove(_)));
    // The signer estimates a user operation.
    if machine.network.entry_point.is_none() && (known.is_none() || refused) {
        EvmQuery::Gas
    } else {
        first_quote(machine)
    }
}

fn first_quote(machine: &IntentMachine) -> EvmQuery {
    let attempt = machine.attempt();
    let changes = attempt.remedy == Some(Remedy::OtherType);
    let legacy = attempt.newest_fees().map_or(machine.wallet.legacy, |old| old.legacy != changes);
    if legacy { EvmQuery::PriceOver(None) } else { EvmQuery::Tip }
}

pub(super) fn on_estimate(machine: &mut IntentMachine, answer: RpcResult) -> Parsed<NextStage> {
    let estimate = result(answer).and_then(|gas| number(gas, "gas estimate"));
    // The node may well repeat the estimate that proved too low.
    let doubled = match machine.attempt().remedy {
        Some(Remedy::GasAbove(refused)) => Some(refused.saturating_mul(2).min(MAX_GAS)),
        _ => None,
    };
    let gas = estimate.as_ref().ok().map(|gas| gas + gas / 2).max(doubled);
    match (gas, estimate) {
        _ if machine.cancelling() => {
            machine.progress.attempt.cancel_gas = gas.map(|gas| gas.max(MIN_CANCEL_GAS));
        }
        (None, Err(detail)) => {
            machine.set_problem(IntentProblem::EstimateFailed, &detail);
            return Ok(machine.restart_later());
        }
        _ => machine.progress.attempt.gas = gas,
    }
    ask(first_quote(machine))
}

/// `eth_maxPriorityFeePerGas` is optional, and its absence has no one wording.
pub(super) fn on_tip(answer: RpcResult) -> Parsed<NextStage> {
    let tip = result(answer).and_then(|tip| number(tip, "tip"));
    ask(tip.map_or(EvmQuery::BaseFee, |tip| EvmQuery::Price { tip }))
}

pub(super) fn on_base_fee(answer: RpcResult) -> Parsed<NextStage> {
    let block = Some(result(answer)?).filter(|block| !block.is_null());
    let base_fee = &block.ok_or("the answer has no block")?["baseFeePerGas"];
    ask(EvmQuery::PriceOver(
        (!base_fee.is_null()).then(|| number(base_fee, "base fee")).transpose()?,
    ))
}

/// Without a `tip`, the price is that of a legacy transaction.
pub(super) fn on_price(machine: &mut IntentMachine, price: i64, tip: Option<i64>) -> NextStage {
    let (market, mut offer) = match tip {
        // Where gas is free the wallet may have no coin, whatever tip the node suggests.
        Some(_) if price == 0 => Default::default(),
        // A cap of twice the price outlasts several full blocks. It costs nothing extra, since
        // only the base fee and the tip are paid.
        Some(tip) => (Fees::new(price, tip), Fees::new((2 * price).max(tip), tip)),
        None => [Fees { max: price, tip: price, legacy: true }; 2].into(),
    };
    let extra = (least_tip(machine, market) - offer.tip).max(0);
    (offer.max, offer.tip) = (offer.max + extra, offer.tip + extra);
    machine.sign_or_rebroadcast(market, offer)
}

/// The tip to try for a chain whose minimum is above its own quote.
fn least_tip(machine: &IntentMachine, market: Fees) -> i64 {
    let attempt = machine.attempt();
    match (attempt.remedy, attempt.pool_status, attempt.newest_fees()) {
        (Some(Remedy::MinimumFees(least)), ..) => least.tip,
        (None, Some(PoolStatus::Underpriced), Some(old))
            if market.max <= old.max && market.tip <= old.tip =>
        {
            (2 * old.tip).max(machine.fee_cap() >> DOUBLINGS_TO_CAP)
        }
        _ => 0,
    }
}
