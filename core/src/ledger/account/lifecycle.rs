//! Opening, freezing and closing an account.

use super::{
    Account, AccountId, AccountRecord, AccountStatus, ProfileRecord, account_id, owner_prefix,
};
use crate::kernel::{IndexEntry, KeyedCall, Outcome, Tx};
use crate::ledger::{CurrencyCode, LedgerError, LedgerEvent};
use crate::wire::request;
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
