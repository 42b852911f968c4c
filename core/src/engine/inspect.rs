//! What the simulator needs to know of a run, so that it can decide the same calls again.

use super::durable::{Answer, Awaited, Engine};
use crate::value::Time;

/// The choices that shape a commit, beside its calls and the state of the book.
#[derive(Debug, Clone)]
pub struct Grouping {
    /// The most calls that it may take.
    pub calls: usize,
    /// How many changes fill it.
    pub max_changes: usize,
    /// Whether it begins with the book's oldest deadlines.
    pub share: bool,
    /// The ids of the rows that those leave alone.
    pub locked: Vec<String>,
}

impl<Reply: 'static> Engine<Reply> {
    pub(crate) fn decided_at(&self) -> Option<Time> {
        self.memory.as_ref().map(|memory| memory.now)
    }

    pub(crate) fn answers(&self) -> &[Answer<Reply>] {
        &self.run.answers
    }

    pub(crate) fn pending_commit(&mut self) -> Option<(Grouping, &[Answer<Reply>])> {
        let Some(Awaited::Commit(_)) = self.run.awaited else { return None };
        let (_, share) = self.prepare_memory();
        let (calls, max_changes) = (self.run.recovery.calls_at_once(), self.run.max_changes);
        let Some(Awaited::Commit(commit)) = &self.run.awaited else { return None };
        let locked = self.share.locked.iter().map(ToString::to_string).collect();
        Some((Grouping { calls, max_changes, share, locked }, &commit.answers))
    }

    pub(crate) fn group_as(&mut self, grouping: Grouping) {
        (self.run.max_changes, self.share.wanted) = (grouping.max_changes, grouping.share);
        self.share.locked = grouping.locked.into_iter().map(Into::into).collect();
    }
}
