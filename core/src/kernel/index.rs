//! Stored secondary indexes: an entry's id sorts in its list, and its body points at a record.

use std::fmt::Arguments;

use serde::{Deserialize, Serialize};

use super::{Findings, Outcome, Record, RecordId, Tx};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct IndexEntry {
    id: RecordId,
    pub target: RecordId,
}

impl IndexEntry {
    pub(crate) fn new(id: Arguments, target: RecordId) -> Self {
        Self { id: RecordId::new(id), target }
    }
}

impl Record for IndexEntry {
    const KIND: &'static str = "link";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        self.id.clone()
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        if tx.row(&self.target)?.is_none() {
            findings.add("record", &self.target, "it is listed, but missing");
        }
        Ok(())
    }
}
