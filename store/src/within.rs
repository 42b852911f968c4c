//! A book inside the application's own transaction.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use futures_util::future::BoxFuture;
use holdbook::driver::{self, Cost, Driver, Rows, Script, Statement, Step, Wait};
use holdbook::{BookError, Command, Error, GetAbout, Operations, Reply, StorageError};
use tokio::task::JoinHandle;

use crate::caller::Savepoint;
use crate::database::Connector;
use crate::dispatcher::{Answer, Dispatcher, guard, random};
use crate::session::failure;
use crate::telemetry::{Traced, code_and_status};
use crate::wake::Wakers;
use crate::{Joinable, OpenOptions};

/// Each has a cache, so a burst of callers must not leave a driver for each of them.
const MAX_IDLE_DRIVERS: usize = 16;

/// A book inside a transaction, from [`Store::within`](crate::Store::within). It makes one call,
/// through the typed methods of [`Operations`] or [`Within::execute`].
///
/// A call whose future is dropped is whole or absent, even if the transaction is then committed.
#[must_use]
pub struct Within<'a, Db: Joinable> {
    pub(crate) callers: Arc<Callers>,
    pub(crate) connection: &'a mut Db::Connection,
}

/// Why a call inside a transaction did not do what it asked.
#[derive(Debug, thiserror::Error)]
pub enum WithinError {
    /// The book refused. The transaction can go on.
    #[error(transparent)]
    Book(#[from] Error),
    /// A statement failed, as in a deadlock or a serialization failure. Roll the transaction back,
    /// and try it again if you would after a statement of your own.
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

impl<Db: Joinable> Within<'_, Db> {
    /// Runs a command of any type. Whatever it changed is stored when the transaction commits.
    pub async fn execute(self, command: Command) -> Result<Reply, WithinError> {
        let (traced, callers) = (Traced::start(&command), self.callers.clone());
        let mut decided = None;
        let running = self.run(command, &mut decided);
        let outcome = match Db::DIALECT {
            // Its thread would go on with the statement.
            driver::Dialect::Sqlite => Ok(running.await),
            _ => tokio::time::timeout(callers.options.driver.timeout(), running).await,
        };
        let outcome = outcome.unwrap_or_else(|_| match decided {
            None => Err(Wait::CallersReply.error().into()),
            Some(_) => {
                let detail = "the timeout passed as the call ended, so roll your transaction back";
                Err(Error::from(StorageError::OutcomeUnknown { detail: detail.into() }).into())
            }
        });
        if let Some(traced) = traced {
            let error = outcome.as_ref().err().map(|error| match error {
                WithinError::Book(error) => code_and_status(error),
                WithinError::Database(_) => driver::CallReport::EXCEPTION,
            });
            traced.report(&callers.options.driver.name, error, decided.as_slice());
        }
        outcome
    }

    /// Sets `decided` once the driver has answered, after which the call may be kept.
    async fn run(self, command: Command, decided: &mut Option<Cost>) -> Result<Reply, WithinError> {
        let Self { callers, connection } = self;
        let mut driver = callers.take_driver::<Db>()?;
        let mut savepoint = Savepoint::<Db>::begin(connection).await?;
        let wakes = command.wakes_workers();
        match drive(&mut driver, &mut savepoint, &callers.options, command).await {
            Ok(answer) => {
                *decided = Some(driver.cost(false));
                savepoint.keep().await?;
                callers.give_back(driver);
                if wakes {
                    callers.wakers().wake();
                }
                Ok(answer?)
            }
            Err(error) => {
                let _ = run(&mut savepoint, driver.undo(), false).await;
                savepoint.roll_back().await;
                Err(error)
            }
        }
    }
}

impl<'a, Db: Joinable> Operations for Within<'a, Db> {
    type Answer<T: Send + 'static> = BoxFuture<'a, Result<T, WithinError>>;

