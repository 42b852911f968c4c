//! Changing an account's limits, type, owner and metadata.

use super::limits::read_limit;
use super::{
    Account, AccountId, AccountRecord, AccountType, Ceiling, ProfileRecord, account_id, owner_link,
    profile_id,
};
use crate::kernel::{Body, IndexEntry, KeyedCall, Outcome, Record, Tx};
use crate::ledger::LedgerEvent;
use crate::ledger::interbank::is_settlement_account;
use crate::wire::{Invalid, invalid, request, string_enum};
use crate::{Amount, Label, Metadata};

string_enum! {
    /// A setting that an account can be without.
    pub enum AccountSetting {
        /// Without one, `available` may not go below zero.
        OverdraftLimit,
        /// Without one, it takes any amount.
        MaxBalance,
        /// Without one, reports show it as untyped.
        Type,
        /// Without one, no owner's list has it.
        Owner,
    }
}

request! {
    /// Changes the settings that are given, and leaves the others. A limit may be set to one that
    /// the account is already past. That stops whatever is new, and undoes nothing.
    pub struct ConfigureAccount {
        /// The account.
        id: AccountId,
    } optional {
        /// Whether it may go below zero without any limit. Unless an `overdraft_limit` is given
        /// too, this removes the one that it had.
        allow_negative: bool,
        /// How far below zero `available` may go. It takes the place of `allow_negative`.
        overdraft_limit: Amount,
        /// The most that its balance and the holds for it may come to. It may be 0.
        max_balance: Amount,
        /// Where reports show it. Those of a closed period keep the type that it had.
        r#type: AccountType,
        /// Its new owner.
        owner: Label,
        /// Replaces all of its metadata.
        metadata: Metadata,
        /// The settings to remove.
        clear: Vec<AccountSetting>,
    }
}

impl ConfigureAccount {
    /// A setting's next value.
    fn next<T>(
        &self,
        setting: AccountSetting,
        given: Option<T>,
        old: Option<T>,
    ) -> Result<Option<T>, Invalid> {
        match (self.clear.iter().flatten().any(|cleared| *cleared == setting), given) {
            (true, Some(_)) => Err(invalid("clear", format_args!("has {setting}, which is given"))),
            (true, None) => Ok(None),
            (false, given) => Ok(given.or(old)),
        }
    }
}

pub(crate) fn configure_account(
    tx: &mut Tx,
    input: &ConfigureAccount,
    _: &KeyedCall,
) -> Outcome<Account> {
    let id = &input.id;
    tx.prefetch([account_id(id), profile_id(id)])?;
    let old = tx.account(id)?;
    let old_profile: ProfileRecord = tx.get(&profile_id(id))?;
    let mut profile = next_profile(input, &old, &old_profile)?;
    if profile.r#type != old_profile.r#type
        && let Some(end) = tx.closed_before()?
        && profile.closed_types.last().is_none_or(|(last, _)| *last < end)
    {
        profile.closed_types.push((end, old_profile.r#type));
    }
    let account = next_limits(tx, input, &old)?;
    // Labels are the caller's own, even on a machine's account.
    if account.write() != old.write() {
        tx.check_uncontrolled(&old)?;
        if !account.allow_negative && is_settlement_account(tx, &old)? {
            let problem = "must not be a settlement account, which can always go negative";
            return Err(invalid("id", problem).into());
        }
    } else if profile == old_profile {
        return Account::read(tx, id, false);
    }

    if let Some(link) = profile.owner.as_ref().map(|owner| owner_link(owner, id))
        && profile.owner != old_profile.owner
        && tx.find::<IndexEntry>(&link.id())?.is_none()
    {
        tx.put(link);
    }
    if profile != old_profile {
        tx.put(profile);
    }
    tx.put(account);
    tx.emit(LedgerEvent::AccountConfigured, id);
    Account::read(tx, id, false)
}

fn next_limits(
    tx: &mut Tx,
    input: &ConfigureAccount,
    old: &AccountRecord,
) -> Outcome<AccountRecord> {
    let zero = old.balance.with_minor(0);
    let overdraft_limit = input.next(
        AccountSetting::OverdraftLimit,
        read_limit("overdraft_limit", input.overdraft_limit, zero)?,
        old.overdraft_limit.filter(|_| input.allow_negative.is_none()),
    )?;
    let old_max = old.ceiling.map(|ceiling| ceiling.max);
    let max = read_limit("max_balance", input.max_balance, zero)?;
    let max = input.next(AccountSetting::MaxBalance, max, old_max)?;

    let allow_negative =
        overdraft_limit.is_none() && input.allow_negative.unwrap_or(old.allow_negative);
    let mut account = AccountRecord { allow_negative, overdraft_limit, ..old.clone() };
    if max != old_max {
        account.ceiling = max.map(|max| Ceiling { max, incoming: zero, exceeded: false });
        if max.is_some() {
            tx.count_incoming(&mut account)?;
        }
    }
    if (allow_negative, overdraft_limit, max) != (old.allow_negative, old.overdraft_limit, old_max)
    {
        account.excuse_limits()?;
    }
    Ok(account)
}

fn next_profile(
    input: &ConfigureAccount,
    account: &AccountRecord,
    old: &ProfileRecord,
) -> Result<ProfileRecord, Invalid> {
    let mut profile = ProfileRecord {
        r#type: input.next(AccountSetting::Type, input.r#type, old.r#type)?,
        owner: input.next(AccountSetting::Owner, input.owner.clone(), old.owner.clone())?,
        metadata: input.metadata.as_ref().unwrap_or(&old.metadata).clone(),
        ..old.clone()
    };
    if let Some(former) = old.owner.clone().filter(|_| profile.owner != old.owner) {
        profile.former_owners.insert(former, (account.entries, account.redaction_links));
    }
    Ok(profile)
}
