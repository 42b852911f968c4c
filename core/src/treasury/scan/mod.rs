//! The scan, which follows the chain block by block and looks at every token transfer.
//!
//! Each call may reach a different node, which may lag or be on a fork. So logs are requested by
//! block hash, and a block is accepted only if its parent is the last block scanned. No block is
//! final until a final header has the hash that the scan stored. After a reorg, the scan rewinds to
//! its final block.

mod backfill;
mod block;
mod finality;
mod heights;
mod logs;
mod startup;

pub(super) use backfill::BackfillRecord;
use block::Bloom;
pub(super) use block::{BlockHeader, BlockRecord, block_id};
pub(super) use finality::block_of;
pub(crate) use finality::confirmation;
pub use finality::{ChainConfirmation, ChainConfirmationStatus, GetChainConfirmation};
use logs::LogFallback;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Time;
use crate::intents::RpcCall;
use crate::intents::{ChainEvent, ChainNetworkId, NetworkRecord, TreasuryStatus, network_scope};
use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Scope, Tx};
use crate::treasury::audit;
use crate::treasury::reads::{
    Answers, ChainReadScope, ChainReader, NextRead, ReadPoll, ReadResult, startup_listing,
};
use crate::treasury::setup::TreasuryRecord;

const MAX_BLOCKS_PER_READ: i64 = 64;
/// About 2 MiB of JSON. After a read with this many logs, the scan takes fewer blocks at a time.
const TARGET_LOGS_PER_READ: usize = 3000;
/// After a rate limit, this many reads are each followed by a wait.
const PACED_READS: u32 = 8;
/// The treasury pauses once its final block has been contradicted this many times in a row. A
/// single node on a dead fork must not pause it.
const MAX_FINALITY_CONFLICTS: u32 = 3;

/// What the scan reads next. `Check` and `Measure` run at startup. After that it cycles through
/// `Head`, `Headers`, `Logs` and `Reread`, and skips those that have nothing to do.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum ScanStage {
    /// Checks the chain id and the factory, and finds how many confirmations make a block final.
    Check,
    /// Reads an older header to measure the block time, and the header at `anchor`, after which the
    /// scan continues.
    Measure { head: BlockHeader, anchor: i64 },
    /// Reads the latest header, and the finalized one unless the network counts confirmations.
    Head,
    /// Reads the headers that follow the last scanned block.
    Headers,
    /// Reads the `Transfer` logs of these blocks.
    Logs(Vec<BlockHeader>),
    /// Reads the logs of the blocks up to `last` a second time. Those blocks then become final.
    Reread { last: i64 },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScanRecord {
    id: Uuid,
    pub(super) network: ChainNetworkId,
    stage: ScanStage,
    pub(super) poll: ReadPoll,
    /// The block after which a caller asked the scan to continue. Startup clears it.
    pub(super) anchor: Option<i64>,
    /// The block before the first one that was ever scanned. It is `None` until the first startup
    /// ends.
    pub(super) start: Option<i64>,
    /// The newest block that a node has shown.
    pub(super) head: i64,
    /// The last block that was scanned.
    pub(super) position: i64,
    /// The last block that was scanned and is final.
    pub(super) final_block: i64,
    /// A header that the chain has finalized, and that `final_block` has not reached yet.
    pub(super) target: Option<BlockHeader>,
    /// How many confirmations a block needs, its own included.
    pub(super) depth: i64,
    pub(super) block_time_ms: Option<i64>,
    /// The batch size: how many blocks one read covers.
    pub(super) stride: i64,
    /// How many more reads are paced, since the node limited the rate of calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    paced_reads: Option<u32>,
    /// How many times in a row a node has contradicted a final block.
    strikes: u32,
    pub(super) log_failures: u32,
    #[serde(default)]
    pub(super) reread_failures: u32,
    /// Set since asking for every token's logs last failed, and asking for the known ones' worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    fallback: Option<LogFallback>,
    /// Whether any header had a bloom that was not zero.
    #[serde(default)]
    pub(super) chain_has_blooms: bool,
}

impl Record for ScanRecord {
    const KIND: &'static str = "chain_scan";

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
        let read = self.poll.listing(&self.network, ChainReadScope::Watch, self.id);
        let startup = self.poll.due.map(|due| startup_listing(&self.network) + &due.sortable());
        Indexed { deadline: None, listings: read.into_iter().chain(startup).collect() }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::scan(tx, self, findings)
    }
}

fn scan_id(tx: &Tx, network: &str) -> Uuid {
    tx.id_for(&format!("\0scan {network}"))
}

