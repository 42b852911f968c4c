//! The messages between banks: listing those to send, and receiving one.

use serde::Deserialize;

use super::{
    InterbankPayment, PaymentSide, PaymentStage, ReversalReason, outbox_prefix, payee, payer,
};
use crate::kernel::{Limit, Outcome, Replayable, StorageError, Tx};
use crate::ledger::{
    AccountId, CurrencyCode, LedgerError, Transaction, TransactionId, TransactionRecord,
    check_positive,
};
use crate::wire::{Field, Invalid, field_with_serde, invalid, reply, request, string_enum};
use crate::{Amount, BookName, CorrelationId, Cursor, Money, Page, Text};

string_enum! {
    /// What a message between banks says.
    pub enum MessageType {
        /// The payer proposes a payment.
        Offer,
        /// The payee accepts the offer, and waits for the payer's decision.
        Accept,
        /// The payee refuses the offer.
        Refuse,
        /// The payer has decided that the payment is made.
        Settle,
        /// The payer has decided that the payment is reversed.
        Cancel,
        /// The payee has received the payer's decision.
        Acknowledge,
    }
}

reply! {
    /// A message between two banks. Deliver it unchanged, by any means, to the `receive` of its
    /// `recipient`. It may be lost, repeated or late. A book does not authenticate messages, so the
    /// host must make sure that it really comes from its `sender`.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct Message {
        /// What it says.
        pub r#type: MessageType,
        /// The book that wrote it.
        pub sender: BookName,
        /// The book that it is for.
        pub recipient: BookName,
        /// The id of the paying bank's transaction.
        pub payment: TransactionId,
        /// The account that pays, at the paying bank.
        pub source: AccountId,
        /// The account that is paid, at the other bank.
        pub destination: AccountId,
        /// The currency's code.
        pub currency: CurrencyCode,
        /// The amount.
        pub amount: Money,
        /// Why, for `refuse` and `cancel`.
        pub reason: Option<ReversalReason>,
        /// The payment's correlation id.
        pub trace: Option<CorrelationId>,
        /// The payer's reason for the recipient, if it shares one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "manifest", schemars(with = "Text"))]
        pub remittance: Option<Text>,
    }
}

field_with_serde!(Message, check = Message::check_fields);

impl Message {
    fn check_fields(&self) -> Result<(), Invalid> {
        let named = [
            ("sender", self.sender.check()),
            ("recipient", self.recipient.check()),
            ("source", self.source.check()),
            ("destination", self.destination.check()),
            ("currency", self.currency.check()),
            ("trace", self.trace.as_ref().map_or(Ok(()), Field::check)),
            ("remittance", self.remittance.as_ref().map_or(Ok(()), Field::check)),
        ];
        named
            .into_iter()
            .try_for_each(|(name, checked)| checked.map_err(|invalid| invalid.within(name)))?;
        check_positive(self.amount.into())
    }

    /// The message for a payment's current stage: the payer's offer or decision, or the payee's
    /// answer to the offer. `None` once the payer's decision has been acknowledged.
    pub(super) fn for_payment(tx: &Tx, record: &TransactionRecord) -> Option<Self> {
        use PaymentStage::{Parked, Pending, Reversed, Settled};
        let payment = record.payment()?;
        let (r#type, id) = match (&payment.side, payment.stage) {
            (PaymentSide::Out { acknowledged: true, .. }, _) => return None,
            (PaymentSide::Out { .. }, Pending) => (MessageType::Offer, record.id),
            (PaymentSide::Out { .. }, Settled | Parked) => (MessageType::Settle, record.id),
            (PaymentSide::Out { .. }, Reversed(_)) => (MessageType::Cancel, record.id),
            (PaymentSide::In { payment, .. }, Pending | Settled | Parked) => {
                (MessageType::Accept, *payment)
            }
            (PaymentSide::In { payment, .. }, Reversed(_)) => (MessageType::Refuse, *payment),
        };
        Some(Self {
            r#type,
            sender: tx.origin().clone(),
            recipient: payment.peer.clone(),
            payment: id,
            source: payment.source.clone(),
            destination: payment.destination.clone(),
            currency: payment.currency.clone(),
            amount: payment.amount,
            reason: payment.stage.reversal_reason(),
            trace: record.note.correlation_id.clone(),
            remittance: record.note.reason.clone().filter(|_| payment.shares_reason),
        })
    }

