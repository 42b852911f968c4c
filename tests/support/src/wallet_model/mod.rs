//! A chain of any family as one wallet sees it, with forks and lagging nodes, for intents.
#![allow(missing_docs, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod blocks;
pub mod node;
pub mod quirks;
pub mod signer;
