//! Random commands, retries and times: the book must do as the plain model does.

mod reads;
mod reports;

use std::collections::BTreeSet;

use fastrand::Rng;
use holdbook::ledger::{Allocate, allocate};
use holdbook::{Amount, Time};
use serde_json::{Value, json};

use crate::model::{
    ACCOUNTS, Limits, Made, Model, Move, NAMES, Names, Note, Op, Own, Profile, currency,
    may_go_negative, name, share,
};
use crate::wire::{WireBook, result};

fn amount(cents: i64) -> String {
    format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100)
}

fn time(millis: i64) -> String {
    Time::from_millis(millis).to_string()
}

const OWNERS: [&str; 2] = ["kim", "lee"];
const TYPES: [&str; 5] = ["asset", "liability", "equity", "revenue", "expense"];

fn listed(names: Names) -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().zip(names).filter_map(|(name, has)| has.then_some(name))
}

fn metadata(names: Names) -> Value {
    listed(names).map(|name| (name, "text")).collect()
}

#[track_caller]
fn assert_note(actual: &Value, note: Note) {
    let expected =
        json!([metadata(note.metadata), note.reason.then_some("why"), note.kind.then_some("sale")]);
    assert_eq!(json!([actual["metadata"], actual["reason"], actual["kind"]]), expected, "{actual}");
}

