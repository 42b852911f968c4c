//! A book whose records and log are all in memory.

use super::group::{Group, MAX_CHANGES};
use crate::kernel::export::ExportReader;
use crate::kernel::memory::Memory;
use crate::kernel::{Error, Mode, OperationCall, Registry};
use crate::value::Time;
use crate::wire::{BookName, Field};

pub(crate) struct InMemory(Memory);

impl InMemory {
    pub(crate) fn new(registry: &'static Registry, name: BookName) -> Result<Self, Error> {
        name.check().map_err(|invalid| invalid.within("name"))?;
        Ok(Self(Memory::in_memory(registry, name)))
    }

    pub(crate) fn import(
        registry: &'static Registry,
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let (mut reader, mut commits) = (ExportReader::new(registry), Vec::new());
        for line in lines {
            commits.extend(reader.read(line.as_ref())?);
        }
        let mut memory = Memory::in_memory(registry, reader.finish()?.clone());
        commits.into_iter().for_each(|commit| memory.apply(commit));
        Ok(Self(memory))
    }

    pub(crate) fn origin(&self) -> &BookName {
        &self.0.origin
    }

    /// Settles what is due at `now`, then runs one call and commits it.
    pub(crate) fn execute<Reply: 'static>(
        &mut self,
        now: Time,
        call: &OperationCall<Reply>,
    ) -> Result<Reply, Error> {
        now.check().map_err(|invalid| invalid.within("now"))?;
        let memory = &mut self.0;
        memory.recover();
        // A scan compares records with the log, so what is due must be committed before it.
        let mut settling = call.operation.mode() == Mode::Scan;
        loop {
            // Nothing needs loading here, so no answer means that the commit filled up first, or
            // that only deadlines ran. It is committed, and the call goes round again.
            let mut group = Group::decide(memory, (!settling).then_some(call), now, MAX_CHANGES);
            settling &= memory.has_draft();
            memory.commit();
            if let Some(answer) = group.answers.pop() {
                return answer;
            }
        }
    }
}
