//! Running the engine on a SQL database: opening the book, and then a script for each request.

use super::checkpoint::{CheckpointStage, Checkpoints};
use super::cost::{Cost, Meter};
use super::fetch::FetchShape;
use super::migration::Migration;
use super::open::{Opened, Opening};
use super::query::Sql;
use super::sqlite_busy::SqliteBusyRetry;
use super::step::{Dialect, Failure, Options, Rows, Script, Statement};
use super::within::Savepoint;
use crate::engine::{Action, Engine, Fault, Isolation, Request, Response, Settings};
use crate::kernel::{Error, Mode, OperationCall, Registry, StorageError};
use crate::value::Time;

/// Escaping can double this, which still fits in MariaDB's default packet of 16 MiB.
const MAX_MYSQL_BYTES: usize = 4 << 20;

/// How long a shared driver waits for a lock. The queue at a hot record moves in less.
const BRIEF_WAIT_MS: u32 = 250;
/// A store keeps a driver for each caller's transaction that is in a call, so each keeps less.
const MAX_CACHE_WITHIN: usize = 10_000;

pub(super) type Answers<Reply> = Vec<Result<Reply, Error>>;

pub(crate) enum SqlStep<Reply> {
    Run(Script),
    Done(Answers<Reply>),
    /// The last failure is the caller's to see.
    Failed,
}

pub(crate) struct SqlDriver<Reply> {
    registry: &'static Registry,
    pub(super) sql: Sql,
    pub(super) engine: Engine<Reply>,
    /// The id of the book's row, once that has been found.
    pub(super) book: Option<i64>,
    /// What the script that is out is for.
    pub(super) awaited: Option<Awaited<Reply>>,
    /// The transaction that is open on the store's connection.
    pub(super) isolation: Isolation,
    pub(super) busy: SqliteBusyRetry,
    pub(super) savepoint: Savepoint,
    pub(super) checkpoints: Checkpoints,
    meter: Meter,
    /// The host's time at the last `start` or `resume`.
    pub(super) now: Time,
}

pub(super) enum Awaited<Reply> {
    /// With the request that waits for the book.
    Open(Opening, Request),
    Fetch(FetchShape),
    /// The statements of a commit, and whether they make it final. `checked` is the index of one that
    /// gives no row after a conflict.
    Write {
        commits: bool,
        checked: Option<usize>,
    },
    /// The end of a transaction, and what the engine is told then.
    End(Response),
    LockLog,
    Checkpoint(CheckpointStage, Answers<Reply>),
    /// A rollback to the savepoint, and what the engine is told then.
    Retry(Result<Response, Fault>),
    /// The end of the savepoint, once the calls have their answers.
    Release(Answers<Reply>),
    /// The same after a failure that is their refusal.
    Undo(Answers<Reply>),
}

impl<Reply> Awaited<Reply> {
    /// Whether the script makes a commit final.
    pub(super) fn commits(&self) -> bool {
        matches!(self, Self::Write { commits: true, .. } | Self::End(Response::Committed))
    }
}

