//! Stored secondary indexes: a link's id sorts in its list, and its body points at a record.

use std::fmt::Arguments;

use serde::{Deserialize, Serialize};

use super::Findings;
use super::record::{Record, RecordId};
use super::tx::{Outcome, Tx};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Link {
    id: RecordId,
    pub target: RecordId,
}

impl Link {
    pub(crate) fn new(id: Arguments, target: RecordId) -> Self {
        Self { id: RecordId::new(id), target }
    }
}

impl Record for Link {
    const KIND: &'static str = "link";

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
