//! Giving commits their positions, after they have been stored.
//!
//! A commit draws a ticket once it holds its locks, so a cause has a lower ticket than its effect,
//! and is visible before the effect is. But tickets become visible out of order, so a reader that
//! went by them could pass one. Numbering takes the visible commits in ticket order, and one that
//! appears later gets a later position.

use super::durable::{Awaited, Engine, Progress};
use super::protocol::{Isolation, Request, Unnumbered};
use crate::kernel::memory::Memory;

/// The most commits that one transaction numbers.
const BATCH: usize = 4000;

impl<Reply: 'static> Engine<Reply> {
    /// Begins to number the log. If the calls need that done `through` a ticket, it waits for any
    /// other process that is numbering.
    pub(super) fn lock_log(&mut self, through: Option<i64>) -> Progress {
        self.discard_draft();
        self.run.isolation = Isolation::Locking;
        let request = Request::LockLog { wait: through.is_some(), limit: BATCH };
        self.ask(Awaited::LockLog(through), request)
    }

    pub(super) fn take_unnumbered(
        &mut self,
        through: Option<i64>,
        unnumbered: Option<Unnumbered>,
    ) -> Progress {
        let Unnumbered { mut seq, mut commits } = unnumbered.unwrap_or_default();
        commits.sort_unstable();
        let Some((last, ..)) = commits.last() else {
            self.take_numbered(true)?;
            return self.rollback();
        };
        let done = commits.len() < BATCH || through.is_none_or(|through| *last >= through);
        let positions = commits.iter().map(|(_, id, size)| {
            seq += size;
            (*id, seq)
        });
        self.run.end_transaction();
        self.ask(Awaited::Number(done), Request::Number(positions.collect()))
    }

    pub(super) fn take_numbered(&mut self, done: bool) -> Progress {
        if let Some(cache) = self.memory.as_mut().and_then(Memory::cache).filter(|_| done) {
            cache.loaded.log.clear();
            (cache.loaded.head, cache.loaded.numbered) = (None, true);
            self.run.number_afterwards = false;
        }
        Ok(None)
    }
}
