//! Holds on seats, and how they end.

use serde::{Deserialize, Serialize};

use super::deadline::TicketingDeadline;
use super::section::{SeatSection, seat_holder_listings};
use super::{
    BuyerId, BuyerRecord, PerformanceId, PerformanceRecord, PlanSeat, SalesChannel, SeatStatus,
    TicketOrderId, TicketingError, TicketingEvent, audit, performance_scope,
};
use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::wire::{id, reply, request, string_enum};
use crate::{Key, Time};

id! {
    /// Names a hold on seats.
    SeatHoldId
}

string_enum! {
    /// Whether a hold still keeps its seats. Only `open` ever changes.
    pub enum SeatHoldStatus {
        /// The seats are held.
        Open,
        /// An order has taken over the seats.
        Ordered,
        /// A newer hold of the same buyer replaced it.
        Replaced,
        /// The buyer released it, or the buyer's admission was ended.
        Released,
        /// Its time ran out.
        Expired,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SeatHoldRecord {
    pub id: SeatHoldId,
    pub key: Key,
    pub performance: PerformanceId,
    pub buyer: BuyerId,
    pub channel: SalesChannel,
    /// The seats' indexes in the venue's map.
    pub seats: Vec<usize>,
    pub split: bool,
    pub status: SeatHoldStatus,
    pub order: Option<TicketOrderId>,
    pub expires_at: Time,
    /// No hold that replaces this one may last past this time.
    pub renewable_until: Time,
    /// Whether the end of the buyer's admission is what ends it, or has ended it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ends_with_admission: bool,
    pub at: Time,
}

impl Record for SeatHoldRecord {
    const KIND: &'static str = "seat_hold";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(performance_scope(&self.performance))
    }

    fn live(&self) -> bool {
        self.status == SeatHoldStatus::Open
    }

    fn indexed(&self) -> Indexed {
        let listings = seat_holder_listings(&self.performance, self.seats.iter().copied(), self.id);
        Indexed { deadline: Some(self.expires_at), listings }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        TicketingDeadline::Hold(self.clone()).expire(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::hold(tx, self, findings)
    }
}

impl SeatHoldRecord {
    pub(super) fn load_for_buyer(tx: &mut Tx, id: SeatHoldId, buyer: &BuyerId) -> Outcome<Self> {
        let hold = tx.find::<Self>(&RecordId::keyed(id))?.filter(|hold| hold.buyer == *buyer);
        hold.ok_or_else(|| TicketingError::SeatHoldNotFound { id }.into())
    }

    pub(super) fn load_open(tx: &mut Tx, buyer: &BuyerRecord) -> Outcome<Option<Self>> {
        buyer.hold.map(|id| tx.get(&RecordId::keyed(id))).transpose()
    }

    /// Ends an open hold and frees its seats. The caller must store `buyer`.
    pub(super) fn end(
        self,
        tx: &mut Tx,
        buyer: &mut BuyerRecord,
        status: SeatHoldStatus,
    ) -> Outcome<()> {
        SeatSection::set_statuses(tx, &self.performance, &self.seats, SeatStatus::Free)?;
        buyer.hold = None;
        let event = match status {
            SeatHoldStatus::Expired => TicketingEvent::SeatHoldExpired,
            _ => TicketingEvent::SeatsReleased,
        };
        tx.emit(event, self.id);
        tx.put(Self { status, ..self });
        Ok(())
    }

    /// The hold once an order has taken it over. Its seats stay held.
    pub(super) fn into_ordered(self, order: TicketOrderId) -> Self {
        Self { status: SeatHoldStatus::Ordered, order: Some(order), ..self }
    }

    /// Ends the hold at its deadline or with its buyer's admission. It becomes `expired` if its
    /// deadline has come, and otherwise `released`.
    pub(super) fn expire_or_release(self, tx: &mut Tx, buyer: &mut BuyerRecord) -> Outcome<()> {
        let due = self.expires_at <= tx.now();
        match due {
            true => self.end(tx, buyer, SeatHoldStatus::Expired),
            false => {
                Self { ends_with_admission: true, ..self }.end(tx, buyer, SeatHoldStatus::Released)
            }
        }
    }
}

reply! {
    /// A hold on seats as it stands now.
    pub struct SeatHold {
        /// Its id.
        pub id: SeatHoldId,
        /// The key of the command that made it.
        pub key: Key,
        /// The performance.
        pub performance: PerformanceId,
        /// Whose it is.
        pub buyer: BuyerId,
        /// The sales channel through which it was made.
        pub channel: SalesChannel,
        /// Whether it still keeps its seats.
        pub status: SeatHoldStatus,
        /// Its seats. A place of general admission has that mark.
        pub seats: Vec<PlanSeat>,
        /// Whether the book had to split the party over two rows.
        pub split: bool,
        /// The order that took it over.
        pub order: Option<TicketOrderId>,
        /// When its seats are free again, unless they are ordered.
        pub expires_at: Time,
        /// Whether it ends, or has ended, because the buyer's admission does.
        pub ends_with_admission: bool,
        /// When it was made.
        pub created_at: Time,
        /// The book's time.
        pub now: Time,
        /// Tells newer replies from older ones: a later reply never has a lower version.
        pub version: i64,
        /// How long to wait before asking again. None once it has ended.
        pub next_poll_ms: Option<i64>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl SeatHold {
    pub(super) fn from_record(tx: &mut Tx, hold: SeatHoldRecord, replayed: bool) -> Outcome<Self> {
        let performance = PerformanceRecord::load(tx, &hold.performance)?;
        Ok(Self {
            next_poll_ms: hold.live().then_some(performance.settings.poll_ms),
            seats: performance.map(tx)?.seats_at(&hold.seats).cloned().collect(),
            id: hold.id,
            key: hold.key,
            performance: hold.performance,
            buyer: hold.buyer,
            channel: hold.channel,
            status: hold.status,
            split: hold.split,
            order: hold.order,
            expires_at: hold.expires_at,
            ends_with_admission: hold.ends_with_admission,
            created_at: hold.at,
            now: tx.now(),
            version: tx.position(&performance_scope(&performance.id))?,
            replayed,
        })
    }
}

replayable!(SeatHold.id, |tx, id| {
    let record = tx.get_keyed(id)?;
    Self::from_record(tx, record, true)
});

request! {
    /// Releases a hold. A hold that has already ended is returned unchanged.
    pub struct ReleaseSeats {
        /// The hold.
        id: SeatHoldId,
        /// Its buyer, who must be admitted.
        buyer: BuyerId,
    } optional {
        /// `online` unless given. Staff pass `box_office` in every call, which needs no admission.
        channel: SalesChannel,
    }
}

pub(crate) fn release_seats(tx: &mut Tx, input: &ReleaseSeats) -> Outcome<SeatHold> {
    let hold = SeatHoldRecord::load_for_buyer(tx, input.id, &input.buyer)?;
    if !hold.live() {
        return SeatHold::from_record(tx, hold, true);
    }
    let (_, mut buyer) =
        BuyerRecord::load_admitted(tx, &hold.performance, &input.buyer, input.channel)?;

    SeatHoldRecord { ends_with_admission: false, ..hold }.end(
        tx,
        &mut buyer,
        SeatHoldStatus::Released,
    )?;
    tx.put(buyer);
    seat_hold(tx, &GetSeatHold::new(input.id, &input.buyer))
}

request! {
    /// One of a buyer's holds.
    pub struct GetSeatHold {
        /// The hold.
        id: SeatHoldId,
        /// Its buyer.
        buyer: BuyerId,
    }
}

pub(crate) fn seat_hold(tx: &mut Tx, input: &GetSeatHold) -> Outcome<SeatHold> {
    let hold = SeatHoldRecord::load_for_buyer(tx, input.id, &input.buyer)?;
    SeatHold::from_record(tx, hold, false)
}
