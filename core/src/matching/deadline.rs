//! Everything that happens in matching because time has passed.
//!
//! The end of a wait is not among them: it changes only what the next attempt may do.

use super::{
    LinkRecord, LinkState, MatchCancelReason, MatchLegStatus, MatchingEvent, OrderRecord,
    OrderState,
};
use crate::book::tx::{Outcome, Tx};
use crate::{Duration, Time};

/// A deadline, with the record that has it.
pub(super) enum Deadline {
    /// An unused link expires.
    Link(LinkRecord),
    /// A worker has not finished, so the order returns to `pending`.
    Claim(OrderRecord),
    /// The order is still not matched at `expires_at`, and is cancelled.
    Match(OrderRecord, MatchCancelReason),
    /// At `expires_at` the unpaid legs lapse. They keep what they reserve.
    Payment(OrderRecord),
    /// The grace period is over, and the lapsed legs are released.
    Grace(OrderRecord),
}

/// The last moment of the year 9999, past which a time could not be read back.
const LAST: i64 = 253_402_300_799_999;

pub(super) fn later(time: Time, seconds: i64) -> Time {
    time.plus(Duration::from_millis(seconds * 1000)).min(Time::from_millis(LAST))
}

impl OrderRecord {
    /// When the order is next due, and how to make that deadline.
    pub(super) fn deadline(&self) -> Option<(Time, fn(Self) -> Deadline)> {
        let has = |status| self.legs.iter().any(|leg| leg.status == status);
        Some(match self.state {
            OrderState::Claimed { until, .. } if until < self.expires_at => {
                (until, Deadline::Claim)
            }
            OrderState::Pending { .. } | OrderState::Claimed { .. } => {
                (self.expires_at, |order| Deadline::Match(order, MatchCancelReason::Expired))
            }
            OrderState::AwaitingLp(_) => {
                (self.expires_at, |order| Deadline::Match(order, MatchCancelReason::LpSilent))
            }
            OrderState::Matched if has(MatchLegStatus::Unpaid) => {
                (self.expires_at, Deadline::Payment)
            }
            OrderState::Matched if has(MatchLegStatus::Lapsed) => {
                (self.grace_until, Deadline::Grace)
            }
            OrderState::Matched | OrderState::Ended { .. } => return None,
        })
    }
}

impl Deadline {
    /// It only lets things go, which no frozen account or lack of funds can refuse.
    pub(super) fn pass(self, tx: &mut Tx) -> Outcome<()> {
        let order = match self {
            Self::Link(mut link) => {
                link.state = LinkState::Expired;
                tx.emit(MatchingEvent::LinkExpired, link.id);
                tx.put(link);
                return Ok(());
            }
            Self::Claim(mut order) => {
                order.state = OrderState::Pending { due: tx.now() };
                order
            }
            Self::Match(mut order, reason) => {
                order.cancel(tx, reason)?;
                order
            }
            Self::Payment(mut order) => {
                for leg in order.legs.iter_mut().filter(|leg| leg.status == MatchLegStatus::Unpaid)
                {
                    leg.status = MatchLegStatus::Lapsed;
                    tx.emit(MatchingEvent::LegLapsed, order.id);
                }
                order
            }
            Self::Grace(mut order) => {
                order.release_legs(tx, |leg| leg.status == MatchLegStatus::Lapsed)?;
                order.end_if_settled(tx);
                order
            }
        };
        order.save(tx).map(drop)
    }
}
