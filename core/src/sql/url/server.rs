//! The parts and the parameters of a PostgreSQL or MySQL URL.

use serde::Serialize;

use super::tls::{Tls, TlsMode, TlsRequest};
use super::{bad_value, decode, normalize, set_once, split};
use crate::sql::step::Dialect;

const CONNECTION_LIMIT: u16 = 10;

/// How to connect to a server. Books whose URLs are equal in all this can share connections. A part
/// that is left out is left to the database's driver. It has no `Debug`, for its password.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServerUrl {
    /// A name or an IP address, without brackets.
    pub host: Option<String>,
    /// In place of a host: the folder of PostgreSQL's socket, or the file of MySQL's.
    pub socket: Option<String>,
    /// The port.
    pub port: Option<u16>,
    /// The user.
    pub user: Option<String>,
    /// The user's password.
    pub password: Option<String>,
    /// The database on that server.
    pub database: Option<String>,
    /// For PostgreSQL: the name under which the server lists the connections.
    pub application_name: Option<String>,
    /// For PostgreSQL: the settings of a new connection, such as `-c search_path=x`.
    pub options: Option<String>,
    /// The most connections that a process keeps for this URL.
    pub connection_limit: u16,
    /// A store gives at least this, or fails.
    pub tls: Tls,
}

#[derive(Default)]
struct Parameters {
    host: Option<String>,
    port: Option<String>,
    user: Option<String>,
    password: Option<String>,
    schema: Option<String>,
    application_name: Option<String>,
    options: Option<String>,
    connection_limit: Option<String>,
    tls: TlsRequest,
}

impl Parameters {
    fn read(dialect: Dialect, query: &str) -> Result<Self, String> {
        let mut found = Self::default();
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            // As in a form.
            let parameter = parameter.replace('+', " ");
            let (name, value) = split(&parameter, '=');
            found.take(dialect, &decode(name)?, &decode(value.unwrap_or_default())?)?;
        }
        Ok(found)
    }

    fn take(&mut self, dialect: Dialect, name: &str, value: &str) -> Result<(), String> {
        use Dialect::{Mysql, Postgresql};
        if ["?ssl", ";ssl", "?tls", ";tls"].iter().any(|start| normalize(value).contains(start)) {
            return Err(format!("must have & after the value of {name:.64}"));
        }
        let refused =
            |advice| format!("has the parameter {name:.64}, which is not supported{advice}");
        let slot = match (&*normalize(name), dialect) {
            ("user", _) => &mut self.user,
            ("password", _) => &mut self.password,
            ("connectionlimit", _) => &mut self.connection_limit,
            ("host", Postgresql) => &mut self.host,
            ("port", Postgresql) => &mut self.port,
            ("schema", Postgresql) => &mut self.schema,
            ("applicationname", Postgresql) => &mut self.application_name,
            ("options", Postgresql) => &mut self.options,
            ("unixsocket" | "socket" | "socketpath", Mysql) if value.starts_with('/') => {
                &mut self.host
            }
            ("unixsocket" | "socket" | "socketpath", Mysql) => {
                return Err(format!("must have an absolute path for {name:.64}"));
            }
            ("charset", Mysql) if normalize(value) == "utf8mb4" => return Ok(()),
            ("charset", Mysql) => return Err("has a charset, which must be utf8mb4".into()),
            _ if self.tls.take(name, value)? => return Ok(()),
            ("dbname" | "database" | "db" | "schema", _) => {
                return Err(refused(": name the database after the host, as in host/bank"));
            }
            ("currentschema" | "searchpath", Postgresql) => return Err(refused(": use schema")),
            ("pgbouncer", _) => return Err(refused(": turn the option `prepare` off")),
            (other, _) if other.ends_with("timeout") => {
                return Err(refused(": use the option `timeout`"));
            }
            _ => return Err(refused(": leave it out, or give a pool or an engine of your own")),
        };
        set_once(slot, name, value)
    }
}

