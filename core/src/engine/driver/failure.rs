//! What a driver does when a script fails: try again, find out whether a commit landed, or give up.

use super::step::{Dialect, Failure};
use super::{Answer, Awaited, Driver, Holding, Step};
use crate::kernel::StorageError;
use crate::kernel::backing::{LogRange, PendingLoads};
use crate::kernel::log::LogRow;
use crate::kernel::memory::Savepoint;
use crate::{Cause, Error};

/// How many times one call carries on after the database failed.
const RETRIES: u8 = 2;

/// What has gone wrong for the commands at hand.
#[derive(Default)]
pub(super) struct Trouble {
    failures: u8,
    doubt: Option<Doubt>,
    /// How many of the waiting commands were in a guessed commit that may still be on its way. It
    /// can land until the book's `seq` moves.
    pub strays: usize,
}

/// A commit whose statements failed, so that it may or may not be in the log.
struct Doubt {
    row: LogRow,
    answers: Vec<Answer>,
    failure: Failure,
}

impl Trouble {
    /// The part of the log that would end the doubt, if there is one.
    pub(super) fn evidence(&self) -> Option<PendingLoads> {
        let log_ranges = [LogRange::of_commit(self.doubt.as_ref()?.row.seq)].into();
        Some(PendingLoads { log_ranges, ..PendingLoads::default() })
    }

    fn unless_it_is_too_much(&self, failure: Failure) -> Result<(), Error> {
        if self.failures <= RETRIES {
            return Ok(());
        }
        Err(StorageError::StorageFailed { detail: failure.message }.into())
    }
}

impl Failure {
    pub(super) fn is_lock_timeout(&self, dialect: Dialect) -> bool {
        match dialect {
            Dialect::Sqlite => {
                // An extended result code has the primary one in its low byte.
                self.code.starts_with("SQLITE_BUSY")
                    || self.code.parse().is_ok_and(|code: u32| code & 0xff == 5)
            }
            Dialect::Postgresql => self.code == "55P03",
            Dialect::Mysql => self.code == "1205",
        }
    }

    /// Whether SQLite turned down a guessed commit: the guess was wrong, or the file is in use.
    pub(super) fn is_miss(&self, dialect: Dialect) -> bool {
        let wrong = self.message.ends_with("NOT NULL constraint failed: holdbook_log.book");
        dialect == Dialect::Sqlite && (wrong || self.is_lock_timeout(dialect))
    }

    /// Whether PostgreSQL turned the statement down, for its data, a constraint, a read-only server,
    /// its name, a missing right or a limit. Then nothing is still on its way.
    fn is_verdict(&self, dialect: Dialect) -> bool {
        let classes = ["22", "23", "25", "26", "42", "54"];
        dialect == Dialect::Postgresql && classes.iter().any(|class| self.code.starts_with(class))
    }
}

impl Driver {
    pub(super) fn take_failure(
        &mut self,
        awaited: Option<Awaited>,
        mut failure: Failure,
    ) -> Result<(), Error> {
        // A prepared statement exists already, or does not exist.
        if ["42P05", "26000"].contains(&&*failure.code) {
            failure.message += ". Behind a pooler that does not track them, turn `prepare` off";
        }
        let (dialect, waited_ms) = (self.sql.dialect(), self.sql.options.lock_timeout_ms);
        let guessed = std::mem::take(&mut self.run.holding) == Holding::Nothing;
        (self.run.fresh, self.run.scan) = (false, None);
        if failure.is_lock_timeout(dialect) {
            return Err(StorageError::LockTimeout { waited_ms }.into());
        }
        self.memory = None;
        let trouble = &mut self.run.trouble;
        trouble.failures = trouble.failures.saturating_add(1);
        match awaited {
            Some(Awaited::Commit { row, answers }) if !failure.is_verdict(dialect) => {
                // SQLite runs within the process, so nothing can be on its way to it.
                if guessed && dialect != Dialect::Sqlite {
                    trouble.strays = trouble.strays.max(answers.len());
                }
                trouble.doubt = Some(Doubt { row, answers, failure });
                Ok(())
            }
            _ => trouble.unless_it_is_too_much(failure),
        }
    }

    /// Once the [`Trouble::evidence`] is loaded: answers the commands if their commit is in the log.
    pub(super) fn end_doubt(&mut self) -> Result<(), Error> {
        let Some(doubt) = self.run.trouble.doubt.take() else { return Ok(()) };
        let loads = self.memory.as_mut().and_then(|memory| memory.loads());
        let window = LogRange::of_commit(doubt.row.seq);
        if loads.and_then(|loads| loads.log_ranges.get(&window)?.first()) != Some(&doubt.row) {
            return self.run.trouble.unless_it_is_too_much(doubt.failure);
        }
        self.run.trouble.strays = 0;
        self.deliver(doubt.answers);
        Ok(())
    }

    /// Answers every waiting command with `error`, or as unknown if its commit is in doubt.
    pub(super) fn give_up(&mut self, error: Error) -> Step {
        let doubted = self.run.trouble.doubt.take().map_or(0, |doubt| doubt.answers.len());
        let unknown = doubted.max(self.run.trouble.strays);
        let detail = match error.cause() {
            Cause::Storage(StorageError::StorageFailed { detail }) => detail.clone(),
            Cause::Storage(StorageError::LockTimeout { .. }) => "the book stayed locked".into(),
            cause => cause.to_string(),
        };
        self.memory.iter_mut().for_each(|memory| memory.undo(Savepoint::default()));
        let answers = (0..self.run.waiting.len()).map(|index| match index < unknown {
            true => Err(StorageError::OutcomeUnknown { detail: detail.clone() }.into()),
            false => Err(error.clone()),
        });
        self.deliver(answers.collect());
        self.finish()
    }
}
