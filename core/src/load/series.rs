//! What a book remembers of its loads, so that a file which has changed cannot double anything.
//!
//! A key keeps a transaction from being stored twice. But a row whose id has changed has a new key.
//! So the book also counts what it has stored, and a second run must find all of that in its files.

use serde::{Deserialize, Serialize};

use crate::Label;
use crate::kernel::{Record, RecordId};

/// The advice for files whose ids may have been used by others.
pub(super) const OTHER_PREFIX: &str = "Another --prefix would store every row again, so it is only \
                                       for files of which no row has been loaded";

/// Opening balances and history are counted apart, since each may come in a run of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Openings,
    History,
}

/// The transactions of one [`Part`] that have been loaded under one prefix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Series {
    pub stored: u64,
    /// How many of those are from files before the latest ones.
    earlier: u64,
    /// What `stored` will be when the latest files are loaded.
    planned: u64,
    /// Whether the latest files have rows without ids, which are known by their order.
    numbered: bool,
}

impl Series {
    /// The series with some files as its latest. `found` of their transactions are in the book, and
    /// `new` are not. The error says why those may be stored ones under other ids.
    pub(super) fn with(self, found: u64, new: u64, numbered: bool) -> Result<Self, String> {
        let Self { stored, earlier, planned, .. } = self;
        let latest = stored - earlier;
        let is_next = found == 0 && stored >= planned && !numbered && !self.numbered;
        let earlier = match () {
            () if found + new == 0 => return Ok(self),
            () if found == stored => 0,
            () if found == latest => earlier,
            () if new == 0 => return Ok(self),
            () if is_next => stored,
            () => {
                let which = if stored < planned { "an unfinished load" } else { "the last load" };
                return Err(format!(
                    "{which} stored {latest} transactions, and these files have {found} that are in \
                     the book. A row whose id has changed would be stored twice: put back the rows \
                     and their ids. {OTHER_PREFIX}"
                ));
            }
        };
        Ok(Self { stored, earlier, planned: stored + new, numbered })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LoadRecord {
    pub(super) prefix: Label,
    /// By [`Part`].
    pub(super) series: [Series; 2],
}

pub(super) fn load_id(prefix: &str) -> RecordId {
    RecordId::joined(&["load/", prefix])
}

impl Record for LoadRecord {
    const KIND: &'static str = "load";

    fn id(&self) -> RecordId {
        load_id(&self.prefix)
    }
}
