//! Deciding when a scanned block is final, by the `finalized` tag or by a count of confirmations.

use serde_json::Value;

use super::block::BlockHeader;
use super::{ScanRecord, ScanStage};
use crate::intents::RpcCall;
use crate::intents::json::read_hash;
use crate::intents::json::{Parsed, RpcResult, message, number, result};
use crate::intents::{ChainNetworkId, DepositStatus, NetworkRecord, NodeJson, network_scope};
use crate::kernel::{Outcome, Tx};
use crate::treasury::deposit::{DepositRecord, deposit_listing};
use crate::treasury::reads::Answers;
use crate::treasury::setup::TreasuryRecord;
use crate::wire::{invalid, reply, request, string_enum};

/// One step finalizes blocks only up to the one in which this many deposits are reached, so that
/// its commit stays small enough to store.
const TARGET_DEPOSITS_PER_COMMIT: usize = 500;

pub(super) fn head_calls(network: &NetworkRecord) -> Vec<RpcCall> {
    let finalized =
        network.settings.confirmations.is_none().then(|| BlockHeader::call_by_tag("finalized"));
    [BlockHeader::call_by_tag("latest")].into_iter().chain(finalized).collect()
}

/// Whether the node says that it has no `finalized` tag. A node that is still syncing says so too.
fn lacks_tag(answer: RpcResult) -> bool {
    let says = |error: &Value| {
        let message = message(error).to_ascii_lowercase();
        let words = ["finalized block not found", "invalid block tag", "without 0x prefix"];
        matches!(error["code"].as_i64(), Some(-39001 | -32602))
            || words.iter().any(|words| message.contains(*words))
    };
    answer.map_or_else(says, Value::is_null)
}

/// The finalized header in the answer at `index`, or `None` if the network counts confirmations.
pub(super) fn finalized_header(
    network: &NetworkRecord,
    answers: &Answers,
    index: usize,
) -> Parsed<Option<BlockHeader>> {
    if network.settings.confirmations.is_some() {
        return Ok(None);
    }
    if lacks_tag(answers.answer(index)?) {
        let problem = "the node gave no finalized block: if the chain has no such tag, \
                       give the network's confirmations with configure_network";
        return Err(problem.into());
    }
    BlockHeader::read(answers.result(index)?).map(Some)
}

/// How many confirmations a block needs, its own included.
pub(super) fn depth(
    network: &NetworkRecord,
    head: &BlockHeader,
    finalized: Option<&BlockHeader>,
) -> i64 {
    let gap = finalized.map_or(0, |finalized| (head.height - finalized.height).max(0));
    network.settings.confirmations.unwrap_or(gap + 1)
}

impl ScanRecord {
    /// Sets the finalized header to work towards. An earlier target that has not been reached is
    /// kept, or the scan could chase newer ones for ever.
    pub(super) fn set_target(&mut self, finalized: Option<BlockHeader>) {
        let earlier =
            |old: &BlockHeader| finalized.as_ref().is_some_and(|new| old.height < new.height);
        self.target = self.target.take().filter(earlier).or(finalized);
    }

    /// The target's height, if the scan has a different block there. Otherwise it clears a target
    /// that has been reached.
    pub(super) fn target_conflict(&mut self, tx: &mut Tx) -> Outcome<Option<i64>> {
        if let Some(target) = &self.target
            && self.contradicts(tx, target.height, &target.hash)?
        {
            return Ok(Some(target.height));
        }
        self.target.take_if(|target| target.height <= self.final_block);
        Ok(None)
    }

    /// The last scanned block that the chain has finalized. Call [`Self::target_conflict`] first.
    fn final_on_chain(&self, tx: &mut Tx) -> Outcome<i64> {
        let target = self.target.as_ref().map(|target| target.height);
        Ok(match NetworkRecord::load(tx, &self.network)?.settings.confirmations {
            Some(depth) => self.position + 1 - depth,
            None => target.filter(|height| *height <= self.position).unwrap_or(self.final_block),
        })
    }

