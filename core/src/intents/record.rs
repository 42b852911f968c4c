//! The stored intent. Each transition is written here, together with its effect on the ledger
//! funds.

use serde::{Deserialize, Serialize};

use super::machine::IntentMachine;
use super::model::{
    ChainAttempt, ChainError, ChainEvent, ChainNetworkId, IntentId, IntentPlan, IntentProgress,
    IntentStatus, NetworkRecord, ReviewReason, WalletRecord, network_id, network_scope, wallet_id,
};
use crate::kernel::{
    END, Findings, Indexed, Outcome, Record, RecordId, Redaction, Scope, Tx, WRONG_ID,
};
use crate::ledger::{AccountId, HoldId, NewHold, TransactionId, TransactionRecord};
use crate::wire::derive_id;
use crate::{Key, Money, Time};

pub(crate) const CONTROLLER: &str = "chain";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IntentRecord {
    pub id: IntentId,
    pub key: Key,
    pub network: ChainNetworkId,
    pub wallet: String,
    pub plan: IntentPlan,
    pub progress: IntentProgress,
    pub funds: Option<HeldFunds>,
    /// The intent whose nonce this one uses up.
    pub fills: Option<IntentId>,
    pub position: i64,
    pub at: Time,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HeldFunds {
    pub source: AccountId,
    pub destination: AccountId,
    pub amount: Money,
    /// The latest hold. A retry after a release places a new one.
    pub hold: HoldId,
    /// The amount that confirming captures. It is the whole, unless an operator resolves for less.
    pub payable: Money,
}

/// What the registry's hooks are given once an intent has been stored with a new status.
pub(crate) struct IntentChanged {
    pub intent: IntentRecord,
    pub before: IntentStatus,
}

/// The key prefix of one listing of open intents: a wallet's, or without one the whole network's.
pub(crate) fn intent_listing(list: &str, network: &str, wallet: Option<&str>) -> String {
    format!("intents/{list}/{network}{END}{}{END}", wallet.unwrap_or_default())
}

impl Record for IntentRecord {
    const KIND: &'static str = "intent";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        self.status().is_open()
    }

    fn indexed(&self) -> Indexed {
        let (progress, active) = (&self.progress, self.status().is_active());
        let places = [
            ("open", Some(String::new())),
            ("stuck", (progress.problem.is_some() || !active).then(String::new)),
            ("due", progress.due.map(Time::sortable)),
            ("parked", (active && progress.due.is_none()).then(String::new)),
            ("nonce", progress.attempt.nonce.filter(|_| active).map(|nonce| format!("{nonce}/"))),
        ];
        let mut listings = Vec::new();
        for (list, place) in places {
            let Some(place) = place else { continue };
            for wallet in [None, Some(&*self.wallet)] {
                let list = intent_listing(list, &self.network, wallet);
                listings.push(format!("{list}{place}{:016}", self.position));
            }
        }
        if self.status() != IntentStatus::Queued {
            let list = intent_listing("sent", &self.network, Some(&self.wallet));
            listings.push(format!("{list}{:016}", self.position));
        }
        if let Some(call) = progress.shared_call().filter(|_| progress.leased) {
            let list = intent_listing("asking", &self.network, None);
            listings.push(format!("{list}{}/{:016}", call.name(), self.position));
        }
        Indexed { deadline: None, listings }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit_intent(tx, self, findings)
    }

    fn redacted(&self, _: &Redaction) -> Option<Self> {
        let mut redacted = self.clone();
        let attempt = &mut redacted.progress.attempt;
        attempt.resolution.take().or(attempt.review_note.take()).map(|_| redacted)
    }
}

impl IntentRecord {
    pub(crate) fn load(tx: &mut Tx, id: IntentId) -> Outcome<Self> {
        tx.find(&RecordId::keyed(id))?.ok_or_else(|| ChainError::IntentNotFound { id }.into())
    }

    pub(crate) fn status(&self) -> IntentStatus {
        self.progress.attempt.status
    }

    /// The ledger transaction that confirming makes.
    pub(super) fn capture_id(&self) -> TransactionId {
        derive_id(self.id, "capture")
    }

