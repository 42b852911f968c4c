//! `holdbook load`, into SQLite in memory. The input is the files, with a form feed between two.

use holdbook::boundary::{LoadHandle, LoadStep};
use holdbook::driver::{Dialect, Driver, Options, Param, Rows, Script, Step};
use holdbook::{Audit, Reply, Time};
use rusqlite::types::Value as SqlValue;
use rusqlite::{Connection, params_from_iter};
use serde_json::{Value, json};

pub(super) const SAMPLES: [&str; 4] = [
    "account,type,owner,debit,credit\nbank,asset,,4000.00,\nkim,liability,user-1,,4000.00\n\
     fees,revenue,,,\nTotal,,,4000,4000\n\u{c}\
     id,date,from,to,amount,kind,description,invoice\n1001,2025-06-03,kim,fees,100.00,fee,Lamp,7\n\
     1002,2025-06-30T17:05:00+09:00,fees,kim,$2.51,,\"a, b\",\n",
    "Ledger\n\nAccount;Currency;Balance;As of;Overdraft limit;Max balance\n\
     a;USD;1.234,50;30.05.2025;;9.000\nb;USD;(12,00);30.05.2025;100;\n\u{c}\
     Date;Time;From;To;Amount\n30.06.2025;5:05 PM;a;b;1 000,5\nPrinted by the old ledger\n",
    "account\tallow_negative\na\tyes\nb\tno\n\u{c}\
     transaction\tdate\taccount\tdebit\tcredit\tmetadata\n1\t30 Jun 2025\ta\t5\t\t{\"k\":\"v\"}\n\
     \t\tb\t\t5\t\n2\t1 Jul 2025\tb\t2\t\t\n2\t1 Jul 2025\ta\t\t2\t\nTotal\t\t\t7\t7\t\n",
    "account|allow_negative\na|1\nb|1\n\u{c}\
     txn_id|posting date|account|amount|direction|status\nx|6/30/2025|a|12.00|debit|posted\n\
     x|6/30/2025|b|12.00|credit|posted\n",
];

const NOW: i64 = 1_800_000_000_000;

/// Files are refused with nothing stored. Or else they make a sound book, and a second run finds all
/// of their rows in it.
pub(super) fn feed(text: &str) -> Result<(), String> {
    let lines = text.replace("\r\n", "\n").replace('\r', "\n");
    let files = Vec::from_iter(lines.split('\u{c}'));
    let database = Connection::open_in_memory().map_err(|error| error.to_string())?;
    let first = load(&database, &files, 1)?;
    if first["problems"] != json!([]) {
        let count = "SELECT count(*) FROM holdbook_log";
        let is_empty = database.query_row(count, [], |row| row.get(0)) == Ok(0);
        return if is_empty && !SAMPLES.contains(&text) { Ok(()) } else { Err(first.to_string()) };
    }
    let second = load(&database, &files, 2)?;
    let expected = json!([[], [0, 0], first["new"]]);
    if json!([second["problems"], second["new"], second["found"]]) != expected {
        return Err(format!("{first} and then {second}"));
    }
    audit(&database)
}

/// Gives the report.
fn load(database: &Connection, files: &[&str], random: u64) -> Result<Value, String> {
    let settings = json!({
        "files": files.len(), "prefix": "load", "currencies": [["USD", 2]], "asOf": "2025-06-01",
        "zone": [[i64::MIN, 0]], "dryRun": false,
    });
    let options = r#"{"dialect": "sqlite", "fieldCase": "snake", "databaseClock": false}"#;
    let mut load = LoadHandle::new(options, &settings.to_string(), random)?;
    let mut step = load.start(NOW)?;
    loop {
        step = match step {
            LoadStep::Read { file, from_start } => {
                load.read(if from_start { files[file as usize] } else { "" }, NOW)?
            }
            LoadStep::Run { script, .. } => {
                let outcome = match run(database, &script) {
                    Ok(rows) => json!({ "rows": rows }),
                    Err(failure) => json!({ "failure": failure }),
                };
                load.resume(&outcome.to_string(), NOW)?.ok_or("nothing was done ahead")?
            }
            LoadStep::Done => return load.report().parse().map_err(|_| load.report()),
        };
    }
}

fn audit(database: &Connection) -> Result<(), String> {
    let now = Time::from_millis(NOW);
    let mut driver =
        Driver::new(Options::new("main", Dialect::Sqlite)).map_err(|it| it.to_string())?;
    let mut step = driver.start(vec![Audit::new().into()], now, 3);
    while let Step::Run(script) = step {
        let rows = run(database, &script).map_err(|failure| failure.to_string())?;
        let rows: Vec<Rows> = serde_json::from_value(rows).map_err(|error| error.to_string())?;
        step = driver.resume(Ok(rows), now);
    }
    match &step {
        Step::Done(answers) if matches!(&answers[..], [Ok(Reply::Audit(it))] if it.ok) => Ok(()),
        _ => Err(format!("{step:?}")),
    }
}

/// Each statement's rows, or the failure.
fn run(database: &Connection, script: &Script) -> Result<Value, Value> {
    let results = script.statements.iter().map(|statement| {
        let params = statement.params.iter().map(|param| match param {
            Param::Integer(integer) => SqlValue::Integer(*integer),
            Param::Text(text) => SqlValue::Text(text.clone()),
        });
        let mut prepared = database.prepare(&statement.sql)?;
        let columns = prepared.column_count();
        let rows = prepared.query_map(params_from_iter(params), |row| {
            let cells = (0..columns).map(|index| {
                Ok(match row.get(index)? {
                    SqlValue::Integer(integer) => integer.into(),
                    SqlValue::Text(text) => text.into(),
                    _ => Value::Null,
                })
            });
            cells.collect::<rusqlite::Result<Value>>()
        })?;
        rows.collect::<rusqlite::Result<Value>>()
    });
    results.collect::<rusqlite::Result<Value>>().map_err(|error| {
        if !database.is_autocommit() {
            drop(database.execute_batch("ROLLBACK"));
        }
        json!({ "code": "SQLITE_ERROR", "message": error.to_string() })
    })
}
