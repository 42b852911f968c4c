//! The records of payment reports and refunds, and the list of those that staff must act on.

use serde::Deserialize;

use super::{TicketOrderId, TicketOrderRecord, TicketingError, TicketingEvent, audit};
use crate::kernel::{Findings, Indexed, Limit, Outcome, Record, RecordId, Tx, replayable};
use crate::ledger::{CurrencyCode, TransactionId};
use crate::wire::{id, reply, request, string_enum};
use crate::{Cursor, Label, Money, Page, Time};

const OPEN_PAYMENTS_PREFIX: &str = "ticket/payment/";

id! {
    /// Names the book's record of a payment report or a refund.
    TicketPaymentId
}

string_enum! {
    /// What the provider says of a payment.
    pub enum TicketPaymentResult {
        /// The money has moved.
        Succeeded,
        /// The payment failed, and no money has moved.
        Failed,
    }
}

string_enum! {
    /// The outcome of a payment report or a refund.
    pub enum TicketPaymentStatus {
        /// It bought the order's seats.
        Accepted,
        /// The payment failed. A pending order can still be paid.
        Failed,
        /// The money must be given back.
        RefundDue,
        /// Staff must review the report. It changed nothing else.
        Parked,
        /// A refund was due and has been made, or a cancelled ticket had nothing to give back.
        Refunded,
        /// It was parked, and staff have dealt with it.
        Resolved,
    }
}

string_enum! {
    /// Why a payment needs action from staff.
    pub enum TicketPaymentReason {
        /// The amount is not the order's total, or is in another currency.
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
        /// The payment cannot be posted: a balance would overflow, a treasury controls one of the
        /// accounts, or it came late and would take an account past a limit.
        NotPostable,
    }
}

reply! {
    /// One report from the payment provider, or the refund of a cancelled ticket.
    #[derive(Deserialize)]
    pub struct TicketPayment {
        /// The book's id for it.
        pub id: TicketPaymentId,
        /// The provider's id. For a cancelled ticket, that of the payment that bought it. It is
        /// `free` if the order cost nothing.
        pub provider_id: Label,
        /// The order as the provider named it.
        pub reference: Label,
        /// That order, if the book has it.
        pub order: Option<TicketOrderId>,
        /// What the provider said.
        pub result: TicketPaymentResult,
        /// The money that moved, or that is to be given back.
        pub amount: Option<Money>,
        /// The currency of `amount`, if it is known.
        pub currency: Option<CurrencyCode>,
        /// Its outcome.
        pub status: TicketPaymentStatus,
        /// Why it is or was `refund_due` or `parked`.
        pub reason: Option<TicketPaymentReason>,
        /// Whether it is a success for an order that had ended unpaid.
        pub late: bool,
        /// The ledger transaction that it posted.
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
        let listing = format!("{OPEN_PAYMENTS_PREFIX}{}{}", self.created_at.sortable(), self.id);
        Indexed { deadline: None, listings: vec![listing] }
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
    /// The record as callers see it. The status is derived from `resolved_at`, because earlier
    /// releases set only that field when they resolved a payment.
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

    /// Whether it is a charge or a refund. A contradiction is another account of an earlier report.
    fn moved_money(&self) -> bool {
        self.result == TicketPaymentResult::Succeeded
            && self.reason != Some(TicketPaymentReason::Contradiction)
    }

    /// Stores the payment as `refund_due` or `parked`, according to `reason`, and emits the event.
    pub(super) fn flag_for_staff(self, tx: &mut Tx, reason: TicketPaymentReason) -> Self {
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
        /// The `next` of the previous page.
        after: Cursor,
        /// The page size, up to 1,000. 100 unless given.
        limit: i64,
    }
}

pub(crate) fn open_payments(
    tx: &mut Tx,
    input: &ListOpenTicketPayments,
) -> Outcome<Page<TicketPayment>> {
    let limit = Limit::new(input.limit)?;
    let found = tx.listed(OPEN_PAYMENTS_PREFIX, input.after.as_ref(), limit.probe())?;
    limit.page(tx, found, |tx, id| tx.get(&id))
}

request! {
    /// Marks a due refund as `refunded`, or a parked report as `resolved`. Call it once the refund
    /// has been made or the report has been dealt with. It moves no money.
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
    if let Some(order) = found.order.filter(|_| found.moved_money()) {
        TicketOrderRecord::load(tx, order, None)?.show_payment(tx, found.id);
    }
    tx.emit(TicketingEvent::PaymentResolved, found.id);
    Ok(TicketPayment { resolved_at: Some(tx.now()), ..found }.into_reply(false).store(tx))
}
