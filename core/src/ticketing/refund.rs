//! Cancelling a sold ticket.

use super::posting::Posting;
use super::section::SeatSection;
use super::{
    BuyerRecord, PerformanceRecord, SeatName, SeatStatus, TicketOrder, TicketOrderId,
    TicketOrderRecord, TicketPayment, TicketPaymentId, TicketPaymentReason, TicketPaymentStatus,
    TicketingError, TicketingEvent, buyer_id, payment_id, performance_id,
};
use crate::kernel::{Outcome, Tx};
use crate::wire::{derive_id, request};

request! {
    /// Cancels one ticket of a paid order: frees its seat, transfers its `refund_amount` back to the
    /// provider's account, and records a refund as due, unless that amount is zero. Repeating the
    /// call changes nothing. Like any transfer, it cannot overdraw an account that was opened
    /// without `allow_negative`.
    pub struct CancelTicket {
        /// The order.
        order: TicketOrderId,
        /// The ticket's block, row and number.
        seat: SeatName,
    } optional {
        /// Whether to cancel a ticket that has been checked in. Off unless given.
        allow_checked_in: bool,
    }
}

pub(crate) fn cancel_ticket(tx: &mut Tx, input: &CancelTicket) -> Outcome<TicketOrder> {
    let mut order = TicketOrderRecord::load(tx, input.order, None)?;
    let SeatName { block, row, number } = &input.seat;
    let position =
        order.tickets.iter().position(|t| (&t.block, &t.row, &t.number) == (block, row, number));
    let position =
        position.ok_or_else(|| TicketingError::SeatNotFound { seat: input.seat.clone() })?;
    let payment = order.payment.ok_or(TicketingError::TicketOrderNotPaid { id: order.id })?;
    let ticket = &order.tickets[position];
    if ticket.refund.is_some() {
        return TicketOrder::from_record(tx, order, true);
    }
    if input.allow_checked_in != Some(true) {
        ticket.check_unused()?;
    }
    tx.prefetch([
        performance_id(&order.performance),
        payment_id(payment),
        buyer_id(&order.performance, &order.buyer),
    ])?;
    let performance = PerformanceRecord::load(tx, &order.performance)?;
    let payment = tx.get::<TicketPayment>(&payment_id(payment))?;
    let buyer = BuyerRecord::load(tx, &order.performance, &order.buyer)?;
    // Unlike a payment, a refund has not happened yet, so the ledger's guards apply.
    let posting = Posting::refund(&performance, &order, position)?;
    posting.check_allowed(tx)?;

    let id: TicketPaymentId = derive_id(payment.id, &format!("refund {}", ticket.index));
    let transaction = posting.post(tx, id, "ticket_refund")?;
    SeatSection::set_statuses(tx, &performance.id, &[ticket.index], SeatStatus::Free)?;
    tx.emit(TicketingEvent::TicketCancelled, order.id);
    let (amount, created_at) = (order.refund_amount(position)?, tx.now());
    let refund =
        TicketPayment { id, amount: Some(amount), transaction, created_at, late: false, ..payment };
    let reason = TicketPaymentReason::TicketCancelled;
    if amount.is_zero() {
        let (status, resolved_at) = (TicketPaymentStatus::Refunded, Some(created_at));
        tx.put(TicketPayment { status, reason: Some(reason), resolved_at, ..refund });
    } else {
        refund.flag_for_staff(tx, reason);
    }
    order.tickets[position].refund = Some(id);
    tx.put(BuyerRecord { bought: buyer.bought - 1, ..buyer });
    tx.put(order.clone());
    TicketOrder::from_record(tx, order, false)
}
