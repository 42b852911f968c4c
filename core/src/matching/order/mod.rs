//! Orders: placing, cancelling and reading them.

mod record;

pub use record::{MatchCancelReason, MatchOrderId, MatchOrderStatus};
pub(super) use record::{OrderRecord, OrderState};

use crate::kernel::{KeyedCall, Limit, Outcome, Tx, replayable};
use crate::ledger::{AccountId, CurrencyCode, check_positive};
use crate::matching::rate::non_negative;
use crate::matching::{
    LegRecord, LegSource, LpRequestId, MarketId, MarketRecord, MatchLeg, MatchLegStatus,
    MatchLinkId, MatchSkipReason, MatchingError, MatchingEvent, ResolveWait, WaitReason,
    listing_prefix, market_scope, resolve_wait, run_attempt, use_link,
};
use crate::wire::{invalid, reply, request};
use crate::{Amount, Cursor, Key, Label, Money, Page, Time};

reply! {
    /// An order as it stands now. One reply has all that a countdown needs.
    pub struct MatchOrder {
        /// Its id.
        pub id: MatchOrderId,
        /// The key of the command that placed it.
        pub key: Key,
        /// Its market.
        pub market: MarketId,
        /// The buyer.
        pub buyer: Label,
        /// The buyer's ledger account, which gets what the legs buy.
        pub account: Option<AccountId>,
        /// The link that it came through.
        pub link: Option<MatchLinkId>,
        /// Its status.
        pub status: MatchOrderStatus,
        /// Why it was cancelled.
        pub cancel_reason: Option<MatchCancelReason>,
        /// The market's currency.
        pub currency: CurrencyCode,
        /// What the buyer asked for.
        pub requested: Money,
        /// The amount to fill. It equals `requested`, unless the dust rate lowered it.
        pub amount: Money,
        /// `amount` less its legs.
        pub remainder: Money,
        /// What the buyer's account gets from the legs that have not been released. It is absent if
        /// no leg posts anything.
        pub asset_amount: Option<Money>,
        /// The part of `asset_amount` that confirmed legs have delivered.
        pub asset_delivered: Option<Money>,
        /// The currency of both.
        pub asset_currency: Option<CurrencyCode>,
        /// Its legs, oldest first.
        pub legs: Vec<MatchLeg>,
        /// The request to send to the LP, while it is `awaiting_lp`.
        pub lp_request: Option<LpRequestId>,
        /// How many attempts have failed. Those made while it waited are not counted.
        pub failures: i64,
        /// Whether it is still looking for peers and `now` is before `wait_until`.
        pub waiting: bool,
        /// What decided its wait.
        pub wait_reason: WaitReason,
        /// Why its last attempt passed over a seller who could have filled more of it, if it did.
        pub skipped: Option<MatchSkipReason>,
        /// A warning, if a wait was asked for and ignored, or a seller was skipped.
        pub warning: Option<String>,
        /// The end of its wait, if it was given one.
        pub wait_until: Option<Time>,
        /// The end of the time to pay.
        pub expires_at: Time,
        /// When a lapsed leg is released.
        pub grace_until: Time,
        /// When it was placed.
        pub created_at: Time,
        /// When it was matched.
        pub matched_at: Option<Time>,
        /// When it was completed or cancelled.
        pub ended_at: Option<Time>,
        /// Increases with each change, so that a client can tell an older reply from a newer one.
        pub version: i64,
        /// The book's time when it gave this reply.
        pub now: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl MatchOrder {
    pub(super) fn of(tx: &Tx, order: OrderRecord, replayed: bool) -> Outcome<Self> {
        let (now, status) = (tx.now(), order.status());
        let (looking, lp_request, end) = match order.state {
            OrderState::Pending { .. } | OrderState::Claimed { .. } => (true, None, None),
            OrderState::AwaitingLp(request) => (false, Some(request), None),
            OrderState::Matched => (false, None, None),
            OrderState::Ended { at, reason } => (false, None, Some((at, reason))),
        };
        let (ended_at, reason) = end.unzip();
        let waiting = looking && order.wait_until.is_some_and(|end| order.wait_clock(now) < end);
        let assets = |counts: fn(MatchLegStatus) -> bool| {
            let mut legs = order.legs.iter().filter_map(|it| Some((it.asset_amount()?, it.status)));
            legs.try_fold(None, |sum: Option<Money>, (amount, status)| {
                let sum = sum.unwrap_or(Money::zero(amount.scale()));
                if counts(status) { sum.checked_add(amount).map(Some) } else { Ok(Some(sum)) }
            })
        };
        let asset_amount = assets(|status| status != MatchLegStatus::Released)?;
        let skipped = order.skipped.map(|reason| reason.warning().to_owned());
        let warnings = order.wait_reason.warning().into_iter().chain(skipped);
        Ok(Self {
            remainder: order.remainder()?,
            asset_amount,
            asset_delivered: assets(|status| status == MatchLegStatus::Confirmed)?,
            asset_currency: asset_amount.and(order.account_currency.clone()),
            legs: order.legs.iter().map(|leg| MatchLeg::of(&order, leg)).collect(),
            id: order.id,
            key: order.key,
            market: order.market,
            buyer: order.buyer,
            account: order.account,
            link: order.link,
            status,
            cancel_reason: reason.filter(|_| status == MatchOrderStatus::Cancelled),
            currency: order.currency,
            requested: order.requested,
            amount: order.amount,
            lp_request,
            failures: order.failures,
            waiting,
            wait_reason: order.wait_reason,
            skipped: order.skipped,
            warning: warnings.reduce(|first, second| format!("{first}, and {second}")),
            wait_until: order.wait_until,
            expires_at: order.expires_at,
            grace_until: order.grace_until,
            created_at: order.at,
            matched_at: order.matched_at,
            ended_at,
            version: order.version,
            now,
            replayed,
        })
    }

    /// Stores a changed order, and returns it as the reply.
    pub(super) fn saved(tx: &mut Tx, order: OrderRecord) -> Outcome<Self> {
        let order = order.save(tx)?;
        Self::of(tx, order, false)
    }
}

replayable!(MatchOrder.id, |tx, id| {
    let order = tx.get_keyed(id)?;
    Self::of(tx, order, true)
});

request! {
    /// Places an order and runs its first attempt. An order that cannot be filled is not an error:
    /// it comes back `cancelled`.
    pub struct PlaceMatchOrder {
        /// The market.
        market: MarketId,
        /// The buyer.
        buyer: Label,
        /// More than zero, in the market's currency.
        amount: Amount,
    } optional {
        /// The buyer's ledger account. The order takes from an offer with escrow, or from an LP or
        /// a partner with an account, only if this account is in the same currency as theirs.
        account: AccountId,
        /// A link of this market, which the order uses up.
        link: MatchLinkId,
        /// How long to wait for peers. The link's value, if it has one, overrides this.
        wait_seconds: i64,
        /// Whether the partner may fill it, in place of the market's `partner_enabled`.
        allow_partner: bool,
    }
}

pub(crate) fn place_order(
    tx: &mut Tx,
    input: &PlaceMatchOrder,
    keyed: &KeyedCall,
) -> Outcome<MatchOrder> {
    check_positive(input.amount)?;
    let (id, now) = (keyed.id.into(), tx.now());
    let market = MarketRecord::load(tx, &input.market)?;
    let amount = non_negative("amount", input.amount, market.scale)?;
    let account = input.account.as_ref().map(|account| tx.account(account)).transpose()?;
    if let Some(account) = &account {
        tx.check_uncontrolled(account)?;
        account.check_may_receive()?;
        if account.ceiling.is_some() {
            let problem = "must not have a max_balance, since escrow that is due cannot be refused";
            return Err(invalid("account", problem).into());
        }
    }
    market.check_buyer(tx, &input.buyer)?;
    let link = input.link.map(|link| use_link(tx, link, &market.id, id)).transpose()?;

    let wait = resolve_wait(ResolveWait {
        link_seconds: link.flatten(),
        request_seconds: input.wait_seconds,
        max_seconds: Some(market.settings.max_wait_seconds),
        worker_enabled: Some(market.settings.worker_enabled),
    })?;
    let wait_until = wait.seconds.map(|seconds| now.plus_seconds(seconds));
    let expires_at = wait_until.unwrap_or(now).plus_seconds(market.settings.payment_seconds);
    tx.emit(MatchingEvent::OrderPlaced, id);
    let mut order = OrderRecord {
        id,
        key: keyed.key.clone(),
        market: market.id.clone(),
        buyer: input.buyer.clone(),
        account: input.account.clone(),
        account_currency: account.map(|account| account.currency),
        keeps_account: false,
        link: input.link,
        allow_partner: input.allow_partner,
        currency: market.currency.clone(),
        requested: amount,
        amount,
        state: OrderState::Pending { due: now },
        legs: Vec::new(),
        last_leg_number: 0,
        failures: 0,
        finished_claim: None,
        lp_until: None,
        standby: None,
        skipped: None,
        lapsed: false,
        wait_reason: wait.reason,
        wait_until,
        expires_at,
        grace_until: expires_at.plus_seconds(market.settings.grace_seconds),
        matched_at: None,
        version: 0,
        position: tx.next_position(&market_scope(&market.id))?,
        at: now,
    };
    run_attempt(tx, &mut order, None, now)?;
    MatchOrder::saved(tx, order)
}

request! {
    /// Cancels an order and frees its legs, unless one has been marked paid. Asking again, or after
    /// it was cancelled for another reason, gives the same order.
    pub struct CancelMatchOrder {
        /// The order.
        id: MatchOrderId,
    }
}

pub(crate) fn cancel_order(tx: &mut Tx, input: &CancelMatchOrder) -> Outcome<MatchOrder> {
    let mut order = OrderRecord::load(tx, input.id)?;
    if order.status() == MatchOrderStatus::Cancelled {
        return MatchOrder::of(tx, order, true);
    }
    if order.legs.iter().any(|leg| leg.paid_at.is_some()) {
        return Err(MatchingError::MatchOrderPaid { id: order.id }.into());
    }
    // Cancelling just in time would hide an offer as well as a lapse does.
    let hides_offer = |leg: &LegRecord| matches!(leg.source, LegSource::Peer { .. });
    if order.legs.iter().any(hides_offer) {
        order.count_lapse(tx)?;
    }
    order.cancel(tx, MatchCancelReason::Buyer)?;
    MatchOrder::saved(tx, order)
}

request! {
    /// One order, by its id.
    pub struct GetMatchOrder {
        /// The order.
        id: MatchOrderId,
    }
}

pub(crate) fn order(tx: &mut Tx, input: &GetMatchOrder) -> Outcome<MatchOrder> {
    let order = OrderRecord::load(tx, input.id)?;
    MatchOrder::of(tx, order, false)
}

request! {
    /// The orders that have not ended, or have a leg in review, oldest first.
    pub struct ListOpenMatchOrders {
        /// The market.
        market: MarketId,
    } optional {
        /// Only this buyer's.
        buyer: Label,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_orders(tx: &mut Tx, input: &ListOpenMatchOrders) -> Outcome<Page<MatchOrder>> {
    let limit = Limit::new(input.limit)?;
    let market = MarketRecord::load(tx, &input.market)?;
    let list = listing_prefix("orders", &market.id, input.buyer.as_deref());
    let listed =
        tx.listed_in(&market_scope(&market.id), &list, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| tx.get(&id).and_then(|order| MatchOrder::of(tx, order, false)))
}
