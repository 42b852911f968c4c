//! The backfill, which verifies the blocks whose empty list of logs the scan could not trust.
//!
//! The scan marks such a block as unverified and goes on. The backfill goes through those blocks in
//! passes. A block is verified by all of its receipts, or else by a list of logs that is not empty.
//! No number of failures verifies it: only an operator can give it up.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::ScanRecord;
use super::block::{BlockHeader, BlockRecord, LogSource, block_id};
use super::heights::HeightRanges;
use super::logs::BlockLogs;
use crate::intents::json::{Parsed, hex_eq, list, read_hash};
use crate::intents::{ChainEvent, ChainNetworkId, NetworkRecord, RpcCall, network_scope};
use crate::kernel::{END, Indexed, Outcome, Record, RecordId, Scope, Tx};
use crate::treasury::deposit::{DepositRecord, ObservedTransfer};
use crate::treasury::reads::{
    Answers, ChainReadScope, ChainReader, NextRead, ReadPoll, ReadResult,
};
use crate::treasury::setup::TreasuryRecord;

const MAX_RECEIPTS_PER_READ: usize = 25;
const MAX_BLOCKS_PER_SELECT: i64 = 64;
/// After this many failures on final blocks, reports no longer wait for those blocks.
const MAX_FAILURES_AWAITED: u32 = 8;

/// What the backfill reads next.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum BackfillStage {
    /// Picks the next unverified block from the stored ones. It makes no call.
    Select,
    /// Reads the block's list of transactions.
    Transactions,
    /// Reads their receipts.
    Receipts(ReceiptScan),
    /// Reads the block's logs, because a receipt could not be read.
    Logs,
}

#[derive(Clone, Serialize, Deserialize)]
struct ReceiptScan {
    /// The hashes of the transactions whose receipts have yet to be asked for.
    unread: Vec<String>,
    /// How many transfers of known tokens were in the receipts read so far.
    transfers: usize,
    /// Whether every receipt that was asked for so far was read.
    complete: bool,
}

/// A network has one from its first unverified block on.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BackfillRecord {
    id: Uuid,
    network: ChainNetworkId,
    poll: ReadPoll,
    stage: BackfillStage,
    /// Covers every unverified block. Each block's own record says whether it is one.
    pending: HeightRanges,
    /// The block that is being verified, or the height from which the next one is picked.
    height: i64,
    /// The hash of the block that is being verified.
    hash: String,
    /// The last height of this pass. Later blocks wait, so that they cannot starve earlier ones.
    pass_end: i64,
    /// How many passes have ended in a failure since a block was last verified.
    failed_passes: u32,
    /// How often it has failed on a final block since every final block was last verified.
    final_failures: u32,
}

impl Record for BackfillRecord {
    const KIND: &'static str = "chain_backfill";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        true
    }

    fn indexed(&self) -> Indexed {
        let mut listings = vec![format!("{}{}", backfill_listing(&self.network), self.id)];
        listings.extend(self.poll.listing(&self.network, ChainReadScope::Watch, self.id));
        Indexed { deadline: None, listings }
    }
}

fn backfill_listing(network: &str) -> String {
    format!("backfills/{network}{END}")
}

impl BackfillRecord {
    /// It asks the network's listings, which are cheaper to rely on than a record's absence.
    pub(in crate::treasury) fn find(tx: &mut Tx, network: &str) -> Outcome<Option<Self>> {
        let listed =
            tx.listed_in(&network_scope(network), &backfill_listing(network), None, 1)?.pop();
        listed.map(|(_, id)| tx.get(&id)).transpose()
    }

    /// Adds the heights of blocks that the scan has just stored as unverified.
    pub(super) fn enqueue(tx: &mut Tx, network: &ChainNetworkId, heights: &[i64]) -> Outcome<()> {
        if heights.is_empty() {
            return Ok(());
        }
        let id = tx.id_for(&format!("\0backfill {network}"));
        let mut backfill = tx.find(&RecordId::keyed(id))?.unwrap_or_else(|| Self {
            id,
            network: network.clone(),
            poll: ReadPoll::default(),
            stage: BackfillStage::Select,
            pending: HeightRanges::default(),
            height: 0,
            hash: String::new(),
            pass_end: 0,
            failed_passes: 0,
            final_failures: 0,
        });
        heights.iter().for_each(|height| backfill.pending.insert(*height));
        if backfill.poll.due.is_none() {
            backfill.poll.reset(Some(tx.now()));
        }
        tx.put(backfill);
        Ok(())
    }

