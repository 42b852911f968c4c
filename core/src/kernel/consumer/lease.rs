//! One worker at a time for each consumer.
//!
//! A worker needs the lease only while it has events. Acknowledging a page renews it in the same
//! commit, and an idle worker lets it lapse. So a lease is no deadline, and costs an idle book nothing.

use serde::{Deserialize, Serialize};

use super::{Consumer, ConsumerRecord};
use crate::kernel::{Outcome, Tx};
use crate::value::{Duration, Time};
use crate::wire::{Label, invalid, request};

const DEFAULT_LEASE_MS: i64 = 10_000;
const LEASE_MS: std::ops::RangeInclusive<i64> = 1000..=3_600_000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub worker: Label,
    /// When it was taken or last renewed.
    pub since: Time,
    pub length_ms: i64,
}

impl Lease {
    /// One from further in the future than its length was made by a wrong clock, and has lapsed too.
    pub(crate) fn left_ms(&self, now: Time) -> i64 {
        let age_ms = now.millis() - self.since.millis();
        if age_ms.abs() < self.length_ms { self.length_ms - age_ms } else { 0 }
    }
}

impl ConsumerRecord {
    pub(super) fn renew_lease(&mut self, worker: Option<&Label>, now: Time) {
        if let Some(lease) = self.lease.as_mut().filter(|lease| Some(&lease.worker) == worker) {
            lease.since = now;
        }
    }
}

request! {
    /// Takes a consumer's lease for a worker, or renews it. While another worker has it, nothing
    /// changes, and the reply names that one. `next_work` says when to call this.
    pub struct ClaimConsumer {
        /// The consumer's name.
        consumer: Label,
        /// A name that no other running worker has.
        worker: Label,
    } optional {
        /// How long the others wait for a worker that has gone silent, from a second to an hour. 10
        /// seconds unless given.
        lease: Duration,
    }
}

pub(crate) fn claim_consumer(tx: &mut Tx, input: &ClaimConsumer) -> Outcome<Consumer> {
    let length_ms = input.lease.map_or(DEFAULT_LEASE_MS, Duration::millis);
    if !LEASE_MS.contains(&length_ms) {
        return Err(invalid("lease", "must be a second to an hour").into());
    }
    let (record, now) = (tx.consumer(&input.consumer)?, tx.now());
    let is_anothers = |lease: &Lease| lease.worker != input.worker && lease.left_ms(now) > 0;
    if record.lease.as_ref().is_some_and(is_anothers) {
        return Ok(record.into());
    }
    let lease = Some(Lease { worker: input.worker.clone(), since: now, length_ms });
    Ok(tx.put_consumer(ConsumerRecord { lease, ..record }))
}

request! {
    /// Gives up a consumer's lease, so that another worker need not wait for it to lapse. If the
    /// worker does not have it, nothing changes.
    pub struct ReleaseConsumer {
        /// The consumer's name.
        consumer: Label,
        /// The worker that is stopping.
        worker: Label,
    }
}

pub(crate) fn release_consumer(tx: &mut Tx, input: &ReleaseConsumer) -> Outcome<Consumer> {
    let mut record = tx.consumer(&input.consumer)?;
    Ok(match record.lease.take_if(|lease| lease.worker == input.worker) {
        Some(_) => tx.put_consumer(record),
        None => record.into(),
    })
}
