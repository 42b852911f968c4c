//! What a node or a signer said, as it came.

use ethnum::U256;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::sanitize::sanitize;
use crate::wire::{Digest, Field, Invalid, inline_schema};

const MAX_BYTES: usize = 6 << 20;
const MAX_DETAIL: usize = 300;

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
    pub(crate) fn opened(&self) -> Answer<'_> {
        match (self.0.get("result"), &self.0["error"]) {
            (_, error @ Value::Object(_)) => Err(error),
            (result, _) => Ok(result.unwrap_or(&self.0)),
        }
    }
}

impl Field for NodeJson {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        Invalid::unless(json.get().len() <= MAX_BYTES, "must be at most 6 MiB of JSON")?;
        crate::wire::read_with_serde::<Value>(json).map(Self::from)
    }

    fn digest(&self, digest: &mut Digest) {
        let mut sorted = self.0.clone();
        sorted.sort_all_objects();
        digest.bytes(sorted.to_string().as_bytes());
    }
}

inline_schema!(NodeJson, {});

/// A call's result, or its error.
pub(crate) type Answer<'a> = Result<&'a Value, &'a Value>;

/// What was read from an answer, or why it says nothing.
pub(crate) type Read<T> = Result<T, String>;

/// An error's own words, wherever the client put them. Every error is read through here, so that
/// no URL is stored, and no word in one, such as `archive`, is taken for the node's.
pub(crate) fn message(error: &Value) -> String {
    let text = error.as_str().or(error["message"].as_str());
    text.map_or_else(|| sanitize(&error.to_string()), sanitize)
}

pub(crate) fn result(answer: Answer<'_>) -> Read<&Value> {
    answer.map_err(message)
}

/// Text cut down to a size that is fit to store. An error's text must come from [`message`].
pub(crate) fn detail(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_DETAIL).collect()
}

pub(super) fn text<'a>(json: &'a Value, what: &str) -> Read<&'a str> {
    json.as_str().ok_or_else(|| format!("the answer has no {what}"))
}

/// A number in JSON, in decimal text or in `0x` text.
pub(crate) fn wide(json: &Value, what: &str) -> Read<U256> {
    let read = match json.as_str() {
        Some(text) => U256::from_str_prefixed(text).ok(),
        None => json.as_u64().map(U256::from),
    };
    read.ok_or_else(|| format!("the answer has no {what}"))
}

/// A count, a height or a price. The limit keeps it exact in JavaScript, and sums from overflowing.
pub(crate) fn number(json: &Value, what: &str) -> Read<i64> {
    let number = wide(json, what)?;
    (number < 1 << 53).then(|| number.as_i64()).ok_or_else(|| format!("the {what} is too large"))
}

/// Whether every language reads each number in `json` as it was written. A larger integer has
/// become a float by now, so floats cannot be told from those.
pub(super) fn is_exact(json: &Value) -> bool {
    match json {
        Value::Number(number) => number.as_i64().is_some_and(|it| it.unsigned_abs() < 1 << 53),
        Value::Array(items) => items.iter().all(is_exact),
        Value::Object(fields) => fields.values().all(is_exact),
        Value::Null | Value::Bool(_) | Value::String(_) => true,
    }
}

pub(crate) fn list<'a>(json: &'a Value, what: &str) -> Read<&'a [Value]> {
    json.as_array().map(Vec::as_slice).ok_or_else(|| format!("the answer has no {what}"))
}

/// Whether `json` is this `0x` text, in either case.
pub(crate) fn is(json: &Value, hex: &str) -> bool {
    json.as_str().is_some_and(|text| text.eq_ignore_ascii_case(hex))
}

/// Refuses signed bytes in which any of `fields` is not as it was asked.
pub(super) fn as_asked(fields: &[(&str, bool)]) -> Read<()> {
    let wrong = fields.iter().find(|(_, same)| !same);
    wrong.map_or(Ok(()), |(name, _)| Err(format!("the signed {name} is not what was asked")))
}
