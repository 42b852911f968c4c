//! Entries: the only way a balance changes.

use super::{AccountId, AccountRecord, CurrencyCode, TransactionId, audit};
use crate::kernel::{END, Findings, Outcome, Record, RecordId, Tx};
use crate::wire::reply;
use crate::{Money, Time};

pub(super) const ENTRIES: &str = "e/";

reply! {
    /// One account's share of a transaction. It never changes.
    pub struct Entry {
        /// The account.
        pub account: AccountId,
        /// Its place among the account's entries, from 1.
        pub number: i64,
        /// The account's currency.
        pub currency: CurrencyCode,
        /// What the account gained, or if negative, lost.
        pub amount: Money,
        /// The account's balance after it.
        pub balance: Money,
    }
}

/// An entry where its account's statement finds it.
#[derive(Clone)]
pub(crate) struct EntryRecord {
    pub account: AccountId,
    pub number: i64,
    pub transaction: TransactionId,
    pub amount: Money,
    pub balance: Money,
    pub at: Time,
}

/// A letter for the count of digits, `a` for one, lets the numbers sort without padding.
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

    /// Moves the balances, and gives an entry for each leg. The caller has run the guards, its legs
    /// sum to zero, and it must store the entries with [`Tx::record_transaction`].
    pub(super) fn make_entries<'a>(
        &mut self,
        legs: impl IntoIterator<Item = (&'a AccountId, Money)>,
    ) -> Outcome<Vec<Entry>> {
        self.each(legs, |tx, (id, amount)| {
            let mut account = tx.account(id)?;
            account.balance = account.sum(account.balance, amount)?;
            account.entries += 1;
            let AccountRecord { entries: number, balance, .. } = account;
            // The account's own copy of its id, so that all its entries share one.
            let (id, currency) = (account.id.clone(), account.currency.clone());
            tx.put_account(account)?;
            Ok(Entry { account: id, number, currency, amount, balance })
        })
    }
}
