//! Each stated limit, at it and just past it, and what only raw JSON can say.

use serde_json::{Value, json};

use crate::wire::WireBook;

fn transfer(key: &str) -> Value {
    json!({"key": key, "source": "cash", "destination": "a", "amount": "1"})
}

/// The code and the field of a refusal.
#[track_caller]
fn refusal(book: &mut WireBook, operation: &str, input: impl ToString) -> String {
    let error = book.call(operation, input).unwrap_err();
    assert!(error["message"].as_str().unwrap().len() < 400, "{error}");
    format!("{} {}", error["code"].as_str().unwrap(), error["field"].as_str().unwrap_or_default())
}

#[test]
fn texts_are_limited_in_bytes() {
    let mut book = WireBook::bank();
    for (field, most) in
        [("key", 255), ("kind", 255), ("actor", 255), ("correlationId", 255), ("reason", 1024)]
    {
        let (mut input, longest) = (transfer(field), "한".repeat(most / 3) + &"x".repeat(most % 3));
        input[field] = format!("{longest}x").into();
        assert_eq!(refusal(&mut book, "ledger.transfer", &input), format!("invalid_input {field}"));
        input[field] = longest.clone().into();
        assert_eq!(book.ok("ledger.transfer", input)[field], longest);
    }
    let account = |length| json!({"id": "x".repeat(length), "currency": "KRW"});
    assert_eq!(refusal(&mut book, "ledger.open_account", account(256)), "invalid_input id");
    book.ok("ledger.open_account", account(255));
}

#[test]
fn metadata_is_limited_in_names_and_bytes() {
    let mut book = WireBook::bank();
    let names = |count| (0..count).map(|name: u32| (name.to_string(), "")).collect::<Value>();
    let bytes = |count: usize| json!({"k": "x".repeat(count - 1)});
    for (key, most, more) in
        [("1", names(50), names(51)), ("2", bytes(4096), bytes(4097)), ("3", names(0), names(5000))]
    {
        let mut input = transfer(key);
        input["metadata"] = more;
        assert_eq!(refusal(&mut book, "ledger.transfer", &input), "invalid_input metadata");
        input["metadata"] = most;
        book.ok("ledger.transfer", input);
    }
}

#[test]
fn lists_have_at_most_a_thousand_items() {
    let mut book = WireBook::bank();
    let post = |count: usize| {
        let mut legs = vec![json!({"account": "a", "amount": 1}); count];
        legs[0] = json!({"account": "cash", "amount": 1 - count as i64});
        json!({"key": "post", "legs": legs})
    };
    assert_eq!(refusal(&mut book, "ledger.post", post(1001)), "invalid_input legs");
    assert_eq!(book.ok("ledger.post", post(1000))["entries"][999]["balance"], "999");
    let batch =
        |count| json!({"commands": vec![json!({"operation": "advance", "input": {}}); count]});
    assert_eq!(refusal(&mut book, "batch", batch(1001)), "invalid_input commands");
    book.ok("batch", batch(1000));
}

#[test]
fn huge_and_deep_inputs_are_refused() {
    let mut book = WireBook::bank();
    assert_eq!(refusal(&mut book, "advance", " ".repeat(8 << 20) + "{}"), "invalid_input input");
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_eq!(
        refusal(&mut book, "ledger.account", format!(r#"{{"id": {deep}}}"#)),
        "invalid_input id"
    );
    let message = format!(r#"{{"message": {deep}}}"#);
    assert_eq!(refusal(&mut book, "ledger.receive", message), "invalid_input message");
    let opening = r#"{"commands": [{"operation": "batch", "input": "#;
    let nested = book.call("batch", opening.repeat(10_000) + "{}" + &"}]}".repeat(10_000)).unwrap();
    assert_eq!(nested[0]["error"]["field"], "operation");
    assert_eq!(refusal(&mut book, &"x".repeat(100_000), "{}"), "invalid_input operation");
    let unknown = refusal(&mut book, "advance", json!({"x".repeat(100_000): 1}));
    assert_eq!(unknown, format!("unknown_field {}", "x".repeat(64)));
}

#[test]
fn a_wrong_type_or_an_unknown_field_is_named_and_keeps_the_key_free() {
    let mut book = WireBook::bank();
    let with = |members: &str| {
        format!(r#"{{"key": "k", "source": "cash", "destination": "a", {members}}}"#)
    };
    for (members, expected) in [
        (r#""amount": 1.0"#, "invalid_input amount"),
        (r#""amount": 1e3"#, "invalid_input amount"),
        (r#""amount": null"#, "invalid_input amount"),
        (r#""amount": NaN"#, "invalid_input input"),
        (r#""amount": "1,000""#, "invalid_input amount"),
        (r#""amount": " 1""#, "invalid_input amount"),
        (r#""amount": "１""#, "invalid_input amount"),
        (r#""amount": 1, "amount": 2"#, "invalid_input input"),
        (r#""reason": "no amount""#, "invalid_input amount"),
        (r#""amuont": 1"#, "unknown_field amuont"),
        (r#""amount": 1, "correlation_id": "x""#, "unknown_field correlation_id"),
        (r#""amount": 1, "reason": null"#, "invalid_input reason"),
        (r#""amount": 1, "reason": "\ud800""#, "invalid_input reason"),
        (r#""amount": 1, "metadata": {"n": 1}"#, "invalid_input metadata"),
        (r#""amount": 1, "effectiveAt": "2026-01-01T00:00:00""#, "invalid_input effectiveAt"),
        (r#""amount": 1, "effectiveAt": "0000-01-01T00:00:00Z""#, "invalid_input effectiveAt"),
        (r#""amount": 1, "ttl": 300"#, "invalid_input ttl"),
        (r#""amount": 1, "ttl": "P1M""#, "invalid_input ttl"),
    ] {
        assert_eq!(refusal(&mut book, "ledger.hold", with(members)), expected, "{members}");
    }
    let legs = json!({"key": "k", "legs": [{"account": "a", "amount": 1}, {"account": "b", "amount": 1, "x": 1}]});
    assert_eq!(refusal(&mut book, "ledger.post", legs), "unknown_field legs[1].x");
    assert_eq!(
        refusal(&mut book, "ledger.account", json!({"id": "a", "key": "k"})),
        "unknown_field key"
    );
    assert_eq!(
        refusal(&mut book, "ledger.freeze_account", json!({"id": "a"})),
        "invalid_input key"
    );

    let hold = book.call("ledger.hold", with(r#""amount": 9007199254740993"#)).unwrap();
    assert_eq!(hold["amount"], "9007199254740993");
}

#[test]
fn no_time_past_the_year_9999_enters_the_book() {
    let mut book = WireBook::bank();
    book.ok(
        "ledger.open_settlement_account",
        json!({"id": "peer", "peer": "busan", "currency": "KRW"}),
    );
    book.now = 253_402_300_800_000;
    assert_eq!(refusal(&mut book, "advance", "{}"), "invalid_input now");
    book.now -= 1;
    let send =
        json!({"key": "k", "source": "cash", "peer": "busan", "destination": "a", "amount": 1});
    assert_eq!(refusal(&mut book, "ledger.send", send), "invalid_input ttl");
}
