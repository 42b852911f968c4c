//! A loop that wakes for deadlines and delivers events.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use holdbook::{
    Acknowledge, ClaimConsumer, Error, Event, Label, NextWork, Operations, ReleaseConsumer,
    ReportConsumerError, WorkerRound,
};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::Store;
use crate::dispatcher::random;

const MAX_POLL: Duration = Duration::from_millis(i32::MAX as u64);

type BoxError = Box<dyn std::error::Error + Send + Sync>;
type HandlerFuture = Pin<Box<dyn Future<Output = Result<(), BoxError>> + Send>>;
type Handler = Box<dyn FnMut(Vec<Event>) -> HandlerFuture + Send>;

/// Settles deadlines on time, so that their events go out, and hands events to a consumer. A book
/// stays correct without one.
///
/// Of the workers under one name, in any process or language, one delivers at a time. A commit in
/// this process wakes it at once, and one in another within half a second.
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
    lease: Option<Duration>,
    on_error: Box<dyn FnMut(BoxError) + Send>,
}

/// What a worker keeps while it runs.
struct Shift {
    name: Label,
    started_at: Instant,
    writes: watch::Receiver<Instant>,
    written_at: Option<Instant>,
    has_claimed: bool,
}

impl Worker {
    /// A worker that only wakes for deadlines.
    pub fn new(book: Store) -> Self {
        let on_error = Box::new(|error| eprintln!("holdbook worker: {error}"));
        Self { book, consumer: None, poll: Duration::from_secs(5), lease: None, on_error }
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

    /// The longest sleep, and so the wait after a failure. 5 seconds unless set, and kept between a
    /// millisecond and 24 days.
    pub fn poll(self, poll: Duration) -> Self {
        Self { poll: poll.clamp(Duration::from_millis(1), MAX_POLL), ..self }
    }

    /// How long the other workers wait if this one dies, from a second to an hour. 10 seconds
    /// unless set. It is renewed for as long as the handler runs.
    pub fn lease(self, lease: Duration) -> Self {
        Self { lease: Some(lease), ..self }
    }

    /// Takes the errors of the book and of the handler, which otherwise go to standard error.
    /// A handler's panic counts as an error, and the worker outlives a panic in here too.
    pub fn on_error(self, on_error: impl FnMut(BoxError) + Send + 'static) -> Self {
        Self { on_error: Box::new(on_error), ..self }
    }

    /// Works until `stop` is ready. A page that is being handled is finished and acknowledged first,
    /// and the lease is given up.
    pub async fn run_until(mut self, stop: impl Future) {
        let mut stop = pin!(stop);
        let mut shift = Shift {
            name: format!("{}-{:012x}", std::process::id(), random() >> 16).into(),
            started_at: Instant::now(),
            writes: self.book.wakers().subscribe(),
            written_at: None,
            has_claimed: false,
        };
        loop {
            let (pause, whole) = self.work(&mut shift).await.unwrap_or_else(|error| {
                self.report(error.into());
                (self.poll, self.poll)
            });
            // A copy, so that the next round still learns of the write.
            let mut writes = shift.writes.clone();
            let woken = async {
                sleep(pause).await;
                writes.changed().await
            };
            tokio::select! {
                biased;
                _ = &mut stop => break,
                _ = woken => {}
                () = sleep(whole) => {}
            }
        }
        if let Some((consumer, _)) = self.consumer.filter(|_| shift.has_claimed) {
            // Failing that, the lease lapses.
            let _ = self.book.release_consumer(ReleaseConsumer::new(consumer, shift.name)).await;
        }
    }

    /// Delivers at most one page. Returns the pause and the whole sleep.
    async fn work(&mut self, shift: &mut Shift) -> Result<(Duration, Duration), Error> {
        match self.deliver_page(shift).await {
            Ok(work) => Ok((millis(work.pause_ms), millis(work.sleep_ms))),
            Err(error) => {
                self.report(error);
                let sleep = millis(self.book.next_work(self.poll).await?.sleep_ms);
                Ok((sleep, sleep))
            }
        }
    }

    async fn deliver_page(&mut self, shift: &mut Shift) -> Result<WorkerRound, BoxError> {
        let mut request = NextWork::new(self.poll).worker(&shift.name);
        request.consumer = self.consumer.as_ref().map(|(consumer, _)| consumer.clone());
        let mut work = self.book.next_work(shift.with_times(request.clone())).await?;
        let Some((consumer, handle)) = &mut self.consumer else { return Ok(work) };
        let mut claim = ClaimConsumer::new(&*consumer, &shift.name);
        claim.lease = self.lease.map(Into::into);
        if work.claim {
            shift.has_claimed = true;
            self.book.claim_consumer(claim.clone()).await?;
            work = self.book.next_work(shift.with_times(request)).await?;
        }
        let events = std::mem::take(&mut work.events);
        let (Some(first), Some(last)) = (events.first(), events.last().cloned()) else {
            return Ok(work);
        };
        let first = first.position;
        shift.written_at = None;

        // In a task of its own, since the handler may block this one. Dropping the set ends it.
        let mut renewing = JoinSet::new();
        renewing.spawn(renew(self.book.clone(), claim, millis(work.renew_ms)));
        let handled = AssertUnwindSafe(async { handle(events).await }).catch_unwind().await;
        drop(renewing);
        if let Err(error) = handled.unwrap_or_else(|_| Err("the handler panicked".into())) {
            let message = error.to_string();
            let report =
                ReportConsumerError::new(&*consumer, first, last.position, work.attempt, message);
            let _ = self.book.report_consumer_error(report.worker(&shift.name)).await;
            return Err(error);
        }
        let done = Acknowledge::new(&*consumer, last.position).uid(last.uid).after(work.after);
        self.book.acknowledge(done.worker(&shift.name)).await?;
        Ok(work)
    }

    fn report(&mut self, error: BoxError) {
        // If `on_error` panics, the panic hook reports that.
        let _ = catch_unwind(AssertUnwindSafe(|| (self.on_error)(error)));
    }
}

impl Shift {
    /// Begins a round, so that only a later write ends the sleep after it.
    fn with_times(&mut self, request: NextWork) -> NextWork {
        let write = self.writes.borrow_and_update();
        self.written_at = write.has_changed().then(|| *write).or(self.written_at);
        let since = |then: Instant| i64::try_from(then.elapsed().as_millis()).unwrap_or(i64::MAX);
        let mut request = request.running_ms(since(self.started_at));
        request.written_ms = self.written_at.map(since);
        request
    }
}

async fn renew(book: Store, claim: ClaimConsumer, every: Duration) {
    loop {
        sleep(every).await;
        // A fault that lasts is reported when the page is acknowledged.
        let _ = book.claim_consumer(claim.clone()).await;
    }
}

fn millis(count: i64) -> Duration {
    Duration::from_millis(count.unsigned_abs())
}
