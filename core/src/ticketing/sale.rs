//! Selling seats when the provider reports a payment, and cancelling a sold ticket.

use uuid::Uuid;

use super::section::{SeatSection, seat_sale_id};
use super::{
    BuyerRecord, PerformanceRecord, SeatName, SeatStatus, TicketOrder, TicketOrderId,
    TicketOrderRecord, TicketOrderStatus, TicketPayment, TicketPaymentId, TicketPaymentReason,
    TicketPaymentResult, TicketPaymentStatus, TicketingError, TicketingEvent, buyer_id, payment_id,
    performance_id,
};
use crate::kernel::{IndexEntry, Outcome, Record, RecordId, Stop, Tx};
use crate::ledger::{CurrencyCode, LedgerError};
use crate::wire::{derive_id, invalid, request, text};
use crate::{Amount, Label, Money};

text! {
    /// The order's id as the payment provider reports it. Any text is accepted, because money has
    /// already moved.
    PaymentReference, |_| Ok(())
}

impl PaymentReference {
    /// A form that is safe to store: the first 63 characters, with `?` for each control character.
    fn to_label(&self) -> Label {
        let chars = self.chars().take(63);
        chars.map(|c| if c.is_control() { '?' } else { c }).collect::<String>().into()
    }
}

request! {
    /// Records a report from the payment provider. Reports may arrive in any order and any number
    /// of times. The call needs no admission and never refuses a well-formed report, so check the
    /// reply's `status`.
    pub struct RecordTicketPayment {
        /// The provider's id for the payment, unique in the book. A report with the same
        /// `provider_id` and `result` as an earlier one is a repeat.
        provider_id: Label,
        /// The id of the order, as the provider reports it.
        order: PaymentReference,
        /// Whether the payment succeeded or failed.
        result: TicketPaymentResult,
    } optional {
        /// The amount paid. It is required for a success.
        amount: Amount,
        /// The currency of `amount`. The order's currency unless given.
        currency: CurrencyCode,
    }
}

/// The id that makes a second report of the same result for the same payment a repeat.
pub(super) fn report_id(
    tx: &Tx,
    provider_id: &str,
    result: TicketPaymentResult,
) -> TicketPaymentId {
    let result = match result {
        TicketPaymentResult::Succeeded => "success",
        TicketPaymentResult::Failed => "failure",
    };
    tx.id_for(&format!("ticket\0{result}\0{provider_id}"))
}

