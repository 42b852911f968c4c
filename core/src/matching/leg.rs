//! Legs: the parts of an order, each paid to one party. They are stored within their order.

use serde::{Deserialize, Serialize};

use super::rate::Rate;
use super::{
    Delivery, LpRequestId, LpRequestRecord, MarketId, MarketRecord, MatchOfferId, MatchOrderId,
    MatchingError, MatchingEvent, OfferRecord, OrderRecord, listing_prefix, market_scope,
};
use crate::kernel::{Limit, Outcome, Scope, Tx};
use crate::ledger::{AccountId, CurrencyCode, TransactionId, account_scope, older_escrow_scope};
use crate::wire::{reply, request, string_enum};
use crate::{Cursor, Label, Money, Page, Text, Time};

string_enum! {
    /// Who fills a leg.
    pub enum MatchLegKind {
        /// A seller, from an offer.
        Peer,
        /// The liquidity provider.
        Lp,
        /// The partner.
        Partner,
    }
}

string_enum! {
    /// The status of a leg.
    pub enum MatchLegStatus {
        /// Its order is not matched yet, so it must not be paid.
        Reserved,
        /// The buyer has until `expires_at` to pay.
        Unpaid,
        /// The buyer says that it is paid. It no longer expires.
        Paid,
        /// It was unpaid at `expires_at`. It keeps its escrow for the grace period.
        Lapsed,
        /// It waits for an operator.
        InReview,
        /// The payment arrived, and what it bought has gone to the buyer.
        Confirmed,
        /// It ended without being confirmed, and what it reserved has been freed.
        Released,
    }
}

string_enum! {
    /// Why a leg went to an operator.
    pub enum LegReviewCause {
        /// Its payment was reported late. It still has what it reserved, or has reserved it again.
        PaidLate,
        /// Its payment was reported after it was released, and it reserves nothing.
        PaidAfterRelease,
        /// The buyer or the seller disputed it.
        Disputed,
    }
}

reply! {
    /// An operator's review of a leg.
    #[derive(Deserialize)]
    pub struct LegReview {
        /// Why it went to review.
        pub cause: LegReviewCause,
        /// What the party that disputed it said.
        pub complaint: Option<Text>,
        /// When it went to review.
        pub created_at: Time,
        /// Who resolved it.
        pub actor: Option<Label>,
        /// The reason that they gave for their verdict.
        pub reason: Option<Text>,
    }
}

/// Who fills a leg. A peer leg's `share` is its share of the offer's escrow, if there is any, and
/// `account` holds that escrow. A leg from format 1 does not name the account.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum LegSource {
    Peer {
        offer: MatchOfferId,
        seller: Label,
        share: Option<Money>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        account: Option<AccountId>,
    },
    Lp(LpRequestId),
    Partner,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LegRecord {
    pub number: i64,
    pub source: LegSource,
    pub amount: Money,
    pub status: MatchLegStatus,
    pub at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paid_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<LegReview>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transaction: Option<TransactionId>,
    /// For an LP or partner leg, if the market names that account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
}

