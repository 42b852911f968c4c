//! Settlement, and the splitter's own nonce.

use serde_json::{Value, json};
use support::token_model::evm::{Act, GAP, OUTSIDER, USD};

use crate::host::{Host, assert_has, items, units};

const SHOP: &str = "0x5409540954095409540954095409540954095409";

/// The merchant `shop` is owed 100 USD, which is at the settlement address.
fn paid() -> Host {
    let mut host = Host::funded();
    host.run(
        "pay_merchant",
        json!({ "account": "kim", "merchant": "shop", "token": "USD", "amount": "100" }),
    );
    host.finish();
    host
}

fn settlement(amount: &str) -> Value {
    json!({ "merchant": "shop", "token": "USD", "amount": amount, "destination": SHOP, "feeBps": 250 })
}

/// Puts an outsider's transaction in front of what the book has pooled.
fn race(host: &mut Host, act: Act) {
    host.evm.submit(act);
    host.evm.pool.rotate_right(1);
    host.mine(1);
}

#[test]
fn a_settlement_is_refused_if_its_fee_would_pass_the_maximum_of_the_fees() {
    let mut host = paid();
    let id = host.ledger("USD", "fees")["id"].clone();
    host.ok("ledger.configure_account", json!({ "key": "max", "id": id, "maxBalance": "0.5" }));
    host.refused("settle_merchant", settlement("40"), "max_balance_exceeded");
    host.run("settle_merchant", settlement("20"));
    host.refused("settle_merchant", settlement("20"), "max_balance_exceeded");
    // A fee that leaves for another address does not stay in the account.
    let mut outside = settlement("40");
    outside["feeDestination"] = OUTSIDER.into();
    host.run("settle_merchant", outside);
    host.finish();
    assert_eq!(host.usd(["fees", "merchant/shop"]), [50, 4000]);
    host.assert_sound();
}

#[test]
fn an_open_settlement_keeps_room_for_its_fee_even_if_the_fees_are_frozen() {
    let mut host = paid();
    let id = host.ledger("USD", "fees")["id"].clone();
    host.run("ledger.configure_account", json!({ "id": id, "maxBalance": "1" }));
    let gift =
        |key| json!({ "key": key, "source": "USD@net/equity", "destination": id, "amount": "0.5" });

    let job = host.run("settle_merchant", settlement("40"));
    assert_eq!(
        host.call("ledger.transfer", gift("first"))["error"]["code"],
        "max_balance_exceeded"
    );
    host.run("cancel_job", json!({ "id": job["id"] }));
    assert_eq!(units(&host.ledger("USD", "settlement")["held"]), 0);
    host.run("retry_job", json!({ "id": job["id"] }));
    assert_eq!(
        host.call("ledger.transfer", gift("second"))["error"]["code"],
        "max_balance_exceeded"
    );
    host.run("cancel_job", json!({ "id": job["id"] }));
    host.ok("ledger.transfer", gift("third"));
    host.refused("retry_job", json!({ "id": job["id"] }), "max_balance_exceeded");

    host.run("ledger.freeze_account", json!({ "id": id }));
    host.run("settle_merchant", settlement("20"));
    host.assert_audit();
    host.finish();
    assert_eq!(host.usd(["fees", "merchant/shop"]), [100, 8000]);
    assert_eq!(units(&host.ledger("USD", "settlement")["held"]), 0);
    host.assert_sound();
}

#[test]
fn splits_take_nonces_in_turn_and_their_parts_add_up() {
    let mut host = paid();
    let mut outside = settlement("10.39");
    outside["feeDestination"] = OUTSIDER.into();
    let jobs = [
        host.run("settle_merchant", outside),
        host.run("settle_merchant", settlement("20")),
        host.run("settle_merchant", settlement("0.39")),
        host.run("collect_settlement", json!({ "token": "USD", "amount": "60" })),
    ];
    host.refused("settle_merchant", settlement("9.23"), "insufficient_coins");
    host.refused("settle_merchant", settlement("69.23"), "insufficient_funds");
    host.work();
    host.mine(2);
    // The second did not wait for the first to be final.
    assert_has(
        &host.again("job", &jobs[1]),
        json!({ "status": "sending", "splitNonce": 1, "nonce": 4, "confirmations": 1 }),
    );
    host.assert_sound();
    host.finish();

    assert_eq!(
        jobs.map(|job| host.again("job", &job)["fee"].clone()),
        [json!("0.25"), json!("0.50"), json!("0.00"), json!(null)]
    );
    assert_eq!(host.evm.tip().state.balance(USD, SHOP), 1014 + 1950 + 39);
    assert_eq!(
        host.usd(["merchant/shop", "fees", "settlement", "hot_wallet"]),
        [6922, 50, -922, -6050]
    );
    assert_eq!(host.on("treasury", json!({}))["splitNonce"], 4);
    host.assert_sound();
}

