//! Writing in a transaction whose plain reads may come from an old snapshot, while its locks take
//! the latest rows. That is InnoDB under `REPEATABLE READ`, in a caller's transaction.
//!
//! The calls first run on plain reads, to find their rows. A call that writes then locks those and
//! is decided again on the latest of everything. Such a read of a missing row locks the gap that it
//! is in, so the ids that the call will insert are spared: inserting one tests it just as well.

use super::durable::Engine;
use crate::kernel::RecordId;
use crate::kernel::cache::Reads;
use crate::kernel::deadlines::WHOLE_BOOK;
use crate::kernel::memory::Memory;
use crate::value::Time;

impl<Reply: 'static> Engine<Reply> {
    /// A list that was read plainly can be older than its scope's row, if the transaction has written
    /// that row. So no list is kept from one run to the next, or from before the locks.
    pub(super) fn forget_stale_lists(&mut self) {
        let cache = self.memory.as_mut().and_then(Memory::cache);
        if let Some(cache) = cache.filter(|_| self.settings.stale_reads) {
            cache.scopes.retain(|id, _| id.as_str() == WHOLE_BOOK);
        }
    }

    /// Counts all that the draft inserts as assumed to be absent.
    pub(super) fn note_inserts(&self, reads: &mut Reads) {
        if let Some(memory) = self.memory.as_ref().filter(|_| self.settings.stale_reads) {
            let inserted = memory.rows.dirty_rows().filter(|(.., row)| !row.is_stored());
            reads.assumed_absent.extend(inserted.map(|(id, ..)| id.clone()));
        }
    }

    /// A scope's first deadline is always read plainly, or every transfer would lock a gap. Where the
    /// scope has changed since the snapshot, a deadline may have been added and fallen due. That can
    /// only make an account refuse, but it can change any answer of a counter's scope. Returns
    /// whether the calls must run again, and look for such deadlines.
    pub(super) fn doubt_first_deadlines(&mut self, refused: bool) -> bool {
        let Some(cache) = self.memory.as_mut().and_then(Memory::cache) else { return false };
        let mut doubted = false;
        self.run.changed_scopes.retain(|id: &RecordId| {
            let scope = cache.scopes.get_mut(id).filter(|_| refused || id.is_counter());
            let Some(scope) = scope else { return true };
            (scope.first_deadline, doubted) = (Some(Some(Time::default())), true);
            false
        });
        doubted
    }
}
