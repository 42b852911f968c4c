//! Turning calls into commits: in memory, or in a database through typed requests.

mod bulk;
mod clock;
mod commit;
mod durable;
mod fetch;
mod group;
mod in_memory;
mod inspect;
mod numbering;
mod packed;
mod protocol;
mod recovery;
mod share;
mod stale_reads;

pub(crate) use durable::Engine;
pub(crate) use in_memory::InMemory;
pub use inspect::Grouping;
pub(crate) use packed::PackedRecord;
pub use protocol::{
    Action, BookRow, Check, Fault, Fetch, Fetched, FetchedRecord, Isolation, Lock, LockMode, Parts,
    Request, Response, Settings, StoredRecord, Unnumbered, Write,
};
