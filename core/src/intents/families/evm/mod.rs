//! EVM transactions and ERC-4337 operations. Both compete for a nonce, and neither ever expires.

mod call;
mod execution;
mod operation;
mod query;
mod receipt;
mod send_error;
mod transaction;

use serde_json::{Value, json};

use crate::Time;
use crate::intents::machine::{FamilyRules, IntentMachine};
use crate::intents::model::{
    EvmQuery, Fees, IntentProblem, IntentStage, Parsed, PoolStatus, RpcCall, RpcResult, Signed,
    json,
};

pub(crate) use execution::read_execution;
pub use receipt::{ReadTokenTransfers, TokenTransfer, token_transfers};
pub(crate) use receipt::{TRANSFER_TOPIC, read_transfer_logs};
pub use send_error::{ClassifySendError, SendError, SendErrorKind, classify_send_error};
pub use transaction::{HashEvmTransaction, evm_transaction_hash};

pub(crate) struct Evm;

impl FamilyRules for Evm {
    fn preparation_stage(&self, machine: &IntentMachine) -> IntentStage {
        IntentStage::Evm(match machine.wallet.next_nonce {
            None => EvmQuery::FirstNonce,
            Some(_)
                if machine.network.entry_point.is_none() && transaction::gas(machine).is_none() =>
            {
                EvmQuery::Gas
            }
            Some(_) => EvmQuery::Tip,
        })
    }

    fn polling_stage(&self, machine: &IntentMachine) -> IntentStage {
        IntentStage::Evm(EvmQuery::Receipt { candidate: machine.attempt().newest(), bundle: None })
    }

    fn unsigned(&self, machine: &IntentMachine, fees: Fees) -> Value {
        match &machine.network.entry_point {
            Some(entry_point) => operation::unsigned(machine, entry_point, fees),
            None => transaction::unsigned(machine, fees),
        }
    }

    fn check_signed(&self, machine: &IntentMachine, fees: Fees, answer: &Value) -> Parsed<Signed> {
        match &machine.network.entry_point {
            Some(entry_point) => operation::check_signed(machine, entry_point, fees, answer),
            None => transaction::check_signed(machine, fees, answer),
        }
    }

    fn broadcast(&self, machine: &IntentMachine, raw: &str) -> RpcCall {
        match &machine.network.entry_point {
            Some((address, _)) => {
                let operation: Value = serde_json::from_str(raw).unwrap_or_default();
                ("eth_sendUserOperation", json!([operation, address]))
            }
            None => ("eth_sendRawTransaction", json!([raw])),
        }
    }

    fn broadcast_problem(&self, answer: RpcResult) -> Option<(IntentProblem, String)> {
        let message = json::result(answer).err()?;
        let problem = match send_error::kind(&message) {
            SendErrorKind::Known | SendErrorKind::NonceUsed => return None,
            SendErrorKind::RivalPooled | SendErrorKind::Declined => IntentProblem::Declined,
            SendErrorKind::Invalid => IntentProblem::Invalid,
            SendErrorKind::Unknown => IntentProblem::NodeFailed,
        };
        Some((problem, message))
    }

    fn pool_status(&self, answer: RpcResult, now: Time) -> Option<PoolStatus> {
        match json::result(answer) {
            Ok(_) => Some(PoolStatus::competing(now)),
            Err(message) => send_error::pool_status(&message, now),
        }
    }
}
