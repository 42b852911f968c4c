//! One round of a runner's loop: the steps that it claims, or the reads that are due.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use holdbook::chain::{
    ChainCall, ChainRead, ChainReadScope, ChainStep, ClaimChainSteps, GetChainNetwork, GetDueReads,
    GetRunnerSleep, IntentId, NodeJson, ReportChainRead, ReportChainStep,
};
use holdbook::{BookError, Error, Operations};

use super::{Runner, SharedEndpoints, Signer, SignerRefusal, Stop, describe};

/// What one of a runner's loops does.
#[derive(Clone, Copy)]
pub(super) enum Job<'a> {
    Steps(&'a Signer),
    Reads(ChainReadScope),
}

pub(super) struct Round {
    pub done: usize,
    pub sleep: Duration,
}

impl Round {
    fn busy(done: usize) -> Self {
        Self { done, sleep: Duration::ZERO }
    }

    fn idle(sleep: Duration) -> Self {
        Self { done: 0, sleep }
    }
}

fn millis(count: i64) -> Duration {
    Duration::from_millis(count.max(0).unsigned_abs())
}

fn claim_key() -> String {
    let random = || RandomState::new().hash_one(std::process::id());
    format!("runner/{:016x}{:016x}", random(), random())
}

/// Why the book could not read a report, such as one that is too large.
fn why_invalid(error: Error) -> Result<String, Error> {
    if error.code() == "invalid_input" { Ok(error.to_string()) } else { Err(error) }
}

impl Runner {
    pub(super) async fn round(&self, job: Job<'_>, stop: &Stop) -> Result<Round, Error> {
        let connect = || async {
            let network = GetChainNetwork::new(self.network.clone());
            SharedEndpoints::new(self, &self.book.chain().network(network).await?)
        };
        let endpoints = self.endpoints.get_or_try_init(connect).await?;
        match job {
            Job::Steps(signer) => self.claim_steps(endpoints, signer, stop).await,
            Job::Reads(scope) => self.due_reads(endpoints, scope, stop).await,
        }
    }

    async fn claim_steps(
        &self,
        endpoints: &SharedEndpoints,
        signer: &Signer,
        stop: &Stop,
    ) -> Result<Round, Error> {
        // A claim is stored even when it is empty.
        let until_due = GetRunnerSleep::new(self.network.clone(), self.poll);
        let sleep_ms = self.book.chain().runner_sleep_ms(until_due.wallet(&signer.address)).await?;
        if sleep_ms > 0 {
            return Ok(Round::idle(millis(sleep_ms)));
        }
        let claim = ClaimChainSteps::new(self.network.clone()).wallet(&signer.address);
        let claim = claim.limit(self.concurrency as i64);
        let steps = self.book.chain().claim_steps(claim_key(), claim).await?.steps;
        let mut work = Vec::new();
        for step in steps {
            work.push(self.do_step(endpoints, signer, step, stop));
        }
        let reported: Result<Vec<()>, Error> = join_all(work).await.into_iter().collect();
        Ok(Round::busy(reported?.len()))
    }

    async fn do_step(
        &self,
        endpoints: &SharedEndpoints,
        signer: &Signer,
        step: ChainStep,
        stop: &Stop,
    ) -> Result<(), Error> {
        let id = step.id.parse::<IntentId>();
        let id = id.map_err(|error| BookError::Internal { detail: error.to_string() })?;
        let blank = ReportChainStep::new(id, step.number);
        let report = blank.clone();
        let report = match step.method {
            Some(method) => report.result(endpoints.call(self, (method, step.params), stop).await),
            None => match (signer.sign)(step.unsigned).await.map_err(|error| error.downcast()) {
                Ok(signed) => report.result(signed),
                Err(Ok(refusal)) => {
                    let SignerRefusal(reason) = *refusal;
                    report.refusal(reason)
                }
                Err(Err(error)) => {
                    let report = report.error(describe(&*error));
                    self.report(error);
                    report
                }
            },
        };
        if let Err(error) = self.book.chain().report_step(report).await {
            self.book.chain().report_step(blank.error(why_invalid(error)?)).await?;
        }
        Ok(())
    }

    async fn due_reads(
        &self,
        endpoints: &SharedEndpoints,
        scope: ChainReadScope,
        stop: &Stop,
    ) -> Result<Round, Error> {
        let request = GetDueReads::new(self.network.clone()).scope(scope);
        let due = match self.book.chain().due_reads(request).await {
            Err(error) if error.code() == "treasury_not_found" && self.signer.is_some() => {
                return Ok(Round::idle(self.poll));
            }
            due => due?,
        };
        let count = due.reads.len();
        for read in due.reads {
            self.do_read(endpoints, read, stop).await?;
        }
        let until_next = due.next_at.map(|at| millis(at.millis() - due.now.millis()));
        Ok(match count {
            0 => Round::idle(until_next.map_or(self.poll, |wait| wait.min(self.poll))),
            _ => Round::busy(count),
        })
    }

    async fn do_read(
        &self,
        endpoints: &SharedEndpoints,
        read: ChainRead,
        stop: &Stop,
    ) -> Result<(), Error> {
        let mut calls = Vec::new();
        for ChainCall { method, params, .. } in read.calls {
            calls.push(async move {
                match stop.is_set() {
                    true => NodeJson::default(),
                    false => endpoints.call(self, (method, params), stop).await,
                }
            });
        }
        let answers: Vec<_> = stream::iter(calls).buffered(self.concurrency).collect().await;
        if stop.is_set() {
            return Ok(());
        }
        let blank = ReportChainRead::new(read.id, read.number);
        let outcome = match self.book.chain().report_read(blank.clone().answers(answers)).await {
            Ok(outcome) => outcome,
            Err(error) => self.book.chain().report_read(blank.error(why_invalid(error)?)).await?,
        };
        if let Some(problem) = outcome.problem {
            self.report(format!("a read failed: {problem}").into());
        }
        Ok(())
    }
}
