//! Applying an intent's outcome to its job and to the ledger.

use std::any::Any;

use super::{JobRecord, TreasuryJobKind};
use crate::intents::Purpose;
use crate::intents::{
    ChainError, ChainEvent, IntentChanged, IntentRecord, IntentStatus, ReviewReason,
    TreasuryJobStatus,
};
use crate::kernel::{Outcome, RecordId, Tx};
use crate::treasury::deposit::AddressBalanceRecord;
use crate::treasury::posting::{PostingContext, TreasuryPostingKind};
use crate::treasury::scan::ScanRecord;
use crate::treasury::setup::{CoinPlace, HotWalletRecord, TreasuryRecord};
use crate::wire::derive_id;

/// The treasury's hook in the registry.
pub(in crate::treasury) fn follow_intents(tx: &mut Tx, change: &dyn Any) -> Outcome<()> {
    match change.downcast_ref() {
        Some(IntentChanged { intent, before }) => follow(tx, intent, *before),
        None => Ok(()),
    }
}

fn follow(tx: &mut Tx, intent: &IntentRecord, before: IntentStatus) -> Outcome<()> {
    let treasury = TreasuryRecord::find(tx, &intent.network)?;
    let Some(mut treasury) = treasury.filter(|treasury| treasury.hot_wallet == intent.wallet)
    else {
        return Ok(());
    };
    // The `?` is delayed so that the job's link loads in one query with what `post_gas` needs.
    let job = JobRecord::of_intent(tx, intent.id);
    // A block that was not final when an operator asked for the review may yet be replaced.
    let is_final = match intent.progress.attempt.left_in_flight {
        true => intent.status() == IntentStatus::Confirmed,
        false => before.is_active() && !intent.status().is_active(),
    };
    if is_final {
        post_gas(tx, &treasury, intent)?;
    }
    // Whoever used the nonce may have the private key, so resuming the treasury must not resume the
    // wallet.
    let nonce_unexplained =
        matches!(intent.progress.attempt.review, Some((ReviewReason::NonceUnexplained, _)));
    if nonce_unexplained && before.is_active() && std::mem::take(&mut treasury.paused_wallet) {
        tx.put(treasury.clone());
    }
    let Some(mut job) = job? else { return Ok(()) };
    if !before.is_open() {
        return Err(ChainError::IntentOfJob { job: job.id }.into());
    }
    if job.intents.last() == Some(&intent.id) {
        job.follow(tx, &treasury, intent)?;
        job.save(tx)?;
    }
    Ok(())
}

/// Posts the gas of a final transaction of the hot wallet. A revert, a cancellation and a
/// transaction that fills a nonce gap all cost gas too.
fn post_gas(tx: &mut Tx, treasury: &TreasuryRecord, intent: &IntentRecord) -> Outcome<()> {
    let attempt = &intent.progress.attempt;
    let landing = attempt.landing.as_ref();
    let Some((landing, coin)) = landing.zip(treasury.tokens.first()) else { return Ok(()) };
    let fee = landing.fee.as_ref().and_then(|fee| fee.whole()).filter(|fee| *fee > 0);
    let Some(fee) = fee else { return Ok(()) };
    let Some(fee) = coin.amount_if_fits(tx, fee)? else { return Ok(()) };

    let context =
        PostingContext { token: coin, subject: intent.id.to_string(), block: landing.block };
    let id = derive_id(intent.id, &format!("gas {}", attempt.number));
    let accounts = [coin.account("gas"), coin.place(CoinPlace::HotWallet)];
    context.post(tx, (id, TreasuryPostingKind::Gas), accounts, (fee, None))?;
    HotWalletRecord::update(tx, (&treasury.network, coin), |record| record.on_fee(fee))
}

impl JobRecord {
    fn follow(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        intent: &IntentRecord,
    ) -> Outcome<()> {
        let (attempt, status) = (&intent.progress.attempt, intent.status());
        self.poll.reset(None);
        if status.is_active() {
            return Ok(());
        }
        self.block = self.block.or(attempt.landing.as_ref().map(|landing| landing.block));
        let may_be_nonce_conflict =
            self.is_split() && self.spare_try && intent.progress.purpose == Purpose::Pay;
        match (status, self.kind) {
            (IntentStatus::Queued | IntentStatus::Pending | IntentStatus::Included, _) => {}
            (IntentStatus::NeedsReview, _) => {
                self.status = TreasuryJobStatus::NeedsReview;
                tx.emit(ChainEvent::JobNeedsReview, self.id);
                if let Some(hold) = self.hold.filter(|_| attempt.review_note.is_some()) {
                    let payer = tx.hold(hold)?.source;
                    tx.link_to_account_for_redaction(&payer, RecordId::keyed(intent.id))?;
                }
            }
            // Someone else may have deployed the address, so only its code decides the job.
            (IntentStatus::Confirmed | IntentStatus::Reverted, TreasuryJobKind::Deployment) => {
                self.wait_for_read(tx)
            }
            (IntentStatus::Confirmed, _) => {
                let block = self.block.unwrap_or(ScanRecord::load(tx, &self.network)?.final_block);
                self.confirm(tx, treasury, block)?;
            }
            (IntentStatus::Reverted, _) if may_be_nonce_conflict => self.wait_for_read(tx),
            (IntentStatus::Reverted, _) => self.fail_with(tx, "its transaction reverted")?,
            (IntentStatus::Unpaid, _) => {
                self.fail_with(tx, "an operator found that it did not pay")?
            }
            (IntentStatus::Cancelled | IntentStatus::Expired | IntentStatus::Withdrawn, _) => {
                let refusal = intent.progress.problem.as_ref();
                self.fail_with(tx, refusal.map_or("it was cancelled", |(_, detail)| detail))?;
            }
        }
        Ok(())
    }

