//! The commit protocol, without IO. A store runs the statements that a [`Driver`] asks for.
//!
//! A store's whole job, for the commands that are waiting:
//!
//! 1. Call [`Driver::start`].
//! 2. On [`Step::Run`], wait out its delay, run its statements in order on one connection in
//!    autocommit mode, and pass their rows to [`Driver::resume`]. A new connection first runs
//!    [`Options::connection_setup`]. If anything fails, pass the failure instead, having left no
//!    transaction open: roll back on SQLite, and close the connection to a server.
//! 3. On [`Step::Done`], hand out the answers. Only now may the connection serve anything else.
//!
//! The answers come from nowhere but `Done`, so none can leave before its commit.

mod checkpoint;
mod clock;
mod failure;
mod fetch;
mod import;
mod open;
mod scan;
mod schema;
mod sql;
mod step;
mod streak;
mod tls;
mod turn;
mod url;
mod view;
mod write;

use std::collections::VecDeque;

pub use import::{Import, ImportStep};
pub use step::{
    Cell, Dialect, Failure, Options, Param, Placeholders, Rows, Script, Statement, Step,
};
pub use tls::{Tls, TlsMode};
pub use url::ServerUrl;

use super::group::{Group, MAX_CHANGES};
use crate::kernel::backing::PendingLoads;
use crate::kernel::log::LogRow;
use crate::kernel::memory::{Memory, Savepoint};
use crate::kernel::{Mode, Scan, StorageError};
use crate::{Command, Error, Reply, Time};
use clock::Clock;
use failure::Trouble;
use fetch::{Fetch, Stored};
use open::{Opened, Opening};
use sql::Sql;
use streak::Streak;
use turn::Turn;

type Answer = Result<Reply, Error>;

/// Keeps one book in one database, for one set of commands at a time.
pub struct Driver {
    sql: Sql,
    /// Known once the book's row has been found.
    stored: Option<Stored>,
    /// Dropped whenever it may differ from the database.
    memory: Option<Memory>,
    clock: Clock,
    /// Whether another process wrote last, so that a guessed commit would likely fail.
    contended: bool,
    turn: Turn,
    streak: Streak,
    /// The host's time at the last `start` or `resume`.
    now: Time,
    run: Run,
}

/// The progress of the commands at hand.
#[derive(Default)]
struct Run {
    waiting: VecDeque<Command>,
    answers: Vec<Answer>,
    /// What the statements that are out were for. `None` between runs.
    awaited: Option<Awaited>,
    holding: Holding,
    /// Whether memory has caught up with the database since the commands came.
    fresh: bool,
    /// The book's time for the next answers, taken anew with the lock. It stands still while records
    /// load, or a stream of deadlines could put the answers off for ever.
    moment: Option<Time>,
    /// How many changes fill a commit, once one has proved too large.
    full: Option<usize>,
    trouble: Trouble,
    scan: Option<Scan<Reply>>,
    /// The indexes of the answers that hold only once SQLite's write-ahead log has been emptied.
    awaiting_checkpoint: Vec<usize>,
}

enum Awaited {
    Open(Opening),
    Fetch(Fetch),
    Commit { row: LogRow, answers: Vec<Answer> },
    Release,
    Checkpoint,
}

/// The SQL transaction that is open on the store's connection.
#[derive(Clone, Copy, Default, PartialEq)]
enum Holding {
    #[default]
    Nothing,
    /// The book's row, which orders the writers.
    Lock,
    /// One view of the book, for a scan.
    Snapshot,
}

impl Driver {
    /// A driver that has not yet touched the database. Its first command opens the book, so a
    /// store starts with an [`Advance`](crate::Advance).
    pub fn new(options: Options) -> Result<Self, Error> {
        let clock = Clock::new(options.database_clock);
        let sql = Sql::new(options)?;
        Ok(Self {
            sql,
            stored: None,
            memory: None,
            clock,
            contended: false,
            turn: Turn::default(),
            streak: Streak::default(),
            now: Time::default(),
            run: Run::default(),
        })
    }

    /// Begins work on `commands`, which share commits. `now` is the host's time. A run that was
    /// left unfinished is forgotten: its connection must have been closed.
    pub fn start(&mut self, commands: Vec<Command>, now: impl Into<Time>) -> Step {
        if self.run.awaited.is_some() || self.memory.as_ref().is_some_and(Memory::has_draft) {
            self.memory = None;
        }
        self.run = Run { waiting: commands.into(), ..Run::default() };
        self.now = now.into();
        self.streak.called(self.now);
        self.advance()
    }

