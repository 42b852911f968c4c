//! Auditing a rule that depends on the order of the commits, which only the log has.

use super::log::{BEFORE_TICKETS, LogQuery};
use super::{Findings, Outcome, RecordId, Tx};

const PAGE: usize = 500;

/// Follows all of the book's events in their order.
pub(crate) trait EventAudit: Clone + Send + 'static {
    /// The id of the record whose rule it checks.
    fn subject(&self) -> RecordId;

    /// Takes the next events, each as its name and the id of what it is about.
    fn add(&mut self, tx: &mut Tx, events: &[(&str, &str)], findings: &mut Findings)
    -> Outcome<()>;

    /// Leaves the work to later pages of the audit.
    fn run(self, findings: &mut Findings) {
        defer_page(self, numbered(0), findings);
    }
}

fn numbered(after: i64) -> LogQuery {
    LogQuery::Numbered { after, length: PAGE as i64, events_only: false }
}

fn defer_page(audit: impl EventAudit, query: LogQuery, findings: &mut Findings) {
    findings.defer(audit.subject(), move |tx, findings| {
        let (mut audit, rows, mut events) = (audit.clone(), tx.log(query)?, Vec::new());
        for row in rows.iter() {
            events.extend(row.logged_events(tx.memory.registry)?);
        }
        let events = Vec::from_iter(events.iter().map(|event| (event.name, &*event.id)));
        audit.add(tx, &events, findings)?;
        let unnumbered = |after| LogQuery::Unnumbered { after, limit: PAGE / 5 };
        let next = match (query, rows.last()) {
            (LogQuery::Numbered { .. }, Some(last)) => numbered(last.seq),
            (LogQuery::Numbered { .. }, None) => unnumbered(BEFORE_TICKETS),
            (_, Some(last)) => unnumbered(last.seq),
            (_, None) => return Ok(()),
        };
        defer_page(audit, next, findings);
        Ok(())
    });
}
