//! Ticketing beyond its scenarios: against an oracle, on files of every shape, and in crowds.
#![allow(clippy::unwrap_used, clippy::panic)]

mod audit;
mod crowd;
mod deadlines;
mod drawings;
mod house;
mod lines;
mod oracle;
mod plans;
mod queue;
mod refunds;
mod samples;
mod seat_lists;
mod tickets;
