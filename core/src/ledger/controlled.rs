//! Operations that only a controller may use. A controller is the machine, such as matching or the
//! treasury, that owns a hold or an account.

use super::note::Note;
use super::{
    AccountId, AccountRecord, AccountStatus, HoldId, HoldRecord, LedgerError, LedgerEvent,
    ReleaseReason, Rest, Transaction, TransactionId, TransactionOrigin, TransactionRecord,
    account_id, account_scope, open_items_prefix,
};
use crate::Money;
use crate::kernel::{END, Outcome, RecordId, Tx};

/// The listing key that a live record must have while it [keeps an account open](Tx::keep_open).
/// Closing the account reads that record, and so settles its deadline.
pub(crate) fn keep_open_listing(account: &AccountId, record: impl Into<uuid::Uuid>) -> String {
    format!("{}{}", open_items_prefix(account), record.into())
}

fn controllers_prefix(account: &str) -> String {
    format!("controlled/{account}{END}")
}

/// The listing key by which a live record marks an account as controlled, so that the ledger's own
/// operations refuse it. The command that adds the key must write the account, and the record must
/// keep the account open. The controller's name is
/// opaque to the ledger.
pub(crate) fn controller_listing(account: &AccountId, controller: &str) -> String {
    controllers_prefix(account) + controller
}

impl Tx<'_> {
    /// The name of an account's controller, if it has one.
    pub(super) fn controller_of(&mut self, account: &AccountRecord) -> Outcome<Option<String>> {
        // A controlled account is always kept open, so one with nothing open needs no look-up.
        if account.open == 0 {
            return Ok(None);
        }
        let (scope, prefix) = (account_scope(&account.id), controllers_prefix(&account.id));
        Ok(self.listed_in(&scope, &prefix, None, 1)?.pop().map(|(name, _)| name.to_string()))
    }

    /// Refuses an account that only its controller may change.
    pub(crate) fn check_uncontrolled(&mut self, account: &AccountRecord) -> Outcome<()> {
        self.controller_of(account)?.map_or(Ok(()), |controller| {
            Err(LedgerError::AccountControlled { account: account.id.clone(), controller }.into())
        })
    }

    /// Refuses an account that is controlled, frozen or closed.
    pub(crate) fn check_usable(&mut self, account: &AccountRecord) -> Outcome<()> {
        self.check_uncontrolled(account)?;
        Ok(account.check_active()?)
    }

    /// Whether [`Tx::check_usable`] would pass.
    pub(crate) fn is_usable(&mut self, account: &AccountRecord) -> Outcome<bool> {
        Ok(account.status == AccountStatus::Active && self.controller_of(account)?.is_none())
    }

    /// Whether an account can be paid something new, by its status and its controller.
    pub(crate) fn may_receive(&mut self, account: &AccountRecord) -> Outcome<bool> {
        Ok(account.check_may_receive().is_ok() && self.controller_of(account)?.is_none())
    }

    /// Refuses a hold that names a controlled account. Releasing a hold skips this check.
    pub(super) fn check_hold_accounts(&mut self, hold: &HoldRecord) -> Outcome<()> {
        let accounts = self.each(hold.accounts(), |tx, id| tx.account(id))?;
        self.each(&accounts, Self::check_uncontrolled).map(drop)
    }

    /// Pays a part of a controlled hold to `destination`, and keeps the rest held. Either account
    /// may be frozen, because the funds were already committed. No caller can refund the
    /// transaction.
    pub(crate) fn capture_controlled(
        &mut self,
        hold: HoldId,
        amount: Money,
        destination: &AccountId,
        id: TransactionId,
    ) -> Outcome<Transaction> {
        self.prefetch([RecordId::keyed(hold), account_id(destination)])?;
        let hold = self.hold(hold)?;
        let account = self.account(destination)?;
        account.check_currency(&hold.currency)?;
        account.check_not_closed()?;

        self.take_from_hold(&hold, amount, Rest::Keep)?;
        let origin = TransactionOrigin::Controlled(hold.id);
        let record = TransactionRecord::new(self, id, None, origin, hold.note.clone());
        let posted =
            self.post_transaction(record, [(&hold.source, -amount), (destination, amount)])?;
        if account.ceiling.is_some() && hold.destination.as_ref() != Some(destination) {
            self.excuse_limits(destination)?;
        }
        Ok(posted)
    }

    /// Frees whatever a controlled hold reserves beyond `kept`. It never refuses.
    pub(crate) fn release_down_to(&mut self, hold: HoldId, kept: Money) -> Outcome<()> {
        let hold = self.hold(hold)?;
        let excess = hold.remaining()?.checked_sub(kept)?;
        if excess.minor() <= 0 {
            return Ok(());
        }
        if kept.is_zero() {
            return self.release_hold(hold, ReleaseReason::Cancelled).map(drop);
        }
        let new = HoldRecord { freed: Some(hold.freed().checked_add(excess)?), ..hold.clone() };
        self.change_hold(&hold, new, LedgerEvent::HoldPartlyReleased).map(drop)
    }

    /// Frees all of a controlled hold that may never have been needed.
    pub(crate) fn release_if_placed(&mut self, id: HoldId) -> Outcome<()> {
        let hold = self.find::<HoldRecord>(&RecordId::keyed(id))?;
        hold.map_or(Ok(()), |hold| self.release_down_to(id, hold.amount.with_minor(0)))
    }

    /// Adds or removes one reason why an account cannot be closed, such as a later capture to it.
    pub(crate) fn keep_open(&mut self, account: &AccountId, keep: bool) -> Outcome<()> {
        self.adjust_open_count(account, if keep { 1 } else { -1 })
    }

    /// Links a controller's record to an account, so that redacting the account redacts it too.
    pub(crate) fn link_to_account_for_redaction(
        &mut self,
        account: &AccountId,
        record: RecordId,
    ) -> Outcome<()> {
        self.link_for_redaction(
            account,
            &Note { reason: Some("".into()), ..Note::default() },
            record,
        )
    }
}
