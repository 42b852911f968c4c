//! What a load tells its operator about the files.

use std::fmt::Display;

use serde::Serialize;

/// A load stops looking once it has found this many problems, and keeps as many notes.
const MAX_FINDINGS: usize = 1000;

/// A line of one of the files, which count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Place {
    pub file: u32,
    pub line: u64,
}

impl Place {
    /// How a finding at another place refers to this one.
    pub(super) fn seen_from(self, other: impl Into<Option<Self>>) -> String {
        let same_file = other.into().is_some_and(|other| other.file == self.file);
        format!("line {}{}", self.line, if same_file { "" } else { " of another file" })
    }
}

#[derive(Debug, Serialize)]
struct Finding {
    /// `None` if it is about the load as a whole.
    place: Option<Place>,
    text: String,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Findings {
    /// Each of these keeps the load from storing anything.
    problems: Vec<Finding>,
    /// What was left out, or was read in a way that its operator may not expect.
    notes: Vec<Finding>,
    /// Whether there may be more problems than these.
    full: bool,
}

impl Findings {
    pub(super) fn problem(&mut self, place: impl Into<Option<Place>>, text: impl Display) {
        if !self.full {
            self.problems.push(Finding { place: place.into(), text: text.to_string() });
            self.full = self.problems.len() >= MAX_FINDINGS;
        }
    }

    pub(super) fn note(&mut self, place: impl Into<Option<Place>>, text: impl Display) {
        if self.notes.len() < MAX_FINDINGS {
            self.notes.push(Finding { place: place.into(), text: text.to_string() });
        }
    }

    pub(super) fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.full
    }

    /// In the order of the files and their lines.
    pub(super) fn sort(&mut self) {
        for list in [&mut self.problems, &mut self.notes] {
            list.sort_by_key(|finding| (finding.place.is_none(), finding.place));
        }
    }
}

/// Rows that one note tells of: how many there are, and the first.
#[derive(Default)]
pub(super) struct Tally(Option<(Place, u64)>);

impl Tally {
    pub(super) fn add(&mut self, place: Place) {
        self.0.get_or_insert((place, 0)).1 += 1;
    }

    pub(super) fn note(&self, findings: &mut Findings, text: &str) {
        match self.0 {
            None => {}
            Some((place, 1)) => findings.note(place, text),
            Some((place, count)) => {
                findings.note(place, format_args!("{text} (and {} more)", count - 1))
            }
        }
    }
}
