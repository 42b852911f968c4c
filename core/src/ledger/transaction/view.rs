//! Transactions as callers see them, and looking them up.

use super::{
    PENDING, Terms, TransactionId, TransactionOrigin, TransactionRecord, TransactionStatus,
    TransactionType, correlation_prefix,
};
use crate::kernel::{IndexEntry, Limit, Outcome, RecordId, Tx, batch_step, replayable};
use crate::ledger::{
    AccountId, CurrencyCode, Entry, HoldId, InterbankPayment, LedgerError, ReversalReason,
};
use crate::wire::{invalid, reply, request};
use crate::{BookName, CorrelationId, Cursor, Key, Label, Metadata, Money, Page, Text, Time};

reply! {
    /// A transaction as it stands now.
    pub struct Transaction {
        /// Its id.
        pub id: TransactionId,
        /// The key of the command that made it. A transaction made by `capture`, or by a payment
        /// from a peer, has none.
        pub key: Option<Key>,
        /// Whether it involves another bank.
        pub r#type: TransactionType,
        /// Its status.
        pub status: TransactionStatus,
        /// The account that pays. For `in` it is in the peer's book. There is none if several pay,
        /// or for a `post` with more than two legs.
        pub source: Option<AccountId>,
        /// The account that is paid. For `out` it is in the peer's book. There is none if several
        /// are, or for a `post` with more than two legs.
        pub destination: Option<AccountId>,
        /// What it moves in all. A `post` with more than two legs has none.
        pub amount: Option<Money>,
        /// The currency of `amount`.
        pub currency: Option<CurrencyCode>,
        /// How much of it has been refunded or charged back. An exchange has none.
        pub refunded: Option<Money>,
        /// Its entries, which sum to zero in each currency. There are none until money moves.
        pub entries: Vec<Entry>,
        /// The hold that it captured, or that backs a payment to a peer.
        pub hold: Option<HoldId>,
        /// The transaction that it refunds.
        pub refund_of: Option<TransactionId>,
        /// Whether it was forced, by `force` or as a chargeback.
        pub forced: bool,
        /// The other bank.
        pub peer: Option<BookName>,
        /// When a payment to a peer is reversed, if it is still pending then.
        pub expires_at: Option<Time>,
        /// Why it was reversed.
        pub reversal_reason: Option<ReversalReason>,
        /// The caller's own category for it.
        pub kind: Option<Label>,
        /// Its business date, which is `created_at` unless the caller gave another. What could not
        /// be refused, and would fall in a closed period, has the start of the open one.
        pub effective_at: Time,
        /// The caller's own notes.
        pub metadata: Metadata,
        /// Who asked for it.
        pub actor: Option<Label>,
        /// Why it was made.
        pub reason: Option<Text>,
        /// The correlation id of the call that made it.
        pub correlation_id: Option<CorrelationId>,
        /// When the book recorded it.
        pub created_at: Time,
        /// Whether an earlier call had already made it.
        pub replayed: bool,
    }
}

impl Transaction {
    pub(crate) fn of(record: &TransactionRecord, replayed: bool) -> Self {
        let payment = record.payment();
        let terms = match (payment, record.debit_and_credit()) {
            (Some(InterbankPayment { source, destination, amount, currency, .. }), _) => {
                Some(Terms::between([source, destination], *amount, currency))
            }
            (None, Some((debit, Entry { account, amount, currency, .. }))) => {
                Some(Terms::between([&debit.account, account], *amount, currency))
            }
            (None, None) => record.terms.as_deref().cloned(),
        };
        let (source, destination, amount, currency) = terms.map_or_else(Default::default, |it| {
            (it.source, it.destination, Some(it.amount), Some(it.currency))
        });
        let like =
            amount.or_else(|| record.currency().and(record.entries.first()).map(|it| it.amount));
        let refunded = like.and_then(|like| {
            let mut given_back = record.refunded.values().filter(|amount| !amount.is_negative());
            given_back.try_fold(like.with_minor(0), |sum, amount| sum.checked_add(*amount)).ok()
        });
        let (hold, refund_of) = match &record.origin {
            TransactionOrigin::Caller | TransactionOrigin::Forced | TransactionOrigin::Reported => {
                (None, None)
            }
            TransactionOrigin::Capture(hold) | TransactionOrigin::Controlled(hold) => {
                (Some(*hold), None)
            }
            TransactionOrigin::Refund(original) => (None, Some(*original)),
            TransactionOrigin::Payment(payment) => (payment.hold(record.id), None),
        };
        let note = record.note.clone();
        Self {
            id: record.id,
            key: record.key.clone(),
            r#type: record.r#type(),
            status: record.status(),
            source,
            destination,
            amount,
            currency,
            refunded,
            entries: record.entries.clone(),
            hold,
            refund_of,
            forced: record.chargeback || record.origin == TransactionOrigin::Forced,
            peer: payment.map(|payment| payment.peer.clone()),
            expires_at: payment.and_then(InterbankPayment::expires_at),
            reversal_reason: payment.and_then(|payment| payment.stage.reversal_reason()),
            kind: note.kind,
            effective_at: record.effective_at(),
            metadata: note.metadata,
            actor: note.actor,
            reason: note.reason,
            correlation_id: note.correlation_id,
            created_at: record.at,
            replayed,
        }
    }

