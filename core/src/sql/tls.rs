//! What a URL's parameters ask of TLS, in the spellings of the common database drivers.
//!
//! Each driver knows a few of these and ignores the rest, so no store hands them on unread.

use serde::{Deserialize, Serialize};

/// How a connection is protected, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TlsMode {
    /// Plain text.
    Disable,
    /// TLS or plain text, as the driver and the server can.
    Prefer,
    /// TLS, with any certificate.
    NoVerify,
    /// TLS. Whether the certificate is checked is up to the driver.
    Require,
    /// TLS, with a certificate that a trusted authority signed.
    VerifyCa,
    /// TLS, with a certificate that a trusted authority signed for this host.
    VerifyFull,
}

/// What a URL asks of TLS.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tls {
    /// The least that will do.
    pub mode: TlsMode,
    /// The file of the authorities to trust.
    pub ca: Option<String>,
    /// Whether it names the system's authorities, which libpq trusts only when it is told to.
    pub system_ca: bool,
    /// The file of the client's certificate.
    pub cert: Option<String>,
    /// The file of the client's key.
    pub key: Option<String>,
}

/// The TLS parameters read so far. Where they disagree, the stricter one wins.
#[derive(Default)]
pub(super) struct TlsRequest {
    /// The strictest mode that was given by name.
    named: Option<TlsMode>,
    /// The least that the switches, such as `ssl=true`, allow.
    floor: Option<TlsMode>,
    /// What is left of `VerifyFull` after the checks that were switched off.
    relaxed: Option<TlsMode>,
    /// Whether there is a file or a setting that only TLS can use.
    has_settings: bool,
    has_ca: bool,
    system_ca: bool,
    ca: Option<String>,
    cert: Option<String>,
    key: Option<String>,
}

/// mysql2's `ssl={…}`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Mysql2Ssl {
    reject_unauthorized: Option<bool>,
    verify_identity: Option<bool>,
}

