//! Orders: the seats of a hold, with their prices and a deadline for payment.

use serde::{Deserialize, Serialize};

use super::deadline::TicketingDeadline;
use super::section::{SeatSection, seat_holder_listings};
use super::{
    BuyerId, BuyerRecord, PerformanceId, PerformanceRecord, SalesChannel, SeatHoldId, SeatStatus,
    Ticket, TicketOrderLine, TicketPayment, TicketPaymentId, TicketRecord, TicketingError,
    TicketingEvent, audit, buyer_id, payment_id, performance_scope,
};
use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::ledger::{AccountId, CurrencyCode, HoldId, account_scope};
use crate::wire::{id, reply, request, string_enum};
use crate::{Key, Money, Time};

/// Bounds the size of an order's record. Any further ones are still among the open payments.
const MAX_UNACCEPTED_PAYMENTS: usize = 32;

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

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TicketOrderRecord {
    pub id: TicketOrderId,
    pub key: Key,
    pub performance: PerformanceId,
    pub buyer: BuyerId,
    pub channel: SalesChannel,
    pub hold: SeatHoldId,
    pub status: TicketOrderStatus,
    pub tickets: Vec<TicketRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<TicketOrderLine>,
    pub total: Money,
    /// The ledger holds that are open while it awaits payment, each with its source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub funds: Vec<(HoldId, AccountId)>,
    pub payment: Option<TicketPaymentId>,
    /// The charges that did not buy it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unaccepted_payments: Vec<TicketPaymentId>,
    #[serde(default)]
    pub failed_payments: i64,
    pub expires_at: Time,
    pub at: Time,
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

    fn affected_by_deadline(&self) -> Vec<Scope> {
        self.funds.iter().map(|(_, source)| account_scope(source)).collect()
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

    /// Its charges, and then the refunds of its cancelled tickets.
    pub(super) fn payment_ids(&self) -> impl Iterator<Item = TicketPaymentId> {
        let refunds = self.tickets.iter().filter_map(|ticket| ticket.refund);
        self.payment.into_iter().chain(self.unaccepted_payments.clone()).chain(refunds)
    }

    /// Shows a new or changed payment in the order. The order is written even if it has the payment
    /// already, so that its next reply has a higher version.
    pub(super) fn show_payment(mut self, tx: &mut Tx, id: TicketPaymentId) {
        let known = self.payment_ids().any(|known| known == id);
        if !known && self.unaccepted_payments.len() < MAX_UNACCEPTED_PAYMENTS {
            self.unaccepted_payments.push(id);
        }
        tx.put(self);
    }

    /// Ends an unpaid order and frees its seats and funds.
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
        self.release_funds(tx)?;
        tx.put(BuyerRecord { order: None, ..buyer });
        tx.emit(event, self.id);
        tx.put(Self { status, ..self });
        Ok(())
    }

    pub(super) fn cancel(self, tx: &mut Tx) -> Outcome<()> {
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
        /// Its fees and discounts.
        pub lines: Vec<TicketOrderLine>,
        /// What must be paid: the tickets' prices and the fees, less the discounts.
        pub total: Money,
        /// The currency of `total`.
        pub currency: CurrencyCode,
        /// The payment that bought it.
        pub payment: Option<TicketPaymentId>,
        /// Every charge for it, and the refund of each cancelled ticket, oldest first. A charge
        /// that did not buy it, such as one that came too late, is `refund_due` and then `refunded`.
        pub payments: Vec<TicketPayment>,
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
        PerformanceRecord::prefetch_with(
            tx,
            &order.performance,
            order.payment_ids().map(payment_id),
        )?;
        let performance = PerformanceRecord::load(tx, &order.performance)?;
        let mut payments = tx.each(order.payment_ids(), |tx, id| {
            Ok(tx.get::<TicketPayment>(&payment_id(id))?.into_reply(false))
        })?;
        payments.sort_by_key(|payment| payment.created_at);
        let tickets =
            (0..order.tickets.len()).map(|at| order.ticket(at)).collect::<Outcome<_>>()?;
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
            tickets,
            lines: order.lines,
            total: order.total,
            currency: performance.currency,
            payment: order.payment,
            payments,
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
    /// Cancels an unpaid order and frees its seats. An order that has already ended unpaid is
    /// returned unchanged. It also works after the sale has closed.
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
            BuyerRecord::load(tx, &found.performance, &input.buyer)?
                .check_unblocked(input.channel)?;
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