impl ScanRecord {
    pub(super) fn new(tx: &Tx, network: &ChainNetworkId, anchor: Option<i64>) -> Self {
        Self {
            id: scan_id(tx, network),
            network: network.clone(),
            stage: ScanStage::Check,
            poll: ReadPoll::due_at(tx.now()),
            anchor,
            start: None,
            head: 0,
            position: 0,
            final_block: 0,
            target: None,
            depth: 1,
            block_time_ms: None,
            stride: 4,
            paced_reads: None,
            strikes: 0,
            log_failures: 0,
            reread_failures: 0,
            fallback: None,
            chain_has_blooms: false,
        }
    }

    pub(super) fn load(tx: &mut Tx, network: &str) -> Outcome<Self> {
        tx.get(&RecordId::keyed(scan_id(tx, network)))
    }

    pub(super) fn restart(&mut self, now: Time, anchor: Option<i64>) {
        (self.stage, self.anchor) = (ScanStage::Check, anchor.or(self.anchor));
        (self.target, self.strikes, self.fallback) = (None, 0, None);
        self.poll.reset(Some(now));
    }

    /// Handles a node whose block at `height` differs from the scanned one. Above the final block
    /// that is a reorg, and the scan rewinds. Otherwise it counts towards pausing the treasury.
    pub(super) fn on_conflict(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        height: i64,
    ) -> ReadResult {
        (self.stage, self.target) = (ScanStage::Head, None);
        if height > self.final_block {
            self.position = self.final_block;
            return Ok(NextRead::After(0));
        }
        self.strikes += 1;
        if self.strikes >= MAX_FINALITY_CONFLICTS {
            let reason = format!("a reorg went past finality: block {height} has been replaced");
            treasury.clone().pause(tx, &reason)?;
        }
        Ok(NextRead::Backoff)
    }

    fn next_heights(&self) -> std::ops::RangeInclusive<i64> {
        self.position + 1..=self.head.min(self.position + self.stride)
    }

    fn on_head(&mut self, tx: &mut Tx, treasury: &TreasuryRecord, answers: &Answers) -> ReadResult {
        let network = NetworkRecord::load(tx, &self.network)?;
        let head = BlockHeader::read(answers.result(0)?)?;
        let finalized = finality::finalized_header(&network, answers, 1)?;
        self.depth = finality::depth(&network, &head, finalized.as_ref());
        self.set_target(finalized);
        self.head = head.height.max(self.position);

        // A head below the scan's position comes from a lagging node, so its hash is not compared.
        if head.height == self.position && self.contradicts(tx, head.height, &head.hash)? {
            return self.on_conflict(tx, treasury, head.height);
        }
        if let Some(height) = self.target_conflict(tx)? {
            return self.on_conflict(tx, treasury, height);
        }
        // New blocks normally come first, since they reveal a reorg. But a block that cannot be
        // read must not keep earlier blocks from becoming final.
        if self.log_failures > 0 && self.reread_failures == 0 && self.begin_reread(tx)? {
            return Ok(NextRead::Now);
        }
        match head.height - self.position {
            ..0 => {}
            0 => self.strikes = 0,
            1 => return self.extend(tx, treasury, vec![head]),
            2.. => {
                self.stage = ScanStage::Headers;
                return Ok(NextRead::Now);
            }
        }
        self.next_stage(tx, treasury)
    }

    /// Picks the next stage: finalize blocks if it can, else scan new ones, else wait for a new
    /// head.
    pub(super) fn next_stage(&mut self, tx: &mut Tx, treasury: &TreasuryRecord) -> ReadResult {
        if let Some(height) = self.target_conflict(tx)? {
            return self.on_conflict(tx, treasury, height);
        }
        if self.begin_reread(tx)? {
            return Ok(NextRead::Now);
        }
        if self.position < self.head {
            self.stage = ScanStage::Headers;
            return Ok(NextRead::Now);
        }
        self.stage = ScanStage::Head;
        Ok(NextRead::After(self.block_time_ms.unwrap_or_default() / 2))
    }

    /// Doubles or halves the batch size, according to how many logs the last read had. Under a
    /// rate limit it becomes the number of calls that were answered, and then grows slowly.
    pub(super) fn adapt_stride(&mut self, answers: &Answers, logs: usize) {
        let stride = match logs {
            _ if answers.is_rate_limited() => answers.count_results() as i64,
            ..TARGET_LOGS_PER_READ if self.paced_reads.is_some() => self.stride * 9 / 8 + 1,
            ..TARGET_LOGS_PER_READ => self.stride * 2,
            _ => self.stride / 2,
        };
        self.stride = stride.clamp(1, MAX_BLOCKS_PER_READ);
    }

