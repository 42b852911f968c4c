//! An operation as the kernel runs it: by its mode, whatever it does and whatever it gives back.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;

use super::keys::run_idempotent;
use super::{BookError, Error, KeyedCall, Outcome, Scan, Stop, Tx};
use crate::wire::{Field, Fields, Invalid, Key, invalid};

/// How the book runs an operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    /// Changes nothing.
    Read,
    /// A change that is idempotent by the record that it names.
    Write,
    /// Any other change. It runs once for each key.
    Keyed,
    /// Reads the whole book, page by page, from one snapshot.
    Scan,
    /// A change that may need several commits. It keeps its progress in records, and stops with
    /// `Stop::CommitFull` until it is done.
    Long,
    /// A batch of independent commands.
    Batch,
    /// A batch that takes effect whole or not at all, under one key.
    Atomic,
}

impl Mode {
    pub(crate) fn takes_key(self) -> bool {
        matches!(self, Self::Keyed | Self::Atomic)
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Keyed | Self::Long | Self::Atomic)
    }

    pub(crate) fn is_batchable(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Keyed)
    }
}

/// A request together with the function that answers it. The operation table implements this for
/// each request.
pub(crate) trait Operation<Reply>: Debug + Send + Sync {
    /// Such as `ledger.transfer`. Keys remember it, so it never changes.
    fn name(&self) -> &'static str;

    fn mode(&self) -> Mode;

    /// Whether it, or a command in it, would change something.
    fn writes(&self) -> bool {
        self.mode().writes()
    }

    /// Whether it is refused inside a caller's transaction.
    fn is_standalone(&self) -> bool {
        false
    }

    /// The request's fields, or why it could not be read.
    fn fields(&self) -> Result<&dyn Fields, Error>;

    /// `keyed` must be given if the mode takes a key, and is otherwise ignored.
    fn run(&self, tx: &mut Tx, keyed: Option<&KeyedCall>) -> Outcome<Completed<Reply>>;

    /// The reply of an earlier run about `subject`, as that stands now.
    fn replay(&self, tx: &mut Tx, subject: &str) -> Outcome<Reply>;

    /// For a scan, the pages that a driver runs one by one.
    fn scan(&self) -> Option<Scan<Reply>>;
}

/// What a run of an operation gives.
pub(crate) struct Completed<Reply> {
    pub reply: Reply,
    /// The [subject](super::Replayable::subject) of a write. A read leaves it empty.
    pub subject: String,
}

/// An operation, and the key that its caller gave.
#[derive(Debug, Clone)]
pub(crate) struct OperationCall<Reply> {
    pub key: Option<Key>,
    pub operation: Arc<dyn Operation<Reply>>,
}

impl<Reply> OperationCall<Reply> {
    /// Checks and runs the call. A refusal leaves nothing in the draft but the record of its key.
    pub(crate) fn execute(&self, tx: &mut Tx) -> Outcome<Reply> {
        let Self { key, operation } = self;
        operation.fields()?.check_each()?;
        if tx.memory.read_only && operation.mode().writes() {
            return Err(BookError::ReadOnly {}.into());
        }
        self.check_transaction(tx)?;
        if operation.mode() == Mode::Scan {
            tx.settle_whole_book()?;
            // A scan compares records with the log, so nothing may be left in the draft. In a
            // database, the engine runs it page by page.
            if tx.memory.has_draft() || tx.memory.cache().is_some() {
                tx.memory.call.needs_commit = true;
                return Err(Stop::NeedsLoad);
            }
        }
        let start = tx.memory.savepoint();
        let mut outcome = match (key, operation.mode().takes_key()) {
            (Some(key), true) => {
                key.check().map_err(|invalid| invalid.within("key"))?;
                run_idempotent(tx, key, &**operation)
            }
            (None, false) => tx.with_savepoint(|tx| Ok(operation.run(tx, None)?.reply)),
            (None, true) => Err(key_required().into()),
            (Some(_), false) => Err(BookError::UnknownField { field: "key".into() }.into()),
        };
        // Each command of a batch has seen to its own.
        if operation.mode() != Mode::Batch
            && let Ok(_) | Err(Stop::CommitFull) = outcome
            && let Err(stop) = tx.write_scopes(start)
        {
            tx.memory.undo(start);
            outcome = Err(stop);
        }
        let armed = TEST_PANIC_ARMED.load(Relaxed);
        assert!(!armed || key.as_deref() != Some("panic for tests"), "a test asked for a panic");
        tx.memory.end_step(start);
        outcome
    }

    pub(crate) fn check_transaction(&self, tx: &Tx) -> Result<(), BookError> {
        if tx.memory.in_callers_transaction && self.operation.is_standalone() {
            return Err(BookError::StandaloneOperation { operation: self.operation.name().into() });
        }
        Ok(())
    }
}

pub(crate) fn key_required() -> Invalid {
    invalid("key", "is required")
}

static TEST_PANIC_ARMED: AtomicBool = AtomicBool::new(false);

/// From now on, a call with the key `panic for tests` panics after it has made its changes. The
/// bindings' tests use this to see what a panic leaves behind. No input or option leads here.
pub fn arm_test_panic() {
    TEST_PANIC_ARMED.store(true, Relaxed);
}
