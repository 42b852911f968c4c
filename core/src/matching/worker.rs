//! Running attempts in the book, and the claims that divide orders among workers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::attempt::{Allocation, AttemptContext, Demand};
use super::{
    LegRecord, LegSource, LpRequestRecord, LpStanding, MarketId, MarketRecord, MatchAttemptOutcome,
    MatchCancelReason, MatchOrder, MatchOrderId, MatchSkipReason, MatchingError, OfferRecord,
    OrderRecord, OrderState, Provider, TakenLeg, listing_prefix, market_scope,
};
use crate::kernel::{KeyedCall, Limit, Outcome, Record, RecordId, Tx, replayable};
use crate::wire::{id, reply, request};
use crate::{Cursor, Money, Time};

id! {
    /// Names a worker's claim on some orders.
    MatchClaimId
}

/// A stored time that is further ahead than this came from a wrong clock, and not from the usual
/// difference between two hosts.
const CLOCK_SLACK_SECONDS: i64 = 60;

/// Runs one attempt that began at `start`. The caller stores the order.
pub(super) fn run_attempt(
    tx: &mut Tx,
    order: &mut OrderRecord,
    lp_request: Option<LpStanding>,
    start: Time,
) -> Outcome<()> {
    let market = MarketRecord::load(tx, &order.market)?;
    let settings = &market.settings;
    let now = order.wait_clock(tx.now());
    let active = order.may_take_legs(tx)?;
    let delivers = |provider: Option<&Provider>| provider.is_none_or(|it| order.can_receive(it));
    let lp = settings.lp_enabled.then(|| delivers(market.lp.as_ref()));
    let partner = order.allow_partner.unwrap_or(settings.partner_enabled);
    let partner = partner.then(|| delivers(market.partner.as_ref().map(|(partner, _)| partner)));
    let mut attempt = AttemptContext {
        amount: order.amount,
        demand: order.demand()?,
        now,
        wait_until: order.wait_until,
        lp_request,
        failures: order.failures,
        lp_enabled: active && lp == Some(true),
        partner_enabled: active && partner == Some(true),
        max_legs: settings.max_legs,
        max_failures: settings.max_failures,
        dust_rate: settings.dust_rate,
        dust_floor: settings.dust_floor,
    };
    let allocation = match active && attempt.may_change_peer_legs() {
        true => allocate_from_offers(tx, order, &attempt)?,
        false => Allocation::default(),
    };
    let mut decision = attempt.decide(allocation.clone())?;
    if attempt.may_change_peer_legs() {
        order.skipped = decision.skipped;
    }
    // The LP's funds are checked when it accepts, since only then is its rate known.
    if let (MatchAttemptOutcome::AskLp, Some(lp)) = (decision.outcome, &market.lp)
        && !lp.is_usable(tx)?
    {
        (attempt.lp_enabled, order.skipped) = (false, Some(MatchSkipReason::ProviderUnavailable));
        decision = attempt.decide(allocation.clone())?;
    }
    let mut delivery = None;
    if let Some((amount, (partner, rate))) = decision.partner_leg.zip(market.partner.as_ref()) {
        delivery = order.reserve_delivery(tx, (partner, *rate), amount)?;
        if delivery.is_none() {
            attempt.partner_enabled = false;
            decision = attempt.decide(allocation)?;
        }
    }

    let failed = decision.failures > order.failures;
    if failed && [lp, partner].contains(&Some(false)) {
        order.skipped = Some(MatchSkipReason::NoAccount);
    }
    (order.amount, order.failures) = (decision.amount, decision.failures);
    order.state =
        OrderState::Pending { due: start.plus_seconds(settings.attempt_interval_seconds) };
    if decision.give_back && decision.outcome != MatchAttemptOutcome::Cancel {
        order.release_legs(tx, LegRecord::is_open)?;
        order.legs.clear();
    }
    for TakenLeg { offer, amount } in decision.take {
        let mut offer: OfferRecord = tx.get_keyed(&offer)?;
        let (seller, share) = (offer.seller.clone(), offer.escrow_share(amount)?);
        let account = offer.escrow.as_ref().map(|escrow| escrow.account.clone());
        let source = LegSource::Peer { offer: offer.id, seller, share, account };
        order.add_leg(tx, source, amount, now).rate = offer.escrow.as_ref().map(|it| it.rate);
        offer.reserve(amount)?;
        offer.save(tx)?;
    }
    if let Some(amount) = decision.partner_leg {
        let leg = order.add_leg(tx, LegSource::Partner, amount, now);
        (leg.delivery, leg.rate) = (delivery, market.partner.as_ref().map(|it| it.1));
    }
    match decision.outcome {
        MatchAttemptOutcome::Wait | MatchAttemptOutcome::Retry => {}
        MatchAttemptOutcome::Matched => order.mark_matched(tx),
        MatchAttemptOutcome::AskLp => {
            order.lp_until = Some(tx.now().plus_seconds(settings.lp_timeout_seconds));
            order.standby = market.partner.as_ref().map(|(partner, _)| partner.account.clone());
            order.state = OrderState::AwaitingLp(LpRequestRecord::create(tx, order, &market)?);
        }
        MatchAttemptOutcome::Cancel => order.cancel(tx, MatchCancelReason::MatchFailed)?,
    }
    Ok(())
}

