//! Solana. There is no slot to compete for, so an attempt has one candidate, and another is signed
//! only once its blockhash is proven to have expired.

mod expiry;
mod transaction;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::course::{Course, Family, Next, Rpc};
use super::fee_cause::PoolStatus;
use super::json::{Answer, Read, list, number, result, text};
use super::progress::{Fees, Landing, Signed, Stage, Verdict, Window};
use super::{ChainFamily, ChainText, IntentProblem, ReviewReason};
use crate::Time;

/// Half of the shortest time between blocks that the protocol aims for.
const FASTEST_BLOCK_MS: i64 = 100;
/// How far `lastValidBlockHeight` is above the height of the blockhash's own block.
const MAX_AGE: i64 = 150;

pub(super) struct Solana;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Ask {
    Blockhash,
    Status {
        /// Only format 1 stored this, and nothing reads it.
        past: Option<Past>,
    },
    /// The finalized transaction, for what it moved.
    Transaction,
    Height,
    /// Only format 1 stored this. How far back one node's ledger goes says nothing of the next node.
    History(Past),
    /// The slots of the finalized blocks since the blockhash.
    Blocks(Past),
    /// The signatures in the finalized block of this slot.
    Block(i64),
}

/// A finalized block above the last valid height. The first such block can still hold the
/// transaction, and no later one can.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Past {
    slot: i64,
    height: i64,
}

/// Makes the message differ from that of every other attempt, and so its signature too.
fn memo(course: &Course) -> String {
    format!("holdbook:{}:{};", course.name, course.attempt().number)
}

fn blockhash(course: &Course) -> &str {
    let window = course.attempt().window.as_ref();
    window.and_then(|window| window.blockhash.as_deref()).unwrap_or_default()
}

impl Family for Solana {
    fn prepare(&self, _: &Course) -> Stage {
        Stage::Solana(Ask::Blockhash)
    }

    fn watch(&self, _: &Course) -> Stage {
        Stage::Solana(Ask::Status { past: None })
    }

    fn unsigned(&self, course: &Course, _: Fees) -> Value {
        json!({
            "feePayer": course.wallet.address,
            "recentBlockhash": blockhash(course),
            "memo": memo(course),
            "movements": course.plan.movements,
            "payload": course.plan.payload(),
        })
    }

    fn signed(&self, course: &Course, _: Fees, answer: &Value) -> Read<Signed> {
        transaction::signed(course, answer)
    }

    fn broadcast(&self, _: &Course, raw: &str) -> Rpc {
        (
            "sendTransaction",
            json!([raw, { "encoding": "base64", "preflightCommitment": "confirmed" }]),
        )
    }

    fn objection(&self, answer: Answer) -> Option<(IntentProblem, String)> {
        let message = result(answer).err()?;
        let problem = match message.contains("simulation failed") {
            true => IntentProblem::Declined,
            false => IntentProblem::NodeFailed,
        };
        (!message.contains("already been processed")).then_some((problem, message))
    }

    fn pool_status(&self, _: Answer, _: Time) -> Option<PoolStatus> {
        None
    }
}

fn now(ask: Ask) -> Read<Next> {
    Ok(Next::Now(Stage::Solana(ask)))
}

impl Ask {
    pub(super) fn call(&self, course: &Course) -> Rpc {
        let (signature, settled) =
            (course.attempt().hash(0), json!([{ "commitment": "finalized" }]));
        match self {
            Self::Blockhash => ("getLatestBlockhash", settled),
            Self::Status { .. } => {
                ("getSignatureStatuses", json!([[signature], { "searchTransactionHistory": true }]))
            }
            Self::Transaction => {
                let options = json!({
                    "commitment": "finalized",
                    "encoding": "json",
                    "maxSupportedTransactionVersion": 0,
                });
                ("getTransaction", json!([signature, options]))
            }
            Self::Height => ("getEpochInfo", settled),
            Self::History(_) => ("minimumLedgerSlot", json!([])),
            Self::Blocks(past) => {
                let first = course.attempt().span().0;
                let end = past.slot.min(first + expiry::MAX_WINDOW_SLOTS);
                ("getBlocks", json!([first + 1, end, settled[0]]))
            }
            Self::Block(slot) => {
                let options = json!({
                    "commitment": "finalized",
                    "transactionDetails": "signatures",
                    "rewards": false,
                    "maxSupportedTransactionVersion": 0,
                });
                ("getBlock", json!([slot, options]))
            }
        }
    }

