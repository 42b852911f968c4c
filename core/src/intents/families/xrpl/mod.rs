//! The XRP Ledger. An attempt has a sequence and a last ledger, and only a validated ledger counts.

mod delivery;
mod transaction;

use serde_json::{Value, json};

use crate::intents::machine::{BroadcastAnswer, FamilyRules, IntentMachine, NextStage, ask};
use crate::intents::model::json::{hex_eq, message, number, rippled_result, text};
use crate::intents::model::{
    Fees, IntentProblem, IntentStage, Landing, Parsed, PoolStatus, ReviewReason, RpcCall,
    RpcResult, Signed, ValidityWindow, Verdict, XrplQuery,
};

pub use delivery::{ReadXrplDelivered, XrplDelivered, xrpl_delivered};
pub(crate) use transaction::{add_destination_tag, check_plan, check_token};

/// How many ledgers an attempt has to land in: a little over a minute.
const WINDOW_LEDGERS: i64 = 20;

pub(crate) struct Xrpl;

impl FamilyRules for Xrpl {
    fn preparation_stage(&self, _: &IntentMachine) -> IntentStage {
        IntentStage::Xrpl(XrplQuery::Account)
    }

    fn polling_stage(&self, _: &IntentMachine) -> IntentStage {
        IntentStage::Xrpl(XrplQuery::Account)
    }

    fn unsigned(&self, machine: &IntentMachine, fees: Fees) -> Value {
        transaction::unsigned(machine, fees)
    }

    fn check_signed(&self, machine: &IntentMachine, fees: Fees, answer: &Value) -> Parsed<Signed> {
        transaction::check_signed(machine, fees, answer)
    }

    fn broadcast(&self, _: &IntentMachine, raw: &str) -> RpcCall {
        ("submit", json!([{ "tx_blob": raw }]))
    }

    fn read_broadcast(&self, machine: &IntentMachine, answer: RpcResult) -> BroadcastAnswer {
        let code =
            rippled_result(answer).and_then(|it| text(&it["engine_result"], "engine result"));
        let code = match code {
            Ok(code) => code,
            Err(detail) => {
                let problem = Some((IntentProblem::NodeFailed, detail));
                return BroadcastAnswer { problem, ..BroadcastAnswer::default() };
            }
        };
        let problem = match code {
            "tesSUCCESS" | "terQUEUED" | "terPRE_SEQ" | "tefALREADY" | "tefPAST_SEQ" => None,
            _ if code.starts_with("tem") => Some(IntentProblem::Invalid),
            _ => Some(IntentProblem::Declined),
        };
        let pool_status = match code {
            "telINSUF_FEE_P" => PoolStatus::Underpriced,
            // Its fee is below the open ledger's, so it is in the queue or was sent there.
            "terQUEUED" | "telCAN_NOT_QUEUE" | "telCAN_NOT_QUEUE_FEE" | "telCAN_NOT_QUEUE_FULL" => {
                PoolStatus::competing(machine.now)
            }
            _ => PoolStatus::NotFee { at: machine.now },
        };
        BroadcastAnswer {
            accepted: matches!(code, "tesSUCCESS" | "terQUEUED" | "tefALREADY")
                || code.starts_with("tec"),
            problem: problem.map(|problem| (problem, code.into())),
            pool_status: Some(pool_status),
            remedy: None,
        }
    }
}

impl XrplQuery {
    pub(crate) fn rpc_call(&self, machine: &IntentMachine) -> RpcCall {
        match self {
            Self::Account => {
                let account = &machine.wallet.address;
                ("account_info", json!([{ "account": account, "ledger_index": "validated" }]))
            }
            Self::Fee => ("fee", json!([{}])),
            Self::Transaction { candidate, .. } => {
                let (hash, (first, last)) =
                    (machine.attempt().hash(*candidate), machine.attempt().window_bounds());
                ("tx", json!([{ "transaction": hash, "min_ledger": first, "max_ledger": last }]))
            }
        }
    }

