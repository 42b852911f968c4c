//! Chains and nodes as they really behave. None of their ways leaves a payment open.

use holdbook::Time;
use holdbook::chain::ChainFamily::{self, Erc4337, Evm, Xrpl};
use serde_json::{Value, json};
use support::wallet_model::quirks::{MISSING_STATE, Quirks};

use crate::desk::Desk;

fn desk(family: ChainFamily, change: impl FnOnce(&mut Quirks)) -> Desk {
    let mut desk = Desk::new(family, 0);
    change(&mut desk.quirks);
    desk
}

fn status(desk: &mut Desk, id: &Value) -> String {
    desk.intent(id)["status"].as_str().unwrap().into()
}

/// The fee cap and the tip of each candidate.
fn fees(desk: &mut Desk, id: &Value) -> Vec<[u64; 2]> {
    let intent = desk.intent(id);
    let fees =
        |it: &Value| ["maxFee", "tip"].map(|name| it[name].as_str().unwrap().parse().unwrap());
    intent["attempts"][0]["candidates"].as_array().unwrap().iter().map(fees).collect()
}

fn was_stuck(desk: &mut Desk) -> bool {
    let events = desk.call("events", json!({"limit": 1000})).unwrap();
    events["items"].as_array().unwrap().iter().any(|event| event["type"] == "intent.stuck")
}

fn sending_is_down(method: &str, _: &Value) -> Option<Value> {
    (method.starts_with("eth_send") || method == "submit")
        .then(|| json!({"error": {"message": "timed out"}}))
}

#[test]
fn an_xrpl_payment_that_rippled_still_caches_expires_and_is_paid() {
    let mut desk = desk(Xrpl, |quirks| quirks.caches = true);
    let id = desk.transfer();
    desk.work();
    (0..2).for_each(|_| desk.mine_nothing());
    desk.run(2);
    let intent = desk.intent(&id);
    assert_eq!(intent["attempts"][0]["status"], "expired");
    assert_eq!((intent["status"].as_str(), desk.payments()), (Some("confirmed"), 1));
}

#[test]
fn an_xrpl_payment_whose_sequence_is_used_never_expires() {
    let cached = json!({"validated": false, "status": "success"});
    for (answer, rounds) in [(cached, 10), (json!({"error": {"message": "timed out"}}), 120)] {
        let mut desk = desk(Xrpl, |_| {});
        let id = desk.transfer();
        desk.run(1);
        desk.mine_nothing();
        for _ in 0..rounds {
            assert_eq!(status(&mut desk, &id), "pending");
            desk.work_with(|method, _| (method == "tx").then(|| answer.clone()));
        }
        assert_eq!(desk.intent(&id)["reviewReason"], "evidence_missing");
    }
}

#[test]
fn a_strangers_nonce_pauses_the_wallet_however_little_state_the_node_keeps() {
    // With a lag of 4, the final block's state is gone too.
    for (missing_state, lag) in MISSING_STATE.into_iter().flat_map(|it| [(it, 1), (it, 4)]) {
        for family in [Evm, Erc4337].into_iter().take(if missing_state.is_none() { 2 } else { 1 }) {
            let mut desk =
                desk(family, |it| (it.states_kept, it.missing_state) = (2, missing_state));
            let id = desk.transfer();
            desk.lag = lag;
            desk.work();
            desk.mine_a_stranger();
            (0..20).for_each(|_| desk.mine_nothing());
            desk.now += 180_000;
            desk.run(18);
            let about = format!("{missing_state:?} with a lag of {lag} on {family:?}");
            assert_eq!(desk.intent(&id)["reviewReason"], "nonce_unexplained", "{about}");
            assert!(desk.is_paused(), "{about}");
        }
    }
}

#[test]
fn a_stranger_that_a_reorg_takes_back_is_forgotten() {
    let mut desk = desk(Evm, |quirks| quirks.states_kept = 1);
    let id = desk.transfer();
    desk.lag = 4;
    (0..5).for_each(|_| desk.mine_nothing());
    desk.work();
    desk.mine_a_stranger();
    desk.work();
    desk.reorganise(1);
    for _ in 0..16 {
        desk.work();
        desk.mine_nothing();
    }
    assert!(status(&mut desk, &id) == "pending" && !desk.is_paused());
    desk.run(7);
    assert_eq!(status(&mut desk, &id), "confirmed");
}

#[test]
fn a_rollup_without_its_final_state_pays_and_alarms_nobody() {
    for (family, forgets_receipts) in [(Evm, false), (Erc4337, false), (Erc4337, true)] {
        let mut desk =
            desk(family, |it| (it.states_kept, it.forgets_receipts) = (1, forgets_receipts));
        let id = desk.transfer();
        desk.lag = 4;
        (0..5).for_each(|_| desk.mine_nothing());
        (0..3).for_each(|_| desk.work());
        desk.run(8);
        assert_eq!(status(&mut desk, &id), "confirmed", "{family:?}");
        assert!(forgets_receipts || !was_stuck(&mut desk));
    }
}

