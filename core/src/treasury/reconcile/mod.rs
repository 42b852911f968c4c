//! Reconciliation: find the block for a time, read the balances at that block, and compare them
//! with the ledger as of that block.

mod in_flight;
mod report;
mod totals;

pub use report::{
    GetTreasuryReport, ReconcileTreasury, TreasuryReport, TreasuryReportLine, TreasuryReportStatus,
};
pub(crate) use report::{reconcile_treasury, treasury_report};
use totals::{LineTotals, WideSum, summable};

use ethnum::I256;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::intents::RpcCall;
use crate::intents::json::{Parsed, number, uint256};
use crate::intents::{ChainEvent, ChainNetworkId, TreasuryReportId, TreasuryStatus, network_scope};
use crate::kernel::{Findings, Indexed, Outcome, Record, RecordId, Scope, Tx, WRONG_ID};
use crate::treasury::contract::{block_by_hash, call_data, decode_word, eth_call};
use crate::treasury::posting::block_cursor;
use crate::treasury::reads::{
    Answers, ChainReadScope, ChainReader, NextRead, ReadPoll, ReadResult,
};
use crate::treasury::scan::{BackfillRecord, BlockHeader, ScanRecord};
use crate::treasury::setup::{CoinPlace, TokenSymbol, TreasuryRecord, treasuries_scope};
use crate::{Cursor, Key, Time};

const MAX_ADDRESSES_PER_READ: usize = 100;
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
    /// Reads the balances of these addresses, for the line at index `line`.
    Balances { line: usize, addresses: Vec<String> },
    /// Reads how many nonces the hot wallet had used as of the block.
    Count,
    /// Reads the receipts of the open intents with those nonces, and takes the ledger's balances.
    #[serde(rename = "flight")]
    InFlight { nonces: i64 },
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
    /// How many reads have failed in a row.
    failures: u32,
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

    /// Moves to the next batch of addresses: those of `line` past `after`, or else the first of a
    /// later line.
    fn next_balances(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        line: usize,
        after: Option<Cursor>,
    ) -> Outcome<()> {
        let addresses = match self.lines.get(line).map(|line| line.place) {
            Some(CoinPlace::DepositAddresses) => {
                tx.enter(&treasuries_scope())?;
                let names = tx.range_names(
                    &treasury.address_index_prefix(),
                    after.as_ref(),
                    MAX_ADDRESSES_PER_READ,
                )?;
                names.iter().map(Cursor::to_string).collect()
            }
            Some(_) if after.is_some() => Vec::new(),
            Some(CoinPlace::HotWallet) => vec![treasury.hot_wallet.clone()],
            Some(CoinPlace::Settlement) => vec![treasury.settlement.clone()],
            None => {
                self.stage = ReportStage::Count;
                return Ok(());
            }
        };
        if addresses.is_empty() {
            return self.next_balances(tx, treasury, line + 1, None);
        }
        self.stage = ReportStage::Balances { line, addresses };
        Ok(())
    }

    fn add_balances(&mut self, line: usize, count: usize, answers: &Answers) -> Parsed<()> {
        let Some(line) = self.lines.get_mut(line) else { return Ok(()) };
        let read = if line.token.address.is_some() { decode_word } else { uint256 };
        let mut sum = line.on_chain.0;
        for index in 0..count {
            sum = sum.saturating_add(summable(read(answers.result(index)?, "balance")?)?);
        }
        (line.on_chain, line.addresses) = (WideSum(sum), line.addresses + count as i64);
        Ok(())
    }

    /// Takes the ledger's balances and the amounts in flight in one step, so that both describe the
    /// same state of the book.
    fn compare(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        nonces: i64,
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
        in_flight::add_to_report(self, tx, treasury, nonces, answers)?;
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
            ReportStage::Balances { line, mut addresses } => {
                self.add_balances(line, addresses.len(), answers)?;
                self.next_balances(tx, treasury, line, addresses.pop().map(Into::into))?;
                Ok(NextRead::Now)
            }
            ReportStage::Count => {
                let nonces = number(answers.result(0)?, "transaction count")?;
                self.stage = ReportStage::InFlight { nonces };
                Ok(NextRead::Now)
            }
            ReportStage::InFlight { nonces } => self.compare(tx, treasury, nonces, answers),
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
            ReportStage::Balances { line, addresses } => {
                let token = self.lines.get(*line).and_then(|line| line.token.address.as_ref());
                let balance = |address: &String| match token {
                    Some(token) => {
                        eth_call(token, call_data("balanceOf(address)", &[address]), block.clone())
                    }
                    None => ("eth_getBalance", json!([address, block])),
                };
                addresses.iter().map(balance).collect()
            }
            ReportStage::Count => {
                vec![("eth_getTransactionCount", json!([treasury.hot_wallet, block]))]
            }
            ReportStage::InFlight { nonces } => in_flight::calls(tx, treasury, *nonces)?,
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
        let retries = self.failures < MAX_FAILED_READS;
        Ok(if retries { NextRead::Backoff } else { self.give_up(tx, detail) })
    }

    fn runs_while(&self, _: TreasuryStatus) -> bool {
        true
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        tx.put(self.clone());
        Ok(())
    }
}
