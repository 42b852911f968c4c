//! Whether a payment for an order that has ended can still buy its seats.

use super::section::SeatSection;
use super::{BuyerRecord, PerformanceRecord, SeatStatus, TicketOrderRecord, TicketPaymentReason};
use crate::kernel::{Outcome, Tx};

/// Gives the reason why the order cannot have its seats back, or `None` if it can. A ticket of
/// general admission whose place has been taken is moved to another place of its block.
pub(super) fn reclaim_seats(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    order: &mut TicketOrderRecord,
) -> Outcome<Option<TicketPaymentReason>> {
    if performance.closed_at.is_some() {
        return Ok(Some(TicketPaymentReason::PerformanceClosed));
    }
    let statuses = SeatSection::statuses(tx, &performance.id, &order.seats())?;
    for (position, _) in statuses.iter().enumerate().filter(|(_, it)| **it != SeatStatus::Free) {
        if !(order.tickets[position].general_admission
            && move_ticket(tx, performance, order, position)?)
        {
            return Ok(Some(TicketPaymentReason::SeatsGone));
        }
    }
    // An unpaid order was promised its seats, so it counts towards the limit.
    let buyer = BuyerRecord::load(tx, &order.performance, &order.buyer)?;
    let unpaid = buyer.order.map(|id| TicketOrderRecord::load(tx, id, None)).transpose()?;
    let wanted = order.tickets.len() + unpaid.map_or(0, |order| order.tickets.len());
    let most = performance.settings.max_tickets_per_buyer;
    Ok((most > 0 && buyer.bought + wanted as i64 > most).then_some(TicketPaymentReason::OverLimit))
}

/// Returns whether the ticket's block had a free place for it.
fn move_ticket(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    order: &mut TicketOrderRecord,
    position: usize,
) -> Outcome<bool> {
    let (map, own) = (performance.map(tx)?, order.seats());
    let ticket = &mut order.tickets[position];
    let block = map.block(&ticket.block)?;
    let free = SeatSection::free_seats(tx, performance, block.seats.clone())?;
    let Some(place) = block.free_places(&free).find(|place| !own.contains(place)) else {
        return Ok(false);
    };
    (ticket.index, ticket.number) = (place, map.seats()[place].number.clone());
    Ok(true)
}
