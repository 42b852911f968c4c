//! A running total, for each token, of what the open splits will take from the settlement address.
//! Storing a job keeps it, and the hot wallet's own total, up to date.

use serde::{Deserialize, Serialize};

use super::JobRecord;
use crate::Money;
use crate::intents::{ChainError, ChainNetworkId, TreasuryJobStatus, network_scope};
use crate::kernel::{END, Findings, Outcome, Record, RecordId, Scope, Tx};
use crate::treasury::audit;
use crate::treasury::setup::{
    CoinPlace, HotWalletRecord, TokenSymbol, TreasuryRecord, TreasuryToken,
};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OutgoingRecord {
    pub(in crate::treasury) network: ChainNetworkId,
    pub(in crate::treasury) token: TokenSymbol,
    pub(in crate::treasury) amount: Money,
}

impl Record for OutgoingRecord {
    const KIND: &'static str = "treasury_outgoing";

    fn id(&self) -> RecordId {
        RecordId::new(format_args!("outgoing/{}{END}{}", self.network, self.token))
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::outgoing(tx, self, findings)
    }
}

impl JobRecord {
    fn outgoing(&self, tx: &mut Tx) -> Outcome<OutgoingRecord> {
        let (network, token) = (self.network.clone(), self.token.clone());
        let none = OutgoingRecord { network, token, amount: self.amount.with_minor(0) };
        Ok(tx.find(&none.id())?.unwrap_or(none))
    }

    /// Refuses a split that the settlement address cannot pay, which would block every later one.
    pub(super) fn check_settlement_balance(
        &self,
        tx: &mut Tx,
        token: &TreasuryToken,
    ) -> Outcome<()> {
        // The `?` is delayed so that the ledger account and the total load in one query.
        let (place, outgoing) =
            (tx.account(&token.place(CoinPlace::Settlement)), self.outgoing(tx));
        let available = (-place?.balance).checked_sub(outgoing?.amount)?;
        if available.minor() < self.amount.minor() {
            return Err(ChainError::InsufficientCoins { available, needed: self.amount }.into());
        }
        Ok(())
    }

    /// Stores the job, and updates the total that it counts towards.
    pub(super) fn put(&self, tx: &mut Tx) -> Outcome<()> {
        let stored = tx.find::<Self>(&self.id())?;
        let takes = |job: &Self| {
            (job.status.is_open() && (job.is_split() || job.drains_hot_wallet))
                .then_some(job.amount)
        };
        let (old, new) = (stored.as_ref().and_then(takes), takes(self));
        if self.is_split() && old != new {
            let mut sum = self.outgoing(tx)?;
            let mut changes = old.map(|old| -old).into_iter().chain(new);
            sum.amount = changes.try_fold(sum.amount, Money::checked_add)?;
            tx.put(sum);
        }
        let (old, new) = if self.drains_hot_wallet { (old, new) } else { (None, None) };
        // Any job that is confirmed may have moved the hot wallet's coins.
        let confirms = self.status == TreasuryJobStatus::Confirmed
            && stored.is_some_and(|stored| stored.status != self.status);
        if confirms || old != new {
            let treasury = TreasuryRecord::load(tx, &self.network)?;
            let balance = (&self.network, treasury.token(&self.token)?);
            HotWalletRecord::update(tx, balance, |record| record.on_payout(old, new))?;
        }
        tx.put(self.clone());
        Ok(())
    }
}
