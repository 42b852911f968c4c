//! Turning calls into commits: in memory, or through a driver in a database.

pub mod driver;
mod group;
mod in_memory;

pub(crate) use in_memory::InMemory;
