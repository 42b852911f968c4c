//! The keys that all processes of one service share. They are made at the first start.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::KeyPair as _;
use aws_lc_rs::{hmac, rand, rsa};
use jsonwebtoken::{DecodingKey, EncodingKey};

pub struct Secrets {
    pub signing: EncodingKey,
    pub verifying: DecodingKey,
    /// Signs and verifies access tokens and refresh tokens.
    pub session: (EncodingKey, DecodingKey),
    /// Shared with the payment provider.
    pub webhook: hmac::Key,
    /// What the staff at a gate type in.
    pub gate: String,
}

impl Secrets {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        Self::read(folder).with_context(|| format!("cannot use the keys in {}", folder.display()))
    }

    fn read(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let private = read_or_make(folder, "admission.pem", || {
            let der = rsa::KeyPair::generate(rsa::KeySize::Rsa2048)?.as_der()?;
            Ok(pem::encode(&pem::Pem::new("PRIVATE KEY", der.as_ref())))
        })?;
        let secret = |name: &str| {
            let text = read_or_make(folder, name, random_text)?.trim().to_owned();
            ensure!(text.len() >= 32, "{name} must have at least 32 characters");
            Ok(text)
        };
        let session = secret("session.secret")?;
        let session = session.as_bytes();
        let signing = EncodingKey::from_rsa_pem(private.as_bytes()).context("admission.pem")?;
        let pair = rsa::KeyPair::from_der(signing.as_bytes()).context("admission.pem")?;
        Ok(Self {
            signing,
            verifying: DecodingKey::from_rsa_der(pair.public_key().as_ref()),
            session: (EncodingKey::from_secret(session)?, DecodingKey::from_secret(session)?),
            webhook: hmac::Key::new(hmac::HMAC_SHA256, secret("webhook.secret")?.as_bytes()),
            gate: secret("gate.secret")?,
        })
    }
}

/// 128 bits that nobody can guess.
pub fn random_text() -> Result<String> {
    let mut bytes = [0; 16];
    rand::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

/// Of two processes that start together, both read what the quicker one made.
fn read_or_make(folder: &Path, name: &str, make: fn() -> Result<String>) -> Result<String> {
    let path = folder.join(name);
    if !path.exists() {
        // Only its owner can read a temporary file.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(make()?.as_bytes())?;
        if let Err(failure) = draft.persist_noclobber(&path) {
            ensure!(failure.error.kind() == ErrorKind::AlreadyExists, failure.error);
        }
    }
    Ok(std::fs::read_to_string(path)?)
}
