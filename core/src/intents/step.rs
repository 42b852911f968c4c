//! The host's loop: ask when something is due, claim it, do it, and report.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::dispatch::{ChainStep, StepReport};
use super::headers;
use super::machine::IntentMachine;
use super::model::{
    ChainFamily, ChainNetworkId, ChainText, IntentId, NetworkRecord, NodeJson, Schedule, sanitize,
};
use super::record::IntentRecord;
use super::view::{Intent, requested_listing};
use crate::kernel::{END, KeyedCall, Limit, Outcome, Record, RecordId, Tx, replayable};
use crate::wire::{reply, request, to_json};
use crate::{Text, Time};

/// A claim's intents are stored in one row, which must fit twice into MySQL's packet of 16 MiB.
const MAX_CLAIMED_BYTES: usize = 4 << 20;

/// Up to `limit` intents whose step is due, soonest first.
fn due_intents(
    tx: &mut Tx,
    (network, wallet): (&ChainNetworkId, Option<&ChainText>),
    limit: usize,
) -> Outcome<Schedule> {
    let list = requested_listing(tx, "due", network, wallet)?;
    let network = NetworkRecord::load(tx, network)?;
    let longest_wait_ms = network.settings.lease_ms.max(network.settings.max_poll_ms);
    network.schedule(tx, &list, longest_wait_ms, limit)
}

request! {
    /// When the next step is due, if any intent has one. Ask this before claiming, because a claim
    /// is stored even when it is empty.
    pub struct NextChainStepAt {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// Limits it to this wallet's intents.
        wallet: ChainText,
    }
}

pub(crate) fn next_step_at(tx: &mut Tx, input: &NextChainStepAt) -> Outcome<Option<Time>> {
    Ok(due_intents(tx, (&input.network, input.wallet.as_ref()), 0)?.next_at)
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StepClaimRecord {
    id: Uuid,
    steps: Vec<(IntentId, i64)>,
}

impl Record for StepClaimRecord {
    const KIND: &'static str = "chain_claim";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

reply! {
    /// The steps that a host has claimed.
    pub struct ChainClaim {
        /// Its id.
        pub id: String,
        /// At most one for each intent. A replay leaves out those that are no longer awaited.
        pub steps: Vec<ChainStep>,
        /// Whether an earlier call had already made it.
        pub replayed: bool,
    }
}

replayable!(ChainClaim.id, |tx, id| {
    let claimed = tx.get_keyed::<StepClaimRecord>(id)?.steps;
    let steps = tx.each(claimed, |tx, (intent, number)| {
        let machine = IntentRecord::load(tx, intent)?.machine(tx)?;
        Ok(machine.current_step().filter(|_| machine.awaits(number)))
    })?;
    Ok(Self { id: id.into(), steps: steps.into_iter().flatten().collect(), replayed: true })
});

request! {
    /// Leases the steps that are due. One that is not reported within the network's `lease_ms` is
    /// taken to be lost, and its intent is due again.
    pub struct ClaimChainSteps {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// Limits it to this wallet's intents.
        wallet: ChainText,
        /// The maximum number of steps, up to 1,000. 100 unless given. Fewer are returned if the
        /// intents are very large, or wait for the same block header.
        limit: i64,
    }
}

pub(crate) fn claim_steps(
    tx: &mut Tx,
    input: &ClaimChainSteps,
    keyed: &KeyedCall,
) -> Outcome<ChainClaim> {
    let limit = Limit::new(input.limit)?.probe() - 1;
    let due = due_intents(tx, (&input.network, input.wallet.as_ref()), limit)?.due;
    let mut due = tx.each(due, |tx, id| tx.get::<IntentRecord>(&id))?;
    let mut bytes = 0;
    due.retain(|intent| {
        bytes += to_json(intent).len();
        bytes <= MAX_CLAIMED_BYTES
    });
    due.sort_by_key(|intent| intent.position);
    let leased = tx.each(due, |tx, intent| {
        let mut step = None;
        let intent = intent.transition(tx, |tx, machine| {
            if headers::needs_own_step(tx, machine)? {
                step = machine.lease_step();
            }
            Ok(())
        })?;
        Ok(step.map(|step| ((intent.id, step.number), step)))
    })?;
    let (numbers, steps) = leased.into_iter().flatten().unzip();
    tx.put(StepClaimRecord { id: keyed.id, steps: numbers });
    Ok(ChainClaim { id: keyed.id.to_string(), steps, replayed: false })
}

request! {
    /// Reports the outcome of a step. With no `result`, `error` or `refusal`, the result was null.
    /// A report that is no longer awaited changes nothing, and comes back as `replayed`.
    pub struct ReportChainStep {
        /// The intent.
        id: IntentId,
        /// The step's `number`.
        number: i64,
    } optional {
        /// The node's result or its whole reply, or the signed bytes.
        result: NodeJson,
        /// The error of the node, the connection or the signer: its JSON or its text. It is stored
        /// without URLs and credentials, as is a refusal.
        error: NodeJson,
        /// Why the signer will not sign. For a first candidate this withdraws the attempt.
        refusal: Text,
    }
}

pub(crate) fn report_step(tx: &mut Tx, input: &ReportChainStep) -> Outcome<Intent> {
    let refusal = input.refusal.as_deref().map(sanitize);
    let report = StepReport::new(input.result.as_ref(), input.error.as_ref(), refusal.as_deref())?;
    let intent = IntentRecord::load(tx, input.id)?;
    let before = intent.machine(tx)?;
    if !before.awaits(input.number) {
        return Ok(Intent::of(intent, true));
    }
    headers::remember(tx, &before, &report)?;
    let intent = intent.transition(tx, |tx, machine| {
        machine.on_report(&report);
        if !SignatureRecord::reserve(tx, input.id, &before, machine)? {
            *machine = before;
            machine
                .on_report(&StepReport::Answer(Err(&"it gave another intent's signature".into())));
        }
        Ok(())
    })?;
    Ok(Intent::of(intent, false))
}

/// A Solana transaction is known by its signature alone, so two intents with one signature would
/// both be confirmed by one payment.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SignatureRecord {
    network: ChainNetworkId,
    signature: String,
    intent: IntentId,
}

impl Record for SignatureRecord {
    const KIND: &'static str = "chain_signature";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::new(format_args!("signature/{}{END}{}", self.network, self.signature))
    }
}

impl SignatureRecord {
    /// Reserves for `intent` the Solana signature that it has just gained, if any. Returns false if
    /// that signature is already reserved.
    fn reserve(
        tx: &mut Tx,
        intent: IntentId,
        before: &IntentMachine,
        after: &IntentMachine,
    ) -> Outcome<bool> {
        let signature = after.attempt().hash(0).to_owned();
        let gained = before.attempt().candidates.is_empty() && !signature.is_empty();
        if after.network.family != ChainFamily::Solana || !gained {
            return Ok(true);
        }
        let record = Self { network: after.network.id.clone(), signature, intent };
        let free = tx.find::<Self>(&record.id())?.is_none();
        if free {
            tx.put(record);
        }
        Ok(free)
    }
}
