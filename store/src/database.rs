//! Where a book is kept: a URL, or the application's pool.

use holdbook::driver::Dialect;
use holdbook::{BookError, Error};

/// A database, made with `into()` from a URL or from an sqlx pool.
///
/// URLs are spelled as in Holdbook's other packages, so one setting serves them all:
/// `sqlite:///relative.db`, `sqlite:////absolute.db`, `postgresql://user@host/db` and
/// `mysql://user@host/db`. A `+driver` after the scheme is ignored.
///
/// From a URL, a store keeps one connection of its own. From a server's pool it borrows one for
/// each call. From a SQLite pool it takes only the options, since it changes a connection's settings.
#[derive(Clone)]
pub struct Database(Result<Source, Error>);

#[derive(Clone)]
pub(crate) enum Source {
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
    pub(crate) fn source(self) -> Result<Source, Error> {
        self.0
    }
}

/// The URL itself is never part of the problem, as it may hold a password.
fn invalid_url(problem: impl ToString) -> Error {
    BookError::InvalidInput { field: "url".into(), problem: problem.to_string() }.into()
}

impl Source {
    fn parse(url: &str) -> Result<Self, Error> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        match scheme.split_once('+').map_or(scheme, |(kind, _driver)| kind) {
            #[cfg(feature = "sqlite")]
            "sqlite" => match rest.strip_prefix('/') {
                Some(path) if !["", ":memory:"].contains(&path) && !path.contains('?') => {
                    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(path);
                    Ok(Self::Sqlite(options.into()))
                }
                _ => Err(invalid_url("must name a file and no more, as in sqlite:///bank.db")),
            },
            #[cfg(feature = "postgres")]
            "postgresql" | "postgres" => {
                let options =
                    format!("postgres://{rest}").parse::<sqlx::postgres::PgConnectOptions>();
                // PgBouncer refuses a client that sets this.
                let options = options.map_err(invalid_url)?.extra_float_digits(None);
                Ok(Self::Postgresql(Server::Own(options.into())))
            }
            #[cfg(feature = "mysql")]
            "mysql" | "mariadb" => {
                let options = format!("mysql://{rest}").parse::<sqlx::mysql::MySqlConnectOptions>();
                Ok(Self::Mysql(Server::Own(options.map_err(invalid_url)?.into())))
            }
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

impl From<&str> for Database {
    fn from(url: &str) -> Self {
        Self(Source::parse(url))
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
        Self(Ok(Source::Sqlite(Box::new((*pool.connect_options()).clone()))))
    }
}

#[cfg(feature = "postgres")]
impl From<sqlx::PgPool> for Database {
    fn from(pool: sqlx::PgPool) -> Self {
        Self(Ok(Source::Postgresql(Server::Pool(pool))))
    }
}

#[cfg(feature = "mysql")]
impl From<sqlx::MySqlPool> for Database {
    fn from(pool: sqlx::MySqlPool) -> Self {
        Self(Ok(Source::Mysql(Server::Pool(pool))))
    }
}