    fn wait_for_read(&mut self, tx: &Tx) {
        self.status = TreasuryJobStatus::Waiting;
        self.poll.reset(Some(tx.now()));
    }

    pub(super) fn fail_with(&mut self, tx: &mut Tx, detail: &str) -> Outcome<()> {
        self.release_holds(tx, self.amount.with_minor(0))?;
        (self.status, self.detail) = (TreasuryJobStatus::Failed, Some(detail.into()));
        self.flagged =
            matches!(self.kind, TreasuryJobKind::Deployment | TreasuryJobKind::Collection);
        tx.emit(ChainEvent::JobFailed, self.id);
        Ok(())
    }

    /// Posts a job whose coins moved in `block`, which is final. Nothing here can be refused.
    pub(super) fn confirm(
        &mut self,
        tx: &mut Tx,
        treasury: &TreasuryRecord,
        block: i64,
    ) -> Outcome<()> {
        let token = treasury.token(&self.token)?;
        let [deposits, hot, settlement] = CoinPlace::ALL.map(|place| token.place(place));
        let (net, fee) = self.net_and_fee()?;
        let postings = match (self.kind, self.hold_accounts(token)) {
            (TreasuryJobKind::Collection, _) => {
                vec![(TreasuryPostingKind::Collection, [hot, deposits], net, None)]
            }
            (TreasuryJobKind::Withdrawal, Some(accounts)) => {
                vec![(TreasuryPostingKind::Withdrawal, accounts, net, self.hold)]
            }
            (TreasuryJobKind::Payment, Some(accounts)) => vec![
                (TreasuryPostingKind::Payment, accounts, net, self.hold),
                (TreasuryPostingKind::PaymentCoins, [settlement, hot], net, None),
            ],
            (TreasuryJobKind::Settlement, Some(accounts)) => {
                let (merchant, fees) = (accounts[0].clone(), token.account("fees"));
                vec![
                    (TreasuryPostingKind::Settlement, accounts, net, self.hold),
                    (TreasuryPostingKind::Fee, [merchant, fees.clone()], fee, self.hold),
                    (
                        TreasuryPostingKind::FeeCoins,
                        [if self.keeps_fee(treasury) { hot } else { fees }, settlement],
                        fee,
                        None,
                    ),
                ]
            }
            (TreasuryJobKind::SettlementCollection, _) => {
                vec![(TreasuryPostingKind::SettlementCollection, [hot, settlement], net, None)]
            }
            (
                TreasuryJobKind::Deployment
                | TreasuryJobKind::Withdrawal
                | TreasuryJobKind::Payment
                | TreasuryJobKind::Settlement,
                _,
            ) => Vec::new(),
        };

        self.release_holds(tx, self.amount)?;
        let context = PostingContext { token, subject: self.id.to_string(), block };
        for (kind, accounts, amount, hold) in postings.into_iter().filter(|it| !it.2.is_zero()) {
            let id = derive_id(self.id, &kind.to_string());
            context.post(tx, (id, kind), accounts, (amount, hold))?;
        }
        (self.status, self.block, self.detail) = (TreasuryJobStatus::Confirmed, Some(block), None);
        tx.emit(ChainEvent::JobConfirmed, self.id);
        self.put(tx)?;

        if let Some(used) = self.split_nonce.filter(|used| *used >= treasury.split_nonce) {
            tx.put(TreasuryRecord { split_nonce: used + 1, ..treasury.clone() });
        }
        match (self.kind, &self.account) {
            (TreasuryJobKind::Deployment, Some(account)) => {
                AddressBalanceRecord::start_due_sweeps(tx, treasury, account)
            }
            (TreasuryJobKind::Collection, Some(account)) => {
                AddressBalanceRecord::add(tx, treasury, (account, token), -self.amount)
            }
            _ => Ok(()),
        }
    }
}
