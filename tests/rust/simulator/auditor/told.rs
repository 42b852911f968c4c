//! Nothing that was told is missing from the database, and nothing that was stored before a call
//! is missing from its answer.
//!
//! Calls share commits, so the stored record may already be further on than the reply.

use std::collections::HashMap;

use holdbook::Reply;
use holdbook::chain::IntentStatus;
use holdbook::ledger::{Account, Hold, HoldStatus, Transaction, TransactionStatus};
use holdbook::matching::{MatchLegStatus, MatchOrder};
use holdbook::ticketing::{SeatHoldStatus, TicketOrderStatus};
use uuid::Uuid;

use super::Auditor;
use super::money::HoldState;
use crate::database::Tables;
use crate::gist::gist;
use crate::host::Answer;
use crate::post::{Call, Promise};
use crate::tally::Tally;

/// When a call was made, and of what kind of handle.
#[derive(Clone, Copy)]
pub struct Asked {
    /// How many commits the book had.
    pub since: usize,
    pub read_only: bool,
    /// A time by which the answer must take deadlines to have come, if the clocks allow one.
    pub settled_until: Option<i64>,
}

#[track_caller]
fn stored<T>(records: &HashMap<Uuid, T>, id: impl Into<Uuid>) -> &T {
    let id = id.into();
    records.get(&id).unwrap_or_else(|| panic!("{id} was told, and is not stored"))
}

fn word(status: impl serde::Serialize) -> String {
    serde_json::to_value(status).unwrap().as_str().unwrap().into()
}

impl Auditor {
    pub fn sent(&mut self, call: &Call) {
        call.key.inspect(|key| self.keys.sent(*key));
        if let Promise::Batch(calls) = &call.promise {
            calls.iter().for_each(|call| self.sent(call));
        }
    }

    /// The call's host lost a connection, and may have had to look for its commit in the log.
    pub fn troubled(&mut self, call: &Call) {
        call.key.inspect(|(key, _)| self.keys.troubled(*key));
        if let Promise::Batch(calls) = &call.promise {
            calls.iter().for_each(|call| self.troubled(call));
        }
    }

    /// The call got no answer.
    pub fn doubt(&mut self, call: &Call) {
        call.key.inspect(|(key, _)| self.keys.doubt(*key));
        if let Promise::Batch(calls) = &call.promise {
            calls.iter().for_each(|call| self.doubt(call));
        }
    }

    /// The caller's transaction has taken the call back.
    pub fn rolled_back(&mut self, call: &Call, answered: bool, book: &Tables) {
        call.key.inspect(|(key, _)| self.keys.rolled_back(*key, answered, book));
        if let Promise::Batch(calls) = &call.promise {
            calls.iter().for_each(|call| self.rolled_back(call, answered, book));
        }
    }

