//! Group commit: deciding the calls that will be written in one transaction.

use crate::kernel::deadlines::expire_due;
use crate::kernel::memory::Memory;
use crate::kernel::{Error, OperationCall, Stop, Tx};
use crate::value::Time;

/// A commit takes no further call or deadline once it has this many changes, which bounds the size
/// of a log row.
pub(super) const MAX_CHANGES: usize = 5000;

pub(super) struct Group<Reply> {
    /// The results of the calls that fitted in this commit, in order. The rest wait for the next.
    pub answers: Vec<Result<Reply, Error>>,
    /// Whether something has to be loaded. If so, the answers and the draft must be discarded.
    pub unloaded: bool,
}

impl<Reply: 'static> Group<Reply> {
    /// Settles what is due, then runs calls, leaving their changes in the draft. It begins nothing
    /// more once the draft has `max_changes`.
    pub(super) fn decide<'a>(
        memory: &mut Memory,
        calls: impl IntoIterator<Item = &'a OperationCall<Reply>>,
        now: Time,
        max_changes: usize,
    ) -> Self {
        let mut group = Self { answers: Vec::new(), unloaded: false };
        if !memory.read_only {
            memory.now = memory.now.max(now);
            group.unloaded = expire_due(memory, max_changes).is_err();
        }
        for call in calls {
            if memory.changes() >= max_changes {
                break;
            }
            match call.execute(&mut Tx::new(memory)) {
                Ok(reply) => group.answers.push(Ok(reply)),
                Err(Stop::Refused(error)) => group.answers.push(Err(error)),
                Err(Stop::NeedsLoad) => group.unloaded = true,
                Err(Stop::CommitFull) => break,
            }
        }
        group
    }
}
