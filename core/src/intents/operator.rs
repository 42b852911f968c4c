//! The operations by which an operator intervenes in an intent.

use super::machine::IntentMachine;
use super::model::{ChainAmount, ChainError, IntentId, Purpose};
use super::record::IntentRecord;
use super::view::Intent;
use crate::kernel::{BookError, KeyedCall, Outcome, Record, Tx};
use crate::ledger::{check_positive, in_scale_of};
use crate::wire::{invalid, request};
use crate::{Amount, Text};

fn intervene(
    tx: &mut Tx,
    (id, max_fee): (IntentId, Option<&ChainAmount>),
    rule: fn(&mut IntentMachine, Option<i64>) -> Result<(), ChainError>,
) -> Outcome<Intent> {
    let intent = IntentRecord::load(tx, id)?.transition(tx, |_, machine| {
        let max_fee = machine.network.fee_cap(max_fee)?;
        Ok(rule(machine, max_fee)?)
    })?;
    Ok(Intent::of(intent, false))
}

request! {
    /// Replaces an intent's candidate with one at a higher fee, unless a look-up finds it first.
    pub struct SpeedUpIntent {
        /// The intent.
        id: IntentId,
    } optional {
        /// A new fee cap for the intent.
        max_fee: ChainAmount,
    }
}

pub(crate) fn speed_up_intent(
    tx: &mut Tx,
    input: &SpeedUpIntent,
    _: &KeyedCall,
) -> Outcome<Intent> {
    intervene(tx, (input.id, input.max_fee.as_ref()), IntentMachine::speed_up)
}

request! {
    /// Withdraws an intent that has sent nothing. Otherwise it races the payment with a transaction
    /// that does nothing, or on Solana waits for the blockhash to expire. In both cases the payment
    /// may still land.
    pub struct CancelIntent {
        /// The intent.
        id: IntentId,
    } optional {
        /// A new fee cap for the intent, since a cancellation must outbid the payment.
        max_fee: ChainAmount,
    }
}

pub(crate) fn cancel_intent(tx: &mut Tx, input: &CancelIntent, _: &KeyedCall) -> Outcome<Intent> {
    let intent = IntentRecord::load(tx, input.id)?;
    if tx.in_atomic() && intent.status().is_active() && intent.progress.purpose != Purpose::Pay {
        let (operation, id) = ("chain.cancel_intent".into(), input.id.to_string());
        return Err(BookError::AlreadyEnded { operation, id }.into());
    }
    intervene(tx, (input.id, input.max_fee.as_ref()), IntentMachine::cancel)
}

request! {
    /// Begins a new attempt of an intent that was reverted, cancelled, expired or withdrawn. Its
    /// funds are held afresh in the same step.
    pub struct RetryIntent {
        /// The intent.
        id: IntentId,
    } optional {
        /// A new fee cap for the intent.
        max_fee: ChainAmount,
    }
}

pub(crate) fn retry_intent(tx: &mut Tx, input: &RetryIntent, _: &KeyedCall) -> Outcome<Intent> {
    intervene(tx, (input.id, input.max_fee.as_ref()), IntentMachine::retry)
}

request! {
    /// Stops working on an intent and sends it to review, with its funds still held. Bytes that
    /// were handed out are not taken back: the reply's `can_still_land` says whether they may yet
    /// pay.
    pub struct ReviewIntent {
        /// The intent.
        id: IntentId,
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn review_intent(tx: &mut Tx, input: &ReviewIntent, _: &KeyedCall) -> Outcome<Intent> {
    check_reason(&input.reason)?;
    let intent = IntentRecord::load(tx, input.id)?
        .transition(tx, |_, machine| Ok(machine.review(input.reason.clone())?))?;
    link_for_redaction(tx, intent)
}

pub(crate) fn check_reason(reason: &Text) -> Outcome<()> {
    if reason.trim().is_empty() {
        return Err(invalid("reason", "must not be empty").into());
    }
    Ok(())
}

/// An operator's text is redacted with the account that the intent's funds come from.
fn link_for_redaction(tx: &mut Tx, intent: IntentRecord) -> Outcome<Intent> {
    if let Some(funds) = &intent.funds {
        tx.link_to_account_for_redaction(&funds.source, intent.id())?;
    }
    Ok(Intent::of(intent, false))
}

request! {
    /// Ends a review with an operator's decision. A paused wallet stays paused. If the intent is
    /// found unpaid while its bytes can still land, a new intent races them for their nonce.
    pub struct ResolveIntent {
        /// The intent.
        id: IntentId,
        /// Whether to confirm it and capture its funds, or to release them.
        paid: bool,
        /// Why, in free text.
        reason: Text,
    } optional {
        /// How much of the funds to capture, if it paid only a part. The rest is released.
        amount: Amount,
    }
}

pub(crate) fn resolve_intent(tx: &mut Tx, input: &ResolveIntent, _: &KeyedCall) -> Outcome<Intent> {
    check_reason(&input.reason)?;
    let mut intent = IntentRecord::load(tx, input.id)?;
    if let Some(amount) = input.amount {
        check_positive(amount)?;
        let problem = || invalid("amount", "must be a part of the funds of an intent that paid");
        let funds = intent.funds.as_mut().filter(|_| input.paid).ok_or_else(problem)?;
        funds.payable = in_scale_of(amount, funds.amount)?;
        if funds.payable.minor() > funds.amount.minor() {
            return Err(problem().into());
        }
    }
    let reason = Some(input.reason.clone());
    let intent = intent.transition(tx, |_, machine| Ok(machine.resolve(input.paid, reason)?))?;
    link_for_redaction(tx, intent)
}