    pub(super) fn machine(&self, tx: &mut Tx) -> Outcome<IntentMachine> {
        let scope = network_scope(&self.network).id().clone();
        tx.prefetch([scope, network_id(&self.network), wallet_id(&self.network, &self.wallet)])?;
        let network = NetworkRecord::load(tx, &self.network)?;
        let wallet = tx.get(&wallet_id(&self.network, &self.wallet))?;
        let (plan, progress) = (self.plan.clone(), self.progress.clone());
        Ok(IntentMachine::new(self.id.to_string(), network, wallet, plan, progress, tx.now()))
    }

    /// Runs `rule` on the intent's machine, and stores all that follows: the events, the wallet,
    /// the ledger funds, a new intent to fill any nonce that was given up, and the next nonce's
    /// turn.
    pub(super) fn transition(
        mut self,
        tx: &mut Tx,
        rule: impl FnOnce(&mut Tx, &mut IntentMachine) -> Outcome<()>,
    ) -> Outcome<Self> {
        let (mut machine, was_open, before) = (self.machine(tx)?, self.live(), self.status());
        rule(tx, &mut machine)?;
        self.progress = machine.progress;
        machine.events.into_iter().for_each(|event| tx.emit(event, self.id));
        machine.wallet.save(tx)?;
        match (was_open, self.live()) {
            (false, true) => self.hold_funds(tx)?,
            (true, false) => self.settle_funds(tx)?,
            (true, true) | (false, false) => {}
        }
        tx.put(self.clone());
        if self.status() != before {
            tx.run_hooks(&IntentChanged { intent: self.clone(), before })?;
        }
        if let Some(nonce) = machine.gap {
            let max_fee = self.progress.max_fee.filter(|cap| *cap > machine.network.max_fee());
            let mut progress = IntentProgress::new(max_fee, Some(nonce), tx.now());
            let attempt = &self.progress.attempt;
            progress.attempt.rival =
                attempt.newest_fees().filter(|_| attempt.left_in_flight).or(attempt.rival);
            let filler = Self {
                id: derive_id(self.id, &format!("gap {}", self.progress.attempt.number)),
                plan: IntentPlan::default(),
                progress,
                funds: None,
                fills: Some(self.id),
                ..self.clone()
            };
            filler.begin(tx)?;
        }
        if let Some(nonce) = self.progress.attempt.nonce.filter(|_| machine.passes_turn) {
            self.pass_turn(tx, nonce + 1)?;
        }
        Ok(self)
    }

