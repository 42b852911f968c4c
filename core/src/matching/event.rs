//! Matching's events.

use crate::kernel::events;

events! {
    /// An event of matching. Its `id` is that of the market, link, offer, order or LP request it
    /// names. An event about a leg has the id of the leg's order.
    pub enum MatchingEvent {
        /// A market was added.
        MarketAdded = "market.added",
        /// A market's settings were changed.
        MarketConfigured = "market.configured",
        /// A link was made.
        LinkCreated = "match_link.created",
        /// A link expired before it was used.
        LinkExpired = "match_link.expired",
        /// An offer was placed.
        OfferPlaced = "match_offer.placed",
        /// An offer was withdrawn.
        OfferWithdrawn = "match_offer.withdrawn",
        /// An order was placed.
        OrderPlaced = "match_order.placed",
        /// An order's legs now cover its whole amount, so the buyer can pay.
        OrderMatched = "match_order.matched",
        /// Every leg of an order is confirmed.
        OrderCompleted = "match_order.completed",
        /// An order ended with only some of its legs confirmed.
        OrderPartlyCompleted = "match_order.partly_completed",
        /// An order ended with no leg confirmed.
        OrderCancelled = "match_order.cancelled",
        /// An order gained a leg.
        LegTaken = "match_leg.taken",
        /// A buyer marked a leg paid in time.
        LegPaid = "match_leg.paid",
        /// A leg was still unpaid at its deadline.
        LegLapsed = "match_leg.lapsed",
        /// A leg went to an operator.
        LegInReview = "match_leg.in_review",
        /// A seller or an operator confirmed a leg.
        LegConfirmed = "match_leg.confirmed",
        /// A leg was returned to its offer, or ended without being confirmed.
        LegReleased = "match_leg.released",
        /// There is a new request to send to the LP.
        LpRequestMade = "lp_request.made",
        /// There is a reservation that the LP must be asked to cancel.
        LpCancelDue = "lp_request.cancel_due",
    }
}
