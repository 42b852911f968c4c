//! What a sale and a refund move in the ledger.

use super::{PerformanceRecord, TicketOrderRecord, TicketPaymentId};
use crate::Money;
use crate::kernel::{Outcome, Tx};
use crate::ledger::{AccountId, TransactionId, check_legs_allowed, check_legs_within_limits};
use crate::wire::derive_id;

/// The change to each account's balance, debits first. It is empty if the performance has no
/// accounts, or no money moves.
pub(super) struct Posting(pub Vec<(AccountId, Money)>);

impl TicketOrderRecord {
    /// The tickets' prices, which go to the revenue account, and then each line with its account.
    pub(super) fn charges(&self) -> impl Iterator<Item = (Option<&AccountId>, Money)> {
        let lines = self.lines.iter().map(|line| (line.account.as_ref(), line.signed(line.amount)));
        self.tickets.iter().map(|ticket| (None, ticket.price)).chain(lines)
    }

    /// The parts of the charges that cancelling the ticket at `position` reverses.
    fn refundable_charges(
        &self,
        position: usize,
    ) -> impl Iterator<Item = (Option<&AccountId>, Money)> {
        let lines = self.lines.iter().filter(|line| line.refundable).filter_map(move |line| {
            Some((line.account.as_ref(), line.signed(*line.shares.get(position)?)))
        });
        self.tickets.get(position).map(|ticket| (None, ticket.price)).into_iter().chain(lines)
    }

    pub(super) fn refund_amount(&self, position: usize) -> Outcome<Money> {
        let mut parts = self.refundable_charges(position).map(|(_, amount)| amount);
        Ok(parts.try_fold(self.total.with_minor(0), Money::checked_add)?)
    }
}

impl Posting {
    pub(super) fn sale(
        performance: &PerformanceRecord,
        order: &TicketOrderRecord,
    ) -> Outcome<Self> {
        Self::from_provider(performance, order.charges())
    }

    pub(super) fn refund(
        performance: &PerformanceRecord,
        order: &TicketOrderRecord,
        position: usize,
    ) -> Outcome<Self> {
        let charges = order.refundable_charges(position);
        Self::from_provider(performance, charges.map(|(account, amount)| (account, -amount)))
    }

    fn from_provider<'a>(
        performance: &PerformanceRecord,
        charges: impl Iterator<Item = (Option<&'a AccountId>, Money)>,
    ) -> Outcome<Self> {
        let Some([provider, revenue]) = &performance.accounts else { return Ok(Self(Vec::new())) };
        let mut legs = Vec::<(AccountId, Money)>::new();
        for (account, amount) in charges {
            for (account, amount) in [(provider, -amount), (account.unwrap_or(revenue), amount)] {
                match legs.iter_mut().find(|(known, _)| known == account) {
                    Some((_, sum)) => *sum = sum.checked_add(amount)?,
                    None => legs.push((account.clone(), amount)),
                }
            }
        }
        legs.retain(|(_, amount)| !amount.is_zero());
        legs.sort_by_key(|(_, amount)| !amount.is_negative());
        Ok(Self(legs))
    }

    fn legs(&self) -> Vec<(&AccountId, Money)> {
        self.0.iter().map(|(id, amount)| (id, *amount)).collect()
    }

    /// Refuses it as the ledger would a caller's `post`.
    pub(super) fn check_allowed(&self, tx: &mut Tx) -> Outcome<()> {
        check_legs_allowed(tx, &self.legs())
    }

    /// Refuses it if it would take an account past a limit.
    pub(super) fn check_limits(&self, tx: &mut Tx) -> Outcome<()> {
        check_legs_within_limits(tx, &self.legs())
    }

    /// Posts it as one transaction, whatever the accounts' status and funds.
    pub(super) fn post(
        &self,
        tx: &mut Tx,
        payment: TicketPaymentId,
        kind: &str,
    ) -> Outcome<Option<TransactionId>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        Ok(Some(tx.post_reported_legs(derive_id(payment, "transaction"), &self.0, kind)?.id))
    }
}
