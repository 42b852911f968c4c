//! The ledger holds that keep funds and room for an unpaid order. Its payment cannot be refused, so
//! without them several orders could together take an account past a limit.

use super::TicketOrderRecord;
use super::posting::Posting;
use crate::Money;
use crate::kernel::{Outcome, Tx};
use crate::ledger::{AccountId, HoldId, NewHold, ReleaseReason};
use crate::wire::derive_id;

const CONTROLLER: &str = "ticketing";

impl TicketOrderRecord {
    /// Holds what the sale will pay to each account that has a maximum, and take from each that
    /// cannot go negative at will. An order whose accounts have no limits needs no hold.
    /// The caller has checked the limits. A freeze stops neither a sale nor these holds.
    pub(super) fn hold_funds(&mut self, tx: &mut Tx, sale: &Posting) -> Outcome<()> {
        let legs = tx.each(&sale.0, |tx, (id, amount)| Ok((tx.account(id)?, *amount)))?;
        tx.each(&legs, |tx, (account, _)| {
            tx.check_uncontrolled(account)?;
            Ok(account.check_not_closed()?)
        })?;
        let (mut debits, credits): (Vec<_>, Vec<_>) =
            legs.into_iter().partition(|(_, amount)| amount.is_negative());
        for (payee, mut owed) in credits.into_iter().filter(|(it, _)| it.ceiling.is_some()) {
            for (payer, debit) in &mut debits {
                let part = owed.with_minor(owed.minor().min(-debit.minor()));
                (owed, *debit) = (owed.checked_sub(part)?, debit.checked_add(part)?);
                self.add_hold(tx, &payer.id, Some(&payee.id), part)?;
            }
        }
        let mut limited = debits.iter().filter(|(payer, _)| !payer.allow_negative);
        limited.try_for_each(|(payer, debit)| self.add_hold(tx, &payer.id, None, -*debit))
    }

    fn add_hold(
        &mut self,
        tx: &mut Tx,
        source: &AccountId,
        destination: Option<&AccountId>,
        amount: Money,
    ) -> Outcome<()> {
        if amount.is_zero() {
            return Ok(());
        }
        let id = derive_id(self.id, &format!("hold {}", self.funds.len()));
        tx.place_hold_for_forced_posting(NewHold {
            id,
            key: &self.key,
            source,
            destination,
            amount,
            expires_at: None,
            controller: Some(CONTROLLER),
            note: Default::default(),
        })?;
        self.funds.push((id, source.clone()));
        Ok(())
    }

    pub(super) fn fund_holds(&self) -> impl Iterator<Item = HoldId> {
        self.funds.iter().map(|(hold, _)| *hold)
    }

    /// Call it when the order stops awaiting payment.
    pub(super) fn release_funds(&self, tx: &mut Tx) -> Outcome<()> {
        let released = tx.each(self.fund_holds(), |tx, id| {
            let hold = tx.hold(id)?;
            tx.release_hold(hold, ReleaseReason::Cancelled)
        });
        released.map(drop)
    }
}