#[test]
fn a_backlog_drains_in_order_without_waiting_for_each_backoff() {
    for family in [Evm, Erc4337, Xrpl] {
        let mut desk = desk(family, |quirks| quirks.strict_order = true);
        desk.keyed("chain.configure_network", json!({"id": "net", "maxPollMs": 30_000})).unwrap();
        let mut ids = Vec::new();
        for _ in 0..40 {
            ids.extend((ids.len() < 6).then(|| desk.transfer()));
            desk.work_with(sending_is_down);
        }
        // Each is due a second after the one before, half a minute from its last try.
        let first = desk.intent(&ids[0]);
        desk.now = first["dueAt"].as_str().unwrap().parse::<Time>().unwrap().millis() - 1000;
        let mut taken = 0;
        desk.work_with(|method, params| {
            taken += sending_is_down(method, params).iter().count();
            None
        });
        assert_eq!(taken, 6, "{family:?}");
        // The model's XRPL transactions have only one block to land in.
        (0..6).for_each(|_| desk.mine());
        assert_eq!(desk.payments(), if family == Xrpl { 1 } else { 6 });
    }
}

#[test]
fn a_node_without_the_tip_method_is_paid_the_price_over_the_base_fee() {
    let mut desk = desk(Evm, |quirks| quirks.lacks_tip_method = true);
    let id = desk.transfer();
    desk.work_with(|method, _| {
        (method == "eth_getBlockByNumber").then(|| json!({"baseFeePerGas": "0x46"}))
    });
    desk.run(2);
    assert_eq!((fees(&mut desk, &id), desk.payments()), (vec![[200, 30]], 1));
}

#[test]
fn a_chain_without_type_2_is_paid_one_price() {
    for (family, lacks_tip_method) in [(Evm, true), (Evm, false), (Erc4337, false)] {
        let mut desk =
            desk(family, |it| (it.legacy_only, it.lacks_tip_method) = (true, lacks_tip_method));
        let first = desk.transfer();
        desk.run(3);
        assert_eq!(status(&mut desk, &first), "confirmed");
        assert_eq!(
            fees(&mut desk, &first),
            [[200, 100], [100, 100]][usize::from(lacks_tip_method)..]
        );

        let second = desk.transfer();
        desk.work();
        desk.keyed("chain.cancel_intent", second.clone()).unwrap();
        desk.run(2);
        assert_eq!(fees(&mut desk, &second), [[100, 100], [111, 111]]);
        assert!(status(&mut desk, &second) == "cancelled" && !was_stuck(&mut desk));
    }
}

#[test]
fn a_wallet_without_coin_gets_through_where_gas_is_free() {
    for (operation, end) in [("speed_up_intent", "confirmed"), ("cancel_intent", "cancelled")] {
        let mut desk = desk(Evm, |quirks| quirks.free_gas = true);
        let id = desk.transfer();
        for _ in 0..3 {
            desk.work_with(sending_is_down);
            desk.now += 180_000;
        }
        desk.keyed(&format!("chain.{operation}"), id.clone()).unwrap();
        desk.run(3);
        assert_eq!(fees(&mut desk, &id), [[0, 0], [1, 1], [0, 0]]);
        assert_eq!(status(&mut desk, &id), end);
    }
}

#[test]
fn a_minimum_tip_far_above_the_quote_is_met() {
    for (names_min_tip, rounds, tip) in [(true, 3, 25_000), (false, 8, 31_232)] {
        let mut desk = desk(Evm, |it| (it.min_tip, it.names_min_tip) = (25_000, names_min_tip));
        let id = desk.transfer();
        for _ in 0..rounds {
            desk.run(1);
            desk.now += if names_min_tip { 0 } else { 180_000 };
        }
        assert_eq!(status(&mut desk, &id), "confirmed");
        assert_eq!(fees(&mut desk, &id).pop(), Some([tip + 100, tip]));
    }
}

#[test]
fn a_minimum_tip_above_the_cap_is_not_paid() {
    let mut desk = desk(Evm, |it| (it.min_tip, it.names_min_tip) = (2_000_000, true));
    let id = desk.transfer();
    desk.run(4);
    assert_eq!((fees(&mut desk, &id).len(), &desk.intent(&id)["problem"]), (1, &json!("declined")));
}

#[test]
fn cancellations_and_gap_fillers_get_the_gas_that_the_chain_needs() {
    for (underestimates, signatures) in [(false, 1), (true, 3)] {
        let mut desk = desk(Evm, |it| (it.min_gas, it.underestimates) = (300_000, underestimates));
        let (refused, sent) = (desk.transfer(), desk.transfer());
        while let steps @ [_, ..] = desk.claim().as_slice() {
            let quick = |step: &&Value| step["id"] != refused["id"] || step["kind"] != "sign";
            steps.iter().filter(quick).for_each(|step| desk.answer(step));
        }
        desk.keyed("chain.cancel_intent", refused).unwrap();
        let open = desk.call("chain.open_intents", json!({"network": "net"})).unwrap();
        let filler = json!({"id": open["items"][1]["id"]});
        desk.run(7);
        assert_eq!(
            [status(&mut desk, &filler), status(&mut desk, &sent)],
            ["cancelled", "confirmed"]
        );
        assert_eq!(fees(&mut desk, &filler), vec![[200, 100]; signatures]);
    }
}

#[test]
fn a_callers_own_gas_limit_is_kept_and_can_be_cancelled() {
    let mut desk = desk(Evm, |quirks| quirks.min_gas = 300_000);
    let [wallet, payee] = support::wallet_model::node::parties(Evm);
    let payment = json!({"network": "net", "wallet": wallet, "to": payee, "gasLimit": 21_000});
    let id = json!({"id": desk.keyed("chain.submit", payment).unwrap()["id"]});
    desk.run(3);
    assert_eq!((fees(&mut desk, &id).len(), &desk.intent(&id)["problem"]), (1, &json!("invalid")));
    desk.keyed("chain.cancel_intent", id.clone()).unwrap();
    desk.run(2);
    assert_eq!(status(&mut desk, &id), "cancelled");
}
