//! The errors of ticketing.

use super::{
    BuyerId, PerformanceId, QueueStatus, SalesChannel, SeatHoldId, SeatName, TicketOrderId,
    TicketPaymentId, VenueId,
};
use crate::wire::errors;
use crate::{Label, Money, Time};

errors! {
    /// A refusal by ticketing. It is stored under the call's key, so trying again needs a new key.
    pub enum TicketingError {
        /// A seating plan cannot be read, or is ambiguous. If one line is at fault, `line` is its
        /// number, counting from 1.
        400 "invalid_plan" InvalidPlan { line: Option<i64>, problem: String }
            => ("{}{problem}", line.map_or(String::new(), |line| format!("line {line}: "))),
        /// The book has no such venue.
        404 "venue_not_found" VenueNotFound { venue: VenueId }
            => ("there is no venue \"{venue}\""),
        /// The book has no such performance.
        404 "performance_not_found" PerformanceNotFound { performance: PerformanceId }
            => ("there is no performance \"{performance}\""),
        /// The performance is no longer on sale.
        409 "performance_closed" PerformanceClosed { performance: PerformanceId }
            => ("performance \"{performance}\" is closed"),
        /// The plan has no such block.
        404 "seat_block_not_found" SeatBlockNotFound { block: Label }
            => ("there is no block \"{block}\""),
        /// The plan or the order has no such seat.
        404 "seat_not_found" SeatNotFound { seat: SeatName }
            => ("there is no {seat}"),
        /// The buyer has saved no options, or they have expired.
        409 "options_required" OptionsRequired { buyer: BuyerId }
            => ("buyer \"{buyer}\" must save options before joining the queue"),
        /// The host's verdict on the buyer is `block`.
        403 "buyer_blocked" BuyerBlocked { buyer: BuyerId }
            => ("buyer \"{buyer}\" is blocked"),
        /// The buyer is not admitted, or the admission still needs the verdict `pass`. `place` is
        /// the buyer's status in the queue.
        403 "not_admitted" NotAdmitted { buyer: BuyerId, place: QueueStatus }
            => ("buyer \"{buyer}\" is not admitted to this performance's online sale"),
        /// The request does not match the buyer's `recommend` option. When it is on the buyer must
        /// name a block, and when it is off, seats.
        409 "wrong_seat_choice" WrongSeatChoice { recommend: bool }
            => ("the buyer's options ask for {}", if *recommend { "a block, not seats" } else { "seats, not a block" }),
        /// The request is for more seats than one hold or order may have.
        422 "too_many_seats" TooManySeats { most: i64 }
            => ("at most {most} seats can be taken at once"),
        /// The block cannot seat the party together.
        409 "no_seats_together" NoSeatsTogether { block: Label, count: i64 }
            => ("block \"{block}\" has no {count} free seats together"),
        /// These seats are held, sold or blocked. No seat was changed.
        409 "seats_taken" SeatsTaken { seats: Vec<SeatName> }
            => ("not free: {}", seats.iter().map(SeatName::to_string).collect::<Vec<_>>().join("; ")),
        /// These seats are free, but the buyer has kept them for as long as is allowed, and may hold
        /// them again only from `until`.
        409 "seats_kept_too_long" SeatsKeptTooLong { seats: Vec<SeatName>, until: Time }
            => ("the buyer has kept these seats too long, and can hold them again from {until}"),
        /// The block of general admission has too few free places for the party.
        409 "not_enough_places" NotEnoughPlaces { block: Label, free: i64 }
            => ("block \"{block}\" has only {free} free places"),
        /// The seat is for a wheelchair, and the buyer has not asked for one.
        409 "wheelchair_seat" WheelchairSeat { seat: SeatName }
            => ("{seat} is only for those who ask for a wheelchair seat"),
        /// The hold does not exist, or belongs to another buyer.
        404 "seat_hold_not_found" SeatHoldNotFound { id: SeatHoldId }
            => ("the buyer has no seat hold {id}"),
        /// The hold has expired, or was released, replaced or ordered.
        409 "seat_hold_ended" SeatHoldEnded { id: SeatHoldId }
            => ("seat hold {id} has ended"),
        /// The performance has no such price.
        422 "ticket_price_not_found" TicketPriceNotFound { category: Label, price_type: Label }
            => ("category \"{category}\" has no \"{price_type}\" price"),
        /// The price is not sold through this channel.
        403 "ticket_price_not_offered" TicketPriceNotOffered { category: Label, price_type: Label, channel: SalesChannel }
            => ("the \"{price_type}\" price of category \"{category}\" is not sold through the channel {channel}"),
        /// A discount is more than `most`, which is what other discounts leave of its tickets'
        /// prices. The hold stays open.
        422 "discount_too_large" DiscountTooLarge { discount: Label, most: Money }
            => ("the discount \"{discount}\" can be at most {most}"),
        /// The total is not what the buyer expected. The hold stays open.
        409 "ticket_price_changed" TicketPriceChanged { total: Money }
            => ("the total is {total}, which is not what was expected"),
        /// The order would take the buyer past the performance's limit.
        409 "ticket_limit_reached" TicketLimitReached { most: i64, bought: i64 }
            => ("a buyer may have {most} tickets, and this one has {bought}"),
        /// There is no such order, or it is another buyer's.
        404 "ticket_order_not_found" TicketOrderNotFound { id: TicketOrderId }
            => ("there is no ticket order {id}"),
        /// The order is paid, so only staff can cancel its tickets.
        409 "ticket_order_paid" TicketOrderPaid { id: TicketOrderId }
            => ("ticket order {id} has been paid"),
        /// The order is not paid, so it has no ticket to refund or to check in.
        409 "ticket_order_not_paid" TicketOrderNotPaid { id: TicketOrderId }
            => ("ticket order {id} has not been paid"),
        /// No ticket has this id.
        404 "ticket_not_found" TicketNotFound {}
            => ("there is no such ticket"),
        /// The ticket is for another performance, which is `performance`.
        409 "wrong_performance" WrongPerformance { performance: PerformanceId }
            => ("the ticket is for performance \"{performance}\""),
        /// Staff have cancelled the ticket.
        409 "ticket_cancelled" TicketCancelled { order: TicketOrderId }
            => ("this ticket of order {order} has been cancelled"),
        /// The ticket has been checked in.
        409 "ticket_already_checked_in" TicketAlreadyCheckedIn { checked_in_at: Time, gate: Option<Label> }
            => ("the ticket was checked in at {checked_in_at}{}", gate.as_ref().map_or(String::new(), |gate| format!(", at gate \"{gate}\""))),
        /// The book has no such payment.
        404 "ticket_payment_not_found" TicketPaymentNotFound { id: TicketPaymentId }
            => ("there is no ticket payment {id}"),
    }
}
