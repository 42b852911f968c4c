//! What evidence and operators may do to an attempt: reprice it, end it, or follow it with another.

use super::course::{Course, Next};
use super::progress::{Aim, Attempt, Fees, Landing, Stage, Verdict};
use super::{ChainError, ChainEvent, ChainFamily, IntentProblem, IntentStatus, ReviewReason, json};
use crate::{Text, Time};

const MAX_ATTEMPTS: usize = 20;
const MAX_CANDIDATES: usize = 32;
/// The rest are kept for an operator.
const MAX_UNASKED_CANDIDATES: usize = 24;
/// How many rounds a spent slot may stay unexplained before an operator is asked.
const MAX_DOUBTS: u32 = 10;

impl Course {
    pub(super) fn fee_cap(&self) -> i64 {
        self.progress.max_fee.unwrap_or(self.network.max_fee())
    }

    /// The least that every pool takes in place of the newest candidate, which is the dearest.
    fn fee_floor(&self) -> Fees {
        let percent = if self.network.family == ChainFamily::Xrpl { 25 } else { 10 };
        let raised = |old: i64| old.saturating_add((old.saturating_mul(percent) / 100) + 1);
        let newest = self.attempt().candidates.last().map(|candidate| candidate.signed.fees);
        newest.map_or(Fees::default(), |old| Fees { max: raised(old.max), tip: raised(old.tip) })
    }

    /// Asks for a signature at `offer`, as far as the floor and the cap allow. `market` is what a
    /// place in a block costs now.
    pub(super) fn sign_at(&mut self, market: Fees, offer: Fees) -> Next {
        if !self.should_sign(market) {
            return self
                .rebroadcast(IntentProblem::Overdue, "nothing shows that its fee is too low");
        }
        let (floor, cap) = (self.fee_floor(), self.fee_cap());
        if floor.max > cap {
            return Next::Now(Stage::Send);
        }
        let max = offer.max.max(floor.max).min(cap);
        Next::Now(Stage::Sign(Fees { max, tip: offer.tip.max(floor.tip).min(max) }))
    }

    pub(super) fn long_since(&self, then: Time) -> bool {
        self.now.millis().saturating_sub(then.millis()) >= self.network.settings.replace_after_ms
    }

    /// No candidate was found, and the slot may still be open: rebroadcast, or if it is time and
    /// the family can, go to `reprice` to learn whether a replacement would help.
    pub(super) fn unseen(&mut self, reprice: Option<Stage>) -> Next {
        let (overdue, hurry) = (self.long_since(self.attempt().priced_at), self.progress.hurry);
        let most = if hurry { MAX_CANDIDATES } else { MAX_UNASKED_CANDIDATES };
        let room = self.fee_floor().max <= self.fee_cap() && self.attempt().candidates.len() < most;
        let reprice = reprice.filter(|_| !self.replacement_cannot_help());
        match reprice {
            Some(reprice) if (overdue || hurry) && room => Next::Now(reprice),
            Some(_) if overdue => {
                self.rebroadcast(IntentProblem::FeeCapReached, "it cannot be replaced any more")
            }
            _ => self.rebroadcast(IntentProblem::Overdue, "no node shows it"),
        }
    }

    /// Sends the same bytes again, and notes `problem` if they are late and nothing else says why.
    fn rebroadcast(&mut self, problem: IntentProblem, detail: &str) -> Next {
        let first_sent = self.attempt().candidates.first().and_then(|first| first.sent_at);
        let late = first_sent.is_some_and(|sent| self.long_since(sent));
        // A call that failed earlier says less than how long it has been.
        let known = self.progress.problem.as_ref().map(|(known, _)| *known);
        if late && matches!(known, None | Some(IntentProblem::NodeFailed | IntentProblem::Overdue))
        {
            self.note(problem, detail);
        }
        Next::Now(Stage::Send)
    }

    /// A node shows a candidate in a block.
    pub(super) fn sight(&mut self, landing: Landing) {
        if self.attempt().landing.as_ref() != Some(&landing) {
            (self.progress.problem, self.progress.waits) = (None, 0);
            self.progress.attempt.doubts = 0;
            self.events.push(ChainEvent::Included);
        }
        let attempt = &mut self.progress.attempt;
        (attempt.status, attempt.landing) = (IntentStatus::Included, Some(landing));
    }

    pub(super) fn lose_sight(&mut self) {
        let attempt = &mut self.progress.attempt;
        if attempt.landing.take().is_some() {
            (attempt.status, attempt.priced_at) = (IntentStatus::Pending, self.now);
            self.events.push(ChainEvent::ReceiptLost);
        }
    }

    /// The landing is final.
    pub(super) fn conclude(&mut self, verdict: Verdict) -> Next {
        self.wallet.lowest = self.attempt().nonce.map(|_| 0);
        match verdict {
            Verdict::Paid => self.end(IntentStatus::Confirmed),
            Verdict::Reverted => self.end(IntentStatus::Reverted),
            Verdict::Cancelled => self.end(IntentStatus::Cancelled),
            Verdict::Review(reason, detail) => self.review(reason, &detail),
        }
    }

    /// The slot is spent for good, and this round could not show how.
    pub(super) fn doubt(&mut self, reason: ReviewReason, detail: &str) -> Next {
        self.progress.attempt.doubts = self.attempt().doubts.saturating_add(1);
        if self.attempt().doubts >= MAX_DOUBTS {
            return self.review(reason, detail);
        }
        self.note(IntentProblem::NodeFailed, detail);
        self.later()
    }

