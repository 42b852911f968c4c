//! The XRP Ledger. An attempt has a sequence and a last ledger, and only a validated ledger counts.

mod delivery;
mod transaction;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub(super) use transaction::{check_plan, token};

use super::course::{Course, Family, Next, Rpc};
use super::fee_cause::PoolStatus;
use super::json::{Answer, Read, is, message, number, text};
use super::progress::{Fees, Landing, Signed, Stage, Verdict, Window};
use super::{IntentProblem, ReviewReason};
use crate::Time;

pub use delivery::{ReadXrplDelivered, XrplDelivered, xrpl_delivered};

/// How many ledgers an attempt has to land in: a little over a minute.
const LEDGERS: i64 = 20;

pub(super) struct Xrpl;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Ask {
    /// The validated ledger, and the wallet's sequence in it.
    Account,
    Fee,
    /// Goes from the newest candidate to the oldest. `closed` is the wallet's sequence in a ledger
    /// past the last one, and `absent` says that the whole window lacks every newer candidate.
    Transaction {
        candidate: usize,
        closed: Option<i64>,
        absent: bool,
    },
}

/// rippled gives its errors as results.
fn result(answer: Answer<'_>) -> Read<&Value> {
    match answer {
        Ok(found) if found["error"].is_null() => Ok(found),
        Ok(error) | Err(error) => Err(message(error.get("error").unwrap_or(error))),
    }
}

impl Family for Xrpl {
    fn prepare(&self, _: &Course) -> Stage {
        Stage::Xrpl(Ask::Account)
    }

    fn watch(&self, _: &Course) -> Stage {
        Stage::Xrpl(Ask::Account)
    }

    fn unsigned(&self, course: &Course, fees: Fees) -> Value {
        transaction::unsigned(course, fees)
    }

    fn signed(&self, course: &Course, fees: Fees, answer: &Value) -> Read<Signed> {
        transaction::signed(course, fees, answer)
    }

    fn broadcast(&self, _: &Course, raw: &str) -> Rpc {
        ("submit", json!([{ "tx_blob": raw }]))
    }

    fn objection(&self, answer: Answer) -> Option<(IntentProblem, String)> {
        match result(answer).and_then(|found| text(&found["engine_result"], "engine result")) {
            Ok("tesSUCCESS" | "terQUEUED" | "terPRE_SEQ" | "tefALREADY" | "tefPAST_SEQ") => None,
            Ok(code) if code.starts_with("tem") => Some((IntentProblem::Invalid, code.into())),
            Ok(code) => Some((IntentProblem::Declined, code.into())),
            Err(detail) => Some((IntentProblem::NodeFailed, detail)),
        }
    }

    fn pool_status(&self, answer: Answer, now: Time) -> Option<PoolStatus> {
        Some(match result(answer).ok()?["engine_result"].as_str()? {
            "telINSUF_FEE_P" => PoolStatus::Underpriced,
            // Its fee is below the open ledger's, so it is in the queue or was sent there.
            "terQUEUED" | "telCAN_NOT_QUEUE" | "telCAN_NOT_QUEUE_FEE" | "telCAN_NOT_QUEUE_FULL" => {
                PoolStatus::competing(now)
            }
            _ => PoolStatus::NotFee,
        })
    }
}

fn now(ask: Ask) -> Read<Next> {
    Ok(Next::Now(Stage::Xrpl(ask)))
}

impl Ask {
    pub(super) fn call(&self, course: &Course) -> Rpc {
        match self {
            Self::Account => {
                let account = &course.wallet.address;
                ("account_info", json!([{ "account": account, "ledger_index": "validated" }]))
            }
            Self::Fee => ("fee", json!([{}])),
            Self::Transaction { candidate, .. } => {
                let (hash, (first, last)) =
                    (course.attempt().hash(*candidate), course.attempt().span());
                ("tx", json!([{ "transaction": hash, "min_ledger": first, "max_ledger": last }]))
            }
        }
    }

    pub(super) fn hear(self, course: &mut Course, answer: Answer) -> Read<Next> {
        match self {
            Self::Account => account(course, result(answer)?),
            Self::Fee => {
                let fee = number(&result(answer)?["drops"]["open_ledger_fee"], "fee")?;
                let fees = Fees { max: fee, tip: 0 };
                Ok(course.sign_at(fees, fees))
            }
            Self::Transaction { candidate, closed, absent } => {
                let (Ok(found) | Err(found)) = answer;
                if found["validated"] == true && found["error"].is_null() {
                    return validated(course, candidate, found);
                }
                if closed.is_some() && answer.is_err() && !found["error"].is_string() {
                    return Err(message(found));
                }
                let absent =
                    absent && found["error"] == "txnNotFound" && found["searched_all"] == true;
                if let Some(candidate) = candidate.checked_sub(1) {
                    return now(Self::Transaction { candidate, closed, absent });
                }
                let Some(next) = closed else {
                    return Ok(course.unseen(Some(Stage::Xrpl(Self::Fee))));
                };
                Ok(match (absent, Some(next) > course.attempt().nonce) {
                    (true, false) => course.expire(),
                    (true, true) => {
                        course.review(ReviewReason::NonceUnexplained, "another used its sequence")
                    }
                    (false, used) => {
                        let detail = "its last ledger has passed, but no node searched them all";
                        let next = course.doubt(ReviewReason::EvidenceMissing, detail);
                        // Whatever the operator decides, no candidate can use the sequence now.
                        if !used && course.attempt().review.is_some() {
                            course.gap = course.attempt().nonce;
                        }
                        next
                    }
                })
            }
        }
    }
}

fn account(course: &mut Course, found: &Value) -> Read<Next> {
    if found["validated"] != true {
        return Err("the answer is not from a validated ledger".into());
    }
    let ledger = number(&found["ledger_index"], "ledger index")?;
    let next = number(&found["account_data"]["Sequence"], "sequence")?;
    course.wallet.next_nonce.get_or_insert(next);
    course.spent_below(next);
    if course.attempt().candidates.is_empty() {
        let window =
            Window { first: ledger, last: ledger + LEDGERS, blockhash: None, at: course.now };
        course.progress.attempt.window = Some(window);
        return now(Ask::Fee);
    }
    if Some(next) != course.attempt().nonce {
        course.set_pool_status(PoolStatus::NotFee);
    }
    let closed = (ledger > course.attempt().span().1).then_some(next);
    now(Ask::Transaction { candidate: course.attempt().newest(), closed, absent: true })
}

fn validated(course: &mut Course, candidate: usize, found: &Value) -> Read<Next> {
    // Version 2 of the API moved the transaction's own fields into `tx_json`.
    let field = |name: &str| found.get(name).unwrap_or(&found["tx_json"][name]);
    if !is(field("hash"), course.attempt().hash(candidate)) {
        return Err("the answer is of another transaction".into());
    }
    let code = text(&found["meta"]["TransactionResult"], "result code")?;
    let verdict = match (course.attempt().cancels(candidate), code) {
        (true, _) => Verdict::Cancelled,
        (false, "tesSUCCESS") => delivery::verify(course, field("Destination"), found),
        (false, code) if code.starts_with("tec") => Verdict::Reverted,
        (false, code) => {
            return Err(format!("{code} is not the result of a validated transaction"));
        }
    };
    let block = number(field("ledger_index"), "ledger index")?;
    let fee = Some(number(field("Fee"), "fee")?.into());
    course.progress.attempt.landing = Some(Landing { candidate, block, block_hash: None, fee });
    Ok(course.conclude(verdict))
}
