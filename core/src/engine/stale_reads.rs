//! Writing in a transaction whose plain reads may come from an old snapshot, while its locks take
//! the latest rows. That is InnoDB under `REPEATABLE READ`, in a caller's transaction.
//!
//! The calls first run on plain reads, to find their rows. A call that writes then locks those and
//! is decided again on the latest of everything. Such a read of a missing row locks the gap that it
//! is in, so the ids that the call will insert are spared: inserting one tests it just as well.
//!
//! A list that was read plainly can be older than its scope's row, if the transaction has written
//! that row. So no list from before the locks is kept.

use super::durable::{Answer, Engine};
use super::protocol::Isolation;
use crate::kernel::Mode;
use crate::kernel::cache::Reads;
use crate::value::Time;

impl<Reply: 'static> Engine<Reply> {
    /// Counts all that the draft inserts as assumed to be absent.
    pub(super) fn note_inserts(&self, reads: &mut Reads) {
        if let Some(memory) = self.memory.as_ref().filter(|_| self.settings.stale_reads) {
            let inserted = memory.rows.dirty_rows().filter(|(.., row)| !row.is_stored());
            reads.assumed_absent.extend(inserted.map(|(id, ..)| id.clone()));
        }
    }

    /// A scope's first deadline is always read plainly, or every transfer would lock a gap. So one
    /// that was added since the snapshot may be due unseen. That matters in a counter's scope, to a
    /// call that has read the due record, and to a refusal, which a batch may hold. Returns whether
    /// the calls must run again, and look for such deadlines among the latest rows.
    pub(super) fn doubt_first_deadlines(
        &mut self,
        reads: &Reads,
        answers: &[Answer<Reply>],
    ) -> bool {
        let locked = self.settings.stale_reads && self.run.isolation == Isolation::Locking;
        let Some(memory) = self.memory.as_mut().filter(|_| locked) else { return false };
        let replaced = memory.rows.dirty_rows().filter_map(|(_, old, _)| old);
        let read = reads.ids.iter().filter_map(|id| memory.rows.get(id)).chain(replaced);
        let all = read.filter_map(|row| row.record.deadline()).any(|at| at <= memory.now)
            || answers.iter().any(Result::is_err)
            || self.run.waiting.iter().any(|call| call.operation.mode() == Mode::Batch);
        let Some(cache) = memory.cache() else { return false };
        let mut doubted = false;
        for id in reads.ids.iter().filter(|id| all || id.is_counter()) {
            if let Some(scope) = cache.scopes.get_mut(id)
                && self.run.doubted.insert(id.clone())
            {
                (scope.first_deadline, doubted) = (Some(Some(Time::default())), true);
            }
        }
        doubted
    }
}
