//! Copying SQLite's write-ahead log into its main file.
//!
//! Before 3.51.3, SQLite can corrupt a database if a commit resets the log just as a checkpoint
//! begins: its WAL-reset bug. So its automatic checkpoints are off, and a driver's own keep every
//! writer out. SQLite's modes that take the write lock will not do, since they go on without it when
//! it is taken.

use super::driver::{Answers, Awaited, SqlDriver, SqlStep};
use super::step::{Cells, Dialect, Failure, Rows, Script};
use crate::kernel::StorageError;
use crate::value::Time;

const EVERY_MS: i64 = 1000;
/// This bounds the log under a caller's clock that stands still.
const EVERY_COMMITS: u32 = 2000;

/// A connection cannot checkpoint inside its own transaction, so it takes the write lock through a
/// second name for the same file.
const CHECKPOINT: [&str; 6] = [
    "ATTACH (SELECT file FROM pragma_database_list WHERE seq = 0) AS holdbook_lock",
    "BEGIN",
    "DELETE FROM holdbook_lock.holdbook_books WHERE false",
    "PRAGMA main.wal_checkpoint(PASSIVE)",
    "ROLLBACK",
    DETACH,
];
/// Until this has run, the connection's `BEGIN IMMEDIATE` would be in its own way.
const DETACH: &str = "DETACH holdbook_lock";

/// Truncating needs the write lock for itself. But no commit can reset a log that has a page still to
/// be copied, so one is written first, with no change in the end.
const TRUNCATE: [&str; 5] = [
    "BEGIN IMMEDIATE",
    "UPDATE holdbook_books SET base = ~base WHERE id = (SELECT min(id) FROM holdbook_books)",
    "UPDATE holdbook_books SET base = ~base WHERE id = (SELECT min(id) FROM holdbook_books)",
    "COMMIT",
    "PRAGMA main.wal_checkpoint(TRUNCATE)",
];

/// What the script that is out does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CheckpointStage {
    Copy,
    Detach,
    Truncate,
}

#[derive(Default)]
pub(super) struct Checkpoints {
    last: Option<Time>,
    commits_since: u32,
    /// Whether the run at hand has committed.
    has_committed: bool,
    /// The indexes of its calls that may rewrite what was committed before.
    redactions: Vec<usize>,
}

impl Checkpoints {
    pub(super) fn start(&mut self, redactions: Vec<usize>) {
        (self.has_committed, self.redactions) = (false, redactions);
    }

    pub(super) fn committed(&mut self) {
        (self.has_committed, self.commits_since) = (true, self.commits_since.saturating_add(1));
    }

    pub(super) fn done(&mut self, now: Time) {
        (self.last, self.commits_since) = (Some(now), 0);
    }

    fn is_due(&self, now: Time) -> bool {
        let is_old = |last: Time| now.millis().abs_diff(last.millis()) >= EVERY_MS.unsigned_abs();
        self.has_committed && (self.last.is_none_or(is_old) || self.commits_since >= EVERY_COMMITS)
    }
}

impl<Reply: 'static> SqlDriver<Reply> {
    /// Ends a run, after a checkpoint if that is due.
    ///
    /// Until a checkpoint the main file still has the old pages, and the log keeps earlier versions
    /// of them until it is truncated. So a redaction is not answered before that. One that found
    /// nothing to remove does it too, as it may be finishing a call that was cut short.
    pub(super) fn checkpoint(&mut self, answers: Answers<Reply>) -> SqlStep<Reply> {
        let redactions = &mut self.checkpoints.redactions;
        redactions.retain(|index| answers.get(*index).is_some_and(Result::is_ok));
        let (stage, statements) = match redactions.is_empty() {
            _ if self.sql.dialect() != Dialect::Sqlite || self.sql.is_within() => {
                return SqlStep::Done(answers);
            }
            false => (CheckpointStage::Truncate, &TRUNCATE[..]),
            true if self.checkpoints.is_due(self.now) => (CheckpointStage::Copy, &CHECKPOINT[..]),
            true => return SqlStep::Done(answers),
        };
        self.run(Awaited::Checkpoint(stage, answers), self.sql.plain(statements))
    }

    /// A checkpoint for a host to make by itself. It runs each script, whatever came of the one before.
    pub(crate) fn checkpoint_scripts(&self) -> Vec<Script> {
        let (copy, detach) = CHECKPOINT.split_at(CHECKPOINT.len() - 1);
        [copy, detach].map(|statements| Script::new(self.sql.plain(statements))).into()
    }

    /// The commits are stored whatever comes of it.
    pub(super) fn take_checkpoint(
        &mut self,
        stage: CheckpointStage,
        mut answers: Answers<Reply>,
        outcome: Result<Vec<Rows>, Failure>,
    ) -> SqlStep<Reply> {
        // If another writer had the lock, the next commit tries again.
        let was_locked = outcome.as_ref().is_err_and(|it| it.is_lock_timeout(Dialect::Sqlite));
        if stage != CheckpointStage::Detach && !was_locked {
            self.checkpoints.done(self.now);
        }
        let problem = match (stage, outcome) {
            (CheckpointStage::Copy, Err(_)) => {
                let detach = Awaited::Checkpoint(CheckpointStage::Detach, answers);
                return self.run(detach, self.sql.plain(&[DETACH]));
            }
            (CheckpointStage::Truncate, Err(failure)) => failure.message,
            (CheckpointStage::Truncate, Ok(results)) if was_blocked(&results) => {
                "another connection kept the file in use".into()
            }
            _ => return SqlStep::Done(answers),
        };
        for index in &self.checkpoints.redactions {
            let detail = format!("the redacted text may still be in SQLite's files: {problem}");
            answers[*index] = Err(StorageError::OutcomeUnknown { detail }.into());
        }
        SqlStep::Done(answers)
    }
}

impl CheckpointStage {
    /// Whether the script is to be run again. Only a redaction waits for its checkpoint.
    pub(super) fn must_wait(self, outcome: &Result<Vec<Rows>, Failure>) -> bool {
        self == Self::Truncate
            && match outcome {
                Ok(results) => was_blocked(results),
                Err(failure) => failure.is_lock_timeout(Dialect::Sqlite),
            }
    }
}

/// SQLite reports a reader or a writer that is in the way in the first cell.
fn was_blocked(results: &[Rows]) -> bool {
    results.iter().flatten().next().is_some_and(|row| Cells::new(row.clone()).text() != "0")
}
