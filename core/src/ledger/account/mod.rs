//! Accounts as they are stored, and the guards on their status.

mod audit;
mod configure;
mod lifecycle;
mod limits;
mod view;

use std::collections::BTreeMap;

pub(crate) use configure::configure_account;
pub use configure::{AccountSetting, ConfigureAccount};
pub use lifecycle::{CloseAccount, FreezeAccount, OpenAccount, UnfreezeAccount};
pub(crate) use lifecycle::{close_account, freeze_account, open_account, unfreeze_account};
pub(super) use limits::Ceiling;
use serde::{Deserialize, Serialize};
pub use view::{Account, GetAccount, ListAccounts};
pub(crate) use view::{account, accounts};

use super::note::is_default;
use super::{CurrencyCode, LedgerError, PeriodRecord, period_id};
use crate::kernel::{
    END, Findings, IndexEntry, Outcome, Record, RecordId, Redaction, Scope, Stop, Tx,
};
use crate::wire::{check_name, string_enum, text};
use crate::{Label, Metadata, Money, Text, Time};

pub(super) const ACCOUNTS: &str = "a/";

text! {
    /// Names an account: 1 to 255 bytes of the caller's choice, compared byte for byte.
    AccountId, |text| check_name(text, 255)
}

string_enum! {
    /// Whether an account can be used.
    #[derive(Default)]
    pub enum AccountStatus {
        /// In use.
        #[default]
        Active,
        /// Nothing new can start, or with `outgoing_only` nothing that it would pay. Its holds and
        /// pending payments can still end.
        Frozen,
        /// Empty, with nothing open.
        Closed,
    }
}

string_enum! {
    /// Where reports show an account. It changes nothing else.
    pub enum AccountType {
        /// What the business has or is owed. Its balance is normally negative: a debit.
        Asset,
        /// What the business owes, such as its customers' money.
        Liability,
        /// What its owners have put in.
        Equity,
        /// What it has earned.
        Revenue,
        /// What it has spent. Its balance is normally negative: a debit.
        Expense,
    }
}

/// The part of an account that each transfer rewrites.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AccountRecord {
    pub id: AccountId,
    pub currency: CurrencyCode,
    pub status: AccountStatus,
    /// Whether it is frozen, and yet can be paid.
    #[serde(skip_serializing_if = "is_default")]
    pub outgoing_only: bool,
    /// Never set together with `overdraft_limit`.
    pub allow_negative: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub overdraft_limit: Option<Money>,
    #[serde(skip_serializing_if = "is_default")]
    pub ceiling: Option<Ceiling>,
    pub balance: Money,
    pub held: Money,
    /// The number of its last entry.
    pub entries: i64,
    /// The time of that entry. An account from format 1 has none until its next entry.
    #[serde(skip_serializing_if = "is_default")]
    pub last_entry_at: Option<Time>,
    /// How many records keep it from closing: pending incoming payments, open holds from format 1,
    /// and those counted by [`Tx::keep_open`]. Later holds are only listed.
    pub open: i64,
    /// How many records with personal text are linked to this account. Holds and reversed payments
    /// have no entries, so `redact` finds them by these links.
    #[serde(rename = "noted")]
    pub redaction_links: i64,
    /// Whether a forced transfer, or a lower limit, has left it with less available than it may have.
    pub overdrawn: bool,
}

/// The part of an account that transfers neither read nor copy into the log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProfileRecord {
    account: AccountId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub owner: Option<Label>,
    /// Each with the account's last entry and last redaction link when they gave it up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub former_owners: BTreeMap<Label, (i64, i64)>,
    #[serde(default, skip_serializing_if = "is_default")]
    r#type: Option<AccountType>,
    /// The types that closed periods keep, each with the end of the last such period, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    closed_types: Vec<(Time, Option<AccountType>)>,
    #[serde(default, skip_serializing_if = "is_default")]
    freeze_reason: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    metadata: Metadata,
    created_at: Time,
}

pub(super) fn account_id(id: &str) -> RecordId {
    RecordId::joined(&[ACCOUNTS, id])
}

/// An account's row is also the scope of its open holds, and of the deadlines that can free its funds.
pub(crate) fn account_scope(id: &str) -> Scope {
    Scope::record(account_id(id))
}

/// Stands in for the account of an escrow that a deadline can free, where the record with the
/// deadline is from format 1 and does not name that account. Such an escrow and its account depend
/// on this scope.
pub(crate) fn older_escrow_scope() -> Scope {
    Scope::counter("ledger", "older escrow")
}

/// The listing prefix of an account's holds that depend on the [`older_escrow_scope`].
pub(super) fn older_escrow_prefix(account: &str) -> String {
    format!("escrow/{account}{END}")
}

pub(super) fn profile_id(id: &str) -> RecordId {
    RecordId::new(format_args!("profile/{id}"))
}

/// The id prefix of the index entries for the accounts that an owner has, or has had.
pub(super) fn owner_prefix(owner: &str) -> String {
    format!("owner/{owner}{END}")
}

