//! Holdbook reserves something scarce and settles it exactly once, whatever is retried, times out
//! or crashes.
//!
//! This crate has no IO, clock, randomness or threads. A [`Book`] lives in memory and takes the
//! time as an argument. A [`driver::Driver`] keeps a book in SQL by asking its host to run
//! statements.
//!
//! ```
//! use holdbook::ledger::{AddCurrency, OpenAccount, Transfer};
//! use holdbook::{Book, Operations};
//!
//! let now = chrono::DateTime::UNIX_EPOCH;
//! let mut book = Book::new("seoul")?;
//! book.at(now).ledger().add_currency(AddCurrency::new("KRW", 0))?;
//! book.at(now).ledger().open_account(OpenAccount::new("cash", "KRW").allow_negative(true))?;
//! book.at(now).ledger().open_account(OpenAccount::new("a", "KRW"))?;
//!
//! let fund = Transfer::new("cash", "a", 50_000);
//! assert!(!book.at(now).ledger().transfer("fund-a", fund.clone())?.replayed);
//! assert!(book.at(now).ledger().transfer("fund-a", fund)?.replayed);
//! assert_eq!(book.at(now).ledger().account("a")?.available.to_string(), "50000");
//! # Ok::<(), holdbook::Error>(())
//! ```
#![forbid(unsafe_code)]
// A build without every machine leaves some of what they share unused.
#![cfg_attr(
    not(all(feature = "matching", feature = "ticketing", feature = "chain")),
    allow(unused)
)]

mod api;
#[cfg(feature = "chain")]
pub mod chain;
#[doc(hidden)] // For the widget alone, and not part of the promised API.
pub mod countdown;
mod engine;
#[cfg(feature = "chain")]
mod intents;
mod kernel;
#[cfg(feature = "ledger")]
pub mod ledger;
#[cfg(feature = "ledger")]
mod load;
#[cfg(feature = "matching")]
pub mod matching;
mod sql;
#[cfg(feature = "ticketing")]
pub mod ticketing;
#[cfg(feature = "chain")]
mod treasury;
mod value;
mod wire;

#[doc(hidden)] // For the bindings alone, and not part of the promised API.
pub use api::boundary;
pub use api::driver;
#[cfg(feature = "manifest")]
pub use api::manifest;
pub use api::{
    At, Atomic, AtomicResults, Batch, BatchResults, Book, Cause, Command, ConsumerStatus, Event,
    EventType, ListConsumers, ListEvents, ListUnacknowledged, NextWork, Operations, Reply,
    WorkerRound,
};
pub use kernel::{
    About, Acknowledge, Advance, Audit, AuditReport, BookError, BookEvent, ClaimConsumer, Consumer,
    ConsumerAction, ConsumerError, ConsumerIntervention, ConsumerInterventionId, Error, ErrorText,
    ExportPage, Finding, GetAbout, GetConsumerIntervention, GetExportPage, GetHistory, IdFor,
    NextDeadline, Page, ReleaseConsumer, ReportConsumerError, RewindConsumer, SkipEvent,
    StorageError, Version,
};
pub use value::{Amount, AmountError, Duration, Money, Time, Total};
pub use wire::{BookName, CorrelationId, Cursor, Key, Label, Metadata, Text};
