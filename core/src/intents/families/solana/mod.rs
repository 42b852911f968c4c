//! Solana. There is no nonce, so a transaction cannot be replaced. An attempt has one candidate,
//! and another is signed only once its blockhash is proven to have expired.

mod expiry;
mod transaction;

use serde_json::{Value, json};

use crate::intents::machine::{BroadcastAnswer, FamilyRules, IntentMachine, NextStage, ask};
use crate::intents::model::json::{list, number, result, text};
use crate::intents::model::{
    BlockPastExpiry, ChainFamily, ChainText, Fees, IntentProblem, IntentStage, Landing, Parsed,
    ReviewReason, RpcCall, RpcResult, Signed, SolanaQuery, ValidityWindow, Verdict,
};

pub(crate) use transaction::check_plan;

/// Half of the shortest time between blocks that the protocol aims for.
const FASTEST_BLOCK_MS: i64 = 100;

pub(crate) struct Solana;

impl FamilyRules for Solana {
    fn preparation_stage(&self, _: &IntentMachine) -> IntentStage {
        IntentStage::Solana(SolanaQuery::Blockhash)
    }

    fn polling_stage(&self, _: &IntentMachine) -> IntentStage {
        IntentStage::Solana(SolanaQuery::Status { past: None })
    }

    fn unsigned(&self, machine: &IntentMachine, _: Fees) -> Value {
        json!({
            "feePayer": machine.wallet.address,
            "recentBlockhash": transaction::blockhash(machine),
            "memo": transaction::memo(machine),
            "movements": machine.plan.movements,
            "payload": machine.plan.payload(),
        })
    }

    fn check_signed(&self, machine: &IntentMachine, _: Fees, answer: &Value) -> Parsed<Signed> {
        transaction::check_signed(machine, answer)
    }

    fn broadcast(&self, _: &IntentMachine, raw: &str) -> RpcCall {
        (
            "sendTransaction",
            json!([raw, { "encoding": "base64", "preflightCommitment": "confirmed" }]),
        )
    }

    fn read_broadcast(&self, _: &IntentMachine, answer: RpcResult) -> BroadcastAnswer {
        let refusal = result(answer).err().filter(|it| !it.contains("already been processed"));
        let problem = refusal.map(|message| match message.contains("simulation failed") {
            true => (IntentProblem::Declined, message),
            false => (IntentProblem::NodeFailed, message),
        });
        BroadcastAnswer { problem, ..BroadcastAnswer::default() }
    }
}

impl SolanaQuery {
    pub(crate) fn rpc_call(&self, machine: &IntentMachine) -> RpcCall {
        let (signature, finalized) =
            (machine.attempt().hash(0), json!([{ "commitment": "finalized" }]));
        match self {
            Self::Blockhash => ("getLatestBlockhash", finalized),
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
            Self::Height => ("getEpochInfo", finalized),
            Self::History(_) => ("minimumLedgerSlot", json!([])),
            Self::Blocks(past) => {
                let first = machine.attempt().window_bounds().0;
                let end = past.slot.min(first + expiry::MAX_WINDOW_SLOTS);
                ("getBlocks", json!([first + 1, end, finalized[0]]))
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

    pub(crate) fn on_answer(
        self,
        machine: &mut IntentMachine,
        answer: RpcResult,
    ) -> Parsed<NextStage> {
        let searching = matches!(self, Self::Blocks(_) | Self::Block(_));
        let landed = matches!(self, Self::Transaction);
        match result(answer).and_then(|answer| self.on_result(machine, answer)) {
            Err(why) if searching => Ok(expiry::on_failure(machine, &why)),
            Err(why) if landed => {
                let detail = format!("it was seen to land, but cannot be read: {why}");
                Ok(machine.on_failed_round(ReviewReason::EvidenceMissing, &detail))
            }
            read => read,
        }
    }

    fn on_result(self, machine: &mut IntentMachine, answer: &Value) -> Parsed<NextStage> {
        match self {
            Self::Blockhash => {
                let blockhash = ChainText::from(text(&answer["value"]["blockhash"], "blockhash")?);
                let blockhash = blockhash.address(ChainFamily::Solana);
                machine.progress.attempt.window = Some(ValidityWindow {
                    first: number(&answer["context"]["slot"], "slot")?,
                    last: number(&answer["value"]["lastValidBlockHeight"], "last valid height")?,
                    blockhash: Some(blockhash.map_err(|_| "the blockhash is malformed")?),
                    at: machine.now,
                });
                Ok(NextStage::Now(IntentStage::Sign(Fees::default())))
            }
            Self::Status { .. } => on_status(machine, answer),
            Self::Transaction if answer.is_null() => {
                let detail = "it was seen to land, but the node does not have the transaction";
                Ok(machine.on_inconclusive(ReviewReason::EvidenceMissing, detail))
            }
            Self::Transaction => {
                let fee = number(&answer["meta"]["fee"], "fee")?.into();
                let verdict = match answer["meta"].get("err").ok_or("the answer has no outcome")? {
                    Value::Null => transaction::verify(machine, answer)?,
                    _ => Verdict::Reverted,
                };
                if let Some(landing) = &mut machine.progress.attempt.landing {
                    landing.fee = Some(fee);
                }
                Ok(machine.finalize(verdict))
            }
            Self::Height => {
                let height = number(&answer["blockHeight"], "block height")?;
                let began =
                    machine.attempt().window.as_ref().map_or(machine.now, |window| window.at);
                let passed = machine.now.millis().saturating_sub(began.millis());
                match height - machine.attempt().window_bounds().1 {
                    ..=0 if machine.cancelling() => Ok(machine.restart_later()),
                    ..=0 => Ok(machine.replace_or_rebroadcast(None)),
                    // Some providers have given the slot, which is millions higher, as the height.
                    beyond if beyond > expiry::MAX_BLOCKHASH_AGE + passed / FASTEST_BLOCK_MS => {
                        Err(format!("block height {height} is implausible for the time passed"))
                    }
                    _ => {
                        let slot = number(&answer["absoluteSlot"], "slot")?;
                        ask(Self::Blocks(BlockPastExpiry { slot, height }))
                    }
                }
            }
            Self::History(past) => ask(Self::Blocks(past)),
            Self::Blocks(_) => expiry::on_slots(answer),
            Self::Block(slot) => expiry::on_block(machine, slot, answer),
        }
    }
}

fn on_status(machine: &mut IntentMachine, answer: &Value) -> Parsed<NextStage> {
    let [status] = list(&answer["value"], "statuses")? else {
        return Err("the answer must have one status".into());
    };
    if !status.is_null() {
        let block = number(&status["slot"], "slot")?;
        machine.on_included(Landing { candidate: 0, block, block_hash: None, fee: None });
        let finalized = status["confirmationStatus"] == "finalized";
        machine.progress.attempt.seen_confirmed |=
            finalized || status["confirmationStatus"] == "confirmed";
        return if finalized { ask(SolanaQuery::Transaction) } else { Ok(machine.restart_later()) };
    }
    if machine.attempt().seen_confirmed {
        return ask(SolanaQuery::Transaction);
    }
    machine.on_receipt_lost();
    ask(machine.attempt().next_slot.map_or(SolanaQuery::Height, SolanaQuery::Block))
}
