//! The caller's own description of a transaction or a hold.

use serde::{Deserialize, Serialize};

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
    /// The note without what could be about a person, if it has any of that.
    pub(super) fn redacted(&self) -> Option<Self> {
        let redacted =
            Self { metadata: Metadata::default(), actor: None, reason: None, ..self.clone() };
        (redacted != *self).then_some(redacted)
    }
}

/// A `request!` that also takes the fields of a [`Note`]. It declares `reason` itself, since that
/// can be required.
macro_rules! request_with_note {
    ($(#[doc = $doc:literal])* pub struct $name:ident $required:tt optional { $($optional:tt)* }) => {
        $crate::wire::request! {
            $(#[doc = $doc])*
            pub struct $name $required optional {
                $($optional)*
                /// The caller's own word for what this is, such as `fee` or `payout`.
                kind: $crate::Label,
                /// When it counts for the business. Balances follow the book's own time.
                effective_at: $crate::Time,
                /// The caller's own notes.
                metadata: $crate::Metadata,
                /// Who asked for it.
                actor: $crate::Label,
                /// For tracing. It is no key, and a retry may bring another.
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
