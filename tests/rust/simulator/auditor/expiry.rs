//! No answer shows an expired thing as open, or its money as held.

use holdbook::driver::engine::Write;
use holdbook::ledger::{Hold, HoldStatus};
use holdbook::ticketing::{SeatHoldStatus, TicketOrderStatus};
use holdbook::{Reply, Time};

use super::Auditor;

impl Auditor {
    /// When the next hold falls due, of the accounts that a commit has written.
    pub fn next_hold_due(&self, write: &Write) -> Option<i64> {
        let accounts = write.updates.iter().filter(|record| record.kind == "account");
        let accounts = accounts.filter_map(|record| self.money.accounts.get(&record.id[2..]));
        let deadlines = accounts.flat_map(|account| account.deadlines.values());
        deadlines.map(|(at, _)| *at).filter(|at| *at > write.log.at.millis()).min()
    }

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
