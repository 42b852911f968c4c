//! The waiting room as buyers and the host see it.

use super::room::Room;
use super::{
    BotVerdict, BuyerId, BuyerOptions, BuyerRecord, PerformanceId, PerformanceRecord, Place,
    SeatHoldId, Stage, TicketOrderId, TicketingError, TicketingEvent, buyer_subject, split_subject,
};
use crate::Time;
use crate::kernel::{KeyedCall, Outcome, Record, Replayable, Tx};
use crate::wire::{reply, request, string_enum};

string_enum! {
    /// Where a buyer stands.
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
        /// Where the buyer stands.
        pub status: QueueStatus,
        /// While waiting: 1 for the next to be admitted. A shuffled queue has none until it opens.
        pub rank: Option<i64>,
        /// The buyer's place in the order of all admissions, from 1, once that is known.
        pub turn: Option<i64>,
        /// While waiting: when the turn is likely to come.
        pub estimated_at: Option<Time>,
        /// When admissions begin, until they do.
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
        /// Never lower in a later reply.
        pub version: i64,
        /// How long to wait before asking again. None when nothing more will happen.
        pub next_poll_ms: Option<i64>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl QueuePlace {
    fn read(tx: &mut Tx, id: &PerformanceId, buyer: &BuyerId, replayed: bool) -> Outcome<Self> {
        let buyer = BuyerRecord::load(tx, id, buyer);
        let (performance, buyer) = (PerformanceRecord::load(tx, id)?, buyer?);
        let (settings, status) = (&performance.settings, buyer.status(&performance));
        let mut place = Self {
            performance: id.clone(),
            buyer: buyer.id.clone(),
            status,
            rank: None,
            turn: None,
            estimated_at: None,
            opens_at: (tx.now() < performance.opens_at).then_some(performance.opens_at),
            admitted_at: None,
            expires_at: None,
            options: buyer.place.map(|place| place.options),
            verdict: buyer.verdict,
            hold: buyer.hold,
            order: buyer.order,
            now: tx.now(),
            version: tx.position(),
            next_poll_ms: None,
            replayed,
        };
        match buyer
            .stage()
            .filter(|_| !matches!(status, QueueStatus::Blocked | QueueStatus::Closed))
        {
            Some(Stage::Waiting { number }) => {
                let room = Room::load(tx, id)?;
                place.turn = room.turn_of(number, &performance, tx.now());
                place.rank = place.turn.map(|turn| turn - room.served);
                place.estimated_at =
                    place.rank.map(|rank| room.estimate(tx, rank, settings)).transpose()?;
                place.next_poll_ms = Some(match place.rank {
                    Some(rank) if rank <= settings.near_rank => settings.near_poll_ms,
                    Some(rank) if rank <= settings.far_rank => settings.poll_ms,
                    Some(_) | None => settings.far_poll_ms,
                });
            }
            Some(Stage::Admitted { turn, at, until }) => {
                (place.turn, place.admitted_at, place.expires_at) =
                    (Some(turn), Some(at), Some(until));
                let counts = status == QueueStatus::Admitted;
                place.next_poll_ms =
                    Some(if counts { settings.poll_ms } else { settings.near_poll_ms });
            }
            Some(Stage::Ended) | None => {}
        }
        Ok(place)
    }
}

impl Replayable for QueuePlace {
    fn subject(&self) -> String {
        buyer_subject(&self.performance, &self.buyer)
    }

    fn replay(tx: &mut Tx, subject: &str) -> Outcome<Self> {
        let (performance, buyer) = split_subject(subject);
        Self::read(tx, &performance, &buyer, true)
    }
}

request! {
    /// Puts a buyer with saved options at the back of the queue. One who waits or is admitted keeps
    /// that place, and takes up any options saved since.
    pub struct JoinQueue {
        /// The performance.
        performance: PerformanceId,
        /// The buyer.
        buyer: BuyerId,
    }
}

pub(crate) fn join_queue(tx: &mut Tx, input: &JoinQueue) -> Outcome<QueuePlace> {
    let buyer = BuyerRecord::load(tx, &input.performance, &input.buyer);
    let (performance, buyer) = (PerformanceRecord::on_sale(tx, &input.performance)?, buyer?);
    if buyer.verdict == Some(BotVerdict::Block) {
        return Err(TicketingError::BuyerBlocked { buyer: buyer.id }.into());
    }
    let saved = buyer.saved.filter(|(_, until)| tx.now() < *until).map(|(options, _)| options);
    let kept = buyer.place.filter(|_| buyer.live());

    match (kept, saved) {
        (None, None) => return Err(TicketingError::OptionsRequired { buyer: buyer.id }.into()),
        (None, Some(options)) => Room::join(tx, &performance, buyer, options)?,
        (Some(place), Some(options)) if options != place.options => {
            tx.put(BuyerRecord { place: Some(Place { options, ..place }), ..buyer });
        }
        (Some(_), _) => {}
    }
    QueuePlace::read(tx, &input.performance, &input.buyer, kept.is_some())
}

request! {
    /// Where a buyer stands. This is the call to poll.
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
    /// Records the host's bot check of a buyer, before or after the buyer's turn. It stands until
    /// the next one.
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
    let buyer = BuyerRecord::load(tx, &input.performance, &input.buyer);
    PerformanceRecord::on_sale(tx, &input.performance)?;
    let buyer = BuyerRecord { verdict: Some(input.verdict), ..buyer? };

    tx.emit(TicketingEvent::BuyerJudged, buyer.subject());
    match (input.verdict, buyer.stage()) {
        (BotVerdict::Block, Some(Stage::Admitted { .. })) => Room::show_out(tx, buyer)?,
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
    if let Some(Stage::Admitted { .. }) = buyer.stage() {
        Room::show_out(tx, buyer)?;
    }
    QueuePlace::read(tx, &input.performance, &input.buyer, false)
}
