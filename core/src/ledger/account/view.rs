//! Accounts as callers see them.

use super::{
    ACCOUNTS, AccountId, AccountStatus, AccountType, ProfileRecord, account_id, owner_prefix,
    profile_id,
};
use crate::kernel::{Limit, Outcome, Tx, replayable};
use crate::ledger::CurrencyCode;
use crate::wire::{reply, request};
use crate::{Cursor, Label, Metadata, Money, Page, Text, Time};

reply! {
    /// An account as it stands now.
    pub struct Account {
        /// The id that it was opened with.
        pub id: AccountId,
        /// Its owner.
        pub owner: Option<Label>,
        /// The currency of all its amounts.
        pub currency: CurrencyCode,
        /// Where reports show it.
        pub r#type: Option<AccountType>,
        /// Whether it can be used.
        pub status: AccountStatus,
        /// Whether it is frozen only for what it would pay.
        pub outgoing_only: bool,
        /// Why it is frozen.
        pub freeze_reason: Option<Text>,
        /// Whether `available` may go below zero without any limit.
        pub allow_negative: bool,
        /// How far below zero `available` may go.
        pub overdraft_limit: Option<Money>,
        /// The most that its balance and the holds for it may come to.
        pub max_balance: Option<Money>,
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
    pub(super) fn read(tx: &mut Tx, id: &AccountId, replayed: bool) -> Outcome<Self> {
        tx.prefetch([account_id(id), profile_id(id)])?;
        let account = tx.account(id)?;
        let profile: ProfileRecord = tx.get(&profile_id(id))?;
        Ok(Self {
            available: account.available()?,
            id: account.id,
            owner: profile.owner,
            currency: account.currency,
            r#type: profile.r#type,
            status: account.status,
            outgoing_only: account.outgoing_only,
            freeze_reason: profile.freeze_reason,
            allow_negative: account.allow_negative,
            overdraft_limit: account.overdraft_limit,
            max_balance: account.ceiling.map(|ceiling| ceiling.max),
            balance: account.balance,
            held: account.held,
            metadata: profile.metadata,
            created_at: profile.created_at,
            replayed,
        })
    }
}

replayable!(Account.id, |tx, id| Self::read(tx, &id.into(), true));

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
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn accounts(tx: &mut Tx, input: &ListAccounts) -> Outcome<Page<Account>> {
    let limit = Limit::new(input.limit)?;
    let prefix =
        input.owner.as_ref().map_or_else(|| ACCOUNTS.to_owned(), |owner| owner_prefix(owner));
    let (mut found, mut after) = (Vec::new(), input.after.clone());
    // An owner's index also has the accounts that have gone to another since.
    while found.len() < limit.probe() {
        let ids = tx.range_names(&prefix, after.as_ref(), limit.probe())?;
        let accounts = tx.each(&ids, |tx, id| Account::read(tx, &AccountId::from(&**id), false))?;
        after = ids.get(limit.probe() - 1).cloned();
        let listed = ids.into_iter().zip(accounts);
        found.extend(listed.filter(|(_, it)| input.owner.is_none() || it.owner == input.owner));
        if after.is_none() {
            break;
        }
    }
    limit.page(tx, found, |_, account| Ok(account))
}
