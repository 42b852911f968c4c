//! Jobs as callers read them.

use super::payout::MerchantId;
use super::{JobRecord, TreasuryJobKind, job_listing};
use crate::intents::{
    ChainNetworkId, DepositAccountId, Intent, IntentId, IntentRecord, TreasuryJobId,
    TreasuryJobStatus, network_scope,
};
use crate::kernel::{Limit, Outcome, Tx, replayable};
use crate::ledger::HoldId;
use crate::treasury::scan::ScanRecord;
use crate::treasury::setup::{TokenSymbol, TreasuryRecord};
use crate::wire::{reply, request};
use crate::{Cursor, Key, Money, Page, Time};

reply! {
    /// A job as it stands now. A job is anything that a treasury sends.
    pub struct TreasuryJob {
        /// Its id.
        pub id: TreasuryJobId,
        /// The key of the command that made it, or a label if the book made it.
        pub key: Key,
        /// What it does.
        pub kind: TreasuryJobKind,
        /// Its network.
        pub network: ChainNetworkId,
        /// Where it stands.
        pub status: TreasuryJobStatus,
        /// The deposit account that pays, or whose address is deployed or swept.
        pub account: Option<DepositAccountId>,
        /// The merchant that is paid.
        pub merchant: Option<MerchantId>,
        /// The token that moves.
        pub token: Option<TokenSymbol>,
        /// How much moves, the fee included.
        pub amount: Option<Money>,
        /// A settlement's fee.
        pub fee: Option<Money>,
        /// The address that is paid or deployed.
        pub destination: String,
        /// The address that gets a settlement's fee.
        pub fee_destination: Option<String>,
        /// Its intents, oldest first. Only the last can still be open.
        pub intents: Vec<IntentId>,
        /// The last intent's transaction hash.
        pub hash: Option<String>,
        /// The hot wallet's nonce in that transaction.
        pub nonce: Option<i64>,
        /// The splitter's nonce in that transaction.
        pub split_nonce: Option<i64>,
        /// The block that includes that transaction. It is provisional while the job is `sending`.
        pub block: Option<i64>,
        /// How many confirmations it has, counting its own block.
        pub confirmations: i64,
        /// Why it failed, needs review or is held up.
        pub detail: Option<String>,
        /// The latest hold on its ledger funds.
        pub hold: Option<HoldId>,
        /// When it was made.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl TreasuryJob {
    pub(in crate::treasury) fn read(
        tx: &mut Tx,
        id: TreasuryJobId,
        replayed: bool,
    ) -> Outcome<Self> {
        let job = JobRecord::load(tx, id)?;
        Self::of(tx, job, replayed)
    }

    fn of(tx: &mut Tx, job: JobRecord, replayed: bool) -> Outcome<Self> {
        let scan = ScanRecord::load(tx, &job.network)?;
        let last = job.intents.last().map(|last| IntentRecord::load(tx, *last)).transpose()?;
        let last = last.map(|last| Intent::of(last, false));
        let attempt = last.as_ref().and_then(|last| last.attempts.last());
        let block = job.block.or(attempt.and_then(|attempt| attempt.block));
        let (nonce, moves) =
            (attempt.and_then(|it| it.nonce), job.kind != TreasuryJobKind::Deployment);
        let (hash, intent_detail) = last.map_or((None, None), |last| (last.hash, last.detail));
        Ok(Self {
            id: job.id,
            fee: job.fee.is_some().then_some(job.net_and_fee()?.1),
            key: job.key,
            kind: job.kind,
            network: job.network,
            status: job.status,
            account: job.account,
            merchant: job.merchant,
            token: moves.then_some(job.token),
            amount: moves.then_some(job.amount),
            destination: job.destination,
            fee_destination: job.fee.map(|fee| fee.1),
            intents: job.intents,
            hash,
            nonce,
            split_nonce: job.split_nonce,
            block,
            confirmations: block.map_or(0, |block| scan.confirmations(block)),
            detail: job.detail.or(intent_detail).or(job.poll.problem),
            hold: job.hold,
            created_at: job.at,
            replayed,
        })
    }
}

replayable!(TreasuryJob.id, |tx, id| {
    let job = tx.get_keyed(id)?;
    Self::of(tx, job, true)
});

request! {
    /// One job, by its id. `id_for` gives the id for a key.
    pub struct GetTreasuryJob {
        /// The job.
        id: TreasuryJobId,
    }
}

pub(crate) fn job(tx: &mut Tx, input: &GetTreasuryJob) -> Outcome<TreasuryJob> {
    TreasuryJob::read(tx, input.id, false)
}

request! {
    /// The jobs that have not ended, and the sweeps and deployments that failed, oldest first.
    pub struct ListOpenTreasuryJobs {
        /// The network.
        network: ChainNetworkId,
    } optional {
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_jobs(tx: &mut Tx, input: &ListOpenTreasuryJobs) -> Outcome<Page<TreasuryJob>> {
    let limit = Limit::new(input.limit)?;
    TreasuryRecord::load(tx, &input.network)?;
    let (scope, list) = (network_scope(&input.network), job_listing("open", &input.network));
    let listed = tx.listed_in(&scope, &list, input.after.as_ref(), limit.probe())?;
    limit.page(tx, listed, |tx, id| {
        let job = tx.get(&id)?;
        TreasuryJob::of(tx, job, false)
    })
}
