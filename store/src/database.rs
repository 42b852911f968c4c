//! Where a book is kept: a URL, or the application's pool.

use holdbook::driver::{Address, DatabaseUrl, Dialect, Failure, Wait};
#[cfg(any(feature = "postgres", feature = "mysql"))]
use holdbook::driver::{ServerUrl, TlsMode};
use holdbook::{BookError, Error};

#[cfg(any(feature = "postgres", feature = "mysql"))]
use crate::server_connection::{Server, SharedPools};
#[cfg(feature = "sqlite")]
use crate::sqlite_file::SqliteFile;

/// A database, made with `into()` from a URL or from an sqlx pool.
///
/// URLs are spelled as in Holdbook's other packages, so one setting serves them all:
/// `sqlite:///relative.db`, `sqlite:////absolute.db`, `postgresql://user@host/db` and
/// `mysql://user@host/db`. A `+driver` after the scheme is ignored. A URL that asks for TLS gets it
/// or fails.
///
/// A store borrows a server's connection for each call: from the application's pool, or from one that
/// all the stores of that URL share. From a SQLite pool it takes only the options, since it changes a
/// connection's settings.
pub struct Database(pub(crate) Result<(Connector, Option<String>), Error>);

impl Clone for Database {
    /// A store that is opened later may find another file at the same path.
    fn clone(&self) -> Self {
        Self(match self.0.clone() {
            #[cfg(feature = "sqlite")]
            Ok((Connector::Sqlite(file), schema)) => {
                Ok((Connector::Sqlite(SqliteFile::new(file.options.clone()).into()), schema))
            }
            other => other,
        })
    }
}

/// How to connect to a database.
#[derive(Clone)]
pub(crate) enum Connector {
    #[cfg(feature = "sqlite")]
    Sqlite(std::sync::Arc<SqliteFile>),
    #[cfg(feature = "postgres")]
    Postgresql(Server<sqlx::Postgres>),
    #[cfg(feature = "mysql")]
    Mysql(Server<sqlx::MySql>),
}

/// Runs `$work` with the server, if the database is on one, and otherwise gives the default.
macro_rules! on_server {
    ($connector:expr, $server:ident => $work:expr) => {
        match $connector {
            #[cfg(feature = "sqlite")]
            Connector::Sqlite(_) => Default::default(),
            #[cfg(feature = "postgres")]
            Connector::Postgresql($server) => $work,
            #[cfg(feature = "mysql")]
            Connector::Mysql($server) => $work,
        }
    };
}

/// The error never quotes the URL, which may hold a password.
fn invalid_url(problem: impl ToString) -> Error {
    BookError::InvalidInput { field: "url".into(), problem: problem.to_string() }.into()
}

impl Connector {
    /// Gives the URL's schema too.
    fn parse(url: &str) -> Result<(Self, Option<String>), Error> {
        let exists = |path: &str| std::path::Path::new(path).exists();
        let url = DatabaseUrl::parse(url, "url", &|name| std::env::var(name).ok(), &exists)?;
        let connector = match (url.dialect, url.address) {
            #[cfg(feature = "sqlite")]
            (_, Address::File(path)) => {
                // SQLite would take a relative `file:` for a URI, which can name an in-memory database.
                let path = std::path::absolute(path).map_err(invalid_url)?;
                let options = sqlx::sqlite::SqliteConnectOptions::new().filename(path);
                Self::Sqlite(SqliteFile::new(options).into())
            }
            #[cfg(feature = "postgres")]
            (Dialect::Postgresql, Address::Server(server)) => {
                static POOLS: SharedPools<sqlx::Postgres> = SharedPools::new(Vec::new());
                let options = postgresql_options(&server)?;
                Self::Postgresql(Server::shared(&POOLS, *server, options))
            }
            #[cfg(feature = "mysql")]
            (Dialect::Mysql, Address::Server(server)) => {
                static POOLS: SharedPools<sqlx::MySql> = SharedPools::new(Vec::new());
                let options = mysql_options(&server);
                Self::Mysql(Server::shared(&POOLS, *server, options))
            }
            _ => {
                return Err(invalid_url(
                    "is for a database whose feature of holdbook-store is off",
                ));
            }
        };
        Ok((connector, url.schema))
    }

    /// Counts a book as open until [`Connector::leave`], which may close its URL's connections.
    pub(crate) fn enter(&self) {
        on_server!(self, server => server.enter())
    }

    pub(crate) async fn leave(&self) {
        on_server!(self, server => server.leave().await)
    }

    pub(crate) fn drop_idle_connections(&self) {
        on_server!(self, server => server.drop_idle_connections())
    }

    /// What a call that has no connection is waiting for, if all are in use.
    pub(crate) fn exhausted(&self) -> Option<Wait> {
        on_server!(self, server => server.exhausted())
    }

    /// Fails if the book is in a SQLite file that has been replaced.
    pub(crate) fn check_file(&self) -> Result<(), Failure> {
        match self {
            #[cfg(feature = "sqlite")]
            Self::Sqlite(file) => file.check(None).map(drop),
            #[cfg(any(feature = "postgres", feature = "mysql"))]
            _ => Ok(()),
        }
    }

