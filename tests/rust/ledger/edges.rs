//! Calls at the very edge of a guard, or that repeat what is already so.

use serde_json::{Value, json};

use crate::wire::WireBook;

fn count_events(book: &mut WireBook, kind: &str) -> usize {
    let events = book.ok("events", json!({}));
    events["items"].as_array().unwrap().iter().filter(|event| event["type"] == kind).count()
}

#[test]
fn a_period_can_be_closed_up_to_this_instant_and_closing_it_again_is_no_event() {
    let mut book = WireBook::bank();
    book.now = 1000;
    for key in ["first", "again"] {
        book.ok("ledger.close_period", json!({"key": key, "before": "1970-01-01T00:00:01Z"}));
    }
    assert_eq!(count_events(&mut book, "period.closed"), 1);
    book.assert_audits();
}

#[test]
fn a_new_currency_does_not_reopen_a_closed_period() {
    let mut book = WireBook::bank();
    book.now = 1000;
    book.ok("ledger.close_period", json!({"key": "close", "before": "1970-01-01T00:00:01Z"}));
    book.ok("ledger.add_currency", json!({"code": "USD", "scale": 2}));
    let late = json!({
        "key": "k", "source": "cash", "destination": "a", "amount": 1,
        "effectiveAt": "1970-01-01T00:00:00Z",
    });
    assert_eq!(book.call("ledger.transfer", late).unwrap_err()["code"], "period_closed");
}

#[test]
fn freezing_an_account_again_in_the_same_way_is_no_event() {
    let mut book = WireBook::bank();
    for key in ["first", "again"] {
        book.ok("ledger.freeze_account", json!({"key": key, "id": "a", "reason": "fraud"}));
    }
    assert_eq!(count_events(&mut book, "account.frozen"), 1);
}

#[test]
fn a_posting_that_names_its_credit_first_still_goes_from_the_debit_to_the_credit() {
    let mut book = WireBook::bank();
    let legs = json!([{"account": "a", "amount": 5}, {"account": "cash", "amount": -5}]);
    let posted = book.ok("ledger.post", json!({"key": "k", "legs": legs}));
    let terms = ["source", "destination", "amount"].map(|field| &posted[field]);
    assert_eq!(terms, ["cash", "a", "5"]);
}

#[test]
fn a_second_full_refund_is_refused_for_the_account_that_would_pay_it() {
    let mut book = WireBook::bank();
    let payment = json!({"key": "k", "source": "cash", "destination": "a", "amount": 5});
    let id = book.ok("ledger.transfer", payment)["id"].take();
    book.ok("ledger.refund", json!({"key": "first", "id": id}));
    let error = book.call("ledger.refund", json!({"key": "again", "id": id})).unwrap_err();
    assert_eq!([&error["code"], &error["account"]], ["refund_exceeds_original", "a"]);
}

#[test]
fn an_offer_is_refused_if_the_settlement_account_could_not_go_that_low() {
    let mut book = WireBook::bank();
    let peer = json!({"id": "peer", "peer": "busan", "currency": "KRW"});
    book.ok("ledger.open_settlement_account", peer);
    let all = i128::MAX.to_string();
    let drain = json!({"key": "k", "source": "peer", "destination": "b", "amount": all});
    book.ok("ledger.transfer", drain);
    let offer = json!({
        "type": "offer", "sender": "busan", "recipient": "main", "source": "x", "destination": "a",
        "payment": "00000000-0000-0000-0000-000000000001", "currency": "KRW", "amount": "5",
    });
    let received = book.ok("ledger.receive", json!({"message": offer}));
    assert_eq!(received["reply"]["reason"], Value::from("amount_unfit"));
}
