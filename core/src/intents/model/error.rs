//! Why the chain machine refuses.

use super::id::{ChainNetworkId, IntentId};
use super::quantity::ChainQuantity;
use super::status::IntentStatus;
use super::treasury_terms::{
    ChainReadId, DepositAccountId, DepositId, DepositNoticeId, DepositStatus, ParkReason,
    TreasuryJobId, TreasuryJobStatus, TreasuryReportId, TreasuryStatus,
};
use crate::Money;
use crate::wire::errors;

errors! {
    /// A refusal by the chain machine. Under a key it is remembered: trying again needs a new key.
    pub enum ChainError {
        /// The network has not been added to the book.
        404 "network_not_found" NetworkNotFound { network: ChainNetworkId }
            => ("there is no network \"{network}\""),
        /// The wallet has not been added to the network.
        404 "wallet_not_found" WalletNotFound { network: ChainNetworkId, wallet: String }
            => ("network \"{network}\" has no wallet {wallet}"),
        /// Another network of the book is the same chain and has this wallet. Both would hand out
        /// the same nonces, and one payment could confirm two intents.
        409 "wallet_in_use" WalletInUse { network: ChainNetworkId, wallet: String }
            => ("wallet {wallet} belongs to network \"{network}\", which is the same chain"),
        /// The next nonce can only go below all that the book has handed out, and not at all once
        /// one of those has landed.
        409 "nonce_not_lowerable" NonceNotLowerable { below: i64 }
            => ("only nonces below {below} can still be unused"),
        /// The book has no such intent.
        404 "intent_not_found" IntentNotFound { id: IntentId }
            => ("there is no intent {id}"),
        /// The intent has ended or waits for an operator, so it cannot be sped up, cancelled or
        /// sent to review.
        409 "intent_not_active" IntentNotActive { standing: IntentStatus }
            => ("the intent has ended or waits for an operator"),
        /// Only a final revert or cancellation, a proven expiry or a withdrawal allows a new
        /// attempt.
        409 "retry_not_safe" RetryNotSafe { standing: IntentStatus }
            => ("nothing proves that the intent's last attempt did not pay and never will"),
        /// The intent has used all of its attempts, or its attempt all of its candidates.
        409 "intent_exhausted" IntentExhausted { limit: i64 }
            => ("the intent has reached its limit of {limit} attempts or candidates"),
        /// Signing a Solana transaction again would be a second payment.
        409 "not_replaceable" NotReplaceable {}
            => ("a Solana transaction cannot be replaced: it lands, or its blockhash expires"),
        /// A replacement needs a higher fee than is approved. Give a `max_fee` of at least
        /// `needed`.
        409 "fee_cap_reached" FeeCapReached { needed: ChainQuantity, max_fee: ChainQuantity }
            => ("a replacement needs a fee of {needed}, but at most {max_fee} is approved"),
        /// Only an intent that needs review can be resolved.
        409 "intent_not_in_review" IntentNotInReview { standing: IntentStatus }
            => ("the intent does not wait for an operator"),
        /// The network has not been given a treasury.
        404 "treasury_not_found" TreasuryNotFound { network: ChainNetworkId }
            => ("network \"{network}\" has no treasury"),
        /// The treasury is still starting, or is paused.
        409 "treasury_not_active" TreasuryNotActive { network: ChainNetworkId, standing: TreasuryStatus }
            => ("the treasury of network \"{network}\" is still starting, or is paused"),
        /// A deposit address needs at least one treasury that has started and is not paused.
        409 "no_active_treasury" NoActiveTreasury {}
            => ("no network has an active treasury"),
        /// The token has not been added to the network's treasury.
        404 "token_not_found" TokenNotFound { network: ChainNetworkId, token: String }
            => ("network \"{network}\" has no token {token}"),
        /// The book has no such deposit account.
        404 "deposit_account_not_found" DepositAccountNotFound { account: DepositAccountId }
            => ("there is no deposit account \"{account}\""),
        /// The deposit account was deleted, which cannot be undone.
        409 "deposit_account_deleted" DepositAccountDeleted { account: DepositAccountId }
            => ("deposit account \"{account}\" was deleted"),
        /// A network's factory derives an address for the account that differs from the caller's or
        /// from another network's.
        409 "address_mismatch" AddressMismatch { network: ChainNetworkId, address: String, expected: String }
            => ("on network \"{network}\" the account's address is {address}, not {expected}"),
        /// Coins sent to the hot wallet, the settlement address or a known contract, or native coin
        /// sent to a deposit address, would be credited to nobody.
        409 "own_address" OwnAddress { address: String }
            => ("{address} is one of the treasury's own addresses or contracts"),
        /// The book has no such deposit.
        404 "deposit_not_found" DepositNotFound { id: DepositId }
            => ("there is no deposit {id}"),
        /// Only a parked deposit can be resolved.
        409 "deposit_not_parked" DepositNotParked { standing: DepositStatus }
            => ("the deposit does not wait for an operator"),
        /// The deposit's token or address is still unknown, or it is too large. It can be
        /// dismissed.
        409 "deposit_not_creditable" DepositNotCreditable { reason: ParkReason }
            => ("the deposit's token or address is unknown, or it is too large for the ledger"),
        /// The book has no such notice.
        404 "deposit_notice_not_found" DepositNoticeNotFound { id: DepositNoticeId }
            => ("there is no notice {id}"),
        /// Too many notices wait for their receipts. The scan finds deposits without them.
        429 "too_many_notices" TooManyNotices { limit: i64 }
            => ("{limit} notices already wait for their receipts"),
        /// The address cannot be swept now.
        409 "not_collectable" NotCollectable { reason: String }
            => ("nothing can be swept: {reason}"),
        /// According to the ledger, the settlement address has too little left once open jobs have
        /// taken their share.
        409 "insufficient_coins" InsufficientCoins { available: Money, needed: Money }
            => ("the settlement address has {available} left, and {needed} is needed"),
        /// The book has no such job.
        404 "treasury_job_not_found" TreasuryJobNotFound { id: TreasuryJobId }
            => ("there is no job {id}"),
        /// Only a failed job can be retried, an open one cancelled, and one in review resolved.
        409 "wrong_job_status" WrongJobStatus { standing: TreasuryJobStatus }
            => ("the job's status does not allow that"),
        /// The intent belongs to a treasury's job. Use `retry_job`.
        409 "intent_of_job" IntentOfJob { job: TreasuryJobId }
            => ("the intent belongs to job {job}: retry that"),
        /// The book has no such reconciliation.
        404 "treasury_report_not_found" TreasuryReportNotFound { id: TreasuryReportId }
            => ("there is no report {id}"),
        /// The book never gave a read with this id.
        404 "chain_read_not_found" ChainReadNotFound { id: ChainReadId }
            => ("there is no read {id}"),
    }
}
