//! What an operator can do about a wallet's nonces, with several intents at once.

use holdbook::chain::ChainFamily;
use serde_json::{Value, json};

use crate::desk::Desk;

fn lower(desk: &mut Desk, to: i64) -> Result<Value, Value> {
    desk.on_wallet("chain.lower_nonce", json!({"nextNonce": to}))
}

#[test]
fn a_nonce_that_nothing_has_used_is_simply_lowered() {
    let mut desk = Desk::new(ChainFamily::Evm, 2);
    assert_eq!(lower(&mut desk, -1).unwrap_err()["code"], "invalid_input");
    assert_eq!(lower(&mut desk, 3).unwrap_err()["code"], "nonce_not_lowerable");
    assert_eq!(lower(&mut desk, 0).unwrap()["nextNonce"], 0);
    (0..3).for_each(|_| drop(desk.submit(1)));
    desk.settle();
    assert_eq!(desk.payments(), 3);
}

#[test]
fn lowering_never_hands_out_a_nonce_whose_bytes_are_out() {
    let mut desk = Desk::new(ChainFamily::Erc4337, 4);
    let mut intents = vec![desk.submit(1), desk.submit(1)];
    desk.settle();
    assert_eq!(lower(&mut desk, 4).unwrap_err()["code"], "nonce_not_lowerable");

    // The first correction is still too high.
    lower(&mut desk, 2).unwrap();
    intents.push(desk.submit(1));
    desk.settle();
    assert_eq!(desk.payments(), 0);
    lower(&mut desk, 0).unwrap();
    intents.extend([(); 4].map(|()| desk.submit(1)));
    desk.settle();

    let intents = Vec::from_iter(intents.iter().map(|id| desk.intent(id)));
    let nonces = Vec::from_iter(intents.iter().map(|it| it["attempts"][0]["nonce"].clone()));
    assert_eq!(nonces, [4, 5, 2, 0, 1, 3, 6]);
    assert!(intents.iter().all(|intent| intent["status"] == "confirmed"));
    assert_eq!(desk.payments(), 7);
}

#[test]
fn a_nonce_that_the_chain_has_accepted_is_not_lowered() {
    let mut desk = Desk::new(ChainFamily::Erc4337, 0);
    (0..2).for_each(|_| drop(desk.submit(1)));
    desk.settle();
    assert_eq!(lower(&mut desk, 1).unwrap_err()["code"], "nonce_not_lowerable");
}

#[test]
fn a_pause_lets_a_gap_be_filled() {
    let mut desk = Desk::new(ChainFamily::Erc4337, 0);
    let (slow, sent) = (desk.submit(1), desk.submit(1));
    while let steps @ [_, ..] = desk.claim().as_slice() {
        let quick = |step: &&Value| step["id"] != slow["id"] || step["kind"] != "sign";
        steps.iter().filter(quick).for_each(|step| desk.answer(step));
    }
    desk.on_wallet("chain.pause_wallet", json!({})).unwrap();
    let held = desk.submit(1);
    desk.now += 60_000;
    desk.settle();
    let blocker = desk.intent(&slow)["detail"].clone();

    desk.keyed("chain.cancel_intent", slow).unwrap();
    desk.settle();
    assert_eq!(desk.intent(&sent)["status"], "confirmed");
    assert_eq!(desk.intent(&held)["problem"], "wallet_paused");
    assert_eq!(desk.payments(), 1);
    assert_eq!(blocker, "its wallet is paused, and later nonces wait for its 0");
}

#[test]
fn an_intent_that_replacements_do_not_help_is_listed_as_stuck() {
    let mut desk = Desk::new(ChainFamily::Erc4337, 0);
    let id = desk.submit(1);
    for (wait, stuck) in [(0, 0), (0, 0), (180_000, 0), (0, 1)] {
        desk.now += wait;
        desk.mine_nothing();
        desk.work();
        let listed = desk.call("chain.stuck_intents", json!({"network": "net"})).unwrap();
        assert_eq!(listed["items"].as_array().unwrap().len(), stuck);
    }
    assert_eq!(desk.intent(&id)["problem"], "overdue");
    desk.settle();
    assert_eq!(desk.intent(&id)["status"], "confirmed");
}
