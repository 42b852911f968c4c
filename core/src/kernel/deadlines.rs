//! Expiring what is due. Every call does it first, so there is no sweeper.

use super::memory::Memory;
use super::{Outcome, Stop, Tx};
use crate::value::Time;
use crate::wire::request;

/// Expires records in deadline order. Each sees its own deadline as the time, so the result does not
/// depend on when this runs, unless it reads [`Tx::called_at`]. It stops when the commit is full.
pub(crate) fn expire_due(memory: &mut Memory, max_changes: usize) -> Outcome<()> {
    let (mut skipped, mut unloaded) = (None, 0);
    while let Some(due) = memory.rows.deadline_after(skipped.as_ref()).cloned()
        && due.0 <= memory.now
        && memory.changes() < max_changes
        && unloaded < max_changes
    {
        let start = memory.savepoint();
        let record = memory.rows.get(&due.1).map(|row| row.record.clone());
        let mut tx = Tx::at(due.0, memory);
        match record.map(|record| tx.with_savepoint(|tx| record.on_deadline(tx))) {
            Some(Ok(())) if memory.savepoint() != start => memory.end_step(start),
            // The later ones still run, so that one load serves them all.
            Some(Err(Stop::NeedsLoad)) => (skipped, unloaded) = (Some(due), unloaded + 1),
            // Only a damaged record can refuse. It must not stop the rest of the book.
            _ => skipped = Some(due),
        }
    }
    if unloaded == 0 { Ok(()) } else { Err(Stop::NeedsLoad) }
}

request! {
    /// The next deadline, if there is one. A host with timers can call `advance` then, so that
    /// events are emitted promptly. Correctness does not depend on it.
    pub struct NextDeadline {}
}

pub(crate) fn next_deadline(tx: &mut Tx, _: &NextDeadline) -> Outcome<Option<Time>> {
    let (mut next, now) = (tx.memory.rows.deadline_after(None), tx.now);
    // A past deadline that is still indexed belongs to a damaged record. It is skipped, or the
    // host's timer would spin.
    while let Some(due) = next.filter(|(deadline, _)| *deadline <= now) {
        next = tx.memory.rows.deadline_after(Some(due));
    }
    Ok(next.map(|(deadline, _)| *deadline))
}

request! {
    /// Settles what is due, as every call does, and gives the book's time.
    pub struct Advance {}
}

pub(crate) fn advance(tx: &mut Tx, _: &Advance) -> Outcome<Time> {
    Ok(tx.now)
}
