//! No answer shows an expired thing as open, or its money as held.

use holdbook::ledger::{Hold, HoldStatus};
use holdbook::ticketing::{SeatHoldStatus, TicketOrderStatus};
use holdbook::{Reply, Time};

use super::Auditor;

impl Auditor {
    /// The call came at the time `now`, when the book had `since` commits.
    pub(super) fn check_not_expired(&self, reply: &Reply, now: i64, since: i64) {
        use Reply::*;
        let due = |deadline: Time| deadline.millis() <= now;
        let overdue = |it: &Hold| it.status == HoldStatus::Open && it.expires_at.is_some_and(due);
        let shown = match reply {
            GetAccount(it) => self.money.has_overdue_hold(&it.id, now, since),
            PlaceHold(it) | ExtendHold(it) | GetHold(it) => overdue(it),
            ListOpenHolds(page) => page.items.iter().any(overdue),
            HoldSeats(it) | GetSeatHold(it) => {
                it.status == SeatHoldStatus::Open && due(it.expires_at)
            }
            PlaceTicketOrder(it) | GetTicketOrder(it) => {
                it.status == TicketOrderStatus::PaymentPending && due(it.expires_at)
            }
            _ => false,
        };
        assert!(!shown, "an answer at {now} shows what has expired: {reply:?}");
    }
}
