//! The reading that stores nothing: every transaction against the others, and against the book.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use serde::Serialize;

use super::Context;
use super::accounts::Accounts;
use super::findings::{Findings, Place, Tally};
use super::job::{Answer, Job};
use super::rows::Item;
use super::series::{OTHER_PREFIX, Part, Series};
use crate::Time;
use crate::ledger::{AccountId, Likeness, PastTransaction};

/// What the files come to.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Totals {
    /// By [`Part`], how many are new, and how many the book has.
    pub new: [u64; 2],
    found: [u64; 2],
    new_accounts: u64,
    /// The earliest and the latest date among the new ones.
    dates: Option<(Time, Time)>,
}

/// A piece of a file that waits for the book's answer.
enum Waiting {
    Accounts(Vec<(AccountId, Option<Place>)>, Vec<Item>),
    Likeness(Vec<(Part, Place)>, Arc<[PastTransaction]>),
}

#[derive(Default)]
pub(super) struct Check {
    pub accounts: Accounts,
    pub totals: Totals,
    /// For each transaction in the files' order, whether the book has it.
    pub stored: Vec<bool>,
    /// A digest of each key. With `stored`, it is all that is kept of a transaction.
    keys: Vec<([u64; 2], Place)>,
    other_text: Tally,
    waiting: Option<Waiting>,
}

impl Check {
    /// Checks the items of a piece of a file. If that gives a job, go on with [`Check::resume`].
    pub(super) fn start(
        &mut self,
        items: Vec<Item>,
        context: &Context,
        findings: &mut Findings,
    ) -> Option<Job> {
        let wanted = self.accounts.wanted(&items, findings);
        if wanted.is_empty() {
            return self.resolve(items, context, findings);
        }
        let (places, accounts) = wanted
            .into_iter()
            .map(|(id, request, place)| ((id.clone(), place), (id, request)))
            .unzip();
        self.waiting = Some(Waiting::Accounts(places, items));
        let settings = &context.settings;
        Some(Job::Look {
            prefix: settings.prefix.clone(),
            currencies: settings.added_currencies(),
            accounts,
        })
    }

    pub(super) fn resume(
        &mut self,
        answer: Answer,
        context: &Context,
        findings: &mut Findings,
    ) -> Option<Job> {
        match (self.waiting.take()?, answer) {
            (Waiting::Accounts(places, items), Answer::Look(looked)) => {
                for ((id, place), looked) in places.into_iter().zip(looked) {
                    self.accounts.learn(&id, place, looked, findings);
                }
                return self.resolve(items, context, findings);
            }
            (Waiting::Likeness(places, past), Answer::Compare(likenesses)) => {
                for ((place, past), likeness) in places.into_iter().zip(&*past).zip(likenesses) {
                    self.count(place, past, likeness, context, findings);
                }
            }
            _ => {}
        }
        None
    }

    fn resolve(
        &mut self,
        items: Vec<Item>,
        context: &Context,
        findings: &mut Findings,
    ) -> Option<Job> {
        let (mut places, mut resolved) = (Vec::new(), Vec::new());
        let compares = context.book.series.iter().any(|series| series.stored > 0);
        for item in items {
            let Item::Transaction(written) = item else { continue };
            let (part, place) = (written.part, written.place);
            // An account that is listed twice has been told of already.
            if part == Part::History {
                self.keys.push((
                    [0, 1].map(|seed| FixedState::with_seed(seed).hash_one(&written.key)),
                    place,
                ));
            }
            match self.accounts.resolve(written, findings) {
                Some(past) if compares => {
                    places.push((part, place));
                    resolved.push(past);
                }
                Some(past) => self.count((part, place), &past, Likeness::Absent, context, findings),
                None => {}
            }
        }
        let past = Arc::from_iter(resolved);
        self.waiting = (!places.is_empty()).then(|| Waiting::Likeness(places, past.clone()));
        self.waiting.is_some().then_some(Job::Compare(past))
    }

    fn count(
        &mut self,
        (part, place): (Part, Place),
        past: &PastTransaction,
        likeness: Likeness,
        context: &Context,
        findings: &mut Findings,
    ) {
        self.stored.push(likeness != Likeness::Absent);
        if part == Part::Openings {
            self.accounts.open_at(past, likeness == Likeness::Absent, place, findings);
        }
        let (key, at) = (&past.key, past.effective_at);
        match likeness {
            Likeness::Absent => {
                if let Some(before) = context.book.closed_before.filter(|before| at < *before) {
                    findings.problem(
                        place,
                        format_args!("it is dated {at}, and the book is closed before {before}"),
                    );
                }
                self.accounts.apply(part, past, place, findings);
                self.totals.new[part as usize] += 1;
                let (first, last) = self.totals.dates.unwrap_or((at, at));
                self.totals.dates = Some((first.min(at), last.max(at)));
                return;
            }
            Likeness::Same => {}
            Likeness::OtherText => self.other_text.add(place),
            Likeness::OtherDate(date) => {
                let options = match part {
                    Part::Openings => "--as-of, --timezone and --date-order",
                    Part::History => "--timezone and --date-order",
                };
                let problem =
                    format_args!("\"{key}\" is in the book with the date {date}, not {at}");
                let hint =
                    format_args!("give the {options} that it was loaded with, or restore its date");
                findings.problem(place, format_args!("{problem}: {hint}"));
            }
            Likeness::OtherMoney => {
                let problem =
                    "is in the book with other accounts or amounts, and cannot change: restore it";
                findings.problem(
                    place,
                    match part {
                        Part::Openings => format!("\"{key}\" {problem}"),
                        Part::History => format!("\"{key}\" {problem}. {OTHER_PREFIX}"),
                    },
                );
            }
        }
        self.totals.found[part as usize] += 1;
    }

    /// Checks what only all of the files can show, and gives the series that they would make.
    pub(super) fn finish(
        &mut self,
        context: &Context,
        numbered: bool,
        findings: &mut Findings,
    ) -> [Series; 2] {
        let mut keys = std::mem::take(&mut self.keys);
        keys.sort_unstable();
        for same in keys.chunk_by(|one, other| one.0 == other.0) {
            for (_, place) in &same[1..] {
                let hint =
                    "each transaction needs an id of its own, and its legs must stand together";
                findings.problem(
                    *place,
                    format_args!("it has the id of {}: {hint}", same[0].1.seen_from(*place)),
                );
            }
        }
        self.totals.new_accounts = self.accounts.new;
        self.other_text
            .note(findings, "the book has this transaction with other text, and keeps that");

        let mut series = context.book.series;
        for part in [Part::Openings, Part::History] {
            let (index, numbered) = (part as usize, numbered && part == Part::History);
            match series[index].with(self.totals.found[index], self.totals.new[index], numbered) {
                Ok(next) => series[index] = next,
                // Any other problem may have kept a transaction from being counted.
                Err(_) if findings.has_problems() => {}
                Err(problem) => findings.problem(None, problem),
            }
        }
        if !findings.has_problems() {
            self.accounts.check_ends(findings);
        }
        series
    }
}
