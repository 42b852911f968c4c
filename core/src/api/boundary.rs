//! Everything a binding needs, as JSON text in and out. Each FFI crate only wraps this.
//!
//! Times are milliseconds since the Unix epoch. A result is `{"ok": …}` or `{"error": {"code", …}}`,
//! and a function that returns `Err` gives the JSON of the error alone. A panic comes back as the
//! error `internal`.
//!
//! Options are `{"name", "fieldCase": "camel" | "snake"}`, where `fieldCase` says how errors spell
//! the names of fields. A book in a database adds `dialect` and any of `placeholders`,
//! `create`, `mustExist`, `schema`, `inheritedSchema`, `readOnly`, `databaseClock`,
//! `lockTimeoutMs`, `timeoutMs`, `cache`, `shared` and
//! `within: {"location", "test"}`, as in [`Options`]. An import takes `"verify": false`, as in [`Book::import_unverified`].
//!
//! A step is `{"run": {"statements": [{"sql", "params"}], "delayMs", "renewsTimeout"}}`, `{"read": true}`,
//! `{"failed": true}` or `{"done": [result, …]}`. The last may also have `"blocked": [index, …]` and
//! `"number": true`, as [`Driver::is_blocked`] and [`Driver::is_numbering_due`] say.
//!
//! The outcome of a script is `{"rows": [rows of each statement]}`,
//! `{"failure": {"code", "message"}}` or `{"timeout": wait}`, as in [`Wait`].

#[cfg(feature = "chain")]
mod endpoints;
#[cfg(feature = "ledger")]
mod load;
mod migration;
#[cfg(feature = "ledger")]
mod relay;
mod store;

use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(feature = "chain")]
pub use endpoints::EndpointsHandle;
#[cfg(feature = "ledger")]
pub use load::{LoadHandle, LoadStep};
pub use migration::MigrationHandle;
#[cfg(feature = "ledger")]
pub use relay::RelayHandle;
use serde::{Deserialize, Serialize};
pub use store::{call_report, database_url, qualify, timed_out, timeouts};

