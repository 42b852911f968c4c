//! An intent's state machine, and what it needs from a family.
//!
//! A family only builds calls and interprets answers. It ends an attempt through the transitions in
//! `outcome.rs`, and never sets a status itself.

use serde_json::Value;

use super::broadcast::BroadcastAnswer;
use crate::Time;
use crate::intents::model::{
    ChainAttempt, ChainEvent, Fees, IntentPlan, IntentProblem, IntentProgress, IntentStage,
    IntentStatus, NetworkRecord, Parsed, Purpose, RpcCall, RpcResult, Signed, WalletRecord, json,
};

/// What the shared transitions and the dispatch need from a family of chains.
pub(crate) trait FamilyRules {
    /// The first query on the way to an attempt's first signature.
    fn preparation_stage(&self, machine: &IntentMachine) -> IntentStage;
    /// The first query of each round of look-ups, once a candidate has been sent.
    fn polling_stage(&self, machine: &IntentMachine) -> IntentStage;
    fn unsigned(&self, machine: &IntentMachine, fees: Fees) -> Value;
    /// Checks a signer's answer against [`FamilyRules::unsigned`], and hashes it.
    fn check_signed(&self, machine: &IntentMachine, fees: Fees, answer: &Value) -> Parsed<Signed>;
    fn broadcast(&self, machine: &IntentMachine, raw: &str) -> RpcCall;
    fn read_broadcast(&self, machine: &IntentMachine, answer: RpcResult) -> BroadcastAnswer;
}

/// Where a transition leads: to a stage that is due now, to one due after a backoff, or to the end.
pub(crate) enum NextStage {
    Now(IntentStage),
    Later(IntentStage),
    Nothing,
}

/// The working copy of one intent and its wallet during one transition.
pub(crate) struct IntentMachine {
    /// Unique to the intent.
    pub intent_id: String,
    /// The rules of the network's family.
    pub rules: &'static dyn FamilyRules,
    pub network: NetworkRecord,
    pub wallet: WalletRecord,
    pub plan: IntentPlan,
    pub progress: IntentProgress,
    pub now: Time,
    pub events: Vec<ChainEvent>,
    /// A nonce that was given up, and would block later ones unless it is filled.
    pub gap: Option<i64>,
    /// Whether its bytes have just got further, so that a node may now take the next nonce.
    pub passes_turn: bool,
}

impl IntentMachine {
    pub(crate) fn attempt(&self) -> &ChainAttempt {
        &self.progress.attempt
    }

    /// Whether the next signature is for a transaction that does nothing but use up the nonce.
    pub(crate) fn cancelling(&self) -> bool {
        self.progress.purpose != Purpose::Pay
    }

    /// The stage to restart from after a failure, a wait or a lost step. Once bytes have been
    /// handed out, that is always a look-up.
    pub(crate) fn restart_stage(&self) -> IntentStage {
        match (self.attempt().status, self.attempt().candidates.is_empty()) {
            (IntentStatus::Queued, true) => self.rules.preparation_stage(self),
            (IntentStatus::Queued, false) => IntentStage::Send,
            _ => self.rules.polling_stage(self),
        }
    }

    pub(crate) fn restart_later(&self) -> NextStage {
        NextStage::Later(self.restart_stage())
    }

    /// Enters the next stage and ends the lease, so that a late report is discarded.
    pub(crate) fn advance(&mut self, next: NextStage) {
        self.progress.leased = false;
        (self.progress.stage, self.progress.due) = match next {
            NextStage::Now(stage) => (Some(stage), Some(self.now)),
            NextStage::Later(stage) => {
                let wait = self.network.settings.backoff_ms(self.progress.waits);
                self.progress.waits = self.progress.waits.saturating_add(1);
                (Some(stage), Some(self.now.plus_millis(wait)))
            }
            NextStage::Nothing => (None, None),
        };
    }

    /// Makes an active intent due now.
    pub(crate) fn wake(&mut self) {
        self.progress.waits = 0;
        self.clear_problem(&[IntentProblem::WalletPaused]);
        self.advance(NextStage::Now(self.restart_stage()));
    }

    /// Records what delays the intent. `Stuck` is emitted only if it had no problem before.
    pub(crate) fn set_problem(&mut self, problem: IntentProblem, detail: &str) {
        if self.progress.problem.replace((problem, json::detail(detail))).is_none() {
            self.events.push(ChainEvent::Stuck);
        }
    }

    pub(crate) fn clear_problem(&mut self, problems: &[IntentProblem]) {
        self.progress.problem.take_if(|(problem, _)| problems.contains(problem));
    }
}

/// Continues at once with another query.
pub(crate) fn ask(query: impl Into<IntentStage>) -> Parsed<NextStage> {
    Ok(NextStage::Now(query.into()))
}
