//! The dispatcher: it hands the waiting calls to the core's driver, and runs the driver's scripts.

use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use holdbook::driver::{Cost, Driver, Step, Wait};
use holdbook::{BookError, Command, Error, Reply};
use tokio::sync::{Semaphore, mpsc, oneshot};

use crate::OpenOptions;
use crate::database::Connector;
use crate::session::Session;

/// The capacity of the queue, and the most calls that one run of the driver takes.
pub(crate) const MAX_CALLS: usize = 1024;

pub(crate) type Answer = Result<Reply, Error>;

pub(crate) struct PendingCall {
    pub(crate) command: Command,
    pub(crate) deadline: Instant,
    /// Set by whichever comes first: the dispatcher that takes the call, or its caller who gives up.
    pub(crate) claimed: Arc<AtomicBool>,
    /// What its runs have cost, if it is traced.
    pub(crate) runs: Option<Vec<Cost>>,
    pub(crate) caller: oneshot::Sender<(Answer, Vec<Cost>)>,
}

impl PendingCall {
    /// Sending fails if the caller has stopped waiting. Its key gets it the answer again.
    fn answer(self, answer: Answer) {
        drop(self.caller.send((answer, self.runs.unwrap_or_default())));
    }
}

// Nearly every item is a call, so boxing one would save nothing.
#[allow(clippy::large_enum_variant)]
pub(crate) enum QueueItem {
    Call(PendingCall),
    Close,
}

pub(crate) struct Dispatcher {
    connector: Connector,
    options: OpenOptions,
    /// Taken out during a run, so that a run that panics or is cancelled drops both.
    idle: Option<(Driver, Session)>,
    /// Where the book is, once a run has opened it.
    pub(crate) location: Arc<OnceLock<String>>,
}

impl Dispatcher {
    pub(crate) fn new(connector: Connector, options: OpenOptions) -> Self {
        Self { connector, options, idle: None, location: Arc::default() }
    }

    /// Serves calls until the store is closed or dropped. A call that has to wait long for a lock
    /// goes to a second dispatcher, which connects when it gets its first, so that the others go on.
    pub(crate) async fn serve(mut self, queue: mpsc::Receiver<QueueItem>) {
        let connector = self.connector.clone();
        let patient = Self::new(connector.clone(), self.options.clone().create(false));
        self.options = self.options.shared();
        // A full queue would hold up the first dispatcher.
        let (blocked, handed_over) = mpsc::channel(Semaphore::MAX_PERMITS);
        tokio::join!(self.drain(queue, Some(blocked)), patient.drain(handed_over, None));
        connector.leave().await;
    }

    /// Calls that arrive during one run are written together in the next (group commit).
    async fn drain(
        mut self,
        mut queue: mpsc::Receiver<QueueItem>,
        blocked: Option<mpsc::Sender<QueueItem>>,
    ) {
        let margin = self.options.driver.timeout_margin();
        let (mut arrived, mut waiting) = (Vec::new(), Vec::new());
        while !waiting.is_empty() || queue.recv_many(&mut arrived, MAX_CALLS).await > 0 {
            for item in arrived.drain(..) {
                match item {
                    QueueItem::Call(call) => waiting.push(call),
                    QueueItem::Close => queue.close(),
                }
            }
            let soon = Instant::now() + margin;
            for call in waiting.extract_if(.., |call| call.deadline <= soon) {
                let exhausted = self.idle.as_ref().and_then(|(_, session)| session.exhausted);
                call.answer(Err(exhausted.unwrap_or(Wait::Turn).error()));
            }
            let Some(deadline) = waiting.iter().map(|call| call.deadline).min() else { continue };
            let calls = waiting.extract_if(.., |call| call.deadline <= deadline + margin);
            let calls =
                Vec::from_iter(calls.filter(|call| !call.claimed.swap(true, Ordering::SeqCst)));
            let commands = calls.iter().map(|call| call.command.clone()).collect();
            let answers = self.run(commands, deadline).await;
            for (mut call, answer) in calls.into_iter().zip(answers) {
                call.runs.iter_mut().for_each(|runs| runs.extend(self.cost()));
                match blocked.as_ref().filter(|_| self.is_blocked(&answer)) {
                    Some(patient) => {
                        call.claimed.store(false, Ordering::SeqCst);
                        drop(patient.try_send(QueueItem::Call(call)));
                    }
                    None => call.answer(answer),
                }
            }
        }
        self.close().await;
    }

    /// Of the last run.
    pub(crate) fn cost(&self) -> Option<Cost> {
        self.idle.as_ref().map(|(driver, _)| driver.cost(false))
    }

    fn is_blocked(&self, answer: &Answer) -> bool {
        self.idle.as_ref().is_some_and(|(driver, _)| driver.is_blocked(answer))
    }

    /// Gives an answer for each command, in order.
    pub(crate) async fn run(&mut self, commands: Vec<Command>, deadline: Instant) -> Vec<Answer> {
        let count = commands.len();
        self.drive(commands, deadline).await.unwrap_or_else(|error| vec![Err(error); count])
    }

    async fn drive(
        &mut self,
        commands: Vec<Command>,
        deadline: Instant,
    ) -> Result<Vec<Answer>, Error> {
        let (mut driver, mut session) = match self.idle.take() {
            Some(idle) => idle,
            None => {
                let options = self.options.for_driver(self.connector.dialect());
                let driver = Driver::new(options.clone())?;
                (driver, Session::new(self.connector.clone(), options, self.options.prepare))
            }
        };
        session.deadline = deadline;
        let mut step = guard(|| driver.start(commands, self.options.now(), random()))?;
        loop {
            match step {
                Step::Run(script) => {
                    let outcome = session.run(script).await;
                    step = guard(|| driver.resume(outcome, self.options.now()))?;
                }
                Step::Failed => {
                    let detail = "a step that only a caller's transaction has".into();
                    return Err(BookError::Internal { detail }.into());
                }
                Step::Done(answers) => {
                    session.release();
                    if let Some(location) = driver.location() {
                        self.location.get_or_init(|| location.into());
                    }
                    self.idle = Some((driver, session));
                    return Ok(answers);
                }
            }
        }
    }

    pub(crate) async fn close(self) {
        if let Some((_, session)) = self.idle {
            session.close().await;
        }
    }
}

pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// A panic, in the core or in a caller's clock, fails one run and not the store.
pub(crate) fn guard(step: impl FnOnce() -> Step) -> Result<Step, Error> {
    catch_unwind(AssertUnwindSafe(step))
        .map_err(|_| BookError::Internal { detail: "a panic".into() }.into())
}
