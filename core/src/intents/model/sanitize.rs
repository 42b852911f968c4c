//! Removes possible secrets from an error's text, which the book stores permanently.
//!
//! A node's URL often holds an API key, and HTTP clients print it whole or in parts. The book does
//! not know the URL, so it matches patterns, and would rather hide a harmless word than show a key.

use super::encoding::ChainText;
use super::family::ChainFamily;
use crate::Error;
use crate::wire::{Field, invalid, request};

const HIDDEN: &str = "…";
/// A shorter part of a URL, such as `v3` or `eth`, is not a key, and may occur in a node's message.
const MIN_SECRET_LENGTH: usize = 8;
/// Each part of a URL is searched for in the whole message.
const MAX_URL_BYTES: usize = 4096;
/// From this length on, a mix of letters and digits is taken for a key wherever it stands.
const MIN_RANDOM_LENGTH: usize = 20;

/// Suffixes of the words that introduce a secret or a host, as in `X-Api-Key` and `ECONNREFUSED`.
const LABELS: [&str; 17] = [
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "eai_again",
    "econnrefused",
    "enotfound",
    "etimedout",
    "headers.append",
    "headers.set",
    "host",
    "hostname",
    "key",
    "passphrase",
    "password",
    "secret",
];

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

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "\"'`<>()[]{},;:=\\".contains(c)
}

pub(crate) fn sanitize(text: &str) -> String {
    let (mut clean, mut rest, mut previous) = (String::new(), text, ["", ""]);
    while let Some(start) = rest.find(|c| !is_separator(c)) {
        let (gap, from) = rest.split_at(start);
        let word = &from[..from.find(is_separator).unwrap_or(from.len())];
        let until = |end: &str| from.find(end).unwrap_or(from.len());
        // Python prints bytes as b'…'.
        let bytes_prefix = from.starts_with("b'");
        let labelled = !bytes_prefix && is_labelled(previous, gap, word);
        let hidden = match gap.chars().last() {
            // viem quotes the request, which is long and says nothing of the failure.
            _ if previous == ["Request", "body"] && gap.starts_with(':') => Some(until("\n")),
            Some('"') if labelled => Some(until("\"")),
            Some('\'') if labelled => Some(until("'")),
            _ if labelled || is_location(word) || is_random(word) => Some(extent(from)),
            _ => None,
        };
        let length = hidden.map_or(word.len(), |length| length.max(word.len()));
        clean.extend([gap, if hidden.is_some() { HIDDEN } else { word }]);
        rest = &from[length..];
        // A hidden `Bearer` still labels what follows. A quoted secret or a path labels nothing.
        let quoted = labelled && gap.ends_with(['"', '\'']);
        let spent = quoted || length > word.len() || word.contains('/');
        if !bytes_prefix {
            previous = [previous[1], if spent { HIDDEN } else { word }];
        }
    }
    clean + rest
}

/// The length of the URL or secret at the start of `text`.
fn extent(text: &str) -> usize {
    let end = text.find(|c: char| c.is_whitespace() || "\"<>".contains(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(|c| c != '=' && (c == '.' || is_separator(c))).len()
}

/// Whether the two words before `word` say that it is a secret.
fn is_labelled([before, label]: [&str; 2], gap: &str, word: &str) -> bool {
    let name = label.to_ascii_lowercase();
    let assigned = gap.contains('=') || gap.ends_with(['"', '\'']);
    let prose = word.trim_end_matches(['.', '!', '?']).chars().all(char::is_alphabetic);
    if name == "bearer" || label == "Basic" || [before, label] == ["header", "value"] {
        return true;
    }
    // A contract's reason may begin with its name, as in "FiatToken: transfer is paused".
    if name.ends_with("token") {
        let header = name.ends_with("-token") || before.eq_ignore_ascii_case("authorization");
        return !is_address(word) && (header || assigned || !prose);
    }
    LABELS.iter().any(|known| name.ends_with(known)) && (assigned || gap.contains(':') || !prose)
}

/// Whether `word` begins a host, a path, a query, or the credentials before a host.
fn is_location(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '!', '?']);
    let (first, path) = word.split_once('/').unwrap_or((word, ""));
    // "I/O" and "25/second" are not paths.
    let long = path.len() >= MIN_SECRET_LENGTH;
    let is_path = !path.is_empty() && (first.is_empty() || long || path.contains('/'));
    is_path || is_host(first) || (word.len() > 1 && word.contains(['?', '&', '@']))
}

fn is_host(word: &str) -> bool {
    let Some((name, last)) = word.rsplit_once('.') else { return word == "localhost" };
    let ipv4 = word.split('.').map(|part| part.parse::<u8>().is_ok()).eq([true; 4]);
    // A class, as in `requests.Timeout`, has capitals.
    let domain = last.len() >= 2 && last.bytes().all(|byte| byte.is_ascii_lowercase());
    ipv4 || (domain && name.ends_with(char::is_alphanumeric))
}

/// Whether `word` looks like an API key or a private key. A name has at most one number in it, as
/// `ERC20InsufficientBalance` does.
fn is_random(word: &str) -> bool {
    let word = word.trim_end_matches('.');
    if word.len() < MIN_RANDOM_LENGTH || is_address(word) {
        return false;
    }
    match word.strip_prefix("0x") {
        // Fewer digits are a quantity. A selector followed by whole ABI words is a contract's
        // error.
        Some(digits) => digits.len() >= 64 && digits.len() % 64 != 8,
        None => {
            let numbers = word.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
            numbers.count() >= 2 && word.contains(|c: char| c.is_ascii_alphabetic())
        }
    }
}

fn is_address(word: &str) -> bool {
    let text = ChainText::from(word.trim_end_matches('.'));
    let families = [ChainFamily::Evm, ChainFamily::Solana, ChainFamily::Xrpl];
    families.into_iter().any(|family| text.address(family).is_ok())
}
