//! Removes possible secrets from a node's error. Its URL often holds an API key, and HTTP clients
//! print that whole or in parts.

use super::encoding::ChainText;
use super::family::ChainFamily;
use crate::Error;
use crate::wire::{Field, HIDDEN, MIN_SECRET_LENGTH, hide_secrets, invalid, request};

/// Each part of a URL is searched for in the whole message.
const MAX_URL_BYTES: usize = 4096;

request! {
    /// An error's text without URLs, paths, queries, hosts, credentials and long random words. The
    /// book does this to every error and refusal that is reported, so it is for a host's own logs.
    pub struct SanitizeError {
        /// The error's text, up to 4 MiB.
        message: ChainText,
    } optional {
        /// The node's URL, up to 4,096 bytes. Its parts of 8 characters or more are then hidden in any
        /// context.
        url: ChainText,
    }
}

/// Runs [`SanitizeError`].
pub fn sanitize_error(input: SanitizeError) -> Result<String, Error> {
    input.check()?;
    let url = input.url.as_ref().map_or("", ChainText::as_str);
    if url.len() > MAX_URL_BYTES {
        return Err(invalid("url", "must be at most 4096 bytes long").into());
    }
    let parts = url.split(['/', ':', '@', '?', '&', '=', '#']);
    let parts = parts.flat_map(|part| [part.into(), percent_decoded(part)]);
    let secrets = parts.filter(|part| part.len() >= MIN_SECRET_LENGTH);
    Ok(secrets.fold(sanitize(input.message.as_str()), |text, secret| text.replace(&secret, HIDDEN)))
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%').map(str::as_bytes);
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let (code, rest) = piece.split_at(piece.len().min(2));
        bytes.extend(hex::decode(code).unwrap_or_default());
        bytes.extend(rest);
    }
    String::from_utf8_lossy(&bytes).into()
}

pub(crate) fn sanitize(text: &str) -> String {
    hide_secrets(text, is_address)
}

fn is_address(word: &str) -> bool {
    let text = ChainText::from(word.trim_end_matches('.'));
    let families = [ChainFamily::Evm, ChainFamily::Solana, ChainFamily::Xrpl];
    families.into_iter().any(|family| text.address(family).is_ok())
}
