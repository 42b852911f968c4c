//! The rules that every family shares: handing out a step, and hearing its answer.
//!
//! A family only asks and reads. An attempt ends through [`Course::end`] and nowhere else.

use serde_json::Value;

use super::fee_cause::PoolStatus;
use super::json::{self, Answer, Read};
use super::plan::Plan;
use super::progress::{Aim, Attempt, Candidate, Fees, Progress, Signed, Stage};
use super::{
    ChainEvent, ChainFamily, ChainStep, ChainStepKind, IntentProblem, IntentStatus, NetworkRecord,
    NodeJson, WalletRecord, evm, solana, xrpl,
};
use crate::Time;

/// A JSON-RPC method and its params.
pub(crate) type Rpc = (&'static str, Value);

pub(super) trait Family {
    /// The first question on the way to an attempt's first signature.
    fn prepare(&self, course: &Course) -> Stage;
    /// The first question of a round of look-ups.
    fn watch(&self, course: &Course) -> Stage;
    fn unsigned(&self, course: &Course, fees: Fees) -> Value;
    /// Checks a signer's answer against [`Family::unsigned`], and hashes it.
    fn signed(&self, course: &Course, fees: Fees, answer: &Value) -> Read<Signed>;
    fn broadcast(&self, course: &Course, raw: &str) -> Rpc;
    /// What an operator should know of a broadcast's answer. It never decides anything.
    fn objection(&self, answer: Answer) -> Option<(IntentProblem, String)>;
    /// What a broadcast's answer says of the fee, if anything.
    fn pool_status(&self, answer: Answer, now: Time) -> Option<PoolStatus>;
}

pub(crate) enum Next {
    Now(Stage),
    Later(Stage),
    Nothing,
}

/// What a host says about a step.
pub(super) enum Report<'a> {
    Answer(Answer<'a>),
    Refusal(&'a str),
}

/// One intent and its wallet, at one moment.
pub(crate) struct Course {
    /// Unique to the intent.
    pub name: String,
    pub network: NetworkRecord,
    pub wallet: WalletRecord,
    pub plan: Plan,
    pub progress: Progress,
    pub now: Time,
    pub events: Vec<ChainEvent>,
    /// A nonce that was given up, and would block later ones unless it is filled.
    pub gap: Option<i64>,
}

impl Course {
    fn family(&self) -> &'static dyn Family {
        match self.network.family {
            ChainFamily::Evm | ChainFamily::Erc4337 => &evm::Evm,
            ChainFamily::Solana => &solana::Solana,
            ChainFamily::Xrpl => &xrpl::Xrpl,
        }
    }

    pub(super) fn attempt(&self) -> &Attempt {
        &self.progress.attempt
    }

    /// Whether the next signature is for a transaction that does nothing but use the slot.
    pub(super) fn cancelling(&self) -> bool {
        self.progress.aim != Aim::Pay
    }

    /// Where to go on after any doubt. Once bytes are out, that is a look-up.
    pub(super) fn safe_stage(&self) -> Stage {
        match (self.attempt().status, self.attempt().candidates.is_empty()) {
            (IntentStatus::Queued, true) => self.family().prepare(self),
            (IntentStatus::Queued, false) => Stage::Send,
            _ => self.family().watch(self),
        }
    }

    pub(super) fn later(&self) -> Next {
        Next::Later(self.safe_stage())
    }

    /// Moves on, so that the answer to any step that is out is discarded.
    pub(super) fn go(&mut self, next: Next) {
        self.progress.taken = false;
        (self.progress.stage, self.progress.due) = match next {
            Next::Now(stage) => (Some(stage), Some(self.now)),
            Next::Later(stage) => {
                let wait = self.network.settings.backoff_ms(self.progress.waits);
                self.progress.waits = self.progress.waits.saturating_add(1);
                (Some(stage), Some(self.now.plus_millis(wait)))
            }
            Next::Nothing => (None, None),
        };
    }

    /// Makes an active intent due now.
    pub(super) fn wake(&mut self) {
        self.progress.waits = 0;
        self.clear(&[IntentProblem::WalletPaused]);
        self.go(Next::Now(self.safe_stage()));
    }

    pub(super) fn note(&mut self, problem: IntentProblem, detail: &str) {
        if self.progress.problem.replace((problem, json::detail(detail))).is_none() {
            self.events.push(ChainEvent::Stuck);
        }
    }

    pub(super) fn clear(&mut self, problems: &[IntentProblem]) {
        self.progress.problem.take_if(|(problem, _)| problems.contains(problem));
    }

    /// Hands out the next step under a lease. The caller stores the progress before anyone sees it.
    pub(super) fn take(&mut self) -> Option<ChainStep> {
        self.progress.stage.as_ref()?;
        // Filling a gap pays nobody, and bytes that are already out wait for it.
        let unsent = self.attempt().status == IntentStatus::Queued;
        if self.wallet.paused && unsent && self.progress.aim != Aim::FillGap {
            let detail = match self.attempt().nonce {
                Some(nonce) => {
                    &format!("its wallet is paused, and later nonces wait for its {nonce}")
                }
                None => "its wallet is paused",
            };
            self.note(IntentProblem::WalletPaused, detail);
            (self.progress.due, self.progress.taken) = (None, false);
            return None;
        }
        self.clear(&[IntentProblem::WalletPaused]);
        if self.progress.taken {
            self.progress.stage = Some(self.safe_stage());
        }
        if let Some(Stage::Sign(_)) = self.progress.stage
            && !self.take_nonce()
        {
            self.progress.stage = Some(self.safe_stage());
        }
        self.progress.step = self.progress.step.saturating_add(1);
        self.progress.by_depth = self.network.settings.confirmations.is_some();
        (self.progress.taken, self.progress.due) =
            (true, Some(self.now.plus_millis(self.network.settings.lease_ms)));
        let step = self.step();
        if let Some(Stage::Send) = self.progress.stage {
            self.hand_out();
        }
        step
    }

    /// A nonce is taken as late as can be, so that an intent that cannot be prepared blocks no other.
    fn take_nonce(&mut self) -> bool {
        if self.network.family == ChainFamily::Solana || self.attempt().nonce.is_some() {
            return true;
        }
        self.progress.attempt.nonce = self.wallet.take_nonce();
        self.attempt().nonce.is_some()
    }

    fn hand_out(&mut self) {
        let attempt = &mut self.progress.attempt;
        if let Some(newest) = attempt.candidates.last_mut().filter(|new| new.sent_at.is_none()) {
            newest.sent_at = Some(self.now);
            (attempt.status, attempt.priced_at) = (IntentStatus::Pending, self.now);
            self.progress.waits = 0;
            self.events.push(ChainEvent::Sent);
        }
    }

    /// The step for the present stage.
    pub(super) fn step(&self) -> Option<ChainStep> {
        let newest = self.attempt().candidates.last();
        let (kind, call, unsigned) = match self.progress.stage.as_ref()? {
            Stage::Evm(ask) => (ChainStepKind::LookUp, Some(ask.call(self)), Value::Null),
            Stage::Solana(ask) => (ChainStepKind::LookUp, Some(ask.call(self)), Value::Null),
            Stage::Xrpl(ask) => (ChainStepKind::LookUp, Some(ask.call(self)), Value::Null),
            Stage::Sign(fees) => {
                let kind = match (self.cancelling(), newest) {
                    (true, _) => ChainStepKind::Cancel,
                    (false, Some(_)) => ChainStepKind::Replace,
                    (false, None) => ChainStepKind::Sign,
                };
                (kind, None, self.family().unsigned(self, *fees))
            }
            Stage::Send => {
                let kind = match newest?.sent_at {
                    Some(_) => ChainStepKind::Rebroadcast,
                    None => ChainStepKind::Broadcast,
                };
                (kind, Some(self.family().broadcast(self, &newest?.signed.raw)), Value::Null)
            }
        };
        let (method, params) = call.unzip();
        Some(ChainStep {
            id: self.name.clone(),
            number: self.progress.step,
            kind,
            network: self.network.id.clone(),
            wallet: self.wallet.address.clone(),
            method: method.map(String::from),
            params: NodeJson(params.unwrap_or_default()),
            unsigned: NodeJson(unsigned),
        })
    }

    pub(super) fn awaits(&self, step: i64) -> bool {
        self.progress.taken && self.progress.step == step
    }

    /// Takes the answer to the step that is out.
    pub(super) fn hear(&mut self, report: &Report) {
        let Some(stage) = self.progress.stage.clone() else { return };
        let refused;
        let answer = match report {
            Report::Answer(answer) => *answer,
            Report::Refusal(reason) => {
                refused = Value::from(*reason);
                Err(&refused)
            }
        };
        let heard = match stage {
            Stage::Evm(ask) => ask.hear(self, answer),
            Stage::Solana(ask) => ask.hear(self, answer),
            Stage::Xrpl(ask) => ask.hear(self, answer),
            Stage::Sign(fees) => Ok(self.hear_signer(fees, report)),
            Stage::Send => {
                if let Some(status) = self.family().pool_status(answer, self.now) {
                    self.set_pool_status(status);
                }
                match self.family().objection(answer) {
                    Some((problem, detail)) => self.note(problem, &detail),
                    None => self.clear(&[IntentProblem::Declined, IntentProblem::Invalid]),
                }
                Ok(self.later())
            }
        };
        let next = heard.unwrap_or_else(|detail| {
            self.note(IntentProblem::NodeFailed, &detail);
            self.later()
        });
        self.go(next);
    }

    fn hear_signer(&mut self, fees: Fees, report: &Report) -> Next {
        let queued = self.attempt().status == IntentStatus::Queued;
        let (problem, detail) = match report {
            Report::Refusal(reason) => (IntentProblem::SignerRefused, (*reason).to_owned()),
            Report::Answer(Err(error)) => (IntentProblem::SignerFailed, json::message(error)),
            Report::Answer(Ok(answer)) => match self.family().signed(self, fees, answer) {
                Ok(signed) => {
                    let (cancels, at) = (self.cancelling(), self.now);
                    let candidate = Candidate { signed, cancels, at, sent_at: None };
                    self.progress.add(candidate);
                    (self.progress.problem, self.progress.hurry) = (None, false);
                    self.events.push(ChainEvent::Signed);
                    return Next::Now(Stage::Send);
                }
                Err(detail) => (IntentProblem::BadSignature, detail),
            },
        };
        if problem == IntentProblem::SignerRefused {
            if queued && self.progress.aim == Aim::Pay {
                let next = self.end(IntentStatus::Withdrawn);
                self.progress.problem = Some((problem, json::detail(&detail)));
                return next;
            }
            (self.progress.hurry, self.progress.attempt.priced_at) = (false, self.now);
        }
        self.note(problem, &detail);
        // A signer that is down must not keep what is already signed from being sent again.
        if queued { self.later() } else { Next::Now(Stage::Send) }
    }
}
