//! What a scenario said and got, in full, for another language to replay and compare.

use std::collections::BTreeMap;

use holdbook::boundary::MemoryHandle;
use serde::Serialize;
use serde_json::{Value, json};

/// A scenario with every reference resolved and every result whole.
#[derive(Serialize)]
pub struct Transcript {
    /// The names of its books.
    pub books: Vec<String>,
    /// Its calls, in order.
    pub steps: Vec<Exchange>,
    /// Each book's export, taken at the time of the last step.
    pub exports: BTreeMap<String, String>,
}

/// One call and its result.
#[derive(Serialize)]
pub struct Exchange {
    /// A pure rule has none.
    pub book: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub at: i64,
    /// The operation or the rule.
    pub call: String,
    /// The input as it goes on the wire.
    pub input: Value,
    /// `{"ok": …}` or `{"error": …}`.
    pub result: Value,
}

pub(crate) fn parse(result: &str) -> Result<Value, String> {
    serde_json::from_str(result).map_err(|error| format!("{error} in {result}"))
}

/// The whole text of a book's export.
pub fn export(book: &mut MemoryHandle, now: i64) -> Result<String, String> {
    let (mut text, mut input) = (String::new(), json!({}));
    loop {
        let result = parse(&book.call("export_page", &input.to_string(), now))?;
        text += result["ok"]["text"].as_str().ok_or_else(|| format!("no export: {result}"))?;
        match &result["ok"]["next"] {
            Value::Null => return Ok(text),
            next => input = json!({ "after": next }),
        }
    }
}

/// The book in an edited export, whatever its checksums and its audit say.
pub fn import_forged(export: &str) -> Result<MemoryHandle, String> {
    MemoryHandle::import(r#"{"fieldCase": "camel", "verify": false}"#, export)
}
