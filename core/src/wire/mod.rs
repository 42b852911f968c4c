//! Requests and replies as they cross the wire: how they are declared, read, checked and digested.

mod declare;
mod digest;
mod errors;
mod field;
mod id;
mod invalid;
mod json;
mod object;
#[cfg(feature = "manifest")]
pub(crate) mod schema;
mod secrets;
mod settings;
mod text;
mod values;

pub(crate) use declare::{
    display_as_on_the_wire, field_name, field_with_serde, inline_schema, reply, request,
    string_enum,
};
pub(crate) use digest::{Digest, FieldDigest};
pub(crate) use errors::{ErrorCause, StoredCause, errors};
pub(crate) use field::{AnyField, Field, Fields, MAX_ITEMS, Request, read_with_serde};
pub(crate) use id::{derive_id, id};
pub(crate) use invalid::{Invalid, bounded, invalid};
pub(crate) use json::{from_json, to_json};
pub(crate) use object::{Object, camel_case, members};
pub(crate) use secrets::{HIDDEN, MIN_SECRET_LENGTH, hide_secrets};
pub(crate) use settings::settings;
pub use text::{BookName, CorrelationId, Cursor, Key, Label, Metadata, Text};
pub(crate) use text::{check_name, check_text, text};
