//! What several test suites share.
//!
//! It runs the files in `tests/scenarios/`, and records them as transcripts for the other languages
//! and as starting points for the fuzzer. It also has two models of a chain, which share no code with
//! the core, and a book that shows what each call reads and writes.

mod expectation;
mod moment;
mod readers;
mod scenario;
mod signing_host;
pub mod token_model;
mod traced;
mod transcript;
pub mod wallet_model;

pub use moment::{Moment, moments};
pub use readers::Reader;
pub use scenario::{names, run};
pub use signing_host::SigningHost;
pub use traced::{Trace, TracedBook};
pub use transcript::{Exchange, Transcript, export, import_forged};
