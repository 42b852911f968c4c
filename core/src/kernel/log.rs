//! A commit, and how it is written in the log.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::cache::Head;
use super::rows::{ABSENT, Row};
use super::{RecordId, Redaction, Registry, RequestFingerprint, StorageError};
use crate::value::Time;
use crate::wire::{from_json, to_json};

/// What some commands changed together.
///
/// Each event takes one position in the book's order, and so does a change without events. So an
/// event's position does not depend on which commands happened to share a commit.
#[derive(Clone)]
pub(crate) struct Commit {
    /// See [`commit_id`].
    pub id: i64,
    /// Its last position, or 0 until it is numbered.
    pub seq: i64,
    /// How many positions it takes.
    pub size: i64,
    pub at: Time,
    /// Leaves out implied records. Each row's `version` is that of the version before, which links
    /// its history.
    pub rows: Vec<Row>,
    pub events: Vec<LoggedEvent>,
}

/// A commit's id, which is also the version of each record that it writes. It is below 2^53.
///
/// The high bits are the minute, so that new commits lie together in an index. The rest is a hash
/// of the salt and of the versions replaced. With a random salt no id comes twice, even after a
/// restore. With a fixed one, the same commands at the same times get the same ids in any store.
pub(super) fn commit_id<'a>(
    at: Time,
    salt: u64,
    rows: impl Iterator<Item = (&'a RecordId, &'a Row)>,
) -> i64 {
    let mut hash = mix(salt, at.millis().cast_unsigned());
    for (id, row) in rows {
        hash = mix(hash, row.version.cast_unsigned());
        let fingerprint = row.fingerprint.as_ref().map_or("", RequestFingerprint::as_str);
        for chunk in [id.as_str(), fingerprint].iter().flat_map(|text| text.as_bytes().chunks(8)) {
            hash = mix(hash, chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
        }
    }
    let minute = (at.millis() / 60_000).rem_euclid(0xffff) + 1;
    minute << 37 | (mix(hash, 0) >> 27).cast_signed()
}

/// One round of SplitMix64. A library's hash may differ between platforms and releases.
fn mix(hash: u64, word: u64) -> u64 {
    let mixed = (hash ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

#[derive(Clone)]
pub(crate) struct LoggedEvent {
    /// Until the commit is numbered, it counts back from 0 at the commit's last position. The
    /// stored event then stays as it is.
    pub position: i64,
    pub name: &'static str,
    pub id: String,
    /// Left out when it is the commit's time, as it is for all but deadlines.
    pub at: Option<Time>,
}

/// A [`LoggedEvent`] as it is stored: a list of its fields.
#[derive(Serialize, Deserialize)]
struct PackedEvent<Text>(
    i64,
    Text,
    Text,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Time>,
);

impl Serialize for LoggedEvent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        PackedEvent(self.position, self.name, &*self.id, self.at).serialize(to)
    }
}

/// A commit as stored.
#[derive(Debug, Clone, PartialEq)]
pub struct LogRow {
    /// The commit's id.
    pub id: i64,
    /// Its last position. Until it has one, its ticket, which is negative and rises with each
    /// commit. A new commit has 0.
    pub seq: i64,
    /// How many positions it takes.
    pub size: i64,
    /// Its time.
    pub at: Time,
    /// The records that it wrote, as a JSON list.
    pub records: String,
    /// Its events, as a JSON list.
    pub events: String,
}

/// Some rows of the log, in the order of their `seq`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogQuery {
    /// The commit with this id.
    Commit(i64),
    /// The numbered commits after the position `after`, up to the first at or past `after + length`.
    Numbered {
        /// A position, or 0.
        after: i64,
        /// How many positions.
        length: i64,
        /// Leaves out the records, and the commits that have no events.
        events_only: bool,
    },
    /// The first `limit` commits without a position whose tickets are past `after`.
    Unnumbered {
        /// A ticket, or [`BEFORE_TICKETS`].
        after: i64,
        /// The most commits.
        limit: usize,
    },
    /// Every commit without a position, at the position that it would get now. The engine answers
    /// it, and a database never sees it.
    Provisional,
}

/// Lower than any ticket.
pub const BEFORE_TICKETS: i64 = -(1 << 52);

impl LogQuery {
    /// The commit that takes this position.
    pub(crate) fn at_position(position: i64) -> Self {
        Self::Numbered { after: position.saturating_sub(1).max(0), length: 1, events_only: false }
    }
}

/// Some records of one commit, each with the redactions that it gets.
pub(crate) type Redactions = BTreeMap<RecordId, Vec<Arc<Redaction>>>;

/// The whole log of a book in memory.
#[derive(Default)]
pub(crate) struct MemoryLog {
    commits: Vec<Commit>,
    by_id: BTreeMap<i64, usize>,
}

impl MemoryLog {
    pub(crate) fn has(&self, id: i64) -> bool {
        self.by_id.contains_key(&id)
    }

    pub(crate) fn head(&self) -> Head {
        let (seq, at) = self.commits.last().map(|last| (last.seq, last.at)).unwrap_or_default();
        Head { seq, at, unnumbered: None }
    }

    pub(crate) fn push(&mut self, commit: Commit) {
        self.by_id.insert(commit.id, self.commits.len());
        self.commits.push(commit);
    }

    pub(crate) fn redact(&mut self, commit: i64, redactions: &Redactions) {
        if let Some(index) = self.by_id.get(&commit) {
            self.commits[*index].redact(redactions);
        }
    }

