//! A buyer's state in one performance, and the admission check of every seat and order command.

use serde::{Deserialize, Serialize};

use super::deadline::TicketingDeadline;
use super::recent_seats::RecentSeats;
use super::waiting_room::{admitted_prefix, queue_number_prefix};
use super::{
    MAX_PARTY_SIZE, PerformanceId, PerformanceRecord, QueueStatus, SeatHoldId, TicketOrderId,
    TicketingError, audit, performance_scope,
};
use crate::Time;
use crate::kernel::{
    END, Findings, Indexed, KeyedCall, Outcome, Record, RecordId, Replayable, Scope, Tx,
};
use crate::wire::{bounded, check_name, reply, request, string_enum, text};

text! {
    /// Names a buyer: 1 to 255 bytes. It is stored permanently, so use an id, not an e-mail
    /// address.
    BuyerId, |text| check_name(text, 255)
}

string_enum! {
    /// How a buyer reaches the seats.
    pub enum SalesChannel {
        /// Through the queue, so that an admission is needed.
        Online,
        /// Through staff, with no queue. Never let a buyer's own request choose it.
        BoxOffice,
    }
}

string_enum! {
    /// The result of the host's bot check on a buyer.
    pub enum BotVerdict {
        /// A person.
        Pass,
        /// Undecided. The buyer's admission is suspended until a `pass`.
        Challenge,
        /// A bot. It loses its admission and its hold, and is skipped in the queue.
        Block,
    }
}

