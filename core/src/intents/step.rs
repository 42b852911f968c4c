//! The host's loop: ask when something is due, claim it, do it, and report.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::course::{Course, Report};
use super::sanitize::sanitize;
use super::{
    ChainFamily, ChainNetworkId, ChainText, Intent, IntentId, IntentRecord, NodeJson, named_list,
};
use crate::kernel::{END, KeyedCall, Limit, Outcome, Record, RecordId, Replayable, Tx};
use crate::wire::{Invalid, invalid, reply, request, string_enum, to_json};
use crate::{Text, Time};

/// A claim's intents are stored in one row, which must fit twice in MySQL's packet of 16 MiB.
const MAX_CLAIMED_BYTES: usize = 4 << 20;

string_enum! {
    /// What a step is for. A host need not care: a step has either a `method` or something `unsigned`.
    pub enum ChainStepKind {
        /// Reads from a node, and changes nothing.
        LookUp,
        /// Signs an attempt's first candidate.
        Sign,
        /// Sends a candidate for the first time.
        Broadcast,
        /// Sends the same bytes again.
        Rebroadcast,
        /// Signs the same payment for the same slot, at a higher fee.
        Replace,
        /// Signs a transaction that does nothing but use the slot.
        Cancel,
    }
}

reply! {
    /// One thing for the host to do: a JSON-RPC call, or a signature.
    pub struct ChainStep {
        /// The intent's id, or the `id` that `next_step` was given.
        pub id: String,
        /// Which of the intent's steps this is. The report names it.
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

/// The first `limit` intents that have a step, soonest first.
fn soonest(
    tx: &mut Tx,
    (network, wallet): (&ChainNetworkId, Option<&ChainText>),
    limit: usize,
) -> Outcome<Vec<IntentRecord>> {
    let list = named_list(tx, "due", network, wallet)?;
    let listed = tx.listed(&list, None, limit);
    tx.each(listed, |tx, (_, id)| tx.get(&id))
}

request! {
    /// When a step is next due, if any intent has one. A claim is stored even when it is empty, so
    /// a host asks this first.
    pub struct NextChainStepAt {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// Only this wallet's.
        wallet: ChainText,
    }
}

pub(crate) fn next_step_at(tx: &mut Tx, input: &NextChainStepAt) -> Outcome<Option<Time>> {
    let first = soonest(tx, (&input.network, input.wallet.as_ref()), 1)?.pop();
    Ok(first.and_then(|intent| intent.progress.due))
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StepsRecord {
    id: Uuid,
    steps: Vec<(IntentId, i64)>,
}

impl Record for StepsRecord {
    const KIND: &'static str = "chain_claim";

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

impl Replayable for ChainClaim {
    fn subject(&self) -> String {
        self.id.clone()
    }

    fn replay(tx: &mut Tx, id: &str) -> Outcome<Self> {
        let claimed = tx.get_keyed::<StepsRecord>(id)?.steps;
        let steps = tx.each(claimed, |tx, (intent, number)| {
            let course = IntentRecord::load(tx, intent)?.course(tx)?;
            Ok(course.step().filter(|_| course.awaits(number)))
        })?;
        Ok(Self { id: id.into(), steps: steps.into_iter().flatten().collect(), replayed: true })
    }
}

request! {
    /// Leases the steps that are due. One that is not reported within the network's `lease_ms` is
    /// taken to be lost, and its intent is due again.
    pub struct ClaimChainSteps {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// Only this wallet's.
        wallet: ChainText,
        /// The most to claim, up to 1,000. 100 unless given. Of very large intents, fewer come.
        limit: i64,
    }
}

pub(crate) fn claim_steps(
    tx: &mut Tx,
    input: &ClaimChainSteps,
    keyed: &KeyedCall,
) -> Outcome<ChainClaim> {
    let most = Limit::new(input.limit)?.probe() - 1;
    let mut due = soonest(tx, (&input.network, input.wallet.as_ref()), most)?;
    let mut bytes = 0;
    due.retain(|intent| {
        intent.progress.due <= Some(tx.now()) && {
            bytes += to_json(intent).len();
            bytes <= MAX_CLAIMED_BYTES
        }
    });
    due.sort_by_key(|intent| intent.position);
    let taken = tx.each(due, |tx, intent| {
        let mut step = None;
        let intent = intent.steer(tx, |_, course| {
            step = course.take();
            Ok(())
        })?;
        Ok(step.map(|step| ((intent.id, step.number), step)))
    })?;
    let (numbers, steps) = taken.into_iter().flatten().unzip();
    tx.put(StepsRecord { id: keyed.id, steps: numbers });
    Ok(ChainClaim { id: keyed.id.to_string(), steps, replayed: false })
}

request! {
    /// Says what came of a step. With no `result`, `error` or `refusal`, the result was null. An
    /// answer that is no longer awaited changes nothing, and comes back as `replayed`.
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

impl<'a> Report<'a> {
    pub(super) fn new(
        result: Option<&'a NodeJson>,
        error: Option<&'a NodeJson>,
        refusal: Option<&'a str>,
    ) -> Result<Self, Invalid> {
        match (result, error, refusal) {
            (None, None, None) => Ok(Self::Answer(Ok(&Value::Null))),
            (Some(result), None, None) => Ok(Self::Answer(result.opened())),
            (None, Some(error), None) => Ok(Self::Answer(error.opened().and_then(Err))),
            (None, None, Some(reason)) => Ok(Self::Refusal(reason)),
            _ => Err(invalid("result", "only one of result, error and refusal can be given")),
        }
    }
}

pub(crate) fn report_step(tx: &mut Tx, input: &ReportChainStep) -> Outcome<Intent> {
    let refusal = input.refusal.as_deref().map(sanitize);
    let report = Report::new(input.result.as_ref(), input.error.as_ref(), refusal.as_deref())?;
    let intent = IntentRecord::load(tx, input.id)?;
    let before = intent.course(tx)?;
    if !before.awaits(input.number) {
        return Ok(Intent::of(intent, true));
    }
    let intent = intent.steer(tx, |tx, course| {
        course.hear(&report);
        if !SignatureRecord::take(tx, input.id, &before, course)? {
            *course = before;
            course.hear(&Report::Answer(Err(&"it gave another intent's signature".into())));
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

    fn id(&self) -> RecordId {
        RecordId::new(format_args!("signature/{}{END}{}", self.network, self.signature))
    }
}

impl SignatureRecord {
    /// Keeps for `intent` any signature that it has gained. False if that was already kept.
    fn take(tx: &mut Tx, intent: IntentId, before: &Course, after: &Course) -> Outcome<bool> {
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
