//! Where a book is kept: a URL, or the application's pool.

use holdbook::driver::Dialect;
#[cfg(any(feature = "postgres", feature = "mysql"))]
use holdbook::driver::{ServerUrl, TlsMode};
use holdbook::{BookError, Error};

/// A database, made with `into()` from a URL or from an sqlx pool.
///
/// URLs are spelled as in Holdbook's other packages, so one setting serves them all:
/// `sqlite:///relative.db`, `sqlite:////absolute.db`, `postgresql://user@host/db` and
/// `mysql://user@host/db`. A `+driver` after the scheme is ignored. A URL that asks for TLS gets it
/// or fails.
///
/// From a URL, a store keeps one connection of its own, and a second once a call has had to wait
/// long for a lock. From a server's pool it borrows one for each call. From a SQLite pool it takes
/// only the options, since it changes a connection's settings.
#[derive(Clone)]
pub struct Database(Result<Connector, Error>);

/// How to connect to a database.
#[derive(Clone)]
pub(crate) enum Connector {
    #[cfg(feature = "sqlite")]
    Sqlite(Box<sqlx::sqlite::SqliteConnectOptions>),
    #[cfg(feature = "postgres")]
    Postgresql(Server<sqlx::Postgres>),
    #[cfg(feature = "mysql")]
    Mysql(Server<sqlx::MySql>),
}

#[cfg(any(feature = "postgres", feature = "mysql"))]
pub(crate) enum Server<Db: sqlx::Database> {
    Own(std::sync::Arc<<Db::Connection as sqlx::Connection>::Options>),
    Pool(sqlx::Pool<Db>),
}

#[cfg(any(feature = "postgres", feature = "mysql"))]
impl<Db: sqlx::Database> Clone for Server<Db> {
    fn clone(&self) -> Self {
        match self {
            Self::Own(options) => Self::Own(options.clone()),
            Self::Pool(pool) => Self::Pool(pool.clone()),
        }
    }
}

impl Database {
    pub(crate) fn connector(self) -> Result<Connector, Error> {
        self.0
    }
}

/// The error never quotes the URL, which may hold a password.
fn invalid_url(problem: impl ToString) -> Error {
    BookError::InvalidInput { field: "url".into(), problem: problem.to_string() }.into()
}

impl Connector {
    fn parse(url: &str) -> Result<Self, Error> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        match scheme.split_once('+').map_or(scheme, |(kind, _driver)| kind) {
            #[cfg(feature = "sqlite")]
            "sqlite" => match rest.strip_prefix('/') {
                Some(path) if !["", ":memory:"].contains(&path) && !path.contains('?') => {
                    // SQLite would take a relative `file:` for a URI, which can name an in-memory
                    // database.
                    let path = std::path::absolute(path).map_err(invalid_url)?;
                    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(path);
                    Ok(Self::Sqlite(options.into()))
                }
                _ => Err(invalid_url("must name a file and no more, as in sqlite:///bank.db")),
            },
            #[cfg(feature = "postgres")]
            "postgresql" | "postgres" => {
                Ok(Self::Postgresql(Server::Own(postgresql_options(rest)?.into())))
            }
            #[cfg(feature = "mysql")]
            "mysql" | "mariadb" => Ok(Self::Mysql(Server::Own(mysql_options(rest)?.into()))),
            _ => Err(invalid_url(
                "must start with sqlite://, postgresql:// or mysql://, and that feature of \
                 holdbook-store must be on",
            )),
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
fn postgresql_options(rest: &str) -> Result<sqlx::postgres::PgConnectOptions, Error> {
    use sqlx::postgres::{PgConnectOptions, PgSslMode};

    let ServerUrl { url, tls, .. } = ServerUrl::parse(&format!("postgres://{rest}"), "url", &[])?;
    // PgBouncer refuses a client that sets this.
    let mut options =
        url.parse::<PgConnectOptions>().map_err(invalid_url)?.extra_float_digits(None);
    let Some(tls) = tls else { return Ok(options) };
    options = tls.ca.iter().fold(options, PgConnectOptions::ssl_root_cert);
    options = tls.cert.iter().fold(options, PgConnectOptions::ssl_client_cert);
    options = tls.key.iter().fold(options, PgConnectOptions::ssl_client_key);
    Ok(options.ssl_mode(match tls.mode {
        TlsMode::Disable => PgSslMode::Disable,
        TlsMode::Prefer => PgSslMode::Prefer,
        TlsMode::NoVerify | TlsMode::Require => PgSslMode::Require,
        TlsMode::VerifyCa | TlsMode::VerifyFull => PgSslMode::VerifyFull,
    }))
}

#[cfg(feature = "mysql")]
fn mysql_options(rest: &str) -> Result<sqlx::mysql::MySqlConnectOptions, Error> {
    use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};

    let ServerUrl { url, tls, .. } =
        ServerUrl::parse(&format!("mysql://{rest}"), "url", &["tls-sni-servername"])?;
    let mut options = url.parse::<MySqlConnectOptions>().map_err(invalid_url)?;
    let Some(tls) = tls else { return Ok(options) };
    options = tls.ca.iter().fold(options, MySqlConnectOptions::ssl_ca);
    options = tls.cert.iter().fold(options, MySqlConnectOptions::ssl_client_cert);
    options = tls.key.iter().fold(options, MySqlConnectOptions::ssl_client_key);
    Ok(options.ssl_mode(match tls.mode {
        TlsMode::Disable => MySqlSslMode::Disabled,
        TlsMode::Prefer => MySqlSslMode::Preferred,
        TlsMode::NoVerify | TlsMode::Require => MySqlSslMode::Required,
        TlsMode::VerifyCa | TlsMode::VerifyFull => MySqlSslMode::VerifyIdentity,
    }))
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
        Self(Ok(Connector::Sqlite(options.into())))
    }
}

#[cfg(feature = "postgres")]
impl From<sqlx::PgPool> for Database {
    fn from(pool: sqlx::PgPool) -> Self {
        Self(Ok(Connector::Postgresql(Server::Pool(pool))))
    }
}

#[cfg(feature = "mysql")]
impl From<sqlx::MySqlPool> for Database {
    fn from(pool: sqlx::MySqlPool) -> Self {
        Self(Ok(Connector::Mysql(Server::Pool(pool))))
    }
}
