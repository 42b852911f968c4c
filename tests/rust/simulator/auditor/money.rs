//! Money is conserved: balances and reservations are worked out anew from transactions and holds.

use std::collections::{BTreeSet, HashMap};

use holdbook::Time;
use serde::Deserialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::offers::Order;
use super::{Auditor, Minor, bodies, named_bodies};
use crate::clients::BANKS;
use crate::database::Change;

#[derive(Default)]
pub struct Money {
    pub accounts: HashMap<String, Account>,
    pub transactions: HashMap<Uuid, Transaction>,
    pub holds: HashMap<Uuid, Hold>,
    /// The stage of each payment from a peer, by the payer's id for it.
    received: HashMap<Uuid, &'static str>,
    /// The open P2P legs that their buyer's maximum cannot stop, by order and number.
    promised_legs: BTreeSet<(Uuid, i64)>,
    /// The transactions of such legs, in the commit at hand.
    promised_payments: BTreeSet<Uuid>,
    /// Where the open period began before the commit at hand.
    closed_before: Option<Time>,
    /// The end of each closed period, and the commit that closed it.
    closings: Vec<(Time, i64)>,
}

#[derive(Default)]
pub struct Account {
    stored: StoredAccount,
    sum: i128,
    pub reserved: i128,
    /// The last commit that wrote it.
    pub since: i64,
    pub history: Vec<Booked>,
    /// The deadline of each open hold that has one, and the last commit that wrote the hold.
    pub deadlines: HashMap<Uuid, (i64, i64)>,
    /// What open holds and accepted payments will pay it.
    incoming: i128,
    /// Whether money that had already moved, or a new limit, may have left it too low, and too high.
    excused: [bool; 2],
}

/// An entry, as its transaction has it.
#[derive(Clone, Default)]
pub struct Booked {
    pub seq: i64,
    transaction: Uuid,
    amount: i128,
    pub balance: i128,
}

/// A list of these, in order.
#[derive(Default, Deserialize)]
struct StoredAccount {
    #[serde(skip)]
    id: String,
    _currency: String,
    balance: Minor,
    held: Minor,
    entries: usize,
    rest: RestOfAccount,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RestOfAccount {
    status: String,
    allow_negative: bool,
    overdraft_limit: Minor,
    ceiling: Option<Ceiling>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Ceiling {
    max: Minor,
}

#[derive(Deserialize)]
struct Closing {
    before: Time,
}

pub struct Transaction {
    pub status: &'static str,
    /// The commit that gave it that status.
    pub since: i64,
    pub amounts: Vec<i128>,
    /// For each account, what refunds have yet to take back.
    unrefunded: HashMap<String, i128>,
    outgoing: bool,
    /// Whether it has ever been reversed or parked. A commit that does both shows only the second.
    pub was_unpaid: bool,
    /// The account that a payment from a peer will pay, and how much, while it is pending.
    promise: Option<(String, i128)>,
}

/// A list of these, in order.
#[derive(Deserialize)]
struct StoredTransaction<'a> {
    #[serde(skip)]
    id: Uuid,
    at: i64,
    #[serde(borrow)]
    entries: Vec<Entry<'a>>,
    rest: RestOfTransaction<'a>,
}

#[derive(Deserialize)]
struct RestOfTransaction<'a> {
    #[serde(borrow)]
    origin: Option<&'a RawValue>,
    #[serde(default)]
    chargeback: bool,
    #[serde(default)]
    note: Note,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    effective_at: Option<Time>,
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    account: &'a str,
    number: usize,
    currency: &'a str,
    amount: Minor,
    balance: Minor,
}

