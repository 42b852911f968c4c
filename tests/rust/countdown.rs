//! The countdown's clock and polling, with a kind of reply that belongs to no machine.
#![allow(clippy::unwrap_used)]

use holdbook::Time;
use holdbook::countdown::{Countdown, Deadline, DeviceTime, Frame, Reading};

const START: i64 = 1_800_000_000_000;
const MINUTE: i64 = 60_000;

fn read(json: &str) -> serde_json::Result<Reading> {
    let (now, version, deadline, poll_ms) = serde_json::from_str(json)?;
    let deadline =
        Some(Deadline { at: Time::from_millis(deadline), then: "over", estimate: false });
    Ok(Reading { now: Time::from_millis(now), version, phase: "open", deadline, poll_ms })
}

/// A server, and a device whose wall clock is ten minutes ahead of it.
struct World {
    countdown: Countdown,
    server: i64,
    device: DeviceTime,
    deadline: i64,
}

impl World {
    fn new(wait: i64) -> Self {
        let device = DeviceTime { steady_ms: 17, wall_ms: START + 10 * MINUTE };
        let countdown = Countdown::new(read, device);
        Self { countdown, server: START, device, deadline: START + wait }
    }

    fn polled(wait: i64) -> Self {
        let mut world = Self::new(wait);
        assert!(world.poll());
        world
    }

    fn sleep(&mut self, ms: i64) {
        self.server += ms;
        self.device.wall_ms += ms;
    }

    fn pass(&mut self, ms: i64) {
        self.sleep(ms);
        self.device.steady_ms += ms;
    }

    fn tick(&mut self) -> Frame {
        self.countdown.tick(self.device)
    }

    fn clock(&mut self) -> String {
        self.tick().view.clock.unwrap()
    }

    fn reply(&self, version: i64) -> String {
        format!("[{},{version},{},5000]", self.server, self.deadline)
    }

    fn answer(&mut self, poll: u32, reply: &str) -> bool {
        self.countdown.answered(poll, reply, self.device).unwrap()
    }

    /// Ticks as the frames ask, and gives the next poll and how long it took to come.
    fn next_poll(&mut self) -> (u32, i64) {
        let from = self.server;
        loop {
            let frame = self.tick();
            match frame.poll {
                Some(poll) => return (poll, self.server - from),
                None => self.pass(frame.wake_in_ms.unwrap()),
            }
        }
    }

    fn poll(&mut self) -> bool {
        let (poll, _) = self.next_poll();
        self.answer(poll, &self.reply(1))
    }
}

#[test]
fn it_loads_and_then_counts_by_the_servers_clock() {
    let view = World::new(MINUTE).tick().view;
    assert_eq!((view.phase, view.clock), ("loading", None));
    for (wait, clock, urgent) in [
        (25 * MINUTE, "25:00", false),
        (MINUTE + 1, "01:01", false),
        (MINUTE, "01:00", true),
        (1, "00:01", true),
        (61 * MINUTE, "1:01:00", false),
    ] {
        let view = World::polled(wait).tick().view;
        assert_eq!(
            (view.phase, view.clock.unwrap().as_str(), view.urgent),
            ("open", clock, urgent)
        );
    }
}

#[test]
fn it_wakes_when_the_digits_change() {
    let mut world = World::polled(10_250);
    assert_eq!(world.tick().wake_in_ms, Some(250));
    world.pass(250);
    assert_eq!((world.clock().as_str(), world.tick().wake_in_ms), ("00:10", Some(1_000)));
}

#[test]
fn it_polls_every_five_seconds_before_and_after_zero() {
    let mut world = World::polled(12_300);
    for phase in ["open", "open", "over", "over", "over"] {
        let (poll, waited) = world.next_poll();
        assert!(world.answer(poll, &world.reply(1)));
        assert_eq!((waited, world.tick().view.phase), (5_000, phase));
    }
    assert_eq!(world.clock(), "00:00");
}

#[test]
fn a_final_reply_ends_polling_until_a_refresh() {
    let mut world = World::new(0);
    let (poll, _) = world.next_poll();
    world.answer(poll, &format!("[{START},1,{START},null]"));
    world.sleep(MINUTE);
    let frame = world.tick();
    assert_eq!((frame.poll, frame.poll_in_ms, frame.wake_in_ms), (None, None, None));
    world.countdown.refresh();
    assert!(world.tick().poll.is_some());
}

