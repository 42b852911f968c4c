//! A record's earlier versions: reading them, and taking text out of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::log::{LogQuery, LogRow};
use super::rows::Row;
use super::tx::cast;
use super::{AnyRecord, Damaged, Limit, Outcome, Page, Record, RecordId, Scope, StorageError, Tx};
use crate::value::Time;
use crate::wire::{Key, Label, Metadata, invalid, reply, request};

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

    let found = tx.with_positions(|tx| versions(tx, id, row.version, input.after, limit))?;
    limit.page(tx, found, |_, version| Ok(version))
}

/// Follows a record's versions back from the commit `latest`, or from the one before `after`.
fn versions(
    tx: &mut Tx,
    id: &RecordId,
    latest: i64,
    after: Option<i64>,
    limit: Limit,
) -> Outcome<Vec<(i64, Version)>> {
    let (tail, mut found, mut commit) = (tx.unnumbered()?, Vec::new(), latest);
    if let Some(after) = after {
        let foreign = || invalid("after", "must be the `next` of a page of this history");
        let numbered = tx.log(LogQuery::at_position(after))?;
        let row = tail.iter().chain(&*numbered).find(|row| row.seq == after).ok_or_else(foreign)?;
        commit = version(tx, id, row)?.ok_or_else(foreign)?.1;
    }
    let mut visited = BTreeSet::new();
    while commit > 0 && found.len() < limit.probe() && visited.insert(commit) {
        let stored = tx.log(LogQuery::Commit(commit))?;
        let row = tail.iter().chain(&*stored).find(|row| row.id == commit);
        let version = row.map(|row| version(tx, id, row)).transpose()?.flatten();
        let (version, previous) = version.ok_or_else(|| not_logged(id, commit))?;
        // A commit that still has no position was made after the call began.
        if version.position > 0 {
            found.push((version.position, version));
        }
        commit = previous;
    }
    Ok(found)
}

/// The record as a commit left it, and the commit of its version before.
fn version(tx: &Tx, id: &RecordId, row: &LogRow) -> Outcome<Option<(Version, i64)>> {
    Ok(row.changes()?.into_iter().find(|change| change.id == *id).map(|change| {
        let (kind, previous) = (change.kind.to_string(), change.previous);
        let stored =
            tx.memory.registry.decode(id, &kind, &change.body).named_body().unwrap_or(change.body);
        (Version { kind, position: row.seq, at: row.at, stored }, previous)
    }))
}

fn not_logged(id: &RecordId, commit: i64) -> StorageError {
    StorageError::damaged(id, format_args!("the commit {commit} has no version of it"))
}

/// Every redaction writes this scope. Two that rewrote one commit at once would each put back the
/// text that the other removed.
pub(crate) fn redactions_scope() -> Scope {
    Scope::counter("log", "redactions")
}

/// What a redaction leaves. By default that is no metadata and no free text.
#[derive(Default)]
pub(crate) struct Redaction {
    /// The names of the metadata that stays.
    pub keep: BTreeSet<String>,
    /// If given, the versions of a record that belong to anyone else stay as they are.
    pub only_of: Option<Label>,
}

impl Redaction {
    pub(crate) fn kept(&self, metadata: &Metadata) -> Metadata {
        metadata.iter().filter(|(name, _)| self.keep.contains(*name)).into()
    }
}

/// For each commit, the records to redact in it.
type Versions = BTreeMap<i64, BTreeSet<RecordId>>;

impl Tx<'_> {
    /// Takes the metadata and free text out of records and out of each of their versions in the
    /// log, even if only an earlier version has any. Records of one batch share a large commit, so
    /// they are looked up in it together.
    pub(crate) fn redact(
        &mut self,
        ids: impl IntoIterator<Item = RecordId>,
        redaction: &Arc<Redaction>,
    ) -> Outcome<()> {
        let (mut versions, start) = (Versions::new(), self.memory.savepoint());
        let ids = Vec::from_iter(ids);
        if ids.is_empty() {
            return Ok(());
        }
        self.prefetch(ids.iter().chain([redactions_scope().id()]).cloned())?;
        self.each(ids, |tx, id| {
            let Some(row) = tx.row(&id)? else { return Ok(()) };
            cast::<Damaged>(&*row.record)?;
            if let Some(redacted) = AnyRecord::on_redact(&*row.record, redaction) {
                tx.write(redacted, None);
            }
            versions.entry(row.version).or_default().insert(id);
            Ok(())
        })?;
        let mut visited = BTreeSet::new();
        while !versions.is_empty() {
            let mut earlier = Versions::new();
            for (commit, ids) in &mut versions {
                // A damaged chain of versions could loop.
                ids.retain(|id| *commit > 0 && visited.insert((*commit, id.clone())));
            }
            let logged = versions.into_iter().filter(|(_, ids)| !ids.is_empty());
            self.each(logged, |tx, (commit, ids)| {
                tx.redact_commit(commit, ids, redaction, &mut earlier)
            })?;
            versions = earlier;
        }
        if self.memory.savepoint() != start {
            self.next_position(&redactions_scope())?;
        }
        Ok(())
    }

    /// Writes a record, and takes the text out of the version that it replaces. If a record is always
    /// written so, only its latest version has any, however long its history is.
    pub(super) fn put_and_redact_previous(&mut self, record: impl Record) -> Outcome<()> {
        let id = record.id();
        if let Some(previous) = self.row(&id)?.filter(Row::is_stored) {
            let position = self.next_position(&redactions_scope());
            self.redact_commit(
                previous.version,
                [id].into(),
                &Arc::default(),
                &mut Versions::new(),
            )?;
            position?;
        }
        self.put(record);
        Ok(())
    }

    fn redact_commit(
        &mut self,
        commit: i64,
        mut ids: BTreeSet<RecordId>,
        redaction: &Arc<Redaction>,
        earlier: &mut Versions,
    ) -> Outcome<()> {
        for row in self.log(LogQuery::Commit(commit))?.iter() {
            for change in row.changes()?.into_iter().filter(|change| ids.remove(&change.id)) {
                earlier.entry(change.previous).or_default().insert(change.id.clone());
                let logged = self.memory.registry.decode(&change.id, &change.kind, &change.body);
                if logged.on_redact(redaction).is_some() {
                    self.memory.redact_log(commit, change.id, redaction.clone());
                }
            }
        }
        ids.first().map_or(Ok(()), |id| Err(not_logged(id, commit).into()))
    }
}
