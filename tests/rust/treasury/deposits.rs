//! Deposits are credited once, at finality, or parked.

use serde_json::{Value, json};
use support::token_model::evm::{Act, GAP, HOT, OUTSIDER, USD, address_of, keccak};

use crate::host::{Host, assert_has, items};

fn notice(host: &mut Host, hash: &str, address: &str) -> Value {
    let input = json!({ "hash": hash, "address": address });
    host.on("notice_deposit", input.clone());
    host.work();
    host.on("notice_deposit", input)
}

fn parked(host: &mut Host) -> Vec<Value> {
    items(&host.on("open_deposits", json!({ "status": "parked" }))).to_vec()
}

#[test]
fn a_deposit_mined_again_with_another_log_index_is_credited_once() {
    let mut host = Host::new();
    let hash = host.deposit("kim", 700);
    host.mine(1);
    let id = notice(&mut host, &hash, &address_of("kim"))["deposits"][0].clone();
    assert_has(
        &host.again("deposit", &id),
        json!({ "status": "detected", "block": 2, "confirmations": 1 }),
    );

    host.evm.unmine(1);
    let again = host.evm.pool.pop().unwrap();
    host.mine(1);
    host.work();
    assert_has(&host.again("deposit", &id), json!({ "status": "orphaned", "confirmations": 0 }));
    host.evm.submit(Act::Pay(vec![(USD, OUTSIDER.replace('b', "c"), 1)]));
    host.evm.pool.push(again);
    host.mine(GAP);
    assert_eq!(host.usd(["customer/kim"]), [0]);
    host.mine(1);
    assert_has(
        &host.again("deposit", &id),
        json!({ "status": "confirmed", "block": 3, "amount": "7.00" }),
    );

    assert_eq!(notice(&mut host, &hash, OUTSIDER)["deposits"], json!([id]));
    assert_eq!(host.story("deposit."), "detected orphaned detected confirmed");
    assert_eq!(host.usd(["customer/kim", "deposit_addresses"]), [700, -700]);
    host.assert_sound();
}

#[test]
fn equal_transfers_in_one_transaction_both_count_and_a_repeated_log_does_not() {
    let mut host = Host::new();
    host.tamper = Box::new(|method, _, mut reply| {
        if let ("eth_getLogs", Some(logs)) = (method, reply["result"].as_array_mut()) {
            logs.extend(logs.clone());
        }
        reply
    });
    let payments = [300, 0, 300].map(|cents| (USD, address_of("kim"), cents));
    host.evm.submit(Act::Pay(payments.into()));
    host.finish();
    assert_eq!(host.story("deposit."), "detected detected confirmed confirmed");
    assert_eq!(host.usd(["customer/kim"]), [600]);
}

#[test]
fn a_receipt_from_a_fork_neither_moves_nor_makes_a_deposit() {
    let mut host = Host::new();
    let [kept, lost] = [100, 2000].map(|cents| host.deposit("kim", cents));
    host.evm.mine();
    let forked = host.evm.tip().receipts();
    host.evm.unmine(1);
    host.evm.pool.pop();
    host.mine(1);
    host.tamper = Box::new(move |_, params, reply| {
        let old = forked.iter().find(|receipt| receipt["transactionHash"] == params[0]);
        old.map_or(reply, |old| json!({ "result": old }))
    });
    for hash in [&kept, &lost] {
        assert_eq!(notice(&mut host, hash, &address_of("kim"))["status"], "pending");
    }
    host.mine(20);
    assert_eq!(host.story("deposit."), "detected confirmed");
    assert_eq!(host.usd(["customer/kim"]), [100]);
    // Both notices have given up, and begin again when they are repeated.
    let again = host.on("notice_deposit", json!({ "hash": lost, "address": address_of("kim") }));
    assert_has(&again, json!({ "status": "pending", "replayed": false }));
    host.assert_sound();
}