    /// Accepts the leading headers that chain onto the last scanned block, and goes on to their
    /// logs.
    fn extend(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        mut headers: Vec<BlockHeader>,
    ) -> ReadResult {
        let mut last = self.hash_at(tx, self.position)?.unwrap_or_default();
        let follows = |header: &&BlockHeader| {
            std::mem::replace(&mut last, header.hash.clone()) == header.parent
        };
        headers.truncate(headers.iter().take_while(follows).count());
        if headers.is_empty() {
            return self.on_conflict(tx, treasury, self.position);
        }
        for header in &mut headers {
            let mut contracts = treasury.tokens.iter().filter_map(|token| token.address.as_ref());
            header.lacks_known_tokens = contracts.all(|contract| header.rules_out(contract));
        }
        self.chain_has_blooms |=
            headers.iter().any(|header| !matches!(header.bloom, Bloom::Absent | Bloom::Zero));
        (self.stage, self.strikes) = (ScanStage::Logs(headers), 0);
        Ok(NextRead::Now)
    }

    fn on_headers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        let read = |(index, height)| BlockHeader::read_at(answers.result(index)?, height);
        read((0, self.position + 1))?;
        let headers = self.next_heights().enumerate().map_while(|asked| read(asked).ok()).collect();
        self.extend(tx, treasury, headers)
    }
}

impl ChainReader for ScanRecord {
    fn network(&self) -> &ChainNetworkId {
        &self.network
    }

    fn poll(&mut self) -> &mut ReadPoll {
        &mut self.poll
    }

    fn calls(&self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Vec<RpcCall>> {
        let logs = |header: &BlockHeader| self.logs_call(treasury, header);
        Ok(match &self.stage {
            ScanStage::Check => startup::check_calls(treasury),
            ScanStage::Measure { head, anchor } => startup::measure_calls(head, *anchor),
            ScanStage::Head => finality::head_calls(&NetworkRecord::load(tx, &self.network)?),
            ScanStage::Headers => self.next_heights().map(BlockHeader::call_by_height).collect(),
            ScanStage::Logs(headers) => {
                headers.iter().take(self.stride as usize).map(logs).collect()
            }
            ScanStage::Reread { last } => {
                let blocks = self.blocks_after_final(tx, *last)?;
                blocks.iter().map(|block| self.reread_call(treasury, block)).collect()
            }
        })
    }

    fn on_answers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        let next = match self.stage.clone() {
            ScanStage::Check => self.on_check(tx, treasury, answers),
            ScanStage::Measure { head, anchor } => {
                self.on_measure(tx, treasury, (&head, anchor), answers)
            }
            ScanStage::Head => self.on_head(tx, treasury, answers),
            ScanStage::Headers => self.on_headers(tx, treasury, answers),
            ScanStage::Logs(headers) => self.on_logs(tx, treasury, &headers, answers),
            ScanStage::Reread { last } => self.on_reread(tx, treasury, last, answers),
        }?;
        self.paced_reads = match answers.is_rate_limited() {
            true => Some(PACED_READS),
            false => self.paced_reads.and_then(|reads| reads.checked_sub(1)),
        };
        Ok(match next {
            NextRead::Now if self.paced_reads.is_some() => NextRead::After(0),
            next => next,
        })
    }

    fn on_failure(&mut self, tx: &mut Tx, _: &str) -> Outcome<NextRead> {
        if matches!(self.stage, ScanStage::Check) && self.poll.problem.is_none() {
            tx.emit(ChainEvent::TreasuryWarning, &self.network);
        }
        let count = |failures: &mut u32| *failures = failures.saturating_add(1);
        match self.stage {
            ScanStage::Logs(_) => count(&mut self.log_failures),
            ScanStage::Reread { .. } => count(&mut self.reread_failures),
            ScanStage::Check | ScanStage::Measure { .. } | ScanStage::Head | ScanStage::Headers => {
            }
        }
        (self.stage, self.stride) = match self.stage {
            ScanStage::Check | ScanStage::Measure { .. } => (ScanStage::Check, self.stride),
            ScanStage::Head => (ScanStage::Head, self.stride),
            ScanStage::Headers | ScanStage::Logs(_) | ScanStage::Reread { .. } => {
                (ScanStage::Head, (self.stride / 4).max(1))
            }
        };
        Ok(NextRead::Backoff)
    }

    fn on_rate_limit(&mut self, tx: &mut Tx, detail: &str, _: usize) -> Outcome<NextRead> {
        let stride = (self.stride / 2).max(1);
        match &mut self.stage {
            ScanStage::Check | ScanStage::Measure { .. } | ScanStage::Head => {
                return self.on_failure(tx, detail);
            }
            ScanStage::Reread { last } => *last = (*last).min(self.final_block + stride),
            ScanStage::Headers | ScanStage::Logs(_) => {}
        }
        (self.stride, self.paced_reads) = (stride, Some(PACED_READS));
        Ok(NextRead::Backoff)
    }

    fn runs_while(&self, status: TreasuryStatus) -> bool {
        status != TreasuryStatus::Paused
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        tx.put(self.clone());
        Ok(())
    }
}
