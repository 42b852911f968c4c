//! The chain of a treasury, with a token and its contracts, and nodes that lag or fail.

use std::collections::{BTreeMap, BTreeSet};

use holdbook::chain::{ChainStep, IntentId};
use serde_json::{Value, json};
use support::token_model::evm::{
    Act, COIN, Evm, GAP, HOT, SETTLEMENT, USD, address_of, keccak, number,
};
use support::token_model::node::{Node, Provider};

use crate::auditor::Auditor;
use crate::post::Desk;
use support::wallet_model::signer;

/// The deposit account that was paid before the treasury began, and never since.
pub const EARLY: &str = "early";

pub struct Tokens {
    pub evm: Evm,
    pub provider: Provider,
    /// The hash of that payment.
    pub early_payment: String,
    /// The intent of each hash that was sent.
    owners: BTreeMap<String, IntentId>,
    /// What each of the signed bytes asked for.
    signed: BTreeMap<String, Value>,
}

impl Tokens {
    pub fn new() -> Self {
        let mut evm = Evm::new();
        evm.submit(Act::Pay(vec![(COIN, HOT.into(), 10_i128.pow(18))]));
        evm.submit(Act::Pay([HOT, SETTLEMENT].map(|to| (USD, to.into(), 5000)).into()));
        let early_payment = evm.submit(Act::Pay(vec![(USD, address_of(EARLY), 7)]));
        (0..=GAP).for_each(|_| evm.mine());
        let (provider, owners, signed) = Default::default();
        Self { evm, provider, early_payment, owners, signed }
    }

    /// A node's whole reply.
    pub fn call(&self, desk: &mut Desk, method: &str, params: &Value) -> Value {
        if desk.faults.chain_trouble.strikes(desk.rng) && desk.one_in(4) {
            return json!({"error": {"message": "timed out"}});
        }
        if method == "eth_chainId" && !desk.closing && desk.one_in(3) {
            return json!({"result": "0x5"});
        }
        let blocks = &self.evm.blocks;
        let lags = desk.faults.lag.strikes(desk.rng) && desk.one_in(2);
        let recent = desk.rng.usize((blocks.len() - GAP - 2).max(GAP + 1)..blocks.len());
        let head = &blocks[if lags { recent } else { self.evm.head }];
        match (Node { evm: &self.evm, head, provider: self.provider }).answer(method, params) {
            Ok(result) => json!({"result": result}),
            Err(message) => json!({"error": {"code": -32000, "message": message}}),
        }
    }

    pub fn take_step(&mut self, desk: &mut Desk, step: &ChainStep) -> Value {
        match step.method.as_deref() {
            None => {
                let raw = signer::evm(&step.unsigned.0);
                self.signed.insert(raw.clone(), step.unsigned.0.clone());
                raw.into()
            }
            Some("eth_sendRawTransaction") => {
                let raw = step.params.0[0].as_str().unwrap();
                let stored = desk.auditor.intents.get(step.id.parse().unwrap()).hash_of(raw);
                let hash = keccak(hex::decode(&raw[2..]).unwrap());
                assert_eq!(stored, Some(&*hash), "bytes were sent, and are not stored");
                self.owners.insert(hash.clone(), step.id.parse().unwrap());
                self.evm.pool.push((hash.clone(), Act::Call(self.signed[raw].clone())));
                hash.into()
            }
            Some(method) => {
                let mut reply = self.call(desk, method, &step.params.0);
                // The receipt of one transaction in eight never says whether it succeeded.
                if let Some(status) = reply.pointer_mut("/result/status")
                    && step.params.0[0].as_str().unwrap().ends_with(['0', '1'])
                {
                    status.take();
                }
                reply
            }
        }
    }

    /// Whether a final block shows that the intent did what it was for. A cancellation has no data.
    pub fn has_paid(&self, intent: IntentId) -> bool {
        let lasting = &self.evm.tip().line[..=self.evm.finalized];
        lasting.iter().flat_map(|id| &self.evm.blocks[*id].done).any(|(hash, act, logs)| {
            let acts = matches!(act, Act::Call(call) if call["data"] != "0x");
            acts && logs.is_some() && self.owners[hash] == intent
        })
    }

    pub fn grow(&mut self, desk: &mut Desk) {
        if desk.faults.reorg.strikes(desk.rng) && self.evm.tip().height() > GAP + 1 {
            let depth = desk.rng.usize(..=self.evm.tip().height() - self.evm.finalized);
            self.reorganise(depth, |_, act| matches!(act, Act::Halt(_)) || !desk.one_in(4));
        }
        self.evm.mine();
    }

    /// A payer takes back a payment that is not final yet.
    pub fn take_back(&mut self, payment: &str) {
        self.reorganise(self.evm.tip().height() - self.evm.finalized, |hash, _| hash != payment);
    }

    fn reorganise(&mut self, depth: usize, mut keeps: impl FnMut(&str, &Act) -> bool) {
        self.evm.unmine(depth);
        self.evm.pool.retain(|(hash, act)| keeps(hash, act));
        (0..depth).for_each(|_| self.evm.mine());
    }

    /// The height of the last block in which anything happened.
    pub fn last_news(&self) -> i64 {
        let mut line = self.evm.tip().line.iter();
        line.rposition(|id| !self.evm.blocks[*id].done.is_empty()).unwrap() as i64
    }

    /// No two requests have the same amount, so a transfer tells which it is.
    pub fn check(&self, auditor: &Auditor, accounts: &[&str]) {
        let (tip, mut sent) = (self.evm.tip(), BTreeSet::new());
        let done = tip.line.iter().flat_map(|id| &self.evm.blocks[*id].done);
        for logs in done.filter_map(|done| done.2.as_ref()) {
            if logs.first().is_some_and(|log| [HOT, SETTLEMENT].contains(&&*log[1])) {
                let whole: i128 = logs.iter().map(|log| number(&log[3])).sum();
                assert!(sent.insert(whole), "{whole} was sent twice");
            }
        }
        let deposits = accounts.iter().map(|account| address_of(account)).collect();
        for (place, addresses) in [
            ("hot_wallet", vec![HOT.to_owned()]),
            ("settlement", vec![SETTLEMENT.to_owned()]),
            ("deposit_addresses", deposits),
        ] {
            let there: i128 = addresses.iter().map(|it| tip.state.balance(USD, it)).sum();
            let booked = -auditor.balance(&format!("USD@tokens/{place}"));
            assert_eq!(booked, there, "the ledger and the chain disagree on the {place}");
        }
    }
}
