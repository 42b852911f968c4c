//! What every operation runs on: records, transactions, keys, deadlines, events and the audit.
//!
//! It names no machine, operation or SQL dialect. What it needs to know of the machines, it is
//! given in a [`Registry`].

mod about;
mod audit;
pub(crate) mod cache;
mod causes;
mod consumer;
pub(crate) mod deadlines;
mod derived;
mod error;
mod event_audit;
mod events;
pub(crate) mod export;
mod fingerprint;
mod history;
pub(crate) mod import;
mod index;
mod key_record;
mod keys;
mod list_audit;
pub(crate) mod listing;
pub(crate) mod log;
pub(crate) mod memory;
mod operation;
mod page;
mod record;
mod registry;
pub(crate) mod rows;
mod scope;
pub(crate) mod timeline;
mod tx;

pub(crate) use about::about;
pub use about::{About, GetAbout};
pub use audit::{Audit, AuditReport, Finding};
pub(crate) use audit::{Findings, audit};
pub use causes::{BookError, StorageError};
pub use consumer::{
    Acknowledge, BookEvent, ClaimConsumer, Consumer, ConsumerAction, ConsumerError,
    ConsumerIntervention, ConsumerInterventionId, ErrorText, GetConsumerIntervention,
    ReleaseConsumer, ReportConsumerError, RewindConsumer, SkipEvent,
};
pub(crate) use consumer::{
    CONSUMERS, ConsumerRecord, Lease, acknowledge, claim_consumer, consumer_intervention,
    release_consumer, report_consumer_error, rewind_consumer, skip_event,
};
pub use deadlines::{Advance, NextDeadline};
pub(crate) use deadlines::{advance, next_deadline};
pub(crate) use derived::{Derivation, Derivations, DerivedRecords};
pub use error::Error;
pub(crate) use event_audit::EventAudit;
pub(crate) use events::{EventName, StoredEvent, events};
pub(crate) use export::export_page;
pub use export::{ExportPage, GetExportPage};
pub(crate) use fingerprint::RequestFingerprint;
pub use history::{GetHistory, Version};
pub(crate) use history::{Redaction, history, redactions_scope};
pub(crate) use index::IndexEntry;
pub(crate) use key_record::{AtomicRecord, WRONG_ID};
pub use keys::IdFor;
pub(crate) use keys::{KeyedCall, Replayable, batch_step, id_for, replayable};
pub(crate) use list_audit::ListAudit;
pub use operation::arm_test_panic;
pub(crate) use operation::{Completed, Mode, Operation, OperationCall, key_required};
pub use page::Page;
pub(crate) use page::{JsonSize, Limit};
pub(crate) use record::{
    AnyRecord, Body, Damaged, END, Indexed, KEYED_ID_PREFIX, Record, RecordId,
};
pub(crate) use registry::{Module, RecordKind, Registry, read_refusal};
pub(crate) use scope::Scope;
pub(crate) use tx::{Outcome, Scan, Stop, Tx};

/// The version of the stored format that this build reads and writes.
pub(crate) const FORMAT: i64 = 2;

/// A clock that steps back by no more than this is taken to stand still. A longer step is a
/// correction, and is followed.
pub(crate) const JITTER_MS: i64 = 1000;

/// The kernel's own part of the registry.
pub(crate) const MODULE: Module = Module {
    kinds: &[
        RecordKind::of::<key_record::KeyRecord>(),
        RecordKind::of::<AtomicRecord>(),
        RecordKind::of::<ConsumerRecord>(),
        RecordKind::of::<consumer::ErrorMessages>(),
        RecordKind::of::<consumer::InterventionRecord>(),
        RecordKind::of::<IndexEntry>(),
        RecordKind::of::<scope::Counter>(),
    ],
    scopes: &[scope::COUNTERS],
    events: BookEvent::ALL,
    read_refusal: read_refusal::<BookError>,
    ..Module::EMPTY
};
