//! The server's time, as a device can know it.
//!
//! Neither of a device's clocks can be trusted alone. The steady one may stop while the device
//! sleeps, and the wall clock can be set. A sleep and a clock that was put forward look the same,
//! so when the two part, the time is unknown until the server gives it again.

use crate::Time;

/// The most by which the two clocks may differ over one step. Browsers blur both on purpose.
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
    /// The server's time less the steady clock's.
    offset_ms: i64,
    known: bool,
}

impl ServerClock {
    pub(super) fn new(device: DeviceTime) -> Self {
        Self { device, offset_ms: 0, known: false }
    }

    /// Gives the time that has passed, unless the clocks disagree about it.
    pub(super) fn advance(&mut self, device: DeviceTime) -> Option<i64> {
        let before = std::mem::replace(&mut self.device, device);
        let passed = device.steady_ms - before.steady_ms;
        let agreed = (device.wall_ms - before.wall_ms - passed).abs() <= TOLERANCE_MS;
        self.known &= agreed;
        agreed.then_some(passed)
    }

    /// The server read `now` at some moment since `sent`, which bounds the offset on both sides. An
    /// offset within the bounds is kept, so that a slow reply does not make the digits jump. The
    /// first is the upper bound, which never shows more time than is left.
    pub(super) fn correct(&mut self, now: Time, sent: i64) {
        let (least, most) = (now.millis() - self.device.steady_ms, now.millis() - sent);
        self.offset_ms = if self.known { self.offset_ms.max(least).min(most) } else { most };
        self.known = true;
    }

    /// While the time is unknown, it is at least this.
    pub(super) fn now(&self) -> Time {
        Time::from_millis(self.device.steady_ms + self.offset_ms)
    }

    pub(super) fn is_known(&self) -> bool {
        self.known
    }
}
