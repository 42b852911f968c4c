//! Exactly once: running a command under its key, and answering a retry as the first call was.

use std::sync::Arc;

use uuid::Uuid;

use super::key_record::KeyRecord;
use super::tx::cast;
use super::{
    BookError, Operation, Outcome, Record, RecordId, RequestFingerprint, Stop, StorageError, Tx,
};
use crate::wire::{Fields, Invalid, Key, MAX_ITEMS, derive_id, invalid, request};

/// What a keyed operation is told about its call.
pub(crate) struct KeyedCall {
    pub key: Key,
    /// The id for the record that it makes. Any further record derives its id from this one.
    pub id: Uuid,
}

/// The output of a write. Its *subject* is the id of the record that the write made or changed.
/// Only that is stored under the key, and a replay rebuilds the output from the current records.
pub(crate) trait Replayable: Sized {
    /// The id of what was made or changed.
    fn subject(&self) -> String;

    /// The output for `subject`, marked as replayed.
    fn replay(tx: &mut Tx, subject: &str) -> Outcome<Self>;
}

/// Implements [`Replayable`] from the field that holds the subject, and a closure that replays it.
macro_rules! replayable {
    ($Output:ident.$subject:ident, $replay:expr) => {
        impl $crate::kernel::Replayable for $Output {
            fn subject(&self) -> String {
                self.$subject.to_string()
            }

            fn replay(tx: &mut Tx, subject: &str) -> Outcome<Self> {
                let replay: fn(&mut Tx, &str) -> Outcome<Self> = $replay;
                replay(tx, subject)
            }
        }
    };
}
pub(crate) use replayable;

/// Runs `operation` if the key is new, and otherwise answers as the first call was answered.
pub(super) fn run_idempotent<Reply>(
    tx: &mut Tx,
    key: &Key,
    operation: &dyn Operation<Reply>,
) -> Outcome<Reply> {
    let keyed = KeyedCall { key: key.clone(), id: tx.id_for(key) };
    let id = RecordId::keyed(keyed.id);
    // The salt keeps equal text in two requests from having equal digests.
    let fields = operation.fields()?.digests(keyed.id.as_bytes());
    let fingerprint = RequestFingerprint::new(operation.name(), &fields);

    if let Some(first) = tx.row_or_assume_absent(&id) {
        let remembered = cast::<KeyRecord>(&*first.record)?;
        if let Some(fields) = fingerprint.differences(first.fingerprint.as_ref()) {
            return Err(BookError::KeyReused { key: keyed.key, fields }.into());
        }
        return match remembered.map(|record| record.outcome) {
            Some(Err(refusal)) => Err(refusal.into_replayed().into()),
            Some(Ok(subject)) => operation.replay(tx, &subject),
            None => operation.replay(tx, &keyed.id.to_string()),
        };
    }

    let outcome = tx.with_savepoint(|tx| operation.run(tx, Some(&keyed)));
    let remember = |outcome| Arc::new(KeyRecord { id: keyed.id, outcome });
    let record = match (&outcome, tx.memory.rows.get(&id)) {
        (Ok(_), Some(made)) => Some(made.record.clone()),
        (Ok(completed), None) => Some(remember(Ok(completed.subject.clone())) as _),
        (Err(Stop::Refused(error)), _) if error.uses_up_key() => {
            Some(remember(Err(error.clone())) as _)
        }
        (Err(_), _) => None,
    };
    if let Some(record) = record {
        tx.write(record, Some(fingerprint));
    }
    outcome.map(|completed| completed.reply)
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
        let fingerprint =
            RequestFingerprint::new(R::KIND, &request.digests(id.as_str().as_bytes()));
        let Some(first) = self.row(&id)? else {
            self.write(Arc::new(record), Some(fingerprint));
            return Ok(true);
        };
        match fingerprint.differences(first.fingerprint.as_ref()) {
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
    } optional {
        /// For the key of an atomic batch, the index of a command in it that takes a key when it is
        /// alone. The batch's own id is that of no record that events name.
        step: i64,
    }
}

pub(crate) fn id_for(tx: &mut Tx, input: &IdFor) -> Outcome<String> {
    let id: Uuid = tx.id_for(&input.key);
    Ok(batch_step(input.step)?.map_or(id, |step| derive_id(id, &step.to_string())).to_string())
}

/// Checks the index of a command in a batch.
pub(crate) fn batch_step(step: Option<i64>) -> Result<Option<usize>, Invalid> {
    let index = |step: i64| usize::try_from(step).ok().filter(|step| *step < MAX_ITEMS);
    let problem = || invalid("step", format_args!("must be from 0 to {}", MAX_ITEMS - 1));
    step.map(|step| index(step).ok_or_else(problem)).transpose()
}
