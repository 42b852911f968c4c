//! Reading a database server's URL, so that every store finds the same password and TLS in it.
//!
//! No problem that is reported here repeats any part of the URL but a parameter's name.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;

use super::tls::{Tls, TlsRequest};
use crate::kernel::Error;
use crate::wire::invalid;

/// Every character but the unreserved ones of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A PostgreSQL or MySQL URL, taken apart for a store. It has no `Debug`, for its password.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct ServerUrl {
    /// The URL without the parameters that `tls` stands for, and escaped so that every database
    /// driver splits it in the same places.
    pub url: String,
    /// What it asks of TLS, if anything. A store gives at least that, or fails.
    pub tls: Option<Tls>,
}

impl ServerUrl {
    /// Reads `url`, and refuses it as the input `field`.
    ///
    /// `driver_parameters` are the further TLS parameters that the store's database driver obeys,
    /// such as `sslcrl`. They stay in the URL. Any other is refused, since drivers ignore them.
    pub fn parse(url: &str, field: &str, driver_parameters: &[&str]) -> Result<Self, Error> {
        Self::read(url.trim(), driver_parameters).map_err(|problem| invalid(field, problem).into())
    }

    fn read(url: &str, driver_parameters: &[&str]) -> Result<Self, String> {
        let (scheme, rest) = url.split_once("://").ok_or("must be a database URL")?;
        let (login, rest) = split_login(rest)?;
        // Some drivers would drop everything after a `#`, and with it the TLS parameters.
        let rest = rest.replace('#', "%23").replace(' ', "%20");
        let (address, query) = rest.split_once('?').unwrap_or((&rest, ""));

        let (mut request, mut kept) = (TlsRequest::default(), Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            let (name, value) = (decode(name), decode(value));
            if !request.take(&name, &value, driver_parameters.contains(&&*name))? {
                kept.push(parameter);
            }
        }
        let query = if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) };
        let tls = request.resolve(scheme.starts_with("postgres"));
        Ok(Self { url: format!("{scheme}://{login}{address}{query}"), tls })
    }
}

/// The escaped `user:password@`, if there is one, and what follows it.
fn split_login(rest: &str) -> Result<(String, &str), &'static str> {
    const AMBIGUOUS: &str = "has an @ that may or may not end its password. In a password or a \
                             parameter, write @ as %40";
    // As in SQLAlchemy, a password may hold `/`, `?` and `#`.
    let password_end = rest
        .find([':', '/', '?'])
        .filter(|&at| rest[at..].starts_with(':'))
        .and_then(|colon| Some(colon + rest[colon..].find('@')?));
    let start = password_end.unwrap_or(0);
    let host_end = rest[start..].find(['/', '?']).map_or(rest.len(), |at| start + at);
    let Some(at) = rest[..host_end].rfind('@') else { return Ok((String::new(), rest)) };
    let (login, after) = (&rest[..at], &rest[at + 1..]);
    let Some((user, password)) = login.split_once(':') else {
        return Ok((format!("{}@", escape(login)), after));
    };
    // Splitting in the wrong place would take part of a password for the host, which errors show.
    let past_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port_and_query = past_digits.len() < password.len()
        && past_digits.starts_with(['/', '?'])
        && past_digits.split_once('?').is_some_and(|(_, query)| query.contains('='));
    if after.contains('@') || is_port_and_query {
        return Err(AMBIGUOUS);
    }
    Ok((format!("{}:{}@", escape(user), escape(password)), after))
}

/// Percent-encodes `text`, and leaves the escapes that it already has as they are.
fn escape(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut escaped = utf8_percent_encode(pieces.next().unwrap_or_default(), ESCAPED).to_string();
    for piece in pieces {
        let is_escape = piece.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        escaped.push_str(if is_escape { "%" } else { "%25" });
        escaped.extend(utf8_percent_encode(piece, ESCAPED));
    }
    escaped
}

