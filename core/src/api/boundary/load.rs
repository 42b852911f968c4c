//! A load of CSV files, for the `holdbook` command.

use super::{FieldCase, WireOptions, read_outcome};
use crate::api::REGISTRY;
use crate::api::driver::{Dialect, Options, Script};
use crate::kernel::Error;
use crate::load::{Answer, Load, Need, Position};
use crate::sql::{Assumption, SqlDriver, SqlStep};
use crate::value::Time;
use crate::wire::{invalid, to_json};

/// About how many legs a commit takes. Each rewrites its accounts, their last nodes and much of the
/// index of ids, however few rows it has. MySQL locks and reads all that a commit writes, so more would
/// gain it nothing.
const MAX_WEIGHT: usize = 128_000;
const MAX_MYSQL_WEIGHT: usize = 8_000;
/// Half of it outlasts an eviction. That is room for 15,000 accounts with the nodes that take their
/// next entries. With more, a commit has to wait for a fetch.
const CACHE: usize = 120_000;
/// For other writers to get at a SQLite file between two large commits.
const STEP_ASIDE_MS: u32 = 5;

/// What a [`LoadHandle`] needs next. Its scripts are too large to pass as JSON.
pub enum LoadStep {
    /// Pass the next piece of this file to [`LoadHandle::read`], or no text at its end.
    Read {
        /// Its index among the files.
        file: u32,
        /// Whether to go back to its start.
        from_start: bool,
    },
    /// Run these, then call [`LoadHandle::resume`].
    Run {
        /// The statements.
        script: Script,
        /// Whether the host may call [`LoadHandle::work_ahead`] while they run.
        ahead: bool,
        /// The host runs each of these after the script and ignores their outcomes. It need not wait
        /// for `work_ahead` to end.
        upkeep: Vec<Script>,
    },
    /// [`LoadHandle::report`] is final.
    Done,
}

/// A load into the book that `options` names. After an `Err`, the store closes its connection.
pub struct LoadHandle {
    load: Load,
    options: Options,
    driver: SqlDriver<Answer>,
    random: u64,
    /// What was assumed of the script that is out, and what had been stored before it.
    assumed: Option<(Assumption, Position)>,
    /// Set once an assumption has failed. The book then has other writers, or its database a fault.
    cautious: bool,
}

impl LoadHandle {
    /// `settings` is `{"files", "prefix", "currencies": [[code, scale or null], …], "asOf",
    /// "dateOrder", "decimalMark", "zone": [[local time, offset], …], "dryRun"}`.
    pub fn new(options: &str, settings: &str, random: u64) -> Result<Self, String> {
        let given = WireOptions::read(options)?;
        FieldCase::Snake.catch_as_json(|| {
            let mut options = given.for_driver()?;
            let weight =
                if options.dialect == Dialect::Mysql { MAX_MYSQL_WEIGHT } else { MAX_WEIGHT };
            options.cache = CACHE;
            let settings =
                serde_json::from_str(settings).map_err(|error| invalid("settings", error))?;
            let (load, driver) = (Load::new(settings, weight)?, new_driver(&options)?);
            Ok(Self { load, options, driver, random, assumed: None, cautious: false })
        })
    }

    /// Gives the first step.
    pub fn start(&mut self, now: i64) -> Result<LoadStep, String> {
        FieldCase::Snake.catch_as_json(|| self.advance(None, now))
    }

    /// Takes the text that the last step asked for, with `\n` alone at the end of each line.
    pub fn read(&mut self, text: &str, now: i64) -> Result<LoadStep, String> {
        FieldCase::Snake.catch_as_json(|| {
            self.load.take_text(text);
            self.advance(None, now)
        })
    }

    /// Gives the step that follows if the script that is out succeeds. The host may serve a `Read` at
    /// once, but keeps any other step, or an error, until [`LoadHandle::resume`] has confirmed it.
    pub fn work_ahead(&mut self, now: i64) -> Result<LoadStep, String> {
        FieldCase::Snake.catch_as_json(|| {
            let assumed = self.driver.assume_stored(Time::from_millis(now));
            let (assumption, step) =
                assumed.ok_or_else(|| invalid("step", "allows no work ahead"))?;
            self.assumed = Some((assumption, self.load.stored()));
            self.advance(Some(step), now)
        })
    }

    /// Takes the outcome of the last script. `None` confirms what came of working ahead.
    pub fn resume(&mut self, outcome: &str, now: i64) -> Result<Option<LoadStep>, String> {
        FieldCase::Snake.catch_as_json(|| {
            let (outcome, time) = (read_outcome(outcome), Time::from_millis(now));
            let step = match self.assumed.take() {
                None => Some(self.driver.resume(outcome, time)),
                Some((assumption, _)) if assumption.holds(&outcome) => return Ok(None),
                // If the commit was stored after all, its transactions are found by their keys.
                Some((_, stored)) => {
                    (self.driver, self.cautious) = (new_driver(&self.options)?, true);
                    self.load.store_from(stored);
                    None
                }
            };
            self.advance(step, now).map(Some)
        })
    }

    /// `{"stage", "stored", "new", "found", "newAccounts", "dates", "hasLocalTimes"}`. At the end it also
    /// has `"problems"` and `"notes"`, each `[{"place": {"file", "line"}, "text"}, …]`, and `"full"`.
    pub fn report(&self) -> String {
        to_json(&self.load.report())
    }

    fn advance(&mut self, mut step: Option<SqlStep<Answer>>, now: i64) -> Result<LoadStep, Error> {
        loop {
            match step {
                Some(SqlStep::Run(mut script)) => {
                    let ahead = !self.cautious && self.driver.can_assume_stored();
                    let mut upkeep = Vec::new();
                    if ahead && self.options.dialect == Dialect::Sqlite {
                        (script.delay_ms, upkeep) =
                            (STEP_ASIDE_MS, self.driver.checkpoint_scripts());
                    }
                    return Ok(LoadStep::Run { script, ahead, upkeep });
                }
                Some(SqlStep::Done(answers)) => {
                    answers
                        .into_iter()
                        .try_for_each(|answer| answer.map(|it| self.load.take_answer(it)))?;
                }
                Some(SqlStep::Failed) => return Err(invalid("within", "is not for a load").into()),
                None => {}
            }
            self.random = self.random.wrapping_add(1 << 32);
            step = match self.load.next() {
                Need::Text { file, from_start } => return Ok(LoadStep::Read { file, from_start }),
                Need::Call(call) => {
                    Some(self.driver.start(vec![call], Time::from_millis(now), self.random))
                }
                Need::Done => return Ok(LoadStep::Done),
            };
        }
    }
}

fn new_driver(options: &Options) -> Result<SqlDriver<Answer>, Error> {
    SqlDriver::new(&REGISTRY, options.clone()).map(SqlDriver::in_bulk)
}
