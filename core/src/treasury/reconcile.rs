//! Reconciliation: find the block for a time, read the balances there, and wind the ledger back to it.

use ethnum::I256;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::block::Header;
use super::contract::{call_data, pinned, view, word};
use super::line::{Line, Sum, summable};
use super::{
    Answers, ChainReadScope, CoinPlace, Heard, Pace, Poll, Reader, ScanRecord, TokenSymbol,
    TreasuryRecord, TreasuryReportId, TreasuryReportStatus, TreasuryStatus, flight, from_block,
};
use crate::intents::course::Rpc;
use crate::intents::json::{Read, number, wide};
use crate::intents::{ChainEvent, ChainNetworkId};
use crate::kernel::{Indexed, Outcome, Record, RecordId, Tx};
use crate::{Cursor, Key, Time};

const ADDRESSES_AT_ONCE: usize = 100;
const POSTINGS_AT_ONCE: usize = 1000;
const MAX_FAILURES: u32 = 8;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Stage {
    Latest,
    /// The report's block is at or before its time, and the one at `later` is after it.
    Search {
        later: i64,
    },
    Balances {
        line: usize,
        addresses: Vec<String>,
    },
    /// How many of the hot wallet's nonces the block has used.
    Count,
    Flight {
        nonces: i64,
    },
    /// Takes off the postings of later blocks that the ledger had at `position`.
    Unwind {
        line: usize,
        after: Option<Cursor>,
        position: i64,
    },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReportRecord {
    pub(super) id: TreasuryReportId,
    pub(super) key: Key,
    pub(super) network: ChainNetworkId,
    pub(super) at: Option<Time>,
    pub(super) status: TreasuryReportStatus,
    pub(super) stage: Stage,
    pub(super) poll: Poll,
    /// How many reads have failed in a row.
    pub(super) failures: u32,
    pub(super) block: Option<Header>,
    /// The first block known to be after its time. A node on a fork may have given it.
    #[serde(default)]
    pub(super) later_block: Option<Header>,
    pub(super) is_final: bool,
    pub(super) lines: Vec<Line>,
    pub(super) detail: Option<String>,
}

impl Record for ReportRecord {
    const KIND: &'static str = "treasury_report";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn live(&self) -> bool {
        self.status == TreasuryReportStatus::Running
    }

    fn indexed(&self) -> Indexed {
        let listing = self.poll.listing(&self.network, ChainReadScope::Reconciliation, self.id);
        Indexed { deadline: None, listings: Vec::from_iter(listing) }
    }
}

impl ReportRecord {
    pub(super) fn height(&self) -> i64 {
        self.block.as_ref().map_or(-1, |block| block.height)
    }

    fn hash(&self) -> &str {
        self.block.as_ref().map_or("", |block| &block.hash)
    }

    pub(super) fn line(&mut self, token: &TokenSymbol, place: CoinPlace) -> Option<&mut Line> {
        self.lines.iter_mut().find(|line| line.token.symbol == *token && line.place == place)
    }

    fn give_up(&mut self, tx: &mut Tx, detail: &str) -> Pace {
        (self.status, self.detail) = (TreasuryReportStatus::Failed, Some(detail.into()));
        tx.emit(ChainEvent::ReportFailed, self.id);
        Pace::Idle
    }

    fn probe(&self, later: i64) -> i64 {
        self.height().midpoint(later)
    }

    /// Narrows the search by one header. `later` is the first block known to be too late.
    fn search(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        header: Header,
        mut later: i64,
    ) -> Heard {
        if self.at.is_none_or(|at| header.seconds <= at.millis().div_euclid(1000)) {
            self.block = Some(header);
        } else {
            later = header.height;
            self.later_block = Some(header);
        }
        match later - self.height() {
            2.. => self.stage = Stage::Search { later },
            _ if self.block.is_none() => {
                return Ok(self.give_up(tx, "the time is before the first block"));
            }
            _ => {
                self.lines
                    .iter_mut()
                    .for_each(|line| (line.addresses, line.on_chain) = (0, Sum::default()));
                self.next_balances(tx, treasury, 0, None)?;
            }
        }
        Ok(Pace::Now)
    }

