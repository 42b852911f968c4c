//! Which rows a call loads and locks in a database.

use std::collections::BTreeSet;

use holdbook::driver::engine::{ABSENT, LockMode};
use serde_json::{Value, json};
use support::{Trace, TracedBook};

struct Bank {
    book: TracedBook,
    now: i64,
}

impl Bank {
    /// KRW, with `a`, which Kim owns, `b` and `shop`. All may go negative.
    fn new(base: i64) -> Self {
        let mut bank = Self { book: TracedBook::new("main", base), now: 0 };
        bank.ok("ledger.add_currency", json!({"code": "KRW", "scale": 0}));
        for (id, owner) in [("a", "kim"), ("b", "lee"), ("shop", "lee")] {
            let account =
                json!({"id": id, "currency": "KRW", "owner": owner, "allowNegative": true});
            bank.ok("ledger.open_account", account);
        }
        bank
    }

    #[track_caller]
    fn ok(&mut self, operation: &str, input: Value) -> Trace {
        let trace = self.book.call(operation, &input, self.now);
        assert!(trace.result.get("ok").is_some(), "{}", trace.result);
        trace
    }

    /// Pays the shop from `a` this many times, in batches.
    fn many(&mut self, count: usize, operation: &str, extra: &Value) {
        let commands = Vec::from_iter((0..count).map(|n| {
            let mut input = payment(&n.to_string());
            input.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
            json!({"operation": operation, "input": input})
        }));
        commands.chunks(100).for_each(|batch| drop(self.ok("batch", json!({"commands": batch}))));
    }
}

fn payment(key: &str) -> Value {
    json!({"key": key, "source": "a", "destination": "shop", "amount": 2})
}

/// What the call's one commit checks, beside the records that it makes and the gate, which it only
/// shares. `k` is any keyed record.
#[track_caller]
fn locks(trace: &Trace) -> Vec<&str> {
    let [(write, _)] = &trace.commits[..] else { panic!("{} commits", trace.commits.len()) };
    let inserted = |id: &String| write.inserts.iter().any(|record| record.id == *id);
    assert!(write.checks.iter().all(|check| !check.gate || check.lock == LockMode::Shared));
    let exclusive = write.checks.iter().filter(|check| check.lock == LockMode::Exclusive);
    let exclusive = BTreeSet::from_iter(exclusive.map(|check| &check.id));
    assert!(
        write.updates.iter().all(|record| exclusive.contains(&record.id)),
        "a write only shares its lock"
    );
    let checks = write.checks.iter().filter(|check| !inserted(&check.id) && !check.gate);
    let ids = checks.map(|check| {
        assert_ne!(check.version, ABSENT, "{} needs a placeholder", check.id);
        if check.id.starts_with("k/") { "k" } else { &check.id }
    });
    ids.collect()
}

#[test]
fn everyday_calls_lock_only_their_own_records() {
    for base in [0, 7] {
        let mut bank = Bank::new(base);
        // An order keeps `a` open, as a hold from format 1 would.
        bank.ok("matching.add_market", json!({"id": "m", "currency": "KRW", "lpEnabled": true}));
        let order =
            json!({"key": "order", "market": "m", "buyer": "kim", "amount": 1, "account": "a"});
        bank.ok("matching.place_order", order);

        let holds = ["captured", "released", "expired"].map(|key| {
            let mut hold = payment(key);
            hold["ttl"] = json!("PT1S");
            let trace = bank.ok("ledger.hold", hold);
            assert_eq!(locks(&trace), ["a/a", "a/shop"]);
            json!({"id": trace.result["ok"]["id"]})
        });
        let [captured, released, expired] = holds;
        assert_eq!(locks(&bank.ok("ledger.transfer", payment("paid"))), ["a/a", "a/shop"]);
        assert_eq!(locks(&bank.ok("ledger.capture", captured)), ["a/a", "a/shop", "k"]);
        assert_eq!(locks(&bank.ok("ledger.release", released)), ["a/a", "k"]);
        bank.now = 1000;
        assert_eq!(locks(&bank.ok("ledger.get_hold", expired)), ["a/a", "k"]);
    }
}

#[test]
fn a_trial_balance_loads_no_holds_and_an_audit_a_page_at_a_time() {
    let mut bank = Bank::new(0);
    bank.many(2200, "ledger.hold", &json!({"ttl": "PT1H"}));

    let trial = bank.ok("ledger.trial_balance", json!({}));
    assert_eq!(trial.result["ok"]["currencies"][0]["held"], "4400");
    assert_eq!(trial.most_fetched("hold"), 0);

    let audit = bank.ok("audit", json!({}));
    assert_eq!(audit.result["ok"]["findings"], json!([]));
    assert!((1..=1024).contains(&audit.most_fetched("hold")), "{}", audit.most_fetched("hold"));
}

