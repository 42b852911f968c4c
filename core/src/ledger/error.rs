//! The ledger's errors.

use super::{AccountId, CurrencyCode, HoldId, TransactionId};
use crate::wire::errors;
use crate::{BookName, Key, Money, Time};

errors! {
    /// A refusal by the ledger. It is stored under the call's key, so a new try needs a new key.
    pub enum LedgerError {
        /// The currency has not been added to the book.
        404 "currency_not_found" CurrencyNotFound { currency: CurrencyCode }
            => ("there is no currency \"{currency}\""),
        /// The book has no such account.
        404 "account_not_found" AccountNotFound { account: AccountId }
            => ("there is no account \"{account}\""),
        /// The account is frozen, so it can start nothing new.
        409 "account_frozen" AccountFrozen { account: AccountId }
            => ("account \"{account}\" is frozen"),
        /// The account is closed.
        409 "account_closed" AccountClosed { account: AccountId }
            => ("account \"{account}\" is closed"),
        /// Only an account with a zero balance can be closed.
        409 "account_not_empty" AccountNotEmpty { account: AccountId, balance: Money }
            => ("account \"{account}\" still has a balance of {balance}"),
        /// An account cannot be closed while a hold or a pending transaction names it. `open` may
        /// stop counting at 1,000.
        409 "account_in_use" AccountInUse { account: AccountId, open: i64 }
            => ("account \"{account}\" is named by {open} open holds or pending transactions"),
        /// The account belongs to a machine, such as a treasury, and only that machine can change
        /// it.
        409 "account_controlled" AccountControlled { account: AccountId, controller: String }
            => ("account \"{account}\" is controlled by {controller}"),
        /// The two accounts have different currencies. To exchange, use a `post` with four legs.
        422 "currency_mismatch" CurrencyMismatch { account: AccountId, currency: CurrencyCode, expected: CurrencyCode }
            => ("account \"{account}\" keeps {currency}, not {expected}"),
        /// The amount is more than the account has available, together with its overdraft limit.
        409 "insufficient_funds" InsufficientFunds { account: AccountId, available: Money, needed: Money }
            => ("account \"{account}\" has {available} available, but {needed} is needed"),
        /// The amount would take the account's balance and the holds for it above its `max_balance`.
        409 "max_balance_exceeded" MaxBalanceExceeded { account: AccountId, room: Money, needed: Money }
            => ("account \"{account}\" has room for {room} under its maximum balance, but not for {needed}"),
        /// The amount would take the account's balance past 128 bits of minor units.
        422 "balance_overflow" BalanceOverflow { account: AccountId }
            => ("amount: it would take the balance of account \"{account}\" past 128 bits"),
        /// The `effective_at` that was given is in a period that has been closed.
        409 "period_closed" PeriodClosed { effective_at: Time, closed_before: Time }
            => ("{effective_at} is in a closed period: date it {closed_before} or later"),
        /// A period can be closed only once it has ended, by the book's time.
        409 "period_not_over" PeriodNotOver { before: Time, now: Time }
            => ("the period before {before} has not ended at the book's time, {now}"),
        /// The book has no such transaction.
        404 "transaction_not_found" TransactionNotFound { id: TransactionId }
            => ("there is no transaction {id}"),
        /// No transaction has this key. The key is unused, or its call was refused or made
        /// something else.
        404 "transaction_key_not_found" TransactionKeyNotFound { key: Key }
            => ("the key \"{key}\" has made no transaction"),
        /// Only a caller's own internal transaction can be refunded, and a refund cannot be.
        409 "not_refundable" NotRefundable { id: TransactionId }
            => ("transaction {id} is not one that a caller can refund"),
        /// The refund would give back more than the original moved.
        409 "refund_exceeds_original" RefundExceedsOriginal { id: TransactionId, account: AccountId, remaining: Money }
            => ("transaction {id} has {remaining} left to refund for account \"{account}\""),
        /// The book has no such hold.
        404 "hold_not_found" HoldNotFound { id: HoldId }
            => ("there is no hold {id}"),
        /// The hold belongs to a machine or to a payment between banks, and only its controller can
        /// end it.
        409 "hold_controlled" HoldControlled { id: HoldId, controller: String }
            => ("hold {id} is controlled by {controller}"),
        /// The hold has been captured.
        409 "hold_already_captured" HoldAlreadyCaptured { id: HoldId }
            => ("hold {id} has been captured"),
        /// The hold has been released by a caller.
        409 "hold_already_released" HoldAlreadyReleased { id: HoldId }
            => ("hold {id} has been released"),
        /// The hold was released by its deadline.
        409 "hold_expired" HoldExpired { id: HoldId }
            => ("hold {id} has expired"),
        /// The amount is more than the hold has left.
        409 "capture_exceeds_hold" CaptureExceedsHold { id: HoldId, remaining: Money }
            => ("hold {id} has only {remaining} left"),
        /// A hold can only be lowered to more than has been captured of it. To end it, release it.
        409 "hold_below_captured" HoldBelowCaptured { id: HoldId, captured: Money }
            => ("hold {id} must stay above the {captured} that has been captured"),
        /// The deadline is not in the future by the book's time.
        409 "deadline_passed" DeadlinePassed { expires_at: Time, now: Time }
            => ("the deadline {expires_at} is not after the book's time, {now}"),
        /// A deadline only moves later, and a hold without one cannot be given one.
        409 "deadline_not_later" DeadlineNotLater { id: HoldId, expires_at: Option<Time> }
            => ("hold {id} already lasts longer than that"),
        /// The book has no settlement account for this peer in this currency.
        404 "peer_not_found" PeerNotFound { peer: BookName, currency: CurrencyCode }
            => ("there is no settlement account for peer \"{peer}\" in {currency}"),
        /// The transaction is not a parked payment from a peer.
        409 "payment_not_parked" PaymentNotParked { id: TransactionId }
            => ("transaction {id} is not parked"),
        /// The message is addressed to another book.
        422 "message_misaddressed" MessageMisaddressed { recipient: BookName, book: BookName }
            => ("the message is for \"{recipient}\", but this book is \"{book}\""),
        /// The message contradicts this book's record of the payment. A lost, late or repeated
        /// message cannot cause this: either the message was altered, or one of the books lost
        /// commits.
        409 "message_unexpected" MessageUnexpected { id: TransactionId, problem: String }
            => ("the message about payment {id} does not fit: {problem}"),
    }
}
