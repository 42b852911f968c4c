//! Running a driver's scripts on one connection.

use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use holdbook::driver::{Cell, Dialect, Failure, Options, Param, Rows, Script, Statement, Wait};
#[cfg(feature = "sqlite")]
use sqlx::Connection as _;
use sqlx::{
    AssertSqlSafe, ColumnIndex, Decode, Either, Encode, Executor, IntoArguments, Row, Type,
    TypeInfo, ValueRef,
};

use crate::database::Connector;
#[cfg(any(feature = "postgres", feature = "mysql"))]
use crate::server_connection::ServerConnection;
#[cfg(feature = "sqlite")]
use crate::sqlite_file::LogInode;

/// Connects when it first has a script to run. Dropping it closes its connection, so an
/// interrupted transaction never goes back to a pool.
pub(crate) struct Session {
    connector: Connector,
    options: Options,
    prepare: bool,
    connection: Option<Connection>,
    /// Whether its last connection failed. The idle ones may be to the same dead or demoted server.
    #[cfg_attr(not(any(feature = "postgres", feature = "mysql")), allow(dead_code))]
    has_failed: bool,
    /// When the run at hand times out.
    pub(crate) deadline: Instant,
    /// Which pool that run waited for in vain, if that is how it ended.
    pub(crate) exhausted: Option<Wait>,
}

enum Connection {
    #[cfg(feature = "sqlite")]
    Sqlite(sqlx::SqliteConnection, LogInode),
    #[cfg(feature = "postgres")]
    Postgresql { server: ServerConnection<sqlx::Postgres>, in_transaction: bool },
    #[cfg(feature = "mysql")]
    Mysql(ServerConnection<sqlx::MySql>),
}

impl Session {
    pub(crate) fn new(connector: Connector, options: Options, prepare: bool) -> Self {
        let deadline = Instant::now() + options.timeout();
        Self {
            connector,
            options,
            prepare,
            connection: None,
            has_failed: false,
            deadline,
            exhausted: None,
        }
    }

    /// After a failure, no transaction is open.
    pub(crate) async fn run(&mut self, script: Script) -> Result<Vec<Rows>, Failure> {
        if script.delay_ms > 0 {
            tokio::time::sleep(Duration::from_millis(script.delay_ms.into())).await;
        }
        if script.renews_timeout {
            self.deadline = Instant::now() + self.options.timeout();
        }
        self.exhausted = None;
        let connection = self.connection.take();
        if Instant::now() >= self.deadline {
            if let Some(connection) = connection {
                self.connection = connection.recover().await;
            }
            return Err(Failure::timed_out(Wait::Turn));
        }
        if connection.is_none() {
            self.connector.check_file()?;
        }
        let mut connection = match connection {
            Some(connection) => connection,
            None => match self.in_time(self.connect()).await {
                Some(Err(sqlx::Error::PoolTimedOut)) | None => {
                    self.exhausted = self.connector.exhausted();
                    return Err(Failure::timed_out(self.exhausted.unwrap_or(Wait::Connection)));
                }
                Some(connected) => connected.map_err(|error| failure(&error))?,
            },
        };
        let outcome = self.in_time(self.run_on(&mut connection, script.statements)).await;
        if let Some(Ok(rows)) = outcome {
            (self.connection, self.has_failed) = (Some(connection), false);
            return Ok(rows);
        }
        let error = outcome.and_then(Result::err);
        if error.is_none() {
            self.connector.drop_idle_connections();
        }
        let refused = error.as_ref().is_some_and(|error| !error.code.is_empty());
        if refused && self.options.dialect == Dialect::Mysql {
            self.in_time(connection.query("ROLLBACK".into(), Vec::new(), false)).await;
        }
        self.has_failed = true;
        self.connection = connection.recover().await;
        Err(error.unwrap_or_else(|| Failure::timed_out(Wait::Reply)))
    }

