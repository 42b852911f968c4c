//! What to ask an EVM node, and what each answer proves.
//!
//! Each call may reach another node, which may lag or sit on a fork. So money is captured or
//! released only for a receipt whose block is tied to a final one by parent hashes, and a nonce is
//! judged only by reads that are pinned to a final block.

use serde_json::{Value, json};

use super::{operation, receipt, transaction};
use crate::intents::machine::{IntentMachine, NextStage, ask};
use crate::intents::model::json::{self, hex_eq, list, number, read_hash, result, text};
use crate::intents::model::{
    EvmQuery, Fees, IntentProblem, IntentStage, Parsed, ReviewReason, RpcCall, RpcResult, Verdict,
    hex_quantity,
};

fn probe_height(open: i64, used: i64, stride: i64) -> i64 {
    (used - stride).max(open.midpoint(used))
}

fn header_call(block: impl Into<Value>) -> RpcCall {
    ("eth_getBlockByNumber", json!([block.into(), false]))
}

fn nonce_call(machine: &IntentMachine, block: Value) -> RpcCall {
    match &machine.network.entry_point {
        Some((address, _)) => ("eth_call", json!([operation::get_nonce(machine, address), block])),
        None => ("eth_getTransactionCount", json!([machine.wallet.address, block])),
    }
}

fn read_nonce(machine: &IntentMachine, answer: RpcResult) -> Parsed<i64> {
    match machine.network.entry_point {
        Some(_) => operation::sequence(result(answer)?),
        None => number(result(answer)?, "transaction count"),
    }
}

impl EvmQuery {
    pub(crate) fn rpc_call(&self, machine: &IntentMachine) -> RpcCall {
        let (attempt, entry_point) = (machine.attempt(), machine.network.entry_point.as_ref());
        match self {
            Self::FirstNonce | Self::LatestNonce => nonce_call(machine, "latest".into()),
            Self::Gas => ("eth_estimateGas", json!([transaction::message(machine)])),
            Self::Tip => ("eth_maxPriorityFeePerGas", json!([])),
            Self::Price { .. } => ("eth_gasPrice", json!([])),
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
            Self::Ancestor { hash, .. } | Self::Depth { ancestor: Some(hash), .. } => {
                ("eth_getBlockByHash", json!([hash, false]))
            }
            Self::Depth { ancestor: None, .. } => header_call("latest"),
            Self::FinalBlock(Some(height)) => header_call(hex_quantity(height)),
            Self::FinalNonce { hash, .. } => nonce_call(machine, json!({ "blockHash": hash })),
            Self::Search { open, used, stride } => {
                nonce_call(machine, hex_quantity(probe_height(*open, *used, *stride)).into())
            }
            Self::NonceConsumer(height) => match entry_point {
                Some((address, _)) => {
                    ("eth_getLogs", json!([operation::events_in(machine, address, *height)]))
                }
                None => ("eth_getBlockByNumber", json!([hex_quantity(height), true])),
            },
        }
    }

