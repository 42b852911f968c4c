//! The events of ticketing.

use crate::kernel::events;

events! {
    /// An event of ticketing. Its `id` is the id of the thing that changed. For a buyer, that is
    /// the performance's id and the buyer's id, joined by U+001F.
    pub enum TicketingEvent {
        /// A venue was added.
        VenueAdded = "venue.added",
        /// A performance was added.
        PerformanceAdded = "performance.added",
        /// A performance's settings or prices changed.
        PerformanceConfigured = "performance.configured",
        /// A performance was closed.
        PerformanceClosed = "performance.closed",
        /// Staff took seats off sale.
        SeatsBlocked = "performance.seats_blocked",
        /// Staff put seats back on sale.
        SeatsUnblocked = "performance.seats_unblocked",
        /// A buyer took a place in the queue.
        BuyerJoined = "buyer.joined",
        /// A buyer was admitted from the queue.
        BuyerAdmitted = "buyer.admitted",
        /// The host gave its verdict on a buyer.
        BuyerJudged = "buyer.judged",
        /// A buyer's admission or place in the queue ended.
        BuyerLeft = "buyer.left",
        /// Seats were held.
        SeatsHeld = "seat_hold.placed",
        /// A hold was released or replaced.
        SeatsReleased = "seat_hold.released",
        /// A hold reached its deadline.
        SeatHoldExpired = "seat_hold.expired",
        /// An order was placed for the seats of a hold.
        OrderPlaced = "ticket_order.placed",
        /// An order's seats were sold.
        OrderPaid = "ticket_order.paid",
        /// A failed payment ended an order. Only earlier releases of Holdbook emit this.
        OrderFailed = "ticket_order.failed",
        /// An order was not paid in time.
        OrderExpired = "ticket_order.expired",
        /// An unpaid order was cancelled.
        OrderCancelled = "ticket_order.cancelled",
        /// Staff cancelled one ticket of an order.
        TicketCancelled = "ticket_order.ticket_cancelled",
        /// One ticket of an order was checked in.
        TicketCheckedIn = "ticket_order.ticket_checked_in",
        /// A payment failed. Its order stays as it was.
        PaymentFailed = "ticket_payment.failed",
        /// A refund became due.
        RefundDue = "ticket_payment.refund_due",
        /// A report from the payment provider was parked for staff to review.
        PaymentParked = "ticket_payment.parked",
        /// Staff dealt with a refund or a parked report.
        PaymentResolved = "ticket_payment.resolved",
    }
}
