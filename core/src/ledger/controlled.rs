//! Operations that only a controller may use. A controller is the machine, such as matching or the
//! treasury, that owns a hold or an account.

use super::note::Note;
use super::{
    AccountId, AccountRecord, AccountStatus, HoldId, HoldRecord, LedgerError, LedgerEvent,
    ReleaseReason, Rest, Transaction, TransactionId, TransactionOrigin, TransactionRecord,
    account_id, open_items_prefix,
};
use crate::Money;
use crate::kernel::{END, Outcome, RecordId, Tx};

/// The listing key that a live record must have while it [keeps an account open](Tx::keep_open).
/// The account's audit counts these keys.
pub(crate) fn keep_open_listing(account: &AccountId, record: impl Into<uuid::Uuid>) -> String {
    format!("{}{}", open_items_prefix(account), record.into())
}

fn controllers_prefix(account: &str) -> String {
    format!("controlled/{account}{END}")
}

/// The listing key by which a live record marks an account as controlled, so that the ledger's own
/// operations refuse it. The record must also keep the account open. The controller's name is
/// opaque to the ledger.
pub(crate) fn controller_listing(account: &AccountId, controller: &str) -> String {
    controllers_prefix(account) + controller
}

impl Tx<'_> {
    /// Refuses an account that only its controller may change.
    pub(crate) fn check_uncontrolled(&self, account: &AccountRecord) -> Result<(), LedgerError> {
        // A controlled account is always kept open, so one with nothing open needs no look-up.
        let listed =
            (account.open > 0).then(|| self.listed(&controllers_prefix(&account.id), None, 1));
        listed.into_iter().flatten().next().map_or(Ok(()), |(controller, _)| {
            let (account, controller) = (account.id.clone(), controller.to_string());
            Err(LedgerError::AccountControlled { account, controller })
        })
    }

    /// Refuses an account that is controlled, frozen or closed.
    pub(crate) fn check_usable(&self, account: &AccountRecord) -> Result<(), LedgerError> {
        self.check_uncontrolled(account)?;
        account.check_active()
    }

    /// Refuses a hold that names a controlled account. Releasing a hold skips this check.
    pub(super) fn check_hold_accounts(&mut self, hold: &HoldRecord) -> Outcome<()> {
        let accounts = self.each(hold.accounts(), |tx, id| tx.account(id))?;
        Ok(accounts.iter().try_for_each(|account| self.check_uncontrolled(account))?)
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
        if account.status == AccountStatus::Closed {
            return Err(LedgerError::AccountClosed { account: account.id }.into());
        }

        self.take_from_hold(&hold, amount, Rest::Keep)?;
        let origin = TransactionOrigin::Controlled(hold.id);
        let record = TransactionRecord::new(self, id, None, origin, hold.note.clone());
        self.post_transaction(record, [(&hold.source, -amount), (destination, amount)])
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
