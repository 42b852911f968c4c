//! Matching's invariants, each checked from one record and those it points to.
//!
//! No unit of an offer is in two legs, because an offer's `reserved` and `sold` are the sums of its
//! legs, and together they fit within its amount.

use super::{
    CONTROLLER, LegRecord, LegSource, LinkRecord, LinkState, LpRequestRecord, LpRequestStatus,
    MatchLegStatus, OfferRecord, OrderRecord, OrderState, leg_number_in, reserving_legs_prefix,
    sales_prefix,
};
use crate::kernel::cache::Table;
use crate::kernel::{Findings, IndexEntry, ListAudit, Outcome, Record, RecordId, Tx, WRONG_ID};
use crate::ledger::TransactionRecord;
use crate::{Money, Total};

/// Reports each of `checks` that does not hold.
fn report<R: Record>(id: impl std::fmt::Display, checks: &[(bool, &str)], findings: &mut Findings) {
    for (_, problem) in checks.iter().filter(|(holds, _)| !holds) {
        findings.add(R::KIND, &id, problem);
    }
}

/// Whether a sum, which has no scale while it is empty, is `whole`.
fn equals(mut sum: Total, whole: Money) -> bool {
    sum += -whole;
    sum.is_zero()
}

pub(super) fn link(tx: &mut Tx, link: &LinkRecord, findings: &mut Findings) -> Outcome<()> {
    report::<LinkRecord>(link.id, &[(tx.key_made(&link.key, link.id)?, WRONG_ID)], findings);
    if let LinkState::Used(order) = link.state {
        let agrees = OrderRecord::load(tx, order)?.link == Some(link.id);
        report::<LinkRecord>(link.id, &[(agrees, "its order did not come through it")], findings);
    }
    Ok(())
}

pub(super) fn order(tx: &mut Tx, order: &OrderRecord, findings: &mut Findings) -> Outcome<()> {
    let link = order.link.map(|link| LinkRecord::load(tx, link)).transpose()?;
    tx.each(&order.legs, |tx, found| leg(tx, order, found, findings))?;
    let (matched, remainder) = (order.matched_at.is_some(), order.remainder()?);
    let has = |test: fn(&LegRecord) -> bool| order.legs.iter().any(test);
    let state_fits = match order.state {
        OrderState::Pending { .. } | OrderState::Claimed { .. } => {
            !matched && order.wait_until.is_some()
        }
        OrderState::AwaitingLp(request) => {
            let request = LpRequestRecord::load(tx, request)?;
            !matched && request.status == LpRequestStatus::Unanswered && request.amount == remainder
        }
        OrderState::Matched => matched && has(LegRecord::reserves),
        OrderState::Ended { .. } => {
            !has(|leg| leg.is_open() && leg.status != MatchLegStatus::InReview)
        }
    };
    let checks = [
        (tx.key_made(&order.key, order.id)?, WRONG_ID),
        (!remainder.is_negative(), "its legs exceed it"),
        (!matched || remainder.is_zero(), "it was matched, but its legs do not equal it"),
        (order.amount.minor() <= order.requested.minor(), "it is for more than was requested"),
        (state_fits, "its status does not fit its wait, its legs or its LP request"),
        (order.wait_until.is_none_or(|end| end <= order.expires_at), "it expires while it waits"),
        (
            order.keeps_account == (order.account.is_some() && !order.has_ended()),
            "it does not keep the buyer's account open for just as long as it lasts",
        ),
        (
            link.is_none_or(|link| link.state == LinkState::Used(order.id)),
            "its link was not used by it",
        ),
    ];
    report::<OrderRecord>(order.id, &checks, findings);
    Ok(())
}

fn leg(tx: &mut Tx, order: &OrderRecord, leg: &LegRecord, findings: &mut Findings) -> Outcome<()> {
    use MatchLegStatus::{Confirmed, InReview, Lapsed, Paid, Released, Reserved, Unpaid};
    let (matched, paid) = (order.matched_at.is_some(), leg.paid_at.is_some());
    let status_fits = match leg.status {
        Reserved => !matched && !paid,
        Unpaid | Lapsed => matched && !paid,
        Paid | Confirmed => matched && paid,
        InReview => matched && paid && leg.review.is_some(),
        Released => true,
    };
    let past_the_wait = order.wait_until.is_none_or(|end| end <= leg.at);
    let source_agrees = match &leg.source {
        LegSource::Partner => past_the_wait,
        LegSource::Lp(request) => {
            let request = LpRequestRecord::load(tx, *request)?;
            let needed = leg.reserves() || leg.status == Confirmed;
            let accepted = request.status == LpRequestStatus::Accepted;
            past_the_wait && request.amount == leg.amount && needed == accepted
        }
        LegSource::Peer { offer, seller, share, account } => {
            let offer = OfferRecord::load(tx, *offer)?;
            let escrow_account = offer.escrow.as_ref().map(|escrow| &escrow.account);
            let sale = format_args!("{}{}/{}", sales_prefix(offer.id), order.id, leg.number);
            let sold = tx.find::<IndexEntry>(&RecordId::new(sale))?.is_some();
            (*seller == offer.seller && *seller != order.buyer)
                && leg.amount.minor() >= offer.min_leg.minor()
                && *share == offer.escrow_share(leg.amount)?
                && account.as_ref().is_none_or(|account| Some(account) == escrow_account)
                && sold == (leg.status == Confirmed)
        }
    };
    let owed = order.account.as_ref().zip(leg.asset_amount()).filter(|_| leg.status == Confirmed);
    let capture = leg.transaction.map(|id| tx.get::<TransactionRecord>(&RecordId::keyed(id)));
    let entries = capture.transpose()?.map_or_else(Vec::new, |capture| capture.entries);
    let (debit, credit) = (entries.first(), entries.last());
    let from_provider = leg.delivery.as_ref().is_none_or(|delivery| {
        let bought = leg.rate.and_then(|rate| rate.convert(leg.amount, delivery.amount.scale()));
        bought == Some(delivery.amount) && debit.is_none_or(|it| it.account == delivery.account)
    });
    let held = leg.delivery.as_ref().map_or(Ok(true), |delivery| {
        let (hold, due) = (tx.hold(delivery.hold)?, leg.reserves().then_some(delivery.amount));
        let remaining = Some(hold.remaining()?).filter(|left| !left.is_zero());
        Outcome::Ok(hold.source == delivery.account && remaining == due)
    })?;
    let delivered = owed == credit.map(|credit| (&credit.account, credit.amount));
    let checks = [
        (status_fits, "a leg's status does not fit the order"),
        (source_agrees, "a leg does not agree with its offer, its LP request or the wait"),
        (delivered, "what a leg paid to the buyer is not its share of the escrow"),
        (from_provider, "what a leg delivers does not follow from its rate and its account"),
        (held, "what a leg delivers is not held for just as long as it is open"),
    ];
    report::<OrderRecord>(order.id, &checks, findings);
    Ok(())
}

