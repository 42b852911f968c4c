//! The scan reaches finality under any order of answers, and recovers when that fails.

use serde_json::json;
use support::token_model::evm::{Act, GAP, HOT, OUTSIDER, USD, address_of, keccak};

use crate::host::{Host, assert_has, treasury};

#[test]
fn a_finalized_block_that_is_always_past_the_latest_is_reached() {
    let mut host = Host::new();
    host.mine(GAP + 1);
    host.deposit("kim", 100);
    for _ in 0..GAP + 4 {
        host.evm.mine();
        let height = format!("{:#x}", host.evm.finalized - 1);
        let old = host.rpc(&json!({ "method": "eth_getBlockByNumber", "params": [height] }));
        host.tamper = Box::new(
            move |_, params, reply| if params[0] == "latest" { old.clone() } else { reply },
        );
        host.work();
    }
    assert_eq!(host.usd(["customer/kim"]), [100]);
}

#[test]
fn a_backlog_of_deposits_is_credited_in_several_steps() {
    let mut host = Host::new();
    for _ in 0..7 {
        host.evm.submit(Act::Pay(vec![(USD, address_of("kim"), 1); 100]));
        host.evm.mine();
    }
    (0..GAP).for_each(|_| host.evm.mine());
    let mut balances = Vec::new();
    for _ in 0..12 {
        host.now += 1000;
        host.read();
        balances.extend(host.usd(["customer/kim"]));
    }
    balances.dedup();
    assert_eq!(balances, [0, 500, 700]);
    host.assert_sound();
}

#[test]
fn resuming_after_the_fork_goes_back_to_it() {
    let mut host = Host::funded();
    host.mine(GAP + 6);
    host.evm.unmine(GAP + 6);
    host.deposit("lee", 3);
    host.mine(GAP + 12);
    let paused = host.on("treasury", json!({}));
    assert_eq!(paused["status"], "paused");
    host.run("resume_treasury", json!({ "fromBlock": paused["finalBlock"] }));
    host.finish();
    assert_eq!(host.usd(["customer/kim", "customer/lee"]), [10_000, 3]);
    host.assert_sound();
}

#[test]
fn resuming_leaves_a_wallet_paused_that_a_stranger_has_used() {
    let mut host = Host::funded();
    let withdrawal =
        json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": "1" });
    let job = host.run("withdraw", withdrawal);
    host.work();
    host.run("pause_treasury", json!({ "reason": "maintenance" }));
    host.evm.pool[0].0 = keccak("a stranger's");
    host.mine(GAP + 3);
    assert_eq!(host.again("job", &job)["status"], "needs_review");
    host.run("resume_treasury", json!({}));
    host.work();
    assert_has(&host.on("treasury", json!({})), json!({ "status": "active" }));
    assert_eq!(host.on("wallet", json!({ "address": HOT }))["paused"], true);
}

#[test]
fn a_receipt_from_before_the_start_is_never_called_final() {
    let mut host = Host::bare(json!({}));
    (0..GAP + 5).for_each(|_| host.evm.mine());
    host.on("add_treasury", treasury());
    host.work();
    let receipt = json!({ "blockHash": keccak("a fork"), "blockNumber": "0x1", "status": "0x1" });
    assert_eq!(host.on("confirmation", json!({ "receipt": receipt }))["status"], "included");
}
