//! Reading a database's URL, so that it means the same in every store. No database driver sees it.
//!
//! No problem that is reported here repeats any part of the URL but a parameter's name.

mod server;
#[cfg(test)]
mod tests;
mod tls;

use percent_encoding::percent_decode_str;
use serde::Serialize;
pub use server::ServerUrl;
pub use tls::{Tls, TlsMode};

use super::step::Dialect;
use crate::kernel::Error;
use crate::wire::invalid;

/// A URL, taken apart for a store. It has no `Debug`, for its password.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct DatabaseUrl {
    /// The kind of database.
    pub dialect: Dialect,
    /// What follows a `+` in the scheme, which only SQLAlchemy has a use for.
    pub driver: Option<String>,
    /// This goes into [`Options::inherited_schema`](super::Options::inherited_schema).
    pub schema: Option<String>,
    /// Where the database is.
    #[serde(flatten)]
    pub address: Address,
}

/// Where a database is.
#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Address {
    /// The path of a SQLite file, which may be relative.
    File(String),
    /// A PostgreSQL or MySQL server.
    Server(Box<ServerUrl>),
}

impl DatabaseUrl {
    /// Reads `url`, and refuses it as the input `field`.
    ///
    /// `variable` gives an environment variable, of which only those that begin with `PGSSL` are
    /// asked for. `exists` says whether there is a file at a path.
    pub fn parse(
        url: &str,
        field: &str,
        variable: &dyn Fn(&str) -> Option<String>,
        exists: &dyn Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        Self::read(url, variable, exists).map_err(|problem| invalid(field, problem).into())
    }

    fn read(
        url: &str,
        variable: &dyn Fn(&str) -> Option<String>,
        exists: &dyn Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let (scheme, rest) = url.trim_start().split_once("://").unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        let (kind, driver) = split(&scheme, '+');
        let dialect = match kind {
            "sqlite" => Dialect::Sqlite,
            "postgresql" | "postgres" => Dialect::Postgresql,
            "mysql" | "mariadb" => Dialect::Mysql,
            _ => return Err("must begin with sqlite:///, postgresql:// or mysql://".into()),
        };
        let (address, schema) = match dialect {
            Dialect::Sqlite => (Address::File(sqlite_path(rest, exists)?), None),
            Dialect::Postgresql | Dialect::Mysql => {
                let (server, schema) = ServerUrl::read(dialect, rest.trim_end(), variable)?;
                (Address::Server(server.into()), schema)
            }
        };
        Ok(Self { dialect, driver: driver.map(String::from), schema, address })
    }
}

fn sqlite_path(rest: &str, exists: &dyn Fn(&str) -> bool) -> Result<String, String> {
    let (path, query) = split(rest, '?');
    if let Some(query) = query {
        let name = query.split(['=', '&']).next().unwrap_or_default();
        return Err(format!("has the parameter {name:.64}, but a SQLite URL takes none"));
    }
    let Some(written) = path.strip_prefix('/').or(path.is_empty().then_some(path)) else {
        return Err("has two slashes, as for a host. Write three before a relative path, as in \
                    sqlite:///data/bank.db, and four before an absolute one"
            .into());
    };
    // As for a server. A line's end from a file of settings must not name another file.
    if written != written.trim_end() && exists(written) {
        return Err(
            "ends in white space, and so does the name of a file. To open that file, write \
                    a space as %20, or a line's end as %0D or %0A"
                .into(),
        );
    }
    let written = written.trim_end();
    let path = decode(written)?;
    if ["", ":memory:"].contains(&&*path) {
        return Err("must name a file, as in sqlite:///bank.db. For memory, give no URL".into());
    }
    // Opening the decoded name beside such a file could start an empty book in place of that one.
    if path != written && exists(written) {
        return Err("has a % escape, but a file has just that name, with the % in it. To open \
                    that file, write % as %25. To open the other, move that one away"
            .into());
    }
    Ok(path)
}

fn split(text: &str, at: char) -> (&str, Option<&str>) {
    text.split_once(at).map_or((text, None), |(first, rest)| (first, Some(rest)))
}

/// A `%` that begins no escape stands for itself.
fn decode(text: &str) -> Result<String, &'static str> {
    let decoded = percent_decode_str(text).decode_utf8().ok().filter(|text| !text.contains('\0'));
    decoded.map(String::from).ok_or("has a % escape that is not text. Write % itself as %25")
}

/// `ssl-mode`, `ssl_mode` and `sslMode` are one word.
fn normalize(text: &str) -> String {
    text.trim().to_ascii_lowercase().replace(['-', '_'], "")
}

fn bad_value(name: &str) -> String {
    format!("has a value for {name:.64} that is empty or not supported")
}

/// Sets a parameter that may be repeated only with the same value.
fn set_once(slot: &mut Option<String>, name: &str, value: &str) -> Result<(), String> {
    match slot.replace(value.into()) {
        _ if value.is_empty() => Err(bad_value(name)),
        Some(other) if other != value => Err(format!("has two values for {name:.64}")),
        _ => Ok(()),
    }
}