#[derive(Default, Deserialize)]
struct Origin {
    #[serde(alias = "controlled")]
    capture: Option<Uuid>,
    refund: Option<Uuid>,
    payment: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    id: Uuid,
    source: String,
    destination: Option<String>,
    amount: Minor,
    captured: Minor,
    #[serde(default)]
    freed: Minor,
    pub state: HoldState,
    expires_at: Option<Time>,
    controller: Option<String>,
    /// The commit that gave it its state.
    #[serde(skip)]
    pub since: i64,
    /// What transactions have taken from it.
    #[serde(skip)]
    paid: i128,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HoldState {
    Open,
    Captured { at: Time },
    Released { at: Time, reason: String },
}

impl Hold {
    fn reserves(&self) -> i128 {
        let left = self.amount.0 - self.captured.0 - self.freed.0;
        assert!(left >= 0, "hold {} has given more than it had", self.id);
        if self.state == HoldState::Open { left } else { 0 }
    }
}

fn gained(amounts: &[i128]) -> i128 {
    amounts.iter().filter(|amount| **amount > 0).sum()
}

impl Money {
    /// The log leaves these out. There must be one for each entry of a transaction.
    pub fn check_entry_rows<'a>(&self, rows: impl ExactSizeIterator<Item = (&'a str, &'a str)>) {
        let entries: usize = self.accounts.values().map(|account| account.history.len()).sum();
        assert_eq!(rows.len(), entries, "an entry has no row, or a row no entry");
        for (id, body) in rows {
            let (account, number) = id[2..].split_once('\u{1f}').unwrap();
            let number: usize = number[1..].parse().unwrap();
            let (transaction, Minor(amount), Minor(balance), _): (Uuid, _, _, i64) =
                serde_json::from_str(body).unwrap();
            let (entry, earlier) = self.accounts[account].history[..number].split_last().unwrap();
            let before = earlier.last().map_or(0, |it| it.balance);
            assert_eq!(before + amount, balance, "{body} does not follow the entry before it");
            let booked = (entry.transaction, entry.amount, entry.balance);
            assert_eq!(booked, (transaction, amount, balance), "{body} is not its transaction's");
        }
    }

    /// A `forgetful` book may have been restored.
    pub fn read(&mut self, changes: &[Change], seq: i64, forgetful: bool) {
        let mut touched = BTreeSet::new();
        self.promised_payments = self.read_promised_legs(changes);
        for (id, stored) in named_bodies::<StoredAccount>(changes, "account") {
            let stored = StoredAccount { id: id.into(), ..stored };
            touched.insert(stored.id.clone());
            let account = self.accounts.entry(stored.id.clone()).or_default();
            let limits =
                |it: &StoredAccount| (it.rest.overdraft_limit, it.rest.ceiling.map(|it| it.max));
            if limits(&account.stored) != limits(&stored) {
                account.excused = [true; 2];
            }
            (account.stored, account.since) = (stored, seq);
        }
        let mut holds = Vec::new();
        for hold in bodies::<Hold>(changes, "hold") {
            touched.insert(hold.source.clone());
            holds.push(hold.id);
            self.read_hold(hold, seq);
        }
        let mut refunds = Vec::new();
        for (id, stored) in named_bodies::<StoredTransaction>(changes, "transaction") {
            let stored = StoredTransaction { id: id.parse().unwrap(), ..stored };
            refunds.extend(self.read_transaction(&stored, seq, &touched, forgetful));
        }
        for (id, refund) in refunds {
            for (account, amount) in self.transactions[&refund].unrefunded.clone() {
                let left = self.transactions.get_mut(&id).unwrap().unrefunded.get_mut(&account);
                let left = left.expect("a refund names another account");
                let within = left.signum() == -amount.signum() && left.abs() >= amount.abs();
                assert!(within, "{id} is refunded too much for {account}");
                *left += amount;
            }
        }
        for Closing { before } in bodies(changes, "closing") {
            self.closed_before = self.closed_before.max(Some(before));
            self.closings.push((before, seq));
        }
        for hold in holds.iter().map(|id| &self.holds[id]) {
            let backs_payment =
                hold.controller.as_ref().is_some_and(|it| it.starts_with("payment"));
            assert!(
                backs_payment || hold.paid == hold.captured.0,
                "hold {} paid otherwise",
                hold.id
            );
        }
        touched.iter().for_each(|id| self.accounts.get_mut(id).unwrap().check());
    }

    /// Gives the transactions of the P2P legs that a maximum cannot stop, since they were promised
    /// before their buyer had one. Call it before the commit's accounts are read.
    fn read_promised_legs(&mut self, changes: &[Change]) -> BTreeSet<Uuid> {
        let mut paid = BTreeSet::new();
        for order in bodies::<Order>(changes, "match_order") {
            let Some(buyer) = &order.account else { continue };
            let has_maximum = |it: &StoredAccount| it.rest.ceiling.is_some();
            let capped = self.accounts.get(buyer).is_some_and(|it| has_maximum(&it.stored))
                && named_bodies(changes, "account").all(|(id, it)| id != buyer || has_maximum(&it));
            for leg in &order.legs {
                let was_promised = self.promised_legs.remove(&(order.id, leg.number)) || !capped;
                paid.extend(leg.transaction.filter(|_| was_promised));
                if was_promised && leg.reserves() {
                    self.promised_legs.insert((order.id, leg.number));
                }
            }
        }
        paid
    }