    pub(super) fn hear(self, course: &mut Course, answer: Answer) -> Read<Next> {
        let searching = matches!(self, Self::Blocks(_) | Self::Block(_));
        match result(answer).and_then(|answer| self.read(course, answer)) {
            Err(why) if searching => Ok(expiry::on_failure(course, &why)),
            read => read,
        }
    }

    fn read(self, course: &mut Course, answer: &Value) -> Read<Next> {
        match self {
            Self::Blockhash => {
                let blockhash = ChainText::from(text(&answer["value"]["blockhash"], "blockhash")?);
                let blockhash = blockhash.address(ChainFamily::Solana);
                course.progress.attempt.window = Some(Window {
                    first: number(&answer["context"]["slot"], "slot")?,
                    last: number(&answer["value"]["lastValidBlockHeight"], "last valid height")?,
                    blockhash: Some(blockhash.map_err(|_| "the blockhash is malformed")?),
                    at: course.now,
                });
                Ok(Next::Now(Stage::Sign(Fees::default())))
            }
            Self::Status { .. } => status(course, answer),
            Self::Transaction if answer.is_null() => {
                let detail = "it was seen to land, but the node does not have the transaction";
                Ok(course.doubt(ReviewReason::EvidenceMissing, detail))
            }
            Self::Transaction => {
                let fee = number(&answer["meta"]["fee"], "fee")?.into();
                let verdict = match answer["meta"].get("err").ok_or("the answer has no outcome")? {
                    Value::Null => transaction::verify(course, answer)?,
                    _ => Verdict::Reverted,
                };
                if let Some(landing) = &mut course.progress.attempt.landing {
                    landing.fee = Some(fee);
                }
                Ok(course.conclude(verdict))
            }
            Self::Height => {
                let height = number(&answer["blockHeight"], "block height")?;
                let began = course.attempt().window.as_ref().map_or(course.now, |window| window.at);
                let passed = course.now.millis().saturating_sub(began.millis());
                match height - course.attempt().span().1 {
                    ..=0 if course.cancelling() => Ok(course.later()),
                    ..=0 => Ok(course.unseen(None)),
                    // Some providers have given the slot, which is millions higher, as the height.
                    beyond if beyond > MAX_AGE + passed / FASTEST_BLOCK_MS => {
                        Err(format!("block height {height} is implausible for the time passed"))
                    }
                    _ => {
                        let slot = number(&answer["absoluteSlot"], "slot")?;
                        now(Self::Blocks(Past { slot, height }))
                    }
                }
            }
            Self::History(past) => now(Self::Blocks(past)),
            Self::Blocks(_) => expiry::on_slots(answer),
            Self::Block(slot) => expiry::on_block(course, slot, answer),
        }
    }
}

fn status(course: &mut Course, answer: &Value) -> Read<Next> {
    let [status] = list(&answer["value"], "statuses")? else {
        return Err("the answer must have one status".into());
    };
    if !status.is_null() {
        let block = number(&status["slot"], "slot")?;
        course.sight(Landing { candidate: 0, block, block_hash: None, fee: None });
        let finalized = status["confirmationStatus"] == "finalized";
        course.progress.attempt.vouched |= finalized || status["confirmationStatus"] == "confirmed";
        return if finalized { now(Ask::Transaction) } else { Ok(course.later()) };
    }
    if course.attempt().vouched {
        return now(Ask::Transaction);
    }
    course.lose_sight();
    now(course.attempt().next_slot.map_or(Ask::Height, Ask::Block))
}
