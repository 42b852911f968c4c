//! Taking turns in streaks, between processes that write without a rest.
//!
//! A commit that follows the process's own last one needs no lock and no catching up, and costs a
//! fraction of one that follows another's. So a restless writer that another has displaced naps,
//! holding nothing, for as long as the others keep the book busy, and then takes a streak of its
//! own. A process that rests between its calls never naps.

use super::{Driver, Holding, Step};
use crate::kernel::backing::PendingLoads;
use crate::{Error, Time};

/// A longer gap between two calls is a rest. The book would stand idle for more than a streak saves.
const REST_MS: i64 = 2;
/// After this many calls without a rest, a writer counts as restless.
const RESTLESS: u32 = 8;
/// The first only finds out whether the other writer goes on. Their sum bounds the wait.
const NAPS_MS: [u32; 3] = [4, 32, 128];
/// A writer whose lock timeout is shorter than this has no time for naps.
const LEAST_TIMEOUT_MS: u32 = 1000;

#[derive(Default)]
pub(super) struct Streak {
    last_answer: Time,
    calls_without_rest: u32,
    /// When this writer last woke or rested, and its commits since.
    start: Time,
    commits: i64,
    nap: Nap,
}

#[derive(Clone, Copy, Default)]
enum Nap {
    #[default]
    NotYet,
    /// Which nap, and how long the streak before the first one lasted.
    Asleep(usize, i64),
    Next(usize, i64),
    Over,
}

impl Streak {
    pub(super) fn called(&mut self, now: Time) {
        self.nap = Nap::NotYet;
        self.calls_without_rest = self.calls_without_rest.saturating_add(1);
        if !(0..=REST_MS).contains(&now.millis().saturating_sub(self.last_answer.millis())) {
            (self.calls_without_rest, self.start, self.commits) = (0, now, 0);
        }
    }

    pub(super) fn answered(&mut self, now: Time) {
        self.last_answer = now;
    }

    pub(super) fn committed(&mut self) {
        self.commits += 1;
    }

    pub(super) fn is_restless(&self) -> bool {
        self.calls_without_rest >= RESTLESS
    }

    /// How long a displaced writer sleeps before it reads the news. `None` if it takes the lock.
    fn nap_ms(&mut self, now: Time) -> Option<u32> {
        let (index, streak_ms) = match self.nap {
            Nap::NotYet if self.is_restless() && self.commits > 0 => {
                (0, now.millis().saturating_sub(self.start.millis()))
            }
            Nap::Next(index, streak_ms) => (index, streak_ms),
            Nap::NotYet | Nap::Asleep(..) | Nap::Over => return None,
        };
        self.nap = Nap::Asleep(index, streak_ms);
        Some(NAPS_MS[index])
    }

    /// Takes in how many commits the others have made. One of them may only have displaced this
    /// writer. It naps again if the rest came at half its own pace.
    pub(super) fn heard(&mut self, commits: usize, now: Time) {
        let Nap::Asleep(index, streak_ms) = self.nap else { return };
        let theirs = (commits as i64 - 1).saturating_mul(streak_ms);
        if index + 1 < NAPS_MS.len()
            && theirs.saturating_mul(2) >= self.commits * i64::from(NAPS_MS[index])
        {
            self.nap = Nap::Next(index + 1, streak_ms);
        } else {
            (self.nap, self.start, self.commits) = (Nap::Over, now, 0);
        }
    }
}

impl Driver {
    /// For a writer that another has displaced.
    pub(super) fn nap_or_lock(&mut self, wanted: PendingLoads) -> Result<Option<Step>, Error> {
        let patient = self.sql.options.lock_timeout_ms >= LEAST_TIMEOUT_MS;
        let Some(nap_ms) = patient.then(|| self.streak.nap_ms(self.now)).flatten() else {
            return self.fetch(Holding::Lock, wanted);
        };
        // Catching up is cheapest when nothing has been looked up.
        let mut step = self.fetch(Holding::Nothing, PendingLoads::default())?;
        if let Some(Step::Run(script)) = &mut step {
            (script.delay_ms, self.run.moment) = (nap_ms, None);
        }
        Ok(step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The naps of a writer that made 20 commits, `gap_ms` apart, while others make so many a second.
    fn naps(gap_ms: i64, per_second: usize) -> Vec<u32> {
        let (mut streak, mut now) = (Streak::default(), Time::default());
        for call in 0..20 {
            now = Time::from_millis(1000 + call * gap_ms);
            streak.called(now);
            streak.committed();
            streak.answered(now);
        }
        std::iter::from_fn(|| {
            let nap = streak.nap_ms(now)?;
            streak.heard(1 + per_second * nap as usize / 1000, now);
            Some(nap)
        })
        .collect()
    }

    #[test]
    fn a_restless_writer_naps_only_while_others_are_busy_and_not_for_ever() {
        assert_eq!(naps(1, 1000), NAPS_MS);
        assert_eq!(naps(1, 250), [4]);
    }

    #[test]
    fn a_writer_that_rests_never_naps() {
        assert_eq!(naps(3, 1000), [0; 0]);
    }
}
