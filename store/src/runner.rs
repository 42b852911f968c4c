//! A driver joined to its connection, and the task that feeds it the callers' commands.

use std::panic::{AssertUnwindSafe, catch_unwind};

use holdbook::driver::{Driver, Step};
use holdbook::{BookError, Command, Error, Reply};
use tokio::sync::{mpsc, oneshot};

use crate::OpenOptions;
use crate::database::Source;
use crate::session::Session;

/// The most calls that wait in line, and the most that one run takes.
pub(crate) const QUEUE: usize = 1024;

pub(crate) type Answer = Result<Reply, Error>;

// Nearly every job is a call, so boxing one would save nothing.
#[allow(clippy::large_enum_variant)]
pub(crate) enum Job {
    Call(Command, oneshot::Sender<Answer>),
    Close,
}

pub(crate) struct Runner {
    source: Source,
    options: OpenOptions,
    /// Absent during a run, so that a run that is cut short leaves nothing behind.
    idle: Option<(Driver, Session)>,
}

impl Runner {
    pub(crate) fn new(source: Source, options: OpenOptions) -> Self {
        Self { source, options, idle: None }
    }

    /// Serves calls until the store is closed or dropped. Those that came during a run share the next.
    pub(crate) async fn serve(mut self, mut jobs: mpsc::Receiver<Job>) {
        let mut waiting = Vec::new();
        while jobs.recv_many(&mut waiting, QUEUE).await > 0 {
            let (mut commands, mut callers) = (Vec::new(), Vec::new());
            for job in waiting.drain(..) {
                match job {
                    Job::Call(command, caller) => {
                        commands.push(command);
                        callers.push(caller);
                    }
                    Job::Close => jobs.close(),
                }
            }
            let answers = self.run(commands).await;
            for (caller, answer) in callers.into_iter().zip(answers) {
                // A caller that has gone can send its key again.
                let _ = caller.send(answer);
            }
        }
        self.close().await;
    }

    /// An answer for each command.
    pub(crate) async fn run(&mut self, commands: Vec<Command>) -> Vec<Answer> {
        let count = commands.len();
        self.drive(commands).await.unwrap_or_else(|error| vec![Err(error); count])
    }

    async fn drive(&mut self, commands: Vec<Command>) -> Result<Vec<Answer>, Error> {
        let (mut driver, mut session) = match self.idle.take() {
            Some(idle) => idle,
            None => {
                let options = self.options.for_driver(self.source.dialect());
                let driver = Driver::new(options.clone())?;
                (driver, Session::new(self.source.clone(), options, self.options.prepare))
            }
        };
        let mut step = guard(|| driver.start(commands, self.options.now()))?;
        loop {
            match step {
                Step::Run(script) => {
                    let outcome = session.run(script).await;
                    step = guard(|| driver.resume(outcome, self.options.now()))?;
                }
                Step::Done(answers) => {
                    session.rest();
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

/// A panic, in the core or in a caller's clock, fails one run and not the store.
fn guard(step: impl FnOnce() -> Step) -> Result<Step, Error> {
    catch_unwind(AssertUnwindSafe(step))
        .map_err(|_| BookError::Internal { detail: "a panic".into() }.into())
}
