//! How evidence from the nodes moves an attempt: into a block, to its end, or on to a new attempt.

use super::state::{IntentMachine, NextStage};
use crate::intents::model::{
    ChainAttempt, ChainEvent, IntentProblem, IntentStatus, Landing, Purpose, ReviewReason, Verdict,
    json,
};

pub(super) const MAX_ATTEMPTS: usize = 20;
/// How many rounds of look-ups may fail to show an attempt's outcome before an operator is asked.
const MAX_INCONCLUSIVE_ROUNDS: u32 = 10;
/// The same for rounds that a timeout or the like cut short. They take about an hour by default.
const MAX_FAILED_ROUNDS: u32 = 120;

impl IntentMachine {
    /// A node shows a candidate in a block.
    pub(crate) fn on_included(&mut self, landing: Landing) {
        if self.attempt().landing.as_ref() != Some(&landing) {
            (self.progress.problem, self.progress.waits) = (None, 0);
            let attempt = &mut self.progress.attempt;
            (attempt.inconclusive_rounds, attempt.failed_rounds) = (0, None);
            self.passes_turn = true;
            self.events.push(ChainEvent::Included);
        }
        let attempt = &mut self.progress.attempt;
        (attempt.status, attempt.landing) = (IntentStatus::Included, Some(landing));
    }

    pub(crate) fn on_receipt_lost(&mut self) {
        let attempt = &mut self.progress.attempt;
        if attempt.landing.take().is_some() {
            (attempt.status, attempt.priced_at) = (IntentStatus::Pending, self.now);
            self.events.push(ChainEvent::ReceiptLost);
        }
    }

    /// Ends the attempt, now that its landing is final.
    pub(crate) fn finalize(&mut self, verdict: Verdict) -> NextStage {
        self.wallet.lowest = self.attempt().nonce.map(|_| 0);
        self.passes_turn = true;
        match verdict {
            Verdict::Paid => self.end(IntentStatus::Confirmed),
            Verdict::Reverted => self.end(IntentStatus::Reverted),
            Verdict::Cancelled => self.end(IntentStatus::Cancelled),
            Verdict::Review(reason, detail) => self.send_to_review(reason, &detail),
        }
    }

    /// The attempt can no longer land, but this round of look-ups could not show whether it did.
    /// Tries again later, and in the end asks an operator.
    pub(crate) fn on_inconclusive(&mut self, reason: ReviewReason, detail: &str) -> NextStage {
        self.progress.attempt.inconclusive_rounds =
            self.attempt().inconclusive_rounds.saturating_add(1);
        if self.attempt().inconclusive_rounds >= MAX_INCONCLUSIVE_ROUNDS {
            return self.send_to_review(reason, detail);
        }
        self.set_problem(IntentProblem::NodeFailed, detail);
        self.restart_later()
    }

    /// Like [`Self::on_inconclusive`], for a failure that is likely to pass.
    pub(crate) fn on_failed_round(&mut self, reason: ReviewReason, detail: &str) -> NextStage {
        let rounds = self.attempt().failed_rounds.unwrap_or_default().saturating_add(1);
        self.progress.attempt.failed_rounds = Some(rounds);
        if rounds >= MAX_FAILED_ROUNDS {
            return self.send_to_review(reason, detail);
        }
        self.set_problem(IntentProblem::NodeFailed, detail);
        self.restart_later()
    }

    pub(crate) fn send_to_review(&mut self, reason: ReviewReason, detail: &str) -> NextStage {
        self.progress.attempt.review = Some((reason, json::detail(detail)));
        self.wallet.paused |= reason == ReviewReason::NonceUnexplained;
        self.end(IntentStatus::NeedsReview)
    }

    /// A final block shows that the wallet's nonces below `next` are used. If the book has not
    /// handed all of them out, something else uses the wallet, so this skips them and pauses it.
    pub(crate) fn on_final_nonce(&mut self, next: i64) {
        if self.wallet.next_nonce.is_some_and(|ours| ours < next) {
            self.wallet.skip_to(next);
            self.wallet.paused = true;
        }
    }

    /// Expires the attempt, given proof that no candidate landed and that none can. A new attempt
    /// follows if the intent is allowed one.
    pub(crate) fn expire(&mut self) -> NextStage {
        let again = match self.progress.purpose {
            Purpose::Pay => self.attempt().number < self.network.settings.max_attempts,
            Purpose::Cancel => false,
            Purpose::FillGap => true,
        };
        if !again {
            return self.end(IntentStatus::Expired);
        }
        let attempt = &mut self.progress.attempt;
        (attempt.status, attempt.ended_at) = (IntentStatus::Expired, Some(self.now));
        self.start_next_attempt(self.attempt().nonce);
        NextStage::Now(self.restart_stage())
    }

    pub(super) fn start_next_attempt(&mut self, nonce: Option<i64>) {
        let next = ChainAttempt::new(self.attempt().number.saturating_add(1), nonce, self.now);
        let progress = &mut self.progress;
        progress.earlier.push(std::mem::replace(&mut progress.attempt, next));
        // Only an intent that fills a gap can have this many attempts.
        if progress.earlier.len() >= MAX_ATTEMPTS {
            progress.earlier.remove(0);
        }
        (progress.problem, progress.waits, progress.replace_now) = (None, 0, false);
        self.events.push(ChainEvent::Retried);
    }

    /// Gives up a nonce that none of its bytes can use. It goes back to the wallet if it was the
    /// last handed out and no other intent's bytes have it, and otherwise becomes a gap.
    pub(super) fn release_nonce(&mut self) {
        let is_free = self.attempt().rival.is_none();
        match self.attempt().nonce {
            Some(nonce) if is_free && self.wallet.next_nonce == nonce.checked_add(1) => {
                self.wallet.next_nonce = Some(nonce);
            }
            nonce => self.gap = nonce,
        }
    }

    /// Gives the attempt a status that has no more steps.
    pub(crate) fn end(&mut self, status: IntentStatus) -> NextStage {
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
        if matches!(status, IntentStatus::Withdrawn | IntentStatus::Expired) {
            self.release_nonce();
        }
        self.progress.problem = None;
        self.progress.attempt.status = status;
        self.progress.attempt.ended_at = (!status.is_open()).then_some(self.now);
        NextStage::Nothing
    }
}
