//! Gives a SQLite file a long history quickly: through the real driver, but with no journal and
//! all in one transaction, so that each page is written once.

use std::time::UNIX_EPOCH;

use holdbook::driver::{Cell, Dialect, Driver, Options, Param, Rows, Statement, Step};
use holdbook::ledger::GetAccount;
use holdbook::{Command, Reply, Time};
use rusqlite::types::{Value, ValueRef};

use crate::Fallible;
use crate::workload::{account, balance_in, draw, opening};

/// As many as share a commit in a busy process.
const CALLERS: usize = 64;

struct Filler {
    database: rusqlite::Connection,
    driver: Driver,
}

impl Filler {
    fn query(&self, Statement { sql, params, .. }: Statement) -> Fallible<Rows> {
        // Transactions and checkpoints are left out. Only a checkpoint names `holdbook_lock`.
        let skipped = ["BEGIN", "COMMIT", "ROLLBACK", "PRAGMA"];
        if skipped.iter().any(|word| sql.starts_with(word)) || sql.contains("holdbook_lock") {
            return Ok(Rows::new());
        }
        let params = params.into_iter().map(|param| match param {
            Param::Integer(integer) => Value::Integer(integer),
            Param::Text(text) => Value::Text(text),
        });
        let mut statement = self.database.prepare_cached(&sql)?;
        let columns = statement.column_count();
        let rows = statement.query_map(rusqlite::params_from_iter(params), |row| {
            let cell = |index| match row.get_ref(index)? {
                ValueRef::Integer(integer) => Ok(Cell::Integer(integer)),
                ValueRef::Null => Ok(Cell::Null),
                _ => row.get(index).map(Cell::Text),
            };
            (0..columns).map(cell).collect()
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn run(
        &mut self,
        commands: impl Iterator<Item = Command>,
        mut take: impl FnMut(Reply) -> Fallible<()>,
    ) -> Fallible<()> {
        let mut commands = commands.peekable();
        while commands.peek().is_some() {
            let now = Time::from_millis(UNIX_EPOCH.elapsed()?.as_millis().try_into()?);
            let mut step = self.driver.start(
                commands.by_ref().take(CALLERS).collect(),
                now,
                fastrand::u64(..),
            );
            let answers = loop {
                let statements = match step {
                    Step::Run(script) => script.statements.into_iter(),
                    Step::Done(answers) => break answers,
                    Step::Failed => return Err("only a caller's transaction fails a run".into()),
                };
                let rows = statements.map(|each| self.query(each)).collect::<Fallible<_>>()?;
                step = self.driver.resume(Ok(rows), now);
            };
            answers.into_iter().try_for_each(|answer| take(answer?))?;
        }
        Ok(())
    }

    fn balances(&mut self, accounts: usize) -> Fallible<Vec<i64>> {
        let mut balances = Vec::new();
        let reads = (0..accounts).map(|number| GetAccount::new(account(number)).into());
        self.run(reads, |reply| balance_in(reply).map(|balance| balances.push(balance)))?;
        Ok(balances)
    }
}

/// Adds `transfers` to the book in `file`, having opened its accounts if the file is new.
pub fn fill(file: &str, accounts: usize, transfers: usize) -> Fallible<()> {
    let (new, database) = (!std::fs::exists(file)?, rusqlite::Connection::open(file)?);
    database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2500000; BEGIN")?;
    database.set_prepared_statement_cache_capacity(256);
    let mut options = Options::new("main", Dialect::Sqlite);
    options.cache = 3 * accounts;
    let mut filler = Filler { database, driver: Driver::new(options)? };
    if new {
        filler.run(opening(accounts), |_| Ok(()))?;
    }

    let mut balances = filler.balances(accounts)?;
    let payments = (0..transfers).map(|_| draw(&mut balances, false));
    filler.run(payments.map(|each| Command::from(each.request()).key(each.key)), |_| Ok(()))?;
    assert!(filler.balances(accounts)? == balances, "the balances are not what was sent");
    Ok(filler.database.execute_batch("COMMIT")?)
}