    fn call<T: Send + 'static>(
        self,
        command: Command,
        output: fn(Reply) -> Option<T>,
    ) -> Self::Answer<T> {
        Box::pin(async move { Ok(self.execute(command).await?.into_output(output)?) })
    }
}

/// The command's answer, which may be a refusal, or else why the run is unfinished.
async fn drive<Db: Joinable>(
    driver: &mut Driver,
    savepoint: &mut Savepoint<'_, Db>,
    options: &OpenOptions,
    command: Command,
) -> Result<Answer, WithinError> {
    let no_answer = || Error::from(BookError::Internal { detail: "a run had no answer".into() });
    let mut last_error = None;
    let mut step = guard(|| driver.start(vec![command], options.now(), random()))?;
    loop {
        match step {
            Step::Run(Script { statements, .. }) => {
                let outcome = run(savepoint, statements, options.prepare).await;
                let outcome = outcome.map_err(|error| failure(last_error.insert(error)));
                step = guard(|| driver.resume(outcome, options.now()))?;
            }
            Step::Failed => return Err(last_error.ok_or_else(no_answer)?.into()),
            Step::Done(mut answers) => return Ok(answers.pop().ok_or_else(no_answer)?),
        }
    }
}

async fn run<Db: Joinable>(
    savepoint: &mut Savepoint<'_, Db>,
    statements: Vec<Statement>,
    prepare: bool,
) -> sqlx::Result<Vec<Rows>> {
    let mut results = Vec::new();
    for Statement { sql, params, .. } in statements {
        results.extend(savepoint.query(sql, params, prepare).await?);
    }
    Ok(results)
}

/// What a store keeps for its callers' transactions.
pub(crate) struct Callers {
    connector: Connector,
    options: OpenOptions,
    location: Arc<OnceLock<String>>,
    wakers: OnceLock<Arc<Wakers>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    idle: Vec<Driver>,
    numbering: Option<JoinHandle<()>>,
    closed: bool,
}

impl Callers {
    pub(crate) fn new(
        connector: Connector,
        options: OpenOptions,
        location: Arc<OnceLock<String>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            connector,
            options,
            location,
            wakers: OnceLock::new(),
            state: Mutex::default(),
        })
    }

    /// The book must have been opened.
    pub(crate) fn wakers(&self) -> &Wakers {
        self.wakers.get_or_init(|| Wakers::at(self.location.get().map_or("", String::as_str)))
    }

    /// Nothing waits for the numbering: whoever next needs positions does it.
    pub(crate) fn close(&self) {
        let closed = State { closed: true, ..State::default() };
        let State { numbering, .. } = std::mem::replace(&mut *self.state(), closed);
        numbering.iter().for_each(JoinHandle::abort);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_driver<Db: Joinable>(&self) -> Result<Driver, Error> {
        let mut state = self.state();
        if state.closed {
            return Err(StorageError::BookClosed {}.into());
        }
        let file = self.connector.check_file();
        file.map_err(|failure| StorageError::StorageFailed { detail: failure.message })?;
        let mut options = self.options.for_driver(self.connector.dialect());
        if options.dialect != Db::DIALECT {
            return Err(BookError::WrongDatabase { book: options.name.to_string() }.into());
        }
        options.within =
            Some(driver::Within { location: self.location.get().cloned(), test: false });
        state.idle.pop().map_or_else(|| Driver::new(options), Ok)
    }

    fn give_back(&self, driver: Driver) {
        let mut state = self.state();
        if state.closed {
            return;
        }
        if driver.is_numbering_due() && state.numbering.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let options = self.options.clone().create(false).shared();
            let deadline = Instant::now() + options.driver.timeout();
            let mut dispatcher = Dispatcher::new(self.connector.clone(), options);
            state.numbering = Some(tokio::spawn(async move {
                dispatcher.run(vec![GetAbout::new().into()], deadline).await;
                dispatcher.close().await;
            }));
        }
        if state.idle.len() < MAX_IDLE_DRIVERS {
            state.idle.push(driver);
        }
    }
}
