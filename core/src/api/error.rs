//! The error that every call returns, and the macro that declares its causes.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::request::{Invalid, camel_case};
use super::stored::from_json;
use crate::book::error::BookError;
use crate::operations::Cause;

/// Why a call did not do what it asked. Match on [`Error::cause`], or compare [`Error::code`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    cause: Cause,
    step: Option<usize>,
    replayed: bool,
}

impl Error {
    /// The cause, with its typed fields.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The stable name of the cause, such as `insufficient_funds`.
    pub fn code(&self) -> &'static str {
        self.0.cause.describe().code
    }

    /// The HTTP status that suits the cause.
    pub fn status(&self) -> u16 {
        self.0.cause.describe().status
    }

    /// Whether this is the remembered refusal of an earlier call with the same key.
    pub fn replayed(&self) -> bool {
        self.0.replayed
    }

    /// In an atomic batch, the index of the command that was refused.
    pub fn step(&self) -> Option<usize> {
        self.0.step
    }

    pub(crate) fn at_step(mut self, step: usize) -> Self {
        self.0.step = Some(step);
        self
    }

    pub(crate) fn cause_mut(&mut self) -> &mut Cause {
        &mut self.0.cause
    }

    pub(crate) fn to_remember(&self) -> Remembered {
        Remembered { cause: self.0.cause.clone(), step: self.0.step }
    }
}

/// A refusal as it is stored under its key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Remembered {
    #[serde(deserialize_with = "read_cause")]
    cause: Cause,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
}

/// A [`Cause`] as it was written. Serde's own reader for tagged enums is far larger than `read`.
#[derive(Deserialize)]
pub(crate) struct StoredCause(serde_json::Value);

impl StoredCause {
    pub(crate) fn field<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        from_json(&self.0[camel_case(name).collect::<String>()].to_string()).ok()
    }
}

fn read_cause<'a, D: serde::Deserializer<'a>>(stored: D) -> Result<Cause, D::Error> {
    Cause::read(&StoredCause::deserialize(stored)?)
        .ok_or_else(|| serde::de::Error::custom("its refusal is of no known kind"))
}

impl Remembered {
    pub(crate) fn replay(&self) -> Error {
        Error(Box::new(Details { cause: self.cause.clone(), step: self.step, replayed: true }))
    }
}

impl<T: Into<Cause>> From<T> for Error {
    fn from(cause: T) -> Self {
        Self(Box::new(Details { cause: cause.into(), step: None, replayed: false }))
    }
}

impl From<Invalid> for Cause {
    fn from(invalid: Invalid) -> Self {
        BookError::from(invalid).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.step {
            Some(step) => write!(f, "commands[{step}]: {}", self.0.cause),
            None => self.0.cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a> {
            #[serde(flatten)]
            cause: &'a Cause,
            message: String,
            status: u16,
            replayed: bool,
            step: Option<usize>,
        }
        let Details { cause, step, replayed } = &*self.0;
        let (message, status) = (self.to_string(), self.status());
        Wire { cause, message, status, replayed: *replayed, step: *step }.serialize(serializer)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub code: &'static str,
    pub status: u16,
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
        #[derive(serde::Serialize, schemars::JsonSchema)]
        #[serde(tag = "code", rename_all_fields = "camelCase")]
        #[non_exhaustive]
        // Each variant's comment explains its fields.
        #[allow(missing_docs)]
        pub enum $name {$(
            $(#[$variant_doc])*
            #[error($($message)*)]
            #[serde(rename = $code)]
            #[schemars(extend("x-status" = $status))]
            $variant { $($(#[$field_doc])* $field: $Field),* },
        )*}

        impl $name {
            pub(crate) fn describe(&self) -> $crate::api::error::Description {
                let (code, status) = match self {
                    $(Self::$variant { .. } => ($code, $status),)*
                };
                $crate::api::error::Description { code, status }
            }

            /// `None` if the code belongs to another enum, or a field cannot be read.
            #[allow(dead_code)]
            pub(crate) fn read(stored: &$crate::api::error::StoredCause) -> Option<Self> {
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
