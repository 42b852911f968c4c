//! Pausing a treasury, and starting it again.

use super::view::Treasury;
use super::{TreasuryRecord, block_before};
use crate::Text;
use crate::intents::{
    ChainEvent, ChainNetworkId, PauseChainWallet, ResumeChainWallet, TreasuryStatus, json,
    pause_wallet, resume_wallet,
};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::treasury::scan::{BackfillRecord, ScanRecord};
use crate::wire::{invalid, request};

impl TreasuryRecord {
    /// Stands in for a caller's key when the treasury itself pauses or resumes the hot wallet.
    fn internal_call(&self) -> KeyedCall {
        KeyedCall { key: (*self.network).into(), id: uuid::Uuid::nil() }
    }

    pub(in crate::treasury) fn pause(mut self, tx: &mut Tx, reason: &str) -> Outcome<()> {
        if self.status == TreasuryStatus::Paused {
            return Ok(());
        }
        self.paused_wallet |= !self.wallet(tx)?.paused;
        pause_wallet(
            tx,
            &PauseChainWallet::new(&self.network, &self.hot_wallet),
            &self.internal_call(),
        )?;
        (self.status, self.pause_reason) = (TreasuryStatus::Paused, Some(json::detail(reason)));
        tx.emit(ChainEvent::TreasuryPaused, &self.network);
        tx.put(self);
        Ok(())
    }

    /// Resumes the hot wallet, if it was the treasury that paused it.
    pub(super) fn resume_hot_wallet(&mut self, tx: &mut Tx) -> Outcome<()> {
        if std::mem::take(&mut self.paused_wallet) {
            let wallet = ResumeChainWallet::new(&self.network, &self.hot_wallet);
            resume_wallet(tx, &wallet, &self.internal_call())?;
        }
        Ok(())
    }

    pub(in crate::treasury) fn activate(mut self, tx: &mut Tx) -> Outcome<()> {
        self.resume_hot_wallet(tx)?;
        self.status = TreasuryStatus::Active;
        tx.emit(ChainEvent::TreasuryStarted, &self.network);
        tx.put(self);
        Ok(())
    }
}

request! {
    /// Stops a network's scan and pauses its hot wallet. Transactions that were already sent are
    /// still followed to their end.
    pub struct PauseTreasury {
        /// The network.
        network: ChainNetworkId,
        /// Why, in free text.
        reason: Text,
    }
}

pub(crate) fn pause_treasury(
    tx: &mut Tx,
    input: &PauseTreasury,
    _: &KeyedCall,
) -> Outcome<Treasury> {
    TreasuryRecord::load(tx, &input.network)?.pause(tx, &input.reason)?;
    Treasury::read(tx, &input.network, false)
}

request! {
    /// Resumes a paused treasury, which repeats its startup checks.
    pub struct ResumeTreasury {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// Scans again from this block, or from the fork if that is earlier. It is needed after a
        /// reorg past finality. No deposit is credited twice. The treasury must be paused.
        from_block: i64,
        /// Gives up the unverified blocks up to this final one, which the treasury's `warning`
        /// names. The treasury need not be paused.
        waive_through: i64,
    }
}

pub(crate) fn resume_treasury(
    tx: &mut Tx,
    input: &ResumeTreasury,
    _: &KeyedCall,
) -> Outcome<Treasury> {
    let anchor = block_before("from_block", input.from_block)?;
    let mut treasury = TreasuryRecord::load(tx, &input.network)?;
    let mut scan = ScanRecord::load(tx, &input.network)?;
    let paused = treasury.status == TreasuryStatus::Paused;
    if anchor.is_some() && !paused {
        return Err(
            invalid("from_block", "needs a paused treasury: call pause_treasury first").into()
        );
    }
    if let Some(last) = input.waive_through {
        if !(1..=scan.final_block).contains(&last) {
            return Err(invalid("waive_through", "must be a final block").into());
        }
        BackfillRecord::waive(tx, &scan, last)?;
    }
    if paused {
        scan.restart(tx.now(), anchor);
        (treasury.status, treasury.pause_reason) = (TreasuryStatus::Starting, None);
        tx.emit(ChainEvent::TreasuryResumed, &input.network);
        tx.put(scan);
        tx.put(treasury);
    }
    Treasury::read(tx, &input.network, false)
}
