//! Workers who share one consumer and sometimes fail, and an operator who skips and rewinds. No
//! page that they get may leave out an event that the operator has not skipped.

use std::collections::BTreeSet;

use holdbook::{
    Acknowledge, ClaimConsumer, Duration, GetConsumerIntervention, ListConsumers, NextWork,
    ReleaseConsumer, Reply, ReportConsumerError, RewindConsumer, SkipEvent, WorkerRound,
};

use crate::post::Desk;

const CONSUMER: &str = "indexer";
const WORKERS: [&str; 2] = ["one", "two"];

#[derive(Default)]
pub struct Workers {
    /// The positions that the operator has asked to skip.
    skipped: BTreeSet<i64>,
}

impl Workers {
    pub fn act(&self, desk: &mut Desk) {
        let (worker, poll) = (desk.pick(&WORKERS), Duration::from_millis(5000));
        match desk.rng.u8(..8) {
            0 => desk.write(ReleaseConsumer::new(CONSUMER, worker)),
            1 => desk.read(ListConsumers::new()),
            _ => desk.read(NextWork::new(poll).consumer(CONSUMER).worker(worker)),
        }
    }

    pub fn hear(&mut self, desk: &mut Desk, reply: &Reply) {
        let worker = desk.pick(&WORKERS);
        match reply {
            _ if desk.closing => {}
            Reply::NextWork(round) if round.claim => {
                let lease = Duration::from_millis(desk.rng.i64(1000..600_000));
                desk.write(ClaimConsumer::new(CONSUMER, worker).lease(lease));
            }
            Reply::ClaimConsumer(_) if desk.rng.bool() => self.act(desk),
            Reply::NextWork(round) => self.handle(desk, worker, round),
            Reply::SkipEvent(done) | Reply::RewindConsumer(done) => {
                let id = desk.id(done.id);
                desk.read(GetConsumerIntervention::new(id));
            }
            _ => {}
        }
    }

    fn handle(&mut self, desk: &mut Desk, worker: &str, round: &WorkerRound) {
        let WorkerRound { events, after, attempt, .. } = round;
        let (Some(first), Some(last)) = (events.first(), events.last()) else { return };
        desk.auditor.events.check_page_but_for(&self.skipped, *after, events);
        if desk.one_in(3) {
            let message = desk.pick(&["the index is down", "the index is full"]);
            let (first, last) = (first.position, last.position);
            desk.write(ReportConsumerError::new(CONSUMER, first, last, *attempt, message));
        } else {
            desk.write(Acknowledge::new(CONSUMER, last.position).after(*after).worker(worker));
        }
        let name = if desk.one_in(8) { "nobody" } else { CONSUMER };
        match desk.rng.u8(..6) {
            0 => desk.keyed(RewindConsumer::new(name, (after - 20).max(0))),
            1 | 2 => {
                let position = if desk.blunders() { 1 << 40 } else { first.position };
                self.skipped.insert(position);
                desk.keyed(SkipEvent::new(name, position, "it always fails"));
            }
            _ => {}
        }
    }
}
