//! Sweeps, withdrawals and payments, and what each ending posts.

use serde_json::{Value, json};
use support::token_model::evm::{
    Act, COIN, EUR, GAP, GAS, GENESIS, OUTSIDER, USD, address_of, keccak,
};

use crate::host::{Host, assert_has, items, units};

fn withdraw(host: &mut Host, amount: &str) -> Value {
    host.run(
        "withdraw",
        json!({ "account": "kim", "token": USD, "destination": OUTSIDER, "amount": amount }),
    )
}

fn open(host: &mut Host) -> Vec<Value> {
    items(&host.on("open_jobs", json!({}))).to_vec()
}

/// How many transactions the ledger has paid gas for.
fn gas(host: &mut Host) -> i128 {
    -units(&host.ledger("ETH", "gas")["balance"]) / GAS
}

/// Lets the hot wallet's pooled transactions revert, and no later ones.
fn revert(host: &mut Host) {
    host.work();
    host.evm.pool.insert(0, (keccak(host.now.to_string()), Act::Halt(true)));
    host.evm.submit(Act::Halt(false));
    host.finish();
}

#[test]
fn sweeps_wait_for_the_deployment_the_minimum_and_each_other() {
    let mut host = Host::new();
    host.evm.submit(Act::Pay(vec![(USD, address_of("kim"), 499), (EUR, address_of("kim"), 7)]));
    host.finish();
    host.refused(
        "collect_deposits",
        json!({ "account": "kim", "token": "EUR" }),
        "not_collectable",
    );
    let deployment = host.on("deploy_address", json!({ "account": "kim" }));
    host.finish();
    assert_has(
        &host.on("deploy_address", json!({ "account": "kim" })),
        json!({ "id": deployment["id"], "status": "confirmed", "replayed": true }),
    );
    assert_eq!(host.ledger("EUR", "hot_wallet")["balance"], "-7");
    assert_eq!(host.usd(["hot_wallet"]), [0]);

    // The second deposit is on the chain, but not final, when the sweep is mined.
    host.deposit("kim", 1);
    host.mine(1);
    host.deposit("kim", 800);
    host.mine(GAP + 1);
    let sweeps = open(&mut host);
    assert!(sweeps.len() == 1 && sweeps[0]["amount"] == "5.00");
    assert_eq!(host.evm.tip().state.balance(USD, &address_of("kim")), 800);
    host.refused(
        "collect_deposits",
        json!({ "account": "kim", "token": "USD" }),
        "not_collectable",
    );
    host.assert_sound();
    host.deposit("kim", 2);
    host.finish();
    host.run("collect_deposits", json!({ "account": "kim", "token": "USD" }));
    host.finish();
    assert_eq!(host.usd(["hot_wallet", "deposit_addresses"]), [-1302, 0]);
    host.assert_sound();
}

#[test]
fn a_failed_sweep_stays_listed_and_is_retried_with_what_there_is_by_then() {
    let mut host = Host::funded();
    host.deposit("kim", 600);
    host.mine(GAP + 1);
    revert(&mut host);
    host.deposit("kim", 700);
    host.finish();
    let [failed] = &open(&mut host)[..] else { panic!("one sweep is listed") };
    assert_has(
        failed,
        json!({ "status": "failed", "amount": "6.00", "detail": "its transaction reverted" }),
    );
    host.refused("retry_intent", json!({ "id": failed["intents"][0] }), "intent_of_job");
    assert_eq!(host.run("retry_job", json!({ "id": failed["id"] }))["amount"], "13.00");
    host.finish();
    assert!(open(&mut host).is_empty());
    assert_eq!((host.usd(["hot_wallet"]), gas(&mut host)), ([-11_300], 4));
    host.assert_sound();
}

#[test]
fn a_failed_sweep_that_is_cancelled_makes_way_for_the_next() {
    let mut host = Host::funded();
    host.deposit("kim", 600);
    host.mine(GAP + 1);
    revert(&mut host);
    let failed = json!({ "id": open(&mut host)[0]["id"] });
    host.run("cancel_job", failed.clone());
    host.refused("retry_job", failed, "wrong_job_status");
    host.deposit("kim", 1);
    host.finish();
    assert_eq!(host.usd(["hot_wallet"]), [-10_601]);
    host.assert_sound();
}

#[test]
fn a_deployment_is_judged_by_the_code_at_its_address() {
    let mut host = Host::new();
    host.tamper = Box::new(
        |method, _, reply| if method == "eth_getCode" { json!({ "result": "0x" }) } else { reply },
    );
    let job = host.on("deploy_address", json!({ "account": "kim" }));
    host.finish();
    assert_has(&open(&mut host)[0], json!({ "id": job["id"], "status": "failed" }));

    // The second try reverts, and the address has its code all the same.
    host.tamper = Box::new(|_, _, reply| reply);
    host.run("retry_job", json!({ "id": job["id"] }));
    revert(&mut host);
    assert_eq!(
        host.ok("chain.deposit_account", json!({ "id": "kim" }))["deployedOn"],
        json!(["net"])
    );
    host.assert_sound();
}

