//! Hands out an intent's next step and applies its report, by calling the network's family.

use serde_json::Value;

use super::families::{evm, solana, xrpl};
use super::machine::{FamilyRules, IntentMachine, NextStage};
use super::model::{
    Candidate, ChainEvent, ChainFamily, ChainNetworkId, Fees, IntentPlan, IntentProblem,
    IntentProgress, IntentStage, IntentStatus, NetworkRecord, NodeJson, Purpose, RpcResult,
    WalletRecord, json,
};
use crate::Time;
use crate::wire::{Invalid, invalid, reply, string_enum};

string_enum! {
    /// What a step is for. A host can ignore it, since every step has either a `method` to call or
    /// an `unsigned` transaction to sign.
    pub enum ChainStepKind {
        /// Reads from a node, and changes nothing.
        LookUp,
        /// Signs an attempt's first candidate.
        Sign,
        /// Sends a candidate for the first time.
        Broadcast,
        /// Sends the same bytes again.
        Rebroadcast,
        /// Signs the same payment with the same nonce: at a higher fee, or as a refusal asks.
        Replace,
        /// Signs a transaction that does nothing but use up the nonce.
        Cancel,
    }
}

reply! {
    /// One thing for the host to do: a JSON-RPC call, or a signature.
    pub struct ChainStep {
        /// The intent's id, or the `id` that `next_step` was given.
        pub id: String,
        /// The step's number within its intent. Pass it back in the report.
        pub number: i64,
        /// What it is for.
        pub kind: ChainStepKind,
        /// The network whose node to call.
        pub network: ChainNetworkId,
        /// The wallet whose key signs.
        pub wallet: String,
        /// The JSON-RPC method to call, or none if this is a request to sign.
        pub method: Option<String>,
        /// The list of params for `method`.
        pub params: NodeJson,
        /// What to sign, if there is no `method`. On EVM it has the form that `eth_signTransaction`
        /// takes. Report the signed bytes, and never send them yourself.
        pub unsigned: NodeJson,
    }
}

