//! Removes possible secrets from an error's text before the book stores it.
//!
//! The book does not know the secrets, so it matches patterns, and would rather hide a harmless word
//! than show a key.

pub(crate) const HIDDEN: &str = "…";
/// A shorter part of a URL, such as `v3` or `eth`, is not a key, and may occur in a node's message.
pub(crate) const MIN_SECRET_LENGTH: usize = 8;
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

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "\"'`<>()[]{},;:=\\".contains(c)
}

/// `is_address` knows the words that look random and are public.
pub(crate) fn hide_secrets(text: &str, is_address: fn(&str) -> bool) -> String {
    let (mut clean, mut rest, mut previous) = (String::new(), text, ["", ""]);
    while let Some(start) = rest.find(|c| !is_separator(c)) {
        let (gap, from) = rest.split_at(start);
        let word = &from[..from.find(is_separator).unwrap_or(from.len())];
        let until = |end: &str| from.find(end).unwrap_or(from.len());
        // Python prints bytes as b'…'.
        let bytes_prefix = from.starts_with("b'");
        let labelled = !bytes_prefix && is_labelled(previous, gap, word, is_address);
        let hidden = match gap.chars().last() {
            // viem quotes the request, which is long and says nothing of the failure.
            _ if previous == ["Request", "body"] && gap.starts_with(':') => Some(until("\n")),
            Some('"') if labelled => Some(until("\"")),
            Some('\'') if labelled => Some(until("'")),
            _ if labelled || is_location(word) || is_random(word, is_address) => Some(extent(from)),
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
fn is_labelled(
    [before, label]: [&str; 2],
    gap: &str,
    word: &str,
    is_address: fn(&str) -> bool,
) -> bool {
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
fn is_random(word: &str, is_address: fn(&str) -> bool) -> bool {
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
