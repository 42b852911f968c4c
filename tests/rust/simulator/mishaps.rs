//! What goes wrong around a book rather than in it: no book, a newer format, a damaged row, a torn
//! export. Each must be refused by its own name.

use fastrand::Rng;
use holdbook::driver::engine::Settings;
use holdbook::ledger::GetAccount;
use holdbook::{Book, Command, Error};

use crate::database::Database;
use crate::host::{Host, settings};
use crate::tally::Tally;

fn read_cash(database: &mut Database) -> Result<(), Error> {
    let usual = settings(&database.tables.name, database.dialect);
    let (commands, now) = (vec![GetAccount::new("cash").into()], database.now);
    let mut host = Host::new(Settings { read_only: true, ..usual }, database);
    host.call(commands, database, now, &mut Rng::with_seed(0)).remove(0).map(drop)
}

#[track_caller]
fn expect(code: &str, outcome: Result<(), Error>, tally: &mut Tally) {
    let error = outcome.expect_err(code);
    assert_eq!(error.code(), code, "{error}");
    tally.see("errors", error.code());
}

pub fn after_the_run(database: &mut Database, export: &str, tally: &mut Tally) {
    expect("invalid_export", Book::import(export.lines().take(2)).map(drop), tally);
    expect("unknown_field", Command::from_json("advance", r#"{"to": 1}"#).map(drop), tally);

    database.tables.records.get_mut("a/cash").unwrap().stored.body.pop();
    expect("record_damaged", read_cash(database), tally);
    database.tables.format = database.tables.format.map(|format| format + 1);
    expect("book_unsupported", read_cash(database), tally);
    database.tables.format = None;
    expect("book_not_found", read_cash(database), tally);
}
