//! Reading the balances of a report's addresses, a batch at a time.

use serde_json::json;

use super::totals::{WideSum, summable};
use super::{ReportRecord, ReportStage};
use crate::Cursor;
use crate::intents::RpcCall;
use crate::intents::json::uint256;
use crate::kernel::{Outcome, Tx};
use crate::treasury::contract::{block_by_hash, call_data, decode_word, eth_call};
use crate::treasury::reads::{Answers, ReadResult};
use crate::treasury::setup::{CoinPlace, TreasuryRecord, treasuries_scope};

pub(super) const MAX_ADDRESSES_PER_READ: usize = 100;

impl ReportRecord {
    /// Moves to the next batch of addresses: those of `line` past `after`, or else the first of a
    /// later line.
    pub(super) fn next_balances(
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
        self.stage = ReportStage::Balances { line, addresses, last: None };
        Ok(())
    }

    pub(super) fn balance_calls(&self, line: usize, addresses: &[String]) -> Vec<RpcCall> {
        let block = block_by_hash(self.hash());
        let token = self.lines.get(line).and_then(|line| line.token.address.as_ref());
        let balance = |address: &String| match token {
            Some(token) => {
                eth_call(token, call_data("balanceOf(address)", &[address]), block.clone())
            }
            None => ("eth_getBalance", json!([address, block])),
        };
        addresses.iter().take(self.max_calls()).map(balance).collect()
    }

    /// Adds the balances that came, and leaves the other addresses for the next read.
    pub(super) fn on_balances(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        (line, mut unread, last): (usize, Vec<String>, Option<String>),
        answers: &Answers,
    ) -> ReadResult {
        let (last, count) = (last.or(unread.last().cloned()), unread.len());
        let asked = Vec::from_iter(unread.drain(..count.min(self.max_calls())));
        let mut failure = None;
        if let Some(totals) = self.lines.get_mut(line) {
            let read = if totals.token.address.is_some() { decode_word } else { uint256 };
            for (index, address) in asked.into_iter().enumerate() {
                match answers.result(index).and_then(|it| summable(read(it, "balance")?)) {
                    Ok(units) => {
                        totals.on_chain = WideSum(totals.on_chain.0.saturating_add(units));
                        totals.addresses += 1;
                    }
                    Err(detail) => {
                        failure.get_or_insert(detail);
                        unread.push(address);
                    }
                }
            }
        }
        let advanced = unread.len() < count;
        if unread.is_empty() {
            self.next_balances(tx, treasury, line, last.map(Into::into))?;
        } else {
            self.stage = ReportStage::Balances { line, addresses: unread, last };
        }
        self.after_batch(advanced, failure)
    }
}