#[test]
fn the_scan_catches_up_over_an_outage_and_a_reorg() {
    let mut host = Host::new();
    host.deposit("kim", 1);
    host.mine(1);
    host.evm.unmine(1);
    host.evm.pool.clear();
    for _ in 0..150 {
        host.deposit("lee", 2);
        host.evm.mine();
    }
    host.work();
    host.work();
    assert_has(&host.on("treasury", json!({})), json!({ "scannedBlock": 151, "finalBlock": 148 }));
    assert_eq!(host.usd(["customer/kim", "customer/lee"]), [0, 294]);
    host.assert_sound();
}

#[test]
fn with_a_depth_a_deposit_needs_that_many_confirmations() {
    let mut host = Host::with(json!({ "confirmations": 6 }));
    host.deposit("kim", 100);
    host.mine(5);
    assert_eq!(host.usd(["customer/kim"]), [0]);
    host.mine(1);
    assert_eq!(host.usd(["customer/kim"]), [100]);
}

#[test]
fn a_reorg_past_finality_pauses_the_network() {
    let mut host = Host::funded();
    let fork = host.evm.tip().height();
    host.deposit("lee", 100);
    host.deposit("lee", 20);
    host.mine(GAP + 1);
    host.evm.unmine(GAP + 1);
    host.evm.pool.pop();
    host.deposit("lee", 3);
    host.mine(GAP + 5);
    assert_eq!(host.on("treasury", json!({}))["status"], "paused");
    assert_eq!(host.on("wallet", json!({ "address": HOT }))["paused"], true);
    let withdrawal =
        json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": "1" });
    host.refused("withdraw", withdrawal, "treasury_not_active");

    // Going on from the same block changes nothing about it.
    host.run("resume_treasury", json!({}));
    host.mine(4);
    assert_eq!(host.on("treasury", json!({}))["status"], "paused");
    host.run("resume_treasury", json!({ "fromBlock": fork + 1 }));
    host.finish();
    assert_eq!(host.on("wallet", json!({ "address": HOT }))["paused"], false);
    assert_eq!(host.usd(["customer/lee"]), [123]);
    assert_eq!(host.reconcile(json!({}))["lines"][0]["unexplained"], "-0.20");

    let lost = json!({ "token": "USD", "place": "deposit_addresses", "account": "lee", "amount": "-0.20", "block": fork + 1, "reason": "reorg" });
    host.run("adjust_treasury", lost);
    assert_eq!(
        host.ok("chain.deposit_account", json!({ "id": "lee" }))["balances"][1]["uncollected"],
        "1.03"
    );
    host.assert_sound();
}

#[test]
fn money_for_a_deleted_frozen_or_closed_account_is_parked_and_not_swept() {
    let mut host = Host::new();
    host.ok("chain.create_deposit_account", json!({ "id": "park" }));
    host.ok("chain.create_deposit_account", json!({ "id": "choi" }));
    host.on("deploy_address", json!({ "account": "kim" }));
    for (account, cents) in [("kim", 1000), ("lee", 200), ("park", 30)] {
        host.deposit(account, cents);
        host.mine(1);
    }
    host.ok("chain.delete_deposit_account", json!({ "id": "kim" }));
    host.run("ledger.freeze_account", json!({ "id": "USD@net/customer/lee" }));
    host.run("ledger.close_account", json!({ "id": "USD@net/customer/park" }));
    host.finish();
    let found = parked(&mut host);
    let reasons = Vec::from_iter(found.iter().map(|deposit| &deposit["parkReason"]));
    assert_eq!(reasons, ["account_deleted", "account_inactive", "account_inactive"]);
    assert_eq!(host.usd(["parked", "deposit_addresses", "hot_wallet"]), [1230, -1230, 0]);
    host.assert_sound();

    let to = |index: usize, account: &str| json!({ "id": found[index]["id"], "reason": "checked", "account": account });
    host.refused("resolve_deposit", to(0, "kim"), "deposit_account_deleted");
    host.refused("resolve_deposit", to(1, "lee"), "account_frozen");
    host.run("resolve_deposit", to(0, "choi"));
    host.refused("resolve_deposit", to(0, "choi"), "deposit_not_parked");
    host.run("resolve_deposit", json!({ "id": found[2]["id"], "reason": "unclaimed" }));
    host.finish();
    assert_eq!(
        host.usd(["parked", "customer/choi", "equity", "hot_wallet"]),
        [200, 1000, 30, -1000]
    );
    host.assert_sound();
}

