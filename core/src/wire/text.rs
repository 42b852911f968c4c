//! Callers' names and free text, each with its limit.
//!
//! No text holds NUL, which PostgreSQL cannot store. Names hold no control character at all, which
//! leaves one free to separate the parts of a record's id.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Digest, Field, Invalid, inline_schema, members};

pub(crate) fn check_text(text: &str, least: usize, most: usize) -> Result<(), Invalid> {
    if !(least..=most).contains(&text.len()) {
        let problem = format!("must be {least} to {most} bytes long, not {}", text.len());
        return Err(Invalid::new(problem));
    }
    Invalid::ensure(!text.contains('\0'), "must not contain a NUL character")
}

pub(crate) fn check_name(text: &str, most: usize) -> Result<(), Invalid> {
    check_text(text, 1, most)?;
    Invalid::ensure(!text.contains(char::is_control), "must not contain a control character")
}

/// Declares a string newtype. Making one checks nothing: the request that carries it is checked
/// as a whole, so that the error can name the field.
macro_rules! text {
    ($(#[$doc:meta])* $name:ident, $check:expr $(, compared = $compared:literal)?) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(std::sync::Arc<str>);

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        $crate::wire::text!(@from $name: &str, &String, String);

        impl From<&$name> for $name {
            fn from(text: &$name) -> Self {
                text.clone()
            }
        }

        impl $crate::wire::Field for $name {
            $(const COMPARED: bool = $compared;)?

            fn read(
                json: &serde_json::value::RawValue,
            ) -> Result<Self, $crate::wire::Invalid> {
                String::read(json).map(Self::from)
            }

            fn check(&self) -> Result<(), $crate::wire::Invalid> {
                let check: fn(&str) -> _ = $check;
                check(self)
            }

            fn digest(&self, digest: &mut $crate::wire::Digest) {
                digest.bytes(self.as_bytes());
            }
        }

        $crate::wire::inline_schema!($name, { "type": "string" });
    };
    (@from $name:ident: $($source:ty),*) => {$(
        impl From<$source> for $name {
            fn from(text: $source) -> Self {
                Self(text[..].into())
            }
        }
    )*};
}
pub(crate) use text;

text! {
    /// An idempotency key: 1 to 255 bytes, unique in the book, compared byte for byte.
    Key, |text| check_text(text, 1, 255)
}

text! {
    /// Tells the books in a database apart: 1 to 255 bytes.
    BookName, |text| check_name(text, 255)
}

text! {
    /// A short name of the caller's choice: 1 to 255 bytes.
    Label, |text| check_name(text, 255)
}

text! {
    /// Free text, up to 1,024 bytes.
    Text, |text| check_text(text, 0, 1024)
}

text! {
    /// Ties together the work of one trace: 1 to 255 bytes. A retry may bring another.
    CorrelationId, |text| check_name(text, 255), compared = false
}

text! {
    /// A pagination cursor: the `next` of the previous page.
    Cursor, |text| check_text(text, 0, 1024)
}

/// The caller's own notes: up to 50 names with a text each, 4,096 bytes in all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Metadata(BTreeMap<String, String>);

impl Metadata {
    const MAX_NAMES: usize = 50;
    const MAX_BYTES: usize = 4096;

    /// Whether it has no names.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl std::ops::Deref for Metadata {
    type Target = BTreeMap<String, String>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Pairs, Name, Value> From<Pairs> for Metadata
where
    Pairs: IntoIterator<Item = (Name, Value)>,
    Name: Into<String>,
    Value: Into<String>,
{
    fn from(pairs: Pairs) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Field for Metadata {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        let pairs = members(json)?.into_iter().map(|(name, value)| match String::read(value) {
            Ok(value) => Ok((name.into_owned(), value)),
            Err(invalid) => Err(invalid.about(format_args!("the value of {name:.64}"))),
        });
        pairs.collect::<Result<_, _>>().map(Self)
    }

    fn check(&self) -> Result<(), Invalid> {
        let bytes: usize = self.iter().map(|(name, value)| name.len() + value.len()).sum();
        Invalid::ensure(self.len() <= Self::MAX_NAMES, "must have at most 50 names")?;
        Invalid::ensure(bytes <= Self::MAX_BYTES, "must be at most 4096 bytes in all")?;
        let mut texts = self.iter().flat_map(|(name, value)| [name, value]);
        texts.try_for_each(|text| check_text(text, 0, Self::MAX_BYTES))
    }

    fn digest(&self, digest: &mut Digest) {
        digest.count(self.len());
        for (name, value) in self.iter() {
            digest.bytes(name.as_bytes());
            digest.bytes(value.as_bytes());
        }
    }
}

inline_schema!(Metadata, { "type": "object", "additionalProperties": { "type": "string" } });
