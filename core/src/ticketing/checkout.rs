//! Turning a hold into an order.

use super::order_line::read_lines;
use super::posting::Posting;
use super::price::{DEFAULT_PRICE_TYPE, find_price};
use super::sale::sell_for_nothing;
use super::{
    BuyerId, BuyerRecord, PerformanceRecord, SalesChannel, SeatHoldId, SeatHoldRecord,
    SetTicketOrderLine, TicketOrder, TicketOrderRecord, TicketOrderStatus, TicketRecord,
    TicketingError, TicketingEvent, check_seat_count,
};
use crate::kernel::{KeyedCall, Outcome, Record, Tx};
use crate::wire::{invalid, request};
use crate::{Amount, Label, Money};

request! {
    /// Turns a buyer's open hold into an order that awaits payment, at the current prices. If the
    /// buyer has an earlier unpaid order, that one is cancelled. An order whose total is zero is
    /// paid at once. The order is refused if its payment would take an account past a limit.
    pub struct PlaceTicketOrder {
        /// The hold.
        hold: SeatHoldId,
        /// Its buyer, who must be admitted.
        buyer: BuyerId,
    } optional {
        /// The price type of each seat, in the same order as the hold's seats. All `adult` unless
        /// given.
        price_types: Vec<Label>,
        /// Up to 64 fees and discounts. Work them out yourself: never take them from a buyer's request.
        lines: Vec<SetTicketOrderLine>,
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
    let channel = input.channel.unwrap_or(SalesChannel::Online);
    let tickets =
        price_tickets(tx, &performance, &hold.seats, input.price_types.as_deref(), channel)?;
    let prices: Vec<_> = tickets.iter().map(|ticket| ticket.price).collect();
    let mut order = TicketOrderRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
        performance: performance.id.clone(),
        buyer: buyer.id.clone(),
        channel,
        hold: hold.id,
        status: TicketOrderStatus::PaymentPending,
        tickets,
        lines: read_lines(tx, &performance, input.lines.as_deref().unwrap_or_default(), &prices)?,
        total: Money::zero(performance.scale),
        funds: Vec::new(),
        payment: None,
        unaccepted_payments: Vec::new(),
        failed_payments: 0,
        expires_at: tx.now().plus_seconds(performance.settings.payment_seconds),
        at: tx.now(),
    };
    let total = order.charges().try_fold(order.total, |sum, (_, part)| sum.checked_add(part))?;
    order.total = total;
    if input.expected_total.is_some_and(|expected| expected != total.into()) {
        return Err(TicketingError::TicketPriceChanged { total }.into());
    }

    if let Some(earlier) = buyer.order {
        TicketOrderRecord::load(tx, earlier, None)?.cancel(tx)?;
    }
    // A payment is posted whatever the accounts' limits, so this is the last moment to refuse it.
    let sale = Posting::sale(&performance, &order)?;
    sale.check_limits(tx)?;
    if !total.is_zero() {
        order.hold_funds(tx, &sale)?;
    }
    if hold.channel == SalesChannel::Online {
        let forget_at = order.expires_at.plus_seconds(performance.settings.hold_seconds);
        buyer.recent_seats.remember(tx.now(), &hold.seats, hold.renewable_until, forget_at);
    }
    tx.put(hold.into_ordered(order.id));
    tx.put(BuyerRecord { hold: None, order: Some(order.id), ..buyer });
    tx.put(order.clone());
    order.add_to_lists(tx)?;
    tx.emit(TicketingEvent::OrderPlaced, order.id);
    let order = if total.is_zero() { sell_for_nothing(tx, &performance, order)? } else { order };
    TicketOrder::from_record(tx, order, false)
}

fn price_tickets(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    seats: &[usize],
    price_types: Option<&[Label]>,
    channel: SalesChannel,
) -> Outcome<Vec<TicketRecord>> {
    let default_types = vec![DEFAULT_PRICE_TYPE.into(); seats.len()];
    let price_types = price_types.unwrap_or(&default_types);
    if price_types.len() != seats.len() {
        let problem = format!("must have one item for each of the {} seats", seats.len());
        return Err(invalid("price_types", problem).into());
    }
    let map = performance.map(tx)?;
    let tickets =
        map.seats_at(seats).zip(seats).zip(price_types).map(|((seat, index), price_type)| {
            let price = find_price(&performance.prices, &seat.category, price_type, channel)?;
            Ok(TicketRecord::new(seat, *index, price_type.clone(), price))
        });
    tickets.collect()
}
