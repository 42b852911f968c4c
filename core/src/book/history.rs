//! A record's earlier versions: reading them, and taking text out of them.

use serde_json::value::RawValue;

use super::error::StorageError;
use super::page::{Limit, Page};
use super::record::{AnyRecord, Damaged, RecordId};
use super::source::Window;
use super::tx::{Outcome, Tx, cast};
use crate::api::declare::{reply, request};
use crate::operations::NAMED;
use crate::{Key, Time};

request! {
    /// The stored versions of whatever has this id or key, newest first, for an operator to read.
    pub struct GetHistory {
        /// An id that the book gave, the id of an account or the like, or a key.
        id: Key,
    } optional {
        /// The `next` of the page before.
        after: i64,
        /// The most versions to give, up to 1,000. 100 unless given.
        limit: i64,
    }
}

reply! {
    /// A record as one commit left it.
    pub struct Version {
        /// The kind of record.
        pub kind: String,
        /// The position of the commit.
        pub position: i64,
        /// The time of the commit.
        pub at: Time,
        /// The record as stored, in JSON. It is for people: a later release may store it otherwise.
        pub stored: String,
    }
}

pub(crate) fn history(tx: &mut Tx, input: &GetHistory) -> Outcome<Page<Version, i64>> {
    let limit = Limit::new(input.limit)?;
    let made = input.id.parse::<uuid::Uuid>().into_iter().chain([tx.id_for(&input.id)]);
    let named = NAMED.iter().copied().flatten().map(|name| name(&input.id));
    let ids: Vec<_> = named.chain(made.map(RecordId::keyed)).collect();
    let rows = tx.each(&ids, |tx, id| tx.row(id))?;
    let Some((id, row)) = ids.iter().zip(rows).find_map(|(id, row)| Some((id, row?))) else {
        return Ok(Page { items: Vec::new(), next: None });
    };

    let mut seq = match input.after {
        Some(after) => version(tx, id, after)?.1,
        None => row.seq,
    };
    let mut found = Vec::new();
    while seq > 0 && found.len() < limit.probe() {
        let (version, previous) = version(tx, id, seq)?;
        found.push((seq, version));
        seq = previous;
    }
    limit.page(tx, found, |_, version| Ok(version))
}

/// The record as the commit `seq` left it, and the `seq` of its version before, or 0.
fn version(tx: &mut Tx, id: &RecordId, seq: i64) -> Outcome<(Version, i64)> {
    for row in tx.log(Window::of_commit(seq))?.iter().filter(|row| row.seq == seq) {
        if let Some(change) = row.changes()?.into_iter().find(|change| change.id == *id) {
            let (kind, stored) = (change.kind.into_owned(), RawValue::get(change.body).to_owned());
            let previous = change.previous.filter(|previous| *previous < seq).unwrap_or(0);
            return Ok((Version { kind, position: seq, at: row.at, stored }, previous));
        }
    }
    Err(StorageError::damaged(id, format_args!("the log has no version of it at {seq}")).into())
}

impl Tx<'_> {
    /// Takes the metadata and free text out of a record and out of each of its versions in the
    /// log. Returns whether it had any.
    pub(crate) fn redact(&mut self, id: &RecordId) -> Outcome<bool> {
        let Some(row) = self.row(id)? else { return Ok(false) };
        cast::<Damaged>(&*row.record)?;
        let Some(redacted) = AnyRecord::on_redact(&*row.record) else { return Ok(false) };
        let mut seq = row.seq;
        while seq > 0 {
            self.memory.redact_log(seq, id.clone());
            seq = version(self, id, seq)?.1;
        }
        self.write(redacted, None);
        Ok(true)
    }
}
