//! Entries: the only way a balance changes.

use serde::{Deserialize, Serialize};

use super::{AccountId, CurrencyCode, TransactionId, audit};
use crate::api::declare::reply;
use crate::book::Findings;
use crate::book::record::{END, Record, RecordId};
use crate::book::tx::{Outcome, Tx};
use crate::{Money, Time};

reply! {
    /// One account's share of a transaction. It never changes.
    #[derive(Deserialize)]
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
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EntryRecord {
    pub account: AccountId,
    pub number: i64,
    pub transaction: TransactionId,
    pub amount: Money,
    pub balance: Money,
    pub at: Time,
}

pub(super) fn entry_id(account: &str, number: i64) -> RecordId {
    RecordId::new(format_args!("e/{account}{END}{number:012}"))
}

impl Record for EntryRecord {
    const KIND: &'static str = "entry";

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

    /// Writes one entry for each leg. The caller has run the guards, and its legs sum to zero.
    pub(super) fn write_entries<'a>(
        &mut self,
        transaction: TransactionId,
        legs: impl IntoIterator<Item = (&'a AccountId, Money)>,
    ) -> Outcome<Vec<Entry>> {
        self.each(legs, |tx, (id, amount)| {
            let mut account = tx.account(id)?;
            account.balance = account.sum(account.balance, amount)?;
            account.entries += 1;
            let (number, balance, currency) =
                (account.entries, account.balance, account.currency.clone());
            tx.put_account(account)?;
            tx.put(EntryRecord {
                account: id.clone(),
                number,
                transaction,
                amount,
                balance,
                at: tx.now(),
            });
            Ok(Entry { account: id.clone(), number, currency, amount, balance })
        })
    }
}
