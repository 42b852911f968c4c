//! A currency code that is refused today still works in a book that has it.

use serde_json::json;

use crate::wire::WireBook;

/// What the first release exported after it had added `"EUR "`.
const EXPORT: &str = r#"{"holdbook":1,"origin":"main","seq":1}
{"after":0,"seq":1,"at":"1970-01-01T00:00:00.000Z","records":[{"id":"currency/EUR ","kind":"currency","body":{"code":"EUR ","scale":2},"stamp":"currency vcyEQgHjbQEuNZqdhfIvmg code:Cp4 scale:1wP"}],"events":[]}
"#;

#[test]
fn a_book_keeps_a_code_that_ends_in_a_space() {
    let mut book = WireBook::import(EXPORT, 0).unwrap();
    let again = book.ok("ledger.add_currency", json!({"code": "EUR ", "scale": 2}));
    assert_eq!(again["replayed"], true);
    for id in ["a", "b"] {
        book.ok(
            "ledger.open_account",
            json!({"id": id, "currency": "EUR ", "allowNegative": true}),
        );
    }
    book.ok("ledger.transfer", json!({"key": "k", "source": "a", "destination": "b", "amount": 1}));
    book.assert_audits();
}
