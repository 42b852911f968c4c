//! Ticketing beyond its scenarios: against an oracle, on files of every shape, and in crowds.
#![allow(clippy::unwrap_used)]

mod oracle;
