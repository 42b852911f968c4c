//! A whole book as lines of JSON: a header, then the log, from which every record follows.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::log::{Commit, LogQuery, LogRow};
use super::memory::Identity;
use super::{BookError, Damaged, Error, FORMAT, Outcome, Registry, StorageError, Tx};
use crate::value::Time;
use crate::wire::{BookName, Cursor, Field, invalid, reply, request, to_json};

#[derive(Serialize, Deserialize)]
struct ExportHeader {
    /// The format.
    holdbook: i64,
    origin: BookName,
    base: i64,
    /// The last commit, which shows whether the file is whole.
    seq: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportLine<'a> {
    /// The commit before, which shows whether a line is missing.
    after: i64,
    seq: i64,
    id: i64,
    at: Time,
    #[serde(borrow)]
    records: &'a RawValue,
    #[serde(borrow)]
    events: &'a RawValue,
}

request! {
    /// A piece of the book's export. The pieces, joined, are the book as of the first call: its
    /// records, keys, events and history.
    pub struct GetExportPage {} optional {
        /// The `next` of the piece before.
        after: Cursor,
    }
}

reply! {
    /// A piece of an export.
    pub struct ExportPage {
        /// Whole lines of JSON, each ending in a line feed.
        pub text: String,
        /// How much of the export is done with this piece, in percent.
        pub percent: i64,
        /// Pass it as `after` to get the next piece. There is none on the last.
        pub next: Option<Cursor>,
    }
}

pub(crate) fn export_page(tx: &mut Tx, input: &GetExportPage) -> Outcome<ExportPage> {
    tx.with_positions(|tx| numbered_page(tx, input))
}

fn numbered_page(tx: &mut Tx, input: &GetExportPage) -> Outcome<ExportPage> {
    let (mut text, seq) = (String::new(), tx.head()?.seq);
    let foreign = || invalid("after", "must be the `next` of an export of this book");
    let (mut after, last) = match &input.after {
        Some(cursor) => cursor
            .split_once('-')
            .and_then(|(after, last)| Some((after.parse().ok()?, last.parse().ok()?)))
            .filter(|(after, last)| after < last && *last <= seq)
            .ok_or_else(foreign)?,
        None => {
            let Identity { origin, base } = tx.memory.identity.clone();
            let header = ExportHeader { holdbook: FORMAT, origin, base, seq };
            text = to_json(&header) + "\n";
            (0, header.seq)
        }
    };
    let rows = tx.log(LogQuery::Numbered { after, length: 1000, events_only: false })?;
    if input.after.is_some() {
        let missing = || StorageError::damaged(format_args!("log {last}"), "it is missing");
        if rows.first().ok_or_else(missing)?.seq > last {
            return Err(foreign().into());
        }
    }
    for row in rows.iter().take_while(|row| row.seq <= last) {
        let named = to_json(&row.changes()?);
        let events = to_json(&row.logged_events(tx.memory.registry)?);
        let [records, events] = [&named, &events]
            .map(|json| serde_json::from_str(json).map_err(|error| row.damaged(error)));
        let line = ExportLine {
            after,
            seq: row.seq,
            id: row.id,
            at: row.at,
            records: records?,
            events: events?,
        };
        text.extend([&to_json(&line), "\n"]);
        after = row.seq;
    }
    let next = (after < last).then(|| format!("{after}-{last}").into());
    Ok(ExportPage { text, percent: (100 * after).checked_div(last).unwrap_or(100), next })
}

/// Checks an export as its lines go by.
pub(crate) struct ExportReader {
    registry: &'static Registry,
    header: Option<ExportHeader>,
    line: u64,
    pub seq: i64,
    pub at: Time,
    pub kinds: BTreeSet<&'static str>,
}

impl ExportReader {
    pub(crate) fn new(registry: &'static Registry) -> Self {
        let (at, kinds) = Default::default();
        Self { registry, header: None, line: 0, seq: 0, at, kinds }
    }

    fn invalid(&self, problem: impl ToString) -> Error {
        BookError::InvalidExport { line: self.line, problem: problem.to_string() }.into()
    }

    pub(crate) fn origin(&self) -> Option<&BookName> {
        self.header.as_ref().map(|header| &header.origin)
    }

    /// The line's commit. The header and empty lines have none.
    pub(crate) fn read(&mut self, text: &str) -> Result<Option<Commit>, Error> {
        self.line += 1;
        // Editors on Windows put a byte order mark in front of a file.
        let text = text.trim_start_matches('\u{feff}').trim();
        match self.origin().cloned() {
            _ if text.is_empty() => Ok(None),
            None => self.read_header(text).map(|()| None),
            Some(origin) => self.read_commit(text, &origin).map(Some),
        }
    }

    fn read_header(&mut self, text: &str) -> Result<(), Error> {
        let header = serde_json::from_str::<ExportHeader>(text).ok();
        let header = header.filter(|header| header.origin.check().is_ok());
        let header =
            header.ok_or_else(|| self.invalid("it is not the header of a Holdbook export"))?;
        check_format(&header.origin, header.holdbook)?;
        self.header = Some(header);
        Ok(())
    }

    fn read_commit(&mut self, text: &str, origin: &str) -> Result<Commit, Error> {
        let ExportLine { after, seq, id, at, records, events } =
            serde_json::from_str(text).map_err(|error| self.invalid(error))?;
        at.check().map_err(|_| self.invalid("its time is past the year 9999"))?;
        if after != self.seq || seq <= after || seq.check().is_err() {
            return Err(
                self.invalid("it does not follow the line before: one is missing or repeated")
            );
        }
        let row = LogRow {
            id,
            seq,
            size: seq - after,
            at,
            records: records.get().into(),
            events: events.get().into(),
        };
        for change in row.changes().map_err(|error| self.invalid(error))? {
            self.kinds.insert(check_kind(self.registry, origin, &change.kind)?);
        }
        let commit = row.decode(self.registry).map_err(|error| self.invalid(error))?;
        let mut records = commit.rows.iter().map(|row| &row.record);
        if let Some(Damaged { id, problem }) = records.find_map(|record| record.downcast()) {
            return Err(self.invalid(format_args!("record {:?}: {problem}", id.as_str())));
        }
        (self.seq, self.at) = (seq, at);
        Ok(commit)
    }

    /// The book's identity, if the export was whole.
    pub(crate) fn finish(&self) -> Result<Identity, Error> {
        match &self.header {
            None => Err(self.invalid("the export is empty")),
            Some(header) if header.seq != self.seq => Err(self.invalid(format_args!(
                "the export ends at position {}, but its header says {}",
                self.seq, header.seq
            ))),
            Some(header) => Ok(Identity { origin: header.origin.clone(), base: header.base }),
        }
    }
}

pub(crate) fn check_format(book: &str, format: i64) -> Result<(), StorageError> {
    if format == FORMAT {
        return Ok(());
    }
    let problem = format!("it has format {format}, and this build reads format {FORMAT}");
    Err(StorageError::BookUnsupported { book: book.into(), problem })
}

pub(crate) fn check_kind(
    registry: &Registry,
    book: &str,
    kind: &str,
) -> Result<&'static str, StorageError> {
    registry.kind(kind).map(|kind| kind.name).ok_or_else(|| StorageError::BookUnsupported {
        book: book.into(),
        problem: format!("it has records of the kind {kind:.64}, which this build lacks"),
    })
}
