//! What a host or an operator asks for is kept to exactly.

use holdbook::chain::ChainFamily;
use serde_json::json;
use support::wallet_model::node::parties;

use crate::desk::Desk;

#[test]
fn a_claim_takes_no_more_steps_than_its_limit() {
    let mut desk = Desk::new(ChainFamily::Evm, 0);
    (0..3).for_each(|_| drop(desk.submit(1)));
    let claim = desk.keyed("chain.claim_steps", json!({"network": "net", "limit": 2})).unwrap();
    assert_eq!((claim["steps"].as_array().unwrap().len(), desk.claim().len()), (2, 1));
}

#[test]
fn an_intent_that_keeps_expiring_ends_at_its_last_attempt() {
    let mut desk = Desk::new(ChainFamily::Xrpl, 0);
    desk.keyed("chain.configure_network", json!({"id": "net", "maxAttempts": 2})).unwrap();
    let [wallet, payee] = parties(ChainFamily::Xrpl);
    let payment = json!({"network": "net", "wallet": wallet, "destination": payee, "amount": "10"});
    let id = json!({"id": desk.keyed("chain.transfer", payment).unwrap()["id"]});
    for _ in 0..12 {
        desk.work();
        desk.mine_nothing();
    }
    let intent = desk.intent(&id);
    assert_eq!(intent["status"], "expired");
    assert_eq!(intent["attempts"].as_array().unwrap().len(), 2);
}

#[test]
fn an_xrpl_payment_cannot_be_made_into_another_transaction() {
    let [wallet, payee] = parties(ChainFamily::Xrpl);
    let payment = json!({
        "network": "net", "wallet": wallet, "destination": payee, "amount": "10",
        "payload": {"TransactionType": "EscrowCreate"},
    });
    let refusal = Desk::new(ChainFamily::Xrpl, 0).keyed("chain.transfer", payment).unwrap_err();
    assert_eq!(refusal["code"], "invalid_input");
}