#[test]
fn a_redaction_writes_no_account_and_commits_in_small_parts() {
    let mut bank = Bank::new(0);
    bank.many(700, "ledger.transfer", &json!({"reason": "secret"}));

    let trace = bank.ok("ledger.redact", json!({"owner": "kim"}));
    assert!(trace.commits.len() >= 3);
    for (write, _) in &trace.commits {
        assert!(write.updates.len() <= 310);
        let mut accounts = write.checks.iter().filter(|check| check.id.starts_with("a/"));
        assert!(accounts.all(|check| check.id == "a/a" && check.lock == LockMode::Shared));
    }
    let export = bank.ok("export_page", json!({})).result["ok"]["text"].take();
    assert!(export.as_str().is_some_and(|text| text.contains("shop") && !text.contains("secret")));
    assert_eq!(locks(&bank.ok("ledger.transfer", payment("later"))), ["a/a", "a/shop"]);
}

#[test]
fn a_plain_transfer_writes_no_row_for_month_end_and_needs_no_further_fetch() {
    let mut bank = Bank::new(0);
    bank.many(3, "ledger.transfer", &json!({"effectiveAt": "1969-06-01T00:00:00Z"}));
    bank.ok("ledger.close_period", json!({"key": "close", "before": "1969-07-01T00:00:00Z"}));

    let trace = bank.ok("ledger.transfer", payment("plain"));
    let [(write, _)] = &trace.commits[..] else { panic!("{} commits", trace.commits.len()) };
    let written = write.inserts.iter().chain(&write.updates).map(|record| &*record.kind);
    assert_eq!(Vec::from_iter(written), ["entry", "entry", "transaction", "account", "account"]);
    assert_eq!((write.listed.len(), trace.fetches.len()), (0, 1));
}

#[test]
fn reads_by_date_load_no_more_of_a_longer_history() {
    let rows_read = |days: usize| {
        let mut bank = Bank::new(0);
        let date = |day: usize| holdbook::Time::from_millis(-86_400_000 * day as i64).to_string();
        for first in (0..days).step_by(100) {
            let commands = Vec::from_iter((first..first + 100).map(|n| {
                let mut input = payment(&n.to_string());
                (input["effectiveAt"], input["kind"]) =
                    (date(1 + n * 7 % days).into(), "sale".into());
                json!({"operation": "ledger.transfer", "input": input})
            }));
            bank.ok("batch", json!({"commands": commands}));
        }
        let (by, middle) = ("effective_at", date(days / 2));
        [
            ("ledger.balance_at", json!({"id": "shop", "at": middle, "by": by})),
            ("ledger.statement", json!({"id": "shop", "since": middle, "by": by, "limit": 10})),
            (
                "ledger.transactions",
                json!({"account": "shop", "until": middle, "by": by, "limit": 10}),
            ),
            (
                "ledger.transactions",
                json!({"kind": "sale", "until": middle, "by": by, "limit": 10}),
            ),
            ("ledger.transactions", json!({"until": middle, "by": by, "limit": 10})),
            ("ledger.transactions", json!({"limit": 10})),
            ("ledger.balance_sheet", json!({"until": middle, "by": by})),
        ]
        .map(|(operation, input)| {
            let fetches = bank.ok(operation, input).fetches.concat();
            BTreeSet::from_iter(fetches.into_iter().map(|record| record.id)).len()
        })
    };
    let (short, long) = (rows_read(100), rows_read(1000));
    assert!(
        short.iter().zip(long).all(|(short, long)| long <= short + 2 && long < 40),
        "{short:?} {long:?}"
    );
}

#[test]
fn each_redaction_cleans_every_version_in_the_log() {
    let mut bank = Bank::new(0);
    let mut sale = payment("sale");
    sale["metadata"] = json!({"invoice": "text-invoice", "address": "text-address"});
    let id = bank.ok("ledger.transfer", sale).result["ok"]["id"].take();
    bank.ok("ledger.refund", json!({"key": "refund", "id": id, "amount": 1}));
    for (name, owner) in [("text-first", "kim"), ("text-second", "kim"), ("text-next", "park")] {
        let change =
            json!({"key": name[5..], "id": "a", "owner": owner, "metadata": {"name": name}});
        bank.ok("ledger.configure_account", change);
    }

    for (redaction, expected) in [
        (json!({"owner": "kim", "keep": ["invoice"]}), vec!["invoice", "next"]),
        (json!({"owner": "kim"}), vec!["next"]),
        (json!({"owner": "park"}), vec![]),
    ] {
        bank.ok("ledger.redact", redaction);
        let export = bank.ok("export_page", json!({})).result.to_string();
        let mut left = vec!["invoice", "address", "first", "second", "next"];
        left.retain(|text| export.contains(&format!("text-{text}")));
        assert_eq!(left, expected);
    }
}