/// The host's report on a step: the answer of the node or the signer, or the signer's refusal.
pub(super) enum StepReport<'a> {
    Answer(RpcResult<'a>),
    Refusal(&'a str),
}

impl<'a> StepReport<'a> {
    pub(super) fn new(
        result: Option<&'a NodeJson>,
        error: Option<&'a NodeJson>,
        refusal: Option<&'a str>,
    ) -> Result<Self, Invalid> {
        match (result, error, refusal) {
            (None, None, None) => Ok(Self::Answer(Ok(&Value::Null))),
            (Some(result), None, None) => Ok(Self::Answer(result.without_envelope())),
            (None, Some(error), None) => Ok(Self::Answer(error.without_envelope().and_then(Err))),
            (None, None, Some(reason)) => Ok(Self::Refusal(reason)),
            _ => Err(invalid("result", "only one of result, error and refusal can be given")),
        }
    }
}

impl IntentMachine {
    pub(super) fn new(
        intent_id: String,
        network: NetworkRecord,
        wallet: WalletRecord,
        plan: IntentPlan,
        mut progress: IntentProgress,
        now: Time,
    ) -> Self {
        progress.attempt.follow_clock(now);
        let rules: &'static dyn FamilyRules = match network.family {
            ChainFamily::Evm | ChainFamily::Erc4337 => &evm::Evm,
            ChainFamily::Solana => &solana::Solana,
            ChainFamily::Xrpl => &xrpl::Xrpl,
        };
        Self {
            intent_id,
            rules,
            network,
            wallet,
            plan,
            progress,
            now,
            events: Vec::new(),
            gap: None,
            passes_turn: false,
        }
    }

    /// Hands out the next step under a lease. The caller stores the progress before anyone sees it.
    pub(super) fn lease_step(&mut self) -> Option<ChainStep> {
        self.progress.stage.as_ref()?;
        // A pause does not hold back a gap filler: it pays nobody, and transactions that were
        // already sent cannot land without it.
        let unsent = self.attempt().status == IntentStatus::Queued;
        if self.wallet.paused && unsent && self.progress.purpose != Purpose::FillGap {
            let detail = match self.attempt().nonce {
                Some(nonce) => {
                    &format!("its wallet is paused, and later nonces wait for its {nonce}")
                }
                None => "its wallet is paused",
            };
            self.set_problem(IntentProblem::WalletPaused, detail);
            (self.progress.due, self.progress.leased) = (None, false);
            return None;
        }
        self.clear_problem(&[IntentProblem::WalletPaused]);
        if self.progress.leased {
            self.progress.stage = Some(self.restart_stage());
        }
        if let Some(IntentStage::Sign(_)) = self.progress.stage
            && !self.allocate_nonce()
        {
            self.progress.stage = Some(self.restart_stage());
        }
        self.progress.step = self.progress.step.saturating_add(1);
        self.progress.by_depth = self.network.settings.confirmations.is_some();
        (self.progress.leased, self.progress.due) =
            (true, Some(self.now.plus_millis(self.network.settings.lease_ms)));
        let step = self.current_step();
        if let Some(IntentStage::Send) = self.progress.stage {
            self.mark_sent();
        }
        step
    }

    /// Returns false if the wallet's next nonce is not known yet. A nonce is allocated as late as
    /// possible, so that an intent that cannot be prepared blocks no other.
    fn allocate_nonce(&mut self) -> bool {
        if self.network.family == ChainFamily::Solana || self.attempt().nonce.is_some() {
            return true;
        }
        self.progress.attempt.nonce = self.wallet.allocate_nonce();
        self.attempt().nonce.is_some()
    }

    fn mark_sent(&mut self) {
        let attempt = &mut self.progress.attempt;
        if let Some(newest) = attempt.candidates.last_mut().filter(|new| new.sent_at.is_none()) {
            newest.sent_at = Some(self.now);
            (attempt.status, attempt.priced_at) = (IntentStatus::Pending, self.now);
            self.progress.waits = 0;
            self.events.push(ChainEvent::Sent);
        }
    }

    /// The step for the current stage.
    pub(super) fn current_step(&self) -> Option<ChainStep> {
        let newest = self.attempt().candidates.last();
        let (kind, call, unsigned) = match self.progress.stage.as_ref()? {
            IntentStage::Evm(query) => {
                (ChainStepKind::LookUp, Some(query.rpc_call(self)), Value::Null)
            }
            IntentStage::Solana(query) => {
                (ChainStepKind::LookUp, Some(query.rpc_call(self)), Value::Null)
            }
            IntentStage::Xrpl(query) => {
                (ChainStepKind::LookUp, Some(query.rpc_call(self)), Value::Null)
            }
            IntentStage::Sign(fees) => {
                let kind = match (self.cancelling(), newest) {
                    (true, _) => ChainStepKind::Cancel,
                    (false, Some(_)) => ChainStepKind::Replace,
                    (false, None) => ChainStepKind::Sign,
                };
                (kind, None, self.rules.unsigned(self, *fees))
            }
            IntentStage::Send => {
                let kind = match newest?.sent_at {
                    Some(_) => ChainStepKind::Rebroadcast,
                    None => ChainStepKind::Broadcast,
                };
                (kind, Some(self.rules.broadcast(self, &newest?.signed.raw)), Value::Null)
            }
        };
        let (method, params) = call.unzip();
        Some(ChainStep {
            id: self.intent_id.clone(),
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
        self.progress.leased && self.progress.step == step
    }

    /// Applies the report on the leased step.
    pub(super) fn on_report(&mut self, report: &StepReport) {
        let Some(stage) = self.progress.stage.clone() else { return };
        let refused;
        let answer = match report {
            StepReport::Answer(answer) => *answer,
            StepReport::Refusal(reason) => {
                refused = Value::from(*reason);
                Err(&refused)
            }
        };
        let parsed = match stage {
            IntentStage::Evm(query) => query.on_answer(self, answer),
            IntentStage::Solana(query) => query.on_answer(self, answer),
            IntentStage::Xrpl(query) => query.on_answer(self, answer),
            IntentStage::Sign(fees) => Ok(self.on_signer_report(fees, report)),
            IntentStage::Send => Ok(self.on_broadcast(self.rules.read_broadcast(self, answer))),
        };
        let next = parsed.unwrap_or_else(|detail| {
            self.set_problem(IntentProblem::NodeFailed, &detail);
            self.restart_later()
        });
        self.advance(next);
    }

    fn on_signer_report(&mut self, fees: Fees, report: &StepReport) -> NextStage {
        let queued = self.attempt().status == IntentStatus::Queued;
        let (problem, detail) = match report {
            StepReport::Refusal(reason) => (IntentProblem::SignerRefused, (*reason).to_owned()),
            StepReport::Answer(Err(error)) => (IntentProblem::SignerFailed, json::message(error)),
            StepReport::Answer(Ok(answer)) => match self.rules.check_signed(self, fees, answer) {
                Ok(signed) => {
                    let (cancels, at) = (self.cancelling(), self.now);
                    let candidate = Candidate { signed, cancels, at, sent_at: None };
                    self.progress.add(candidate);
                    (self.progress.problem, self.progress.replace_now) = (None, false);
                    self.events.push(ChainEvent::Signed);
                    return NextStage::Now(IntentStage::Send);
                }
                Err(detail) => (IntentProblem::BadSignature, detail),
            },
        };
        if problem == IntentProblem::SignerRefused {
            if queued && self.progress.purpose == Purpose::Pay {
                let next = self.end(IntentStatus::Withdrawn);
                self.progress.problem = Some((problem, json::detail(&detail)));
                return next;
            }
            (self.progress.replace_now, self.progress.attempt.priced_at) = (false, self.now);
        }
        self.set_problem(problem, &detail);
        // A signer that is down must not keep what is already signed from being sent again.
        if queued { self.restart_later() } else { NextStage::Now(IntentStage::Send) }
    }
}
