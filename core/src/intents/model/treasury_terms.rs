//! The treasury's ids and statuses. Users see one [`ChainError`](super::ChainError) for intents and
//! treasuries, and its fields name these, so they are declared below both.

use crate::wire::{check_name, id, string_enum, text};

text! {
    /// Names a customer's deposit account: 1 to 100 bytes. Its address is derived from this id.
    DepositAccountId, |text| check_name(text, 100)
}

id! {
    /// Names a deposit.
    DepositId
}

id! {
    /// Names a notice of a deposit.
    DepositNoticeId
}

id! {
    /// Names a treasury's job.
    TreasuryJobId
}

id! {
    /// Names a treasury's reconciliation.
    TreasuryReportId
}

id! {
    /// Names what a read is for: a scan, a notice, a job or a report.
    ChainReadId
}

string_enum! {
    /// Whether a network's treasury is running.
    pub enum TreasuryStatus {
        /// Its chain id and factory are being checked, and its blocks measured.
        Starting,
        /// It scans, credits and sends.
        Active,
        /// It waits for an operator. Nothing is credited, and nothing new is sent.
        Paused,
    }
}

string_enum! {
    /// Where a deposit stands.
    pub enum DepositStatus {
        /// It is in a block that is not final yet.
        Detected,
        /// That block was reorganised away. It is detected again if it is mined again.
        Orphaned,
        /// It is final, and was credited.
        Confirmed,
        /// It is final, and waits for an operator.
        Parked,
        /// An operator decided that no customer gets it.
        Dismissed,
    }
}

string_enum! {
    /// Why a deposit was not credited.
    pub enum ParkReason {
        /// Its token has not been added to the network.
        UnknownToken,
        /// Its address is no deposit address on the network.
        UnknownAddress,
        /// Its deposit account was deleted.
        AccountDeleted,
        /// The customer's ledger account is frozen, closed or in another currency.
        AccountInactive,
        /// The ledger cannot hold so much.
        TooLarge,
        /// It is from before the scan's first block, so it may have been credited elsewhere.
        BeforeStart,
    }
}

string_enum! {
    /// Where a job stands.
    pub enum TreasuryJobStatus {
        /// It waits for a read: of the splitter's nonce, or of a deployed address's code.
        Waiting,
        /// Its last intent is in progress.
        Sending,
        /// Its last intent waits for an operator, and its funds stay held.
        NeedsReview,
        /// Its transaction is final, and was posted to the ledger.
        Confirmed,
        /// It moved nothing, and its funds were released.
        Failed,
    }
}
