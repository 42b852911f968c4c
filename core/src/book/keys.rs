//! Exactly once: what a key remembers, and how a retry is compared with the first request.

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::error::{BookError, StorageError};
use super::record::{Record, RecordId};
use super::tx::{Outcome, Stop, Tx, cast};
use crate::api::declare::request;
use crate::api::error::Remembered;
use crate::api::request::{Digest, Fields, Invalid, Part, invalid};
use crate::operations::Input;
use crate::{Cause, Error, Key, Reply};

/// A keyed command's right to make one thing.
pub(crate) struct Claim {
    pub key: Key,
    /// The id of what it makes. Any further record derives its id from this one.
    pub id: Uuid,
}

/// The output of a write, which a replay rebuilds from the records as they stand now.
pub(crate) trait Made: Sized {
    /// The id of what was made or changed.
    fn subject(&self) -> String;

    /// The output for `subject`, marked as replayed.
    fn recall(tx: &mut Tx, subject: &str) -> Outcome<Self>;
}

/// A request without its content: the operation, a 128-bit digest that decides whether a retry is
/// the same, and 18 bits for each field, which serve only to name the fields that differ.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp(Arc<str>);

impl Stamp {
    fn new(operation: &str, parts: &[Part]) -> Self {
        let mut whole = Digest::default();
        whole.parts(parts);
        let mut text = String::with_capacity(128);
        text.extend([operation, " "]);
        BASE64.encode_string(&whole.finish()[..16], &mut text);
        for (name, digest) in parts {
            text.extend([" ", name, ":"]);
            BASE64.encode_string(&digest[..3], &mut text);
            text.pop();
        }
        Self(text.into())
    }

    pub(crate) fn stored(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(text.into()))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// `None` if the requests are the same.
    fn differences(&self, first: Option<&Self>) -> Option<Vec<String>> {
        let first = first.map_or("", Self::as_str);
        if first == self.as_str() {
            return None;
        }
        if first.split(' ').next() != self.0.split(' ').next() {
            return Some(vec!["operation".into()]);
        }
        let [first, second] =
            [first, self.as_str()].map(|text| text.split(' ').skip(2).collect::<BTreeSet<_>>());
        let names = first.symmetric_difference(&second).filter_map(|part| part.split(':').next());
        Some(names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect())
    }
}

/// The row of a key whose command made no record of its own.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Receipt {
    id: Uuid,
    answer: Answer,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Changed(String),
    Refused(Remembered),
}

impl Record for Receipt {
    const KIND: &'static str = "receipt";

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }
}

pub(crate) fn key_required() -> Invalid {
    invalid("key", "is required")
}

/// Runs `input` if the key is new, and otherwise answers as the first call was answered.
pub(super) fn once(tx: &mut Tx, key: &Key, input: &Input) -> Outcome<Reply> {
    let claim = Claim { key: key.clone(), id: tx.id_for(key) };
    let id = RecordId::keyed(claim.id);
    // The salt keeps equal text in two requests from showing as equal.
    let stamp = Stamp::new(input.name(), &input.parts(claim.id.as_bytes()));

    if let Some(first) = tx.row_or_guess(&id) {
        let receipt = cast::<Receipt>(&*first.record)?;
        if let Some(fields) = stamp.differences(first.stamp.as_ref()) {
            return Err(BookError::KeyReused { key: claim.key, fields }.into());
        }
        return match receipt.map(|receipt| receipt.answer) {
            Some(Answer::Refused(refusal)) => Err(refusal.replay().into()),
            Some(Answer::Changed(subject)) => recall(tx, input.name(), &subject),
            None => recall(tx, input.name(), &claim.id.to_string()),
        };
    }

    let outcome = tx.attempt(|tx| input.run(tx, Some(&claim)));
    let receipt = |answer| Arc::new(Receipt { id: claim.id, answer });
    let record = match (&outcome, tx.memory.rows.get(&id)) {
        (Ok(_), Some(made)) => made.record.clone(),
        (Ok(reply), None) => receipt(Answer::Changed(reply.subject().unwrap_or_default())),
        (Err(Stop::Refused(error)), _) if depends_on_state(error) => {
            receipt(Answer::Refused(error.to_remember()))
        }
        (Err(_), _) => return outcome,
    };
    tx.write(record, Some(stamp));
    outcome
}

pub(super) fn depends_on_state(error: &Error) -> bool {
    match error.cause() {
        Cause::Book(cause) => {
            matches!(cause, BookError::AlreadyExists { .. } | BookError::AlreadyEnded { .. })
        }
        cause => !matches!(cause, Cause::Storage(_)),
    }
}

pub(super) fn recall(tx: &mut Tx, operation: &str, subject: &str) -> Outcome<Reply> {
    Reply::recall(tx, operation, subject)
        .unwrap_or_else(|| Err(StorageError::damaged(subject, "its operation is unknown").into()))
}

impl Tx<'_> {
    /// The id of what `key` makes. A machine's own keys contain a NUL, which no caller's can.
    pub(crate) fn id_for<Id: From<Uuid>>(&self, key: &str) -> Id {
        Uuid::new_v5(&self.memory.namespace, key.as_bytes()).into()
    }

    /// The record that a stored subject names.
    pub(crate) fn get_keyed<R: Record>(&mut self, subject: &str) -> Outcome<R> {
        let id: Uuid = subject.parse().map_err(|error| StorageError::damaged(subject, error))?;
        self.get(&RecordId::keyed(id))
    }

    /// Writes a record whose id the caller chose, unless the same request already has. Returns
    /// whether it is new. `kind` and `name` are for the error, if another request defined it.
    pub(crate) fn define<R: Record>(
        &mut self,
        (kind, name): (&str, &str),
        request: &dyn Fields,
        record: R,
    ) -> Outcome<bool> {
        let id = record.id();
        let stamp = Stamp::new(R::KIND, &request.parts(id.as_str().as_bytes()));
        let Some(first) = self.row(&id)? else {
            self.write(Arc::new(record), Some(stamp));
            return Ok(true);
        };
        match stamp.differences(first.stamp.as_ref()) {
            Some(fields) => {
                Err(BookError::AlreadyExists { kind: kind.into(), id: name.into(), fields }.into())
            }
            None => Ok(false),
        }
    }
}

request! {
    /// The id of whatever this key makes, whether or not it has been used yet.
    pub struct IdFor {
        /// The key of a command.
        key: Key,
    }
}

pub(crate) fn id_for(tx: &mut Tx, input: &IdFor) -> Outcome<String> {
    Ok(tx.id_for::<Uuid>(&input.key).to_string())
}