reply! {
    /// What a buyer is looking for.
    #[derive(Copy, Deserialize)]
    pub struct BuyerOptions {
        /// Whether the book picks the seats in a block, or the buyer names them.
        pub recommend: bool,
        /// How many tickets.
        pub count: i64,
        /// Whether the party may be split over two rows, one behind the other.
        pub allow_split: bool,
        /// Whether the party needs a wheelchair seat.
        pub wheelchair: bool,
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum QueueStage {
    /// `number` is how many joined the queue earlier.
    Waiting {
        number: i64,
    },
    Admitted {
        turn: i64,
        at: Time,
        until: Time,
    },
    Ended,
}

/// A buyer's progress through the waiting room, with the options that were copied on joining.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct QueueEntry {
    pub options: BuyerOptions,
    pub stage: QueueStage,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BuyerRecord {
    pub performance: PerformanceId,
    pub id: BuyerId,
    /// The saved options and when they expire. Joining checks that time, so it needs no deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<(BuyerOptions, Time)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<QueueEntry>,
    /// When the admission began, before it was dated back to follow the clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_admitted_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<BotVerdict>,
    /// The open hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<SeatHoldId>,
    /// The unpaid order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<TicketOrderId>,
    #[serde(rename = "kept", default, skip_serializing_if = "RecentSeats::is_empty")]
    pub recent_seats: RecentSeats,
    /// How many valid tickets the buyer has.
    pub bought: i64,
}

impl Record for BuyerRecord {
    const KIND: &'static str = "ticket_buyer";

    fn id(&self) -> RecordId {
        buyer_id(&self.performance, &self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(performance_scope(&self.performance))
    }

    fn live(&self) -> bool {
        !matches!(self.stage(), None | Some(QueueStage::Ended))
    }

    fn indexed(&self) -> Indexed {
        let (deadline, listing) = match self.stage() {
            Some(QueueStage::Waiting { number }) => {
                (None, queue_number_prefix(&self.performance, number) + "/")
            }
            Some(QueueStage::Admitted { turn, until, .. }) => {
                (Some(until), format!("{}{turn:010x}", admitted_prefix(&self.performance)))
            }
            Some(QueueStage::Ended) | None => return Indexed::default(),
        };
        Indexed { deadline, listings: vec![listing] }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        TicketingDeadline::Admission(self.clone()).expire(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::buyer(tx, self, findings)
    }
}

pub(super) fn buyer_id(performance: &str, buyer: &str) -> RecordId {
    RecordId::new(format_args!("buyer/{performance}{END}{buyer}"))
}

pub(super) fn buyer_subject(performance: &str, buyer: &str) -> String {
    format!("{performance}{END}{buyer}")
}

pub(super) fn parse_buyer_subject(subject: &str) -> (PerformanceId, BuyerId) {
    let (performance, buyer) = subject.split_once(END).unwrap_or_default();
    (performance.into(), buyer.into())
}

impl BuyerRecord {
    /// Loads a buyer, or gives an empty record for one who has not been seen before.
    pub(super) fn load(tx: &mut Tx, performance: &PerformanceId, id: &BuyerId) -> Outcome<Self> {
        Ok(tx.find(&buyer_id(performance, id))?.unwrap_or_else(|| Self {
            performance: performance.clone(),
            id: id.clone(),
            saved: None,
            place: None,
            first_admitted_at: None,
            verdict: None,
            hold: None,
            order: None,
            recent_seats: RecentSeats::default(),
            bought: 0,
        }))
    }

    /// Loads a performance, which must be on sale, and one of its buyers in a single query.
    pub(super) fn load_with_performance(
        tx: &mut Tx,
        performance: &PerformanceId,
        id: &BuyerId,
    ) -> Outcome<(PerformanceRecord, Self)> {
        PerformanceRecord::prefetch_with(tx, performance, [buyer_id(performance, id)])?;
        Ok((PerformanceRecord::load_on_sale(tx, performance)?, Self::load(tx, performance, id)?))
    }

    /// The guard of every seat and order command: the performance must be on sale, and the buyer
    /// must be admitted unless the channel is the box office.
    pub(super) fn load_admitted(
        tx: &mut Tx,
        performance: &PerformanceId,
        id: &BuyerId,
        channel: Option<SalesChannel>,
    ) -> Outcome<(PerformanceRecord, Self)> {
        let (performance, buyer) = Self::load_with_performance(tx, performance, id)?;
        buyer.check_unblocked(channel)?;
        match buyer.status(&performance) {
            _ if channel == Some(SalesChannel::BoxOffice) => Ok((performance, buyer)),
            QueueStatus::Admitted => Ok((performance, buyer)),
            place => Err(TicketingError::NotAdmitted { buyer: buyer.id, place }.into()),
        }
    }

    /// Refuses a blocked buyer, unless staff act for them.
    pub(super) fn check_unblocked(&self, channel: Option<SalesChannel>) -> Outcome<()> {
        if channel != Some(SalesChannel::BoxOffice) && self.verdict == Some(BotVerdict::Block) {
            return Err(TicketingError::BuyerBlocked { buyer: self.id.clone() }.into());
        }
        Ok(())
    }

    pub(super) fn check_ticket_limit(
        &self,
        count: i64,
        performance: &PerformanceRecord,
    ) -> Outcome<()> {
        let most = performance.settings.max_tickets_per_buyer;
        if most > 0 && self.bought + count > most {
            return Err(TicketingError::TicketLimitReached { most, bought: self.bought }.into());
        }
        Ok(())
    }

    /// The seats that the buyer has kept too long to hold again. The box office is exempt.
    pub(super) fn barred(&self, now: Time, channel: Option<SalesChannel>) -> Vec<usize> {
        if channel == Some(SalesChannel::BoxOffice) {
            Vec::new()
        } else {
            self.recent_seats.barred(now)
        }
    }

    pub(super) fn subject(&self) -> String {
        buyer_subject(&self.performance, &self.id)
    }

    pub(super) fn stage(&self) -> Option<QueueStage> {
        self.place.map(|place| place.stage)
    }

    pub(super) fn set_stage(&mut self, stage: QueueStage) {
        self.place = self.place.map(|place| QueueEntry { stage, ..place });
    }

    pub(super) fn status(&self, performance: &PerformanceRecord) -> QueueStatus {
        match (self.stage(), self.verdict) {
            _ if performance.closed_at.is_some() => QueueStatus::Closed,
            (_, Some(BotVerdict::Block)) => QueueStatus::Blocked,
            (None, _) => QueueStatus::NotQueued,
            (Some(QueueStage::Ended), _) => QueueStatus::Ended,
            (Some(QueueStage::Waiting { .. }), _) => QueueStatus::Waiting,
            (Some(QueueStage::Admitted { .. }), Some(BotVerdict::Challenge)) => {
                QueueStatus::Challenged
            }
            (Some(QueueStage::Admitted { .. }), None) if performance.settings.require_verdict => {
                QueueStatus::AwaitingVerdict
            }
            (Some(QueueStage::Admitted { .. }), None | Some(BotVerdict::Pass)) => {
                QueueStatus::Admitted
            }
        }
    }
}

pub(super) fn check_seat_count(count: i64, performance: &PerformanceRecord) -> Outcome<()> {
    let most = performance.settings.max_seats;
    if count > most {
        return Err(TicketingError::TooManySeats { most }.into());
    }
    Ok(bounded("count", count, 1..=MAX_PARTY_SIZE).map(drop)?)
}

reply! {
    /// The options that a buyer saved last.
    pub struct SavedBuyerOptions {
        /// The performance.
        pub performance: PerformanceId,
        /// The buyer.
        pub buyer: BuyerId,
        /// The options.
        pub options: BuyerOptions,
        /// The buyer must join the queue before this.
        pub expires_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Replayable for SavedBuyerOptions {
    fn subject(&self) -> String {
        buyer_subject(&self.performance, &self.buyer)
    }

    fn replay(tx: &mut Tx, subject: &str) -> Outcome<Self> {
        let (performance, buyer) = parse_buyer_subject(subject);
        let saved = BuyerRecord::load(tx, &performance, &buyer)?.saved;
        let lost = || crate::StorageError::damaged(subject, "its options are missing");
        let (options, expires_at) = saved.ok_or_else(lost)?;
        Ok(Self { performance, buyer, options, expires_at, replayed: true })
    }
}

request! {
    /// Saves what a buyer is looking for. The options take effect when the buyer joins the queue,
    /// or joins again.
    pub struct SaveBuyerOptions {
        /// The performance.
        performance: PerformanceId,
        /// The buyer.
        buyer: BuyerId,
        /// How many tickets: 1 to the performance's `max_seats`.
        count: i64,
    } optional {
        /// Whether the book picks the seats in a block, or the buyer names them. On unless given.
        recommend: bool,
        /// Whether the party may be split over two rows, one behind the other. Off unless given.
        allow_split: bool,
        /// Whether the party needs a wheelchair seat. Off unless given.
        wheelchair: bool,
    }
}

pub(crate) fn save_options(
    tx: &mut Tx,
    input: &SaveBuyerOptions,
    _: &KeyedCall,
) -> Outcome<SavedBuyerOptions> {
    let (performance, buyer) =
        BuyerRecord::load_with_performance(tx, &input.performance, &input.buyer)?;
    check_seat_count(input.count, &performance)?;

    let options = BuyerOptions {
        recommend: input.recommend.unwrap_or(true),
        count: input.count,
        allow_split: input.allow_split.unwrap_or(false),
        wheelchair: input.wheelchair.unwrap_or(false),
    };
    let expires_at = tx.now().plus_seconds(performance.settings.options_seconds);
    tx.put(BuyerRecord { saved: Some((options, expires_at)), ..buyer });
    let (performance, buyer) = (performance.id, input.buyer.clone());
    Ok(SavedBuyerOptions { performance, buyer, options, expires_at, replayed: false })
}
