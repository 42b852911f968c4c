//! How long an order waits for peers.

use super::MAX_SECONDS;
use crate::Error;
use crate::wire::{Field, bounded, reply, request, string_enum};

pub(super) const DEFAULT_MAX_WAIT_SECONDS: i64 = 600;

request! {
    /// How long an order waits for peers. No value, zero or a negative one means no wait.
    pub struct ResolveWait {} optional {
        /// The wait that the link asks for. It overrides the request's, even when it is 0.
        link_seconds: i64,
        /// The wait that the request asks for.
        request_seconds: i64,
        /// A longer wait is cut to this. 600 unless given.
        max_seconds: i64,
        /// Whether a worker makes later attempts. If not, the wait is ignored.
        worker_enabled: bool,
    }
}

string_enum! {
    /// What decided an order's wait.
    pub enum WaitReason {
        /// Neither a link nor the request gave a value.
        NotAsked,
        /// The link's value, which may be for no wait.
        Link,
        /// The request's value, which may be for no wait.
        Request,
        /// The value was cut to the maximum.
        Capped,
        /// A wait was asked for and ignored, because no worker would ever end it.
        WorkerOff,
    }
}

impl WaitReason {
    pub(super) fn warning(self) -> Option<String> {
        (self == Self::WorkerOff).then(|| "the wait was ignored, because the worker is off".into())
    }
}

reply! {
    /// An order's wait.
    pub struct ResolvedWait {
        /// Its length. It is absent if the order does not wait.
        pub seconds: Option<i64>,
        /// What decided it.
        pub reason: WaitReason,
        /// A warning, if a wait was asked for and ignored.
        pub warning: Option<String>,
    }
}

/// Runs [`ResolveWait`].
pub fn resolve_wait(input: ResolveWait) -> Result<ResolvedWait, Error> {
    input.check()?;
    let max_seconds = input.max_seconds.unwrap_or(DEFAULT_MAX_WAIT_SECONDS);
    bounded("max_seconds", max_seconds, 0..=MAX_SECONDS)?;
    let (asked, source) = match (input.link_seconds, input.request_seconds) {
        (Some(seconds), _) => (seconds, WaitReason::Link),
        (None, Some(seconds)) => (seconds, WaitReason::Request),
        (None, None) => (0, WaitReason::NotAsked),
    };
    let (seconds, reason) = if asked > 0 && input.worker_enabled != Some(true) {
        (0, WaitReason::WorkerOff)
    } else if asked > max_seconds {
        (max_seconds, WaitReason::Capped)
    } else {
        (asked, source)
    };
    Ok(ResolvedWait {
        seconds: (seconds > 0).then_some(seconds),
        reason,
        warning: reason.warning(),
    })
}
