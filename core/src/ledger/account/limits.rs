//! How far an account may go: down to minus its overdraft limit, and up to its maximum balance.

use serde::{Deserialize, Serialize};

use super::{AccountId, AccountRecord, open_items_prefix};
use crate::kernel::{Outcome, RecordId, Tx};
use crate::ledger::note::is_default;
use crate::ledger::{HoldRecord, LedgerError, TransactionRecord};
use crate::wire::{Invalid, invalid};
use crate::{Amount, Money};

/// An account's maximum balance, and what counts against it beside the balance.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ceiling {
    pub max: Money,
    /// No less than what holds and pending payments have promised to the account. They end without
    /// lowering this, so it is counted anew whenever it would stand in a call's way.
    pub incoming: Money,
    /// Whether money that could not be refused, or a lower maximum, may have left it above that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exceeded: bool,
}

/// Converts a limit that a request gives to the scale of `like`.
pub(super) fn read_limit(
    field: &str,
    limit: Option<Amount>,
    like: Money,
) -> Result<Option<Money>, Invalid> {
    let read = |limit: Amount| match limit.signum() {
        -1 => Err(invalid(field, "must not be negative")),
        _ => limit.in_scale(like.scale()).map_err(|error| invalid(field, error)),
    };
    limit.map(read).transpose()
}

impl AccountRecord {
    /// The minor units that it may still pay, which are negative once it is past its limit.
    fn headroom(&self) -> Result<i128, LedgerError> {
        let available = self.available()?.minor();
        Ok(match self.overdraft_limit {
            Some(limit) => available.saturating_add(limit.minor()),
            None if self.allow_negative => i128::MAX,
            None => available,
        })
    }

    pub(in crate::ledger) fn is_past_overdraft_limit(&self) -> Result<bool, LedgerError> {
        Ok(self.headroom()? < 0)
    }

    /// As much of `wanted` as it may pay.
    pub(in crate::ledger) fn spendable(&self, wanted: Money) -> Result<Money, LedgerError> {
        Ok(wanted.with_minor(self.headroom()?.clamp(0, wanted.minor())))
    }

    pub(crate) fn check_funds(&self, needed: Money) -> Result<(), LedgerError> {
        if self.headroom()? >= needed.minor() { Ok(()) } else { Err(self.lacks(needed)?) }
    }

    fn lacks(&self, needed: Money) -> Result<LedgerError, LedgerError> {
        let (account, available) = (self.id.clone(), self.available()?);
        Ok(LedgerError::InsufficientFunds { account, available, needed })
    }

    /// The minor units that it can surely take, which are negative if it may be past its maximum.
    pub(in crate::ledger) fn room(&self) -> i128 {
        self.ceiling.map_or(i128::MAX, |Ceiling { max, incoming, .. }| {
            (max.minor() - incoming.minor()).saturating_sub(self.balance.minor())
        })
    }

    /// Counts an amount that a hold or a pending payment has promised to it.
    pub(in crate::ledger) fn expect(&mut self, amount: Money) {
        if let Some(Ceiling { incoming, .. }) = &mut self.ceiling {
            *incoming = amount.with_minor(incoming.minor().saturating_add(amount.minor()));
        }
    }

    /// Records which limits it is past, so that an audit can tell that from a missed guard.
    pub(super) fn excuse_limits(&mut self) -> Result<(), LedgerError> {
        self.overdrawn = self.is_past_overdraft_limit()?;
        let exceeded = self.room() < 0;
        self.ceiling.iter_mut().for_each(|ceiling| ceiling.exceeded = exceeded);
        Ok(())
    }

    pub(in crate::ledger) fn has_excuse(&self) -> bool {
        self.overdrawn || self.ceiling.is_some_and(|ceiling| ceiling.exceeded)
    }
}

impl Tx<'_> {
    /// Stores an account, and drops its excuse for each limit that it is within again.
    pub(in crate::ledger) fn put_account(
        &mut self,
        mut account: AccountRecord,
    ) -> Result<(), LedgerError> {
        account.overdrawn &= account.is_past_overdraft_limit()?;
        let exceeded = account.room() < 0;
        account.ceiling.iter_mut().for_each(|ceiling| ceiling.exceeded &= exceeded);
        self.put(account);
        Ok(())
    }

    /// Call it after a posting that no limit may stop.
    pub(in crate::ledger) fn excuse_limits(&mut self, id: &AccountId) -> Outcome<()> {
        let mut account = self.account(id)?;
        account.excuse_limits()?;
        self.put(account);
        Ok(())
    }

    /// As much of `wanted` as the account's maximum lets it take. It may store the account.
    pub(in crate::ledger) fn receivable(
        &mut self,
        account: &mut AccountRecord,
        wanted: Money,
    ) -> Outcome<Money> {
        if account.room() < wanted.minor() && account.ceiling.is_some_and(|c| !c.incoming.is_zero())
        {
            self.count_incoming(account)?;
            self.put(account.clone());
        }
        Ok(wanted.with_minor(account.room().clamp(0, wanted.minor())))
    }

    /// Refuses an amount that would take the account past its maximum. It may store the account.
    pub(crate) fn check_room(&mut self, account: &mut AccountRecord, needed: Money) -> Outcome<()> {
        let room = self.receivable(account, needed)?;
        if room == needed {
            return Ok(());
        }
        Err(LedgerError::MaxBalanceExceeded { account: account.id.clone(), room, needed }.into())
    }

    /// Makes its `incoming` exact. Reading the holds settles those that are due.
    pub(super) fn count_incoming(&mut self, account: &mut AccountRecord) -> Outcome<()> {
        let listed = self.listed(&open_items_prefix(&account.id), None, i32::MAX as usize)?;
        let promised = self.each(listed, |tx, (_, item)| tx.promised_to(&account.id, &item))?;
        let zero = account.balance.with_minor(0);
        account.ceiling.iter_mut().for_each(|ceiling| ceiling.incoming = zero);
        promised.into_iter().flatten().for_each(|amount| account.expect(amount));
        Ok(())
    }

    /// What one of the records that keep an account open will pay it, if that is a hold or a payment.
    pub(in crate::ledger) fn promised_to(
        &mut self,
        account: &AccountId,
        item: &RecordId,
    ) -> Outcome<Option<Money>> {
        if let Some(hold) = self.find::<HoldRecord>(item)? {
            return Ok(Some(hold.remaining()?));
        }
        let record = self.find::<TransactionRecord>(item)?;
        let payment = record.as_ref().and_then(TransactionRecord::payment);
        Ok(payment.filter(|payment| payment.destination == *account).map(|payment| payment.amount))
    }
}
