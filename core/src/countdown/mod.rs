//! Turns a server's last reply and the time into what to show, and when to poll next.
//!
//! A host makes one [`Countdown`] for each thing that it watches, and then:
//!
//! 1. calls [`Countdown::tick`], shows the [`View`], and calls again after [`Frame::wake_in_ms`];
//! 2. polls when a frame has [`Frame::poll`], and abandons any earlier poll;
//! 3. reports the outcome to [`Countdown::answered`] or [`Countdown::failed`], and ticks;
//! 4. calls [`Countdown::refresh`] and ticks when it has reason to expect a change.
//!
//! Only a [`Reader`] knows what is being watched.

mod clock;
#[cfg(feature = "matching")]
mod order;
#[cfg(feature = "ticketing")]
mod ticketing;

use serde::Serialize;

pub use self::clock::DeviceTime;
use self::clock::ServerClock;
use crate::Time;

const SECOND_MS: i64 = 1_000;
/// A poll that takes longer has failed.
const TIMEOUT_MS: i64 = 10_000;
/// The pause after one failure in a row, two, and so on. The last one repeats.
const BACKOFF_MS: [i64; 5] = [5_000, 10_000, 20_000, 40_000, 60_000];
/// Frames ask for a tick every second, so a gap longer than this means that the host was suspended.
const SLEEP_GAP_MS: i64 = 5_000;
const URGENT_SECONDS: i64 = 60;

/// Reads one kind of reply from its JSON.
pub type Reader = fn(&str) -> serde_json::Result<Reading>;

/// The kinds of reply that can be watched, by name.
pub const READERS: &[(&str, Reader)] = &[
    #[cfg(feature = "matching")]
    ("order", order::read),
    #[cfg(feature = "ticketing")]
    ("queue", ticketing::queue),
    #[cfg(feature = "ticketing")]
    ("seat_hold", ticketing::seat_hold),
    #[cfg(feature = "ticketing")]
    ("ticket_order", ticketing::ticket_order),
];

/// What a countdown needs of a reply.
#[derive(Debug, Clone, Copy)]
pub struct Reading {
    /// The book's time when it gave the reply.
    pub now: Time,
    /// The reply's version, which rises with each change.
    pub version: i64,
    /// The name of the phase, which selects the text to show.
    pub phase: &'static str,
    /// What to count down to.
    pub deadline: Option<Deadline>,
    /// The time from the start of one poll to the next. `None` once nothing more will happen.
    pub poll_ms: Option<i64>,
}

/// The end of a phase.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    /// When it comes, by the book's clock.
    pub at: Time,
    /// The phase to show from the deadline until the server reports another.
    pub then: &'static str,
    /// Whether it is only an estimate. The last minute of an estimate is not shown as urgent.
    pub estimate: bool,
}

/// What to show.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    /// The reader's phase, or `loading` before the first reply.
    pub phase: &'static str,
    /// The time left as `mm:ss` or `h:mm:ss`, or `--:--` while it is unknown.
    pub clock: Option<String>,
    /// The time left, rounded up, if there is a deadline and the time is known.
    pub seconds_left: Option<i64>,
    /// Whether this is the last minute.
    pub urgent: bool,
    /// How many polls in a row have failed.
    pub failures: usize,
}

/// What to show and do now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    /// What to show.
    pub view: View,
    /// If set, the host must start a poll, and report its outcome with this number.
    pub poll: Option<u32>,
    /// How long until the next poll: 0 while one is under way, and `None` if there will be none.
    pub poll_in_ms: Option<i64>,
    /// When to tick again. `None` once only a refresh can change anything.
    pub wake_in_ms: Option<i64>,
}

/// When to poll next. Times are by the device's steady clock.
#[derive(Debug, Clone, Copy)]
enum PollState {
    /// The next tick polls.
    Now,
    /// The next poll is due at this time.
    At(i64),
    /// A poll that was sent at this time has not been answered yet.
    InFlight(i64),
    /// The last reply was final.
    Finished,
}

/// The state of one countdown.
#[derive(Debug)]
pub struct Countdown {
    read: Reader,
    reading: Option<Reading>,
    clock: ServerClock,
    polling: PollState,
    /// The number of the latest poll.
    last_poll: u32,
    failures: usize,
}

impl Countdown {
    /// A countdown whose first tick polls.
    pub fn new(read: Reader, device: DeviceTime) -> Self {
        let clock = ServerClock::new(device);
        Self { read, reading: None, clock, polling: PollState::Now, last_poll: 0, failures: 0 }
    }

    /// Makes the next tick poll, in place of any poll that is under way.
    pub fn refresh(&mut self) {
        self.polling = PollState::Now;
    }

