//! A process with the real engine. It does a store's job a few steps at a time, so that anything
//! can happen in between.

use std::rc::Rc;

use fastrand::Rng;
use holdbook::driver::Dialect;
use holdbook::driver::engine::*;
use holdbook::{Command, Error, Reply, Time};

use crate::database::{Connection, Database, Outcome, Pending, RequestId, Tick};
use crate::mix::Faults;

pub type Answer = Result<Reply, Error>;

/// No call takes this many steps unless it is stuck.
const MAX_STEPS: u32 = 1_000_000;

pub struct Host {
    pub settings: Settings,
    /// How far its clock is from true time.
    pub skew: i64,
    /// How old the database's time was when it last arrived. The engine's is behind by as much.
    pub lag: i64,
    /// Whether a request has failed since its last calls came.
    pub troubled: bool,
    /// What it has decided, until the auditor takes that.
    pub decisions: Vec<Rc<Decision>>,
    pub connection: Connection,
    engine: Engine,
    work: Work,
    stalled_steps: u32,
    failing_steps: u32,
}

/// Some answers that a host gave together, and where it claims that they fit in the serial order.
pub struct Decision {
    /// Those that were answered, and for a commit the next one, which may have had a part in it.
    pub commands: Vec<Command>,
    pub answers: Vec<Answer>,
    /// The book's time was one of these.
    pub times: Vec<Time>,
    pub read_only: bool,
    /// The state when the calls came, and the last one that was fetched for them.
    pub began: Tick,
    pub fetched: Tick,
    /// If they have no commit: those of their caller's transaction, which they saw as well.
    pub own: Vec<Pending>,
    /// The request for their commit, if they have one.
    pub commit: Option<(RequestId, Grouping)>,
}

#[derive(Default)]
struct Work {
    commands: Vec<Command>,
    began: Tick,
    fetched: Tick,
    /// How many of the commands have final answers.
    answered: usize,
    /// The commits that were sent for the next ones, by id.
    commits: Vec<(i64, Rc<Decision>)>,
    /// Whether the engine wanted a snapshot in a caller's transaction, which gives none. What it
    /// only reads may then come from several states.
    torn: bool,
    answers: Option<Vec<Answer>>,
    steps: u32,
}

pub enum Progress {
    Busy,
    Done(Vec<Answer>),
    Crashed,
    /// A deadlock, a timeout or a lost connection has ended the caller's transaction.
    Failed,
}

/// The settings that the SQL driver gives the engine.
pub fn settings(name: &str, dialect: Dialect) -> Settings {
    Settings {
        name: name.into(),
        read_only: false,
        database_clock: true,
        lock_timeout_ms: 10_000,
        cache: 100_000,
        checks_commits: dialect != Dialect::Mysql,
        embedded: dialect == Dialect::Sqlite,
        in_callers_transaction: false,
        stale_reads: false,
        max_commit_bytes: usize::MAX,
    }
}

impl Host {
    pub fn new(settings: Settings, database: &mut Database) -> Self {
        Self {
            engine: Engine::new(settings.clone()),
            settings,
            skew: 0,
            lag: 0,
            troubled: false,
            decisions: Vec::new(),
            connection: database.connect(),
            work: Work::default(),
            stalled_steps: 0,
            failing_steps: 0,
        }
    }

    fn clock(&self, db: &Database, now: i64) -> Time {
        Time::from_millis(if self.settings.database_clock { now + self.skew } else { db.now })
    }

    pub fn start(&mut self, commands: Vec<Command>, db: &mut Database, now: i64, rng: &mut Rng) {
        // A pool replaces an idle connection without anyone noticing.
        if db.is_broken(&self.connection) {
            db.reconnect(&mut self.connection, false);
        }
        let action = self.engine.start(commands.clone(), self.clock(db, now), rng.u64(..));
        let began = db.tables.tick();
        self.work = Work { commands, began, fetched: began, ..Work::default() };
        self.troubled = false;
        self.take(action, None, db, rng);
    }

    /// Runs commands to their end, while nothing else happens.
    pub fn call(
        &mut self,
        commands: Vec<Command>,
        db: &mut Database,
        now: i64,
        rng: &mut Rng,
    ) -> Vec<Answer> {
        self.failing_steps = 0;
        self.start(commands, db, now, rng);
        loop {
            if let Progress::Done(answers) = self.step(db, now, &Faults::default(), rng) {
                return answers;
            }
        }
    }

    pub fn step(&mut self, db: &mut Database, now: i64, may: &Faults, rng: &mut Rng) -> Progress {
        self.work.steps += 1;
        assert!(self.work.steps < MAX_STEPS, "a call never ends");
        if may.stall.strikes(rng) {
            self.stalled_steps = rng.u32(..200);
        }
        if self.stalled_steps > 0 {
            self.stalled_steps -= 1;
            return Progress::Busy;
        }
        if may.crash.strikes(rng) {
            db.reconnect(&mut self.connection, rng.bool());
            self.engine = Engine::new(self.settings.clone());
            return Progress::Crashed;
        }
        if let Some(answers) = self.work.answers.take() {
            return Progress::Done(answers);
        }
        if let Some(outcome) = self.exchange(db, now, may, rng) {
            if self.settings.in_callers_transaction && !self.connection.is_open() {
                return Progress::Failed;
            }
            let earlier = self.engine.decided_at();
            let action = self.engine.resume(outcome, self.clock(db, now));
            self.take(action, earlier, db, rng);
        }
        Progress::Busy
    }

