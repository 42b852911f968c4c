//! A commit is one row of the log, which must fit in a packet of MySQL's.

use holdbook::chain::ChainFamily;

use crate::desk::Desk;

#[test]
fn old_bytes_make_room_and_their_hashes_stay() {
    // The model's operation repeats the data, so that each has 120 KiB.
    let mut desk = Desk::new(ChainFamily::Erc4337, 0);
    let id = desk.submit(30 << 10);
    for operation in ["speed_up_intent", "cancel_intent", "retry_intent", "speed_up_intent"] {
        if operation == "retry_intent" {
            desk.settle()
        } else {
            desk.work()
        }
        desk.keyed(&format!("chain.{operation}"), id.clone()).unwrap();
    }
    desk.settle();

    let intent = desk.intent(&id);
    let attempts = intent["attempts"].as_array().unwrap().iter();
    let candidates = Vec::from_iter(attempts.flat_map(|it| it["candidates"].as_array().unwrap()));
    let kept = Vec::from_iter(candidates.iter().map(|it| it["raw"].is_string()));
    assert_eq!(kept, [false, false, true, true, true]);
    assert!(candidates.iter().all(|it| it["hash"].is_string()));
    assert_eq!((intent["status"].as_str(), desk.payments()), (Some("confirmed"), 1));
    assert!(desk.largest_commit() < 330 << 10);
}

#[test]
fn a_claim_of_large_intents_leaves_some_for_the_next() {
    let mut desk = Desk::new(ChainFamily::Erc4337, 0);
    (0..40).for_each(|_| drop(desk.submit(64 << 10)));
    assert_eq!([desk.claim().len(), desk.claim().len()], [31, 9]);
    assert!(desk.largest_commit() < 4 << 20);
}
