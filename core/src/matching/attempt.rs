//! The steps of one attempt to fill an order. The book and `decide_attempt` both run them.

use super::rate::is_within_fraction;
use super::{LpStanding, MatchAttempt, MatchAttemptOutcome, MatchSkipReason, TakenLeg};
use crate::ledger::{AccountId, CurrencyCode};
use crate::value::ArithmeticError;
use crate::{Label, Money, Time};

/// What an offer has available for new legs.
#[derive(Clone)]
pub(super) struct Supply {
    pub id: Label,
    pub seller: Label,
    /// The account that holds its escrow.
    pub account: Option<AccountId>,
    /// The currency of its escrow.
    pub currency: Option<CurrencyCode>,
    pub available: Money,
    pub min_leg: Money,
}

/// The part of an order that is still unfilled.
pub(super) struct Demand {
    pub buyer: Label,
    pub account: Option<AccountId>,
    /// The currency of the buyer's account.
    pub currency: Option<CurrencyCode>,
    pub remainder: Money,
    /// How many peer legs it has.
    pub legs: i64,
}

/// The legs that an order can take, and why it can take no more of the offers that are left.
#[derive(Clone, Default)]
pub(super) struct Allocation {
    pub take: Vec<TakenLeg>,
    pub skipped: Option<MatchSkipReason>,
}

impl Demand {
    /// Takes legs out of `offers`, oldest first.
    fn take_legs(
        &self,
        offers: &mut [Supply],
        max_legs: i64,
    ) -> Result<Allocation, ArithmeticError> {
        let (mut remainder, mut take, mut skipped) = (self.remainder, Vec::new(), None);
        for offer in offers {
            let amount = std::cmp::min_by_key(remainder, offer.available, |money| money.minor());
            let own = offer.seller == self.buyer
                || (offer.account.is_some() && offer.account == self.account);
            if own || amount.minor() < offer.min_leg.minor().max(1) {
                continue;
            }
            if offer.currency.is_some() && offer.currency != self.currency {
                skipped = Some(MatchSkipReason::NoAccount);
                continue;
            }
            if self.legs + take.len() as i64 >= max_legs {
                skipped = Some(MatchSkipReason::MaxLegs);
                break;
            }
            offer.available = offer.available.checked_sub(amount)?;
            remainder = remainder.checked_sub(amount)?;
            take.push(TakenLeg { offer: offer.id.clone(), amount });
            if remainder.is_zero() {
                skipped = None;
                break;
            }
        }
        Ok(Allocation { take, skipped })
    }
}

/// An order at the moment of an attempt, with its market's settings.
pub(super) struct AttemptContext {
    pub amount: Money,
    pub demand: Demand,
    pub now: Time,
    pub wait_until: Option<Time>,
    pub lp_request: Option<LpStanding>,
    pub failures: i64,
    pub lp_enabled: bool,
    pub partner_enabled: bool,
    pub max_legs: i64,
    pub max_failures: i64,
    pub dust_rate: Money,
    pub dust_floor: Money,
}

impl AttemptContext {
    fn waiting(&self) -> bool {
        self.wait_until.is_some_and(|end| self.now < end)
    }

    /// Whether the attempt may change the peer legs. After the wait, a request to the LP fixes the
    /// remainder, so they stay as they are.
    pub(super) fn may_change_peer_legs(&self) -> bool {
        self.waiting() || self.lp_request.is_none()
    }

    /// The legs that the order can take after the `older` orders have taken what they can use. Each
    /// older order can only reduce the supply, so this stops reading them once nothing is left for
    /// this order.
    pub(super) fn allocate<E: From<ArithmeticError>>(
        &self,
        mut offers: Vec<Supply>,
        mut older: impl Iterator<Item = Result<Demand, E>>,
    ) -> Result<Allocation, E> {
        if !self.may_change_peer_legs() {
            return Ok(Allocation::default());
        }
        let mut own = self.demand.take_legs(&mut offers.clone(), self.max_legs)?;
        while !own.take.is_empty()
            && let Some(order) = older.next()
        {
            if !order?.take_legs(&mut offers, self.max_legs)?.take.is_empty() {
                own = self.demand.take_legs(&mut offers.clone(), self.max_legs)?;
            }
        }
        Ok(own)
    }

    fn remainder_after(&self, take: &[TakenLeg]) -> Result<Money, ArithmeticError> {
        take.iter().map(|leg| leg.amount).try_fold(self.demand.remainder, Money::checked_sub)
    }

    /// Whether newer offers could change the allocation.
    pub(super) fn is_open_ended(&self, allocation: &Allocation) -> Result<bool, ArithmeticError> {
        Ok(!self.remainder_after(&allocation.take)?.is_zero()
            && allocation.skipped != Some(MatchSkipReason::MaxLegs))
    }

    /// Decides the attempt's outcome, given the legs from [`AttemptContext::allocate`].
    pub(super) fn decide(
        &self,
        Allocation { take, skipped }: Allocation,
    ) -> Result<MatchAttempt, ArithmeticError> {
        use MatchAttemptOutcome::{AskLp, Cancel, Matched, Retry, Wait};
        let (zero, remainder) = (Money::zero(self.amount.scale()), self.remainder_after(&take)?);
        let has_legs = remainder != self.amount;
        let reserved = self.lp_request == Some(LpStanding::Reserved);
        let plan = MatchAttempt {
            outcome: Matched,
            amount: self.amount,
            give_back: false,
            take,
            partner_leg: None,
            remainder,
            cancel_lp: false,
            failures: self.failures,
            skipped,
        };
        let without_peers = |plan| MatchAttempt {
            give_back: self.demand.legs > 0,
            take: Vec::new(),
            remainder: self.amount,
            ..plan
        };

        let may_round = has_legs && self.may_change_peer_legs();
        if remainder.is_zero()
            || (may_round && is_within_fraction(remainder, self.amount, self.dust_rate))
        {
            let amount = self.amount.checked_sub(remainder)?;
            return Ok(MatchAttempt { amount, remainder: zero, cancel_lp: reserved, ..plan });
        }
        if self.waiting() {
            return Ok(MatchAttempt { outcome: Wait, cancel_lp: reserved, ..plan });
        }
        let too_small = may_round && remainder.minor() <= self.dust_floor.minor();
        let plan = if too_small { without_peers(plan) } else { plan };
        if reserved || (self.lp_enabled && self.lp_request.is_none()) {
            return Ok(MatchAttempt { outcome: AskLp, ..plan });
        }
        if self.partner_enabled {
            return Ok(MatchAttempt { partner_leg: Some(plan.remainder), remainder: zero, ..plan });
        }
        let failures = self.failures + 1;
        if self.wait_until.is_some() && failures < self.max_failures {
            return Ok(MatchAttempt { outcome: Retry, failures, ..plan });
        }
        Ok(MatchAttempt { outcome: Cancel, failures, ..without_peers(plan) })
    }
}
