//! What is stored under a key whose command made no record of its own.

use serde::de::Error as _;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use uuid::Uuid;

use super::{Body, Error, Outcome, Record, RecordId, Registry, Tx};
use crate::wire::{StoredCause, derive_id, from_json, to_json};

/// The audit's finding for a record that fails [`Tx::key_made`].
pub(crate) const WRONG_ID: &str = "its id is not that of its key";

/// The outcome of a command that was refused, or that changed something which already existed.
#[derive(Clone)]
pub(super) struct KeyRecord {
    pub id: Uuid,
    /// The subject of what it changed, or its refusal.
    pub outcome: Result<String, Error>,
}

#[derive(Serialize, Deserialize)]
struct StoredKeyRecord<Cause> {
    id: Uuid,
    answer: StoredOutcome<Cause>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredOutcome<Cause> {
    Changed(String),
    Refused {
        cause: Cause,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        step: Option<usize>,
    },
}

impl Body for KeyRecord {
    fn write(&self) -> String {
        let answer = match &self.outcome {
            Ok(subject) => StoredOutcome::Changed(subject.clone()),
            Err(error) => StoredOutcome::Refused {
                cause: RawValue::from_string(error.cause_json()).unwrap_or_default(),
                step: error.step(),
            },
        };
        to_json(&StoredKeyRecord { id: self.id, answer })
    }

    fn read(registry: &Registry, _: &str, body: &str) -> serde_json::Result<Self> {
        let StoredKeyRecord::<StoredCause> { id, answer } = from_json(body)?;
        let unknown = || serde_json::Error::custom("its refusal is of no known kind");
        let outcome = match answer {
            StoredOutcome::Changed(subject) => Ok(subject),
            StoredOutcome::Refused { cause, step } => {
                Err(registry.refusal(&cause).ok_or_else(unknown)?.at_step(step))
            }
        };
        Ok(Self { id, outcome })
    }
}

impl Record for KeyRecord {
    const KIND: &'static str = "receipt";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

/// What an atomic batch did.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AtomicRecord {
    pub id: Uuid,
    /// Each command's operation and subject.
    pub steps: Vec<(String, String)>,
}

impl Record for AtomicRecord {
    const KIND: &'static str = "atomic";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

impl Tx<'_> {
    /// Whether `id` is that of what `key` made, on its own or as a command of an atomic batch. If a
    /// record with that key has another id, the key could run again.
    pub(crate) fn key_made(&mut self, key: &str, id: impl Into<Uuid>) -> Outcome<bool> {
        let (id, own): (Uuid, Uuid) = (id.into(), self.id_for(key));
        if id == own {
            return Ok(true);
        }
        let batch = self.find::<AtomicRecord>(&RecordId::keyed(own))?;
        let (steps, subject) = (batch.map(|batch| batch.steps).unwrap_or_default(), id.to_string());
        let step = steps.iter().position(|(_, made)| *made == subject);
        Ok(step.is_some_and(|step| id == derive_id::<Uuid>(own, &step.to_string())))
    }

    /// Like [`Tx::key_made`], for a kind that machines also make for themselves. Those records have
    /// no fingerprint, and pass.
    pub(crate) fn key_or_machine_made(&mut self, key: &str, id: impl Into<Uuid>) -> Outcome<bool> {
        let id = id.into();
        let row = self.row(&RecordId::keyed(id))?;
        Ok(row.is_some_and(|row| row.fingerprint.is_none()) || self.key_made(key, id)?)
    }

    /// If the key with this id ran an atomic batch, the subject of each of its commands.
    pub(crate) fn atomic_subjects(&mut self, id: impl Into<Uuid>) -> Outcome<Option<Vec<String>>> {
        let batch = self.find::<AtomicRecord>(&RecordId::keyed(id))?;
        Ok(batch.map(|batch| batch.steps.into_iter().map(|(_, subject)| subject).collect()))
    }
}
