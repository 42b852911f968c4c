//! What ties an EVM block to its chain.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::{Parsed, number, read_hash};

/// A hash names its parent for good, so a header stays true even if its block leaves the chain.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub height: i64,
    pub hash: String,
    pub parent: String,
}

impl Header {
    pub(crate) fn read(block: &Value) -> Parsed<Self> {
        Ok(Self {
            height: number(&block["number"], "block")?,
            hash: read_hash(&block["hash"])?,
            parent: read_hash(&block["parentHash"])?,
        })
    }

    /// The header as a node gives it.
    pub(crate) fn to_answer(&self) -> Value {
        json!({ "number": self.height, "hash": self.hash, "parentHash": self.parent })
    }
}
