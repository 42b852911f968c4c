//! After the match: paying a leg, confirming it, and what goes to an operator.

use super::{
    LegReview, LegReviewCause, LegSource, MatchLegStatus, MatchOfferId, MatchOrder, MatchOrderId,
    MatchingError, MatchingEvent, OfferRecord, OrderRecord,
};
use crate::kernel::{IndexEntry, KeyedCall, Outcome, Record, Tx};
use crate::wire::{derive_id, invalid, request, string_enum};
use crate::{Label, Text};

/// The id prefix of the index entries that link an offer to its confirmed legs.
pub(super) fn sales_prefix(offer: MatchOfferId) -> String {
    format!("match_sale/{offer}/")
}

/// Loads an order that has been matched, and finds the index of one of its legs.
fn matched_leg(tx: &mut Tx, id: MatchOrderId, leg: i64) -> Outcome<(OrderRecord, usize)> {
    let order = OrderRecord::load(tx, id)?;
    if order.matched_at.is_none() {
        return Err(MatchingError::MatchOrderNotMatched { id }.into());
    }
    let index = order.leg_index(leg)?;
    Ok((order, index))
}

fn check_reason(reason: &Text) -> Outcome<()> {
    if reason.trim().is_empty() {
        Err(invalid("reason", "must not be empty").into())
    } else {
        Ok(())
    }
}

impl OrderRecord {
    fn check_paid(&self, index: usize) -> Result<(), MatchingError> {
        use MatchLegStatus::{Confirmed, InReview, Lapsed, Paid, Released, Reserved, Unpaid};
        let (id, leg) = (self.id, self.legs[index].number);
        match self.legs[index].status {
            Paid => Ok(()),
            Reserved | Unpaid | Lapsed => Err(MatchingError::LegNotPaid { id, leg }),
            InReview => Err(MatchingError::LegInReview { id, leg }),
            Confirmed | Released => Err(MatchingError::LegEnded { id, leg }),
        }
    }

    fn send_to_review(
        &mut self,
        tx: &mut Tx,
        index: usize,
        cause: LegReviewCause,
        complaint: Option<Text>,
    ) {
        let review =
            LegReview { cause, complaint, created_at: tx.now(), actor: None, reason: None };
        self.legs[index].review = Some(review);
        self.legs[index].status = MatchLegStatus::InReview;
        tx.emit(MatchingEvent::LegInReview, self.id);
    }

    /// Lets a redaction of either party's account find the text on a leg.
    fn link_for_redaction(&self, tx: &mut Tx, index: usize) -> Outcome<()> {
        let escrow = match self.legs[index].source {
            LegSource::Peer { offer, .. } => OfferRecord::load(tx, offer)?.escrow,
            LegSource::Lp(_) | LegSource::Partner => None,
        };
        let accounts = self.account.iter().chain(escrow.as_ref().map(|escrow| &escrow.account));
        tx.each(accounts, |tx, account| tx.link_to_account_for_redaction(account, Record::id(self)))
            .map(drop)
    }

    /// Reserves what a released leg bought. Nothing is promised to it, so both sides' limits apply.
    fn cover_released(&mut self, tx: &mut Tx, index: usize) -> Outcome<()> {
        let leg = &mut self.legs[index];
        if !(matches!(leg.source, LegSource::Partner) || leg.reserve_again(tx)?) {
            return Err(MatchingError::LegNotCovered { id: self.id, leg: leg.number }.into());
        }
        if let Some(delivery) = &mut leg.delivery {
            delivery.reserve_again(tx, &self.key)?;
        }
        let Some((buyer, amount)) = self.account.as_ref().zip(leg.asset_amount()) else {
            return Ok(());
        };
        let mut buyer = tx.account(buyer)?;
        tx.check_room(&mut buyer, amount)
    }

    fn buyer_has_maximum(&self, tx: &mut Tx) -> Outcome<bool> {
        self.account.as_ref().map_or(Ok(false), |id| Ok(tx.account(id)?.ceiling.is_some()))
    }

    /// Confirms a leg, and in the same step pays the buyer what it bought. A leg that
    /// had been released must first reserve that again.
    fn confirm(&mut self, tx: &mut Tx, index: usize) -> Outcome<()> {
        if !self.legs[index].reserves() {
            self.cover_released(tx, index)?;
        }
        let (record, leg) = (Record::id(self), &mut self.legs[index]);
        let transaction = derive_id(self.id, &format!("leg {}", leg.number));
        match leg.source {
            LegSource::Lp(_) | LegSource::Partner => {
                if let Some((delivery, buyer)) = leg.delivery.as_ref().zip(self.account.as_ref()) {
                    tx.capture_controlled(delivery.hold, delivery.amount, buyer, transaction)?;
                    leg.transaction = Some(transaction);
                }
            }
            LegSource::Peer { offer, .. } => {
                let mut offer = OfferRecord::load(tx, offer)?;
                let captured = offer.sell(tx, leg.amount, self.account.as_ref(), transaction)?;
                leg.transaction = captured.then_some(transaction);
                let sales = sales_prefix(offer.id);
                tx.put(IndexEntry::new(format_args!("{sales}{}/{}", self.id, leg.number), record));
                offer.save(tx)?;
            }
        }
        leg.status = MatchLegStatus::Confirmed;
        tx.emit(MatchingEvent::LegConfirmed, self.id);
        // An order that had already ended now counts as completed, in whole or in part.
        self.emit_end_event(tx);
        Ok(())
    }
}

