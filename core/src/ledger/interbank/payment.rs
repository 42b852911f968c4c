//! One book's record of a payment between banks.

use serde::{Deserialize, Serialize};

use crate::kernel::{END, Indexed};
use crate::ledger::{
    AccountId, CurrencyCode, HoldId, PENDING, TransactionId, TransactionStatus, TransactionType,
    open_on,
};
use crate::wire::{derived, string_enum};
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
        /// The amount has too many decimals for the paid bank, or is too large for it.
        AmountUnfit,
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Payment {
    pub side: Side,
    pub stage: Stage,
    pub peer: BookName,
    pub source: AccountId,
    pub destination: AccountId,
    pub currency: CurrencyCode,
    pub amount: Money,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Side {
    /// This book pays. `acknowledged` is set once the payee has received the decision.
    Out { expires_at: Time, acknowledged: bool },
    /// This book is paid, and `payment` is the payer's id for the payment. There is no `settlement`
    /// account if the payment was refused or parked on arrival.
    In { payment: TransactionId, settlement: Option<AccountId> },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    /// Offered, and this book knows of no decision yet.
    Pending,
    /// The money has moved in this book.
    Settled,
    /// It ended without moving money.
    Reversed(ReversalReason),
    /// The payer has paid, but this book could not post it. Only a payee has this stage.
    Parked,
}

impl Stage {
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
pub(super) fn unanswered(peer: Option<&BookName>) -> String {
    format!("unanswered/{}{END}", peer.map_or("", |peer| peer))
}

pub(super) fn hold_of(payment: TransactionId) -> HoldId {
    derived(payment, "hold")
}

impl Payment {
    pub(crate) fn r#type(&self) -> TransactionType {
        match self.side {
            Side::Out { .. } => TransactionType::Out,
            Side::In { .. } => TransactionType::In,
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        match self.side {
            Side::Out { acknowledged, .. } => !acknowledged,
            Side::In { .. } => matches!(self.stage, Stage::Pending | Stage::Parked),
        }
    }

    pub(crate) fn expires_at(&self) -> Option<Time> {
        match self.side {
            Side::Out { expires_at, .. } => Some(expires_at),
            Side::In { .. } => None,
        }
    }

    /// The hold that backs it, given the id of its transaction.
    pub(crate) fn hold(&self, id: TransactionId) -> Option<HoldId> {
        (self.r#type() == TransactionType::Out).then(|| hold_of(id))
    }

    pub(crate) fn indexed(&self, place: &str) -> Indexed {
        let pending = self.stage == Stage::Pending;
        let mut lists = match &self.side {
            Side::Out { .. } => vec![unanswered(None), unanswered(Some(&self.peer))],
            Side::In { .. } if self.stage == Stage::Parked => vec![PENDING.to_owned()],
            Side::In { settlement, .. } => settlement
                .iter()
                .chain([&self.destination])
                .map(|account| open_on(account))
                .collect(),
        };
        lists.extend(pending.then(|| PENDING.to_owned()));
        let listings = lists.into_iter().map(|list| list + place).collect();
        Indexed { deadline: self.expires_at().filter(|_| pending), listings }
    }
}
