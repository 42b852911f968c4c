//! One attempt of an intent: its signed candidates, and what the nodes have shown of them.

use serde::{Deserialize, Serialize};

use super::plan::ChainMovement;
use super::quantity::ChainQuantity;
use super::schedule::MAX_SKEW_MS;
use super::status::{IntentStatus, ReviewReason};
use crate::{Text, Time};

/// The fee cap and the tip for a unit of gas. On XRPL, `max` is the whole fee and there is no tip.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fees {
    pub max: i64,
    pub tip: i64,
    /// Whether it is one price, as on a chain without EIP-1559. `tip` then equals `max`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub legacy: bool,
}

impl Fees {
    pub(crate) fn new(max: i64, tip: i64) -> Self {
        Self { max, tip, legacy: false }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChainAttempt {
    pub number: i64,
    pub status: IntentStatus,
    pub nonce: Option<i64>,
    pub window: Option<ValidityWindow>,
    pub gas: Option<i64>,
    /// The gas limit of a cancellation, once it has been estimated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cancel_gas: Option<i64>,
    pub candidates: Vec<Candidate>,
    /// The fees of another intent's bytes that may be pooled at its nonce.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rival: Option<Fees>,
    /// When it began to wait at its current fee.
    pub priced_at: Time,
    /// Unknown until a node has answered a broadcast of the newest candidate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool_status: Option<PoolStatus>,
    /// Whether a node took the newest candidate when it was last broadcast.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nonce_use: Option<NonceUse>,
    /// Whether the wallet's next nonce was another than the attempt's, when a node last gave it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub out_of_turn: bool,
    /// The highest final EVM block that was seen while it had no receipt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_height: Option<i64>,
    /// The Solana block to search next. No later block holds the transaction, and none can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_slot: Option<i64>,
    pub landing: Option<Landing>,
    /// Whether a Solana node has shown it as confirmed or finalized. A later null status then
    /// cannot expire it.
    #[serde(rename = "vouched")]
    pub seen_confirmed: bool,
    /// How many rounds of look-ups have failed to show its outcome after it could no longer land.
    #[serde(rename = "doubts")]
    pub inconclusive_rounds: u32,
    /// How many such rounds failed for a cause that should pass, such as a timeout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_rounds: Option<u32>,
    pub review: Option<(ReviewReason, String)>,
    /// Why an operator asked for the review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_note: Option<Text>,
    /// Whether its bytes could still land when an operator asked for the review.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub left_in_flight: bool,
    pub resolution: Option<Text>,
    pub at: Time,
    pub ended_at: Option<Time>,
}

/// An EVM block by which the attempt's nonce was used, though no candidate has a receipt. It is
/// noted while the block is recent, since most nodes drop its state before it is final.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NonceUse {
    pub height: i64,
    pub hash: String,
    /// The wallet's next nonce in that block.
    pub next: i64,
    /// Whether parent hashes have tied the block to a final one.
    pub is_final: bool,
}

/// What a node's refusal says that the next candidate needs.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Remedy {
    /// A legacy transaction in place of one of type 2, or the reverse.
    OtherType,
    /// A gas limit above this one.
    GasAbove(i64),
    /// At least these fees.
    MinimumFees(Fees),
    /// No fee, as an earlier candidate had, since the wallet cannot pay one.
    NoFee,
}

/// The range of blocks in which a Solana or XRPL transaction can land.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ValidityWindow {
    /// A slot or a ledger from before it was signed.
    pub first: i64,
    /// Its `lastValidBlockHeight` or `LastLedgerSequence`.
    pub last: i64,
    pub blockhash: Option<String>,
    pub at: Time,
}

/// A signed transaction. An attempt's candidates share a nonce, so at most one of them can land.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Candidate {
    pub signed: Signed,
    pub cancels: bool,
    pub at: Time,
    pub sent_at: Option<Time>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Signed {
    pub hash: String,
    /// Emptied when newer candidates need the room.
    pub raw: String,
    pub fees: Fees,
}

/// A candidate in a block. It is provisional while its attempt is active.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Landing {
    pub candidate: usize,
    pub block: i64,
    pub block_hash: Option<String>,
    pub fee: Option<ChainQuantity>,
}