    fn add_incoming(&mut self, account: &str, change: i128) {
        let incoming = &mut self.accounts.get_mut(account).unwrap().incoming;
        *incoming = incoming.wrapping_add(change);
    }

    fn read_hold(&mut self, mut hold: Hold, seq: i64) {
        if let Some(destination) = &hold.destination {
            let change = hold.reserves() - self.holds.get(&hold.id).map_or(0, Hold::reserves);
            self.add_incoming(destination, change);
        }
        let (id, source) = (hold.id, self.accounts.get_mut(&hold.source).unwrap());
        source.reserved = source.reserved.wrapping_add(hold.reserves());
        hold.since = seq;
        match hold.expires_at.filter(|_| hold.state == HoldState::Open) {
            Some(deadline) => source.deadlines.insert(id, (deadline.millis(), seq)),
            None => source.deadlines.remove(&id),
        };
        if let Some(old) = self.holds.get(&id) {
            source.reserved = source.reserved.wrapping_sub(old.reserves());
            assert!(
                old.state == HoldState::Open || old.state == hold.state,
                "hold {id} ended twice"
            );
            hold.paid = old.paid;
            hold.since = if old.state == hold.state { old.since } else { seq };
        }
        let timely = match &hold.state {
            HoldState::Open => true,
            HoldState::Released { at, reason } if reason == "expired" => {
                hold.controller.is_some() || hold.expires_at == Some(*at)
            }
            HoldState::Captured { at } | HoldState::Released { at, .. } => {
                hold.expires_at.is_none_or(|deadline| *at < deadline)
            }
        };
        assert!(timely, "hold {id} did not keep to its deadline");
        self.holds.insert(id, hold);
    }

    /// Gives the original's id and its own, if it is a new refund.
    fn read_transaction(
        &mut self,
        stored: &StoredTransaction,
        seq: i64,
        touched: &BTreeSet<String>,
        forgetful: bool,
    ) -> Option<(Uuid, Uuid)> {
        let (id, text) = (stored.id, stored.rest.origin.map_or("", RawValue::get));
        let origin: Origin = if text.starts_with('{') {
            serde_json::from_str(text).unwrap()
        } else {
            Origin::default()
        };
        let status = origin.payment.as_ref().map_or("posted", |payment| {
            let is =
                |stage: &&str| payment["stage"] == *stage || !payment["stage"][stage].is_null();
            ["pending", "parked", "settled", "reversed"].into_iter().find(is).unwrap()
        });
        let amounts: Vec<_> = stored.entries.iter().map(|entry| entry.amount.0).collect();
        if let Some(old) = self.transactions.get(&id)
            && !matches!(
                (old.status, status),
                ("pending", "parked" | "settled" | "reversed") | ("parked", "settled")
            )
            // It has refused a payment that it had accepted before the restore, and is paid anyway.
            && !(forgetful && !old.outgoing && (old.status, status) == ("reversed", "parked"))
        {
            assert_eq!((old.status, &old.amounts), (status, &amounts), "{id} was rewritten");
            return None;
        }
        assert_eq!(amounts.is_empty(), !matches!(status, "posted" | "settled"), "{id} is {status}");
        let date = stored.rest.note.effective_at.unwrap_or(Time::from_millis(stored.at));
        assert!(
            amounts.is_empty() || Some(date) >= self.closed_before,
            "{id} is in a closed period"
        );
        // A ticket's payment is reported too, but its order has made sure of the limits.
        let ticket = stored.rest.note.kind.as_ref().is_some_and(|it| it.starts_with("ticket_"));
        let forced =
            stored.rest.chargeback || (matches!(text, "\"forced\"" | "\"reported\"") && !ticket);
        let delivered = self.promised_payments.contains(&id);
        let mut unrefunded = HashMap::new();
        for entry in &stored.entries {
            *unrefunded.entry(entry.account.into()).or_default() += entry.amount.0;
            let alike = stored.entries.iter().filter(|other| other.currency == entry.currency);
            let sum = alike.fold(0_i128, |sum, other| sum.wrapping_add(other.amount.0));
            assert_eq!(sum, 0, "{id} makes or destroys money");
            assert!(touched.contains(entry.account), "{id} left a balance as it was");
            let account = self.accounts.get_mut(entry.account).unwrap();
            account.sum = account.sum.wrapping_add(entry.amount.0);
            account.excused[usize::from(entry.amount.0 > 0)] |=
                forced || (delivered && entry.amount.0 > 0);
            account.history.resize(account.history.len().max(entry.number), Booked::default());
            let place = &mut account.history[entry.number - 1];
            assert_eq!(place.seq, 0, "two entries of {} have one number", entry.account);
            *place =
                Booked { seq, transaction: id, amount: entry.amount.0, balance: entry.balance.0 };
        }
        if let Some(hold) = origin.capture {
            self.holds.get_mut(&hold).unwrap().paid += gained(&amounts);
        }
        let payer = origin.payment.as_ref().map(|it| it["side"]["in"]["payment"].as_str());
        self.received.extend(payer.flatten().map(|id| (id.parse::<Uuid>().unwrap(), status)));
        let refund = origin.refund.map(|original| (original, id));
        let outgoing = payer == Some(None);
        let old = self.transactions.remove(&id);
        let was_unpaid =
            matches!(status, "reversed" | "parked") || old.as_ref().is_some_and(|it| it.was_unpaid);
        let promise = origin.payment.filter(|_| status == "pending" && !outgoing).map(|payment| {
            let Minor(amount) = Minor::deserialize(&payment["amount"]).unwrap();
            (payment["destination"].as_str().unwrap().to_owned(), amount)
        });
        if let Some((account, amount)) = old.and_then(|old| old.promise) {
            self.add_incoming(&account, -amount);
        }
        if let Some((account, amount)) = &promise {
            self.add_incoming(account, *amount);
        }
        self.transactions.insert(
            id,
            Transaction { status, since: seq, amounts, unrefunded, outgoing, was_unpaid, promise },
        );
        refund
    }

