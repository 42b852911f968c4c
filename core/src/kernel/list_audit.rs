//! Auditing a record against lists that may be too long to load at once, such as an account's holds.

use super::cache::{KeyRange, Table};
use super::listing::past;
use super::{Findings, Outcome, RecordId, Tx};

/// The first page is loaded together with those of hundreds of other records, so it is short.
const FIRST_PAGE: usize = 16;
const LATER_PAGE: usize = 1000;

/// Adds up some lists, and compares the result with a record.
pub(crate) trait ListAudit: Clone + Send + 'static {
    /// The id of that record.
    fn subject(&self) -> RecordId;

    /// The table and the prefix of each list.
    fn lists(&self) -> Vec<(Table, String)>;

    /// Takes one row of the list with this index: its key, and the record that it stands for.
    fn add(&mut self, tx: &mut Tx, list: usize, key: &str, id: &RecordId) -> Outcome<()>;

    /// Runs after the last row.
    fn report(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()>;

    /// Reads the first page of each list, and leaves any others to later pages of the audit.
    fn run(self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let ranges = self.lists().into_iter().map(|(table, after)| KeyRange {
            table,
            before: past(&after),
            after,
            limit: FIRST_PAGE,
        });
        read_page(self, &Vec::from_iter(ranges.enumerate()), tx, findings)
    }
}

fn read_page(
    mut audit: impl ListAudit,
    ranges: &[(usize, KeyRange)],
    tx: &mut Tx,
    findings: &mut Findings,
) -> Outcome<()> {
    let rest = tx.each(ranges, |tx, (list, range)| {
        let rows = tx.keys(None, range.clone())?;
        tx.each(&rows, |tx, (key, id)| audit.add(tx, *list, key, id))?;
        let last = rows.into_iter().nth(range.limit - 1);
        Ok(last.map(|(after, _)| (*list, KeyRange { after, limit: LATER_PAGE, ..range.clone() })))
    })?;
    let rest = Vec::from_iter(rest.into_iter().flatten());
    if rest.is_empty() {
        return audit.report(tx, findings);
    }
    let subject = audit.subject();
    findings.defer(subject, move |tx, findings| read_page(audit.clone(), &rest, tx, findings));
    Ok(())
}