    pub(super) fn review(&mut self, reason: ReviewReason, detail: &str) -> Next {
        self.progress.attempt.review = Some((reason, json::detail(detail)));
        self.wallet.paused |= reason == ReviewReason::NonceUnexplained;
        self.end(IntentStatus::NeedsReview)
    }

    /// Final state shows that the wallet's nonces below `next` are used, so none is handed out.
    pub(super) fn spent_below(&mut self, next: i64) {
        if self.wallet.next_nonce.is_some_and(|ours| ours < next) {
            self.wallet.move_to(next);
            self.wallet.paused = true;
        }
    }

    /// It is proven that no candidate landed, and that none can.
    pub(super) fn expire(&mut self) -> Next {
        let again = match self.progress.aim {
            Aim::Pay => self.attempt().number < self.network.settings.max_attempts,
            Aim::Cancel => false,
            Aim::FillGap => true,
        };
        if !again {
            return self.end(IntentStatus::Expired);
        }
        let attempt = &mut self.progress.attempt;
        (attempt.status, attempt.ended_at) = (IntentStatus::Expired, Some(self.now));
        self.follow(self.attempt().nonce);
        Next::Now(self.safe_stage())
    }

    fn follow(&mut self, nonce: Option<i64>) {
        let next = Attempt::new(self.attempt().number.saturating_add(1), nonce, self.now);
        let progress = &mut self.progress;
        progress.earlier.push(std::mem::replace(&mut progress.attempt, next));
        // Only an intent that fills a gap gets this far.
        if progress.earlier.len() >= MAX_ATTEMPTS {
            progress.earlier.remove(0);
        }
        (progress.problem, progress.waits, progress.hurry) = (None, 0, false);
        self.events.push(ChainEvent::Retried);
    }

    pub(super) fn end(&mut self, status: IntentStatus) -> Next {
        self.events.extend(match status {
            IntentStatus::Queued | IntentStatus::Pending | IntentStatus::Included => None,
            IntentStatus::NeedsReview => Some(ChainEvent::NeedsReview),
            IntentStatus::Confirmed => Some(ChainEvent::Confirmed),
            IntentStatus::Reverted => Some(ChainEvent::Reverted),
            IntentStatus::Cancelled => Some(ChainEvent::Cancelled),
            IntentStatus::Expired => Some(ChainEvent::Expired),
            IntentStatus::Withdrawn => Some(ChainEvent::Withdrawn),
            IntentStatus::Unpaid => Some(ChainEvent::Unpaid),
        });
        let unused = matches!(status, IntentStatus::Withdrawn | IntentStatus::Expired);
        match self.attempt().nonce.filter(|_| unused) {
            Some(nonce) if self.wallet.next_nonce == nonce.checked_add(1) => {
                self.wallet.next_nonce = Some(nonce);
            }
            Some(nonce) => self.gap = Some(nonce),
            None => {}
        }
        self.progress.problem = None;
        self.progress.attempt.status = status;
        self.progress.attempt.ended_at = (!status.is_open()).then_some(self.now);
        Next::Nothing
    }

    fn check_active(&self) -> Result<(), ChainError> {
        let standing = self.attempt().status;
        if standing.is_active() { Ok(()) } else { Err(ChainError::IntentNotActive { standing }) }
    }

    pub(super) fn speed_up(&mut self, max_fee: Option<i64>) -> Result<(), ChainError> {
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
        self.progress.hurry = true;
        self.wake();
        Ok(())
    }

    pub(super) fn cancel(&mut self, max_fee: Option<i64>) -> Result<(), ChainError> {
        self.check_active()?;
        match (self.progress.aim, self.attempt().status, self.network.family) {
            (Aim::Cancel | Aim::FillGap, ..) if max_fee.is_some() => return self.speed_up(max_fee),
            (Aim::Cancel | Aim::FillGap, ..) => return Ok(()),
            (Aim::Pay, IntentStatus::Queued, _) => {
                let next = self.end(IntentStatus::Withdrawn);
                self.go(next);
            }
            (Aim::Pay, _, ChainFamily::Solana) => self.wake(),
            (Aim::Pay, ..) => self.speed_up(max_fee)?,
        }
        self.progress.aim = Aim::Cancel;
        Ok(())
    }

    pub(super) fn retry(&mut self, max_fee: Option<i64>) -> Result<(), ChainError> {
        let standing = self.attempt().status;
        if !standing.allows_new_attempt() || self.progress.aim == Aim::FillGap {
            return Err(ChainError::RetryNotSafe { standing });
        }
        if self.attempt().number >= MAX_ATTEMPTS as i64 {
            return Err(ChainError::IntentExhausted { limit: MAX_ATTEMPTS as i64 });
        }
        (self.progress.aim, self.progress.max_fee) = (Aim::Pay, max_fee.or(self.progress.max_fee));
        self.follow(None);
        self.wake();
        Ok(())
    }

    pub(super) fn resolve(&mut self, paid: bool, reason: Option<Text>) -> Result<(), ChainError> {
        let standing = self.attempt().status;
        if standing != IntentStatus::NeedsReview {
            return Err(ChainError::IntentNotInReview { standing });
        }
        self.progress.attempt.resolution = reason;
        self.end(if paid { IntentStatus::Confirmed } else { IntentStatus::Unpaid });
        Ok(())
    }
}
