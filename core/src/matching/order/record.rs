//! Orders as they are stored, and the transitions that several operations share.

use serde::{Deserialize, Serialize};

use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Redaction, Scope, Tx};
use crate::ledger::{AccountId, CurrencyCode, account_scope, keep_open_listing};
use crate::matching::attempt::Demand;
use crate::matching::deadline::MatchingDeadline;
use crate::matching::{
    LegRecord, LegReview, LegSource, LpRequestId, LpRequestRecord, MarketId, MatchClaimId,
    MatchLegStatus, MatchLinkId, MatchSkipReason, MatchingError, MatchingEvent, Provider,
    WaitReason, audit, listing_prefix, market_scope,
};
use crate::value::ArithmeticError;
use crate::wire::{id, string_enum};
use crate::{Key, Label, Money, Time};

id! {
    /// Names an order.
    MatchOrderId
}

string_enum! {
    /// The status of an order.
    pub enum MatchOrderStatus {
        /// It waits for its next attempt. Only an order that was given a wait can have this status.
        Pending,
        /// A worker has claimed it.
        Matching,
        /// A request to the LP reserves its remainder, and has no answer yet.
        AwaitingLp,
        /// Its legs cover its whole amount, and some are still open.
        Matched,
        /// Every leg is confirmed.
        Completed,
        /// It has ended with only some of its legs confirmed.
        PartlyCompleted,
        /// It has ended with no leg confirmed.
        Cancelled,
    }
}

string_enum! {
    /// Why an order was cancelled.
    pub enum MatchCancelReason {
        /// The buyer cancelled it.
        Buyer,
        /// Its last attempt failed.
        MatchFailed,
        /// The LP did not answer in time, and nothing else could fill the order.
        LpSilent,
        /// No worker had finished matching it by `expires_at`.
        Expired,
        /// It was matched, and every leg was released.
        Unpaid,
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::matching) enum OrderState {
    /// It waits for the attempt that is `due`.
    Pending { due: Time },
    /// A worker claimed it at `at`, and has it until `until`.
    Claimed { claim: MatchClaimId, at: Time, until: Time },
    /// The LP has not answered the request for its remainder.
    AwaitingLp(LpRequestId),
    /// Its legs cover its amount, and are being paid.
    Matched,
    /// It was completed or cancelled. `reason` applies only while no leg is confirmed.
    Ended { at: Time, reason: MatchCancelReason },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::matching) struct OrderRecord {
    pub id: MatchOrderId,
    pub key: Key,
    pub market: MarketId,
    pub buyer: Label,
    pub account: Option<AccountId>,
    pub account_currency: Option<CurrencyCode>,
    /// Whether the ledger counts this order among the records that keep `account` from closing.
    pub keeps_account: bool,
    pub link: Option<MatchLinkId>,
    pub allow_partner: Option<bool>,
    pub currency: CurrencyCode,
    pub requested: Money,
    pub amount: Money,
    pub state: OrderState,
    pub legs: Vec<LegRecord>,
    /// The number of its latest leg. Numbers are not reused, so this can exceed `legs.len()`.
    #[serde(rename = "numbered")]
    pub last_leg_number: i64,
    pub failures: i64,
    /// The claim that ran the latest attempt, so that finishing it again is a replay.
    #[serde(rename = "finished")]
    pub finished_claim: Option<MatchClaimId>,
    /// When the LP's time to answer the latest request ends. A request from format 1 has no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lp_until: Option<Time>,
    /// The partner's account at the time of that request, whose funds the LP's timeout may hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standby: Option<AccountId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<MatchSkipReason>,
    /// Whether it has been counted among its buyer's lapses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lapsed: bool,
    pub wait_reason: WaitReason,
    pub wait_until: Option<Time>,
    pub expires_at: Time,
    pub grace_until: Time,
    pub matched_at: Option<Time>,
    pub version: i64,
    /// Its market's position when it was placed, which ranks it among the market's orders.
    pub position: i64,
    pub at: Time,
}

impl Record for OrderRecord {
    const KIND: &'static str = "match_order";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        !self.has_ended() || self.legs.iter().any(LegRecord::is_open)
    }

    fn indexed(&self) -> Indexed {
        let list = |name, party| listing_prefix(name, &self.market, party);
        let mut lists = vec![list("orders", None), list("orders", Some(&self.buyer))];
        match self.state {
            OrderState::Pending { due } => {
                lists.extend([list("demand", None), list("due", None) + &due.sortable()]);
            }
            OrderState::Claimed { .. } => lists.push(list("demand", None)),
            OrderState::AwaitingLp(_) | OrderState::Matched | OrderState::Ended { .. } => {}
        }
        let own = lists.into_iter().map(|list| format!("{list}{:016}", self.position));
        let account = self.account.iter().filter(|_| self.keeps_account);
        let account = account.map(|account| keep_open_listing(account, self.id));
        let legs = self.legs.iter().flat_map(|leg| leg.listings(self));
        let listings = own.chain(account).chain(legs).collect();
        Indexed { deadline: self.deadline().map(|(time, _)| time), listings }
    }

    fn scope(&self) -> Option<Scope> {
        Some(market_scope(&self.market))
    }

    /// The buyer's account and the partner's are among them for the LP's timeout, whose result
    /// depends on them. Otherwise only closing the buyer's depends on the order, and that reads it.
    fn affected_by_deadline(&self) -> Vec<Scope> {
        let times_out = matches!(self.deadline(), Some((_, MatchingDeadline::Lp(..))));
        let parties = self.account.iter().chain(&self.standby).filter(|_| times_out);
        let parties = parties.map(|account| account_scope(account));
        self.legs.iter().filter_map(LegRecord::funds_scope).chain(parties).collect()
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        self.deadline().map_or(Ok(()), |(_, deadline)| deadline.apply(tx))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::order(tx, self, findings)
    }

    fn redacted(&self, _: &Redaction) -> Option<Self> {
        let (mut order, mut changed) = (self.clone(), false);
        for review in order.legs.iter_mut().filter_map(|leg| leg.review.as_mut()) {
            let bare = LegReview { complaint: None, actor: None, reason: None, ..*review };
            changed |= std::mem::replace(review, bare) != *review;
        }
        changed.then_some(order)
    }
}