impl LegRecord {
    /// What the buyer gets when it is confirmed.
    pub(super) fn asset_amount(&self) -> Option<Money> {
        match self.source {
            LegSource::Peer { share, .. } => share,
            LegSource::Lp(_) | LegSource::Partner => Some(self.delivery.as_ref()?.amount),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        use MatchLegStatus::{Confirmed, InReview, Lapsed, Paid, Released, Reserved, Unpaid};
        match self.status {
            Reserved | Unpaid | Paid | Lapsed | InReview => true,
            Confirmed | Released => false,
        }
    }

    /// Whether it currently reserves a part of an offer, or an amount at the LP.
    pub(super) fn reserves(&self) -> bool {
        let cause = self.review.as_ref().map(|review| review.cause);
        self.is_open() && cause != Some(LegReviewCause::PaidAfterRelease)
    }

    /// The scope of the account whose funds it reserves, which its release may free.
    pub(super) fn funds_scope(&self) -> Option<Scope> {
        let account = match &self.source {
            LegSource::Peer { share, account, .. } => share.map(|_| account.as_ref())?,
            LegSource::Lp(_) | LegSource::Partner => Some(&self.delivery.as_ref()?.account),
        };
        let scope = || account.map_or_else(older_escrow_scope, |id| account_scope(id));
        self.reserves().then(scope)
    }

    pub(super) fn release(&mut self, tx: &mut Tx, order: MatchOrderId) -> Outcome<()> {
        tx.emit(MatchingEvent::LegReleased, order);
        if self.reserves() {
            match self.source {
                LegSource::Peer { offer, .. } => {
                    let mut offer = OfferRecord::load(tx, offer)?;
                    offer.unreserve(self.amount)?;
                    offer.save(tx)?;
                }
                LegSource::Lp(request) => {
                    drop(LpRequestRecord::load(tx, request)?.mark_cancel_due(tx))
                }
                LegSource::Partner => {}
            }
            if let Some(Delivery { hold, amount, .. }) = self.delivery {
                tx.release_down_to(hold, amount.with_minor(0))?;
            }
        }
        self.status = MatchLegStatus::Released;
        Ok(())
    }

    /// Reserves again what a peer leg had before it was released. Returns false if the offer no
    /// longer has that much available, or if it is not a peer leg.
    pub(super) fn reserve_again(&self, tx: &mut Tx) -> Outcome<bool> {
        let LegSource::Peer { offer, .. } = self.source else { return Ok(false) };
        let mut offer = OfferRecord::load(tx, offer)?;
        let covered = offer.available()?.minor() >= self.amount.minor();
        if covered {
            offer.reserve(self.amount)?;
            offer.save(tx)?;
        }
        Ok(covered)
    }

    /// Its listing keys. They point to its order, so each ends with the leg's number.
    pub(super) fn listings(&self, order: &OrderRecord) -> Vec<String> {
        let list = |name, party| listing_prefix(name, &order.market, party);
        let mut lists = Vec::new();
        if self.is_open() {
            lists.push(list("legs", None));
            if let LegSource::Peer { seller, .. } = &self.source {
                lists.push(list("legs", Some(seller)));
            }
        }
        if self.status == MatchLegStatus::InReview {
            lists.push(list("review", None));
        }
        if let LegSource::Peer { offer, .. } = self.source
            && self.reserves()
        {
            lists.push(reserving_legs_prefix(offer));
        }
        let sort_key = format!("{:016}/{:06}", order.position, self.number);
        lists.into_iter().map(|list| list + &sort_key).collect()
    }
}

/// The listing prefix of the legs that reserve a part of an offer.
pub(super) fn reserving_legs_prefix(offer: MatchOfferId) -> String {
    format!("match/reserving/{offer}/")
}

/// The leg number at the end of a listing key.
pub(super) fn leg_number_in(key: &str) -> i64 {
    key.rsplit('/').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

impl OrderRecord {
    pub(super) fn leg_index(&self, leg: i64) -> Result<usize, MatchingError> {
        let index = self.legs.iter().position(|found| found.number == leg);
        index.ok_or(MatchingError::LegNotFound { id: self.id, leg })
    }
}

reply! {
    /// A part of an order, as it stands now.
    pub struct MatchLeg {
        /// Its order.
        pub order: MatchOrderId,
        /// Its number within the order, counting from 1. The number of a leg that was returned to
        /// its offer is not reused.
        pub number: i64,
        /// Who fills it.
        pub kind: MatchLegKind,
        /// Its status.
        pub status: MatchLegStatus,
        /// What the buyer pays, in the market's currency.
        pub amount: Money,
        /// Who pays it.
        pub buyer: Label,
        /// Who is paid, for a peer leg.
        pub seller: Option<Label>,
        /// The offer that a peer leg takes from.
        pub offer: Option<MatchOfferId>,
        /// The request that the LP accepted, for an LP leg.
        pub lp_request: Option<LpRequestId>,
        /// Its share of the offer's escrow, which the buyer gets when it is confirmed.
        pub escrow: Option<Money>,
        /// The currency of `escrow`.
        pub escrow_currency: Option<CurrencyCode>,
        /// What the buyer's account gets when it is confirmed: its `escrow`, or what the LP or the
        /// partner delivers. It is absent if confirming the leg posts nothing.
        pub asset_amount: Option<Money>,
        /// The currency of `asset_amount`.
        pub asset_currency: Option<CurrencyCode>,
        /// The price of one unit of that currency. A leg from format 1 has it only on its offer.
        pub rate: Option<Money>,
        /// The ledger transaction that paid `asset_amount` to the buyer.
        pub transaction: Option<TransactionId>,
        /// Why it went to an operator, and what they said.
        pub review: Option<LegReview>,
        /// When it lapses if it is still unpaid. This is the order's `expires_at`.
        pub expires_at: Time,
        /// When the buyer marked it paid.
        pub paid_at: Option<Time>,
        /// When it was taken.
        pub created_at: Time,
    }
}

impl MatchLeg {
    pub(super) fn of(order: &OrderRecord, leg: &LegRecord) -> Self {
        let (kind, seller, offer, escrow, lp_request) = match &leg.source {
            LegSource::Peer { offer, seller, share, .. } => {
                (MatchLegKind::Peer, Some(seller.clone()), Some(*offer), *share, None)
            }
            LegSource::Lp(request) => (MatchLegKind::Lp, None, None, None, Some(*request)),
            LegSource::Partner => (MatchLegKind::Partner, None, None, None, None),
        };
        Self {
            order: order.id,
            number: leg.number,
            kind,
            status: leg.status,
            amount: leg.amount,
            buyer: order.buyer.clone(),
            seller,
            offer,
            lp_request,
            escrow,
            escrow_currency: escrow.and(order.account_currency.clone()),
            asset_amount: leg.asset_amount(),
            asset_currency: leg.asset_amount().and(order.account_currency.clone()),
            rate: leg.rate.map(Rate::value),
            transaction: leg.transaction,
            review: leg.review.clone(),
            expires_at: order.expires_at,
            paid_at: leg.paid_at,
            created_at: leg.at,
        }
    }
}

fn page(
    tx: &mut Tx,
    market: &MarketId,
    list: &str,
    after: Option<&Cursor>,
    limit: Limit,
) -> Outcome<Page<MatchLeg>> {
    let listed = tx.listed_in(&market_scope(market), list, after, limit.probe())?.into_iter();
    let found = listed.map(|(key, id)| (key.clone(), (id, leg_number_in(&key)))).collect();
    limit.page(tx, found, |tx, (id, number)| {
        let order: OrderRecord = tx.get(&id)?;
        Ok(MatchLeg::of(&order, &order.legs[order.leg_index(number)?]))
    })
}

request! {
    /// The legs that are neither confirmed nor released, oldest order first.
    pub struct ListOpenMatchLegs {
        /// The market.
        market: MarketId,
    } optional {
        /// Only this seller's.
        seller: Label,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_legs(tx: &mut Tx, input: &ListOpenMatchLegs) -> Outcome<Page<MatchLeg>> {
    let limit = Limit::new(input.limit)?;
    let market = MarketRecord::load(tx, &input.market)?;
    page(
        tx,
        &market.id,
        &listing_prefix("legs", &market.id, input.seller.as_deref()),
        input.after.as_ref(),
        limit,
    )
}

request! {
    /// The operator's queue: the legs that were paid late or are disputed, oldest order first.
    pub struct ListLegsInReview {
        /// The market.
        market: MarketId,
    } optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn legs_in_review(tx: &mut Tx, input: &ListLegsInReview) -> Outcome<Page<MatchLeg>> {
    let limit = Limit::new(input.limit)?;
    let market = MarketRecord::load(tx, &input.market)?;
    page(tx, &market.id, &listing_prefix("review", &market.id, None), input.after.as_ref(), limit)
}
