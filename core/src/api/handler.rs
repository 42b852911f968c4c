//! Joins a request to the function that answers it, which makes it an [`Operation`].

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Batch, Reply};
use crate::kernel::{
    Completed, Error, KeyedCall, Mode, Operation, Outcome, Replayable, Scan, StorageError, Tx,
    key_required,
};
use crate::wire::{Fields, Invalid, Object, Request};

/// A request that has a line in the operation table.
pub(super) trait InTable: Request + Debug + Send + Sync + 'static {
    type Output: 'static;

    const NAME: &'static str;
    const HANDLER: Handler<Self, Self::Output>;
    const INTO_REPLY: fn(Self::Output) -> Reply;
}

/// An operation's function and its mode. A line of the table begins with the name of one of the
/// constructors, whose signature is the one that the function must have.
pub(super) struct Handler<Input, Output> {
    mode: Mode,
    function: Function<Input, Output>,
    replay: Option<Replay<Output>>,
    may_change_nothing: bool,
    standalone: bool,
    quiet: bool,
}

type Plain<Input, Output> = fn(&mut Tx, &Input) -> Outcome<Output>;
type Keyed<Input, Output> = fn(&mut Tx, &Input, &KeyedCall) -> Outcome<Output>;

enum Function<Input, Output> {
    Plain(Plain<Input, Output>),
    Keyed(Keyed<Input, Output>),
    Scan(fn(&Input) -> Scan<Output>),
}

/// The functions of a [`Replayable`] output.
struct Replay<Output> {
    subject: fn(&Output) -> String,
    replay: fn(&mut Tx, &str) -> Outcome<Output>,
}

impl<Input, Output> Handler<Input, Output> {
    const fn new(mode: Mode, function: Function<Input, Output>) -> Self {
        let standalone = matches!(mode, Mode::Scan | Mode::Long);
        Self { mode, function, replay: None, may_change_nothing: false, standalone, quiet: false }
    }

    pub(super) const fn read(function: Plain<Input, Output>) -> Self {
        Self::new(Mode::Read, Function::Plain(function))
    }

    pub(super) const fn long(function: Plain<Input, Output>) -> Self {
        Self::new(Mode::Long, Function::Plain(function))
    }

    pub(super) const fn batch(function: Plain<Input, Output>) -> Self {
        Self::new(Mode::Batch, Function::Plain(function))
    }

    pub(super) const fn scan(function: fn(&Input) -> Scan<Output>) -> Self {
        Self::new(Mode::Scan, Function::Scan(function))
    }

    /// Lets the operation succeed in an atomic batch without changing anything. It is only for one
    /// that ensures that something exists or is set, and ends nothing. Any other then fails the
    /// batch with `already_ended`.
    pub(super) const fn may_change_nothing(self) -> Self {
        Self { may_change_nothing: true, ..self }
    }

    /// Refuses the operation inside a caller's transaction. That is for one whose answer makes the
    /// host act outside the database, which a rollback could not take back, and for one that numbers
    /// the log or settles the whole book. A scan and a long operation are always refused there.
    pub(super) const fn standalone(self) -> Self {
        Self { standalone: true, ..self }
    }

    /// For a worker's own bookkeeping. Any other write wakes the workers of its process.
    pub(super) const fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }
}

impl<Input, Output: Replayable> Handler<Input, Output> {
    const REPLAY: Option<Replay<Output>> =
        Some(Replay { subject: Output::subject, replay: Output::replay });

    pub(super) const fn write(function: Plain<Input, Output>) -> Self {
        Self { replay: Self::REPLAY, ..Self::new(Mode::Write, Function::Plain(function)) }
    }

    pub(super) const fn keyed(function: Keyed<Input, Output>) -> Self {
        Self { replay: Self::REPLAY, ..Self::new(Mode::Keyed, Function::Keyed(function)) }
    }

    pub(super) const fn atomic(function: Keyed<Input, Output>) -> Self {
        Self { mode: Mode::Atomic, ..Self::keyed(function) }
    }
}