    pub(crate) fn dialect(&self) -> Dialect {
        match self {
            #[cfg(feature = "sqlite")]
            Self::Sqlite(_) => Dialect::Sqlite,
            #[cfg(feature = "postgres")]
            Self::Postgresql(_) => Dialect::Postgresql,
            #[cfg(feature = "mysql")]
            Self::Mysql(_) => Dialect::Mysql,
        }
    }
}

// sqlx trusts the public authorities beside the one that it is given, so without the host's name it
// would accept a certificate that anyone can get. That is why `VerifyCa` checks the name too.

#[cfg(feature = "postgres")]
fn postgresql_options(server: &ServerUrl) -> Result<sqlx::postgres::PgConnectOptions, Error> {
    use sqlx::ConnectOptions;
    use sqlx::postgres::{PgConnectOptions, PgSslMode};

    // Only from a URL does sqlx take `options` whole, and look in the password file for these parts.
    let mut url = sqlx_core::Url::parse("postgres://").map_err(invalid_url)?;
    let parts = [
        ("host", server.socket.clone().or(server.host.clone())),
        ("port", server.port.map(|port| port.to_string())),
        ("user", server.user.clone()),
        ("password", server.password.clone()),
        ("dbname", server.database.clone()),
        ("application_name", server.application_name.clone()),
        ("options", server.options.clone()),
    ];
    url.query_pairs_mut()
        .extend_pairs(parts.into_iter().filter_map(|(name, part)| Some((name, part?))));
    // PgBouncer refuses a client that sets this.
    let mut options =
        PgConnectOptions::from_url(&url).map_err(invalid_url)?.extra_float_digits(None);
    let tls = &server.tls;
    options = tls.ca.iter().fold(options, PgConnectOptions::ssl_root_cert);
    options = tls.cert.iter().fold(options, PgConnectOptions::ssl_client_cert);
    options = tls.key.iter().fold(options, PgConnectOptions::ssl_client_key);
    Ok(options.ssl_mode(match tls.mode {
        TlsMode::Disable => PgSslMode::Disable,
        TlsMode::Prefer => PgSslMode::Prefer,
        TlsMode::Require => PgSslMode::Require,
        TlsMode::VerifyCa | TlsMode::VerifyFull => PgSslMode::VerifyFull,
    }))
}

#[cfg(feature = "mysql")]
fn mysql_options(server: &ServerUrl) -> sqlx::mysql::MySqlConnectOptions {
    use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};

    let (mut options, tls) = (MySqlConnectOptions::new(), &server.tls);
    options = server.host.as_deref().into_iter().fold(options, MySqlConnectOptions::host);
    options = server.socket.iter().fold(options, MySqlConnectOptions::socket);
    options = server.port.into_iter().fold(options, MySqlConnectOptions::port);
    options = server.user.as_deref().into_iter().fold(options, MySqlConnectOptions::username);
    options = server.password.as_deref().into_iter().fold(options, MySqlConnectOptions::password);
    options = server.database.as_deref().into_iter().fold(options, MySqlConnectOptions::database);
    options = tls.ca.iter().fold(options, MySqlConnectOptions::ssl_ca);
    options = tls.cert.iter().fold(options, MySqlConnectOptions::ssl_client_cert);
    options = tls.key.iter().fold(options, MySqlConnectOptions::ssl_client_key);
    options.ssl_mode(match tls.mode {
        TlsMode::Disable => MySqlSslMode::Disabled,
        TlsMode::Prefer => MySqlSslMode::Preferred,
        TlsMode::Require => MySqlSslMode::Required,
        TlsMode::VerifyCa | TlsMode::VerifyFull => MySqlSslMode::VerifyIdentity,
    })
}

impl From<&str> for Database {
    fn from(url: &str) -> Self {
        Self(Connector::parse(url))
    }
}

impl From<&String> for Database {
    fn from(url: &String) -> Self {
        url.as_str().into()
    }
}

impl From<String> for Database {
    fn from(url: String) -> Self {
        url.as_str().into()
    }
}

#[cfg(feature = "sqlite")]
impl From<sqlx::SqlitePool> for Database {
    fn from(pool: sqlx::SqlitePool) -> Self {
        let options = (*pool.connect_options()).clone();
        // An empty name is a temporary file, and the last is what sqlx makes of `sqlite::memory:`.
        let name = options.get_filename().to_string_lossy();
        if ["", ":memory:"].contains(&&*name) || name.starts_with("file:sqlx-in-memory") {
            return Self(Err(invalid_url("must name a file, as in sqlite:///bank.db")));
        }
        Self(Ok((Connector::Sqlite(SqliteFile::new(options).into()), None)))
    }
}

#[cfg(feature = "postgres")]
impl From<sqlx::PgPool> for Database {
    fn from(pool: sqlx::PgPool) -> Self {
        Self(Ok((Connector::Postgresql(Server::Application(pool)), None)))
    }
}

#[cfg(feature = "mysql")]
impl From<sqlx::MySqlPool> for Database {
    fn from(pool: sqlx::MySqlPool) -> Self {
        Self(Ok((Connector::Mysql(Server::Application(pool)), None)))
    }
}
