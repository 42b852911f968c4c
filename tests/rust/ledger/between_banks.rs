//! Every order, loss and repeat of the messages between two banks.
//!
//! The network is the set of all messages ever sent, and any of them may arrive at any time, or
//! never. A bank's answer depends only on its own state, so each is worked out once, on a real book
//! restarted from its export, and the search over both banks looks it up.

use std::collections::{BTreeMap, HashSet};

use holdbook::ledger::{BankPosition, reconcile};
use serde_json::{Value, json};

use crate::wire::WireBook;

const NAMES: [&str; 2] = ["busan", "seoul"];
const FUNDS: i64 = 100;
/// What each bank's `payer` sends to the other's `payee`.
const AMOUNTS: [i64; 2] = [7, 30];
const DEADLINE_MS: i64 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Send,
    Deadline,
    /// An operation and its account.
    Change(&'static str, &'static str),
    Receive(usize),
}

/// All that can be seen of one bank.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct View {
    now: i64,
    /// The status and reason of its `out` and its `in` transaction, or nothing before they exist.
    sent: Option<(String, String)>,
    received: Option<(String, String)>,
    /// Each account's status, balance and held amount.
    accounts: BTreeMap<String, (String, i64, i64)>,
    outbox: Vec<usize>,
}

impl View {
    fn status(payment: &Option<(String, String)>) -> &str {
        payment.as_ref().map_or("unknown", |payment| &payment.0)
    }
}

struct BankState {
    bank: usize,
    view: View,
    export: String,
    position: BankPosition,
}

#[derive(Default)]
struct Banks {
    states: Vec<BankState>,
    known: BTreeMap<(usize, View), usize>,
    /// Each with the bank that it is for.
    messages: Vec<(usize, Value)>,
    answers: BTreeMap<(usize, Action), (usize, Option<usize>)>,
}

impl Banks {
    fn open(&mut self, bank: usize) -> usize {
        let mut book = WireBook::named(NAMES[bank]);
        book.ok("ledger.add_currency", json!({"code": "KRW", "scale": 0}));
        for id in ["cash", "payer", "payee"] {
            let input = json!({"id": id, "currency": "KRW", "allowNegative": id == "cash"});
            book.ok("ledger.open_account", input);
        }
        let peer = json!({"id": "peer", "peer": NAMES[1 - bank], "currency": "KRW"});
        book.ok("ledger.open_settlement_account", peer);
        let fund =
            json!({"key": "fund", "source": "cash", "destination": "payer", "amount": FUNDS});
        book.ok("ledger.transfer", fund);
        self.state_of(bank, &mut book)
    }

    fn number(&mut self, message: Value) -> usize {
        let message = (usize::from(message["recipient"] == NAMES[1]), message);
        self.messages.iter().position(|known| *known == message).unwrap_or_else(|| {
            self.messages.push(message);
            self.messages.len() - 1
        })
    }

    fn state_of(&mut self, bank: usize, book: &mut WireBook) -> usize {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let whole = |value: &Value| text(value).parse().unwrap();
        let accounts = book.all("ledger.accounts", json!({})).into_iter().map(|account| {
            let stands =
                (text(&account["status"]), whole(&account["balance"]), whole(&account["held"]));
            (text(&account["id"]), stands)
        });
        let payments = book.all("ledger.correlated_transactions", json!({"correlationId": "pay"}));
        let [sent, received] = ["out", "in"].map(|side| {
            let payment = payments.iter().find(|payment| payment["type"] == side)?;
            Some((text(&payment["status"]), text(&payment["reversalReason"])))
        });
        let outbox = book.all("ledger.messages", json!({})).into_iter();
        let outbox = outbox.map(|message| self.number(message)).collect();
        let view = View { now: book.now, sent, received, accounts: accounts.collect(), outbox };
        *self.known.entry((bank, view.clone())).or_insert_with(|| {
            book.assert_audits();
            let position = serde_json::from_value(book.ok("ledger.position", json!({}))).unwrap();
            self.states.push(BankState { bank, view, export: book.export(), position });
            self.states.len() - 1
        })
    }

    /// The bank's next state, and its reply if it has one.
    fn act(&mut self, state: usize, action: Action) -> (usize, Option<usize>) {
        if let Some(answer) = self.answers.get(&(state, action)) {
            return *answer;
        }
        let BankState { bank, ref view, ref export, .. } = self.states[state];
        let (mut book, mut reply) = (WireBook::import(export, view.now).unwrap(), None);
        let done = match action {
            Action::Send => {
                let input = json!({
                    "key": "pay", "source": "payer", "peer": NAMES[1 - bank], "destination": "payee",
                    "amount": AMOUNTS[bank], "expiresAt": "1970-01-01T00:00:01Z", "correlationId": "pay",
                });
                book.call("ledger.send", input).is_ok()
            }
            Action::Deadline => {
                book.now = DEADLINE_MS;
                view.sent.is_some()
            }
            Action::Change(operation, id) => {
                book.call(operation, json!({"key": state.to_string(), "id": id})).is_ok()
            }
            Action::Receive(message) => {
                let message = &self.messages[message].1;
                let received = book.call("ledger.receive", json!({"message": message}));
                let mut received = received.unwrap_or_else(|error| panic!("{error}\n{view:?}"));
                reply = Some(received["reply"].take()).filter(|reply| !reply.is_null());
                true
            }
        };
        let next = if done { self.state_of(bank, &mut book) } else { state };
        let answer = (next, reply.map(|reply| self.number(reply)));
        self.answers.insert((state, action), answer);
        answer
    }

