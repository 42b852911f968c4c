//! Replies have a limit, which is met with little memory, and leaves nothing half done.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use holdbook::boundary::{MemoryHandle, rule};
use serde_json::{Value, json};

const MIB: u64 = 1 << 20;

fn call(book: &mut MemoryHandle, operation: &str, input: Value) -> Value {
    serde_json::from_str(&book.call(operation, &input.to_string(), 0)).unwrap()
}

fn command(operation: &str, input: Value) -> Value {
    json!({"operation": operation, "input": input})
}

fn batch(book: &mut MemoryHandle, commands: impl IntoIterator<Item = Value>) -> Value {
    call(book, "batch", json!({"commands": Vec::from_iter(commands)}))
}

/// 250 accounts, which are a little over a MiB as one page.
fn bank() -> MemoryHandle {
    let mut book = MemoryHandle::new(r#"{"fieldCase": "camel"}"#).unwrap();
    call(&mut book, "ledger.add_currency", json!({"code": "KRW", "scale": 0}));
    let open = |id: i32| {
        let metadata = json!({"note": "x".repeat(4000)});
        let account = json!({"id": id.to_string(), "currency": "KRW", "metadata": metadata, "allowNegative": true});
        command("ledger.open_account", account)
    };
    batch(&mut book, (0..250).map(open));
    book
}

#[test]
fn a_batch_of_large_reads_is_refused_whole() {
    let mut book = bank();
    let transfer = json!({"key": "k", "source": "0", "destination": "1", "amount": 1});
    let reads = vec![command("ledger.accounts", json!({"limit": 1000})); 999];
    let commands = [command("ledger.transfer", transfer.clone())].into_iter().chain(reads);

    let mut result = Value::Null;
    let peak = allocation_counter::measure(|| result = batch(&mut book, commands)).bytes_max;

    assert_eq!(result["error"]["code"], "reply_too_large");
    assert!(result["error"]["message"].as_str().unwrap().contains("64 MiB"));
    assert!(peak < 150 * MIB, "{peak} bytes");
    assert_eq!(call(&mut book, "ledger.transfer", transfer)["ok"]["replayed"], false);
}

#[test]
fn an_atomic_batch_past_the_limit_says_whether_it_has_run() {
    let mut book = bank();
    let grid = json!({"blocks": [{"block": "A", "rows": 1, "seatsPerRow": 2}]}).to_string();
    let plan: Value = serde_json::from_str(&rule("ticketing.grid_plan", &grid, false)).unwrap();
    call(&mut book, "ticketing.add_venue", json!({"id": "hall", "plan": plan["ok"]}));
    let prices = |count: i32| {
        let price =
            |n| json!({"category": "standard", "amount": 1, "priceType": format!("{n:0250}")});
        Vec::from_iter((0..count).map(price))
    };
    let show = json!({"id": "show", "venue": "hall", "currency": "KRW", "prices": prices(1)});
    call(&mut book, "ticketing.add_performance", show);
    let set_prices = |book: &mut _, key: &str, count| {
        let input = json!({"key": key, "id": "show", "prices": prices(count)});
        assert!(call(book, "ticketing.configure_performance", input)["ok"].is_object());
    };
    // Each reply repeats the prices.
    let seats = json!([{"block": "A", "row": "1", "number": "1"}]);
    let block = command("ticketing.block_seats", json!({"performance": "show", "seats": seats}));
    let atomic = json!({"key": "k", "commands": vec![block; 300]});

    set_prices(&mut book, "many", 1000);
    assert_eq!(call(&mut book, "atomic", atomic.clone())["error"]["code"], "reply_too_large");
    assert_eq!(call(&mut book, "ticketing.performance", json!({"id": "show"}))["ok"]["blocked"], 0);
    set_prices(&mut book, "few", 1);
    assert_eq!(call(&mut book, "atomic", atomic.clone())["ok"]["replayed"], false);
    set_prices(&mut book, "many again", 1000);
    assert_eq!(call(&mut book, "atomic", atomic)["error"]["code"], "replay_too_large");
}

#[test]
fn a_page_of_large_items_ends_early_and_loses_none() {
    let mut book = bank();
    let open = |id: i32| {
        let metadata = json!({"note": "\u{1}".repeat(4000)});
        let account = json!({"id": format!("b{id}"), "currency": "KRW", "metadata": metadata, "owner": "kim"});
        command("ledger.open_account", account)
    };
    for first in [0, 250, 500] {
        batch(&mut book, (first..first + 250).map(open));
    }
    let first = call(&mut book, "ledger.accounts", json!({"owner": "kim", "limit": 1000}));
    let after = &first["ok"]["next"];
    let rest =
        call(&mut book, "ledger.accounts", json!({"owner": "kim", "limit": 1000, "after": after}));

    let counts = [&first, &rest].map(|page| page["ok"]["items"].as_array().unwrap().len());
    assert!(counts[0] < 700 && counts[0] + counts[1] == 750, "{counts:?}");
    assert_eq!(rest["ok"]["next"], Value::Null);
}
