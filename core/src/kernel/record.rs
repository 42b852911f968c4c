//! What a machine tells the book about each kind of record.

use std::any::Any;
use std::fmt::{self, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Findings, Outcome, Redaction, Registry, Scope, Tx};
use crate::value::Time;
use crate::wire::{from_json, to_json};

/// Ends a name within an id or a listing. No name contains it.
pub(crate) const END: char = '\u{1f}';

/// Starts the id of whatever a key makes.
pub(crate) const KEYED_ID_PREFIX: &str = "k/";

/// A record's place in the book: a short prefix for its kind, a slash, and parts that sort in the
/// order they are read. So a list is a range of ids.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct RecordId(String);

impl RecordId {
    pub(crate) fn new(parts: fmt::Arguments) -> Self {
        let mut id = String::with_capacity(48);
        // Writing to a string cannot fail.
        let _ = id.write_fmt(parts);
        Self(id)
    }

    /// Several times quicker than [`RecordId::new`], for the ids that every transfer needs.
    pub(crate) fn joined(parts: &[&str]) -> Self {
        Self(parts.concat())
    }

    /// The id of the record that a key makes, whatever its kind. One row then serves both a look-up
    /// of the record and a retry of the key.
    pub(crate) fn keyed(id: impl Into<Uuid>) -> Self {
        Self::joined(&[
            KEYED_ID_PREFIX,
            id.into().hyphenated().encode_lower(&mut Uuid::encode_buffer()),
        ])
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for RecordId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl From<RecordId> for String {
    fn from(id: RecordId) -> Self {
        id.0
    }
}

impl std::borrow::Borrow<str> for RecordId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Where a live record is indexed. The book keeps its indexes in step by comparing the old and the
/// new record's on every change.
#[derive(Default)]
pub(crate) struct Indexed {
    pub deadline: Option<Time>,
    /// Its keys in the sorted index of live records, which `Tx::listed` reads. Each must be unique,
    /// and start with a letter.
    pub listings: Vec<String>,
}

/// A record's stored JSON. Deriving serde's traits gives it.
pub(crate) trait Body: Sized {
    fn write(&self) -> String;

    fn read(registry: &Registry, id: &str, body: &str) -> serde_json::Result<Self>;

    /// JSON with field names for `history` to show, if the stored JSON is a list without them.
    fn named(&self) -> Option<String> {
        None
    }
}

impl<T: Serialize + DeserializeOwned> Body for T {
    fn write(&self) -> String {
        to_json(self)
    }

    fn read(_: &Registry, _: &str, body: &str) -> serde_json::Result<Self> {
        from_json(body)
    }
}

pub(crate) trait Record: Body + Clone + Send + Sync + 'static {
    const KIND: &'static str;
    /// Whether each of these is implied by another record. It is then left out of the log, must be
    /// written together with that record, and must never change unless it is derived.
    const IMPLIED: bool = Self::DERIVED;
    /// Whether each of these follows from many other records, as a sum does. It is left out of the
    /// log too, but can change. An import has its module's [`Derivation`](super::Derivation) make it.
    const DERIVED: bool = false;
    /// Whether none of these ever changes, not even by a redaction. Reading one then takes no lock.
    const IMMUTABLE: bool = Self::IMPLIED && !Self::DERIVED;

    fn id(&self) -> RecordId;

    /// The records that follow from this one, which a reader of the log makes for itself.
    fn implies(&self) -> Vec<Arc<dyn AnyRecord>> {
        Vec::new()
    }

    /// Its time on the book's [timeline](super::timeline), which only a keyed record can have. Every
    /// version must give the same.
    fn timeline(&self) -> Option<Time> {
        None
    }

    /// Whether the record is open work, such as an open hold. Only live records have deadlines and
    /// listings.
    fn live(&self) -> bool {
        false
    }

    /// Asked of live records only.
    fn indexed(&self) -> Indexed {
        Indexed::default()
    }

    /// The scope that the record belongs to. Reading the record reads that too, and changing the
    /// record writes it. A record that has a deadline must have a scope.
    fn scope(&self) -> Option<Scope> {
        None
    }

    /// The other scopes in which an answer can change when the record's deadline comes, such as the
    /// account whose money it frees. Asked of live records that have a deadline.
    fn affected_by_deadline(&self) -> Vec<Scope> {
        Vec::new()
    }

    /// Runs at the record's deadline, which is then [`Tx::now`]. It must move or drop the deadline,
    /// and must not refuse.
    fn expire(&self, _tx: &mut Tx) -> Outcome<()> {
        Ok(())
    }

    /// Checks the record against those around it.
    fn audit(&self, _tx: &mut Tx, _findings: &mut Findings) -> Outcome<()> {
        Ok(())
    }

    /// The record without the metadata and free text that a redaction removes, if it has any.
    fn redacted(&self, _redaction: &Redaction) -> Option<Self> {
        None
    }
}

/// A [`Record`] of any kind.
pub(crate) trait AnyRecord: Any + Send + Sync {
    fn kind(&self) -> &'static str;
    fn record_id(&self) -> RecordId;
    fn body(&self) -> String;
    fn named_body(&self) -> Option<String>;
    /// `None` unless the record is live.
    fn indexes(&self) -> Option<Indexed>;
    fn deadline(&self) -> Option<Time>;
    fn timeline_at(&self) -> Option<Time>;
    fn in_scope(&self) -> Option<Scope>;
    fn affected(&self) -> Vec<Scope>;
    fn is_immutable(&self) -> bool;
    fn is_implied(&self) -> bool;
    fn is_derived(&self) -> bool;
    fn implied(&self) -> Vec<Arc<dyn AnyRecord>>;
    fn on_deadline(&self, tx: &mut Tx) -> Outcome<()>;
    fn on_audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()>;
    fn on_redact(&self, redaction: &Redaction) -> Option<Arc<dyn AnyRecord>>;
}

impl<R: Record> AnyRecord for R {
    fn kind(&self) -> &'static str {
        R::KIND
    }