#[test]
fn a_deposit_beyond_the_customers_maximum_is_parked_until_there_is_room() {
    let mut host = Host::new();
    let maximum = |amount: &str| json!({ "id": "USD@net/customer/kim", "maxBalance": amount });
    host.run("ledger.configure_account", maximum("10"));
    for cents in [1000, 1] {
        host.deposit("kim", cents);
        host.mine(1);
    }
    host.finish();
    let found = parked(&mut host);
    assert!(found.len() == 1 && found[0]["parkReason"] == "too_large");
    assert_eq!(host.usd(["customer/kim", "parked"]), [1000, 1]);
    host.assert_sound();

    let credit = json!({ "id": found[0]["id"], "reason": "checked", "account": "kim" });
    host.refused("resolve_deposit", credit.clone(), "max_balance_exceeded");
    host.run("ledger.configure_account", maximum("10.01"));
    host.run("resolve_deposit", credit);
    assert_eq!(host.usd(["customer/kim", "parked"]), [1001, 0]);
    host.assert_sound();
}

#[test]
fn an_unknown_token_or_address_is_parked_until_it_is_known() {
    const GBP: &str = "0x6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b6b";
    let mut host = Host::new();
    host.evm.submit(Act::Pay(vec![(GBP, address_of("kim"), 5)]));
    host.mine(1);
    let early = host.deposit("park", 900);
    host.mine(1);
    notice(&mut host, &early, &address_of("park"));
    // The scan follows it into another block, though it does not know the address.
    host.evm.unmine(1);
    host.finish();
    let found = parked(&mut host);
    assert_has(
        &found[0],
        json!({ "parkReason": "unknown_token", "units": "5", "amount": null, "account": "kim" }),
    );
    assert_has(
        &found[1],
        json!({ "parkReason": "unknown_address", "amount": "9.00", "account": null }),
    );

    let credits = found
        .iter()
        .map(|deposit| json!({ "id": deposit["id"], "reason": "ours", "account": "kim" }));
    credits
        .clone()
        .for_each(|credit| host.refused("resolve_deposit", credit, "deposit_not_creditable"));
    host.on("add_token", json!({ "symbol": "GBP", "address": GBP, "decimals": 1 }));
    host.ok("chain.create_deposit_account", json!({ "id": "park" }));
    credits.for_each(|credit| drop(host.run("resolve_deposit", credit)));
    assert_eq!(host.ledger("GBP", "customer/kim")["balance"], "0.5");
    assert_eq!(host.usd(["customer/kim"]), [900]);
    host.assert_sound();
}

#[test]
fn an_amount_that_the_ledger_cannot_hold_is_parked_and_blocks_nothing() {
    let mut host = Host::new();
    for word in ["f".repeat(64), format!("{:064x}", i128::MAX)] {
        host.evm.submit(Act::Boast(address_of("kim"), word));
    }
    host.deposit("kim", 100);
    host.finish();
    let found = parked(&mut host);
    assert!(found.len() == 2 && found.iter().all(|deposit| deposit["parkReason"] == "too_large"));
    let credit = json!({ "id": found[0]["id"], "reason": "try", "account": "kim" });
    host.refused("resolve_deposit", credit, "deposit_not_creditable");
    assert_eq!(host.usd(["customer/kim", "parked"]), [100, 0]);
    host.assert_sound();
}

#[test]
fn a_transfer_from_before_the_start_is_parked() {
    let mut host = Host::bare(json!({}));
    let [old, _] = [100, 20].map(|cents| {
        let hash = host.deposit("kim", cents);
        host.evm.mine();
        hash
    });
    (0..GAP).for_each(|_| host.evm.mine());
    let mut treasury = crate::host::treasury();
    treasury["startBlock"] = 2.into();
    host.on("add_treasury", treasury);
    host.on("add_token", json!({ "symbol": "USD", "address": USD, "decimals": 2 }));
    host.read();
    host.read();
    host.ok("chain.create_deposit_account", json!({ "id": "kim" }));
    notice(&mut host, &old, &address_of("kim"));
    assert_eq!(parked(&mut host)[0]["parkReason"], "before_start");
    assert_eq!(host.usd(["customer/kim"]), [20]);
    host.assert_audit();
}

