//! The waiting room's counters. Each buyer takes the next number on joining, and nobody leaves the
//! queue before their turn, so a buyer's rank is their turn minus the turns served.

use serde::{Deserialize, Serialize};

use super::deadline::TicketingDeadline;
use super::{
    BotVerdict, BuyerOptions, BuyerRecord, PerformanceId, PerformanceRecord, PerformanceSettings,
    QueueEntry, QueueStage, SalesChannel, SeatHoldRecord, TicketingEvent, audit, performance_scope,
    shuffle,
};
use crate::kernel::{END, Findings, Indexed, Outcome, Record, RecordId, Scope, Tx};
use crate::{StorageError, Time};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WaitingRoom {
    pub performance: PerformanceId,
    /// This and `closed` are copied from the performance, because a record's deadline is computed
    /// from that record alone.
    pub max_inside: i64,
    pub closed: bool,
    /// How many numbers have been taken.
    joined: i64,
    /// How many of those numbers were taken before the opening.
    early: i64,
    /// How many turns have passed.
    pub served: i64,
    /// How many buyers are admitted now.
    pub inside: i64,
    /// The earliest time of the next admission, as a whole millisecond and the microseconds past
    /// it.
    next: (Time, i64),
}

pub(super) fn room_id(performance: &str) -> RecordId {
    RecordId::new(format_args!("room/{performance}"))
}

/// The listing prefix of a performance's waiting buyers.
pub(super) fn queue_prefix(performance: &str) -> String {
    format!("ticket/queue/{performance}{END}")
}

/// The listing prefix of the one waiting buyer who has this number.
pub(super) fn queue_number_prefix(performance: &str, number: i64) -> String {
    format!("{}{number:010x}", queue_prefix(performance))
}

/// The listing prefix of a performance's admitted buyers, who sort by turn.
pub(super) fn admitted_prefix(performance: &str) -> String {
    format!("ticket/inside/{performance}{END}")
}

impl Record for WaitingRoom {
    const KIND: &'static str = "waiting_room";

    fn id(&self) -> RecordId {
        room_id(&self.performance)
    }

    fn scope(&self) -> Option<Scope> {
        Some(performance_scope(&self.performance))
    }

    fn live(&self) -> bool {
        self.waiting() > 0 || self.inside > 0
    }

    fn indexed(&self) -> Indexed {
        Indexed { deadline: self.next_due(), listings: Vec::new() }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        let deadline =
            if self.closed { TicketingDeadline::Drain } else { TicketingDeadline::NextTurn };
        deadline(self.clone()).expire(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::room(tx, self, findings)
    }
}

/// The time between admissions. It is rounded up, so that no second has more admissions than the
/// rate allows.
fn spacing_micros(settings: &PerformanceSettings) -> i64 {
    1_000_000_u64.div_ceil(settings.admit_per_second.unsigned_abs().max(1)) as i64
}

impl WaitingRoom {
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

    fn next_due(&self) -> Option<Time> {
        let has_room = self.max_inside == 0 || self.inside < self.max_inside;
        let has_work = if self.closed { self.live() } else { self.waiting() > 0 && has_room };
        has_work.then_some(self.next.0)
    }

