//! Entries: the only way a balance changes.

use std::collections::BTreeMap;

use super::{AccountId, AccountRecord, CurrencyCode, TransactionId, TransactionRecord, audit};
use crate::kernel::{END, Findings, Outcome, Record, RecordId, Tx};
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

impl Tx<'_> {
    pub(super) fn entry(&mut self, account: &str, number: i64) -> Outcome<EntryRecord> {
        self.get(&entry_id(account, number))
    }

    /// Updates the balances, and gives `record` an entry for each leg. The caller must have run the
    /// guards and checked that the legs sum to zero, and must store the record with
    /// [`Tx::record_transaction`].
    pub(super) fn apply_legs<'a>(
        &mut self,
        record: &mut TransactionRecord,
        legs: impl IntoIterator<Item = (&'a AccountId, Money)>,
    ) -> Outcome<()> {
        let (mut entry_times, mut excused) = (BTreeMap::new(), Vec::new());
        record.entries = self.each(legs, |tx, (id, amount)| {
            let mut account = tx.account(id)?;
            let at = tx.next_entry_at(&account)?;
            entry_times.extend((at > tx.now()).then(|| (id.clone(), at)));
            account.balance = account.checked_sum(account.balance, amount)?;
            (account.entries, account.last_entry_at) = (account.entries + 1, Some(at));
            let AccountRecord { entries: number, balance, .. } = account;
            // Cloning the account's own id lets all its entries share one allocation.
            let (id, currency) = (account.id.clone(), account.currency.clone());
            account.available()?;
            excused.extend(account.has_excuse().then(|| id.clone()));
            tx.put(account);
            Ok(Entry { account: id, number, currency, amount, balance })
        })?;
        record.entry_times = entry_times;
        // Only now, since an account can be within its limits between two of its legs.
        for id in excused {
            let account = self.account(&id)?;
            self.put_account(account)?;
        }
        Ok(())
    }

    /// An entry is never dated before the one that it follows, since statements search by time.
    fn next_entry_at(&mut self, account: &AccountRecord) -> Outcome<Time> {
        let last = match (account.last_entry_at, account.entries) {
            (Some(last), _) => last,
            (None, 0) => self.now(),
            (None, number) => self.entry(&account.id, number)?.at,
        };
        Ok(last.max(self.now()))
    }
}
