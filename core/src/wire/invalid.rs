//! A malformed field, and the path that leads to it.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// What is wrong with a field. Its path grows as the error leaves each enclosing value.
#[derive(Debug)]
pub(crate) struct Invalid(Box<Fault>);

#[derive(Debug)]
struct Fault {
    path: String,
    /// `None` for a field that does not exist.
    problem: Option<String>,
}

impl Invalid {
    pub(crate) fn new(problem: impl Display) -> Self {
        Self(Box::new(Fault { path: String::new(), problem: Some(problem.to_string()) }))
    }

    pub(super) fn unknown(name: &str) -> Self {
        Self(Box::new(Fault { path: format!("{name:.64}"), problem: None }))
    }

    pub(crate) fn ensure(valid: bool, problem: &str) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::new(problem)) }
    }

    /// Puts a field's name or an item's `[index]` in front of the path.
    pub(crate) fn within(mut self, parent: impl Display) -> Self {
        let path = &mut self.0.path;
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        *path = format!("{parent}{dot}{path}");
        self
    }

    /// The field's path and its problem. There is no problem if the field does not exist at all.
    pub(crate) fn into_parts(self) -> (String, Option<String>) {
        let Fault { path, problem } = *self.0;
        (if path.is_empty() { "input".to_owned() } else { path }, problem)
    }

    /// Says which part of the field the problem is about.
    pub(crate) fn about(mut self, part: impl Display) -> Self {
        self.0.problem = self.0.problem.map(|problem| format!("{part} {problem}"));
        self
    }
}

/// The error for a field that a guard finds malformed.
pub(crate) fn invalid(field: impl Display, problem: impl Display) -> Invalid {
    Invalid::new(problem).within(field)
}

pub(crate) fn bounded(field: &str, value: i64, range: RangeInclusive<i64>) -> Result<i64, Invalid> {
    let problem = || invalid(field, format_args!("must be {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(value).ok_or_else(problem)
}
