//! The chain reads of a job. A split reads the splitter's nonce for the settlement address, and a
//! deployment reads the code at its address.
//!
//! The splitter's nonce is separate from the hot wallet's. Splits take it one at a time: the first
//! in the queue gets its turn once a node shows that the nonces of all open splits have been used.

use serde_json::json;

use super::{JobRecord, MAX_INTENTS_PER_JOB, TreasuryJobKind, job_listing};
use crate::intents::RpcCall;
use crate::intents::unhex;
use crate::intents::{
    CancelIntent, ChainEvent, ChainNetworkId, IntentId, IntentProblem, IntentRecord, IntentStatus,
    TreasuryJobStatus, cancel_intent, network_scope,
};
use crate::kernel::{KeyedCall, Outcome, Tx};
use crate::treasury::contract::{block_by_hash, call_data, decode_word, eth_call};
use crate::treasury::reads::{Answers, ChainReader, NextRead, ReadPoll, ReadResult};
use crate::treasury::scan::ScanRecord;
use crate::treasury::setup::TreasuryRecord;

/// After this many failed gas estimates in a row, a split gives up its nonce if another is waiting.
const MAX_FAILED_ESTIMATES: u32 = 8;

pub(in crate::treasury) fn listed_jobs(
    tx: &mut Tx,
    (list, network): (&str, &str),
    limit: usize,
) -> Outcome<Vec<JobRecord>> {
    let listed = tx.listed_in(&network_scope(network), &job_listing(list, network), None, limit)?;
    tx.each(listed, |tx, (_, id)| tx.get(&id))
}

/// Makes the first split in the queue due to read, since a change to another split may have freed
/// the nonce. The splits behind it do not read.
pub(super) fn wake_next_split(tx: &mut Tx, changed: &JobRecord) -> Outcome<()> {
    let Some(mut first) = listed_jobs(tx, ("turn", &changed.network), 1)?.pop() else {
        return Ok(());
    };
    if first.poll.due.is_none_or(|due| due > tx.now() && first.id != changed.id) {
        first.poll.due = Some(tx.now());
        tx.put(first);
    }
    Ok(())
}

impl JobRecord {
    /// Whether the splits before this one have used their nonces, and no other split has `nonce`.
    fn can_take_nonce(&self, tx: &mut Tx, nonce: i64) -> Outcome<bool> {
        let others = listed_jobs(tx, ("nonce", &self.network), usize::MAX)?.into_iter();
        let mut taken = others.filter(|other| other.id != self.id).filter_map(|it| it.split_nonce);
        let later = |other: i64| self.split_nonce.is_some_and(|own| other > own);
        Ok(taken.all(|other| other < nonce || (other > nonce && later(other))))
    }

    /// Cancels an intent that has sent nothing. If it is the job's last intent, the job fails with
    /// it.
    fn cancel_unsent(&mut self, tx: &mut Tx, intent: IntentId) -> Outcome<()> {
        self.put(tx)?;
        let keyed = KeyedCall { key: self.key.clone(), id: intent.into() };
        cancel_intent(tx, &CancelIntent::new(intent), &keyed)?;
        *self = Self::load(tx, self.id)?;
        Ok(())
    }

