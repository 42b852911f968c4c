//! Which of a runner's endpoints gets a JSON-RPC call, when, and whose answer is reported.
//!
//! No proof needs two calls to reach the same node, since one endpoint is often a pool already. Two
//! rules make a list of endpoints as safe as such a pool:
//!
//! - The reply to a call is one endpoint's whole answer. Answers are never merged, and a failure
//!   never becomes a null, which could pass for absence.
//! - An endpoint gets no call until it has shown that it is on the network's chain. A test network
//!   that knows the same account would otherwise prove the expiry of a payment that has landed.

mod answer;
mod endpoint;
mod identity;
mod pace;

use serde_json::{Value, json};

use super::model::{ChainFamily, NodeJson};
use crate::Error;
use crate::wire::invalid;
pub use answer::RpcOutcome;
use answer::{Answer, Quality};
use endpoint::Endpoint;
use pace::Turn;

const MAX_ENDPOINTS: usize = 16;

/// The network that a runner works for, and the endpoints that it has.
#[derive(Clone, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EndpointOptions {
    /// The network's family.
    pub family: ChainFamily,
    /// The network's chain id.
    pub chain_id: Option<i64>,
    /// The network's `lease_ms`. No try of a call begins once half of it has passed.
    pub lease_ms: i64,
    /// Solana's genesis hash or XRPL's network id. Without it, the first endpoint's counts.
    pub identity: Option<String>,
    /// The nodes in order of preference, each with its URL if the host knows it. A URL is only used
    /// to hide its parts in errors.
    pub rpc: Vec<Option<String>>,
    /// The ERC-4337 bundlers, in the same way. Without any, the nodes get their calls.
    pub bundler: Vec<Option<String>>,
}

/// What the host does next for a call.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum EndpointStep {
    /// Make this call, and pass its outcome to [`Endpoints::on_outcome`].
    Send {
        /// An index into the nodes, followed by the bundlers.
        endpoint: usize,
        /// The JSON-RPC method.
        method: String,
        /// Its params.
        params: NodeJson,
    },
    /// Sleep for this many milliseconds.
    Wait(i64),
    /// Take the reply from [`Endpoints::finish`].
    Done,
}

/// One JSON-RPC call, on its way through the endpoints.
#[derive(Debug)]
pub struct EndpointCall {
    method: String,
    params: NodeJson,
    deadline_ms: i64,
    /// The endpoint that it waits for or was sent to.
    turn: Option<(usize, Turn)>,
    /// Whether that endpoint was asked for its chain, in place of the call.
    identifying: bool,
    /// The endpoints that have answered or failed. One that only limited its rate is asked again.
    tried: Vec<(usize, Quality)>,
    best: Option<Answer>,
}

/// Failover and pacing for a runner's endpoints. It makes no call and reads no clock: times are the
/// milliseconds of any clock that never goes back. Any number of calls can be under way.
///
/// 1. [`start`](Self::start) a call.
/// 2. Do what [`step`](Self::step) says until it is done, and give the outcome of each try to
///    [`on_outcome`](Self::on_outcome).
/// 3. [`finish`](Self::finish) it, at any time, and report that reply to the book.
pub struct Endpoints {
    family: ChainFamily,
    identity: Option<String>,
    patience_ms: i64,
    endpoints: Vec<Endpoint>,
    /// The index of the first bundler.
    nodes: usize,
}

impl Endpoints {
    /// Endpoints that have not been called yet.
    pub fn new(options: EndpointOptions) -> Result<Self, Error> {
        let EndpointOptions { family, chain_id, lease_ms, identity, rpc, bundler } = options;
        if !(1..=MAX_ENDPOINTS).contains(&rpc.len()) {
            return Err(invalid("rpc", "must have 1 to 16 endpoints").into());
        }
        if bundler.len() > MAX_ENDPOINTS {
            return Err(invalid("bundler", "must have at most 16 endpoints").into());
        }
        if !bundler.is_empty() && family != ChainFamily::Erc4337 {
            return Err(invalid("bundler", "is only for an ERC-4337 network").into());
        }
        // No Solana node can be asked for it.
        let chain_id = chain_id.filter(|_| family != ChainFamily::Solana);
        if identity.is_some() && chain_id.is_some() {
            return Err(invalid("identity", "is only for a network without a chain id").into());
        }
        let identity = identity.or(chain_id.map(|id| id.to_string()));
        let (nodes, mut endpoints) = (rpc.len(), Vec::new());
        for (option, urls) in [("rpc", rpc), ("bundler", bundler)] {
            // A lone endpoint on a network with no known chain has nothing to be compared with.
            let trusted = urls.len() == 1 && identity.is_none();
            for (index, url) in urls.into_iter().enumerate() {
                endpoints.push(Endpoint::new(format!("{option}[{index}]"), url, trusted)?);
            }
        }
        Ok(Self { family, identity, patience_ms: lease_ms / 2, endpoints, nodes })
    }

    /// Begins a call.
    pub fn start(&self, method: String, params: NodeJson, now_ms: i64) -> EndpointCall {
        EndpointCall {
            method,
            params,
            deadline_ms: now_ms.saturating_add(self.patience_ms),
            turn: None,
            identifying: false,
            tried: Vec::new(),
            best: None,
        }
    }

