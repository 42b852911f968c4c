//! Accounts: opening, freezing and closing them, and the guards on their funds.

use serde::{Deserialize, Serialize};

use super::note::is_default;
use super::{CurrencyCode, LedgerError, LedgerEvent, audit};
use crate::api::declare::{reply, request, words};
use crate::book::Findings;
use crate::book::keys::{Claim, Made};
use crate::book::link::Link;
use crate::book::page::Limit;
use crate::book::record::{END, Record, RecordId};
use crate::book::tx::{Outcome, Tx};
use crate::value::text::{check_name, text};
use crate::{Cursor, Label, Metadata, Money, Page, Time};

pub(super) const ACCOUNTS: &str = "a/";

text! {
    /// Names an account: 1 to 255 bytes of the caller's choice, compared byte for byte.
    AccountId, |text| check_name(text, 255)
}

words! {
    /// Whether an account can be used.
    #[derive(Default)]
    pub enum AccountStatus {
        /// In use.
        #[default]
        Active,
        /// It starts nothing new, in or out, but its holds and pending payments can still end.
        Frozen,
        /// Empty, with nothing open.
        Closed,
    }
}

/// The part of an account that each transfer rewrites.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AccountRecord {
    pub id: AccountId,
    pub currency: CurrencyCode,
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: AccountStatus,
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_negative: bool,
    pub balance: Money,
    pub held: Money,
    /// The number of its last entry.
    pub entries: i64,
    /// How many open holds and pending incoming payments name it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub open: i64,
    /// The number of its last link to text that no entry leads to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub noted: i64,
    /// Whether a forced transfer has left it with less than nothing available.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overdrawn: bool,
}

/// The part of an account that transfers neither read nor copy into the log.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Profile {
    account: AccountId,
    #[serde(default, skip_serializing_if = "is_default")]
    owner: Option<Label>,
    #[serde(default, skip_serializing_if = "is_default")]
    metadata: Metadata,
    created_at: Time,
}

pub(super) fn account_id(id: &str) -> RecordId {
    RecordId::new(format_args!("{ACCOUNTS}{id}"))
}

pub(super) fn profile_id(id: &str) -> RecordId {
    RecordId::new(format_args!("profile/{id}"))
}

pub(super) fn owned_by(owner: &str) -> String {
    format!("owner/{owner}{END}")
}

/// Where the open holds and pending incoming payments that name an account are listed.
pub(super) fn open_on(account: &str) -> String {
    format!("open/{account}{END}")
}

impl Record for AccountRecord {
    const KIND: &'static str = "account";

    fn id(&self) -> RecordId {
        account_id(&self.id)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::account(tx, self, findings)
    }
}

impl Record for Profile {
    const KIND: &'static str = "profile";

    fn id(&self) -> RecordId {
        profile_id(&self.account)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::account_exists(tx, &self.account, findings).map(drop)
    }

    fn redacted(&self) -> Option<Self> {
        (!self.metadata.is_empty()).then(|| Self { metadata: Metadata::default(), ..self.clone() })
    }
}

impl AccountRecord {
    /// [`Tx::put_account`] keeps this within range.
    pub(crate) fn available(&self) -> Money {
        self.balance.less(self.held)
    }

    pub(crate) fn check_active(&self) -> Result<(), LedgerError> {
        match self.status {
            AccountStatus::Active => Ok(()),
            AccountStatus::Frozen => Err(LedgerError::AccountFrozen { account: self.id.clone() }),
            AccountStatus::Closed => Err(LedgerError::AccountClosed { account: self.id.clone() }),
        }
    }

    pub(crate) fn check_currency(&self, expected: &CurrencyCode) -> Result<(), LedgerError> {
        if self.currency == *expected {
            return Ok(());
        }
        let (account, currency) = (self.id.clone(), self.currency.clone());
        Err(LedgerError::CurrencyMismatch { account, currency, expected: expected.clone() })
    }

