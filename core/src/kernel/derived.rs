//! Making a book's [derived](super::Record::DERIVED) records anew, as an import or a migration must.

use std::sync::Arc;

use super::{AnyRecord, Registry};

pub(crate) type DerivedRecords = Box<dyn Iterator<Item = Arc<dyn AnyRecord>> + Send + Sync>;

/// Works out one module's derived records from all the others of a book.
pub(crate) trait Derivation: Send + Sync {
    /// Records come in any order, and one may come in several versions.
    fn add(&mut self, record: &dyn AnyRecord);

    fn finish(self: Box<Self>) -> DerivedRecords;
}

/// The derivations of every module.
pub(crate) struct Derivations {
    open: Vec<Box<dyn Derivation>>,
    finished: Option<DerivedRecords>,
}

impl Derivations {
    pub(crate) fn new(registry: &Registry) -> Self {
        let open = registry.0.iter().filter_map(|module| (module.derivation)()).collect();
        Self { open, finished: None }
    }

    pub(crate) fn add(&mut self, record: &dyn AnyRecord) {
        self.open.iter_mut().for_each(|derivation| derivation.add(record));
    }
}

/// Gives the derived records, once all the others have been added.
impl Iterator for Derivations {
    type Item = Arc<dyn AnyRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.finished.as_mut().and_then(Iterator::next) {
                Some(record) => return Some(record),
                None => self.finished = Some(self.open.pop()?.finish()),
            }
        }
    }
}
