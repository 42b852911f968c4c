//! An accountant's reports. Each reads every account from one snapshot, and none of their history
//! beyond what it takes to find a balance.

mod statements;
mod trial_balance;

use std::collections::BTreeMap;

pub use statements::{
    BalanceSheet, GetBalanceSheet, GetIncomeStatement, IncomeStatement, ReportLine, ReportSection,
};
pub(crate) use statements::{balance_sheet, income_statement};
pub(crate) use trial_balance::trial_balance;
pub use trial_balance::{GetTrialBalance, TrialBalance, TrialBalanceAccount, TrialBalanceLine};

use super::{
    ACCOUNTS, AccountRecord, AccountType, CurrencyCode, DateBasis, ProfileRecord, profile_id,
};
use crate::kernel::{Outcome, Scan, Tx};
use crate::wire::{Invalid, invalid};
use crate::{Cursor, Error, Label, Time, Total};

const PAGE_SIZE: usize = 1000;

/// Declares a `request!` that also has the fields of a [`Query`], but for `since`.
macro_rules! report_request {
    ($(#[doc = $doc:literal])* pub struct $name:ident { $($own:tt)* }) => {
        $crate::wire::request! {
            $(#[doc = $doc])*
            pub struct $name {} optional {
                $($own)*
                /// Counts only what is dated before this time, such as the first of the next month.
                until: $crate::Time,
                /// In place of `until`, counts what is dated up to and including this time.
                at: $crate::Time,
                /// The date of each entry that counts. `created_at` unless given.
                by: $crate::ledger::DateBasis,
                /// Rolls accounts up to this many parts of their ids, which `:` or `/` divides. With
                /// 0 there are only totals.
                depth: i64,
                /// Prefixes of ids. The accounts that start with one share a line, whatever `depth`.
                roll_up: Vec<$crate::Label>,
            }
        }

        impl $name {
            fn query(
                &self,
                since: Option<$crate::Time>,
            ) -> Result<super::Query, $crate::wire::Invalid> {
                let by = self.by.unwrap_or_default();
                let (depth, roll_up) = (self.depth, self.roll_up.clone().unwrap_or_default());
                super::Query { since, until: self.until, by, depth, roll_up }.checked(self.at)
            }
        }
    };
}
use report_request;

/// Which entries a report counts, and which accounts share a line.
struct Query {
    since: Option<Time>,
    until: Option<Time>,
    by: DateBasis,
    depth: Option<i64>,
    roll_up: Vec<Label>,
}

/// The sums of some accounts in one currency, with a credit as positive.
#[derive(Clone, Copy)]
struct Sums {
    opening: Total,
    closing: Total,
    /// Of the accounts that lost and of those that gained between the two, both as positive.
    debit: Total,
    credit: Total,
}

/// What a report has found in one currency.
struct Found {
    zero: Total,
    accounts: i64,
    held: Total,
    /// By name and type. The name is `None` if the report has only totals.
    lines: BTreeMap<(Option<String>, Option<AccountType>), Sums>,
}

type Currencies = BTreeMap<CurrencyCode, Found>;

impl Query {
    fn checked(mut self, at: Option<Time>) -> Result<Self, Invalid> {
        if at.is_some() && self.until.is_some() {
            return Err(invalid("at", "cannot be given together with until"));
        }
        self.until = self.until.or(at.map(|at| Time::from_millis(at.millis() + 1)));
        if self.until.is_some() && self.since > self.until {
            return Err(invalid("since", "must not be after the end of the period"));
        }
        if self.depth.is_some_and(i64::is_negative) {
            return Err(invalid("depth", "must not be negative"));
        }
        Ok(self)
    }

    /// The name of the line that an account is part of.
    fn line(&self, account: &str) -> Option<String> {
        let prefixes = self.roll_up.iter().filter(|prefix| account.starts_with(&***prefix));
        let name = match (prefixes.max_by_key(|prefix| prefix.len()), self.depth) {
            (Some(prefix), _) => prefix,
            (None, None) => account,
            (None, Some(depth)) => {
                // Not within brackets, as in `Accounts Receivable (A/R)`.
                let is_outside = |before: &str| before.rfind('(') <= before.rfind(')');
                let ends = account.match_indices([':', '/']);
                let mut ends = ends.filter(|(end, _)| is_outside(&account[..*end]));
                let end = ends.nth(usize::try_from(depth).unwrap_or(usize::MAX).checked_sub(1)?);
                end.map_or(account, |(end, _)| &account[..end])
            }
        };
        Some(name.into())
    }

    /// An account's type, and its balances at the start and the end, unless both are zero.
    fn read(
        &self,
        tx: &mut Tx,
        account: &AccountRecord,
    ) -> Outcome<Option<(Option<AccountType>, Total, Total)>> {
        let ends = [(self.since, account.balance.with_minor(0)), (self.until, account.balance)];
        let [opening, closing] = ends.map(|(time, otherwise)| match time {
            Some(time) => tx.balance_before(account, time, self.by),
            None => Ok(otherwise.into()),
        });
        let (opening, closing) = (opening?, closing?);
        if opening.is_zero() && closing.is_zero() {
            return Ok(None);
        }
        let profile: ProfileRecord = tx.get(&profile_id(&account.id))?;
        Ok(Some((profile.type_until(self.until), opening, closing)))
    }

    fn add_page(&self, tx: &mut Tx, page: &[AccountRecord], all: &mut Currencies) -> Outcome<()> {
        let balances = tx.each(page, |tx, account| self.read(tx, account))?;
        // An account that is opened later, or a hold, must not change a report of the past.
        let present = self.until.is_none();
        for (account, read) in page.iter().zip(balances).filter(|it| present || it.1.is_some()) {
            let zero = Total::from(account.balance.with_minor(0));
            let empty = || Found { zero, accounts: 0, held: zero, lines: BTreeMap::new() };
            let found = all.entry(account.currency.clone()).or_insert_with(empty);
            found.accounts += 1;
            if present {
                found.held += account.held;
            }
            let Some((r#type, opening, closing)) = read else { continue };
            let empty = Sums { opening: zero, closing: zero, debit: zero, credit: zero };
            let sums = found.lines.entry((self.line(&account.id), r#type)).or_insert(empty);
            (sums.opening, sums.closing) = (sums.opening + opening, sums.closing + closing);
            match closing - opening {
                loss if loss.is_negative() => sums.debit = sums.debit - loss,
                gain => sums.credit = sums.credit + gain,
            }
        }
        Ok(())
    }
}

/// Adds up every account, a page at a time, and gives that to `finish`.
fn scan<T: 'static>(query: Result<Query, Invalid>, finish: fn(Currencies) -> T) -> Scan<T> {
    let (query, mut found, mut after) =
        (query.map_err(Error::from), Currencies::new(), None::<Cursor>);
    Box::new(move |tx| {
        let query = query.as_ref().map_err(Error::clone)?;
        let page = tx.range::<AccountRecord>(ACCOUNTS, after.as_ref(), PAGE_SIZE)?;
        let (mut cursors, page): (Vec<_>, Vec<_>) = page.into_iter().unzip();
        query.add_page(tx, &page, &mut found)?;
        after = cursors.pop();
        Ok((page.len() < PAGE_SIZE).then(|| finish(std::mem::take(&mut found))))
    })
}
