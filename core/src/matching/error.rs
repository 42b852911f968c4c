//! Matching's errors.

use super::{LpRequestId, MarketId, MatchClaimId, MatchLinkId, MatchOfferId, MatchOrderId};
use crate::Time;
use crate::wire::errors;

errors! {
    /// A refusal by matching. It is stored under the call's key, so a new try needs a new key.
    pub enum MatchingError {
        /// The market has not been added to the book.
        404 "market_not_found" MarketNotFound { market: MarketId }
            => ("there is no market \"{market}\""),
        /// The market has no such link.
        404 "match_link_not_found" MatchLinkNotFound { id: MatchLinkId }
            => ("there is no link {id} in this market"),
        /// The link has expired.
        409 "match_link_expired" MatchLinkExpired { id: MatchLinkId }
            => ("link {id} has expired"),
        /// The link has already been used for an order.
        409 "match_link_used" MatchLinkUsed { id: MatchLinkId }
            => ("link {id} has been used"),
        /// The buyer has as many open orders as the market's `max_open_orders` allows.
        409 "too_many_match_orders" TooManyMatchOrders { limit: i64 }
            => ("a buyer may have at most {limit} open orders in this market"),
        /// Too many of the buyer's orders have lapsed lately.
        409 "match_buyer_paused" MatchBuyerPaused { until: Time }
            => ("too many of the buyer's orders have lapsed, so no more can be placed until {until}"),
        /// The book has no such offer.
        404 "match_offer_not_found" MatchOfferNotFound { id: MatchOfferId }
            => ("there is no offer {id}"),
        /// The book has no such order.
        404 "match_order_not_found" MatchOrderNotFound { id: MatchOrderId }
            => ("there is no order {id}"),
        /// Nothing can be paid on an order that has not been matched.
        409 "match_order_not_matched" MatchOrderNotMatched { id: MatchOrderId }
            => ("order {id} has not been matched, so it has nothing to pay"),
        /// An order cannot be cancelled once one of its legs has been marked paid.
        409 "match_order_paid" MatchOrderPaid { id: MatchOrderId }
            => ("order {id} cannot be cancelled, because a leg has been marked paid"),
        /// The order is no longer under this claim: the claim expired, or the order ended.
        409 "match_claim_lost" MatchClaimLost { id: MatchOrderId, claim: MatchClaimId }
            => ("claim {claim} does not hold order {id}"),
        /// The book has no such request to the LP.
        404 "lp_request_not_found" LpRequestNotFound { id: LpRequestId }
            => ("there is no LP request {id}"),
        /// The book has not asked for this request to be cancelled.
        409 "lp_cancel_not_due" LpCancelNotDue { id: LpRequestId }
            => ("LP request {id} is not one to cancel"),
        /// The order has no leg with this number.
        404 "leg_not_found" LegNotFound { id: MatchOrderId, leg: i64 }
            => ("order {id} has no leg {leg}"),
        /// The buyer has not marked the leg paid.
        409 "leg_not_paid" LegNotPaid { id: MatchOrderId, leg: i64 }
            => ("leg {leg} of order {id} has not been marked paid"),
        /// The leg waits for an operator, and only `resolve_leg` can end it.
        409 "leg_in_review" LegInReview { id: MatchOrderId, leg: i64 }
            => ("leg {leg} of order {id} waits for an operator"),
        /// An operator settles only a leg that was paid late or is disputed.
        409 "leg_not_in_review" LegNotInReview { id: MatchOrderId, leg: i64 }
            => ("leg {leg} of order {id} does not wait for an operator"),
        /// The leg has been confirmed or released.
        409 "leg_ended" LegEnded { id: MatchOrderId, leg: i64 }
            => ("leg {leg} of order {id} has ended"),
        /// The leg was released before its payment was reported, and its offer or its LP
        /// reservation can no longer fill it. Compensate the buyer in another way, and release the
        /// leg.
        409 "leg_not_covered" LegNotCovered { id: MatchOrderId, leg: i64 }
            => ("what leg {leg} of order {id} had reserved is gone, so it can only be released"),
    }
}
