//! Errors that are about the way to a node, and say nothing of what the node has.

use serde_json::Value;

use super::json::message;

/// How providers and HTTP clients word a rate limit. The code -32005 is not enough, since it also
/// stands for too many logs, and on Solana for a node that is behind.
const RATE_LIMITS: [&str; 15] = [
    "rate limit",
    "rate-limit",
    "ratelimit",
    "rate exceeded",
    "too many requests",
    "request limit reached",
    "request count exceeded",
    "compute units per second",
    "credits limited",
    "server is overloaded",
    "status: 429",
    "code 429",
    "http 429",
    "slowdown",
    "toobusy",
];

const OUTAGES: [&str; 10] = [
    "timeout",
    "timed out",
    "connect",
    "econn",
    "socket",
    "fetch failed",
    "urlopen error",
    "http 5",
    "bad gateway",
    "service unavailable",
];

fn mentions(error: &Value, phrases: &[&str]) -> bool {
    let message = message(error).to_ascii_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}

pub(crate) fn is_rate_limit(error: &Value) -> bool {
    matches!(error["code"].as_i64(), Some(429 | -32429)) || mentions(error, &RATE_LIMITS)
}

/// Whether the same call is likely to work later. Each client has its own words for history that
/// it lacks, so an error that is not known to pass is taken to last.
pub(crate) fn is_transient(error: &Value) -> bool {
    is_rate_limit(error) || mentions(error, &OUTAGES)
}