    /// Goes on with the rows of each statement of the last [`Step::Run`], or with its failure.
    pub fn resume(&mut self, outcome: Result<Vec<Rows>, Failure>, now: impl Into<Time>) -> Step {
        self.now = now.into();
        if matches!(self.run.awaited, Some(Awaited::Checkpoint)) {
            return self.take_checkpoint(outcome);
        }
        let guessed = matches!(self.run.awaited, Some(Awaited::Commit { .. }))
            && self.run.holding == Holding::Nothing;
        if guessed && outcome.as_ref().is_err_and(|failure| failure.is_miss(self.sql.dialect())) {
            self.run.awaited = None;
            self.take_miss();
            return self.advance();
        }
        if outcome.as_ref().is_err_and(|failure| failure.is_lock_timeout(self.sql.dialect()))
            && let Some(script) = self.turn.again(&self.sql.options, self.now)
        {
            return Step::Run(script);
        }
        let taken = match (self.run.awaited.take(), outcome) {
            (Some(awaited), Ok(results)) => self.take_rows(awaited, results),
            (awaited, Err(failure)) => self.take_failure(awaited, failure).map(|()| None),
            (None, Ok(_)) => Ok(None),
        };
        match taken {
            Ok(Some(step)) => step,
            Ok(None) => self.advance(),
            Err(error) => self.give_up(error),
        }
    }

    fn advance(&mut self) -> Step {
        loop {
            match self.next() {
                Ok(Some(step)) => return step,
                Ok(None) => {}
                Err(error) => return self.give_up(error),
            }
        }
    }

    /// What to ask of the store. `None` if there was progress without it.
    fn next(&mut self) -> Result<Option<Step>, Error> {
        if self.run.waiting.is_empty() {
            return Ok(Some(self.finish()));
        }
        if self.stored.is_none() {
            let (opening, statements) = Opening::start(&self.sql);
            return Ok(Some(self.ask(Awaited::Open(opening), statements)));
        }
        if let Some(evidence) = self.run.trouble.evidence() {
            // Taking the lock waits for the commit in doubt to end, one way or the other.
            return self.fetch(Holding::Lock, evidence);
        }
        self.run.moment = self.run.moment.or(self.clock.now(self.now)?);
        match (self.run.holding, self.run.fresh) {
            (holding @ (Holding::Lock | Holding::Snapshot), false) => {
                self.fetch(holding, PendingLoads::default())
            }
            (Holding::Snapshot, true) => self.scan_page(),
            (Holding::Lock, true) | (Holding::Nothing, _) => self.decide(),
        }
    }

    /// Runs the waiting commands on memory, and then commits them, answers them, or asks for what
    /// that takes.
    fn decide(&mut self) -> Result<Option<Step>, Error> {
        let (holding, full) = (self.run.holding, self.run.full.unwrap_or(MAX_CHANGES));
        let (Some(memory), Some(now)) = (&mut self.memory, self.run.moment) else {
            return self.fetch(holding, PendingLoads::default());
        };
        let commands = self.run.waiting.iter().take_while(|command| !command.is_scan());
        let Group { answers, unloaded } =
            Group::decide(memory, commands.map(|each| &each.0), now, full);
        let wanted = memory.take_wanted();
        let locked = holding == Holding::Lock;
        let guessable = !locked && self.sql.can_guess() && memory.redactions().is_empty();
        let may_guess = guessable && !self.contended;
        match memory.draft_as_commit() {
            _ if unloaded => self.fetch(holding, wanted),
            Some(commit) if may_guess || (locked && wanted.assumed_absent.is_empty()) => {
                let changes = commit.changes();
                let row = commit.encode_with(&changes);
                if self.sql.is_too_large(&row) && full > 1 {
                    self.run.full = Some(full.min(memory.changes()).div_ceil(2));
                    memory.undo(Savepoint::default());
                    return Ok(None);
                }
                let stored = self.stored.as_mut().ok_or(StorageError::BookClosed {})?;
                stored.kinds.extend(commit.rows.iter().map(|row| row.record.kind()));
                let statements = self.sql.commit(
                    stored,
                    memory,
                    (&row, changes),
                    &wanted.assumed_absent,
                    locked,
                )?;
                Ok(Some(self.ask(Awaited::Commit { row, answers }, statements)))
            }
            Some(_) if guessable => self.nap_or_lock(wanted),
            Some(_) => self.fetch(Holding::Lock, wanted),
            None if !self.run.fresh || !wanted.assumed_absent.is_empty() => {
                self.fetch(holding, wanted)
            }
            None if !answers.is_empty() => {
                self.deliver(answers);
                Ok(None)
            }
            // Nothing is due and nothing was answered, so a scan is next.
            None if locked => Ok(Some(self.release())),
            None => {
                self.run.scan =
                    self.run.waiting.front().and_then(|command| command.0.operation.scan());
                self.memory = None;
                self.fetch(Holding::Snapshot, PendingLoads::default())
            }
        }
    }

    fn take_miss(&mut self) {
        self.contended = true;
        self.memory.iter_mut().for_each(|memory| memory.undo(Savepoint::default()));
    }

