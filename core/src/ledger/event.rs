//! The ledger's events.

use crate::kernel::events;

events! {
    /// An event of the ledger. Its `id` is that of the account, transaction, hold or closing it names.
    pub enum LedgerEvent {
        /// An account was opened.
        AccountOpened = "account.opened",
        /// An account's limits, type, owner or metadata changed.
        AccountConfigured = "account.configured",
        /// An account was frozen, or a forced transfer reopened a closed one as frozen.
        AccountFrozen = "account.frozen",
        /// A frozen account became active.
        AccountUnfrozen = "account.unfrozen",
        /// An account was closed.
        AccountClosed = "account.closed",
        /// Money moved within the book.
        TransactionPosted = "transaction.posted",
        /// A payment to or from a peer began.
        TransactionPending = "transaction.pending",
        /// A payment to or from a peer moved its money.
        TransactionSettled = "transaction.settled",
        /// A payment to or from a peer ended without moving money.
        TransactionReversed = "transaction.reversed",
        /// A peer made a payment that this book could not post, so it waits for an operator.
        TransactionParked = "transaction.parked",
        /// A hold was placed.
        HoldPlaced = "hold.placed",
        /// A hold's deadline moved later.
        HoldExtended = "hold.extended",
        /// A hold's amount was raised or lowered.
        HoldAdjusted = "hold.adjusted",
        /// A part of a hold was captured, and the rest stays held.
        HoldPartlyCaptured = "hold.partly_captured",
        /// A hold's controller released a part of it, and the rest stays held.
        HoldPartlyReleased = "hold.partly_released",
        /// A hold ended in a capture.
        HoldCaptured = "hold.captured",
        /// A hold was cancelled.
        HoldReleased = "hold.released",
        /// A hold was released by its deadline.
        HoldExpired = "hold.expired",
        /// A period was closed.
        PeriodClosed = "period.closed",
    }
}