    pub(crate) fn on_answer(
        self,
        machine: &mut IntentMachine,
        answer: RpcResult,
    ) -> Parsed<NextStage> {
        match self {
            Self::Account => on_account_info(machine, rippled_result(answer)?),
            Self::Fee => {
                let fee = number(&rippled_result(answer)?["drops"]["open_ledger_fee"], "fee")?;
                let fees = Fees::new(fee, 0);
                Ok(machine.sign_or_rebroadcast(fees, fees))
            }
            Self::Transaction { candidate, closed, absent } => {
                let (Ok(found) | Err(found)) = answer;
                if found["validated"] == true && found["error"].is_null() {
                    return on_validated(machine, candidate, found);
                }
                // Only a step that an earlier release stored gets here with its sequence unused.
                if closed.is_some_and(|next| Some(next) <= machine.attempt().nonce) {
                    return Ok(machine.expire());
                }
                if closed.is_some() && answer.is_err() && !found["error"].is_string() {
                    let detail = format!("its sequence is used: {}", message(found));
                    return Ok(machine.on_failed_round(ReviewReason::EvidenceMissing, &detail));
                }
                let absent =
                    absent && found["error"] == "txnNotFound" && found["searched_all"] == true;
                if let Some(candidate) = candidate.checked_sub(1) {
                    return ask(Self::Transaction { candidate, closed, absent });
                }
                if closed.is_none() {
                    let reprice = machine.should_reprice().then_some(Self::Fee.into());
                    return Ok(machine.replace_or_rebroadcast(reprice));
                }
                Ok(if absent {
                    let detail = "another used its sequence";
                    machine.send_to_review(ReviewReason::NonceUnexplained, detail)
                } else {
                    let detail = "its sequence is used, and no node shows by what";
                    machine.on_inconclusive(ReviewReason::EvidenceMissing, detail)
                })
            }
        }
    }
}

fn on_account_info(machine: &mut IntentMachine, found: &Value) -> Parsed<NextStage> {
    if found["validated"] != true {
        return Err("the answer is not from a validated ledger".into());
    }
    let ledger = number(&found["ledger_index"], "ledger index")?;
    let next = number(&found["account_data"]["Sequence"], "sequence")?;
    machine.wallet.next_nonce.get_or_insert(next);
    machine.on_final_nonce(next);
    if machine.attempt().candidates.is_empty() {
        let window = ValidityWindow {
            first: ledger,
            last: ledger + WINDOW_LEDGERS,
            blockhash: None,
            at: machine.now,
        };
        machine.progress.attempt.window = Some(window);
        return ask(XrplQuery::Fee);
    }
    machine.see_next_nonce(next);
    let closed = (ledger > machine.attempt().window_bounds().1).then_some(next);
    // A transaction in a ledger uses its sequence, so this one answer proves the expiry. `tx` may
    // never agree: the node that took the bytes answers from its cache, as not validated.
    if closed.is_some() && Some(next) <= machine.attempt().nonce {
        return Ok(machine.expire());
    }
    ask(XrplQuery::Transaction { candidate: machine.attempt().newest(), closed, absent: true })
}

fn on_validated(machine: &mut IntentMachine, candidate: usize, found: &Value) -> Parsed<NextStage> {
    // Version 2 of the API moved the transaction's own fields into `tx_json`.
    let field = |name: &str| found.get(name).unwrap_or(&found["tx_json"][name]);
    if !hex_eq(field("hash"), machine.attempt().hash(candidate)) {
        return Err("the answer is of another transaction".into());
    }
    let code = text(&found["meta"]["TransactionResult"], "result code")?;
    let verdict = match (machine.attempt().cancels(candidate), code) {
        (true, _) => Verdict::Cancelled,
        (false, "tesSUCCESS") => delivery::verify(machine, field("Destination"), found),
        (false, code) if code.starts_with("tec") => Verdict::Reverted,
        (false, code) => {
            return Err(format!("{code} is not the result of a validated transaction"));
        }
    };
    let block = number(field("ledger_index"), "ledger index")?;
    let fee = Some(number(field("Fee"), "fee")?.into());
    machine.progress.attempt.landing = Some(Landing { candidate, block, block_hash: None, fee });
    Ok(machine.finalize(verdict))
}
