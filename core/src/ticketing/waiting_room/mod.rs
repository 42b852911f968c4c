//! The waiting room's counters. Each buyer takes the next number on joining, and nobody leaves the
//! queue before their turn, so a buyer's rank is their turn minus the turns served.

mod admission;
mod clock;

use serde::{Deserialize, Serialize};

use super::deadline::TicketingDeadline;
use super::{
    BuyerOptions, BuyerRecord, PerformanceId, PerformanceRecord, PerformanceSettings, QueueEntry,
    QueueStage, TicketingEvent, audit, performance_scope, shuffle,
};
use crate::kernel::{END, Findings, Indexed, Outcome, Record, RecordId, Scope, Tx};
use crate::{Cursor, StorageError, Time};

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
    /// Set while admissions are being dated back after a correction of the clock: the time of the
    /// correction, and the last admitted buyer's place that has been checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    redating: Option<(Time, Cursor)>,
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
        let redating = self.redating.as_ref().map(|(since, _)| *since);
        Indexed { deadline: redating.or(self.next_due()), listings: Vec::new() }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        let deadline = match (&self.redating, self.closed) {
            (Some(_), _) => TicketingDeadline::Redate,
            (None, true) => TicketingDeadline::Drain,
            (None, false) => TicketingDeadline::NextTurn,
        };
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
    pub(super) fn new(performance: &PerformanceRecord, now: Time) -> Self {
        Self {
            performance: performance.id.clone(),
            max_inside: performance.settings.max_inside,
            closed: false,
            joined: 0,
            early: 0,
            served: 0,
            inside: 0,
            next: (performance.opening(now), 0),
            redating: None,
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

    fn is_due(&self, now: Time) -> bool {
        self.next_due().is_some_and(|due| due <= now)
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
        // The reply to this change must have a higher version than those before it.
        tx.next_position(&performance_scope(id))?;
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
        let before_opening = tx.now() < performance.opening(tx.now());
        let room = Self::update(tx, &performance.id, |room| {
            // A clock that goes back to before the opening must not change a shuffle that has begun.
            let early = before_opening && room.served == 0 && room.early == room.joined;
            (room.joined, room.early) = (room.joined + 1, room.early + i64::from(early));
        })?;
        tx.emit(TicketingEvent::BuyerJoined, buyer.subject());
        let stage = QueueStage::Waiting { number: room.joined - 1 };
        let buyer = BuyerRecord { place: Some(QueueEntry { options, stage }), ..buyer };
        if room.is_due(tx.now()) && room.waiting() == 1 {
            // Nobody is ahead, so the queue's listing need not be loaded.
            room.admit(tx, performance, buyer);
            return Ok(());
        }
        tx.put(buyer);
        if room.is_due(tx.now()) { room.admit_next(tx) } else { Ok(()) }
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
            Some(_) if now < performance.opening(now) => None,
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

    fn first_listed_buyer(&self, tx: &mut Tx, prefix: &str) -> Outcome<BuyerRecord> {
        let first = tx.listed_in(&performance_scope(&self.performance), prefix, None, 1)?.pop();
        tx.get(&first.ok_or_else(|| StorageError::damaged(prefix, "no buyer is listed there"))?.1)
    }
}
