//! The ledger that one would write by hand: on sqlx in a database, and on rusqlite in memory.

use std::sync::LazyLock;

use sqlx::{AssertSqlSafe, Connection, Executor, MySqlConnection, PgConnection, SqliteConnection};

use crate::Fallible;
use crate::workload::{FUNDS, Payment, account};

const SETTINGS: &str = include_str!("../sql/settings.sql");
const NO_HOLDS: &str = "only the baselines on PostgreSQL have holds";

/// The statements in one of the files in `sql/`.
macro_rules! statements {
    ($file:literal, $marks:path) => {{
        static STATEMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
            include_str!(concat!("../sql/", $file)).split(';').map($marks).collect()
        });
        std::array::from_fn(|index| LazyLock::force(&STATEMENTS)[index].as_str())
    }};
}

/// Marks the parameters as PostgreSQL does.
fn numbered(text: &str) -> String {
    (1..=8).fold(text.to_owned(), |text, number| text.replacen('?', &format!("${number}"), 1))
}

fn sqlite_transfer() -> [&'static str; 3] {
    statements!("transfer.sql", str::to_owned)
}

fn postgresql_transfer() -> [&'static str; 3] {
    statements!("transfer.sql", numbered)
}

fn postgresql_hold() -> [&'static str; 4] {
    statements!("hold.sql", numbered)
}

pub enum ByHand {
    Sqlite(SqliteConnection),
    Mysql(MySqlConnection),
    Plain(PgConnection),
    Function(PgConnection),
}

macro_rules! transfer {
    ($transaction:expr, $statements:expr, $payment:expr) => {{
        let (mut transaction, [record, change, enter]) = ($transaction.await?, $statements);
        let Payment { key, source, destination, amount } = $payment;
        let record = sqlx::query_scalar(record).bind(key).bind(source).bind(destination);
        let made: Option<i64> = record.bind(amount).fetch_optional(&mut *transaction).await?;
        if let Some(made) = made {
            let mut enter = sqlx::query(enter);
            for (account, gain) in $payment.legs() {
                let change = sqlx::query_scalar(change).bind(gain).bind(account);
                let balance: i64 = change.fetch_one(&mut *transaction).await?;
                enter = enter.bind(made).bind(account).bind(gain).bind(balance);
            }
            enter.execute(&mut *transaction).await?;
        }
        transaction.commit().await?
    }};
}

impl ByHand {
    pub async fn connect(url: &str, function: bool) -> Fallible<Self> {
        if let Some(file) = url.strip_prefix("sqlite:///") {
            let mut connection = SqliteConnection::connect(&format!("sqlite:{file}")).await?;
            connection
                .execute(AssertSqlSafe(format!("{SETTINGS}PRAGMA busy_timeout = 10000")))
                .await?;
            return Ok(Self::Sqlite(connection));
        }
        if url.starts_with("mysql") {
            return Ok(Self::Mysql(MySqlConnection::connect(url).await?));
        }
        let connection = PgConnection::connect(url).await?;
        Ok(if function { Self::Function(connection) } else { Self::Plain(connection) })
    }

    pub async fn send(&mut self, payment: &Payment) -> Fallible<()> {
        match self {
            Self::Sqlite(connection) => {
                transfer!(connection.begin_with("BEGIN IMMEDIATE"), sqlite_transfer(), payment)
            }
            Self::Mysql(connection) => transfer_on_mysql(connection, payment).await?,
            Self::Plain(connection) => {
                transfer!(connection.begin(), postgresql_transfer(), payment)
            }
            Self::Function(connection) => {
                let Payment { key, source, destination, amount } = payment;
                let call = sqlx::query("SELECT transfer($1, $2, $3, $4)").bind(key).bind(source);
                call.bind(destination).bind(amount).execute(connection).await?;
            }
        }
        Ok(())
    }

