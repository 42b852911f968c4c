//! Two readers of the events, who must get each of them, in order. One acknowledges what it has
//! handled, and the other keeps its own position. The [`Workers`] are a third.

use holdbook::{Acknowledge, ListEvents, ListUnacknowledged, NextDeadline, Reply};

use super::Client;
use super::workers::Workers;
use crate::post::{Call, Desk, Promise};

#[derive(Default)]
pub struct Consumer {
    /// The highest position that each has been given.
    handled: i64,
    followed: i64,
    workers: Workers,
}

impl Consumer {
    fn follow(&self, desk: &mut Desk) {
        let request = ListEvents::new().after(self.followed).limit(desk.pick(&[3, 50, 200]));
        let promise = Promise::EventsAfter(self.followed);
        desk.send(Call { writes: false, promise, ..desk.call(request) });
    }
}

impl Client for Consumer {
    fn set_up(&mut self, _: &mut Desk) {}

    fn act(&mut self, desk: &mut Desk) {
        self.survey(desk);
        self.workers.act(desk);
    }

    fn poll(&mut self, desk: &mut Desk) {
        if desk.one_in(3) { self.follow(desk) } else { desk.read(NextDeadline::new()) }
    }

    fn survey(&mut self, desk: &mut Desk) {
        let limit = if desk.closing { 1000 } else { desk.rng.i64(1..50) };
        desk.read(ListUnacknowledged::new("mailer").limit(limit));
        self.follow(desk);
    }

    fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        match reply {
            Reply::ListUnacknowledged(events) if !events.is_empty() => {
                // What it has not acknowledged comes again.
                desk.auditor.events.check_page(self.handled.min(events[0].position - 1), events);
                let last = events[events.len() - 1].position;
                self.handled = self.handled.max(last);
                desk.write(Acknowledge::new("mailer", last));
            }
            Reply::ListEvents(page) => {
                self.followed = self.followed.max(page.items.last().map_or(0, |it| it.position));
            }
            Reply::Acknowledge(_) if desk.closing => self.survey(desk),
            _ => self.workers.hear(desk, reply),
        }
    }

    /// Later positions will be given again, to other events.
    fn restored(&mut self, position: i64) {
        self.followed = self.followed.min(position);
    }
}
