//! Closing a period, after which nothing is dated in it.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{LedgerError, LedgerEvent, TransactionRecord};
use crate::Time;
use crate::kernel::{
    EventAudit, EventName, Findings, KeyedCall, Outcome, Record, RecordId, Tx, replayable,
};
use crate::wire::{reply, request};

/// The id of the [`PeriodRecord`], which is the book's gate.
pub(super) const PERIOD: &str = "period";

/// Where the open period begins. Every posting reads it. It exists from the first currency on, since
/// an absence could not be locked by many at once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PeriodRecord {
    /// The closing with the latest date.
    pub closing: Option<Closing>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Closing {
    id: Uuid,
    before: Time,
    at: Time,
}

pub(super) fn period_id() -> RecordId {
    RecordId::joined(&[PERIOD])
}

impl PeriodRecord {
    /// Takes in a closing, and says whether that closed anything more.
    pub(super) fn close(&mut self, closing: Closing) -> bool {
        let later = self.closing.is_none_or(|last| last.before < closing.before);
        self.closing = if later { Some(closing) } else { self.closing };
        later
    }
}

impl Record for PeriodRecord {
    const KIND: &'static str = "period";
    const DERIVED: bool = true;

    fn id(&self) -> RecordId {
        period_id()
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        if let Some(closing) = self.closing
            && tx.find(&closing.id())? != Some(closing)
        {
            findings.add("record", PERIOD, "no call closed the book up to that date");
        }
        if self.closing.is_some() {
            LatePostings { closed_before: None }.run(findings);
        }
        Ok(())
    }
}

/// Looks for a transaction that is dated in a period which was closed before it was posted. Their
/// times cannot tell which came first, since clocks differ and can go back.
#[derive(Clone)]
struct LatePostings {
    closed_before: Option<Time>,
}

impl EventAudit for LatePostings {
    fn subject(&self) -> RecordId {
        period_id()
    }

    fn add(
        &mut self,
        tx: &mut Tx,
        events: &[(&str, &str)],
        findings: &mut Findings,
    ) -> Outcome<()> {
        let checked = tx.each(events, |tx, &(name, id)| {
            match LedgerEvent::named(name) {
                Some(LedgerEvent::PeriodClosed) => {
                    let closing: Closing = tx.get_keyed(id)?;
                    self.closed_before = self.closed_before.max(Some(closing.before));
                }
                Some(LedgerEvent::TransactionPosted | LedgerEvent::TransactionSettled)
                    if self.closed_before.is_some() =>
                {
                    let posted: TransactionRecord = tx.get_keyed(id)?;
                    let dates = posted.entry_records().map(|entry| entry.at);
                    if dates.chain([posted.effective_at()]).min() < self.closed_before {
                        findings.add(
                            "transaction",
                            posted.id,
                            "it was posted into a closed period",
                        );
                    }
                }
                Some(_) | None => {}
            }
            Ok(())
        });
        checked.map(drop)
    }
}

impl Record for Closing {
    const KIND: &'static str = "closing";
    const IMMUTABLE: bool = true;

    fn id(&self) -> RecordId {
        RecordId::keyed(self.id)
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        if tx.closed_before()? < Some(self.before) {
            findings.add("closing", self.id, "its period is open");
        }
        if self.before > self.at {
            findings.add("closing", self.id, "it closed a period that had not ended");
        }
        Ok(())
    }
}

impl Tx<'_> {
    pub(super) fn closed_before(&mut self) -> Outcome<Option<Time>> {
        let period = self.find::<PeriodRecord>(&period_id())?;
        Ok(period.and_then(|period| period.closing).map(|closing| closing.before))
    }

    /// Refuses a date that a caller has given to something new, if it is in a closed period.
    pub(super) fn check_period_open(&mut self, effective_at: Option<Time>) -> Outcome<()> {
        let Some(effective_at) = effective_at else { return Ok(()) };
        match self.closed_before()? {
            Some(closed_before) if effective_at < closed_before => {
                Err(LedgerError::PeriodClosed { effective_at, closed_before }.into())
            }
            Some(_) | None => Ok(()),
        }
    }
}

request! {
    /// Closes the book up to a time, for good, so that no report of that period changes again. It
    /// first waits for every transaction that has posted and is still open. Closing what is already
    /// closed changes nothing.
    pub struct ClosePeriod {
        /// The start of the open period, such as midnight on the first of a month. It cannot be in
        /// the future.
        before: Time,
    }
}

reply! {
    /// The closing of a period.
    pub struct ClosedPeriod {
        /// Its id.
        pub id: String,
        /// Nothing more is dated before this.
        pub before: Time,
        /// When it was closed.
        pub closed_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl ClosedPeriod {
    fn of(Closing { id, before, at }: Closing, replayed: bool) -> Self {
        Self { id: id.to_string(), before, closed_at: at, replayed }
    }
}

replayable!(ClosedPeriod.id, |tx, id| Ok(Self::of(tx.get_keyed(id)?, true)));

pub(crate) fn close_period(
    tx: &mut Tx,
    input: &ClosePeriod,
    keyed: &KeyedCall,
) -> Outcome<ClosedPeriod> {
    let (before, now) = (input.before, tx.now());
    if before > now {
        return Err(LedgerError::PeriodNotOver { before, now }.into());
    }
    let closing = Closing { id: keyed.id, before, at: now };
    let mut period = tx.find::<PeriodRecord>(&period_id())?.unwrap_or_default();
    if period.close(closing) {
        tx.put(period);
        tx.emit(LedgerEvent::PeriodClosed, closing.id);
    }
    tx.put(closing);
    Ok(ClosedPeriod::of(closing, false))
}

request! {
    /// The start of the open period, if any period has been closed.
    pub struct GetClosedBefore {}
}

pub(crate) fn closed_before(tx: &mut Tx, _: &GetClosedBefore) -> Outcome<Option<Time>> {
    tx.closed_before()
}
