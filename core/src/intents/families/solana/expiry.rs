//! Proving that a transaction whose blockhash has expired never landed.
//!
//! A null status is no proof: agave also gives it when it lacks the history, or when its archive
//! fails, and no other call can vouch for the node that gave it. So the proof is every finalized
//! block that could hold the transaction. Each lists its own signatures and names its parent's
//! slot, so any node may give any of them, and none can be left out.

use serde_json::Value;

use crate::intents::machine::{IntentMachine, NextStage, ask};
use crate::intents::model::json::{list, number};
use crate::intents::model::{Landing, Parsed, ReviewReason, SolanaQuery};

/// How far `lastValidBlockHeight` is above the height of the blockhash's own block.
pub(super) const MAX_BLOCKHASH_AGE: i64 = 150;
/// How many slots after the blockhash's are listed to find the window's last block.
pub(super) const MAX_WINDOW_SLOTS: i64 = 5_000;

/// Picks the block to search back from. The list may have holes, so it is only a hint.
pub(super) fn on_slots(slots: &Value) -> Parsed<NextStage> {
    let slots = list(slots, "blocks")?;
    let last =
        slots.get(MAX_BLOCKHASH_AGE as usize).or(slots.last()).ok_or("the node lists no blocks")?;
    ask(SolanaQuery::Block(number(last, "slot")?))
}

pub(super) fn on_block(machine: &mut IntentMachine, slot: i64, block: &Value) -> Parsed<NextStage> {
    let attempt = machine.attempt();
    let (first, last) = attempt.window_bounds();
    if list(&block["signatures"], "signatures")?.iter().any(|it| it == attempt.hash(0)) {
        machine.on_included(Landing { candidate: 0, block: slot, block_hash: None, fee: None });
        machine.progress.attempt.seen_confirmed = true;
        return ask(SolanaQuery::Transaction);
    }
    // The first block above the last valid height can still hold the transaction.
    if attempt.next_slot.is_none() && number(&block["blockHeight"], "block height")? <= last {
        return Err("the node's list of blocks ends early".into());
    }
    let parent = number(&block["parentSlot"], "parent slot")?;
    if parent >= slot {
        return Err("the node gave another block than was asked for".into());
    }
    if parent <= first {
        return Ok(machine.expire());
    }
    let progress = &mut machine.progress;
    (progress.attempt.next_slot, progress.attempt.inconclusive_rounds, progress.waits) =
        (Some(parent), 0, 0);
    ask(SolanaQuery::Block(parent))
}

/// Stops the search for this round. If it keeps failing, an operator is asked.
pub(super) fn on_failure(machine: &mut IntentMachine, why: &str) -> NextStage {
    let detail = format!("its blockhash has expired, but a block since cannot be read: {why}");
    machine.on_inconclusive(ReviewReason::EvidenceMissing, &detail)
}
