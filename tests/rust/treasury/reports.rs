//! Reconciliation at a point in time.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::json;
use support::token_model::evm::{Act, GAP, GENESIS, HOT, OUTSIDER, USD, address_of, keccak};

use crate::host::{Host, assert_has, items};

#[test]
fn a_local_time_becomes_the_last_block_at_or_before_it() {
    let mut host = Host::new();
    host.mine(40);
    for (at, block) in
        [("09:00:00", 0), ("09:01:59.999", 9), ("09:02:00", 10), ("09:08:11", 40), ("23:00:00", 41)]
    {
        let report = host.reconcile(json!({ "at": format!("2026-01-01T{at}+09:00") }));
        assert_has(&report, json!({ "block": block, "isFinal": block <= 41 - GAP }));
    }
    let report = host.reconcile(json!({ "at": "2026-01-01T08:59:59+09:00" }));
    assert_has(
        &report,
        json!({ "status": "failed", "detail": "the time is before the first block" }),
    );
}

#[test]
fn a_past_block_is_compared_with_the_ledger_as_of_that_block() {
    let mut host = Host::new();
    host.deposit("kim", 10_000);
    host.on("deploy_address", json!({ "account": "kim" }));
    host.finish();
    host.run(
        "withdraw",
        json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": "1" }),
    );
    // More postings than one round takes off.
    host.evm.submit(Act::Pay(vec![(USD, address_of("lee"), 1); 1100]));
    host.finish();
    let report = host.reconcile(json!({ "at": "2026-01-01T00:00:36Z", "tokens": ["USD", "ETH"] }));
    assert_has(&report, json!({ "block": 3, "ok": true }));
    assert_has(
        &report["lines"][3],
        json!({ "token": "USD", "place": "deposit_addresses", "onChain": "100.00", "ledger": "100.00" }),
    );
    assert_has(
        &report["lines"][4],
        json!({ "place": "hot_wallet", "ledger": "0.00", "inFlight": "0.00" }),
    );
}

#[test]
fn what_is_in_flight_is_apart_from_what_is_unexplained() {
    let mut host = Host::funded();
    host.run(
        "pay_merchant",
        json!({ "account": "kim", "merchant": "shop", "token": "USD", "amount": "40" }),
    );
    host.work();
    host.deposit("lee", 700);
    host.evm.submit(Act::Seize(HOT.into(), 123));
    host.evm.mine();
    // The intent has not seen its receipt yet.
    let report = host.run("reconcile_treasury", json!({ "tokens": ["USD"] }));
    host.now += 1000;
    while host.read() {}
    let report = host.again("treasury_report", &report);
    let columns = ["onChain", "ledger", "inFlight", "unexplained"];
    let table = Vec::from_iter(
        items(&report["lines"]).iter().map(|line| columns.map(|name| line[name].clone())),
    );
    assert_eq!(
        table,
        [
            ["7.00", "0.00", "7.00", "0.00"],
            ["58.77", "100.00", "-40.00", "-1.23"],
            ["40.00", "0.00", "40.00", "0.00"]
        ]
    );
    assert_has(&report, json!({ "status": "done", "ok": false, "isFinal": false }));
}

#[test]
fn balances_are_read_a_hundred_at_a_time() {
    let mut host = Host::new();
    for index in 0..248 {
        host.ok("chain.create_deposit_account", json!({ "id": index.to_string() }));
        host.deposit(&index.to_string(), 1);
    }
    host.finish();
    let (report, mut sizes) =
        (host.run("reconcile_treasury", json!({ "tokens": ["USD"] })), Vec::new());
    while let Some(read) =
        items(&host.on("due_reads", json!({ "scope": "reconciliation" }))["reads"]).first()
    {
        sizes.extend(
            (read["calls"][0]["method"] == "eth_call").then(|| items(&read["calls"]).len()),
        );
        host.read();
    }
    assert_eq!(sizes, [100, 100, 50, 1, 1]);
    assert_has(
        &host.again("treasury_report", &report)["lines"][0],
        json!({ "addresses": 250, "onChain": "2.48", "unexplained": "0.00" }),
    );
}

