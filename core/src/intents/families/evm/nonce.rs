//! What became of the attempt's nonce, when no candidate has a receipt.
//!
//! A nonce counts as used only in a final block. Most nodes keep the state of their last 128 blocks
//! or so, and on a rollup the final block is older than that. So a use is also noted in a recent
//! block, which is tied to a final one later.

use serde_json::Value;

use super::{finality, operation, pricing};
use crate::intents::machine::{IntentMachine, NextStage, ask};
use crate::intents::model::json::{hex_eq, list, message, number, read_hash, result, text};
use crate::intents::model::{
    EvmQuery, IntentProblem, IntentStage, NonceUse, Parsed, ReviewReason, RpcResult, is_transient,
};

/// How many blocks one search of the entry point's logs covers. Providers limit the range.
const MAX_LOG_RANGE: i64 = 1000;

pub(super) fn read_next(machine: &IntentMachine, answer: RpcResult) -> Parsed<i64> {
    match machine.network.entry_point {
        Some(_) => operation::sequence(result(answer)?),
        None => number(result(answer)?, "transaction count"),
    }
}

fn own(machine: &IntentMachine) -> i64 {
    machine.attempt().nonce.unwrap_or_default()
}

/// Begins the look-ups of a round that found no receipt.
pub(super) fn look_up(machine: &mut IntentMachine) -> Parsed<NextStage> {
    match machine.attempt().nonce_use {
        Some(NonceUse { is_final: true, .. }) => on_final_use(machine),
        _ => ask(EvmQuery::FinalBlock(None)),
    }
}

pub(super) fn on_final_block(
    machine: &mut IntentMachine,
    asked: Option<i64>,
    answer: RpcResult,
) -> NextStage {
    let read = result(answer).and_then(|block| {
        if let (None, Some(seen)) = (asked, &machine.attempt().nonce_use)
            && finality::reaches(machine, block, seen.height)?
        {
            return finality::follow_parents(machine, None, block);
        }
        let height = number(&block["number"], "final block")?;
        ask(match (asked, machine.network.settings.confirmations) {
            (None, Some(depth @ 2..)) => EvmQuery::FinalBlock(Some((height + 1 - depth).max(0))),
            _ => {
                machine.see_final_height(height);
                EvmQuery::FinalNonce { height, hash: read_hash(&block["hash"])? }
            }
        })
    });
    read.unwrap_or_else(|detail| {
        machine.set_problem(IntentProblem::NodeFailed, &detail);
        on_turn_unknown(machine, false)
    })
}

pub(super) fn on_final_nonce(
    machine: &mut IntentMachine,
    (height, hash): (i64, String),
    answer: RpcResult,
) -> Parsed<NextStage> {
    let nonce = own(machine);
    match read_next(machine, answer) {
        Ok(next) if next > nonce && machine.network.settings.confirmations > Some(1) => {
            ask(EvmQuery::Depth { height, hash, next })
        }
        Ok(next) if next > nonce => search_from(machine, height, next),
        // Besu gives 0 for state that it has dropped, so a refusal casts doubt on a 0.
        Ok(next) if next == nonce && (next > 0 || !machine.replacement_cannot_help()) => {
            machine.see_next_nonce(next);
            Ok(on_its_turn(machine))
        }
        Ok(_) => Ok(on_turn_unknown(machine, false)),
        Err(detail) if answer.is_err_and(is_transient) => {
            machine.set_problem(IntentProblem::NodeFailed, &detail);
            Ok(on_turn_unknown(machine, false))
        }
        Err(_) => Ok(on_turn_unknown(machine, true)),
    }
}

/// `head` is the latest block, and `seen` is from a block that was fetched by its height.
pub(super) fn on_depth(
    machine: &mut IntentMachine,
    seen: NonceUse,
    head: &Value,
) -> Parsed<NextStage> {
    let by_depth = machine.network.settings.confirmations.is_some();
    if !by_depth || !finality::reaches(machine, head, seen.height)? {
        return Ok(machine.restart_later());
    }
    machine.progress.attempt.nonce_use = Some(seen);
    finality::follow_parents(machine, None, head)
}

fn on_its_turn(machine: &mut IntentMachine) -> NextStage {
    machine.replace_or_rebroadcast(Some(pricing::first_query(machine).into()))
}

/// The final block does not show the attempt's nonce as the wallet's next. `pruned` says that the
/// node may lack that block's state.
fn on_turn_unknown(machine: &mut IntentMachine, pruned: bool) -> NextStage {
    NextStage::Now(if machine.replaces_at_once() {
        pricing::first_query(machine).into()
    } else if pruned || machine.is_overdue() {
        EvmQuery::LatestNonce.into()
    } else {
        return machine.replace_or_rebroadcast(None);
    })
}

pub(super) fn on_latest_nonce(machine: &mut IntentMachine, answer: RpcResult) -> NextStage {
    let nonce = own(machine);
    match read_next(machine, answer).inspect(|next| machine.see_next_nonce(*next)) {
        Ok(next) if next == nonce => return on_its_turn(machine),
        Ok(next) if next > nonce && machine.attempt().nonce_use.is_none() => {
            return NextStage::Now(EvmQuery::RecentBlock.into());
        }
        Ok(next) if next > nonce => return machine.replace_or_rebroadcast(None),
        Ok(next) if machine.is_overdue() => {
            machine.set_problem(IntentProblem::Overdue, &format!("it waits for nonce {next}"));
        }
        Ok(_) => {}
        Err(detail) => machine.set_problem(IntentProblem::NodeFailed, &detail),
    }
    NextStage::Now(IntentStage::Send)
}

