//! An EVM chain with tokens, deposit addresses and a splitter, for treasuries.
#![allow(missing_docs, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod evm;
pub mod node;