impl OrderRecord {
    pub(in crate::matching) fn load(tx: &mut Tx, id: MatchOrderId) -> Outcome<Self> {
        let unknown = || MatchingError::MatchOrderNotFound { id }.into();
        tx.find(&RecordId::keyed(id))?.ok_or_else(unknown)
    }

    /// Stores the next version. The buyer's account stays open while escrow may yet be paid to it.
    pub(in crate::matching) fn save(mut self, tx: &mut Tx) -> Outcome<Self> {
        let keeps_account = self.account.is_some() && !self.has_ended();
        if let Some(account) = &self.account
            && keeps_account != self.keeps_account
        {
            tx.keep_open(account, keeps_account)?;
        }
        self.keeps_account = keeps_account;
        self.version += 1;
        tx.put(self.clone());
        Ok(self)
    }

    pub(in crate::matching) fn has_ended(&self) -> bool {
        matches!(self.state, OrderState::Ended { .. })
    }

    /// The time by which its wait is judged. A wait that an attempt has seen end stays ended, even if
    /// the clock goes back.
    pub(in crate::matching) fn wait_clock(&self, now: Time) -> Time {
        let ended = self.failures > 0 || matches!(self.state, OrderState::AwaitingLp(_));
        self.wait_until.filter(|_| ended).map_or(now, |end| end.max(now))
    }

    pub(in crate::matching) fn status(&self) -> MatchOrderStatus {
        let confirmed = self.legs.iter().filter(|leg| leg.status == MatchLegStatus::Confirmed);
        match (self.state, confirmed.count()) {
            (OrderState::Pending { .. }, _) => MatchOrderStatus::Pending,
            (OrderState::Claimed { .. }, _) => MatchOrderStatus::Matching,
            (OrderState::AwaitingLp(_), _) => MatchOrderStatus::AwaitingLp,
            (OrderState::Matched, _) => MatchOrderStatus::Matched,
            (OrderState::Ended { .. }, 0) => MatchOrderStatus::Cancelled,
            (OrderState::Ended { .. }, all) if all == self.legs.len() => {
                MatchOrderStatus::Completed
            }
            (OrderState::Ended { .. }, _) => MatchOrderStatus::PartlyCompleted,
        }
    }

