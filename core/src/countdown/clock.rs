//! Estimates the server's time from a device's clocks.
//!
//! Neither of a device's clocks can be trusted alone. The steady (monotonic) clock may stop while
//! the device sleeps, and the wall clock can be set. A sleep looks the same as a wall clock that
//! was put forward, so when the two diverge, the time is unknown until the server's next reply.

use crate::Time;

/// How far the two clocks may diverge between readings. Browsers deliberately reduce the precision
/// of both.
const TOLERANCE_MS: i64 = 1_000;

/// A device's two clocks, read at the same moment. Only their changes matter.
#[derive(Debug, Clone, Copy)]
pub struct DeviceTime {
    /// A clock that cannot be set, such as `performance.now()`.
    pub steady_ms: i64,
    /// A clock that runs during sleep, such as `Date.now()`.
    pub wall_ms: i64,
}

#[derive(Debug)]
pub(super) struct ServerClock {
    device: DeviceTime,
    /// The server's time minus the steady clock's.
    offset_ms: i64,
    known: bool,
}

impl ServerClock {
    pub(super) fn new(device: DeviceTime) -> Self {
        Self { device, offset_ms: 0, known: false }
    }

    /// Takes a new reading, and returns the time since the last one, or `None` if the clocks
    /// diverged.
    pub(super) fn advance(&mut self, device: DeviceTime) -> Option<i64> {
        let before = std::mem::replace(&mut self.device, device);
        let elapsed = device.steady_ms - before.steady_ms;
        let agreed = (device.wall_ms - before.wall_ms - elapsed).abs() <= TOLERANCE_MS;
        self.known &= agreed;
        agreed.then_some(elapsed)
    }

    /// Corrects the offset from a reply. The server read `now` between `sent` and the present,
    /// which gives the offset a lower and an upper bound. An offset within them is kept, so that a
    /// slow reply does not make the display jump. An unknown offset takes the upper bound, which
    /// never shows more time than is really left.
    pub(super) fn correct(&mut self, now: Time, sent: i64) {
        let (min_offset, max_offset) = (now.millis() - self.device.steady_ms, now.millis() - sent);
        self.offset_ms =
            if self.known { self.offset_ms.max(min_offset).min(max_offset) } else { max_offset };
        self.known = true;
    }

    /// The server's time. While that is unknown, this is a lower bound.
    pub(super) fn now(&self) -> Time {
        Time::from_millis(self.device.steady_ms + self.offset_ms)
    }

    pub(super) fn is_known(&self) -> bool {
        self.known
    }
}
