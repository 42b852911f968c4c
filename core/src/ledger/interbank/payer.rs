//! The payer's side: it holds the funds, and decides once whether to settle or reverse.

use super::{
    InterbankPayment, Message, PaymentSide, PaymentStage, ReversalReason, payment_hold_id,
    settlement_account,
};
use crate::kernel::{KeyedCall, Outcome, Record, RecordId, Tx};
use crate::ledger::note::{Note, request_with_note};
use crate::ledger::{
    AccountId, LedgerError, NewHold, ReleaseReason, Rest, Transaction, TransactionId,
    TransactionOrigin, TransactionRecord, TransactionType, check_future, check_positive,
    deadline_after, in_scale_of, requested_deadline,
};
use crate::wire::invalid;
use crate::{Amount, BookName, Duration, Text, Time};

const DEFAULT_TTL: Duration = Duration::from_millis(5 * 60_000);

request_with_note! {
    /// Starts a payment to an account at another bank: a pending `out` transaction, with its amount
    /// held. To complete it, deliver `messages` to the peer. Repeating the call with the same key
    /// returns the payment as it stands now.
    pub struct SendToPeer {
        /// The account that pays, in this book.
        source: AccountId,
        /// The other bank, for which this book has a settlement account.
        peer: BookName,
        /// The account that is paid, in the other bank's book.
        destination: AccountId,
        /// More than zero, with no more decimals than the currency has.
        amount: Amount,
    } optional {
        /// How long to wait for the peer to accept. Five minutes unless a deadline is given.
        ttl: Duration,
        /// When to stop waiting, in place of `ttl`.
        expires_at: Time,
        /// Why, in free text. It stays in this book unless `share_reason` is on.
        reason: Text,
        /// Whether the recipient sees `reason`. The peer then keeps a copy, which only it can redact.
        share_reason: bool,
    }
}

pub(crate) fn send(tx: &mut Tx, input: &SendToPeer, keyed: &KeyedCall) -> Outcome<Transaction> {
    let expires_at = match requested_deadline(tx, input.ttl, input.expires_at)? {
        Some(expires_at) => expires_at,
        None => deadline_after(tx, DEFAULT_TTL)?,
    };
    check_positive(input.amount)?;
    let source = tx.account(&input.source)?;
    let amount = in_scale_of(input.amount, source.balance)?;
    let Some(settlement) = settlement_account(tx, &input.peer, &source.currency)? else {
        let (peer, currency) = (input.peer.clone(), source.currency);
        return Err(LedgerError::PeerNotFound { peer, currency }.into());
    };
    if settlement == source.id {
        return Err(invalid("source", "must not be the peer's settlement account").into());
    }
    check_future(tx, expires_at)?;
    tx.check_period_open(input.effective_at)?;

    tx.place_hold(NewHold {
        id: payment_hold_id(keyed.id.into()),
        key: &keyed.key,
        source: &source.id,
        destination: Some(&settlement),
        amount,
        expires_at: None,
        controller: Some(&format!("payment {}", keyed.id)),
        note: Note::default(),
    })?;
    let origin = TransactionOrigin::Payment(Box::new(InterbankPayment {
        side: PaymentSide::Out { expires_at, acknowledged: false },
        stage: PaymentStage::Pending,
        peer: input.peer.clone(),
        source: source.id,
        destination: input.destination.clone(),
        currency: source.currency,
        amount,
        shares_reason: input.share_reason.unwrap_or(false),
    }));
    let record = TransactionRecord::new(tx, keyed.id, Some(&keyed.key), origin, input.note());
    tx.link_for_redaction(&input.source, &record.note, record.id())?;
    tx.index_by_correlation_id(&record);
    Ok(tx.record_transaction(record))
}

/// Settles or reverses a pending payment, and captures or releases its hold to match.
fn decide(
    tx: &mut Tx,
    record: &TransactionRecord,
    payment: &InterbankPayment,
    stage: PaymentStage,
) -> Outcome<()> {
    let hold = tx.hold(payment_hold_id(record.id))?;
    let mut record = record.clone();
    match stage {
        PaymentStage::Pending | PaymentStage::Parked => return Ok(()),
        PaymentStage::Settled => tx.capture_hold(&mut record, &hold, hold.amount, Rest::Release)?,
        PaymentStage::Reversed(ReversalReason::Expired) => {
            drop(tx.release_hold(hold, ReleaseReason::Expired)?)
        }
        PaymentStage::Reversed(_) => drop(tx.release_hold(hold, ReleaseReason::Cancelled)?),
    }
    let origin =
        TransactionOrigin::Payment(Box::new(InterbankPayment { stage, ..payment.clone() }));
    tx.record_transaction(TransactionRecord { origin, ..record });
    Ok(())
}

pub(crate) fn expire(tx: &mut Tx, record: &TransactionRecord) -> Outcome<()> {
    let expired = PaymentStage::Reversed(ReversalReason::Expired);
    record.payment().map_or(Ok(()), |payment| decide(tx, record, payment, expired))
}

/// Loads the outgoing payment that a payee's message is about.
fn outgoing_payment(tx: &mut Tx, message: &Message) -> Outcome<TransactionRecord> {
    let record = tx.find::<TransactionRecord>(&RecordId::keyed(message.payment))?;
    let record = record.filter(|record| record.r#type() == TransactionType::Out);
    Ok(record.ok_or_else(|| message.unexpected("this book never offered it"))?)
}

/// The payee has accepted or refused. That decides the payment, unless it is decided already.
pub(super) fn on_answer(
    tx: &mut Tx,
    message: &Message,
    stage: PaymentStage,
) -> Outcome<TransactionId> {
    let record = outgoing_payment(tx, message)?;
    let payment = message.check_terms(&record)?;
    match payment.stage {
        PaymentStage::Pending => decide(tx, &record, payment, stage)?,
        PaymentStage::Settled | PaymentStage::Reversed(_) | PaymentStage::Parked => {}
    }
    Ok(record.id)
}

pub(super) fn on_acknowledge(tx: &mut Tx, message: &Message) -> Outcome<TransactionId> {
    let record = outgoing_payment(tx, message)?;
    let payment = message.check_terms(&record)?;
    if payment.stage == PaymentStage::Pending {
        return Err(message.unexpected("this book has not decided it").into());
    }
    if let PaymentSide::Out { expires_at, acknowledged: false } = payment.side {
        let side = PaymentSide::Out { expires_at, acknowledged: true };
        let origin =
            TransactionOrigin::Payment(Box::new(InterbankPayment { side, ..payment.clone() }));
        tx.put(TransactionRecord { origin, ..record.clone() });
    }
    Ok(record.id)
}
