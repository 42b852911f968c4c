//! Intents in the book: storing what the rules decide, and keeping the funds in step.

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::network::network_id;
use super::plan::Plan;
use super::progress::Progress;
use super::wallet::wallet_id;
use super::{
    ChainError, ChainEvent, ChainNetworkId, Intent, IntentFunds, IntentStatus, NetworkRecord,
    SendOnChain, SubmitIntent, WalletRecord, audit,
};
use crate::kernel::{END, Findings, Indexed, KeyedCall, Outcome, Record, RecordId, Tx};
use crate::ledger::{AccountId, HoldId, Reservation, TransactionId, between};
use crate::wire::{derived, id};
use crate::{Key, Money, Time};

pub(crate) const CONTROLLER: &str = "chain";

id! {
    /// Names an intent.
    IntentId
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IntentRecord {
    pub id: IntentId,
    pub key: Key,
    pub network: ChainNetworkId,
    pub wallet: String,
    pub plan: Plan,
    pub progress: Progress,
    pub funds: Option<Funds>,
    /// The intent whose nonce this one uses up.
    pub fills: Option<IntentId>,
    pub position: i64,
    pub at: Time,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Funds {
    pub source: AccountId,
    pub destination: AccountId,
    pub amount: Money,
    /// The latest. A retry after a release takes a fresh one.
    pub hold: HoldId,
    /// What confirming captures: all of it, unless an operator says less.
    pub payable: Money,
}

/// What the registry's hooks are given once an intent has been stored with a new status.
pub(crate) struct IntentChanged {
    pub intent: IntentRecord,
    pub before: IntentStatus,
}

/// Where open intents are listed: those of one wallet, or with none, of the network.
pub(crate) fn intents_of(list: &str, network: &str, wallet: Option<&str>) -> String {
    format!("intents/{list}/{network}{END}{}{END}", wallet.unwrap_or_default())
}

impl Record for IntentRecord {
    const KIND: &'static str = "intent";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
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
                let list = intents_of(list, &self.network, wallet);
                listings.push(format!("{list}{place}{:016}", self.position));
            }
        }
        Indexed { deadline: None, listings }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::intent(tx, self, findings)
    }

    fn redacted(&self) -> Option<Self> {
        let mut redacted = self.clone();
        redacted.progress.attempt.resolution.take().map(|_| redacted)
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
    pub(super) fn capture(&self) -> TransactionId {
        derived(self.id, "capture")
    }

    pub(super) fn course(&self, tx: &mut Tx) -> Outcome<Course> {
        tx.prefetch([network_id(&self.network), wallet_id(&self.network, &self.wallet)])?;
        Ok(Course {
            name: self.id.to_string(),
            network: NetworkRecord::load(tx, &self.network)?,
            wallet: WalletRecord::of(tx, self)?,
            plan: self.plan.clone(),
            progress: self.progress.clone(),
            now: tx.now(),
            events: Vec::new(),
            gap: None,
        })
    }

    /// Applies a rule, and stores all that follows from it.
    pub(super) fn steer(
        mut self,
        tx: &mut Tx,
        rule: impl FnOnce(&mut Tx, &mut Course) -> Outcome<()>,
    ) -> Outcome<Self> {
        let (mut course, was_open, before) = (self.course(tx)?, self.live(), self.status());
        rule(tx, &mut course)?;
        self.progress = course.progress;
        course.events.into_iter().for_each(|event| tx.emit(event, self.id));
        course.wallet.save(tx)?;
        match (was_open, self.live()) {
            (false, true) => self.hold_funds(tx)?,
            (true, false) => self.settle_funds(tx)?,
            (true, true) | (false, false) => {}
        }
        tx.put(self.clone());
        if self.status() != before {
            tx.run_hooks(&IntentChanged { intent: self.clone(), before })?;
        }
        if let Some(nonce) = course.gap {
            let max_fee = self.progress.max_fee.filter(|cap| *cap > course.network.max_fee());
            let filler = Self {
                id: derived(self.id, &format!("gap {}", self.progress.attempt.number)),
                plan: Plan::default(),
                progress: Progress::new(max_fee, Some(nonce), tx.now()),
                funds: None,
                fills: Some(self.id),
                ..self.clone()
            };
            filler.begin(tx)?;
        }
        Ok(self)
    }

    fn begin(mut self, tx: &mut Tx) -> Outcome<Self> {
        tx.emit(ChainEvent::Created, self.id);
        (self.position, self.at) = (tx.position(), tx.now());
        self.hold_funds(tx)?;
        self.steer(tx, |_, course| {
            course.wake();
            Ok(())
        })
    }

    fn hold_funds(&mut self, tx: &mut Tx) -> Outcome<()> {
        let Some(funds) = &mut self.funds else { return Ok(()) };
        funds.hold = hold_id(self.id, self.progress.attempt.number);
        let hold = tx.place_hold(Reservation {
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
        tx.capture_controlled(funds.hold, funds.payable, &funds.destination, self.capture())?;
        Ok(())
    }
}

fn hold_id(intent: IntentId, attempt: i64) -> HoldId {
    derived(intent, &format!("hold {attempt}"))
}

impl Funds {
    fn new(tx: &mut Tx, intent: IntentId, given: &IntentFunds) -> Outcome<Self> {
        let (_, amount) = between(tx, [&given.source, &given.destination], given.amount)?;
        let (source, destination) = (given.source.clone(), given.destination.clone());
        Ok(Self { source, destination, amount, hold: hold_id(intent, 1), payable: amount })
    }
}

pub(crate) fn submit(tx: &mut Tx, input: &SubmitIntent, keyed: &KeyedCall) -> Outcome<Intent> {
    let network = NetworkRecord::load(tx, &input.network)?;
    let wallet = WalletRecord::named(tx, &network, ("wallet", &input.wallet))?;
    let id = keyed.id.into();
    let intent = IntentRecord {
        id,
        key: keyed.key.clone(),
        plan: Plan::new(network.family, &wallet, input)?,
        progress: Progress::new(network.fee_cap(input.max_fee.as_ref())?, None, tx.now()),
        funds: input.funds.as_ref().map(|funds| Funds::new(tx, id, funds)).transpose()?,
        network: network.id,
        wallet: wallet.address,
        fills: None,
        position: tx.position(),
        at: tx.now(),
    };
    Ok(Intent::of(intent.begin(tx)?, false))
}

pub(crate) fn transfer(tx: &mut Tx, input: &SendOnChain, keyed: &KeyedCall) -> Outcome<Intent> {
    let network = NetworkRecord::load(tx, &input.network)?;
    let wallet = WalletRecord::named(tx, &network, ("wallet", &input.wallet))?;
    submit(tx, &input.spelled_out(network.family, &wallet)?, keyed)
}
