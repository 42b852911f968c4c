//! Reconciliation: find the block for a time, read the balances at that block, and compare them
//! with the ledger as of that block.

mod balances;
mod in_flight;
mod report;
mod totals;

use balances::MAX_ADDRESSES_PER_READ;
use in_flight::Receipts;
pub use report::{
    GetTreasuryReport, ReconcileTreasury, TreasuryReport, TreasuryReportLine, TreasuryReportStatus,
};
pub(crate) use report::{reconcile_treasury, treasury_report};
use totals::{LineTotals, WideSum};

use ethnum::I256;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::intents::RpcCall;
use crate::intents::json::number;
use crate::intents::{ChainEvent, ChainNetworkId, TreasuryReportId, TreasuryStatus, network_scope};
use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Scope, Tx, WRONG_ID};
use crate::treasury::contract::block_by_hash;
use crate::treasury::posting::block_cursor;
use crate::treasury::reads::{
    Answers, ChainReadScope, ChainReader, NextRead, ReadPoll, ReadResult,
};
use crate::treasury::scan::{BackfillRecord, BlockHeader, ScanRecord};
use crate::treasury::setup::{CoinPlace, TokenSymbol, TreasuryRecord};
use crate::{Cursor, Key, Time};

const MAX_POSTINGS_PER_STEP: usize = 1000;
const MAX_FAILED_READS: u32 = 8;

/// The steps of a reconciliation, in order.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum ReportStage {
    /// Reads the latest header.
    Latest,
    /// Binary search for the last block at or before the report's time. The report's `block` is the
    /// lower bound, and the block at height `later` is known to be after that time.
    Search { later: i64 },
    /// Reads the balances of these addresses, for the line at index `line`. Once some of a batch
    /// are read, `last` is the address that it ended with.
    Balances { line: usize, addresses: Vec<String>, last: Option<String> },
    /// Reads how many nonces the hot wallet had used as of the block.
    Count,
    /// Reads the receipts of the open intents with those nonces, and takes the ledger's balances.
    #[serde(rename = "flight")]
    InFlight {
        nonces: i64,
        #[serde(default)]
        receipts: Receipts,
    },
    /// Subtracts the postings of later blocks from the ledger's balances, which were taken at the
    /// network's `position`.
    Unwind { line: usize, after: Option<Cursor>, position: i64 },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReportRecord {
    id: TreasuryReportId,
    key: Key,
    network: ChainNetworkId,
    at: Option<Time>,
    status: TreasuryReportStatus,
    stage: ReportStage,
    poll: ReadPoll,
    /// How many reads have failed since one last gave anything new.
    failures: u32,
    /// The most calls in one read, while the node limits their rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<usize>,
    block: Option<BlockHeader>,
    /// The first block known to be after the report's time. It may have come from a node on a fork.
    #[serde(default)]
    later_block: Option<BlockHeader>,
    is_final: bool,
    lines: Vec<LineTotals>,
    detail: Option<String>,
}

impl Record for ReportRecord {
    const KIND: &'static str = "treasury_report";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn scope(&self) -> Option<Scope> {
        Some(network_scope(&self.network))
    }

    fn live(&self) -> bool {
        self.status == TreasuryReportStatus::Running
    }

    fn indexed(&self) -> Indexed {
        let listing = self.poll.listing(&self.network, ChainReadScope::Reconciliation, self.id);
        Indexed { deadline: None, listings: Vec::from_iter(listing) }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        if !tx.key_made(&self.key, self.id)? {
            findings.add(Self::KIND, self.id, WRONG_ID);
        }
        Ok(())
    }
}

impl ReportRecord {
    fn height(&self) -> i64 {
        self.block.as_ref().map_or(-1, |block| block.height)
    }

    fn hash(&self) -> &str {
        self.block.as_ref().map_or("", |block| &block.hash)
    }

    fn line(&mut self, token: &TokenSymbol, place: CoinPlace) -> Option<&mut LineTotals> {
        self.lines.iter_mut().find(|line| line.token.symbol == *token && line.place == place)
    }

    fn give_up(&mut self, tx: &mut Tx, detail: &str) -> NextRead {
        (self.status, self.detail) = (TreasuryReportStatus::Failed, Some(detail.into()));
        tx.emit(ChainEvent::ReportFailed, self.id);
        NextRead::Never
    }

    fn midpoint(&self, later: i64) -> i64 {
        self.height().midpoint(later)
    }

