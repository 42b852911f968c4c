//! The engine without SQL, for a database that answers its typed requests.

use crate::api::{Command, REGISTRY, Reply};
pub use crate::engine::{
    Action, BookRow, Check, Fault, Fetch, Fetched, FetchedRecord, Isolation, Lock, LockMode,
    Request, Response, Settings, StoredRecord, Unnumbered, Write,
};
pub use crate::kernel::cache::{Head, KeyRange, Table};
pub use crate::kernel::deadlines::{DEADLINE_END, DEADLINE_START};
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
}