    async fn run_on(
        &self,
        connection: &mut Connection,
        statements: Vec<Statement>,
    ) -> Result<Vec<Rows>, Failure> {
        #[cfg(feature = "sqlite")]
        #[allow(irrefutable_let_patterns)]
        if let (Connector::Sqlite(file), Connection::Sqlite(raw, log)) =
            (&self.connector, &mut *connection)
        {
            file.before_script(raw, *log).await?;
        }
        let rows =
            connection.run(statements, self.prepare).await.map_err(|error| failure(&error))?;
        #[cfg(feature = "sqlite")]
        #[allow(irrefutable_let_patterns)]
        if let (Connector::Sqlite(file), Connection::Sqlite(_, log)) = (&self.connector, connection)
        {
            *log = file.after_script(*log)?;
        }
        Ok(rows)
    }

    /// `None` if the deadline came first. SQLite's thread would go on with a statement, so it is left
    /// to finish.
    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        if self.options.dialect == Dialect::Sqlite {
            return Some(work.await);
        }
        let left = self.deadline.saturating_duration_since(Instant::now());
        tokio::time::timeout(left, work).await.ok()
    }

    /// Gives a server's connection back to its pool at the end of a run.
    pub(crate) fn release(&mut self) {
        match self.connection.take() {
            None => {}
            #[cfg(feature = "sqlite")]
            connection @ Some(Connection::Sqlite(..)) => self.connection = connection,
            #[cfg(feature = "postgres")]
            Some(Connection::Postgresql { server, .. }) => server.release(),
            #[cfg(feature = "mysql")]
            Some(Connection::Mysql(server)) => server.release(),
        }
    }

    /// Whatever was to be committed has been, so an error in closing does not matter.
    pub(crate) async fn close(self) {
        #[cfg(feature = "sqlite")]
        if let Some(Connection::Sqlite(connection, _)) = self.connection {
            let _ = connection.close().await;
        }
    }

    async fn connect(&self) -> sqlx::Result<Connection> {
        let mut connection = match &self.connector {
            #[cfg(feature = "sqlite")]
            Connector::Sqlite(file) => {
                let create =
                    self.options.create && !self.options.read_only && !self.options.must_exist;
                let file = file.options.clone().create_if_missing(create);
                Connection::Sqlite(sqlx::SqliteConnection::connect_with(&file).await?, None)
            }
            #[cfg(feature = "postgres")]
            Connector::Postgresql(server) => Connection::Postgresql {
                server: ServerConnection::new(server, self.has_failed).await?,
                in_transaction: false,
            },
            #[cfg(feature = "mysql")]
            Connector::Mysql(server) => {
                Connection::Mysql(ServerConnection::new(server, self.has_failed).await?)
            }
        };
        for sql in self.options.connection_setup() {
            connection.query(sql, Vec::new(), false).await?;
        }
        Ok(connection)
    }
}

impl Connection {
    async fn run(&mut self, statements: Vec<Statement>, prepare: bool) -> sqlx::Result<Vec<Rows>> {
        // sqlx runs SQLite on another thread, and the round trip takes longer than a statement, so
        // a short script goes as one query. Longer ones vary too much to keep each one prepared.
        #[cfg(feature = "sqlite")]
        if matches!(self, Self::Sqlite(..)) && statements.len() <= 5 {
            let (sql, params): (Vec<_>, Vec<_>) =
                statements.into_iter().map(|each| (each.sql, each.params)).unzip();
            return self
                .query(sql.join(";"), params.into_iter().flatten().collect(), prepare)
                .await;
        }
        let mut results = Vec::new();
        for Statement { sql, params, .. } in statements {
            results.extend(self.query(sql, params, prepare).await?);
        }
        Ok(results)
    }

