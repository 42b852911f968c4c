//! Keeping a call's share of the book's deadlines clear of rows that others have locked.
//!
//! A caller's transaction can keep a due record locked for long. If every call tried to settle it,
//! each would pay for a conflict, and the deadlines behind it would wait too.

use std::collections::BTreeSet;

use crate::kernel::RecordId;
use crate::value::Time;

/// For how long calls settle no share after one has met a lock.
const PAUSE_MS: i64 = 250;

#[derive(Default)]
pub(super) struct Share {
    /// Whether the calls at hand have yet to settle theirs.
    pub wanted: bool,
    /// The rows that it leaves alone in this run.
    pub locked: BTreeSet<RecordId>,
    /// The host's time when a share last met a lock, unless one has met none since.
    blocked_at: Option<Time>,
}

impl Share {
    pub(super) fn start(&mut self, allowed: bool, now: Time) {
        self.wanted = allowed && !self.is_paused(now);
        self.locked.clear();
    }

    pub(super) fn is_paused(&self, now: Time) -> bool {
        self.blocked_at.is_some_and(|at| (0..PAUSE_MS).contains(&(now.millis() - at.millis())))
    }

    /// Whether to lock before committing, which shows the rows that are in the way.
    pub(super) fn locks_first(&self) -> bool {
        self.blocked_at.is_some()
    }

    /// Its commit had a conflict.
    pub(super) fn give_up(&mut self, now: Time) {
        (self.wanted, self.blocked_at) = (false, Some(now));
    }

    /// It gets one more try, without the deadlines that need these rows.
    pub(super) fn pass_over(&mut self, locked: BTreeSet<RecordId>, now: Time) {
        (self.wanted, self.blocked_at) = (self.locked.is_empty(), Some(now));
        self.locked = locked;
    }

    pub(super) fn committed(&mut self) {
        if std::mem::take(&mut self.wanted) && self.locked.is_empty() {
            self.blocked_at = None;
        }
    }
}
