//! Deciding the commands that will share one commit.

use super::deadlines::settle;
use super::error::BookError;
use super::keys::{key_required, once};
use super::memory::Memory;
use super::tx::{Outcome, Stop, Tx};
use crate::api::request::Field;
use crate::{Command, Error, Reply, Time};

/// A commit takes no further command or deadline once it has this many changes, which bounds the
/// size of a log row.
pub(super) const FULL: usize = 5000;

pub(super) struct Round {
    /// For the first of the commands, in order. The rest did not fit in this commit.
    pub answers: Vec<Result<Reply, Error>>,
    /// Whether something had to be loaded. If so the answers and the draft are worthless.
    pub unloaded: bool,
}

impl Round {
    /// Settles what is due, then runs commands, leaving their changes in the draft. It begins
    /// nothing more once that has `full` changes.
    pub(super) fn decide<'a>(
        memory: &mut Memory,
        commands: impl IntoIterator<Item = &'a Command>,
        now: Time,
        full: usize,
    ) -> Self {
        let mut round = Self { answers: Vec::new(), unloaded: false };
        if !memory.read_only {
            memory.now = memory.now.max(now);
            round.unloaded = settle(memory, full).is_err();
        }
        for command in commands {
            if memory.changes() >= full {
                break;
            }
            match execute(&mut Tx::new(memory), command) {
                Ok(reply) => round.answers.push(Ok(reply)),
                Err(Stop::Refused(error)) => round.answers.push(Err(error)),
                Err(Stop::Unloaded) => round.unloaded = true,
                Err(Stop::Unfinished) => break,
            }
        }
        round
    }
}

/// Runs one command. A refusal leaves nothing in the draft but the memory of its key.
pub(super) fn execute(tx: &mut Tx, Command { key, input }: &Command) -> Outcome<Reply> {
    input.check()?;
    if tx.memory.read_only && input.mode().writes() {
        return Err(BookError::ReadOnly {}.into());
    }
    let start = tx.memory.mark();
    let outcome = match (key, input.mode().takes_key()) {
        (Some(key), true) => {
            key.check().map_err(|invalid| invalid.within("key"))?;
            once(tx, key, input)
        }
        (None, false) => tx.attempt(|tx| input.run(tx, None)),
        (None, true) => Err(key_required().into()),
        (Some(_), false) => Err(BookError::UnknownField { field: "key".into() }.into()),
    };
    #[cfg(feature = "panic-for-tests")]
    assert!(key.as_deref() != Some("panic for tests"), "this build panics on request");
    tx.memory.end_step(start);
    outcome
}
