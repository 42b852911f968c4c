//! An audit can fail: each invariant, broken in an export, is found and named.

use serde_json::{Value, json};

use crate::wire::{WireBook, parse};

/// Has a refunded transfer, a partly captured hold, a split, a closed period, a settled payment
/// to a peer, and a redacted owner.
fn busy_book() -> WireBook {
    let mut book = WireBook::bank();
    book.now = 1000;
    book.ok(
        "ledger.transfer",
        json!({"key": "fund", "source": "cash", "destination": "a", "amount": 100}),
    );
    let buy = book.ok(
        "ledger.transfer",
        json!({"key": "buy", "source": "a", "destination": "b", "amount": 10}),
    );
    book.ok("ledger.refund", json!({"key": "refund", "id": buy["id"], "amount": 4}));
    let hold = book
        .ok("ledger.hold", json!({"key": "hold", "source": "a", "destination": "b", "amount": 20}));
    book.ok(
        "ledger.capture_part",
        json!({"key": "part", "id": hold["id"], "amount": 5, "rest": "keep"}),
    );
    book.ok("ledger.configure_account", json!({"key": "max", "id": "b", "maxBalance": 40}));
    book.ok("ledger.open_account", json!({"id": "c", "currency": "KRW", "overdraftLimit": 2}));
    book.ok(
        "ledger.transfer",
        json!({"key": "split", "source": "c", "fallbackSources": ["cash"], "destination": "b", "amount": 3}),
    );
    book.ok("ledger.close_period", json!({"key": "close", "before": "1970-01-01T00:00:00Z"}));
    book.ok(
        "ledger.open_settlement_account",
        json!({"id": "peer", "peer": "busan", "currency": "KRW"}),
    );
    book.ok(
        "ledger.send",
        json!({"key": "send", "source": "a", "peer": "busan", "destination": "x", "amount": 3}),
    );
    let mut accept = book.all("ledger.messages", json!({})).remove(0);
    (accept["type"], accept["sender"], accept["recipient"]) =
        ("accept".into(), "busan".into(), "main".into());
    book.ok("ledger.receive", json!({"message": accept}));
    let noted =
        json!({"key": "noted", "source": "cash", "destination": "a", "amount": 1, "reason": "why"});
    book.ok("ledger.hold", noted);
    book.ok("ledger.redact", json!({"owner": "kim"}));
    book
}

