//! Opening, freezing and closing an account.

use super::limits::read_limit;
use super::{
    Account, AccountId, AccountRecord, AccountStatus, AccountType, Ceiling, ProfileRecord,
    account_id, account_scope, open_items_prefix, owner_link, profile_id,
};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::ledger::{CurrencyCode, LedgerError, LedgerEvent, currency_id, open_holds_prefix};
use crate::wire::{MAX_ITEMS, request};
use crate::{Amount, Label, Metadata, Money, Text};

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
        /// Lets it go below zero without any limit. The account through which money enters the book
        /// needs this.
        allow_negative: bool,
        /// How far below zero `available` may go. It takes the place of `allow_negative`.
        overdraft_limit: Amount,
        /// The most that its balance and the holds for it may come to. It may be 0.
        max_balance: Amount,
        /// Where reports show it.
        r#type: AccountType,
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
    let overdraft_limit = read_limit("overdraft_limit", input.overdraft_limit, zero)?;
    let max_balance = read_limit("max_balance", input.max_balance, zero)?;

    let definition = input.clone().allow_negative(allow_negative).metadata(metadata.clone());
    let profile = ProfileRecord {
        account: id.clone(),
        owner: input.owner.clone(),
        former_owners: Default::default(),
        r#type: input.r#type,
        closed_types: Vec::new(),
        freeze_reason: None,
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
        outgoing_only: false,
        allow_negative: allow_negative && overdraft_limit.is_none(),
        overdraft_limit,
        ceiling: max_balance.map(|max| Ceiling { max, incoming: zero, exceeded: false }),
        balance: zero,
        held: zero,
        entries: 0,
        last_entry_at: None,
        open: 0,
        redaction_links: 0,
        overdrawn: false,
    });
    if let Some(owner) = &input.owner {
        tx.put(owner_link(owner, id));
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
    } optional {
        /// Why, in free text. The account shows it for as long as it is frozen.
        reason: Text,
        /// Stops only what it would pay, so that it can still be paid.
        outgoing_only: bool,
    }
}

pub(crate) fn freeze_account(
    tx: &mut Tx,
    input: &FreezeAccount,
    _: &KeyedCall,
) -> Outcome<Account> {
    change_status(tx, &input.id, AccountStatus::Frozen, Some(input))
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
    change_status(tx, &input.id, AccountStatus::Active, None)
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
    change_status(tx, &input.id, AccountStatus::Closed, None)
}

fn change_status(
    tx: &mut Tx,
    id: &AccountId,
    status: AccountStatus,
    freeze: Option<&FreezeAccount>,
) -> Outcome<Account> {
    use AccountStatus::{Active, Closed, Frozen};
    tx.prefetch([account_id(id), profile_id(id)])?;
    let account = tx.account(id)?;
    // A controlled account can still be unfrozen. Otherwise one that was frozen before it got its
    // controller would stay frozen forever.
    if status != Active {
        tx.check_uncontrolled(&account)?;
    }
    let profile: ProfileRecord = tx.get(&profile_id(id))?;
    let outgoing_only = freeze.is_some_and(|freeze| freeze.outgoing_only == Some(true));
    let reason = freeze.and_then(|freeze| freeze.reason.clone().or(profile.freeze_reason.clone()));
    let new_reason = reason != profile.freeze_reason;
    let event = match (account.status, status) {
        (Frozen, Frozen) if new_reason || outgoing_only != account.outgoing_only => {
            LedgerEvent::AccountFrozen
        }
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
    tx.put(AccountRecord { status, outgoing_only, ..account });
    if new_reason {
        tx.put(ProfileRecord { freeze_reason: reason, ..profile });
    }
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
