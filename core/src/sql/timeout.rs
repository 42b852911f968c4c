//! How long a call may take, and what it ends in when that has passed. The store keeps the time.

use std::time::Duration;

use serde::Deserialize;

use super::checkpoint::CheckpointStage;
use super::driver::{Awaited, SqlDriver, SqlStep};
use super::migration::Migration;
use super::open::Opening;
use super::step::{Failure, Options, Script, Statement};
use crate::engine::{Fault, Isolation};
use crate::kernel::{Error, StorageError};
use crate::wire::invalid;

const DEFAULT_MS: u32 = 30_000;
/// What the default leaves a call beside its wait for a lock.
const BESIDE_LOCK_MS: u32 = 20_000;

/// What a store was waiting for when a call's timeout passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Wait {
    /// The calls before this one, or anything else that came before a script was sent.
    Turn,
    /// A free connection of the application's pool.
    ApplicationPool,
    /// A free connection among those that the process keeps for the URL.
    SharedPool,
    /// A new connection.
    Connection,
    /// The reply to a script, which the database may therefore have run.
    Reply,
    /// The same on a caller's connection. The store drops the driver, and sees to it that no part of
    /// the call can be committed.
    CallersReply,
}

impl Wait {
    fn detail(self) -> String {
        let what = match self {
            Self::Turn => "before the call had its turn at the database",
            Self::ApplicationPool => {
                "while the application's pool had no free connection. If its connections are \
                 held by callers of the book, they are all waiting for one more: use \
                 `book.within` on the connection that you hold, or open the book by its URL"
            }
            Self::SharedPool => {
                "while all the connections for this URL were in use. Its `connection_limit` \
                 says how many there are"
            }
            Self::Connection => "while connecting",
            Self::Reply => "with no reply from the database",
            Self::CallersReply => "with no reply on your connection, so roll your transaction back",
        };
        format!("the timeout passed {what}")
    }

    /// The answer to a call that no driver can answer, once its timeout has passed.
    pub fn error(self) -> Error {
        StorageError::StorageFailed { detail: self.detail() }.into()
    }
}

impl Failure {
    /// The outcome of a script that the store gave up. That ends the run.
    pub fn timed_out(wait: Wait) -> Self {
        Self { code: String::new(), message: wait.detail(), timeout: Some(wait) }
    }
}

impl Options {
    /// The longest that a call may take, from when it is made.
    pub fn timeout(&self) -> Duration {
        let default = DEFAULT_MS.max(self.lock_timeout_ms.saturating_add(BESIDE_LOCK_MS));
        Duration::from_millis(self.timeout_ms.unwrap_or(default).into())
    }

    /// A run ends at the first deadline among its calls, so it takes only calls that were made within
    /// this time of the first. A call with less than this left is not begun, since it would only cost
    /// a connection and leave a commit in doubt.
    pub fn timeout_margin(&self) -> Duration {
        self.timeout() / 10
    }

    /// A wait for a lock is made to end first, with its own error and its connection intact.
    pub(super) fn check_timeouts(&mut self) -> Result<(), Error> {
        if !(1..=3_600_000).contains(&self.lock_timeout_ms) {
            return Err(invalid("lock_timeout", "must be a millisecond to an hour").into());
        }
        let Some(timeout_ms) = self.timeout_ms else { return Ok(()) };
        if !(1..=86_400_000).contains(&timeout_ms) {
            return Err(invalid("timeout", "must be a millisecond to a day").into());
        }
        if self.lock_timeout_ms >= timeout_ms {
            self.lock_timeout_ms = timeout_ms.div_ceil(2);
        }
        Ok(())
    }
}

impl Script {
    /// A step of an import or a migration.
    pub(super) fn step(statements: Vec<Statement>) -> Self {
        Self { renews_timeout: true, ..Self::new(statements) }
    }
}

impl<Reply: 'static> SqlDriver<Reply> {
    /// Whether the next script is a step of work whose length depends on the book: of a scan, a
    /// migration, or a call by itself that goes on after a commit. Tidying up after a checkpoint
    /// counts too, so that it is never left out.
    pub(super) fn is_next_step(&self, after_commit: bool) -> bool {
        let is_step = self.engine.is_scanning()
            || matches!(self.awaited, Some(Awaited::Open(Opening::Migrating(_), _)))
            || matches!(self.awaited, Some(Awaited::Checkpoint(CheckpointStage::Detach, _)))
            || (after_commit && self.engine.is_on_only_call());
        is_step && !self.sql.is_within()
    }

    pub(super) fn time_out(&mut self, wait: Wait, failure: Failure) -> SqlStep<Reply> {
        self.isolation = Isolation::Autocommit;
        let awaited = self.awaited.take();
        let detail = failure.message.clone();
        let fault = match &awaited {
            Some(awaited) if awaited.commits() && wait == Wait::Reply => Fault::InDoubt(detail),
            _ => Fault::Failed(detail),
        };
        let error = match awaited {
            Some(Awaited::Checkpoint(stage, answers)) => {
                return self.take_checkpoint(stage, answers, Err(failure));
            }
            Some(Awaited::Open(Opening::Migrating(_), _)) => Migration::failed(&self.sql, failure),
            _ => StorageError::StorageFailed { detail: failure.message },
        };
        SqlStep::Done(self.engine.abandon_after(fault, error.into()))
    }
}