    /// Gives up the unverified blocks up to `last`.
    pub(in crate::treasury) fn waive(tx: &mut Tx, scan: &ScanRecord, last: i64) -> Outcome<()> {
        let backfill = Self::find(tx, &scan.network)?;
        if let Some(mut backfill) = backfill.filter(|it| it.pending.span(0..=last).is_some()) {
            backfill.forget(scan, 0..=last);
            backfill.stage = BackfillStage::Select;
            backfill.poll.reset(Some(tx.now()));
            tx.put(backfill);
        }
        Ok(())
    }

    /// Names the final blocks that may hide a deposit.
    pub(in crate::treasury) fn warning(&self, scan: &ScanRecord) -> Option<String> {
        let (first, last) =
            self.pending.span(0..=scan.final_block).filter(|_| self.final_failures > 0)?;
        let blocks = if first == last {
            format!("block {first}")
        } else {
            format!("some blocks from {first} to {last}")
        };
        Some(format!(
            "a deposit may be missing: no node has given the logs or receipts of {blocks}"
        ))
    }

    /// Whether a report at `height` must wait, since a deposit up to there may yet be found.
    pub(in crate::treasury) fn delays_report(&self, scan: &ScanRecord, height: i64) -> bool {
        let stuck = self.final_failures >= MAX_FAILURES_AWAITED;
        self.pending.span(if stuck { scan.final_block + 1 } else { 0 }..=height).is_some()
    }

    fn forget(&mut self, scan: &ScanRecord, heights: RangeInclusive<i64>) {
        self.pending.remove(heights);
        if self.pending.span(0..=scan.final_block).is_none() {
            self.final_failures = 0;
        }
    }

    /// The block at `height`, if it is on the scanned chain and unverified. The scan enqueues a
    /// block above its position again when it gets there.
    fn unverified_at(tx: &mut Tx, scan: &ScanRecord, height: i64) -> Outcome<Option<BlockRecord>> {
        let block = tx.find::<BlockRecord>(&block_id(&scan.network, height))?;
        Ok(block.filter(|block| block.unverified && height <= scan.position))
    }

    /// Moves to the next unverified block, and forgets the heights before it that need no read.
    fn select(&mut self, tx: &mut Tx, scan: &ScanRecord) -> ReadResult {
        self.stage = BackfillStage::Select;
        let Some((first, last)) = self.pending.first_run(self.height..=self.pass_end) else {
            let Some(pass) = self.pending.span(0..=i64::MAX) else { return Ok(NextRead::Never) };
            (self.height, self.pass_end) = pass;
            return self.select(tx, scan);
        };
        let last = last.min(first + MAX_BLOCKS_PER_SELECT - 1);
        let blocks = tx.each(first..=last, |tx, height| Self::unverified_at(tx, scan, height))?;
        self.height = last + 1;
        if let Some(block) = blocks.into_iter().flatten().next() {
            (self.stage, self.height, self.hash) =
                (BackfillStage::Transactions, block.height, block.hash);
        }
        self.forget(scan, first..=self.height - 1);
        Ok(NextRead::Now)
    }

    fn on_transactions(&mut self, answers: &Answers) -> ReadResult {
        let block = answers.result(0)?;
        let transactions = list(&block["transactions"], "transactions")?;
        if !hex_eq(&block["hash"], &self.hash) || transactions.is_empty() {
            return Err("the node gave another block than was asked for".to_owned().into());
        }
        let hashes = transactions.iter().map(|it| read_hash(it.get("hash").unwrap_or(it)));
        let unread = hashes.collect::<Parsed<_>>()?;
        self.stage = BackfillStage::Receipts(ReceiptScan { unread, transfers: 0, complete: true });
        Ok(NextRead::Now)
    }

    /// The transfers in each receipt that could be read. It fails if there is no such receipt.
    fn read_receipts(
        &self,
        transactions: &[String],
        answers: &Answers,
    ) -> Parsed<Vec<Vec<ObservedTransfer>>> {
        let read = |(index, transaction): (usize, &String)| {
            let receipt = answers.result(index).ok()?;
            let ours = hex_eq(&receipt["transactionHash"], transaction)
                && hex_eq(&receipt["blockHash"], &self.hash);
            let logs = list(&receipt["logs"], "logs").ok().filter(|_| ours)?;
            ObservedTransfer::from_logs(logs, self.height, &self.hash).ok()
        };
        let receipts = Vec::from_iter(transactions.iter().enumerate().filter_map(read));
        if receipts.is_empty() {
            return Err(format!("the node lacks the receipts of block {}", self.height));
        }
        Ok(receipts)
    }

