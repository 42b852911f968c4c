//! Everything that happens in matching because time has passed.
//!
//! The end of a wait is not a deadline: it changes only what the next attempt may do.

use super::{
    LinkRecord, LinkState, LpRequestId, LpRequestRecord, MatchCancelReason, MatchLegStatus,
    MatchingEvent, OrderRecord, OrderState,
};
use crate::Time;
use crate::kernel::{Outcome, Tx};

/// A deadline, with the record that has it.
pub(super) enum MatchingDeadline<'a> {
    /// An unused link expires.
    Link(&'a LinkRecord),
    /// A worker's claim runs out before it finishes, so the order returns to `pending`.
    Claim(&'a OrderRecord),
    /// The LP has not answered in time, so the order goes on as if it had refused.
    Lp(&'a OrderRecord, LpRequestId),
    /// The order is still not matched at `expires_at`, and is cancelled.
    Match(&'a OrderRecord, MatchCancelReason),
    /// At `expires_at` the unpaid legs lapse. They keep what they reserve.
    Payment(&'a OrderRecord),
    /// The grace period is over, and the lapsed legs are released.
    Grace(&'a OrderRecord),
}

impl OrderRecord {
    /// When the order is next due, and for what.
    pub(super) fn deadline(&self) -> Option<(Time, MatchingDeadline<'_>)> {
        let has = |status| self.legs.iter().any(|leg| leg.status == status);
        Some(match self.state {
            OrderState::Claimed { until, .. } if until < self.expires_at => {
                (until, MatchingDeadline::Claim(self))
            }
            OrderState::Pending { .. } | OrderState::Claimed { .. } => {
                (self.expires_at, MatchingDeadline::Match(self, MatchCancelReason::Expired))
            }
            OrderState::AwaitingLp(request) => match self.lp_until {
                Some(until) if until < self.expires_at => {
                    (until, MatchingDeadline::Lp(self, request))
                }
                _ => (self.expires_at, MatchingDeadline::Match(self, MatchCancelReason::LpSilent)),
            },
            OrderState::Matched if has(MatchLegStatus::Unpaid) => {
                (self.expires_at, MatchingDeadline::Payment(self))
            }
            OrderState::Matched if has(MatchLegStatus::Lapsed) => {
                (self.grace_until, MatchingDeadline::Grace(self))
            }
            OrderState::Matched | OrderState::Ended { .. } => return None,
        })
    }
}

impl MatchingDeadline<'_> {
    /// Applies the deadline. It moves no money, so a frozen account or a lack of funds
    /// cannot make it fail.
    pub(super) fn apply(self, tx: &mut Tx) -> Outcome<()> {
        match self {
            Self::Link(link) => {
                let mut link = link.clone();
                link.state = LinkState::Expired;
                tx.emit(MatchingEvent::LinkExpired, link.id);
                tx.put(link);
            }
            Self::Claim(order) => {
                let state = OrderState::Pending { due: tx.now() };
                OrderRecord { state, ..order.clone() }.save(tx)?;
            }
            Self::Lp(order, request) => {
                LpRequestRecord::load(tx, request)?.abandon(tx);
                order.clone().go_on_without_lp(tx, MatchCancelReason::LpSilent)?;
            }
            Self::Match(order, reason) => {
                let mut order = order.clone();
                order.cancel(tx, reason)?;
                order.save(tx)?;
            }
            Self::Payment(order) => {
                let mut order = order.clone();
                let legs = order.legs.iter_mut();
                for leg in legs.filter(|leg| leg.status == MatchLegStatus::Unpaid) {
                    leg.status = MatchLegStatus::Lapsed;
                    tx.emit(MatchingEvent::LegLapsed, order.id);
                }
                order.count_lapse(tx)?;
                order.save(tx)?;
            }
            Self::Grace(order) => {
                let mut order = order.clone();
                order.release_legs(tx, |leg| leg.status == MatchLegStatus::Lapsed)?;
                order.end_if_settled(tx);
                order.save(tx)?;
            }
        }
        Ok(())
    }
}