    /// What to show and do at this moment. How often it is called has no effect on the time shown.
    pub fn tick(&mut self, device: DeviceTime) -> Frame {
        let now = device.steady_ms;
        if self.advance_clock(device) > SLEEP_GAP_MS {
            self.refresh_unless_finished();
        }
        if matches!(self.polling, PollState::InFlight(sent) if now - sent >= TIMEOUT_MS) {
            self.back_off(now);
        }
        let (starts, poll_in_ms) = match self.polling {
            PollState::Now => (true, Some(0)),
            PollState::At(due) => (due <= now, Some((due - now).max(0))),
            PollState::InFlight(_) => (false, Some(0)),
            PollState::Finished => (false, None),
        };
        if starts {
            (self.polling, self.last_poll) =
                (PollState::InFlight(now), self.last_poll.wrapping_add(1));
        }
        let left_ms = self.left_ms();
        let next_digit = left_ms.filter(|&ms| ms > 0).map(|ms| (ms - 1) % SECOND_MS + 1);
        let next_poll = poll_in_ms.map(|ms| if ms > 0 { ms.min(SECOND_MS) } else { SECOND_MS });
        Frame {
            view: self.view(left_ms),
            poll: starts.then_some(self.last_poll),
            poll_in_ms,
            wake_in_ms: next_digit.into_iter().chain(next_poll).min(),
        }
    }

    /// Takes a poll's reply, and says whether it is now the one shown. A reply that cannot be read
    /// counts as a failed poll.
    pub fn answered(
        &mut self,
        poll: u32,
        reply: &str,
        device: DeviceTime,
    ) -> serde_json::Result<bool> {
        let Some(sent) = self.sent_at(poll, device) else { return Ok(false) };
        let reading = (self.read)(reply).inspect_err(|_| self.back_off(device.steady_ms))?;
        // An identical reply must come from a cache. Like an older reply it is ignored, because its
        // time would set the clock back.
        let freshness = |reading: &Reading| (reading.version, reading.now);
        let still_shown = self.reading.filter(|shown| freshness(shown) >= freshness(&reading));
        if still_shown.is_none() {
            self.clock.correct(reading.now, sent);
            self.reading = Some(reading);
        }
        self.failures = 0;
        let poll_ms = still_shown.unwrap_or(reading).poll_ms;
        self.polling =
            poll_ms.map_or(PollState::Finished, |ms| PollState::At(sent.saturating_add(ms)));
        Ok(still_shown.is_none())
    }

    /// Records that a poll got no reply.
    pub fn failed(&mut self, poll: u32, device: DeviceTime) {
        if self.sent_at(poll, device).is_some() {
            self.back_off(device.steady_ms);
        }
    }

    /// When this poll was sent, or `None` if it is no longer in flight.
    fn sent_at(&mut self, poll: u32, device: DeviceTime) -> Option<i64> {
        self.advance_clock(device);
        match self.polling {
            PollState::InFlight(sent) => (poll == self.last_poll).then_some(sent),
            PollState::Now | PollState::At(_) | PollState::Finished => None,
        }
    }

    /// Returns the time since the last call. If the clocks diverged, it abandons any poll in
    /// flight, because the age of that reply cannot be known.
    fn advance_clock(&mut self, device: DeviceTime) -> i64 {
        self.clock.advance(device).unwrap_or_else(|| {
            self.refresh_unless_finished();
            0
        })
    }

    fn refresh_unless_finished(&mut self) {
        if !matches!(self.polling, PollState::Finished) {
            self.refresh();
        }
    }

    fn back_off(&mut self, now: i64) {
        self.polling = PollState::At(now + BACKOFF_MS[self.failures.min(BACKOFF_MS.len() - 1)]);
        self.failures = self.failures.saturating_add(1);
    }

    /// The time left. `None` if there is no deadline, or while the time is unknown. A deadline that
    /// has passed gives 0 even then.
    fn left_ms(&self) -> Option<i64> {
        let left = (self.reading?.deadline?.at.millis() - self.clock.now().millis()).max(0);
        (left == 0 || self.clock.is_known()).then_some(left)
    }

    fn view(&self, left_ms: Option<i64>) -> View {
        let deadline = self.reading.and_then(|reading| reading.deadline);
        let seconds_left = left_ms.map(|ms| (ms + SECOND_MS - 1) / SECOND_MS);
        View {
            phase: match deadline {
                Some(deadline) if left_ms == Some(0) => deadline.then,
                _ => self.reading.map_or("loading", |reading| reading.phase),
            },
            clock: deadline.map(|_| seconds_left.map_or_else(|| "--:--".into(), format_clock)),
            seconds_left,
            urgent: seconds_left.is_some_and(|left| (1..=URGENT_SECONDS).contains(&left))
                && self
                    .reading
                    .and_then(|reading| reading.deadline)
                    .is_some_and(|end| !end.estimate),
            failures: self.failures,
        }
    }
}

fn format_clock(seconds: i64) -> String {
    match (seconds / 3_600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes:02}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