    fn read(tx: &mut Tx, id: &RecordId) -> Outcome<Self> {
        Ok(Self::of(&tx.get(id)?, false))
    }
}

replayable!(Transaction.id, |tx, id| Ok(Self::of(&tx.get_keyed(id)?, true)));

request! {
    /// One transaction, by its id.
    pub struct GetTransaction {
        /// The transaction.
        id: TransactionId,
    }
}

pub(crate) fn transaction(tx: &mut Tx, input: &GetTransaction) -> Outcome<Transaction> {
    Ok(Transaction::of(&tx.transaction(input.id)?, false))
}

request! {
    /// The transaction that a key made. A key that is unused, or was refused, gives
    /// `transaction_key_not_found`. So does the key of an atomic batch that made no transaction.
    pub struct GetTransactionByKey {
        /// The key of the command, or of the atomic batch.
        key: Key,
    } optional {
        /// The index of the command in the batch. It is required if several gave a transaction.
        step: i64,
    }
}

pub(crate) fn transaction_by_key(tx: &mut Tx, input: &GetTransactionByKey) -> Outcome<Transaction> {
    let id: TransactionId = tx.id_for(&input.key);
    let step = batch_step(input.step)?;
    // A key on its own is like a batch of one command.
    let subjects = tx.atomic_subjects(id)?.unwrap_or_else(|| vec![id.to_string()]);
    let chosen = subjects.iter().enumerate().filter(|(each, _)| step.is_none_or(|s| s == *each));
    let ids = chosen.filter_map(|(step, id)| Some((step, id.parse::<uuid::Uuid>().ok()?)));
    let found = tx.each(ids, |tx, (step, id)| {
        Ok(tx.find::<TransactionRecord>(&RecordId::keyed(id))?.map(|record| (step, record)))
    })?;
    match &Vec::from_iter(found.into_iter().flatten())[..] {
        [] => Err(LedgerError::TransactionKeyNotFound { key: input.key.clone() }.into()),
        [(_, record)] => Ok(Transaction::of(record, false)),
        [(first, _), (second, _), ..] => {
            let problem = format_args!(
                "is required, since several commands of that batch gave a transaction, \
                 such as {first} and {second}"
            );
            Err(invalid("step", problem).into())
        }
    }
}

request! {
    /// The transactions that were made with a correlation id, oldest first.
    pub struct ListCorrelatedTransactions {
        /// The correlation id.
        correlation_id: CorrelationId,
    } optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn correlated_transactions(
    tx: &mut Tx,
    input: &ListCorrelatedTransactions,
) -> Outcome<Page<Transaction>> {
    let limit = Limit::new(input.limit)?;
    let links =
        tx.range(&correlation_prefix(&input.correlation_id), input.after.as_ref(), limit.probe())?;
    limit.page(tx, links, |tx, link: IndexEntry| Transaction::read(tx, &link.target))
}

request! {
    /// The payments to and from peers that are pending or parked, oldest first.
    pub struct ListPendingTransactions {} optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn pending_transactions(
    tx: &mut Tx,
    input: &ListPendingTransactions,
) -> Outcome<Page<Transaction>> {
    let limit = Limit::new(input.limit)?;
    let listed = tx.listed(PENDING, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| Transaction::read(tx, &id))
}
