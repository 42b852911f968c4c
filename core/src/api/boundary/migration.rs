//! A migration from format 1 that opens no book, for the `holdbook` command.

use super::{FieldCase, WireOptions, WireStep, read_outcome};
use crate::api::REGISTRY;
use crate::sql::Migrator;
use crate::wire::to_json;

/// Migrates every book of a database. After an `Err`, the store closes its connection.
pub struct MigrationHandle {
    migrator: Migrator,
    case: FieldCase,
}

impl MigrationHandle {
    /// A migration and its first step. `options` needs a `dialect`.
    pub fn start(options: &str) -> Result<(Self, String), String> {
        let given = WireOptions::read(options)?;
        let case = given.field_case;
        case.catch_as_json(|| {
            let (migrator, script) = Migrator::start(&REGISTRY, given.for_driver()?)?;
            Ok((Self { migrator, case }, to_json(&WireStep::Run(script))))
        })
    }

    /// Takes the outcome of the last script, and gives the next step.
    pub fn resume(&mut self, outcome: &str) -> Result<String, String> {
        self.case.catch_as_json(|| {
            let script = self.migrator.resume(read_outcome(outcome))?;
            Ok(to_json(&script.map_or(WireStep::Done(Default::default()), WireStep::Run)))
        })
    }

    /// How far it has come, as `{"stage", "books", "records", "damaged"}`. At the end, `books` is
    /// `null` if the database needed no migration.
    pub fn progress(&self) -> String {
        to_json(&self.migrator.progress())
    }
}