impl ServerUrl {
    /// Reads what follows the scheme. Gives the schema too.
    pub(super) fn read(
        dialect: Dialect,
        rest: &str,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<(Self, Option<String>), String> {
        let part =
            |text: Option<&str>| text.filter(|text| !text.is_empty()).map(decode).transpose();
        let (login, rest) = split_login(rest)?;
        let (user, password) = split(login, ':');
        let (address, query) = split(rest, '?');
        let (address, database) = split(address, '/');
        let (host, port) = split_port(address)?;
        let given = Parameters::read(dialect, query.unwrap_or_default())?;

        // As in libpq, a parameter takes the place of the part that it names.
        let host = given.host.or(part(Some(host))?);
        if host.as_ref().is_some_and(|host| host.contains(',')) {
            return Err(ONE_HOST.into());
        }
        let port = given.port.or(part(port)?).map(|port| positive(&port));
        let port = port.map(|port| port.ok_or("has a port that is not 1 to 65535")).transpose()?;
        let connection_limit = match given.connection_limit {
            Some(limit) => positive(&limit).ok_or_else(|| bad_value("connection_limit"))?,
            None => CONNECTION_LIMIT,
        };
        let database = part(database)?;
        if database.is_none() && dialect == Dialect::Mysql {
            return Err("must name a database, as in mysql://user@host/bank".into());
        }
        let is_socket = host.as_ref().is_some_and(|host| host.starts_with('/'));
        let is_postgresql = dialect == Dialect::Postgresql;
        let mut tls = given.tls.resolve(&|name| variable(name).filter(|_| is_postgresql))?;
        // PostgreSQL has no TLS on a socket, and libpq asks for none there.
        if is_socket && (is_postgresql || tls.mode == TlsMode::Prefer) {
            tls = Tls { mode: TlsMode::Disable, ca: None, cert: None, key: None };
        }
        let (socket, host) = if is_socket { (host, None) } else { (None, host) };
        let server = Self {
            host,
            socket,
            port,
            user: given.user.or(part(Some(user))?),
            password: given.password.or(part(password)?),
            database,
            application_name: given.application_name,
            options: given.options,
            connection_limit,
            tls,
        };
        Ok((server, given.schema))
    }
}

const ONE_HOST: &str = "must name one host. For several, give a pool or an engine of your own";

fn positive(text: &str) -> Option<u16> {
    text.parse().ok().filter(|number| *number > 0)
}

fn split_port(address: &str) -> Result<(&str, Option<&str>), &'static str> {
    if address.contains(',') {
        return Err(ONE_HOST);
    }
    let Some(bracketed) = address.strip_prefix('[') else { return Ok(split(address, ':')) };
    match split(bracketed, ']') {
        (host, Some("")) => Ok((host, None)),
        (host, Some(rest)) if rest.starts_with(':') => Ok((host, Some(&rest[1..]))),
        _ => Err("must write an IPv6 address as [::1] or [::1]:5432"),
    }
}

/// The `user:password`, which may be empty, and what follows its `@`.
fn split_login(rest: &str) -> Result<(&str, &str), &'static str> {
    const AMBIGUOUS: &str = "has an @ that may or may not end its password. In a password or a \
                             parameter, write @ as %40";
    // As in SQLAlchemy, a password may hold `/`, `?` and `#`.
    let password_end = rest
        .find([':', '/', '?'])
        .filter(|&at| rest[at..].starts_with(':'))
        .and_then(|colon| Some(colon + rest[colon..].find('@')?));
    let start = password_end.unwrap_or(0);
    let host_end = rest[start..].find(['/', '?']).map_or(rest.len(), |at| start + at);
    let Some(at) = rest[..host_end].rfind('@') else { return Ok(("", rest)) };
    let (login, after) = (&rest[..at], &rest[at + 1..]);
    let Some((_, password)) = login.split_once(':') else { return Ok((login, after)) };
    // Splitting in the wrong place would take part of a password for the host, which errors show.
    let past_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port_and_query = past_digits.len() < password.len()
        && past_digits.starts_with(['/', '?'])
        && past_digits.split_once('?').is_some_and(|(_, query)| query.contains('='));
    if after.contains('@') || is_port_and_query {
        return Err(AMBIGUOUS);
    }
    Ok((login, after))
}
