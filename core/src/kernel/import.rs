//! Reading an export of either format, and what must hold before it becomes a book.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::export::{Checksum, ExportHeader, ExportLine, check_format, check_kind};
use super::log::{Commit, LogRow};
use super::memory::Identity;
use super::{
    Audit, AuditReport, BookError, Completed, Damaged, Derivations, Error, Finding, KeyedCall,
    Mode, Operation, OperationCall, Outcome, RecordId, Registry, Scan, Tx, audit,
};
use crate::wire::{BookName, Field, Fields};

/// How many findings the refusal of an import names.
const FINDINGS_NAMED: usize = 5;

/// Checks an export as its lines go by.
pub(crate) struct ExportReader {
    registry: &'static Registry,
    /// Whether the checksums, the links between versions and the audit must hold.
    pub verify: bool,
    header: Option<ExportHeader>,
    checksum: Checksum,
    line: u64,
    seq: i64,
    /// Whether the export's last line has been read.
    ended: bool,
    pub kinds: BTreeSet<&'static str>,
    /// Has been given every record so far.
    pub derivations: Derivations,
    /// The id of the last commit.
    pub last_commit: i64,
}

/// A commit, and the number of the line that it was on.
pub(crate) struct ImportedCommit {
    pub commit: Commit,
    line: u64,
}

fn invalid_line(line: u64, problem: impl ToString) -> Error {
    BookError::InvalidExport { line, problem: problem.to_string() }.into()
}

impl ExportReader {
    pub(crate) fn new(registry: &'static Registry, verify: bool) -> Self {
        let (header, checksum, line, seq, ended, kinds) = Default::default();
        let (derivations, last_commit) = (Derivations::new(registry), 0);
        Self {
            registry,
            verify,
            header,
            checksum,
            line,
            seq,
            ended,
            kinds,
            derivations,
            last_commit,
        }
    }

    fn invalid(&self, problem: impl ToString) -> Error {
        invalid_line(self.line, problem)
    }

    /// `None` until the header has been read. A book of format 1 is migrated as it is imported, so
    /// its counters start at its last position.
    pub(crate) fn identity(&self) -> Option<Identity> {
        let ExportHeader { origin, base, seq, .. } = self.header.as_ref()?;
        Some(Identity { origin: origin.clone(), base: base.unwrap_or(*seq) })
    }

    /// The line's commit. The header and empty lines have none.
    pub(crate) fn read(&mut self, text: &str) -> Result<Option<ImportedCommit>, Error> {
        self.line += 1;
        // Editors on Windows put a byte order mark in front of a file.
        let text = text.trim_start_matches('\u{feff}').trim();
        match &self.header {
            _ if text.is_empty() => Ok(None),
            None => self.read_header(text).map(|()| None),
            Some(_) if self.ended => Err(self.invalid("it comes after the export's last line")),
            Some(header) => {
                let format_1_end = (header.holdbook == 1).then_some(header.seq);
                let commit = self.read_commit(text, &header.origin.clone(), format_1_end)?;
                Ok(Some(ImportedCommit { commit, line: self.line }))
            }
        }
    }

    fn read_header(&mut self, text: &str) -> Result<(), Error> {
        /// What the header of every format has.
        #[derive(Deserialize)]
        struct AnyHeader {
            holdbook: i64,
            origin: BookName,
        }
        let any = serde_json::from_str::<AnyHeader>(text).ok();
        let any = any.filter(|header| header.origin.check().is_ok());
        let any = any.ok_or_else(|| self.invalid("it is not the header of a Holdbook export"))?;
        let format_1 = any.holdbook == 1;
        if !format_1 {
            check_format(&any.origin, any.holdbook)?;
        }
        let header: ExportHeader =
            serde_json::from_str(text).map_err(|error| self.invalid(error))?;
        let ExportHeader { base, seq, last, .. } = header;
        self.check_members(format_1, base.is_some(), last || header.checksum.is_some(), text)?;
        if seq.check().is_err() || !(0..=seq).contains(&base.unwrap_or(0)) {
            return Err(self.invalid("its positions are out of range"));
        }
        self.ended = if format_1 { seq == 0 } else { last };
        self.header = Some(header);
        Ok(())
    }

    /// Checks a line's checksum, and that it has the members which format 2 added, or none of them.
    fn check_members(
        &mut self,
        format_1: bool,
        has_required: bool,
        has_optional: bool,
        text: &str,
    ) -> Result<(), Error> {
        if !format_1 && self.verify && !self.checksum.verify_line(text) {
            return Err(self.invalid("its checksum is wrong, so it has changed since the export"));
        }
        if if format_1 { has_required || has_optional } else { !has_required } {
            return Err(self.invalid("it does not have the format that the header names"));
        }
        Ok(())
    }