    /// Lets the database go on with the request, unless the connection is lost.
    fn exchange(
        &mut self,
        db: &mut Database,
        now: i64,
        may: &Faults,
        rng: &mut Rng,
    ) -> Option<Outcome> {
        let (in_doubt, mut lingers) = (self.connection.may_commit(), false);
        if db.is_broken(&self.connection) {
            (self.work.began, self.work.fetched) = (0, db.tables.tick());
        } else if self.failing_steps > 0 {
            self.failing_steps -= 1;
        } else if may.stray.strikes(rng) {
            lingers = true;
        } else if !may.failure.strikes(rng) {
            let outcome = db.run(&mut self.connection, now, rng)?;
            if !may.lost_rows.strikes(rng) {
                if let Ok(Response::Fetched(fetched)) = &outcome {
                    self.lag = fetched.book.as_ref().map_or(0, |book| db.now - book.now.millis());
                    self.work.fetched = self.connection.read_at;
                }
                return Some(outcome);
            }
        }
        if self.failing_steps == 0 && may.outage.strikes(rng) {
            self.failing_steps = rng.u32(1..6);
        }
        self.troubled = true;
        db.reconnect(&mut self.connection, lingers);
        let fault = if in_doubt { Fault::InDoubt } else { Fault::Failed };
        Some(Err(fault("a simulated fault".into())))
    }

    /// `earlier` is the book's time before the engine went on.
    fn take(
        &mut self,
        action: Action<Reply>,
        earlier: Option<Time>,
        db: &mut Database,
        rng: &mut Rng,
    ) {
        let answers = match &action {
            Action::Ask(_) => self.engine.answers(),
            Action::Done(answers) => answers,
        };
        let answers = answers[self.work.answered..].to_vec();
        if !answers.is_empty() {
            // The engine keeps to the time of an earlier try, or else takes the present.
            let times = self.engine.decided_at().into_iter().chain(earlier);
            self.note_answers(answers, times.chain([Time::from_millis(db.now)]).collect(), db);
        }
        match action {
            Action::Done(answers) => self.work.answers = Some(answers),
            Action::Ask(request) => {
                self.work.torn |= self.connection.is_open()
                    && matches!(request, Request::Fetch { isolation: Isolation::Snapshot, .. });
                let commit = match &request {
                    Request::Commit { write, .. } => Some((write.log.id, write.log.at)),
                    _ => None,
                };
                let request = db.send(&mut self.connection, request, rng);
                commit.into_iter().for_each(|commit| self.note_commit(commit, request));
            }
        }
    }

    fn note_commit(&mut self, (id, at): (i64, Time), request: RequestId) {
        let (grouping, answers) = self.engine.pending_commit().unwrap();
        let answers = answers.to_vec();
        let waiting = self.work.commands[self.work.answered..].iter();
        let commands = waiting.take(grouping.calls.min(answers.len() + 1)).cloned().collect();
        let decision = self.decide(commands, answers, vec![at], Some((request, grouping)));
        self.work.commits.push((id, decision));
    }

    /// An answer is that of a commit in the log, or a failure, or else it claims to be a read.
    fn note_answers(&mut self, mut answers: Vec<Answer>, mut times: Vec<Time>, db: &Database) {
        let commits = std::mem::take(&mut self.work.commits).into_iter();
        let stored = commits.filter(|(id, it)| {
            db.has_commit(*id, &self.connection) && answers.starts_with(&it.answers)
        });
        let committed = stored.map(|(_, it)| it.answers.len()).max().unwrap_or(0);
        let commands = self.work.commands[self.work.answered + committed..].iter().cloned();
        self.work.answered += answers.len();
        let reads = commands.zip(answers.split_off(committed)).filter(|(command, answer)| {
            let unread =
                |error: &Error| error.status() == 503 || error.code() == "standalone_operation";
            !command.is_scan() && !answer.as_ref().is_err_and(unread)
        });
        let (commands, answers): (Vec<_>, _) = reads.unzip();
        if !commands.is_empty() && !self.work.torn {
            times.dedup();
            self.decide(commands, answers, times, None);
        }
    }

    fn decide(
        &mut self,
        commands: Vec<Command>,
        answers: Vec<Answer>,
        times: Vec<Time>,
        commit: Option<(RequestId, Grouping)>,
    ) -> Rc<Decision> {
        let (Work { began, fetched, .. }, read_only) = (&self.work, self.settings.read_only);
        let (began, fetched) = (*began, *fetched);
        let own = if commit.is_none() { self.connection.own().to_vec() } else { Vec::new() };
        let decision =
            Decision { commands, answers, times, read_only, began, fetched, own, commit };
        let decision = Rc::new(decision);
        self.decisions.push(decision.clone());
        decision
    }
}
