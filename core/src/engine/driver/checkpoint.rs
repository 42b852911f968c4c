//! Emptying SQLite's write-ahead log after a redaction.
//!
//! Until a checkpoint, the main file still has the old pages, and the write-ahead log keeps earlier
//! versions of them until it is truncated. So a redaction is not answered before that. One that
//! found nothing to remove does it too, as it may be finishing a call that was cut short.

use super::step::{Cells, Failure, Rows};
use super::{Awaited, Driver, Step};
use crate::kernel::StorageError;

impl Driver {
    pub(super) fn checkpoint(&mut self) -> Step {
        let statements = self.sql.plain(&["PRAGMA wal_checkpoint(TRUNCATE)"]);
        self.ask(Awaited::Checkpoint, statements)
    }

    pub(super) fn take_checkpoint(&mut self, outcome: Result<Vec<Rows>, Failure>) -> Step {
        let (busy, problem) = match outcome {
            // SQLite reports a reader or a writer that is in the way in the first cell.
            Ok(results) => {
                let row = results.into_iter().flatten().next();
                let busy = row.is_some_and(|row| Cells::new(row).text() != "0");
                (busy, busy.then(|| "another connection kept the file in use".into()))
            }
            Err(failure) => (failure.is_lock_timeout(self.sql.dialect()), Some(failure.message)),
        };
        if busy && let Some(script) = self.turn.again(&self.sql.options, self.now) {
            return Step::Run(script);
        }
        for index in std::mem::take(&mut self.run.awaiting_checkpoint) {
            if let (Some(problem), Some(answer)) = (&problem, self.run.answers.get_mut(index)) {
                let detail = format!("the redacted text may still be in SQLite's files: {problem}");
                *answer = Err(StorageError::OutcomeUnknown { detail }.into());
            }
        }
        self.finish()
    }
}