    fn check(&self, states: [usize; 2]) {
        let views = states.map(|state| &self.states[state].view);
        let (mut in_flight, mut open) = (0, 0);
        for bank in 0..2 {
            let (payer, payee, amount) = (views[bank], views[1 - bank], AMOUNTS[bank]);
            let (sent, received) = (View::status(&payer.sent), View::status(&payee.received));
            let (held, paid, credited) = match (sent, received) {
                ("unknown", "unknown") | ("reversed", "unknown" | "pending" | "reversed") => {
                    (0, 0, 0)
                }
                ("pending", "unknown" | "pending" | "reversed") => (amount, 0, 0),
                ("settled", "pending") => (0, amount, 0),
                ("settled", "settled") => (0, amount, amount),
                _ => panic!("one bank has {sent} and the other {received}: {views:#?}"),
            };
            let (source, destination) = (&payer.accounts["payer"], &payee.accounts["payee"]);
            assert_eq!((source.1, source.2, destination.1), (FUNDS - paid, held, credited));
            assert!(sent != "pending" || payer.now < DEADLINE_MS, "{views:#?}");
            in_flight += paid - credited;
            open += i64::from(!payer.outbox.is_empty() || received == "pending");
        }
        assert_eq!(views[0].accounts["peer"].1 + views[1].accounts["peer"].1, in_flight);
        let found = reconcile(states.map(|state| self.states[state].position.clone())).unwrap();
        let found = (found.ok, found.open, found.pairs[0].in_flight.to_string());
        assert_eq!(found, (true, open, in_flight.to_string()), "{views:#?}");
    }

    /// Once the faults stop, one round of the waiting messages and their replies ends everything.
    fn check_ends(&mut self, mut states: [usize; 2]) {
        for bank in 0..2 {
            for first in self.states[states[bank]].view.outbox.clone() {
                let mut next = Some(first);
                for _ in ["offer", "accept", "settle", "acknowledge"] {
                    let Some(message) = next else { break };
                    let recipient = self.messages[message].0;
                    (states[recipient], next) =
                        self.act(states[recipient], Action::Receive(message));
                }
                assert_eq!(next, None);
            }
        }
        for BankState { view, position, .. } in states.map(|state| &self.states[state]) {
            assert!(view.outbox.is_empty() && position.open.is_empty(), "{view:#?}");
            assert_ne!(View::status(&view.received), "pending");
        }
    }
}

/// Visits every state that each bank's own `actions` and the network can lead to. Gives the reasons
/// for which the first bank's payment ended, which are empty for a settlement.
fn explore(actions: [&[Action]; 2]) -> Vec<String> {
    let mut banks = Banks::default();
    let start = ([banks.open(0), banks.open(1)], 0_u64);
    let (mut seen, mut checked, mut waiting) =
        (HashSet::from([start]), HashSet::new(), vec![start]);
    while let Some((states, network)) = waiting.pop() {
        if checked.insert(states) {
            banks.check(states);
            banks.check_ends(states);
        }
        let arrivals = (0..banks.messages.len()).filter(|message| network & 1 << message != 0);
        let arrivals =
            arrivals.map(|message| (banks.messages[message].0, Action::Receive(message)));
        let local = (0..2).flat_map(|bank| actions[bank].iter().map(move |action| (bank, *action)));
        for (bank, action) in arrivals.chain(local).collect::<Vec<_>>() {
            let (mut states, (state, reply)) = (states, banks.act(states[bank], action));
            states[bank] = state;
            let said = banks.states[state].view.outbox.iter().chain(&reply);
            let next = (states, said.fold(network, |network, message| network | 1 << message));
            if seen.insert(next) {
                waiting.push(next);
            }
        }
    }
    println!("{} states, of {} states of one bank", seen.len(), banks.states.len());
    let sent = banks
        .states
        .into_iter()
        .filter(|state| state.bank == 0)
        .filter_map(|state| state.view.sent);
    let mut reasons: Vec<_> = sent.filter(|sent| sent.0 != "pending").map(|sent| sent.1).collect();
    reasons.sort();
    reasons.dedup();
    reasons
}

fn changes(account: &'static str) -> [Action; 3] {
    ["ledger.freeze_account", "ledger.unfreeze_account", "ledger.close_account"]
        .map(|operation| Action::Change(operation, account))
}

#[test]
fn a_payment_ends_the_same_at_both_banks_whatever_is_frozen_or_closed() {
    let payer =
        [&[Action::Send, Action::Deadline], &changes("payer")[..], &changes("peer")].concat();
    let payee = [changes("payee"), changes("peer")].concat();
    let reasons = ["", "account_closed", "account_frozen", "expired", "peer_not_found"];
    assert_eq!(explore([&payer, &payee]), reasons);
}

#[test]
fn two_payments_that_cross_do_not_disturb_each_other() {
    let actions = [Action::Send, Action::Deadline, Action::Change("ledger.close_account", "payee")];
    assert_eq!(explore([&actions, &actions]), ["", "account_closed", "expired"]);
}
