//! A book, a chain and the two loops between them.

use std::collections::BTreeMap;

use holdbook::boundary::MemoryHandle;
use serde_json::{Value, json};
use support::token_model::evm::{
    Act, CODE_HASH, COIN, EUR, Evm, FACTORY, GAP, GENESIS, HOT, SETTLEMENT, SPLITTER, USD,
    address_of, keccak,
};
use support::token_model::node::{Node, Provider};
use support::wallet_model::signer;

/// Changes a node's whole reply to a method with its params.
pub type Tamper = Box<dyn FnMut(&str, &Value, Value) -> Value>;

pub struct Host {
    pub book: MemoryHandle,
    pub evm: Evm,
    pub now: i64,
    /// With it, some calls fail or reach a node that lags or stalled on a fork.
    pub faults: Option<fastrand::Rng>,
    pub tamper: Tamper,
    pub provider: Provider,
    /// The method of each call that reached the provider, and the time.
    pub asked: Vec<(String, i64)>,
    /// The operation, input and time of every call so far.
    pub calls: Vec<(String, Value, i64)>,
    signed: BTreeMap<String, Value>,
    keys: usize,
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().or(list["items"].as_array()).unwrap()
}

/// An amount's base units.
pub fn units(amount: &Value) -> i128 {
    amount.as_str().unwrap().replace('.', "").parse().unwrap()
}

#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(actual[name], *value, "{name} of {actual}");
    }
}

pub fn treasury() -> Value {
    json!({
        "hotWallet": HOT, "settlement": SETTLEMENT, "factory": FACTORY, "initCodeHash": CODE_HASH,
        "splitter": SPLITTER, "coin": "ETH", "coinDecimals": 18,
    })
}

