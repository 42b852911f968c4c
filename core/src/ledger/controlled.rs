//! What a controller can do with its holds and accounts, and callers cannot.

use super::note::Note;
use super::{
    AccountId, AccountRecord, AccountStatus, HoldId, HoldRecord, LedgerError, LedgerEvent, Origin,
    ReleaseReason, Rest, Transaction, TransactionId, TransactionRecord, open_on,
};
use crate::Money;
use crate::kernel::{END, Outcome, RecordId, Tx};

/// The place in the listings that a live record must have while it [keeps](Tx::keep_open) an
/// account open. The account's audit counts them.
pub(crate) fn keeping_open(account: &AccountId, keeper: impl Into<uuid::Uuid>) -> String {
    format!("{}{}", open_on(account), keeper.into())
}

fn controllers_of(account: &str) -> String {
    format!("controlled/{account}{END}")
}

/// The place in the listings by which a live record makes an account refuse callers. The record
/// must also keep the account open. The ledger gives the controller's name no meaning.
pub(crate) fn controlling(account: &AccountId, controller: &str) -> String {
    controllers_of(account) + controller
}

impl Tx<'_> {
    /// Refuses an account that only its controller may change.
    pub(crate) fn check_uncontrolled(&self, account: &AccountRecord) -> Result<(), LedgerError> {
        // A controlled account is kept open, so most accounts cost no look-up.
        let listed = (account.open > 0).then(|| self.listed(&controllers_of(&account.id), None, 1));
        listed.into_iter().flatten().next().map_or(Ok(()), |(controller, _)| {
            let (account, controller) = (account.id.clone(), controller.to_string());
            Err(LedgerError::AccountControlled { account, controller })
        })
    }

    /// Refuses an account on which a caller can start nothing new.
    pub(crate) fn check_usable(&self, account: &AccountRecord) -> Result<(), LedgerError> {
        self.check_uncontrolled(account)?;
        account.check_active()
    }

    /// Refuses a hold that names a controlled account. It can still be released.
    pub(super) fn check_hold_accounts(&mut self, hold: &HoldRecord) -> Outcome<()> {
        let accounts = self.each(hold.accounts(), |tx, id| tx.account(id))?;
        Ok(accounts.iter().try_for_each(|account| self.check_uncontrolled(account))?)
    }

    /// Pays a part of a controlled hold to `destination`, and keeps the rest held. Either account
    /// may be frozen, since this ends a promise. No caller can refund the transaction.
    pub(crate) fn capture_controlled(
        &mut self,
        hold: HoldId,
        amount: Money,
        destination: &AccountId,
        id: TransactionId,
    ) -> Outcome<Transaction> {
        let (hold, account) = (self.hold(hold), self.account(destination));
        let (hold, account) = (hold?, account?);
        account.check_currency(&hold.currency)?;
        if account.status == AccountStatus::Closed {
            return Err(LedgerError::AccountClosed { account: account.id }.into());
        }

        self.take_from_hold(&hold, amount, Rest::Keep)?;
        let origin = Origin::Controlled(hold.id);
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

    /// Starts or stops keeping an account from closing, for a capture that may name it later.
    pub(crate) fn keep_open(&mut self, account: &AccountId, keep: bool) -> Outcome<()> {
        self.count_open(account, if keep { 1 } else { -1 })
    }

    /// Has a controller's record redacted along with an account.
    pub(crate) fn redact_with(&mut self, account: &AccountId, record: RecordId) -> Outcome<()> {
        self.link_text(account, &Note { reason: Some("".into()), ..Note::default() }, record)
    }
}
