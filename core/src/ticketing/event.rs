//! What ticketing reports.

use crate::api::declare::words;

words! {
    /// An event of ticketing. Its `id` is that of the thing it names. A buyer's is the performance
    /// and the buyer, with U+001F between them.
    pub enum TicketingEvent {
        /// A venue was added.
        #[serde(rename = "venue.added")]
        VenueAdded,
        /// A performance was added.
        #[serde(rename = "performance.added")]
        PerformanceAdded,
        /// A performance's settings or prices changed.
        #[serde(rename = "performance.configured")]
        PerformanceConfigured,
        /// A performance was closed.
        #[serde(rename = "performance.closed")]
        PerformanceClosed,
        /// Staff took seats off sale.
        #[serde(rename = "performance.seats_blocked")]
        SeatsBlocked,
        /// Staff put seats back on sale.
        #[serde(rename = "performance.seats_unblocked")]
        SeatsUnblocked,
        /// A buyer took a place in the queue.
        #[serde(rename = "buyer.joined")]
        BuyerJoined,
        /// A buyer's turn came.
        #[serde(rename = "buyer.admitted")]
        BuyerAdmitted,
        /// The host gave its verdict on a buyer.
        #[serde(rename = "buyer.judged")]
        BuyerJudged,
        /// A buyer's admission or place in the queue ended.
        #[serde(rename = "buyer.left")]
        BuyerLeft,
        /// Seats were held.
        #[serde(rename = "seat_hold.placed")]
        SeatsHeld,
        /// A hold was given up or replaced.
        #[serde(rename = "seat_hold.released")]
        SeatsReleased,
        /// A hold reached its deadline.
        #[serde(rename = "seat_hold.expired")]
        SeatHoldExpired,
        /// An order took over a hold.
        #[serde(rename = "ticket_order.placed")]
        OrderPlaced,
        /// An order's seats were sold.
        #[serde(rename = "ticket_order.paid")]
        OrderPaid,
        /// An earlier release ended an order at a failed payment.
        #[serde(rename = "ticket_order.failed")]
        OrderFailed,
        /// An order was not paid in time.
        #[serde(rename = "ticket_order.expired")]
        OrderExpired,
        /// An unpaid order was cancelled.
        #[serde(rename = "ticket_order.cancelled")]
        OrderCancelled,
        /// Staff cancelled one ticket of an order.
        #[serde(rename = "ticket_order.ticket_cancelled")]
        TicketCancelled,
        /// A payment failed. Its order stays as it was.
        #[serde(rename = "ticket_payment.failed")]
        PaymentFailed,
        /// Money must be given back.
        #[serde(rename = "ticket_payment.refund_due")]
        RefundDue,
        /// A report of the provider needs a look from staff.
        #[serde(rename = "ticket_payment.parked")]
        PaymentParked,
        /// Staff dealt with a refund or a parked report.
        #[serde(rename = "ticket_payment.resolved")]
        PaymentResolved,
    }
}
