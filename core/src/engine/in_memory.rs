//! A book whose records and log are all in memory.

use std::collections::BTreeSet;

use super::group::{Group, MAX_CHANGES};
use crate::kernel::import::{ExportReader, audit_call};
use crate::kernel::memory::{Identity, Memory};
use crate::kernel::{BookError, Error, OperationCall, Registry};
use crate::value::Time;
use crate::wire::{BookName, Field};

pub(crate) struct InMemory(Memory);

impl InMemory {
    pub(crate) fn new(registry: &'static Registry, name: BookName) -> Result<Self, Error> {
        name.check().map_err(|invalid| invalid.within("name"))?;
        Ok(Self(Memory::in_memory(registry, Identity { origin: name, base: 0 })))
    }

    /// See [`ExportReader::verify`].
    pub(crate) fn import(
        registry: &'static Registry,
        lines: impl IntoIterator<Item = impl AsRef<str>>,
        verify: bool,
    ) -> Result<Self, Error> {
        let (mut reader, mut commits) = (ExportReader::new(registry, verify), Vec::new());
        for line in lines {
            commits.extend(reader.read(line.as_ref())?);
        }
        let (mut memory, mut ids) =
            (Memory::in_memory(registry, reader.finish()?), BTreeSet::new());
        for imported in commits {
            let version = |id: &_| memory.rows.get(id).map(|row| row.version);
            reader.check_links(&imported, !ids.insert(imported.commit.id), version)?;
            memory.apply(imported.commit);
        }
        memory.derive(&mut reader.derivations);
        let mut book = Self(memory);
        if verify {
            // As on a read-only handle, it settles nothing.
            book.0.read_only = true;
            reader.check_audit(&book.execute(book.0.now, &audit_call())?)?;
            book.0.read_only = false;
        }
        Ok(book)
    }

    pub(crate) fn origin(&self) -> &BookName {
        &self.0.identity.origin
    }

    /// Runs one call at the time `now`, and commits it.
    pub(crate) fn execute<Reply: 'static>(
        &mut self,
        now: Time,
        call: &OperationCall<Reply>,
    ) -> Result<Reply, Error> {
        now.check().map_err(|invalid| invalid.within("now"))?;
        let memory = &mut self.0;
        memory.recover();
        memory.set_time(now);
        let mut share = true;
        loop {
            // Nothing needs loading here, so no answer means that the draft has to be committed
            // before the call can go on.
            let locked = std::mem::take(&mut share).then(Default::default);
            let mut group = Group::decide(memory, [call], locked.as_ref(), MAX_CHANGES);
            let progressed = memory.has_draft();
            memory.commit_in_memory();
            match group.answers.pop() {
                Some(answer) => return answer,
                None if progressed => {}
                None => {
                    let detail = "a call made no progress".into();
                    return Err(BookError::Internal { detail }.into());
                }
            }
        }
    }
}
