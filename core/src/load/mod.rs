//! Loading an old ledger's accounts, opening balances and history from CSV files.
//!
//! A [`Load`] reads the files three times, a piece at a time:
//!
//! 1. **Reading** finds each header, and how the file writes dates and amounts.
//! 2. **Checking** finds every problem, and which transactions the book has already.
//! 3. **Storing** commits the rest in large batches, if there was no problem.
//!
//! Its host gives it the text that it asks for, and runs its calls.

mod account_type;
mod accounts;
mod amount;
mod batches;
mod check;
mod date;
mod file;
mod findings;
mod header;
mod job;
mod layout;
mod rows;
mod series;
mod settings;
mod table;

use std::collections::VecDeque;

use batches::Batches;
pub(crate) use batches::Position;
use check::{Check, Totals};
use file::File;
use findings::{Findings, Place};
use header::{Form, Header};
pub(crate) use job::Answer;
use job::Job;
use rows::{Item, Rows};
use serde::Serialize;
use series::LoadRecord;
use settings::Context;
pub(crate) use settings::Settings;
use table::{Table, Unclosed};

use crate::kernel::{Error, Module, OperationCall, RecordKind};

pub(crate) const MODULE: Module =
    Module { kinds: &[RecordKind::of::<LoadRecord>()], ..Module::EMPTY };

pub(crate) enum Need {
    /// The next piece of a file, for [`Load::take_text`]. A file's first piece must hold its header.
    Text {
        file: u32,
        from_start: bool,
    },
    /// Its answer goes to [`Load::take_answer`].
    Call(OperationCall<Answer>),
    Done,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Stage {
    Reading,
    Checking,
    Storing,
}

/// How far a load has come. It is whole once the load is done.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report<'a> {
    stage: Stage,
    /// How many transactions this run has stored.
    stored: u64,
    #[serde(flatten)]
    totals: &'a Totals,
    #[serde(flatten)]
    findings: Option<&'a Findings>,
    has_local_times: bool,
}

pub(crate) struct Load {
    context: Context,
    /// The most legs, roughly, for one commit.
    max_weight: usize,
    stage: Stage,
    is_done: bool,
    /// The files with a header. After the first reading, the accounts come first.
    files: Vec<File>,
    /// How many files this reading has finished, and the rows of the next, once it has begun.
    finished: usize,
    table: Option<Table>,
    rows: Rows,
    queue: VecDeque<Item>,
    job: Option<Job>,
    check: Check,
    batches: Batches,
    findings: Findings,
    has_local_times: bool,
}

impl Load {
    pub(crate) fn new(settings: Settings, max_weight: usize) -> Result<Self, Error> {
        let job =
            Job::Start { prefix: settings.prefix.clone(), currencies: settings.added_currencies() };
        Ok(Self {
            context: Context::new(settings)?,
            max_weight,
            stage: Stage::Reading,
            is_done: false,
            files: Vec::new(),
            finished: 0,
            table: None,
            rows: Rows::default(),
            queue: VecDeque::new(),
            job: Some(job),
            check: Check::default(),
            batches: Batches::default(),
            findings: Findings::default(),
            has_local_times: false,
        })
    }

    pub(crate) fn next(&mut self) -> Need {
        loop {
            if self.is_done || self.findings.is_full() {
                self.is_done = true;
                self.findings.sort();
                return Need::Done;
            }
            if let Some(job) = self.job.take() {
                return Need::Call(job.into_call());
            }
            if let Some(item) = self.queue.pop_front() {
                self.batches.add(item, &mut self.check, &mut self.findings);
                self.job = self.batches.is_full().then(|| self.store()).flatten();
            } else if let Some(file) = self.current_file() {
                return Need::Text { file, from_start: self.table.is_none() };
            } else {
                self.end_reading();
            }
        }
    }

    fn current_file(&self) -> Option<u32> {
        match self.stage {
            Stage::Reading => {
                u32::try_from(self.finished).ok().filter(|next| *next < self.context.settings.files)
            }
            Stage::Checking | Stage::Storing => Some(self.files.get(self.finished)?.index),
        }
    }

    fn store(&mut self) -> Option<Job> {
        Some(Job::Store {
            prefix: self.context.settings.prefix.clone(),
            batch: self.batches.take(self.max_weight)?,
        })
    }