    /// Loads, changes and stores the room. If it was idle or full, admissions resume no earlier
    /// than now, so that the pause is not followed by a burst.
    pub(super) fn update(
        tx: &mut Tx,
        id: &PerformanceId,
        change: impl FnOnce(&mut Self),
    ) -> Outcome<Self> {
        let mut room = Self::load(tx, id)?;
        if room.next_due().is_none() {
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
        let room = Self::update(tx, &performance.id, |room| {
            (room.joined, room.early) = (room.joined + 1, room.early + early);
        })?;
        tx.emit(TicketingEvent::BuyerJoined, buyer.subject());
        let stage = QueueStage::Waiting { number: room.joined - 1 };
        tx.put(BuyerRecord { place: Some(QueueEntry { options, stage }), ..buyer });
        match room.next_due() {
            Some(due) if due <= tx.now() => room.admit_next(tx),
            Some(_) | None => Ok(()),
        }
    }

    /// The turn, counting from 1, of the buyer with this number. In a shuffled queue it is unknown
    /// until the opening.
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

    /// When the buyer at `rank` is likely to be admitted. If `max_inside` holds the buyer back, the
    /// estimate counts from the end of the oldest admission.
    pub(super) fn estimate_admission(
        &self,
        tx: &mut Tx,
        rank: i64,
        settings: &PerformanceSettings,
    ) -> Outcome<Time> {
        let (start, admission_ms) = (self.next.0.max(tx.now()), settings.admission_seconds * 1000);
        let by_rate = start.plus_millis((rank - 1).saturating_mul(spacing_micros(settings)) / 1000);
        let rounds = (self.inside + rank - 1).checked_div(self.max_inside).unwrap_or(0);
        if rounds == 0 {
            return Ok(by_rate);
        }
        let oldest = (self.inside > 0)
            .then(|| self.first_listed_buyer(tx, &admitted_prefix(&self.performance)));
        let first_vacancy = match oldest.transpose()?.and_then(|buyer| buyer.stage()) {
            Some(QueueStage::Admitted { until, .. }) => until,
            _ => start.plus_millis(admission_ms),
        };
        Ok(by_rate.max(first_vacancy.plus_millis((rounds - 1).saturating_mul(admission_ms))))
    }

    /// Admits the buyer at the head of the queue. A blocked buyer is skipped instead, which does
    /// not delay the next admission.
    pub(super) fn admit_next(mut self, tx: &mut Tx) -> Outcome<()> {
        let performance = PerformanceRecord::load(tx, &self.performance)?;
        // Nothing called the book for longer than `outage_ms`, so nobody could have used an
        // admission. The queue resumes from the time of this call.
        if tx.now().plus_millis(performance.settings.outage_ms) < tx.called_at() {
            self.next = (tx.called_at(), 0);
            tx.put(self);
            return Ok(());
        }
        let number = match performance.shuffle.filter(|_| self.served < self.early) {
            Some(key) => shuffle::backward(key, self.early, self.served),
            None => self.served,
        };
        let mut buyer =
            self.first_listed_buyer(tx, &queue_number_prefix(&self.performance, number))?;

        self.served += 1;
        if buyer.verdict == Some(BotVerdict::Block) {
            buyer.set_stage(QueueStage::Ended);
            tx.emit(TicketingEvent::BuyerLeft, buyer.subject());
        } else {
            let until = tx.now().plus_seconds(performance.settings.admission_seconds);
            buyer.set_stage(QueueStage::Admitted { turn: self.served, at: tx.now(), until });
            let micros = self.next.1 + spacing_micros(&performance.settings);
            self.next = (self.next.0.plus_millis(micros / 1000), micros % 1000);
            self.inside += 1;
            tx.emit(TicketingEvent::BuyerAdmitted, buyer.subject());
        }
        tx.put(buyer);
        tx.put(self);
        Ok(())
    }

    /// Removes one buyer from a closed room. The room stays due until it is empty, so each step is
    /// small however long the queue was.
    pub(super) fn drain_one(self, tx: &mut Tx) -> Outcome<()> {
        let listing = if self.inside > 0 { admitted_prefix } else { queue_prefix };
        let buyer = self.first_listed_buyer(tx, &listing(&self.performance))?;
        Self::remove_buyer(tx, buyer)
    }

    /// Ends a buyer's admission, and any online hold that was made under it. In a closed room it
    /// also removes buyers who are still waiting.
    pub(super) fn remove_buyer(tx: &mut Tx, mut buyer: BuyerRecord) -> Outcome<()> {
        let was_waiting = matches!(buyer.stage(), Some(QueueStage::Waiting { .. }));
        Self::update(tx, &buyer.performance, |room| {
            if was_waiting { room.served += 1 } else { room.inside -= 1 }
        })?;
        let hold = SeatHoldRecord::load_open(tx, &buyer)?;
        if let Some(hold) = hold.filter(|hold| hold.channel == SalesChannel::Online) {
            hold.expire_or_release(tx, &mut buyer)?;
        }
        buyer.set_stage(QueueStage::Ended);
        tx.emit(TicketingEvent::BuyerLeft, buyer.subject());
        tx.put(buyer);
        Ok(())
    }

    fn first_listed_buyer(&self, tx: &mut Tx, prefix: &str) -> Outcome<BuyerRecord> {
        let first = tx.listed_in(&performance_scope(&self.performance), prefix, None, 1)?.pop();
        tx.get(&first.ok_or_else(|| StorageError::damaged(prefix, "no buyer is listed there"))?.1)
    }
}