/// Decodes a parameter's name or value as a form does, where `+` is a space.
fn decode(text: &str) -> String {
    percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::super::tls::TlsMode::{self, *};
    use super::*;

    fn mode(query: &str) -> Result<Option<TlsMode>, String> {
        let url = format!("mysql://host/db?{query}");
        Ok(ServerUrl::read(&url, &["sslcrl"])?.tls.map(|tls| tls.mode))
    }

    #[test]
    fn every_driver_finds_the_same_password() {
        for (given, expected) in [
            ("host:1/db", "host:1/db"),
            ("me@host/db?x=a@b", "me@host/db?x=a@b"),
            ("me:p@ss@host/db", "me:p%40ss@host/db"),
            ("me@corp:p%40/?#%:é@[::1]:1/db", "me%40corp:p%40%2F%3F%23%25%3A%C3%A9@[::1]:1/db"),
            ("me:12/ab@/db?host=/run", "me:12%2Fab@/db?host=/run"),
            ("host/db?a=b#c&ssl=true&d=e", "host/db?a=b%23c&d=e"),
        ] {
            let read = ServerUrl::read(&format!("mysql://{given}"), &[]).map(|read| read.url);
            assert_eq!(read, Ok(format!("mysql://{expected}")));
        }
        for given in ["me:p@ss/word@host/db", "me:p@ss?word@host", "host:1/db?password=p@ss"] {
            let problem = ServerUrl::read(&format!("mysql://{given}"), &[]).err();
            assert!(problem.is_some_and(|problem| problem.contains("%40")), "{given}");
        }
    }

    #[test]
    fn only_a_whole_escape_is_kept_or_decoded() {
        for (text, escaped, decoded) in [
            ("a-._~+ %2b%2B", "a-._~%2B%20%2b%2B", "a-._~  ++"),
            ("%%41%4%", "%25%41%254%25", "%A%4%"),
            ("%4é%zz%FF", "%254%C3%A9%25zz%FF", "%4é%zz\u{FFFD}"),
        ] {
            assert_eq!((&*escape(text), &*decode(text)), (escaped, decoded));
        }
    }

    #[test]
    fn each_spelling_gives_its_mode() {
        for (expected, queries) in [
            (None, "charset=utf8mb4 requireSSL=false ssl_verify_cert=false gssencmode=disable"),
            (Some(Disable), "ssl=0 ssl-mode=DISABLED ssl_disabled=true sslmode=disable&sslca=x"),
            (Some(Disable), "useSSL=false&verifyServerCertificate=false"),
            (Some(Prefer), "sslmode=prefer sslmode=allow tls=preferred"),
            (Some(NoVerify), "sslmode=no-verify tls=skip-verify sslaccept=accept_invalid_certs"),
            (Some(NoVerify), "useSSL=true&verifyServerCertificate=false sslmode=disable&ssl=1"),
            (Some(NoVerify), r#"ssl={"rejectUnauthorized":false} sslmode=prefer&sslcert=x"#),
            (Some(Require), "sslmode=require ssl-mode=REQUIRED ssl_mode=required sslMode=REQUIRED"),
            (Some(Require), "ssl=require requiressl=1 ssl=true&sslmode=require ssl%2Dmode=require"),
            (Some(Require), "sslmode=require&sslmode=disable"),
            (Some(VerifyCa), "ssl-mode=VERIFY_CA&ssl-ca=x sslmode=require&sslrootcert=x"),
            (Some(VerifyCa), "ssl_ca=x&ssl_check_hostname=false sslmode=prefer&sslrootcert=x"),
            (Some(VerifyFull), "sslmode=verify-full ssl-mode=VERIFY_IDENTITY ssl-mode=VERIFY_CA"),
            (Some(VerifyFull), "ssl=true tls=true useSSL=true ssl_ca=x ssl_cert=x sslcrl=x"),
            (Some(VerifyFull), "sslaccept=strict ssl_verify_cert=true ssl_verify_identity=True"),
            (Some(VerifyFull), "sslrootcert=system sslmode=require&channel_binding=require"),
            (Some(VerifyFull), r#"ssl={"rejectUnauthorized":true} ssl={}"#),
        ] {
            for query in queries.split(' ') {
                assert_eq!(mode(query), Ok(expected), "{query}");
            }
        }
    }

    #[test]
    fn what_a_driver_would_ignore_is_refused_without_its_value() {
        let queries = r#"sslmode=secret sslmode= ssl ssl_ca= sslpassword=secret tlsVersion=secret
            ssl={"ca":"secret"} ssl_verify_cert=secret gssencmode=require trustCertificateKeyStoreUrl=secret
            charset=secret?ssl=true charset=secret;sslmode=require sslca=secret&ssl_ca=other"#;
        for query in queries.split_whitespace() {
            assert!(mode(query).is_err_and(|problem| !problem.contains("secret")), "{query}");
        }
    }
}