    fn end_reading(&mut self) {
        match self.stage {
            Stage::Reading => {
                self.files.sort_by_key(|file| file.header.form != Form::Accounts);
                self.files.iter().for_each(|file| file.note_columns(&mut self.findings));
                self.is_done = self.findings.has_problems();
                self.begin(Stage::Checking);
            }
            Stage::Checking => {
                self.rows.note(&mut self.findings);
                self.has_local_times = self.rows.has_local_times;
                let series =
                    self.check.finish(&self.context, self.rows.numbered > 0, &mut self.findings);
                let settings = &self.context.settings;
                self.is_done = self.findings.has_problems() || settings.dry_run;
                self.job = Some(Job::Begin {
                    prefix: settings.prefix.clone(),
                    currencies: settings.added_currencies(),
                    series,
                });
                if !self.is_done {
                    self.store_from(Position::default());
                }
            }
            Stage::Storing => {
                self.job = self.store();
                self.is_done = self.job.is_none();
            }
        }
    }

    fn begin(&mut self, stage: Stage) {
        (self.stage, self.finished, self.table, self.rows) = (stage, 0, None, Rows::default());
        self.queue.clear();
    }

    /// The end of what has been stored.
    pub(crate) fn stored(&self) -> Position {
        self.batches.stored
    }

    /// Stores all that follows an earlier [`Load::stored`], as if nothing had happened since.
    pub(crate) fn store_from(&mut self, stored: Position) {
        self.begin(Stage::Storing);
        self.batches.rewind(stored);
        self.is_done = false;
    }

    /// No text ends the file. Its lines must end in `\n` alone.
    pub(crate) fn take_text(&mut self, text: &str) {
        let Some(index) = self.current_file() else { return };
        let read = self.read_rows(index, text);
        if text.is_empty() || read.is_err() {
            (self.finished, self.table) = (self.finished + 1, None);
            self.rows.flush();
        }
        if let Err((line, problem)) = read {
            self.findings.problem(Place { file: index, line }, problem);
        }
        let items = std::mem::take(&mut self.rows.items);
        match self.stage {
            Stage::Reading => {}
            Stage::Checking => {
                self.job = self.check.start(items, &self.context, &mut self.findings)
            }
            Stage::Storing => self.queue = items.into(),
        }
    }

    /// The error, with its line, ends the file.
    fn read_rows(&mut self, index: u32, mut text: &str) -> Result<(), (u64, String)> {
        let Self { context, stage, files, table, rows, findings, .. } = self;
        // A decoder puts U+FFFD in place of bytes that it cannot read, and UTF-16 is full of NULs.
        if let Some(offset) =
            (*stage == Stage::Reading).then(|| text.find(['\u{fffd}', '\0'])).flatten()
        {
            let line =
                table.as_ref().map_or(1, Table::line) + text[..offset].matches('\n').count() as u64;
            let problem =
                "it is not text in this encoding: save the file as CSV UTF-8, or give --encoding";
            return Err((line, problem.into()));
        }
        if *stage == Stage::Reading && table.is_none() {
            files.push(File::new(index, Header::find(text)?, &context.settings));
        }
        let Some(file) = files.iter_mut().find(|file| file.index == index) else { return Ok(()) };
        if table.is_none() {
            text = text.get(file.header.end..).unwrap_or_default();
        }
        let table =
            table.get_or_insert_with(|| Table::new(file.header.separator, file.header.line + 1));
        let read = table.read(text, |row| match stage {
            Stage::Reading => file.survey(row),
            Stage::Checking | Stage::Storing => rows.read(file, row, context, findings),
        });
        read.map_err(|Unclosed(line)| {
            (line, "a quote opens here and is not closed, or the row is over 64 KiB".into())
        })
    }

    pub(crate) fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Start(book) => self.context.book = book,
            Answer::Stored => self.batches.confirm(),
            answer => self.job = self.check.resume(answer, &self.context, &mut self.findings),
        }
    }

    pub(crate) fn report(&self) -> Report<'_> {
        Report {
            stage: self.stage,
            stored: self.batches.stored.new,
            totals: &self.check.totals,
            findings: self.is_done.then_some(&self.findings),
            has_local_times: self.has_local_times,
        }
    }
}
