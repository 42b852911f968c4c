//! Buyers, sellers, two workers, an LP and an operator, acting in a random order.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::invariants::Snapshot;
use crate::market::{Market, PEOPLE, is_one_of, list, millis, number, text};
use crate::model::{self, Outcome};

pub struct World {
    rng: Rng,
    market: Market,
    state: Snapshot,
    keys: u32,
    /// For each worker, the orders that it has yet to finish, with their claims.
    workers: [Vec<(Value, Value)>; 2],
    /// Whether the LP has a reservation, for each request that it has heard of.
    lp: BTreeMap<String, bool>,
    /// The LP's answers that are still on their way.
    answers: Vec<(String, bool)>,
    pub seen: BTreeSet<String>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut settings = json!({
            "workerEnabled": !seed.is_multiple_of(8),
            "lpEnabled": rng.u8(..4) != 0,
            "partnerEnabled": rng.u8(..3) == 0,
            "maxLegs": rng.u8(1..5),
            "maxFailures": rng.u8(1..6),
            "dustRate": if rng.bool() { "0.1" } else { "0" },
            "dustFloor": if rng.bool() { 40 } else { 0 },
            "lpTimeoutSeconds": if rng.bool() { 120 } else { 3600 },
            "maxOpenOrders": if rng.u8(..4) == 0 { 2 } else { 0 },
            "maxLapses": if rng.u8(..4) == 0 { 1 } else { 0 },
            "lapsePauseSeconds": 900,
        });
        if rng.bool() {
            (settings["lpAccount"], settings["partnerAccount"]) = ("mint".into(), "mint".into());
            settings["partnerRate"] = 1.into();
        }
        let market = Market::new(settings);
        let (state, workers, lp, answers, seen) = Default::default();
        let mut world = Self { rng, market, state, keys: 0, workers, lp, answers, seen };
        world.state.refresh(&mut world.market);
        world
    }

    fn key(&mut self) -> String {
        self.keys += 1;
        format!("k{}", self.keys)
    }

    fn note(&mut self, happened: bool, what: impl Into<String>) {
        self.seen.extend(happened.then(|| what.into()));
    }

    /// Calls the book as a host that now and then loses the reply, and sends the call again.
    fn send(&mut self, operation: &str, input: Value) -> Result<Value, String> {
        let before = self.state.clone();
        let result = self.market.call(operation, &input);
        match (operation, &result) {
            ("matching.place_order", Ok(new)) => self.state.orders.push(json!({"id": new["id"]})),
            ("matching.place_offer", Ok(new)) => self.state.offers.push(new.clone()),
            _ => {}
        }
        self.state.refresh(&mut self.market);
        if let Err(code) = &result {
            assert!(self.state == before, "{operation} {input} was refused, and changed something");
            assert!(!["internal", "record_damaged", "invalid_input"].contains(&&**code), "{input}");
            self.note(true, format!("refused {code}"));
        }
        if self.rng.u8(..6) == 0 {
            let (once, again) = (self.state.clone(), self.market.call(operation, &input));
            let replayed = again.map(|reply| reply["replayed"] == true);
            assert_eq!(replayed, result.clone().map(|_| true), "{operation} {input}");
            self.state.refresh(&mut self.market);
            assert!(self.state == once, "{operation} {input} applied twice");
        }
        result
    }

    pub fn step(&mut self) {
        let worker = self.rng.usize(..2);
        match self.rng.u8(..100) {
            0..10 => self.place_offer(),
            10..22 => self.place_order(),
            22..34 => self.claim(worker),
            34..52 => self.finish(worker),
            52..58 => self.call_lp(),
            58..64 => self.deliver_answer(),
            64..76 => self.act_on_a_leg(&["unpaid", "paid", "lapsed", "in_review"]),
            76..78 => self.act_on_a_leg(&["released"]),
            78..80 => self.act_on_a_leg(&["reserved", "confirmed", "in_review"]),
            80..82 => self.end_one("matching.cancel_order", self.state.orders.clone()),
            82..84 => self.end_one("matching.withdraw_offer", self.state.offers.clone()),
            84..86 => self.freeze_or_thaw(),
            86 => self.workers[worker].clear(),
            87 => {
                let export = self.market.export();
                self.market.restart(&export);
            }
            88..97 => self.pass(&[1, 4_999, 5_000, 5_000, 10_000, 60_000]),
            _ => self.pass(&[300_000, 600_000, 1_800_000]),
        }
    }

    fn pass(&mut self, choices: &[i64]) {
        let end = self.market.now + self.rng.choice(choices).unwrap();
        // It stops wherever the LP's time to answer ends.
        while self.market.now < end {
            let (before, mut requests) =
                (self.state.clone(), self.market.all("matching.lp_requests"));
            requests.retain(|it| it["status"] == "unanswered" && it["answerBy"] != it["expiresAt"]);
            let timeouts = requests.iter().filter_map(|request| millis(&request["answerBy"]));
            let now = timeouts.fold(end, i64::min);
            self.market.now = now;
            self.state.refresh(&mut self.market);
            for request in requests.iter().filter(|it| millis(&it["answerBy"]) == Some(now)) {
                let was = before.orders.iter().find(|it| it["id"] == request["order"]).unwrap();
                let expected = model::without_lp(was, Outcome::of(was), &self.settings_for(was));
                assert_eq!(Outcome::of(&self.order(&was["id"])), expected, "from {was}");
                self.note(true, "LP timed out");
            }
        }
    }

    /// The market has no LP and no partner for a buyer whom they cannot pay.
    fn settings_for(&self, order: &Value) -> Value {
        let mut settings = self.market.settings.clone();
        let buyer = self.state.accounts.iter().find(|it| it["id"] == order["account"]);
        if buyer.map_or(!settings["lpAccount"].is_null(), |it| it["status"] == "frozen") {
            (settings["lpEnabled"], settings["partnerEnabled"]) = (false.into(), false.into());
        }
        settings
    }

    fn place_offer(&mut self) {
        let (seller, amount) = (PEOPLE[self.rng.usize(..4)], self.rng.i64(20..150));
        let min_leg = if self.rng.bool() { 0 } else { self.rng.i64(1..=amount) };
        let mut offer = json!({
            "key": self.key(), "market": "m", "seller": seller, "amount": amount, "minLeg": min_leg,
        });
        if self.rng.bool() {
            (offer["escrowAccount"], offer["rate"]) = (seller.into(), self.rng.i64(1..8).into());
        }
        drop(self.send("matching.place_offer", offer));
    }

    fn place_order(&mut self) {
        let (buyer, wait) = (PEOPLE[self.rng.usize(..4)], [0, 5, 15, 600][self.rng.usize(..4)]);
        let mut input = json!({
            "key": self.key(), "market": "m", "buyer": buyer,
            "amount": self.rng.i64(1..250), "waitSeconds": wait,
        });
        if self.rng.u8(..4) != 0 {
            input["account"] = buyer.into();
        }
        let before = self.state.clone();
        let is_open = |order: &&Value| {
            let in_review = list(&order["legs"]).iter().any(|leg| leg["status"] == "in_review");
            order["buyer"] == buyer && (order["endedAt"].is_null() || in_review)
        };
        let open = before.orders.iter().filter(is_open).count();
        // A late payment puts a leg of an ended order in review, which can take a buyer past the limit.
        let is_full = (1..=open).any(|count| self.market.settings["maxOpenOrders"] == count);
        let placed = self.send("matching.place_order", input.clone());
        assert!(is_full || placed != Err("too_many_match_orders".into()), "{input}");
        let Ok(placed) = placed else { return };
        assert!(!is_full, "{placed} is one too many");
        let waits = wait > 0 && self.market.settings["workerEnabled"] == true;
        assert_eq!(millis(&placed["waitUntil"]), waits.then_some(self.market.now + wait * 1000));
        let mut new = placed.clone();
        (new["status"], new["legs"], new["failures"]) = (json!("pending"), json!([]), json!(0));
        new["amount"] = input["amount"].take();
        self.check_attempt(&before, &new, &placed);
    }

    fn check_attempt(&mut self, before: &Snapshot, order: &Value, result: &Value) {
        let (settings, now) = (self.settings_for(order), self.market.now);
        let frozen = before.accounts.iter().filter(|account| account["status"] == "frozen");
        let frozen: Vec<_> = frozen.map(|account| &account["id"]).collect();
        let mut offers = before.offers.clone();
        offers.retain(|offer| !frozen.contains(&&offer["escrowAccount"]));
        let is_frozen = |order: &Value| frozen.contains(&&order["account"]);
        if is_frozen(order) {
            offers.clear();
            self.note(true, "buyer frozen");
        }
        let alone = model::take(order, &mut offers.clone(), &settings);
        let older = before.orders.iter().take_while(|other| other["id"] != order["id"]);
        let older = older.filter(|other| is_one_of(&other["status"], &["pending", "matching"]));
        for other in older.filter(|other| !is_frozen(other)) {
            model::take(other, &mut offers, &settings);
        }
        let taken = model::take(order, &mut offers, &settings);
        self.note(taken != alone, "left to an older order");
        let had_legs = !taken.legs.is_empty();
        let expected = model::attempt(order, taken, &settings, now);
        assert_eq!(Outcome::of(result), expected, "from {order}");
        self.note(expected.amount < number(&order["amount"]), "lowered");
        let gave_back = had_legs && expected.legs.is_empty() && expected.status != "cancelled";
        self.note(gave_back, "given back");
        self.note(true, format!("order {}", expected.status));
    }

    fn order(&self, id: &Value) -> Value {
        self.state.orders.iter().find(|order| order["id"] == *id).unwrap().clone()
    }

    fn claim(&mut self, worker: usize) {
        let before = self.state.clone();
        let input = json!({"key": self.key(), "market": "m", "limit": self.rng.u8(1..5)});
        let claim = self.send("matching.claim_orders", input).unwrap();
        for id in list(&claim["orders"]) {
            let was = before.orders.iter().find(|order| order["id"] == *id).unwrap();
            assert_eq!(was["status"], "pending", "two workers have {was}");
            self.workers[worker].push((id.clone(), claim.clone()));
        }
    }

    fn finish(&mut self, worker: usize) {
        self.rng.shuffle(&mut self.workers[worker]);
        let Some((id, claim)) = self.workers[worker].pop() else { return };
        let (before, order) = (self.state.clone(), self.order(&id));
        let holds = Some(self.market.now) < millis(&claim["expiresAt"]);
        match self.send("matching.finish_attempt", json!({"id": id, "claim": claim["id"]})) {
            Ok(result) => {
                assert!(holds && order["status"] == "matching", "a late finish of {order}");
                self.check_attempt(&before, &order, &result);
            }
            Err(code) => {
                assert_eq!(code, "match_claim_lost");
                assert!(!holds || order["status"] == "cancelled", "{order}");
            }
        }
    }

    /// The LP takes an id that it has seen for the same request. It may miss a request, or answer late.
    fn call_lp(&mut self) {
        for request in self.market.all("matching.lp_requests") {
            let id = text(&request["id"]).to_owned();
            if request["status"] == "cancel_due" {
                self.lp.insert(id.clone(), false);
                self.send("matching.confirm_lp_cancel", json!({"id": id})).unwrap();
            } else if self.rng.u8(..4) != 0 {
                let accepted = *self.lp.entry(id.clone()).or_insert(self.rng.bool());
                self.answers.push((id, accepted));
            }
        }
    }

    fn deliver_answer(&mut self) {
        self.rng.shuffle(&mut self.answers);
        let Some((id, accepted)) = self.answers.pop() else { return };
        let request = self.market.ok("matching.lp_request", json!({"id": id}));
        let before = self.order(&request["order"]);
        let mut answer = json!({"id": id, "accepted": accepted});
        if !request["assetCurrency"].is_null() {
            answer["rate"] = "0.5".into();
        }
        self.send("matching.answer_lp", answer).unwrap();
        let (after, mut expected) = (self.order(&request["order"]), Outcome::of(&before));
        if before["lpRequest"] != request["id"] {
            self.note(accepted && request["status"] == "abandoned", "accepted too late");
        } else if accepted && self.settings_for(&before)["lpEnabled"] == true {
            expected.legs.push(("lp".into(), number(&before["remainder"])));
            expected.status = "matched".into();
        } else {
            expected = model::without_lp(&before, expected, &self.settings_for(&before));
        }
        assert_eq!(Outcome::of(&after), expected, "from {before}");
    }

    fn act_on_a_leg(&mut self, statuses: &[&str]) {
        let legs = self.state.legs().filter(|leg| is_one_of(&leg["status"], statuses));
        let legs: Vec<_> = legs.collect();
        let Some(leg) = self.rng.choice(legs).cloned() else { return };
        let mut input = json!({"id": leg["order"], "leg": leg["number"]});
        let fitting = match text(&leg["status"]) {
            "paid" => ["confirm_leg", "confirm_leg", "dispute_leg"],
            "in_review" => ["resolve_leg"; 3],
            _ => ["mark_paid"; 3],
        };
        let any = ["mark_paid", "confirm_leg", "dispute_leg", "resolve_leg"];
        let choices = if self.rng.u8(..5) == 0 { &any[..] } else { &fitting[..] };
        let action = *self.rng.choice(choices).unwrap();
        if ["dispute_leg", "resolve_leg"].contains(&action) {
            (input["key"], input["reason"]) = (self.key().into(), "because".into());
        }
        if action == "mark_paid" {
            input["key"] = self.key().into();
        }
        if action == "resolve_leg" {
            input["verdict"] = if self.rng.bool() { "confirm" } else { "release" }.into();
        }
        let matched = !self.order(&leg["order"])["matchedAt"].is_null();
        let result = self.send(&format!("matching.{action}"), input);
        let owed = (action == "mark_paid" && matched)
            || (action == "confirm_leg" && leg["status"] == "paid");
        assert!(result.is_ok() || !owed, "{action} of {leg} was refused: {result:?}");
    }

    fn end_one(&mut self, operation: &str, choices: Vec<Value>) {
        if let Some(chosen) = self.rng.choice(choices) {
            drop(self.send(operation, json!({"id": chosen["id"]})));
        }
    }

    fn freeze_or_thaw(&mut self) {
        let account = self.rng.choice(&self.state.accounts).unwrap().clone();
        let verb = if account["status"] == "frozen" { "unfreeze" } else { "freeze" };
        let input = json!({"key": self.key(), "id": account["id"]});
        self.send(&format!("ledger.{verb}_account"), input).unwrap();
    }

    fn audit(&mut self) {
        assert_eq!(self.market.ok("audit", json!({}))["findings"], json!([]));
    }

    /// Ends all open work, after which nothing may be left reserved anywhere.
    pub fn wind_down(&mut self) {
        self.audit();
        self.pass(&[3_000_000]);
        for offer in self.market.all("matching.open_offers") {
            self.send("matching.withdraw_offer", json!({"id": offer["id"]})).unwrap();
        }
        self.act_on_a_leg(&["released"]);
        for leg in self.market.all("matching.open_legs") {
            let mut input = json!({"id": leg["order"], "leg": leg["number"]});
            if leg["status"] == "paid" {
                self.send("matching.confirm_leg", input).unwrap();
                continue;
            }
            input["reason"] = "closing".into();
            let settled = ["confirm", "release"].into_iter().any(|verdict| {
                (input["key"], input["verdict"]) = (self.key().into(), verdict.into());
                self.send("matching.resolve_leg", input.clone()).is_ok()
            });
            assert!(settled, "{leg} cannot be ended");
        }
        while !self.answers.is_empty() {
            self.deliver_answer();
        }
        self.call_lp();
        self.audit();

        for open in ["open_orders", "open_offers", "open_legs", "legs_in_review", "lp_requests"] {
            assert!(self.market.all(&format!("matching.{open}")).is_empty(), "{open}");
        }
        assert_eq!(self.market.ok("ledger.open_holds", json!({}))["items"], json!([]));
        assert_eq!(self.market.ok("next_deadline", json!({})), Value::Null);
        let used = self.state.legs().filter(|leg| leg["status"] == "confirmed");
        let used: BTreeSet<_> = used.filter_map(|leg| leg["lpRequest"].as_str()).collect();
        let reserved = self.lp.iter().filter(|(_, reserved)| **reserved).map(|(id, _)| &**id);
        assert_eq!(reserved.collect::<BTreeSet<_>>(), used, "the LP's reservations");

        let orders = self.state.orders.iter();
        let ends =
            orders.flat_map(|o| [("order", &o["status"]), ("cancelled", &o["cancelReason"])]);
        let legs = self.state.legs();
        let legs =
            legs.flat_map(|leg| [("leg", &leg["kind"]), ("review", &leg["review"]["cause"])]);
        let words = ends.chain(legs).filter_map(|(what, word)| Some((what, word.as_str()?)));
        self.seen.extend(words.map(|(what, word)| format!("{what} {word}")));
    }
}
