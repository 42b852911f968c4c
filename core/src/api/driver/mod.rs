//! Keeping a book in SQL, without IO. A store runs the statements that a [`Driver`] asks for.
//!
//! A store's whole job, for the commands that are waiting:
//!
//! 1. Call [`Driver::start`].
//! 2. On [`Step::Run`], wait out its delay, run its statements in order on one connection in
//!    autocommit mode, and pass their rows to [`Driver::resume`]. A new connection first runs
//!    [`Options::connection_setup`]. If anything fails, pass the failure instead, having left no
//!    transaction open: roll back on SQLite, and close the connection to a server. If MySQL answered
//!    with an error, roll back first. It keeps the locks until it notices the closing, and the
//!    driver's next try would find them taken.
//! 3. On [`Step::Done`], hand out the answers. Only now may the connection serve anything else.
//!
//! A store also keeps the time. When a call's [`Options::timeout`] has passed, it stops waiting,
//! closes the connection, and passes [`Failure::timed_out`]. The next step is then `Done`.
//!
//! The answers come from nowhere but `Done`, so none can leave before its commit.
//!
//! A store has three kinds of driver:
//!
//! | Options | Runs |
//! |---|---|
//! | [`Options::shared`] | Every call at first. A call that it [finds blocked](Driver::is_blocked) goes to the next |
//! | Neither | Calls that may wait for the whole lock timeout, on a connection of their own. Scans have another such driver |
//! | [`Options::within`] | One call at a time, on a caller's connection and in its transaction |
//!
//! A store neither sets up, rolls back nor closes a caller's connection. It passes on each failure
//! as it is. After [`Step::Failed`], and whenever it leaves a run unfinished, it runs
//! [`Driver::undo`]. Any such driver can serve any caller next: as always, the database confirms
//! what it has cached before an answer relies on that.

#[doc(hidden)] // For the simulator alone, and not part of the promised API.
pub mod engine;
mod report;

pub use report::CallReport;

use super::{Command, REGISTRY, Reply};
use crate::kernel::Error;
pub use crate::sql::{
    Address, Cell, Cost, DatabaseUrl, Dialect, Failure, Import, ImportStep, Options, Param,
    Placeholders, Rows, Script, ServerUrl, Statement, Tls, TlsMode, Wait, Within,
};
use crate::sql::{SqlDriver, SqlStep};
use crate::value::Time;

/// Keeps one book in one database, for one set of commands at a time.
pub struct Driver(SqlDriver<Reply>);

/// What a driver needs next.
#[derive(Debug)]
pub enum Step {
    /// Run these, then call `resume`.
    Run(Script),
    /// An answer for each command, in order. Whatever they changed is committed.
    Done(Vec<Result<Reply, Error>>),
    /// Only inside a caller's transaction. Run [`Driver::undo`], and then give the caller the last
    /// failure as the database's driver raised it, so that their retry recognises a deadlock.
    Failed,
}

impl Driver {
    /// A driver that has not yet touched the database. Its first command opens the book, so a
    /// store starts with an [`IdFor`](crate::IdFor), which reads nothing else.
    pub fn new(options: Options) -> Result<Self, Error> {
        SqlDriver::new(&REGISTRY, options).map(Self)
    }

    /// Begins work on `commands`, which share commits. `now` is the host's time, and `random` must
    /// differ from run to run and from process to process. A run that was left unfinished is
    /// forgotten: its connection must have been closed.
    pub fn start(&mut self, commands: Vec<Command>, now: impl Into<Time>, random: u64) -> Step {
        let calls = commands.into_iter().map(|command| command.0).collect();
        self.0.start(calls, now.into(), random).into()
    }

    /// Goes on with the rows of each statement of the last [`Step::Run`], or with its failure.
    pub fn resume(&mut self, outcome: Result<Vec<Rows>, Failure>, now: impl Into<Time>) -> Step {
        self.0.resume(outcome, now.into()).into()
    }

    /// Whether an answer of a shared driver only means that its command has to wait for a lock. It
    /// has taken no effect.
    pub fn is_blocked(&self, answer: &Result<Reply, Error>) -> bool {
        self.0.is_blocked(answer)
    }

    /// What the last run cost. `pipelined` says that the store sends each script as one request.
    pub fn cost(&self, pipelined: bool) -> Cost {
        self.0.cost(pipelined)
    }

    /// Where the book is, once it has been opened. This goes into [`Within::location`].
    pub fn location(&self) -> Option<&str> {
        self.0.location()
    }

    /// Takes an unfinished run out of a caller's transaction. Run these up to the first that fails,
    /// and ignore that failure: the savepoint or the transaction is then gone already.
    pub fn undo(&mut self) -> Vec<Statement> {
        self.0.undo()
    }

    /// After a run inside a caller's transaction, whether the log should be numbered. The store then
    /// has the book's own driver run [`GetAbout`](crate::GetAbout), without waiting for it and
    /// whatever comes of it.
    pub fn is_numbering_due(&self) -> bool {
        self.0.is_numbering_due()
    }
}

impl From<SqlStep<Reply>> for Step {
    fn from(step: SqlStep<Reply>) -> Self {
        match step {
            SqlStep::Run(script) => Self::Run(script),
            SqlStep::Done(answers) => Self::Done(answers),
            SqlStep::Failed => Self::Failed,
        }
    }
}

impl Import {
    /// An import as the book that `options` names. Its first step is [`ImportStep::Read`].
    pub fn new(options: Options) -> Result<Self, Error> {
        Self::with_registry(&REGISTRY, options, true)
    }

    /// Like [`Import::new`], as in [`Book::import_unverified`](crate::Book::import_unverified).
    pub fn unverified(options: Options) -> Result<Self, Error> {
        Self::with_registry(&REGISTRY, options, false)
    }
}
