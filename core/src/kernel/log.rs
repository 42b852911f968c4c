//! A commit, and how it is written in the log.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::rows::Row;
use super::{RecordId, Registry, RequestFingerprint, StorageError};
use crate::value::Time;
use crate::wire::{from_json, to_json};

/// What some commands changed together.
///
/// `seq` counts positions, not commits: each event takes one, and so does a change without events.
/// A commit has the `seq` of its last position. So an event's position does not depend on which
/// commands happened to share a commit.
#[derive(Clone)]
pub(crate) struct Commit {
    pub seq: i64,
    pub at: Time,
    /// Leaves out implied records. Each row's `seq` is that of its previous version, which links
    /// its history.
    pub rows: Vec<Row>,
    pub events: Vec<LoggedEvent>,
}

#[derive(Clone)]
pub(crate) struct LoggedEvent {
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

/// A commit as stored: two JSON lists.
#[derive(Clone, PartialEq)]
pub(crate) struct LogRow {
    pub seq: i64,
    pub at: Time,
    pub records: String,
    pub events: String,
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
    /// An implied record goes to the table of records, and never to the log.
    #[serde(skip)]
    pub implied: bool,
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
    pub(crate) fn of(Row { record, fingerprint, seq }: &Row) -> Self {
        let (id, kind, body) = (record.record_id(), record.kind().into(), record.body());
        let (live, implied) = (record.is_live(), record.is_implied());
        Self { id, kind, body, previous: *seq, fingerprint: fingerprint.clone(), live, implied }
    }

    pub(crate) fn decode(self, registry: &Registry) -> Row {
        let record = registry.decode(&self.id, &self.kind, &self.body);
        Row { record, fingerprint: self.fingerprint, seq: self.previous }
    }

    fn list(&self, json: &mut String) {
        let Self { id, kind, body, previous, fingerprint, live, .. } = self;
        json.extend(["[", &to_json(id), ",\"", kind, "\",", body, ",", &to_json(previous)]);
        if fingerprint.is_some() || *live {
            json.extend([",", &to_json(fingerprint)]);
        }
        json.push_str(if *live { ",true]" } else { "]" });
    }
}

impl Commit {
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
        LogRow { seq: self.seq, at: self.at, records, events: to_json(&self.events) }
    }

    /// Takes the metadata and free text out of these records.
    pub(crate) fn redact(&mut self, ids: &BTreeSet<RecordId>) {
        for row in self.rows.iter_mut().filter(|row| ids.contains(&row.record.record_id())) {
            if let Some(redacted) = row.record.on_redact() {
                row.record = redacted;
            }
        }
    }
}

impl LogRow {
    pub(crate) fn damaged(&self, problem: impl ToString) -> StorageError {
        StorageError::damaged(format_args!("log {}", self.seq), problem)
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
            Ok(LoggedEvent { position, name: registry.event(&name).ok_or_else(unknown)?, id, at })
        });
        events.collect()
    }

    pub(crate) fn decode(&self, registry: &Registry) -> Result<Commit, StorageError> {
        let rows = self.changes()?.into_iter().map(|change| change.decode(registry)).collect();
        Ok(Commit { seq: self.seq, at: self.at, rows, events: self.logged_events(registry)? })
    }
}