    pub(super) fn unexpected(&self, problem: &str) -> LedgerError {
        LedgerError::MessageUnexpected { id: self.payment, problem: problem.into() }
    }

    /// Returns the payment in `record`, and refuses the message if its terms differ.
    pub(super) fn check_terms<'a>(
        &self,
        record: &'a TransactionRecord,
    ) -> Result<&'a InterbankPayment, LedgerError> {
        let same = |payment: &&InterbankPayment| {
            (&payment.peer, &payment.source, &payment.destination, &payment.currency)
                == (&self.sender, &self.source, &self.destination, &self.currency)
                && Amount::from(payment.amount) == Amount::from(self.amount)
        };
        record
            .payment()
            .filter(same)
            .ok_or_else(|| self.unexpected("this book has other terms for it"))
    }

    fn required_reason(&self) -> Result<ReversalReason, Invalid> {
        self.reason.ok_or_else(|| invalid("message.reason", "is required for this type of message"))
    }
}

request! {
    /// The messages that still need an answer, oldest first: an offer for each pending payment to a
    /// peer, and each decision that has not been acknowledged. Keep sending them until they are
    /// gone from this list.
    pub struct ListMessages {} optional {
        /// Only those for this bank.
        peer: BookName,
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn messages(tx: &mut Tx, input: &ListMessages) -> Outcome<Page<Message>> {
    let limit = Limit::new(input.limit)?;
    let listed =
        tx.listed(&outbox_prefix(input.peer.as_ref()), input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| {
        let record = tx.get(&id)?;
        Ok(Message::for_payment(tx, &record)
            .ok_or_else(|| StorageError::damaged(id, "it is not a payment"))?)
    })
}

request! {
    /// Processes a message from another bank. It needs no key: a repeated or late message changes
    /// nothing, and is answered again.
    pub struct Receive {
        /// The message, as the other book gave it.
        message: Message,
    }
}

reply! {
    /// The result of receiving a message.
    pub struct Received {
        /// This book's transaction for the payment, as it stands now.
        pub transaction: Transaction,
        /// The answer to deliver to the sender. It may be lost like any other message.
        pub reply: Option<Message>,
    }
}

pub(crate) fn receive(tx: &mut Tx, Receive { message }: &Receive) -> Outcome<Received> {
    if message.recipient != *tx.origin() {
        let (recipient, book) = (message.recipient.clone(), tx.origin().clone());
        return Err(LedgerError::MessageMisaddressed { recipient, book }.into());
    }
    let changes = tx.changes();
    let id = match message.r#type {
        MessageType::Offer => payee::on_offer(tx, message)?,
        MessageType::Settle => payee::on_settle(tx, message)?,
        MessageType::Cancel => payee::on_cancel(tx, message, message.required_reason()?)?,
        MessageType::Accept => payer::on_answer(tx, message, PaymentStage::Settled)?,
        MessageType::Refuse => {
            payer::on_answer(tx, message, PaymentStage::Reversed(message.required_reason()?))?
        }
        MessageType::Acknowledge => payer::on_acknowledge(tx, message)?,
    };
    let record = tx.transaction(id)?;
    let mut reply = Message::for_payment(tx, &record);
    if let (MessageType::Settle | MessageType::Cancel, Some(reply)) = (message.r#type, &mut reply) {
        (reply.r#type, reply.reason) = (MessageType::Acknowledge, None);
    }
    Ok(Received { transaction: Transaction::of(&record, tx.changes() == changes), reply })
}

/// When an atomic batch is replayed, this step has no `reply`. The peer will send its message
/// again.
impl Replayable for Received {
    fn subject(&self) -> String {
        self.transaction.subject()
    }

    fn replay(tx: &mut Tx, id: &str) -> Outcome<Self> {
        Ok(Self { transaction: Transaction::replay(tx, id)?, reply: None })
    }
}