    pub fn check_told(
        &mut self,
        call: &Call,
        answer: &Answer,
        (book, asked): (&Tables, Asked),
        tally: &mut Tally,
    ) {
        if let (Promise::Batch(calls), Ok(Reply::Batch(results))) = (&call.promise, answer) {
            for (call, answer) in calls.iter().zip(&results.0) {
                self.check_told(call, answer, (book, asked), tally);
            }
            return;
        }
        if let (Promise::Batch(calls), Err(error)) = (&call.promise, answer) {
            let keys = calls.iter().filter_map(|call| call.key);
            keys.for_each(|key| self.keys.check(key, Err(error), book, tally));
        }
        let gist = answer.as_ref().map(|reply| gist(reply, tally));
        call.key.inspect(|key| self.keys.check(*key, gist.as_ref().map_err(|it| *it), book, tally));
        let reply = match answer {
            Ok(reply) => reply,
            Err(error) => {
                tally.see("errors", error.code());
                let verdict = error.status() != 503 && error.code() != "read_only";
                assert!(error.status() != 500, "{error}: {call:?}");
                // The keys' check has seen that another request was sent with this key.
                let stolen = call.key.is_some() && error.code() == "key_reused";
                let fact = matches!(call.promise, Promise::Fact) && !stolen && !self.forgetful;
                assert!(!(verdict && fact), "what has happened was refused: {error}: {call:?}");
                return;
            }
        };
        if let (Promise::Moves(source, destination, minor), Reply::Transfer(made)) =
            (&call.promise, reply)
        {
            let entries = made.entries.iter().map(|entry| (&entry.account, entry.amount.minor()));
            assert!(
                entries.eq([(source, -minor), (destination, *minor)]),
                "{call:?} made {made:?}"
            );
        }
        match (&call.promise, reply) {
            (Promise::EventsAfter(after), Reply::ListEvents(page)) => {
                self.events.check_page(*after, &page.items);
                self.events.check_uids(&page.items);
                if page.next.is_none() && !asked.read_only {
                    let last = page.items.last().map_or(*after, |event| event.position);
                    self.events.check_end(last, book, asked.since);
                }
            }
            (Promise::Logged(text, stays), Reply::Redact(it)) if it.accounts > 0 => {
                let logged = book.log.values().any(|commit| commit.row.records.contains(text));
                assert_eq!(logged, *stays, "a redaction was wrong about the {text}");
            }
            (Promise::ReportUntil(until), _)
                if self.money.was_closed(*until, asked.since as i64) =>
            {
                let report = format!("{reply:?}");
                let first = self.closed_reports.entry(format!("{:?}", call.command));
                assert_eq!(*first.or_insert(report.clone()), report, "a closed period has changed");
            }
            (_, Reply::ListUnacknowledged(events)) => self.events.check_uids(events),
            _ => {}
        }
        asked.settled_until.inspect(|now| self.check_not_expired(reply, *now, asked.since as i64));
        self.check_reply(reply, book, asked.since as i64);
    }

    fn check_reply(&self, reply: &Reply, book: &Tables, since: i64) {
        use Reply::*;
        match reply {
            Atomic(it) => it.results.iter().for_each(|reply| self.check_reply(reply, book, since)),
            GetAccount(it) | OpenAccount(it) | ConfigureAccount(it) | FreezeAccount(it)
            | CloseAccount(it) => {
                self.check_account(it, since);
            }
            Transfer(it)
            | Post(it)
            | Refund(it)
            | Force(it)
            | Capture(it)
            | CapturePart(it)
            | SendToPeer(it)
            | ResolveParked(it)
            | GetTransaction(it)
            | GetTransactionByKey(it) => {
                self.check_transaction(it, since);
            }
            Receive(it) => self.check_transaction(&it.transaction, since),
            PlaceHold(it) | AdjustHold(it) | Release(it) | ExtendHold(it) | GetHold(it) => {
                self.check_hold(it, since)
            }
            PlaceMatchOrder(it) | CancelMatchOrder(it) | GetMatchOrder(it) | FinishAttempt(it)
            | MarkLegPaid(it) | ConfirmLeg(it) | DisputeLeg(it) | ResolveLeg(it) => {
                self.check_order(it, since);
            }
            PlaceOffer(it) | WithdrawOffer(it) | GetMatchOffer(it) => {
                let stored = stored(&self.offers.offers, it.id);
                let same =
                    [stored.reserved.0, stored.sold.0] == [it.reserved.minor(), it.sold.minor()];
                assert!(same || stored.since > since, "{it:?} is stale or not stored");
            }
            HoldSeats(it) | ReleaseSeats(it) | GetSeatHold(it) => {
                let stored = stored(&self.seats.claims, it.id);
                let open = stored.status == "open";
                assert!(!open || it.status == SeatHoldStatus::Open, "{it:?} is stored as open");
                assert!(
                    stored.since > since || stored.status == word(it.status),
                    "{it:?} is stale"
                );
                stored.check_seats(it.seats.iter().map(|it| [&*it.block, &it.row, &it.number]));
            }
            PlaceTicketOrder(it) | CancelTicketOrder(it) | GetTicketOrder(it) => {
                let stored = stored(&self.seats.claims, it.id);
                let paid = stored.status == "paid";
                assert!(paid || it.status != TicketOrderStatus::Paid, "{it:?} is stored as unpaid");
                assert!(
                    stored.since > since || stored.status == word(it.status),
                    "{it:?} is stale"
                );
                stored.check_seats(it.tickets.iter().map(|it| [&*it.block, &it.row, &it.number]));
            }
            RecordTicketPayment(it) | ResolveTicketPayment(it) | GetTicketPayment(it) => {
                let finished = matches!(&*word(it.status), "refunded" | "resolved");
                assert_eq!(finished, it.resolved_at.is_some(), "{it:?} has the wrong status");
            }
            SendOnChain(it) | GetIntent(it) | ReportChainStep(it) | ResolveIntent(it) => {
                let stored = self.intents.get(it.id.into());
                let paid = stored.status() == "confirmed";
                assert!(paid || it.status != IntentStatus::Confirmed, "{it:?} is stored as unpaid");
                assert!(
                    stored.since > since || stored.status() == word(it.status),
                    "{it:?} is stale"
                );
            }
            Redact(it) => {
                let secret = format!("secret of {}.", it.owner);
                let kept = book.log.values().any(|commit| commit.row.records.contains(&secret));
                assert!(!kept || it.accounts == 0, "the log still has the {secret}");
            }
            _ => {}
        }
    }

