//! A double-entry ledger with holds, and payments between banks that each keep their own book.
//!
//! Its operations, in the order they are needed:
//!
//! 1. **Set up**: [`AddCurrency`], then [`OpenAccount`]. Money enters through an account that may
//!    go negative.
//! 2. **Move money at once**: [`Transfer`], [`Post`], [`Refund`], [`Force`].
//! 3. **Reserve, then settle**: [`PlaceHold`], ended by [`Capture`], [`CapturePart`], [`Release`]
//!    or its deadline.
//! 4. **Pay another bank**: [`OpenSettlementAccount`] on both sides, [`SendToPeer`], then carry
//!    [`ListMessages`] to the peer's [`Receive`], and each reply back.
//!
//! Two things have deadlines: an open hold, which is then released, and a pending payment to a
//! peer, which is then reversed.

mod account;
mod audit;
mod controlled;
mod currency;
mod entry;
mod error;
mod event;
mod hold;
mod interbank;
mod note;
mod packed;
mod redact;
mod refund;
mod statement;
mod transaction;
mod transfer;
mod trial_balance;
mod views;

use account::{ACCOUNTS, account_id, open_on, owned_by, profile_id};
pub use account::{
    Account, AccountId, AccountStatus, CloseAccount, FreezeAccount, GetAccount, ListAccounts,
    OpenAccount, UnfreezeAccount,
};
pub(crate) use account::{
    AccountRecord, Profile, account, accounts, close_account, freeze_account, open_account,
    unfreeze_account,
};
pub(crate) use controlled::{controlling, keeping_open};
use currency::currency_id;
pub use currency::{AddCurrency, Currency, CurrencyCode, ListCurrencies};
pub(crate) use currency::{
    CurrencyRecord, add_currency, check_positive, currencies, in_currency, read_scale,
};
pub use entry::Entry;
pub(crate) use entry::EntryRecord;
use entry::{ENTRIES, entry_id};
pub use error::LedgerError;
pub use event::LedgerEvent;
pub use hold::{
    Capture, CapturePart, ExtendHold, GetHold, Hold, HoldId, HoldStatus, ListOpenHolds, PlaceHold,
    Release, ReleaseReason, Rest,
};
pub(crate) use hold::{
    HoldRecord, HoldState, Reservation, capture, capture_part, check_future, deadline, end_of,
    extend_hold, get_hold, hold, open_holds, release,
};
pub use interbank::RelayBook;
pub use interbank::{
    BankPair, BankPosition, GetPosition, ListMessages, Message, MessageType, OpenPayment,
    OpenSettlementAccount, PeerBalance, Receive, Received, Reconcile, Reconciliation,
    ResolveParked, ReversalReason, SendToPeer, reconcile, relay,
};
pub(crate) use interbank::{
    Payment, Peer, messages, open_settlement_account, position, receive, resolve_parked, send,
};
#[doc(hidden)] // For the stores alone, and not part of the promised API.
pub use interbank::{Relay, RelayAnswer, RelayCall, RelayStep};
pub use redact::{Redact, Redacted};
pub(crate) use redact::{RedactedUpTo, redact};
pub use refund::Refund;
pub(crate) use refund::refund;
use refund::refunds_of;
pub use statement::{GetBalanceAt, GetStatement, StatementLine};
pub(crate) use statement::{balance_at, statement};
use transaction::PENDING;
pub use transaction::{
    GetTransaction, GetTransactionByKey, ListCorrelatedTransactions, ListPendingTransactions,
    Transaction, TransactionId, TransactionStatus, TransactionType,
};
pub(crate) use transaction::{
    Origin, TransactionRecord, correlated_transactions, pending_transactions, transaction,
    transaction_by_key,
};
pub use transfer::{Force, Leg, Post, Transfer};
use transfer::{balanced, check_legs_allowed};
pub(crate) use transfer::{between, force, net, post, transfer};
pub(crate) use trial_balance::trial_balance;
pub use trial_balance::{GetTrialBalance, TrialBalance, TrialBalanceLine};
pub(crate) use views::views as sql_views;

use crate::kernel::{EventName, Kind, Module, read_refusal};

/// The typed methods of this module's operations, from [`Operations::ledger`](crate::Operations::ledger).
#[derive(Debug, Clone, Copy)]
pub struct Ledger<B>(pub(crate) B);

pub(crate) const MODULE: Module = Module {
    kinds: &[
        Kind::of::<CurrencyRecord>(),
        Kind::of::<AccountRecord>(),
        Kind::of::<Profile>(),
        Kind::of::<EntryRecord>(),
        Kind::of::<TransactionRecord>(),
        Kind::of::<HoldRecord>(),
        Kind::of::<Peer>(),
        Kind::of::<RedactedUpTo>(),
    ],
    record_ids: &[account_id],
    events: LedgerEvent::ALL,
    read_refusal: read_refusal::<LedgerError>,
    ..Module::EMPTY
};
