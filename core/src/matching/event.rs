//! What matching reports.

use crate::api::declare::words;

words! {
    /// An event of matching. Its `id` is that of the market, link, offer, order or LP request it
    /// names. An event about a leg has the id of the leg's order.
    pub enum MatchingEvent {
        /// A market was added.
        #[serde(rename = "market.added")]
        MarketAdded,
        /// A market's settings were changed.
        #[serde(rename = "market.configured")]
        MarketConfigured,
        /// A link was made.
        #[serde(rename = "match_link.created")]
        LinkCreated,
        /// A link's time ran out before it was used.
        #[serde(rename = "match_link.expired")]
        LinkExpired,
        /// An offer was placed.
        #[serde(rename = "match_offer.placed")]
        OfferPlaced,
        /// An offer was withdrawn.
        #[serde(rename = "match_offer.withdrawn")]
        OfferWithdrawn,
        /// An order was placed.
        #[serde(rename = "match_order.placed")]
        OrderPlaced,
        /// An order's legs came to equal it, so the buyer can pay.
        #[serde(rename = "match_order.matched")]
        OrderMatched,
        /// Every leg of an order is confirmed.
        #[serde(rename = "match_order.completed")]
        OrderCompleted,
        /// An order ended with only some of its legs confirmed.
        #[serde(rename = "match_order.partly_completed")]
        OrderPartlyCompleted,
        /// An order ended with no leg confirmed.
        #[serde(rename = "match_order.cancelled")]
        OrderCancelled,
        /// An order gained a leg.
        #[serde(rename = "match_leg.taken")]
        LegTaken,
        /// A buyer marked a leg paid in time.
        #[serde(rename = "match_leg.paid")]
        LegPaid,
        /// A leg was still unpaid at its deadline.
        #[serde(rename = "match_leg.lapsed")]
        LegLapsed,
        /// A leg went to an operator.
        #[serde(rename = "match_leg.in_review")]
        LegInReview,
        /// A seller or an operator confirmed a leg.
        #[serde(rename = "match_leg.confirmed")]
        LegConfirmed,
        /// A leg was given back, or ended without being confirmed.
        #[serde(rename = "match_leg.released")]
        LegReleased,
        /// There is a new request to send to the LP.
        #[serde(rename = "lp_request.made")]
        LpRequestMade,
        /// There is a reservation that the LP must be asked to cancel.
        #[serde(rename = "lp_request.cancel_due")]
        LpCancelDue,
    }
}
