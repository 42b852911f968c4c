//! Checking a whole book: each record against its neighbours, then the listings and the log
//! against the records.
//!
//! Every check looks only at a record and the few it points to, or at one page of a list, so memory
//! does not grow with the book.

use std::fmt::Display;

use super::cache::{KeyRange, Table};
use super::deadlines::places;
use super::listing::{KINDS_END, past};
use super::log::{BEFORE_TICKETS, LogQuery, LogRow};
use super::rows::Row;
use super::timeline::{bounds, key_of};
use super::{Damaged, Outcome, RecordId, Scan, Stop, StorageError, Tx};
use crate::wire::{reply, request};

const PAGE: usize = 500;
const MAX_FINDINGS: usize = 1000;

request! {
    /// Recomputes every invariant from the stored records, and names what is off. It reads one
    /// snapshot, so writers can go on meanwhile.
    pub struct Audit {}
}

reply! {
    /// What an audit found.
    pub struct AuditReport {
        /// Whether everything holds.
        pub ok: bool,
        /// How many records were checked.
        pub records: i64,
        /// What is off: the first 1,000 findings.
        pub findings: Vec<Finding>,
    }
}

reply! {
    /// One thing that is off.
    pub struct Finding {
        /// What it is about, such as `account`, `transaction` or `record`.
        pub kind: String,
        /// The id of that.
        pub id: String,
        /// What is wrong with it.
        pub problem: String,
    }
}

type DeferredCheck = Box<dyn Fn(&mut Tx, &mut Findings) -> Outcome<()> + Send>;

#[derive(Default)]
pub(crate) struct Findings {
    found: Vec<Finding>,
    /// The checks that have yet to run, each with the id of its record.
    deferred: Vec<(RecordId, DeferredCheck)>,
}

impl Findings {
    pub(crate) fn add(&mut self, kind: &str, id: impl Display, problem: impl Display) {
        let finding =
            Finding { kind: kind.into(), id: id.to_string(), problem: problem.to_string() };
        self.extend([finding]);
    }

    fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.found.extend(findings.into_iter().take(MAX_FINDINGS - self.found.len()));
    }

    /// Has `check` run as a page of its own, after which memory may forget what it loaded.
    pub(super) fn defer(
        &mut self,
        id: RecordId,
        check: impl Fn(&mut Tx, &mut Self) -> Outcome<()> + Send + 'static,
    ) {
        self.deferred.push((id, Box::new(check)));
    }

    fn append(&mut self, other: Self) {
        self.extend(other.found);
        self.deferred.extend(other.deferred);
    }

    /// Makes a finding of a check that met a damaged record.
    fn catch_as_finding<T: Default>(
        &mut self,
        id: impl Display,
        outcome: Outcome<T>,
    ) -> Outcome<T> {
        match outcome {
            Err(Stop::Refused(error)) => {
                self.add("record", id, error);
                Ok(T::default())
            }
            outcome => outcome,
        }
    }
}

enum AuditStage {
    Records { after: String },
    Listings { after: String },
    Timeline { after: String },
    Log { after: i64 },
    UnnumberedLog { after: i64 },
}

struct Auditor {
    stage: AuditStage,
    findings: Findings,
    records: i64,
    /// How many records have their latest version in the log, or are derived.
    logged: i64,
    /// The places that records should be listed at, less those found.
    unlisted: i64,
    /// The same for the timeline.
    untimed: i64,
}

pub(crate) fn audit(_: &Audit) -> Scan<AuditReport> {
    let stage = AuditStage::Records { after: String::new() };
    let findings = Findings::default();
    let mut auditor = Auditor { stage, findings, records: 0, logged: 0, unlisted: 0, untimed: 0 };
    Box::new(move |tx| auditor.page(tx))
}

