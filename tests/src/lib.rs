//! Runs the files in `scenarios/`, and records them as transcripts for the other languages.

mod expectation;
mod scenario;
mod transcript;

pub use scenario::{names, run};
pub use transcript::{Exchange, Transcript, export};
