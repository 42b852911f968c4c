//! Redacting an owner reaches the text of a review that a later one has replaced.

use serde_json::json;

use crate::market::Market;

#[test]
fn text_that_only_older_versions_have_is_removed() {
    let mut market = Market::new(json!({"partnerEnabled": true}));
    market.ok("ledger.open_account", json!({"id": "kim", "currency": "PTS", "owner": "kim"}));
    let order =
        json!({"key": "order", "market": "m", "buyer": "b", "amount": 40, "account": "kim"});
    let id = market.ok("matching.place_order", order)["id"].take();
    market.ok("matching.mark_paid", json!({"key": "paid", "id": id, "leg": 1}));
    market.ok(
        "matching.dispute_leg",
        json!({"key": "dispute", "id": id, "leg": 1, "reason": "secret"}),
    );
    let verdict =
        json!({"key": "verdict", "id": id, "leg": 1, "verdict": "release", "reason": "secret"});
    market.ok("matching.resolve_leg", verdict);
    let latest = market.ok("matching.mark_paid", json!({"key": "again", "id": id, "leg": 1}));
    assert!(!latest.to_string().contains("secret") && market.export().contains("secret"));

    market.ok("ledger.redact", json!({"owner": "kim"}));
    assert!(!market.export().contains("secret"));
    assert_eq!(market.ok("audit", json!({}))["findings"], json!([]));
}
