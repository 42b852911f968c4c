//! Asking for a reconciliation, and reading its report.

use super::totals::{LineTotals, WideSum};
use super::{ReportRecord, ReportStage};
use crate::intents::{ChainError, ChainNetworkId, ChainText, TreasuryReportId};
use crate::kernel::{KeyedCall, Outcome, RecordId, Tx, replayable};
use crate::treasury::reads::ReadPoll;
use crate::treasury::setup::{CoinPlace, TokenSymbol, TreasuryRecord};
use crate::wire::{invalid, reply, request, string_enum};
use crate::{Key, Time, Total};

/// The end of the year 9999, past which no language has a date.
const MAX_TIMESTAMP_SECONDS: i64 = 253_402_300_799;

string_enum! {
    /// How far a reconciliation has come.
    pub enum TreasuryReportStatus {
        /// It is still reading from the chain.
        Running,
        /// Every balance was read and compared.
        Done,
        /// It could not be completed. It has no lines, because a failed read is never counted as a
        /// zero balance.
        Failed,
    }
}

reply! {
    /// One token at one place, at the report's block.
    pub struct TreasuryReportLine {
        /// The token.
        pub token: TokenSymbol,
        /// The place.
        pub place: CoinPlace,
        /// How many addresses were read.
        pub addresses: i64,
        /// Their total balance on the chain.
        pub on_chain: Total,
        /// The balance according to the ledger's postings up to the block.
        pub ledger: Total,
        /// What deposits and jobs had moved by that block, but is not posted because it is not
        /// final yet or waits for an operator.
        pub in_flight: Total,
        /// `on_chain`, less `ledger` and `in_flight`.
        pub unexplained: Total,
    }
}

reply! {
    /// A treasury's chain and ledger, compared at one block.
    pub struct TreasuryReport {
        /// Its id.
        pub id: TreasuryReportId,
        /// The key of the command that made it.
        pub key: Key,
        /// Its network.
        pub network: ChainNetworkId,
        /// How far it has come.
        pub status: TreasuryReportStatus,
        /// The time that was asked for.
        pub at: Option<Time>,
        /// Once it is done, the last block at or before that time.
        pub block: Option<i64>,
        /// The hash of that block.
        pub block_hash: Option<String>,
        /// The timestamp of that block.
        pub block_time: Option<Time>,
        /// Whether that block was final when the report was made.
        pub is_final: bool,
        /// Whether it is done, and nothing is unexplained.
        pub ok: bool,
        /// Why the report failed, or why its last read failed.
        pub detail: Option<String>,
        /// Once it is done, three lines for each token.
        pub lines: Vec<TreasuryReportLine>,
        /// Whether an earlier call had already made it.
        pub replayed: bool,
    }
}

impl TreasuryReportLine {
    fn of(LineTotals { token, place, addresses, on_chain, ledger, in_flight }: LineTotals) -> Self {
        let unexplained = WideSum(on_chain.0.saturating_sub(ledger.0).saturating_sub(in_flight.0));
        let [on_chain, ledger, in_flight, unexplained] =
            [on_chain, ledger, in_flight, unexplained].map(|sum| Total::new(sum.0, token.decimals));
        Self { token: token.symbol, place, addresses, on_chain, ledger, in_flight, unexplained }
    }
}

impl TreasuryReport {
    fn of(report: ReportRecord, replayed: bool) -> Self {
        let done = report.status == TreasuryReportStatus::Done;
        let lines =
            Vec::from_iter(report.lines.into_iter().filter(|_| done).map(TreasuryReportLine::of));
        let block = report.block.filter(|_| done);
        Self {
            id: report.id,
            key: report.key,
            network: report.network,
            status: report.status,
            at: report.at,
            block: block.as_ref().map(|block| block.height),
            block_time: block
                .as_ref()
                .map(|it| Time::from_millis(it.seconds.min(MAX_TIMESTAMP_SECONDS) * 1000)),
            block_hash: block.map(|block| block.hash),
            is_final: report.is_final,
            ok: done && lines.iter().all(|line| line.unexplained.is_zero()),
            detail: report.detail.or(report.poll.problem),
            lines,
            replayed,
        }
    }
}

replayable!(TreasuryReport.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

request! {
    /// Begins to compare a treasury's balances on the chain with the ledger, at one block. Its
    /// reads are in the scope `reconciliation`, and it waits until the scan has reached that block.
    pub struct ReconcileTreasury {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// A time in any zone. The report is for the last block at or before it, or without it for
        /// the latest block.
        at: Time,
        /// Symbols or contracts. Every token but the native coin unless given.
        tokens: Vec<ChainText>,
    }
}

pub(crate) fn reconcile_treasury(
    tx: &mut Tx,
    input: &ReconcileTreasury,
    keyed: &KeyedCall,
) -> Outcome<TreasuryReport> {
    let treasury = TreasuryRecord::load(tx, &input.network)?;
    let named = input.tokens.iter().flatten().map(|name| treasury.token(name.as_str()));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    let tokens = treasury.tokens.iter().filter(|token| match input.tokens {
        Some(_) => named.contains(token),
        None => token.address.is_some(),
    });
    let zero = WideSum::default();
    let lines = Vec::from_iter(tokens.flat_map(|token| {
        CoinPlace::ALL.map(|place| LineTotals {
            token: token.clone(),
            place,
            addresses: 0,
            on_chain: zero,
            ledger: zero,
            in_flight: zero,
        })
    }));
    if lines.is_empty() {
        return Err(invalid("tokens", "must name a token, or the network must have one").into());
    }

    let report = ReportRecord {
        id: keyed.id.into(),
        key: keyed.key.clone(),
        network: input.network.clone(),
        at: input.at,
        status: TreasuryReportStatus::Running,
        stage: ReportStage::Latest,
        poll: ReadPoll::due_at(tx.now()),
        failures: 0,
        batch: None,
        block: None,
        later_block: None,
        is_final: false,
        lines,
        detail: None,
    };
    tx.put(report.clone());
    Ok(TreasuryReport::of(report, false))
}

request! {
    /// One reconciliation, by its id. `id_for` gives the id for a key.
    pub struct GetTreasuryReport {
        /// The report.
        id: TreasuryReportId,
    }
}

pub(crate) fn treasury_report(tx: &mut Tx, input: &GetTreasuryReport) -> Outcome<TreasuryReport> {
    let report = tx.find(&RecordId::keyed(input.id))?;
    Ok(TreasuryReport::of(
        report.ok_or(ChainError::TreasuryReportNotFound { id: input.id })?,
        false,
    ))
}
