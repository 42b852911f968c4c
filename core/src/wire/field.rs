//! What every field of a request can do: be read from JSON, be checked, and be digested.
//!
//! Checking is separate from reading, so a typed Rust call and a JSON call meet the same limits and
//! get the same errors.

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::object::{check_length, items};
use super::{Digest, FieldDigest, Invalid, Object};

/// The most items in any list of a request, and the most members of any object.
pub(crate) const MAX_ITEMS: usize = 1000;

pub(crate) trait Field: Sized {
    /// Whether a retry must repeat this field.
    const COMPARED: bool = true;
    /// Whether it is a whole document, such as a seating plan. A call that requires one has a higher
    /// size limit.
    const LARGE: bool = false;

    fn read(json: &RawValue) -> Result<Self, Invalid>;

    fn check(&self) -> Result<(), Invalid> {
        Ok(())
    }

    /// Hashes the field's value, so that two spellings of one value have one digest.
    fn digest(&self, digest: &mut Digest);
}

/// A struct of named fields, declared with `request!`.
pub(crate) trait Request: Field + Fields {
    fn take(object: &mut Object) -> Result<Self, Invalid>;
}

/// Visits a request's fields as trait objects, so that checking and digesting are compiled once
/// for all requests.
pub(crate) trait Fields {
    fn visit(&self, visit: &mut dyn FnMut(&'static str, &dyn AnyField));
}

pub(crate) trait AnyField {
    fn checked(&self) -> Result<(), Invalid>;

    /// `None` for a field that was left out, or that a retry need not repeat.
    fn digested(&self, salt: &[u8]) -> Option<[u8; 32]>;
}

impl<T: Field> AnyField for T {
    fn checked(&self) -> Result<(), Invalid> {
        self.check()
    }

    fn digested(&self, salt: &[u8]) -> Option<[u8; 32]> {
        T::COMPARED.then(|| {
            let mut digest = Digest::default();
            digest.bytes(salt);
            self.digest(&mut digest);
            digest.finish()
        })
    }
}

impl<T: Field> AnyField for Option<T> {
    fn checked(&self) -> Result<(), Invalid> {
        self.as_ref().map_or(Ok(()), T::check)
    }

    fn digested(&self, salt: &[u8]) -> Option<[u8; 32]> {
        self.as_ref()?.digested(salt)
    }
}

impl dyn Fields + '_ {
    pub(crate) fn check_each(&self) -> Result<(), Invalid> {
        let mut checked = Ok(());
        self.visit(&mut |name, field| {
            if checked.is_ok() {
                checked = field.checked().map_err(|invalid| invalid.within(name));
            }
        });
        checked
    }

    /// The digest of each compared field that was given, sorted by name. A field that was left
    /// out adds nothing, so a later release can add optional fields.
    pub(crate) fn digests(&self, salt: &[u8]) -> Vec<FieldDigest> {
        let mut sorted = Vec::<FieldDigest>::new();
        self.visit(&mut |name, field| {
            if let Some(digest) = field.digested(salt) {
                sorted.insert(sorted.partition_point(|(other, _)| *other < name), (name, digest));
            }
        });
        sorted
    }
}

/// Reads a value that serde knows, such as an enum or a reply that is passed back in.
pub(crate) fn read_with_serde<T: DeserializeOwned>(json: &RawValue) -> Result<T, Invalid> {
    super::json::from_raw(json).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Invalid::new(format_args!("{cause:.300}"))
    })
}

impl Field for String {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        Invalid::ensure(json.get().starts_with('"'), "must be a string")?;
        serde_json::from_str(json.get())
            .map_err(|_| Invalid::new("must be valid Unicode, without a lone surrogate"))
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(self.as_bytes());
    }
}

impl Field for bool {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        json.get().parse().map_err(|_| Invalid::new("must be true or false"))
    }

    fn digest(&self, digest: &mut Digest) {
        digest.count(usize::from(*self));
    }
}

/// A count or a position. The limit keeps it exact in JavaScript.
impl Field for i64 {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        json.get().parse().map_err(|_| Invalid::new("must be an integer, and within ±2^53"))
    }

    fn check(&self) -> Result<(), Invalid> {
        Invalid::ensure(self.unsigned_abs() < 1 << 53, "must be within ±2^53")
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(&self.to_le_bytes());
    }
}

fn at_index<T>(index: usize, result: Result<T, Invalid>) -> Result<T, Invalid> {
    result.map_err(|invalid| invalid.within(format_args!("[{index}]")))
}

impl<T: Field> Field for Vec<T> {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        let items = items(json)?.into_iter().enumerate();
        items.map(|(index, item)| at_index(index, T::read(item))).collect()
    }

    fn check(&self) -> Result<(), Invalid> {
        check_length(self.len())?;
        self.iter().enumerate().try_for_each(|(index, item)| at_index(index, item.check()))
    }

    fn digest(&self, digest: &mut Digest) {
        digest.count(self.len());
        self.iter().for_each(|item| item.digest(digest));
    }
}
