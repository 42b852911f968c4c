//! What is known of one endpoint's health.

use std::collections::BTreeMap;

use super::answer::HeadView;
use super::pace::{Pace, Turn};
use crate::Error;
use crate::intents::model::{SanitizeError, sanitize_error};
use crate::wire::invalid;

const FIRST_COOLDOWN_MS: i64 = 5_000;
const MAX_COOLDOWN_MS: i64 = 60_000;
/// After its head has stood still for this long, the other endpoints are asked for theirs.
const STALL_MS: i64 = 60_000;

pub(super) struct Endpoint {
    /// What the log calls it, such as `rpc[1]`.
    pub name: String,
    pub url: Option<String>,
    /// Whether it is known to be on the network's chain.
    pub trusted: bool,
    pub pace: Pace,
    /// The length of its last cooldown, or 0 if it has answered well since.
    cooldown_ms: i64,
    cooling_until_ms: Option<i64>,
    /// The last height that it gave for each view of the head, and since when.
    heads: BTreeMap<HeadView, (i64, i64)>,
}

impl Endpoint {
    pub(super) fn new(name: String, url: Option<String>, trusted: bool) -> Result<Self, Error> {
        if let Some(url) = &url {
            let hidden = sanitize_error(SanitizeError::new("").url(url));
            hidden.map_err(|_| invalid(&name, "is too long for a URL"))?;
        }
        let (pace, heads) = Default::default();
        Ok(Self { name, url, trusted, pace, cooldown_ms: 0, cooling_until_ms: None, heads })
    }

    pub(super) fn is_cooling_down(&self, now_ms: i64) -> bool {
        self.cooling_until_ms.is_some_and(|until| now_ms < until)
    }

    /// After a cooldown one call tries the endpoint, and the others keep away until that has ended.
    pub(super) fn book(&mut self, now_ms: i64) -> Turn {
        if self.cooling_until_ms.is_some_and(|until| until <= now_ms) {
            self.cooldown_ms = (2 * self.cooldown_ms).clamp(FIRST_COOLDOWN_MS, MAX_COOLDOWN_MS);
            self.cool_down(now_ms);
        }
        self.pace.book(now_ms)
    }

    pub(super) fn cool_down(&mut self, now_ms: i64) {
        self.cooldown_ms = self.cooldown_ms.max(FIRST_COOLDOWN_MS);
        self.cooling_until_ms = Some(now_ms.saturating_add(self.cooldown_ms));
    }

    pub(super) fn recover(&mut self) {
        (self.cooldown_ms, self.cooling_until_ms) = (0, None);
    }

    pub(super) fn has_stalled(&mut self, view: HeadView, height: i64, now_ms: i64) -> bool {
        let (last, since_ms) = self.heads.entry(view).or_insert((height, now_ms));
        if height != *last {
            (*last, *since_ms) = (height, now_ms);
        }
        now_ms.saturating_sub(*since_ms) >= STALL_MS
    }

    /// No other endpoint is further, so it is the chain that stands still.
    pub(super) fn excuse_stall(&mut self, view: HeadView, now_ms: i64) {
        self.heads.entry(view).and_modify(|(_, since_ms)| *since_ms = now_ms);
        self.recover();
    }
}
