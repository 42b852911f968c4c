//! Group commit: deciding the calls that will be written in one transaction.

use std::collections::BTreeSet;

use crate::kernel::deadlines::Settling;
use crate::kernel::memory::{CallState, Memory};
use crate::kernel::{Error, Mode, OperationCall, RecordId, Stop, Tx};

/// A commit takes no further call or deadline once it has this many changes, which bounds the size
/// of a log row.
pub(super) const MAX_CHANGES: usize = 5000;

pub(super) struct Group<Reply> {
    /// The results of the calls that fitted in this commit, in order. The rest wait for the next.
    pub answers: Vec<Result<Reply, Error>>,
    /// Whether something has to be loaded. If so, the answers and the draft must be discarded.
    pub unloaded: bool,
    /// Whether it began with deadlines that the calls may not depend on.
    pub shared: bool,
}

impl<Reply: 'static> Group<Reply> {
    /// Runs calls, leaving their changes in the draft. With `share` it first settles a few of the
    /// book's due deadlines, leaving those rows alone. It begins nothing more once the draft has
    /// `max_changes`.
    pub(super) fn decide<'a>(
        memory: &mut Memory,
        calls: impl IntoIterator<Item = &'a OperationCall<Reply>>,
        share: Option<&BTreeSet<RecordId>>,
        max_changes: usize,
    ) -> Self {
        (memory.settling, memory.call) = (Settling::new(!memory.read_only), CallState::default());
        let unloaded =
            share.is_some_and(|locked| memory.settle_share(locked, max_changes).is_err());
        let mut group =
            Self { answers: Vec::new(), unloaded, shared: unloaded || memory.has_draft() };
        for call in calls {
            match run(memory, call, max_changes) {
                Ok(reply) => group.answers.push(Ok(reply)),
                Err(Stop::Refused(error)) => group.answers.push(Err(error)),
                Err(Stop::NeedsLoad) => group.unloaded = true,
                Err(Stop::CommitFull) => break,
            }
        }
        group
    }
}

/// Runs one call, and before it the deadlines that it turns out to depend on.
fn run<Reply>(
    memory: &mut Memory,
    call: &OperationCall<Reply>,
    max_changes: usize,
) -> Result<Reply, Stop> {
    while memory.changes() < max_changes {
        let after_changes = memory.has_draft();
        let reads_after_changes = after_changes && call.operation.mode() == Mode::Read;
        memory.call = CallState { after_changes, reads_after_changes, needs_commit: false };
        let outcome = call.execute(&mut Tx::new(memory));
        let needs_commit = std::mem::take(&mut memory.call).needs_commit;
        match outcome {
            Err(Stop::NeedsLoad) if !memory.settling.due.is_empty() => {
                memory.settle_due_scopes(max_changes)?;
            }
            Err(Stop::NeedsLoad) if needs_commit => break,
            outcome => return outcome,
        }
    }
    Err(Stop::CommitFull)
}
