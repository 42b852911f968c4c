//! An account that was forced past a limit is excused from it in the audit. The excuse must end once
//! the account is within the limit again, or it would hide a guard that fails later.

use serde_json::{Value, json};

use crate::wire::{WireBook, parse};

/// Whether the last stored version of account `a` is excused from its overdraft limit, and whether
/// from its maximum.
fn excuses(book: &mut WireBook) -> [bool; 2] {
    book.assert_audits();
    let commits = Vec::from_iter(book.export().lines().skip(1).map(parse));
    let records = commits.iter().flat_map(|commit| commit["records"].as_array().unwrap());
    let account = records.rev().find(|record| record["id"] == "a/a").unwrap().to_string();
    [r#""overdrawn":true"#, r#""exceeded":true"#].map(|excuse| account.contains(excuse))
}

fn pay(book: &mut WireBook, how: &str, [source, destination]: [&str; 2], amount: i64) -> Value {
    book.now += 1;
    let key = book.now.to_string();
    let input = json!({
        "key": key, "source": source, "destination": destination, "amount": amount, "reason": "test",
    });
    book.ok(&format!("ledger.{how}"), input)
}

#[test]
fn an_overdraft_is_excused_until_it_is_paid_back() {
    let book = &mut WireBook::bank();
    pay(book, "force", ["a", "b"], 10);
    pay(book, "transfer", ["cash", "a"], 9);
    assert_eq!(excuses(book), [true, false]);
    pay(book, "transfer", ["cash", "a"], 1);
    assert_eq!(excuses(book), [false, false]);
}

#[test]
fn an_overdraft_is_excused_until_a_release_ends_it() {
    let book = &mut WireBook::bank();
    pay(book, "transfer", ["cash", "a"], 10);
    let [small, large] = [1, 9].map(|amount| pay(book, "hold", ["a", "b"], amount));
    pay(book, "force", ["a", "b"], 5);
    book.ok("ledger.release", json!({"id": small["id"]}));
    assert_eq!(excuses(book), [true, false]);
    book.ok("ledger.release", json!({"id": large["id"]}));
    assert_eq!(excuses(book), [false, false]);
}

#[test]
fn a_balance_above_the_maximum_is_excused_until_it_is_back_at_the_maximum() {
    let book = &mut WireBook::bank();
    book.ok("ledger.configure_account", json!({"key": "max", "id": "a", "maxBalance": 10}));
    pay(book, "force", ["cash", "a"], 10);
    assert_eq!(excuses(book), [false, false]);
    pay(book, "force", ["cash", "a"], 2);
    pay(book, "transfer", ["a", "b"], 1);
    assert_eq!(excuses(book), [false, true]);
    pay(book, "transfer", ["a", "b"], 1);
    assert_eq!(excuses(book), [false, false]);
}
