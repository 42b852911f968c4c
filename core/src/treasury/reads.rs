//! How the treasury reads the chain. The host asks which JSON-RPC calls are due, makes them, and
//! reports the answers.
//!
//! Reads change nothing on a chain, so they need no lease. The first answer to a read counts, and
//! later ones are discarded.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::deposit::NoticeRecord;
use super::job::JobRecord;
use super::reconcile::ReportRecord;
use super::scan::{BackfillRecord, ScanRecord};
use super::setup::TreasuryRecord;
use crate::Time;
use crate::intents::RpcCall;
use crate::intents::json::{self, Parsed, RpcResult};
use crate::intents::{
    ChainError, ChainNetworkId, ChainReadId, ChainSettings, NetworkRecord, NodeJson, Schedule,
    TreasuryStatus, is_rate_limit,
};
use crate::kernel::{END, Outcome, RecordId, Stop, StorageError, Tx, replayable};
use crate::wire::{invalid, reply, request, string_enum};

const MAX_DUE_READS: usize = 32;

string_enum! {
    /// Which of a treasury's reads a process does.
    pub enum ChainReadScope {
        /// The scan, its backfill, notices, deployments and the splitter's nonce.
        Watch,
        /// Reconciliation.
        Reconciliation,
    }
}

fn read_listing(network: &str, scope: ChainReadScope) -> String {
    format!("reads/{network}{END}{}/", scope as u8)
}

/// The prefix of a listing that has only a network's scan, by when it is due.
pub(super) fn startup_listing(network: &str) -> String {
    format!("reads/{network}{END}scan/")
}

/// When a record next reads from a node, and which answer it is waiting for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ReadPoll {
    /// The number of the current read. An answer to any other number is discarded.
    number: i64,
    pub due: Option<Time>,
    /// How many times it has backed off since it last made progress.
    pub waits: u32,
    /// Why the last read failed.
    pub problem: Option<String>,
}

/// When a reader wants its next read.
pub(super) enum NextRead {
    Now,
    /// After a wait that doubles each time.
    Backoff,
    /// After this many milliseconds, clamped to the network's `poll_ms` and `max_poll_ms`.
    After(i64),
    Never,
}

impl ReadPoll {
    pub(super) fn due_at(now: Time) -> Self {
        Self { due: Some(now), ..Self::default() }
    }

    /// Sets when the next read is due. The answer to any read in progress will be discarded.
    pub(super) fn reset(&mut self, due: Option<Time>) {
        *self = Self { number: self.number.saturating_add(1), due, waits: 0, problem: None };
    }

    fn schedule(&mut self, network: &NetworkRecord, now: Time, next: NextRead) {
        let ChainSettings { poll_ms, max_poll_ms, .. } = network.settings;
        let (wait, waits) = match next {
            NextRead::Now => (Some(0), 0),
            NextRead::Backoff => {
                (Some(network.settings.backoff_ms(self.waits)), self.waits.saturating_add(1))
            }
            NextRead::After(millis) => (Some(millis.max(poll_ms).min(max_poll_ms)), 0),
            NextRead::Never => (None, 0),
        };
        self.reset(wait.map(|wait| now.plus_millis(wait)));
        self.waits = waits;
    }

    pub(super) fn listing(
        &self,
        network: &str,
        scope: ChainReadScope,
        id: impl Into<Uuid>,
    ) -> Option<String> {
        self.due
            .map(|due| format!("{}{}{}", read_listing(network, scope), due.sortable(), id.into()))
    }
}

/// Why a reader could not apply the answers to its read.
pub(super) enum ReadError {
    /// The operation itself stopped, for example to have a record loaded.
    Stop(Stop),
    /// The node failed, or its answers were unusable. Nothing has been changed but the reader,
    /// which may have kept some of them.
    Node(String),
}

impl From<Stop> for ReadError {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<String> for ReadError {
    fn from(detail: String) -> Self {
        Self::Node(detail)
    }
}

pub(super) type ReadResult = Result<NextRead, ReadError>;

/// The answers to a read's calls, in their order.
pub(super) struct Answers<'a>(pub Vec<RpcResult<'a>>);

