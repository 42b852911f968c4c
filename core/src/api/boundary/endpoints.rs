//! A runner's endpoints, as JSON text in and out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::FieldCase;
use crate::chain::{EndpointCall, EndpointStep, Endpoints, NodeJson, RpcOutcome};
use crate::kernel::Error;
use crate::wire::{Field, invalid, to_json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum WireOutcome<'json> {
    Waited,
    Stopped,
    Reply(#[serde(borrow)] &'json RawValue),
    Http { status: u16, retry_after: Option<String>, body: String },
    Failure(String),
}

#[derive(Serialize)]
struct WireStep {
    call: u32,
    warning: Option<String>,
    #[serde(flatten)]
    step: Option<EndpointStep>,
    reply: Option<String>,
}

/// [`Endpoints`], with the calls that are under way. Each step has the number of its `call`,
/// perhaps a `warning` for the log, and one of these:
///
/// | Step | Outcome |
/// |---|---|
/// | `"send": {"endpoint", "method", "params"}` | `{"reply"}`, `{"failure"}` or `{"http": {"status", "retryAfter", "body"}}` |
/// | `"wait": milliseconds` | `"waited"`, or `"stopped"` to end the call |
/// | `"reply": text` | None. It is text so that no host rounds its numbers |
pub struct EndpointsHandle {
    endpoints: Endpoints,
    calls: BTreeMap<u32, EndpointCall>,
    last_call: u32,
}

impl EndpointsHandle {
    /// Takes the JSON of [`EndpointOptions`](crate::chain::EndpointOptions).
    pub fn new(options: &str) -> Result<Self, String> {
        FieldCase::Snake.catch_as_json(|| {
            // The parser's own message could quote a URL.
            let options = serde_json::from_str(options);
            let options = options.map_err(|_| invalid("options", "have a wrong type"))?;
            Ok(Self { endpoints: Endpoints::new(options)?, calls: BTreeMap::new(), last_call: 0 })
        })
    }

    /// Begins a call, and gives its first step.
    pub fn start(&mut self, method: &str, params: &str, now_ms: i64) -> Result<String, String> {
        FieldCase::Snake.catch_as_json(|| {
            let call = self.endpoints.start(method.into(), params.into(), now_ms);
            self.last_call = self.last_call.wrapping_add(1);
            Ok(self.step(self.last_call, call, None, now_ms))
        })
    }

    /// Takes the outcome of a call's step, and gives its next one.
    pub fn resume(&mut self, id: u32, outcome: &str, now_ms: i64) -> Result<String, String> {
        FieldCase::Snake.catch_as_json(|| {
            let call = self.calls.remove(&id);
            let mut call = call.ok_or_else(|| Error::from(invalid("call", "has ended")))?;
            let outcome = match serde_json::from_str(outcome) {
                Ok(WireOutcome::Waited) => return Ok(self.step(id, call, None, now_ms)),
                Ok(WireOutcome::Stopped) => return Ok(self.finish(id, call, None, now_ms)),
                Ok(WireOutcome::Reply(reply)) => NodeJson::read(reply).map_or_else(
                    |why| RpcOutcome::Failure(Error::from(why.within("reply")).to_string()),
                    RpcOutcome::Reply,
                ),
                Ok(WireOutcome::Http { status, retry_after, body }) => {
                    RpcOutcome::Http { status, retry_after, body }
                }
                Ok(WireOutcome::Failure(text)) => RpcOutcome::Failure(text),
                Err(_) => RpcOutcome::Failure("the reply is not JSON".into()),
            };
            let warning = self.endpoints.on_outcome(&mut call, outcome, now_ms);
            Ok(self.step(id, call, warning, now_ms))
        })
    }

    fn step(
        &mut self,
        id: u32,
        mut call: EndpointCall,
        warning: Option<String>,
        now: i64,
    ) -> String {
        match self.endpoints.step(&mut call, now) {
            EndpointStep::Done => self.finish(id, call, warning, now),
            step => {
                self.calls.insert(id, call);
                to_json(&WireStep { call: id, warning, step: Some(step), reply: None })
            }
        }
    }

    fn finish(&mut self, id: u32, call: EndpointCall, warning: Option<String>, now: i64) -> String {
        let reply = Some(to_json(&self.endpoints.finish(call, now)));
        to_json(&WireStep { call: id, warning, step: None, reply })
    }
}
