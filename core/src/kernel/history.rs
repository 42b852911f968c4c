//! A record's earlier versions: reading them, and taking text out of them.

use std::collections::{BTreeMap, BTreeSet};

use super::backing::LogRange;
use super::log::Change;
use super::tx::cast;
use super::{AnyRecord, Damaged, Limit, Outcome, Page, RecordId, StorageError, Tx};
use crate::value::Time;
use crate::wire::{Key, invalid, reply, request};

request! {
    /// The stored versions of whatever has this id or key, newest first, for an operator to read.
    pub struct GetHistory {
        /// An id that the book generated, an id that you chose (such as an account's), or a key.
        id: Key,
    } optional {
        /// The `next` of the previous page.
        after: i64,
        /// The page size, up to 1,000. 100 unless given.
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
        /// What the book stored, in JSON. It is for people: a later release may have other fields.
        pub stored: String,
    }
}

pub(crate) fn history(tx: &mut Tx, input: &GetHistory) -> Outcome<Page<Version, i64>> {
    let limit = Limit::new(input.limit)?;
    let made = input.id.parse::<uuid::Uuid>().into_iter().chain([tx.id_for(&input.id)]);
    let named = tx.memory.registry.record_ids(&input.id);
    let ids: Vec<_> = named.chain(made.map(RecordId::keyed)).collect();
    let rows = tx.each(&ids, |tx, id| tx.row(id))?;
    let Some((id, row)) = ids.iter().zip(rows).find_map(|(id, row)| Some((id, row?))) else {
        return Ok(Page { items: Vec::new(), next: None });
    };

    let (mut found, mut seq) = (Vec::new(), row.seq);
    if let Some(after) = input.after {
        let foreign = || invalid("after", "must be the `next` of a page of this history");
        seq = version(tx, id, after)?.ok_or_else(foreign)?.1;
    } else if tx.memory.rows.is_drafted(id) {
        let stored = row.record.named_body().unwrap_or_else(|| row.record.body());
        let kind = row.record.kind().into();
        found.push((tx.position(), Version { kind, position: tx.position(), at: tx.now, stored }));
    }
    while seq > 0 && found.len() < limit.probe() {
        let (version, previous) = version(tx, id, seq)?.ok_or_else(|| not_logged(id, seq))?;
        found.push((seq, version));
        seq = previous;
    }
    limit.page(tx, found, |_, version| Ok(version))
}

/// The record as the commit that holds `position` left it, and the `seq` of its version before.
fn version(tx: &mut Tx, id: &RecordId, position: i64) -> Outcome<Option<(Version, i64)>> {
    let rows = tx.log(LogRange::of_commit(position))?;
    let Some(row) = rows.first() else { return Ok(None) };
    Ok(row.changes()?.into_iter().find(|change| change.id == *id).map(|change| {
        let (kind, previous) = (change.kind.to_string(), previous(&change, position));
        let stored =
            tx.memory.registry.decode(id, &kind, &change.body).named_body().unwrap_or(change.body);
        (Version { kind, position: row.seq, at: row.at, stored }, previous)
    }))
}

/// The commit of the previous version, or 0. A link that does not point backwards counts as 0, so
/// that a damaged chain cannot loop.
fn previous(change: &Change, seq: i64) -> i64 {
    if change.previous < seq { change.previous } else { 0 }
}

fn not_logged(id: &RecordId, seq: i64) -> StorageError {
    StorageError::damaged(id, format_args!("the log has no version of it at {seq}"))
}

/// For each commit, the records to redact in it.
type Versions = BTreeMap<i64, BTreeSet<RecordId>>;

impl Tx<'_> {
    /// Takes the metadata and free text out of records and out of each of their versions in the
    /// log. Records of one batch share a large commit, so they are looked up in it together.
    pub(crate) fn redact(&mut self, ids: impl IntoIterator<Item = RecordId>) -> Outcome<()> {
        let mut versions = Versions::new();
        self.each(ids, |tx, id| {
            let Some(row) = tx.row(&id)? else { return Ok(()) };
            cast::<Damaged>(&*row.record)?;
            if let Some(redacted) = AnyRecord::on_redact(&*row.record) {
                tx.write(redacted, None);
                versions.entry(row.seq).or_default().insert(id);
            }
            Ok(())
        })?;
        while !versions.is_empty() {
            let mut earlier = Versions::new();
            let logged = versions.into_iter().filter(|(seq, _)| *seq > 0);
            self.each(logged, |tx, (seq, ids)| tx.redact_commit(seq, ids, &mut earlier))?;
            versions = earlier;
        }
        Ok(())
    }

    fn redact_commit(
        &mut self,
        seq: i64,
        mut ids: BTreeSet<RecordId>,
        earlier: &mut Versions,
    ) -> Outcome<()> {
        for row in self.log(LogRange::of_commit(seq))?.iter().filter(|row| row.seq == seq) {
            for change in row.changes()?.into_iter().filter(|change| ids.remove(&change.id)) {
                earlier.entry(previous(&change, seq)).or_default().insert(change.id.clone());
                self.memory.redact_log(seq, change.id);
            }
        }
        ids.first().map_or(Ok(()), |id| Err(not_logged(id, seq).into()))
    }
}
