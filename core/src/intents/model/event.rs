//! What the chain machine reports. No event carries signed bytes.

use crate::kernel::events;

events! {
    /// An event of the chain machine. Its `id` identifies its subject. A treasury is identified by
    /// its network's id, and a wallet by the network's id, a slash and the address.
    pub enum ChainEvent {
        /// A network was added.
        NetworkAdded = "chain_network.added",
        /// A network's settings were changed.
        NetworkConfigured = "chain_network.configured",
        /// A wallet was added.
        WalletAdded = "chain_wallet.added",
        /// An operator or an unexplained nonce paused a wallet.
        WalletPaused = "chain_wallet.paused",
        /// An operator resumed a wallet.
        WalletResumed = "chain_wallet.resumed",
        /// An operator lowered a wallet's next nonce.
        NonceLowered = "chain_wallet.nonce_lowered",
        /// An intent was made.
        Created = "intent.created",
        /// A candidate was stored.
        Signed = "intent.signed",
        /// A candidate was handed out for its first broadcast.
        Sent = "intent.sent",
        /// A node showed a candidate in a block that is not final yet.
        Included = "intent.included",
        /// That block was reorganised away, or the node that answered lags.
        ReceiptLost = "intent.receipt_lost",
        /// An intent that had no problem now has one.
        Stuck = "intent.stuck",
        /// An intent went to an operator.
        NeedsReview = "intent.needs_review",
        /// An intent's payment is final.
        Confirmed = "intent.confirmed",
        /// An attempt failed in a final block.
        Reverted = "intent.reverted",
        /// A cancellation used up the attempt's nonce, in a final block.
        Cancelled = "intent.cancelled",
        /// An intent's last attempt was proven unable to land.
        Expired = "intent.expired",
        /// An attempt ended before any of its bytes were handed out.
        Withdrawn = "intent.withdrawn",
        /// An operator resolved a review as not paid.
        Unpaid = "intent.unpaid",
        /// An intent began a new attempt.
        Retried = "intent.retried",
        /// A network was given a treasury.
        TreasuryAdded = "treasury.added",
        /// A starting treasury has a `problem` with its checks, or a final block is unverified.
        TreasuryWarning = "treasury.warning",
        /// The hot wallet is running out of gas or of a token. The treasury's `low_balances` say
        /// which.
        TreasuryLowBalance = "treasury.low_balance",
        /// A treasury passed its checks, and is active.
        TreasuryStarted = "treasury.started",
        /// An operator or a reorg past finality paused a treasury.
        TreasuryPaused = "treasury.paused",
        /// An operator resumed a treasury.
        TreasuryResumed = "treasury.resumed",
        /// A token was added to a treasury.
        TokenAdded = "treasury.token_added",
        /// A token's minimum for sweeps, or its low balance, was changed.
        TokenConfigured = "treasury.token_configured",
        /// An operator booked coins that moved outside the book.
        TreasuryAdjusted = "treasury.adjusted",
        /// A deposit account was made.
        DepositAccountCreated = "deposit_account.created",
        /// A deposit account was deleted.
        DepositAccountDeleted = "deposit_account.deleted",
        /// A node showed a deposit in a block.
        DepositDetected = "deposit.detected",
        /// That block was reorganised away.
        DepositOrphaned = "deposit.orphaned",
        /// A deposit was credited.
        DepositConfirmed = "deposit.confirmed",
        /// A final deposit went to an operator.
        DepositParked = "deposit.parked",
        /// An operator dismissed a parked deposit.
        DepositDismissed = "deposit.dismissed",
        /// A job was made.
        JobCreated = "treasury_job.created",
        /// An operator, or a conflict over the splitter's nonce, began a job again.
        JobRetried = "treasury_job.retried",
        /// A job's intent went to an operator.
        JobNeedsReview = "treasury_job.needs_review",
        /// A job's transaction is final, and was posted to the ledger.
        JobConfirmed = "treasury_job.confirmed",
        /// A job ended without moving anything.
        JobFailed = "treasury_job.failed",
        /// A reconciliation has its result.
        ReportDone = "treasury_report.done",
        /// A reconciliation could not be made.
        ReportFailed = "treasury_report.failed",
    }
}
