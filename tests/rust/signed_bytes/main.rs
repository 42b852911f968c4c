//! What real libraries signed, against what the book asked for. Each line of a file is one case,
//! with the `detail` that refuses it, if any.
//!
//! The bytes come from xrpl-py 5.2 and xrpl.js, from solders 0.28 with solana-py's token
//! instructions, and from the smart accounts of viem and permissionless, or eth-abi in their place.
#![allow(clippy::unwrap_used, clippy::panic)]

use serde_json::{Value, json};

/// A host with its own tables, and one intent.
struct Host {
    input: Value,
    signed: Value,
}

impl Host {
    fn new(family: &str, case: &Value) -> Self {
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
    fn run(&mut self, last: Option<&str>) -> Value {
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

const XRPL: &str = include_str!("xrpl.jsonl");
const SOLANA: &str = include_str!("solana.jsonl");
const ERC4337: &str = include_str!("erc4337.jsonl");

fn cases(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn check(family: &str, lines: &str) {
    let wrong = cases(lines).filter_map(|case| {
        let decision = Host::new(family, &case).run(None);
        let stored = decision["attempt"]["candidates"] != json!([]);
        let right = decision["detail"] == case["detail"] && stored == case["detail"].is_null();
        (!right).then(|| format!("{}: {}", case["about"], decision["detail"]))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn xrpl_bytes_have_every_field_and_no_other() {
    check("xrpl", XRPL);
}

#[test]
fn solana_instructions_make_the_movements() {
    check("solana", SOLANA);
}

#[test]
fn an_operation_holds_its_call() {
    check("erc4337", ERC4337);
}

/// The first release stored such bytes. They are made here by asking for the tag afterwards.
#[test]
fn stored_xrpl_bytes_without_their_tag_go_to_review() {
    let mut case = cases(XRPL).find(|case| case["about"] == "the tag is dropped").unwrap();
    let payload = case["intent"].as_object_mut().unwrap().remove("payload").unwrap();
    assert_eq!(Host::new("xrpl", &case).run(Some("tx"))["status"], "confirmed");

    let mut host = Host::new("xrpl", &case);
    host.run(Some("submit"));
    host.input["intent"]["payload"] = payload;
    let decision = host.run(Some("tx"));
    assert_eq!(decision["status"], "needs_review");
    assert_eq!(decision["detail"], case["detail"]);
}

#[test]
fn damaged_bytes_never_cause_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for (family, lines) in [("xrpl", XRPL), ("solana", SOLANA), ("erc4337", ERC4337)] {
        for case in cases(lines) {
            let mut host = Host::new(family, &case);
            let fresh = host.input.clone();
            for _ in 0..20 {
                let mut text = case["signed"].as_str().unwrap().to_owned();
                let at = random.usize(2..text.len());
                text.replace_range(at..=at, &random.digit(16).to_string());
                (host.input, host.signed) = (fresh.clone(), text.into());
                host.run(None);
            }
        }
    }
}