impl Auditor {
    fn page(&mut self, tx: &mut Tx) -> Outcome<Option<AuditReport>> {
        let mut found = Findings::default();
        if let Some((id, check)) = self.findings.deferred.last() {
            let checked = check(tx, &mut found);
            found.catch_as_finding(id, checked)?;
            self.findings.deferred.pop();
            self.findings.append(found);
            return Ok(None);
        }
        self.stage = match self.stage {
            AuditStage::Records { ref after } => {
                let ids = page_of(tx, Table::Records, after)?;
                let records = tx.each(&ids, |tx, (_, id)| {
                    let Some(row) = tx.row(id)? else { return Ok(None) };
                    let checked = row.record.on_audit(tx, &mut found);
                    found.catch_as_finding(id, checked)?;
                    Ok(Some((id, row.record)))
                })?;
                self.records += ids.len() as i64;
                for (id, record) in records.into_iter().flatten() {
                    self.unlisted += places(id, &*record).len() as i64;
                    self.untimed += i64::from(record.timeline_at().is_some());
                    self.logged += i64::from(record.is_derived());
                }
                match ids.last() {
                    Some((id, _)) => AuditStage::Records { after: id.clone() },
                    None => AuditStage::Listings { after: KINDS_END.into() },
                }
            }
            AuditStage::Listings { ref after } => {
                let listings = page_of(tx, Table::Listings, after)?;
                let sound = tx.each(&listings, |tx, (place, id)| {
                    let record = tx.row(id)?.map(|row| row.record);
                    let sound = record.as_ref().is_some_and(|r| places(id, &**r).contains(place));
                    if !sound && record.is_none_or(|record| record.downcast::<Damaged>().is_none())
                    {
                        found.add("record", id, "it is listed where it does not belong");
                    }
                    Ok(i64::from(sound))
                })?;
                self.unlisted -= sound.iter().sum::<i64>();
                match listings.last() {
                    Some((place, _)) => AuditStage::Listings { after: place.clone() },
                    None => AuditStage::Timeline { after: bounds(None, None).0 },
                }
            }
            AuditStage::Timeline { ref after } => {
                let (after, (_, before)) = (after.clone(), bounds(None, None));
                let mut timed =
                    tx.keys(None, KeyRange { table: Table::Timeline, after, before, limit: PAGE })?;
                let sound = tx.each(&timed, |tx, (key, id)| {
                    let own = tx.row(id)?.and_then(|row| key_of(id, &*row.record));
                    Ok(i64::from(own.as_ref() == Some(key)))
                })?;
                self.untimed -= sound.iter().sum::<i64>();
                match timed.pop() {
                    Some((after, _)) => AuditStage::Timeline { after },
                    None => AuditStage::Log { after: 0 },
                }
            }
            AuditStage::Log { after } => {
                let query = LogQuery::Numbered { after, length: PAGE as i64, events_only: false };
                match self.compare_commits(tx, query, &mut found)? {
                    Some(after) => AuditStage::Log { after },
                    None => AuditStage::UnnumberedLog { after: BEFORE_TICKETS },
                }
            }
            AuditStage::UnnumberedLog { after } => {
                let query = LogQuery::Unnumbered { after, limit: PAGE / 5 };
                match self.compare_commits(tx, query, &mut found)? {
                    Some(after) => AuditStage::UnnumberedLog { after },
                    None => return Ok(Some(self.report(tx))),
                }
            }
        };
        self.findings.append(found);
        Ok(None)
    }

    /// Checks a page of the log, and gives the `seq` of its last commit.
    fn compare_commits(
        &mut self,
        tx: &mut Tx,
        query: LogQuery,
        found: &mut Findings,
    ) -> Outcome<Option<i64>> {
        let rows = tx.log(query)?;
        let latest = tx.each(rows.iter(), |tx, row| {
            let compared = compare_with_log(tx, row, found);
            found.catch_as_finding(row.name(), compared)
        })?;
        self.logged += latest.iter().sum::<i64>();
        Ok(rows.last().map(|row| row.seq))
    }

    fn report(&mut self, tx: &Tx) -> AuditReport {
        if self.unlisted != 0 {
            let problem = format!("{} listings of its open work are missing", self.unlisted);
            self.findings.add("book", tx.origin(), problem);
        }
        if self.untimed != 0 {
            let problem = format!("{} of its records are not indexed by their time", self.untimed);
            self.findings.add("book", tx.origin(), problem);
        }
        if self.logged != self.records {
            let problem =
                format!("{} of its records are not in the log", self.records - self.logged);
            self.findings.add("book", tx.origin(), problem);
        }
        let findings = std::mem::take(&mut self.findings.found);
        AuditReport { ok: findings.is_empty(), records: self.records, findings }
    }
}

fn page_of(tx: &mut Tx, table: Table, after: &str) -> Outcome<Vec<(String, RecordId)>> {
    tx.keys(None, KeyRange { table, after: after.into(), before: past(""), limit: PAGE })
}

/// Checks the records that a commit wrote, and those that they imply. Returns how many records have
/// their latest version in this commit.
fn compare_with_log(tx: &mut Tx, commit: &LogRow, findings: &mut Findings) -> Outcome<i64> {
    commit.logged_events(tx.memory.registry)?;
    let changes: Result<_, StorageError> = commit.changes();
    let latest = tx.each(changes?, |tx, change| {
        let Some(row) = tx.row(&change.id)? else {
            findings.add("record", &change.id, "it is in the log, but missing");
            return Ok(0);
        };
        if row.version != commit.id {
            if row.version == change.previous {
                findings.add("record", &change.id, "it differs from its latest version in the log");
            }
            return Ok(0);
        }
        // Both are read and written again, since an earlier release may have had fewer fields.
        let (id, logged) = (change.id.clone(), change.decode(tx.memory.registry));
        let same = row.record.downcast::<Damaged>().is_some()
            || (row.fingerprint == logged.fingerprint && row.record.body() == logged.record.body());
        if !same {
            findings.add("record", &id, "it differs from its latest version in the log");
        }
        let implied = tx.each(logged.implied(), |tx, Row { record, .. }| {
            let id = record.record_id();
            let stored = tx.row(&id)?.map(|row| row.record.body());
            if stored != Some(record.body()) {
                findings.add("record", &id, "it is not as the log implies");
            }
            Ok(i64::from(stored.is_some()))
        })?;
        Ok(1 + implied.iter().sum::<i64>())
    });
    Ok(latest?.iter().sum())
}
