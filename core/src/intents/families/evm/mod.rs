//! EVM transactions and ERC-4337 operations. Both compete for a nonce, and neither ever expires.

mod call;
mod execution;
mod finality;
mod nonce;
mod operation;
mod pricing;
mod query;
mod receipt;
mod send_error;
mod transaction;

use serde_json::{Value, json};

use crate::intents::machine::{BroadcastAnswer, FamilyRules, IntentMachine};
use crate::intents::model::{EvmQuery, Fees, IntentStage, Parsed, RpcCall, RpcResult, Signed};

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
            Some(_) => pricing::first_query(machine),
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

    fn read_broadcast(&self, machine: &IntentMachine, answer: RpcResult) -> BroadcastAnswer {
        send_error::read_broadcast(machine, answer)
    }
}
