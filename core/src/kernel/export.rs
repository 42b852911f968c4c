//! A whole book as lines of JSON: a header, then the log, from which every record follows.
//!
//! Each line ends in a checksum of its own text and of the checksum before it. The last line says
//! that it is the last, so no part of a file passes for the whole.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::log::{LogQuery, LogRow};
use super::memory::Identity;
use super::page::MAX_PAGE_BYTES;
use super::{FORMAT, Outcome, Registry, StorageError, Tx};
use crate::value::Time;
use crate::wire::{BookName, Cursor, Digest, Invalid, invalid, reply, request, to_json};

const POSITIONS_PER_PAGE: i64 = 1000;

/// Format 1 has only `holdbook`, `origin` and `seq`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportHeader {
    /// The format.
    pub holdbook: i64,
    pub origin: BookName,
    pub base: Option<i64>,
    /// The book's position when the export began. A read-only handle's export may end later.
    pub seq: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub last: bool,
    #[serde(skip_serializing)]
    pub checksum: Option<String>,
}

/// Format 1 has no `id`, `last` or `checksum`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportLine<'a> {
    /// The position of the commit before.
    pub after: i64,
    pub seq: i64,
    pub id: Option<i64>,
    pub at: Time,
    #[serde(borrow)]
    pub records: &'a RawValue,
    #[serde(borrow)]
    pub events: &'a RawValue,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub last: bool,
    #[serde(skip_serializing)]
    pub checksum: Option<String>,
}

/// The checksum of the lines so far. It finds accidents, and is no signature.
#[derive(Clone, Copy, Default)]
pub(super) struct Checksum(u64);

impl Checksum {
    const MEMBER: &str = ",\"checksum\":";

    /// Takes in the text of a line up to its checksum, and gives the rest of that line.
    fn add(&mut self, text: &str) -> String {
        let mut digest = Digest::default();
        digest.bytes(&self.0.to_be_bytes());
        digest.bytes(text.as_bytes());
        self.0 = digest.finish()[..8].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
        format!("{}\"{:016x}\"}}", Self::MEMBER, self.0)
    }

    fn write_line(&mut self, object: &impl Serialize, text: &mut String) {
        let json = to_json(object);
        let members = json.strip_suffix('}').unwrap_or(&json);
        text.extend([members, &self.add(members), "\n"]);
    }

    /// Takes in the next line, and says whether it is as it was written.
    pub(super) fn verify_line(&mut self, line: &str) -> bool {
        let parts = line.rfind(Self::MEMBER).map(|at| line.split_at(at));
        parts.is_some_and(|(members, end)| self.add(members) == end)
    }
}

request! {
    /// A piece of the book's export. The pieces, joined, are the book at one moment: its records,
    /// keys, events and history. That moment is the first call. On a read-only handle it can be a
    /// later one.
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

/// How far an export has come.
struct ExportCursor {
    /// The position and the id of the last commit written.
    after: i64,
    commit: i64,
    /// The position to end at. It is only an estimate while there is a `ticket`.
    end: i64,
    /// The ticket of the last commit that had no position when a read-only handle began, until all
    /// of those have one. Others may be numbered among them, so the end cannot be fixed before.
    ticket: Option<i64>,
    checksum: Checksum,
}

impl fmt::Display for ExportCursor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { after, commit, end, ticket, checksum } = self;
        write!(f, "{after}.{commit}.{end}.{}.{}", ticket.unwrap_or(0), checksum.0.cast_signed())
    }
}

impl ExportCursor {
    fn parse(text: &str) -> Option<Self> {
        let numbers: Option<Vec<i64>> = text.split('.').map(|part| part.parse().ok()).collect();
        let [after, commit, end, ticket, checksum] = numbers?.try_into().ok()?;
        let (ticket, checksum) =
            ((ticket != 0).then_some(ticket), Checksum(checksum.cast_unsigned()));
        (after >= 0 && end > 0).then_some(Self { after, commit, end, ticket, checksum })
    }

