//! A consumer's last error, and finding the event that causes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Consumer, ConsumerRecord};
use crate::kernel::{Outcome, Record, RecordId, Redaction, Tx};
use crate::value::Time;
use crate::wire::{Label, hide_secrets, invalid, reply, request, text};

/// After this many failures in a row, a page's events come one at a time. Those before the one that
/// fails then get through, and the error names that one.
const ATTEMPTS_AT_A_PAGE: i64 = 3;
const MAX_MESSAGE_CHARS: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    at: Time,
    first_position: i64,
    last_position: i64,
    /// The failures since the consumer last moved on.
    attempts: i64,
    /// The events up to this position come one at a time.
    singly_through: i64,
}

impl ConsumerRecord {
    pub(crate) fn failed_attempts(&self) -> i64 {
        self.failure.as_ref().map_or(0, |failure| failure.attempts)
    }

    pub(crate) fn takes_events_singly(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| self.position < failure.singly_through)
    }

    pub(super) fn forget_attempts(&mut self) {
        self.failure.iter_mut().for_each(|failure| failure.attempts = 0);
    }

    pub(super) fn take_whole_pages(&mut self) {
        self.failure.iter_mut().for_each(|failure| failure.singly_through = 0);
    }
}

/// The text of each consumer's last error. A handler's message can name anyone, so it is kept apart
/// from the consumers' long histories, where every redaction finds it at once. Only the latest
/// version has text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::kernel) struct ErrorMessages {
    messages: BTreeMap<Label, String>,
}

impl Record for ErrorMessages {
    const KIND: &'static str = "consumer_errors";

    fn id(&self) -> RecordId {
        messages_id()
    }

    fn redacted(&self, _: &Redaction) -> Option<Self> {
        (!self.messages.is_empty()).then(Self::default)
    }
}

fn messages_id() -> RecordId {
    RecordId::joined(&[ErrorMessages::KIND])
}

impl Tx<'_> {
    pub(crate) fn last_error(&mut self, of: &ConsumerRecord) -> Outcome<Option<ConsumerError>> {
        let Some(Failure { at, first_position, last_position, .. }) = of.failure else {
            return Ok(None);
        };
        let message = self.error_messages()?.messages.remove(&of.consumer).unwrap_or_default();
        Ok(Some(ConsumerError { message, at, first_position, last_position }))
    }

    /// Takes the text of the consumers' errors out of the records and the log.
    pub(crate) fn redact_consumer_errors(&mut self) -> Outcome<()> {
        match self.error_messages()?.redacted(&Redaction::default()) {
            Some(redacted) => self.put_and_redact_previous(redacted),
            None => Ok(()),
        }
    }

    fn error_messages(&mut self) -> Outcome<ErrorMessages> {
        Ok(self.find(&messages_id())?.unwrap_or_default())
    }
}

reply! {
    /// Why a consumer's handler failed.
    pub struct ConsumerError {
        /// The error's text, without URLs, addresses and credentials. Any `redact` empties it.
        pub message: String,
        /// When it failed.
        pub at: Time,
        /// The position of the first event that the handler had been given.
        pub first_position: i64,
        /// That of the last. After three failures a page's events come one at a time, and then
        /// the two are the same.
        pub last_position: i64,
    }
}

text! {
    /// An error's text, of any length.
    ErrorText, |_| Ok(())
}

request! {
    /// Records that a consumer's handler failed, for `consumers` to show. An attempt that has been
    /// reported, or one at events that have been acknowledged since, changes nothing.
    pub struct ReportConsumerError {
        /// The consumer's name.
        consumer: Label,
        /// The position of the first event that the handler was given.
        first_position: i64,
        /// That of the last.
        last_position: i64,
        /// The `attempt` that `next_work` gave with them.
        attempt: i64,
        /// The error's text. Its first 500 characters are kept.
        message: ErrorText,
    } optional {
        /// The worker. If it has the consumer's lease, that is renewed.
        worker: Label,
    }
}

pub(crate) fn report_consumer_error(tx: &mut Tx, input: &ReportConsumerError) -> Outcome<Consumer> {
    let ReportConsumerError { first_position, last_position, attempt, .. } = *input;
    if last_position < first_position {
        return Err(invalid("last_position", "must not be before the first").into());
    }
    if !(1..=i32::MAX.into()).contains(&attempt) {
        return Err(invalid("attempt", "must be the one that next_work gave").into());
    }
    let (record, errors) = (tx.consumer(&input.consumer), tx.error_messages());
    let (mut record, mut errors) = (record?, errors?);
    if first_position <= record.position || attempt <= record.failed_attempts() {
        return Ok(record.into());
    }

    let message = stored_message(&input.message);
    if errors.messages.insert(input.consumer.clone(), message.clone()) != Some(message) {
        tx.put_and_redact_previous(errors)?;
    }
    let earlier = record.failure.map_or(0, |failure| failure.singly_through);
    let singly_through = earlier.max(if attempt < ATTEMPTS_AT_A_PAGE { 0 } else { last_position });
    let at = tx.now();
    record.failure =
        Some(Failure { at, first_position, last_position, attempts: attempt, singly_through });
    record.renew_lease(input.worker.as_ref(), at);
    Ok(tx.put_consumer(record))
}

/// It is cut last, since the start of a secret might not look like one.
fn stored_message(text: &str) -> String {
    hide_secrets(text, |_| false).chars().filter(|c| *c != '\0').take(MAX_MESSAGE_CHARS).collect()
}
