//! Declaring the causes of errors, and reading one that was stored.

use std::any::Any;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{camel_case, from_json};

/// An enum that was declared with `errors!`.
pub trait ErrorCause: std::error::Error + Any + Send + Sync {
    /// The variant's stable name, and the HTTP status that suits it.
    fn code_and_status(&self) -> (&'static str, u16);

    /// The code and the fields, as they are stored.
    fn to_json(&self) -> String;

    /// `None` if the code belongs to another enum, or a field cannot be read.
    fn read(stored: &StoredCause) -> Option<Self>
    where
        Self: Sized;
}

/// A cause as it was stored. Serde's own reader for tagged enums compiles to far more code than
/// [`ErrorCause::read`] does.
#[derive(Deserialize)]
pub struct StoredCause(serde_json::Value);

impl StoredCause {
    pub(crate) fn field<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        from_json(&self.0[camel_case(name).collect::<String>()].to_string()).ok()
    }
}

/// Declares an enum of causes: for each its HTTP status, code, fields and message. A field cannot
/// be named `code`, `message`, `status`, `replayed`, `step`, `name`, `cause` or `source`, which
/// errors already have in one language or another.
macro_rules! errors {
    (
        $(#[$doc:meta])*
        pub enum $name:ident {$(
            $(#[$variant_doc:meta])*
            $status:literal $code:literal $variant:ident {
                $($(#[$field_doc:meta])* $field:ident: $Field:ty),* $(,)?
            } => ($($message:tt)*),
        )*}
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
        #[derive(serde::Serialize)]
        #[cfg_attr(feature = "manifest", derive(schemars::JsonSchema))]
        #[serde(tag = "code", rename_all_fields = "camelCase")]
        #[non_exhaustive]
        // Each variant's comment explains its fields.
        #[allow(missing_docs)]
        pub enum $name {$(
            $(#[$variant_doc])*
            #[error($($message)*)]
            #[serde(rename = $code)]
            #[cfg_attr(feature = "manifest", schemars(extend("x-status" = $status)))]
            $variant { $($(#[$field_doc])* $field: $Field),* },
        )*}

        impl $crate::wire::ErrorCause for $name {
            fn code_and_status(&self) -> (&'static str, u16) {
                match self {
                    $(Self::$variant { .. } => ($code, $status),)*
                }
            }

            fn to_json(&self) -> String {
                $crate::wire::to_json(self)
            }

            fn read(stored: &$crate::wire::StoredCause) -> Option<Self> {
                match &*stored.field::<String>("code")? {
                    $($code => Some(Self::$variant {
                        $($field: stored.field(stringify!($field))?),*
                    }),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use errors;
