//! A book in memory, with typed methods.

use super::{Command, Operations, REGISTRY, Reply};
use crate::engine::InMemory;
use crate::kernel::{BookError, Error};
use crate::value::Time;
use crate::wire::BookName;

/// A book in memory: one total order of commands over every machine.
///
/// 1. **Make one** with [`Book::new`], or from an export with [`Book::import`].
/// 2. **Call it** through [`Book::at`], which takes the time and has the typed methods of
///    [`Operations`]. [`Book::execute`] runs a [`Command`] of any type.
/// 3. **Let time pass.** Every call first settles the deadlines that bear on it, so nothing has
///    to run in between. A host with timers asks [`Operations::next_deadline`] and then calls
///    [`Operations::advance`].
/// 4. **Look back** with [`Operations::events`], [`Operations::audit`] and
///    [`Operations::export_page`].
pub struct Book(InMemory);

impl Book {
    /// An empty book. Its name seeds every id that it will make.
    pub fn new(name: impl Into<BookName>) -> Result<Self, Error> {
        InMemory::new(&REGISTRY, name.into()).map(Self)
    }

    /// The book that an export's lines describe, if their checksums hold and it passes its audit.
    pub fn import(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        InMemory::import(&REGISTRY, lines, true).map(Self)
    }

    /// Like [`Book::import`] without the checksums and the audit, to rescue a damaged book. Until
    /// it has been repaired, such a book may pay twice.
    pub fn import_unverified(
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        InMemory::import(&REGISTRY, lines, false).map(Self)
    }

    /// The name that the book was first given, by which other books know it.
    pub fn origin(&self) -> &BookName {
        self.0.origin()
    }

    /// The book's operations at the time `now`. A `now` that is up to a second before the last
    /// one is treated as that one. What has expired stays so, however far the time goes back.
    pub fn at(&mut self, now: impl Into<Time>) -> At<'_> {
        At { book: self, now: now.into() }
    }

    /// Runs one command at the time `now`.
    pub fn execute(&mut self, now: impl Into<Time>, command: &Command) -> Result<Reply, Error> {
        self.0.execute(now.into(), &command.0)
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
        output(self).ok_or_else(|| BookError::Internal { detail: message }.into())
    }
}