    fn check_account(&self, told: &Account, since: i64) {
        let stored = &self.money.accounts[&*told.id];
        assert!(
            stored.since > since || stored.reserved == told.held.minor(),
            "{told:?} holds otherwise"
        );
        let history = &stored.history;
        let before = history.partition_point(|entry| entry.seq <= since);
        let first = before.checked_sub(1).map_or(0, |last| history[last].balance);
        let mut balances = history[before..].iter().map(|entry| entry.balance).chain([first]);
        assert!(balances.any(|it| it == told.balance.minor()), "{told:?} is stale or not stored");
    }

    fn check_transaction(&self, told: &Transaction, since: i64) {
        let stored = stored(&self.money.transactions, told.id);
        let amounts = told.entries.iter().map(|entry| entry.amount.minor());
        let agrees = match told.status {
            TransactionStatus::Pending => stored.status == "pending" || stored.since > since,
            TransactionStatus::Parked => stored.status == "parked" || stored.since > since,
            // After a restore, a payment that was refused can be paid anyway.
            TransactionStatus::Reversed => {
                stored.status == "reversed" || (stored.was_unpaid && stored.since > since)
            }
            _ => amounts.eq(stored.amounts.iter().copied()),
        };
        assert!(agrees, "{told:?} is stored as {}", stored.status);
    }

    fn check_hold(&self, told: &Hold, since: i64) {
        let stored = stored(&self.money.holds, told.id);
        let agrees = match stored.state {
            HoldState::Open => told.status == HoldStatus::Open,
            _ if told.status == HoldStatus::Open => stored.since > since,
            HoldState::Captured { .. } => told.status == HoldStatus::Captured,
            HoldState::Released { .. } => told.status == HoldStatus::Released,
        };
        assert!(agrees, "{told:?} is stored as {:?}", stored.state);
    }

    fn check_order(&self, told: &MatchOrder, since: i64) {
        let stored = stored(&self.offers.orders, told.id);
        let timely = told.version == stored.version
            || (told.version < stored.version && stored.since > since);
        assert!(timely, "{told:?} is stored at version {}", stored.version);
        for leg in told.legs.iter().filter(|leg| leg.status == MatchLegStatus::Confirmed) {
            let same = stored.legs.iter().find(|it| it.number == leg.number);
            assert!(same.is_some_and(|it| it.status == "confirmed"), "{leg:?} is not stored");
        }
    }
}
