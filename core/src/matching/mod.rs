//! Fills a buyer's order from peers' offers, and what they cannot fill from a liquidity provider
//! (LP) or a partner. An order can be made to wait for peers first.
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddMarket`]. Sellers [`PlaceOffer`], with or without escrow.
//! 2. **Order**: [`PlaceMatchOrder`], perhaps through a link from [`CreateMatchLink`]. That runs
//!    the first attempt.
//! 3. **Work**: [`ClaimMatchOrders`], then [`FinishAttempt`] for each. Carry [`ListLpRequests`] to
//!    the LP, and bring back [`AnswerLp`] and [`ConfirmLpCancel`].
//! 4. **Pay**: the buyer's [`MarkLegPaid`], then the seller's [`ConfirmLeg`]. A late payment or a
//!    [`DisputeLeg`] waits for an operator's [`ResolveLeg`].
//!
//! [`resolve_wait`] and [`decide_attempt`] are the rules that the book follows, for callers who
//! keep their own tables.

mod attempt;
mod audit;
mod buyer;
mod deadline;
mod error;
mod event;
mod leg;
mod link;
mod lp;
mod market;
mod offer;
mod order;
mod payment;
mod provider;
mod rate;
mod rule;
mod wait;
mod worker;

use buyer::LapsesRecord;
pub use error::MatchingError;
pub use event::MatchingEvent;
use leg::{LegRecord, LegSource, leg_number_in, reserving_legs_prefix};
pub use leg::{
    LegReview, LegReviewCause, ListLegsInReview, ListOpenMatchLegs, MatchLeg, MatchLegKind,
    MatchLegStatus,
};
pub(crate) use leg::{legs_in_review, open_legs};
pub use link::{
    CreateMatchLink, GetMatchLink, MatchLink, MatchLinkId, MatchLinkKind, MatchLinkStatus,
};
use link::{LinkRecord, LinkState, use_link};
pub(crate) use link::{create_link, link};
use lp::LpRequestRecord;
pub use lp::{
    AnswerLp, ConfirmLpCancel, GetLpRequest, ListLpRequests, LpRequest, LpRequestId,
    LpRequestStatus,
};
pub(crate) use lp::{answer_lp, confirm_lp_cancel, lp_request, lp_requests};
pub use market::{AddMarket, ConfigureMarket, GetMarket, Market, MarketId, MarketSettings};
use market::{MAX_COUNT, MAX_SECONDS, MarketRecord, listing_prefix, market_id, market_scope};
pub(crate) use market::{add_market, configure_market, market};
use offer::{CONTROLLER, OfferRecord};
pub use offer::{
    GetMatchOffer, ListOpenMatchOffers, MatchOffer, MatchOfferId, MatchOfferStatus, PlaceOffer,
    WithdrawOffer,
};
pub(crate) use offer::{offer, open_offers, place_offer, withdraw_offer};
pub use order::{
    CancelMatchOrder, GetMatchOrder, ListOpenMatchOrders, MatchCancelReason, MatchOrder,
    MatchOrderId, MatchOrderStatus, PlaceMatchOrder,
};
use order::{OrderRecord, OrderState};
pub(crate) use order::{cancel_order, open_orders, order, place_order};
use payment::sales_prefix;
pub use payment::{ConfirmLeg, DisputeLeg, LegVerdict, MarkLegPaid, ResolveLeg};
pub(crate) use payment::{confirm_leg, dispute_leg, mark_paid, resolve_leg};
use provider::{Delivery, Provider};
pub use rule::{
    AttemptOffer, DecideAttempt, LpStanding, MatchAttempt, MatchAttemptOutcome, MatchSkipReason,
    OlderOrder, TakenLeg, decide_attempt,
};
use rule::{DEFAULT_MAX_FAILURES, DEFAULT_MAX_LEGS};
use wait::DEFAULT_MAX_WAIT_SECONDS;
pub use wait::{ResolveWait, ResolvedWait, WaitReason, resolve_wait};
pub use worker::{ClaimMatchOrders, FinishAttempt, MatchClaim, MatchClaimId, NextMatchAttemptAt};
use worker::{ClaimRecord, run_attempt};
pub(crate) use worker::{claim_orders, finish_attempt, next_attempt_at};

use crate::kernel::{EventName, Module, RecordKind, read_refusal};

/// The typed methods of this module's operations, from [`Operations::matching`](crate::Operations::matching).
#[derive(Debug, Clone, Copy)]
pub struct Matching<B>(pub(crate) B);

pub(crate) const MODULE: Module = Module {
    kinds: &[
        RecordKind::of::<MarketRecord>(),
        RecordKind::of::<LinkRecord>(),
        RecordKind::of::<OfferRecord>(),
        RecordKind::of::<OrderRecord>(),
        RecordKind::of::<ClaimRecord>(),
        RecordKind::of::<LpRequestRecord>(),
        RecordKind::of::<LapsesRecord>(),
    ],
    record_ids: &[market_id],
    events: MatchingEvent::ALL,
    read_refusal: read_refusal::<MatchingError>,
    ..Module::EMPTY
};