    pub(in crate::matching) fn remainder(&self) -> Result<Money, ArithmeticError> {
        self.legs.iter().map(|leg| leg.amount).try_fold(self.amount, Money::checked_sub)
    }

    /// What it still needs. Only for an unmatched order, whose legs are all peer legs.
    pub(in crate::matching) fn demand(&self) -> Result<Demand, ArithmeticError> {
        Ok(Demand {
            buyer: self.buyer.clone(),
            account: self.account.clone(),
            currency: self.account_currency.clone(),
            remainder: self.remainder()?,
            legs: self.legs.len() as i64,
        })
    }

    /// False while the buyer's account is frozen or otherwise unusable, because such an account can
    /// start nothing new. False too if it has been given a maximum, which a leg could pass.
    pub(in crate::matching) fn may_take_legs(&self, tx: &mut Tx) -> Outcome<bool> {
        let account = self.account.as_ref().map(|account| tx.account(account)).transpose()?;
        account.map_or(Ok(true), |it| Ok(it.ceiling.is_none() && tx.may_receive(&it)?))
    }

    pub(in crate::matching) fn can_receive(&self, provider: &Provider) -> bool {
        self.account_currency.as_ref() == Some(&provider.currency)
            && self.account.as_ref() != Some(&provider.account)
    }

    pub(in crate::matching) fn add_leg(
        &mut self,
        tx: &mut Tx,
        source: LegSource,
        amount: Money,
        at: Time,
    ) -> &mut LegRecord {
        self.last_leg_number += 1;
        self.legs.push(LegRecord {
            number: self.last_leg_number,
            source,
            amount,
            status: MatchLegStatus::Reserved,
            at,
            paid_at: None,
            review: None,
            transaction: None,
            delivery: None,
            rate: None,
        });
        tx.emit(MatchingEvent::LegTaken, self.id);
        let last = self.legs.len() - 1;
        &mut self.legs[last]
    }

    pub(in crate::matching) fn mark_matched(&mut self, tx: &mut Tx) {
        (self.state, self.matched_at) = (OrderState::Matched, Some(tx.now()));
        self.legs.iter_mut().for_each(|leg| leg.status = MatchLegStatus::Unpaid);
        tx.emit(MatchingEvent::OrderMatched, self.id);
    }

    pub(in crate::matching) fn release_legs(
        &mut self,
        tx: &mut Tx,
        which: fn(&LegRecord) -> bool,
    ) -> Outcome<()> {
        let legs = self.legs.iter_mut().filter(|leg| which(leg));
        tx.each(legs, |tx, leg| leg.release(tx, self.id)).map(drop)
    }

    /// Ends the order: releases every open leg, and abandons any unanswered request to the LP.
    pub(in crate::matching) fn cancel(
        &mut self,
        tx: &mut Tx,
        reason: MatchCancelReason,
    ) -> Outcome<()> {
        if let OrderState::AwaitingLp(request) = self.state {
            LpRequestRecord::load(tx, request)?.abandon(tx);
        }
        self.release_legs(tx, LegRecord::is_open)?;
        self.state = OrderState::Ended { at: tx.now(), reason };
        self.emit_end_event(tx);
        Ok(())
    }

    /// Ends a matched order whose last open leg has ended.
    pub(in crate::matching) fn end_if_settled(&mut self, tx: &mut Tx) {
        if self.state == OrderState::Matched && !self.legs.iter().any(LegRecord::reserves) {
            self.state = OrderState::Ended { at: tx.now(), reason: MatchCancelReason::Unpaid };
            self.emit_end_event(tx);
        }
    }

    /// Emits the event for the order's final status. It does nothing if the order has not ended.
    pub(in crate::matching) fn emit_end_event(&self, tx: &mut Tx) {
        use MatchOrderStatus as Status;
        let event = match self.status() {
            Status::Pending | Status::Matching | Status::AwaitingLp | Status::Matched => return,
            Status::Completed => MatchingEvent::OrderCompleted,
            Status::PartlyCompleted => MatchingEvent::OrderPartlyCompleted,
            Status::Cancelled => MatchingEvent::OrderCancelled,
        };
        tx.emit(event, self.id);
    }
}