    /// Undoes the draft and asks for news and for what is `wanted`, first taking what `hold` says.
    fn fetch(&mut self, hold: Holding, wanted: PendingLoads) -> Result<Option<Step>, Error> {
        let book = self.stored.as_ref().ok_or(StorageError::BookClosed {})?.id;
        let mut statements = match (self.run.holding, hold) {
            (Holding::Nothing, Holding::Lock) => self.sql.lock(book),
            (Holding::Nothing, Holding::Snapshot) => self.sql.snapshot(),
            _ => Vec::new(),
        };
        if let Some(memory) = &mut self.memory {
            memory.undo(Savepoint::default());
            if let Some(loads) = memory.loads().filter(|_| hold != self.run.holding) {
                // A redaction rewrites log rows, so it must start from those read under the lock.
                loads.log_ranges.clear();
            }
        }
        if hold != self.run.holding {
            self.run.moment = None;
        }
        let fetch = Fetch::new(self.memory.as_ref().map(|memory| memory.seq), wanted);
        statements.push(self.sql.fetch(book, &fetch));
        let step = self.ask(Awaited::Fetch(fetch), statements);
        self.run.holding = hold;
        Ok(Some(step))
    }

    fn take_rows(
        &mut self,
        awaited: Awaited,
        mut results: Vec<Rows>,
    ) -> Result<Option<Step>, Error> {
        // A commit that checks the book's row gives a row if it was as memory has it.
        let missed = self.sql.dialect() == Dialect::Postgresql && results.iter().all(Vec::is_empty);
        let rows = results.pop().unwrap_or_default();
        match awaited {
            Awaited::Open(opening) => match opening.resume(&self.sql, &rows)? {
                Opened::Book(stored) => self.stored = Some(stored),
                Opened::NotYet(opening, statements) => {
                    return Ok(Some(self.ask(Awaited::Open(opening), statements)));
                }
            },
            Awaited::Fetch(fetch) => self.take_fetched(fetch, rows)?,
            Awaited::Commit { .. } if missed && self.run.holding == Holding::Lock => {
                self.run.holding = Holding::Nothing;
                let detail = "the book's row changed while it was locked".into();
                return Err(StorageError::StorageFailed { detail }.into());
            }
            Awaited::Commit { .. } if missed => self.take_miss(),
            Awaited::Commit { answers, .. } => {
                self.memory.iter_mut().for_each(Memory::commit);
                self.turn.committed(self.now);
                self.streak.committed();
                self.contended &= !self.streak.is_restless();
                (self.run.holding, self.run.fresh) = (Holding::Nothing, true);
                self.run.trouble.strays = 0;
                self.deliver(answers);
            }
            Awaited::Release | Awaited::Checkpoint => {}
        }
        Ok(None)
    }

    fn take_fetched(&mut self, fetch: Fetch, rows: Rows) -> Result<(), Error> {
        let stored = self.stored.as_mut().ok_or(StorageError::BookClosed {})?;
        let fetched = fetch.apply(rows, &self.sql.options, stored, &mut self.memory)?;
        self.clock.measure(self.now, fetched.database_now);
        self.run.fresh = fetched.caught_up;
        self.streak.heard(fetched.news, self.now);
        if self.run.holding == Holding::Lock || fetched.news > 0 {
            self.contended = fetched.news > 0;
        }
        if fetched.caught_up { self.end_doubt() } else { Ok(()) }
    }

    fn deliver(&mut self, answers: Vec<Answer>) {
        let answered = self.run.waiting.drain(..answers.len()).zip(&answers);
        for (index, (command, answer)) in (self.run.answers.len()..).zip(answered) {
            // Only a long operation rewrites what was committed before.
            let may_have_redacted = command.0.operation.mode() == Mode::Long && answer.is_ok();
            if may_have_redacted && self.sql.dialect() == Dialect::Sqlite {
                self.run.awaiting_checkpoint.push(index);
            }
        }
        self.run.moment = self.run.moment.filter(|_| answers.is_empty());
        self.run.trouble.strays = self.run.trouble.strays.saturating_sub(answers.len());
        self.run.answers.extend(answers);
        self.memory.iter_mut().for_each(|memory| memory.evict(self.sql.options.cache));
    }

    fn finish(&mut self) -> Step {
        self.streak.answered(self.now);
        match self.run.holding {
            Holding::Nothing if !self.run.awaiting_checkpoint.is_empty() => self.checkpoint(),
            Holding::Nothing => Step::Done(std::mem::take(&mut self.run).answers),
            Holding::Lock | Holding::Snapshot => self.release(),
        }
    }

    fn release(&mut self) -> Step {
        let statements = match self.run.holding {
            Holding::Lock => self.sql.end("ROLLBACK"),
            Holding::Nothing | Holding::Snapshot => self.sql.plain(&["ROLLBACK"]),
        };
        let step = self.ask(Awaited::Release, statements);
        (self.run.holding, self.run.scan) = (Holding::Nothing, None);
        step
    }

    fn ask(&mut self, awaited: Awaited, statements: Vec<Statement>) -> Step {
        let takes_turns =
            self.sql.dialect() == Dialect::Sqlite && self.run.holding == Holding::Nothing;
        let repeatable = takes_turns && !matches!(awaited, Awaited::Commit { .. });
        self.turn.asked(repeatable.then(|| statements.clone()));
        let delay_ms = if takes_turns { self.turn.courtesy_ms(self.now) } else { 0 };
        self.run.awaited = Some(awaited);
        Step::Run(Script { statements, delay_ms })
    }
}