    pub(crate) fn on_answer(
        self,
        machine: &mut IntentMachine,
        answer: RpcResult,
    ) -> Parsed<NextStage> {
        let nonce = machine.attempt().nonce.unwrap_or_default();
        match self {
            Self::Receipt { bundle: Some(_), .. }
            | Self::Search { .. }
            | Self::NonceConsumer(_)
                if answer.is_err_and(is_transient) =>
            {
                result(answer).map(|_| machine.restart_later())
            }
            // `confirmations` was unset while this step was out. The answer is the latest block,
            // which must not be taken for the finalized one, so ask again.
            Self::Head(_) | Self::FinalBlock(None)
                if machine.progress.by_depth
                    && machine.network.settings.confirmations.is_none() =>
            {
                ask(self)
            }
            Self::LatestNonce => {
                match read_nonce(machine, answer).inspect(|next| machine.see_next_nonce(*next)) {
                    Ok(next) if next == nonce => return ask(Self::Tip),
                    Ok(next) if next < nonce => {
                        let detail = format!("it waits for nonce {next}");
                        machine.set_problem(IntentProblem::Overdue, &detail);
                    }
                    Ok(_) => {}
                    Err(detail) => machine.set_problem(IntentProblem::NodeFailed, &detail),
                }
                Ok(NextStage::Now(IntentStage::Send))
            }
            Self::FirstNonce => {
                let next = read_nonce(machine, answer)?;
                machine.wallet.next_nonce.get_or_insert(next);
                Ok(NextStage::Now(machine.restart_stage()))
            }
            Self::Gas => match result(answer).and_then(|gas| number(gas, "gas estimate")) {
                Ok(gas) => {
                    machine.progress.attempt.gas = Some(gas + gas / 2);
                    ask(Self::Tip)
                }
                Err(detail) => {
                    machine.set_problem(IntentProblem::EstimateFailed, &detail);
                    Ok(machine.restart_later())
                }
            },
            Self::Tip => ask(Self::Price { tip: number(result(answer)?, "tip")? }),
            // A cap of twice the price outlasts several full blocks. It costs nothing extra, since
            // only the base fee and the tip are paid.
            Self::Price { tip } => {
                let price = number(result(answer)?, "gas price")?;
                let offer = Fees { max: (2 * price).max(tip), tip };
                Ok(machine.sign_or_rebroadcast(Fees { max: price, tip }, offer))
            }
            Self::Receipt { candidate, bundle } => {
                match result(answer).and_then(|found| receipt::read(machine, candidate, found)) {
                    Ok(Some((landing, verdict))) => {
                        machine.on_included(landing);
                        ask(Self::Head(verdict))
                    }
                    _ if bundle.is_some() => {
                        let detail = "a candidate is in a final block, but has no receipt";
                        Ok(machine.on_inconclusive(ReviewReason::EvidenceMissing, detail))
                    }
                    Ok(None) => try_older_candidate(machine, candidate),
                    Err(detail) if machine.attempt().landing.is_some() => Err(detail),
                    Err(detail) => {
                        machine.set_problem(IntentProblem::NodeFailed, &detail);
                        try_older_candidate(machine, candidate)
                    }
                }
            }
            Self::Head(verdict) => on_head(machine, verdict, result(answer)?),
            Self::Canonical(verdict) => ask(Self::Head(verdict)),
            Self::Ancestor { verdict, hash } => match answer {
                Ok(block) if hex_eq(&block["hash"], &hash) => {
                    follow_parents(machine, verdict, block)
                }
                // The walk back can be long, so one failed call does not restart it.
                _ if machine.progress.waits < 8 => {
                    Ok(NextStage::Later(IntentStage::Evm(Self::Ancestor { verdict, hash })))
                }
                _ => result(answer).and(Err(format!("the node does not have block {hash}"))),
            },
            Self::FinalBlock(asked) => {
                let read = result(answer).and_then(|block| {
                    let height = number(&block["number"], "final block")?;
                    ask(match (asked, machine.network.settings.confirmations) {
                        (None, Some(depth @ 2..)) => {
                            Self::FinalBlock(Some((height + 1 - depth).max(0)))
                        }
                        _ => {
                            machine.see_final_height(height);
                            Self::FinalNonce { height, hash: read_hash(&block["hash"])? }
                        }
                    })
                });
                Ok(read.unwrap_or_else(|detail| on_no_receipt(machine, Some(&detail))))
            }
            Self::FinalNonce { height, hash } => match read_nonce(machine, answer) {
                Ok(next) if next > nonce && machine.network.settings.confirmations > Some(1) => {
                    ask(Self::Depth { height, hash, next, ancestor: None })
                }
                Ok(next) if next > nonce => on_nonce_used(machine, height, next),
                Ok(next) if next == nonce => {
                    machine.see_next_nonce(next);
                    Ok(machine.replace_or_rebroadcast(Some(IntentStage::Evm(Self::Tip))))
                }
                open => Ok(on_no_receipt(machine, open.err().as_deref())),
            },
            Self::Depth { height, hash, next, ancestor } => {
                let (block, depth) = (result(answer)?, machine.network.settings.confirmations);
                let above = number(&block["number"], "block")? - height;
                let parent = read_hash(&block["parentHash"])?;
                match above {
                    _ if ancestor.is_none() && above + 1 < depth.unwrap_or(i64::MAX) => {
                        Ok(machine.restart_later())
                    }
                    2.. => ask(Self::Depth { height, hash, next, ancestor: Some(parent) }),
                    1 if parent == hash => on_nonce_used(machine, height, next),
                    _ => Ok(machine.restart_later()),
                }
            }
            Self::Search { open, used, stride } => {
                let (probed, stride) = (probe_height(open, used, stride), (2 * stride).min(used));
                match read_nonce(machine, answer) {
                    Ok(next) if next > nonce => search(open, probed, stride),
                    Ok(_) => search(probed, used, stride),
                    Err(detail) => Ok(on_nonce_unexplained(machine, &detail)),
                }
            }
            Self::NonceConsumer(height) => {
                let read =
                    result(answer).and_then(|found| identify_consumer(machine, height, found));
                Ok(read.unwrap_or_else(|detail| on_nonce_unexplained(machine, &detail)))
            }
        }
    }
}