    /// Narrows the search by one header. `later` is the first block known to be too late.
    fn search(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        header: BlockHeader,
        mut later: i64,
    ) -> ReadResult {
        if self.at.is_none_or(|at| header.seconds <= at.millis().div_euclid(1000)) {
            self.block = Some(header);
        } else {
            later = header.height;
            self.later_block = Some(header);
        }
        match later - self.height() {
            2.. => self.stage = ReportStage::Search { later },
            _ if self.block.is_none() => {
                return Ok(self.give_up(tx, "the time is before the first block"));
            }
            _ => {
                self.lines
                    .iter_mut()
                    .for_each(|line| (line.addresses, line.on_chain) = (0, WideSum::default()));
                self.next_balances(tx, treasury, 0, None)?;
            }
        }
        Ok(NextRead::Now)
    }

    fn max_calls(&self) -> usize {
        self.batch.unwrap_or(usize::MAX)
    }

    /// Ends a read whose answers were kept. Since a rate limit was last met, the batch grows back
    /// slowly, with a wait before each.
    fn after_batch(&mut self, advanced: bool, failure: Option<String>) -> ReadResult {
        if advanced {
            self.failures = 0;
        }
        failure.map_or(Ok(()), Err)?;
        let grown = self.batch.map(|calls| calls + calls / 8 + 1);
        self.batch = grown.filter(|calls| *calls < MAX_ADDRESSES_PER_READ);
        Ok(if self.batch.is_some() { NextRead::After(0) } else { NextRead::Now })
    }

    /// Takes the ledger's balances and the amounts in flight in one step, so that both describe the
    /// same state of the book.
    fn compare(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        (nonces, mut receipts): (i64, Receipts),
        answers: &Answers,
    ) -> ReadResult {
        let scan = ScanRecord::load(tx, &self.network)?;
        // A paused scan will never check the later block, and its report must still end.
        let later = self.later_block.as_ref().filter(|_| treasury.status != TreasuryStatus::Paused);
        let backfill = BackfillRecord::find(tx, &self.network)?;
        if scan.position < later.map_or(self.height(), |later| later.height)
            || backfill.is_some_and(|backfill| backfill.delays_report(&scan, self.height()))
        {
            return Ok(match treasury.status {
                TreasuryStatus::Paused => self.give_up(tx, "the scan is paused before the block"),
                TreasuryStatus::Starting | TreasuryStatus::Active => NextRead::Backoff,
            });
        }
        let unread = in_flight::unread(tx, treasury, nonces, &receipts)?;
        let advanced = receipts.keep(&unread, answers);
        if unread.len() > self.max_calls() || answers.is_rate_limited() {
            self.stage = ReportStage::InFlight { nonces, receipts };
            let failure = (0..answers.0.len()).find_map(|index| answers.result(index).err());
            return self.after_batch(advanced, failure);
        }
        // If they do not explain every intent, all are read again.
        self.stage = ReportStage::InFlight { nonces, receipts: Receipts::default() };
        in_flight::add_to_report(self, tx, treasury, nonces, &receipts)?;
        let accounts =
            tx.each(&self.lines, |tx, line| tx.account(&line.token.place(line.place)))?;
        for (line, account) in self.lines.iter_mut().zip(accounts) {
            line.ledger = WideSum(-I256::from(account.balance.minor()));
        }
        self.is_final = self.height() <= scan.final_block;
        let position = tx.position(&network_scope(&self.network))?;
        Ok(self.unwind(tx, 0, None, position)?)
    }

    /// Subtracts the postings of later blocks, one token and one page at a time. `line` is the
    /// index of the token's first line.
    fn unwind(
        &mut self,
        tx: &mut Tx,
        line: usize,
        after: Option<Cursor>,
        position: i64,
    ) -> Outcome<NextRead> {
        let Some(token) = self.lines.get(line).map(|line| line.token.clone()) else {
            self.status = TreasuryReportStatus::Done;
            tx.emit(ChainEvent::ReportDone, self.id);
            return Ok(NextRead::Never);
        };
        let after = after.unwrap_or_else(|| block_cursor(self.height() + 1));
        let mut later = token.postings(tx, Some(&after), MAX_POSTINGS_PER_STEP)?;
        for line in self.lines.iter_mut().skip(line).take(CoinPlace::ALL.len()) {
            let account = token.place(line.place);
            for (_, record) in later.iter().filter(|(_, record)| record.position <= position) {
                let sign = i8::from(record.posting.destination == account)
                    - i8::from(record.posting.source == account);
                line.ledger.0 += I256::from(record.posting.amount.minor()) * I256::from(sign);
            }
        }
        if later.len() < MAX_POSTINGS_PER_STEP {
            return self.unwind(tx, line + CoinPlace::ALL.len(), None, position);
        }
        self.stage =
            ReportStage::Unwind { line, after: later.pop().map(|(cursor, _)| cursor), position };
        Ok(NextRead::Now)
    }