#[test]
fn a_revert_releases_the_funds_and_costs_gas() {
    let mut host = Host::funded();
    let job = withdraw(&mut host, "60");
    assert_has(
        &host.ledger("USD", "customer/kim"),
        json!({ "balance": "100.00", "held": "60.00" }),
    );
    revert(&mut host);
    assert_eq!((host.again("job", &job)["status"].clone(), gas(&mut host)), ("failed".into(), 3));
    assert_eq!(host.ledger("USD", "customer/kim")["available"], "100.00");

    let other = withdraw(&mut host, "50");
    host.refused("retry_job", json!({ "id": job["id"] }), "insufficient_funds");
    assert_eq!(host.run("cancel_job", json!({ "id": other["id"] }))["status"], "failed");
    host.run("retry_job", json!({ "id": job["id"] }));
    host.run("ledger.freeze_account", json!({ "id": "USD@net/customer/kim" }));
    host.finish();
    assert_eq!((host.usd(["customer/kim", "hot_wallet"]), gas(&mut host)), ([4000, -4000], 4));
    host.assert_sound();
}

#[test]
fn a_cancellation_that_wins_costs_gas_only() {
    let mut host = Host::funded();
    let job = withdraw(&mut host, "60");
    host.work();
    host.run("cancel_job", json!({ "id": job["id"] }));
    host.work();
    host.evm.pool.reverse();
    host.mine(1);
    host.assert_sound();
    host.finish();
    assert_has(
        &host.again("job", &job),
        json!({ "status": "failed", "detail": "it was cancelled" }),
    );
    assert_eq!((host.usd(["customer/kim"]), gas(&mut host)), ([10_000], 3));
    host.assert_sound();
}

#[test]
fn native_coin_and_a_payment_share_the_wallets_nonces() {
    let mut host = Host::funded();
    let gift = json!({ "key": "gift", "source": "ETH@net/equity", "destination": "ETH@net/customer/kim", "amount": "0.5" });
    host.ok("ledger.transfer", gift);
    let coin = host.run(
        "withdraw",
        json!({ "account": "kim", "token": "ETH", "destination": OUTSIDER, "amount": "0.25" }),
    );
    let payment = host.run(
        "pay_merchant",
        json!({ "account": "kim", "merchant": "shop", "token": "USD", "amount": "40" }),
    );
    let before = host.evm.tip().state.balance(COIN, OUTSIDER);
    host.work();
    host.mine(1);
    host.assert_sound();
    host.finish();
    assert_eq!([coin, payment].map(|job| host.again("job", &job)["nonce"].clone()), [2, 3]);
    assert_eq!(
        host.evm.tip().state.balance(COIN, OUTSIDER) - before,
        10_i128.pow(18) / 4 + 2 * GAS
    );
    assert_eq!(host.ledger("ETH", "customer/kim")["balance"], "0.250000000000000000");
    assert_eq!(
        host.usd(["customer/kim", "merchant/shop", "hot_wallet", "settlement"]),
        [6000, 4000, -6000, -4000]
    );
    host.assert_sound();
}

#[test]
fn a_review_holds_the_funds_until_an_operator_says_what_moved() {
    let mut host = Host::funded();
    host.evm.submit(Act::Tax(100));
    let jobs = ["10", "20", "30"].map(|amount| withdraw(&mut host, amount));
    host.finish();
    assert!(open(&mut host).iter().all(|job| job["status"] == "needs_review"));
    assert_eq!(
        (host.ledger("USD", "customer/kim")["held"].clone(), gas(&mut host)),
        ("60.00".into(), 5)
    );
    assert_has(
        &host.reconcile(json!({}))["lines"][1],
        json!({ "inFlight": "-60.00", "unexplained": "0.00" }),
    );

    let verdict = |index: usize, paid: bool| json!({ "id": jobs[index]["id"], "paid": paid, "reason": "a tax" });
    let mut part = verdict(1, true);
    part["amount"] = "20.01".into();
    host.refused("resolve_job", part.clone(), "invalid_input");
    part["amount"] = "19".into();
    host.run(
        "resolve_intent",
        json!({ "id": jobs[0]["intents"][0], "paid": true, "reason": "a tax" }),
    );
    host.run("resolve_job", part);
    host.run("resolve_job", verdict(2, false));
    host.refused("resolve_job", verdict(2, true), "wrong_job_status");
    host.refused("retry_job", json!({ "id": jobs[2]["id"] }), "retry_not_safe");
    assert_has(&host.ledger("USD", "customer/kim"), json!({ "balance": "71.00", "held": "0.00" }));
    assert_has(
        &host.reconcile(json!({}))["lines"][1],
        json!({ "inFlight": "0.00", "unexplained": "-31.00" }),
    );
    assert_eq!(gas(&mut host), 5);
    host.assert_audit();
}

