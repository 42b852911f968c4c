//! A loop that wakes for deadlines and delivers events.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::time::Duration;

use futures_util::FutureExt;
use holdbook::{Acknowledge, Error, Event, Label, NextWork, Operations, WorkerRound};

use crate::Store;

const MAX_POLL: Duration = Duration::from_millis(i32::MAX as u64);

type BoxError = Box<dyn std::error::Error + Send + Sync>;
type HandlerFuture = Pin<Box<dyn Future<Output = Result<(), BoxError>> + Send>>;
type Handler = Box<dyn FnMut(Vec<Event>) -> HandlerFuture + Send>;

/// Settles deadlines on time, so that their events go out, and hands events to a consumer. A book
/// stays correct without one.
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
    on_error: Box<dyn FnMut(BoxError) + Send>,
}

impl Worker {
    /// A worker that only wakes for deadlines.
    pub fn new(book: Store) -> Self {
        let on_error = Box::new(|error| eprintln!("holdbook worker: {error}"));
        Self { book, consumer: None, poll: Duration::from_secs(5), on_error }
    }

    /// Gives `handle` each page of events that `consumer` has not acknowledged, and acknowledges it
    /// when that succeeds. So a page can come twice, and none is lost. After an error the page
    /// comes again at the next deadline, or after `poll` if that is sooner.
    pub fn deliver<F>(
        mut self,
        consumer: impl Into<Label>,
        mut handle: impl FnMut(Vec<Event>) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        self.consumer = Some((consumer.into(), Box::new(move |events| Box::pin(handle(events)))));
        self
    }

    /// The longest sleep. 5 seconds unless set, and kept between a millisecond and 24 days.
    pub fn poll(self, poll: Duration) -> Self {
        Self { poll: poll.clamp(Duration::from_millis(1), MAX_POLL), ..self }
    }

    /// Takes the errors of the book and of the handler, which otherwise go to standard error.
    /// A handler's panic counts as an error, and the worker outlives a panic in here too.
    pub fn on_error(self, on_error: impl FnMut(BoxError) + Send + 'static) -> Self {
        Self { on_error: Box::new(on_error), ..self }
    }

    /// Works until `stop` is ready. A page that is being handled is finished and acknowledged first.
    pub async fn run_until(mut self, stop: impl Future) {
        let mut stop = pin!(stop);
        loop {
            let sleep = self.work().await.unwrap_or_else(|error| {
                self.report(error.into());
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
    async fn work(&mut self) -> Result<Duration, Error> {
        let delivered = AssertUnwindSafe(self.deliver_page()).catch_unwind().await;
        let sleep_ms = match delivered.unwrap_or_else(|_| Err("the handler panicked".into())) {
            Ok(sleep_ms) => sleep_ms,
            Err(error) => {
                self.report(error);
                self.book.next_work(self.poll).await?.sleep_ms
            }
        };
        Ok(Duration::from_millis(sleep_ms.unsigned_abs()))
    }

    /// Returns the milliseconds to sleep.
    async fn deliver_page(&mut self) -> Result<i64, BoxError> {
        let mut request = NextWork::new(self.poll);
        request.consumer = self.consumer.as_ref().map(|(consumer, _)| consumer.clone());
        let WorkerRound { events, sleep_ms, .. } = self.book.next_work(request).await?;
        if let Some((consumer, handle)) = &mut self.consumer
            && let Some(Event { position, uid, .. }) = events.last().cloned()
        {
            handle(events).await?;
            self.book.acknowledge(Acknowledge::new(&*consumer, position).uid(uid)).await?;
        }
        Ok(sleep_ms)
    }

    fn report(&mut self, error: BoxError) {
        // If `on_error` panics, the panic hook reports that.
        let _ = catch_unwind(AssertUnwindSafe(|| (self.on_error)(error)));
    }
}
