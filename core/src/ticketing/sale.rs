//! Selling seats when the provider reports a payment, and taking a ticket back.

use uuid::Uuid;

use super::seating::{Section, sale_of};
use super::{
    BuyerRecord, PerformanceRecord, SeatName, SeatStatus, TicketOrder, TicketOrderId,
    TicketOrderRecord, TicketOrderStatus, TicketPayment, TicketPaymentId, TicketPaymentReason,
    TicketPaymentResult, TicketPaymentStatus, TicketingError, TicketingEvent, payment_id,
};
use crate::kernel::{IndexEntry, Outcome, Record, RecordId, Stop, Tx};
use crate::ledger::{CurrencyCode, LedgerError};
use crate::wire::{derived, invalid, request, text};
use crate::{Amount, Label, Money};

text! {
    /// Whatever a provider gives back as the order. No text is refused, since money has moved.
    PaymentReference, |_| Ok(())
}

impl PaymentReference {
    /// As much of it as is safe to store.
    fn to_label(&self) -> Label {
        let letters = self.chars().take(63);
        letters
            .map(|letter| if letter.is_control() { '?' } else { letter })
            .collect::<String>()
            .into()
    }
}

request! {
    /// Records what the payment provider reports, in any order and any number of times. It needs
    /// no admission, and no well-formed report is refused: read the reply's `status`.
    pub struct RecordTicketPayment {
        /// The provider's id for the payment, unique in the book. With `result` it tells a repeat.
        provider_id: Label,
        /// The id of the order, as the provider gives it back.
        order: PaymentReference,
        /// What happened.
        result: TicketPaymentResult,
    } optional {
        /// The money that moved. A success must have it.
        amount: Amount,
        /// The currency of that. The order's unless given.
        currency: CurrencyCode,
    }
}

impl RecordTicketPayment {
    fn id(&self, tx: &Tx, result: TicketPaymentResult) -> TicketPaymentId {
        let result = match result {
            TicketPaymentResult::Succeeded => "success",
            TicketPaymentResult::Failed => "failure",
        };
        tx.id_for(&format!("ticket\0{result}\0{}", self.provider_id))
    }

    /// The report as a record that has had no effect yet.
    fn to_record(
        &self,
        tx: &Tx,
        sold: Option<&(TicketOrderRecord, PerformanceRecord)>,
    ) -> Outcome<TicketPayment> {
        let expected = sold.map(|(_, performance)| performance);
        let meant = |own: &&CurrencyCode| {
            self.currency.as_ref().is_none_or(|given| given.eq_ignore_ascii_case(own))
        };
        let currency =
            expected.map(|p| &p.currency).filter(meant).or(self.currency.as_ref()).cloned();
        let scale = expected.filter(|p| Some(&p.currency) == currency.as_ref()).map(|p| p.scale);
        let as_money = |amount: Amount| match scale.map(|scale| amount.in_scale(scale)) {
            Some(Ok(money)) => Ok(money),
            Some(Err(_)) | None => amount.to_string().parse().map_err(|e| invalid("amount", e)),
        };
        Ok(TicketPayment {
            id: self.id(tx, self.result),
            provider_id: self.provider_id.clone(),
            reference: self.order.to_label(),
            order: sold.map(|(order, _)| order.id),
            result: self.result,
            amount: self.amount.map(as_money).transpose()?,
            currency,
            status: TicketPaymentStatus::Failed,
            reason: None,
            late: false,
            transaction: None,
            resolved_at: None,
            created_at: tx.now(),
            replayed: false,
        })
    }
}

/// What two reports under one id must agree on. A failure moves no money, so its amount is idle.
fn substance(report: &TicketPayment) -> String {
    let order =
        report.reference.parse::<Uuid>().map_or(report.reference.to_string(), |id| id.to_string());
    match (report.result, report.amount) {
        (TicketPaymentResult::Succeeded, Some(amount)) => {
            let currency = report.currency.as_deref().unwrap_or_default();
            format!("{order}\0{}\0{currency}", Amount::from(amount))
        }
        _ => order,
    }
}

