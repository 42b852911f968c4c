//! A runner's JSON-RPC calls. The core says which endpoint gets each, and when.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::BoxFuture;
use holdbook::Error;
use holdbook::chain::{
    ChainNetwork, EndpointOptions, EndpointStep, Endpoints, NodeJson, RpcOutcome,
};
use tokio::time::Instant;

use super::{BoxError, Runner, Stop, describe};

type Rpc = Box<dyn Fn(String, NodeJson) -> BoxFuture<'static, RpcOutcome> + Send + Sync>;

/// A node or a bundler.
pub struct Endpoint {
    rpc: Rpc,
    url: Option<String>,
}

impl Endpoint {
    /// `rpc` takes a JSON-RPC method and its params, and must time out by itself. It gives the
    /// node's reply as a `serde_json::Value`, or the HTTP response as an [`RpcOutcome`].
    pub fn new<F, Reply>(rpc: impl Fn(String, NodeJson) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Reply, BoxError>> + Send + 'static,
        Reply: Into<RpcOutcome>,
    {
        let rpc: Rpc = Box::new(move |method, params| {
            let reply = rpc(method, params);
            let failure = |error: BoxError| RpcOutcome::Failure(describe(&*error));
            Box::pin(async move { reply.await.map_or_else(failure, Into::into) })
        });
        Self { rpc, url: None }
    }

    /// The URL that it calls, so that an API key in it is hidden even where a node repeats it.
    #[must_use]
    pub fn url(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..self }
    }
}

/// The core's [`Endpoints`], shared by the calls that are under way.
pub(super) struct SharedEndpoints {
    machine: Mutex<Endpoints>,
    began: Instant,
}

impl SharedEndpoints {
    pub(super) fn new(runner: &Runner, network: &ChainNetwork) -> Result<Self, Error> {
        let urls = |list: &[Endpoint]| list.iter().map(|each| each.url.clone()).collect();
        let machine = Endpoints::new(EndpointOptions {
            family: network.family,
            chain_id: network.chain_id,
            lease_ms: network.settings.lease_ms,
            identity: runner.identity.clone(),
            rpc: urls(&runner.rpc),
            bundler: urls(&runner.bundler),
        })?;
        Ok(Self { machine: machine.into(), began: Instant::now() })
    }

    fn machine(&self) -> MutexGuard<'_, Endpoints> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn now_ms(&self) -> i64 {
        self.began.elapsed().as_millis().try_into().unwrap_or(i64::MAX)
    }

    /// The reply to report. `stop` ends a wait for a rate limit.
    pub(super) async fn call(
        &self,
        runner: &Runner,
        (method, params): (String, NodeJson),
        stop: &Stop,
    ) -> NodeJson {
        let mut call = self.machine().start(method, params, self.now_ms());
        loop {
            let step = self.machine().step(&mut call, self.now_ms());
            match step {
                EndpointStep::Send { endpoint, method, params } => {
                    let endpoint = runner.rpc.iter().chain(&runner.bundler).nth(endpoint);
                    let Some(Endpoint { rpc, .. }) = endpoint else { break };
                    let outcome = rpc(method, params).await;
                    let warning = self.machine().on_outcome(&mut call, outcome, self.now_ms());
                    if let Some(warning) = warning {
                        runner.report(warning.into());
                    }
                }
                EndpointStep::Wait(millis) => {
                    stop.sleep(Duration::from_millis(millis.unsigned_abs())).await;
                    if stop.is_set() {
                        break;
                    }
                }
                EndpointStep::Done => break,
            }
        }
        self.machine().finish(call, self.now_ms())
    }
}