impl<Reply: 'static> SqlDriver<Reply> {
    pub(crate) fn new(registry: &'static Registry, options: Options) -> Result<Self, Error> {
        let sql = Sql::new(options)?;
        let engine = Engine::new(registry, engine_settings(&sql.options));
        let (book, awaited, isolation, busy, savepoint, checkpoints, now) = Default::default();
        Ok(Self {
            registry,
            sql,
            engine,
            book,
            awaited,
            isolation,
            busy,
            savepoint,
            checkpoints,
            meter: Meter::default(),
            now,
        })
    }

    pub(crate) fn start(
        &mut self,
        calls: Vec<OperationCall<Reply>>,
        now: Time,
        random: u64,
    ) -> SqlStep<Reply> {
        (self.now, self.isolation) = (now, Isolation::Autocommit);
        // Only a long operation rewrites what was committed before.
        let long = calls.iter().enumerate().filter(|(_, call)| call.operation.mode() == Mode::Long);
        self.checkpoints.start(long.map(|(index, _)| index).collect());
        self.savepoint = Savepoint::new(calls.iter().any(|call| call.operation.writes()));
        self.meter = Meter::new(calls.len());
        let action = self.engine.start(calls, now, random);
        let step = self.act(action);
        self.metered(step)
    }

    pub(crate) fn resume(
        &mut self,
        outcome: Result<Vec<Rows>, Failure>,
        now: Time,
    ) -> SqlStep<Reply> {
        self.now = now;
        let step = match outcome {
            Err(failure @ Failure { timeout: Some(wait), .. }) => self.time_out(wait, failure),
            outcome => self.take_outcome(outcome, now),
        };
        self.metered(step)
    }

    fn metered(&mut self, mut step: SqlStep<Reply>) -> SqlStep<Reply> {
        let after_commit = std::mem::take(&mut self.meter.committed);
        if let SqlStep::Run(script) = &mut step {
            self.meter.scripts += 1;
            self.meter.cost.round_trips += script.statements.len();
            script.renews_timeout = self.is_next_step(after_commit);
        }
        step
    }

    pub(crate) fn cost(&self, pipelined: bool) -> Cost {
        self.meter.cost(pipelined)
    }

    fn take_outcome(
        &mut self,
        mut outcome: Result<Vec<Rows>, Failure>,
        now: Time,
    ) -> SqlStep<Reply> {
        if self.sql.is_within() {
            match &mut outcome {
                Ok(results) => self.savepoint.unwrap(results),
                Err(failure) => return self.fail_within(failure),
            }
        }
        let dialect = self.sql.dialect();
        let busy = match (&outcome, &self.awaited) {
            (_, Some(Awaited::Checkpoint(stage, _))) => stage.must_wait(&outcome),
            (Err(failure), _) => failure.is_lock_timeout(dialect),
            (Ok(_), _) => false,
        };
        if busy && let Some(script) = self.busy.again(&self.sql.options, now) {
            return SqlStep::Run(script);
        }
        let response = match (self.awaited.take(), outcome) {
            (Some(Awaited::Checkpoint(stage, answers)), outcome) => {
                return self.take_checkpoint(stage, answers, outcome);
            }
            (Some(Awaited::Retry(response)), _) => response,
            (Some(awaited), Ok(results)) => match self.take_rows(awaited, results) {
                Ok(Ok(response)) => Ok(response),
                Ok(Err(step)) => return step,
                Err(error) => Err(Fault::Fatal(error)),
            },
            (None, Ok(_)) => Ok(Response::Done),
            // It is not tried again, since it may have taken long to fail.
            (Some(Awaited::Open(Opening::Migrating(_), _)), Err(failure)) => {
                Err(Fault::Fatal(Migration::failed(&self.sql, failure).into()))
            }
            (awaited, Err(failure)) => {
                self.isolation = Isolation::Autocommit;
                let commits = awaited.as_ref().is_some_and(Awaited::commits);
                if commits && failure.is_failed_check() {
                    Ok(Response::Conflict)
                } else if self.sql.waits_briefly() && failure.is_statement_timeout(dialect) {
                    Err(Fault::LockTimeout)
                } else {
                    Err(failure.into_fault(dialect, commits))
                }
            }
        };
        self.meter.committed = matches!(response, Ok(Response::Committed));
        self.meter.cost.conflicts += usize::from(matches!(response, Ok(Response::Conflict)));
        let failed = response.as_ref().is_err_and(|fault| !matches!(fault, Fault::Fatal(_)));
        let action = self.engine.resume(response, now);
        self.meter.cost.retries += usize::from(failed && matches!(action, Action::Ask(_)));
        self.act(action)
    }

    pub(crate) fn location(&self) -> Option<&str> {
        self.sql.location.as_deref()
    }

    pub(crate) fn is_numbering_due(&self) -> bool {
        self.engine.is_numbering_due()
    }

    /// Whether this answer only means that the call needs a longer wait than this driver's.
    pub(crate) fn is_blocked(&self, answer: &Result<Reply, Error>) -> bool {
        let error = answer.as_ref().err().and_then(Error::downcast);
        matches!(error, Some(StorageError::LockTimeout { .. }))
            && self.brief_wait_ms() < self.sql.options.lock_timeout_ms
    }

    fn brief_wait_ms(&self) -> u32 {
        let Options { shared, dialect, lock_timeout_ms, .. } = self.sql.options;
        // SQLite's one lock is in the way of every writer alike.
        let brief = shared && dialect != Dialect::Sqlite && !self.sql.is_within();
        if brief { lock_timeout_ms.min(BRIEF_WAIT_MS) } else { lock_timeout_ms }
    }

    /// The engine's response, or else the next step on the way to it.
    fn take_rows(
        &mut self,
        awaited: Awaited<Reply>,
        mut results: Vec<Rows>,
    ) -> Result<Result<Response, SqlStep<Reply>>, Error> {
        Ok(match awaited {
            Awaited::Open(opening, request) => {
                let rows = results.pop().unwrap_or_default();
                Err(match opening.resume(self.registry, &self.sql, &rows)? {
                    Opened::Book(book) => {
                        self.book = Some(book);
                        self.act(Action::Ask(request))
                    }
                    Opened::NotYet(opening, statements) => {
                        self.isolation = match opening.in_transaction() {
                            true => Isolation::Locking,
                            false => Isolation::Autocommit,
                        };
                        self.run(Awaited::Open(opening, request), statements)
                    }
                })
            }
            Awaited::Fetch(shape) => {
                let fetched = shape.read(results)?;
                self.check_location(&fetched)?;
                Ok(Response::Fetched(fetched.into()))
            }
            Awaited::Write { commits, checked } => {
                let conflict = checked.is_some_and(|at| results.get(at).is_none_or(Vec::is_empty));
                let response = if conflict { Response::Conflict } else { Response::Committed };
                if commits {
                    self.busy.committed(self.now);
                    self.checkpoints.committed();
                    Ok(response)
                } else {
                    Err(self.end(
                        if conflict { "ROLLBACK" } else { "COMMIT" },
                        Vec::new(),
                        response,
                    ))
                }
            }
            Awaited::LockLog => {
                Ok(Response::Unnumbered(super::numbering::read_unnumbered(results)?))
            }
            Awaited::End(response) => Ok(response),
            Awaited::Retry(_) => Ok(Response::Done),
            Awaited::Checkpoint(_, answers)
            | Awaited::Release(answers)
            | Awaited::Undo(answers) => Err(SqlStep::Done(answers)),
        })
    }

    fn act(&mut self, action: Action<Reply>) -> SqlStep<Reply> {
        // A migration may be under way, or the server may still be finishing a commit in doubt.
        let patient = self.book.is_none() || self.engine.is_in_doubt();
        self.sql.wait_ms =
            if patient { self.sql.options.lock_timeout_ms } else { self.brief_wait_ms() };
        let (request, book) = match (action, self.book) {
            (Action::Done(answers), _) => return self.finish(answers),
            (Action::Ask(request), Some(book)) => (request, book),
            (Action::Ask(request @ Request::Rollback), None) => (request, 0),
            (Action::Ask(request), None) => {
                let (opening, statements) = Opening::start(&self.sql);
                return self.run(Awaited::Open(opening, request), statements);
            }
        };
        match request {
            Request::Fetch { isolation, begin, lock, fetch } => {
                let (statements, shape) = self.sql.fetch(book, (isolation, begin), lock, &fetch);
                let step = self.run(Awaited::Fetch(shape), statements);
                self.isolation = isolation;
                step
            }
            Request::Commit { write, in_transaction } => {
                let mut script = self.sql.commit(book, &write, in_transaction);
                if self.sql.is_within() {
                    self.savepoint.commit(&self.sql, (book, write), &mut script.statements);
                }
                let (commits, checked) = (script.commits, script.checked);
                let step = self.run(Awaited::Write { commits, checked }, script.statements);
                self.isolation = if commits { Isolation::Autocommit } else { Isolation::Locking };
                step
            }
            Request::LockLog { wait, limit } => {
                self.isolation = Isolation::Locking;
                self.run(Awaited::LockLog, self.sql.lock_log(book, wait, limit))
            }
            Request::Number(positions) => {
                self.end("COMMIT", self.sql.number(book, &positions), Response::Done)
            }
            Request::Rollback => self.end("ROLLBACK", Vec::new(), Response::Done),
        }
    }

    fn end(&mut self, how: &str, mut statements: Vec<Statement>, then: Response) -> SqlStep<Reply> {
        statements.extend(match self.isolation {
            _ if self.sql.is_within() => self.sql.end(how),
            Isolation::Locking => self.sql.end(how),
            Isolation::Autocommit | Isolation::Snapshot => self.sql.plain(&[how]),
        });
        let step = self.run(Awaited::End(then), statements);
        self.isolation = Isolation::Autocommit;
        step
    }

    fn finish(&mut self, answers: Answers<Reply>) -> SqlStep<Reply> {
        if self.savepoint.is_open() {
            return self.run(Awaited::Release(answers), self.sql.end("COMMIT"));
        }
        self.checkpoint(answers)
    }

    pub(super) fn run(
        &mut self,
        awaited: Awaited<Reply>,
        statements: Vec<Statement>,
    ) -> SqlStep<Reply> {
        if self.sql.is_within() {
            self.awaited = Some(awaited);
            let statements = self.savepoint.wrap(&self.sql, statements);
            return SqlStep::Run(Script::new(statements));
        }
        let takes_turns =
            self.sql.dialect() == Dialect::Sqlite && self.isolation == Isolation::Autocommit;
        self.busy.asked(takes_turns.then(|| statements.clone()));
        let delay_ms = if takes_turns { self.busy.courtesy_ms(self.now) } else { 0 };
        self.awaited = Some(awaited);
        SqlStep::Run(Script { delay_ms, ..Script::new(statements) })
    }
}

pub(super) fn engine_settings(options: &Options) -> Settings {
    let Options { read_only, database_clock, lock_timeout_ms, cache, dialect, .. } = *options;
    let within = options.within.as_ref();
    Settings {
        in_callers_transaction: within.is_some_and(|within| !within.test),
        stale_reads: within.is_some() && dialect == Dialect::Mysql,
        name: options.name.clone(),
        read_only,
        database_clock,
        lock_timeout_ms,
        cache: match within {
            None => cache,
            // The engine takes a test's transaction for its own, and does not expect a rollback.
            Some(within) if within.test => 0,
            Some(_) => cache.min(MAX_CACHE_WITHIN),
        },
        checks_commits: dialect != Dialect::Mysql,
        embedded: dialect == Dialect::Sqlite,
        max_commit_bytes: if dialect == Dialect::Mysql { MAX_MYSQL_BYTES } else { usize::MAX },
    }
}
