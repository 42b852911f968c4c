//! The scan's startup: it checks the treasury's settings against the chain, measures the block
//! time, and picks the block to continue from.

use serde_json::json;

use super::block::{BlockHeader, LogSource};
use super::{ScanRecord, ScanStage, finality};
use crate::intents::NetworkRecord;
use crate::intents::RpcCall;
use crate::intents::json::number;
use crate::kernel::Tx;
use crate::treasury::contract::{call_data, decode_word, eth_call};
use crate::treasury::reads::{Answers, NextRead, ReadResult};
use crate::treasury::setup::{TreasuryRecord, ZERO_SALT};

pub(super) fn check_calls(treasury: &TreasuryRecord) -> Vec<RpcCall> {
    let probe = call_data("addressOf(bytes32)", &[ZERO_SALT]);
    vec![
        ("eth_chainId", json!([])),
        BlockHeader::call_by_tag("latest"),
        BlockHeader::call_by_tag("finalized"),
        eth_call(&treasury.factory, probe, "latest".into()),
    ]
}

/// The height of the block whose time is compared with the head's to measure the block time.
fn sample_height(head: &BlockHeader) -> i64 {
    (head.height - if head.height >= 100 { 100 } else { 1 }).max(0)
}

pub(super) fn measure_calls(head: &BlockHeader, anchor: i64) -> Vec<RpcCall> {
    vec![BlockHeader::call_by_height(sample_height(head)), BlockHeader::call_by_height(anchor)]
}

impl ScanRecord {
    pub(super) fn on_check(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        let network = NetworkRecord::load(tx, &self.network)?;
        let chain_id = number(answers.result(0)?, "chain id")?;
        if Some(chain_id) != network.chain_id {
            return Err(format!("the node is on chain {chain_id}").into());
        }
        let head = BlockHeader::read(answers.result(1)?)?;
        let probe =
            format!("{:#042x}", decode_word(answers.result(3)?, "address from the factory")?);
        if probe != treasury.probe {
            let problem = "the factory gives other addresses than the init code hash does";
            return Err(problem.to_owned().into());
        }

        let finalized = finality::finalized_header(&network, answers, 2)?;
        self.depth = finality::depth(&network, &head, finalized.as_ref());

        let last_final =
            finalized.as_ref().map_or((head.height + 1 - self.depth).max(0), |it| it.height);
        let anchor = match self.start {
            Some(_) => self.anchor.map_or(self.final_block, |asked| asked.min(self.final_block)),
            None => self.anchor.map_or(last_final, |asked| asked.min(last_final)),
        };
        self.target = finalized.filter(|finalized| finalized.height == anchor);
        self.stage = ScanStage::Measure { head, anchor };
        Ok(NextRead::Now)
    }

    pub(super) fn on_measure(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        (head, anchor): (&BlockHeader, i64),
        answers: &Answers,
    ) -> ReadResult {
        let older = BlockHeader::read_at(answers.result(0)?, sample_height(head))?;
        let first = BlockHeader::read_at(answers.result(1)?, anchor)?;
        if self.target.take().is_some_and(|finalized| finalized.hash != first.hash) {
            return Err(format!("the nodes disagree on the final block {anchor}").into());
        }
        let millis = (head.seconds - older.seconds).max(0).saturating_mul(1000).min(1 << 52);
        self.block_time_ms = millis.checked_div(head.height - older.height);

        // If the anchor is past the fork, continuing from it would skip the new chain's earlier
        // blocks. So step back, twice as far each time.
        if let Some(start) = self.start.filter(|start| self.anchor.is_some() && *start < anchor)
            && self.contradicts(tx, anchor, &first.hash)?
        {
            let anchor = (anchor - (self.final_block - anchor) - 1).max(start);
            self.stage = ScanStage::Measure { head: head.clone(), anchor };
            return Ok(NextRead::Now);
        }
        // A block that was final is replaced only when an operator asked for a rescan.
        if self.anchor.take().is_some() || self.start.is_none() {
            // The anchor is not scanned again, so it must stay unverified if it is.
            if self.hash_at(tx, anchor)?.as_ref() != Some(&first.hash) {
                self.store_block(tx, &first, LogSource::AllTokens, (0, None), false)?;
            }
            self.start = Some(self.start.map_or(anchor, |start| start.min(anchor)));
        }
        (self.position, self.final_block, self.head) = (anchor, anchor, head.height.max(anchor));
        self.stage = ScanStage::Head;
        treasury.clone().activate(tx)?;
        Ok(NextRead::Now)
    }
}
