//! Reading a block's transfers from nodes that may leave some out.
//!
//! Some nodes answer `eth_getLogs` with an empty list for a block that they do not have. It proves
//! nothing that another call found the block, since that call may have reached another node. So an
//! empty list is accepted only if the header agrees with it. Otherwise the transfers are read from
//! the receipts, each of which names its block. A partial list looks like a complete one, so every
//! block is read a second time before it becomes final.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::block::{BlockHeader, BlockRecord, Bloom, LogSource};
use super::{ScanRecord, ScanStage};
use crate::intents::RpcCall;
use crate::intents::json::{Parsed, hex_eq, list};
use crate::intents::{TRANSFER_TOPIC, json::read_hash};
use crate::kernel::{Outcome, Tx};
use crate::treasury::deposit::{DepositRecord, ObservedTransfer};
use crate::treasury::reads::{Answers, NextRead, ReadResult};
use crate::treasury::setup::TreasuryRecord;

/// Anyone can fill a block with more logs than an answer can hold. After this many failed reads of
/// logs, the scan asks only for the known tokens' logs. After this many failed reads of receipts,
/// it accepts an empty list of logs without them.
const FAILURES_BEFORE_FALLBACK: u32 = 6;
const MAX_RECEIPTS_PER_READ: usize = 25;

/// A block whose transfers are being read from its receipts.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ReceiptScan {
    header: BlockHeader,
    /// The hashes of the transactions whose receipts have yet to be read.
    unread: Vec<String>,
    /// How many transfers of known tokens were in the receipts read so far.
    transfers: usize,
}

impl ReceiptScan {
    pub(super) fn calls(&self) -> Vec<RpcCall> {
        let receipt = |hash| ("eth_getTransactionReceipt", json!([hash]));
        self.unread.iter().take(MAX_RECEIPTS_PER_READ).map(receipt).collect()
    }
}

/// One answer to `eth_getLogs`.
struct BlockLogs {
    /// How many logs it has, of any kind.
    count: usize,
    observed: Vec<ObservedTransfer>,
}

impl BlockLogs {
    fn read(logs: &Value, height: i64, hash: &str) -> Parsed<Self> {
        let logs = list(logs, "logs")?;
        if !logs.iter().all(|log| hex_eq(&log["blockHash"], hash) && log["removed"] != true) {
            return Err("the logs are of another block, or were removed".into());
        }
        Ok(Self { count: logs.len(), observed: ObservedTransfer::from_logs(logs, height, hash)? })
    }
}

/// The values before the first error, or that error if there are none.
fn take_until_error<T>(mut reads: impl Iterator<Item = Parsed<T>>) -> Parsed<Vec<T>> {
    let first = reads.next().transpose()?;
    Ok(first.into_iter().chain(reads.map_while(Result::ok)).collect())
}

fn log_source_after(failures: u32) -> LogSource {
    if failures < FAILURES_BEFORE_FALLBACK { LogSource::AllTokens } else { LogSource::KnownTokens }
}

impl TreasuryRecord {
    fn logs_call(&self, block_hash: &str, source: LogSource) -> RpcCall {
        let mut filter = json!({ "blockHash": block_hash, "topics": [TRANSFER_TOPIC] });
        if source == LogSource::KnownTokens {
            filter["address"] = self.tokens.iter().filter_map(|it| it.address.clone()).collect();
        }
        ("eth_getLogs", json!([filter]))
    }

    fn count_known(&self, observed: &[ObservedTransfer]) -> usize {
        observed.iter().filter(|seen| self.token_at(&seen.token).is_some()).count()
    }

    fn detect_all(&self, tx: &mut Tx, observed: Vec<ObservedTransfer>) -> Outcome<()> {
        tx.each(observed, |tx, transfer| transfer.on_scanned(tx, self)).map(drop)
    }
}

impl ScanRecord {
    pub(super) fn logs_call(&self, treasury: &TreasuryRecord, header: &BlockHeader) -> RpcCall {
        treasury.logs_call(&header.hash, log_source_after(self.log_failures))
    }

    /// Whether an empty list of logs for this block must be verified before it is accepted.
    fn must_verify_empty(&self, header: &BlockHeader) -> bool {
        let may_have_transfers = match header.bloom {
            Bloom::WithTransfer => true,
            Bloom::WithoutTransfer => false,
            Bloom::Zero => header.has_transactions && !self.chain_has_blooms,
            Bloom::Absent => header.has_transactions,
        };
        may_have_transfers && self.receipt_failures < FAILURES_BEFORE_FALLBACK
    }

    /// Moves the scan past these blocks.
    fn advance(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        blocks: Vec<(&BlockHeader, BlockLogs)>,
    ) -> Outcome<()> {
        let source = log_source_after(self.log_failures);
        self.position += blocks.len() as i64;
        if !blocks.is_empty() {
            (self.log_failures, self.receipt_failures) = (0, 0);
        }
        tx.each(blocks, |tx, (header, BlockLogs { observed, .. })| {
            DepositRecord::orphan_replaced(tx, &self.network, header)?;
            // The `?` is delayed so that the block and its deposits load in one query.
            let stored = self.store_block(tx, header, source, treasury.count_known(&observed));
            treasury.detect_all(tx, observed).and(stored)
        })
        .map(drop)
    }

