//! The waiting room's counters. Buyers take numbers, and nobody leaves the queue before their turn,
//! so a rank is a subtraction.

use serde::{Deserialize, Serialize};

use super::deadline::Deadline;
use super::{
    BotVerdict, BuyerOptions, BuyerRecord, PerformanceId, PerformanceRecord, PerformanceSettings,
    Place, SalesChannel, SeatHoldRecord, Stage, TicketingEvent, audit, shuffle,
};
use crate::kernel::{END, Findings, Indexed, Outcome, Record, RecordId, Tx};
use crate::{StorageError, Time};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Room {
    pub performance: PerformanceId,
    /// This and `closed` repeat the performance, because a deadline sees only its own record.
    pub max_inside: i64,
    pub closed: bool,
    /// How many numbers have been taken.
    joined: i64,
    /// How many of them before the opening.
    early: i64,
    /// How many turns have passed.
    pub served: i64,
    pub inside: i64,
    /// The earliest next admission: a moment, and the microseconds past it.
    next: (Time, i64),
}

fn room_id(performance: &str) -> RecordId {
    RecordId::new(format_args!("room/{performance}"))
}

pub(super) fn waiting_for(performance: &str) -> String {
    format!("ticket/queue/{performance}{END}")
}

/// The prefix under which just the buyer with this number is listed.
pub(super) fn waiting_at(performance: &str, number: i64) -> String {
    format!("{}{number:010x}", waiting_for(performance))
}

pub(super) fn inside_of(performance: &str) -> String {
    format!("ticket/inside/{performance}{END}")
}

impl Record for Room {
    const KIND: &'static str = "waiting_room";

    fn id(&self) -> RecordId {
        room_id(&self.performance)
    }

    fn live(&self) -> bool {
        self.waiting() > 0 || self.inside > 0
    }

    fn indexed(&self) -> Indexed {
        Indexed { deadline: self.due(), listings: Vec::new() }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        let deadline = if self.closed { Deadline::Clearing } else { Deadline::Turn };
        deadline(self.clone()).pass(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::room(tx, self, findings)
    }
}

/// Rounded up, so that no second has more admissions than the rate.
fn spacing_micros(settings: &PerformanceSettings) -> i64 {
    1_000_000_u64.div_ceil(settings.admit_per_second.unsigned_abs().max(1)) as i64
}

impl Room {
    pub(super) fn new(performance: &PerformanceRecord) -> Self {
        Self {
            performance: performance.id.clone(),
            max_inside: performance.settings.max_inside,
            closed: false,
            joined: 0,
            early: 0,
            served: 0,
            inside: 0,
            next: (performance.opens_at, 0),
        }
    }

    pub(super) fn load(tx: &mut Tx, performance: &PerformanceId) -> Outcome<Self> {
        tx.get(&room_id(performance))
    }

    pub(super) fn waiting(&self) -> i64 {
        self.joined - self.served
    }

    fn due(&self) -> Option<Time> {
        let has_room = self.max_inside == 0 || self.inside < self.max_inside;
        let has_work = if self.closed { self.live() } else { self.waiting() > 0 && has_room };
        has_work.then_some(self.next.0)
    }

    /// Changes the stored room. One that was idle or full starts again from now, so that it has
    /// saved up no burst.
    pub(super) fn change(
        tx: &mut Tx,
        id: &PerformanceId,
        change: impl FnOnce(&mut Self),
    ) -> Outcome<Self> {
        let mut room = Self::load(tx, id)?;
        if room.due().is_none() {
            room.next = room.next.max((tx.now(), 0));
        }
        change(&mut room);
        tx.put(room.clone());
        Ok(room)
    }

    pub(super) fn close(&mut self, now: Time) {
        (self.closed, self.next) = (true, (now, 0));
    }

    pub(super) fn join(
        tx: &mut Tx,
        performance: &PerformanceRecord,
        buyer: BuyerRecord,
        options: BuyerOptions,
    ) -> Outcome<()> {
        let early = i64::from(tx.now() < performance.opens_at);
        let room = Self::change(tx, &performance.id, |room| {
            (room.joined, room.early) = (room.joined + 1, room.early + early);
        })?;
        tx.emit(TicketingEvent::BuyerJoined, buyer.subject());
        let stage = Stage::Waiting { number: room.joined - 1 };
        tx.put(BuyerRecord { place: Some(Place { options, stage }), ..buyer });
        match room.due() {
            Some(due) if due <= tx.now() => room.call_next(tx),
            Some(_) | None => Ok(()),
        }
    }

