//! A book with one wallet, and a host that works it against the model's chain without faults.

use std::collections::BTreeMap;

use holdbook::boundary::MemoryHandle;
use holdbook::chain::ChainFamily;
use serde_json::{Value, json};
use support::wallet_model::blocks::{Blocks, Transaction, View};
use support::wallet_model::node::{ENTRY_POINT, Node, TOKEN, parties};
use support::wallet_model::quirks::Quirks;
use support::wallet_model::signer::sign;

pub struct Desk {
    family: ChainFamily,
    book: MemoryHandle,
    blocks: Blocks,
    head: usize,
    pool: Vec<usize>,
    keys: usize,
    pub now: i64,
    pub quirks: Quirks,
    /// How many blocks are not final.
    pub lag: usize,
    /// How often the model was asked each method with each first param.
    calls: BTreeMap<(String, String), usize>,
}

impl Desk {
    pub fn new(family: ChainFamily, next_nonce: i64) -> Self {
        let (book, blocks) =
            (MemoryHandle::new(r#"{"fieldCase": "camel"}"#).unwrap(), Blocks::default());
        let (head, pool, keys, now, quirks, lag, calls) = Default::default();
        let mut desk = Self { family, book, blocks, head, pool, keys, now, quirks, lag, calls };
        let mut network = json!({
            "id": "net", "family": family, "chainId": 1,
            "maxFee": "1000000", "pollMs": 1000, "maxPollMs": 1000,
        });
        if family == ChainFamily::Erc4337 {
            (network["entryPoint"], network["entryPointVersion"]) =
                (ENTRY_POINT.into(), "v0.7".into());
        }
        let mut wallet =
            json!({"network": "net", "address": desk.wallet(), "nextNonce": next_nonce});
        if family == ChainFamily::Solana {
            network.as_object_mut().unwrap().remove("maxFee");
            wallet.as_object_mut().unwrap().remove("nextNonce");
        }
        desk.call("chain.add_network", network).unwrap();
        desk.call("chain.add_wallet", wallet).unwrap();
        desk
    }

    fn wallet(&self) -> &'static str {
        parties(self.family)[0]
    }

    pub fn call(&mut self, operation: &str, input: Value) -> Result<Value, Value> {
        let result = self.book.call(operation, &input.to_string(), self.now);
        let mut result: Value = serde_json::from_str(&result).unwrap();
        result.get_mut("ok").map(Value::take).ok_or_else(|| result["error"].take())
    }

    /// Calls under a new key.
    pub fn keyed(&mut self, operation: &str, mut input: Value) -> Result<Value, Value> {
        self.keys += 1;
        input["key"] = self.keys.to_string().into();
        self.call(operation, input)
    }

    pub fn on_wallet(&mut self, operation: &str, mut input: Value) -> Result<Value, Value> {
        (input["network"], input["address"]) = ("net".into(), self.wallet().into());
        self.keyed(operation, input)
    }

    /// Makes an intent, and gives what names it in a call.
    pub fn submit(&mut self, data_bytes: usize) -> Value {
        let data = format!("0x{}", "01".repeat(data_bytes));
        let input = json!({"network": "net", "wallet": self.wallet(), "to": TOKEN, "data": data});
        json!({"id": self.keyed("chain.submit", input).unwrap()["id"]})
    }

    /// Makes an intent that pays what the model's nodes say was paid.
    pub fn transfer(&mut self) -> Value {
        let [wallet, payee] = parties(self.family);
        let mut input =
            json!({"network": "net", "wallet": wallet, "destination": payee, "amount": "10"});
        if matches!(self.family, ChainFamily::Evm | ChainFamily::Erc4337) {
            input["token"] = TOKEN.into();
        }
        json!({"id": self.keyed("chain.transfer", input).unwrap()["id"]})
    }

    pub fn intent(&mut self, id: &Value) -> Value {
        self.call("chain.intent", id.clone()).unwrap()
    }

    pub fn claim(&mut self) -> Vec<Value> {
        let claim = self.keyed("chain.claim_steps", json!({"network": "net"})).unwrap();
        claim["steps"].as_array().unwrap().clone()
    }

    pub fn answer(&mut self, step: &Value) {
        let (family, first) = (self.family, &step["params"][0]);
        let finalized = self.blocks.chain(self.head).nth(self.lag).unwrap_or_default();
        let (view, mut signed) = (View { head: self.head, finalized }, None);
        let node = Node { family, blocks: &self.blocks, view, pruned: false, quirks: self.quirks };
        let call = (step["method"].as_str().unwrap_or("sign").into(), first.to_string());
        *self.calls.entry(call).or_default() += 1;
        let result = match step["method"].as_str() {
            None => {
                let transaction = sign(family, &step["unsigned"]);
                signed = Some(self.blocks.transactions.id(transaction.clone()));
                transaction.raw.into()
            }
            Some(method)
                if method.starts_with("eth_send")
                    || matches!(method, "submit" | "sendTransaction") =>
            {
                let first = first.get("tx_blob").unwrap_or(first);
                let raw = first.as_str().map_or_else(|| first.to_string(), String::from);
                let id = self.blocks.transactions.0.iter().position(|it| it.raw == raw).unwrap();
                let answer = node.broadcast(id, self.pool.iter().copied());
                self.pool.extend(answer.is_ok().then_some(id));
                answer.unwrap_or_else(|refusal| refusal)
            }
            Some(method) => node.answer(method, &step["params"]),
        };
        let intent = self.report(step, result);
        if let Some(id) = signed {
            self.blocks.hashes.insert(id, intent["hash"].as_str().unwrap().into());
        }
    }

    fn report(&mut self, step: &Value, result: Value) -> Value {
        let mut report = json!({"id": step["id"], "number": step["number"]});
        if !result.is_null() {
            report["result"] = result;
        }
        self.call("chain.report_step", report).unwrap()
    }

    /// Lets a wait pass, and does every step that is due without another.
    pub fn work(&mut self) {
        self.work_with(|_, _| None);
    }

    /// The same, with the answers that `node` gives to a method and its params in place of the model's.
    pub fn work_with(&mut self, mut node: impl FnMut(&str, &Value) -> Option<Value>) {
        self.now += 1000;
        while let steps @ [_, ..] = self.claim().as_slice() {
            for step in steps {
                match step["method"].as_str().and_then(|method| node(method, &step["params"])) {
                    Some(result) => drop(self.report(step, result)),
                    None => self.answer(step),
                }
            }
        }
    }

    /// Works, mines all that can be, newest first, and works again.
    pub fn settle(&mut self) {
        self.work();
        while let Some(&id) = self.pool.iter().rfind(|id| self.blocks.can_mine(self.head, **id)) {
            self.head = self.blocks.mine(self.head, 0, Some((id, true)));
        }
        // An intent that needs a header which another is reading waits for a round.
        for _ in 0..8 {
            self.work();
            let open = self.call("chain.open_intents", json!({"network": "net"})).unwrap();
            if open["items"].as_array().unwrap().iter().all(|it| it["status"] != "included") {
                break;
            }
        }
        assert_eq!(self.call("audit", json!({})).unwrap()["findings"], json!([]));
    }

    /// Works, and mines a block with the newest pooled transaction that fits, so many times.
    pub fn run(&mut self, blocks: usize) {
        for _ in 0..blocks {
            self.work();
            self.mine();
        }
    }

    pub fn mine(&mut self) {
        let fits = self.pool.iter().rfind(|id| self.blocks.can_mine(self.head, **id));
        self.head = self.blocks.mine(self.head, 0, fits.map(|id| (*id, true)));
    }

    /// Mines a transaction that someone else signed with the wallet's key.
    pub fn mine_a_stranger(&mut self) {
        let (raw, nonce) =
            (format!("0x{:e>64}", self.head), Some(self.blocks.next_nonce(self.head)));
        let stranger =
            Transaction { raw: raw.clone(), nonce, last: usize::MAX, pays: false, terms: None };
        let id = self.blocks.transactions.id(stranger);
        self.blocks.hashes.insert(id, raw);
        self.head = self.blocks.mine(self.head, 0, Some((id, false)));
    }

    /// Takes the last blocks off the chain, and puts as many empty ones in their place.
    pub fn reorganise(&mut self, depth: usize) {
        self.head = self.blocks.chain(self.head).nth(depth).unwrap();
        (0..depth).for_each(|_| self.head = self.blocks.mine(self.head, 1, None));
    }

    /// How often a method was called, with a first param that has this text in it.
    pub fn calls(&self, method: &str, param: &str) -> usize {
        let calls =
            self.calls.iter().filter(|((it, first), _)| it == method && first.contains(param));
        calls.map(|(_, count)| count).sum()
    }

    pub fn is_paused(&mut self) -> bool {
        let wallet = json!({"network": "net", "address": self.wallet()});
        self.call("chain.wallet", wallet).unwrap()["paused"] == true
    }

    pub fn mine_nothing(&mut self) {
        self.head = self.blocks.mine(self.head, 0, None);
    }

    pub fn payments(&self) -> usize {
        self.blocks.payments(self.head)
    }

    pub fn largest_commit(&mut self) -> usize {
        let export = support::export(&mut self.book, self.now).unwrap();
        export.lines().map(str::len).max().unwrap()
    }
}