    pub(super) fn on_logs(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        headers: &[BlockHeader],
        answers: &Answers,
    ) -> ReadResult {
        let mut blocks = take_until_error(headers.iter().enumerate().map(|(index, header)| {
            Ok((header, BlockLogs::read(answers.result(index)?, header.height, &header.hash)?))
        }))?;
        let unverified = blocks
            .iter()
            .position(|(header, logs)| logs.count == 0 && self.must_verify_empty(header));
        blocks.truncate(unverified.unwrap_or(blocks.len()));

        self.adapt_stride(blocks.iter().map(|(_, logs)| logs.count).sum());
        self.advance(tx, treasury, blocks)?;
        let Some(index) = unverified else { return self.next_stage(tx, treasury) };
        (self.stage, self.stride) =
            (ScanStage::VerifyEmpty(headers[index].clone()), index as i64 + 1);
        Ok(NextRead::Now)
    }

    /// The answers are the block's logs, read again, and the block with its list of transactions.
    pub(super) fn on_verify_empty(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        header: BlockHeader,
        answers: &Answers,
    ) -> ReadResult {
        let logs = BlockLogs::read(answers.result(0)?, header.height, &header.hash)?;
        if logs.count > 0 || !header.has_transactions {
            self.advance(tx, treasury, vec![(&header, logs)])?;
            return self.next_stage(tx, treasury);
        }
        let block = answers.result(1)?;
        let transactions = list(&block["transactions"], "transactions")?;
        if !hex_eq(&block["hash"], &header.hash) || transactions.is_empty() {
            return Err("the node gave another block than was asked for".to_owned().into());
        }
        let hashes = transactions.iter().map(|it| read_hash(it.get("hash").unwrap_or(it)));
        let unread = hashes.collect::<Parsed<_>>()?;
        self.stage = ScanStage::Receipts(ReceiptScan { header, unread, transfers: 0 });
        Ok(NextRead::Now)
    }

    pub(super) fn on_receipts(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        mut scan: ReceiptScan,
        answers: &Answers,
    ) -> ReadResult {
        let BlockHeader { height, hash, .. } = &scan.header;
        // Only an error can mean that a receipt is too large, so only errors count towards the
        // fallback. If the node merely lacks the receipt, the scan keeps waiting.
        if answers.result(0).is_ok() {
            self.receipt_failures = 0;
        }
        let asked = scan.unread.iter().take(MAX_RECEIPTS_PER_READ).enumerate();
        let receipts = take_until_error(asked.map(|(index, transaction)| {
            let receipt = answers.result(index)?;
            if !hex_eq(&receipt["transactionHash"], transaction)
                || !hex_eq(&receipt["blockHash"], hash)
            {
                return Err(format!("the node lacks the logs and receipts of block {height}"));
            }
            ObservedTransfer::from_logs(list(&receipt["logs"], "logs")?, *height, hash)
        }))?;

        scan.unread.drain(..receipts.len());
        let observed = receipts.concat();
        scan.transfers += treasury.count_known(&observed);
        treasury.detect_all(tx, observed)?;
        if !scan.unread.is_empty() {
            self.stage = ScanStage::Receipts(scan);
            return Ok(NextRead::Now);
        }
        DepositRecord::orphan_replaced(tx, &self.network, &scan.header)?;
        self.store_block(tx, &scan.header, LogSource::Receipts, scan.transfers)?;
        (self.position, self.log_failures) = (self.position + 1, 0);
        self.next_stage(tx, treasury)
    }

    pub(super) fn reread_call(&self, treasury: &TreasuryRecord, block: &BlockRecord) -> RpcCall {
        let source = match block.source {
            LogSource::KnownTokens => LogSource::KnownTokens,
            LogSource::AllTokens | LogSource::Receipts => log_source_after(self.reread_failures),
        };
        treasury.logs_call(&block.hash, source)
    }

    pub(super) fn on_reread(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        last: i64,
        answers: &Answers,
    ) -> ReadResult {
        let blocks = self.blocks_after_final(tx, last)?;
        let reads = take_until_error(blocks.iter().enumerate().map(|(index, block)| {
            let mut logs = BlockLogs::read(answers.result(index)?, block.height, &block.hash)?;
            // A partial list would give a transaction's later transfers the ids of its earlier
            // ones.
            if treasury.count_known(&logs.observed) < block.transfers {
                if block.source != LogSource::Receipts {
                    return Err(format!("the node left out logs of block {}", block.height));
                }
                logs.observed.clear();
            }
            Ok(logs)
        }))?;

        self.reread_failures = 0;
        self.adapt_stride(reads.iter().map(|logs| logs.count).sum());
        let last = self.final_block + reads.len() as i64;
        treasury.detect_all(tx, reads.into_iter().flat_map(|logs| logs.observed).collect())?;
        self.finalize(tx, treasury, last)?;
        self.next_stage(tx, treasury)
    }
}