/// The outcome that a landing gives its attempt, once it is final.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Paid,
    Reverted,
    Cancelled,
    Review(ReviewReason, String),
}

impl Verdict {
    /// Asks for a review, because `moved` arrived in place of the movement's amount.
    pub(crate) fn mismatch(movement: &ChainMovement, moved: impl ToString) -> Self {
        let (moved, to) = (moved.to_string(), &movement.destination);
        let reason =
            if moved == "0" { ReviewReason::MovementMissing } else { ReviewReason::AmountDiffers };
        let token = movement.token.as_deref().unwrap_or("the native coin");
        Self::Review(reason, format!("{to} got {moved} of {token}, not {}", movement.amount))
    }
}

impl ChainAttempt {
    pub(crate) fn new(number: i64, nonce: Option<i64>, now: Time) -> Self {
        Self {
            number,
            status: IntentStatus::Queued,
            nonce,
            window: None,
            gas: None,
            cancel_gas: None,
            candidates: Vec::new(),
            rival: None,
            priced_at: now,
            pool_status: None,
            accepted: false,
            remedy: None,
            nonce_use: None,
            out_of_turn: false,
            final_height: None,
            next_slot: None,
            landing: None,
            seen_confirmed: false,
            inconclusive_rounds: 0,
            failed_rounds: None,
            review: None,
            review_note: None,
            left_in_flight: false,
            resolution: None,
            at: now,
            ended_at: None,
        }
    }

    /// Brings back the times from which its waits count, if a clock that was ahead set them.
    pub(crate) fn follow_clock(&mut self, now: Time) {
        let pooled = match &mut self.pool_status {
            Some(PoolStatus::NotFee { at } | PoolStatus::Competing { since: at, .. }) => Some(at),
            Some(PoolStatus::Underpriced) | None => None,
        };
        let window = self.window.as_mut().map(|window| &mut window.at);
        let times = pooled.into_iter().chain(window).chain([&mut self.priced_at]);
        times.filter(|time| **time > now.plus_millis(MAX_SKEW_MS)).for_each(|time| *time = now);
    }

    pub(crate) fn hash(&self, candidate: usize) -> &str {
        self.candidates.get(candidate).map_or("", |candidate| &candidate.signed.hash)
    }

    pub(crate) fn cancels(&self, candidate: usize) -> bool {
        self.candidates.get(candidate).is_some_and(|candidate| candidate.cancels)
    }

    pub(crate) fn newest(&self) -> usize {
        self.candidates.len().saturating_sub(1)
    }

    pub(crate) fn newest_fees(&self) -> Option<Fees> {
        self.candidates.last().map(|candidate| candidate.signed.fees)
    }

    /// Whether bytes that were handed out may yet reach a final block, for all that the book knows.
    pub(crate) fn can_still_land(&self) -> bool {
        match self.status {
            IntentStatus::Pending => self.inconclusive_rounds == 0 && self.failed_rounds.is_none(),
            // On Solana a round is also inconclusive while the block is confirmed and not yet final.
            IntentStatus::Included => true,
            IntentStatus::NeedsReview | IntentStatus::Unpaid => self.left_in_flight,
            IntentStatus::Queued
            | IntentStatus::Confirmed
            | IntentStatus::Reverted
            | IntentStatus::Cancelled
            | IntentStatus::Expired
            | IntentStatus::Withdrawn => false,
        }
    }

    /// The `first` and `last` of its validity window, or zeros if it has none.
    pub(crate) fn window_bounds(&self) -> (i64, i64) {
        self.window.as_ref().map_or((0, 0), |window| (window.first, window.last))
    }
}

/// The newest candidate's standing in the mempools, according to the last answer that showed it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum PoolStatus {
    /// A node's answer showed that a higher fee would not help, as when the wallet cannot pay.
    NotFee {
        /// When a node last said so.
        at: Time,
    },
    /// A node refused it for its fee.
    Underpriced,
    /// It competes for a place in a block.
    Competing {
        since: Time,
        /// Whether the chain has grown since then.
        passed_over: bool,
    },
}

impl PoolStatus {
    pub(crate) fn competing(since: Time) -> Self {
        Self::Competing { since, passed_over: false }
    }
}
