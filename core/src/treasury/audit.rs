//! The treasury's invariants. Each is checked from one record and the few that it points to.

use std::fmt::Display;

use super::deposit::{AddressBalanceRecord, DepositRecord, address_balance_id};
use super::job::{JobRecord, OutgoingRecord, TreasuryJobKind, listed_jobs};
use super::posting::{TreasuryPosting, TreasuryPostingKind};
use super::scan::{ScanRecord, block_id};
use super::setup::TreasuryRecord;
use crate::intents::{DepositStatus, IntentRecord, IntentStatus, TreasuryJobStatus};
use crate::kernel::{Findings, Outcome, Record, RecordId, Tx, WRONG_ID};
use crate::ledger::{TransactionId, TransactionRecord};
use crate::wire::derive_id;

/// Adds a finding for each check that is false.
fn report_failed(
    findings: &mut Findings,
    (kind, id): (&str, &dyn Display),
    checks: &[(bool, &str)],
) {
    for (_, problem) in checks.iter().filter(|(holds, _)| !holds) {
        findings.add(kind, id, problem);
    }
}

/// The minor units that a ledger transaction moved, or zero if there is none.
fn amount_moved(tx: &mut Tx, id: TransactionId) -> Outcome<i128> {
    let transaction = tx.find::<TransactionRecord>(&RecordId::keyed(id))?;
    let entries = transaction.iter().flat_map(|transaction| &transaction.entries);
    Ok(entries.map(|entry| entry.amount.minor()).max().unwrap_or_default())
}

pub(super) fn posting(
    tx: &mut Tx,
    posting: &TreasuryPosting,
    findings: &mut Findings,
) -> Outcome<()> {
    let transaction = tx.find::<TransactionRecord>(&RecordId::keyed(posting.transaction))?;
    let entries = transaction.iter().flat_map(|transaction| &transaction.entries);
    let legs = [(&posting.source, -posting.amount), (&posting.destination, posting.amount)];
    let same = entries.map(|entry| (&entry.account, entry.amount)).eq(legs);
    report_failed(
        findings,
        ("treasury_posting", &posting.transaction),
        &[(same, "it differs from its ledger transaction")],
    );
    Ok(())
}

pub(super) fn scan(tx: &mut Tx, scan: &ScanRecord, findings: &mut Findings) -> Outcome<()> {
    let ends = tx.each([scan.final_block, scan.position], |tx, height| scan.hash_at(tx, height))?;
    let sound = scan.start.is_none() || ends.iter().all(Option::is_some);
    let checks = [
        (sound, "it lacks its final or its last block"),
        (scan.poll.due.is_some(), "it is never due"),
    ];
    report_failed(findings, (ScanRecord::KIND, &scan.network), &checks);
    Ok(())
}

pub(super) fn deposit(
    tx: &mut Tx,
    deposit: &DepositRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let (scan, seen) = (ScanRecord::load(tx, &deposit.network)?, &deposit.transfer);
    let kinds = ["deposit", "parked_deposit", "dismissed_deposit"];
    let postings: [TransactionId; 3] = kinds.map(|kind| derive_id(deposit.id, kind));
    let block = block_id(&deposit.network, seen.block);
    tx.prefetch(postings.map(RecordId::keyed).into_iter().chain([block]))?;
    let found = tx.each(postings, amount_moved)?;
    let replaced = scan.contradicts(tx, seen.block, &seen.block_hash)?;
    let amount = deposit.posted.map_or(0, |amount| amount.minor());
    let posted = match deposit.status {
        DepositStatus::Detected | DepositStatus::Orphaned => found == [0; 3] && amount == 0,
        DepositStatus::Confirmed => {
            amount > 0 && (found == [amount, 0, 0] || found == [amount, amount, 0])
        }
        DepositStatus::Parked => found == [0, amount, 0],
        DepositStatus::Dismissed => found == [0, amount, amount],
    };
    let waits =
        deposit.status != DepositStatus::Detected || (!replaced && seen.block > scan.final_block);
    let checks = [
        (deposit.id == seen.id(tx, &deposit.network), "its id is not that of its transfer"),
        (posted, "its postings do not fit its status"),
        (
            amount == 0 || seen.units.to_string() == amount.to_string(),
            "another amount was posted than was seen",
        ),
        (waits, "it is detected, but its block is final or was replaced"),
    ];
    report_failed(findings, (DepositRecord::KIND, &deposit.id), &checks);
    Ok(())
}

