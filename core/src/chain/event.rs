//! What the chain machine reports. No event carries signed bytes.

use crate::api::declare::words;

words! {
    /// An event of the chain machine. Its `id` is that of what it names. For a treasury that is the
    /// network's, and for a wallet the network's id, a slash and the address.
    pub enum ChainEvent {
        /// A network was added.
        #[serde(rename = "chain_network.added")]
        NetworkAdded,
        /// A network's settings were changed.
        #[serde(rename = "chain_network.configured")]
        NetworkConfigured,
        /// A wallet was added.
        #[serde(rename = "chain_wallet.added")]
        WalletAdded,
        /// An operator or an unexplained nonce paused a wallet.
        #[serde(rename = "chain_wallet.paused")]
        WalletPaused,
        /// An operator resumed a wallet.
        #[serde(rename = "chain_wallet.resumed")]
        WalletResumed,
        /// An operator lowered a wallet's next nonce.
        #[serde(rename = "chain_wallet.nonce_lowered")]
        NonceLowered,
        /// An intent was made.
        #[serde(rename = "intent.created")]
        Created,
        /// A candidate was stored.
        #[serde(rename = "intent.signed")]
        Signed,
        /// A candidate was handed out for its first broadcast.
        #[serde(rename = "intent.sent")]
        Sent,
        /// A node showed a candidate in a block that is not final yet.
        #[serde(rename = "intent.included")]
        Included,
        /// That block was reorganised away, or the node that answered lags.
        #[serde(rename = "intent.receipt_lost")]
        ReceiptLost,
        /// An intent that had no problem now has one.
        #[serde(rename = "intent.stuck")]
        Stuck,
        /// An intent went to an operator.
        #[serde(rename = "intent.needs_review")]
        NeedsReview,
        /// An intent was paid, for good.
        #[serde(rename = "intent.confirmed")]
        Confirmed,
        /// An attempt failed on the chain, for good.
        #[serde(rename = "intent.reverted")]
        Reverted,
        /// A cancellation took the attempt's slot, for good.
        #[serde(rename = "intent.cancelled")]
        Cancelled,
        /// An intent's last attempt was proven unable to land.
        #[serde(rename = "intent.expired")]
        Expired,
        /// An attempt ended before any of its bytes were handed out.
        #[serde(rename = "intent.withdrawn")]
        Withdrawn,
        /// An operator resolved a review as not paid.
        #[serde(rename = "intent.unpaid")]
        Unpaid,
        /// An intent began a new attempt.
        #[serde(rename = "intent.retried")]
        Retried,
        /// A network was given a treasury.
        #[serde(rename = "treasury.added")]
        TreasuryAdded,
        /// A starting treasury has a `problem` with its checks.
        #[serde(rename = "treasury.warning")]
        TreasuryWarning,
        /// A treasury passed its checks, and is active.
        #[serde(rename = "treasury.started")]
        TreasuryStarted,
        /// An operator or a reorg past finality paused a treasury.
        #[serde(rename = "treasury.paused")]
        TreasuryPaused,
        /// An operator resumed a treasury.
        #[serde(rename = "treasury.resumed")]
        TreasuryResumed,
        /// A token was added to a treasury.
        #[serde(rename = "treasury.token_added")]
        TokenAdded,
        /// A token's minimum for sweeps was changed.
        #[serde(rename = "treasury.token_configured")]
        TokenConfigured,
        /// An operator booked coins that moved outside the book.
        #[serde(rename = "treasury.adjusted")]
        TreasuryAdjusted,
        /// A deposit account was made.
        #[serde(rename = "deposit_account.created")]
        DepositAccountCreated,
        /// A deposit account was deleted.
        #[serde(rename = "deposit_account.deleted")]
        DepositAccountDeleted,
        /// A node showed a deposit in a block.
        #[serde(rename = "deposit.detected")]
        DepositDetected,
        /// That block was reorganised away.
        #[serde(rename = "deposit.orphaned")]
        DepositOrphaned,
        /// A deposit was credited.
        #[serde(rename = "deposit.confirmed")]
        DepositConfirmed,
        /// A final deposit went to an operator.
        #[serde(rename = "deposit.parked")]
        DepositParked,
        /// An operator dismissed a parked deposit.
        #[serde(rename = "deposit.dismissed")]
        DepositDismissed,
        /// A job was made.
        #[serde(rename = "treasury_job.created")]
        JobCreated,
        /// An operator, or a conflict over the splitter's nonce, began a job again.
        #[serde(rename = "treasury_job.retried")]
        JobRetried,
        /// A job's intent went to an operator.
        #[serde(rename = "treasury_job.needs_review")]
        JobNeedsReview,
        /// A job was done, for good, and posted.
        #[serde(rename = "treasury_job.confirmed")]
        JobConfirmed,
        /// A job ended without moving anything.
        #[serde(rename = "treasury_job.failed")]
        JobFailed,
        /// A reconciliation has its result.
        #[serde(rename = "treasury_report.done")]
        ReportDone,
        /// A reconciliation could not be made.
        #[serde(rename = "treasury_report.failed")]
        ReportFailed,
    }
}