    fn record_id(&self) -> RecordId {
        self.id()
    }

    fn body(&self) -> String {
        self.write()
    }

    fn named_body(&self) -> Option<String> {
        self.named()
    }

    fn indexes(&self) -> Option<Indexed> {
        self.live().then(|| self.indexed())
    }

    fn deadline(&self) -> Option<Time> {
        self.indexes()?.deadline
    }

    fn timeline_at(&self) -> Option<Time> {
        self.timeline()
    }

    fn in_scope(&self) -> Option<Scope> {
        self.scope()
    }

    fn affected(&self) -> Vec<Scope> {
        let mut scopes = if self.live() { self.affected_by_deadline() } else { Vec::new() };
        if !scopes.is_empty() && self.indexed().deadline.is_none() {
            scopes.clear();
        }
        scopes
    }

    fn is_immutable(&self) -> bool {
        R::IMMUTABLE
    }

    fn is_implied(&self) -> bool {
        R::IMPLIED
    }

    fn is_derived(&self) -> bool {
        R::DERIVED
    }

    fn implied(&self) -> Vec<Arc<dyn AnyRecord>> {
        self.implies()
    }

    fn on_deadline(&self, tx: &mut Tx) -> Outcome<()> {
        self.expire(tx)
    }

    fn on_audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        self.audit(tx, findings)
    }

    fn on_redact(&self, redaction: &Redaction) -> Option<Arc<dyn AnyRecord>> {
        Some(Arc::new(self.redacted(redaction)?))
    }
}

impl dyn AnyRecord {
    pub(crate) fn downcast<R: Record>(&self) -> Option<&R> {
        (self as &dyn Any).downcast_ref()
    }
}

/// Takes the place in memory of a stored row that cannot be read. It is never stored itself.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Damaged {
    pub id: RecordId,
    pub problem: String,
}

impl Record for Damaged {
    const KIND: &'static str = "damaged";

    fn id(&self) -> RecordId {
        self.id.clone()
    }

    fn audit(&self, _: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        findings.add("record", &self.id, &self.problem);
        Ok(())
    }
}
