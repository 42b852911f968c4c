//! One book's record of a payment between banks.

use serde::{Deserialize, Serialize};

use crate::kernel::{END, Indexed, Scope};
use crate::ledger::{
    AccountId, CurrencyCode, HoldId, PENDING, TransactionId, TransactionStatus, TransactionType,
    account_scope, open_items_prefix,
};
use crate::wire::{derive_id, string_enum};
use crate::{BookName, Money, Time};

string_enum! {
    /// Why a payment between banks ended without moving money.
    pub enum ReversalReason {
        /// The paying bank's deadline came before an acceptance.
        Expired,
        /// The paid bank has no usable settlement account for the payer and the currency.
        PeerNotFound,
        /// The paid bank has no such account.
        AccountNotFound,
        /// The account to be paid is frozen.
        AccountFrozen,
        /// The account to be paid is closed.
        AccountClosed,
        /// The account to be paid has another currency.
        CurrencyMismatch,
        /// The amount has too many decimals for the paid bank, or is too large for it or for the
        /// account's maximum balance.
        AmountUnfit,
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InterbankPayment {
    pub side: PaymentSide,
    pub stage: PaymentStage,
    pub peer: BookName,
    pub source: AccountId,
    pub destination: AccountId,
    pub currency: CurrencyCode,
    pub amount: Money,
    /// Whether the payer's messages carry the transaction's reason.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shares_reason: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum PaymentSide {
    /// This book pays. `acknowledged` is set once the payee has received the decision.
    Out { expires_at: Time, acknowledged: bool },
    /// This book is paid, and `payment` is the payer's id for the payment. There is no `settlement`
    /// account if the payment was refused or parked on arrival.
    In { payment: TransactionId, settlement: Option<AccountId> },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum PaymentStage {
    /// Offered, and this book knows of no decision yet.
    Pending,
    /// The money has moved in this book.
    Settled,
    /// It ended without moving money.
    Reversed(ReversalReason),
    /// The payer has paid, but this book could not post it. Only a payee has this stage.
    Parked,
}

impl PaymentStage {
    pub(crate) fn status(self) -> TransactionStatus {
        match self {
            Self::Pending => TransactionStatus::Pending,
            Self::Settled => TransactionStatus::Settled,
            Self::Reversed(_) => TransactionStatus::Reversed,
            Self::Parked => TransactionStatus::Parked,
        }
    }

    pub(crate) fn reversal_reason(self) -> Option<ReversalReason> {
        match self {
            Self::Pending | Self::Settled | Self::Parked => None,
            Self::Reversed(reason) => Some(reason),
        }
    }
}

/// The listing prefix of the payments that have a message to send to one peer, or to any peer for
/// `None`.
pub(super) fn outbox_prefix(peer: Option<&BookName>) -> String {
    format!("unanswered/{}{END}", peer.map_or("", |peer| peer))
}

pub(super) fn payment_hold_id(payment: TransactionId) -> HoldId {
    derive_id(payment, "hold")
}

impl InterbankPayment {
    pub(crate) fn r#type(&self) -> TransactionType {
        match self.side {
            PaymentSide::Out { .. } => TransactionType::Out,
            PaymentSide::In { .. } => TransactionType::In,
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        match self.side {
            PaymentSide::Out { acknowledged, .. } => !acknowledged,
            PaymentSide::In { .. } => {
                matches!(self.stage, PaymentStage::Pending | PaymentStage::Parked)
            }
        }
    }

    pub(crate) fn expires_at(&self) -> Option<Time> {
        match self.side {
            PaymentSide::Out { expires_at, .. } => Some(expires_at),
            PaymentSide::In { .. } => None,
        }
    }

    /// The hold that backs it, given the id of its transaction.
    pub(crate) fn hold(&self, id: TransactionId) -> Option<HoldId> {
        (self.r#type() == TransactionType::Out).then(|| payment_hold_id(id))
    }

    /// Only a pending payment to a peer has a deadline, which frees the funds of its source.
    pub(crate) fn scope(&self) -> Option<Scope> {
        let has_deadline = self.stage == PaymentStage::Pending && self.expires_at().is_some();
        has_deadline.then(|| account_scope(&self.source))
    }

    pub(crate) fn indexed(&self, sort_key: &str) -> Indexed {
        let pending = self.stage == PaymentStage::Pending;
        let mut lists = match &self.side {
            PaymentSide::Out { .. } => vec![outbox_prefix(None), outbox_prefix(Some(&self.peer))],
            PaymentSide::In { .. } if self.stage == PaymentStage::Parked => {
                vec![PENDING.to_owned()]
            }
            PaymentSide::In { settlement, .. } => settlement
                .iter()
                .chain([&self.destination])
                .map(|account| open_items_prefix(account))
                .collect(),
        };
        lists.extend(pending.then(|| PENDING.to_owned()));
        let listings = lists.into_iter().map(|list| list + sort_key).collect();
        Indexed { deadline: self.expires_at().filter(|_| pending), listings }
    }
}