struct Trial {
    rng: Rng,
    book: WireBook,
    model: Model,
    /// The book's ids for the model's numbers.
    holds: Vec<Value>,
    transactions: Vec<Value>,
    sent: Vec<(String, Op)>,
    codes: BTreeSet<&'static str>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut book = WireBook::named("main");
        for account in 0..ACCOUNTS {
            book.ok("ledger.add_currency", json!({"code": currency(account), "scale": 2}));
            let (id, negative) = (name(account), may_go_negative(account));
            let input = json!({"id": id, "currency": currency(account), "allowNegative": negative});
            book.ok("ledger.open_account", input);
        }
        let (holds, transactions, sent, codes) = Default::default();
        let (rng, model) = (Rng::with_seed(seed), Model::default());
        Self { rng, book, model, holds, transactions, sent, codes }
    }

    fn account(&mut self) -> usize {
        let most = if self.rng.u8(..6) == 0 { ACCOUNTS } else { 3 };
        self.rng.usize(..=most)
    }

    /// Now and then all that an account has available, or a cent more.
    fn terms(&mut self) -> Move {
        let (from, to) = (self.account(), self.account());
        let available = self.model.ledger.balance(from) - self.model.ledger.held(from);
        let cents = match self.rng.u8(..4) {
            0 => available + self.rng.i64(0..2),
            _ => self.rng.i64(0..40),
        };
        let date = (self.rng.u8(..3) == 0).then(|| self.date());
        let note = Note { metadata: self.names(), reason: self.rng.bool(), kind: self.rng.bool() };
        Move { from, to, cents, up_to: self.rng.u8(..4) == 0, date, note }
    }

    fn names(&mut self) -> Names {
        [self.rng.bool(), self.rng.bool()]
    }

    fn own(&mut self) -> Own {
        let metadata = self.rng.bool().then(|| self.names());
        Own { metadata, date: (self.rng.u8(..3) == 0).then(|| self.date()) }
    }

    fn date(&mut self) -> i64 {
        self.model.ledger.now + self.rng.i64(-60..10)
    }

    fn now_and_then_an_account(&mut self) -> Option<usize> {
        (self.rng.u8(..3) == 0).then(|| self.account())
    }

    fn recent(&mut self, count: usize) -> usize {
        self.rng.usize(count.saturating_sub(4)..count)
    }

    fn op(&mut self) -> Op {
        let (holds, transactions) = (self.holds.len(), self.transactions.len());
        let cents = self.rng.i64(0..20);
        let partly_captured = self
            .model
            .ledger
            .holds
            .iter()
            .rposition(|hold| hold.captured > 0 && hold.remaining() > 0);
        match self.rng.u8(..27) {
            0 => {
                let terms = self.terms();
                Op::Force(Move { up_to: false, note: Note { reason: true, ..terms.note }, ..terms })
            }
            1 => Op::Split([(); 3].map(|()| self.rng.usize(..4)), [cents + 1, self.rng.i64(0..3)]),
            2..=3 if transactions > 0 => {
                let (part, forced) = (self.rng.bool().then_some(cents), self.rng.u8(..4) == 0);
                Op::Refund(self.recent(transactions), part, forced)
            }
            4..=7 => Op::Hold(self.terms(), (cents < 16).then_some(cents + 1)),
            8 if holds > 0 => Op::Capture(self.recent(holds), self.own()),
            9..=10 if holds > 0 => Op::CapturePart(
                self.recent(holds),
                cents,
                self.rng.bool(),
                self.now_and_then_an_account(),
                self.own(),
            ),
            11 if holds > 0 => Op::Release(self.recent(holds)),
            12 if holds > 0 => Op::Extend(self.recent(holds), self.model.ledger.now + cents),
            13..=15 => {
                let statuses =
                    ["active", "active", "active", "active", "outgoing", "frozen", "closed"];
                Op::SetStatus(self.account(), self.rng.choice(statuses).unwrap())
            }
            16 | 20 if holds > 0 => {
                let hold = partly_captured.unwrap_or(holds - 1);
                Op::Adjust(hold, self.model.ledger.holds[hold].captured + cents % 2)
            }
            17 if holds > 0 => Op::Adjust(self.recent(holds), cents * self.rng.i64(1..3)),
            18 => {
                let [overdraft, max] =
                    [30, 120].map(|most| self.rng.bool().then(|| self.rng.i64(0..most)));
                Op::SetLimits(self.account(), Limits { overdraft, max })
            }
            19 if cents < 10 => Op::ClosePeriod(self.date()),
            21 | 22 => {
                let r#type = TYPES.get(self.rng.usize(..=5)).copied();
                let owner = OWNERS.get(self.rng.usize(..=2)).copied();
                Op::SetProfile(self.account(), Profile { r#type, owner, metadata: self.names() })
            }
            _ => Op::Transfer(self.terms(), self.now_and_then_an_account()),
        }
    }

    /// A new command, a retry, or another command under a used key.
    fn request(&mut self) -> (String, Op) {
        // Balances are seldom zero for long, so each trial starts with a hold for an empty account.
        let opening = [
            Op::Hold(Move { from: 0, to: 1, cents: 5, ..Move::default() }, Some(9)),
            Op::SetStatus(1, "closed"),
        ];
        let (key, op) = match (self.rng.u8(..20), self.rng.choice(&self.sent).cloned()) {
            _ if self.sent.len() < 2 => {
                (self.sent.len().to_string(), opening[self.sent.len()].clone())
            }
            (0..=2, Some(earlier)) => return earlier,
            (3, Some((key, _))) => (key, self.op()),
            (4..=5, _) => (self.sent.len().to_string(), Op::Atomic(vec![self.op(), self.op()])),
            (6, _) if self.rng.bool() => {
                let owner = self.rng.choice(OWNERS).unwrap();
                (self.sent.len().to_string(), Op::Redact(owner, self.names()))
            }
            _ => (self.sent.len().to_string(), self.op()),
        };
        self.sent.push((key.clone(), op.clone()));
        (key, op)
    }

    fn command(&self, key: Option<&str>, op: &Op) -> Value {
        let with = |mut input: Value, name: &str, value: Option<String>| {
            value.into_iter().for_each(|value| input[name] = value.into());
            input
        };
        let moving = |Move { from, to, cents, up_to, date, note }| {
            let mut input =
                json!({"source": name(from), "destination": name(to), "amount": amount(cents)});
            if up_to {
                input["upTo"] = true.into();
            }
            input["metadata"] = metadata(note.metadata);
            let input = with(input, "reason", note.reason.then(|| "why".into()));
            with(
                with(input, "kind", note.kind.then(|| "sale".into())),
                "effectiveAt",
                date.map(time),
            )
        };
        let capturing = |hold: usize, own: Own| {
            let mut input = json!({"id": self.holds[hold]});
            own.metadata.into_iter().for_each(|names| input["metadata"] = metadata(names));
            with(input, "effectiveAt", own.date.map(time))
        };
        let leg =
            |account: usize, cents| json!({"account": name(account), "amount": amount(cents)});
        let (operation, input) = match *op {
            Op::Transfer(terms, fallback) => {
                let mut input = moving(terms);
                input["fallbackSources"] = fallback.into_iter().map(name).collect();
                ("ledger.transfer", input)
            }
            Op::Force(terms) => ("ledger.force", moving(terms)),
            Op::Split([from, to, fees], [cents, fee]) => (
                "ledger.post",
                json!({"legs": [leg(from, -cents - fee), leg(to, cents), leg(fees, fee)]}),
            ),
            Op::Refund(original, cents, forced) => {
                let input =
                    json!({"id": self.transactions[original], "force": forced, "reason": "why"});
                ("ledger.refund", with(input, "amount", cents.map(amount)))
            }
            Op::Hold(terms, ttl) => {
                ("ledger.hold", with(moving(terms), "ttl", ttl.map(|ttl| format!("PT0.{ttl:03}S"))))
            }
            Op::Capture(hold, own) => ("ledger.capture", capturing(hold, own)),
            Op::CapturePart(hold, cents, keep, other, own) => {
                let (mut input, rest) =
                    (capturing(hold, own), if keep { "keep" } else { "release" });
                (input["amount"], input["rest"]) = (amount(cents).into(), rest.into());
                if let Some(other) = other {
                    let to = self.model.ledger.holds[hold].terms.to;
                    input["legs"] = json!([leg(to, cents - cents / 3), leg(other, cents / 3)]);
                }
                ("ledger.capture_part", input)
            }
            Op::Adjust(hold, cents) => {
                ("ledger.adjust_hold", json!({"id": self.holds[hold], "amount": amount(cents)}))
            }
            Op::SetLimits(id, Limits { overdraft, max }) => {
                let clear = if max.is_none() { json!(["max_balance"]) } else { json!([]) };
                let input = json!({"id": name(id), "allowNegative": true, "clear": clear});
                let input = with(input, "overdraftLimit", overdraft.map(amount));
                ("ledger.configure_account", with(input, "maxBalance", max.map(amount)))
            }
            Op::SetProfile(id, Profile { r#type, owner, metadata: names }) => {
                let settings = [("type", r#type), ("owner", owner)];
                let clear =
                    Vec::from_iter(settings.iter().filter(|it| it.1.is_none()).map(|it| it.0));
                let input = json!({"id": name(id), "metadata": metadata(names), "clear": clear});
                let given = |input, (name, value): (_, Option<&str>)| {
                    with(input, name, value.map(String::from))
                };
                ("ledger.configure_account", settings.into_iter().fold(input, given))
            }
            Op::Redact(owner, keep) => {
                ("ledger.redact", json!({"owner": owner, "keep": Vec::from_iter(listed(keep))}))
            }
            Op::ClosePeriod(before) => ("ledger.close_period", json!({"before": time(before)})),
            Op::SetStatus(id, "outgoing") => (
                "ledger.freeze_account",
                json!({"id": name(id), "outgoingOnly": true, "reason": "why"}),
            ),
            Op::Release(hold) => ("ledger.release", json!({"id": self.holds[hold]})),
            Op::Extend(hold, at) => {
                ("ledger.extend_hold", json!({"id": self.holds[hold], "expiresAt": time(at)}))
            }
            Op::SetStatus(id, "frozen") => ("ledger.freeze_account", json!({"id": name(id)})),
            Op::SetStatus(id, "closed") => ("ledger.close_account", json!({"id": name(id)})),
            Op::SetStatus(id, _) => ("ledger.unfreeze_account", json!({"id": name(id)})),
            Op::Atomic(ref ops) => {
                let commands: Vec<_> = ops.iter().map(|op| self.command(None, op)).collect();
                ("atomic", json!({"commands": commands}))
            }
        };
        let key = key.filter(|_| op.takes_key()).map(String::from);
        json!({"operation": operation, "input": with(input, "key", key)})
    }

    fn step(&mut self) {
        self.book.now = (self.model.ledger.now + self.rng.i64(-2..4)).max(0);
        let (key, op) = self.request();
        let command = self.command(Some(&key), &op);
        let actual = if self.rng.u8(..4) == 0 && !matches!(op, Op::Atomic(_) | Op::Redact(..)) {
            result(self.book.ok("batch", json!({"commands": [command]}))[0].take())
        } else {
            self.book.call(command["operation"].as_str().unwrap(), &command["input"])
        };
        let (expected, replayed) = self.model.call(self.book.now, &key, &op);
        let answer = match (&expected, &actual) {
            (Ok(made), Ok(reply)) => {
                self.check_made(made, reply);
                reply
            }
            (Err(code), Err(error)) if error["code"] == *code => error,
            _ => panic!("{command} gave {actual:?}, not {expected:?}"),
        };
        assert!(!op.takes_key() || answer["replayed"] == replayed, "{command} gave {answer}");
        self.codes.extend(expected.err());
        self.check_accounts();
        if matches!(op, Op::Redact(..)) {
            self.check_notes();
        }
    }

    fn check_notes(&mut self) {
        for (hold, id) in self.model.ledger.holds.iter().zip(&self.holds) {
            assert_note(&self.book.ok("ledger.get_hold", json!({"id": id})), hold.terms.note);
        }
        for (transaction, id) in self.model.ledger.transactions.iter().zip(&self.transactions) {
            assert_note(&self.book.ok("ledger.transaction", json!({"id": id})), transaction.note);
        }
    }

    fn check_made(&mut self, made: &Made, reply: &Value) {
        let (ids, number) = match made {
            Made::Other => return,
            Made::Hold(number) => (&mut self.holds, *number),
            Made::Transaction(number) => (&mut self.transactions, *number),
            Made::Several(each) => {
                let results = each.iter().zip(reply["results"].as_array().unwrap());
                return results.for_each(|(made, reply)| self.check_made(made, reply));
            }
        };
        if let Made::Transaction(number) = made {
            let legs = self.model.ledger.transactions[*number].legs.iter();
            let entries = reply["entries"].as_array().unwrap().iter();
            assert_eq!(
                Vec::from_iter(entries.map(|it| json!([it["account"], it["amount"]]))),
                Vec::from_iter(legs.map(|(id, cents)| json!([name(*id), amount(*cents)])))
            );
        }
        if !ids.contains(&reply["id"]) {
            ids.push(reply["id"].clone());
        }
        assert_eq!(ids.get(number), Some(&reply["id"]));
    }

    fn check_accounts(&mut self) {
        let (ledger, accounts) = (&self.model.ledger, self.book.all("ledger.accounts", json!({})));
        assert_eq!(accounts.len(), ACCOUNTS);
        for (number, account) in accounts.iter().enumerate() {
            let (balance, held) = (ledger.balance(number), ledger.held(number));
            let expected = [amount(balance), amount(held), amount(balance - held)];
            assert_eq!(
                ["balance", "held", "available"].map(|name| &account[name]).map(Value::clone),
                expected
            );
            let outgoing = (account["outgoingOnly"] == true).then_some("outgoing");
            assert_eq!(outgoing.or(account["status"].as_str()), Some(ledger.status(number)));
            let Profile { r#type, owner, metadata: names } = ledger.profiles[number];
            assert_eq!(
                json!(["type", "owner", "metadata", "freezeReason"].map(|name| &account[name])),
                json!([
                    r#type,
                    owner,
                    metadata(names),
                    ledger.freeze_reasons[number].then_some("why")
                ])
            );
        }
    }

    fn check_holds(&mut self) {
        let (mut open, holds) = (BTreeSet::new(), &self.model.ledger.holds);
        for (hold, id) in holds.iter().zip(&self.holds) {
            let actual = self.book.ok("ledger.get_hold", json!({"id": id}));
            let state = actual["releaseReason"].as_str().or(actual["status"].as_str());
            assert_eq!(state, Some(hold.state));
            assert_eq!(actual["captured"], amount(hold.captured));
            assert_eq!(actual["expiresAt"], json!(hold.deadline.map(time)));
            open.extend((hold.state == "open").then(|| id.to_string()));
        }
        let listed = self.book.all("ledger.open_holds", json!({"limit": 2}));
        assert_eq!(listed.iter().map(|hold| hold["id"].to_string()).collect::<BTreeSet<_>>(), open);
        let next =
            holds.iter().filter(|hold| hold.state == "open").filter_map(|hold| hold.deadline);
        assert_eq!(self.book.ok("next_deadline", json!({})), json!(next.min().map(time)));
    }

    /// The rest of the trial runs on the copy.
    fn export_and_import(&mut self) {
        let export = self.book.export();
        self.book = WireBook::import(&export, self.model.ledger.now).unwrap();
        assert_eq!(self.book.export(), export);
        self.book.assert_audits();
    }
}

#[test]
fn the_book_does_as_the_model_does() {
    let mut codes = BTreeSet::new();
    for seed in crate::seeds(16) {
        println!("seed {seed}");
        let mut trial = Trial::new(seed);
        for _ in 0..2 {
            (0..150).for_each(|_| trial.step());
            trial.export_and_import();
            trial.check_holds();
            trial.check_notes();
        }
        trial.check_reads();
        let events = trial.book.all("events", json!({"limit": 50}));
        let posted = events.iter().filter(|event| event["type"] == "transaction.posted");
        assert!(posted.map(|event| &event["id"]).eq(&trial.transactions));
        codes.append(&mut trial.codes);
    }
    assert_eq!(
        codes.len(),
        21,
        "the commands no longer reach each refusal of the model: {codes:?}"
    );
}

#[test]
fn an_amount_is_allocated_as_the_model_shares_it() {
    for mut rng in crate::seeds(200).map(Rng::with_seed) {
        let mut weights = Vec::from_iter((0..rng.usize(..6)).map(|_| rng.i64(0..8)));
        weights.insert(rng.usize(..=weights.len()), rng.i64(1..8));
        let cents = rng.i64(0..60);
        let given = Vec::from_iter(weights.iter().map(|weight| Amount::from(*weight)));
        let expected = Vec::from_iter(share(cents, &weights).into_iter().map(amount));
        let parts = allocate(Allocate::new(amount(cents).parse::<Amount>().unwrap(), given, 2));
        assert_eq!(json!(parts.unwrap()), json!(expected), "{cents} by {weights:?}");
    }
}
