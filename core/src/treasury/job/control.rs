//! What an operator can do to a job.

use super::view::TreasuryJob;
use super::{JobRecord, MAX_INTENTS_PER_JOB, TreasuryJobKind};
use crate::intents::{
    CancelIntent, ChainError, IntentRecord, IntentStatus, ResolveIntent, TreasuryJobId,
    TreasuryJobStatus, cancel_intent, check_reason, resolve_intent,
};
use crate::kernel::{KeyedCall, Outcome, RecordId, Stop, Tx};
use crate::treasury::deposit::{AddressBalanceRecord, DepositAccountRecord, NOTHING_TO_SWEEP};
use crate::treasury::posting::check_block;
use crate::treasury::setup::TreasuryRecord;
use crate::wire::{invalid, request};
use crate::{Amount, Text};

fn wrong_status(job: &JobRecord) -> Stop {
    ChainError::WrongJobStatus { standing: job.status }.into()
}

request! {
    /// Retries a failed job, with a new hold and a new intent. A sweep takes the address's current
    /// uncollected balance.
    pub struct RetryTreasuryJob {
        /// The job.
        id: TreasuryJobId,
    }
}

pub(crate) fn retry_job(
    tx: &mut Tx,
    input: &RetryTreasuryJob,
    _: &KeyedCall,
) -> Outcome<TreasuryJob> {
    let mut job = JobRecord::load(tx, input.id)?;
    let dismissed = job.kind == TreasuryJobKind::Collection && !job.flagged;
    if job.status != TreasuryJobStatus::Failed || dismissed {
        return Err(wrong_status(&job));
    }
    let treasury = TreasuryRecord::load_active(tx, &job.network)?;
    // A deployment has no limit on tries. No other job can deploy its address, and the coins there
    // are stranded until it succeeds.
    let deploys = job.kind == TreasuryJobKind::Deployment;
    if !deploys && job.intents.len() >= MAX_INTENTS_PER_JOB {
        return Err(ChainError::IntentExhausted { limit: MAX_INTENTS_PER_JOB as i64 }.into());
    }
    // An operator's finding that an intent did not pay is not proof. Only a sweep or a deployment
    // is harmless to repeat if it did.
    let last = job.intents.last().map(|last| IntentRecord::load(tx, *last)).transpose()?;
    if job.kind != TreasuryJobKind::Collection
        && !deploys
        && last.is_some_and(|last| last.status() == IntentStatus::Unpaid)
    {
        return Err(ChainError::RetryNotSafe { standing: IntentStatus::Unpaid }.into());
    }
    match (job.kind, &job.account) {
        (TreasuryJobKind::Collection, Some(account)) => {
            job.amount =
                AddressBalanceRecord::load(tx, (account, treasury.token(&job.token)?))?.uncollected;
            if job.amount.minor() <= 0 {
                return Err(ChainError::NotCollectable { reason: NOTHING_TO_SWEEP.into() }.into());
            }
        }
        (TreasuryJobKind::Withdrawal | TreasuryJobKind::Payment, Some(account)) => {
            DepositAccountRecord::load_on(tx, &treasury, account)?.check_not_deleted()?;
        }
        _ => {}
    }
    job.begin(tx, &treasury)?;
    TreasuryJob::read(tx, input.id, false)
}

request! {
    /// Cancels a job. A transaction that has already been broadcast may still be mined. Cancelling
    /// a failed sweep or deployment takes it off the list of open jobs, and the next deposit starts
    /// a new sweep.
    pub struct CancelTreasuryJob {
        /// The job.
        id: TreasuryJobId,
    }
}

pub(crate) fn cancel_job(
    tx: &mut Tx,
    input: &CancelTreasuryJob,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    let mut job = JobRecord::load(tx, input.id)?;
    match (job.status, job.intents.last()) {
        (TreasuryJobStatus::Sending, Some(last)) => {
            drop(cancel_intent(tx, &CancelIntent::new(*last), keyed)?)
        }
        (TreasuryJobStatus::Waiting, _) => {
            job.fail_with(tx, "it was cancelled")?;
            job.poll.reset(None);
            job.save(tx)?;
        }
        (TreasuryJobStatus::Failed, _) if job.flagged => {
            JobRecord { flagged: false, ..job }.put(tx)?
        }
        _ => return Err(wrong_status(&job)),
    }
    TreasuryJob::read(tx, input.id, false)
}

request! {
    /// Resolves a job that needs review, as an operator decides, and posts or releases its funds.
    pub struct ResolveTreasuryJob {
        /// The job.
        id: TreasuryJobId,
        /// Whether its coins moved.
        paid: bool,
        /// Why, in free text.
        reason: Text,
    } optional {
        /// What moved, if that was not the job's amount. It cannot be more than the job holds.
        amount: Amount,
        /// The block in which the coins moved. Without it, the intent's block, or else the last
        /// final block.
        block: i64,
    }
}

pub(crate) fn resolve_job(
    tx: &mut Tx,
    input: &ResolveTreasuryJob,
    keyed: &KeyedCall,
) -> Outcome<TreasuryJob> {
    check_reason(&input.reason)?;
    check_block("block", input.block)?;
    let mut job = JobRecord::load(tx, input.id)?;
    let (TreasuryJobStatus::NeedsReview, Some(&last)) = (job.status, job.intents.last()) else {
        return Err(wrong_status(&job));
    };
    if let Some(amount) = input.amount {
        let treasury = TreasuryRecord::load(tx, &job.network)?;
        let token = treasury.token(&job.token)?;
        let amount = token.money(amount)?;
        let fits = amount.minor() <= job.amount.minor()
            || (job.hold.is_none()
                && token.amount_if_fits(tx, amount.minor().unsigned_abs().into())?.is_some());
        if !input.paid || !fits || job.kind == TreasuryJobKind::Deployment {
            return Err(
                invalid("amount", "must be for a job that paid, and within what it holds").into()
            );
        }
        job.amount = amount;
    }

    job.block = input.block.or(job.block);
    if let Some(hold) = job.hold {
        let payer = tx.hold(hold)?.source;
        tx.link_to_account_for_redaction(&payer, RecordId::keyed(last))?;
    }
    job.put(tx)?;
    resolve_intent(tx, &ResolveIntent::new(last, input.paid, &input.reason), keyed)?;
    TreasuryJob::read(tx, input.id, false)
}
