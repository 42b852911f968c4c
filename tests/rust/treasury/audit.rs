//! The audit names each kind of damage to a treasury's records.

use holdbook::{Book, Operations, Time};
use serde_json::{Value, json};
use support::token_model::evm::{GAP, OUTSIDER};

use crate::host::Host;

#[test]
fn damage_is_found() {
    let mut host = Host::funded();
    let job = host.run(
        "withdraw",
        json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": "1" }),
    );
    host.deposit("kim", 600);
    host.mine(GAP + 1);
    host.deposit("lee", 1);
    host.mine(1);
    host.run("adjust_treasury", json!({ "token": "USD", "place": "settlement", "amount": "3", "block": 1, "reason": "a float" }));
    host.run("collect_settlement", json!({ "token": "USD", "amount": "2" }));
    host.reconcile(json!({ "tokens": ["USD"] }));
    host.assert_audit();
    let export = support::export(&mut host.book, host.now).unwrap();
    let intent = &job["intents"][0];

    for (kind, pointer, value, expected) in [
        ("treasury_posting", "/posting/amount", json!("9.99"), "its ledger transaction"),
        ("chain_scan", "/finalBlock", json!(999), "lacks its final"),
        ("chain_scan", "/poll/due", json!(null), "never due"),
        ("deposit", "/status", json!("orphaned"), "its postings"),
        ("deposit", "/sighting/units", json!("1"), "another amount"),
        ("deposit", "/sighting/blockHash", json!("0x"), "was replaced"),
        ("deposit_pocket", "/sweep", job["id"].clone(), "not its own"),
        ("deposit_pocket", "/sweep", json!(null), "another sweep"),
        ("treasury_job", "/intents", json!([intent, intent]), "may have paid"),
        ("treasury_job", "/status", json!("sending"), "its last intent"),
        ("treasury_outgoing", "/amount", json!("9.99"), "the open splits"),
        ("treasury_job", "/key", json!("another"), "not that of its key"),
        ("treasury_report", "/key", json!("another"), "not that of its key"),
        ("deposit", "/sighting/position", json!(7), "not that of its transfer"),
        ("treasury_job", "/hold", json!(null), "its hold"),
        ("treasury_job", "/amount", json!("9.99"), "its postings"),
    ] {
        let lines = export.lines().map(|text| {
            let mut line: Value = serde_json::from_str(text).unwrap();
            let records =
                line.get_mut("records").and_then(Value::as_array_mut).into_iter().flatten();
            for record in records.filter(|record| record["kind"] == kind) {
                *record["body"].pointer_mut(pointer).unwrap() = value.clone();
            }
            line.to_string()
        });
        let found =
            Book::import_unverified(lines).unwrap().at(Time::default()).audit(()).unwrap().findings;
        assert!(found.iter().any(|it| it.problem.contains(expected)), "{kind}{pointer}: {found:?}");
    }
}

#[test]
fn an_older_book_with_stray_entries_can_be_righted() {
    support::run("older/stray_entries").unwrap();
}