    /// Wakes the wallet's intent with this nonce, if it waits for its turn.
    fn pass_turn(&self, tx: &mut Tx, nonce: i64) -> Outcome<()> {
        let list =
            intent_listing("nonce", &self.network, Some(&self.wallet)) + &format!("{nonce}/");
        let Some((_, id)) = tx.listed_in(&network_scope(&self.network), &list, None, 1)?.pop()
        else {
            return Ok(());
        };
        let next = tx.get::<Self>(&id)?;
        if next.machine(tx)?.waits_for_turn() {
            next.transition(tx, |_, machine| {
                machine.wake();
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Stores a new intent, holds its funds and makes it due.
    pub(super) fn begin(mut self, tx: &mut Tx) -> Outcome<Self> {
        tx.emit(ChainEvent::Created, self.id);
        (self.position, self.at) = (tx.next_position(&network_scope(&self.network))?, tx.now());
        self.hold_funds(tx)?;
        self.transition(tx, |_, machine| {
            machine.wake();
            Ok(())
        })
    }

    fn hold_funds(&mut self, tx: &mut Tx) -> Outcome<()> {
        let Some(funds) = &mut self.funds else { return Ok(()) };
        funds.hold = hold_id(self.id, self.progress.attempt.number);
        let hold = tx.place_hold(NewHold {
            id: funds.hold,
            key: &self.key,
            source: &funds.source,
            destination: Some(&funds.destination),
            amount: funds.amount,
            expires_at: None,
            controller: Some(CONTROLLER),
            note: Default::default(),
        });
        hold.map(drop)
    }

    fn settle_funds(&self, tx: &mut Tx) -> Outcome<()> {
        let Some(funds) = &self.funds else { return Ok(()) };
        if self.status() != IntentStatus::Confirmed {
            return tx.release_down_to(funds.hold, Money::zero(funds.amount.scale()));
        }
        tx.release_down_to(funds.hold, funds.payable)?;
        tx.capture_controlled(funds.hold, funds.payable, &funds.destination, self.capture_id())?;
        Ok(())
    }
}

pub(super) fn hold_id(intent: IntentId, attempt: i64) -> HoldId {
    derive_id(intent, &format!("hold {attempt}"))
}

fn status_matches_evidence(attempt: &ChainAttempt) -> bool {
    let sent = attempt.candidates.iter().any(|candidate| candidate.sent_at.is_some());
    let landed = attempt.landing.as_ref().map(|landing| attempt.candidates.get(landing.candidate));
    let cancels = landed.flatten().map(|candidate| candidate.cancels);
    let reviewed =
        attempt.review.as_ref().is_some_and(|it| sent || it.0 == ReviewReason::Requested);
    match attempt.status {
        IntentStatus::Queued | IntentStatus::Withdrawn => !sent && landed.is_none(),
        IntentStatus::Pending | IntentStatus::Expired => sent && landed.is_none(),
        IntentStatus::Included => sent && cancels.is_some(),
        IntentStatus::NeedsReview | IntentStatus::Unpaid => reviewed,
        IntentStatus::Confirmed => (sent && cancels == Some(false)) || reviewed,
        IntentStatus::Reverted => sent && cancels == Some(false),
        IntentStatus::Cancelled => sent && cancels == Some(true),
    }
}

fn hold_matches_status(tx: &mut Tx, intent: &IntentRecord) -> Outcome<bool> {
    let Some(funds) = &intent.funds else { return Ok(true) };
    let hold = tx.hold(funds.hold)?;
    let capture = tx.find::<TransactionRecord>(&RecordId::keyed(intent.capture_id()))?;
    let paid = intent.status() == IntentStatus::Confirmed;
    Ok(hold.controller.as_deref() == Some(CONTROLLER)
        && hold.remaining()?.minor() == if intent.live() { funds.amount.minor() } else { 0 }
        && hold.captured.minor() == if paid { funds.payable.minor() } else { 0 }
        && capture.is_some() == paid)
}

/// Checks an intent's invariants against its record, its wallet and its hold.
fn audit_intent(tx: &mut Tx, intent: &IntentRecord, findings: &mut Findings) -> Outcome<()> {
    let wallet = wallet_id(&intent.network, &intent.wallet);
    let funds = intent
        .funds
        .iter()
        .flat_map(|funds| [RecordId::keyed(funds.hold), RecordId::keyed(intent.capture_id())]);
    tx.prefetch(funds.chain([wallet.clone()]))?;
    let wallet: WalletRecord = tx.get(&wallet)?;
    let (hold_matches_status, progress) = (hold_matches_status(tx, intent)?, &intent.progress);
    let active = intent.status().is_active();
    let nonce_is_its_own = match progress.attempt.nonce.filter(|_| active) {
        Some(nonce) => {
            let holders = intent_listing("nonce", &intent.network, Some(&intent.wallet));
            let holders = tx.listed(&format!("{holders}{nonce}/"), None, 2)?;
            holders.len() == 1 && wallet.has_handed_out(nonce)
        }
        None => true,
    };
    let checks = [
        (tx.key_or_machine_made(&intent.key, intent.id)?, WRONG_ID),
        (
            progress.earlier.iter().all(|attempt| attempt.status.allows_new_attempt()),
            "an attempt follows one that may have paid",
        ),
        (
            progress.earlier.iter().chain([&progress.attempt]).all(status_matches_evidence),
            "an attempt's status does not fit its candidates",
        ),
        (progress.stage.is_some() == active, "its next step does not fit its status"),
        (!active || progress.due.is_some() || wallet.paused, "it is never due"),
        (nonce_is_its_own, "its nonce is another's too, or was never handed out"),
        (hold_matches_status, "its hold does not fit its status"),
    ];
    for (_, problem) in checks.iter().filter(|(holds, _)| !holds) {
        findings.add(IntentRecord::KIND, intent.id, problem);
    }
    Ok(())
}
