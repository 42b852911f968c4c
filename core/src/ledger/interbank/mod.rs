//! Payments between banks that each keep their own book.
//!
//! ```text
//! payer                                   payee
//! out: pending, funds held   -- offer  -> in: pending
//!                            <- accept --        (or refuse, and reversed)
//! settled                    -- settle -> settled
//!   (or reversed)              (cancel)     (reversed)
//!                            <- acknowledge --
//! ```
//!
//! Only the payer decides, it decides once, and only it has a deadline. It repeats its last message
//! until it gets an answer, and the payee only ever answers. So any message may be lost, repeated
//! or late, and a timeout cannot leave one bank paid and the other refunded.

mod message;
mod parked;
mod payee;
mod payer;
mod payment;
mod peer;
mod reconcile;
mod relay;

pub use message::{ListMessages, Message, MessageType, Receive, Received};
pub(crate) use message::{messages, receive};
pub use parked::ResolveParked;
pub(crate) use parked::resolve_parked;
pub(crate) use payee::incoming_id;
pub use payer::SendToPeer;
pub(crate) use payer::{expire, send};
pub use payment::ReversalReason;
pub(crate) use payment::{InterbankPayment, PaymentSide, PaymentStage};
use payment::{outbox_prefix, payment_hold_id};
pub use peer::OpenSettlementAccount;
pub(super) use peer::is_settlement_account;
use peer::{PEERS, settlement_account};
pub(crate) use peer::{PeerRecord, open_settlement_account};
pub(crate) use reconcile::position;
pub use reconcile::{
    BankPair, BankPosition, GetPosition, OpenPayment, PeerBalance, Reconcile, Reconciliation,
    reconcile,
};
pub use relay::{Relay, RelayAnswer, RelayBook, RelayCall, RelayStep, relay};
