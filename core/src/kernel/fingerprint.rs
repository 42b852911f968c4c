//! How a retry is compared with the first request, without storing that request.

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

use crate::wire::{Digest, FieldDigest};

/// A request without its content: the operation, a 128-bit digest that decides whether a retry is
/// the same, and 18 bits for each field, which serve only to name the fields that differ.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RequestFingerprint(Arc<str>);

impl RequestFingerprint {
    pub(super) fn new(operation: &str, fields: &[FieldDigest]) -> Self {
        let mut whole = Digest::default();
        whole.fields(fields);
        let mut text = String::with_capacity(128);
        text.extend([operation, " "]);
        BASE64.encode_string(&whole.finish()[..16], &mut text);
        for (name, digest) in fields {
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

    /// The names of the fields that differ from the `first` request. `None` if the two are the same.
    pub(super) fn differences(&self, first: Option<&Self>) -> Option<Vec<String>> {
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
