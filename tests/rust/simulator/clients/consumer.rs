//! A reader of the events, who must get each of them, in order.

use holdbook::{Acknowledge, ListUnacknowledged, NextDeadline, Reply};

use super::Client;
use crate::post::Desk;

#[derive(Default)]
pub struct Consumer {
    /// How many of the stored events it has been given.
    seen: usize,
}

impl Client for Consumer {
    fn set_up(&mut self, _: &mut Desk) {}

    fn act(&mut self, desk: &mut Desk) {
        self.survey(desk);
    }

    fn poll(&mut self, desk: &mut Desk) {
        desk.read(NextDeadline::new());
    }

    fn survey(&mut self, desk: &mut Desk) {
        let limit = if desk.closing { 1000 } else { desk.rng.i64(1..50) };
        desk.read(ListUnacknowledged::new("mailer").limit(limit));
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::ListUnacknowledged(events) if !events.is_empty() => {
                let stored = &desk.auditor.events;
                let first = stored.partition_point(|position| *position < events[0].position);
                assert!(first <= self.seen, "an event was skipped");
                let told = events.iter().map(|event| &event.position);
                assert!(
                    told.eq(stored[first..].iter().take(events.len())),
                    "events are not as stored"
                );
                self.seen = self.seen.max(first + events.len());
                desk.write(Acknowledge::new("mailer", events[events.len() - 1].position));
            }
            Reply::Acknowledge(_) if desk.closing => self.survey(desk),
            _ => {}
        }
    }
}
