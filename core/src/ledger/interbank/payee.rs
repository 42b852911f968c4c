//! The payee's side: it answers an offer, then waits for the payer's decision with no deadline.

use super::peer::{is_settlement_account, peer_id};
use super::{
    InterbankPayment, Message, PaymentSide, PaymentStage, ReversalReason, settlement_account,
};
use crate::kernel::{Outcome, RecordId, Stop, Tx};
use crate::ledger::note::Note;
use crate::ledger::{
    AccountId, AccountRecord, AccountStatus, TransactionId, TransactionOrigin, TransactionRecord,
    account_id,
};
use crate::{Amount, Money};

/// This book's id for a payment that `payer` knows as `payment`.
pub(crate) fn incoming_id(tx: &Tx, payer: &str, payment: TransactionId) -> TransactionId {
    tx.id_for(&format!("\0{payer}\0{payment}"))
}

/// This book's id for the message's payment, and its record if there is one. It refuses a message
/// whose terms differ from that record's.
fn find_payment(
    tx: &mut Tx,
    message: &Message,
) -> Outcome<(TransactionId, Option<TransactionRecord>)> {
    let id = incoming_id(tx, &message.sender, message.payment);
    let record = tx.find(&RecordId::keyed(id))?;
    record.as_ref().map(|record| message.check_terms(record)).transpose()?;
    Ok((id, record))
}

/// The settlement account and the amount in this book's scale, or why the offer is refused.
fn evaluate_offer(
    tx: &mut Tx,
    message: &Message,
) -> Outcome<Result<(AccountId, Money), ReversalReason>> {
    tx.prefetch([peer_id(&message.sender, &message.currency), account_id(&message.destination)])?;
    let destination = tx.find::<AccountRecord>(&account_id(&message.destination))?;
    let settlement = settlement_account(tx, &message.sender, &message.currency)?;
    let settlement = settlement.map(|id| tx.account(&id)).transpose()?;

    let settlement = match settlement {
        Some(account) if tx.is_usable(&account)? => account,
        Some(_) | None => return Ok(Err(ReversalReason::PeerNotFound)),
    };
    // A payment into a third bank's settlement account would have no matching entry at that bank.
    let mut destination = match destination {
        Some(account)
            if tx.controller_of(&account)?.is_none() && !is_settlement_account(tx, &account)? =>
        {
            account
        }
        Some(_) | None => return Ok(Err(ReversalReason::AccountNotFound)),
    };
    let amount = Amount::from(message.amount).in_scale(destination.balance.scale()).ok();
    let room = amount.map(|amount| tx.receivable(&mut destination, amount)).transpose()?;
    let fits = |amount: &Money| {
        room == Some(*amount)
            && destination.checked_sum(destination.balance, *amount).is_ok()
            && settlement
                .available()
                .and_then(|left| settlement.checked_sum(left, -*amount))
                .is_ok()
    };
    Ok(match destination.status {
        AccountStatus::Frozen if !destination.outgoing_only => Err(ReversalReason::AccountFrozen),
        AccountStatus::Closed => Err(ReversalReason::AccountClosed),
        AccountStatus::Active | AccountStatus::Frozen
            if destination.currency != message.currency =>
        {
            Err(ReversalReason::CurrencyMismatch)
        }
        AccountStatus::Active | AccountStatus::Frozen => {
            let amount = amount.filter(fits);
            amount.map(|amount| (settlement.id.clone(), amount)).ok_or(ReversalReason::AmountUnfit)
        }
    })
}

/// Records a payment that this book has not seen before. `verdict` is the settlement account and
/// amount of an accepted payment, or else the stage to record. A refusal is stored too, so that it
/// is final.
fn record_new_payment(
    tx: &mut Tx,
    id: TransactionId,
    message: &Message,
    verdict: Result<(AccountId, Money), PaymentStage>,
) -> Outcome<()> {
    let (stage, settlement, amount) = match verdict {
        Ok((settlement, amount)) => {
            tx.adjust_open_count(&settlement, 1)?;
            let mut destination = tx.account(&message.destination)?;
            destination.expect(amount);
            tx.put(AccountRecord { open: destination.open + 1, ..destination });
            (PaymentStage::Pending, Some(settlement), amount)
        }
        Err(stage) => (stage, None, message.amount),
    };
    let origin = TransactionOrigin::Payment(Box::new(InterbankPayment {
        side: PaymentSide::In { payment: message.payment, settlement },
        stage,
        peer: message.sender.clone(),
        source: message.source.clone(),
        destination: message.destination.clone(),
        currency: message.currency.clone(),
        amount,
        shares_reason: false,
    }));
    // A refused payment may have no account here through which its text could be redacted.
    let reason = message.remittance.clone().filter(|_| stage == PaymentStage::Pending);
    let note = Note { correlation_id: message.trace.clone(), reason, ..Note::default() };
    let record = TransactionRecord::new(tx, id, None, origin, note);
    tx.link_for_redaction(&message.destination, &record.note, RecordId::keyed(id))?;
    tx.index_by_correlation_id(&record);
    tx.record_transaction(record);
    Ok(())
}

