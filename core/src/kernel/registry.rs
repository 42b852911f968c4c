//! What the kernel is told about the machines, so that it can serve them without naming any.

use std::any::Any;
use std::sync::Arc;

use super::{AnyRecord, Damaged, Derivation, Error, Outcome, Record, RecordId, Tx};
use crate::wire::{ErrorCause, StoredCause};

/// Every module of this build.
pub(crate) struct Registry(pub &'static [Module]);

/// What one machine, or the kernel itself, adds to a book.
pub(crate) struct Module {
    /// The kinds of record that it stores.
    pub kinds: &'static [RecordKind],
    /// For each kind whose records callers name, the function from a name to the record's id.
    /// `history` finds records by these.
    pub record_ids: &'static [fn(&str) -> RecordId],
    /// How the ids start of those of its records that are [scopes](super::Scope::record).
    pub scopes: &'static [&'static str],
    /// The id of the book's *gate*, if it is this module's: a record that nearly every commit reads and
    /// few write. All its readers share its lock without writing to its row, and its writer waits
    /// for them all.
    pub gate: Option<&'static str>,
    /// Starts to make its derived records anew, if it has any.
    pub derivation: fn() -> Option<Box<dyn Derivation>>,
    /// The names of its events.
    pub events: &'static [&'static str],
    /// Reads one of its refusals that a key has remembered.
    pub read_refusal: fn(&StoredCause) -> Option<Error>,
    /// Runs for everything that is passed to [`Tx::run_hooks`], and downcasts what it cares about.
    pub hook: fn(&mut Tx, &dyn Any) -> Outcome<()>,
}

impl Module {
    pub(crate) const EMPTY: Self = Self {
        kinds: &[],
        record_ids: &[],
        scopes: &[],
        gate: None,
        derivation: || None,
        events: &[],
        read_refusal: |_| None,
        hook: |_, _| Ok(()),
    };
}

/// A [`Module::read_refusal`] for an enum of errors.
pub(crate) fn read_refusal<Cause: ErrorCause>(stored: &StoredCause) -> Option<Error> {
    Cause::read(stored).map(Error::from)
}

type Decoded = serde_json::Result<Arc<dyn AnyRecord>>;

/// A kind of record, and how to read one from its id and its body.
pub(crate) struct RecordKind {
    pub name: &'static str,
    decode: fn(&Registry, &str, &str) -> Decoded,
}

impl RecordKind {
    pub(crate) const fn of<R: Record>() -> Self {
        Self {
            name: R::KIND,
            decode: |registry, id, body| Ok(Arc::new(R::read(registry, id, body)?)),
        }
    }
}

impl Registry {
    pub(super) fn kind(&self, name: &str) -> Option<&'static RecordKind> {
        self.0.iter().flat_map(|module| module.kinds).find(|kind| kind.name == name)
    }

    pub(crate) fn is_scope(&self, id: &str) -> bool {
        self.0.iter().flat_map(|module| module.scopes).any(|prefix| id.starts_with(prefix))
    }

    pub(crate) fn is_gate(&self, id: &str) -> bool {
        self.0.iter().any(|module| module.gate == Some(id))
    }

    pub(super) fn event(&self, name: &str) -> Option<&'static str> {
        self.0.iter().flat_map(|module| module.events).copied().find(|event| *event == name)
    }

    pub(super) fn refusal(&self, stored: &StoredCause) -> Option<Error> {
        self.0.iter().find_map(|module| (module.read_refusal)(stored))
    }

    /// The id of each record that a caller could have given this name.
    pub(super) fn record_ids(&self, name: &str) -> impl Iterator<Item = RecordId> {
        self.0.iter().flat_map(|module| module.record_ids).map(move |record_id| record_id(name))
    }

    /// Reads a stored record. One that cannot be read comes back as [`Damaged`], so that the rest
    /// of the book keeps working and an audit can name it.
    pub(crate) fn decode(&self, id: &RecordId, kind: &str, body: &str) -> Arc<dyn AnyRecord> {
        let problem = match self.kind(kind).map(|kind| (kind.decode)(self, id.as_str(), body)) {
            Some(Ok(record)) if record.record_id() == *id => return record,
            Some(Ok(_)) => "its body belongs to another id".to_owned(),
            Some(Err(error)) => format!("its body cannot be read: {error}"),
            None => format!("its kind {kind:?} is unknown"),
        };
        Arc::new(Damaged { id: id.clone(), problem })
    }
}

impl Tx<'_> {
    /// Lets the modules above the caller react to `change` within the same operation.
    pub(crate) fn run_hooks(&mut self, change: &dyn Any) -> Outcome<()> {
        self.memory.registry.0.iter().try_for_each(|module| (module.hook)(self, change))
    }
}
