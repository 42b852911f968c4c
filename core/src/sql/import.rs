//! Writing an export into a database as a new book, and auditing it, in one transaction.

use std::collections::{BTreeMap, BTreeSet};

use super::driver::engine_settings;
use super::fetch::FetchShape;
use super::migration::Migration;
use super::open::{Tables, found_book};
use super::query::Sql;
use super::step::{Dialect, Failure, Options, Rows, Script, Statement};
use super::timeout::Wait;
use crate::engine::{
    Action, Engine, Fetch, Fetched, Isolation, Request, Response, Settings, StoredRecord,
};
use crate::kernel::deadlines::places;
use crate::kernel::import::{ExportReader, ImportedCommit, audit_call};
use crate::kernel::listing::kind_listing;
use crate::kernel::log::{Change, LogQuery};
use crate::kernel::{AuditReport, BookError, Error, RecordId, Registry, StorageError};
use crate::value::Time;
use crate::wire::invalid;

/// How many records have their listings written by one script.
const LISTED_AT_ONCE: usize = 2000;
const DERIVED_AT_ONCE: usize = 500;
/// How many records the audit keeps in memory between its pages.
const AUDIT_CACHE: usize = 20_000;

/// Copies an export into a database. A store runs its scripts as it does a
/// `Driver`'s, on one connection, and closes that connection at the end or after
/// any error, so that an import is whole or absent.
pub struct Import {
    registry: &'static Registry,
    sql: Sql,
    reader: ExportReader,
    /// The id of the book's row, once that has been made.
    book: i64,
    /// Read, but not yet written.
    commits: Vec<ImportedCommit>,
    /// The places of the records that are live so far.
    live: BTreeMap<RecordId, Vec<String>>,
    /// Runs the audit, as a read-only handle would.
    auditor: Engine<AuditReport>,
    stage: ImportStage,
}

/// What an [`Import`] needs next.
#[derive(Debug)]
pub enum ImportStep {
    /// Pass the export's next few hundred lines to [`Import::read`], or none at its end.
    Read,
    /// Run these, then call [`Import::resume`].
    Run(Script),
    /// The book is committed.
    Done,
}

enum ImportStage {
    Header,
    WhetherTablesExist,
    Migrating(Box<Migration>),
    WhetherNameIsFree,
    IdOfNewBook,
    /// What has been written of the records and the commit ids that the next commits name.
    EarlierVersions(FetchShape),
    Commits,
    /// The listings, and then the derived records.
    Listings,
    /// The last of those.
    Derived,
    Audit(FetchShape),
    Committing,
}

impl Import {
    pub(crate) fn with_registry(
        registry: &'static Registry,
        options: Options,
        verify: bool,
    ) -> Result<Self, Error> {
        if options.read_only {
            return Err(BookError::ReadOnly {}.into());
        }
        if options.must_exist {
            return Err(
                invalid("must_exist", "cannot be on for an import, which makes its book").into()
            );
        }
        let settings = Settings {
            read_only: true,
            database_clock: false,
            cache: AUDIT_CACHE,
            ..engine_settings(&options)
        };
        Ok(Self {
            registry,
            sql: Sql::new(options)?,
            reader: ExportReader::new(registry, verify),
            book: 0,
            commits: Vec::new(),
            live: BTreeMap::new(),
            auditor: Engine::new(registry, settings),
            stage: ImportStage::Header,
        })
    }

    /// Takes the next lines of the export. No lines means that it has ended.
    pub fn read(&mut self, lines: &[impl AsRef<str>]) -> Result<ImportStep, Error> {
        for line in lines {
            self.commits.extend(self.reader.read(line.as_ref())?);
        }
        if lines.is_empty() {
            self.reader.finish()?;
        }
        match self.stage {
            ImportStage::Commits if lines.is_empty() => {
                let kinds =
                    Vec::from_iter(self.reader.kinds.iter().map(|kind| kind_listing(kind, 0)));
                let statements = self.sql.write_listings(self.book, &kinds);
                Ok(self.ask(ImportStage::Listings, statements))
            }
            ImportStage::Commits => Ok(self.fetch_earlier_versions()),
            _ if self.reader.identity().is_none() => Ok(ImportStep::Read),
            _ => {
                let mut statements = Vec::new();
                if self.sql.dialect() == Dialect::Sqlite {
                    let timeout = self.sql.options.lock_timeout_ms;
                    statements = self.sql.plain(&[&format!("PRAGMA busy_timeout = {timeout}")]);
                }
                statements.push(self.sql.count_tables());
                Ok(self.ask(ImportStage::WhetherTablesExist, statements))
            }
        }
    }