/// The legs that the order can take from the market's offers. Legs are taken from the oldest offers
/// first, so newer offers cannot change them, and this reads only as many offers as it needs.
fn allocate_from_offers(
    tx: &mut Tx,
    order: &OrderRecord,
    attempt: &AttemptContext,
) -> Outcome<Allocation> {
    let (supply, mut count) = (listing_prefix("supply", &order.market, None), 16);
    loop {
        let listed = tx.listed_in(&market_scope(&order.market), &supply, None, count)?;
        let all = listed.len() < count;
        let offers = tx.each(listed, |tx, (_, id)| tx.get::<OfferRecord>(&id)?.supply(tx))?;
        let allocation =
            attempt.allocate(offers.into_iter().flatten().collect(), older_demand(tx, order))?;
        if all || !attempt.is_open_ended(&allocation)? {
            return Ok(allocation);
        }
        count *= 4;
    }
}

/// The demand of the older orders that are still looking for peers, oldest first. They are read in
/// pages that grow, so a long queue takes few queries.
fn older_demand(tx: &mut Tx, order: &OrderRecord) -> impl Iterator<Item = Outcome<Demand>> {
    let (scope, list) =
        (market_scope(&order.market), listing_prefix("demand", &order.market, None));
    let own = format!("{:016}", order.position);
    let (mut after, mut count) = (None, 4);
    let pages = std::iter::from_fn(move || {
        let page = tx.listed_in(&scope, &list, after.as_ref(), count).and_then(|mut listed| {
            listed.retain(|(position, _)| **position < *own);
            after = listed.last().map(|(position, _)| position.clone());
            tx.each(listed, |tx, (_, id)| active_demand(tx, &id))
        });
        count = (count * 4).min(1024);
        Some(page).filter(|page| !page.as_ref().is_ok_and(Vec::is_empty))
    });
    pages.flat_map(|page| match page {
        Ok(demands) => demands.into_iter().map(Ok).collect(),
        Err(stop) => vec![Err(stop)],
    })
}

/// An order's demand, with no remainder while it may take no legs. Nor has it any under a claim
/// from a clock that was ahead, which would keep offers from later orders until the claim ran out.
fn active_demand(tx: &mut Tx, id: &RecordId) -> Outcome<Demand> {
    let order: OrderRecord = tx.get(id)?;
    let mut demand = order.demand()?;
    let latest = tx.now().plus_seconds(CLOCK_SLACK_SECONDS);
    let stranded = matches!(order.state, OrderState::Claimed { at, .. } if at > latest);
    if stranded || !order.may_take_legs(tx)? {
        demand.remainder = Money::zero(order.amount.scale());
    }
    Ok(demand)
}

