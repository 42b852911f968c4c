//! Classifies a node's answer to a broadcast. Error codes differ by client, so only text is used.

use crate::intents::model::{ChainText, PoolStatus};
use crate::wire::{Field, reply, request, string_enum};
use crate::{Error, Time};

string_enum! {
    /// What an error from `eth_sendRawTransaction` means. None proves that the payment failed.
    pub enum SendErrorKind {
        /// The node has seen these bytes.
        Known,
        /// The node's head is past the nonce. Our own mined bytes get this answer too.
        NonceUsed,
        /// Another transaction waits at this nonce. It may be one of ours.
        RivalPooled,
        /// The node does not take the bytes for now. They can still be mined.
        Declined,
        /// The bytes are invalid under this node's rules. Their nonce stays open.
        Invalid,
        /// Anything else, such as a timeout.
        Unknown,
    }
}

request! {
    /// Classifies the error that an EVM node gave for a broadcast.
    pub struct ClassifySendError {
        /// The error's text, up to 4 MiB.
        message: ChainText,
    }
}

reply! {
    /// A classified broadcast error.
    pub struct SendError {
        /// What it means.
        pub kind: SendErrorKind,
    }
}

const FEE_TOO_LOW: &[&str] = &[
    "transaction underpriced",
    "max fee per gas less than block base fee",
    "feetoolow",
    "gas price below",
    "maxfeepergas must be at least",
    "maxpriorityfeepergas must be at least",
];
const POOL_FULL: &[&str] = &["txpool is full"];

/// The first match wins, because the message for a rival also contains "transaction underpriced".
const PHRASES: &[(SendErrorKind, &[&str])] = &[
    (
        SendErrorKind::RivalPooled,
        &[
            "replacement transaction underpriced",
            "replacement underpriced",
            "could not replace existing tx",
            "ownnoncealreadyused",
            "replacementnotallowed",
        ],
    ),
    (
        SendErrorKind::Known,
        &[
            "already known",
            "alreadyknown",
            "known transaction",
            "transaction already imported",
            "existing txn with same hash",
            "same hash was already imported",
            "already in mempool",
        ],
    ),
    (SendErrorKind::NonceUsed, &["nonce too low", "oldnonce"]),
    (
        SendErrorKind::Declined,
        &[
            "insufficient funds",
            "insufficientfunds",
            "doesn't have enough funds",
            "upfront cost exceeds account balance",
            "aa21 didn't pay prefund",
            "aa31 paymaster deposit too low",
            "nonce too high",
        ],
    ),
    (SendErrorKind::Declined, FEE_TOO_LOW),
    (SendErrorKind::Declined, POOL_FULL),
    (
        SendErrorKind::Invalid,
        &["intrinsic gas too low", "invalid chain id", "invalid sender", "wrong chainid"],
    ),
];

fn contains_phrase(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_ascii_lowercase();
    // A phrase must start a word, or "unknown transaction" would count as known.
    phrases.iter().any(|phrase| {
        let mut places = message.match_indices(phrase);
        places.any(|(at, _)| !message[..at].ends_with(char::is_alphabetic))
    })
}

pub(super) fn kind(message: &str) -> SendErrorKind {
    let found = PHRASES.iter().find(|(_, phrases)| contains_phrase(message, phrases));
    found.map_or(SendErrorKind::Unknown, |(kind, _)| *kind)
}

pub(super) fn pool_status(message: &str, now: Time) -> Option<PoolStatus> {
    Some(match kind(message) {
        SendErrorKind::Known | SendErrorKind::RivalPooled => PoolStatus::competing(now),
        SendErrorKind::Declined if contains_phrase(message, FEE_TOO_LOW) => PoolStatus::Underpriced,
        SendErrorKind::Declined if contains_phrase(message, POOL_FULL) => {
            PoolStatus::competing(now)
        }
        SendErrorKind::Declined | SendErrorKind::NonceUsed | SendErrorKind::Invalid => {
            PoolStatus::NotFee { at: now }
        }
        SendErrorKind::Unknown => return None,
    })
}

/// Runs [`ClassifySendError`].
pub fn classify_send_error(input: ClassifySendError) -> Result<SendError, Error> {
    input.check()?;
    Ok(SendError { kind: kind(input.message.as_str()) })
}