pub(super) fn address_balance(
    tx: &mut Tx,
    address_balance: &AddressBalanceRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let sweep = address_balance.sweep.map(|sweep| JobRecord::load(tx, sweep)).transpose()?;
    let own = sweep.is_none_or(|sweep| {
        sweep.kind == TreasuryJobKind::Collection
            && sweep.account.as_ref() == Some(&address_balance.account)
    });
    report_failed(
        findings,
        (AddressBalanceRecord::KIND, &address_balance.account),
        &[(own, "its sweep is not its own")],
    );
    Ok(())
}

pub(super) fn outgoing(tx: &mut Tx, sum: &OutgoingRecord, findings: &mut Findings) -> Outcome<()> {
    let open =
        tx.each(["turn", "nonce"], |tx, list| listed_jobs(tx, (list, &sum.network), usize::MAX))?;
    let mut amounts =
        open.iter().flatten().filter(|job| job.token == sum.token).map(|job| job.amount.minor());
    let same = amounts.try_fold(0, i128::checked_add) == Some(sum.amount.minor());
    report_failed(
        findings,
        (OutgoingRecord::KIND, &sum.id().as_str()),
        &[(same, "it is not the sum of the open splits")],
    );
    Ok(())
}

pub(super) fn job(tx: &mut Tx, job: &JobRecord, findings: &mut Findings) -> Outcome<()> {
    let treasury = TreasuryRecord::load(tx, &job.network)?;
    let token = treasury.token(&job.token)?;
    let sweeping =
        job.account.as_ref().filter(|_| job.kind == TreasuryJobKind::Collection && job.live());
    let kinds = [job.kind.to_string(), TreasuryPostingKind::Fee.to_string()];
    let postings: [TransactionId; 2] = kinds.map(|kind| derive_id(job.id, &kind));
    let ids = job
        .intents
        .iter()
        .copied()
        .map(RecordId::keyed)
        .chain(job.hold.map(RecordId::keyed))
        .chain(sweeping.map(|account| address_balance_id(&token.currency, account)))
        .chain(postings.map(RecordId::keyed));
    tx.prefetch(ids)?;
    let mut earlier = tx.each(&job.intents, |tx, id| Ok(IntentRecord::load(tx, *id)?.status()))?;
    let last = earlier.pop();
    let hold = job.hold.map(|hold| tx.hold(hold)).transpose()?;
    let address_balance =
        sweeping.map(|account| AddressBalanceRecord::load(tx, (account, token))).transpose()?;
    let found = tx.each(postings, amount_moved)?;

    let unpaid = |status: &IntentStatus| !status.is_open() && *status != IntentStatus::Confirmed;
    // A deployment is judged by its address's code, and is harmless to repeat.
    let ended = |status: &IntentStatus| {
        unpaid(status) || (job.kind == TreasuryJobKind::Deployment && !status.is_open())
    };
    let follows = match job.status {
        TreasuryJobStatus::Waiting | TreasuryJobStatus::Failed => last.iter().all(ended),
        TreasuryJobStatus::Sending => last.is_some_and(IntentStatus::is_active),
        TreasuryJobStatus::NeedsReview => last == Some(IntentStatus::NeedsReview),
        TreasuryJobStatus::Confirmed => last.is_some_and(|it| {
            it == IntentStatus::Confirmed || job.kind == TreasuryJobKind::Deployment
        }),
    };
    let whole = |counts: bool| if counts { job.amount.minor() } else { 0 };
    let (held, posted) =
        (whole(job.status.is_open()), whole(job.status == TreasuryJobStatus::Confirmed));
    let holds = hold.map_or(job.hold_accounts(token).is_none(), |hold| {
        (hold.remaining().map(|left| left.minor()), hold.captured.minor()) == (Ok(held), posted)
    });
    let checks = [
        (tx.key_or_machine_made(&job.key, job.id)?, WRONG_ID),
        (earlier.iter().all(ended), "an intent follows one that may have paid"),
        (follows, "its status does not fit its last intent"),
        (holds, "its hold does not fit its status"),
        (
            found.into_iter().try_fold(0, i128::checked_add) == Some(posted),
            "its postings do not fit its status",
        ),
        (
            address_balance.is_none_or(|address_balance| address_balance.sweep == Some(job.id)),
            "another sweep runs beside it",
        ),
    ];
    report_failed(findings, (JobRecord::KIND, &job.id), &checks);
    Ok(())
}
