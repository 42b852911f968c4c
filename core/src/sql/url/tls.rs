//! What a URL's parameters ask of TLS, in the spellings of the common database drivers.
//!
//! Each driver knows a few of these and ignores the rest, so no store hands them on unread.

use serde::{Deserialize, Serialize};

use super::{bad_value, normalize, set_once};

/// How a connection is protected, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TlsMode {
    /// Plain text.
    Disable,
    /// TLS with any certificate, or plain text if the server offers no TLS.
    Prefer,
    /// TLS, with any certificate.
    Require,
    /// TLS, with a certificate that a trusted authority signed.
    VerifyCa,
    /// TLS, with a certificate that a trusted authority signed for this host.
    VerifyFull,
}

/// What a URL asks of TLS.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Tls {
    /// The least that will do.
    pub mode: TlsMode,
    /// The file of the authorities to trust, in place of the public ones.
    pub ca: Option<String>,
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
    /// Reads one parameter. Returns false if it is not one of these.
    pub(super) fn take(&mut self, name: &str, value: &str) -> Result<bool, String> {
        use TlsMode::{Disable, Require, VerifyFull};
        let word = normalize(value);
        let bad_value = || bad_value(name);
        let on = || switch(&word).ok_or_else(bad_value);
        match &*normalize(name) {
            "sslmode" => self.name(mode(&word).ok_or_else(bad_value)?),
            "ssl" | "tls" | "usessl" => match (switch(&word), mode(&word)) {
                (Some(true), _) => self.require(Require),
                (Some(false), _) => self.name(Disable),
                (None, Some(mode)) => self.name(mode),
                (None, None) => {
                    let ssl: Mysql2Ssl = serde_json::from_str(value).map_err(|_| bad_value())?;
                    self.require(Require);
                    ssl.reject_unauthorized.into_iter().for_each(|on| self.check_certificate(on));
                    ssl.verify_identity.into_iter().for_each(|on| self.check_host(on));
                }
            },
            "requiressl" => self.named = self.named.max(on()?.then_some(Require)),
            "ssldisabled" => self.named = self.named.max(on()?.then_some(Disable)),
            "sslaccept" => {
                self.require(Require);
                match &*word {
                    "strict" => self.require(VerifyFull),
                    "acceptinvalidcerts" => self.check_certificate(false),
                    _ => return Err(bad_value()),
                }
            }
            "sslverifycert" | "verifyservercertificate" => self.check_certificate(on()?),
            "sslverifyidentity" | "sslcheckhostname" => self.check_host(on()?),
            "sslrootcert" | "sslca" => set_once(&mut self.ca, name, value)?,
            "sslcert" => set_once(&mut self.cert, name, value)?,
            "sslkey" => set_once(&mut self.key, name, value)?,
            "channelbinding" => match &*word {
                // Checking the certificate keeps out the same impostor as channel binding does.
                "require" => self.require(VerifyFull),
                "prefer" | "disable" => {}
                _ => return Err(bad_value()),
            },
            // With this, pg gives the modes the meanings that they always have here.
            "uselibpqcompat" => on().map(drop)?,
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
        if on { self.require(TlsMode::VerifyCa) } else { self.relax(TlsMode::Require) }
    }

    fn check_host(&mut self, on: bool) {
        if on { self.require(TlsMode::VerifyFull) } else { self.relax(TlsMode::VerifyCa) }
    }

    /// `variable` gives libpq's environment variables, which fill in what the URL leaves out.
    pub(super) fn resolve(
        mut self,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Tls, String> {
        use TlsMode::{Disable, Prefer, Require, VerifyCa, VerifyFull};
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let has_files = self.ca.is_some() || self.cert.is_some() || self.key.is_some();
        let mode = match self.named {
            Some(Disable) if has_files => {
                return Err("turns TLS off, but names a file that only TLS uses: remove one".into());
            }
            Some(Prefer | Require) if self.ca.is_some() => VerifyCa,
            Some(Prefer) if has_files => Require,
            Some(mode) => mode,
            None if has_files || self.floor.is_some() => self.relaxed.unwrap_or(VerifyFull),
            None => match variable("PGSSLMODE") {
                Some(word) => mode(&normalize(&word)).ok_or("is used with an unknown PGSSLMODE")?,
                None => Prefer,
            },
        };
        let mode = self.floor.map_or(mode, |floor| floor.max(mode));
        if self.ca.is_some() && mode < VerifyCa {
            return Err(
                "names an authority, but turns the certificate's check off: remove one".into()
            );
        }
        if mode >= Require {
            self.ca = self.ca.or_else(|| variable("PGSSLROOTCERT"));
        }
        if mode >= Prefer && self.cert.is_none() {
            (self.cert, self.key) = (variable("PGSSLCERT"), self.key.or(variable("PGSSLKEY")));
        }
        let (mode, ca) = match (mode, self.ca) {
            // Anyone can get a certificate for some host from a public authority.
            (_, Some(ca)) if ca == "system" => (VerifyFull, None),
            (VerifyCa, None) => (VerifyFull, None),
            (Require, Some(ca)) => (VerifyCa, Some(ca)),
            other => other,
        };
        Ok(Tls { mode, ca, cert: self.cert, key: self.key })
    }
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
        "require" | "required" | "noverify" | "skipverify" => TlsMode::Require,
        "verifyca" => TlsMode::VerifyCa,
        "verifyfull" | "verifyidentity" => TlsMode::VerifyFull,
        _ => return None,
    })
}
