//! Running statements on a caller's connection, in a future that can be dropped at any point.

use futures_util::future::BoxFuture;
use holdbook::driver::{Dialect, Param, Rows};
use holdbook::{BookError, Error};
use sqlx_core::transaction::{
    TransactionManager, begin_ansi_transaction_sql, commit_ansi_transaction_sql,
};

use crate::WithinError;
use crate::session::{failure, query};

/// A database whose transactions a book can join: `sqlx::Sqlite`, `sqlx::Postgres` or `sqlx::MySql`.
pub trait Joinable: sqlx::Database + sealed::Queries {}

impl<Db: sealed::Queries> Joinable for Db {}

mod sealed {
    use super::{BoxFuture, Dialect, Param, Rows};

    pub trait Queries: sqlx::Database {
        const DIALECT: Dialect;

        fn query(
            connection: &mut Self::Connection,
            sql: String,
            params: Vec<Param>,
            prepare: bool,
        ) -> BoxFuture<'_, sqlx::Result<Vec<Rows>>>;
    }
}

#[cfg(feature = "sqlite")]
impl sealed::Queries for sqlx::Sqlite {
    const DIALECT: Dialect = Dialect::Sqlite;

    fn query(
        connection: &mut Self::Connection,
        sql: String,
        params: Vec<Param>,
        prepare: bool,
    ) -> BoxFuture<'_, sqlx::Result<Vec<Rows>>> {
        Box::pin(query::<Self>(connection, sql, params, prepare))
    }
}

#[cfg(feature = "postgres")]
impl sealed::Queries for sqlx::Postgres {
    const DIALECT: Dialect = Dialect::Postgresql;

    fn query(
        connection: &mut Self::Connection,
        sql: String,
        params: Vec<Param>,
        prepare: bool,
    ) -> BoxFuture<'_, sqlx::Result<Vec<Rows>>> {
        Box::pin(query::<Self>(connection, sql, params, prepare))
    }
}

#[cfg(feature = "mysql")]
impl sealed::Queries for sqlx::MySql {
    const DIALECT: Dialect = Dialect::Mysql;

    /// A connection that is dropped while sqlx prepares a statement hangs at its next. So nothing is
    /// prepared, and text goes in hexadecimal, which needs no escaping under any `sql_mode`.
    fn query(
        connection: &mut Self::Connection,
        sql: String,
        params: Vec<Param>,
        _prepare: bool,
    ) -> BoxFuture<'_, sqlx::Result<Vec<Rows>>> {
        let mut pieces = sql.split('?');
        let mut text = String::from(pieces.next().unwrap_or_default());
        for (param, piece) in params.into_iter().zip(pieces) {
            match param {
                Param::Integer(integer) => text += &integer.to_string(),
                Param::Text(value) => {
                    let digits = value.bytes().flat_map(|byte| [byte >> 4, byte & 0xf]);
                    text += "_utf8mb4 X'";
                    text.extend(digits.filter_map(|digit| char::from_digit(digit.into(), 16)));
                    text += "'";
                }
            }
            text += piece;
        }
        Box::pin(query::<Self>(connection, text, Vec::new(), false))
    }
}

/// A savepoint around one call. Dropping it queues a rollback, which sqlx sends before the caller's
/// next statement.
///
/// sqlx's nested `Transaction` will not do. Dropped while it begins, it rolls back the caller's
/// whole transaction, whose `commit` then succeeds. Dropped while it commits, it fails that `commit`.
///
/// This needs sqlx 0.9.1, which counts a savepoint before it waits for the database. In 0.9.0, a call
/// that is dropped during its `SAVEPOINT` rolls back the caller's whole transaction here too.
pub(crate) struct Savepoint<'a, Db: Joinable> {
    connection: &'a mut Db::Connection,
    /// Of the caller's transaction, as sqlx counts it.
    depth: usize,
    open: bool,
}

impl<'a, Db: Joinable> Savepoint<'a, Db> {
    pub(crate) async fn begin(connection: &'a mut Db::Connection) -> Result<Self, WithinError> {
        let no_transaction = || Error::from(BookError::NoTransaction {}).into();
        if Db::DIALECT == Dialect::Sqlite {
            // Its thread keeps the count, and may not have reached the rollback of a dropped call.
            sqlx::Connection::ping(connection).await?;
        }
        let depth = Db::TransactionManager::get_transaction_depth(connection);
        if depth == 0 {
            return Err(no_transaction());
        }
        // The database may have ended the transaction without sqlx's knowledge.
        match Db::TransactionManager::begin(connection, None).await {
            Ok(()) => {}
            Err(sqlx::Error::BeginFailed) => return Err(no_transaction()),
            Err(error) => {
                // sqlx has queued a rollback, whose failure must not reach the caller's own.
                let _ = sqlx::Connection::ping(connection).await;
                let outside = failure(&error).code == "25P01";
                return Err(if outside { no_transaction() } else { error.into() });
            }
        }
        // On SQLite, sqlx then begins another.
        let nested = Db::TransactionManager::get_transaction_depth(connection) > depth;
        let savepoint = Self { connection, depth, open: true };
        if nested { Ok(savepoint) } else { Err(no_transaction()) }
    }

    pub(crate) async fn query(
        &mut self,
        sql: String,
        params: Vec<Param>,
        prepare: bool,
    ) -> sqlx::Result<Vec<Rows>> {
        Db::query(self.connection, sql, params, prepare).await
    }

    /// Keeps what was done. Only a rollback lowers sqlx's count without a wait, so this makes the
    /// savepoint again, and rolls back to that.
    pub(crate) async fn keep(mut self) -> sqlx::Result<()> {
        let again = begin_ansi_transaction_sql(self.depth);
        self.query(again.as_str().into(), Vec::new(), false).await?;
        // MySQL replaces a savepoint of the same name, and the others keep both.
        self.end(if Db::DIALECT == Dialect::Mysql { 1 } else { 2 }).await
    }

    /// This fails if the transaction is gone already, as after a deadlock on MySQL.
    pub(crate) async fn roll_back(mut self) {
        let _ = self.end(1).await;
    }

    async fn end(&mut self, savepoints: usize) -> sqlx::Result<()> {
        self.queue_rollback();
        let release = commit_ansi_transaction_sql(self.depth + 1);
        let sql = vec![release.as_str(); savepoints].join(";");
        self.query(sql, Vec::new(), false).await.map(drop)
    }

    fn queue_rollback(&mut self) {
        if std::mem::take(&mut self.open) {
            Db::TransactionManager::start_rollback(self.connection);
        }
    }
}

impl<Db: Joinable> Drop for Savepoint<'_, Db> {
    fn drop(&mut self) {
        self.queue_rollback();
    }
}
