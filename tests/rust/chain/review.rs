//! An operator can take any open intent away from the book.

use holdbook::chain::ChainFamily::{Erc4337, Evm, Solana, Xrpl};
use serde_json::{Value, json};

use crate::desk::Desk;

fn review(desk: &mut Desk, id: &Value) -> Value {
    desk.keyed("chain.review_intent", json!({"id": id["id"], "reason": "it hangs"})).unwrap()
}

fn resolve(desk: &mut Desk, id: &Value, paid: bool) -> Value {
    let input = json!({"id": id["id"], "paid": paid, "reason": "I looked"});
    desk.keyed("chain.resolve_intent", input).unwrap()
}

fn open(desk: &mut Desk) -> Vec<Value> {
    desk.call("chain.open_intents", json!({"network": "net"})).unwrap()["items"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_review_says_whether_bytes_are_out_and_stops_all_steps() {
    for family in [Evm, Erc4337, Solana, Xrpl] {
        let mut desk = Desk::new(family, 0);
        let sent = desk.transfer();
        desk.work();
        let unsent = desk.transfer();
        for (id, can_land, words) in
            [(&sent, true, "can still land"), (&unsent, false, "cannot land")]
        {
            let intent = review(&mut desk, id);
            assert_eq!(
                (&intent["reviewReason"], &intent["canStillLand"]),
                (&json!("requested"), &json!(can_land))
            );
            assert!(intent["detail"].as_str().unwrap().contains(words));
        }
        assert_eq!(desk.call("chain.next_step_at", json!({"network": "net"})), Ok(Value::Null));
        desk.settle();
        assert_eq!(resolve(&mut desk, &sent, true)["canStillLand"], false);
        assert_eq!(resolve(&mut desk, &unsent, false)["status"], "unpaid");
        desk.settle();
        assert_eq!((open(&mut desk).len(), desk.payments()), (0, 1));
    }
}

#[test]
fn a_nonce_that_nothing_was_sent_for_is_freed_at_once() {
    let mut desk = Desk::new(Erc4337, 0);
    let id = desk.transfer();
    while let [step] = desk.claim().as_slice()
        && step["kind"] != "sign"
    {
        desk.answer(step);
    }
    review(&mut desk, &id);
    let next = desk.transfer();
    desk.settle();
    assert_eq!(desk.intent(&next)["status"], "confirmed");
}

#[test]
fn bytes_that_are_found_unpaid_are_raced_for_their_nonce() {
    for (they_win, filler_ends) in [(false, "cancelled"), (true, "needs_review")] {
        let mut desk = Desk::new(Erc4337, 0);
        let (id, later) = (desk.transfer(), desk.transfer());
        desk.work();
        review(&mut desk, &id);
        assert_eq!(resolve(&mut desk, &id, false)["canStillLand"], true);
        assert_eq!(
            desk.keyed("chain.retry_intent", id.clone()).unwrap_err()["code"],
            "retry_not_safe"
        );
        let filler = open(&mut desk).pop().unwrap();
        assert_eq!(filler["fills"], id["id"]);
        if they_win {
            desk.mine();
        }
        desk.run(4);
        let filler = desk.intent(&json!({"id": filler["id"]}));
        assert_eq!(filler["attempts"][0]["candidates"][0]["maxFee"], "221");
        assert_eq!((filler["status"].as_str(), desk.is_paused()), (Some(filler_ends), they_win));
        assert_eq!(desk.intent(&later)["status"], "confirmed");
    }
}

#[test]
fn bytes_whose_sequence_is_used_are_not_said_to_be_able_to_land() {
    let mut desk = Desk::new(Xrpl, 0);
    let id = desk.transfer();
    desk.run(1);
    desk.mine_nothing();
    desk.work_with(|method, _| (method == "tx").then(|| json!({"validated": false})));
    assert_eq!(review(&mut desk, &id)["detail"], "its bytes can no longer land, but they may have");
    resolve(&mut desk, &id, false);
    assert_eq!(open(&mut desk).len(), 0);
}

#[test]
fn a_solana_transaction_that_is_confirmed_and_not_yet_final_can_still_land() {
    let mut desk = Desk::new(Solana, 0);
    let id = desk.transfer();
    desk.lag = 1;
    desk.run(1);
    // The second node lags, and no node gives a transaction that is not final.
    for status in [json!({"slot": 100, "confirmationStatus": "confirmed"}), Value::Null] {
        desk.work_with(|method, _| {
            (method == "getSignatureStatuses").then(|| json!({"value": [status]}))
        });
    }
    assert_eq!(desk.calls("getTransaction", ""), 1);
    assert_eq!(review(&mut desk, &id)["canStillLand"], true);
}

#[test]
fn the_nonce_of_bytes_that_are_out_never_goes_to_another_payment() {
    let mut desk = Desk::new(Evm, 0);
    let id = desk.transfer();
    desk.work();
    review(&mut desk, &id);
    resolve(&mut desk, &id, false);
    let filler = open(&mut desk).pop().unwrap();
    review(&mut desk, &filler);
    let next = desk.transfer();
    desk.run(4);
    let next = desk.intent(&next);
    assert_eq!((&next["attempts"][0]["nonce"], &next["status"]), (&json!(1), &json!("confirmed")));
    assert_eq!(desk.payments(), 1);
}
