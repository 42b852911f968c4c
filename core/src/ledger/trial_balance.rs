//! The sum of all balances, by currency.

use std::collections::BTreeMap;

use super::{ACCOUNTS, AccountRecord, CurrencyCode};
use crate::kernel::Scan;
use crate::wire::{reply, request};
use crate::{Cursor, Money, Total};

const PAGE_SIZE: usize = 1000;

request! {
    /// Adds up every account's balance, by currency, from one snapshot of the book.
    pub struct GetTrialBalance {}
}

reply! {
    /// The sums of all accounts.
    pub struct TrialBalance {
        /// Whether debits equal credits in every currency.
        pub balanced: bool,
        /// A line for each currency that has accounts, by code.
        pub currencies: Vec<TrialBalanceLine>,
    }
}

reply! {
    /// The sums of one currency's accounts.
    pub struct TrialBalanceLine {
        /// The currency.
        pub currency: CurrencyCode,
        /// How many accounts are in this currency.
        pub accounts: i64,
        /// The sum of the balances below zero, as a positive amount.
        pub debits: Total,
        /// The sum of the balances above zero.
        pub credits: Total,
        /// What open holds reserve.
        pub held: Total,
    }
}

pub(crate) fn trial_balance(_: &GetTrialBalance) -> Scan<TrialBalance> {
    let (mut lines, mut after) = (BTreeMap::new(), None::<Cursor>);
    Box::new(move |tx| {
        let accounts = tx.range::<AccountRecord>(ACCOUNTS, after.as_ref(), PAGE_SIZE)?;
        let finished = accounts.len() < PAGE_SIZE;
        for (cursor, AccountRecord { currency, balance, held, .. }) in accounts {
            let zero = Money::zero(balance.scale()).into();
            let empty = TrialBalanceLine {
                currency: currency.clone(),
                accounts: 0,
                debits: zero,
                credits: zero,
                held: zero,
            };
            let line = lines.entry(currency).or_insert(empty);
            line.accounts += 1;
            line.held += held;
            *if balance.is_negative() { &mut line.debits } else { &mut line.credits } +=
                balance.abs();
            after = Some(cursor);
        }
        Ok(finished.then(|| TrialBalance {
            balanced: lines.values().all(|line| line.debits == line.credits),
            currencies: lines.values().cloned().collect(),
        }))
    })
}
