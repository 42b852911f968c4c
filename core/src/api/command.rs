//! One call on a book: an operation's input, and its key if it takes one.

use serde_json::value::RawValue;

use super::request::{Digest, Field, Invalid, Object, inline_schema, invalid};
use super::table::Mode;
use crate::operations::{Input, is_large};
use crate::{Error, Key};

/// The longest JSON input of one call, and of one that takes a whole document.
const MOST_INPUT_MIB: usize = 8;
const MOST_LARGE_INPUT_MIB: usize = 64;

/// Any request, ready for a batch or a driver: `Command::from(request).key("k")`.
#[derive(Debug, Clone)]
pub struct Command {
    pub(crate) key: Option<Key>,
    pub(crate) input: Input,
}

impl Command {
    /// Gives the command its key. The commands of an atomic batch take none.
    #[must_use]
    pub fn key(self, key: impl Into<Key>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Reads a call such as `ledger.transfer` from its JSON input, which holds the key too.
    pub fn from_json(operation: &str, input: &str) -> Result<Self, Error> {
        Ok(Self::read_input(operation, parse_input(operation, input)?, Nesting::Allowed)?)
    }

    /// Whether the command reads the whole book, so that a host should give it a driver and a
    /// connection of its own.
    pub fn is_scan(&self) -> bool {
        self.input.mode() == Mode::Scan
    }

    fn read_input(operation: &str, json: &RawValue, nesting: Nesting) -> Result<Self, Invalid> {
        let Some(mode) = Input::mode_of(operation) else {
            return Err(invalid("operation", format_args!("{operation:.64} does not exist")));
        };
        if nesting == Nesting::Refused {
            check_fits_a_batch(operation, mode)?;
        }
        Object::read(json, |object| {
            let key = if mode.takes_key() { object.optional("key")? } else { None };
            Ok(Self { key, input: Input::take(operation, object)? })
        })
    }
}

/// Refusing a batch within a batch while reading keeps the reader's depth bounded.
#[derive(PartialEq)]
enum Nesting {
    Allowed,
    Refused,
}

fn check_fits_a_batch(operation: &str, mode: Mode) -> Result<(), Invalid> {
    match mode {
        Mode::Read | Mode::Write | Mode::Keyed => Ok(()),
        Mode::Scan | Mode::Long | Mode::Batch | Mode::Atomic => {
            Err(invalid("operation", format_args!("{operation} cannot be part of a batch")))
        }
    }
}

pub(crate) fn parse_input<'a>(name: &str, input: &'a str) -> Result<&'a RawValue, Invalid> {
    let most = if is_large(name) { MOST_LARGE_INPUT_MIB } else { MOST_INPUT_MIB };
    if input.len() > most << 20 {
        return Err(Invalid::new(format_args!("must be at most {most} MiB of JSON")));
    }
    serde_json::from_str(input).map_err(|error| Invalid::new(format_args!("is not JSON: {error}")))
}

/// A command as an item of a batch: `{"operation": "ledger.transfer", "input": {…}}`.
///
/// Its input is checked when its turn comes, so one malformed command does not sink an
/// independent batch.
impl Field for Command {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        Object::read(json, |object| {
            let (operation, input) = (object.optional::<String>("operation")?, object.raw("input"));
            let operation = object.present("operation", operation)?;
            let read =
                Self::read_input(&operation, object.present("input", input)?, Nesting::Refused);
            Ok(read
                .unwrap_or_else(|invalid| Self { key: None, input: Input::Unread(invalid.into()) }))
        })
    }

    fn check(&self) -> Result<(), Invalid> {
        check_fits_a_batch(self.input.name(), self.input.mode())
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(self.input.name().as_bytes());
        digest.parts(&self.input.parts(&[]));
    }
}

inline_schema!(Command, { "type": "object" });