    /// Goes on to the first addresses of `line` past `after`, or of a later line.
    fn next_balances(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        line: usize,
        after: Option<Cursor>,
    ) -> Outcome<()> {
        let addresses = match self.lines.get(line).map(|line| line.place) {
            Some(CoinPlace::DepositAddresses) => {
                let names =
                    tx.range_names(&treasury.addresses(), after.as_ref(), ADDRESSES_AT_ONCE)?;
                names.iter().map(Cursor::to_string).collect()
            }
            Some(_) if after.is_some() => Vec::new(),
            Some(CoinPlace::HotWallet) => vec![treasury.hot_wallet.clone()],
            Some(CoinPlace::Settlement) => vec![treasury.settlement.clone()],
            None => {
                self.stage = Stage::Count;
                return Ok(());
            }
        };
        if addresses.is_empty() {
            return self.next_balances(tx, treasury, line + 1, None);
        }
        self.stage = Stage::Balances { line, addresses };
        Ok(())
    }

    fn add_balances(&mut self, line: usize, count: usize, answers: &Answers) -> Read<()> {
        let Some(line) = self.lines.get_mut(line) else { return Ok(()) };
        let read = if line.token.address.is_some() { word } else { wide };
        let mut sum = line.on_chain.0;
        for index in 0..count {
            sum = sum.saturating_add(summable(read(answers.result(index)?, "balance")?)?);
        }
        (line.on_chain, line.addresses) = (Sum(sum), line.addresses + count as i64);
        Ok(())
    }

    /// Compares at one moment of the book: its balances, and what it has seen but not posted.
    fn compare(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        nonces: i64,
        answers: &Answers,
    ) -> Heard {
        let scan = ScanRecord::of(tx, &self.network)?;
        // A paused scan will never check the later block, and its report must still end.
        let later = self.later_block.as_ref().filter(|_| treasury.status != TreasuryStatus::Paused);
        if scan.position < later.map_or(self.height(), |later| later.height) {
            return Ok(match treasury.status {
                TreasuryStatus::Paused => self.give_up(tx, "the scan is paused before the block"),
                TreasuryStatus::Starting | TreasuryStatus::Active => Pace::Later,
            });
        }
        flight::count(self, tx, treasury, nonces, answers)?;
        let accounts =
            tx.each(&self.lines, |tx, line| tx.account(&line.token.place(line.place)))?;
        for (line, account) in self.lines.iter_mut().zip(accounts) {
            line.ledger = Sum(-I256::from(account.balance.minor()));
        }
        self.is_final = self.height() <= scan.final_block;
        Ok(self.unwind(tx, 0, None, tx.position())?)
    }

    /// `line` is the first of a token's lines.
    fn unwind(
        &mut self,
        tx: &mut Tx,
        line: usize,
        after: Option<Cursor>,
        position: i64,
    ) -> Outcome<Pace> {
        let Some(token) = self.lines.get(line).map(|line| line.token.clone()) else {
            self.status = TreasuryReportStatus::Done;
            tx.emit(ChainEvent::ReportDone, self.id);
            return Ok(Pace::Idle);
        };
        let after = after.unwrap_or_else(|| from_block(self.height() + 1));
        let mut later = token.postings(tx, Some(&after), POSTINGS_AT_ONCE)?;
        for line in self.lines.iter_mut().skip(line).take(CoinPlace::ALL.len()) {
            let account = token.place(line.place);
            for (_, record) in later.iter().filter(|(_, record)| record.position <= position) {
                let sign = i8::from(record.posting.destination == account)
                    - i8::from(record.posting.source == account);
                line.ledger.0 += I256::from(record.posting.amount.minor()) * I256::from(sign);
            }
        }
        if later.len() < POSTINGS_AT_ONCE {
            return self.unwind(tx, line + CoinPlace::ALL.len(), None, position);
        }
        self.stage = Stage::Unwind { line, after: later.pop().map(|(cursor, _)| cursor), position };
        Ok(Pace::Now)
    }

