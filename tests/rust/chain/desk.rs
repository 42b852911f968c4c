//! A book with one wallet, and a host that works it against the model's chain without faults.

use holdbook::boundary::MemoryHandle;
use holdbook::chain::ChainFamily;
use serde_json::{Value, json};
use support::wallet_model::blocks::{Blocks, View};
use support::wallet_model::node::{ENTRY_POINT, Node, TOKEN, parties};
use support::wallet_model::signer::sign;

pub struct Desk {
    family: ChainFamily,
    book: MemoryHandle,
    blocks: Blocks,
    head: usize,
    pool: Vec<usize>,
    keys: usize,
    pub now: i64,
}

impl Desk {
    pub fn new(family: ChainFamily, next_nonce: i64) -> Self {
        let (book, blocks) =
            (MemoryHandle::new(r#"{"fieldCase": "camel"}"#).unwrap(), Blocks::default());
        let mut desk = Self { family, book, blocks, head: 0, pool: Vec::new(), keys: 0, now: 0 };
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
        let (view, mut signed) = (View { head: self.head, finalized: self.head }, None);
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
                let raw = first.as_str().map_or_else(|| first.to_string(), String::from);
                self.pool.extend(self.blocks.transactions.0.iter().position(|it| it.raw == raw));
                json!("accepted")
            }
            Some(method) => Node { family, blocks: &self.blocks, view, pruned: false }
                .answer(method, &step["params"]),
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
        self.work();
        assert_eq!(self.call("audit", json!({})).unwrap()["findings"], json!([]));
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
