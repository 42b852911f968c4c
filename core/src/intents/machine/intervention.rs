//! What an operator can do to an attempt: speed it up, cancel it, retry it, send it to review or
//! resolve its review.

use super::outcome::MAX_ATTEMPTS;
use super::replacement::MAX_CANDIDATES;
use super::state::IntentMachine;
use crate::Text;
use crate::intents::model::{ChainError, ChainFamily, IntentStatus, Purpose, ReviewReason};

impl IntentMachine {
    fn check_active(&self) -> Result<(), ChainError> {
        let standing = self.attempt().status;
        if standing.is_active() { Ok(()) } else { Err(ChainError::IntentNotActive { standing }) }
    }

    pub(crate) fn speed_up(&mut self, max_fee: Option<i64>) -> Result<(), ChainError> {
        self.check_active()?;
        if self.network.family == ChainFamily::Solana {
            return Err(ChainError::NotReplaceable {});
        }
        let (needed, cap) = (self.fee_floor().max, max_fee.unwrap_or(self.fee_cap()));
        if needed > cap {
            return Err(ChainError::FeeCapReached { needed: needed.into(), max_fee: cap.into() });
        }
        if self.attempt().candidates.len() >= MAX_CANDIDATES {
            return Err(ChainError::IntentExhausted { limit: MAX_CANDIDATES as i64 });
        }
        self.progress.max_fee = max_fee.or(self.progress.max_fee);
        self.progress.replace_now = true;
        self.wake();
        Ok(())
    }

    pub(crate) fn cancel(&mut self, max_fee: Option<i64>) -> Result<(), ChainError> {
        self.check_active()?;
        match (self.progress.purpose, self.attempt().status, self.network.family) {
            (Purpose::Cancel | Purpose::FillGap, ..) if max_fee.is_some() => {
                return self.speed_up(max_fee);
            }
            (Purpose::Cancel | Purpose::FillGap, ..) => return Ok(()),
            (Purpose::Pay, IntentStatus::Queued, _) => {
                let next = self.end(IntentStatus::Withdrawn);
                self.advance(next);
            }
            (Purpose::Pay, _, ChainFamily::Solana) => self.wake(),
            (Purpose::Pay, ..) => self.speed_up(max_fee)?,
        }
        self.progress.purpose = Purpose::Cancel;
        Ok(())
    }

    pub(crate) fn retry(&mut self, max_fee: Option<i64>) -> Result<(), ChainError> {
        let standing = self.attempt().status;
        if !standing.allows_new_attempt() || self.progress.purpose == Purpose::FillGap {
            return Err(ChainError::RetryNotSafe { standing });
        }
        if self.attempt().number >= MAX_ATTEMPTS as i64 {
            return Err(ChainError::IntentExhausted { limit: MAX_ATTEMPTS as i64 });
        }
        (self.progress.purpose, self.progress.max_fee) =
            (Purpose::Pay, max_fee.or(self.progress.max_fee));
        self.start_next_attempt(None);
        self.wake();
        Ok(())
    }

    pub(crate) fn review(&mut self, note: Text) -> Result<(), ChainError> {
        self.check_active()?;
        let in_flight = self.attempt().can_still_land();
        let detail = if in_flight {
            "its bytes are out and can still land, even after it is resolved as unpaid"
        } else if self.attempt().status == IntentStatus::Queued {
            self.release_nonce();
            self.progress.attempt.nonce = None;
            "none of its bytes were handed out, so it cannot land"
        } else {
            "its bytes can no longer land, but they may have"
        };
        let attempt = &mut self.progress.attempt;
        (attempt.review_note, attempt.left_in_flight) = (Some(note), in_flight);
        let next = self.send_to_review(ReviewReason::Requested, detail);
        self.advance(next);
        Ok(())
    }

    pub(crate) fn resolve(&mut self, paid: bool, reason: Option<Text>) -> Result<(), ChainError> {
        let standing = self.attempt().status;
        if standing != IntentStatus::NeedsReview {
            return Err(ChainError::IntentNotInReview { standing });
        }
        self.progress.attempt.resolution = reason;
        // Only a transaction that uses the nonce stops bytes that are out, and frees later nonces.
        self.gap = self.attempt().nonce.filter(|_| !paid && self.attempt().left_in_flight);
        self.end(if paid { IntentStatus::Confirmed } else { IntentStatus::Unpaid });
        Ok(())
    }
}
