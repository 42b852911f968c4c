//! Work that takes more than one commit or one page.

use serde_json::{Value, json};

use crate::wire::WireBook;

/// Runs `count` commands in batches of 1,000, and gives their replies.
fn many(
    book: &mut WireBook,
    count: usize,
    operation: &str,
    input: impl Fn(usize) -> Value,
) -> Vec<Value> {
    let commands: Vec<_> =
        (0..count).map(|n| json!({"operation": operation, "input": input(n)})).collect();
    let results =
        commands.chunks(1000).map(|commands| book.ok("batch", json!({"commands": commands})));
    let results = results.flat_map(|mut results| std::mem::take(results.as_array_mut().unwrap()));
    results.map(|result| crate::wire::result(result).unwrap()).collect()
}

#[test]
fn one_call_settles_thousands_of_holds_that_expire_at_one_instant() {
    let mut book = WireBook::bank();
    book.ok(
        "ledger.transfer",
        json!({"key": "fund", "source": "cash", "destination": "a", "amount": 5001}),
    );
    many(
        &mut book,
        5001,
        "ledger.hold",
        |n| json!({"key": n.to_string(), "source": "a", "destination": "b", "amount": 1, "ttl": "PT1S"}),
    );
    let before = book.ok("about", json!({}))["position"].take();
    book.now = 1000;
    book.ok(
        "ledger.transfer",
        json!({"key": "all", "source": "a", "destination": "b", "amount": 5001}),
    );

    let events = book.all("events", json!({"after": before}));
    assert_eq!(events.len(), 5002);
    assert!(events[..5001].iter().all(|event| event["type"] == "hold.expired"));
    assert!(events.is_sorted_by(|one, next| one["position"].as_i64() < next["position"].as_i64()));
    book.assert_audits();
}

#[test]
fn a_redaction_of_several_commits_leaves_no_text_and_keeps_the_replays() {
    let mut book = WireBook::bank();
    let noted = |key: String, destination: &str| {
        json!({
            "key": key, "source": "cash", "destination": destination, "amount": 2,
            "reason": "secret", "actor": "secret", "metadata": {"secret": "secret"},
        })
    };
    let transfer = |n| noted(format!("t{n}"), "a");
    many(
        &mut book,
        350,
        "ledger.open_account",
        |n| json!({"id": n.to_string(), "currency": "KRW", "owner": "kim", "metadata": {"name": "secret"}}),
    );
    let transfers = many(&mut book, 400, "ledger.transfer", transfer);
    let holds = many(&mut book, 40, "ledger.hold", |n| noted(format!("h{n}"), &n.to_string()));
    many(
        &mut book,
        20,
        "ledger.capture_part",
        |n| json!({"key": format!("c{n}"), "id": holds[n]["id"], "amount": 1, "rest": "keep"}),
    );
    many(&mut book, 20, "ledger.release", |n| json!({"id": holds[n + 10]["id"]}));
    many(
        &mut book,
        20,
        "ledger.refund",
        |n| json!({"key": format!("r{n}"), "id": transfers[n]["id"]}),
    );
    book.ok(
        "ledger.open_settlement_account",
        json!({"id": "peer", "peer": "busan", "currency": "KRW"}),
    );
    book.ok("ledger.send", json!({"key": "s", "source": "a", "peer": "busan", "destination": "x", "amount": 1, "reason": "secret"}));
    book.ok(
        "ledger.transfer",
        json!({"key": "o", "source": "cash", "destination": "b", "amount": 1, "reason": "stays"}),
    );
    let commits = book.export().lines().count();

    assert_eq!(book.ok("ledger.redact", json!({"owner": "kim"}))["accounts"], 351);

    let export = book.export();
    assert!(export.lines().count() >= commits + 3);
    assert!(!export.contains("secret") && export.contains("stays"));
    let mut copy = WireBook::import(&export, 0).unwrap();
    assert!(
        many(&mut copy, 400, "ledger.transfer", transfer)
            .iter()
            .all(|reply| reply["replayed"] == true)
    );
    copy.ok("ledger.redact", json!({"owner": "kim"}));
    assert_eq!(copy.export(), export);
    copy.assert_audits();
}

#[test]
fn scans_and_exports_go_past_their_first_page() {
    let mut book = WireBook::bank();
    for n in 0..1100 {
        book.ok("ledger.open_account", json!({"id": n.to_string(), "currency": "KRW"}));
    }
    book.ok(
        "ledger.transfer",
        json!({"key": "k", "source": "cash", "destination": "999", "amount": 5}),
    );
    let line = &book.ok("ledger.trial_balance", json!({}))["currencies"][0];
    assert_eq!((&line["accounts"], &line["credits"]), (&json!(1103), &json!("5")));

    // An export is the book as of its first piece.
    let (whole, first) = (book.export(), book.ok("export_page", json!({})));
    book.ok("ledger.open_account", json!({"id": "late", "currency": "KRW"}));
    let second = book.ok("export_page", json!({"after": first["next"]}));
    assert_eq!([&first, &second].map(|piece| piece["text"].as_str().unwrap()).concat(), whole);
    assert_eq!(second["percent"], 100);
    book.assert_audits();
}

#[test]
fn the_audit_adds_up_every_page_of_an_accounts_holds() {
    let mut book = WireBook::bank();
    let hold =
        |n: usize| json!({"key": n.to_string(), "source": "cash", "destination": "b", "amount": 1});
    many(&mut book, 1100, "ledger.hold", hold);
    book.assert_audits();

    let export = book.export().replace(r#"["KRW","0","1100","#, r#"["KRW","0","1099","#);
    let findings = WireBook::forged(&export, 0).unwrap().findings();
    assert_eq!(findings[0]["problem"], "it has 1099 held, but its open holds reserve 1100");
}

#[test]
fn a_redaction_removes_metadata_that_an_account_has_gained_since_the_last() {
    let mut book = WireBook::bank();
    book.ok(
        "ledger.transfer",
        json!({"key": "k", "source": "cash", "destination": "a", "amount": 1}),
    );
    book.ok("ledger.redact", json!({"owner": "kim"}));
    let export =
        book.export().replace(r#""owner":"kim""#, r#""owner":"kim","metadata":{"name":"secret"}"#);
    let mut book = WireBook::forged(&export, 0).unwrap();
    assert_eq!(book.ok("ledger.account", json!({"id": "a"}))["metadata"]["name"], "secret");

    book.ok("ledger.redact", json!({"owner": "kim"}));
    assert!(!book.export().contains("secret"));
    book.assert_audits();
}
