//! Reporting each call to `tracing`.

use std::time::Instant;

use holdbook::driver::{CallReport, Cost};
use holdbook::{Command, Error};
use tracing::{Level, Span};

/// A call that somebody wants to hear of. Its span is open from its start to its report.
pub(crate) struct Traced {
    operation: &'static str,
    start: Instant,
    span: Span,
}

impl Traced {
    pub(crate) fn start(command: &Command) -> Option<Self> {
        tracing::enabled!(target: "holdbook", Level::DEBUG).then(|| {
            let operation = command.operation();
            let span = tracing::debug_span!(target: "holdbook", "holdbook.call", operation);
            Self { operation, start: Instant::now(), span }
        })
    }

    /// `error` is a code and its status.
    pub(crate) fn report(self, book: &str, error: Option<(&str, u16)>, runs: &[Cost]) {
        let report = CallReport::new(book, self.operation, error, self.start.elapsed(), runs);
        tracing::debug!(
            target: "holdbook",
            parent: &self.span,
            book = report.book,
            operation = report.operation,
            outcome = report.outcome,
            failed = report.failed,
            duration_ms = report.duration_ms,
            round_trips = report.round_trips,
            conflicts = report.conflicts,
            retries = report.retries,
            shared_with = report.shared_with,
            "call",
        );
    }
}

pub(crate) fn code_and_status(error: &Error) -> (&'static str, u16) {
    (error.code(), error.status())
}
