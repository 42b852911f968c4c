//! Replace-by-fee: when to sign a new candidate, and at what price.
//!
//! The book raises a fee by itself only if the fee is why the attempt has not landed. It also
//! replaces bytes whose refusal names a remedy.

use super::state::{IntentMachine, NextStage};
use crate::Time;
use crate::intents::model::{ChainFamily, Fees, IntentProblem, IntentStage, PoolStatus, Remedy};

pub(super) const MAX_CANDIDATES: usize = 32;
/// The book stops replacing by itself here, which leaves the remaining candidates to an operator.
const MAX_AUTOMATIC_CANDIDATES: usize = 24;
/// Up to here a remedy is tried at once. Later ones wait, since the earlier ones have not helped.
const MAX_PROMPT_CANDIDATES: usize = 8;

impl IntentMachine {
    pub(crate) fn fee_cap(&self) -> i64 {
        self.progress.max_fee.unwrap_or(self.network.max_fee())
    }

    /// The lowest fees at which every mempool accepts a replacement for the newest candidate. One
    /// that was refused for what it is lies in no mempool, and need not be outbid.
    pub(super) fn fee_floor(&self) -> Fees {
        let percent = if self.network.family == ChainFamily::Xrpl { 25 } else { 10 };
        let raised = |old: i64| old.saturating_add((old.saturating_mul(percent) / 100) + 1);
        let attempt = self.attempt();
        match (attempt.newest_fees(), attempt.remedy) {
            (None, _) => attempt.rival.map_or(Fees::default(), |rival| {
                Fees::new(raised(rival.max).min(self.fee_cap()), raised(rival.tip))
            }),
            (Some(old), None) => Fees::new(raised(old.max), raised(old.tip)),
            (Some(old), Some(Remedy::GasAbove(_))) => old,
            (Some(old), Some(Remedy::MinimumFees(least))) => {
                Fees::new(old.max.max(least.max).max(least.tip), old.tip.max(least.tip))
            }
            (Some(_), Some(Remedy::OtherType | Remedy::NoFee)) => Fees::default(),
        }
    }

    /// Asks for a signature at `offer`, kept between the floor and the cap, or rebroadcasts if a
    /// replacement would not help. `market` is the current price of inclusion.
    pub(crate) fn sign_or_rebroadcast(&mut self, market: Fees, offer: Fees) -> NextStage {
        if !self.should_sign(market) {
            return self
                .rebroadcast(IntentProblem::Overdue, "nothing shows that its fee is too low");
        }
        let (floor, cap) = (self.fee_floor(), self.fee_cap());
        if floor.max > cap {
            return NextStage::Now(IntentStage::Send);
        }
        let max = offer.max.max(floor.max).min(cap);
        let tip = if offer.legacy { max } else { offer.tip.max(floor.tip).min(max) };
        NextStage::Now(IntentStage::Sign(Fees { max, tip, ..offer }))
    }

    pub(super) fn is_overdue_since(&self, then: Time) -> bool {
        self.now.millis().saturating_sub(then.millis()) >= self.network.settings.replace_after_ms
    }

    /// Whether the newest candidate has gone unseen for `replace_after_ms`.
    pub(crate) fn is_overdue(&self) -> bool {
        self.is_overdue_since(self.attempt().priced_at)
    }

    /// Whether the fee cap and the limit on candidates allow another.
    pub(super) fn can_replace(&self) -> bool {
        let limit =
            if self.progress.replace_now { MAX_CANDIDATES } else { MAX_AUTOMATIC_CANDIDATES };
        self.fee_floor().max <= self.fee_cap() && self.attempt().candidates.len() < limit
    }

    pub(super) fn remedy_is_due(&self) -> bool {
        self.attempt().remedy.is_some() && self.attempt().candidates.len() < MAX_PROMPT_CANDIDATES
    }

    /// Whether to replace the newest candidate now, even if it is not its turn.
    pub(crate) fn replaces_at_once(&self) -> bool {
        (self.progress.replace_now || self.remedy_is_due()) && self.can_replace()
    }

