//! What an endpoint gave for a call, and whether another endpoint might do better.

use serde_json::{Value, json};

use super::error_reply;
use crate::intents::families::evm::{ClassifySendError, SendErrorKind, classify_send_error};
use crate::intents::model::json::{detail, message, number};
use crate::intents::model::{NodeJson, SanitizeError, is_rate_limit, sanitize_error};

const MAX_ERROR_CHARS: usize = 10_000;
const TOO_MANY_REQUESTS: u16 = 429;
/// Solana's code for a transaction that failed its simulation.
const PREFLIGHT_FAILURE: i64 = -32002;

/// What came of sending a call to an endpoint.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum RpcOutcome {
    /// The node's whole reply, or its result alone.
    Reply(NodeJson),
    /// An HTTP response of any status.
    Http {
        /// Its status code.
        status: u16,
        /// Its `Retry-After` header. Only a number of seconds is understood.
        retry_after: Option<String>,
        /// Its body.
        body: String,
    },
    /// The text of the error that kept a reply from coming.
    Failure(String),
}

impl From<Value> for RpcOutcome {
    fn from(reply: Value) -> Self {
        Self::Reply(reply.into())
    }
}

/// A way of asking for the head of the chain. Each has its own height.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HeadView {
    Latest,
    Finalized,
    FinalizedSlot,
}

/// From the worst to the best. Only a conclusive answer is reported without asking the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quality {
    /// The endpoint wants fewer calls.
    RateLimit { retry_after_ms: i64 },
    /// No node answered.
    Failure,
    /// A node's error, which one with more history or another client might not give.
    Error,
    /// The node does not have what was asked for.
    Empty,
    /// A head that has not moved for a while.
    Stale { view: HeadView, height: i64 },
    /// A result, or a verdict on the transaction.
    Conclusive,
}

#[derive(Debug)]
pub(super) struct Answer {
    /// An object with a `result` or an `error`. An error has none of the URL's secrets.
    pub reply: Value,
    pub quality: Quality,
}

impl Answer {
    pub(super) fn read(outcome: RpcOutcome, method: &str, url: Option<&str>) -> Self {
        match outcome {
            RpcOutcome::Failure(text) => Self::failure(&text, url).or_rate_limit(),
            RpcOutcome::Reply(NodeJson(reply)) => Self::of_reply(reply, method, url),
            RpcOutcome::Http { status, retry_after, body } => {
                let reply: Value = serde_json::from_str(&body).unwrap_or_default();
                let has_result = (200..300).contains(&status) && reply.get("result").is_some();
                let mut answer = match has_result || reply["error"].is_object() {
                    true => Self::of_reply(reply, method, url),
                    false => Self::failure(&format!("HTTP {status} {body}"), url).or_rate_limit(),
                };
                let has_limit_words = matches!(answer.quality, Quality::RateLimit { .. });
                if status == TOO_MANY_REQUESTS && !has_limit_words {
                    // The book sees only the reply, and would take other words for a lasting error.
                    answer = Self::failure(&format!("HTTP {status} {}", answer.problem()), url);
                }
                if status == TOO_MANY_REQUESTS || has_limit_words {
                    let seconds = retry_after.and_then(|text| text.trim().parse::<u32>().ok());
                    let retry_after_ms = 1000 * i64::from(seconds.unwrap_or_default());
                    answer.quality = Quality::RateLimit { retry_after_ms };
                }
                answer
            }
        }
    }

    pub(super) fn failure(text: &str, url: Option<&str>) -> Self {
        Self { reply: error_reply(&hidden(text.trim(), url)), quality: Quality::Failure }
    }

