//! Proving that a transaction whose blockhash has expired never landed.
//!
//! A null status is no proof: agave also gives it when it lacks the history, or when its archive
//! fails, and no other call can vouch for the node that gave it. So the proof is every finalized
//! block that could hold the transaction. Each lists its own signatures and names its parent's
//! slot, so any node may give any of them, and none can be left out.

use serde_json::Value;

use super::{Ask, MAX_AGE, now};
use crate::intents::ReviewReason;
use crate::intents::course::{Course, Next};
use crate::intents::json::{Read, list, number};
use crate::intents::progress::Landing;

/// How many slots after the blockhash's are listed to find the window's last block.
pub(super) const MAX_WINDOW_SLOTS: i64 = 5_000;

/// Picks the block to search back from. The list may have holes, so it is only a hint.
pub(super) fn on_slots(slots: &Value) -> Read<Next> {
    let slots = list(slots, "blocks")?;
    let last = slots.get(MAX_AGE as usize).or(slots.last()).ok_or("the node lists no blocks")?;
    now(Ask::Block(number(last, "slot")?))
}

pub(super) fn on_block(course: &mut Course, slot: i64, block: &Value) -> Read<Next> {
    let attempt = course.attempt();
    let (first, last) = attempt.span();
    if list(&block["signatures"], "signatures")?.iter().any(|it| it == attempt.hash(0)) {
        course.sight(Landing { candidate: 0, block: slot, block_hash: None, fee: None });
        course.progress.attempt.vouched = true;
        return now(Ask::Transaction);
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
        return Ok(course.expire());
    }
    let progress = &mut course.progress;
    (progress.attempt.next_slot, progress.attempt.doubts, progress.waits) = (Some(parent), 0, 0);
    now(Ask::Block(parent))
}

/// The search is stopped for this round. If no node lets it go on, an operator is asked.
pub(super) fn on_failure(course: &mut Course, why: &str) -> Next {
    let detail = format!("its blockhash has expired, but a block since cannot be read: {why}");
    course.doubt(ReviewReason::EvidenceMissing, &detail)
}
