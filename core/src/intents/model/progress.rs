//! The state of an intent's machine: its attempts, and what to do next.

use serde::{Deserialize, Serialize};

use super::attempt::{Candidate, ChainAttempt, Fees};
use super::query::{EvmQuery, SolanaQuery, XrplQuery};
use super::status::IntentProblem;
use crate::Time;

/// The limit on the signed bytes, as text, that an intent keeps, and so also on one candidate's. It
/// keeps the record far below a database's limits, so that a report can always be stored.
pub(crate) const MAX_RAW_BYTES: usize = 256 << 10;

/// After this many waits for finality, an intent makes do with a head that another has just read.
const WAITS_BEFORE_SHARING: u32 = 4;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IntentProgress {
    pub earlier: Vec<ChainAttempt>,
    /// The current attempt, which is the only one that can still land.
    pub attempt: ChainAttempt,
    /// `None` once the intent has no more steps.
    pub stage: Option<IntentStage>,
    /// The number of the last step handed out. An answer to any other is discarded.
    pub step: i64,
    /// Whether that step is still unanswered.
    #[serde(rename = "taken")]
    pub leased: bool,
    /// Whether finality was a count of confirmations, and not the `finalized` tag, when that step
    /// was handed out.
    pub by_depth: bool,
    /// `None` without a stage, and while the wallet's pause holds it back.
    pub due: Option<Time>,
    /// How many times it has backed off since it last made progress.
    pub waits: u32,
    pub problem: Option<(IntentProblem, String)>,
    pub max_fee: Option<i64>,
    #[serde(rename = "aim")]
    pub purpose: Purpose,
    /// An operator asked for a replacement without delay.
    #[serde(rename = "hurry")]
    pub replace_now: bool,
}

/// What the intent's next signature is for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Purpose {
    Pay,
    Cancel,
    /// The intent exists only to use up a nonce that would block later ones, so it never gives up.
    FillGap,
}

/// The intent's next step: a query to a node, a signature or a broadcast.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum IntentStage {
    Evm(EvmQuery),
    Solana(SolanaQuery),
    Xrpl(XrplQuery),
    Sign(Fees),
    /// Broadcasts the newest candidate.
    Send,
}

/// A call whose answer serves every intent of an EVM network.
#[derive(Clone, Copy)]
pub(crate) enum SharedCall<'a> {
    /// The header that decides what is final.
    Head,
    Header {
        height: i64,
        hash: &'a str,
    },
}

impl<'a> SharedCall<'a> {
    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Head => "head",
            Self::Header { hash, .. } => hash,
        }
    }
}

impl From<EvmQuery> for IntentStage {
    fn from(query: EvmQuery) -> Self {
        Self::Evm(query)
    }
}

impl From<SolanaQuery> for IntentStage {
    fn from(query: SolanaQuery) -> Self {
        Self::Solana(query)
    }
}

impl From<XrplQuery> for IntentStage {
    fn from(query: XrplQuery) -> Self {
        Self::Xrpl(query)
    }
}

impl IntentProgress {
    /// The state of a new intent. With `gap`, the intent only uses up that nonce.
    pub(crate) fn new(max_fee: Option<i64>, gap: Option<i64>, now: Time) -> Self {
        Self {
            earlier: Vec::new(),
            attempt: ChainAttempt::new(1, gap, now),
            stage: None,
            step: 0,
            leased: false,
            by_depth: false,
            due: None,
            waits: 0,
            problem: None,
            max_fee,
            purpose: if gap.is_some() { Purpose::FillGap } else { Purpose::Pay },
            replace_now: false,
        }
    }

    pub(crate) fn shared_call(&self) -> Option<SharedCall<'_>> {
        match self.stage.as_ref()? {
            IntentStage::Evm(EvmQuery::Head(_)) if self.waits >= WAITS_BEFORE_SHARING => {
                Some(SharedCall::Head)
            }
            IntentStage::Evm(EvmQuery::Ancestor { hash, height: Some(height), .. }) => {
                Some(SharedCall::Header { height: *height, hash })
            }
            _ => None,
        }
    }

    /// Adds a candidate, and drops the oldest signed bytes beyond `MAX_RAW_BYTES`. That is safe
    /// because only the newest candidate is ever broadcast, and the others are looked up by hash.
    pub(crate) fn add(&mut self, candidate: Candidate) {
        self.attempt.candidates.push(candidate);
        (self.attempt.pool_status, self.attempt.remedy, self.attempt.accepted) =
            (None, None, false);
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