    /// No candidate was found, and one may still land. Goes to the stage `reprice`, which learns
    /// whether a higher fee would help, if the family has one and a replacement is due and allowed.
    /// Otherwise rebroadcasts.
    pub(crate) fn replace_or_rebroadcast(&mut self, reprice: Option<IntentStage>) -> NextStage {
        let overdue = self.is_overdue();
        let reprice = reprice.filter(|_| !self.replacement_cannot_help());
        match reprice {
            Some(reprice) if self.replaces_at_once() || (overdue && self.can_replace()) => {
                NextStage::Now(reprice)
            }
            Some(_) if overdue => {
                self.rebroadcast(IntentProblem::FeeCapReached, "it cannot be replaced any more")
            }
            _ => self.rebroadcast(IntentProblem::Overdue, "no node shows it"),
        }
    }

    /// Sends the same bytes again. Sets `problem` if they are overdue, unless a more specific
    /// problem is already set.
    fn rebroadcast(&mut self, problem: IntentProblem, detail: &str) -> NextStage {
        let first_sent = self.attempt().candidates.first().and_then(|first| first.sent_at);
        // `priced_at` is the earlier one only if the clock was ahead at the first broadcast.
        let since = first_sent.map(|sent| sent.min(self.attempt().priced_at));
        let late = since.is_some_and(|since| self.is_overdue_since(since));
        // Being overdue tells an operator more than an earlier failed call does.
        let known = self.progress.problem.as_ref().map(|(known, _)| *known);
        if late && matches!(known, None | Some(IntentProblem::NodeFailed | IntentProblem::Overdue))
        {
            self.set_problem(problem, detail);
        }
        NextStage::Now(IntentStage::Send)
    }

    /// A node gives the wallet's `next` nonce. A candidate competes only once that is its own.
    pub(crate) fn see_next_nonce(&mut self, next: i64) {
        let attempt = &mut self.progress.attempt;
        attempt.out_of_turn = attempt.nonce != Some(next);
        if attempt.out_of_turn && matches!(attempt.pool_status, Some(PoolStatus::Competing { .. }))
        {
            attempt.pool_status = Some(PoolStatus::competing(self.now));
        }
    }

    /// Whether to ask for the market's price, given the nonce that a node has just shown.
    pub(crate) fn should_reprice(&self) -> bool {
        !self.attempt().out_of_turn || self.replacement_requested()
    }

    /// Only a height above every earlier one shows growth, since nodes lag by different amounts.
    pub(crate) fn see_final_height(&mut self, height: i64) {
        let attempt = &mut self.progress.attempt;
        if let Some(PoolStatus::Competing { passed_over, .. }) = &mut attempt.pool_status {
            *passed_over |= attempt.final_height.is_some_and(|highest| height > highest);
        }
        attempt.final_height = attempt.final_height.max(Some(height));
    }

    /// Whether an operator waits for a replacement or a cancellation to be signed.
    fn replacement_requested(&self) -> bool {
        let attempt = self.attempt();
        self.progress.replace_now || (self.cancelling() && !attempt.cancels(attempt.newest()))
    }

    /// Whether a replacement is pointless at any market price.
    pub(crate) fn replacement_cannot_help(&self) -> bool {
        matches!(self.attempt().pool_status, Some(PoolStatus::NotFee { .. }))
            && self.attempt().remedy.is_none()
            && !self.replacement_requested()
    }

    /// Whether to sign a candidate, given the current `market` fees.
    fn should_sign(&self, market: Fees) -> bool {
        let Some(offered) = self.attempt().newest_fees() else { return true };
        let outbid = market.max > offered.max || market.tip > offered.tip;
        let mends = |remedy| remedy != Remedy::NoFee || market.max == 0;
        self.replacement_requested()
            || self.attempt().remedy.is_some_and(mends)
            || match self.attempt().pool_status {
                Some(PoolStatus::NotFee { .. }) => false,
                Some(PoolStatus::Underpriced) => true,
                // A node's quote can be too low, so a candidate that blocks have long passed over
                // is replaced too, unless it already tips twice the quote.
                Some(PoolStatus::Competing { since, passed_over }) => {
                    outbid
                        || (passed_over
                            && self.is_overdue_since(since)
                            && offered.tip < 2 * market.tip)
                }
                None => outbid,
            }
    }
}