impl Host {
    /// A network without a treasury.
    pub fn bare(mut settings: Value) -> Self {
        let mut host = Self {
            book: MemoryHandle::new(r#"{"name": "main", "fieldCase": "camel"}"#).unwrap(),
            evm: Evm::new(),
            now: GENESIS as i64 * 1000,
            faults: None,
            tamper: Box::new(|_, _, reply| reply),
            provider: Provider::default(),
            asked: Vec::new(),
            calls: Vec::new(),
            signed: BTreeMap::new(),
            keys: 0,
        };
        (settings["maxFee"], settings["pollMs"], settings["maxPollMs"]) =
            ("250".into(), 1000.into(), 1000.into());
        (settings["id"], settings["family"], settings["chainId"]) =
            ("net".into(), "evm".into(), 1.into());
        host.ok("chain.add_network", settings);
        host
    }

    /// An active treasury with USD and EUR, the accounts `kim` and `lee`, and one ETH for gas.
    pub fn with(settings: Value) -> Self {
        let mut host = Self::bare(settings);
        host.evm.submit(Act::Pay(vec![(COIN, HOT.into(), 10_i128.pow(18))]));
        host.evm.mine();
        host.on("add_treasury", treasury());
        host.on(
            "add_token",
            json!({ "symbol": "USD", "address": USD, "decimals": 2, "minCollection": "5" }),
        );
        host.on("add_token", json!({ "symbol": "EUR", "address": EUR, "decimals": 0 }));
        host.run("adjust_treasury", json!({ "token": "ETH", "place": "hot_wallet", "amount": "1", "block": 1, "reason": "gas" }));
        host.work();
        for id in ["kim", "lee"] {
            host.ok("chain.create_deposit_account", json!({ "id": id }));
        }
        host
    }

    pub fn new() -> Self {
        Self::with(json!({}))
    }

    /// `kim` has deposited 100 USD, which is in the hot wallet.
    pub fn funded() -> Self {
        let mut host = Self::new();
        host.deposit("kim", 10_000);
        host.on("deploy_address", json!({ "account": "kim" }));
        host.finish();
        host
    }

    pub fn call(&mut self, operation: &str, input: Value) -> Value {
        let result = self.book.call(operation, &input.to_string(), self.now);
        self.calls.push((operation.into(), input, self.now));
        serde_json::from_str(&result).unwrap()
    }

    #[track_caller]
    pub fn ok(&mut self, operation: &str, input: Value) -> Value {
        let result = self.call(operation, input);
        result.get("ok").unwrap_or_else(|| panic!("{operation} gave {result}")).clone()
    }

    /// An operation of the chain on the network.
    #[track_caller]
    pub fn on(&mut self, operation: &str, mut input: Value) -> Value {
        input["network"] = "net".into();
        self.ok(&format!("chain.{operation}"), input)
    }

    /// Tries an operation under a new key: on the network, unless it names an `id`.
    pub fn attempt(&mut self, operation: &str, mut input: Value) -> Value {
        self.keys += 1;
        input["key"] = format!("key-{}", self.keys).into();
        if input.get("id").is_none() {
            input["network"] = "net".into();
        }
        let machine = if operation.contains('.') { "" } else { "chain." };
        self.call(&format!("{machine}{operation}"), input)
    }

    #[track_caller]
    pub fn run(&mut self, operation: &str, input: Value) -> Value {
        let result = self.attempt(operation, input);
        result.get("ok").unwrap_or_else(|| panic!("{operation} gave {result}")).clone()
    }

    #[track_caller]
    pub fn refused(&mut self, operation: &str, input: Value, code: &str) {
        let result = self.attempt(operation, input);
        assert_eq!(result["error"]["code"], code, "{operation} gave {result}");
    }

    /// A job, a deposit or an intent as it stands now.
    pub fn again(&mut self, operation: &str, old: &Value) -> Value {
        self.ok(&format!("chain.{operation}"), json!({ "id": old.get("id").unwrap_or(old) }))
    }

    pub fn ledger(&mut self, token: &str, name: &str) -> Value {
        self.ok("ledger.account", json!({ "id": format!("{token}@net/{name}") }))
    }

    /// The base units of some USD accounts.
    pub fn usd<const N: usize>(&mut self, names: [&str; N]) -> [i128; N] {
        names.map(|name| units(&self.ledger("USD", name)["balance"]))
    }

    /// The events of one kind of thing: what follows `prefix` in each type, and the id.
    pub fn events(&mut self, prefix: &str) -> Vec<(String, Value)> {
        let (mut found, mut input) = (Vec::new(), json!({ "limit": 1000 }));
        loop {
            let page = self.ok("events", input.clone());
            found.extend(items(&page).iter().filter_map(|event| {
                Some((event["type"].as_str()?.strip_prefix(prefix)?.into(), event["id"].clone()))
            }));
            if page["next"].is_null() || items(&page).is_empty() {
                return found;
            }
            input["after"] = page["next"].clone();
        }
    }

    pub fn story(&mut self, prefix: &str) -> String {
        Vec::from_iter(self.events(prefix).into_iter().map(|event| event.0)).join(" ")
    }

    pub fn times_asked(&self, method: &str) -> usize {
        self.asked.iter().filter(|(asked, _)| asked == method).count()
    }

    pub fn deposit(&mut self, account: &str, cents: i128) -> String {
        self.evm.submit(Act::Pay(vec![(USD, address_of(account), cents)]))
    }

    pub fn rpc(&mut self, call: &Value) -> Value {
        let (method, params) = (call["method"].as_str().unwrap(), &call["params"]);
        let earlier = self.asked.iter().rev().take_while(|(_, at)| *at == self.now).count();
        self.asked.push((method.into(), self.now));
        if let Some(reply) = self.provider.turns_away(earlier) {
            return reply;
        }
        let (mut head, mut roll) = (self.evm.head, 9);
        if let Some(rng) = &mut self.faults {
            roll = rng.u8(..20);
            let recent = self.evm.blocks.len().saturating_sub(GAP + 2)..self.evm.blocks.len();
            head = if roll > 16 { rng.usize(recent) } else { head };
        }
        let reply = if roll == 0 {
            json!({ "error": { "message": "timed out" } })
        } else if method == "eth_sendRawTransaction" {
            let raw = params[0].as_str().unwrap();
            let hash = keccak(hex::decode(&raw[2..]).unwrap());
            self.evm.pool.push((hash.clone(), Act::Call(self.signed[raw].clone())));
            json!({ "result": hash })
        } else {
            let (head, provider) = (&self.evm.blocks[head], self.provider);
            match (Node { evm: &self.evm, head, provider }).answer(method, params) {
                Ok(result) => json!({ "result": result }),
                Err(message) => json!({ "error": { "code": -32000, "message": message } }),
            }
        };
        (self.tamper)(method, params, reply)
    }

    /// Does the reads that are due, once. Gives whether there were any.
    pub fn read(&mut self) -> bool {
        let due = self.on("due_reads", json!({}));
        for read in items(&due["reads"]) {
            let answers = Vec::from_iter(items(&read["calls"]).iter().map(|call| self.rpc(call)));
            let report = json!({ "id": read["id"], "number": read["number"], "answers": answers });
            self.ok("chain.report_read", report.clone());
            if self.faults.as_mut().is_some_and(|rng| rng.u8(..10) == 0) {
                assert_eq!(self.ok("chain.report_read", report)["replayed"], true);
            }
        }
        !items(&due["reads"]).is_empty()
    }

    /// The same for the steps of intents.
    pub fn step(&mut self) -> bool {
        let due = self.on("next_step_at", json!({}));
        if due.as_str().is_none_or(|due| due.parse::<holdbook::Time>().unwrap().millis() > self.now)
        {
            return false;
        }
        for step in items(&self.run("claim_steps", json!({}))["steps"]) {
            let result = if step["method"].is_null() {
                let raw = signer::evm(&step["unsigned"]);
                self.signed.insert(raw.clone(), step["unsigned"].clone());
                raw.into()
            } else {
                self.rpc(step)
            };
            self.ok(
                "chain.report_step",
                json!({ "id": step["id"], "number": step["number"], "result": result }),
            );
        }
        true
    }

    /// Lets one wait pass, and does all that is then due.
    pub fn work(&mut self) {
        self.now += 1000;
        let rounds = (0..1000).take_while(|_| self.read() | self.step()).count();
        assert!(rounds < 1000, "the book never rests");
    }

    /// Mines blocks, with the host at work after each.
    pub fn mine(&mut self, blocks: usize) {
        for _ in 0..blocks {
            self.evm.mine();
            self.work();
        }
    }

    /// Goes on until nothing is on its way.
    pub fn finish(&mut self) {
        for _ in 0..200 {
            self.work();
            self.mine(GAP + 1);
            let jobs = self.on("open_jobs", json!({}));
            let busy = items(&jobs)
                .iter()
                .any(|job| job["status"] == "waiting" || job["status"] == "sending");
            if !busy && items(&self.on("open_deposits", json!({ "status": "detected" }))).is_empty()
            {
                return;
            }
        }
        panic!("jobs never end: {}", self.on("open_jobs", json!({})));
    }

    pub fn reconcile(&mut self, input: Value) -> Value {
        let report = self.run("reconcile_treasury", input);
        self.work();
        self.again("treasury_report", &report)
    }

    #[track_caller]
    pub fn assert_audit(&mut self) {
        assert_has(&self.ok("audit", json!({})), json!({ "findings": [] }));
    }

    /// The ledger agrees with the chain in every token and the coin, and with itself.
    #[track_caller]
    pub fn assert_sound(&mut self) {
        let report = self.reconcile(json!({ "tokens": ["ETH", "USD", "EUR"] }));
        assert_eq!(report["ok"], true, "{report}");
        self.assert_audit();
    }
}
