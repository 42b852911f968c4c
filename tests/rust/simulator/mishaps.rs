//! What goes wrong around a book rather than in it: no tables, no book, a newer format, a damaged
//! row, a torn export. Each must be refused by its own name.

use std::rc::Rc;

use holdbook::driver::{Import, ImportStep, Options, Placeholders};
use holdbook::ledger::GetAccount;
use holdbook::{Command, Error};

use crate::clients::BANKS;
use crate::database::Database;
use crate::host::Host;
use crate::tally::Tally;

fn options(name: &str, database: &Database) -> Options {
    let mut options = Options::new(name, database.dialect);
    options.placeholders = Placeholders::Question;
    options
}

fn read_cash(name: &str, database: &mut Database) -> Result<(), Error> {
    let (mut options, now) = (options(name, database), database.now);
    options.read_only = true;
    let command = GetAccount::new("cash").into();
    Host::new(options, database).call(vec![command], database, now).remove(0).map(drop)
}

fn import(name: &str, lines: &[&str], database: &mut Database) -> Result<(), Error> {
    let (mut import, mut connection) = (Import::new(options(name, database))?, database.connect());
    let (mut step, mut pieces) = (ImportStep::Read, lines.chunks(100));
    loop {
        step = match step {
            ImportStep::Read => import.read(pieces.next().unwrap_or_default()),
            ImportStep::Run(script) => {
                let rows =
                    script.statements.iter().map(|it| database.run(&mut connection, it).ok());
                import.resume(Ok(rows.collect::<Option<_>>().unwrap()))
            }
            ImportStep::Done => return Ok(()),
        }
        .inspect_err(|_| database.roll_back(&mut connection))?;
    }
}

#[track_caller]
fn expect(code: &str, outcome: Result<(), Error>, tally: &mut Tally) {
    let error = outcome.expect_err(code);
    assert_eq!(error.code(), code, "{error}");
    tally.see("errors", error.code());
}

pub fn before_the_tables(database: &mut Database, tally: &mut Tally) {
    expect("schema_missing", read_cash(BANKS[0], database), tally);
}

/// `export` is the first bank's.
pub fn after_the_run(database: &mut Database, export: &str, tally: &mut Tally) {
    let lines: Vec<_> = export.lines().collect();
    expect("book_not_found", read_cash("copy", database), tally);
    expect("book_exists", import(BANKS[0], &lines[..2], database), tally);
    expect("invalid_export", import("torn", &lines[..2], database), tally);
    expect("unknown_field", Command::from_json("advance", r#"{"to": 1}"#).map(drop), tally);

    import("copy", &lines, database).unwrap();
    let (first, copy) = (&database.books[0], database.books.last().unwrap());
    assert!(first.log == copy.log && first.records == copy.records, "an import differs");

    Rc::make_mut(&mut database.books[0]).records.get_mut("a/cash").unwrap().body.pop();
    expect("record_damaged", read_cash(BANKS[0], database), tally);
    Rc::make_mut(&mut database.books[0]).format += 1;
    expect("book_unsupported", read_cash(BANKS[0], database), tally);
}
