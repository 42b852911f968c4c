//! What real libraries signed, against what the book asked for. Each line of a file is one case,
//! with the `detail` that refuses it, if any.
//!
//! The bytes come from xrpl-py 5.2 and xrpl.js, from solders 0.28 with solana-py's token
//! instructions, and from the smart accounts of viem and permissionless, or eth-abi in their place.
#![allow(clippy::unwrap_used)]

use serde_json::{Value, json};
use support::SigningHost;

const XRPL: &str = include_str!("xrpl.jsonl");
const SOLANA: &str = include_str!("solana.jsonl");
const ERC4337: &str = include_str!("erc4337.jsonl");

fn cases(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn check(family: &str, lines: &str) {
    let wrong = cases(lines).filter_map(|case| {
        let decision = SigningHost::new(family, &case).run(None);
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
    assert_eq!(SigningHost::new("xrpl", &case).run(Some("tx"))["status"], "confirmed");

    let mut host = SigningHost::new("xrpl", &case);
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
            let mut host = SigningHost::new(family, &case);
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
