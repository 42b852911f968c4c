//! The waiting room as buyers and the host see it.

use super::waiting_room::{WaitingRoom, room_id};
use super::{
    BotVerdict, BuyerId, BuyerOptions, BuyerRecord, PerformanceId, PerformanceRecord, QueueEntry,
    QueueStage, SeatHoldId, TicketOrderId, TicketingError, TicketingEvent, buyer_id, buyer_subject,
    parse_buyer_subject, performance_scope,
};
use crate::Time;
use crate::kernel::{KeyedCall, Outcome, Record, Replayable, Tx};
use crate::wire::{reply, request, string_enum};

string_enum! {
    /// A buyer's status in the waiting room.
    pub enum QueueStatus {
        /// The buyer has never joined.
        NotQueued,
        /// In the queue.
        Waiting,
        /// The buyer's turn has come, but the host has yet to give its verdict.
        AwaitingVerdict,
        /// The buyer's turn has come, but the verdict is `challenge`.
        Challenged,
        /// The buyer may hold seats and order.
        Admitted,
        /// The admission is over. Joining again starts at the back.
        Ended,
        /// The verdict is `block`.
        Blocked,
        /// The performance is closed.
        Closed,
    }
}

reply! {
    /// A buyer's place in the queue, or admission, as it stands now.
    pub struct QueuePlace {
        /// The performance.
        pub performance: PerformanceId,
        /// The buyer.
        pub buyer: BuyerId,
        /// The buyer's status in the waiting room.
        pub status: QueueStatus,
        /// The position of a waiting buyer, where 1 is the next to be admitted. In a shuffled queue
        /// there is no rank until it opens.
        pub rank: Option<i64>,
        /// The buyer's place in the order of all admissions, from 1, once that is known.
        pub turn: Option<i64>,
        /// When a waiting buyer is likely to be admitted.
        pub estimated_at: Option<Time>,
        /// When admissions begin. None once they have begun.
        pub opens_at: Option<Time>,
        /// When the admission began.
        pub admitted_at: Option<Time>,
        /// When the admission ends.
        pub expires_at: Option<Time>,
        /// The options that were copied on joining.
        pub options: Option<BuyerOptions>,
        /// The host's last verdict.
        pub verdict: Option<BotVerdict>,
        /// The buyer's open hold.
        pub hold: Option<SeatHoldId>,
        /// The buyer's unpaid order.
        pub order: Option<TicketOrderId>,
        /// The book's time.
        pub now: Time,
        /// Tells newer replies from older ones: a later reply never has a lower version.
        pub version: i64,
        /// How long to wait before asking again. None when nothing more will happen.
        pub next_poll_ms: Option<i64>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl QueuePlace {
    fn read(tx: &mut Tx, id: &PerformanceId, buyer: &BuyerId, replayed: bool) -> Outcome<Self> {
        PerformanceRecord::prefetch_with(tx, id, [buyer_id(id, buyer), room_id(id)])?;
        let performance = PerformanceRecord::load(tx, id)?;
        WaitingRoom::follow_clock(tx, &performance)?;
        let buyer = BuyerRecord::load(tx, id, buyer)?;
        let (settings, status) = (&performance.settings, buyer.status(&performance));
        let mut place = Self {
            performance: id.clone(),
            buyer: buyer.id.clone(),
            status,
            rank: None,
            turn: None,
            estimated_at: None,
            opens_at: Some(performance.opening(tx.now())).filter(|opening| tx.now() < *opening),
            admitted_at: None,
            expires_at: None,
            options: buyer.place.map(|place| place.options),
            verdict: buyer.verdict,
            hold: buyer.hold,
            order: buyer.order,
            now: tx.now(),
            version: tx.position(&performance_scope(id))?,
            next_poll_ms: None,
            replayed,
        };
        match buyer
            .stage()
            .filter(|_| !matches!(status, QueueStatus::Blocked | QueueStatus::Closed))
        {
            Some(QueueStage::Waiting { number }) => {
                let room = WaitingRoom::load(tx, id)?;
                place.turn = room.turn_of(number, &performance, tx.now());
                place.rank = place.turn.map(|turn| turn - room.served);
                place.estimated_at = place
                    .rank
                    .map(|rank| room.estimate_admission(tx, rank, settings))
                    .transpose()?;
                place.next_poll_ms = Some(match place.rank {
                    Some(rank) if rank <= settings.near_rank => settings.near_poll_ms,
                    Some(rank) if rank <= settings.far_rank => settings.poll_ms,
                    Some(_) | None => settings.far_poll_ms,
                });
            }
            Some(QueueStage::Admitted { turn, at, until }) => {
                (place.turn, place.admitted_at, place.expires_at) =
                    (Some(turn), Some(at), Some(until));
                let effective = status == QueueStatus::Admitted;
                place.next_poll_ms =
                    Some(if effective { settings.poll_ms } else { settings.near_poll_ms });
            }
            Some(QueueStage::Ended) | None => {}
        }
        Ok(place)
    }
}

impl Replayable for QueuePlace {
    fn subject(&self) -> String {
        buyer_subject(&self.performance, &self.buyer)
    }

    fn replay(tx: &mut Tx, subject: &str) -> Outcome<Self> {
        let (performance, buyer) = parse_buyer_subject(subject);
        Self::read(tx, &performance, &buyer, true)
    }
}

request! {
    /// Puts a buyer with saved options at the back of the queue. A buyer who is already waiting or
    /// admitted keeps that place, and any options saved since then take effect.
    pub struct JoinQueue {
        /// The performance.
        performance: PerformanceId,
        /// The buyer.
        buyer: BuyerId,
    }
}

pub(crate) fn join_queue(tx: &mut Tx, input: &JoinQueue) -> Outcome<QueuePlace> {
    let ids = [buyer_id(&input.performance, &input.buyer), room_id(&input.performance)];
    PerformanceRecord::prefetch_with(tx, &input.performance, ids)?;
    let performance = PerformanceRecord::load_on_sale(tx, &input.performance)?;
    WaitingRoom::follow_clock(tx, &performance)?;
    let buyer = BuyerRecord::load(tx, &input.performance, &input.buyer)?;
    if buyer.verdict == Some(BotVerdict::Block) {
        return Err(TicketingError::BuyerBlocked { buyer: buyer.id }.into());
    }
    let saved = buyer.saved.filter(|(_, until)| tx.now() < *until).map(|(options, _)| options);
    let current = buyer.place.filter(|_| buyer.live());

    match (current, saved) {
        (None, None) => return Err(TicketingError::OptionsRequired { buyer: buyer.id }.into()),
        (None, Some(options)) => WaitingRoom::join(tx, &performance, buyer, options)?,
        (Some(place), Some(options)) if options != place.options => {
            tx.next_position(&performance_scope(&performance.id))?;
            tx.put(BuyerRecord { place: Some(QueueEntry { options, ..place }), ..buyer });
        }
        (Some(_), _) => {}
    }
    QueuePlace::read(tx, &input.performance, &input.buyer, current.is_some())
}

request! {
    /// A buyer's status and place in the queue. This is the call to poll.
    pub struct GetQueuePlace {
        /// The performance.
        performance: PerformanceId,
        /// The buyer.
        buyer: BuyerId,
    }
}

pub(crate) fn queue_place(tx: &mut Tx, input: &GetQueuePlace) -> Outcome<QueuePlace> {
    QueuePlace::read(tx, &input.performance, &input.buyer, false)
}

request! {
    /// Records the host's bot check of a buyer, before or after the buyer's turn. The verdict
    /// applies until another is recorded.
    pub struct RecordVerdict {
        /// The performance.
        performance: PerformanceId,
        /// The buyer.
        buyer: BuyerId,
        /// The verdict.
        verdict: BotVerdict,
    }
}

pub(crate) fn record_verdict(
    tx: &mut Tx,
    input: &RecordVerdict,
    _: &KeyedCall,
) -> Outcome<QueuePlace> {
    let (_, buyer) = BuyerRecord::load_with_performance(tx, &input.performance, &input.buyer)?;
    let buyer = BuyerRecord { verdict: Some(input.verdict), ..buyer };

    tx.next_position(&performance_scope(&input.performance))?;
    tx.emit(TicketingEvent::BuyerJudged, buyer.subject());
    match (input.verdict, buyer.stage()) {
        (BotVerdict::Block, Some(QueueStage::Admitted { .. })) => {
            WaitingRoom::remove_buyer(tx, buyer)?
        }
        _ => tx.put(buyer),
    }
    QueuePlace::read(tx, &input.performance, &input.buyer, false)
}

request! {
    /// Ends a buyer's admission early, if there is one, which makes room under `max_inside`. The
    /// buyer's hold is released. An unpaid order can still be paid.
    pub struct EndAdmission {
        /// The performance.
        performance: PerformanceId,
        /// The buyer.
        buyer: BuyerId,
    }
}

pub(crate) fn end_admission(
    tx: &mut Tx,
    input: &EndAdmission,
    _: &KeyedCall,
) -> Outcome<QueuePlace> {
    let buyer = BuyerRecord::load(tx, &input.performance, &input.buyer)?;
    if let Some(QueueStage::Admitted { .. }) = buyer.stage() {
        WaitingRoom::remove_buyer(tx, buyer)?;
    }
    QueuePlace::read(tx, &input.performance, &input.buyer, false)
}
