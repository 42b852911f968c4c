//! Whether the fee is why an attempt has not landed. Only then does the book raise it by itself.

use serde::{Deserialize, Serialize};

use super::course::Course;
use super::progress::Fees;
use crate::Time;

/// Where the newest candidate stands with the nodes' pools, by the last answer that said.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum PoolStatus {
    /// A higher fee would not help: the wallet cannot pay, or an earlier nonce is open, for example.
    NotFee,
    /// A node refused it for its fee.
    Underpriced,
    /// It competes for a place in a block.
    Competing {
        since: Time,
        /// Whether the chain has grown since then.
        passed_over: bool,
    },
}

impl PoolStatus {
    pub(super) fn competing(since: Time) -> Self {
        Self::Competing { since, passed_over: false }
    }
}

impl Course {
    /// A rebroadcast does not restart the time for which a candidate has competed.
    pub(super) fn set_pool_status(&mut self, status: PoolStatus) {
        let known = &mut self.progress.attempt.pool_status;
        if !matches!(
            (*known, status),
            (Some(PoolStatus::Competing { .. }), PoolStatus::Competing { .. })
        ) {
            *known = Some(status);
        }
    }

    /// Only a height above every earlier one shows growth, since nodes lag by different amounts.
    pub(super) fn see_final_height(&mut self, height: i64) {
        let attempt = &mut self.progress.attempt;
        if let Some(PoolStatus::Competing { passed_over, .. }) = &mut attempt.pool_status {
            *passed_over |= attempt.final_height.is_some_and(|highest| height > highest);
        }
        attempt.final_height = attempt.final_height.max(Some(height));
    }

    /// Whether an operator waits for a replacement or a cancellation to be signed.
    fn replacement_requested(&self) -> bool {
        let attempt = self.attempt();
        self.progress.hurry || (self.cancelling() && !attempt.cancels(attempt.newest()))
    }

    /// Whether a replacement is pointless, whatever the market asks.
    pub(super) fn replacement_cannot_help(&self) -> bool {
        matches!(self.attempt().pool_status, Some(PoolStatus::NotFee))
            && !self.replacement_requested()
    }

    /// Whether to sign, now that the market is known to ask for `market`.
    pub(super) fn should_sign(&self, market: Fees) -> bool {
        let Some(newest) = self.attempt().candidates.last() else { return true };
        let offered = newest.signed.fees;
        let outbid = market.max > offered.max || market.tip > offered.tip;
        self.replacement_requested()
            || match self.attempt().pool_status {
                Some(PoolStatus::NotFee) => false,
                Some(PoolStatus::Underpriced) => true,
                // A node's quote can be too low, but what tips twice as much is not held by its fee.
                Some(PoolStatus::Competing { since, passed_over }) => {
                    outbid
                        || (passed_over && self.long_since(since) && offered.tip < 2 * market.tip)
                }
                None => outbid,
            }
    }
}