    fn step(&mut self, tx: &mut Tx, treasury: &TreasuryRecord, answers: &Answers) -> Heard {
        let compared = matches!(self.stage, Stage::Unwind { .. });
        let scan = ScanRecord::of(tx, &self.network)?;
        let forked = tx.each(self.block.iter().chain(&self.later_block), |tx, header| {
            scan.contradicts(tx, header.height, &header.hash)
        })?;
        if !compared && forked.contains(&true) {
            (self.stage, self.block, self.later_block) = (Stage::Latest, None, None);
            return Ok(Pace::Later);
        }
        match self.stage.clone() {
            Stage::Latest => {
                let head = Header::read(answers.result(0)?)?;
                let later = head.height + 1;
                let early = self.at.is_some_and(|at| head.seconds <= at.millis().div_euclid(1000));
                if head.height < if early { scan.position } else { scan.final_block } {
                    return Err("the node is behind the scan".to_owned().into());
                }
                self.search(tx, treasury, head, later)
            }
            Stage::Search { later } => {
                let header = Header::read_at(answers.result(0)?, self.probe(later))?;
                self.search(tx, treasury, header, later)
            }
            Stage::Balances { line, mut addresses } => {
                self.add_balances(line, addresses.len(), answers)?;
                self.next_balances(tx, treasury, line, addresses.pop().map(Into::into))?;
                Ok(Pace::Now)
            }
            Stage::Count => {
                let nonces = number(answers.result(0)?, "transaction count")?;
                self.stage = Stage::Flight { nonces };
                Ok(Pace::Now)
            }
            Stage::Flight { nonces } => self.compare(tx, treasury, nonces, answers),
            Stage::Unwind { line, after, position } => Ok(self.unwind(tx, line, after, position)?),
        }
    }
}

impl Reader for ReportRecord {
    fn network(&self) -> &ChainNetworkId {
        &self.network
    }

    fn poll(&mut self) -> &mut Poll {
        &mut self.poll
    }

    fn calls(&self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Vec<Rpc>> {
        let block = pinned(self.hash());
        Ok(match &self.stage {
            Stage::Latest => vec![Header::call("latest")],
            Stage::Search { later } => vec![Header::call_at(self.probe(*later))],
            Stage::Balances { line, addresses } => {
                let token = self.lines.get(*line).and_then(|line| line.token.address.as_ref());
                let balance = |address: &String| match token {
                    Some(token) => {
                        view(token, call_data("balanceOf(address)", &[address]), block.clone())
                    }
                    None => ("eth_getBalance", json!([address, block])),
                };
                addresses.iter().map(balance).collect()
            }
            Stage::Count => vec![("eth_getTransactionCount", json!([treasury.hot_wallet, block]))],
            Stage::Flight { nonces } => flight::calls(tx, treasury, *nonces)?,
            Stage::Unwind { .. } => Vec::new(),
        })
    }

    fn hear(&mut self, tx: &mut Tx, treasury: &TreasuryRecord, answers: &Answers) -> Heard {
        let pace = self.step(tx, treasury, answers)?;
        self.failures = 0;
        Ok(pace)
    }

    fn fail(&mut self, tx: &mut Tx, detail: &str) -> Pace {
        self.failures += 1;
        if self.failures < MAX_FAILURES { Pace::Later } else { self.give_up(tx, detail) }
    }

    fn runs_while(&self, _: TreasuryStatus) -> bool {
        true
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        tx.put(self.clone());
        Ok(())
    }
}
