//! Several commands in one call: each on its own, or all or nothing.

use serde::Serialize;
use uuid::Uuid;

use super::handler::{OperationEntry, unknown_operation};
use super::{Command, Reply};
use crate::kernel::{
    AtomicRecord, BookError, Completed, Error, JsonSize, KeyedCall, Mode, OperationCall, Outcome,
    Stop, Tx, replayable,
};
use crate::wire::{derive_id, inline_schema, invalid, request};

/// The most JSON that the replies of one batch may come to.
const MAX_REPLIES_MIB: u32 = 64;
/// A batch runs no further read once it waits for this many rows, so that it meets the limit on its
/// replies before it has loaded far more than that.
const MAX_ROWS_AWAITED: usize = 16_384;

/// The size of a batch's replies so far.
#[derive(Default)]
struct RepliesSize(JsonSize);

impl RepliesSize {
    /// Measuring would add much to the time of the commonest commands. Their replies are left out,
    /// since a thousand of the largest are well within the limit.
    fn add(&mut self, reply: &Reply) {
        match reply {
            #[cfg(feature = "ledger")]
            Reply::OpenAccount(_)
            | Reply::GetAccount(_)
            | Reply::PlaceHold(_)
            | Reply::Release(_) => {}
            #[cfg(feature = "ledger")]
            Reply::Transfer(posted) | Reply::Post(posted) | Reply::Capture(posted)
                if posted.entries.len() <= 8 => {}
            _ => self.0.add(reply),
        }
    }

    fn check(&self) -> Result<(), BookError> {
        if self.0.bytes > (MAX_REPLIES_MIB as usize) << 20 {
            return Err(BookError::ReplyTooLarge { limit_mib: MAX_REPLIES_MIB });
        }
        Ok(())
    }
}

request! {
    /// Runs commands in order, in one commit. Each has its own key and its own result, and a
    /// refusal stops none of the others. If the replies would be over 64 MiB of JSON, the whole
    /// batch is refused with `reply_too_large`.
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
pub(crate) enum WireResult<T, E> {
    Ok(T),
    Error(E),
}

impl<T, E> From<Result<T, E>> for WireResult<T, E> {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(Self::Error, Self::Ok)
    }
}

impl Serialize for BatchResults {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|result| WireResult::from(result.as_ref())))
    }
}

inline_schema!(BatchResults, { "type": "array" });

pub(crate) fn batch(tx: &mut Tx, input: &Batch) -> Outcome<BatchResults> {
    let (mut size, mut asked_before_load) = (RepliesSize::default(), None);
    let results = tx.each(&input.commands, |tx, Command(call)| {
        // After a command that needs a load the rest still come here, whatever they return.
        size.check()?;
        if call.operation.mode() == Mode::Read
            && asked_before_load.is_some_and(|asked| tx.rows_asked() > asked + MAX_ROWS_AWAITED)
        {
            return Err(Stop::NeedsLoad);
        }
        match call.execute(tx) {
            Ok(reply) => {
                size.add(&reply);
                Ok(Ok(reply))
            }
            Err(Stop::Refused(error)) => Ok(Err(error)),
            Err(stop) => {
                asked_before_load.get_or_insert_with(|| tx.rows_asked());
                Err(stop)
            }
        }
    })?;
    size.check()?;
    Ok(BatchResults(results))
}

request! {
    /// Runs commands in order, all or none, under one key. If a command is refused, the batch fails
    /// with that error, and `step` is the command's index. A command that would end something that
    /// has already ended is refused with `already_ended`, so that the rest of the batch cannot run
    /// twice.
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

replayable!(AtomicResults.id, |tx, id| {
    let AtomicRecord { id, steps } = tx.get_keyed(id)?;
    let (mut size, limit_mib) = (RepliesSize::default(), MAX_REPLIES_MIB);
    let check = |size: &RepliesSize| size.check().or(Err(BookError::ReplayTooLarge { limit_mib }));
    let results = tx.each(&steps, |tx, (operation, subject)| {
        check(&size)?;
        let entry = OperationEntry::named(operation).ok_or_else(|| unknown_operation(subject))?;
        (entry.replay)(tx, subject).inspect(|reply| size.add(reply))
    })?;
    check(&size)?;
    Ok(Self { id, results, replayed: true })
});

pub(crate) fn atomic(tx: &mut Tx, input: &Atomic, keyed: &KeyedCall) -> Outcome<AtomicResults> {
    if input.commands.is_empty() {
        return Err(invalid("commands", "must not be empty").into());
    }
    let calls = || input.commands.iter().map(|command| &command.0);
    for (step, call) in calls().enumerate() {
        check_step(tx, call).map_err(|error| error.at_step(Some(step)))?;
    }
    let mut size = RepliesSize::default();
    let outcomes = tx.each(calls().enumerate(), |tx, (step, call)| {
        size.check()?;
        let keyed =
            KeyedCall { key: keyed.key.clone(), id: derive_id(keyed.id, &step.to_string()) };
        match tx.with_savepoint(|tx| run_step(tx, call, &keyed)) {
            // The later steps still run: if one is malformed, the key must not be used up.
            Err(Stop::Refused(error)) if error.uses_up_key() => Ok(Err(error.at_step(Some(step)))),
            Err(Stop::Refused(error)) => Err(error.at_step(Some(step)).into()),
            outcome => outcome.inspect(|completed| size.add(&completed.reply)).map(Ok),
        }
    })?;
    size.check()?;
    let (mut steps, mut results) = (Vec::new(), Vec::new());
    for (call, outcome) in calls().zip(outcomes) {
        let completed = outcome?;
        steps.push((call.operation.name().to_owned(), completed.subject));
        results.push(completed.reply);
    }
    tx.put(AtomicRecord { id: keyed.id, steps });
    Ok(AtomicResults { id: keyed.id, results, replayed: false })
}

/// Outside a batch, repeating an operation such as `release` succeeds and changes nothing. In an
/// atomic batch that would let the other steps run twice, so a step that changes nothing is refused
/// unless it is marked `may_change_nothing`.
fn run_step(
    tx: &mut Tx,
    call: &OperationCall<Reply>,
    keyed: &KeyedCall,
) -> Outcome<Completed<Reply>> {
    let (changes, name) = (tx.changes(), call.operation.name());
    let completed = tx.atomically(|tx| call.operation.run(tx, Some(keyed)))?;
    if tx.changes() == changes
        && !OperationEntry::named(name).is_some_and(|entry| entry.may_change_nothing)
    {
        return Err(
            BookError::AlreadyEnded { operation: name.into(), id: completed.subject }.into()
        );
    }
    Ok(completed)
}

fn check_step(tx: &Tx, call: &OperationCall<Reply>) -> Result<(), Error> {
    call.operation.fields()?.check_each()?;
    call.check_transaction(tx)?;
    if call.key.is_some() {
        return Err(invalid("key", "must be left out: an atomic batch has one key for all").into());
    }
    if !call.operation.mode().writes() {
        return Err(invalid("operation", "is a read, which an atomic batch cannot hold").into());
    }
    Ok(())
}
