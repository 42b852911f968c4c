//! Tying a block to a final one by parent hashes.
//!
//! With a verdict, the block is that of the attempt's landing. Without one, it is the block by
//! which the attempt's nonce was used.

use serde_json::Value;

use super::nonce;
use super::query::try_older_candidate;
use crate::intents::machine::{IntentMachine, NextStage, ask};
use crate::intents::model::json::{hex_eq, number, read_hash, result};
use crate::intents::model::{EvmQuery, IntentProblem, Parsed, RpcResult, Verdict};

/// The walk back can be long, so it is given up only after this many failed calls in a row.
const MAX_FAILED_CALLS: u32 = 8;

/// Whether a chain whose finalized block is `head`, or whose latest block is if the network counts
/// confirmations, has a final block at `height`.
pub(super) fn reaches(machine: &IntentMachine, head: &Value, height: i64) -> Parsed<bool> {
    let depth = machine.network.settings.confirmations.unwrap_or(1);
    Ok(number(&head["number"], "final block")? + 1 - depth >= height)
}

pub(super) fn on_head(
    machine: &mut IntentMachine,
    verdict: Verdict,
    head: &Value,
) -> Parsed<NextStage> {
    let landed = machine.attempt().landing.as_ref().map_or(i64::MAX, |landing| landing.block);
    let is_deep = reaches(machine, head, landed)?;
    machine.clear_problem(&[IntentProblem::NodeFailed]);
    if is_deep { follow_parents(machine, Some(verdict), head) } else { Ok(machine.restart_later()) }
}

pub(super) fn on_ancestor(
    machine: &mut IntentMachine,
    (verdict, hash, height): (Option<Verdict>, String, Option<i64>),
    answer: RpcResult,
) -> Parsed<NextStage> {
    match answer {
        Ok(block) if hex_eq(&block["hash"], &hash) => follow_parents(machine, verdict, block),
        _ if machine.progress.waits < MAX_FAILED_CALLS => {
            Ok(NextStage::Later(EvmQuery::Ancestor { verdict, hash, height }.into()))
        }
        _ => result(answer).and(Err(format!("the node does not have block {hash}"))),
    }
}

/// Goes one step from a block of the final chain towards the one in question.
pub(super) fn follow_parents(
    machine: &mut IntentMachine,
    verdict: Option<Verdict>,
    block: &Value,
) -> Parsed<NextStage> {
    let attempt = machine.attempt();
    let goal = match verdict {
        Some(_) => attempt.landing.as_ref().map(|it| (it.block, it.block_hash.clone())),
        None => attempt.nonce_use.as_ref().map(|it| (it.height, Some(it.hash.clone()))),
    };
    let Some((goal_height, goal_hash)) = goal else { return Ok(machine.restart_later()) };
    let height = number(&block["number"], "block")?;
    let canonical = match height - goal_height {
        ..0 => return Err("the node gave another block than was asked for".into()),
        0 => read_hash(&block["hash"])?,
        1 => read_hash(&block["parentHash"])?,
        2.. => {
            machine.progress.waits = 0;
            let hash = read_hash(&block["parentHash"])?;
            return ask(EvmQuery::Ancestor { verdict, hash, height: Some(height - 1) });
        }
    };
    match (verdict, goal_hash == Some(canonical)) {
        (Some(verdict), true) => Ok(machine.finalize(verdict)),
        (Some(_), false) => {
            try_older_candidate(machine, attempt.landing.as_ref().map_or(0, |it| it.candidate))
        }
        (None, true) => nonce::on_final_use(machine),
        (None, false) => {
            machine.progress.attempt.nonce_use = None;
            Ok(machine.restart_later())
        }
    }
}
