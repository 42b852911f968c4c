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
//! 5. **End a month**: [`ClosePeriod`], then [`GetTrialBalance`], [`GetBalanceSheet`] and
//!    [`GetIncomeStatement`].
//!
//! Two things have deadlines: an open hold, which is then released, and a pending payment to a
//! peer, which is then reversed.

mod account;
mod allocate;
mod audit;
mod controlled;
mod currency;
mod dated;
mod entry;
mod error;
mod event;
mod hold;
mod interbank;
mod load;
mod note;
mod packed;
mod period;
mod post;
mod redact;
mod refund;
mod report;
mod search;
mod statement;
mod transaction;
mod transfer;

use account::{
    ACCOUNTS, Ceiling, ProfileRecord, account_id, open_items_prefix, owner_prefix, profile_id,
};
pub use account::{
    Account, AccountId, AccountSetting, AccountStatus, AccountType, CloseAccount, ConfigureAccount,
    FreezeAccount, GetAccount, ListAccounts, OpenAccount, UnfreezeAccount,
};
pub(crate) use account::{
    AccountRecord, account, account_scope, accounts, close_account, configure_account,
    freeze_account, older_escrow_scope, open_account, unfreeze_account,
};
pub use allocate::{Allocate, allocate};
pub(crate) use controlled::{controller_listing, keep_open_listing};
pub use currency::{AddCurrency, Currency, CurrencyCode, ListCurrencies};
use currency::{CurrencyRecord, currency_id};
pub(crate) use currency::{add_currency, check_positive, currencies, in_scale_of, read_scale};
pub use entry::Entry;
use entry::{ENTRIES, EntryRecord, entry_id};
pub use error::LedgerError;
pub use event::LedgerEvent;
pub use hold::{
    AdjustHold, Capture, CapturePart, ExtendHold, GetHold, Hold, HoldId, HoldStatus, ListOpenHolds,
    PlaceHold, Release, ReleaseReason, Rest,
};
use hold::{
    HoldRecord, HoldState, check_future, deadline_after, open_holds_prefix, requested_deadline,
};
pub(crate) use hold::{
    NewHold, adjust_hold, capture, capture_part, extend_hold, get_hold, hold, open_holds, release,
};
pub use interbank::RelayBook;
pub use interbank::{
    BankPair, BankPosition, GetPosition, ListMessages, Message, MessageType, OpenPayment,
    OpenSettlementAccount, PeerBalance, Receive, Received, Reconcile, Reconciliation,
    ResolveParked, ReversalReason, SendToPeer, reconcile, relay,
};
use interbank::{InterbankPayment, PeerRecord};
#[doc(hidden)] // For the stores alone, and not part of the promised API.
pub use interbank::{Relay, RelayAnswer, RelayCall, RelayStep};
pub(crate) use interbank::{
    messages, open_settlement_account, position, receive, resolve_parked, send,
};
pub(crate) use load::{Likeness, PastTransaction};
pub use period::{ClosePeriod, ClosedPeriod, GetClosedBefore};
use period::{PeriodRecord, period_id};
pub(crate) use period::{close_period, closed_before};
use post::read_balanced_legs;
pub use post::{Leg, Post};
pub(crate) use post::{check_legs_allowed, check_legs_within_limits, net, post};
use redact::RedactionProgress;
pub(crate) use redact::redact;
pub use redact::{Redact, Redacted};
pub use refund::Refund;
pub(crate) use refund::refund;
use refund::refunds_prefix;
pub use report::{
    BalanceSheet, GetBalanceSheet, GetIncomeStatement, GetTrialBalance, IncomeStatement,
    ReportLine, ReportSection, TrialBalance, TrialBalanceAccount, TrialBalanceLine,
};
pub(crate) use report::{balance_sheet, income_statement, trial_balance};
pub use search::ListTransactions;
pub(crate) use search::transactions;
pub use statement::{DateBasis, GetBalanceAt, GetStatement, StatementLine};
pub(crate) use statement::{balance_at, statement};
pub use transaction::{
    GetTransaction, GetTransactionByKey, ListCorrelatedTransactions, ListPendingTransactions,
    Transaction, TransactionId, TransactionStatus, TransactionType,
};
use transaction::{PENDING, Terms};
pub(crate) use transaction::{
    TransactionOrigin, TransactionRecord, correlated_transactions, pending_transactions,
    transaction, transaction_by_key,
};
pub use transfer::{Force, Transfer};
use transfer::{check_reason, post_forced};
pub(crate) use transfer::{check_transfer, force, transfer};

use crate::kernel::{EventName, Module, RecordKind, read_refusal};

/// The typed methods of this module's operations, from [`Operations::ledger`](crate::Operations::ledger).
#[derive(Debug, Clone, Copy)]
pub struct Ledger<B>(pub(crate) B);

pub(crate) const MODULE: Module = Module {
    kinds: &[
        RecordKind::of::<CurrencyRecord>(),
        RecordKind::of::<AccountRecord>(),
        RecordKind::of::<ProfileRecord>(),
        RecordKind::of::<EntryRecord>(),
        RecordKind::of::<TransactionRecord>(),
        RecordKind::of::<HoldRecord>(),
        RecordKind::of::<PeerRecord>(),
        RecordKind::of::<RedactionProgress>(),
        RecordKind::of::<PeriodRecord>(),
        RecordKind::of::<period::Closing>(),
        RecordKind::of::<dated::Node>(),
        RecordKind::of::<search::Listed>(),
    ],
    record_ids: &[account_id],
    scopes: &[account::ACCOUNTS],
    gate: Some(period::PERIOD),
    derivation: dated::derivation,
    events: LedgerEvent::ALL,
    read_refusal: read_refusal::<LedgerError>,
    ..Module::EMPTY
};
