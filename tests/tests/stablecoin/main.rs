//! Runs treasuries against a small model of an EVM chain, which shares no code with the core.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod against_model;
mod audit;
#[allow(dead_code)]
#[path = "../chain/blocks.rs"]
mod blocks;
mod deposits;
mod evm;
mod finality;
mod host;
mod jobs;
mod missing_logs;
mod node;
mod reports;
#[allow(dead_code)]
#[path = "../chain/signer.rs"]
mod signer;
mod splits;
mod start;