/// Whether an error is anything other than a node saying that it lacks the history. Only missing
/// history counts as an inconclusive round.
fn is_transient(error: &Value) -> bool {
    let message = json::message(error).to_ascii_lowercase();
    !["prune", "missing trie node", "histor", "archive"].iter().any(|word| message.contains(*word))
}

fn try_older_candidate(machine: &mut IntentMachine, candidate: usize) -> Parsed<NextStage> {
    if machine.attempt().landing.as_ref().is_some_and(|landing| landing.candidate == candidate) {
        machine.on_receipt_lost();
    }
    match candidate.checked_sub(1) {
        Some(candidate) => ask(EvmQuery::Receipt { candidate, bundle: None }),
        None => ask(EvmQuery::FinalBlock(None)),
    }
}

/// No receipt was found, and it is not known whether the attempt's nonce is the wallet's next.
fn on_no_receipt(machine: &mut IntentMachine, failure: Option<&str>) -> NextStage {
    failure.inspect(|detail| machine.set_problem(IntentProblem::NodeFailed, detail));
    machine.replace_or_rebroadcast(Some(IntentStage::Evm(if machine.progress.replace_now {
        EvmQuery::Tip
    } else {
        EvmQuery::LatestNonce
    })))
}

/// In the final block at `height` the wallet's next nonce is `next`, which is past the attempt's.
fn on_nonce_used(machine: &mut IntentMachine, height: i64, next: i64) -> Parsed<NextStage> {
    machine.on_final_nonce(next);
    search(-1, height, 1)
}

fn on_head(machine: &mut IntentMachine, verdict: Verdict, block: &Value) -> Parsed<NextStage> {
    let height = number(&block["number"], "final block")?;
    let landed = machine.attempt().landing.as_ref().map_or(i64::MAX, |landing| landing.block);
    machine.clear_problem(&[IntentProblem::NodeFailed]);
    if height + 1 - machine.network.settings.confirmations.unwrap_or(1) < landed {
        return Ok(machine.restart_later());
    }
    follow_parents(machine, verdict, block)
}

/// Follows parent hashes from a block of the final chain down to the landing's height.
fn follow_parents(
    machine: &mut IntentMachine,
    verdict: Verdict,
    block: &Value,
) -> Parsed<NextStage> {
    let Some(landing) = machine.attempt().landing.clone() else {
        return Ok(machine.restart_later());
    };
    let canonical = match number(&block["number"], "block")? - landing.block {
        ..0 => return Err("the node gave another block than was asked for".into()),
        0 => read_hash(&block["hash"])?,
        1 => read_hash(&block["parentHash"])?,
        2.. => {
            machine.progress.waits = 0;
            return ask(EvmQuery::Ancestor { verdict, hash: read_hash(&block["parentHash"])? });
        }
    };
    if landing.block_hash == Some(canonical) {
        return Ok(machine.finalize(verdict));
    }
    try_older_candidate(machine, landing.candidate)
}

fn search(open: i64, used: i64, stride: i64) -> Parsed<NextStage> {
    ask(if used - open <= 1 {
        EvmQuery::NonceConsumer(used)
    } else {
        EvmQuery::Search { open, used, stride }
    })
}

fn on_nonce_unexplained(machine: &mut IntentMachine, why: &str) -> NextStage {
    let detail = format!("the nonce is used, and no receipt explains it: {why}");
    machine.on_inconclusive(ReviewReason::NonceUnexplained, &detail)
}

fn identify_consumer(machine: &mut IntentMachine, height: i64, found: &Value) -> Parsed<NextStage> {
    let consumer = match &machine.network.entry_point {
        Some(_) => {
            list(found, "logs")?.iter().find_map(|log| operation::hashes_at_our_nonce(machine, log))
        }
        None => list(&found["transactions"], "block")?.iter().find_map(|transaction| {
            let ours = hex_eq(&transaction["from"], &machine.wallet.address)
                && number(&transaction["nonce"], "nonce").ok() == machine.attempt().nonce;
            ours.then(|| (&transaction["hash"], &transaction["hash"]))
        }),
    };
    // An EIP-7702 authorization uses a nonce without a transaction of the wallet.
    let (hash, bundle) = consumer.ok_or_else(|| format!("block {height} has nothing with it"))?;
    match machine.attempt().candidates.iter().position(|ours| hex_eq(hash, &ours.signed.hash)) {
        Some(candidate) => ask(EvmQuery::Receipt { candidate, bundle: Some(read_hash(bundle)?) }),
        None => {
            let detail = format!("{} used the nonce in block {height}", text(hash, "hash")?);
            Ok(machine.send_to_review(ReviewReason::NonceUnexplained, &detail))
        }
    }
}
