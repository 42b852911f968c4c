//! A loop that wakes for deadlines and delivers events.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::time::Duration;

use futures_util::FutureExt;
use holdbook::{Acknowledge, Event, Label, Operations};

use crate::Store;

const LONGEST_POLL: Duration = Duration::from_millis(i32::MAX as u64);

type Fault = Box<dyn std::error::Error + Send + Sync>;
type Handling = Pin<Box<dyn Future<Output = Result<(), Fault>> + Send>>;
type Handler = Box<dyn FnMut(Vec<Event>) -> Handling + Send>;

/// Settles deadlines on time, so that their events go out, and hands events to a consumer. A book
/// is right without one.
///
/// ```no_run
/// # async fn serve(book: holdbook_store::Store, shutdown: impl Future<Output = ()> + Send + 'static) {
/// let worker = holdbook_store::Worker::new(book).deliver("mailer", |events| async move {
///     events.iter().for_each(|event| println!("{:?} {}", event.r#type, event.id));
///     Ok(())
/// });
/// tokio::spawn(worker.run_until(shutdown));
/// # }
/// ```
#[must_use]
pub struct Worker {
    book: Store,
    consumer: Option<(Label, Handler)>,
    poll: Duration,
    on_error: Box<dyn FnMut(Fault) + Send>,
}

impl Worker {
    /// A worker that only wakes for deadlines.
    pub fn new(book: Store) -> Self {
        let on_error = Box::new(|error| eprintln!("holdbook worker: {error}"));
        Self { book, consumer: None, poll: Duration::from_secs(5), on_error }
    }

    /// Gives `handle` each page of events that `consumer` has not acknowledged, and acknowledges it
    /// when that succeeds. So a page can come twice, and none is lost.
    pub fn deliver<F>(
        mut self,
        consumer: impl Into<Label>,
        mut handle: impl FnMut(Vec<Event>) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), Fault>> + Send + 'static,
    {
        self.consumer = Some((consumer.into(), Box::new(move |events| Box::pin(handle(events)))));
        self
    }

    /// The longest sleep, which is also the pause after an error. 5 seconds unless set, and kept
    /// between a millisecond and 24 days.
    pub fn poll(self, poll: Duration) -> Self {
        Self { poll: poll.clamp(Duration::from_millis(1), LONGEST_POLL), ..self }
    }

    /// Takes the errors of the book and of the handler, which otherwise go to standard error.
    /// A handler's panic counts as an error, and the worker outlives a panic in here too.
    pub fn on_error(self, on_error: impl FnMut(Fault) + Send + 'static) -> Self {
        Self { on_error: Box::new(on_error), ..self }
    }

    /// Works until `stop` is ready. A page that is being handled is finished and acknowledged first.
    pub async fn run_until(mut self, stop: impl Future) {
        let mut stop = pin!(stop);
        loop {
            let worked = AssertUnwindSafe(self.work()).catch_unwind().await;
            let worked = worked.unwrap_or_else(|_| Err("the handler panicked".into()));
            let sleep = worked.unwrap_or_else(|error| {
                // The panic hook has reported it.
                let _ = catch_unwind(AssertUnwindSafe(|| (self.on_error)(error)));
                self.poll
            });
            tokio::select! {
                biased;
                _ = &mut stop => return,
                () = tokio::time::sleep(sleep) => {}
            }
        }
    }

    /// Delivers at most one page. Returns how long to sleep.
    async fn work(&mut self) -> Result<Duration, Fault> {
        // Asked first, so that what falls due from here on is in this page or ends the sleep.
        let (now, deadline) = tokio::try_join!(self.book.advance(()), self.book.next_deadline(()))?;
        if let Some((consumer, handle)) = &mut self.consumer {
            let events = self.book.unacknowledged(&*consumer).await?;
            if let Some(position) = events.last().map(|event| event.position) {
                handle(events).await?;
                self.book.acknowledge(Acknowledge::new(&*consumer, position)).await?;
                return Ok(Duration::ZERO);
            }
        }
        let left = deadline.map(|deadline| deadline.millis().abs_diff(now.millis()));
        Ok(left.map_or(self.poll, |left| self.poll.min(Duration::from_millis(left))))
    }
}
