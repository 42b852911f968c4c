//! Opening, freezing and closing an account.

use super::{
    Account, AccountId, AccountRecord, AccountStatus, ProfileRecord, account_id, account_scope,
    open_items_prefix, owner_prefix, profile_id,
};
use crate::kernel::{IndexEntry, KeyedCall, Outcome, Tx};
use crate::ledger::{CurrencyCode, LedgerError, LedgerEvent, currency_id, open_holds_prefix};
use crate::wire::{MAX_ITEMS, request};
use crate::{Label, Metadata, Money};

request! {
    /// Opens an empty account. Repeating the same request returns the account as it stands now.
    pub struct OpenAccount {
        /// Any name that no other account has.
        id: AccountId,
        /// A currency that has been added.
        currency: CurrencyCode,
    } optional {
        /// Its owner. Accounts can be listed and redacted by owner.
        owner: Label,
        /// Lets it go below zero. The account through which money enters the book needs this.
        allow_negative: bool,
        /// The caller's own notes.
        metadata: Metadata,
    }
}

pub(crate) fn open_account(tx: &mut Tx, input: &OpenAccount) -> Outcome<Account> {
    let id = &input.id;
    tx.prefetch([currency_id(&input.currency), account_id(id), profile_id(id)])?;
    let zero = Money::zero(tx.currency(&input.currency)?.scale);
    let allow_negative = input.allow_negative.unwrap_or(false);
    let metadata = input.metadata.clone().unwrap_or_default();

    let definition = input.clone().allow_negative(allow_negative).metadata(metadata.clone());
    let profile = ProfileRecord {
        account: id.clone(),
        owner: input.owner.clone(),
        metadata,
        created_at: tx.now(),
    };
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
        last_entry_at: None,
        open: 0,
        redaction_links: 0,
        overdrawn: false,
    });
    if let Some(owner) = &input.owner {
        tx.put(IndexEntry::new(format_args!("{}{id}", owner_prefix(owner)), account_id(id)));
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

pub(crate) fn freeze_account(
    tx: &mut Tx,
    input: &FreezeAccount,
    _: &KeyedCall,
) -> Outcome<Account> {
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
    _: &KeyedCall,
) -> Outcome<Account> {
    change_status(tx, &input.id, AccountStatus::Active)
}

request! {
    /// Closes an account that has a zero balance, no open hold and no pending payment. Its history
    /// is kept, and its id stays taken.
    pub struct CloseAccount {
        /// The account.
        id: AccountId,
    }
}

pub(crate) fn close_account(tx: &mut Tx, input: &CloseAccount, _: &KeyedCall) -> Outcome<Account> {
    change_status(tx, &input.id, AccountStatus::Closed)
}

fn change_status(tx: &mut Tx, id: &AccountId, status: AccountStatus) -> Outcome<Account> {
    use AccountStatus::{Active, Closed, Frozen};
    tx.prefetch([account_id(id), profile_id(id)])?;
    let account = tx.account(id)?;
    // A controlled account can still be unfrozen. Otherwise one that was frozen before it got its
    // controller would stay frozen forever.
    if status != Active {
        tx.check_uncontrolled(&account)?;
    }
    let event = match (account.status, status) {
        (Active, Active) | (Frozen, Frozen) | (Closed, Closed) => {
            return Account::read(tx, id, false);
        }
        (Closed, Active | Frozen) => {
            return Err(LedgerError::AccountClosed { account: account.id }.into());
        }
        (Active, Frozen) => LedgerEvent::AccountFrozen,
        (Frozen, Active) => LedgerEvent::AccountUnfrozen,
        (Active | Frozen, Closed) => {
            tx.check_unused(&account)?;
            LedgerEvent::AccountClosed
        }
    };
    tx.put(AccountRecord { status, ..account });
    tx.emit(event, id);
    Account::read(tx, id, false)
}

impl Tx<'_> {
    /// Refuses an account that has a balance, or that open work names.
    pub(crate) fn check_unused(&mut self, account: &AccountRecord) -> Outcome<()> {
        let AccountRecord { id, balance, .. } = account.clone();
        if !balance.is_zero() {
            return Err(LedgerError::AccountNotEmpty { account: id, balance }.into());
        }
        let own =
            self.listed_in(&account_scope(&id), &open_holds_prefix(Some(&id)), None, MAX_ITEMS);
        let others = self.listed(&open_items_prefix(&id), None, MAX_ITEMS);
        let (own, others) = (own?, others?);
        let listed = (own.len() + others.len()).min(MAX_ITEMS) as i64;
        // They belong to other scopes, so it is reading them that settles their deadlines.
        self.prefetch(others.into_iter().map(|(_, record)| record))?;
        match listed.max(account.open) {
            0 => Ok(()),
            open => Err(LedgerError::AccountInUse { account: id, open }.into()),
        }
    }
}