    /// Writes the header.
    fn begin(tx: &mut Tx, text: &mut String) -> Outcome<Self> {
        let (head, unnumbered) = (tx.head(), tx.unnumbered());
        let (head, unnumbered) = (head?, unnumbered?);
        let ticket = head.unnumbered.filter(|_| tx.memory.read_only).map(|(_, last)| last);
        let seq = unnumbered.last().filter(|_| ticket.is_some()).map_or(head.seq, |row| row.seq);
        let Identity { origin, base } = tx.memory.identity.clone();
        let (base, last) = (Some(base), seq == 0 && ticket.is_none());
        let header = ExportHeader { holdbook: FORMAT, origin, base, seq, last, checksum: None };
        let mut checksum = Checksum::default();
        checksum.write_line(&header, text);
        Ok(Self { after: 0, commit: 0, end: seq.max(ticket.is_some().into()), ticket, checksum })
    }

    fn is_done(&self) -> bool {
        self.ticket.is_none() && self.after == self.end
    }

    fn write_commit(&mut self, tx: &Tx, row: &LogRow, text: &mut String) -> Outcome<()> {
        let records = to_json(&row.changes()?);
        let events = to_json(&row.logged_events(tx.memory.registry)?);
        let [records, events] = [&records, &events]
            .map(|json| serde_json::from_str(json).map_err(|error| row.damaged(error)));
        let after = std::mem::replace(&mut self.after, row.seq);
        self.commit = row.id;
        let line = ExportLine {
            after,
            seq: row.seq,
            id: Some(row.id),
            at: row.at,
            records: records?,
            events: events?,
            last: self.is_done(),
            checksum: None,
        };
        self.checksum.write_line(&line, text);
        Ok(())
    }

    /// Writes a page of the commits that have positions, up to the position `through`.
    fn write_numbered(&mut self, tx: &mut Tx, through: i64, text: &mut String) -> Outcome<()> {
        // It begins with the last commit written, which a restore may have taken away.
        let (after, length) = ((self.after - 1).max(0), POSITIONS_PER_PAGE);
        let rows = tx.log(LogQuery::Numbered { after, length, events_only: false })?;
        let mut rows = rows.iter();
        if self.after > 0 {
            let written = |row: &&LogRow| (row.seq, row.id) == (self.after, self.commit);
            rows.next().filter(written).ok_or_else(foreign_cursor)?;
        }
        while self.after < through
            && text.len() < MAX_PAGE_BYTES
            && let Some(row) = rows.next()
        {
            if row.seq > through {
                return Err(foreign_cursor().into());
            }
            self.write_commit(tx, row, text)?;
        }
        Ok(())
    }

    /// Ends the export with the commits that have no position, if they follow on what is written.
    /// They are from one snapshot only if they are read at once, so one page takes them all.
    fn write_unnumbered(&mut self, tx: &mut Tx, text: &mut String) -> Outcome<()> {
        let rows = tx.unnumbered()?;
        if let (Some(first), Some(last)) = (rows.first(), rows.last())
            && first.seq - first.size == self.after
        {
            (self.end, self.ticket) = (last.seq, None);
            rows.iter().try_for_each(|row| self.write_commit(tx, row, text))?;
        }
        Ok(())
    }
}

fn foreign_cursor() -> Invalid {
    invalid("after", "must be the `next` of an export of this book, and not from before a restore")
}

pub(crate) fn export_page(tx: &mut Tx, input: &GetExportPage) -> Outcome<ExportPage> {
    let mut text = String::new();
    let mut cursor = match &input.after {
        Some(after) => ExportCursor::parse(after)
            .filter(|cursor| match cursor.ticket {
                Some(_) => tx.memory.read_only,
                None => cursor.after < cursor.end,
            })
            .ok_or_else(foreign_cursor)?,
        None => tx.with_positions(|tx| ExportCursor::begin(tx, &mut text))?,
    };
    let head = tx.head()?;
    if cursor.ticket.is_some_and(|ticket| head.unnumbered.is_none_or(|(first, _)| first > ticket)) {
        (cursor.end, cursor.ticket) = (head.seq, None);
        if cursor.after >= cursor.end {
            return Err(foreign_cursor().into());
        }
    }
    match cursor.ticket {
        None if cursor.end > head.seq => return Err(foreign_cursor().into()),
        None => cursor.write_numbered(tx, cursor.end, &mut text)?,
        Some(_) => {
            cursor.write_numbered(tx, head.seq, &mut text)?;
            if cursor.after == head.seq {
                cursor.write_unnumbered(tx, &mut text)?;
            }
        }
    }
    Ok(if cursor.is_done() {
        ExportPage { text, percent: 100, next: None }
    } else {
        let percent = (100 * cursor.after / cursor.end).min(99);
        ExportPage { text, percent, next: Some(cursor.to_string().into()) }
    })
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