    fn read_commit(
        &mut self,
        text: &str,
        origin: &str,
        format_1_end: Option<i64>,
    ) -> Result<Commit, Error> {
        let ExportLine { after, seq, id, at, records, events, last, checksum } =
            serde_json::from_str(text).map_err(|error| self.invalid(error))?;
        if after != self.seq {
            let problem = "it does not follow the line before: one is missing, repeated or moved";
            return Err(self.invalid(problem));
        }
        self.check_members(format_1_end.is_some(), id.is_some(), last || checksum.is_some(), text)?;
        at.check().map_err(|_| self.invalid("its time is past the year 9999"))?;
        let (id, size) = (id.unwrap_or(seq), seq.saturating_sub(after));
        if !(1..=i32::MAX.into()).contains(&size) || seq.check().is_err() {
            return Err(self.invalid("its position is out of range"));
        }
        if id <= 0 || id.check().is_err() {
            return Err(self.invalid("its commit's id is out of range"));
        }

        let (records, events) = (records.get().into(), events.get().into());
        let row = LogRow { id, seq, size, at, records, events };
        for change in row.changes().map_err(|error| self.invalid(error))? {
            self.kinds.insert(check_kind(self.registry, origin, &change.kind)?);
        }
        let commit = row.decode(self.registry).map_err(|error| self.invalid(error))?;
        let mut records = commit.rows.iter().map(|row| &row.record);
        if let Some(Damaged { id, problem }) = records.find_map(|record| record.downcast()) {
            return Err(self.invalid(format_args!("record {:?}: {problem}", id.as_str())));
        }
        let positions = commit.events.iter().map(|event| event.position);
        if ![after].into_iter().chain(positions).chain([seq + 1]).is_sorted_by(|a, b| a < b) {
            return Err(self.invalid("the positions of its events do not fit its own"));
        }
        (self.seq, self.ended) = (seq, format_1_end.map_or(last, |end| seq == end));
        commit.rows.iter().for_each(|row| self.derivations.add(&*row.record));
        self.last_commit = id;
        Ok(commit)
    }

    /// Checks a commit against those before it. `is_taken` says whether one of them has its id, and
    /// `version` gives the commit that last wrote a record.
    pub(crate) fn check_links(
        &self,
        ImportedCommit { commit, line }: &ImportedCommit,
        is_taken: bool,
        version: impl Fn(&RecordId) -> Option<i64>,
    ) -> Result<(), Error> {
        if is_taken {
            return Err(invalid_line(*line, "an earlier commit has the same id"));
        }
        let mut written = BTreeSet::new();
        for row in commit.rows.iter().filter(|_| self.verify) {
            let id = row.record.record_id();
            if version(&id) != row.is_stored().then_some(row.version) || !written.insert(id.clone())
            {
                let problem = "it does not follow the record's version before";
                return Err(invalid_line(
                    *line,
                    format_args!("record {:?}: {problem}", id.as_str()),
                ));
            }
        }
        Ok(())
    }

    /// The book's identity, if the export was whole.
    pub(crate) fn finish(&self) -> Result<Identity, Error> {
        let identity = self.identity().ok_or_else(|| self.invalid("the export is empty"))?;
        if !self.ended {
            let seq = self.seq;
            return Err(self.invalid(format_args!("the export ends at position {seq}, cut short")));
        }
        Ok(identity)
    }

    /// Refuses the export if the audit of its book has found anything.
    pub(crate) fn check_audit(&self, report: &AuditReport) -> Result<(), Error> {
        if report.ok {
            return Ok(());
        }
        let named = report.findings.iter().take(FINDINGS_NAMED);
        let named = named.map(|Finding { kind, id, problem }| format!("{kind} {id:?}: {problem}"));
        let named = Vec::from_iter(named).join("; ");
        let more = if report.findings.len() > FINDINGS_NAMED { "; and more" } else { "" };
        Err(self.invalid(format_args!("the book that ends here fails its audit: {named}{more}")))
    }
}

/// The audit of a book that is being imported, as a call for an engine to run.
pub(crate) fn audit_call() -> OperationCall<AuditReport> {
    OperationCall { key: None, operation: Arc::new(ImportAudit(Audit::new())) }
}

#[derive(Debug)]
struct ImportAudit(Audit);

impl Operation<AuditReport> for ImportAudit {
    fn name(&self) -> &'static str {
        "audit"
    }

    fn mode(&self) -> Mode {
        Mode::Scan
    }

    fn fields(&self) -> Result<&dyn Fields, Error> {
        Ok(&self.0)
    }

    fn run(&self, tx: &mut Tx, _: Option<&KeyedCall>) -> Outcome<Completed<AuditReport>> {
        Ok(Completed { reply: tx.scan_whole(audit(&self.0))?, subject: String::new() })
    }

    fn replay(&self, tx: &mut Tx, _: &str) -> Outcome<AuditReport> {
        tx.scan_whole(audit(&self.0))
    }

    fn scan(&self) -> Option<Scan<AuditReport>> {
        Some(audit(&self.0))
    }
}
