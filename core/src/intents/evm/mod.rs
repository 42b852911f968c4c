//! EVM transactions and ERC-4337 operations. Both compete for a nonce, and neither ever expires.

mod ask;
mod operation;
mod receipt;
mod send_error;
mod transaction;

pub(super) use ask::Ask;
pub(crate) use ask::read_hash;
pub(crate) use receipt::{TRANSFER, execution, transfers};
use serde_json::{Value, json};

use super::IntentProblem;
use super::course::{Course, Family, Rpc};
use super::fee_cause::PoolStatus;
use super::json::{self, Answer, Read};
use super::plan::Call;
use super::progress::{Fees, Signed, Stage};
use crate::Time;

pub use receipt::{ReadTokenTransfers, TokenTransfer, token_transfers};
pub use send_error::{ClassifySendError, SendError, SendErrorKind, classify_send_error};
pub use transaction::{HashEvmTransaction, evm_transaction_hash};

pub(super) struct Evm;

fn quantity(number: impl std::fmt::LowerHex) -> String {
    format!("{number:#x}")
}

/// What the next candidate calls.
fn call(course: &Course) -> Call {
    let nothing =
        || Call { to: Some(course.wallet.address.clone()), value: 0.into(), data: "0x".into() };
    course.plan.call.clone().filter(|_| !course.cancelling()).unwrap_or_else(nothing)
}

impl Family for Evm {
    fn prepare(&self, course: &Course) -> Stage {
        Stage::Evm(match course.wallet.next_nonce {
            None => Ask::FirstNonce,
            Some(_)
                if course.network.entry_point.is_none() && transaction::gas(course).is_none() =>
            {
                Ask::Gas
            }
            Some(_) => Ask::Tip,
        })
    }

    fn watch(&self, course: &Course) -> Stage {
        Stage::Evm(Ask::Receipt { candidate: course.attempt().newest(), bundle: None })
    }

    fn unsigned(&self, course: &Course, fees: Fees) -> Value {
        match &course.network.entry_point {
            Some(entry_point) => operation::unsigned(course, entry_point, fees),
            None => transaction::unsigned(course, fees),
        }
    }

    fn signed(&self, course: &Course, fees: Fees, answer: &Value) -> Read<Signed> {
        match &course.network.entry_point {
            Some(entry_point) => operation::signed(course, entry_point, fees, answer),
            None => transaction::signed(course, fees, answer),
        }
    }

    fn broadcast(&self, course: &Course, raw: &str) -> Rpc {
        match &course.network.entry_point {
            Some((address, _)) => {
                let operation: Value = serde_json::from_str(raw).unwrap_or_default();
                ("eth_sendUserOperation", json!([operation, address]))
            }
            None => ("eth_sendRawTransaction", json!([raw])),
        }
    }

    fn objection(&self, answer: Answer) -> Option<(IntentProblem, String)> {
        let message = json::result(answer).err()?;
        let problem = match send_error::kind(&message) {
            SendErrorKind::Known | SendErrorKind::NonceUsed => return None,
            SendErrorKind::RivalPooled | SendErrorKind::Declined => IntentProblem::Declined,
            SendErrorKind::Invalid => IntentProblem::Invalid,
            SendErrorKind::Unknown => IntentProblem::NodeFailed,
        };
        Some((problem, message))
    }

    fn pool_status(&self, answer: Answer, now: Time) -> Option<PoolStatus> {
        match json::result(answer) {
            Ok(_) => Some(PoolStatus::competing(now)),
            Err(message) => send_error::pool_status(&message, now),
        }
    }
}
