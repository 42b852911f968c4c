//! The amounts in flight at a block: coins that had moved by then, but that the ledger has not
//! posted yet.

use std::collections::BTreeMap;

use ethnum::I256;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ReportRecord;
use super::totals::{WideSum, summable};
use crate::intents::json::hex_eq;
use crate::intents::{IntentRecord, IntentStatus, intent_listing, network_scope};
use crate::intents::{TRANSFER_TOPIC, read_execution, read_transfer_logs};
use crate::kernel::{Outcome, Tx};
use crate::treasury::deposit::{DepositRecord, unposted_listing};
use crate::treasury::job::{JobRecord, TreasuryJobKind};
use crate::treasury::reads::{Answers, ReadError};
use crate::treasury::scan::{ScanRecord, block_of};
use crate::treasury::setup::{CoinPlace, TokenSymbol, TreasuryRecord};

/// The most answers that one `ReportChainRead` can carry, and that a report keeps.
const MAX_IN_FLIGHT_RECEIPTS: usize = 1000;

type BalanceChange = (TokenSymbol, CoinPlace, I256);

/// The answers to `eth_getTransactionReceipt` that have come, by hash, cut down to what a report
/// reads.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Receipts(BTreeMap<String, Value>);

impl Receipts {
    /// Keeps the results of calls for these hashes, and says whether there were any.
    pub(super) fn keep(&mut self, asked: &[String], answers: &Answers) -> bool {
        for (index, receipt) in answers.0.iter().enumerate() {
            let Ok(receipt) = receipt else { continue };
            // An intent may have ended since the calls were given out, and moved the others up.
            let own = receipt["transactionHash"].as_str().map(str::to_ascii_lowercase);
            match own {
                Some(hash) if asked.contains(&hash) => {
                    drop(self.0.insert(hash, essentials(receipt)))
                }
                Some(_) => {}
                None => asked.get(index).into_iter().for_each(|hash| {
                    self.0.entry(hash.clone()).or_default();
                }),
            }
        }
        answers.count_results() > 0
    }
}

fn essentials(receipt: &Value) -> Value {
    let pick = |from: &Value, names: &str| -> Value {
        names.split(' ').map(|name| (name, from[name].clone())).collect()
    };
    let names = "transactionHash blockHash blockNumber status gasUsed effectiveGasPrice l1Fee";
    let mut kept = pick(receipt, names);
    kept["logs"] = json!(receipt["logs"].as_array().map(|logs| {
        let transfers = logs.iter().filter(|log| hex_eq(&log["topics"][0], TRANSFER_TOPIC));
        Vec::from_iter(transfers.map(|log| pick(log, "address topics data removed")))
    }));
    kept
}

/// The hot wallet's open intents whose nonces were used as of the block, which are those below
/// `nonces`.
fn mined_intents(
    tx: &mut Tx,
    treasury: &TreasuryRecord,
    nonces: i64,
) -> Outcome<Vec<IntentRecord>> {
    let open = intent_listing("sent", &treasury.network, Some(&treasury.hot_wallet));
    let open = tx.listed_in(&network_scope(&treasury.network), &open, None, usize::MAX)?;
    let mut open: Vec<IntentRecord> = tx.each(open, |tx, (_, id)| tx.get(&id))?;
    open.retain(|intent| intent.progress.attempt.nonce.is_some_and(|nonce| nonce < nonces));
    Ok(open)
}

fn hashes(intent: &IntentRecord) -> impl Iterator<Item = &str> {
    intent.progress.attempt.candidates.iter().map(|candidate| &*candidate.signed.hash)
}

/// The hashes whose receipts have yet to come.
pub(super) fn unread(
    tx: &mut Tx,
    treasury: &TreasuryRecord,
    nonces: i64,
    receipts: &Receipts,
) -> Outcome<Vec<String>> {
    let mined = mined_intents(tx, treasury, nonces)?;
    let all = mined.iter().flat_map(hashes).take(MAX_IN_FLIGHT_RECEIPTS);
    Ok(all.filter(|hash| !receipts.0.contains_key(*hash)).map(String::from).collect())
}