use super::batch::WireResult;
use super::command::parse_input;
use super::driver::{
    Dialect, Driver, Failure, Import, ImportStep, Options, Placeholders, Rows, Script, Step, Wait,
    Within,
};
use super::handler::RuleEntry;
use super::{Book, Command, Reply};
pub use crate::kernel::arm_test_panic;
use crate::kernel::{BookError, Error};
use crate::value::Time;
use crate::wire::{BookName, camel_case, invalid, to_json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WireOptions {
    name: Option<BookName>,
    field_case: FieldCase,
    dialect: Option<Dialect>,
    placeholders: Option<Placeholders>,
    create: Option<bool>,
    must_exist: Option<bool>,
    schema: Option<String>,
    inherited_schema: Option<String>,
    read_only: Option<bool>,
    database_clock: Option<bool>,
    lock_timeout_ms: Option<u32>,
    timeout_ms: Option<u32>,
    cache: Option<usize>,
    shared: Option<bool>,
    within: Option<Within>,
    verify: Option<bool>,
}

impl WireOptions {
    fn read(json: &str) -> Result<Self, String> {
        serde_json::from_str(json).map_err(|error| to_json(&Error::from(invalid("options", error))))
    }

    fn name(&self) -> BookName {
        self.name.clone().unwrap_or_else(|| "main".into())
    }

    fn for_driver(&self) -> Result<Options, Error> {
        let dialect = self.dialect.ok_or_else(|| invalid("dialect", "is required"))?;
        let mut options = Options::new(self.name(), dialect);
        options.placeholders = self.placeholders.unwrap_or(options.placeholders);
        options.create = self.create.unwrap_or(options.create);
        options.must_exist = self.must_exist.unwrap_or(options.must_exist);
        options.schema.clone_from(&self.schema);
        options.inherited_schema.clone_from(&self.inherited_schema);
        options.read_only = self.read_only.unwrap_or(options.read_only);
        options.database_clock = self.database_clock.unwrap_or(options.database_clock);
        options.lock_timeout_ms = self.lock_timeout_ms.unwrap_or(options.lock_timeout_ms);
        options.timeout_ms = self.timeout_ms;
        options.cache = self.cache.unwrap_or(options.cache);
        options.shared = self.shared.unwrap_or(options.shared);
        options.within.clone_from(&self.within);
        Ok(options)
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum FieldCase {
    Camel,
    Snake,
}

impl FieldCase {
    fn new(snake_case: bool) -> Self {
        if snake_case { Self::Snake } else { Self::Camel }
    }

    /// Rewrites the names of the fields that an error mentions.
    fn rename_fields(self, error: &mut Error) {
        let camel = |name: &mut String| *name = camel_case(name).collect();
        let Some(mut cause) = error.downcast().filter(|_| self == Self::Camel).cloned() else {
            return;
        };
        match &mut cause {
            BookError::InvalidInput { field, .. } => camel(field),
            BookError::KeyReused { fields, .. } | BookError::AlreadyExists { fields, .. } => {
                fields.iter_mut().for_each(camel);
            }
            _ => {}
        }
        *error = error.with_cause(cause);
    }

    fn result(self, mut result: Result<Reply, Error>) -> WireResult<Reply, Error> {
        match &mut result {
            Ok(Reply::Batch(batch)) => {
                batch
                    .0
                    .iter_mut()
                    .filter_map(|item| item.as_mut().err())
                    .for_each(|error| self.rename_fields(error));
            }
            Ok(_) => {}
            Err(error) => self.rename_fields(error),
        }
        result.into()
    }

    /// Runs `work`, and gives its error or its panic as JSON.
    fn catch_as_json<T>(self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, String> {
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let detail = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").into();
            Err(BookError::Internal { detail }.into())
        });
        outcome.map_err(|mut error| {
            self.rename_fields(&mut error);
            to_json(&error)
        })
    }
}

fn result_json(result: Result<String, String>) -> String {
    result.map_or_else(|error| format!("{{\"error\":{error}}}"), |ok| format!("{{\"ok\":{ok}}}"))
}

/// Runs a pure rule such as `ledger.reconcile`, and gives its result.
pub fn rule(name: &str, input: &str, snake_case: bool) -> String {
    result_json(FieldCase::new(snake_case).catch_as_json(|| {
        let rule = RuleEntry::named(name);
        let json = parse_input(input, rule.is_some_and(|rule| rule.large))?;
        (rule.ok_or_else(|| invalid("rule", format_args!("{name:.64} does not exist")))?.run)(json)
    }))
}

/// The statements that make the tables, as a list. `options` needs a `dialect`.
pub fn schema(options: &str) -> Result<String, String> {
    let given = WireOptions::read(options)?;
    given.field_case.catch_as_json(|| Ok(to_json(&given.for_driver()?.dialect.schema())))
}

/// The statements to run on each new connection, as a list.
pub fn connection_setup(options: &str) -> Result<String, String> {
    let given = WireOptions::read(options)?;
    given.field_case.catch_as_json(|| Ok(to_json(&given.for_driver()?.connection_setup())))
}

/// A book in memory.
pub struct MemoryHandle {
    book: Book,
    case: FieldCase,
}

impl MemoryHandle {
    /// An empty book.
    pub fn new(options: &str) -> Result<Self, String> {
        let given = WireOptions::read(options)?;
        let case = given.field_case;
        case.catch_as_json(|| Ok(Self { book: Book::new(given.name())?, case }))
    }

    /// The book in the text of an export.
    pub fn import(options: &str, export: &str) -> Result<Self, String> {
        let WireOptions { field_case: case, verify, .. } = WireOptions::read(options)?;
        let import = if verify == Some(false) { Book::import_unverified } else { Book::import };
        case.catch_as_json(|| Ok(Self { book: import(export.lines())?, case }))
    }

    /// Runs an operation such as `ledger.transfer`, and gives its result.
    pub fn call(&mut self, operation: &str, input: &str, now: i64) -> String {
        let called = self.case.catch_as_json(|| {
            let command = Command::from_json(operation, input)?;
            Ok(to_json(&self.case.result(self.book.execute(Time::from_millis(now), &command))))
        });
        called.unwrap_or_else(|error| result_json(Err(error)))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum WireStep {
    Run(Script),
    Read(bool),
    Failed(bool),
    #[serde(untagged)]
    Done(WireAnswers),
}

#[derive(Default, Serialize)]
struct WireAnswers {
    done: Vec<WireResult<Reply, Error>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked: Vec<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    number: bool,
}

fn read_outcome(json: &str) -> Result<Vec<Rows>, Failure> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum ScriptResult {
        Rows(Vec<Rows>),
        Failure(Failure),
        Timeout(Wait),
    }
    match serde_json::from_str(json) {
        Ok(ScriptResult::Rows(rows)) => Ok(rows),
        Ok(ScriptResult::Failure(failure)) => Err(failure),
        Ok(ScriptResult::Timeout(wait)) => Err(Failure::timed_out(wait)),
        Err(error) => Err(Failure::new("", format!("unreadable rows: {error}"))),
    }
}

/// A [`Driver`]. After an `Err`, the store closes its connection and fails every call of the run.
pub struct DriverHandle {
    driver: Driver,
    case: FieldCase,
    /// For each call of the run, the error if it could not be read.
    malformed: Vec<Option<Error>>,
}

impl DriverHandle {
    /// A driver that has not yet touched the database.
    pub fn new(options: &str) -> Result<Self, String> {
        let given = WireOptions::read(options)?;
        let case = given.field_case;
        case.catch_as_json(|| {
            Ok(Self { driver: Driver::new(given.for_driver()?)?, case, malformed: Vec::new() })
        })
    }

    /// Begins work on calls, each an operation and its input, and gives the first step.
    pub fn start(
        &mut self,
        calls: &[(impl AsRef<str>, impl AsRef<str>)],
        now: i64,
        random: u64,
    ) -> Result<String, String> {
        self.case.catch_as_json(|| {
            let read = calls
                .iter()
                .map(|(operation, input)| Command::from_json(operation.as_ref(), input.as_ref()));
            let read: Vec<_> = read.collect();
            self.malformed = read.iter().map(|command| command.as_ref().err().cloned()).collect();
            let step = self.driver.start(
                read.into_iter().flatten().collect(),
                Time::from_millis(now),
                random,
            );
            Ok(self.write(step))
        })
    }

    /// Takes the outcome of the last script, and gives the next step.
    pub fn resume(&mut self, outcome: &str, now: i64) -> Result<String, String> {
        self.case.catch_as_json(|| {
            let step = self.driver.resume(read_outcome(outcome), Time::from_millis(now));
            Ok(self.write(step))
        })
    }

    /// [`Driver::cost`], as [`call_report`] takes it.
    pub fn cost(&self, pipelined: bool) -> String {
        to_json(&self.driver.cost(pipelined))
    }

    /// See [`Driver::location`].
    pub fn location(&self) -> Option<String> {
        self.driver.location().map(String::from)
    }

    /// The SQL of [`Driver::undo`], which has no parameters.
    pub fn undo(&mut self) -> Vec<String> {
        self.driver.undo().into_iter().map(|statement| statement.sql).collect()
    }

    fn write(&mut self, step: Step) -> String {
        to_json(&match step {
            Step::Run(script) => WireStep::Run(script),
            Step::Done(answers) => {
                let mut answers = answers.into_iter();
                let results = self
                    .malformed
                    .drain(..)
                    .filter_map(|error| error.map(Err).or_else(|| answers.next()));
                let number = self.driver.is_numbering_due();
                let mut answers = WireAnswers { number, ..WireAnswers::default() };
                for (index, result) in results.enumerate() {
                    answers.blocked.extend(self.driver.is_blocked(&result).then_some(index));
                    answers.done.push(self.case.result(result));
                }
                WireStep::Done(answers)
            }
            Step::Failed => WireStep::Failed(true),
        })
    }
}

/// An [`Import`], whose first step is `read`. After an `Err`, the store closes its connection.
pub struct ImportHandle {
    import: Import,
    case: FieldCase,
}

impl ImportHandle {
    /// An import as the book that `options` names.
    pub fn new(options: &str) -> Result<Self, String> {
        let given = WireOptions::read(options)?;
        let case = given.field_case;
        let new = if given.verify == Some(false) { Import::unverified } else { Import::new };
        case.catch_as_json(|| Ok(Self { import: new(given.for_driver()?)?, case }))
    }

    /// Takes the export's next lines, or none at its end, and gives the next step.
    pub fn read(&mut self, lines: &[impl AsRef<str>]) -> Result<String, String> {
        self.case.catch_as_json(|| self.import.read(lines).map(import_step))
    }

    /// Takes the outcome of the last script, and gives the next step.
    pub fn resume(&mut self, outcome: &str) -> Result<String, String> {
        self.case.catch_as_json(|| self.import.resume(read_outcome(outcome)).map(import_step))
    }
}

fn import_step(step: ImportStep) -> String {
    to_json(&match step {
        ImportStep::Read => WireStep::Read(true),
        ImportStep::Run(script) => WireStep::Run(script),
        ImportStep::Done => WireStep::Done(WireAnswers::default()),
    })
}
