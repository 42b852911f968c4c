//! Reading a block's transfers from nodes that may leave some out.
//!
//! Some nodes answer `eth_getLogs` with an empty list for a block that they do not have. It proves
//! nothing that another call found the block, since that call may have reached another node. So an
//! empty list is accepted only if the header agrees with it. Otherwise the block is left to the
//! backfill as unverified. A partial list looks like a complete one, so a block becomes final only once
//! two answers have shown the same transfers, and none has shown more.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::block::{BlockHeader, BlockRecord, Bloom, LogSource};
use super::{BackfillRecord, ScanRecord, ScanStage};
use crate::intents::RpcCall;
use crate::intents::json::{Parsed, hex_eq, list};
use crate::intents::{TRANSFER_TOPIC, keccak};
use crate::kernel::{Outcome, Tx};
use crate::treasury::deposit::{DepositRecord, ObservedTransfer};
use crate::treasury::reads::{Answers, NextRead, ReadResult};
use crate::treasury::setup::TreasuryRecord;

/// Anyone can fill a block with more logs than an answer can hold, and some providers require an
/// address. After this many failed reads of logs, the scan asks only for the known tokens' logs.
const FAILURES_BEFORE_FALLBACK: u32 = 6;
/// It then tries for every token's again, after ever more blocks, up to this many.
const MAX_FALLBACK_BLOCKS: i64 = 4096;

/// The scan asks only for the known tokens' logs up to the block `until`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct LogFallback {
    until: i64,
    /// How many blocks the next fallback will last, if asking for every token fails again.
    next_blocks: i64,
}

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

    /// A digest of what the known tokens' transfers moved, in any order, if there are any.
    pub(super) fn digest_known(&self, observed: &[ObservedTransfer]) -> Option<String> {
        let known = observed.iter().filter(|seen| self.token_at(&seen.token).is_some());
        let mut lines = Vec::from_iter(known.map(|seen| {
            let ObservedTransfer { token, source, address, units, .. } = seen;
            format!("{token}{source}{address}{units};")
        }));
        lines.sort();
        (!lines.is_empty()).then(|| hex::encode(&keccak(lines.concat())[..8]))
    }

    pub(super) fn detect_all(&self, tx: &mut Tx, observed: Vec<ObservedTransfer>) -> Outcome<()> {
        let observed = ObservedTransfer::align(tx, self, observed)?;
        tx.each(observed, |tx, transfer| transfer.on_scanned(tx, self)).map(drop)
    }
}

impl ScanRecord {
    fn log_source_after(&self, failures: u32) -> LogSource {
        let falls_back = match self.fallback {
            Some(fallback) => failures > 0 || self.position < fallback.until,
            None => failures >= FAILURES_BEFORE_FALLBACK,
        };
        if falls_back { LogSource::KnownTokens } else { LogSource::AllTokens }
    }

    /// Notes that logs came from `source`, up to the block `last`.
    fn update_fallback(&mut self, source: LogSource, last: i64) {
        self.fallback = match self.fallback {
            _ if source == LogSource::AllTokens => None,
            Some(running) if self.position < running.until => Some(running),
            ended => {
                let blocks = ended.map_or(0, |ended| ended.next_blocks);
                let next_blocks = (8 * blocks).clamp(8, MAX_FALLBACK_BLOCKS);
                Some(LogFallback { until: last + blocks, next_blocks })
            }
        };
    }

    pub(super) fn logs_call(&self, treasury: &TreasuryRecord, header: &BlockHeader) -> RpcCall {
        treasury.logs_call(&header.hash, self.log_source_after(self.log_failures))
    }

    /// Whether an empty list of logs for this block must be verified before it is accepted.
    fn must_verify_empty(&self, header: &BlockHeader, source: LogSource) -> bool {
        let may_have_transfers = match header.bloom {
            _ if source == LogSource::KnownTokens && header.lacks_known_tokens => false,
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
        let asked = headers.iter().take(self.stride as usize);
        let blocks = take_until_error(asked.clone().enumerate().map(|(index, header)| {
            Ok((header, BlockLogs::read(answers.result(index)?, header.height, &header.hash)?))
        }))?;
        let source = self.log_source_after(self.log_failures);
        // Only a rate limit or a smaller batch leaves headers that are still worth asking about.
        let keeps_rest = blocks.len() == asked.len() || answers.is_rate_limited_at(blocks.len());
        let rest = Some(&headers[blocks.len()..]).filter(|rest| keeps_rest && !rest.is_empty());
        self.adapt_stride(answers, blocks.iter().map(|(_, logs)| logs.count).sum());
        self.update_fallback(source, self.position + blocks.len() as i64);
        (self.position, self.log_failures) = (self.position + blocks.len() as i64, 0);

        let unverified = tx.each(blocks, |tx, (header, BlockLogs { count, observed })| {
            DepositRecord::orphan_replaced(tx, &self.network, header)?;
            let unverified = count == 0 && self.must_verify_empty(header, source);
            let transfers = (treasury.count_known(&observed), treasury.digest_known(&observed));
            // The `?` is delayed so that the block and its deposits load in one query.
            let stored = self.store_block(tx, header, source, transfers, unverified);
            treasury.detect_all(tx, observed).and(stored)?;
            Ok(unverified.then_some(header.height))
        })?;
        let unverified = Vec::from_iter(unverified.into_iter().flatten());
        BackfillRecord::enqueue(tx, &self.network, &unverified)?;
        if let Some(rest) = rest {
            self.stage = ScanStage::Logs(rest.into());
            return Ok(NextRead::Now);
        }
        self.next_stage(tx, treasury)
    }

    pub(super) fn reread_call(&self, treasury: &TreasuryRecord, block: &BlockRecord) -> RpcCall {
        let source = match block.source {
            LogSource::KnownTokens => LogSource::KnownTokens,
            LogSource::AllTokens | LogSource::Receipts => {
                self.log_source_after(self.reread_failures)
            }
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
        self.adapt_stride(answers, reads.iter().map(|logs| logs.count).sum());
        let (mut last, mut observed) = (self.final_block + reads.len() as i64, Vec::new());
        for (mut block, logs) in blocks.into_iter().zip(reads) {
            if !block.accepts(treasury, &logs.observed) {
                last = last.min(block.height - 1);
                tx.put(block);
            }
            observed.extend(logs.observed);
        }
        treasury.detect_all(tx, observed)?;
        self.finalize(tx, treasury, last)?;
        self.next_stage(tx, treasury)
    }
}

impl BlockRecord {
    /// Whether an answer, which has no fewer transfers than any before it, settles what the block
    /// holds. If not, this notes what the next answer must have.
    fn accepts(&mut self, treasury: &TreasuryRecord, observed: &[ObservedTransfer]) -> bool {
        let (count, digest) = (treasury.count_known(observed), treasury.digest_known(observed));
        let repeats = count == self.transfers && (self.digest.is_none() || self.digest == digest);
        if repeats || (self.source == LogSource::Receipts && count <= self.transfers) {
            return true;
        }
        // Two answers of one length that differ have each left out a transfer of the other.
        (self.transfers, self.digest) =
            if count > self.transfers { (count, digest) } else { (count + 1, None) };
        false
    }
}