    fn step(&mut self, tx: &mut Tx, treasury: &TreasuryRecord, answers: &Answers) -> ReadResult {
        let compared = matches!(self.stage, ReportStage::Unwind { .. });
        let scan = ScanRecord::load(tx, &self.network)?;
        let forked = tx.each(self.block.iter().chain(&self.later_block), |tx, header| {
            scan.contradicts(tx, header.height, &header.hash)
        })?;
        if !compared && forked.contains(&true) {
            (self.stage, self.block, self.later_block) = (ReportStage::Latest, None, None);
            return Ok(NextRead::Backoff);
        }
        match self.stage.clone() {
            ReportStage::Latest => {
                let head = BlockHeader::read(answers.result(0)?)?;
                let later = head.height + 1;
                let early = self.at.is_some_and(|at| head.seconds <= at.millis().div_euclid(1000));
                if head.height < if early { scan.position } else { scan.final_block } {
                    return Err("the node is behind the scan".to_owned().into());
                }
                self.search(tx, treasury, head, later)
            }
            ReportStage::Search { later } => {
                let header = BlockHeader::read_at(answers.result(0)?, self.midpoint(later))?;
                self.search(tx, treasury, header, later)
            }
            ReportStage::Balances { line, addresses, last } => {
                self.on_balances(tx, treasury, (line, addresses, last), answers)
            }
            ReportStage::Count => {
                let nonces = number(answers.result(0)?, "transaction count")?;
                self.stage = ReportStage::InFlight { nonces, receipts: Receipts::default() };
                Ok(NextRead::Now)
            }
            ReportStage::InFlight { nonces, receipts } => {
                self.compare(tx, treasury, (nonces, receipts), answers)
            }
            ReportStage::Unwind { line, after, position } => {
                Ok(self.unwind(tx, line, after, position)?)
            }
        }
    }
}

impl ChainReader for ReportRecord {
    fn network(&self) -> &ChainNetworkId {
        &self.network
    }

    fn poll(&mut self) -> &mut ReadPoll {
        &mut self.poll
    }

    fn calls(&self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Vec<RpcCall>> {
        let block = block_by_hash(self.hash());
        Ok(match &self.stage {
            ReportStage::Latest => vec![BlockHeader::call_by_tag("latest")],
            ReportStage::Search { later } => {
                vec![BlockHeader::call_by_height(self.midpoint(*later))]
            }
            ReportStage::Balances { line, addresses, .. } => self.balance_calls(*line, addresses),
            ReportStage::Count => {
                vec![("eth_getTransactionCount", json!([treasury.hot_wallet, block]))]
            }
            ReportStage::InFlight { nonces, receipts } => {
                let unread = in_flight::unread(tx, treasury, *nonces, receipts)?.into_iter();
                let receipt = |hash| ("eth_getTransactionReceipt", json!([hash]));
                unread.take(self.max_calls()).map(receipt).collect()
            }
            ReportStage::Unwind { .. } => Vec::new(),
        })
    }

    fn on_answers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        let next = self.step(tx, treasury, answers)?;
        self.failures = 0;
        Ok(next)
    }

    fn on_failure(&mut self, tx: &mut Tx, detail: &str) -> Outcome<NextRead> {
        self.failures += 1;
        Ok(match self.failures {
            1 => NextRead::After(0),
            ..MAX_FAILED_READS => NextRead::Backoff,
            _ => self.give_up(tx, detail),
        })
    }

    fn on_rate_limit(&mut self, tx: &mut Tx, detail: &str, results: usize) -> Outcome<NextRead> {
        let halved = self.max_calls().min(MAX_ADDRESSES_PER_READ).div_ceil(2);
        self.batch = Some(if results > 0 { results } else { halved });
        self.on_failure(tx, detail)
    }

    fn runs_while(&self, _: TreasuryStatus) -> bool {
        true
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        tx.put(self.clone());
        Ok(())
    }
}
