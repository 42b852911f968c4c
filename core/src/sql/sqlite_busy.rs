//! Taking turns at a SQLite file.
//!
//! SQLite's own busy handler sleeps longer and longer, so the writer that has waited longest is the
//! least likely to win, and it blocks the store's thread. Here every waiter asks each millisecond,
//! and a writer that keeps the file busy steps aside now and then.

use super::step::{Options, Script, Statement};
use crate::value::Time;

const POLL_MS: u32 = 1;
const MAX_STREAK_MS: i64 = 100;
/// Long enough for every waiter to ask once.
const STEP_ASIDE_MS: u32 = 2;

#[derive(Default)]
pub(super) struct SqliteBusyRetry {
    /// The last script, if it began outside a transaction and so can be run again.
    repeatable: Option<Vec<Statement>>,
    /// When it first found the file busy, and how often it has since.
    waiting: Option<(Time, u32)>,
    streak_start: Time,
    last_commit: Time,
}

impl SqliteBusyRetry {
    pub(super) fn asked(&mut self, repeatable: Option<Vec<Statement>>) {
        (self.repeatable, self.waiting) = (repeatable, None);
    }

    /// The last script once more, unless the wait has been too long.
    pub(super) fn again(&mut self, options: &Options, now: Time) -> Option<Script> {
        let (since, polls) = self.waiting.get_or_insert((now, 0));
        *polls += 1;
        // A caller's own clock may stand still or leap, so then only the polls count.
        let by_clock =
            if options.database_clock { now.millis().saturating_sub(since.millis()) } else { 0 };
        if by_clock.max((*polls * POLL_MS).into()) > options.lock_timeout_ms.into() {
            return None;
        }
        self.streak_start = now;
        Some(Script { delay_ms: POLL_MS, ..Script::new(self.repeatable.clone()?) })
    }

    pub(super) fn committed(&mut self, now: Time) {
        self.last_commit = now;
    }

    /// How long to wait before asking for the lock.
    pub(super) fn courtesy_ms(&mut self, now: Time) -> u32 {
        let since = |then: Time| now.millis().saturating_sub(then.millis());
        let rested = since(self.last_commit) > STEP_ASIDE_MS.into();
        if !rested && since(self.streak_start) < MAX_STREAK_MS {
            return 0;
        }
        self.streak_start = now;
        if rested { 0 } else { STEP_ASIDE_MS }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(every_ms: usize) -> usize {
        let mut turn = SqliteBusyRetry::default();
        let times = (1000..2000).step_by(every_ms).map(Time::from_millis);
        times.filter(|now| (turn.courtesy_ms(*now) > 0, turn.committed(*now)).0).count()
    }

    #[test]
    fn only_a_writer_that_never_rests_steps_aside() {
        assert_eq!((pauses(1), pauses(10)), (9, 0));
    }
}