/// Posts an accepted payment, or parks it if it can no longer be posted: a balance would now
/// overflow, or a machine has taken control of one of the accounts.
fn post_or_park(
    tx: &mut Tx,
    record: &mut TransactionRecord,
    legs: [(&AccountId, Money); 2],
) -> Outcome<PaymentStage> {
    let accounts = tx.accounts(legs.map(|(id, _)| id))?;
    if tx.each(&accounts, Tx::controller_of)?.iter().any(Option::is_some) {
        return Ok(PaymentStage::Parked);
    }
    match tx.with_savepoint(|tx| tx.apply_legs(record, legs)) {
        Err(Stop::Refused(error)) if error.code() == "balance_overflow" => Ok(PaymentStage::Parked),
        posted => posted.map(|()| PaymentStage::Settled),
    }
}

/// Applies the payer's decision to a payment that this book has recorded.
fn apply_decision(
    tx: &mut Tx,
    message: &Message,
    record: TransactionRecord,
    decision: PaymentStage,
) -> Outcome<()> {
    use PaymentStage::{Parked, Pending, Reversed, Settled};
    let payment = message.check_terms(&record)?;
    let mut decided = record.clone();
    let decision = match (&payment.side, payment.stage, decision) {
        (PaymentSide::In { settlement: Some(settlement), .. }, Pending, _) => {
            tx.each([settlement, &payment.destination], |tx, account| {
                tx.adjust_open_count(account, -1)
            })?;
            let legs = [(settlement, -payment.amount), (&payment.destination, payment.amount)];
            match decision {
                Settled => post_or_park(tx, &mut decided, legs)?,
                Pending | Reversed(_) | Parked => decision,
            }
        }
        (_, Reversed(_), Settled) => Parked,
        (_, Settled | Parked, Settled) | (_, Reversed(_), Reversed(_)) => return Ok(()),
        (_, Pending | Settled | Reversed(_) | Parked, _) => {
            return Err(message.unexpected("this book has ended it the other way").into());
        }
    };
    let origin = TransactionOrigin::Payment(Box::new(InterbankPayment {
        stage: decision,
        ..payment.clone()
    }));
    tx.record_transaction(TransactionRecord { origin, ..decided });
    Ok(())
}

pub(super) fn on_offer(tx: &mut Tx, message: &Message) -> Outcome<TransactionId> {
    let (id, record) = find_payment(tx, message)?;
    if record.is_none() {
        let verdict = evaluate_offer(tx, message)?;
        record_new_payment(tx, id, message, verdict.map_err(PaymentStage::Reversed))?;
    }
    Ok(id)
}

/// A book that was restored from a backup may have lost its record of accepting the payment. The
/// payer has still paid, so the money is credited, or parked for an operator if it cannot be.
pub(super) fn on_settle(tx: &mut Tx, message: &Message) -> Outcome<TransactionId> {
    let (id, record) = find_payment(tx, message)?;
    if record.is_none() {
        let terms = evaluate_offer(tx, message)?;
        record_new_payment(tx, id, message, terms.map_err(|_| PaymentStage::Parked))?;
    }
    let record = tx.transaction(id)?;
    apply_decision(tx, message, record, PaymentStage::Settled)?;
    Ok(id)
}

/// A cancellation that arrives before its offer is recorded, so that the offer is then refused.
pub(super) fn on_cancel(
    tx: &mut Tx,
    message: &Message,
    reason: ReversalReason,
) -> Outcome<TransactionId> {
    let (id, record) = find_payment(tx, message)?;
    match record {
        Some(record) => apply_decision(tx, message, record, PaymentStage::Reversed(reason))?,
        None => record_new_payment(tx, id, message, Err(PaymentStage::Reversed(reason)))?,
    }
    Ok(id)
}
