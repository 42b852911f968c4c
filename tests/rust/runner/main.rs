//! The runner: its failover and pacing on a simulated clock, and the loops of the Rust store.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod failover;
mod host;
mod pacing;
mod store;
