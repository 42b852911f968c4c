//! A process with the real driver. It does a store's job one statement at a time, so that anything
//! can happen between any two.

use std::collections::VecDeque;

use fastrand::Rng;
use holdbook::driver::{Dialect, Driver, Failure, Options, Rows, Statement, Step};
use holdbook::{Command, Error, Reply, Time};

use crate::database::{Connection, Database, Refusal};
use crate::mix::Faults;

pub type Answer = Result<Reply, Error>;

const CONSTRAINT: &str = "SQLITE_CONSTRAINT_NOTNULL";

/// No call takes this many steps unless it is stuck.
const MOST_STEPS: u32 = 1_000_000;

pub struct Host {
    pub options: Options,
    /// How far its clock is from true time.
    pub skew: i64,
    /// Whether a statement has failed since its last calls came.
    pub troubled: bool,
    driver: Driver,
    connection: Connection,
    work: Work,
    stalled_steps: u32,
    failing_steps: u32,
}

#[derive(Default)]
struct Work {
    statements: VecDeque<Statement>,
    results: Vec<Rows>,
    blocked_since: Option<i64>,
    answers: Option<Vec<Answer>>,
    steps: u32,
}

pub enum Progress {
    Busy,
    Done(Vec<Answer>),
    Crashed,
}

impl Host {
    pub fn new(options: Options, database: &mut Database) -> Self {
        Self {
            driver: Driver::new(options.clone()).unwrap(),
            options,
            skew: 0,
            troubled: false,
            connection: database.connect(),
            work: Work::default(),
            stalled_steps: 0,
            failing_steps: 0,
        }
    }

    pub fn start(&mut self, commands: Vec<Command>, now: i64) {
        (self.work, self.troubled) = (Work::default(), false);
        let step = self.driver.start(commands, Time::from_millis(now + self.skew));
        self.take(step);
    }

    /// Runs commands to their end, while nothing else happens.
    pub fn call(&mut self, commands: Vec<Command>, db: &mut Database, now: i64) -> Vec<Answer> {
        self.failing_steps = 0;
        self.start(commands, now);
        loop {
            let progress = self.step(db, now, &Faults::default(), &mut Rng::with_seed(0));
            if let Progress::Done(answers) = progress {
                return answers;
            }
        }
    }

    pub fn step(&mut self, db: &mut Database, now: i64, may: &Faults, rng: &mut Rng) -> Progress {
        self.work.steps += 1;
        assert!(self.work.steps < MOST_STEPS, "a call never ends");
        if may.stall.strikes(rng) {
            self.stalled_steps = rng.u32(..200);
        }
        if self.stalled_steps > 0 {
            self.stalled_steps -= 1;
            return Progress::Busy;
        }
        if may.crash.strikes(rng) {
            let statement = self.work.statements.pop_front().filter(|_| rng.bool());
            self.lose_connection(db, statement);
            self.driver = Driver::new(self.options.clone()).unwrap();
            return Progress::Crashed;
        }
        if let Some(answers) = self.work.answers.take() {
            return Progress::Done(answers);
        }
        let outcome = match self.run_statement(db, now, may, rng) {
            Ok(()) if !self.work.statements.is_empty() => return Progress::Busy,
            Ok(()) => Ok(std::mem::take(&mut self.work.results)),
            Err(CONSTRAINT) => {
                let message = "NOT NULL constraint failed: holdbook_log.book";
                Err(Failure::new(CONSTRAINT, message))
            }
            Err(code) => Err(Failure::new(code, "a simulated fault")),
        };
        let step = self.driver.resume(outcome, Time::from_millis(now + self.skew));
        self.take(step);
        Progress::Busy
    }

    /// Runs the next statement, or waits for its lock. A failure is the database's code for it.
    fn run_statement(
        &mut self,
        db: &mut Database,
        now: i64,
        may: &Faults,
        rng: &mut Rng,
    ) -> Result<(), &'static str> {
        let statement = self.work.statements.pop_front().unwrap();
        let (mut code, mut stray) = ("", None);
        if self.failing_steps > 0 {
            self.failing_steps -= 1;
        } else if may.stray.strikes(rng) {
            stray = Some(statement);
        } else if may.failure.strikes(rng) {
            // PostgreSQL can turn a statement down, so that nothing is in doubt.
            if db.dialect == Dialect::Postgresql && rng.bool() {
                code = "23505";
            }
        } else {
            match db.run(&mut self.connection, &statement) {
                Ok(_) if may.lost_rows.strikes(rng) => {}
                Ok(rows) => {
                    self.work.results.push(rows);
                    self.work.blocked_since = None;
                    return Ok(());
                }
                Err(Refusal::NoBook) => code = CONSTRAINT,
                Err(Refusal::Blocked) if db.dialect == Dialect::Sqlite => code = "SQLITE_BUSY",
                Err(Refusal::Blocked) => {
                    let waited = now - *self.work.blocked_since.get_or_insert(now);
                    if waited <= self.options.lock_timeout_ms.into() {
                        self.work.statements.push_front(statement);
                        return Ok(());
                    }
                    code = if db.dialect == Dialect::Mysql { "1205" } else { "55P03" };
                }
            }
        }
        if code.is_empty() && self.failing_steps == 0 && may.outage.strikes(rng) {
            self.failing_steps = rng.u32(1..6);
        }
        self.troubled |= code.is_empty();
        self.lose_connection(db, stray);
        Err(code)
    }

    fn lose_connection(&mut self, db: &mut Database, on_its_way: Option<Statement>) {
        // SQLite runs within the process, so nothing is ever on its way to it.
        match on_its_way.filter(|_| db.dialect != Dialect::Sqlite) {
            Some(statement) => db.abandon(&mut self.connection, statement),
            None => db.roll_back(&mut self.connection),
        }
    }

    fn take(&mut self, step: Step) {
        self.work = Work { steps: self.work.steps, ..Work::default() };
        match step {
            Step::Run(script) => {
                self.work.statements = script.statements.into();
                self.stalled_steps += script.delay_ms;
            }
            Step::Done(answers) => self.work.answers = Some(answers),
        }
    }
}