/// The first `limit` pending orders, each with when it is due, soonest first. An attempt that is
/// further off than the market's interval allows, as after a clock that was ahead, is due at once.
fn next_due_orders(
    tx: &mut Tx,
    market: &MarketRecord,
    limit: usize,
) -> Outcome<Vec<(Time, OrderRecord)>> {
    let (scope, list, now) =
        (market_scope(&market.id), listing_prefix("due", &market.id, None), tx.now());
    let latest = now.plus_seconds(market.settings.attempt_interval_seconds + CLOCK_SLACK_SECONDS);
    let starts = [None, Some(Cursor::from(latest.sortable()))];
    let listed = tx.each(starts, |tx, after| tx.listed_in(&scope, &list, after.as_ref(), limit))?;
    let orders = tx.each(BTreeMap::from_iter(listed.concat()), |tx, (_, id)| tx.get(&id))?;
    let due = |order: OrderRecord| match order.state {
        OrderState::Pending { due } if due >= latest => Some((now, order)),
        OrderState::Pending { due } => Some((due, order)),
        OrderState::Claimed { .. }
        | OrderState::AwaitingLp(_)
        | OrderState::Matched
        | OrderState::Ended { .. } => None,
    };
    let mut orders = Vec::from_iter(orders.into_iter().filter_map(due));
    orders.sort_by_key(|(due, _)| *due);
    orders.truncate(limit);
    Ok(orders)
}

request! {
    /// When the next pending order is due for an attempt, if there is one. A claim is stored even
    /// when it has no orders, so a worker should check this before it claims.
    pub struct NextMatchAttemptAt {
        /// The market.
        market: MarketId,
    }
}

pub(crate) fn next_attempt_at(tx: &mut Tx, input: &NextMatchAttemptAt) -> Outcome<Option<Time>> {
    let market = MarketRecord::load(tx, &input.market)?;
    Ok(next_due_orders(tx, &market, 1)?.pop().map(|(due, _)| due))
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ClaimRecord {
    id: MatchClaimId,
    orders: Vec<MatchOrderId>,
    expires_at: Time,
}

impl Record for ClaimRecord {
    const KIND: &'static str = "match_claim";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

reply! {
    /// The orders that a worker has claimed.
    pub struct MatchClaim {
        /// Its id, which `finish_attempt` needs for each order.
        pub id: MatchClaimId,
        /// The orders, oldest first.
        pub orders: Vec<MatchOrderId>,
        /// When those that are not finished return to `pending`.
        pub expires_at: Time,
        /// Whether an earlier call had already made it.
        pub replayed: bool,
    }
}

impl MatchClaim {
    fn of(ClaimRecord { id, orders, expires_at }: ClaimRecord, replayed: bool) -> Self {
        Self { id, orders, expires_at, replayed }
    }
}

replayable!(MatchClaim.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

request! {
    /// Claims the pending orders that are due for an attempt, so that no other worker gets them.
    pub struct ClaimMatchOrders {
        /// The market.
        market: MarketId,
    } optional {
        /// The maximum number of orders to claim, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn claim_orders(
    tx: &mut Tx,
    input: &ClaimMatchOrders,
    keyed: &KeyedCall,
) -> Outcome<MatchClaim> {
    let limit = Limit::new(input.limit)?.probe() - 1;
    let market = MarketRecord::load(tx, &input.market)?;
    let (id, at) = (keyed.id.into(), tx.now());
    let until = at.plus_seconds(market.settings.claim_seconds);

    let mut due = next_due_orders(tx, &market, limit)?;
    due.retain(|(due, _)| *due <= at);
    due.sort_by_key(|(_, order)| order.position);
    let orders = tx.each(due, |tx, (_, order)| {
        let state = OrderState::Claimed { claim: id, at, until };
        Ok(OrderRecord { state, ..order }.save(tx)?.id)
    })?;
    let record = ClaimRecord { id, orders, expires_at: until };
    tx.put(record.clone());
    Ok(MatchClaim::of(record, false))
}

request! {
    /// Runs the attempt on a claimed order, and ends the claim on it. Asking again gives the same
    /// order, until a later claim has been finished.
    pub struct FinishAttempt {
        /// The order.
        id: MatchOrderId,
        /// The claim that holds it.
        claim: MatchClaimId,
    }
}

pub(crate) fn finish_attempt(tx: &mut Tx, input: &FinishAttempt) -> Outcome<MatchOrder> {
    let mut order = OrderRecord::load(tx, input.id)?;
    if order.finished_claim == Some(input.claim) {
        return MatchOrder::of(tx, order, true);
    }
    let lost = MatchingError::MatchClaimLost { id: order.id, claim: input.claim };
    let OrderState::Claimed { claim, at, .. } = order.state else { return Err(lost.into()) };
    if claim != input.claim {
        return Err(lost.into());
    }

    order.finished_claim = Some(claim);
    run_attempt(tx, &mut order, None, at.min(tx.now()))?;
    MatchOrder::saved(tx, order)
}
