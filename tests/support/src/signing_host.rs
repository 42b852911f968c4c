//! Taking an intent to the step at which the core checks what was signed.
#![allow(clippy::unwrap_used, clippy::panic)]

use serde_json::{Value, json};

/// A host with its own tables, and one intent.
pub struct SigningHost {
    /// What the next call of `next_step` starts from.
    pub input: Value,
    /// What its signer gives.
    pub signed: Value,
}

impl SigningHost {
    /// For a line of a file in `tests/rust/signed_bytes/`.
    pub fn new(family: &str, case: &Value) -> Self {
        let mut network = json!({"id": "net", "family": family});
        if family != "solana" {
            network["maxFee"] = "250".into();
        }
        if family == "erc4337" {
            network["entryPoint"] = "0x0000000071727De22E5E9d8BAf0edAc6f37da032".into();
            (network["entryPointVersion"], network["chainId"]) = ("v0.7".into(), 1.into());
        } else if let Some(id) = case.get("chainId") {
            network["chainId"] = id.clone();
        }
        let mut intent = case["intent"].clone();
        intent["network"] = "net".into();
        let now = "2026-01-01T00:00:00Z";
        let input = json!({"id": "row", "network": network, "intent": intent, "now": now});
        Self { input, signed: case["signed"].clone() }
    }

    fn decide(&mut self, mut input: Value) -> Value {
        input.as_object_mut().unwrap().extend(self.input.as_object().unwrap().clone());
        let reply = holdbook::boundary::rule("chain.next_step", &input.to_string(), false);
        let reply: Value = serde_json::from_str(&reply).unwrap();
        let decision = reply.get("ok").unwrap_or_else(|| panic!("{reply}"));
        for name in ["state", "nextNonce"].into_iter().filter(|name| !decision[name].is_null()) {
            self.input[name] = decision[name].clone();
        }
        decision.clone()
    }

    /// Does steps up to the one that calls `last`, or without it the one that signs.
    pub fn run(&mut self, last: Option<&str>) -> Value {
        loop {
            let step = self.decide(json!({}))["step"].take();
            let result = self.answer(&step);
            let report = json!({"action": "report", "number": step["number"], "result": result});
            let decision = self.decide(report);
            if step["method"].as_str() == last {
                return decision;
            }
        }
    }

    fn answer(&self, step: &Value) -> Value {
        match step["method"].as_str() {
            None if step["unsigned"]["entryPoint"].is_null() => self.signed.clone(),
            None => {
                let mut operation = step["unsigned"].clone();
                for name in ["callGasLimit", "verificationGasLimit", "preVerificationGas"] {
                    operation[name] = "0x1".into();
                }
                (operation["callData"], operation["signature"]) =
                    (self.signed.clone(), "0x01".into());
                operation
            }
            Some("eth_call" | "eth_maxPriorityFeePerGas" | "eth_gasPrice") => "0x1".into(),
            Some("getLatestBlockhash") => {
                let blockhash = bs58::encode([4; 32]).into_string();
                let value = json!({"blockhash": blockhash, "lastValidBlockHeight": 1150});
                json!({"context": {"slot": 1000}, "value": value})
            }
            Some("account_info") => {
                json!({"validated": true, "ledger_index": 100, "account_data": {"Sequence": 4}})
            }
            Some("fee") => json!({"drops": {"open_ledger_fee": "12"}}),
            Some("submit") => json!({"engine_result": "tesSUCCESS"}),
            Some("tx") => json!({
                "validated": true,
                "hash": step["params"][0]["transaction"],
                "ledger_index": 101,
                "Fee": "12",
                "Destination": self.input["intent"]["movements"][0]["destination"],
                "meta": {"TransactionResult": "tesSUCCESS", "delivered_amount": "10"},
            }),
            Some(method) => panic!("{method} is not expected"),
        }
    }
}
