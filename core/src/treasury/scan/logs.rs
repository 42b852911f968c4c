//! Reading a block's transfers from nodes that may leave some out.
//!
//! Some nodes answer `eth_getLogs` with an empty list for a block that they do not have. It proves
//! nothing that another call found the block, since that call may have reached another node. So an
//! empty list is accepted only if the header agrees with it. Otherwise the block is left to the
//! backfill as unverified. A partial list looks like a complete one, so every block is read a second
//! time before it becomes final.

use serde_json::{Value, json};

use super::block::{BlockHeader, BlockRecord, Bloom, LogSource};
use super::{BackfillRecord, ScanRecord};
use crate::intents::RpcCall;
use crate::intents::TRANSFER_TOPIC;
use crate::intents::json::{Parsed, hex_eq, list};
use crate::kernel::{Outcome, Tx};
use crate::treasury::deposit::{DepositRecord, ObservedTransfer};
use crate::treasury::reads::{Answers, ReadResult};
use crate::treasury::setup::TreasuryRecord;

/// Anyone can fill a block with more logs than an answer can hold. After this many failed reads of
/// logs, the scan asks only for the known tokens' logs.
const FAILURES_BEFORE_FALLBACK: u32 = 6;

/// One answer to `eth_getLogs`.
pub(super) struct BlockLogs {
    /// How many logs it has, of any kind.
    pub(super) count: usize,
    pub(super) observed: Vec<ObservedTransfer>,
}

impl BlockLogs {
    pub(super) fn read(logs: &Value, height: i64, hash: &str) -> Parsed<Self> {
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
    pub(super) fn logs_call(&self, block_hash: &str, source: LogSource) -> RpcCall {
        let mut filter = json!({ "blockHash": block_hash, "topics": [TRANSFER_TOPIC] });
        if source == LogSource::KnownTokens {
            filter["address"] = self.tokens.iter().filter_map(|it| it.address.clone()).collect();
        }
        ("eth_getLogs", json!([filter]))
    }

    pub(super) fn count_known(&self, observed: &[ObservedTransfer]) -> usize {
        observed.iter().filter(|seen| self.token_at(&seen.token).is_some()).count()
    }

    pub(super) fn detect_all(&self, tx: &mut Tx, observed: Vec<ObservedTransfer>) -> Outcome<()> {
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
            Bloom::WithTransfer | Bloom::Absent => true,
            Bloom::WithoutTransfer => false,
            Bloom::Zero => !self.chain_has_blooms,
        };
        may_have_transfers && header.has_transactions
    }

    pub(super) fn on_logs(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        headers: &[BlockHeader],
        answers: &Answers,
    ) -> ReadResult {
        let blocks = take_until_error(headers.iter().enumerate().map(|(index, header)| {
            Ok((header, BlockLogs::read(answers.result(index)?, header.height, &header.hash)?))
        }))?;
        let source = log_source_after(self.log_failures);
        self.adapt_stride(blocks.iter().map(|(_, logs)| logs.count).sum());
        (self.position, self.log_failures) = (self.position + blocks.len() as i64, 0);

        let unverified = tx.each(blocks, |tx, (header, BlockLogs { count, observed })| {
            DepositRecord::orphan_replaced(tx, &self.network, header)?;
            let unverified = count == 0 && self.must_verify_empty(header);
            let transfers = treasury.count_known(&observed);
            // The `?` is delayed so that the block and its deposits load in one query.
            let stored = self.store_block(tx, header, source, transfers, unverified);
            treasury.detect_all(tx, observed).and(stored)?;
            Ok(unverified.then_some(header.height))
        })?;
        let unverified = Vec::from_iter(unverified.into_iter().flatten());
        BackfillRecord::enqueue(tx, &self.network, &unverified)?;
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
