//! A network's intents share the headers that they read.

use holdbook::chain::ChainFamily::Evm;
use serde_json::{Value, json};

use crate::desk::Desk;

/// Payments in consecutive blocks, which have waited long for finality.
fn waiting(payments: usize, settings: Value) -> (Desk, Vec<Value>) {
    let mut desk = Desk::new(Evm, 0);
    desk.keyed("chain.configure_network", settings).unwrap();
    desk.lag = usize::MAX;
    let ids = Vec::from_iter((0..payments).map(|_| desk.transfer()));
    desk.work();
    (0..payments).for_each(|_| desk.mine());
    (0..4).for_each(|_| desk.work());
    (desk, ids)
}

fn statuses(desk: &mut Desk, ids: &[Value]) -> Vec<Value> {
    ids.iter().map(|id| desk.intent(id)["status"].clone()).collect()
}

#[test]
fn a_jump_of_finality_is_walked_once_whatever_the_number_of_intents() {
    for (settings, tag) in [
        (json!({"id": "net"}), "finalized"),
        (json!({"id": "net", "confirmations": 140}), "latest"),
    ] {
        let (mut desk, ids) = waiting(8, settings);
        let before = desk.calls("eth_getBlockByNumber", tag);
        (0..6).for_each(|_| desk.work());
        assert!(desk.calls("eth_getBlockByNumber", tag) - before <= 6, "at most one in each round");

        (0..150).for_each(|_| desk.mine_nothing());
        desk.lag = 0;
        (0..5).for_each(|_| desk.work());
        assert_eq!(statuses(&mut desk, &ids), ["confirmed"; 8]);
        assert_eq!(desk.calls("eth_getBlockByHash", ""), 150 + 8 - 2);
    }
}

#[test]
fn shared_headers_confirm_no_receipt_from_a_fork() {
    let (mut desk, ids) = waiting(2, json!({"id": "net"}));
    let orphan = desk.intent(&ids[1]);
    let attempt = &orphan["attempts"][0];
    let stale = json!({
        "transactionHash": orphan["hash"], "blockHash": attempt["blockHash"],
        "blockNumber": attempt["block"], "status": "0x0", "logs": [],
    });
    desk.reorganise(1);
    (0..40).for_each(|_| desk.mine_nothing());
    desk.lag = 0;
    for _ in 0..6 {
        desk.work_with(|method, params| {
            let asked = method == "eth_getTransactionReceipt" && params[0] == orphan["hash"];
            asked.then(|| stale.clone())
        });
    }
    assert_eq!(desk.intent(&ids[0])["status"], "confirmed");
    assert_eq!(desk.intent(&ids[1])["attempts"][0]["endedAt"], Value::Null);
    assert_eq!(desk.calls("eth_getBlockByHash", ""), 40);
}

#[test]
fn another_intent_takes_over_a_walk_whose_host_has_died() {
    let (mut desk, ids) = waiting(2, json!({"id": "net"}));
    (0..20).for_each(|_| desk.mine_nothing());
    desk.lag = 0;
    'walk: loop {
        desk.now += 1000;
        while let steps @ [_, ..] = desk.claim().as_slice() {
            for step in steps {
                if step["method"] == "eth_getBlockByHash" {
                    break 'walk;
                }
                desk.answer(step);
            }
        }
    }
    (0..3).for_each(|_| desk.work());
    assert_eq!(desk.calls("eth_getBlockByHash", ""), 0);
    desk.now += 60_000;
    (0..3).for_each(|_| desk.work());
    assert_eq!(statuses(&mut desk, &ids), ["confirmed"; 2]);
}
