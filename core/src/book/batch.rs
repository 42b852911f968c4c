//! Several commands in one call: each on its own, or all or nothing.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::error::BookError;
use super::keys::{Claim, Made, depends_on_state, recall};
use super::record::{Record, RecordId};
use super::round::execute;
use super::tx::{Outcome, Stop, Tx};
use crate::api::declare::{inline_schema, request};
use crate::api::request::invalid;
use crate::value::id::derived;
use crate::{Command, Error, Reply};

request! {
    /// Runs commands in order, in one commit. Each has its own key and its own result, and a
    /// refusal stops none of the others.
    pub struct Batch {
        /// Up to 1,000 commands.
        commands: Vec<Command>,
    }
}

/// A result for each command of a [`Batch`], in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BatchResults(pub Vec<Result<Reply, Error>>);

/// A result on the wire: `{"ok": …}` or `{"error": …}`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Wire<T, E> {
    Ok(T),
    Error(E),
}

impl<T, E> From<Result<T, E>> for Wire<T, E> {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(Self::Error, Self::Ok)
    }
}

impl Serialize for BatchResults {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|result| Wire::from(result.as_ref())))
    }
}

inline_schema!(BatchResults, { "type": "array" });

pub(crate) fn batch(tx: &mut Tx, input: &Batch) -> Outcome<BatchResults> {
    let results = tx.each(&input.commands, |tx, command| match execute(tx, command) {
        Ok(reply) => Ok(Ok(reply)),
        Err(Stop::Refused(error)) => Ok(Err(error)),
        Err(stop) => Err(stop),
    });
    results.map(BatchResults)
}

request! {
    /// Runs commands in order, all or none, under one key. If one is refused, that refusal is the
    /// batch's, and its `step` says which it was. A command that would end what has already ended
    /// is refused with `already_ended`, so the commands that go with it cannot run a second time.
    pub struct Atomic {
        /// 1 to 1,000 commands that change something, without keys of their own.
        commands: Vec<Command>,
    }
}

/// What the commands of an [`Atomic`] batch made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AtomicResults {
    /// The batch's id. What its command `n` makes has the id UUIDv5(this id, `n` in decimal).
    pub id: Uuid,
    /// The output of each command, in order.
    pub results: Vec<Reply>,
    /// Whether an earlier call with this key did the work.
    pub replayed: bool,
}

inline_schema!(AtomicResults, { "type": "object" });

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AtomicReceipt {
    id: Uuid,
    /// Each command's operation and subject.
    steps: Vec<(String, String)>,
}

impl Record for AtomicReceipt {
    const KIND: &'static str = "atomic";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

pub(crate) fn atomic(tx: &mut Tx, input: &Atomic, claim: &Claim) -> Outcome<AtomicResults> {
    if input.commands.is_empty() {
        return Err(invalid("commands", "must not be empty").into());
    }
    for (step, command) in input.commands.iter().enumerate() {
        check_step(command).map_err(|error| error.at_step(step))?;
    }
    let results = tx.each(input.commands.iter().enumerate(), |tx, (step, command)| {
        let claim = Claim { key: claim.key.clone(), id: derived(claim.id, &step.to_string()) };
        match tx.attempt(|tx| run_step(tx, command, &claim)) {
            // The later steps still run: if one is malformed, the key must not be used up.
            Err(Stop::Refused(error)) if depends_on_state(&error) => Ok(Err(error.at_step(step))),
            Err(Stop::Refused(error)) => Err(error.at_step(step).into()),
            outcome => outcome.map(Ok),
        }
    })?;
    let results = results.into_iter().collect::<Result<Vec<_>, _>>()?;
    let steps = input.commands.iter().zip(&results).map(|(command, reply)| {
        (command.input.name().to_owned(), reply.subject().unwrap_or_default())
    });
    tx.put(AtomicReceipt { id: claim.id, steps: steps.collect() });
    Ok(AtomicResults { id: claim.id, results, replayed: false })
}

/// Alone, a repeated ending changes nothing and succeeds. Here its success would let the other steps
/// run again, so a step must change something unless its operation is known to end nothing.
fn run_step(tx: &mut Tx, Command { input, .. }: &Command, claim: &Claim) -> Outcome<Reply> {
    let changes = tx.changes();
    let reply = input.run(tx, Some(claim))?;
    if tx.changes() == changes && !input.may_change_nothing_in_atomic() {
        let (operation, id) = (input.name().into(), reply.subject().unwrap_or_default());
        return Err(BookError::AlreadyEnded { operation, id }.into());
    }
    Ok(reply)
}

impl Tx<'_> {
    /// Whether the key with this id ran an atomic batch, whose records have ids of their own.
    pub(crate) fn ran_atomic(&mut self, id: impl Into<Uuid>) -> Outcome<bool> {
        Ok(self.find::<AtomicReceipt>(&RecordId::keyed(id))?.is_some())
    }
}

fn check_step(command: &Command) -> Result<(), Error> {
    command.input.check()?;
    if command.key.is_some() {
        return Err(invalid("key", "must be left out: an atomic batch has one key for all").into());
    }
    if !command.input.mode().writes() {
        return Err(invalid("operation", "is a read, which an atomic batch cannot hold").into());
    }
    Ok(())
}

impl Made for AtomicResults {
    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn recall(tx: &mut Tx, subject: &str) -> Outcome<Self> {
        let AtomicReceipt { id, steps } = tx.get_keyed(subject)?;
        let results = tx.each(&steps, |tx, (operation, subject)| recall(tx, operation, subject))?;
        Ok(Self { id, results, replayed: true })
    }
}