request! {
    /// Records the buyer's report that a leg is paid, which stops it from expiring. After
    /// `expires_at`, or after the order was cancelled, the leg goes to an operator. So does a leg
    /// that an operator has released. The key distinguishes such a new report from a late retry of
    /// the first.
    pub struct MarkLegPaid {
        /// The order, which must have been matched.
        id: MatchOrderId,
        /// The leg's number.
        leg: i64,
    }
}

pub(crate) fn mark_paid(tx: &mut Tx, input: &MarkLegPaid, _: &KeyedCall) -> Outcome<MatchOrder> {
    use LegReviewCause::{PaidAfterRelease, PaidLate};
    use MatchLegStatus::{Confirmed, InReview, Lapsed, Paid, Released, Reserved, Unpaid};
    let (mut order, index) = matched_leg(tx, input.id, input.leg)?;
    let capped = order.legs[index].status == Released && order.buyer_has_maximum(tx)?;
    let leg = &mut order.legs[index];
    match leg.status {
        Paid | InReview | Confirmed => return MatchOrder::of(tx, order, true),
        Reserved | Unpaid => {
            leg.status = Paid;
            tx.emit(MatchingEvent::LegPaid, order.id);
        }
        Lapsed => order.send_to_review(tx, index, PaidLate, None),
        // Only a first report reserves the offer again. Otherwise a buyer could keep a seller's
        // escrow locked by reporting again and again. Nor is anything promised anew to an account
        // with a maximum.
        Released if leg.paid_at.is_none() && !capped && leg.reserve_again(tx)? => {
            order.send_to_review(tx, index, PaidLate, None);
        }
        Released => order.send_to_review(tx, index, PaidAfterRelease, None),
    }
    if order.legs[index].status == InReview {
        tx.check_may_set_aside(order.id)?;
    }
    order.legs[index].paid_at = Some(tx.now());
    MatchOrder::saved(tx, order)
}

request! {
    /// Confirms that a paid leg's money has arrived. The seller calls it, or the host for an LP or
    /// partner leg. The leg's `asset_amount` goes to the buyer's account. Asking again changes
    /// nothing.
    pub struct ConfirmLeg {
        /// The order.
        id: MatchOrderId,
        /// The leg's number.
        leg: i64,
    }
}

pub(crate) fn confirm_leg(tx: &mut Tx, input: &ConfirmLeg) -> Outcome<MatchOrder> {
    let (mut order, index) = matched_leg(tx, input.id, input.leg)?;
    if order.legs[index].status == MatchLegStatus::Confirmed {
        return MatchOrder::of(tx, order, true);
    }
    order.check_paid(index)?;

    order.confirm(tx, index)?;
    order.end_if_settled(tx);
    MatchOrder::saved(tx, order)
}

request! {
    /// Either party sends a paid leg to an operator. Its escrow stays held.
    pub struct DisputeLeg {
        /// The order.
        id: MatchOrderId,
        /// The leg's number.
        leg: i64,
        /// What is wrong.
        reason: Text,
    }
}

pub(crate) fn dispute_leg(tx: &mut Tx, input: &DisputeLeg, _: &KeyedCall) -> Outcome<MatchOrder> {
    check_reason(&input.reason)?;
    let (mut order, index) = matched_leg(tx, input.id, input.leg)?;
    order.check_paid(index)?;

    order.send_to_review(tx, index, LegReviewCause::Disputed, Some(input.reason.clone()));
    order.link_for_redaction(tx, index)?;
    MatchOrder::saved(tx, order)
}

string_enum! {
    /// An operator's verdict on a leg in review.
    pub enum LegVerdict {
        /// In the buyer's favour: the leg is confirmed, as if by the seller.
        Confirm,
        /// In the seller's favour: what the leg reserved is freed.
        Release,
    }
}

request! {
    /// Ends a leg that is in review with an operator's final verdict.
    pub struct ResolveLeg {
        /// The order.
        id: MatchOrderId,
        /// The leg's number.
        leg: i64,
        /// Whether to confirm or release the leg.
        verdict: LegVerdict,
        /// The reason for the verdict.
        reason: Text,
    } optional {
        /// Who decided.
        actor: Label,
    }
}

pub(crate) fn resolve_leg(tx: &mut Tx, input: &ResolveLeg, _: &KeyedCall) -> Outcome<MatchOrder> {
    check_reason(&input.reason)?;
    let (mut order, index) = matched_leg(tx, input.id, input.leg)?;
    let leg = &mut order.legs[index];
    let Some(review) = leg.review.as_mut().filter(|_| leg.status == MatchLegStatus::InReview)
    else {
        return Err(MatchingError::LegNotInReview { id: order.id, leg: input.leg }.into());
    };

    (review.actor, review.reason) = (input.actor.clone(), Some(input.reason.clone()));
    match input.verdict {
        LegVerdict::Confirm => order.confirm(tx, index)?,
        LegVerdict::Release => {
            leg.release(tx, order.id)?;
            order.count_lapse(tx)?;
        }
    }
    order.link_for_redaction(tx, index)?;
    order.end_if_settled(tx);
    MatchOrder::saved(tx, order)
}
