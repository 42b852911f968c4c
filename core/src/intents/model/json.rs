//! The JSON that a node or a signer returned, and the functions that read it.

use ethnum::U256;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::sanitize::sanitize;
use crate::wire::{Digest, Field, Invalid, inline_schema};

const MAX_BYTES: usize = 6 << 20;
const MAX_DETAIL_CHARS: usize = 300;

/// Any JSON value, or the text of a JSON object or list. At most 6 MiB.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct NodeJson(pub Value);

impl From<Value> for NodeJson {
    fn from(value: Value) -> Self {
        let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
        Self(text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value))
    }
}

impl From<String> for NodeJson {
    fn from(text: String) -> Self {
        Value::from(text).into()
    }
}

impl From<&str> for NodeJson {
    fn from(text: &str) -> Self {
        Value::from(text).into()
    }
}

impl NodeJson {
    /// The result or the error, whether or not it still has its JSON-RPC envelope.
    pub(crate) fn without_envelope(&self) -> RpcResult<'_> {
        match (self.0.get("result"), &self.0["error"]) {
            (_, error @ Value::Object(_)) => Err(error),
            (result, _) => Ok(result.unwrap_or(&self.0)),
        }
    }
}

impl Field for NodeJson {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        Invalid::ensure(json.get().len() <= MAX_BYTES, "must be at most 6 MiB of JSON")?;
        crate::wire::read_with_serde::<Value>(json).map(Self::from)
    }

    fn digest(&self, digest: &mut Digest) {
        let mut sorted = self.0.clone();
        sorted.sort_all_objects();
        digest.bytes(sorted.to_string().as_bytes());
    }
}

inline_schema!(NodeJson, {});

/// A JSON-RPC method and its params.
pub(crate) type RpcCall = (&'static str, Value);

/// A call's result, or its error.
pub(crate) type RpcResult<'a> = Result<&'a Value, &'a Value>;

/// A value that was read from an answer, or the reason why the answer is unusable.
pub(crate) type Parsed<T> = Result<T, String>;

/// An error's sanitized message, wherever the client put it. Every error is read through here, so
/// that no URL is stored, and no word in a URL, such as `archive`, is mistaken for part of the
/// node's message.
pub(crate) fn message(error: &Value) -> String {
    let text = error.as_str().or(error["message"].as_str());
    text.map_or_else(|| sanitize(&error.to_string()), sanitize)
}

pub(crate) fn result(answer: RpcResult<'_>) -> Parsed<&Value> {
    answer.map_err(message)
}

/// Like [`result`], for rippled, which returns its errors inside a successful result.
pub(crate) fn rippled_result(answer: RpcResult<'_>) -> Parsed<&Value> {
    match answer {
        Ok(found) if found["error"].is_null() => Ok(found),
        Ok(error) | Err(error) => Err(message(error.get("error").unwrap_or(error))),
    }
}

/// Truncates text for storage, and replaces its control characters. An error's text must come from
/// [`message`].
pub(crate) fn detail(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_DETAIL_CHARS).collect()
}

pub(crate) fn text<'a>(json: &'a Value, what: &str) -> Parsed<&'a str> {
    json.as_str().ok_or_else(|| format!("the answer has no {what}"))
}

/// A number in JSON, in decimal text or in `0x` text.
pub(crate) fn uint256(json: &Value, what: &str) -> Parsed<U256> {
    let read = match json.as_str() {
        Some(text) => U256::from_str_prefixed(text).ok(),
        None => json.as_u64().map(U256::from),
    };
    read.ok_or_else(|| format!("the answer has no {what}"))
}

/// A count, a height or a price. The limit keeps it exact in JavaScript, and sums from overflowing.
pub(crate) fn number(json: &Value, what: &str) -> Parsed<i64> {
    let number = uint256(json, what)?;
    (number < 1 << 53).then(|| number.as_i64()).ok_or_else(|| format!("the {what} is too large"))
}

/// Whether every language reads each number in `json` exactly as it was written. Floats are refused
/// too, because parsing has already turned any very large integer into one.
pub(crate) fn is_exact(json: &Value) -> bool {
    match json {
        Value::Number(number) => number.as_i64().is_some_and(|it| it.unsigned_abs() < 1 << 53),
        Value::Array(items) => items.iter().all(is_exact),
        Value::Object(fields) => fields.values().all(is_exact),
        Value::Null | Value::Bool(_) | Value::String(_) => true,
    }
}

pub(crate) fn list<'a>(json: &'a Value, what: &str) -> Parsed<&'a [Value]> {
    json.as_array().map(Vec::as_slice).ok_or_else(|| format!("the answer has no {what}"))
}

/// Whether `json` is this `0x` text, in either case.
pub(crate) fn hex_eq(json: &Value, hex: &str) -> bool {
    json.as_str().is_some_and(|text| text.eq_ignore_ascii_case(hex))
}

/// Refuses signed bytes if any of `fields` differs from the request. Each is a field's name and
/// whether it matches.
pub(crate) fn check_as_requested(fields: &[(&str, bool)]) -> Parsed<()> {
    let wrong = fields.iter().find(|(_, same)| !same);
    wrong.map_or(Ok(()), |(name, _)| Err(format!("the signed {name} is not what was asked")))
}

pub(crate) fn read_hash(json: &Value) -> Parsed<String> {
    let hash = text(json, "hash")?;
    let valid = hash.len() == 66 && hash.bytes().all(|byte| byte.is_ascii_alphanumeric());
    valid.then(|| hash.to_ascii_lowercase()).ok_or_else(|| "a hash is malformed".into())
}
