//! Transactions as they are stored, and posting one.

mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub use view::{
    GetTransaction, GetTransactionByKey, ListCorrelatedTransactions, ListPendingTransactions,
    Transaction,
};
pub(crate) use view::{
    correlated_transactions, pending_transactions, transaction, transaction_by_key,
};

use super::interbank::{self, InterbankPayment};
use super::note::{Note, is_default};
use super::{AccountId, CurrencyCode, Entry, EntryRecord, HoldId, LedgerError, LedgerEvent, audit};
use crate::kernel::{
    AnyRecord, END, Findings, IndexEntry, Indexed, Outcome, Record, RecordId, Redaction, Scope, Tx,
};
use crate::wire::{id, string_enum};
use crate::{Key, Money, Time};

/// The listing prefix of the payments between banks that are pending or parked.
pub(super) const PENDING: &str = "pending/";

id! {
    /// Names a transaction.
    TransactionId
}

string_enum! {
    /// Whether a transaction involves another bank.
    pub enum TransactionType {
        /// Between accounts of this book.
        Internal,
        /// A payment to a peer.
        Out,
        /// A payment from a peer.
        In,
    }
}

string_enum! {
    /// The status of a transaction.
    pub enum TransactionStatus {
        /// A payment between banks that this book has not yet ended. It has no entries.
        Pending,
        /// An internal transaction. Its money has moved.
        Posted,
        /// A payment between banks whose money has moved.
        Settled,
        /// A payment between banks that ended without entries.
        Reversed,
        /// A payment from a peer that this book could not post. It waits for `resolve_parked`.
        Parked,
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TransactionRecord {
    pub id: TransactionId,
    pub key: Option<Key>,
    pub at: Time,
    pub origin: TransactionOrigin,
    pub entries: Vec<Entry>,
    /// When a payment between banks moved its money. Any other transaction moves it at `at`.
    pub settled_at: Option<Time>,
    /// The time of the entries of each account whose previous entry is dated after the money moved,
    /// as when the clock has gone back.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub entry_times: BTreeMap<AccountId, Time>,
    pub note: Note,
    /// The sum of its refunds' entries, for each account.
    pub refunded: BTreeMap<AccountId, Money>,
    /// Only for a transfer, a capture or a refund that has more than two entries.
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Option<Box<Terms>>,
    /// Whether it is a forced refund.
    #[serde(skip_serializing_if = "is_default")]
    pub chargeback: bool,
}

/// What a transaction moves in all, and the account on each side that has only one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    #[serde(default, skip_serializing_if = "is_default")]
    source: Option<AccountId>,
    #[serde(default, skip_serializing_if = "is_default")]
    destination: Option<AccountId>,
    amount: Money,
    currency: CurrencyCode,
}

impl Terms {
    fn between(accounts: [&AccountId; 2], amount: Money, currency: &CurrencyCode) -> Self {
        let [source, destination] = accounts.map(|account| Some(account.clone()));
        Self { source, destination, amount, currency: currency.clone() }
    }

    /// `None` if the amount would pass 128 bits.
    fn of(legs: &[(&AccountId, Money)], currency: &CurrencyCode) -> Option<Self> {
        let side = |debit: bool| legs.iter().filter(move |leg| leg.1.is_negative() == debit);
        let [source, destination] = [true, false].map(|debit| {
            let (first, _) = side(debit).next()?;
            side(debit).all(|(account, _)| account == first).then(|| AccountId::clone(first))
        });
        let zero = legs.first()?.1.with_minor(0);
        let amount = side(false).try_fold(zero, |sum, leg| sum.checked_add(leg.1)).ok()?;
        Some(Self { source, destination, amount, currency: currency.clone() })
    }
}

/// What made a transaction.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TransactionOrigin {
    #[default]
    Caller,
    Forced,
    Capture(HoldId),
    /// A capture by the hold's controller.
    Controlled(HoldId),
    /// Money that a machine was told had moved outside the book.
    Reported,
    Refund(TransactionId),
    Payment(Box<InterbankPayment>),
}

impl TransactionRecord {
    pub(super) fn new(
        tx: &Tx,
        id: impl Into<TransactionId>,
        key: Option<&Key>,
        origin: TransactionOrigin,
        note: Note,
    ) -> Self {
        let (id, key, at) = (id.into(), key.cloned(), tx.now());
        let (entries, settled_at, entry_times, refunded, terms, chargeback) = Default::default();
        Self {
            id,
            key,
            at,
            origin,
            entries,
            settled_at,
            entry_times,
            note,
            refunded,
            terms,
            chargeback,
        }
    }

    /// Gives it the [`Terms`] of these legs, unless they are just two.
    pub(super) fn describe(&mut self, legs: &[(&AccountId, Money)], currency: &CurrencyCode) {
        if legs.len() > 2 {
            self.terms = Terms::of(legs, currency).map(Box::new);
        }
    }

    /// Whether it has no [`Terms`], or those of its entries.
    pub(super) fn terms_agree(&self) -> bool {
        self.terms.as_deref().is_none_or(|terms| {
            let legs = Vec::from_iter(self.entries.iter().map(|it| (&it.account, it.amount)));
            self.currency().and_then(|currency| Terms::of(&legs, currency)).as_ref() == Some(terms)
        })
    }