#[test]
fn a_failed_read_is_never_a_zero() {
    for bad in [
        json!({ "error": { "message": "missing trie node" } }),
        json!({ "result": "0x" }),
        json!({ "result": null }),
    ] {
        for (failures, status) in [(7, "done"), (8, "failed")] {
            let (mut host, left, bad) = (Host::new(), Rc::new(Cell::new(failures)), bad.clone());
            host.deposit("kim", 100);
            host.finish();
            host.tamper = Box::new(move |_, params, reply| {
                let kims = params[0]["data"]
                    .as_str()
                    .is_some_and(|data| data.ends_with(&address_of("kim")[2..]));
                if kims && left.replace(left.get() - 1) > 0 { bad.clone() } else { reply }
            });
            let report = host.reconcile(json!({}));
            host.mine(9);
            let report = host.again("treasury_report", &report);
            assert_has(&report, json!({ "status": status, "ok": status == "done" }));
            assert_eq!(items(&report["lines"]).is_empty(), status == "failed");
        }
    }
}

#[test]
fn a_report_whose_block_is_reorganised_away_starts_again() {
    let mut host = Host::new();
    host.deposit("kim", 100);
    host.mine(1);
    let report = host.run("reconcile_treasury", json!({}));
    host.read();
    host.evm.unmine(1);
    host.evm.pool.clear();
    host.mine(4);
    let report = host.again("treasury_report", &report);
    assert_has(&report, json!({ "status": "done", "ok": true }));
    assert_eq!(report["lines"][0]["onChain"], "0.00");
}

#[test]
fn a_node_that_lags_does_not_decide_the_last_block() {
    let mut host = Host::new();
    host.mine(5);
    let (old, mut first) =
        (host.rpc(&json!({ "method": "eth_getBlockByNumber", "params": ["0x4"] })), true);
    host.tamper =
        Box::new(move |_, _, reply| if std::mem::take(&mut first) { old.clone() } else { reply });
    let report = host.run("reconcile_treasury", json!({ "at": "2026-01-01T00:01:01Z" }));
    host.read();
    host.work();
    assert_eq!(host.again("treasury_report", &report)["block"], 5);
}

#[test]
fn a_node_on_a_fork_does_not_decide_the_last_block() {
    let mut host = Host::new();
    host.mine(8);
    let mut first = true;
    host.tamper = Box::new(move |_, params, mut reply| {
        if params[0] == "0x4" && std::mem::take(&mut first) {
            reply["result"]["hash"] = keccak("a fork").into();
            reply["result"]["timestamp"] = (GENESIS + 59).into();
        }
        reply
    });
    let report = host.reconcile(json!({ "at": "2026-01-01T00:00:50Z" }));
    host.work();
    assert_has(&host.again("treasury_report", &report), json!({ "block": 4, "ok": true }));
}

#[test]
fn a_deposit_whose_token_or_address_became_known_is_in_flight() {
    const GBP: &str = "0x6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b";
    let mut host = Host::new();
    host.evm.submit(Act::Pay(vec![(GBP, address_of("kim"), 5)]));
    for (cents, blocks) in [(900, GAP + 1), (20, 1)] {
        let hash = host.deposit("park", cents);
        host.on("notice_deposit", json!({ "hash": hash, "address": address_of("park") }));
        host.mine(blocks);
    }
    host.on("add_token", json!({ "symbol": "GBP", "address": GBP, "decimals": 0 }));
    host.ok("chain.create_deposit_account", json!({ "id": "park" }));
    let report = host.reconcile(json!({ "tokens": ["USD", "GBP"] }));
    assert_has(&report["lines"][0], json!({ "inFlight": "9.20", "unexplained": "0.00" }));
    assert_has(&report["lines"][3], json!({ "inFlight": "5", "unexplained": "0" }));

    let earlier = host.reconcile(json!({ "at": "2026-01-01T00:00:12Z" }));
    assert_has(&earlier, json!({ "block": 1, "ok": true }));
}
