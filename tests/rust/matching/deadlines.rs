//! An order's deadline frees escrow and the buyer's account, however many others are due before it.

use serde_json::{Value, json};

use crate::market::{FUNDS, Market, list};

/// The order's grace has just ended, after 40 holds of other accounts. Its offer is withdrawn, so
/// that frees the last of `p0`'s escrow. Also gives the offer.
fn behind_a_backlog(format: u8) -> (Market, Value) {
    let mut market = Market::new(json!({}));
    market.ok("ledger.open_account", json!({"id": "buyer", "currency": "PTS"}));
    let offer = json!({
        "key": "offer", "market": "m", "seller": "p0", "amount": 60, "escrowAccount": "p0", "rate": 2,
    });
    let offer = market.ok("matching.place_offer", offer);
    let order =
        json!({"key": "order", "market": "m", "buyer": "b", "amount": 40, "account": "buyer"});
    market.ok("matching.place_order", order);
    market.ok("matching.withdraw_offer", json!({"id": offer["id"]}));
    if format == 1 {
        let export = as_migrated(&market.export());
        market.restart_forged(&export);
        assert_eq!(market.ok("audit", json!({}))["findings"], json!([]));
    }
    assert_eq!(market.ok("ledger.account", json!({"id": "p0"}))["held"], "20");
    for key in 0..40 {
        let hold = json!({
            "key": key.to_string(), "source": "p2", "destination": "p3", "amount": 1, "ttl": "PT1S",
        });
        market.ok("ledger.hold", hold);
    }
    market.now += 2_400_000;
    (market, offer)
}

/// In format 1 an account counts its holds, and a leg does not name its escrow's account.
fn as_migrated(export: &str) -> String {
    let lines = export.lines().map(|line| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        line.get_mut("base").into_iter().for_each(|base| *base = json!(1));
        for record in line.get_mut("records").and_then(Value::as_array_mut).into_iter().flatten() {
            if record["id"] == "a/p0" && record["body"][2] != "0" {
                record["body"][4]["open"] = json!(1);
            }
            for (object, field) in [("/body", "uncounted"), ("/body/legs/0/source/peer", "account")]
            {
                record
                    .pointer_mut(object)
                    .and_then(Value::as_object_mut)
                    .map(|it| it.remove(field));
            }
        }
        format!("{line}\n")
    });
    lines.collect()
}

#[test]
fn no_answer_shows_the_escrow_as_held_or_the_order_as_open() {
    let calls: [fn(&mut Market, Value) -> bool; 9] = [
        |market, _| market.ok("ledger.account", json!({"id": "p0"}))["held"] == "0",
        |market, _| {
            let accounts = market.ok("ledger.accounts", json!({}));
            list(&accounts["items"]).iter().all(|account| account["held"] == "0")
        },
        |market, offer| {
            market.ok("ledger.get_hold", json!({"id": offer["hold"]}))["status"] == "released"
        },
        |market, _| market.ok("ledger.open_holds", json!({}))["items"] == json!([]),
        |market, _| market.ok("ledger.open_holds", json!({"account": "p0"}))["items"] == json!([]),
        |market, _| market.ok("ledger.trial_balance", json!({}))["currencies"][0]["held"] == "0",
        |market, _| {
            let all = json!({"key": "all", "source": "p0", "destination": "p1", "amount": FUNDS});
            market.call("ledger.transfer", &all).is_ok()
        },
        |market, _| {
            market.call("ledger.close_account", &json!({"key": "close", "id": "buyer"})).is_ok()
        },
        |market, offer| market.ok("matching.offer", json!({"id": offer["id"]}))["reserved"] == "0",
    ];
    for format in [1, 2] {
        for (index, call) in calls.into_iter().enumerate() {
            let (mut market, offer) = behind_a_backlog(format);
            assert!(call(&mut market, offer), "call {index} in format {format}");
            assert_eq!(market.ok("audit", json!({}))["findings"], json!([]));
        }
    }
}