/// Sets each line's `in_flight`. If a receipt is missing, it fails and changes nothing.
pub(super) fn add_to_report(
    report: &mut ReportRecord,
    tx: &mut Tx,
    treasury: &TreasuryRecord,
    nonces: i64,
    receipts: &Receipts,
) -> Result<(), ReadError> {
    let mined = mined_intents(tx, treasury, nonces)?;
    let jobs = tx.each(&mined, |tx, intent| JobRecord::of_intent(tx, intent.id))?;
    let scan = ScanRecord::load(tx, &treasury.network)?;
    // On another fork, the same transaction may have done something else.
    let receipts = tx.each(receipts.0.values(), |tx, receipt| {
        let Ok(Some((block, hash))) = block_of(receipt) else { return Ok(None) };
        Ok((block <= report.height() && !scan.contradicts(tx, block, &hash)?).then_some(receipt))
    })?;
    let (receipts, mut changes) = (Vec::from_iter(receipts.into_iter().flatten()), Vec::new());
    for (intent, job) in mined.iter().zip(jobs) {
        let ours =
            |receipt: &&Value| hashes(intent).any(|hash| hex_eq(&receipt["transactionHash"], hash));
        let attempt = &intent.progress.attempt;
        match receipts.iter().copied().find(ours) {
            Some(receipt) => {
                add_transaction_changes(treasury, (intent, job), receipt, &mut changes)?
            }
            // An unknown transaction used its nonce. Whatever that moved stays unexplained.
            None if intent.status() == IntentStatus::NeedsReview
                && (attempt.landing.is_none() || attempt.left_in_flight) => {}
            None => return Err(format!("no receipt shows what intent {} did", intent.id).into()),
        }
    }
    changes.extend(unposted_deposits(tx, treasury, report.height())?);

    for (token, place, change) in changes {
        if let Some(line) = report.line(&token, place) {
            line.in_flight = WideSum(line.in_flight.0.saturating_add(change));
        }
    }
    Ok(())
}

/// The deposits up to `block` that are not in the ledger yet: those that wait for finality, and
/// those that were parked without a posting but could now be credited.
fn unposted_deposits(
    tx: &mut Tx,
    treasury: &TreasuryRecord,
    block: i64,
) -> Result<Vec<BalanceChange>, ReadError> {
    let contracts = treasury.tokens.iter().filter_map(|token| token.address.as_ref());
    let open = tx.each(contracts, |tx, contract| {
        let list = unposted_listing(&treasury.network, contract);
        DepositRecord::up_to(tx, &treasury.network, &list, block)
    })?;
    let known = open.iter().flatten().filter_map(|DepositRecord { transfer, .. }| {
        Some((treasury.token_at(&transfer.token)?, transfer))
    });
    let placed = tx.each(known, |tx, (token, seen)| {
        Ok(treasury.place_at(tx, &seen.address)?.map(|place| (token, place, seen)))
    })?;
    let changes = placed.into_iter().flatten().map(|(token, place, seen)| {
        Ok((token.symbol.clone(), place, summable(seen.units.whole().unwrap_or_default())?))
    });
    changes.collect()
}

/// Adds what one of the hot wallet's transactions did to each place. An intent without a job will
/// post only its gas, so nothing else is counted for it.
fn add_transaction_changes(
    treasury: &TreasuryRecord,
    (intent, job): (&IntentRecord, Option<JobRecord>),
    receipt: &Value,
    changes: &mut Vec<BalanceChange>,
) -> Result<(), ReadError> {
    let hash = receipt["transactionHash"].as_str().unwrap_or_default();
    let (done, coin) = (read_execution(receipt, hash)?, &treasury.coin()?.symbol);
    // An intent in review has already posted its gas, unless it was left in flight.
    if intent.status().is_active() || intent.progress.attempt.left_in_flight {
        changes.push((
            coin.clone(),
            CoinPlace::HotWallet,
            -summable(done.fee.unwrap_or_default())?,
        ));
    }
    let Some(job) = job else { return Ok(()) };
    let attempt = &intent.progress.attempt;
    let paid = attempt
        .candidates
        .iter()
        .any(|it| !it.cancels && it.signed.hash.eq_ignore_ascii_case(hash));
    if job.token == *coin && paid && done.succeeded == Some(true) {
        changes.push((coin.clone(), CoinPlace::HotWallet, -I256::from(job.amount.minor())));
    }
    // Coins that reach a deposit address are already counted as a deposit.
    let swept = job
        .account
        .filter(|_| job.kind == TreasuryJobKind::Collection)
        .map(|it| treasury.address_of(&it));
    for transfer in read_transfer_logs(done.logs) {
        let Some(token) = treasury.token_at(&transfer.token).filter(|it| it.symbol == job.token)
        else {
            continue;
        };
        let units = summable(transfer.amount.whole().unwrap_or_default())?;
        let source =
            (Some(&transfer.source) == swept.as_ref()).then_some(CoinPlace::DepositAddresses);
        let source = source.or(treasury.wallet_at(&transfer.source));
        let destination = treasury.wallet_at(&transfer.destination);
        changes.extend(source.map(|place| (token.symbol.clone(), place, -units)));
        changes.extend(destination.map(|place| (token.symbol.clone(), place, units)));
    }
    Ok(())
}
