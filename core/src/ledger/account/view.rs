//! Accounts as callers see them.

use super::{
    ACCOUNTS, AccountId, AccountStatus, ProfileRecord, account_id, owner_prefix, profile_id,
};
use crate::kernel::{Limit, Outcome, Tx, replayable};
use crate::ledger::CurrencyCode;
use crate::wire::{reply, request};
use crate::{Cursor, Label, Metadata, Money, Page, Time};

reply! {
    /// An account as it stands now.
    pub struct Account {
        /// The id that it was opened with.
        pub id: AccountId,
        /// Its owner.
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
    pub(super) fn read(tx: &mut Tx, id: &AccountId, replayed: bool) -> Outcome<Self> {
        tx.prefetch([account_id(id), profile_id(id)])?;
        let account = tx.account(id)?;
        let profile: ProfileRecord = tx.get(&profile_id(id))?;
        Ok(Self {
            available: account.available()?,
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
    let ids = tx.range_names(&prefix, input.after.as_ref(), limit.probe())?;
    let found = ids.into_iter().map(|id| (id.clone(), AccountId::from(&*id))).collect();
    limit.page(tx, found, |tx, id| Account::read(tx, &id, false))
}
