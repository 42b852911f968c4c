//! Entries: the only way a balance changes.

use std::collections::BTreeMap;

use super::{AccountId, AccountRecord, CurrencyCode, TransactionId, TransactionRecord, audit};
use crate::kernel::{END, Findings, JITTER_MS, Outcome, Record, RecordId, Tx};
use crate::wire::reply;
use crate::{Money, Time};

pub(super) const ENTRIES: &str = "e/";

reply! {
    /// The change that a transaction made to one account. An entry never changes.
    pub struct Entry {
        /// The account.
        pub account: AccountId,
        /// Its position among the account's entries, counting from 1.
        pub number: i64,
        /// The account's currency.
        pub currency: CurrencyCode,
        /// The change to the balance: positive for a credit, negative for a debit.
        pub amount: Money,
        /// The account's balance after it.
        pub balance: Money,
    }
}

/// A copy of a transaction's entry, stored by account and number so that a statement can find it.
#[derive(Clone)]
pub(crate) struct EntryRecord {
    pub account: AccountId,
    pub number: i64,
    pub transaction: TransactionId,
    pub amount: Money,
    pub balance: Money,
    pub at: Time,
}

/// The number follows a letter that encodes its length (`a` for one digit), so that ids sort in
/// numeric order without padding.
pub(super) fn entry_id(account: &str, number: i64) -> RecordId {
    let digits = char::from(b'a' + number.checked_ilog10().unwrap_or(0) as u8);
    RecordId::new(format_args!("{ENTRIES}{account}{END}{digits}{number}"))
}

impl Record for EntryRecord {
    const KIND: &'static str = "entry";
    const IMPLIED: bool = true;

    fn id(&self) -> RecordId {
        entry_id(&self.account, self.number)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::entry(tx, self, findings)
    }
}

impl AccountRecord {
    /// Gives the entry and its time. That is never before `earliest`, such as the time of the entry
    /// that it follows, since statements search by time.
    pub(super) fn add_entry(
        &mut self,
        amount: Money,
        moved_at: Time,
        earliest: Option<Time>,
    ) -> Outcome<(Entry, Time)> {
        let at = earliest.map_or(moved_at, |at| at.max(moved_at));
        self.balance = self.checked_sum(self.balance, amount)?;
        (self.entries, self.last_entry_at) = (self.entries + 1, Some(at));
        self.available()?;
        // Cloning the account's own id lets all its entries share one allocation.
        let (account, currency) = (self.id.clone(), self.currency.clone());
        Ok((Entry { account, number: self.entries, currency, amount, balance: self.balance }, at))
    }
}

impl Tx<'_> {
    pub(super) fn entry(&mut self, account: &str, number: i64) -> Outcome<EntryRecord> {
        self.get(&entry_id(account, number))
    }

    /// Updates the balances, dates `record`, and gives it an entry for each leg. The caller must have
    /// run the guards and checked that the legs sum to zero, and must store the record with
    /// [`Tx::record_transaction`].
    pub(super) fn apply_legs<'a>(
        &mut self,
        record: &mut TransactionRecord,
        legs: impl IntoIterator<Item = (&'a AccountId, Money)>,
    ) -> Outcome<()> {
        let legs = Vec::from_iter(legs);
        // Both are read before either `?`, so that one query loads them.
        let (closed_before, last_times) =
            (self.closed_before(), self.each(&legs, |tx, (id, _)| tx.last_entry_at(id)));
        let (closed_before, last_times) = (closed_before?, last_times?);
        let moved_at = self.moved_at(last_times.iter().copied().chain([closed_before]));

        let (mut entry_times, mut excused) = (BTreeMap::new(), Vec::new());
        record.entries =
            self.each(legs.into_iter().zip(last_times), |tx, ((id, amount), last)| {
                let mut account = tx.account(id)?;
                let (entry, at) = account.add_entry(amount, moved_at, last.max(closed_before))?;
                entry_times.extend((at > moved_at).then(|| (id.clone(), at)));
                excused.extend(account.has_excuse().then(|| id.clone()));
                tx.put(account);
                Ok(entry)
            })?;
        // Only now, since an account can be within its limits between two of its legs.
        for id in excused {
            let account = self.account(&id)?;
            self.put_account(account)?;
        }

        record.entry_times = entry_times;
        match record.payment() {
            Some(_) => record.settled_at = Some(moved_at),
            None => record.at = moved_at,
        }
        // Whatever could be refused for its date has been. The rest goes into the open period.
        if closed_before > Some(record.effective_at()) {
            record.note.effective_at = closed_before;
        }
        let effective_at = record.effective_at();
        self.each(record.redated_entries(), |tx, entry| tx.redate(entry, effective_at)).map(drop)
    }

    /// When money moves that follows these times. Another process's clock may be a little ahead. The
    /// whole transaction then follows it, so that all its entries have one time.
    pub(super) fn moved_at(&self, earlier: impl Iterator<Item = Option<Time>>) -> Time {
        let near = self.now().plus_millis(JITTER_MS);
        earlier.flatten().filter(|at| *at <= near).fold(self.now(), Time::max)
    }

    pub(super) fn last_entry_at(&mut self, id: &AccountId) -> Outcome<Option<Time>> {
        match self.account(id)? {
            AccountRecord { last_entry_at: None, entries: number @ 1.., .. } => {
                Ok(Some(self.entry(id, number)?.at))
            }
            account => Ok(account.last_entry_at),
        }
    }
}