impl<'a> Answers<'a> {
    pub(super) fn answer(&self, index: usize) -> Parsed<RpcResult<'a>> {
        self.0.get(index).copied().ok_or_else(|| "an answer is missing".into())
    }

    pub(super) fn result(&self, index: usize) -> Parsed<&'a Value> {
        json::result(self.answer(index)?)
    }

    pub(super) fn is_rate_limited_at(&self, index: usize) -> bool {
        self.0.get(index).is_some_and(|answer| answer.is_err_and(is_rate_limit))
    }

    /// Whether the node turned any call away for coming too soon.
    pub(super) fn is_rate_limited(&self) -> bool {
        (0..self.0.len()).any(|index| self.is_rate_limited_at(index))
    }

    pub(super) fn count_results(&self) -> usize {
        self.0.iter().flatten().count()
    }
}

/// A record that advances by reading from a node: a scan, a backfill, a notice, a job or a report.
pub(super) trait ChainReader {
    fn network(&self) -> &ChainNetworkId;
    fn poll(&mut self) -> &mut ReadPoll;
    /// The JSON-RPC calls of its current read.
    fn calls(&self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Vec<RpcCall>>;
    /// Applies the answers to those calls.
    fn on_answers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult;

    /// Called when the read failed, or its answers were unusable.
    fn on_failure(&mut self, _tx: &mut Tx, _detail: &str) -> Outcome<NextRead> {
        Ok(NextRead::Backoff)
    }

    /// Called in place of [`Self::on_failure`] when the node limits the rate of calls, which says
    /// nothing about what was asked. `results` is how many calls it still answered.
    fn on_rate_limit(&mut self, _tx: &mut Tx, _detail: &str, _results: usize) -> Outcome<NextRead> {
        Ok(NextRead::Backoff)
    }

    /// Whether it reads while the treasury has this status.
    fn runs_while(&self, status: TreasuryStatus) -> bool {
        status == TreasuryStatus::Active
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()>;
}

fn find_reader(tx: &mut Tx, id: &RecordId) -> Outcome<Option<Box<dyn ChainReader>>> {
    fn boxed(reader: impl ChainReader + 'static) -> Box<dyn ChainReader> {
        Box::new(reader)
    }
    let scan = tx.find::<ScanRecord>(id)?.map(boxed);
    let backfill = tx.find::<BackfillRecord>(id)?.map(boxed);
    let notice = tx.find::<NoticeRecord>(id)?.map(boxed);
    let job = tx.find::<JobRecord>(id)?.map(boxed);
    Ok(scan.or(backfill).or(notice).or(job).or(tx.find::<ReportRecord>(id)?.map(boxed)))
}

reply! {
    /// One JSON-RPC call.
    pub struct ChainCall {
        /// The method.
        pub method: String,
        /// The list of its params.
        pub params: NodeJson,
    }
}

reply! {
    /// Calls to make in any order, and to report together.
    pub struct ChainRead {
        /// The id of the scan, backfill, notice, job or report that needs these calls.
        pub id: ChainReadId,
        /// The read's sequence number. Pass it back with the answers.
        pub number: i64,
        /// The calls. A read that has no calls must still be reported.
        pub calls: Vec<ChainCall>,
    }
}

reply! {
    /// The reads that a treasury needs from its network's node.
    pub struct DueReads {
        /// Up to 32 reads that are due now, in each scope.
        pub reads: Vec<ChainRead>,
        /// When the earliest read that is not in `reads` is due.
        pub next_at: Option<Time>,
        /// The book's time, from which to count the wait until `next_at`.
        pub now: Time,
    }
}

request! {
    /// The reads that are due. Asking takes no lease and stores nothing.
    pub struct GetDueReads {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// Only the reads of this scope. Both scopes unless given.
        scope: ChainReadScope,
    }
}

pub(crate) fn due_reads(tx: &mut Tx, input: &GetDueReads) -> Outcome<DueReads> {
    let treasury = TreasuryRecord::load(tx, &input.network)?;
    let network = NetworkRecord::load(tx, &input.network)?;
    let scopes = [ChainReadScope::Watch, ChainReadScope::Reconciliation].into_iter();
    let scopes = scopes.filter(|scope| input.scope.is_none_or(|only| only == *scope));
    let schedules = tx.each(scopes, |tx, scope| {
        let (list, longest_wait_ms) =
            (read_listing(&network.id, scope), network.settings.max_poll_ms);
        match (scope, treasury.status) {
            (ChainReadScope::Reconciliation, _) | (_, TreasuryStatus::Active) => {
                network.schedule(tx, &list, longest_wait_ms, MAX_DUE_READS)
            }
            // Readers that need an active treasury must not crowd out the scan, which activates it.
            (ChainReadScope::Watch, TreasuryStatus::Starting) => {
                network.schedule(tx, &startup_listing(&network.id), longest_wait_ms, 1)
            }
            (ChainReadScope::Watch, TreasuryStatus::Paused) => Ok(Schedule::default()),
        }
    })?;
    let next_at = schedules.iter().filter_map(|schedule| schedule.next_at).min();
    let reads = tx.each(schedules.into_iter().flat_map(|schedule| schedule.due), |tx, id| {
        let missing = || StorageError::damaged(&id, "it is listed to read, but cannot");
        let mut reader = find_reader(tx, &id)?.ok_or_else(missing)?;
        let calls = reader.calls(tx, &treasury)?.into_iter();
        let call = |(method, params): RpcCall| ChainCall {
            method: method.into(),
            params: NodeJson(params),
        };
        let id = id.as_str().trim_start_matches("k/").parse::<Uuid>().unwrap_or_default().into();
        Ok(ChainRead { id, number: reader.poll().number, calls: calls.map(call).collect() })
    })?;
    Ok(DueReads { reads, next_at, now: tx.now() })
}

request! {
    /// Reports the answers to a read, or its failure. A report that is no longer awaited changes
    /// nothing, and comes back as `replayed`.
    pub struct ReportChainRead {
        /// The read's `id`.
        id: ChainReadId,
        /// Its `number`.
        number: i64,
    } optional {
        /// For each call in order, the node's whole reply: an object with `result` or `error`.
        answers: Vec<NodeJson>,
        /// Why there are no answers at all.
        error: NodeJson,
    }
}

reply! {
    /// The result of reporting a read.
    pub struct ChainReadOutcome {
        /// The read's `id`.
        pub id: ChainReadId,
        /// Why the answers could not be used. The read is then due again later.
        pub problem: Option<String>,
        /// Whether the answers were no longer awaited, and so were ignored.
        pub replayed: bool,
    }
}

replayable!(ChainReadOutcome.id, |_, id| {
    Ok(Self { id: id.parse::<Uuid>().unwrap_or_default().into(), problem: None, replayed: true })
});

fn parse_answer((index, reply): (usize, &NodeJson)) -> Outcome<RpcResult<'_>> {
    match (reply.0.get("result"), &reply.0["error"]) {
        (Some(result), Value::Null) => Ok(Ok(result)),
        (None, Value::Null) => {
            let field = format!("answers[{index}]");
            Err(invalid(&field, "must be an object with a result or an error").into())
        }
        (_, error) => Ok(Err(error)),
    }
}

pub(crate) fn report_read(tx: &mut Tx, input: &ReportChainRead) -> Outcome<ChainReadOutcome> {
    if input.answers.is_some() == input.error.is_some() {
        return Err(invalid("answers", "or error must be given, and not both").into());
    }
    let answers = input.answers.iter().flatten().enumerate().map(parse_answer);
    let (id, answers) = (input.id, Answers(answers.collect::<Outcome<_>>()?));
    let mut reader =
        find_reader(tx, &RecordId::keyed(id))?.ok_or(ChainError::ChainReadNotFound { id })?;
    let treasury = TreasuryRecord::load(tx, reader.network())?;
    let awaited = reader.poll().number == input.number && reader.poll().due.is_some();
    if !awaited || !reader.runs_while(treasury.status) {
        return Ok(ChainReadOutcome { id, problem: None, replayed: true });
    }

    let result = match &input.error {
        Some(error) => Err(ReadError::Node(json::message(&error.0))),
        None => reader.on_answers(tx, &treasury, &answers),
    };
    let limited =
        answers.is_rate_limited() || input.error.as_ref().is_some_and(|it| is_rate_limit(&it.0));
    let (next, problem) = match result {
        Ok(NextRead::Now) if limited => (NextRead::After(0), None),
        Ok(next) => (next, None),
        Err(ReadError::Stop(stop)) => return Err(stop),
        Err(ReadError::Node(detail)) => {
            let detail = json::detail(&detail);
            let next = match limited {
                true => reader.on_rate_limit(tx, &detail, answers.count_results())?,
                false => reader.on_failure(tx, &detail)?,
            };
            (next, Some(detail))
        }
    };
    let network = NetworkRecord::load(tx, &treasury.network)?;
    reader.poll().schedule(&network, tx.now(), next);
    reader.poll().problem.clone_from(&problem);
    reader.store(tx)?;
    Ok(ChainReadOutcome { id, problem, replayed: false })
}
