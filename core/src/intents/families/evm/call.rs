//! The call that a transaction or a user operation carries.

use crate::intents::machine::IntentMachine;
use crate::intents::model::EvmCall;

/// The call of the next candidate. A cancellation sends nothing to the wallet itself.
pub(super) fn next_call(machine: &IntentMachine) -> EvmCall {
    let nothing =
        || EvmCall { to: Some(machine.wallet.address.clone()), value: 0.into(), data: "0x".into() };
    machine.plan.call.clone().filter(|_| !machine.cancelling()).unwrap_or_else(nothing)
}
