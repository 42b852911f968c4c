//! One call on a book: an operation's input, and its key if it takes one.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::Reply;
use super::handler::OperationEntry;
use crate::kernel::{
    Completed, Error, KeyedCall, Mode, Operation, OperationCall, Outcome, Scan, Tx,
};
use crate::wire::{Digest, Field, Fields, Invalid, Key, Object, inline_schema, invalid};

/// The longest JSON input of one call, and of one that takes a whole document.
const MAX_INPUT_MIB: usize = 8;
const MAX_LARGE_INPUT_MIB: usize = 64;

/// Any request, ready for a batch or a driver: `Command::from(request).key("k")`.
#[derive(Debug, Clone)]
pub struct Command(pub(crate) OperationCall<Reply>);

impl Command {
    pub(super) fn new(operation: Arc<dyn Operation<Reply>>) -> Self {
        Self(OperationCall { key: None, operation })
    }

    /// Gives the command its key. The commands of an atomic batch take none.
    #[must_use]
    pub fn key(self, key: impl Into<Key>) -> Self {
        Self(OperationCall { key: Some(key.into()), ..self.0 })
    }

    /// Reads a call such as `ledger.transfer` from its JSON input, which holds the key too.
    pub fn from_json(operation: &str, input: &str) -> Result<Self, Error> {
        let entry = find(operation);
        let json = parse_input(input, entry.as_ref().is_ok_and(|entry| entry.large))?;
        Ok(Self::read_input(entry?, json)?)
    }

    /// The name of its operation, such as `ledger.transfer`.
    pub fn operation(&self) -> &'static str {
        self.0.operation.name()
    }

    /// Whether the command reads the whole book, so that a host should give it a driver and a
    /// connection of its own.
    pub fn is_scan(&self) -> bool {
        self.0.operation.mode() == Mode::Scan
    }

    /// Whether the command may make work for a worker, so that a host should wake those of its
    /// process once it has succeeded.
    pub fn wakes_workers(&self) -> bool {
        OperationEntry::named(self.0.operation.name()).is_some_and(|entry| entry.wakes_workers)
    }

    fn read_input(entry: &OperationEntry, json: &RawValue) -> Result<Self, Invalid> {
        Object::read(json, |object| {
            let key = if entry.mode.takes_key() { object.optional("key")? } else { None };
            Ok(Self(OperationCall { key, operation: (entry.read)(object)? }))
        })
    }

    /// Refusing a batch within a batch before it is read keeps the reader's depth bounded.
    fn read_batch_item(operation: &str, json: &RawValue) -> Result<Self, Invalid> {
        let entry = find(operation)?;
        check_batchable(entry.name, entry.mode)?;
        Self::read_input(entry, json)
    }
}

fn find(operation: &str) -> Result<&'static OperationEntry, Invalid> {
    OperationEntry::named(operation)
        .ok_or_else(|| invalid("operation", format_args!("{operation:.64} does not exist")))
}

fn check_batchable(operation: &str, mode: Mode) -> Result<(), Invalid> {
    if mode.is_batchable() {
        return Ok(());
    }
    Err(invalid("operation", format_args!("{operation} cannot be part of a batch")))
}

pub(super) fn parse_input(input: &str, large: bool) -> Result<&RawValue, Invalid> {
    let max_mib = if large { MAX_LARGE_INPUT_MIB } else { MAX_INPUT_MIB };
    if input.len() > max_mib << 20 {
        return Err(Invalid::new(format_args!("must be at most {max_mib} MiB of JSON")));
    }
    serde_json::from_str(input).map_err(|error| Invalid::new(format_args!("is not JSON: {error}")))
}

/// A command as an item of a batch: `{"operation": "ledger.transfer", "input": {…}}`.
///
/// Its input is checked when its turn comes, so one malformed command does not fail the others of
/// an independent batch.
impl Field for Command {
    fn read(json: &RawValue) -> Result<Self, Invalid> {
        Object::read(json, |object| {
            let (operation, input) = (object.optional::<String>("operation")?, object.raw("input"));
            let operation = object.require("operation", operation)?;
            let read = Self::read_batch_item(&operation, object.require("input", input)?);
            Ok(read.unwrap_or_else(|invalid| Self::new(Arc::new(Malformed(invalid.into())))))
        })
    }

    fn check(&self) -> Result<(), Invalid> {
        check_batchable(self.0.operation.name(), self.0.operation.mode())
    }

    fn digest(&self, digest: &mut Digest) {
        let operation = &self.0.operation;
        digest.bytes(operation.name().as_bytes());
        digest.fields(&operation.fields().map(|fields| fields.digests(&[])).unwrap_or_default());
    }
}

inline_schema!(Command, { "type": "object" });

/// An item of a batch that could not be read. Running it gives the reason.
#[derive(Debug)]
struct Malformed(Error);

impl Operation<Reply> for Malformed {
    fn name(&self) -> &'static str {
        ""
    }

    fn mode(&self) -> Mode {
        Mode::Read
    }

    fn fields(&self) -> Result<&dyn Fields, Error> {
        Err(self.0.clone())
    }

    fn run(&self, _: &mut Tx, _: Option<&KeyedCall>) -> Outcome<Completed<Reply>> {
        Err(self.0.clone().into())
    }

    fn replay(&self, _: &mut Tx, _: &str) -> Outcome<Reply> {
        Err(self.0.clone().into())
    }

    fn scan(&self) -> Option<Scan<Reply>> {
        None
    }
}
