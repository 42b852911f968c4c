//! Checking a whole book: each record against its neighbours, then the records against the log.
//!
//! Every check looks only at a record and the few it points to, so memory does not grow with the
//! book.

use std::fmt::Display;

use super::backing::LogRange;
use super::log::LogRow;
use super::rows::Row;
use super::{Damaged, Outcome, Scan, Stop, StorageError, Tx};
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

#[derive(Default)]
pub(crate) struct Findings(Vec<Finding>);

impl Findings {
    pub(crate) fn add(&mut self, kind: &str, id: impl Display, problem: impl Display) {
        let finding =
            Finding { kind: kind.into(), id: id.to_string(), problem: problem.to_string() };
        self.extend([finding]);
    }

    fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.0.extend(findings.into_iter().take(MAX_FINDINGS - self.0.len()));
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
    Log { after: i64 },
}

struct Auditor {
    stage: AuditStage,
    findings: Findings,
    records: i64,
    /// How many records have their latest version in the log.
    logged: i64,
}

pub(crate) fn audit(_: &Audit) -> Scan<AuditReport> {
    let stage = AuditStage::Records { after: String::new() };
    let mut auditor = Auditor { stage, findings: Findings::default(), records: 0, logged: 0 };
    Box::new(move |tx| auditor.page(tx))
}

impl Auditor {
    fn page(&mut self, tx: &mut Tx) -> Outcome<Option<AuditReport>> {
        let mut found = Findings::default();
        self.stage = match self.stage {
            AuditStage::Records { ref after } => {
                let rows = tx.rows("", after, PAGE)?;
                tx.each(&rows, |tx, (id, row)| {
                    let checked = row.record.on_audit(tx, &mut found);
                    found.catch_as_finding(id, checked)
                })?;
                self.records += rows.len() as i64;
                match rows.last() {
                    Some((id, _)) => AuditStage::Records { after: id.to_string() },
                    None => AuditStage::Log { after: 0 },
                }
            }
            AuditStage::Log { after } => {
                let rows = tx.log(LogRange { after, length: PAGE as i64, events_only: false })?;
                let Some(last) = rows.last() else { return Ok(Some(self.report(tx, after))) };
                let latest = tx.each(rows.iter(), |tx, row| {
                    let compared = compare_with_log(tx, row, &mut found);
                    found.catch_as_finding(format_args!("log {}", row.seq), compared)
                })?;
                self.logged += latest.iter().sum::<i64>();
                AuditStage::Log { after: last.seq }
            }
        };
        self.findings.extend(found.0);
        Ok(None)
    }

    fn report(&mut self, tx: &Tx, last: i64) -> AuditReport {
        if last != tx.memory.seq {
            let problem = format_args!("its log ends at {last}, not at {}", tx.memory.seq);
            self.findings.add("book", tx.origin(), problem);
        }
        if self.logged != self.records {
            let problem =
                format!("{} of its records are not in the log", self.records - self.logged);
            self.findings.add("book", tx.origin(), problem);
        }
        let findings = std::mem::take(&mut self.findings.0);
        AuditReport { ok: findings.is_empty(), records: self.records, findings }
    }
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
        if row.seq > commit.seq {
            return Ok(0);
        }
        // Both are read and written again, since an earlier release may have had fewer fields.
        let (id, logged) = (change.id.clone(), change.decode(tx.memory.registry));
        let same = row.record.downcast::<Damaged>().is_some()
            || (row.fingerprint == logged.fingerprint && row.record.body() == logged.record.body());
        if row.seq < commit.seq || !same {
            findings.add("record", &id, "it differs from its latest version in the log");
        }
        if row.seq < commit.seq {
            return Ok(0);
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
