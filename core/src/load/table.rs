//! Splits CSV into rows as its text arrives, so that a file of any length takes the same memory.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

/// A row's limits. Past them, a quote has almost certainly been left open.
const MAX_ROW_BYTES: usize = 64 << 10;
const MAX_CELLS: usize = 1000;

/// The cells of one row, without the white space around them.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// The line on which it starts, counting from 1.
    pub line: u64,
    text: &'a str,
    ends: &'a [usize],
}

impl<'a> Row<'a> {
    /// A cell that the row does not have is empty.
    pub(super) fn cell(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before));
        let cell = start.zip(self.ends.get(index)).and_then(|(&a, &b)| self.text.get(a..b));
        let is_space =
            |letter: char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}');
        let cell = cell.unwrap_or_default().trim_matches(is_space);
        // That is how an export keeps a spreadsheet from taking text for a formula.
        cell.strip_prefix('\'')
            .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
            .unwrap_or(cell)
    }

    pub(super) fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.ends.len()).map(move |index| self.cell(index))
    }

    /// Whether a cell past the first `width` is filled in.
    pub(super) fn is_wider_than(&self, width: usize) -> bool {
        (width..self.ends.len()).any(|index| !self.cell(index).is_empty())
    }

    /// Whether a quoted cell holds what looks like another row of `width` cells. Two stray quotes
    /// would otherwise hide every row between them.
    pub(super) fn swallows_rows(&self, separator: u8, width: usize) -> bool {
        let is_row =
            |line: &str| line.bytes().filter(|byte| *byte == separator).count() + 1 >= width;
        self.text.contains('\n') && self.cells().any(|cell| cell.lines().skip(1).any(is_row))
    }
}

/// The line of a row that never ends.
pub(super) struct Unclosed(pub u64);

pub(super) struct Table {
    reader: Box<Reader>,
    /// The row so far: the bytes and the ends of its cells, and how much of each is in use.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    used: (usize, usize),
}

impl Table {
    /// For text that starts on `line`, and whose lines end in `\n` alone.
    pub(super) fn new(separator: u8, line: u64) -> Self {
        let mut reader = Box::new(ReaderBuilder::new().delimiter(separator).build());
        reader.set_line(line);
        Self { reader, bytes: vec![0; MAX_ROW_BYTES], ends: vec![0; MAX_CELLS], used: (0, 0) }
    }

    /// Gives `take` each row that `text` completes and that is not empty. No text ends the file.
    pub(super) fn read(&mut self, text: &str, mut take: impl FnMut(Row)) -> Result<(), Unclosed> {
        let mut rest = if text.is_empty() { "\n" } else { text }.as_bytes();
        while !rest.is_empty() {
            let (bytes, ends) = (&mut self.bytes[self.used.0..], &mut self.ends[self.used.1..]);
            let (result, read, written, ended) = self.reader.read_record(rest, bytes, ends);
            (rest, self.used) = (&rest[read..], (self.used.0 + written, self.used.1 + ended));
            match result {
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
                ReadRecordResult::OutputFull | ReadRecordResult::OutputEndsFull => {
                    return Err(Unclosed(self.first_line()));
                }
                ReadRecordResult::Record => {
                    // Only separators and quotes were taken out, so it is still UTF-8.
                    let text = str::from_utf8(&self.bytes[..self.used.0]).unwrap_or_default();
                    let row =
                        Row { line: self.first_line() - 1, text, ends: &self.ends[..self.used.1] };
                    if row.is_wider_than(0) {
                        take(row);
                    }
                    self.used = (0, 0);
                }
            }
        }
        if text.is_empty() && self.used != (0, 0) {
            Err(Unclosed(self.first_line()))
        } else {
            Ok(())
        }
    }

    /// The line that the next text is on.
    pub(super) fn line(&self) -> u64 {
        self.reader.line()
    }

    fn first_line(&self) -> u64 {
        let breaks = self.bytes[..self.used.0].iter().filter(|byte| **byte == b'\n').count();
        self.reader.line() - breaks as u64
    }
}