    fn on_split_nonce(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        nonce: i64,
    ) -> Outcome<NextRead> {
        let (free, same) = (self.can_take_nonce(tx, nonce)?, self.split_nonce == Some(nonce));
        match (self.status, self.split_nonce, self.intents.last().copied()) {
            (TreasuryJobStatus::Waiting, None, _) if free => {
                self.split_nonce = Some(nonce);
                self.submit_intent(tx, treasury)?;
            }
            // Its transaction reverted, and that is final. If the splitter's nonce is still the one
            // that it passed, the cause was not a nonce conflict.
            (TreasuryJobStatus::Waiting, Some(_), _)
                if same || self.intents.len() >= MAX_INTENTS_PER_JOB =>
            {
                self.fail_with(tx, "its transaction reverted")?;
                return Ok(NextRead::Never);
            }
            (TreasuryJobStatus::Waiting, Some(_), _) => {
                (self.split_nonce, self.spare_try) = (None, false);
                tx.emit(ChainEvent::JobRetried, self.id);
                return Ok(NextRead::Now);
            }
            (TreasuryJobStatus::Sending, _, Some(last)) => {
                let intent = IntentRecord::load(tx, last)?;
                let queued = intent.status() == IntentStatus::Queued;
                let Some((IntentProblem::EstimateFailed, detail)) =
                    intent.progress.problem.filter(|_| queued)
                else {
                    return Ok(NextRead::Backoff);
                };
                // With a stale nonce the gas estimate fails, so the call would never be sent, and
                // no revert would trigger a retry. Replace the intent instead.
                if !same && self.intents.len() < MAX_INTENTS_PER_JOB {
                    if free {
                        self.split_nonce = Some(nonce);
                        self.submit_intent(tx, treasury)?;
                        self.cancel_unsent(tx, last)?;
                    }
                } else if intent.progress.waits >= MAX_FAILED_ESTIMATES
                    && !listed_jobs(tx, ("turn", &self.network), 1)?.is_empty()
                {
                    self.cancel_unsent(tx, last)?;
                    self.detail = Some(detail);
                    return Ok(NextRead::Never);
                }
            }
            _ => {}
        }
        Ok(NextRead::Backoff)
    }
}

/// After this many polls, a deployment is looked for in the latest block.
const MAX_WAITS_FOR_STATE: u32 = 20;

impl ChainReader for JobRecord {
    fn network(&self) -> &ChainNetworkId {
        &self.network
    }

    fn poll(&mut self) -> &mut ReadPoll {
        &mut self.poll
    }

    fn calls(&self, tx: &mut Tx, treasury: &TreasuryRecord) -> Outcome<Vec<RpcCall>> {
        if self.kind != TreasuryJobKind::Deployment {
            let data = call_data("nonces(address)", &[&treasury.settlement]);
            return Ok(vec![eth_call(&treasury.splitter, data, "latest".into())]);
        }
        let scan = ScanRecord::load(tx, &self.network)?;
        // The node may have dropped the final block's state. Code stays, so a later block will do,
        // but not `latest`, which on a node that lags is an earlier one.
        let height = if self.poll.problem.is_some() { scan.position } else { scan.final_block };
        let hash = scan.hash_at(tx, height)?.filter(|_| self.block <= Some(scan.final_block));
        // Unless that keeps failing too, as when the scan has stopped and its block has grown old.
        let is_stuck = self.poll.problem.is_some() && self.poll.waits > MAX_WAITS_FOR_STATE;
        let block = |hash: String| if is_stuck { "latest".into() } else { block_by_hash(&hash) };
        let code = |hash| ("eth_getCode", json!([self.destination, block(hash)]));
        Ok(Vec::from_iter(hash.map(code)))
    }

    fn on_answers(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        answers: &Answers,
    ) -> ReadResult {
        if self.kind != TreasuryJobKind::Deployment {
            let nonce = decode_word(answers.result(0)?, "nonce from the splitter")?;
            if nonce >= 1 << 53 {
                return Err("the splitter's nonce is too large".to_owned().into());
            }
            return Ok(self.on_split_nonce(tx, treasury, nonce.as_i64())?);
        }
        // The read has no call until the scan has finalized the deployment's block.
        if answers.0.is_empty() {
            return Ok(NextRead::Backoff);
        }
        let code = answers.result(0)?.as_str().and_then(unhex);
        if code.ok_or_else(|| "the answer has no code".to_owned())?.is_empty() {
            self.fail_with(tx, "the address has no code after its transaction")?;
        } else {
            let block = self.block.unwrap_or(ScanRecord::load(tx, &self.network)?.final_block);
            self.confirm(tx, treasury, block)?;
        }
        Ok(NextRead::Never)
    }

    fn store(&self, tx: &mut Tx) -> Outcome<()> {
        self.save(tx)
    }
}
