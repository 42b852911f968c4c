//! The book: records, undo, keys, deadlines, events and the commit protocol. It knows the machines
//! only through the operation table.

mod about;
mod audit;
mod batch;
mod deadlines;
pub mod driver;
pub(crate) mod error;
mod events;
mod export;
mod history;
pub(crate) mod keys;
pub(crate) mod link;
mod log;
mod memory;
pub(crate) mod page;
pub(crate) mod record;
mod round;
mod rows;
mod source;
pub(crate) mod tx;

use crate::api::request::Field;
use crate::{BookName, Command, Error, Operations, Reply, Time};
use export::ExportReader;
use memory::Memory;
use record::Kind;
use round::Round;

pub(crate) use audit::Findings;
pub(crate) use batch::Wire;

/// The book's own operations, as the table names them.
pub(crate) mod functions {
    pub(crate) use super::about::about;
    pub(crate) use super::audit::audit;
    pub(crate) use super::batch::{atomic, batch};
    pub(crate) use super::deadlines::{advance, next_deadline};
    pub(crate) use super::events::{acknowledge, events, unacknowledged};
    pub(crate) use super::export::export_page;
    pub(crate) use super::history::history;
    pub(crate) use super::keys::id_for;
}

/// The book's public types, for the crate's root.
pub(crate) mod exports {
    pub use super::about::{About, GetAbout};
    pub use super::audit::{Audit, AuditReport, Finding};
    pub use super::batch::{Atomic, AtomicResults, Batch, BatchResults};
    pub use super::deadlines::{Advance, NextDeadline};
    pub use super::error::{BookError, StorageError};
    pub use super::events::{Acknowledge, Consumer, Event, ListEvents, ListUnacknowledged};
    pub use super::export::{ExportPage, GetExportPage};
    pub use super::history::{GetHistory, Version};
    pub use super::keys::IdFor;
    pub use super::page::Page;
}

/// The version of the stored format that this build reads and writes.
pub(crate) const FORMAT: i64 = 1;

pub(crate) const KINDS: &[Kind] = &[
    Kind::of::<keys::Receipt>(),
    Kind::of::<batch::AtomicReceipt>(),
    Kind::of::<events::Position>(),
    Kind::of::<link::Link>(),
];

/// A book in memory: one total order of commands over every machine.
///
/// 1. **Make one** with [`Book::new`], or from an export with [`Book::import`].
/// 2. **Call it** through [`Book::at`], which takes the time and has the typed methods of
///    [`Operations`]. [`Book::execute`] runs a [`Command`] of any type.
/// 3. **Let time pass.** Every call first settles what is due, so nothing has to run in between. A
///    host with timers asks [`Operations::next_deadline`] and then calls [`Operations::advance`].
/// 4. **Look back** with [`Operations::events`], [`Operations::audit`] and
///    [`Operations::export_page`].
pub struct Book {
    memory: Memory,
}

impl Book {
    /// An empty book. Its name seeds every id that it will make.
    pub fn new(name: impl Into<BookName>) -> Result<Self, Error> {
        let name = name.into();
        name.check().map_err(|invalid| invalid.within("name"))?;
        Ok(Self { memory: Memory::whole(name) })
    }

    /// The book that an export's lines describe.
    pub fn import(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let (mut reader, mut commits) = (ExportReader::default(), Vec::new());
        for line in lines {
            commits.extend(reader.read(line.as_ref())?);
        }
        let mut memory = Memory::whole(reader.finish()?.clone());
        commits.into_iter().for_each(|commit| memory.apply(commit));
        Ok(Self { memory })
    }

    /// The name that the book was first given, by which other books know it.
    pub fn origin(&self) -> &BookName {
        &self.memory.origin
    }

    /// The book's operations at the time `now`. An earlier time than before counts as no change.
    pub fn at(&mut self, now: impl Into<Time>) -> At<'_> {
        At { book: self, now: now.into() }
    }

    /// Settles what is due at `now`, then runs one command.
    pub fn execute(&mut self, now: impl Into<Time>, command: &Command) -> Result<Reply, Error> {
        let now = now.into();
        now.check().map_err(|invalid| invalid.within("now"))?;
        self.memory.recover();
        // A scan compares records with the log, so what is due must be committed before it.
        let mut settling = command.is_scan();
        loop {
            // A book in memory lacks no record, so a round without an answer was only full.
            let commands = (!settling).then_some(command);
            let Round { mut answers, .. } =
                Round::decide(&mut self.memory, commands, now, round::FULL);
            settling &= self.memory.has_draft();
            self.memory.commit();
            if let Some(answer) = answers.pop() {
                return answer;
            }
        }
    }
}

/// A [`Book`] at one moment. Its methods are those of [`Operations`].
pub struct At<'book> {
    book: &'book mut Book,
    now: Time,
}

impl Operations for At<'_> {
    type Answer<T: Send + 'static> = Result<T, Error>;

    fn call<T: Send + 'static>(
        self,
        command: Command,
        output: fn(Reply) -> Option<T>,
    ) -> Self::Answer<T> {
        self.book.execute(self.now, &command)?.into_output(output)
    }
}

impl Reply {
    /// For an implementation of [`Operations::call`]: applies its `output` function.
    pub fn into_output<T>(self, output: fn(Self) -> Option<T>) -> Result<T, Error> {
        let message = "the reply belongs to another operation".to_owned();
        output(self).ok_or_else(|| error::BookError::Internal { detail: message }.into())
    }
}