    /// Goes on with the rows of each statement of the last script, or with its failure.
    pub fn resume(&mut self, outcome: Result<Vec<Rows>, Failure>) -> Result<ImportStep, Error> {
        let results = outcome.map_err(|failure| self.failed(failure))?;
        let (name, none) = (&self.sql.options.name, Rows::new());
        let rows = results.last().unwrap_or(&none);
        match std::mem::replace(&mut self.stage, ImportStage::Commits) {
            ImportStage::WhetherTablesExist => {
                let mut statements = match Tables::read(rows)? {
                    Tables::Missing => self.sql.create_tables()?,
                    Tables::Format1 => {
                        let (migration, statements) = self.sql.migrate_tables(self.registry)?;
                        return Ok(self.ask(ImportStage::Migrating(migration), statements));
                    }
                    Tables::Current => Vec::new(),
                };
                statements.push(self.sql.find_book());
                Ok(self.ask(ImportStage::WhetherNameIsFree, statements))
            }
            ImportStage::Migrating(mut migration) => {
                Ok(match migration.resume(&self.sql, rows)? {
                    Some(statements) => self.ask(ImportStage::Migrating(migration), statements),
                    None => self.ask(ImportStage::WhetherNameIsFree, vec![self.sql.find_book()]),
                })
            }
            ImportStage::WhetherNameIsFree if !rows.is_empty() => {
                Err(StorageError::BookExists { book: name.to_string() }.into())
            }
            ImportStage::WhetherNameIsFree => {
                let identity = self.reader.identity().map_or_else(|| self.reader.finish(), Ok)?;
                let mut statements = self.sql.begin();
                statements.extend([self.sql.insert_book(&identity, false), self.sql.find_book()]);
                Ok(self.ask(ImportStage::IdOfNewBook, statements))
            }
            ImportStage::IdOfNewBook => {
                self.book = found_book(name, rows)?;
                Ok(self.fetch_earlier_versions())
            }
            ImportStage::EarlierVersions(shape) => self.write_commits(shape.read(results)?),
            stage @ (ImportStage::Header | ImportStage::Commits) => {
                self.stage = stage;
                Ok(ImportStep::Read)
            }
            ImportStage::Listings if !self.live.is_empty() => Ok(self.write_listings()),
            ImportStage::Listings => Ok(self.write_derived()),
            ImportStage::Derived if !self.reader.verify => Ok(self.commit()),
            ImportStage::Derived => {
                let action = self.auditor.start(vec![audit_call()], Time::default(), 0);
                self.audit(action)
            }
            ImportStage::Audit(shape) => {
                let fetched = Response::Fetched(shape.read(results)?.into());
                let action = self.auditor.resume(Ok(fetched), Time::default());
                self.audit(action)
            }
            ImportStage::Committing => Ok(ImportStep::Done),
        }
    }

    fn failed(&self, failure: Failure) -> StorageError {
        match self.stage {
            _ if failure.is_lock_timeout(self.sql.dialect()) => {
                StorageError::LockTimeout { waited_ms: self.sql.options.lock_timeout_ms }
            }
            ImportStage::Migrating(_) => Migration::failed(&self.sql, failure),
            ImportStage::Committing if failure.timeout.is_none_or(|wait| wait == Wait::Reply) => {
                StorageError::OutcomeUnknown { detail: failure.message }
            }
            _ => StorageError::StorageFailed { detail: failure.message },
        }
    }

    /// Reads within the import's transaction. Nobody else sees the book, so that is a snapshot.
    fn fetch(&mut self, fetch: &Fetch, stage: fn(FetchShape) -> ImportStage) -> ImportStep {
        let (statements, shape) =
            self.sql.fetch(self.book, (Isolation::Locking, false), None, fetch);
        self.ask(stage(shape), statements)
    }

