//! Every account's debit or credit, and whether the two sum alike.

use super::{Currencies, Sums, report_request, scan};
use crate::kernel::Scan;
use crate::ledger::{AccountType, CurrencyCode};
use crate::wire::reply;
use crate::{Time, Total};

report_request! {
    /// Every account's balance as a debit or a credit, with their sums in each currency, from one
    /// snapshot of the book.
    pub struct GetTrialBalance {
        /// Gives each account's net change from this time on, in place of its balance.
        since: Time,
    }
}

reply! {
    /// The balances of all accounts.
    pub struct TrialBalance {
        /// Whether debits equal credits in every currency.
        pub balanced: bool,
        /// The sums of each currency that has accounts, by code.
        pub currencies: Vec<TrialBalanceLine>,
        /// A line for each account whose balance is not zero, by currency and id.
        pub lines: Vec<TrialBalanceAccount>,
    }
}

reply! {
    /// The sums of one currency's accounts.
    pub struct TrialBalanceLine {
        /// The currency.
        pub currency: CurrencyCode,
        /// How many accounts are in this currency. With `at` or `until`, how many have a line.
        pub accounts: i64,
        /// The sum of the debits.
        pub debits: Total,
        /// The sum of the credits.
        pub credits: Total,
        /// What open holds reserve. With `at` or `until` it is 0.
        pub held: Total,
    }
}

reply! {
    /// One account in a trial balance, or several of one type that are rolled up.
    pub struct TrialBalanceAccount {
        /// The account's id, or the prefix that they share.
        pub account: String,
        /// Its type.
        pub r#type: Option<AccountType>,
        /// Its currency.
        pub currency: CurrencyCode,
        /// A balance below zero, or with `since` a fall, as a positive amount.
        pub debit: Total,
        /// A balance above zero, or with `since` a rise.
        pub credit: Total,
        /// The balance at `since`, which is negative for a debit. Without `since` it is 0.
        pub opening: Total,
        /// The balance at the end: `opening`, plus `credit`, less `debit`.
        pub closing: Total,
    }
}

pub(crate) fn trial_balance(input: &GetTrialBalance) -> Scan<TrialBalance> {
    scan(input.query(input.since), tabulate)
}

fn tabulate(all: Currencies) -> TrialBalance {
    let (mut currencies, mut lines) = (Vec::new(), Vec::new());
    for (currency, found) in all {
        let (mut debits, mut credits) = (found.zero, found.zero);
        for ((account, r#type), Sums { opening, closing, debit, credit }) in found.lines {
            (debits, credits) = (debits + debit, credits + credit);
            lines.extend(account.map(|account| {
                let currency = currency.clone();
                TrialBalanceAccount { account, r#type, currency, debit, credit, opening, closing }
            }));
        }
        let (accounts, held) = (found.accounts, found.held);
        currencies.push(TrialBalanceLine { currency, accounts, debits, credits, held });
    }
    let balanced = currencies.iter().all(|line| line.debits == line.credits);
    TrialBalance { balanced, currencies, lines }
}