    /// What to do for the call now.
    pub fn step(&mut self, call: &mut EndpointCall, now_ms: i64) -> EndpointStep {
        let booked = call.turn.filter(|(index, turn)| self.endpoints[*index].pace.honours(*turn));
        call.turn = booked.or_else(|| {
            let index = self.choose(call, now_ms)?;
            Some((index, self.endpoints[index].book(now_ms)))
        });
        let Some((endpoint, turn)) = call.turn else { return EndpointStep::Done };
        if turn.at_ms > now_ms {
            return EndpointStep::Wait(turn.at_ms - now_ms);
        }
        call.identifying = !self.endpoints[endpoint].trusted;
        let (method, params) = match call.identifying {
            true => identity::call(self.family),
            false => (call.method.clone(), call.params.clone()),
        };
        EndpointStep::Send { endpoint, method, params }
    }

    /// The first endpoint that is healthy and free, else the healthy one that is free soonest.
    /// Those that are cooling down are a last resort, for a call that no node has answered.
    fn choose(&self, call: &EndpointCall, now_ms: i64) -> Option<usize> {
        let quality = call.best.as_ref().map(|best| best.quality);
        if quality == Some(Quality::Conclusive) || (quality.is_some() && now_ms > call.deadline_ms)
        {
            return None;
        }
        let for_bundler = call.method.contains("UserOperation");
        let candidates = match for_bundler && self.nodes < self.endpoints.len() {
            true => self.nodes..self.endpoints.len(),
            false if self.identity.is_none() => 0..1,
            false => 0..self.nodes,
        };
        let untried = candidates.filter(|index| call.tried.iter().all(|(tried, _)| tried != index));
        let ranked = untried.map(|index| {
            let endpoint = &self.endpoints[index];
            (endpoint.is_cooling_down(now_ms), endpoint.pace.free_at(now_ms), index)
        });
        let answered = quality > Some(Quality::Failure);
        let in_time = ranked.filter(|(_, at_ms, _)| *at_ms <= call.deadline_ms.max(now_ms));
        in_time.filter(|(cooling, ..)| !(*cooling && answered)).min().map(|(.., index)| index)
    }

    /// Takes the outcome of a [`EndpointStep::Send`]. Returns a line for the log if the endpoint
    /// failed or was slowed down. That line has no URL or credential.
    pub fn on_outcome(
        &mut self,
        call: &mut EndpointCall,
        outcome: RpcOutcome,
        now_ms: i64,
    ) -> Option<String> {
        let (index, turn) = call.turn.take()?;
        let endpoint = &mut self.endpoints[index];
        let mut answer = Answer::read(outcome, &call.method, endpoint.url.as_deref());
        if let Quality::RateLimit { retry_after_ms } = answer.quality {
            let slowed = endpoint.pace.slow_down(turn, retry_after_ms, now_ms);
            let warning = format!("{} is slowed down: {}", endpoint.name, answer.problem());
            call.keep_better(answer);
            return slowed.then_some(warning);
        }
        if answer.quality != Quality::Failure {
            endpoint.pace.speed_up(now_ms);
        }
        if call.identifying {
            match identity::check(self.family, &answer, &mut self.identity) {
                Ok(()) => {
                    endpoint.trusted = true;
                    endpoint.recover();
                    return None;
                }
                Err(problem) => answer = Answer::failure(&problem, endpoint.url.as_deref()),
            }
        } else if let Some((view, height)) = answer.head(&call.method, &call.params.0) {
            let stalled = endpoint.has_stalled(view, height, now_ms);
            if stalled || call.best.as_ref().is_some_and(|best| best.is_stale_at(height)) {
                answer.quality = Quality::Stale { view, height };
            }
        }
        let warning = (answer.quality == Quality::Failure).then(|| {
            endpoint.cool_down(now_ms);
            let alone = self.identity.is_none() && call.identifying;
            let hint = " (no other is used until it has named its chain, or `identity` does)";
            format!(
                "{} failed{}: {}",
                endpoint.name,
                if alone { hint } else { "" },
                answer.problem()
            )
        });
        call.tried.push((index, answer.quality));
        call.keep_better(answer);
        warning
    }

    /// The reply to report: an object with a `result` or an `error`, as both `report_step` and
    /// `report_read` take it. An endpoint cools down if another gave a better answer.
    pub fn finish(&mut self, call: EndpointCall, now_ms: i64) -> NodeJson {
        let Some(best) = call.best else {
            return NodeJson(error_reply("it was not sent, because of a rate limit"));
        };
        for (index, quality) in call.tried {
            let endpoint = &mut self.endpoints[index];
            match quality {
                Quality::RateLimit { .. } | Quality::Failure => {}
                _ if quality < best.quality => endpoint.cool_down(now_ms),
                Quality::Stale { view, .. } => endpoint.excuse_stall(view, now_ms),
                Quality::Error | Quality::Empty | Quality::Conclusive => endpoint.recover(),
            }
        }
        NodeJson(best.reply)
    }
}

impl EndpointCall {
    fn keep_better(&mut self, answer: Answer) {
        if self.best.as_ref().is_none_or(|best| best.quality < answer.quality) {
            self.best = Some(answer);
        }
    }
}

fn error_reply(message: &str) -> Value {
    json!({ "error": { "message": message } })
}
