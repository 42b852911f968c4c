//! The warning before the hot wallet runs dry.

use serde_json::{Value, json};
use support::token_model::evm::{Act, GAS, HOT, OUTSIDER, USD};

use crate::host::Host;

fn withdraw(host: &mut Host, amount: &str) -> Value {
    let input =
        json!({ "account": "kim", "token": "USD", "destination": OUTSIDER, "amount": amount });
    host.run("withdraw", input)
}

/// How many warnings there have been, and what is low now.
fn warned(host: &mut Host) -> (usize, Value) {
    (
        host.events("treasury.low_balance").len(),
        host.on("treasury", json!({}))["lowBalances"].take(),
    )
}

#[test]
fn a_token_is_low_once_it_would_not_cover_another_large_payout() {
    let mut host = Host::funded();
    withdraw(&mut host, "40");
    host.finish();
    assert_eq!(warned(&mut host), (0, json!([])));

    // An open job counts at once, and only once.
    let job = withdraw(&mut host, "25");
    let low = json!([{ "token": "USD", "available": "35.00", "threshold": "37.50" }]);
    assert_eq!(warned(&mut host), (1, low));
    host.run("cancel_job", json!({ "id": job["id"] }));
    assert_eq!(warned(&mut host), (1, json!([])));
    withdraw(&mut host, "30");
    withdraw(&mut host, "1");
    host.finish();
    let (count, low) = warned(&mut host);
    assert_eq!((count, &low[0]["available"]), (2, &json!("29.00")));

    host.deposit("kim", 5000);
    host.finish();
    assert_eq!(warned(&mut host), (2, json!([])));
}

#[test]
fn the_coin_is_low_once_it_pays_for_fewer_than_a_hundred_transactions() {
    let mut host = Host::funded();
    let left = 10_i128.pow(18) - 2 * GAS;
    let mut adjustment =
        json!({ "token": "ETH", "place": "hot_wallet", "block": 1, "reason": "taken" });
    adjustment["amount"] = format!("-{}E-18", left - 100 * GAS).into();
    host.run("adjust_treasury", adjustment.clone());
    assert_eq!(warned(&mut host), (0, json!([])));

    withdraw(&mut host, "1");
    host.finish();
    let (count, low) = warned(&mut host);
    assert_eq!((count, &low[0]["token"]), (1, &json!("ETH")));
    adjustment["amount"] = "1".into();
    host.run("adjust_treasury", adjustment);
    assert_eq!(warned(&mut host), (1, json!([])));
}

#[test]
fn an_operators_threshold_replaces_the_usual_one() {
    let mut host = Host::funded();
    host.run("set_low_balance", json!({ "token": "USD", "threshold": "0" }));
    withdraw(&mut host, "90");
    assert_eq!(warned(&mut host), (0, json!([])));
    host.run("set_low_balance", json!({ "token": "USD", "threshold": "10.01" }));
    assert_eq!(warned(&mut host).1[0]["threshold"], "10.01");
    host.run("set_low_balance", json!({ "token": "USD" }));
    assert_eq!(warned(&mut host).1[0]["threshold"], "90.00");
    host.refused("set_low_balance", json!({ "token": "USD", "threshold": "-1" }), "invalid_input");
    assert_eq!(warned(&mut host).0, 1);
}

#[test]
fn a_top_up_that_is_credited_as_a_deposit_lets_the_warning_come_again() {
    let mut host = Host::funded();
    host.run("set_low_balance", json!({ "token": "USD", "threshold": "150" }));
    let hash = host.evm.submit(Act::Pay(vec![(USD, HOT.into(), 10_000)]));
    host.mine(1);
    host.on("notice_deposit", json!({ "hash": hash, "address": HOT }));
    host.finish();
    let parked = host.on("open_deposits", json!({ "status": "parked" }));
    let credit = json!({ "id": parked["items"][0]["id"], "reason": "hers", "account": "kim" });
    host.run("resolve_deposit", credit);
    assert_eq!(warned(&mut host), (1, json!([])));
    withdraw(&mut host, "60");
    assert_eq!(warned(&mut host).0, 2);
}
