//! How far an intent has come: its attempts, their candidates, and what to do next.

use serde::{Deserialize, Serialize};

use super::fee_cause::PoolStatus;
use super::{ChainQuantity, evm, solana, xrpl};
use crate::wire::string_enum;
use crate::{Text, Time};

/// The most text of signed bytes that an intent keeps, and so the most in one candidate. It keeps
/// the record far below a database's limits, so that a report can always be stored.
pub(super) const MAX_RAW_BYTES: usize = 256 << 10;

string_enum! {
    /// Where an attempt stands. An intent stands where its last attempt does.
    pub enum IntentStatus {
        /// None of its bytes have been handed out.
        Queued,
        /// Its bytes are out, and their fate is unknown. This can last.
        Pending,
        /// A node shows it in a block that is not final yet.
        Included,
        /// It waits for an operator, with its funds still held.
        NeedsReview,
        /// It paid, for good. Its funds were captured.
        Confirmed,
        /// It failed on the chain, for good, and paid only its fee.
        Reverted,
        /// Our own cancellation took its slot, for good.
        Cancelled,
        /// It was proven that it did not land and no longer can.
        Expired,
        /// It ended before any of its bytes were handed out.
        Withdrawn,
        /// An operator resolved its review as not paid.
        Unpaid,
    }
}

impl IntentStatus {
    /// Whether it has steps to do.
    pub(crate) fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Pending | Self::Included)
    }

    /// Whether its funds stay held.
    pub(crate) fn is_open(self) -> bool {
        self.is_active() || self == Self::NeedsReview
    }

    /// The four proofs that an attempt did not pay and never will.
    pub(super) fn allows_new_attempt(self) -> bool {
        matches!(self, Self::Reverted | Self::Cancelled | Self::Expired | Self::Withdrawn)
    }
}

string_enum! {
    /// What holds an intent up. None of these says that it failed.
    pub enum IntentProblem {
        /// A node gave an error, or an answer that could not be used.
        NodeFailed,
        /// The node could not estimate its gas, most often because the call would revert.
        EstimateFailed,
        /// The signer gave an error.
        SignerFailed,
        /// The signer refused.
        SignerRefused,
        /// The signer's bytes were not what was asked, and were thrown away.
        BadSignature,
        /// The node did not take the bytes, for now.
        Declined,
        /// The node holds the bytes to be invalid. They still have the nonce, so cancel it.
        Invalid,
        /// It has gone unseen for long.
        Overdue,
        /// It is due for a replacement, which the fee cap or the limit on candidates does not allow.
        FeeCapReached,
        /// Its wallet is paused.
        WalletPaused,
    }
}