    pub(crate) fn query(&self, query: LogQuery) -> Vec<LogRow> {
        match query {
            LogQuery::Commit(id) => {
                Vec::from_iter(self.by_id.get(&id).map(|index| self.commits[*index].encode()))
            }
            LogQuery::Numbered { after, length, events_only } => {
                let later = &self.commits[self.commits.partition_point(|each| each.seq <= after)..];
                let mut rows = Vec::new();
                for commit in later.iter().filter(|each| !(events_only && each.events.is_empty())) {
                    rows.push(if events_only { commit.encode_with(&[]) } else { commit.encode() });
                    if commit.seq >= after.saturating_add(length) {
                        break;
                    }
                }
                rows
            }
            LogQuery::Unnumbered { .. } | LogQuery::Provisional => Vec::new(),
        }
    }
}

/// One record of a commit, with its body unparsed. An export stores it as an object. The log
/// stores it as a list, without the last fields where they have their defaults.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Change {
    pub id: RecordId,
    pub kind: Cow<'static, str>,
    #[serde(serialize_with = "write_unparsed", deserialize_with = "leave_unparsed")]
    pub body: String,
    /// The commit of the version before, or 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub previous: i64,
    #[serde(rename = "stamp", default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<RequestFingerprint>,
    /// Its time on the timeline, for a row that is about to be stored.
    #[serde(skip)]
    pub at: Option<Time>,
    /// Format 1 marked live records here, and a migration leaves its commits as they are.
    #[serde(rename = "live", default, skip_serializing)]
    _live: bool,
}

fn write_unparsed<S: Serializer>(json: &str, to: S) -> Result<S::Ok, S::Error> {
    serde_json::from_str::<&RawValue>(json).map_err(serde::ser::Error::custom)?.serialize(to)
}

fn leave_unparsed<'a, D: Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    Ok(<&RawValue>::deserialize(from)?.get().into())
}

fn is_zero(seq: &i64) -> bool {
    *seq == 0
}

impl Change {
    pub(crate) fn of(Row { record, fingerprint, version }: &Row) -> Self {
        let (id, kind, body) = (record.record_id(), record.kind().into(), record.body());
        let (previous, fingerprint) = (*version.max(&0), fingerprint.clone());
        Self { id, kind, body, previous, fingerprint, at: record.timeline_at(), _live: false }
    }

    pub(crate) fn decode(self, registry: &Registry) -> Row {
        let record = registry.decode(&self.id, &self.kind, &self.body);
        let version = if self.previous == 0 { ABSENT } else { self.previous };
        Row { record, fingerprint: self.fingerprint, version }
    }

    fn list(&self, json: &mut String) {
        let Self { id, kind, body, previous, fingerprint, .. } = self;
        json.extend(["[", &to_json(id), ",\"", kind, "\",", body, ",", &to_json(previous)]);
        if fingerprint.is_some() {
            json.extend([",", &to_json(fingerprint)]);
        }
        json.push(']');
    }
}

impl Commit {
    pub(crate) fn numbered(mut self, seq: i64) -> Self {
        self.events.iter_mut().for_each(|event| event.position += seq);
        Self { seq, ..self }
    }

    /// Its rows, each after those that it implies.
    pub(crate) fn all_rows(&self) -> impl Iterator<Item = Row> {
        self.rows.iter().flat_map(|row| row.implied().chain([row.clone()]))
    }

    pub(crate) fn changes(&self) -> Vec<Change> {
        self.rows.iter().map(Change::of).collect()
    }

    pub(crate) fn encode(&self) -> LogRow {
        self.encode_with(&self.changes())
    }

    /// For a caller that has the changes already, or wants the events alone.
    pub(crate) fn encode_with(&self, changes: &[Change]) -> LogRow {
        let mut records = String::from("[");
        for (index, change) in changes.iter().enumerate() {
            records.push_str(if index == 0 { "" } else { "," });
            change.list(&mut records);
        }
        records.push(']');
        let Self { id, seq, size, at, .. } = *self;
        LogRow { id, seq, size, at, records, events: to_json(&self.events) }
    }

    /// Takes the metadata and free text out of these records.
    pub(crate) fn redact(&mut self, redactions: &Redactions) {
        for row in &mut self.rows {
            for redaction in redactions.get(&row.record.record_id()).into_iter().flatten() {
                if let Some(redacted) = row.record.on_redact(redaction) {
                    row.record = redacted;
                }
            }
        }
    }
}

impl LogRow {
    pub(crate) fn damaged(&self, problem: impl ToString) -> StorageError {
        StorageError::damaged(self.name(), problem)
    }

    /// What a finding or an error calls it.
    pub(crate) fn name(&self) -> String {
        if self.seq > 0 { format!("log {}", self.seq) } else { format!("commit {}", self.id) }
    }

    pub(crate) fn changes(&self) -> Result<Vec<Change>, StorageError> {
        serde_json::from_str(&self.records).map_err(|error| self.damaged(error))
    }

    pub(crate) fn logged_events(
        &self,
        registry: &Registry,
    ) -> Result<Vec<LoggedEvent>, StorageError> {
        let packed: Vec<PackedEvent<String>> =
            from_json(&self.events).map_err(|error| self.damaged(error))?;
        let events = packed.into_iter().map(|PackedEvent(position, name, id, at)| {
            let unknown = || self.damaged(format_args!("there is no event {name:.64}"));
            let position = if position > 0 { position } else { position + self.seq.max(0) };
            Ok(LoggedEvent { position, name: registry.event(&name).ok_or_else(unknown)?, id, at })
        });
        events.collect()
    }

    pub(crate) fn decode(&self, registry: &Registry) -> Result<Commit, StorageError> {
        let rows = self.changes()?.into_iter().map(|change| change.decode(registry)).collect();
        let Self { id, seq, size, at, .. } = *self;
        Ok(Commit { id, seq: seq.max(0), size, at, rows, events: self.logged_events(registry)? })
    }
}