#[test]
fn older_and_repeated_replies_change_nothing() {
    let mut world = World::polled(5 * MINUTE);
    let (first, cached) = (world.reply(1), format!("[{},1,{START},5000]", START - 1));
    let lower_version = format!("[{},0,{START},null]", START + MINUTE);
    for (stale, clock) in [(first, "04:55"), (cached, "04:50"), (lower_version, "04:45")] {
        let (poll, _) = world.next_poll();
        assert!(!world.answer(poll, &stale));
        assert_eq!(world.clock(), clock);
    }
}

#[test]
fn failures_back_off_and_the_clock_goes_on() {
    let mut world = World::polled(5 * MINUTE);
    let (mut poll, _) = world.next_poll();
    for (index, seconds) in [5, 10, 20, 40, 60, 60].into_iter().enumerate() {
        world.countdown.failed(poll, world.device);
        assert_eq!(world.tick().view.failures, index + 1);
        let waited;
        (poll, waited) = world.next_poll();
        assert_eq!(waited, seconds * 1_000);
    }
    assert_eq!(world.clock(), "01:40");
    world.answer(poll, &world.reply(1));
    assert_eq!((world.tick().view.failures, world.next_poll().1), (0, 5_000));
}

#[test]
fn silence_and_nonsense_are_failures() {
    let mut world = World::new(5 * MINUTE);
    let (silent, _) = world.next_poll();
    let (poll, waited) = world.next_poll();
    assert_eq!((waited, world.tick().view.failures), (15_000, 1));
    world.countdown.failed(silent, world.device);
    assert!(!world.answer(silent, &world.reply(1)));
    assert!(world.countdown.answered(poll, "<html>", world.device).is_err());
    assert_eq!(world.tick().view.failures, 2);
}

#[test]
fn a_frozen_tab_shows_the_truth_and_polls_at_once() {
    let mut world = World::polled(5 * MINUTE);
    let (poll, _) = world.next_poll();
    let reply = world.reply(1);
    world.pass(3 * MINUTE);
    assert!(world.answer(poll, &reply));
    let frame = world.tick();
    assert_eq!(frame.view.clock.unwrap(), "01:55");

    // Frozen again, this time with a poll that never ends. That is no failure.
    assert!(frame.poll.is_some());
    world.pass(MINUTE);
    let Frame { view, poll, .. } = world.tick();
    assert_eq!((view.clock.unwrap().as_str(), view.failures, poll.is_some()), ("00:55", 0, true));
}

#[test]
fn when_the_clocks_part_the_time_is_unknown_until_a_new_poll() {
    for (slept, set, clock) in
        [(3 * MINUTE, 0, "01:55"), (0, 3 * MINUTE, "04:55"), (0, -3 * MINUTE, "04:55")]
    {
        let mut world = World::polled(5 * MINUTE);
        let (poll, _) = world.next_poll();
        let under_way = world.reply(1);
        world.sleep(slept);
        world.device.wall_ms += set;
        assert!(!world.answer(poll, &under_way));
        let frame = world.tick();
        assert_eq!((frame.view.clock.unwrap().as_str(), frame.view.seconds_left), ("--:--", None));
        world.answer(frame.poll.unwrap(), &world.reply(1));
        assert_eq!(world.clock(), clock);
    }
}

#[test]
fn whatever_happens_the_time_shown_is_true_or_withheld() {
    const SLOWEST: i64 = 2_000;
    let mut shown = 0;
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut world = World::new(1_000 * MINUTE);
        let mut under_way: Option<(u32, String)> = None;
        for _ in 0..200 {
            match random.u8(..20) {
                0 => world.sleep(random.i64(1_001..5 * MINUTE)),
                1 => world.device.wall_ms += random.i64(1_001..MINUTE) * [1, -1][random.usize(..2)],
                2 => world.pass(random.i64(0..5 * MINUTE)),
                _ => world.pass(random.i64(0..1_000)),
            }
            match (random.u8(..4), under_way.take()) {
                (0, Some((poll, _))) => world.countdown.failed(poll, world.device),
                (1 | 2, Some((poll, reply))) => drop(world.answer(poll, &reply)),
                (_, kept) => under_way = kept,
            }
            let frame = world.tick();
            assert!(matches!(frame.wake_in_ms, Some(1..=1_000)), "seed {seed}");
            if let Some(seconds) = frame.view.seconds_left {
                let early = world.deadline - world.server - seconds * 1_000;
                assert!((-999..=SLOWEST).contains(&early), "seed {seed}: {early} ms early");
                shown += 1;
            }
            if let Some(poll) = frame.poll {
                world.pass(random.i64(0..SLOWEST));
                under_way = Some((poll, world.reply(1)));
            }
        }
    }
    assert!(shown > 10_000, "only {shown} of 20,000 frames showed a time");
}
