//! Providers that want an address, limit the rate of calls or keep little state.

use serde_json::{Value, json};
use support::token_model::evm::{Act, GAP, OUTSIDER, USD, address_of};

use crate::host::{Host, assert_has, items};

const GBP: &str = "0x6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b";

fn blocks_behind(host: &mut Host) -> u64 {
    host.evm.tip().height() as u64
        - host.on("treasury", json!({}))["scannedBlock"].as_u64().unwrap()
}

#[test]
fn the_scan_keeps_up_with_a_provider_that_wants_an_address() {
    let mut host = Host::new();
    host.provider.needs_address = true;
    host.mine(10);
    host.asked.clear();
    for _ in 0..40 {
        host.evm.submit(Act::Pay(vec![(GBP, OUTSIDER.into(), 1)]));
        host.mine(1);
        assert!(blocks_behind(&mut host) <= 1);
    }
    // The blooms rule the known tokens out, so those blocks' empty answers stand.
    assert_eq!(host.times_asked("eth_getTransactionReceipt"), 0);

    // Where a bloom does not, an empty answer proves nothing.
    host.tamper = Box::new(|method, _, reply| match method {
        "eth_getLogs" if reply["error"].is_null() => json!({ "result": [] }),
        _ => reply,
    });
    host.deposit("kim", 100);
    host.mine(GAP + 2);
    assert_eq!(host.usd(["customer/kim"]), [100]);
}

#[test]
fn unknown_tokens_are_seen_again_once_the_provider_allows_it() {
    let mut host = Host::new();
    host.provider.needs_address = true;
    host.mine(10);
    host.provider.needs_address = false;
    host.mine(10);
    host.evm.submit(Act::Pay(vec![(GBP, address_of("kim"), 5)]));
    host.mine(GAP + 1);
    assert_eq!(host.story("deposit."), "detected parked");
}

#[test]
fn the_scan_catches_up_under_a_rate_limit_and_wastes_few_calls() {
    let mut host = Host::new();
    host.evm.submit(Act::Pay(vec![(GBP, address_of("kim"), 5)]));
    (0..100).for_each(|_| host.evm.mine());
    host.deposit("kim", 100);
    (0..=GAP).for_each(|_| host.evm.mine());
    (host.provider.burst, host.asked) = (Some(10), Vec::new());
    let seconds = (0..100).take_while(|_| {
        host.work();
        host.usd(["customer/kim"]) == [0]
    });
    // Three calls for each block take 31 seconds at best.
    assert!(seconds.count() < 55);
    assert!(host.asked.len() < 650, "{} calls", host.asked.len());
    // A rate limit is no reason to ask for the known tokens alone.
    assert_eq!(host.events("deposit.parked").len(), 1);
}

/// Does only the reads of reports, a second apart, until this one has ended.
fn finish_report(host: &mut Host, report: &Value) -> Value {
    for _ in 0..60 {
        host.now += 1000;
        while let [read] =
            items(&host.on("due_reads", json!({ "scope": "reconciliation" }))["reads"])
        {
            let answers = Vec::from_iter(items(&read["calls"]).iter().map(|call| host.rpc(call)));
            let report = json!({ "id": read["id"], "number": read["number"], "answers": answers });
            host.ok("chain.report_read", report);
        }
    }
    host.again("treasury_report", report)
}

#[test]
fn a_report_keeps_the_balances_that_came_and_slows_down() {
    let mut host = Host::new();
    for index in 0..148 {
        host.ok("chain.create_deposit_account", json!({ "id": index.to_string() }));
    }
    host.evm.submit(Act::Pay(
        (0..148).step_by(9).map(|it| (USD, address_of(&it.to_string()), 1)).collect(),
    ));
    host.mine(1);
    (host.provider.burst, host.asked) = (Some(25), Vec::new());
    let report = host.run("reconcile_treasury", json!({ "tokens": ["USD"] }));
    let report = finish_report(&mut host, &report);
    assert_has(&report, json!({ "status": "done", "ok": true }));
    assert_has(&report["lines"][0], json!({ "addresses": 150, "onChain": "0.17" }));
    // Only the first batch is far too large.
    assert!(host.times_asked("eth_call") < 152 + 76 + 25);
}

#[test]
fn a_report_keeps_the_receipts_that_came() {
    let mut host = Host::funded();
    for _ in 0..7 {
        let withdrawal =
            json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": "1" });
        host.run("withdraw", withdrawal);
    }
    host.work();
    host.mine(1);
    host.provider.burst = Some(3);
    let report = host.run("reconcile_treasury", json!({ "tokens": ["USD", "ETH"] }));
    let report = finish_report(&mut host, &report);
    assert_has(&report, json!({ "status": "done", "ok": true }));
    assert_has(&report["lines"][4], json!({ "place": "hot_wallet", "inFlight": "-7.00" }));
}

#[test]
fn a_rate_limit_leaves_no_block_unverified() {
    let mut host = Host::new();
    host.tamper = Box::new(|method, _, reply| match method {
        "eth_getLogs" if reply["error"].is_null() => json!({ "result": [] }),
        _ => reply,
    });
    (0..12).for_each(|_| drop(host.deposit("kim", 1)));
    host.provider.burst = Some(8);
    host.mine(GAP + 6);
    assert_eq!(host.usd(["customer/kim"]), [12]);
    assert_eq!(host.events("treasury.warning").len(), 0);
}

#[test]
fn a_treasury_sends_through_a_node_without_the_final_blocks_state() {
    let mut host = Host::new();
    host.provider.states_kept = Some(1);
    host.deposit("kim", 10_000);
    host.on("deploy_address", json!({ "account": "kim" }));
    host.finish();
    assert_eq!(host.usd(["hot_wallet"]), [-10_000]);
    assert_eq!(host.events("intent.stuck").len(), 0);
}