pub(crate) fn record_payment(tx: &mut Tx, input: &RecordTicketPayment) -> Outcome<TicketPayment> {
    let succeeded = input.result == TicketPaymentResult::Succeeded;
    if input.amount.map_or(succeeded, |amount| amount.signum() < 0) {
        return Err(invalid("amount", "must be zero or more, and a success must have it").into());
    }
    let first = tx.find::<TicketPayment>(&payment_id(input.id(tx, input.result)));
    let success =
        tx.find::<TicketPayment>(&payment_id(input.id(tx, TicketPaymentResult::Succeeded)));
    let order = input
        .order
        .parse::<Uuid>()
        .ok()
        .map(|id| tx.find::<TicketOrderRecord>(&RecordId::keyed(id)));
    let sold = match order.transpose()?.flatten() {
        Some(order) => Some((order.clone(), PerformanceRecord::load(tx, &order.performance)?)),
        None => None,
    };
    let report = input.to_record(tx, sold.as_ref())?;

    if let Some(first) = first? {
        if substance(&first) == substance(&report) {
            return Ok(first.into_reply(true));
        }
        let id = derived(first.id, &substance(&report));
        return Ok(match tx.find::<TicketPayment>(&payment_id(id))? {
            Some(parked) => parked.into_reply(true),
            None => TicketPayment { id, ..report }.raise(tx, TicketPaymentReason::Contradiction),
        });
    }
    let Some((mut order, performance)) = sold else {
        return Ok(report.raise(tx, TicketPaymentReason::UnknownOrder));
    };
    if succeeded {
        return sell(tx, &performance, order, report);
    }
    if order.status == TicketOrderStatus::Paid || success?.is_some() {
        return Ok(report.raise(tx, TicketPaymentReason::FailureAfterSuccess));
    }
    // The buyer may try another card, and a provider may report a success for this very payment.
    if order.live() {
        order.failed_payments += 1;
        tx.put(order);
    }
    tx.emit(TicketingEvent::PaymentFailed, report.id);
    Ok(report.store(tx))
}

fn sell(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    mut order: TicketOrderRecord,
    mut report: TicketPayment,
) -> Outcome<TicketPayment> {
    let (seats, paid) = (order.seats(), order.status == TicketOrderStatus::Paid);
    let buyer = BuyerRecord::load(tx, &order.performance, &order.buyer);
    // A seat whose ticket was cancelled has a link already, which must be read to be rewritten.
    tx.each(&seats, |tx, seat| tx.find::<IndexEntry>(&sale_of(&performance.id, *seat)))?;
    let mut buyer = buyer?;
    report.late = !paid && !order.live();
    let exact = report.amount == Some(order.total)
        && report.currency.as_ref() == Some(&performance.currency);
    let obstacle = match (paid, exact, report.late) {
        (true, _, _) => Some(TicketPaymentReason::SecondPayment),
        (false, false, _) => Some(TicketPaymentReason::WrongAmount),
        (false, true, true) => too_late(tx, performance, &buyer, &seats)?,
        (false, true, false) => None,
    };
    if let Some(reason) = obstacle {
        return Ok(report.raise(tx, reason));
    }

    if let Some([provider, revenue]) = moving(performance, order.total) {
        let id = derived(report.id, "transaction");
        match tx.attempt(|tx| tx.post_reported(id, [provider, revenue], order.total, "ticket_sale"))
        {
            Err(Stop::Refused(error))
                if matches!(
                    error.downcast(),
                    Some(
                        LedgerError::BalanceOverflow { .. } | LedgerError::AccountControlled { .. }
                    )
                ) =>
            {
                return Ok(report.raise(tx, TicketPaymentReason::NotPostable));
            }
            posted => report.transaction = Some(posted?.id),
        }
    }
    Section::mark(tx, &performance.id, &seats, SeatStatus::Sold)?;
    for seat in &seats {
        tx.put(IndexEntry::new(format_args!("{}", sale_of(&performance.id, *seat)), order.id()));
    }
    buyer.order = buyer.order.filter(|unpaid| *unpaid != order.id);
    buyer.bought += seats.len() as i64;
    (order.status, order.payment) = (TicketOrderStatus::Paid, Some(report.id));
    tx.emit(TicketingEvent::OrderPaid, order.id);
    tx.put(buyer);
    tx.put(order);
    Ok(TicketPayment { status: TicketPaymentStatus::Accepted, ..report }.store(tx))
}