    pub fn balance(&self, account: &str) -> i128 {
        self.accounts.get(account).map_or(0, |account| account.sum)
    }

    /// Whether an account has a hold that was due by `now`, as it was by the commit `since`.
    pub fn has_overdue_hold(&self, account: &str, now: i64, since: i64) -> bool {
        self.accounts[account].deadlines.values().any(|(at, set)| *at <= now && *set <= since)
    }

    /// Whether the time before `until` had been closed by the commit `since`.
    pub fn was_closed(&self, until: Time, since: i64) -> bool {
        self.closings.iter().any(|(before, seq)| until <= *before && *seq <= since)
    }

    pub fn captured(&self, hold: Uuid) -> i128 {
        self.holds[&hold].paid
    }

    pub fn check_nothing_is_held(&self) {
        assert!(self.accounts.values().all(|it| it.reserved == 0), "money stays held for ever");
    }
}

impl Account {
    fn check(&mut self) {
        let StoredAccount { id, balance, held, entries, rest, .. } = &self.stored;
        let RestOfAccount { status, allow_negative, overdraft_limit, ceiling } = rest;
        assert_eq!(balance.0, self.sum, "the balance of {id} is not the sum of its entries");
        assert_eq!(*entries, self.history.len(), "{id} miscounts its entries");
        assert_eq!(held.0, self.reserved, "what {id} has held is not its open holds");
        assert!(status != "closed" || (balance.0, held.0) == (0, 0), "{id} is closed, with money");
        let too_low = !allow_negative && balance.0.saturating_add(overdraft_limit.0) < held.0;
        let too_high = ceiling.is_some_and(|it| balance.0 + self.incoming > it.max.0);
        for (past, excused) in [too_low, too_high].into_iter().zip(&mut self.excused) {
            assert!(!past || *excused, "{id} is past a limit");
            *excused &= past;
        }
    }
}

/// Once all open work has ended, each payment has ended alike at both banks.
pub fn check_between_banks(auditors: &[Auditor]) {
    let (mut paid, mut credited) = (BTreeSet::<&Uuid>::new(), BTreeSet::new());
    for (bank, Auditor { money, .. }) in auditors.iter().enumerate() {
        let sent =
            money.transactions.iter().filter(|(_, it)| it.outgoing && it.status == "settled");
        paid.extend(sent.map(|(id, _)| id));
        credited.extend(money.received.iter().filter(|it| *it.1 == "settled").map(|(id, _)| id));
        for (peer, other) in auditors.iter().enumerate().take(bank) {
            let owed = other.money.balance(BANKS[bank]);
            assert_eq!(money.balance(BANKS[peer]), -owed, "two banks disagree on what is owed");
        }
    }
    assert_eq!(paid.symmetric_difference(&credited).next(), None, "one bank paid, and one did not");
}
