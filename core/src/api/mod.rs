//! The top layer: it joins the machines in one table, and is all that a host calls.

mod batch;
mod book;
pub mod boundary;
mod command;
mod consumers;
pub mod driver;
mod events;
mod handler;
mod machines;
#[cfg(feature = "manifest")]
mod manifest;
mod operations;
#[cfg(feature = "ledger")]
mod relay;
mod table;
mod worker;

pub use batch::{Atomic, AtomicResults, Batch, BatchResults};
pub use book::{At, Book};
pub use command::Command;
pub use consumers::{ConsumerStatus, ListConsumers};
pub use events::{Event, ListEvents, ListUnacknowledged};
#[cfg(feature = "manifest")]
pub use manifest::manifest;
pub(crate) use operations::REGISTRY;
pub use operations::{Cause, EventType, Operations, Reply};
pub use worker::{NextWork, WorkerRound};