/// The accounts, if the performance has any and there is something to post.
pub(super) fn moving(
    performance: &PerformanceRecord,
    amount: Money,
) -> Option<&[crate::ledger::AccountId; 2]> {
    performance.accounts.as_ref().filter(|_| !amount.is_zero())
}

/// Why an order that has ended cannot have its seats after all.
fn too_late(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    buyer: &BuyerRecord,
    seats: &[usize],
) -> Outcome<Option<TicketPaymentReason>> {
    // An unpaid order was promised its seats, so it counts towards the limit.
    let unpaid = buyer.order.map(|id| TicketOrderRecord::load(tx, id, None)).transpose()?;
    let wanted = seats.len() + unpaid.map_or(0, |order| order.tickets.len());
    let most = performance.settings.max_tickets_per_buyer;
    let statuses = Section::statuses(tx, &performance.id, seats)?;
    Ok(if performance.closed_at.is_some() {
        Some(TicketPaymentReason::PerformanceClosed)
    } else if statuses.iter().any(|status| *status != SeatStatus::Free) {
        Some(TicketPaymentReason::SeatsGone)
    } else {
        (most > 0 && buyer.bought + wanted as i64 > most).then_some(TicketPaymentReason::OverLimit)
    })
}

request! {
    /// Cancels one ticket of a paid order: frees its seat, posts its price back, and records a
    /// refund as due. Asking again changes nothing. Like any transfer, it cannot overdraw a
    /// revenue account that was opened without `allow_negative`.
    pub struct CancelTicket {
        /// The order.
        order: TicketOrderId,
        /// The ticket's seat.
        seat: SeatName,
    }
}

pub(crate) fn cancel_ticket(tx: &mut Tx, input: &CancelTicket) -> Outcome<TicketOrder> {
    let mut order = TicketOrderRecord::load(tx, input.order, None)?;
    let SeatName { block, row, number } = &input.seat;
    let ticket =
        order.tickets.iter_mut().find(|t| (&t.block, &t.row, &t.number) == (block, row, number));
    let ticket = ticket.ok_or_else(|| TicketingError::SeatNotFound { seat: input.seat.clone() })?;
    let payment = order.payment.ok_or(TicketingError::TicketOrderNotPaid { id: order.id })?;
    if ticket.refund.is_some() {
        return TicketOrder::of(tx, order, true);
    }
    let (payment, buyer) = (
        tx.get::<TicketPayment>(&payment_id(payment)),
        BuyerRecord::load(tx, &order.performance, &order.buyer),
    );
    let (performance, payment, buyer) =
        (PerformanceRecord::load(tx, &order.performance)?, payment?, buyer?);

    let id: TicketPaymentId = derived(payment.id, &format!("refund {}", ticket.index));
    let mut transaction = None;
    if let Some([provider, revenue]) = moving(&performance, ticket.price) {
        // Unlike a payment, a refund has not happened yet, so the ledger's guards apply.
        let [payer, payee] = tx.accounts([revenue, provider])?;
        payer.check_active()?;
        payee.check_active()?;
        payer.check_funds(ticket.price)?;
        let id = derived(id, "transaction");
        transaction =
            Some(tx.post_reported(id, [revenue, provider], ticket.price, "ticket_refund")?.id);
    }
    Section::mark(tx, &performance.id, &[ticket.index], SeatStatus::Free)?;
    ticket.refund = Some(id);
    let (amount, created_at) = (Some(ticket.price), tx.now());
    tx.emit(TicketingEvent::TicketCancelled, order.id);
    TicketPayment { id, amount, transaction, created_at, late: false, ..payment }
        .raise(tx, TicketPaymentReason::TicketCancelled);
    tx.put(BuyerRecord { bought: buyer.bought - 1, ..buyer });
    tx.put(order.clone());
    TicketOrder::of(tx, order, false)
}