    async fn query(
        &mut self,
        sql: String,
        params: Vec<Param>,
        prepare: bool,
    ) -> sqlx::Result<Vec<Rows>> {
        match self {
            #[cfg(feature = "sqlite")]
            Self::Sqlite(connection, _) => {
                query::<sqlx::Sqlite>(connection, sql, params, prepare).await
            }
            #[cfg(feature = "postgres")]
            Self::Postgresql { server, in_transaction } => {
                let connection = server.connection()?;
                if prepare || params.is_empty() || *in_transaction {
                    *in_transaction |= sql.starts_with("BEGIN");
                    *in_transaction &= sql != "COMMIT" && sql != "ROLLBACK";
                    return query::<sqlx::Postgres>(connection, sql, params, prepare).await;
                }
                // sqlx parses and executes in two exchanges, and only a transaction keeps a pooler
                // from sending them to different backends.
                connection.execute("BEGIN").await?;
                let rows = query::<sqlx::Postgres>(connection, sql, params, false).await?;
                connection.execute("COMMIT").await.map(|_| rows)
            }
            #[cfg(feature = "mysql")]
            Self::Mysql(server) => {
                query::<sqlx::MySql>(server.connection()?, sql, params, prepare).await
            }
        }
    }

    /// Rolls back after a failure, and gives the connection if it can be used again.
    async fn recover(self) -> Option<Self> {
        #[cfg(feature = "sqlite")]
        #[allow(irrefutable_let_patterns)]
        if let Self::Sqlite(mut connection, log) = self {
            // This fails if no transaction is open.
            let _ = connection.execute("ROLLBACK").await;
            return Some(Self::Sqlite(connection, log));
        }
        None
    }
}

/// The rows of each statement in `sql`. It stops at the first statement that fails.
pub(crate) async fn query<Db>(
    connection: &mut Db::Connection,
    sql: String,
    params: Vec<Param>,
    prepare: bool,
) -> sqlx::Result<Vec<Rows>>
where
    Db: sqlx::Database + sqlx::database::HasStatementCache,
    for<'c> &'c mut Db::Connection: Executor<'c, Database = Db>,
    for<'v> i64: Type<Db> + Encode<'v, Db> + Decode<'v, Db>,
    for<'v> String: Type<Db> + Encode<'v, Db> + Decode<'v, Db>,
    usize: ColumnIndex<Db::Row>,
    Db::Arguments: IntoArguments<Db>,
{
    // The driver puts callers' text in parameters only.
    let sql = AssertSqlSafe(sql);
    let mut stream = if params.is_empty() {
        connection.fetch_many(sql)
    } else {
        let query = params.into_iter().fold(sqlx::query::<Db>(sql), |query, param| match param {
            Param::Integer(integer) => query.bind(integer),
            Param::Text(text) => query.bind(text),
        });
        connection.fetch_many(query.persistent(prepare))
    };
    let cell = |row: &Db::Row, index: usize| {
        let value = row.try_get_raw(index)?;
        if value.is_null() {
            Ok(Cell::Null)
        } else if value.type_info().name().contains("INT") {
            row.try_get_unchecked(index).map(Cell::Integer)
        } else {
            row.try_get_unchecked(index).map(Cell::Text)
        }
    };
    let (mut results, mut rows) = (Vec::new(), Rows::new());
    while let Some(next) = stream.try_next().await? {
        match next {
            Either::Left(_statement_ended) => results.push(std::mem::take(&mut rows)),
            Either::Right(row) => {
                rows.push((0..row.len()).map(|index| cell(&row, index)).collect::<Result<_, _>>()?)
            }
        }
    }
    Ok(results)
}

pub(crate) fn failure(error: &sqlx::Error) -> Failure {
    let Some(error) = error.as_database_error() else {
        return Failure::new("", error.to_string());
    };
    let message = error.message();
    #[cfg(feature = "mysql")]
    if let Some(error) = error.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>() {
        return Failure::new(error.number().to_string(), message);
    }
    Failure::new(error.code().unwrap_or_default(), message)
}