/// Whatever fails on the way to noting a use, the bytes are sent again.
pub(super) fn on_recent_block(answer: RpcResult) -> NextStage {
    let query = result(answer).and_then(|block| {
        let (height, hash) = (number(&block["number"], "block")?, read_hash(&block["hash"])?);
        Ok(EvmQuery::RecentNonce { height, hash })
    });
    NextStage::Now(query.map_or(IntentStage::Send, Into::into))
}

pub(super) fn on_recent_nonce(
    machine: &mut IntentMachine,
    (height, hash): (i64, String),
    answer: RpcResult,
) -> NextStage {
    let used = read_next(machine, answer).ok().filter(|next| *next > own(machine));
    machine.progress.attempt.nonce_use =
        used.map(|next| NonceUse { height, hash, next, is_final: false });
    machine.replace_or_rebroadcast(None)
}

/// The block in which a use was noted is final.
pub(super) fn on_final_use(machine: &mut IntentMachine) -> Parsed<NextStage> {
    let seen = machine.progress.attempt.nonce_use.as_mut().ok_or("no use of the nonce is noted")?;
    seen.is_final = true;
    let (height, next) = (seen.height, seen.next);
    search_from(machine, height, next)
}

/// In the final block at `height` the wallet's next nonce is `next`, which is past the attempt's.
fn search_from(machine: &mut IntentMachine, height: i64, next: i64) -> Parsed<NextStage> {
    machine.on_final_nonce(next);
    search(-1, height, 1)
}

pub(super) fn probe_height(open: i64, used: i64, stride: i64) -> i64 {
    (used - stride).max(open.midpoint(used))
}

fn search(open: i64, used: i64, stride: i64) -> Parsed<NextStage> {
    ask(if used - open <= 1 {
        EvmQuery::NonceConsumer(used)
    } else {
        EvmQuery::Search { open, used, stride }
    })
}

pub(super) fn on_probe(
    machine: &mut IntentMachine,
    [open, used, stride]: [i64; 3],
    answer: RpcResult,
) -> Parsed<NextStage> {
    let (probed, stride) = (probe_height(open, used, stride), (2 * stride).min(used));
    match read_next(machine, answer) {
        Ok(next) if next > own(machine) => search(open, probed, stride),
        Ok(_) => search(probed, used, stride),
        // Logs outlive state.
        Err(_) if machine.network.entry_point.is_some() && !answer.is_err_and(is_transient) => {
            ask(EvmQuery::Operations { first: open.max(used - MAX_LOG_RANGE) + 1, last: used })
        }
        Err(why) => Ok(on_unexplained(machine, used, answer, &why)),
    }
}

/// `answer` should show what used the nonce, in the block at `height` or shortly before.
pub(super) fn on_consumer(
    machine: &mut IntentMachine,
    height: i64,
    answer: RpcResult,
) -> NextStage {
    let read = result(answer).and_then(|found| identify_consumer(machine, height, found));
    read.unwrap_or_else(|why| on_unexplained(machine, height, answer, &why))
}

fn on_unexplained(
    machine: &mut IntentMachine,
    height: i64,
    answer: RpcResult,
    why: &str,
) -> NextStage {
    let detail = format!("the nonce is used by block {height}, and no receipt explains it: {why}");
    on_no_evidence(machine, ReviewReason::NonceUnexplained, answer, &detail)
}

/// The block has one of the attempt's candidates, and `answer` is not its receipt.
pub(super) fn on_receipt_missing(machine: &mut IntentMachine, answer: RpcResult) -> NextStage {
    let why = answer.err().map(|error| format!(": {}", message(error))).unwrap_or_default();
    let detail = format!("a candidate is in a final block, but has no receipt{why}");
    on_no_evidence(machine, ReviewReason::EvidenceMissing, answer, &detail)
}

fn on_no_evidence(
    machine: &mut IntentMachine,
    reason: ReviewReason,
    answer: RpcResult,
    detail: &str,
) -> NextStage {
    if answer.is_err_and(is_transient) {
        machine.on_failed_round(reason, detail)
    } else {
        machine.on_inconclusive(reason, detail)
    }
}

fn identify_consumer(machine: &mut IntentMachine, height: i64, found: &Value) -> Parsed<NextStage> {
    let consumer = match &machine.network.entry_point {
        Some(_) => list(found, "logs")?.iter().find_map(|log| {
            let height = number(&log["blockNumber"], "block").unwrap_or(height);
            Some((operation::hashes_at_our_nonce(machine, log)?, height))
        }),
        None => list(&found["transactions"], "block")?.iter().find_map(|transaction| {
            let ours = hex_eq(&transaction["from"], &machine.wallet.address)
                && number(&transaction["nonce"], "nonce").ok() == machine.attempt().nonce;
            ours.then(|| ((&transaction["hash"], &transaction["hash"]), height))
        }),
    };
    // An EIP-7702 authorization uses a nonce without a transaction of the wallet.
    let ((hash, bundle), height) =
        consumer.ok_or_else(|| format!("block {height} has nothing with it"))?;
    match machine.attempt().candidates.iter().position(|ours| hex_eq(hash, &ours.signed.hash)) {
        Some(candidate) => ask(EvmQuery::Receipt { candidate, bundle: Some(read_hash(bundle)?) }),
        None => {
            let detail = format!("{} used the nonce in block {height}", text(hash, "hash")?);
            Ok(machine.send_to_review(ReviewReason::NonceUnexplained, &detail))
        }
    }
}
