//! Runs treasuries against a small model of an EVM chain, which shares no code with the core.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod against_model;
mod audit;
mod deposits;
mod finality;
mod host;
mod jobs;
mod low_balance;
mod missing_logs;
mod providers;
mod reports;
mod splits;
mod start;