#[test]
fn our_own_transfers_are_deposits_only_at_a_deposit_address() {
    let mut host = Host::funded();
    let sweep = host.events("treasury_job.confirmed").pop().unwrap().1;
    let sweep = host.again("job", &sweep);
    assert_eq!(sweep["kind"], "collection");
    let seen = notice(&mut host, sweep["hash"].as_str().unwrap(), HOT);
    assert_has(&seen, json!({ "status": "read", "deposits": [] }));

    host.run("withdraw", json!({ "account": "kim", "token": "USD", "destination": address_of("lee"), "amount": "30" }));
    host.work();
    host.mine(1);
    host.assert_sound();
    host.finish();
    let names = ["customer/kim", "customer/lee", "hot_wallet", "deposit_addresses"];
    assert_eq!(host.usd(names), [7000, 3000, -7000, -3000]);
    host.assert_sound();
}

#[test]
fn notices_are_limited() {
    let mut host = Host::new();
    let mut tell = |index: usize| {
        let input =
            json!({ "network": "net", "hash": format!("0x{index:064x}"), "address": OUTSIDER });
        host.call("chain.notice_deposit", input)
    };
    assert!((0..1000).all(|index| tell(index).get("ok").is_some()));
    assert_eq!(tell(1000)["error"]["code"], "too_many_notices");
    assert_eq!(tell(7)["ok"]["replayed"], true);
}

#[test]
fn a_block_with_too_many_logs_does_not_stop_the_scan() {
    let mut host = Host::new();
    host.deposit("kim", 100);
    host.evm.mine();
    let full = host.evm.tip().hash.clone();
    host.tamper = Box::new(move |method, params, reply| {
        let all = method == "eth_getLogs" && params[0]["address"].get(0) != Some(&USD.into());
        if all && params[0]["blockHash"] == full {
            json!({ "error": "too many results" })
        } else {
            reply
        }
    });
    host.mine(8);
    assert_eq!(host.usd(["customer/kim"]), [100]);
}

#[test]
fn a_notice_that_only_gets_errors_ends_but_not_in_an_outage() {
    let mut host = Host::new();
    host.tamper = Box::new(|_, _, _| json!({ "error": "timed out" }));
    host.work();
    let told = notice(&mut host, &keccak("unknown"), OUTSIDER);
    host.mine(25);
    assert_eq!(host.again("deposit_notice", &told)["status"], "pending");
    host.tamper = Box::new(|method, _, reply| {
        let indexing = json!({ "error": "transaction indexing is in progress" });
        if method == "eth_getTransactionReceipt" { indexing } else { reply }
    });
    host.mine(25);
    assert_eq!(host.again("deposit_notice", &told)["status"], "not_found");
}

#[test]
fn parked_deposits_of_a_strangers_token_are_not_loaded_again() {
    const SPAM: &str = "0x5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a";
    let mut host = Host::new();
    (1..=20)
        .for_each(|units| drop(host.evm.submit(Act::Pay(vec![(SPAM, address_of("kim"), units)]))));
    host.finish();
    assert_eq!(parked(&mut host).len(), 20);
    let parked_after = host.calls.len();
    host.deposit("kim", 600);
    host.finish();
    assert_eq!(host.reconcile(json!({ "tokens": ["ETH", "USD", "EUR"] }))["ok"], true);

    let (mut book, mut loaded) = (support::TracedBook::new("main", 0), Vec::new());
    for (number, (operation, input, now)) in host.calls.iter().enumerate() {
        let records = book.call(operation, input, *now).fetches.into_iter().flatten();
        loaded.extend(records.filter(|record| number >= parked_after && record.kind == "deposit"));
    }
    assert!(!loaded.is_empty() && loaded.iter().all(|deposit| !deposit.body.contains(SPAM)));
}