pub(super) fn offer(tx: &mut Tx, offer: &OfferRecord, findings: &mut Findings) -> Outcome<()> {
    let checks = [
        (tx.key_made(&offer.key, offer.id)?, WRONG_ID),
        (!offer.untaken()?.is_negative(), "its legs exceed it"),
    ];
    report::<OfferRecord>(offer.id, &checks, findings);
    OfferLegs { offer: offer.clone(), open: LegSums::default(), sold: LegSums::default() }
        .run(tx, findings)
}

#[derive(Clone, Default)]
struct LegSums {
    amounts: Total,
    shares: Total,
}

/// The legs that reserve a part of an offer, and those that have bought one.
#[derive(Clone)]
struct OfferLegs {
    offer: OfferRecord,
    open: LegSums,
    sold: LegSums,
}

impl ListAudit for OfferLegs {
    fn subject(&self) -> RecordId {
        self.offer.id()
    }

    fn lists(&self) -> Vec<(Table, String)> {
        let id = self.offer.id;
        vec![(Table::Listings, reserving_legs_prefix(id)), (Table::Records, sales_prefix(id))]
    }

    fn add(&mut self, tx: &mut Tx, list: usize, key: &str, id: &RecordId) -> Outcome<()> {
        let (sums, order) = match list {
            0 => (&mut self.open, id.clone()),
            _ => (&mut self.sold, tx.get::<IndexEntry>(id)?.target),
        };
        let order: OrderRecord = tx.get(&order)?;
        let leg = &order.legs[order.leg_index(leg_number_in(key))?];
        sums.amounts += leg.amount;
        if let Some(share) = leg.asset_amount() {
            sums.shares += share;
        }
        Ok(())
    }

    fn report(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let Self { offer, open, sold } = self;
        let checks = [
            (equals(open.amounts, offer.reserved), "what it has reserved is not its open legs"),
            (equals(sold.amounts, offer.sold), "what it has sold is not its confirmed legs"),
        ];
        report::<OfferRecord>(offer.id, &checks, findings);

        let Some(escrow) = &offer.escrow else { return Ok(()) };
        let hold = tx.hold(escrow.hold)?;
        let spare = hold.remaining()?.checked_sub(escrow.reserved)?.minor();
        let covered = match offer.escrow_share(offer.available()?)? {
            Some(needed) if offer.live() && !offer.withdrawn => spare >= needed.minor(),
            _ => spare == 0,
        };
        let ours = hold.controller.as_deref() == Some(CONTROLLER) && hold.source == escrow.account;
        let checks = [
            (ours && covered, "its escrow is not what its open legs and its available part need"),
            (
                equals(open.shares, escrow.reserved),
                "the escrow that it has reserved is not the shares of its open legs",
            ),
            (
                equals(sold.shares, hold.captured),
                "the escrow that was captured is not the shares of its confirmed legs",
            ),
        ];
        report::<OfferRecord>(offer.id, &checks, findings);
        Ok(())
    }
}

pub(super) fn lp_request(
    tx: &mut Tx,
    request: &LpRequestRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let order = OrderRecord::load(tx, request.order)?;
    let awaited = order.state == OrderState::AwaitingLp(request.id);
    let in_leg =
        order.legs.iter().any(|leg| matches!(leg.source, LegSource::Lp(id) if id == request.id));
    let agrees = match request.status {
        LpRequestStatus::Unanswered => awaited,
        LpRequestStatus::Accepted => in_leg,
        LpRequestStatus::Refused | LpRequestStatus::Abandoned => !awaited && !in_leg,
        LpRequestStatus::CancelDue | LpRequestStatus::Cancelled => !awaited,
    };
    report::<LpRequestRecord>(
        request.id,
        &[(agrees, "its order does not agree with it")],
        findings,
    );
    Ok(())
}