/// Changes every version of the records whose id or key is `name`. `null` removes them.
fn tampered(export: &str, name: &str, pointer: &str, value: &Value) -> String {
    let is_it = |record: &Value| {
        [&record["id"], &record["body"]["key"], &record["body"][2]["key"]].contains(&&json!(name))
    };
    let lines = export.lines().map(parse).map(|mut line| {
        if let Some(records) = line.get_mut("records").and_then(Value::as_array_mut) {
            records.retain(|record| !(is_it(record) && value.is_null()));
            for body in
                records.iter_mut().filter(|record| is_it(record)).map(|record| &mut record["body"])
            {
                let (parent, field) = pointer.rsplit_once('/').unwrap();
                match body.pointer_mut(parent) {
                    Some(Value::Object(object)) => drop(object.insert(field.into(), value.clone())),
                    _ => body.pointer_mut(pointer).into_iter().for_each(|old| *old = value.clone()),
                }
            }
        }
        line.to_string()
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn each_broken_invariant_is_named() {
    let export = busy_book().export();
    let findings = |name, pointer, value| {
        WireBook::forged(&tampered(&export, name, pointer, &value), 1000).unwrap().findings()
    };
    assert_eq!(findings("a/a", "/0", json!("KRW")), [] as [Value; 0]);

    for (name, pointer, value, problem) in [
        ("a/a", "/1", json!("1000"), "its balance is 1000, but its entries give 86"),
        ("a/a", "/2", json!("0"), "it has 0 held, but its open holds reserve 15"),
        ("a/a", "/4/open", json!(9), "it counts 9 open"),
        ("a/a", "/3", json!(1), "it does not count its entry 2"),
        ("a/a", "/3", json!(99), "its entry 99 is missing"),
        ("a/a", "/4/status", json!("closed"), "it is closed, but not empty"),
        ("a/a", "/0", json!("USD"), "its entry 1 is in KRW"),
        ("a/cash", "/4/allowNegative", json!(false), "it has -102 available"),
        ("a/c", "/4/overdraftLimit", json!("1"), "it has -2 available"),
        ("a/b", "/4/ceiling/max", json!("28"), "above its maximum of 28"),
        ("a/b", "/4/ceiling/incoming", json!("14"), "expects 14 at most, but is promised 15"),
        ("split", "/2/terms/amount", json!("4"), "is not that of its entries"),
        ("buy", "/2/refunded/b", json!("4"), "not the sum of its refunds"),
        ("a/b", "", Value::Null, "it is missing or unreadable"),
        ("a/a", "", Value::Null, "it is listed, but missing"),
        ("profile/b", "", Value::Null, "its profile is missing"),
        ("currency/KRW", "/scale", json!(2), "no currency KRW of its scale"),
        ("buy", "/1/0/3", json!("-9"), "its entry 2 adds -9 to 100"),
        ("buy", "/0", json!(0), "dated before"),
        ("buy", "", Value::Null, "the entry before its entry 3 is missing"),
        ("fund", "/1/1/3", json!("101"), "its entries sum to 1 KRW"),
        ("fund", "/1/1/1", json!(2), "its entry 2 differs from transaction"),
        ("fund", "/1", json!([]), "its status does not fit its 0 entries"),
        ("buy", "/2/refunded/a", json!("3"), "not the sum of its refunds"),
        ("buy", "/2/refunded", json!({}), "does not agree with it"),
        ("hold", "/captured", json!("20"), "does not fit 20 captured of 20"),
        ("hold", "/captured", json!("4"), "does not agree with it"),
        ("send", "/2/origin/payment/amount", json!("4"), "a payment of 4, but moved 3"),
        ("buy", "/2/key", json!("another"), "not that of its key"),
        ("send", "/2/key", json!("another"), "not that of its key"),
        ("hold", "/key", json!("another"), "not that of its key"),
        ("a/a", "/4/at", json!(0), "another time for its entry"),
        ("a/a", "/4/outgoingOnly", json!(true), "it has a freeze, but is not frozen"),
        ("profile/a", "/freezeReason", json!("why"), "it has a freeze, but is not frozen"),
        ("a/c", "/4/allowNegative", json!(true), "an overdraft limit, and also none"),
        ("profile/a", "/owner", json!("lee"), "missing from the accounts of an owner"),
        ("profile/a", "/closedTypes", json!([["1970-01-02T00:00:00Z", null]]), "is not closed"),
        ("buy", "/2/chargeback", json!(true), "a chargeback, but of no transaction"),
        ("buy", "/2/note", json!({"metadata": {"a": "b"}}), "text is left in what was redacted"),
        ("noted", "/note", json!({"reason": "why"}), "text is left in what was redacted"),
        ("redacted/a", "/entries", json!(99), "more as redacted than it has"),
        ("send", "/2/note", json!({"effectiveAt": "1969-12-31T00:00:00Z"}), "into a closed period"),
        ("send", "/state", json!("open"), "does not agree with it"),
    ] {
        let findings = findings(name, pointer, value);
        let named = |finding: &Value| finding["problem"].as_str().unwrap().contains(problem);
        assert!(
            findings.iter().any(named),
            "{name}{pointer} should give {problem:?}: {findings:#?}"
        );
    }
}

#[test]
fn a_damaged_amount_stops_a_capture_and_is_found() {
    let mut book = busy_book();
    let (export, id) = (book.export(), book.ok("id_for", json!({"key": "hold"})));
    // The first has another scale than its hold, and the second takes the remainder past 128 bits.
    for captured in ["0.05".to_owned(), (-i128::MAX).to_string()] {
        let export = tampered(&export, "hold", "/captured", &json!(captured));
        let mut book = WireBook::forged(&export, 1000).unwrap();
        let refusal = book.call("ledger.capture", json!({"id": id})).unwrap_err();
        assert_eq!(refusal["code"], "record_damaged");
        assert_ne!(book.findings(), [] as [Value; 0]);
    }
}