    /// The turn of a number, from 1. A shuffle is settled only at the opening.
    pub(super) fn turn_of(
        &self,
        number: i64,
        performance: &PerformanceRecord,
        now: Time,
    ) -> Option<i64> {
        match performance.shuffle.filter(|_| number < self.early) {
            Some(_) if now < performance.opens_at => None,
            Some(key) => Some(shuffle::forward(key, self.early, number) + 1),
            None => Some(number + 1),
        }
    }

    /// Under a cap it counts from the end of the oldest admission.
    pub(super) fn estimate(
        &self,
        tx: &mut Tx,
        rank: i64,
        settings: &PerformanceSettings,
    ) -> Outcome<Time> {
        let (start, stay) = (self.next.0.max(tx.now()), settings.admission_seconds * 1000);
        let by_rate = start.plus_millis((rank - 1).saturating_mul(spacing_micros(settings)) / 1000);
        let rounds = (self.inside + rank - 1).checked_div(self.max_inside).unwrap_or(0);
        if rounds == 0 {
            return Ok(by_rate);
        }
        let oldest = (self.inside > 0).then(|| first_under(tx, &inside_of(&self.performance)));
        let first_free = match oldest.transpose()?.and_then(|buyer| buyer.stage()) {
            Some(Stage::Admitted { until, .. }) => until,
            _ => start.plus_millis(stay),
        };
        Ok(by_rate.max(first_free.plus_millis((rounds - 1).saturating_mul(stay))))
    }

    /// Admits the head of the queue, or skips a blocked buyer there at no cost in time.
    pub(super) fn call_next(mut self, tx: &mut Tx) -> Outcome<()> {
        let performance = PerformanceRecord::load(tx, &self.performance)?;
        // Nobody could be served while nothing called the book, so the queue has stood still.
        if tx.now().plus_millis(performance.settings.outage_ms) < tx.called_at() {
            self.next = (tx.called_at(), 0);
            tx.put(self);
            return Ok(());
        }
        let number = match performance.shuffle.filter(|_| self.served < self.early) {
            Some(key) => shuffle::backward(key, self.early, self.served),
            None => self.served,
        };
        let mut buyer = first_under(tx, &waiting_at(&self.performance, number))?;

        self.served += 1;
        if buyer.verdict == Some(BotVerdict::Block) {
            buyer.move_to(Stage::Ended);
            tx.emit(TicketingEvent::BuyerLeft, buyer.subject());
        } else {
            let until = tx.now().plus_seconds(performance.settings.admission_seconds);
            buyer.move_to(Stage::Admitted { turn: self.served, at: tx.now(), until });
            let micros = self.next.1 + spacing_micros(&performance.settings);
            self.next = (self.next.0.plus_millis(micros / 1000), micros % 1000);
            self.inside += 1;
            tx.emit(TicketingEvent::BuyerAdmitted, buyer.subject());
        }
        tx.put(buyer);
        tx.put(self);
        Ok(())
    }

    /// The room stays due until it is empty, so each step is small however long the queue was.
    pub(super) fn clear_one(self, tx: &mut Tx) -> Outcome<()> {
        let listing = if self.inside > 0 { inside_of } else { waiting_for };
        let buyer = first_under(tx, &listing(&self.performance))?;
        Self::show_out(tx, buyer)
    }

    /// Ends an admission with the hold that was made under it, or in a closed room, a wait.
    pub(super) fn show_out(tx: &mut Tx, mut buyer: BuyerRecord) -> Outcome<()> {
        let waited = matches!(buyer.stage(), Some(Stage::Waiting { .. }));
        Self::change(tx, &buyer.performance, |room| {
            if waited { room.served += 1 } else { room.inside -= 1 }
        })?;
        let hold = SeatHoldRecord::open(tx, &buyer)?;
        if let Some(hold) = hold.filter(|hold| hold.channel == SalesChannel::Online) {
            hold.lapse(tx, &mut buyer)?;
        }
        buyer.move_to(Stage::Ended);
        tx.emit(TicketingEvent::BuyerLeft, buyer.subject());
        tx.put(buyer);
        Ok(())
    }
}

fn first_under(tx: &mut Tx, prefix: &str) -> Outcome<BuyerRecord> {
    let first = tx.listed(prefix, None, 1).pop();
    tx.get(&first.ok_or_else(|| StorageError::damaged(prefix, "no buyer is listed there"))?.1)
}
