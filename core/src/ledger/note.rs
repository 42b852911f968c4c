//! The details that a caller attaches to a transaction or a hold.

use serde::{Deserialize, Serialize};

use crate::kernel::Redaction;
use crate::{CorrelationId, Label, Metadata, Text, Time};

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Note {
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<Label>,
    #[serde(skip_serializing_if = "is_default")]
    pub effective_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Metadata,
    #[serde(skip_serializing_if = "is_default")]
    pub actor: Option<Label>,
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub correlation_id: Option<CorrelationId>,
}

impl Note {
    /// The note without its metadata, actor and reason, which may be personal data. `None` if it
    /// has nothing that the redaction removes.
    pub(super) fn redacted(&self, redaction: &Redaction) -> Option<Self> {
        let redacted = Self {
            metadata: redaction.kept(&self.metadata),
            actor: None,
            reason: None,
            ..self.clone()
        };
        (redacted != *self).then_some(redacted)
    }
}

/// Declares a `request!` that also has the fields of a [`Note`]. Each request declares `reason`
/// itself, because some require it.
macro_rules! request_with_note {
    ($(#[doc = $doc:literal])* pub struct $name:ident $required:tt optional { $($optional:tt)* }) => {
        $crate::wire::request! {
            $(#[doc = $doc])*
            pub struct $name $required optional {
                $($optional)*
                /// The caller's own category for it, such as `fee` or `payout`.
                kind: $crate::Label,
                /// Its business date, for reads that go `by` it. It must not be in a closed
                /// period.
                effective_at: $crate::Time,
                /// The caller's own notes.
                metadata: $crate::Metadata,
                /// Who asked for it.
                actor: $crate::Label,
                /// An id for tracing. It plays no part in idempotency, so a retry may use another.
                correlation_id: $crate::CorrelationId,
            }
        }

        impl $name {
            fn note(&self) -> $crate::ledger::note::Note {
                $crate::ledger::note::Note {
                    kind: self.kind.clone(),
                    effective_at: self.effective_at,
                    metadata: self.metadata.clone().unwrap_or_default(),
                    actor: self.actor.clone(),
                    reason: self.reason.clone().into(),
                    correlation_id: self.correlation_id.clone(),
                }
            }
        }
    };
}
pub(super) use request_with_note;
