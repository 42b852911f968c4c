//! A book from format 1 whose clock was a year ahead.

use serde_json::json;

use crate::wire::{WireBook, parse};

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

/// An order from format 1 does not list its deadline under the account whose escrow it will free.
#[test]
fn an_account_shows_an_older_escrow_as_freed_while_other_deadlines_are_due_before_it() {
    let overdue = || {
        let mut book = corrected();
        for id in ["busy", "idle"] {
            let account = json!({"id": id, "currency": "EUR", "allowNegative": true});
            book.ok("ledger.open_account", account);
        }
        for key in 0..100 {
            let hold = json!({
                "key": format!("due {key}"), "source": "busy", "destination": "idle", "amount": 1,
                "ttl": "PT1S",
            });
            book.ok("ledger.hold", hold);
        }
        book.now *= 2;
        book
    };
    let mut settled = overdue();
    settled.ok("advance", json!({}));
    let mut freed = 0;
    for before in corrected().all("ledger.accounts", json!({})) {
        let id = json!({"id": before["id"]});
        let after = settled.ok("ledger.account", id.clone());
        if after["held"] != before["held"] {
            assert_eq!(overdue().ok("ledger.account", id), after);
            freed += 1;
        }
    }
    assert!(freed > 1);
}

#[test]
fn an_older_hold_that_ends_no_longer_counts_among_its_accounts_open_items() {
    let mut book = corrected();
    let holds = book.all("ledger.open_holds", json!({}));
    let hold = holds.iter().find(|hold| hold["controller"].is_null()).unwrap();
    let open = |book: &mut WireBook| {
        let history = book.all("history", json!({"id": hold["source"]}));
        let newest = history.iter().find(|version| version["kind"] == "account").unwrap();
        parse(newest["stored"].as_str().unwrap())["open"].as_i64().unwrap_or(0)
    };
    let before = open(&mut book);
    book.ok("ledger.release", json!({"id": hold["id"]}));
    assert_eq!(open(&mut book), before - 1);
}