#[test]
fn a_conflict_is_retried_once_and_only_when_its_revert_is_final() {
    let mut host = paid();
    let job = host.run("settle_merchant", settlement("40"));
    host.work();
    race(&mut host, Act::SkipSplitNonce);
    host.mine(GAP - 1);
    assert_has(&host.again("job", &job), json!({ "status": "sending", "splitNonce": 0 }));
    host.mine(1);
    let second = host.again("job", &job);
    assert_has(&second, json!({ "status": "sending", "splitNonce": 1, "hold": job["hold"] }));
    assert_eq!(
        (items(&second["intents"]).len(), host.ledger("USD", "merchant/shop")["held"].clone()),
        (2, "40.00".into())
    );

    race(&mut host, Act::SkipSplitNonce);
    host.finish();
    assert_has(
        &host.again("job", &job),
        json!({ "status": "failed", "intents": second["intents"] }),
    );
    assert_eq!(host.ledger("USD", "merchant/shop")["available"], "100.00");
    host.run("retry_job", json!({ "id": job["id"] }));
    host.finish();
    assert_eq!(host.evm.tip().state.balance(USD, SHOP), 3900);
    host.assert_sound();
}

#[test]
fn a_conflict_that_a_reorg_takes_back_pays_once() {
    let mut host = paid();
    let job = host.run("settle_merchant", settlement("40"));
    host.work();
    race(&mut host, Act::SkipSplitNonce);
    host.mine(1);
    host.evm.unmine(2);
    host.evm.pool.retain(|(_, act)| matches!(act, Act::Call(_)));
    host.finish();
    assert_eq!(items(&host.again("job", &job)["intents"]).len(), 1);
    assert_eq!(host.evm.tip().state.balance(USD, SHOP), 3900);
    host.assert_sound();
}

#[test]
fn another_revert_is_not_retried_and_frees_the_nonce() {
    let mut host = paid();
    let jobs = ["40", "10"].map(|amount| host.run("settle_merchant", settlement(amount)));
    host.work();
    host.evm.submit(Act::Halt(false));
    race(&mut host, Act::Halt(true));
    host.finish();
    let [first, second] = jobs.map(|job| host.again("job", &job));
    assert_eq!((&first["status"], items(&first["intents"]).len()), (&json!("failed"), 1));
    assert_has(&second, json!({ "status": "confirmed", "splitNonce": 0 }));
    host.assert_sound();
}

#[test]
fn a_nonce_that_is_taken_before_anything_is_signed_is_read_again() {
    let mut host = paid();
    let job = host.run("settle_merchant", settlement("40"));
    host.read();
    host.evm.submit(Act::SkipSplitNonce);
    host.evm.mine();
    host.finish();
    let job = host.again("job", &job);
    assert_has(&job, json!({ "status": "confirmed", "splitNonce": 1, "nonce": 3 }));
    assert_eq!(host.again("intent", &job["intents"][0])["status"], "withdrawn");
    host.assert_sound();
}

#[test]
fn a_split_that_waits_can_be_cancelled() {
    let mut host = paid();
    let jobs = ["40", "10"].map(|amount| host.run("settle_merchant", settlement(amount)));
    assert_has(
        &host.run("cancel_job", json!({ "id": jobs[0]["id"] })),
        json!({ "status": "failed", "intents": [] }),
    );
    host.finish();
    assert_has(&host.ledger("USD", "merchant/shop"), json!({ "balance": "90.00", "held": "0.00" }));
    host.assert_sound();
}

#[test]
fn nonces_that_a_reorg_makes_too_high_are_read_again() {
    let mut host = paid();
    let jobs = ["40", "10"].map(|amount| {
        host.evm.submit(Act::SkipSplitNonce);
        host.evm.mine();
        let job = host.run("settle_merchant", settlement(amount));
        while host.read() {}
        host.again("job", &job)
    });
    assert_eq!(jobs.clone().map(|job| job["splitNonce"].clone()), [1, 2]);
    host.evm.unmine(2);
    host.evm.pool.clear();
    host.finish();
    assert_eq!(jobs.map(|job| host.again("job", &job)["splitNonce"].clone()), [0, 1]);
    host.assert_sound();
}

#[test]
fn a_split_that_cannot_be_estimated_fails_once_it_holds_up_another() {
    let mut host = paid();
    host.tamper = Box::new(|method, params, reply| {
        let barred = method == "eth_estimateGas" && params.to_string().contains(&OUTSIDER[2..]);
        if barred { json!({ "error": { "message": "reverted: barred" } }) } else { reply }
    });
    let mut barred = settlement("40");
    barred["destination"] = OUTSIDER.into();
    let barred = host.run("settle_merchant", barred);
    host.mine(12);
    assert_eq!(host.again("job", &barred)["status"], "sending");

    let next = host.run("settle_merchant", settlement("10"));
    host.finish();
    assert_has(
        &host.again("job", &barred),
        json!({ "status": "failed", "detail": "reverted: barred", "hash": null }),
    );
    assert_has(&host.again("job", &next), json!({ "status": "confirmed", "splitNonce": 0 }));
    assert_eq!(host.ledger("USD", "merchant/shop")["available"], "90.00");
    host.assert_sound();
}

#[test]
fn a_split_that_paid_less_leaves_the_rest_for_the_next() {
    let mut host = paid();
    host.evm.submit(Act::Tax(100));
    let job = host.run("collect_settlement", json!({ "token": "USD", "amount": "60" }));
    host.finish();
    host.refused("settle_merchant", settlement("40.01"), "insufficient_coins");
    host.run(
        "resolve_job",
        json!({ "id": job["id"], "paid": true, "reason": "a tax", "amount": "59" }),
    );
    host.refused("settle_merchant", settlement("41.01"), "insufficient_coins");
    host.run("settle_merchant", settlement("41"));
    host.assert_audit();
}
