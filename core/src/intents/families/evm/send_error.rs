//! Classifies a node's answer to a broadcast. Error codes differ by client, so only text is used.

mod phrases;

use super::transaction;
use crate::Error;
use crate::intents::machine::{BroadcastAnswer, IntentMachine};
use crate::intents::model::json::result;
use crate::intents::model::{ChainText, Fees, IntentProblem, PoolStatus, Remedy, RpcResult};
use crate::wire::{Field, reply, request, string_enum};
use phrases::{Refusal, stated_minimum};

string_enum! {
    /// What an error from `eth_sendRawTransaction` means. None proves that the payment failed.
    pub enum SendErrorKind {
        /// The node has seen these bytes.
        Known,
        /// The node's head is past the nonce. Our own mined bytes get this answer too.
        NonceUsed,
        /// Another transaction waits at this nonce. It may be one of ours.
        RivalPooled,
        /// The node does not take the bytes for now. They can still be mined.
        Declined,
        /// The bytes are invalid under this node's rules. Their nonce stays open.
        Invalid,
        /// Anything else, such as a timeout.
        Unknown,
    }
}

request! {
    /// Classifies the error that an EVM node gave for a broadcast.
    pub struct ClassifySendError {
        /// The error's text, up to 4 MiB.
        message: ChainText,
    }
}

reply! {
    /// A classified broadcast error.
    pub struct SendError {
        /// What it means.
        pub kind: SendErrorKind,
    }
}

fn kind(refusal: Option<Refusal>) -> SendErrorKind {
    match refusal {
        Some(Refusal::Known) => SendErrorKind::Known,
        Some(Refusal::NonceUsed) => SendErrorKind::NonceUsed,
        Some(Refusal::Rival) => SendErrorKind::RivalPooled,
        Some(Refusal::FeeTooLow | Refusal::PoolFull | Refusal::CannotPay | Refusal::NotNow) => {
            SendErrorKind::Declined
        }
        Some(Refusal::WrongType | Refusal::GasTooLow | Refusal::Invalid) => SendErrorKind::Invalid,
        None => SendErrorKind::Unknown,
    }
}

pub(super) fn read_broadcast(machine: &IntentMachine, answer: RpcResult) -> BroadcastAnswer {
    let (refusal, message) = match result(answer) {
        Ok(_) => (Some(Refusal::Known), String::new()),
        Err(message) => (Refusal::read(&message), message),
    };
    let problem = match kind(refusal) {
        SendErrorKind::Known | SendErrorKind::NonceUsed => None,
        SendErrorKind::RivalPooled | SendErrorKind::Declined => Some(IntentProblem::Declined),
        SendErrorKind::Invalid => Some(IntentProblem::Invalid),
        SendErrorKind::Unknown => Some(IntentProblem::NodeFailed),
    };
    BroadcastAnswer {
        accepted: refusal == Some(Refusal::Known),
        pool_status: refusal.map(|refusal| match refusal {
            Refusal::Known | Refusal::Rival | Refusal::PoolFull => {
                PoolStatus::competing(machine.now)
            }
            Refusal::FeeTooLow => PoolStatus::Underpriced,
            Refusal::NonceUsed
            | Refusal::CannotPay
            | Refusal::NotNow
            | Refusal::WrongType
            | Refusal::GasTooLow
            | Refusal::Invalid => PoolStatus::NotFee { at: machine.now },
        }),
        remedy: refusal.and_then(|refusal| remedy(machine, refusal, &message)),
        problem: problem.map(|problem| (problem, message)),
    }
}

fn remedy(machine: &IntentMachine, refusal: Refusal, message: &str) -> Option<Remedy> {
    let attempt = machine.attempt();
    let refused = attempt.newest_fees()?;
    let signed = attempt.candidates.iter().map(|candidate| candidate.signed.fees);
    let tried = |test: &dyn Fn(Fees) -> bool| signed.clone().any(test);
    let was_free = tried(&|fees| fees.max == 0) || attempt.rival.is_some_and(|it| it.max == 0);
    match refusal {
        Refusal::WrongType if !tried(&|fees| fees.legacy != refused.legacy) => {
            Some(Remedy::OtherType)
        }
        // A limit that the caller gave is kept to.
        Refusal::GasTooLow if machine.cancelling() || machine.plan.gas_limit.is_none() => {
            Some(Remedy::GasAbove(transaction::gas(machine).unwrap_or_default()))
        }
        Refusal::FeeTooLow => {
            let least = stated_minimum(message);
            (least.max > refused.max || least.tip > refused.tip)
                .then_some(Remedy::MinimumFees(least))
        }
        Refusal::CannotPay if refused.max > 0 && was_free => Some(Remedy::NoFee),
        _ => None,
    }
}

/// Runs [`ClassifySendError`].
pub fn classify_send_error(input: ClassifySendError) -> Result<SendError, Error> {
    input.check()?;
    Ok(SendError { kind: kind(Refusal::read(input.message.as_str())) })
}
