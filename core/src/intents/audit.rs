//! An intent's invariants, checked from its record, its wallet and its hold.

use super::progress::Attempt;
use super::{CONTROLLER, IntentRecord, IntentStatus, WalletRecord, intents_of};
use crate::kernel::{Findings, Outcome, Record, RecordId, Tx};
use crate::ledger::TransactionRecord;

fn fits_its_evidence(attempt: &Attempt) -> bool {
    let sent = attempt.candidates.iter().any(|candidate| candidate.sent_at.is_some());
    let landed = attempt.landing.as_ref().map(|landing| attempt.candidates.get(landing.candidate));
    let cancels = landed.flatten().map(|candidate| candidate.cancels);
    match attempt.status {
        IntentStatus::Queued | IntentStatus::Withdrawn => !sent && landed.is_none(),
        IntentStatus::Pending | IntentStatus::Expired => sent && landed.is_none(),
        IntentStatus::Included => sent && cancels.is_some(),
        IntentStatus::NeedsReview | IntentStatus::Unpaid => sent && attempt.review.is_some(),
        IntentStatus::Confirmed => sent && (cancels == Some(false) || attempt.review.is_some()),
        IntentStatus::Reverted => sent && cancels == Some(false),
        IntentStatus::Cancelled => sent && cancels == Some(true),
    }
}

fn funds_fit(tx: &mut Tx, intent: &IntentRecord) -> Outcome<bool> {
    let Some(funds) = &intent.funds else { return Ok(true) };
    let capture = tx.find::<TransactionRecord>(&RecordId::keyed(intent.capture()));
    let (hold, capture) = (tx.hold(funds.hold)?, capture?);
    let paid = intent.status() == IntentStatus::Confirmed;
    Ok(hold.controller.as_deref() == Some(CONTROLLER)
        && hold.remaining()?.minor() == if intent.live() { funds.amount.minor() } else { 0 }
        && hold.captured.minor() == if paid { funds.payable.minor() } else { 0 }
        && capture.is_some() == paid)
}

pub(super) fn intent(tx: &mut Tx, intent: &IntentRecord, findings: &mut Findings) -> Outcome<()> {
    let (wallet, funds_fit) = (WalletRecord::of(tx, intent), funds_fit(tx, intent));
    let (wallet, funds_fit, progress) = (wallet?, funds_fit?, &intent.progress);
    let active = intent.status().is_active();
    let nonce_is_its_own = progress.attempt.nonce.filter(|_| active).is_none_or(|nonce| {
        let holders = intents_of("nonce", &intent.network, Some(&intent.wallet));
        let holders = tx.listed(&format!("{holders}{nonce}/"), None, 2);
        holders.len() == 1 && wallet.has_handed_out(nonce)
    });
    let checks = [
        (
            progress.earlier.iter().all(|attempt| attempt.status.allows_new_attempt()),
            "an attempt follows one that may have paid",
        ),
        (
            progress.earlier.iter().chain([&progress.attempt]).all(fits_its_evidence),
            "an attempt's status does not fit its candidates",
        ),
        (progress.stage.is_some() == active, "its next step does not fit its status"),
        (!active || progress.due.is_some() || wallet.paused, "it is never due"),
        (nonce_is_its_own, "its nonce is another's too, or was never handed out"),
        (funds_fit, "its hold does not fit its status"),
    ];
    for (_, problem) in checks.iter().filter(|(holds, _)| !holds) {
        findings.add(IntentRecord::KIND, intent.id, problem);
    }
    Ok(())
}
