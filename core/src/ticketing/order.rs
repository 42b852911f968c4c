//! Orders: the seats of a hold, with their prices and a deadline for payment.

use serde::{Deserialize, Serialize};

use super::deadline::TicketingDeadline;
use super::section::{SeatSection, seat_holder_listings};
use super::{
    BuyerId, BuyerRecord, DEFAULT_PRICE_TYPE, PerformanceId, PerformanceRecord, SalesChannel,
    SeatHoldId, SeatHoldRecord, SeatStatus, TicketPaymentId, TicketingError, TicketingEvent, audit,
    buyer_id, check_seat_count, performance_scope,
};
use crate::kernel::{
    Findings, Indexed, KeyedCall, Outcome, Record, RecordId, Scope, Tx, replayable,
};
use crate::ledger::CurrencyCode;
use crate::wire::{id, invalid, reply, request, string_enum};
use crate::{Amount, Key, Label, Money, Time};

id! {
    /// Names an order of tickets.
    TicketOrderId
}

string_enum! {
    /// The status of an order. A successful payment that arrives late can still make any unpaid
    /// order `paid`.
    pub enum TicketOrderStatus {
        /// Its seats are held until it is paid or cancelled, or its deadline passes. A failed
        /// payment does not end it.
        PaymentPending,
        /// Its seats were sold.
        Paid,
        /// A failed payment ended it and freed its seats. Only earlier releases of Holdbook set
        /// this.
        Failed,
        /// It was not paid in time, and its seats were freed.
        Expired,
        /// The buyer cancelled it or placed another, and its seats were freed.
        Cancelled,
    }
}