    pub(crate) fn check_funds(&self, needed: Money) -> Result<(), LedgerError> {
        let available = self.available();
        if self.allow_negative || available.minor() >= needed.minor() {
            return Ok(());
        }
        Err(LedgerError::InsufficientFunds { account: self.id.clone(), available, needed })
    }

    /// Adds two of this account's amounts.
    pub(super) fn sum(&self, one: Money, other: Money) -> Result<Money, LedgerError> {
        one.checked_add(other)
            .ok_or_else(|| LedgerError::BalanceOverflow { account: self.id.clone() })
    }
}

impl Tx<'_> {
    pub(crate) fn account(&mut self, id: &AccountId) -> Outcome<AccountRecord> {
        let unknown = || LedgerError::AccountNotFound { account: id.clone() }.into();
        self.find(&account_id(id))?.ok_or_else(unknown)
    }

    /// Two accounts, with one load for both.
    pub(crate) fn accounts(&mut self, ids: [&AccountId; 2]) -> Outcome<[AccountRecord; 2]> {
        let [first, second] = ids.map(|id| self.account(id));
        Ok([first?, second?])
    }

    pub(super) fn put_account(&mut self, mut account: AccountRecord) -> Result<(), LedgerError> {
        let available = account.sum(account.balance, -account.held)?;
        account.overdrawn &= available.is_negative();
        self.put(account);
        Ok(())
    }

    /// Counts one open thing more or fewer on an account, which keeps it from closing.
    pub(super) fn count_open(&mut self, id: &AccountId, change: i64) -> Outcome<()> {
        let account = self.account(id)?;
        self.put(AccountRecord { open: account.open + change, ..account });
        Ok(())
    }
}

