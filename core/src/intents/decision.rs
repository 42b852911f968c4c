//! The intent machine as a pure function, for callers who keep their own tables.

use super::dispatch::{ChainStep, StepReport};
use super::machine::IntentMachine;
use super::model::{
    AddChainNetwork, ChainAmount, ChainEvent, ChainText, IntentPlan, IntentProblem, IntentProgress,
    IntentStatus, NetworkRecord, NodeJson, ReviewReason, WalletRecord, sanitize,
};
use super::submit::SubmitIntent;
use super::view::IntentAttempt;
use super::wallet::AddChainWallet;
use crate::wire::{Field, invalid, reply, request, string_enum, to_json};
use crate::{Error, Label, Text, Time};

string_enum! {
    /// The action to apply to an intent.
    pub enum IntentAction {
        /// Hands out its next step. If the last was never reported, that counts as lost.
        Take,
        /// Applies the answer to step `number`.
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
        /// The intent's request, which must be the same in every call. The caller holds any `funds`
        /// itself.
        intent: SubmitIntent,
        /// The current time.
        now: Time,
    } optional {
        /// The action to apply. `take` unless given.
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
    /// An intent's new state, and what to do next.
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
        /// Whether something else sends from the wallet. If so, start no new intent on it.
        pub pause_wallet: bool,
        /// What delays the intent.
        pub problem: Option<IntentProblem>,
        /// Why it needs an operator.
        pub review_reason: Option<ReviewReason>,
        /// Details of the problem or the review.
        pub detail: Option<String>,
        /// Its last attempt.
        pub attempt: IntentAttempt,
        /// The events that this action caused.
        pub events: Vec<ChainEvent>,
    }
}

fn machine(input: &DecideChainStep) -> Result<IntentMachine, Error> {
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
        None => IntentProgress::new(
            network.fee_cap(input.intent.max_fee.as_ref())?,
            input.fills,
            input.now,
        ),
    };
    let plan =
        IntentPlan::new(network.family, &wallet, &input.intent).map_err(|e| e.within("intent"))?;
    Ok(IntentMachine::new(input.id.to_string(), network, wallet, plan, progress, input.now))
}

/// Runs [`DecideChainStep`].
pub fn next_step(input: DecideChainStep) -> Result<ChainDecision, Error> {
    input.check()?;
    let (mut machine, mut step) = (machine(&input)?, None);
    if input.state.is_none() {
        machine.wake();
    }
    let max_fee = machine.network.fee_cap(input.max_fee.as_ref())?;
    match input.action.unwrap_or(IntentAction::Take) {
        IntentAction::Take => step = machine.lease_step(),
        IntentAction::Report => {
            let refusal = input.refusal.as_deref().map(sanitize);
            let report =
                StepReport::new(input.result.as_ref(), input.error.as_ref(), refusal.as_deref())?;
            if machine.awaits(input.number.ok_or_else(|| invalid("number", "is required"))?) {
                machine.on_report(&report);
            }
        }
        IntentAction::SpeedUp => machine.speed_up(max_fee)?,
        IntentAction::Cancel => machine.cancel(max_fee)?,
        IntentAction::Retry => machine.retry(max_fee)?,
    }
    let (state, progress) = (to_json(&machine.progress), machine.progress);
    let (problem, problem_detail) = progress.problem.unzip();
    let (review_reason, review_detail) = progress.attempt.review.clone().unzip();
    Ok(ChainDecision {
        state,
        status: progress.attempt.status,
        step,
        due_at: progress.due,
        next_nonce: machine.wallet.next_nonce,
        gap: machine.gap,
        pause_wallet: machine.wallet.paused,
        problem,
        review_reason,
        detail: review_detail.or(problem_detail),
        attempt: IntentAttempt::of(progress.attempt),
        events: machine.events,
    })
}
