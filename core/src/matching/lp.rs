//! Requests to the liquidity provider. Each is committed before the host sends it, and the answer
//! is a command of its own, so no lock is held during the call.

use serde::{Deserialize, Serialize};

use super::rate::Rate;
use super::{
    LegSource, LpStanding, MarketId, MarketRecord, MatchCancelReason, MatchOrderId, MatchingError,
    MatchingEvent, OrderRecord, OrderState, Provider, audit, listing_prefix, market_scope,
    run_attempt,
};
use crate::kernel::{Findings, Indexed, Limit, Outcome, Record, RecordId, Scope, Tx, replayable};
use crate::ledger::CurrencyCode;
use crate::wire::{Invalid, derive_id, id, invalid, reply, request, string_enum};
use crate::{Amount, Cursor, Label, Money, Page, Time};

id! {
    /// Names a request to the LP, which must treat the same id as the same request.
    LpRequestId
}

string_enum! {
    /// The status of a request to the LP.
    pub enum LpRequestStatus {
        /// The LP has not answered. Keep sending the request until it does.
        Unanswered,
        /// The LP accepted, and the order has its leg.
        Accepted,
        /// The LP refused.
        Refused,
        /// The order ended, or went on without the LP, before any answer came.
        Abandoned,
        /// The LP has a reservation that no leg needs. Ask it to cancel, until it confirms.
        CancelDue,
        /// The LP has confirmed the cancellation.
        Cancelled,
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LpRequestRecord {
    pub id: LpRequestId,
    pub order: MatchOrderId,
    market: MarketId,
    currency: CurrencyCode,
    pub amount: Money,
    pub status: LpRequestStatus,
    reference: Option<Label>,
    expires_at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer_by: Option<Time>,
    /// The market's LP account when the request was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    provider: Option<Provider>,
    position: i64,
    at: Time,
}

impl Record for LpRequestRecord {
    const KIND: &'static str = "lp_request";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        matches!(self.status, LpRequestStatus::Unanswered | LpRequestStatus::CancelDue)
    }

    fn indexed(&self) -> Indexed {
        let listing = format!("{}{:016}", listing_prefix("lp", &self.market, None), self.position);
        Indexed { deadline: None, listings: vec![listing] }
    }

    fn scope(&self) -> Option<Scope> {
        Some(market_scope(&self.market))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::lp_request(tx, self, findings)
    }
}

impl LpRequestRecord {
    pub(super) fn load(tx: &mut Tx, id: LpRequestId) -> Outcome<Self> {
        tx.find(&RecordId::keyed(id))?.ok_or_else(|| MatchingError::LpRequestNotFound { id }.into())
    }

    /// Creates a request for the order's remainder. Its id is derived from the order's count of
    /// failures, which is unique because an order asks again only after a failure.
    pub(super) fn create(
        tx: &mut Tx,
        order: &OrderRecord,
        market: &MarketRecord,
    ) -> Outcome<LpRequestId> {
        let id = derive_id(order.id, &format!("lp {}", order.failures));
        let position = tx.next_position(&market_scope(&order.market))?;
        tx.emit(MatchingEvent::LpRequestMade, id);
        tx.put(Self {
            id,
            order: order.id,
            market: order.market.clone(),
            currency: order.currency.clone(),
            amount: order.remainder()?,
            status: LpRequestStatus::Unanswered,
            reference: None,
            expires_at: order.expires_at,
            answer_by: order.lp_until.map(|until| until.min(order.expires_at)),
            provider: market.lp.clone(),
            position,
            at: tx.now(),
        });
        Ok(id)
    }

    /// The rate of an acceptance, if the LP has an account.
    fn rate(&self, given: Option<Rate>) -> Result<Option<Rate>, Invalid> {
        let Some(lp) = &self.provider else {
            return given
                .map_or(Ok(None), |_| Err(invalid("rate", "needs the market's lp_account")));
        };
        Rate::of("an LP account", ("rate", given), lp.currency == self.currency).map(Some)
    }

    /// Gives the order its LP leg. If that would buy nothing, or either account cannot take part,
    /// the order goes on without it.
    fn accept(self, tx: &mut Tx, given: Option<Rate>) -> Outcome<Self> {
        let (mut order, rate) = (OrderRecord::load(tx, self.order)?, self.rate(given)?);
        let active = order.may_take_legs(tx)?;
        let priced = self.provider.as_ref().zip(rate).filter(|_| active);
        let delivery = priced.map(|lp| order.reserve_delivery(tx, lp, self.amount)).transpose()?;
        if !active || matches!(delivery, Some(None)) {
            tx.check_may_set_aside(self.id)?;
            order.go_on_without_lp(tx, MatchCancelReason::MatchFailed)?;
            return Ok(self.mark_cancel_due(tx));
        }
        let at = order.wait_clock(tx.now());
        let leg = order.add_leg(tx, LegSource::Lp(self.id), self.amount, at);
        (leg.delivery, leg.rate) = (delivery.flatten(), rate);
        order.mark_matched(tx);
        order.save(tx)?;
        Ok(self.set_status(tx, LpRequestStatus::Accepted))
    }

    fn set_status(self, tx: &mut Tx, status: LpRequestStatus) -> Self {
        let request = Self { status, ..self };
        tx.put(request.clone());
        request
    }

    pub(super) fn abandon(self, tx: &mut Tx) {
        self.set_status(tx, LpRequestStatus::Abandoned);
    }

    pub(super) fn mark_cancel_due(self, tx: &mut Tx) -> Self {
        tx.emit(MatchingEvent::LpCancelDue, self.id);
        self.set_status(tx, LpRequestStatus::CancelDue)
    }
}

impl OrderRecord {
    /// Takes the step after asking the LP. `reason` is the order's if that cancels it.
    pub(super) fn go_on_without_lp(
        mut self,
        tx: &mut Tx,
        reason: MatchCancelReason,
    ) -> Outcome<()> {
        run_attempt(tx, &mut self, Some(LpStanding::Refused), tx.now())?;
        if let OrderState::Ended { at, .. } = self.state {
            self.state = OrderState::Ended { at, reason };
        }
        self.save(tx).map(drop)
    }
}

reply! {
    /// A request to the LP, as it stands now.
    pub struct LpRequest {
        /// Its id, the same each time it is sent.
        pub id: LpRequestId,
        /// The order that it is for.
        pub order: MatchOrderId,
        /// The order's market.
        pub market: MarketId,
        /// Its status, which tells the host what to send.
        pub status: LpRequestStatus,
        /// The market's currency.
        pub currency: CurrencyCode,
        /// What the LP is asked to fill.
        pub amount: Money,
        /// The LP's own name for its reservation.
        pub reference: Option<Label>,
        /// The currency of the market's `lp_account`, which an acceptance gives its rate for.
        pub asset_currency: Option<CurrencyCode>,
        /// An acceptance from then on is too late.
        pub answer_by: Time,
        /// The order's `expires_at`.
        pub expires_at: Time,
        /// When it was made.
        pub created_at: Time,
        /// Whether the call changed nothing, because an earlier call had already decided the
        /// status.
        pub replayed: bool,
    }
}

impl LpRequest {
    fn of(request: LpRequestRecord, replayed: bool) -> Self {
        Self {
            id: request.id,
            order: request.order,
            market: request.market,
            status: request.status,
            currency: request.currency,
            amount: request.amount,
            reference: request.reference,
            asset_currency: request.provider.map(|lp| lp.currency),
            answer_by: request.answer_by.unwrap_or(request.expires_at),
            expires_at: request.expires_at,
            created_at: request.at,
            replayed,
        }
    }
}

replayable!(LpRequest.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

request! {
    /// Reports the LP's answer. If the order can no longer use an acceptance, the call still
    /// succeeds and the request becomes `cancel_due`. Repeating an answer changes nothing, and
    /// neither does a refusal after an acceptance.
    pub struct AnswerLp {
        /// The request.
        id: LpRequestId,
        /// Whether the LP has reserved the amount. Report nothing if the call timed out.
        accepted: bool,
    } optional {
        /// The LP's own name for its reservation.
        reference: Label,
        /// The price of one unit of the request's `asset_currency`, in the market's currency. An
        /// acceptance needs it when the two differ. What the leg buys is rounded down.
        rate: Amount,
    }
}

pub(crate) fn answer_lp(tx: &mut Tx, input: &AnswerLp) -> Outcome<LpRequest> {
    use LpRequestStatus::{Abandoned, Accepted, CancelDue, Cancelled, Refused, Unanswered};
    let rate = input.rate.map(|rate| Rate::new("rate", rate)).transpose()?;
    let before = LpRequestRecord::load(tx, input.id)?;
    let request = LpRequestRecord { reference: input.reference.clone(), ..before.clone() };
    let request = match (request.status, input.accepted) {
        (Accepted | CancelDue | Cancelled, _) | (Refused, false) => {
            return Ok(LpRequest::of(before, true));
        }
        (Abandoned | Refused, true) => {
            tx.check_may_set_aside(request.id)?;
            request.mark_cancel_due(tx)
        }
        (Abandoned, false) => request.set_status(tx, Refused),
        (Unanswered, true) => request.accept(tx, rate)?,
        (Unanswered, false) => {
            let order = OrderRecord::load(tx, request.order)?;
            order.go_on_without_lp(tx, MatchCancelReason::MatchFailed)?;
            request.set_status(tx, Refused)
        }
    };
    Ok(LpRequest::of(request, false))
}

request! {
    /// Reports that the LP has cancelled a reservation that was `cancel_due`. Asking again changes
    /// nothing.
    pub struct ConfirmLpCancel {
        /// The request.
        id: LpRequestId,
    }
}

pub(crate) fn confirm_lp_cancel(tx: &mut Tx, input: &ConfirmLpCancel) -> Outcome<LpRequest> {
    use LpRequestStatus::{Abandoned, Accepted, CancelDue, Cancelled, Refused, Unanswered};
    let request = LpRequestRecord::load(tx, input.id)?;
    match request.status {
        CancelDue => Ok(LpRequest::of(request.set_status(tx, Cancelled), false)),
        Cancelled => Ok(LpRequest::of(request, true)),
        Unanswered | Accepted | Refused | Abandoned => {
            Err(MatchingError::LpCancelNotDue { id: request.id }.into())
        }
    }
}

request! {
    /// One request to the LP, by its id.
    pub struct GetLpRequest {
        /// The request.
        id: LpRequestId,
    }
}

pub(crate) fn lp_request(tx: &mut Tx, input: &GetLpRequest) -> Outcome<LpRequest> {
    Ok(LpRequest::of(LpRequestRecord::load(tx, input.id)?, false))
}

request! {
    /// The requests to send to the LP, oldest first: those that are `unanswered` or `cancel_due`.
    /// Each stays listed until its answer is reported, whether the worker is on or off.
    pub struct ListLpRequests {
        /// The market.
        market: MarketId,
    } optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn lp_requests(tx: &mut Tx, input: &ListLpRequests) -> Outcome<Page<LpRequest>> {
    let limit = Limit::new(input.limit)?;
    let market = MarketRecord::load(tx, &input.market)?;
    let list = listing_prefix("lp", &market.id, None);
    let listed =
        tx.listed_in(&market_scope(&market.id), &list, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| Ok(LpRequest::of(tx.get(&id)?, false)))
}