reply! {
    /// An account as it stands now.
    pub struct Account {
        /// The id that it was opened with.
        pub id: AccountId,
        /// Whose it is.
        pub owner: Option<Label>,
        /// The currency of all its amounts.
        pub currency: CurrencyCode,
        /// Whether it can be used.
        pub status: AccountStatus,
        /// Whether `available` may go below zero.
        pub allow_negative: bool,
        /// The sum of its entries.
        pub balance: Money,
        /// What its open holds reserve.
        pub held: Money,
        /// `balance` less `held`.
        pub available: Money,
        /// The caller's own notes.
        pub metadata: Metadata,
        /// When it was opened.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Account {
    fn read(tx: &mut Tx, id: &AccountId, replayed: bool) -> Outcome<Self> {
        let (account, profile) = (tx.account(id), tx.get::<Profile>(&profile_id(id)));
        let (account, profile) = (account?, profile?);
        Ok(Self {
            available: account.available(),
            id: account.id,
            owner: profile.owner,
            currency: account.currency,
            status: account.status,
            allow_negative: account.allow_negative,
            balance: account.balance,
            held: account.held,
            metadata: profile.metadata,
            created_at: profile.created_at,
            replayed,
        })
    }
}

impl Made for Account {
    fn subject(&self) -> String {
        self.id.to_string()
    }

    fn recall(tx: &mut Tx, id: &str) -> Outcome<Self> {
        Self::read(tx, &id.into(), true)
    }
}

request! {
    /// Opens an empty account. Opening it again in the same way gives it as it stands now.
    pub struct OpenAccount {
        /// Any name that no other account has.
        id: AccountId,
        /// A currency that has been added.
        currency: CurrencyCode,
    } optional {
        /// Whose it is. Accounts can be listed and redacted by owner.
        owner: Label,
        /// Lets it go below zero, as the account through which money enters the book must.
        allow_negative: bool,
        /// The caller's own notes.
        metadata: Metadata,
    }
}

pub(crate) fn open_account(tx: &mut Tx, input: &OpenAccount) -> Outcome<Account> {
    let id = &input.id;
    let zero = Money::zero(tx.currency(&input.currency)?.scale);
    let allow_negative = input.allow_negative.unwrap_or(false);
    let metadata = input.metadata.clone().unwrap_or_default();

    let definition = input.clone().allow_negative(allow_negative).metadata(metadata.clone());
    let profile =
        Profile { account: id.clone(), owner: input.owner.clone(), metadata, created_at: tx.now() };
    if !tx.define(("account", id), &definition, profile)? {
        return Account::read(tx, id, true);
    }
    tx.put(AccountRecord {
        id: id.clone(),
        currency: input.currency.clone(),
        status: AccountStatus::Active,
        allow_negative,
        balance: zero,
        held: zero,
        entries: 0,
        open: 0,
        noted: 0,
        overdrawn: false,
    });
    if let Some(owner) = &input.owner {
        tx.put(Link::new(format_args!("{}{id}", owned_by(owner)), account_id(id)));
    }
    tx.emit(LedgerEvent::AccountOpened, id);
    Account::read(tx, id, false)
}

request! {
    /// Stops an account from starting anything new. It takes a key so that a late retry cannot
    /// undo a later unfreeze.
    pub struct FreezeAccount {
        /// The account.
        id: AccountId,
    }
}

pub(crate) fn freeze_account(tx: &mut Tx, input: &FreezeAccount, _: &Claim) -> Outcome<Account> {
    change_status(tx, &input.id, AccountStatus::Frozen)
}

request! {
    /// Makes a frozen account active again.
    pub struct UnfreezeAccount {
        /// The account.
        id: AccountId,
    }
}

pub(crate) fn unfreeze_account(
    tx: &mut Tx,
    input: &UnfreezeAccount,
    _: &Claim,
) -> Outcome<Account> {
    change_status(tx, &input.id, AccountStatus::Active)
}

request! {
    /// Closes an account that has a zero balance and nothing open. Its history stays, and so does
    /// its id.
    pub struct CloseAccount {
        /// The account.
        id: AccountId,
    }
}

pub(crate) fn close_account(tx: &mut Tx, input: &CloseAccount, _: &Claim) -> Outcome<Account> {
    change_status(tx, &input.id, AccountStatus::Closed)
}

fn change_status(tx: &mut Tx, id: &AccountId, status: AccountStatus) -> Outcome<Account> {
    use AccountStatus::{Active, Closed, Frozen};
    let account = tx.account(id)?;
    let event = match (account.status, status) {
        (Active, Active) | (Frozen, Frozen) | (Closed, Closed) => {
            return Account::read(tx, id, false);
        }
        (Closed, Active | Frozen) => {
            return Err(LedgerError::AccountClosed { account: account.id }.into());
        }
        (Active, Frozen) => LedgerEvent::AccountFrozen,
        (Frozen, Active) => LedgerEvent::AccountUnfrozen,
        (Active | Frozen, Closed) if !account.balance.is_zero() => {
            return Err(LedgerError::AccountNotEmpty {
                account: account.id,
                balance: account.balance,
            }
            .into());
        }
        (Active | Frozen, Closed) if account.open > 0 => {
            return Err(
                LedgerError::AccountInUse { account: account.id, open: account.open }.into()
            );
        }
        (Active | Frozen, Closed) => LedgerEvent::AccountClosed,
    };
    tx.put(AccountRecord { status, ..account });
    tx.emit(event, id);
    Account::read(tx, id, false)
}

request! {
    /// One account, with its balance.
    pub struct GetAccount {
        /// The account.
        id: AccountId,
    }
}

pub(crate) fn account(tx: &mut Tx, input: &GetAccount) -> Outcome<Account> {
    Account::read(tx, &input.id, false)
}

request! {
    /// All accounts, or one owner's, by id.
    pub struct ListAccounts {} optional {
        /// Only this owner's.
        owner: Label,
        /// The `next` of the page before.
        after: Cursor,
        /// The most to give, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn accounts(tx: &mut Tx, input: &ListAccounts) -> Outcome<Page<Account>> {
    let limit = Limit::new(input.limit)?;
    let prefix = input.owner.as_ref().map_or_else(|| ACCOUNTS.to_owned(), |owner| owned_by(owner));
    let ids = tx.range_names(&prefix, input.after.as_ref(), limit.probe())?;
    let found = ids.into_iter().map(|id| (id.clone(), AccountId::from(&*id))).collect();
    limit.page(tx, found, |tx, id| Account::read(tx, &id, false))
}