fn owner_link(owner: &str, account: &str) -> IndexEntry {
    IndexEntry::new(format_args!("{}{account}", owner_prefix(owner)), account_id(account))
}

/// The listing prefix of the records that keep an account from closing, but for the holds on its own
/// funds. Adding one writes the account. Taking one away need not.
pub(super) fn open_items_prefix(account: &str) -> String {
    format!("open/{account}{END}")
}

impl Record for AccountRecord {
    const KIND: &'static str = "account";

    fn id(&self) -> RecordId {
        account_id(&self.id)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        super::audit::account(tx, self, findings)
    }
}

impl Record for ProfileRecord {
    const KIND: &'static str = "profile";

    fn id(&self) -> RecordId {
        profile_id(&self.account)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let account = super::audit::account_exists(tx, &self.account, findings)?;
        account.map_or(Ok(()), |account| audit::settings(tx, &account, self, findings))
    }

    fn redacted(&self, redaction: &Redaction) -> Option<Self> {
        let owners = redaction.only_of.as_ref().zip(self.owner.as_ref());
        let metadata = redaction.kept(&self.metadata);
        let redacted = Self { metadata, freeze_reason: None, ..self.clone() };
        (redacted != *self && owners.is_none_or(|(one, other)| one == other)).then_some(redacted)
    }
}

impl ProfileRecord {
    /// Its type in a report that ends at this time.
    pub(super) fn type_until(&self, until: Option<Time>) -> Option<AccountType> {
        let closed = self.closed_types.iter().find(|(end, _)| until.is_some_and(|at| at <= *end));
        closed.map_or(self.r#type, |(_, r#type)| *r#type)
    }
}

impl AccountRecord {
    /// The balance less what is held. [`Tx::put_account`] ensures that this does not overflow.
    pub(crate) fn available(&self) -> Result<Money, LedgerError> {
        self.checked_sum(self.balance, -self.held)
    }

    pub(crate) fn check_active(&self) -> Result<(), LedgerError> {
        match self.status {
            AccountStatus::Active => Ok(()),
            AccountStatus::Frozen => Err(LedgerError::AccountFrozen { account: self.id.clone() }),
            AccountStatus::Closed => Err(LedgerError::AccountClosed { account: self.id.clone() }),
        }
    }

    pub(crate) fn check_not_closed(&self) -> Result<(), LedgerError> {
        if self.status == AccountStatus::Closed { self.check_active() } else { Ok(()) }
    }

    /// Like [`AccountRecord::check_active`], for an account that is only to be paid.
    pub(crate) fn check_may_receive(&self) -> Result<(), LedgerError> {
        if self.outgoing_only { Ok(()) } else { self.check_active() }
    }

    pub(crate) fn check_currency(&self, expected: &CurrencyCode) -> Result<(), LedgerError> {
        if self.currency == *expected {
            return Ok(());
        }
        let (account, currency) = (self.id.clone(), self.currency.clone());
        Err(LedgerError::CurrencyMismatch { account, currency, expected: expected.clone() })
    }

    /// Adds two amounts, and reports an overflow as this account's `balance_overflow`.
    pub(super) fn checked_sum(&self, one: Money, other: Money) -> Result<Money, LedgerError> {
        one.checked_add(other)
            .map_err(|_| LedgerError::BalanceOverflow { account: self.id.clone() })
    }
}

impl Tx<'_> {
    pub(crate) fn account(&mut self, id: &AccountId) -> Outcome<AccountRecord> {
        let unknown = || LedgerError::AccountNotFound { account: id.clone() }.into();
        let found = self.find(&account_id(id)).map_err(|stop| self.with_period(stop))?;
        let account: AccountRecord = found.ok_or_else::<Stop, _>(unknown)?;
        if account.open > 0 && !account.held.is_zero() && self.was_migrated() {
            let escrows = self.listed_in(&account_scope(id), &older_escrow_prefix(id), None, 1);
            // Most callers need the controller next, so one query loads both lists.
            self.controller_of(&account)?;
            if !escrows?.is_empty() {
                self.enter(&older_escrow_scope())?;
            }
        }
        Ok(account)
    }

    /// Has the open period loaded together with an account, since a posting needs it next.
    pub(super) fn with_period(&mut self, stop: Stop) -> Stop {
        let wanted =
            matches!(stop, Stop::NeedsLoad) && self.peek::<PeriodRecord>(&period_id()).is_none();
        self.prefetch(wanted.then(period_id)).err().unwrap_or(stop)
    }

    /// Loads two accounts with one query.
    pub(crate) fn accounts(&mut self, ids: [&AccountId; 2]) -> Outcome<[AccountRecord; 2]> {
        self.prefetch(ids.map(|id| account_id(id))).map_err(|stop| self.with_period(stop))?;
        let [first, second] = ids;
        Ok([self.account(first)?, self.account(second)?])
    }

    /// Changes the count of records that keep an account from closing.
    pub(super) fn adjust_open_count(&mut self, id: &AccountId, change: i64) -> Outcome<()> {
        let account = self.account(id)?;
        self.put(AccountRecord { open: account.open + change, ..account });
        Ok(())
    }
}
