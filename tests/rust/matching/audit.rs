//! The audit names each kind of damage to a market's records.

use serde_json::{Value, json};

use crate::market::{Market, list, text};

/// A market with a waiting order, one that awaits the LP, and one with a confirmed peer leg and an
/// unpaid LP leg, which came through a link.
fn busy_market() -> Market {
    let mut market =
        Market::new(json!({"workerEnabled": true, "lpEnabled": true, "lpAccount": "mint"}));
    let offer = |key: &str| {
        json!({
            "key": key, "market": "m", "seller": "p0", "amount": 60,
            "escrowAccount": "p0", "rate": 2,
        })
    };
    let order = |key: &str, wait: i64| {
        json!({
            "key": key, "market": "m", "buyer": "p1", "amount": 100,
            "account": "p1", "waitSeconds": wait,
        })
    };
    market.ok("matching.place_offer", offer("sold"));
    let mut paid = order("paid", 0);
    let link = market.ok("matching.create_link", json!({"key": "link", "market": "m"}));
    paid["link"] = link["id"].clone();
    let paid = market.ok("matching.place_order", paid);
    market.ok("matching.answer_lp", json!({"id": paid["lpRequest"], "accepted": true, "rate": 1}));
    market.ok("matching.mark_paid", json!({"key": "pay", "id": paid["id"], "leg": 1}));
    market.ok("matching.confirm_leg", json!({"id": paid["id"], "leg": 1}));
    market.ok("matching.place_order", order("asking", 0));
    market.ok("matching.place_offer", offer("taken"));
    market.ok("matching.place_order", order("waiting", 60));
    market
}

/// The findings after one field is changed in every version of what `key` made.
fn findings_after(kind: &str, key: &str, pointer: &str, value: &Value) -> Vec<String> {
    let mut market = busy_market();
    let mut export = String::new();
    for line in market.export().lines() {
        let mut line: Value = serde_json::from_str(line).unwrap();
        for record in line.get_mut("records").and_then(Value::as_array_mut).into_iter().flatten() {
            if record["kind"] == kind
                && record["body"]["key"].as_str().unwrap_or("") == key
                && let Some(field) = record["body"].pointer_mut(pointer)
            {
                *field = value.clone();
            }
        }
        export += &format!("{line}\n");
    }
    market.restart_forged(&export);
    let report = market.ok("audit", json!({}));
    list(&report["findings"]).iter().map(|finding| text(&finding["problem"]).into()).collect()
}

#[test]
fn an_untouched_market_passes() {
    assert_eq!(findings_after("match_order", "paid", "/buyer", &json!("p1")), [""; 0]);
}

#[test]
fn damage_is_named() {
    let (order, offer, later) = ("match_order", "match_offer", json!("2026-01-01T00:10:00Z"));
    let cases = [
        (order, "waiting", "/amount", json!("59"), "its legs exceed it"),
        (order, "paid", "/amount", json!("101"), "its legs do not equal it"),
        (order, "waiting", "/requested", json!("99"), "more than was requested"),
        (order, "waiting", "/waitUntil", Value::Null, "its status does not fit"),
        (order, "waiting", "/expiresAt", json!("2026-01-01T00:00:30Z"), "expires while it waits"),
        (order, "waiting", "/keepsAccount", json!(false), "keep the buyer's account open"),
        (order, "waiting", "/legs/0/status", json!("unpaid"), "a leg's status does not fit"),
        (order, "waiting", "/buyer", json!("p0"), "a leg does not agree"),
        (order, "paid", "/waitUntil", later, "a leg does not agree"),
        (order, "paid", "/account", json!("p2"), "what a leg paid to the buyer"),
        (order, "paid", "/link", Value::Null, "did not come through it"),
        (order, "paid", "/legs/0/source/peer/share", json!("29"), "escrow that was captured"),
        ("hold", "paid", "/amount", json!("39"), "what a leg delivers is not held"),
        (order, "asking", "/amount", json!("99"), "its status does not fit"),
        ("match_link", "link", "/state", json!("expired"), "its link was not used by it"),
        (offer, "taken", "/amount", json!("59"), "its legs exceed it"),
        (offer, "taken", "/amount", json!("62"), "its escrow is not what"),
        (offer, "taken", "/reserved", json!("0"), "is not its open legs"),
        (offer, "taken", "/escrow/reserved", json!("29"), "is not the shares of its open legs"),
        (offer, "sold", "/sold", json!("0"), "is not its confirmed legs"),
        (order, "paid", "/key", json!("another"), "not that of its key"),
        (offer, "sold", "/key", json!("another"), "not that of its key"),
        ("match_link", "link", "/key", json!("another"), "not that of its key"),
        (order, "waiting", "/legs/0/source/peer/account", json!("p2"), "a leg does not agree"),
        ("lp_request", "", "/status", json!("refused"), "its order does not agree"),
    ];
    for (kind, key, pointer, value, problem) in cases {
        let findings = findings_after(kind, key, pointer, &value);
        let named = findings.iter().any(|finding| finding.contains(problem));
        assert!(named, "{pointer} of {kind} {key} gave {findings:?}");
    }
}
