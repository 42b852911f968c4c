//! How fast one endpoint is called: at full speed until it limits the rate, then half as fast for
//! each limit, and a little faster for each second in which it answers.

const FIRST_INTERVAL_US: i64 = 5_000;
const MAX_INTERVAL_US: i64 = 2_000_000;
/// Below this, the endpoint is at full speed again.
const MIN_INTERVAL_US: i64 = 1_000;
/// Most providers count calls by the second.
const MIN_PAUSE_MS: i64 = 1_000;
const MAX_PAUSE_MS: i64 = 60_000;
const SPEED_UP_EVERY_MS: i64 = 1_000;

/// A call's place in an endpoint's queue.
#[derive(Debug, Clone, Copy)]
pub(super) struct Turn {
    pub at_ms: i64,
    /// How many times the endpoint had been slowed down when this turn was booked.
    slowdowns: u64,
}

#[derive(Default)]
pub(super) struct Pace {
    interval_us: i64,
    next_turn_us: Option<i64>,
    changed_at_ms: i64,
    slowdowns: u64,
}

impl Pace {
    pub(super) fn free_at(&self, now_ms: i64) -> i64 {
        self.next_turn_us.map_or(now_ms, |next| next.div_euclid(1000).max(now_ms))
    }

    pub(super) fn book(&mut self, now_ms: i64) -> Turn {
        let at_ms = self.free_at(now_ms);
        let at_us = self.next_turn_us.unwrap_or(i64::MIN).max(now_ms.saturating_mul(1000));
        self.next_turn_us = Some(at_us.saturating_add(self.interval_us));
        Turn { at_ms, slowdowns: self.slowdowns }
    }

    /// A slowdown cancels the turns that were booked before it.
    pub(super) fn honours(&self, turn: Turn) -> bool {
        turn.slowdowns == self.slowdowns
    }

    /// Returns false if another call of the same burst has already slowed it down.
    pub(super) fn slow_down(&mut self, turn: Turn, retry_after_ms: i64, now_ms: i64) -> bool {
        if !self.honours(turn) {
            return false;
        }
        let resume_at_ms = now_ms.saturating_add(retry_after_ms.clamp(MIN_PAUSE_MS, MAX_PAUSE_MS));
        *self = Self {
            interval_us: (2 * self.interval_us).clamp(FIRST_INTERVAL_US, MAX_INTERVAL_US),
            next_turn_us: Some(resume_at_ms.saturating_mul(1000)),
            changed_at_ms: resume_at_ms,
            slowdowns: self.slowdowns + 1,
        };
        true
    }

    pub(super) fn speed_up(&mut self, now_ms: i64) {
        if self.interval_us > 0 && now_ms.saturating_sub(self.changed_at_ms) >= SPEED_UP_EVERY_MS {
            let shorter = self.interval_us - self.interval_us / 16;
            self.interval_us = if shorter < MIN_INTERVAL_US { 0 } else { shorter };
            self.changed_at_ms = now_ms;
        }
    }
}