reply! {
    /// One seat of an order. It is valid while the order is `paid` and it has no `refund`.
    #[derive(Deserialize)]
    pub struct Ticket {
        /// The seat's block.
        pub block: Label,
        /// The seat's row.
        pub row: Label,
        /// The seat's number.
        pub number: Label,
        /// The seat's index in `venue_plan`.
        pub index: usize,
        /// The seat's category.
        pub category: Label,
        /// Who it is for.
        pub price_type: Label,
        /// What it cost when it was ordered.
        pub price: Money,
        /// The refund, if staff have cancelled it.
        pub refund: Option<TicketPaymentId>,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TicketOrderRecord {
    pub id: TicketOrderId,
    pub key: Key,
    pub performance: PerformanceId,
    pub buyer: BuyerId,
    channel: SalesChannel,
    hold: SeatHoldId,
    pub status: TicketOrderStatus,
    pub tickets: Vec<Ticket>,
    pub total: Money,
    pub payment: Option<TicketPaymentId>,
    #[serde(default)]
    pub failed_payments: i64,
    expires_at: Time,
    at: Time,
}

impl Record for TicketOrderRecord {
    const KIND: &'static str = "ticket_order";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(performance_scope(&self.performance))
    }

    fn live(&self) -> bool {
        self.status == TicketOrderStatus::PaymentPending
    }

    fn indexed(&self) -> Indexed {
        let listings = seat_holder_listings(&self.performance, self.seats(), self.id);
        Indexed { deadline: Some(self.expires_at), listings }
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        TicketingDeadline::Payment(self.clone()).expire(tx)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::order(tx, self, findings)
    }
}

impl TicketOrderRecord {
    /// Loads an order. If `buyer` is given, another buyer's order counts as not found.
    pub(super) fn load(tx: &mut Tx, id: TicketOrderId, buyer: Option<&BuyerId>) -> Outcome<Self> {
        let order = tx.find::<Self>(&RecordId::keyed(id))?;
        let order = order.filter(|order| buyer.is_none_or(|buyer| *buyer == order.buyer));
        order.ok_or_else(|| TicketingError::TicketOrderNotFound { id }.into())
    }

    pub(super) fn seats(&self) -> Vec<usize> {
        self.tickets.iter().map(|ticket| ticket.index).collect()
    }

    /// Ends an unpaid order and frees its seats.
    pub(super) fn end(
        self,
        tx: &mut Tx,
        status: TicketOrderStatus,
        event: TicketingEvent,
    ) -> Outcome<()> {
        let seats = self.seats();
        let sections = seats.iter().map(|seat| SeatSection::id_of_seat(&self.performance, *seat));
        tx.prefetch(sections.chain([buyer_id(&self.performance, &self.buyer)]))?;
        SeatSection::set_statuses(tx, &self.performance, &seats, SeatStatus::Free)?;
        let buyer = BuyerRecord::load(tx, &self.performance, &self.buyer)?;
        tx.put(BuyerRecord { order: None, ..buyer });
        tx.emit(event, self.id);
        tx.put(Self { status, ..self });
        Ok(())
    }

    fn cancel(self, tx: &mut Tx) -> Outcome<()> {
        self.end(tx, TicketOrderStatus::Cancelled, TicketingEvent::OrderCancelled)
    }
}

reply! {
    /// An order of tickets as it stands now.
    pub struct TicketOrder {
        /// Its id. Give it to the payment provider as the reference.
        pub id: TicketOrderId,
        /// The key of the command that made it.
        pub key: Key,
        /// The performance.
        pub performance: PerformanceId,
        /// Whose it is.
        pub buyer: BuyerId,
        /// The sales channel through which it was placed.
        pub channel: SalesChannel,
        /// The hold that it was placed from.
        pub hold: SeatHoldId,
        /// Its status.
        pub status: TicketOrderStatus,
        /// Its seats and their prices.
        pub tickets: Vec<Ticket>,
        /// What must be paid.
        pub total: Money,
        /// The currency of `total`.
        pub currency: CurrencyCode,
        /// The payment that bought it.
        pub payment: Option<TicketPaymentId>,
        /// How many payments were reported as failed while it was pending. Each `provider_id`
        /// counts once.
        pub failed_payments: i64,
        /// When its seats are free again, unless it is paid.
        pub expires_at: Time,
        /// When it was placed.
        pub created_at: Time,
        /// The book's time.
        pub now: Time,
        /// Tells newer replies from older ones: a later reply never has a lower version.
        pub version: i64,
        /// How long to wait before asking again. None once no payment is expected, not even a late
        /// one.
        pub next_poll_ms: Option<i64>,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl TicketOrder {
    pub(super) fn from_record(
        tx: &mut Tx,
        order: TicketOrderRecord,
        replayed: bool,
    ) -> Outcome<Self> {
        let performance = PerformanceRecord::load(tx, &order.performance)?;
        let may_be_paid = match order.status {
            TicketOrderStatus::PaymentPending => true,
            TicketOrderStatus::Failed | TicketOrderStatus::Expired => {
                tx.now() < order.expires_at.plus_seconds(performance.settings.payment_seconds)
            }
            TicketOrderStatus::Paid | TicketOrderStatus::Cancelled => false,
        };
        Ok(Self {
            next_poll_ms: may_be_paid.then_some(performance.settings.poll_ms),
            id: order.id,
            key: order.key,
            performance: order.performance,
            buyer: order.buyer,
            channel: order.channel,
            hold: order.hold,
            status: order.status,
            tickets: order.tickets,
            total: order.total,
            currency: performance.currency,
            payment: order.payment,
            failed_payments: order.failed_payments,
            expires_at: order.expires_at,
            created_at: order.at,
            now: tx.now(),
            version: tx.position(&performance_scope(&performance.id))?,
            replayed,
        })
    }
}

replayable!(TicketOrder.id, |tx, id| {
    let record = tx.get_keyed(id)?;
    Self::from_record(tx, record, true)
});

request! {
    /// Turns a buyer's open hold into an order that awaits payment, at the current prices. If the
    /// buyer has an earlier unpaid order, that one is cancelled.
    pub struct PlaceTicketOrder {
        /// The hold.
        hold: SeatHoldId,
        /// Its buyer, who must be admitted.
        buyer: BuyerId,
    } optional {
        /// The price type of each seat, in the same order as the hold's seats. All `adult` unless
        /// given.
        price_types: Vec<Label>,
        /// The total that the buyer was shown. The order is refused if its real total differs.
        expected_total: Amount,
        /// `online` unless given. Staff pass `box_office` in every call, which needs no admission.
        channel: SalesChannel,
    }
}

pub(crate) fn place_order(
    tx: &mut Tx,
    input: &PlaceTicketOrder,
    keyed: &KeyedCall,
) -> Outcome<TicketOrder> {
    let hold = SeatHoldRecord::load_for_buyer(tx, input.hold, &input.buyer)?;
    let (performance, mut buyer) =
        BuyerRecord::load_admitted(tx, &hold.performance, &input.buyer, input.channel)?;
    if !hold.live() {
        return Err(TicketingError::SeatHoldEnded { id: hold.id }.into());
    }
    let count = hold.seats.len() as i64;
    check_seat_count(count, &performance)?;
    buyer.check_ticket_limit(count, &performance)?;
    let tickets = price_tickets(tx, &performance, &hold.seats, input.price_types.as_deref())?;
    let mut prices = tickets.iter().map(|ticket| ticket.price);
    let total = prices.try_fold(Money::zero(performance.scale), Money::checked_add)?;
    if input.expected_total.is_some_and(|expected| expected != total.into()) {
        return Err(TicketingError::TicketPriceChanged { total }.into());
    }

    if let Some(earlier) = buyer.order {
        TicketOrderRecord::load(tx, earlier, None)?.cancel(tx)?;
    }
    let order = TicketOrderRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
        performance: performance.id,
        buyer: buyer.id.clone(),
        channel: input.channel.unwrap_or(SalesChannel::Online),
        hold: hold.id,
        status: TicketOrderStatus::PaymentPending,
        tickets,
        total,
        payment: None,
        failed_payments: 0,
        expires_at: tx.now().plus_seconds(performance.settings.payment_seconds),
        at: tx.now(),
    };
    if hold.channel == SalesChannel::Online {
        let forget_at = order.expires_at.plus_seconds(performance.settings.hold_seconds);
        buyer.recent_seats.remember(tx.now(), &hold.seats, hold.renewable_until, forget_at);
    }
    tx.put(hold.into_ordered(order.id));
    tx.put(BuyerRecord { hold: None, order: Some(order.id), ..buyer });
    tx.put(order.clone());
    order.add_to_lists(tx)?;
    tx.emit(TicketingEvent::OrderPlaced, order.id);
    TicketOrder::from_record(tx, order, false)
}

fn price_tickets(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    seats: &[usize],
    price_types: Option<&[Label]>,
) -> Outcome<Vec<Ticket>> {
    let default_types = vec![DEFAULT_PRICE_TYPE.into(); seats.len()];
    let price_types = price_types.unwrap_or(&default_types);
    if price_types.len() != seats.len() {
        let problem = format!("must have one item for each of the {} seats", seats.len());
        return Err(invalid("price_types", problem).into());
    }
    let map = performance.map(tx)?;
    let tickets =
        map.seats_at(seats).zip(seats).zip(price_types).map(|((seat, index), price_type)| {
            let (category, price_type) = (seat.category.clone(), price_type.clone());
            let mut prices = performance.prices.iter();
            let Some(price) = prices.find(|p| p.category == category && p.price_type == price_type)
            else {
                return Err(TicketingError::TicketPriceNotFound { category, price_type }.into());
            };
            let (block, row, number) = (seat.block.clone(), seat.row.clone(), seat.number.clone());
            let (index, price) = (*index, price.amount);
            Ok(Ticket { block, row, number, index, category, price_type, price, refund: None })
        });
    tickets.collect()
}

request! {
    /// Cancels an unpaid order and frees its seats. An order that has already ended unpaid is
    /// returned unchanged.
    pub struct CancelTicketOrder {
        /// The order.
        id: TicketOrderId,
        /// Its buyer. An order can outlast their admission, so they need none.
        buyer: BuyerId,
    } optional {
        /// `online` unless given. Only `box_office` can cancel the order of a blocked buyer.
        channel: SalesChannel,
    }
}

pub(crate) fn cancel_order(tx: &mut Tx, input: &CancelTicketOrder) -> Outcome<TicketOrder> {
    use TicketOrderStatus::{Cancelled, Expired, Failed, Paid, PaymentPending};
    let found = TicketOrderRecord::load(tx, input.id, Some(&input.buyer))?;
    match found.status {
        Paid => Err(TicketingError::TicketOrderPaid { id: found.id }.into()),
        Failed | Expired | Cancelled => TicketOrder::from_record(tx, found, true),
        PaymentPending => {
            BuyerRecord::load_unblocked(tx, &found.performance, &input.buyer, input.channel)?;
            found.cancel(tx)?;
            order(tx, &input.id.into())
        }
    }
}

request! {
    /// One order, by its id.
    pub struct GetTicketOrder {
        /// The order.
        id: TicketOrderId,
    } optional {
        /// Finds it only if it is this buyer's.
        buyer: BuyerId,
    }
}

pub(crate) fn order(tx: &mut Tx, input: &GetTicketOrder) -> Outcome<TicketOrder> {
    let order = TicketOrderRecord::load(tx, input.id, input.buyer.as_ref())?;
    TicketOrder::from_record(tx, order, false)
}
