//! What to ask an EVM node, and what each answer proves.
//!
//! Each call may reach another node, which may lag or sit on a fork. So money is captured or
//! released only for a receipt whose block is tied to a final one by parent hashes, and a nonce is
//! judged only by reads that are pinned to a final block.

use serde_json::{Value, json};

use super::{finality, nonce, operation, pricing, receipt, transaction};
use crate::intents::machine::{IntentMachine, NextStage, ask};
use crate::intents::model::json::{number, result};
use crate::intents::model::{
    EvmQuery, IntentProblem, NonceUse, Parsed, RpcCall, RpcResult, hex_quantity,
};

fn header_call(block: impl Into<Value>) -> RpcCall {
    ("eth_getBlockByNumber", json!([block.into(), false]))
}

fn nonce_call(machine: &IntentMachine, block: Value) -> RpcCall {
    match &machine.network.entry_point {
        Some((address, _)) => ("eth_call", json!([operation::get_nonce(machine, address), block])),
        None => ("eth_getTransactionCount", json!([machine.wallet.address, block])),
    }
}

/// The wallet's transactions in the last of these blocks, or its operations in all of them.
fn consumer_call(machine: &IntentMachine, blocks: [i64; 2]) -> RpcCall {
    match &machine.network.entry_point {
        Some((address, _)) => {
            ("eth_getLogs", json!([operation::events_in(machine, address, blocks)]))
        }
        None => ("eth_getBlockByNumber", json!([hex_quantity(blocks[1]), true])),
    }
}

impl EvmQuery {
    pub(crate) fn rpc_call(&self, machine: &IntentMachine) -> RpcCall {
        let (attempt, entry_point) = (machine.attempt(), machine.network.entry_point.as_ref());
        match self {
            Self::FirstNonce | Self::LatestNonce => nonce_call(machine, "latest".into()),
            Self::Gas => ("eth_estimateGas", json!([transaction::message(machine)])),
            Self::Tip => ("eth_maxPriorityFeePerGas", json!([])),
            Self::Price { .. } | Self::PriceOver(_) => ("eth_gasPrice", json!([])),
            Self::Receipt { candidate, bundle: None } if entry_point.is_some() => {
                ("eth_getUserOperationReceipt", json!([attempt.hash(*candidate)]))
            }
            Self::Receipt { candidate, bundle } => {
                let hash = bundle.as_deref().unwrap_or(attempt.hash(*candidate));
                ("eth_getTransactionReceipt", json!([hash]))
            }
            Self::Head(_) | Self::FinalBlock(None) => {
                header_call(if machine.progress.by_depth { "latest" } else { "finalized" })
            }
            Self::Canonical(_) => header_call(hex_quantity(
                attempt.landing.as_ref().map_or(0, |landing| landing.block),
            )),
            Self::Ancestor { hash, .. } => ("eth_getBlockByHash", json!([hash, false])),
            Self::BaseFee | Self::Depth { .. } | Self::RecentBlock => header_call("latest"),
            Self::FinalBlock(Some(height)) => header_call(hex_quantity(height)),
            Self::FinalNonce { hash, .. } | Self::RecentNonce { hash, .. } => {
                nonce_call(machine, json!({ "blockHash": hash }))
            }
            Self::Search { open, used, stride } => {
                let height = nonce::probe_height(*open, *used, *stride);
                nonce_call(machine, hex_quantity(height).into())
            }
            Self::NonceConsumer(height) => consumer_call(machine, [*height; 2]),
            Self::Operations { first, last } => consumer_call(machine, [*first, *last]),
        }
    }

    pub(crate) fn on_answer(
        self,
        machine: &mut IntentMachine,
        answer: RpcResult,
    ) -> Parsed<NextStage> {
        let price = || number(result(answer)?, "gas price");
        match self {
            // `confirmations` was unset while this step was out. The answer is the latest block,
            // which must not be taken for the finalized one, so ask again.
            Self::Head(_) | Self::FinalBlock(None)
                if machine.progress.by_depth
                    && machine.network.settings.confirmations.is_none() =>
            {
                ask(self)
            }
            Self::FirstNonce => {
                let next = nonce::read_next(machine, answer)?;
                machine.wallet.next_nonce.get_or_insert(next);
                Ok(NextStage::Now(machine.restart_stage()))
            }
            Self::Gas => pricing::on_estimate(machine, answer),
            Self::Tip => pricing::on_tip(answer),
            Self::BaseFee => pricing::on_base_fee(answer),
            Self::Price { tip } => Ok(pricing::on_price(machine, price()?, Some(tip))),
            Self::PriceOver(base_fee) => {
                let price = price()?;
                Ok(pricing::on_price(machine, price, base_fee.map(|base| (price - base).max(0))))
            }
            Self::Receipt { candidate, bundle } => {
                on_receipt(machine, candidate, bundle.is_some(), answer)
            }
            Self::Head(verdict) => finality::on_head(machine, verdict, result(answer)?),
            Self::Canonical(verdict) => ask(Self::Head(verdict)),
            Self::Ancestor { verdict, hash, height } => {
                finality::on_ancestor(machine, (verdict, hash, height), answer)
            }
            Self::FinalBlock(asked) => Ok(nonce::on_final_block(machine, asked, answer)),
            Self::FinalNonce { height, hash } => {
                nonce::on_final_nonce(machine, (height, hash), answer)
            }
            Self::Depth { height, hash, next } => {
                let seen = NonceUse { height, hash, next, is_final: false };
                nonce::on_depth(machine, seen, result(answer)?)
            }
            Self::LatestNonce => Ok(nonce::on_latest_nonce(machine, answer)),
            Self::RecentBlock => Ok(nonce::on_recent_block(answer)),
            Self::RecentNonce { height, hash } => {
                Ok(nonce::on_recent_nonce(machine, (height, hash), answer))
            }
            Self::Search { open, used, stride } => {
                nonce::on_probe(machine, [open, used, stride], answer)
            }
            Self::NonceConsumer(last) | Self::Operations { last, .. } => {
                Ok(nonce::on_consumer(machine, last, answer))
            }
        }
    }
}

/// `is_mined` says that a final block is known to hold the candidate.
fn on_receipt(
    machine: &mut IntentMachine,
    candidate: usize,
    is_mined: bool,
    answer: RpcResult,
) -> Parsed<NextStage> {
    match result(answer).and_then(|found| receipt::read(machine, candidate, found)) {
        Ok(Some((landing, verdict))) => {
            machine.on_included(landing);
            ask(EvmQuery::Head(verdict))
        }
        _ if is_mined => Ok(nonce::on_receipt_missing(machine, answer)),
        Ok(None) => try_older_candidate(machine, candidate),
        Err(detail) if machine.attempt().landing.is_some() => Err(detail),
        Err(detail) => {
            machine.set_problem(IntentProblem::NodeFailed, &detail);
            try_older_candidate(machine, candidate)
        }
    }
}

pub(super) fn try_older_candidate(
    machine: &mut IntentMachine,
    candidate: usize,
) -> Parsed<NextStage> {
    if machine.attempt().landing.as_ref().is_some_and(|landing| landing.candidate == candidate) {
        machine.on_receipt_lost();
    }
    match candidate.checked_sub(1) {
        Some(candidate) => ask(EvmQuery::Receipt { candidate, bundle: None }),
        None => nonce::look_up(machine),
    }
}