#[test]
fn a_sweep_that_took_more_than_was_credited_is_made_up_by_the_deposit() {
    let mut host = Host::funded();
    host.deposit("kim", 600);
    host.mine(GAP + 1);
    // The proxy sends all that it has, with a deposit that is not final yet.
    let Some((_, Act::Call(sweep))) = host.evm.pool.last_mut() else { panic!("a sweep is pooled") };
    sweep["data"] = sweep["data"]
        .as_str()
        .unwrap()
        .replace(&format!("{:064x}", 600), &format!("{:064x}", 1500))
        .into();
    host.deposit("kim", 900);
    host.evm.pool.rotate_right(1);
    host.finish();
    let [sweep] = &open(&mut host)[..] else { panic!("one sweep is listed") };
    assert_eq!(sweep["status"], "needs_review");
    host.assert_sound();
    host.run(
        "resolve_job",
        json!({ "id": sweep["id"], "paid": true, "reason": "all", "amount": "15" }),
    );
    assert!(open(&mut host).is_empty());
    assert_eq!(host.usd(["hot_wallet", "deposit_addresses"]), [-11_500, 0]);
    host.assert_sound();
}

#[test]
fn a_strangers_copy_of_a_withdrawal_is_unexplained_until_an_operator_places_it() {
    let mut host = Host::funded();
    let job = withdraw(&mut host, "60");
    host.work();
    host.evm.pool[0].0 = keccak("sped up in another wallet");
    let block = host.evm.tip().height() + 1;
    host.finish();
    assert_has(&host.again("job", &job), json!({ "status": "needs_review", "block": null }));
    let at = holdbook::Time::from_millis((GENESIS + 12 * block) as i64 * 1000);
    let then = json!({ "at": at.to_string() });
    assert_eq!(host.reconcile(then.clone())["lines"][1]["unexplained"], "-60.00");

    host.mine(GAP);
    let verdict = json!({ "id": job["id"], "paid": true, "reason": "the same", "block": block });
    host.run("resolve_job", verdict);
    assert_eq!(host.reconcile(then)["ok"], true);
    assert_eq!((host.usd(["customer/kim"]), gas(&mut host)), ([4000], 2));
    host.assert_audit();
}

#[test]
fn no_ending_keeps_an_address_from_being_deployed() {
    let mut host = Host::new();
    host.deposit("kim", 600);
    let id = host.on("deploy_address", json!({ "account": "kim" }))["id"].clone();
    let again = |host: &mut Host| {
        host.run("cancel_job", json!({ "id": id }));
        host.run("retry_job", json!({ "id": id }));
    };
    host.tamper = Box::new(|method, _, mut reply| {
        if method == "eth_getTransactionReceipt" && reply["result"].is_object() {
            reply["result"]["status"] = Value::Null;
        }
        reply
    });
    for verdict in [
        json!({ "id": id, "paid": false, "reason": "unsure" }),
        json!({ "id": id, "paid": true, "reason": "a slip", "block": 1_000_000 }),
    ] {
        host.finish();
        host.run("resolve_job", verdict);
        again(&mut host);
    }
    host.tamper = Box::new(|_, _, reply| reply);
    (0..20).for_each(|_| again(&mut host));
    host.finish();
    assert_eq!(host.usd(["hot_wallet"]), [-600]);
    host.assert_sound();
}

#[test]
fn a_job_follows_its_intent_into_a_review_that_an_operator_asks_for() {
    let mut host = Host::funded();
    let withdrawal =
        json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": "1" });
    let job = host.run("withdraw", withdrawal);
    host.work();
    host.mine(1);
    host.run("review_intent", json!({ "id": job["intents"][0], "reason": "Kim Minsu called" }));
    assert_eq!(host.again("job", &job)["status"], "needs_review");
    host.ok("ledger.redact", json!({ "owner": "kim" }));
    assert!(host.again("intent", &job["intents"][0])["reviewNote"].is_null());

    host.mine(4);
    host.run("resolve_job", json!({ "id": job["id"], "paid": true, "reason": "it is final" }));
    assert_eq!(host.usd(["customer/kim"]), [9900]);
    host.assert_sound();
}

#[test]
fn a_review_posts_no_gas_from_a_block_that_is_not_final() {
    let mut host = Host::funded();
    let gas = host.ledger("ETH", "gas")["balance"].take();
    let job = withdraw(&mut host, "1");
    host.work();
    host.mine(1);
    assert_eq!(host.again("intent", &job["intents"][0])["status"], "included");
    host.run("review_intent", json!({ "id": job["intents"][0], "reason": "it is slow" }));
    host.assert_sound();

    host.evm.unmine(1);
    host.evm.pool.clear();
    host.mine(GAP + 2);
    assert_eq!(host.ledger("ETH", "gas")["balance"], gas);
    host.assert_sound();
}

#[test]
fn a_node_that_lags_does_not_fail_a_deployment() {
    let mut host = Host::new();
    let mut has_failed = false;
    host.tamper = Box::new(move |method, params, reply| match method {
        "eth_getCode" if !std::mem::replace(&mut has_failed, true) => {
            json!({ "error": { "message": "header for hash not found" } })
        }
        "eth_getCode" if params[1] == "latest" => json!({ "result": "0x" }),
        _ => reply,
    });
    host.deposit("kim", 10_000);
    host.on("deploy_address", json!({ "account": "kim" }));
    host.finish();
    assert_eq!((host.usd(["hot_wallet"]), host.times_asked("eth_getCode")), ([-10_000], 2));
}