    fn of_reply(mut reply: Value, method: &str, url: Option<&str>) -> Self {
        // rippled's errors are a word inside a result, which has more that the book needs.
        let mut result = match (&reply["error"], reply.get("result")) {
            (Value::Object(_), _) => return Self::of_error(reply["error"].take(), method, url),
            (Value::String(text), _) if reply["status"] != "error" && text != "txnNotFound" => {
                return Self::of_error(json!({ "message": text }), method, url);
            }
            (_, Some(_)) => reply["result"].take(),
            (_, None) => reply,
        };
        let quality = match result["error"].as_str() {
            Some("txnNotFound") => Quality::Empty,
            Some(_) => {
                hide_secrets(&mut result["error"], url);
                Quality::Error
            }
            None if result.is_null() || result["value"] == json!([null]) => Quality::Empty,
            None => Quality::Conclusive,
        };
        let answer = Self { reply: json!({ "result": result }), quality };
        if quality == Quality::Error { answer.or_rate_limit() } else { answer }
    }

    fn of_error(mut error: Value, method: &str, url: Option<&str>) -> Self {
        hide_secrets(&mut error, url);
        let (code, text) = (error["code"].as_i64(), message(&error));
        let is_verdict = match method {
            "eth_sendRawTransaction" | "eth_sendUserOperation" => {
                let classified = classify_send_error(ClassifySendError::new(text));
                classified.is_ok_and(|error| error.kind != SendErrorKind::Unknown)
            }
            "sendTransaction" => code == Some(PREFLIGHT_FAILURE),
            // A contract's own reason may speak of a rate limit too.
            _ => text.to_ascii_lowercase().contains("revert"),
        };
        let reply = json!({ "error": error });
        match is_verdict {
            true => Self { reply, quality: Quality::Conclusive },
            false => Self { reply, quality: Quality::Error }.or_rate_limit(),
        }
    }

    fn or_rate_limit(self) -> Self {
        match is_rate_limit(self.error()) {
            true => Self { quality: Quality::RateLimit { retry_after_ms: 0 }, ..self },
            false => self,
        }
    }

    pub(super) fn result(&self) -> Option<&Value> {
        self.reply.get("result").filter(|result| result["error"].is_null())
    }

    fn error(&self) -> &Value {
        self.reply.get("error").unwrap_or(&self.reply["result"]["error"])
    }

    /// Its error's text, on one line.
    pub(super) fn problem(&self) -> String {
        detail(&message(self.error()))
    }

    /// The height in it, if the call asked for the head of the chain.
    pub(super) fn head(&self, method: &str, params: &Value) -> Option<(HeadView, i64)> {
        let result = self.result()?;
        let (view, height) = match (method, params[0].as_str()) {
            ("eth_getBlockByNumber", Some("latest")) => (HeadView::Latest, &result["number"]),
            ("eth_getBlockByNumber", Some("finalized")) => (HeadView::Finalized, &result["number"]),
            ("getSignatureStatuses", _) if self.quality == Quality::Conclusive => {
                (HeadView::Latest, &result["context"]["slot"])
            }
            ("getLatestBlockhash", _) => (HeadView::FinalizedSlot, &result["context"]["slot"]),
            ("getEpochInfo", _) => (HeadView::FinalizedSlot, &result["absoluteSlot"]),
            ("account_info", _) => (HeadView::Finalized, &result["ledger_index"]),
            _ => return None,
        };
        Some((view, number(height, "height").ok()?))
    }

    /// Whether it is a stale head that `height` is no further than.
    pub(super) fn is_stale_at(&self, height: i64) -> bool {
        matches!(self.quality, Quality::Stale { height: stale, .. } if height <= stale)
    }
}

fn hidden(text: &str, url: Option<&str>) -> String {
    let mut request = SanitizeError::new(String::from_iter(text.chars().take(MAX_ERROR_CHARS)));
    request.url = url.map(Into::into);
    sanitize_error(request).unwrap_or_default()
}

/// Some providers repeat the API key in an error, where only the URL shows it to be one.
fn hide_secrets(json: &mut Value, url: Option<&str>) {
    match json {
        Value::String(text) if url.is_some() => *text = hidden(text, url),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_secrets(item, url)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide_secrets(field, url)),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}