impl RecordTicketPayment {
    /// The report as a record that has had no effect yet.
    fn to_record(
        &self,
        tx: &Tx,
        order_and_performance: Option<&(TicketOrderRecord, PerformanceRecord)>,
    ) -> Outcome<TicketPayment> {
        let expected = order_and_performance.map(|(_, performance)| performance);
        let matches_report = |own: &&CurrencyCode| {
            self.currency.as_ref().is_none_or(|given| given.eq_ignore_ascii_case(own))
        };
        let currency = expected
            .map(|p| &p.currency)
            .filter(matches_report)
            .or(self.currency.as_ref())
            .cloned();
        let scale = expected.filter(|p| Some(&p.currency) == currency.as_ref()).map(|p| p.scale);
        let as_money = |amount: Amount| match scale.map(|scale| amount.in_scale(scale)) {
            Some(Ok(money)) => Ok(money),
            Some(Err(_)) | None => amount.to_string().parse().map_err(|e| invalid("amount", e)),
        };
        Ok(TicketPayment {
            id: report_id(tx, &self.provider_id, self.result),
            provider_id: self.provider_id.clone(),
            reference: self.order.to_label(),
            order: order_and_performance.map(|(order, _)| order.id),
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

/// The fields on which two reports with the same id must agree. A failure moves no money, so its
/// amount is ignored.
fn comparison_key(report: &TicketPayment) -> String {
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
    let payment = apply_report(tx, input)?;
    if payment.reason.is_some() && !payment.replayed {
        tx.check_may_set_aside(&input.order)?;
    }
    Ok(payment)
}

fn apply_report(tx: &mut Tx, input: &RecordTicketPayment) -> Outcome<TicketPayment> {
    let succeeded = input.result == TicketPaymentResult::Succeeded;
    if input.amount.map_or(succeeded, |amount| amount.signum() < 0) {
        return Err(invalid("amount", "must be zero or more, and a success must have it").into());
    }
    let [report_id, success_id] = [input.result, TicketPaymentResult::Succeeded]
        .map(|result| payment_id(report_id(tx, &input.provider_id, result)));
    let order_id = input.order.parse::<Uuid>().ok().map(RecordId::keyed);
    tx.prefetch([&report_id, &success_id].into_iter().chain(&order_id).cloned())?;
    let order = order_id.map(|id| tx.find::<TicketOrderRecord>(&id)).transpose()?.flatten();
    let order_and_performance = match order {
        Some(order) => Some((order.clone(), PerformanceRecord::load(tx, &order.performance)?)),
        None => None,
    };
    let report = input.to_record(tx, order_and_performance.as_ref())?;

    if let Some(first) = tx.find::<TicketPayment>(&report_id)? {
        if comparison_key(&first) == comparison_key(&report) {
            return Ok(first.into_reply(true));
        }
        let id = derive_id(first.id, &comparison_key(&report));
        return Ok(match tx.find::<TicketPayment>(&payment_id(id))? {
            Some(parked) => parked.into_reply(true),
            None => TicketPayment { id, ..report }
                .flag_for_staff(tx, TicketPaymentReason::Contradiction),
        });
    }
    let Some((mut order, performance)) = order_and_performance else {
        return Ok(report.flag_for_staff(tx, TicketPaymentReason::UnknownOrder));
    };
    if succeeded {
        return sell(tx, &performance, order, report);
    }
    if order.status == TicketOrderStatus::Paid || tx.find::<TicketPayment>(&success_id)?.is_some() {
        return Ok(report.flag_for_staff(tx, TicketPaymentReason::FailureAfterSuccess));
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
    let sales = seats.iter().map(|seat| seat_sale_id(&performance.id, *seat));
    let sections = seats.iter().map(|seat| SeatSection::id_of_seat(&performance.id, *seat));
    // A seat whose ticket was cancelled already has an index entry, and a record must be read
    // before it is overwritten.
    let ids = sales.chain(sections).chain([buyer_id(&order.performance, &order.buyer)]);
    PerformanceRecord::prefetch_with(tx, &performance.id, ids)?;
    let mut buyer = BuyerRecord::load(tx, &order.performance, &order.buyer)?;
    report.late = !paid && !order.live();
    let exact = report.amount == Some(order.total)
        && report.currency.as_ref() == Some(&performance.currency);
    let obstacle = match (paid, exact, report.late) {
        (true, _, _) => Some(TicketPaymentReason::SecondPayment),
        (false, false, _) => Some(TicketPaymentReason::WrongAmount),
        (false, true, true) => late_payment_obstacle(tx, performance, &buyer, &seats)?,
        (false, true, false) => None,
    };
    if let Some(reason) = obstacle {
        return Ok(report.flag_for_staff(tx, reason));
    }

    if let Some([provider, revenue]) = accounts_to_post(performance, order.total) {
        let id = derive_id(report.id, "transaction");
        match tx.with_savepoint(|tx| {
            tx.post_reported(id, [provider, revenue], order.total, "ticket_sale")
        }) {
            Err(Stop::Refused(error))
                if matches!(
                    error.downcast(),
                    Some(
                        LedgerError::BalanceOverflow { .. } | LedgerError::AccountControlled { .. }
                    )
                ) =>
            {
                return Ok(report.flag_for_staff(tx, TicketPaymentReason::NotPostable));
            }
            posted => report.transaction = Some(posted?.id),
        }
    }
    SeatSection::set_statuses(tx, &performance.id, &seats, SeatStatus::Sold)?;
    for seat in &seats {
        tx.put(IndexEntry::new(
            format_args!("{}", seat_sale_id(&performance.id, *seat)),
            order.id(),
        ));
    }
    buyer.order = buyer.order.filter(|unpaid| *unpaid != order.id);
    buyer.bought += seats.len() as i64;
    (order.status, order.payment) = (TicketOrderStatus::Paid, Some(report.id));
    tx.emit(TicketingEvent::OrderPaid, order.id);
    tx.put(buyer);
    tx.put(order);
    Ok(TicketPayment { status: TicketPaymentStatus::Accepted, ..report }.store(tx))
}

/// The provider's account and the revenue account. `None` if the performance has no accounts or the
/// amount is zero, since nothing is posted then.
pub(super) fn accounts_to_post(
    performance: &PerformanceRecord,
    amount: Money,
) -> Option<&[crate::ledger::AccountId; 2]> {
    performance.accounts.as_ref().filter(|_| !amount.is_zero())
}

/// Why a late payment cannot buy the seats of an order that has ended, or `None` if it can.
fn late_payment_obstacle(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    buyer: &BuyerRecord,
    seats: &[usize],
) -> Outcome<Option<TicketPaymentReason>> {
    // An unpaid order was promised its seats, so it counts towards the limit.
    let unpaid = buyer.order.map(|id| TicketOrderRecord::load(tx, id, None)).transpose()?;
    let wanted = seats.len() + unpaid.map_or(0, |order| order.tickets.len());
    let most = performance.settings.max_tickets_per_buyer;
    let statuses = SeatSection::statuses(tx, &performance.id, seats)?;
    Ok(if performance.closed_at.is_some() {
        Some(TicketPaymentReason::PerformanceClosed)
    } else if statuses.iter().any(|status| *status != SeatStatus::Free) {
        Some(TicketPaymentReason::SeatsGone)
    } else {
        (most > 0 && buyer.bought + wanted as i64 > most).then_some(TicketPaymentReason::OverLimit)
    })
}

request! {
    /// Cancels one ticket of a paid order: frees its seat, transfers its price back to the
    /// provider's account, and records a refund as due. Repeating the call changes nothing. Like
    /// any transfer, it cannot overdraw a revenue account that was opened without `allow_negative`.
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
        return TicketOrder::from_record(tx, order, true);
    }
    tx.prefetch([
        performance_id(&order.performance),
        payment_id(payment),
        buyer_id(&order.performance, &order.buyer),
    ])?;
    let performance = PerformanceRecord::load(tx, &order.performance)?;
    let payment = tx.get::<TicketPayment>(&payment_id(payment))?;
    let buyer = BuyerRecord::load(tx, &order.performance, &order.buyer)?;

    let id: TicketPaymentId = derive_id(payment.id, &format!("refund {}", ticket.index));
    let mut transaction = None;
    if let Some([provider, revenue]) = accounts_to_post(&performance, ticket.price) {
        // Unlike a payment, a refund has not happened yet, so the ledger's guards apply.
        let [payer, payee] = tx.accounts([revenue, provider])?;
        payer.check_active()?;
        payee.check_active()?;
        payer.check_funds(ticket.price)?;
        let id = derive_id(id, "transaction");
        transaction =
            Some(tx.post_reported(id, [revenue, provider], ticket.price, "ticket_refund")?.id);
    }
    SeatSection::set_statuses(tx, &performance.id, &[ticket.index], SeatStatus::Free)?;
    ticket.refund = Some(id);
    let (amount, created_at) = (Some(ticket.price), tx.now());
    tx.emit(TicketingEvent::TicketCancelled, order.id);
    TicketPayment { id, amount, transaction, created_at, late: false, ..payment }
        .flag_for_staff(tx, TicketPaymentReason::TicketCancelled);
    tx.put(BuyerRecord { bought: buyer.bought - 1, ..buyer });
    tx.put(order.clone());
    TicketOrder::from_record(tx, order, false)
}
