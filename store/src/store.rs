//! The handle that callers share.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use holdbook::driver::{Cost, Wait};
use holdbook::{BookName, Command, Error, IdFor, Operations, Reply, StorageError};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::database::Connector;
use crate::dispatcher::{Answer, Dispatcher, MAX_CALLS, PendingCall, QueueItem};
use crate::telemetry::{Traced, code_and_status};
use crate::wake::Wakers;
use crate::within::Callers;
use crate::{Database, Joinable, OpenOptions, Within};

/// A book in a database. Clones share one cache, and concurrent calls are
/// written in one transaction (group commit).
///
/// 1. **Open it** with [`Store::open`] or [`OpenOptions`], inside a Tokio runtime.
/// 2. **Call it** through the typed methods of [`Operations`], or [`Store::execute`]. A call whose
///    future is dropped takes effect wholly or not at all, and its key can be sent again.
/// 3. **Close it** with [`Store::close`], or drop the last clone.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    connector: Connector,
    options: OpenOptions,
    queue: mpsc::Sender<QueueItem>,
    task: Mutex<Option<JoinHandle<()>>>,
    callers: Arc<Callers>,
}

impl OpenOptions {
    /// Opens the book, and adds it to the database if it is not there.
    pub async fn open(self, database: impl Into<Database>) -> Result<Store, Error> {
        let (connector, options) = self.on(database.into())?;
        let (queue, receiver) = mpsc::channel(MAX_CALLS);
        let dispatcher = Dispatcher::new(connector.clone(), options.clone());
        let callers = Callers::new(connector.clone(), options.clone(), dispatcher.location.clone());
        connector.enter();
        let task = Some(tokio::spawn(dispatcher.serve(receiver))).into();
        let store = Store(Arc::new(Shared { connector, options, queue, task, callers }));
        store.id_for(IdFor::new("open")).await?;
        Ok(store)
    }
}

impl Store {
    /// Opens the book of this name with the default options.
    pub async fn open(
        database: impl Into<Database>,
        name: impl Into<BookName>,
    ) -> Result<Self, Error> {
        OpenOptions::new(name).open(database).await
    }

    /// Runs a command of any type. Whatever it changed is committed before it answers.
    pub async fn execute(&self, command: Command) -> Result<Reply, Error> {
        let (traced, wakes) = (Traced::start(&command), command.wakes_workers());
        let (answer, runs) = self.answer(command, traced.is_some()).await;
        if wakes {
            self.wakers().wake();
        }
        if let Some(traced) = traced {
            let error = answer.as_ref().err().map(code_and_status);
            traced.report(&self.0.options.driver.name, error, &runs);
        }
        answer
    }

    async fn answer(&self, command: Command, traced: bool) -> (Answer, Vec<Cost>) {
        let Shared { connector, options, queue, .. } = &*self.0;
        let timeout = options.driver.timeout();
        let deadline = Instant::now() + timeout;
        let closed = || Err(Error::from(StorageError::BookClosed {}));
        if command.is_scan() && !queue.is_closed() {
            let mut dispatcher = Dispatcher::new(connector.clone(), options.clone().create(false));
            let answer = dispatcher.run(vec![command], deadline).await.pop();
            let runs = Vec::from_iter(dispatcher.cost());
            dispatcher.close().await;
            return (answer.unwrap_or_else(closed), runs);
        }
        let (caller, answer) = oneshot::channel();
        let (claimed, runs) = (Arc::<AtomicBool>::default(), traced.then(Vec::new));
        let call = PendingCall { command, deadline, claimed: claimed.clone(), runs, caller };
        let mut answered = std::pin::pin!(async {
            if queue.send(QueueItem::Call(call)).await.is_err() {
                return (closed(), Vec::new());
            }
            answer.await.unwrap_or_else(|_| {
                let detail = "the runtime that opened the book has shut down".into();
                (Err(StorageError::OutcomeUnknown { detail }.into()), Vec::new())
            })
        });
        // The run ahead may be a long one. A call that has begun is left to its own run's deadline.
        match tokio::time::timeout(timeout, &mut answered).await {
            Ok(answer) => answer,
            Err(_) if Instant::now() >= deadline && !claimed.swap(true, Ordering::SeqCst) => {
                (Err(connector.exhausted().unwrap_or(Wait::Turn).error()), Vec::new())
            }
            Err(_) => answered.await,
        }
    }

    pub(crate) fn wakers(&self) -> &Wakers {
        self.0.callers.wakers()
    }

    /// The book inside the application's transaction, for one call. What that changes commits or
    /// rolls back with the transaction.
    pub fn within<'a, Db: Joinable>(
        &self,
        transaction: &'a mut sqlx::Transaction<'_, Db>,
    ) -> Within<'a, Db> {
        Within { callers: self.0.callers.clone(), connection: transaction }
    }

    /// Answers the calls that are waiting, then lets go of the database. Later calls, on any clone,
    /// get `book_closed`.
    pub async fn close(&self) {
        self.0.callers.close();
        // Sending and joining fail only if the task has already ended.
        let _ = self.0.queue.send(QueueItem::Close).await;
        let mut task = self.0.task.lock().await;
        if let Some(task) = task.take() {
            let _ = task.await;
        }
    }
}

impl Operations for &Store {
    type Answer<T: Send + 'static> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send>>;

    fn call<T: Send + 'static>(
        self,
        command: Command,
        output: fn(Reply) -> Option<T>,
    ) -> Self::Answer<T> {
        let store = self.clone();
        Box::pin(async move { store.execute(command).await?.into_output(output) })
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let options = self.0.options.for_driver(self.0.connector.dialect());
        f.debug_tuple("Store").field(&options).finish()
    }
}