    /// Moves to `Reread` if any blocks need only their second read to become final, and says
    /// whether it did.
    pub(super) fn begin_reread(&mut self, tx: &mut Tx) -> Outcome<bool> {
        let last = self.final_on_chain(tx)?.min(self.final_block + self.stride);
        if last > self.final_block {
            self.stage = ScanStage::Reread { last };
        }
        Ok(last > self.final_block)
    }

    /// Makes the blocks up to `last` final after their second read, and settles their deposits.
    pub(super) fn finalize(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        last: i64,
    ) -> Outcome<()> {
        // The network's depth may have been raised since the read went out.
        let reached = last.min(self.final_on_chain(tx)?);
        let detected = deposit_listing(&self.network, DepositStatus::Detected);
        let last = tx
            .listed_in(&network_scope(&self.network), &detected, None, TARGET_DEPOSITS_PER_COMMIT)?
            .into_iter()
            .nth(TARGET_DEPOSITS_PER_COMMIT - 1);
        let last = last.map(|(_, id)| tx.get::<DepositRecord>(&id)).transpose()?;
        let reached = last.map_or(reached, |last| reached.min(last.transfer.block));
        self.final_block = self.final_block.max(reached);
        DepositRecord::settle_final(tx, treasury, self)
    }
}

string_enum! {
    /// Whether a transaction is in a block, and whether that block is final.
    pub enum ChainConfirmationStatus {
        /// It has no receipt, or one from a block that is not on the scanned chain.
        Unknown,
        /// It is in a block that is not known to be final, or that is from before the scan's start.
        Included,
        /// It is in a final block.
        Final,
    }
}

reply! {
    /// A transaction's confirmation status, according to the blocks that the scan has seen.
    pub struct ChainConfirmation {
        /// Whether it is in a block, and whether that block is final.
        pub status: ChainConfirmationStatus,
        /// Whether its receipt has status 1.
        pub succeeded: Option<bool>,
        /// Its block.
        pub block: Option<i64>,
        /// How many confirmations it has, counting its own block.
        pub confirmations: i64,
        /// How many it needs. With a `finalized` tag this is an estimate.
        pub depth: Option<i64>,
    }
}

request! {
    /// Checks the receipt of any transaction against a treasury's scan. It stores nothing.
    pub struct GetChainConfirmation {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// What `eth_getTransactionReceipt` gave, unless that was null.
        receipt: NodeJson,
    }
}

/// The height and hash of a receipt's block, if it is in one.
pub(in crate::treasury) fn block_of(receipt: &Value) -> Parsed<Option<(i64, String)>> {
    if receipt["blockHash"].is_null() {
        return Ok(None);
    }
    Ok(Some((number(&receipt["blockNumber"], "block number")?, read_hash(&receipt["blockHash"])?)))
}

pub(crate) fn confirmation(
    tx: &mut Tx,
    input: &GetChainConfirmation,
) -> Outcome<ChainConfirmation> {
    let given = input.receipt.clone().unwrap_or_default();
    let read =
        result(given.without_envelope()).and_then(|receipt| Ok((receipt, block_of(receipt)?)));
    let (receipt, block) =
        read.map_err(|why| invalid("receipt", format_args!("is no receipt: {why:.300}")))?;
    TreasuryRecord::load(tx, &input.network)?;
    let scan = ScanRecord::load(tx, &input.network)?;
    let depth = scan.start.map(|_| scan.depth);
    match block {
        Some((block, hash)) if !scan.contradicts(tx, block, &hash)? => {
            // A block from before the scan's start may be on a fork, for all that the scan knows.
            let is_final = block <= scan.final_block && scan.hash_at(tx, block)?.is_some();
            Ok(ChainConfirmation {
                status: if is_final {
                    ChainConfirmationStatus::Final
                } else {
                    ChainConfirmationStatus::Included
                },
                succeeded: number(&receipt["status"], "status").ok().map(|status| status == 1),
                block: Some(block),
                confirmations: scan.confirmations(block),
                depth,
            })
        }
        _ => {
            let status = ChainConfirmationStatus::Unknown;
            Ok(ChainConfirmation { status, succeeded: None, block: None, confirmations: 0, depth })
        }
    }
}
