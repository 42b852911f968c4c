//! The engine without SQL, for a database that answers its typed requests.

use crate::api::{Command, REGISTRY, Reply};
pub use crate::engine::{
    Action, BookRow, Check, Fault, Fetch, Fetched, FetchedRecord, Grouping, Isolation, Lock,
    LockMode, Request, Response, Settings, StoredRecord, Unnumbered, Write,
};
use crate::kernel::Error;
pub use crate::kernel::cache::{Head, KeyRange, Table};
pub use crate::kernel::deadlines::{DEADLINE_END, DEADLINE_START};
pub use crate::kernel::listing::KINDS_END;
pub use crate::kernel::log::{BEFORE_TICKETS, LogQuery, LogRow};
pub use crate::kernel::memory::Identity;
pub use crate::kernel::rows::ABSENT;
use crate::value::Time;

/// What a [`Driver`](super::Driver) runs, and it is called in the same way.
pub struct Engine(crate::engine::Engine<Reply>);

impl Engine {
    /// An engine for a book whose row exists.
    pub fn new(settings: Settings) -> Self {
        Self(crate::engine::Engine::new(&REGISTRY, settings))
    }

    /// Begins work on `commands`.
    pub fn start(&mut self, commands: Vec<Command>, now: Time, random: u64) -> Action<Reply> {
        self.0.start(commands.into_iter().map(|command| command.0).collect(), now, random)
    }

    /// Goes on with the outcome of the last request.
    pub fn resume(&mut self, outcome: Result<Response, Fault>, now: Time) -> Action<Reply> {
        self.0.resume(outcome, now)
    }

    /// The book's time when calls last ran.
    pub fn decided_at(&self) -> Option<Time> {
        self.0.decided_at()
    }

    /// The answers that are final, of a run that has not ended.
    pub fn answers(&self) -> &[Result<Reply, Error>] {
        self.0.answers()
    }

    /// If a commit is out: how it was put together, and the answers that wait for it.
    pub fn pending_commit(&mut self) -> Option<(Grouping, &[Result<Reply, Error>])> {
        self.0.pending_commit()
    }

    /// Has a run that has just started put its commit together as another did. The caller limits
    /// the calls.
    pub fn group_as(&mut self, grouping: Grouping) {
        self.0.group_as(grouping);
    }
}