    /// Applies a read of receipts or logs to `block`, and gives the transfers that it showed.
    fn on_transfers(
        &mut self,
        treasury: &TreasuryRecord,
        block: &mut BlockRecord,
        answers: &Answers,
    ) -> Parsed<Vec<ObservedTransfer>> {
        let BackfillStage::Receipts(mut scan) = self.stage.clone() else {
            let logs = BlockLogs::read(answers.result(0)?, block.height, &block.hash)?;
            let transfers = treasury.count_known(&logs.observed);
            if logs.count == 0 || transfers < block.transfers {
                return Err(format!("the node may have left out logs of block {}", block.height));
            }
            (block.transfers, block.unverified) = (transfers, false);
            block.digest = treasury.digest_known(&logs.observed);
            return Ok(logs.observed);
        };
        let count = scan.unread.len().min(MAX_RECEIPTS_PER_READ);
        let asked = Vec::from_iter(scan.unread.drain(..count));
        let receipts = self.read_receipts(&asked, answers)?;
        let observed = receipts.concat();
        let again = asked.into_iter().enumerate().filter(|(at, _)| answers.is_rate_limited_at(*at));
        let again = Vec::from_iter(again.map(|(_, hash)| hash));
        scan.complete &= receipts.len() + again.len() == count;
        scan.unread.extend(again);
        scan.transfers += treasury.count_known(&observed);
        (block.source, block.transfers) =
            (LogSource::Receipts, block.transfers.max(scan.transfers));
        block.unverified = !(scan.unread.is_empty() && scan.complete);
        self.stage = if scan.unread.is_empty() {
            BackfillStage::Logs
        } else {
            BackfillStage::Receipts(scan)
        };
        Ok(observed)
    }

    /// Leaves the block for the next pass.
    fn defer(&mut self, tx: &mut Tx) -> Outcome<NextRead> {
        if self.height <= ScanRecord::load(tx, &self.network)?.final_block {
            if self.final_failures == 0 {
                tx.emit(ChainEvent::TreasuryWarning, &self.network);
            }
            self.final_failures = self.final_failures.saturating_add(1);
        }
        (self.stage, self.height) = (BackfillStage::Select, self.height + 1);
        if self.pending.span(self.height..=self.pass_end).is_some() {
            return Ok(NextRead::After(0));
        }
        let wait = NetworkRecord::load(tx, &self.network)?.settings.backoff_ms(self.failed_passes);
        self.failed_passes = self.failed_passes.saturating_add(1);
        Ok(NextRead::After(wait))
    }
}

impl ChainReader for BackfillRecord {
    fn network(&self) -> &ChainNetworkId {
        &self.network
    }

    fn poll(&mut self) -> &mut ReadPoll {
        &mut self.poll
    }

    fn calls(&self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Vec<RpcCall>> {
        let receipt = |hash| ("eth_getTransactionReceipt", json!([hash]));
        Ok(match &self.stage {
            BackfillStage::Select => Vec::new(),
            BackfillStage::Transactions => vec![BlockHeader::call_by_height(self.height)],
            BackfillStage::Receipts(scan) => {
                scan.unread.iter().take(MAX_RECEIPTS_PER_READ).map(receipt).collect()
            }
            BackfillStage::Logs => {
                let fallback = ScanRecord::load(tx, &self.network)?.fallback;
                let source = fallback.map_or(LogSource::AllTokens, |_| LogSource::KnownTokens);
                vec![treasury.logs_call(&self.hash, source)]
            }
        })
    }

    fn on_answers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        let scan = ScanRecord::load(tx, &self.network)?;
        // A reorg may have replaced the block since it was picked.
        let block = Self::unverified_at(tx, &scan, self.height)?;
        let Some(mut block) = block.filter(|block| block.hash == self.hash) else {
            return self.select(tx, &scan);
        };
        let observed = match self.stage {
            BackfillStage::Select => return self.select(tx, &scan),
            BackfillStage::Transactions => return self.on_transactions(answers),
            BackfillStage::Receipts(_) | BackfillStage::Logs => {
                self.on_transfers(treasury, &mut block, answers)?
            }
        };
        treasury.detect_all(tx, observed)?;
        DepositRecord::settle_final(tx, treasury, &scan)?;
        let unverified = block.unverified;
        tx.put(block);
        if unverified {
            return Ok(NextRead::Now);
        }
        self.failed_passes = 0;
        self.select(tx, &scan)
    }

    fn on_failure(&mut self, tx: &mut Tx, _: &str) -> Outcome<NextRead> {
        match self.stage {
            BackfillStage::Select => Ok(NextRead::Backoff),
            BackfillStage::Transactions | BackfillStage::Receipts(_) => {
                self.stage = BackfillStage::Logs;
                Ok(NextRead::Now)
            }
            BackfillStage::Logs => self.defer(tx),
        }
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        tx.put(self.clone());
        Ok(())
    }
}