    fn fetch_earlier_versions(&mut self) -> ImportStep {
        let commits = || self.commits.iter().map(|imported| &imported.commit);
        // The first version of each record wins, so that its body is not sent back.
        let rows = commits().rev().flat_map(|commit| &commit.rows);
        let versions = rows.map(|row| (row.record.record_id().into(), row.version));
        let records = BTreeMap::from_iter(versions).into_iter().collect();
        let log = commits().map(|commit| LogQuery::Commit(commit.id)).collect();
        self.fetch(&Fetch { records, log, ..Fetch::default() }, ImportStage::EarlierVersions)
    }

    fn write_commits(&mut self, earlier: Fetched) -> Result<ImportStep, Error> {
        let versions = earlier.records.into_iter().map(|each| (each.record.id, each.version));
        let stored = BTreeMap::from_iter(versions);
        let mut ids = BTreeSet::from_iter(earlier.log.iter().flatten().map(|row| row.id));
        let (mut latest, mut log) = (BTreeMap::<_, (i64, StoredRecord)>::new(), Vec::new());
        for imported in std::mem::take(&mut self.commits) {
            let commit = &imported.commit;
            self.reader.check_links(&imported, !ids.insert(commit.id), |id| {
                latest.get(id).map(|(version, _)| version).or(stored.get(id.as_str())).copied()
            })?;
            for row in commit.all_rows() {
                let change = Change::of(&row);
                match places(&change.id, &*row.record) {
                    places if places.is_empty() => self.live.remove(&change.id),
                    places => self.live.insert(change.id.clone(), places),
                };
                latest.insert(change.id.clone(), (commit.id, StoredRecord::from(change)));
            }
            log.push(commit.encode());
        }
        let records = latest.values().map(|(version, record)| (*version, record));
        let mut statements = self.sql.insert_log(self.book, &log);
        statements.extend(self.sql.write_records(self.book, records, true));
        Ok(self.ask(ImportStage::Commits, statements))
    }

    fn write_listings(&mut self) -> ImportStep {
        // Only damage gives two records one place. The audit finds that, unless a statement fails.
        let mut listed = BTreeMap::new();
        for (id, places) in std::iter::from_fn(|| self.live.pop_first()).take(LISTED_AT_ONCE) {
            listed.extend(places.into_iter().map(|place| (place, id.to_string())));
        }
        let statements = self.sql.write_listings(self.book, &Vec::from_iter(listed));
        self.ask(ImportStage::Listings, statements)
    }

    fn write_derived(&mut self) -> ImportStep {
        let derived = self.reader.derivations.by_ref().take(DERIVED_AT_ONCE);
        let records = Vec::from_iter(derived.map(|record| StoredRecord::unlogged(&*record)));
        // No commit has this id, so no cache takes a row from before a restore for one of these.
        let versioned = records.iter().map(|record| (self.reader.last_commit + 1, record));
        let statements = self.sql.write_records(self.book, versioned, true);
        let more = records.len() == DERIVED_AT_ONCE;
        self.ask(if more { ImportStage::Listings } else { ImportStage::Derived }, statements)
    }

    /// Serves the auditor, and commits if it finds nothing.
    fn audit(&mut self, mut action: Action<AuditReport>) -> Result<ImportStep, Error> {
        loop {
            match action {
                Action::Ask(Request::Fetch { fetch, .. }) => {
                    return Ok(self.fetch(&fetch, ImportStage::Audit));
                }
                // All else that it asks for is the end of a snapshot.
                Action::Ask(_) => action = self.auditor.resume(Ok(Response::Done), Time::default()),
                Action::Done(reports) => {
                    reports.into_iter().try_for_each(|report| self.reader.check_audit(&report?))?;
                    return Ok(self.commit());
                }
            }
        }
    }

    fn commit(&mut self) -> ImportStep {
        self.ask(ImportStage::Committing, self.sql.end("COMMIT"))
    }

    fn ask(&mut self, stage: ImportStage, statements: Vec<Statement>) -> ImportStep {
        self.stage = stage;
        ImportStep::Run(Script::step(statements))
    }
}
