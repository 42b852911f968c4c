//! The record of each report from the payment provider and of each refund, and staff's list of
//! those that need work.

use serde::Deserialize;

use super::{TicketOrderId, TicketingError, TicketingEvent, audit};
use crate::kernel::{Findings, Indexed, Limit, Outcome, Record, RecordId, Tx, replayable};
use crate::ledger::{CurrencyCode, TransactionId};
use crate::wire::{id, reply, request, string_enum};
use crate::{Cursor, Label, Money, Page, Time};

const OPEN: &str = "ticket/payment/";

id! {
    /// Names the book's record of a payment report or a refund.
    TicketPaymentId
}

string_enum! {
    /// What the provider says of a payment.
    pub enum TicketPaymentResult {
        /// The money has moved.
        Succeeded,
        /// It has not.
        Failed,
    }
}

string_enum! {
    /// What the book made of a report.
    pub enum TicketPaymentStatus {
        /// It bought the order's seats.
        Accepted,
        /// A failure. A pending order can still be paid.
        Failed,
        /// The money must be given back.
        RefundDue,
        /// Staff must look at it. It changed nothing else.
        Parked,
        /// The money was due, and has been given back.
        Refunded,
        /// It was parked, and staff have dealt with it.
        Resolved,
    }
}

string_enum! {
    /// Why a payment needs work.
    pub enum TicketPaymentReason {
        /// It is not the order's total, in the order's currency.
        WrongAmount,
        /// The order had been paid already.
        SecondPayment,
        /// It came late, and a seat was no longer free.
        SeatsGone,
        /// It came late, and the performance was closed.
        PerformanceClosed,
        /// It came late, and would take the buyer past the limit of tickets.
        OverLimit,
        /// Staff cancelled a ticket.
        TicketCancelled,
        /// A failure was reported after a success.
        FailureAfterSuccess,
        /// The book has no such order.
        UnknownOrder,
        /// The provider's id had been reported with another order, amount or currency.
        Contradiction,
        /// The ledger cannot hold the balance that it would make, or a treasury controls an account.
        NotPostable,
    }
}

reply! {
    /// One report from the payment provider, or the refund of a cancelled ticket.
    #[derive(Deserialize)]
    pub struct TicketPayment {
        /// The book's id for it.
        pub id: TicketPaymentId,
        /// The provider's id. For a cancelled ticket, that of the payment that bought it.
        pub provider_id: Label,
        /// The order as the provider named it.
        pub reference: Label,
        /// That order, if the book has it.
        pub order: Option<TicketOrderId>,
        /// What the provider said.
        pub result: TicketPaymentResult,
        /// The money that moved, or that is to be given back.
        pub amount: Option<Money>,
        /// The currency of that, if it is known.
        pub currency: Option<CurrencyCode>,
        /// What the book made of it.
        pub status: TicketPaymentStatus,
        /// Why it is or was `refund_due` or `parked`.
        pub reason: Option<TicketPaymentReason>,
        /// Whether it is a success for an order that had ended unpaid.
        pub late: bool,
        /// What it posted to the ledger.
        pub transaction: Option<TransactionId>,
        /// When staff dealt with it.
        pub resolved_at: Option<Time>,
        /// When it was recorded.
        pub created_at: Time,
        /// Whether an earlier call had already done what this one asked.
        pub replayed: bool,
    }
}

impl Record for TicketPayment {
    const KIND: &'static str = "ticket_payment";

    fn id(&self) -> RecordId {
        payment_id(self.id)
    }

    fn live(&self) -> bool {
        self.reason.is_some() && self.resolved_at.is_none()
    }

    fn indexed(&self) -> Indexed {
        let place = format!("{OPEN}{}{}", self.created_at.sortable(), self.id);
        Indexed { deadline: None, listings: vec![place] }
    }

    fn audit(&self, tx: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        audit::payment(tx, self, findings)
    }
}

pub(super) fn payment_id(id: impl std::fmt::Display) -> RecordId {
    RecordId::new(format_args!("ticket_payment/{id}"))
}

replayable!(TicketPayment.id, |tx, id| Ok(tx.get::<Self>(&payment_id(id))?.into_reply(true)));

impl TicketPayment {
    /// The record as callers see it. The status follows from `resolved_at`, which is all that an
    /// earlier release changed when it resolved one.
    pub(super) fn into_reply(self, replayed: bool) -> Self {
        use TicketPaymentStatus::{Accepted, Failed, Parked, RefundDue, Refunded, Resolved};
        let status = match (self.status, self.resolved_at) {
            (RefundDue, Some(_)) => Refunded,
            (Parked, Some(_)) => Resolved,
            (RefundDue | Parked, None) | (Accepted | Failed | Refunded | Resolved, _) => {
                self.status
            }
        };
        Self { status, replayed, ..self }
    }

    /// Stores it as work for staff.
    pub(super) fn raise(self, tx: &mut Tx, reason: TicketPaymentReason) -> Self {
        use TicketPaymentReason::*;
        let (status, event) = match reason {
            WrongAmount | SecondPayment | SeatsGone | PerformanceClosed | OverLimit
            | TicketCancelled => (TicketPaymentStatus::RefundDue, TicketingEvent::RefundDue),
            FailureAfterSuccess | UnknownOrder | Contradiction | NotPostable => {
                (TicketPaymentStatus::Parked, TicketingEvent::PaymentParked)
            }
        };
        tx.emit(event, self.id);
        Self { status, reason: Some(reason), ..self }.store(tx)
    }

    pub(super) fn store(self, tx: &mut Tx) -> Self {
        tx.put(self.clone());
        self
    }
}

request! {
    /// One payment, by the book's id for it.
    pub struct GetTicketPayment {
        /// The payment.
        id: TicketPaymentId,
    }
}

pub(crate) fn payment(tx: &mut Tx, input: &GetTicketPayment) -> Outcome<TicketPayment> {
    let found = tx.find::<TicketPayment>(&payment_id(input.id))?;
    Ok(found.ok_or(TicketingError::TicketPaymentNotFound { id: input.id })?.into_reply(false))
}

request! {
    /// The refunds that are due and the reports that are parked, oldest first.
    pub struct ListOpenTicketPayments {} optional {
        /// The `next` of the page before.
        after: Cursor,
        /// The most to give, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_payments(
    tx: &mut Tx,
    input: &ListOpenTicketPayments,
) -> Outcome<Page<TicketPayment>> {
    let limit = Limit::new(input.limit)?;
    let found = tx.listed(OPEN, input.after.as_ref(), limit.probe());
    limit.page(tx, found, |tx, id| tx.get(&id))
}

request! {
    /// Says that a refund has been made, which makes it `refunded`, or that a parked report has been
    /// dealt with, which makes it `resolved`. It moves no money.
    pub struct ResolveTicketPayment {
        /// The payment.
        id: TicketPaymentId,
    }
}

pub(crate) fn resolve_payment(tx: &mut Tx, input: &ResolveTicketPayment) -> Outcome<TicketPayment> {
    let found = payment(tx, &input.id.into())?;
    if !found.live() {
        return Ok(found.into_reply(true));
    }
    tx.emit(TicketingEvent::PaymentResolved, found.id);
    Ok(TicketPayment { resolved_at: Some(tx.now()), ..found }.into_reply(false).store(tx))
}
