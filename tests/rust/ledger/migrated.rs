//! A book from format 1 whose clock was a year ahead.

use serde_json::json;

use crate::wire::WireBook;

const NOW: &str = "2025-01-01T00:00:00.000Z";

/// The frozen book, all of whose times are in 2026.
fn corrected() -> WireBook {
    WireBook::import(include_str!("../../compat/format-1/book.jsonl"), 1_735_689_600_000).unwrap()
}

#[test]
fn new_holds_expire_and_only_older_accounts_keep_the_later_time() {
    let mut book = corrected();
    book.ok("ledger.open_account", json!({"id": "new", "currency": "EUR"}));
    let mut payment = json!({"key": "new", "source": "cash", "destination": "new", "amount": 1});
    assert_eq!(book.ok("ledger.transfer", payment.clone())["createdAt"], NOW);
    assert_eq!(book.all("ledger.statement", json!({"id": "new"}))[0]["at"], NOW);
    let lines = book.all("ledger.statement", json!({"id": "cash"}));
    assert_eq!(lines[lines.len() - 1]["at"], lines[lines.len() - 2]["at"]);

    (payment["key"], payment["ttl"]) = (json!("brief"), json!("PT1S"));
    let hold = book.ok("ledger.hold", payment);
    book.now += 1000;
    assert_eq!(book.ok("ledger.get_hold", json!({"id": hold["id"]}))["releaseReason"], "expired");
    book.assert_audits();
}

#[test]
fn its_queues_and_workers_go_on_at_once() {
    let mut book = corrected();
    let options = json!({"key": "new", "performance": "gala", "buyer": "new", "count": 1});
    book.ok("ticketing.save_options", options);
    let place = book.ok("ticketing.join_queue", json!({"performance": "gala", "buyer": "new"}));
    assert_eq!((&place["status"], &place["admittedAt"]), (&json!("admitted"), &json!(NOW)));

    assert_eq!(book.ok("matching.next_attempt_at", json!({"market": "waits"})), NOW);
    assert_ne!(book.ok("chain.due_reads", json!({"network": "base"}))["reads"], json!([]));
    assert_eq!(book.ok("chain.next_step_at", json!({"network": "base"})), NOW);
    book.assert_audits();
}
