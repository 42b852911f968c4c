//! Solana's proof of expiry at its real size, against a pool whose nodes answer as agave does.

use std::ops::Range;

use holdbook::chain::ChainFamily;
use serde_json::{Value, json};
use support::wallet_model::node::parties;
use support::wallet_model::signer::blockhash;

use crate::desk::Desk;

/// The height of the block whose hash the first attempt is signed with.
const START: u64 = 1000;
const NO_HOLE: Range<u64> = 0..0;

/// Every tenth slot is skipped.
fn slot(height: u64) -> u64 {
    5000 + height + height / 9
}

struct Pool {
    desk: Desk,
    id: Value,
    finalized: u64,
    /// The height of the block that holds the first attempt, and its signature.
    landed: Option<(u64, Value)>,
    blocks_read: usize,
}

impl Pool {
    /// Sends a payment, which lands at `landing` if that is given. The host is then away for `blocks`.
    fn after_outage(landing: Option<u64>, blocks: u64) -> Self {
        let mut desk = Desk::new(ChainFamily::Solana, 0);
        let id = desk.transfer();
        let mut pool = Self { desk, id, finalized: START, landed: None, blocks_read: 0 };
        pool.work(|_| NO_HOLE);
        pool.landed = landing.map(|height| (height, pool.desk.intent(&pool.id)["hash"].clone()));
        pool.finalized += blocks;
        pool.desk.now += 400 * blocks as i64;
        pool
    }

    /// `hole` gives the heights that the node which takes a call has no history for.
    fn work(&mut self, mut hole: impl FnMut(&str) -> Range<u64>) {
        let Self { desk, finalized, landed, blocks_read, .. } = self;
        desk.work_with(|method, params| {
            let hole = hole(method);
            let mut kept = (START..=*finalized).filter(|height| !hole.contains(height));
            let known = landed.as_ref().filter(|(height, _)| !hole.contains(height));
            Some(match method {
                "getLatestBlockhash" => json!({"context": {"slot": slot(*finalized)}, "value": {
                    "blockhash": bs58::encode(blockhash(*finalized as usize)).into_string(),
                    "lastValidBlockHeight": *finalized + 150,
                }}),
                "getEpochInfo" => json!({"blockHeight": finalized, "absoluteSlot": slot(*finalized)}),
                "getSignatureStatuses" => {
                    let status = known.filter(|(_, signature)| *signature == params[0][0]).map(
                        |(height, _)| json!({"slot": slot(*height), "confirmationStatus": "finalized"}),
                    );
                    json!({"context": {"slot": slot(*finalized + 32)}, "value": [status]})
                }
                "getTransaction" if known.is_none() => Value::Null,
                "getTransaction" => json!({
                    "transaction": {"message": {"accountKeys": parties(ChainFamily::Solana)}},
                    "meta": {"err": null, "fee": 5, "preBalances": [100, 0], "postBalances": [85, 10]},
                }),
                "getBlocks" => {
                    let asked = params[0].as_u64()?..=params[1].as_u64()?;
                    assert!(asked.end() - asked.start() <= 500_000, "the range is too large");
                    Value::from_iter(kept.map(slot).filter(|slot| asked.contains(slot)))
                }
                "getBlock" => match kept.find(|height| params[0] == slot(*height)) {
                    None => json!({"error": {"code": -32007, "message": format!(
                        "Slot {} was skipped, or missing due to ledger jump to recent snapshot", params[0]
                    )}}),
                    Some(height) => {
                        *blocks_read += 1;
                        let ours = known.filter(|(landing, _)| *landing == height);
                        json!({
                            "blockHeight": height, "parentSlot": slot(height - 1),
                            "signatures": Vec::from_iter(ours.map(|(_, signature)| signature)),
                        })
                    }
                },
                _ => return None,
            })
        });
    }

    fn attempts(&mut self) -> Vec<Value> {
        let intent = self.desk.intent(&self.id);
        intent["attempts"].as_array().unwrap().iter().map(|it| it["status"].clone()).collect()
    }
}

#[test]
fn a_payment_that_status_calls_miss_is_found_in_its_block() {
    for landing in [START + 1, START + 70, START + 151] {
        let mut pool = Pool::after_outage(Some(landing), 750);
        pool.work(|method| if method == "getSignatureStatuses" { 0..START + 450 } else { NO_HOLE });
        assert_eq!(pool.attempts(), ["confirmed"], "landed at {landing}");
    }
}

#[test]
fn a_list_of_blocks_that_ends_early_proves_nothing() {
    let mut pool = Pool::after_outage(Some(START + 151), 750);
    pool.work(|_| START + 151..u64::MAX);
    assert_eq!(pool.attempts(), ["pending"]);
}

#[test]
fn a_block_that_no_node_has_sends_the_intent_to_review() {
    let mut pool = Pool::after_outage(Some(START + 70), 750);
    for _ in 0..10 {
        pool.work(|method| if method == "getBlocks" { NO_HOLE } else { START + 70..START + 71 });
    }
    assert_eq!(pool.attempts(), ["needs_review"]);
    assert_eq!(pool.desk.intent(&pool.id)["reviewReason"], "evidence_missing");
}

#[test]
fn an_expired_payment_is_signed_again_however_long_the_host_was_away() {
    for blocks in [151, 750, 600_000] {
        let mut pool = Pool::after_outage(None, blocks);
        pool.work(|_| NO_HOLE);
        assert_eq!(pool.attempts(), ["expired", "pending"], "after {blocks} blocks");
        assert_eq!(pool.blocks_read, 151);
    }
}

#[test]
fn a_failed_call_does_not_start_the_search_again() {
    let (mut pool, mut calls) = (Pool::after_outage(None, 750), 0);
    for _ in 0..40 {
        pool.work(|_| {
            calls += 1;
            if calls % 7 == 0 { 0..START + 450 } else { NO_HOLE }
        });
    }
    assert_eq!(pool.attempts(), ["expired", "pending"]);
    assert_eq!(pool.blocks_read, 151);
}