    /// Gives the hold's id.
    pub async fn hold(&mut self, payment: &Payment) -> Fallible<i64> {
        let Payment { key, source, destination, amount } = payment;
        let bound = |text: &'static str| {
            sqlx::query_scalar(text).bind(key).bind(source).bind(destination).bind(amount)
        };
        match self {
            Self::Plain(connection) => {
                let [record, reserve, ..] = postgresql_hold();
                let mut transaction = connection.begin().await?;
                let made = bound(record).fetch_one(&mut *transaction).await?;
                sqlx::query(reserve).bind(amount).bind(source).execute(&mut *transaction).await?;
                transaction.commit().await?;
                Ok(made)
            }
            Self::Function(connection) => {
                Ok(bound("SELECT hold($1, $2, $3, $4)").fetch_one(connection).await?)
            }
            Self::Sqlite(_) | Self::Mysql(_) => Err(NO_HOLDS.into()),
        }
    }

    pub async fn capture(&mut self, hold: i64) -> Fallible<()> {
        match self {
            Self::Plain(connection) => capture_plainly(connection, hold).await,
            Self::Function(connection) => {
                sqlx::query("SELECT capture($1)").bind(hold).execute(connection).await?;
                Ok(())
            }
            Self::Sqlite(_) | Self::Mysql(_) => Err(NO_HOLDS.into()),
        }
    }
}

async fn capture_plainly(connection: &mut PgConnection, hold: i64) -> Fallible<()> {
    let ([record, _, enter], [.., end, change]) = (postgresql_transfer(), postgresql_hold());
    let mut transaction = connection.begin().await?;
    let (key, source, destination, amount): (String, String, String, i64) =
        sqlx::query_as(end).bind(hold).fetch_one(&mut *transaction).await?;
    let record = sqlx::query_scalar(record).bind(&key).bind(&source).bind(&destination);
    let made: i64 = record.bind(amount).fetch_one(&mut *transaction).await?;
    let (payment, mut enter) = (Payment { key, source, destination, amount }, sqlx::query(enter));
    for (account, gain) in payment.legs() {
        let change = sqlx::query_scalar(change).bind(gain).bind((-gain).max(0)).bind(account);
        let balance: i64 = change.fetch_one(&mut *transaction).await?;
        enter = enter.bind(made).bind(account).bind(gain).bind(balance);
    }
    enter.execute(&mut *transaction).await?;
    Ok(transaction.commit().await?)
}

/// As many statements as elsewhere, though MySQL's `UPDATE` returns no rows.
async fn transfer_on_mysql(connection: &mut MySqlConnection, payment: &Payment) -> Fallible<()> {
    let [record, change, enter]: [&str; 3] = statements!("transfer_mysql.sql", str::to_owned);
    let Payment { key, source, destination, amount } = payment;
    let mut transaction = connection.begin().await?;
    let record = sqlx::query(record).bind(key).bind(source).bind(destination).bind(amount);
    let recorded = record.execute(&mut *transaction).await?;
    if recorded.rows_affected() == 1 {
        let mut enter = sqlx::query(enter);
        for (account, gain) in payment.legs() {
            sqlx::query(change).bind(gain).bind(account).execute(&mut *transaction).await?;
            enter = enter.bind(recorded.last_insert_id()).bind(account).bind(gain).bind(account);
        }
        enter.execute(&mut *transaction).await?;
    }
    Ok(transaction.commit().await?)
}

pub struct InMemory(rusqlite::Connection);

impl InMemory {
    pub fn new(accounts: usize) -> Fallible<Self> {
        let database = rusqlite::Connection::open_in_memory()?;
        database.execute_batch(SETTINGS)?;
        database.execute_batch(include_str!("../sql/sqlite.sql"))?;
        for id in (0..accounts).map(account) {
            database.execute("INSERT INTO accounts VALUES (?, 'KRW', ?)", (id, FUNDS))?;
        }
        Ok(Self(database))
    }

    pub fn send(&self, payment: &Payment) -> Fallible<()> {
        let ([record, change, enter], sql) =
            (sqlite_transfer(), |text| self.0.prepare_cached(text));
        let Payment { key, source, destination, amount } = payment;
        let integer = |row: &rusqlite::Row| row.get::<_, i64>(0);
        sql("BEGIN")?.execute([])?;
        let made = sql(record)?.query_row((key, source, destination, amount), integer)?;
        let [(one, gain), (other, loss)] = payment.legs();
        let first = sql(change)?.query_row((gain, one), integer)?;
        let second = sql(change)?.query_row((loss, other), integer)?;
        sql(enter)?.execute((made, one, gain, first, made, other, loss, second))?;
        sql("COMMIT")?.execute([])?;
        Ok(())
    }

    pub fn balance(&self, id: &str) -> Fallible<i64> {
        Ok(self.0.query_row("SELECT balance FROM accounts WHERE id = ?", [id], |row| row.get(0))?)
    }

    pub fn transfers(&self) -> Fallible<i64> {
        Ok(self.0.query_row("SELECT count(*) / 2 FROM entries", [], |row| row.get(0))?)
    }
}
