//! The host's loops for a network. The book decides every step, every read and every wait.

mod endpoints;
mod rounds;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use holdbook::Error;
use holdbook::chain::{ChainNetworkId, ChainReadScope, NodeJson, SanitizeError, sanitize_error};
use tokio::sync::{OnceCell, watch};

use crate::Store;
pub use endpoints::Endpoint;
use endpoints::SharedEndpoints;
use rounds::Job;

const MAX_POLL: Duration = Duration::from_secs(60);
const MAX_ERROR_CHARS: usize = 100_000;
const UNAVAILABLE: u16 = 503;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
type Sign = Box<dyn Fn(NodeJson) -> BoxFuture<'static, Result<NodeJson, BoxError>> + Send + Sync>;

/// A signer returns this when it will not sign. After any other error it is asked again.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct SignerRefusal(pub String);

struct Signer {
    address: String,
    sign: Sign,
}

/// Does the due steps of one wallet's intents, on any family, and the reads of the network's
/// treasury. Any number of runners can share a wallet or a treasury.
///
/// 1. Give it at least one [`rpc`](Self::rpc), and a [`signer`](Self::signer) if it is to send.
/// 2. Spawn [`run_until`](Self::run_until), or call [`work`](Self::work) from your own scheduler.
#[must_use]
pub struct Runner {
    book: Store,
    network: ChainNetworkId,
    rpc: Vec<Endpoint>,
    bundler: Vec<Endpoint>,
    identity: Option<String>,
    signer: Option<Signer>,
    reads: Vec<ChainReadScope>,
    concurrency: usize,
    poll: Duration,
    on_error: Box<dyn Fn(BoxError) + Send + Sync>,
    endpoints: OnceCell<SharedEndpoints>,
}

impl Runner {
    /// A runner for the network with this id, which has no endpoint yet.
    pub fn new(book: Store, network: impl Into<ChainNetworkId>) -> Self {
        Self {
            book,
            network: network.into(),
            rpc: Vec::new(),
            bundler: Vec::new(),
            identity: None,
            signer: None,
            reads: vec![ChainReadScope::Watch, ChainReadScope::Reconciliation],
            concurrency: 16,
            poll: Duration::from_secs(1),
            on_error: Box::new(log),
            endpoints: OnceCell::new(),
        }
    }

    /// Adds a node. Those that were added earlier are preferred.
    pub fn rpc(mut self, endpoint: Endpoint) -> Self {
        self.rpc.push(endpoint);
        self
    }

    /// Adds a bundler, for an ERC-4337 network.
    pub fn bundler(mut self, endpoint: Endpoint) -> Self {
        self.bundler.push(endpoint);
        self
    }

    /// Solana's genesis hash or XRPL's network id, which each endpoint must show. Unless set, the
    /// first endpoint's counts.
    pub fn identity(self, identity: impl ToString) -> Self {
        Self { identity: Some(identity.to_string()), ..self }
    }

    /// The wallet, and a function that signs a step's `unsigned` and never sends it. Without one,
    /// the runner only reads.
    pub fn signer<F, Signed>(
        self,
        address: impl ToString,
        sign: impl Fn(NodeJson) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Signed, BoxError>> + Send + 'static,
        Signed: Into<NodeJson>,
    {
        let sign: Sign = Box::new(move |unsigned| {
            let signed = sign(unsigned);
            Box::pin(async move { signed.await.map(Into::into) })
        });
        Self { signer: Some(Signer { address: address.to_string(), sign }), ..self }
    }

    /// The scopes of the treasury's reads to do. Both unless set.
    pub fn reads(self, scopes: impl IntoIterator<Item = ChainReadScope>) -> Self {
        Self { reads: scopes.into_iter().collect(), ..self }
    }

    /// How many calls each loop makes at once. 16 unless set, and kept between 1 and 1,000.
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { concurrency: concurrency.clamp(1, 1000), ..self }
    }

    /// The longest sleep. A second unless set, and kept between a millisecond and a minute.
    pub fn poll(self, poll: Duration) -> Self {
        Self { poll: poll.clamp(Duration::from_millis(1), MAX_POLL), ..self }
    }

    /// Takes the errors of the signer and the database as they are, and those of the endpoints
    /// without URLs and credentials. Unless set, all go to standard error without them.
    pub fn on_error(self, on_error: impl Fn(BoxError) + Send + Sync + 'static) -> Self {
        Self { on_error: Box::new(on_error), ..self }
    }

    /// Works until `stop` is ready, and reports the steps that are under way first. It outlasts a
    /// database that is away, and returns any other error of the book, such as an unknown wallet.
    pub async fn run_until(self, stop: impl Future) -> Result<(), Error> {
        // The loops run side by side, so that a long report holds up no payment. The first error
        // ends them all.
        let ended = Stop::default();
        let mut loops =
            pin!(join_all(Vec::from_iter(self.jobs().map(|job| self.repeat(job, &ended)))));
        tokio::select! {
            biased;
            _ = stop => ended.set(),
            outcomes = &mut loops => return outcomes.into_iter().collect(),
        }
        loops.await.into_iter().collect()
    }

    /// Does up to `concurrency` steps and the reads that are due now, and gives how many.
    pub async fn work(&self) -> Result<usize, Error> {
        let mut done = 0;
        for job in Vec::from_iter(self.jobs()) {
            done += self.round(job, &Stop::default()).await?.done;
        }
        Ok(done)
    }

    fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.signer.iter().map(Job::Steps).chain(self.reads.iter().copied().map(Job::Reads))
    }

    async fn repeat(&self, job: Job<'_>, ended: &Stop) -> Result<(), Error> {
        while !ended.is_set() {
            let sleep = match self.round(job, ended).await {
                Ok(round) => round.sleep,
                Err(error) if error.status() == UNAVAILABLE => {
                    self.report(error.into());
                    self.poll
                }
                Err(error) => {
                    ended.set();
                    return Err(error);
                }
            };
            ended.sleep(sleep).await;
        }
        Ok(())
    }

    fn report(&self, error: BoxError) {
        // If `on_error` panics, the panic hook reports that.
        let _ = catch_unwind(AssertUnwindSafe(|| (self.on_error)(error)));
    }
}

/// Tells every loop of a runner to end.
#[derive(Default)]
struct Stop(watch::Sender<bool>);

impl Stop {
    fn set(&self) {
        self.0.send_replace(true);
    }

    fn is_set(&self) -> bool {
        *self.0.borrow()
    }

    /// Ends early once it is set.
    async fn sleep(&self, duration: Duration) {
        let mut changes = self.0.subscribe();
        let _ = tokio::time::timeout(duration, changes.wait_for(|stopped| *stopped)).await;
    }
}

/// The error with its causes, cut to a length that the book accepts.
fn describe(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    let text = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
    text.chars().take(MAX_ERROR_CHARS).collect()
}

fn log(error: BoxError) {
    let text = sanitize_error(SanitizeError::new(describe(&*error))).unwrap_or_default();
    eprintln!("holdbook runner will try again: {text}");
}
