//! A host for `Endpoints` whose clock is simulated, and whose endpoints are one function.

use holdbook::chain::{ChainFamily, EndpointOptions, EndpointStep, Endpoints, RpcOutcome};
use serde_json::{Value, json};

pub const LATENCY_MS: i64 = 30;

pub fn options(family: ChainFamily, nodes: usize) -> EndpointOptions {
    let chain_id = matches!(family, ChainFamily::Evm | ChainFamily::Erc4337).then_some(1);
    let (rpc, bundler) = (vec![None; nodes], Vec::new());
    EndpointOptions { family, chain_id, lease_ms: 60_000, identity: None, rpc, bundler }
}

pub fn result(result: Value) -> RpcOutcome {
    json!({ "jsonrpc": "2.0", "id": 1, "result": result }).into()
}

pub fn error(code: i64, message: &str) -> RpcOutcome {
    json!({ "jsonrpc": "2.0", "id": 1, "error": { "code": code, "message": message } }).into()
}

pub fn http(status: u16, retry_after: Option<&str>, body: &str) -> RpcOutcome {
    RpcOutcome::Http { status, retry_after: retry_after.map(Into::into), body: body.into() }
}

pub fn down() -> RpcOutcome {
    RpcOutcome::Failure("connection refused".into())
}

pub struct Host {
    endpoints: Endpoints,
    pub now: i64,
    /// The endpoint of each try, but for those that asked for the chain id.
    pub asked: Vec<usize>,
    pub warnings: Vec<String>,
    /// Whether every endpoint answers `eth_chainId` with 1.
    pub on_chain_1: bool,
    /// How often they have.
    pub chain_ids_given: usize,
}

impl Host {
    pub fn new(options: EndpointOptions) -> Self {
        let endpoints = Endpoints::new(options).unwrap();
        let (asked, warnings) = Default::default();
        Self { endpoints, now: 0, asked, warnings, on_chain_1: true, chain_ids_given: 0 }
    }

    pub fn evm(nodes: usize) -> Self {
        Self::new(options(ChainFamily::Evm, nodes))
    }

    /// Makes one call, and gives its reply and the endpoints that got it.
    pub fn call(
        &mut self,
        (method, params): (&str, Value),
        mut answer: impl FnMut(usize, &str) -> RpcOutcome,
    ) -> (Value, Vec<usize>) {
        self.asked.clear();
        let mut replies = self.crowd((method, params), 1, 1, |at, method, _| answer(at, method));
        (replies.remove(0), self.asked.clone())
    }

    /// Makes `count` calls, `concurrency` at a time. `answer` also takes the time.
    pub fn crowd(
        &mut self,
        (method, params): (&str, Value),
        count: usize,
        concurrency: usize,
        mut answer: impl FnMut(usize, &str, i64) -> RpcOutcome,
    ) -> Vec<Value> {
        let (mut replies, mut under_way) = (Vec::new(), Vec::new());
        while replies.len() < count {
            while under_way.len() < concurrency.min(count - replies.len()) {
                let call = self.endpoints.start(method.into(), params.clone().into(), self.now);
                under_way.push((self.now, call, None));
            }
            let soonest = (0..under_way.len()).min_by_key(|at| under_way[*at].0).unwrap();
            let (now, mut call, outcome) = under_way.remove(soonest);
            self.now = now;
            if let Some(outcome) = outcome {
                self.warnings.extend(self.endpoints.on_outcome(&mut call, outcome, now));
            }
            match self.endpoints.step(&mut call, now) {
                EndpointStep::Send { method, .. } if method == "eth_chainId" && self.on_chain_1 => {
                    self.chain_ids_given += 1;
                    under_way.push((now, call, Some(result("0x1".into()))));
                }
                EndpointStep::Send { endpoint, method: sent, .. } => {
                    self.asked.extend((sent == method).then_some(endpoint));
                    under_way.push((now + LATENCY_MS, call, Some(answer(endpoint, &sent, now))));
                }
                EndpointStep::Wait(millis) => under_way.push((now + millis, call, None)),
                EndpointStep::Done => replies.push(self.endpoints.finish(call, now).0),
            }
        }
        replies
    }
}
