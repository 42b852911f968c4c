//! The statuses, problems and review reasons that callers see on an intent.

use crate::wire::string_enum;

string_enum! {
    /// Where an attempt stands. An intent stands where its last attempt does.
    pub enum IntentStatus {
        /// None of its bytes have been handed out.
        Queued,
        /// Its bytes have been handed out, and the outcome is unknown. That can last indefinitely.
        Pending,
        /// A node shows it in a block that is not final yet.
        Included,
        /// It waits for an operator, with its funds still held.
        NeedsReview,
        /// It paid, in a final block. Its funds were captured.
        Confirmed,
        /// It failed in a final block, and paid only its fee.
        Reverted,
        /// Its cancellation used up its nonce, in a final block.
        Cancelled,
        /// It was proven that it did not land and no longer can.
        Expired,
        /// It ended before any of its bytes were handed out.
        Withdrawn,
        /// An operator resolved its review as not paid.
        Unpaid,
    }
}

impl IntentStatus {
    /// Whether it has steps to do.
    pub(crate) fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Pending | Self::Included)
    }

    /// Whether its funds stay held.
    pub(crate) fn is_open(self) -> bool {
        self.is_active() || self == Self::NeedsReview
    }

    /// Whether this status proves that the attempt did not pay and never will.
    pub(crate) fn allows_new_attempt(self) -> bool {
        matches!(self, Self::Reverted | Self::Cancelled | Self::Expired | Self::Withdrawn)
    }
}

string_enum! {
    /// What delays an intent. None of these means that the payment failed.
    pub enum IntentProblem {
        /// A node gave an error, or an answer that could not be used.
        NodeFailed,
        /// The node could not estimate its gas, most often because the call would revert.
        EstimateFailed,
        /// The signer gave an error.
        SignerFailed,
        /// The signer refused.
        SignerRefused,
        /// The signer's bytes were not what was asked, and were thrown away.
        BadSignature,
        /// The node rejected the bytes for now. It may accept them later.
        Declined,
        /// The node rejects the bytes as invalid, and the book knows no remedy. The intent still has
        /// its nonce, so cancel it.
        Invalid,
        /// No node has shown it in a block for a long time.
        Overdue,
        /// It is due for a replacement, which the fee cap or the limit on candidates does not
        /// allow.
        FeeCapReached,
        /// Its wallet is paused.
        WalletPaused,
    }
}

string_enum! {
    /// Why an intent went to an operator.
    pub enum ReviewReason {
        /// The transaction succeeded, but an expected movement is not there.
        MovementMissing,
        /// The transaction succeeded, but moved another amount.
        AmountDiffers,
        /// Something that the book did not send used the nonce. The wallet was paused.
        NonceUnexplained,
        /// The nodes cannot show whether it paid, although it can no longer land.
        EvidenceMissing,
        /// An operator asked for it. Its bytes may still be able to land.
        Requested,
    }
}
