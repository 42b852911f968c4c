//! The book's rule for an intent, for callers who keep their own tables.

use super::course::{Course, Report};
use super::plan::Plan;
use super::progress::Progress;
use super::sanitize::sanitize;
use super::{
    AddChainNetwork, AddChainWallet, ChainAmount, ChainEvent, ChainStep, ChainText, IntentAttempt,
    IntentProblem, IntentStatus, NetworkRecord, NodeJson, ReviewReason, SubmitIntent, WalletRecord,
};
use crate::wire::{Field, invalid, reply, request, string_enum, to_json};
use crate::{Error, Label, Text, Time};

string_enum! {
    /// What happens to an intent.
    pub enum IntentAction {
        /// Hands out its next step. If the last was never reported, that counts as lost.
        Take,
        /// Hears the answer to step `number`.
        Report,
        /// Asks for a replacement at a higher fee.
        SpeedUp,
        /// Withdraws it, or asks for a cancellation.
        Cancel,
        /// Begins a new attempt, where that is safe.
        Retry,
    }
}

request! {
    /// The next safe step for an intent, by the rule that the book follows. Store `state` and
    /// `next_nonce` together, under a lock on the wallet, before doing the step.
    pub struct DecideChainStep {
        /// Unique to the intent.
        id: Label,
        /// Its network.
        network: AddChainNetwork,
        /// What it wishes, the same in every call. Its `funds` are for the caller to hold.
        intent: SubmitIntent,
        /// The time.
        now: Time,
    } optional {
        /// What happens. `take` unless given.
        action: IntentAction,
        /// The `state` of the last decision. Without it, the intent is new.
        state: ChainText,
        /// The wallet's `next_nonce` from its last decision, for any intent.
        next_nonce: i64,
        /// For ERC-4337, the key of the wallet's nonces.
        nonce_key: ChainAmount,
        /// Makes a new intent that only uses up this nonce: another decision's `gap`.
        fills: i64,
        /// For a report, the step's number.
        number: i64,
        /// For a report, the node's result or the signed bytes.
        result: NodeJson,
        /// For a report, the error.
        error: NodeJson,
        /// For a report, why the signer will not sign.
        refusal: Text,
        /// For an operator's action, a new fee cap.
        max_fee: ChainAmount,
    }
}

reply! {
    /// What follows for an intent.
    pub struct ChainDecision {
        /// To store, and to pass to the next call unchanged. It holds signed bytes.
        pub state: String,
        /// Where the intent stands.
        pub status: IntentStatus,
        /// The step that `take` handed out, unless the intent has none left.
        pub step: Option<ChainStep>,
        /// When to `take` next.
        pub due_at: Option<Time>,
        /// The wallet's next nonce, to store.
        pub next_nonce: Option<i64>,
        /// A nonce that blocks later ones until a new intent `fills` it.
        pub gap: Option<i64>,
        /// Whether something else uses the wallet, so that it should start nothing new.
        pub pause_wallet: bool,
        /// What holds the intent up.
        pub problem: Option<IntentProblem>,
        /// Why it needs an operator.
        pub review_reason: Option<ReviewReason>,
        /// The particulars of either.
        pub detail: Option<String>,
        /// Its last attempt.
        pub attempt: IntentAttempt,
        /// What happened.
        pub events: Vec<ChainEvent>,
    }
}

fn course(input: &DecideChainStep) -> Result<Course, Error> {
    let network = NetworkRecord::new(&input.network).map_err(|e| e.within("network"))?;
    input.intent.wallet.address(network.family).map_err(|e| e.within("intent.wallet"))?;
    let mut wallet = AddChainWallet::new(&network.id, input.intent.wallet.clone());
    (wallet.next_nonce, wallet.nonce_key) = (input.next_nonce, input.nonce_key.clone());
    let wallet = WalletRecord::new(&network, &wallet)?;
    if input.fills.is_some_and(|gap| gap < 0 || Some(gap) >= wallet.next_nonce) {
        return Err(invalid("fills", "must be a nonce below next_nonce").into());
    }
    let progress = match &input.state {
        Some(state) => serde_json::from_str(state.as_str())
            .map_err(|_| invalid("state", "must be that of an earlier decision"))?,
        None => {
            Progress::new(network.fee_cap(input.intent.max_fee.as_ref())?, input.fills, input.now)
        }
    };
    Ok(Course {
        name: input.id.to_string(),
        plan: Plan::new(network.family, &wallet, &input.intent).map_err(|e| e.within("intent"))?,
        network,
        wallet,
        progress,
        now: input.now,
        events: Vec::new(),
        gap: None,
    })
}

/// Runs [`DecideChainStep`].
pub fn next_step(input: DecideChainStep) -> Result<ChainDecision, Error> {
    input.check()?;
    let (mut course, mut step) = (course(&input)?, None);
    if input.state.is_none() {
        course.wake();
    }
    let max_fee = course.network.fee_cap(input.max_fee.as_ref())?;
    match input.action.unwrap_or(IntentAction::Take) {
        IntentAction::Take => step = course.take(),
        IntentAction::Report => {
            let refusal = input.refusal.as_deref().map(sanitize);
            let report =
                Report::new(input.result.as_ref(), input.error.as_ref(), refusal.as_deref())?;
            if course.awaits(input.number.ok_or_else(|| invalid("number", "is required"))?) {
                course.hear(&report);
            }
        }
        IntentAction::SpeedUp => course.speed_up(max_fee)?,
        IntentAction::Cancel => course.cancel(max_fee)?,
        IntentAction::Retry => course.retry(max_fee)?,
    }
    let (state, progress) = (to_json(&course.progress), course.progress);
    let (problem, problem_detail) = progress.problem.unzip();
    let (review_reason, review_detail) = progress.attempt.review.clone().unzip();
    Ok(ChainDecision {
        state,
        status: progress.attempt.status,
        step,
        due_at: progress.due,
        next_nonce: course.wallet.next_nonce,
        gap: course.gap,
        pause_wallet: course.wallet.paused,
        problem,
        review_reason,
        detail: review_detail.or(problem_detail),
        attempt: IntentAttempt::of(progress.attempt),
        events: course.events,
    })
}