string_enum! {
    /// Why an intent went to an operator.
    pub enum ReviewReason {
        /// The transaction succeeded, but an expected movement is not there.
        MovementMissing,
        /// The transaction succeeded, but moved another amount.
        AmountDiffers,
        /// Something that the book did not send used the nonce. The wallet was paused.
        NonceUnexplained,
        /// The slot is spent, and the nodes cannot show how.
        EvidenceMissing,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Progress {
    pub earlier: Vec<Attempt>,
    /// The only one that can be alive.
    pub attempt: Attempt,
    /// `None` once nothing is left to ask.
    pub stage: Option<Stage>,
    /// The number of the last step handed out. An answer to any other is discarded.
    pub step: i64,
    /// Whether that step is still unanswered.
    pub taken: bool,
    /// Whether the network counted confirmations, and did not go by its tag, when that step went out.
    pub by_depth: bool,
    /// `None` without a stage, and while the wallet's pause holds it back.
    pub due: Option<Time>,
    /// How many waits there have been since the last news.
    pub waits: u32,
    pub problem: Option<(IntentProblem, String)>,
    pub max_fee: Option<i64>,
    pub aim: Aim,
    /// An operator asked for a replacement without delay.
    pub hurry: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Aim {
    Pay,
    Cancel,
    /// It exists only to use up a nonce that would block later ones, so it never gives up.
    FillGap,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    Evm(evm::Ask),
    Solana(solana::Ask),
    Xrpl(xrpl::Ask),
    Sign(Fees),
    /// Broadcasts the newest candidate.
    Send,
}

/// For a unit of gas, or with no tip for an XRPL transaction.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fees {
    pub max: i64,
    pub tip: i64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attempt {
    pub number: i64,
    pub status: IntentStatus,
    pub nonce: Option<i64>,
    pub window: Option<Window>,
    pub gas: Option<i64>,
    pub candidates: Vec<Candidate>,
    /// Since when it has waited at its present fee.
    pub priced_at: Time,
    /// Unknown until a node has answered a broadcast of the newest candidate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool_status: Option<PoolStatus>,
    /// The highest final EVM block that was seen while it had no receipt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_height: Option<i64>,
    /// The Solana block to search next. No later block holds the transaction, and none can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_slot: Option<i64>,
    pub landing: Option<Landing>,
    /// Solana's validators were seen to have voted for it, so no later null can expire it.
    pub vouched: bool,
    /// How often the slot was seen to be spent without the nodes showing how.
    pub doubts: u32,
    pub review: Option<(ReviewReason, String)>,
    pub resolution: Option<Text>,
    pub at: Time,
    pub ended_at: Option<Time>,
}

/// When a Solana or XRPL transaction can land.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Window {
    /// A slot or a ledger from before it was signed.
    pub first: i64,
    /// Its `lastValidBlockHeight` or `LastLedgerSequence`.
    pub last: i64,
    pub blockhash: Option<String>,
    pub at: Time,
}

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

/// What a landing means, once it is final.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Paid,
    Reverted,
    Cancelled,
    Review(ReviewReason, String),
}

impl Verdict {
    /// For a movement of which `moved` arrived.
    pub(super) fn short(movement: &super::ChainMovement, moved: impl ToString) -> Self {
        let (moved, to) = (moved.to_string(), &movement.destination);
        let reason =
            if moved == "0" { ReviewReason::MovementMissing } else { ReviewReason::AmountDiffers };
        let token = movement.token.as_deref().unwrap_or("the native coin");
        Self::Review(reason, format!("{to} got {moved} of {token}, not {}", movement.amount))
    }
}

impl Attempt {
    pub(super) fn new(number: i64, nonce: Option<i64>, now: Time) -> Self {
        Self {
            number,
            status: IntentStatus::Queued,
            nonce,
            window: None,
            gas: None,
            candidates: Vec::new(),
            priced_at: now,
            pool_status: None,
            final_height: None,
            next_slot: None,
            landing: None,
            vouched: false,
            doubts: 0,
            review: None,
            resolution: None,
            at: now,
            ended_at: None,
        }
    }

    pub(super) fn hash(&self, candidate: usize) -> &str {
        self.candidates.get(candidate).map_or("", |candidate| &candidate.signed.hash)
    }

    pub(super) fn cancels(&self, candidate: usize) -> bool {
        self.candidates.get(candidate).is_some_and(|candidate| candidate.cancels)
    }

    pub(super) fn newest(&self) -> usize {
        self.candidates.len().saturating_sub(1)
    }

    /// The first and the last of its window.
    pub(super) fn span(&self) -> (i64, i64) {
        self.window.as_ref().map_or((0, 0), |window| (window.first, window.last))
    }
}

impl Progress {
    /// With `gap`, the progress of an intent that only fills that nonce.
    pub(super) fn new(max_fee: Option<i64>, gap: Option<i64>, now: Time) -> Self {
        Self {
            earlier: Vec::new(),
            attempt: Attempt::new(1, gap, now),
            stage: None,
            step: 0,
            taken: false,
            by_depth: false,
            due: None,
            waits: 0,
            problem: None,
            max_fee,
            aim: if gap.is_some() { Aim::FillGap } else { Aim::Pay },
            hurry: false,
        }
    }

    /// Only the newest candidate is ever broadcast. The others are looked up by their hashes.
    pub(super) fn add(&mut self, candidate: Candidate) {
        self.attempt.candidates.push(candidate);
        self.attempt.pool_status = None;
        let attempts = self.earlier.iter_mut().chain([&mut self.attempt]);
        let mut bytes = 0;
        for candidate in attempts.flat_map(|attempt| &mut attempt.candidates).rev() {
            bytes += candidate.signed.raw.len();
            if bytes > MAX_RAW_BYTES {
                candidate.signed.raw = String::new();
            }
        }
    }
}