    /// The currency of its entries, if they have just one.
    pub(super) fn currency(&self) -> Option<&CurrencyCode> {
        let first = &self.entries.first()?.currency;
        self.entries.iter().all(|entry| entry.currency == *first).then_some(first)
    }

    pub(super) fn payment(&self) -> Option<&InterbankPayment> {
        match &self.origin {
            TransactionOrigin::Payment(payment) => Some(payment),
            TransactionOrigin::Caller
            | TransactionOrigin::Forced
            | TransactionOrigin::Refund(_) => None,
            TransactionOrigin::Capture(_)
            | TransactionOrigin::Controlled(_)
            | TransactionOrigin::Reported => None,
        }
    }

    pub(super) fn status(&self) -> TransactionStatus {
        self.payment().map_or(TransactionStatus::Posted, |payment| payment.stage.status())
    }

    pub(super) fn r#type(&self) -> TransactionType {
        self.payment().map_or(TransactionType::Internal, InterbankPayment::r#type)
    }

    pub(super) fn effective_at(&self) -> Time {
        self.note.effective_at.unwrap_or(self.at)
    }

    pub(super) fn moved_at(&self) -> Time {
        self.settled_at.unwrap_or(self.at)
    }

    fn entry_at(&self, account: &AccountId) -> Time {
        self.entry_times.get(account).copied().unwrap_or(self.moved_at())
    }

    /// Its entries that take effect at another time than they were made.
    pub(super) fn redated_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| self.entry_at(&entry.account) != self.effective_at())
    }

    pub(super) fn entry_records(&self) -> impl Iterator<Item = EntryRecord> {
        self.entries.iter().map(|Entry { account, number, amount, balance, .. }| EntryRecord {
            account: account.clone(),
            number: *number,
            transaction: self.id,
            amount: *amount,
            balance: *balance,
            at: self.entry_at(account),
        })
    }

    /// The debit and the credit, if it has just those two entries.
    pub(super) fn debit_and_credit(&self) -> Option<(&Entry, &Entry)> {
        match &self.entries[..] {
            [debit, credit] | [credit, debit] if debit.amount.is_negative() => {
                Some((debit, credit))
            }
            _ => None,
        }
    }
}

impl Record for TransactionRecord {
    const KIND: &'static str = "transaction";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn implies(&self) -> Vec<Arc<dyn AnyRecord>> {
        self.implied_records()
    }

    fn timeline(&self) -> Option<Time> {
        self.has_one_date().then_some(self.at)
    }

    fn live(&self) -> bool {
        self.payment().is_some_and(InterbankPayment::is_open)
    }

    fn indexed(&self) -> Indexed {
        let sort_key = format!("{}{}", self.at.sortable(), self.id);
        self.payment().map(|payment| payment.indexed(&sort_key)).unwrap_or_default()
    }

    fn scope(&self) -> Option<Scope> {
        self.payment()?.scope()
    }

    fn expire(&self, tx: &mut Tx) -> Outcome<()> {
        interbank::expire(tx, self)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::transaction(tx, self, findings)
    }

    fn redacted(&self, redaction: &Redaction) -> Option<Self> {
        Some(Self { note: self.note.redacted(redaction)?, ..self.clone() })
    }
}

/// The id prefix of the index entries for the transactions with one correlation id.
fn correlation_prefix(correlation_id: &str) -> String {
    format!("trace/{correlation_id}{END}")
}

impl Tx<'_> {
    pub(crate) fn transaction(&mut self, id: TransactionId) -> Outcome<TransactionRecord> {
        self.find(&RecordId::keyed(id))?
            .ok_or_else(|| LedgerError::TransactionNotFound { id }.into())
    }

    /// Stores a transaction that is new or has a new status, with its entries, and emits the event
    /// for that status.
    pub(super) fn record_transaction(&mut self, record: TransactionRecord) -> Transaction {
        record.entry_records().for_each(|entry| self.put(entry));
        record.listings().into_iter().for_each(|listed| self.put(listed));
        let event = match record.status() {
            TransactionStatus::Pending => LedgerEvent::TransactionPending,
            TransactionStatus::Posted => LedgerEvent::TransactionPosted,
            TransactionStatus::Settled => LedgerEvent::TransactionSettled,
            TransactionStatus::Reversed => LedgerEvent::TransactionReversed,
            TransactionStatus::Parked => LedgerEvent::TransactionParked,
        };
        self.emit(event, record.id);
        let transaction = Transaction::of(&record, false);
        self.put(record);
        transaction
    }

    /// Lets a new transaction be found by its correlation id. The `t` sorts it after the entries of
    /// format 1, which have a position in place of the time.
    pub(super) fn index_by_correlation_id(&mut self, record: &TransactionRecord) {
        if let Some(prefix) = record.note.correlation_id.as_ref().map(|id| correlation_prefix(id)) {
            self.put(IndexEntry::new(
                format_args!("{prefix}t{}{}", record.at.sortable(), record.id),
                record.id(),
            ));
        }
    }

    /// Moves the money of a new internal transaction whose guards have passed.
    pub(super) fn post_transaction<'a>(
        &mut self,
        mut record: TransactionRecord,
        legs: impl IntoIterator<Item = (&'a AccountId, Money)>,
    ) -> Outcome<Transaction> {
        self.apply_legs(&mut record, legs)?;
        self.index_by_correlation_id(&record);
        Ok(self.record_transaction(record))
    }
}