impl TlsRequest {
    /// Reads one parameter. Returns false if it is to stay in the URL.
    pub(super) fn take(
        &mut self,
        name: &str,
        value: &str,
        driver_obeys: bool,
    ) -> Result<bool, String> {
        use TlsMode::{Disable, NoVerify, Require, VerifyFull};
        let word = normalize(value);
        let bad_value = || format!("has a value for {name:.64} that is empty or not supported");
        let on = || switch(&word).ok_or_else(bad_value);
        let set_file = |file: &mut Option<String>| match file.replace(value.into()) {
            _ if value.is_empty() => Err(bad_value()),
            Some(other) if other != value => Err(format!("names two files for {name:.64}")),
            _ => Ok(()),
        };
        match &*normalize(name) {
            "sslmode" => self.name(mode(&word).ok_or_else(bad_value)?),
            "ssl" | "tls" | "usessl" => match (switch(&word), mode(&word)) {
                (Some(true), _) => self.require(NoVerify),
                (Some(false), _) => self.name(Disable),
                (None, Some(mode)) => self.name(mode),
                (None, None) => {
                    let ssl: Mysql2Ssl = serde_json::from_str(value).map_err(|_| bad_value())?;
                    self.require(NoVerify);
                    ssl.reject_unauthorized.into_iter().for_each(|on| self.check_certificate(on));
                    ssl.verify_identity.into_iter().for_each(|on| self.check_host(on));
                }
            },
            "requiressl" => self.named = self.named.max(on()?.then_some(Require)),
            "ssldisabled" => self.named = self.named.max(on()?.then_some(Disable)),
            "sslaccept" => {
                self.require(NoVerify);
                match &*word {
                    "strict" => self.require(VerifyFull),
                    "acceptinvalidcerts" => self.check_certificate(false),
                    _ => return Err(bad_value()),
                }
            }
            "sslverifycert" | "verifyservercertificate" => self.check_certificate(on()?),
            "sslverifyidentity" | "sslcheckhostname" => self.check_host(on()?),
            "sslrootcert" if value == "system" => {
                self.system_ca = true;
                self.require(VerifyFull);
            }
            "sslrootcert" | "sslca" => set_file(&mut self.ca).map(|()| self.has_ca = true)?,
            "sslcert" => set_file(&mut self.cert).map(|()| self.has_settings = true)?,
            "sslkey" => set_file(&mut self.key).map(|()| self.has_settings = true)?,
            // Checking the certificate keeps out the same impostor as channel binding does.
            "channelbinding" if word == "require" && !driver_obeys => self.require(VerifyFull),
            "channelbinding" | "gssencmode" if word != "require" || driver_obeys => {
                return Ok(false);
            }
            known if driver_obeys => {
                self.has_ca |= known == "sslcapath";
                self.has_settings |= switch(&word) != Some(false);
                return Ok(false);
            }
            other if is_about_tls(other) => {
                return Err(format!("has the parameter {name:.64}, which is not supported here"));
            }
            _ if ["?ssl", ";ssl", "?tls", ";tls"].iter().any(|start| word.contains(start)) => {
                return Err(format!("must have & after the value of {name:.64}"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn name(&mut self, mode: TlsMode) {
        self.named = self.named.max(Some(mode));
    }

    fn require(&mut self, mode: TlsMode) {
        self.floor = self.floor.max(Some(mode));
    }

    fn relax(&mut self, mode: TlsMode) {
        self.relaxed = Some(self.relaxed.map_or(mode, |relaxed| relaxed.min(mode)));
    }

    fn check_certificate(&mut self, on: bool) {
        if on { self.require(TlsMode::VerifyCa) } else { self.relax(TlsMode::NoVerify) }
    }

    fn check_host(&mut self, on: bool) {
        if on { self.require(TlsMode::VerifyFull) } else { self.relax(TlsMode::VerifyCa) }
    }

    /// `None` if nothing was asked. PostgreSQL's clients may have an authority that the URL does
    /// not name, from `PGSSLROOTCERT` or a file in the home folder.
    pub(super) fn resolve(self, is_postgresql: bool) -> Option<Tls> {
        use TlsMode::{Prefer, Require, VerifyCa, VerifyFull};
        let mode = match self.named {
            Some(Prefer | Require) if self.has_ca => VerifyCa,
            Some(Prefer) if self.has_settings => TlsMode::NoVerify,
            Some(mode) => mode,
            None if self.has_ca || self.has_settings || self.floor.is_some() => {
                self.relaxed.unwrap_or(VerifyFull)
            }
            None => return None,
        };
        let mode = match self.floor.map_or(mode, |floor| floor.max(mode)) {
            // Anyone can get a certificate for some host from a public authority.
            VerifyCa if !self.has_ca && !is_postgresql => VerifyFull,
            mode => mode,
        };
        Some(Tls { mode, ca: self.ca, system_ca: self.system_ca, cert: self.cert, key: self.key })
    }
}

/// `ssl-mode`, `ssl_mode` and `sslMode` are one word.
fn normalize(text: &str) -> String {
    text.trim().to_ascii_lowercase().replace(['-', '_'], "")
}

fn is_about_tls(name: &str) -> bool {
    ["ssl", "tls", "cert", "encrypt", "gssenc", "unauthorized", "verify"]
        .iter()
        .any(|part| name.contains(part))
}

fn switch(word: &str) -> Option<bool> {
    match word {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn mode(word: &str) -> Option<TlsMode> {
    Some(match word {
        "disable" | "disabled" => TlsMode::Disable,
        "allow" | "prefer" | "preferred" => TlsMode::Prefer,
        "noverify" | "skipverify" => TlsMode::NoVerify,
        "require" | "required" => TlsMode::Require,
        "verifyca" => TlsMode::VerifyCa,
        "verifyfull" | "verifyidentity" => TlsMode::VerifyFull,
        _ => return None,
    })
}
