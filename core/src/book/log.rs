//! A commit, and how it is written in the log.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::error::StorageError;
use super::keys::Stamp;
use super::record::{RecordId, decode};
use super::rows::Row;
use crate::api::declare::to_json;
use crate::api::stored::from_json;
use crate::{EventType, Time};

/// What some commands changed together.
///
/// `seq` counts positions, not commits: each event takes one, and so does a change without events.
/// A commit has the `seq` of its last position. So an event's position does not depend on which
/// commands happened to share a commit.
#[derive(Clone)]
pub(crate) struct Commit {
    pub seq: i64,
    pub at: Time,
    /// In id order. Each row's `seq` is that of its version before, which chains its history.
    pub rows: Vec<(RecordId, Row)>,
    pub events: Vec<LoggedEvent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LoggedEvent {
    pub position: i64,
    pub r#type: EventType,
    pub id: String,
    /// Left out when it is the commit's time, as it is for all but deadlines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
}

/// A commit as stored: two JSON lists.
#[derive(Clone, PartialEq)]
pub(crate) struct LogRow {
    pub seq: i64,
    pub at: Time,
    pub records: String,
    pub events: String,
}

/// One record of a [`LogRow`], its body unread.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Change<'a> {
    pub id: RecordId,
    pub kind: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<Stamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<i64>,
    #[serde(borrow)]
    pub body: &'a RawValue,
}

impl Commit {
    pub(crate) fn encode(&self) -> LogRow {
        let bodies: Vec<_> = self.rows.iter().map(|(_, row)| row.record.body()).collect();
        let changes = self.rows.iter().zip(&bodies).map(|((id, row), body)| Change {
            id: id.clone(),
            kind: row.record.kind().into(),
            live: row.record.is_live(),
            stamp: row.stamp.clone(),
            previous: (row.seq > 0).then_some(row.seq),
            body,
        });
        LogRow { records: to_json(&changes.collect::<Vec<_>>()), ..self.encode_events() }
    }

    pub(crate) fn encode_events(&self) -> LogRow {
        LogRow { seq: self.seq, at: self.at, records: "[]".into(), events: to_json(&self.events) }
    }

    /// Takes the metadata and free text out of the records that `wanted` picks.
    pub(crate) fn redact(&mut self, wanted: impl Fn(&RecordId) -> bool) {
        for (_, row) in self.rows.iter_mut().filter(|(id, _)| wanted(id)) {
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

    pub(crate) fn changes(&self) -> Result<Vec<Change<'_>>, StorageError> {
        serde_json::from_str(&self.records).map_err(|error| self.damaged(error))
    }

    pub(crate) fn logged_events(&self) -> Result<Vec<LoggedEvent>, StorageError> {
        from_json(&self.events).map_err(|error| self.damaged(error))
    }

    pub(crate) fn decode(&self) -> Result<Commit, StorageError> {
        let rows = self.changes()?.into_iter().map(|change| {
            let record = decode(&change.id, &change.kind, change.body.get());
            (change.id, Row { record, stamp: change.stamp, seq: change.previous.unwrap_or(0) })
        });
        Ok(Commit {
            seq: self.seq,
            at: self.at,
            rows: rows.collect(),
            events: self.logged_events()?,
        })
    }
}