impl<Input: InTable> Operation<Reply> for Input {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn mode(&self) -> Mode {
        Self::HANDLER.mode
    }

    fn writes(&self) -> bool {
        let batch = (self as &dyn Any).downcast_ref::<Batch>();
        let mut commands = batch.into_iter().flat_map(|batch| &batch.commands);
        Self::HANDLER.mode.writes() || commands.any(|command| command.0.operation.writes())
    }

    fn is_standalone(&self) -> bool {
        Self::HANDLER.standalone
    }

    fn fields(&self) -> Result<&dyn Fields, Error> {
        Ok(self)
    }

    fn run(&self, tx: &mut Tx, keyed: Option<&KeyedCall>) -> Outcome<Completed<Reply>> {
        let output = match Self::HANDLER.function {
            Function::Plain(function) => function(tx, self),
            Function::Keyed(function) => function(tx, self, keyed.ok_or_else(key_required)?),
            Function::Scan(function) => tx.scan_whole(function(self)),
        }?;
        let subject = match Self::HANDLER.replay {
            Some(Replay { subject, .. }) => subject(&output),
            None => String::new(),
        };
        Ok(Completed { reply: Self::INTO_REPLY(output), subject })
    }

    fn replay(&self, tx: &mut Tx, subject: &str) -> Outcome<Reply> {
        replay::<Self>(tx, subject)
    }

    fn scan(&self) -> Option<Scan<Reply>> {
        let Function::Scan(function) = Self::HANDLER.function else { return None };
        let mut scan = function(self);
        Some(Box::new(move |tx| Ok(scan(tx)?.map(Self::INTO_REPLY))))
    }
}

fn replay<Input: InTable>(tx: &mut Tx, subject: &str) -> Outcome<Reply> {
    match Input::HANDLER.replay {
        Some(Replay { replay, .. }) => Ok(Input::INTO_REPLY(replay(tx, subject)?)),
        None => Err(unknown_operation(subject).into()),
    }
}

pub(super) fn unknown_operation(subject: &str) -> StorageError {
    StorageError::damaged(subject, "its operation is unknown")
}

type ReadRequest = fn(&mut Object) -> Result<Arc<dyn Operation<Reply>>, Invalid>;

/// A line of the table, for a caller that has only the operation's name.
pub(super) struct OperationEntry {
    pub name: &'static str,
    pub mode: Mode,
    /// Whether its request requires a whole document.
    pub large: bool,
    /// See [`Handler::may_change_nothing`].
    pub may_change_nothing: bool,
    /// See [`Handler::standalone`].
    #[cfg(feature = "manifest")]
    pub standalone: bool,
    /// See [`Handler::quiet`].
    pub wakes_workers: bool,
    pub read: ReadRequest,
    pub replay: fn(&mut Tx, &str) -> Outcome<Reply>,
}

impl OperationEntry {
    pub(super) const fn of<Input: InTable>() -> Self {
        Self {
            name: Input::NAME,
            mode: Input::HANDLER.mode,
            large: Input::LARGE,
            may_change_nothing: Input::HANDLER.may_change_nothing,
            #[cfg(feature = "manifest")]
            standalone: Input::HANDLER.standalone,
            wakes_workers: !Input::HANDLER.quiet
                && !matches!(Input::HANDLER.mode, Mode::Read | Mode::Scan),
            read: |object| Ok(Arc::new(Input::take(object)?)),
            replay: replay::<Input>,
        }
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        super::operations::OPERATIONS.iter().find(|entry| entry.name == name)
    }
}

/// A pure rule's line of the table.
pub(super) struct RuleEntry {
    pub name: &'static str,
    /// Whether its request requires a whole document.
    pub large: bool,
    /// From the JSON of its input to that of its output.
    pub run: fn(&serde_json::value::RawValue) -> Result<String, Error>,
}

impl RuleEntry {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        super::operations::RULES.iter().find(|rule| rule.name == name)
    }
}
