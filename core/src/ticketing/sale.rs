//! Selling seats when the provider reports a payment, or when an order costs nothing.

use uuid::Uuid;

use super::late_payment::reclaim_seats;
use super::posting::Posting;
use super::section::{SeatSection, seat_sale_id};
use super::{
    BuyerRecord, PerformanceRecord, SeatStatus, TicketOrderId, TicketOrderRecord,
    TicketOrderStatus, TicketPayment, TicketPaymentId, TicketPaymentReason, TicketPaymentResult,
    TicketPaymentStatus, TicketingEvent, buyer_id, payment_id,
};
use crate::kernel::{IndexEntry, Outcome, Record, RecordId, Stop, Tx};
use crate::ledger::{CurrencyCode, LedgerError};
use crate::wire::{derive_id, invalid, request, text};
use crate::{Amount, Label};

/// The `provider_id` of the payment that the book makes for an order that costs nothing.
const FREE_PROVIDER_ID: &str = "free";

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
        return apply_success(tx, &performance, order, report);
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

fn apply_success(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    mut order: TicketOrderRecord,
    mut report: TicketPayment,
) -> Outcome<TicketPayment> {
    prefetch_sale(tx, &order)?;
    report.late = order.payment.is_none() && !order.live();
    let exact = report.amount == Some(order.total)
        && report.currency.as_ref() == Some(&performance.currency);
    let obstacle = match order.payment {
        // Nothing was charged a second time, so there is nothing to give back.
        Some(first) if exact && order.total.is_zero() => {
            return Ok(tx.get::<TicketPayment>(&payment_id(first))?.into_reply(true));
        }
        Some(_) => Some(TicketPaymentReason::SecondPayment),
        None if !exact => Some(TicketPaymentReason::WrongAmount),
        None if report.late => reclaim_seats(tx, performance, &mut order)?,
        None => None,
    };
    let reason = match obstacle {
        Some(reason) => reason,
        None => match tx.with_savepoint(|tx| sell(tx, performance, &mut order, report.clone())) {
            Err(Stop::Refused(error))
                if matches!(
                    error.downcast(),
                    Some(
                        LedgerError::BalanceOverflow { .. }
                            | LedgerError::AccountControlled { .. }
                            | LedgerError::InsufficientFunds { .. }
                            | LedgerError::MaxBalanceExceeded { .. }
                    )
                ) =>
            {
                TicketPaymentReason::NotPostable
            }
            sold => return sold,
        },
    };
    TicketOrderRecord::load(tx, order.id, None)?.show_payment(tx, report.id);
    Ok(report.flag_for_staff(tx, reason))
}

pub(super) fn free_payment_id(order: TicketOrderId) -> TicketPaymentId {
    derive_id(order, FREE_PROVIDER_ID)
}

/// Sells a new order whose total is zero. It gets a payment like any other, which keeps the
/// transaction of a discount that is paid from another account.
pub(super) fn sell_for_nothing(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    mut order: TicketOrderRecord,
) -> Outcome<TicketOrderRecord> {
    let known = (order.clone(), performance.clone());
    let (reference, result) = (order.id.to_string(), TicketPaymentResult::Succeeded);
    let report = RecordTicketPayment::new(FREE_PROVIDER_ID, reference, result).amount(order.total);
    let payment =
        TicketPayment { id: free_payment_id(order.id), ..report.to_record(tx, Some(&known))? };
    sell(tx, performance, &mut order, payment)?;
    Ok(order)
}

fn prefetch_sale(tx: &mut Tx, order: &TicketOrderRecord) -> Outcome<()> {
    let (performance, seats) = (&order.performance, order.seats());
    // A seat whose ticket was cancelled already has an index entry, and a record must be read
    // before it is overwritten.
    let sales = seats.iter().map(|seat| seat_sale_id(performance, *seat));
    let sections = seats.iter().map(|seat| SeatSection::id_of_seat(performance, *seat));
    let ids = sales.chain(sections).chain([buyer_id(performance, &order.buyer)]);
    PerformanceRecord::prefetch_with(tx, performance, ids)
}

fn sell(
    tx: &mut Tx,
    performance: &PerformanceRecord,
    order: &mut TicketOrderRecord,
    payment: TicketPayment,
) -> Outcome<TicketPayment> {
    prefetch_sale(tx, order)?;
    let mut buyer = BuyerRecord::load(tx, &order.performance, &order.buyer)?;
    let sale = Posting::sale(performance, order)?;
    // An order that has ended is promised nothing, so selling it is a new decision.
    if order.live() { order.release_funds(tx) } else { sale.check_limits(tx) }?;
    let transaction = sale.post(tx, payment.id, "ticket_sale")?;
    let seats = order.seats();
    SeatSection::set_statuses(tx, &performance.id, &seats, SeatStatus::Sold)?;
    for seat in &seats {
        tx.put(IndexEntry::new(
            format_args!("{}", seat_sale_id(&performance.id, *seat)),
            order.id(),
        ));
    }
    buyer.order = buyer.order.filter(|unpaid| *unpaid != order.id);
    buyer.bought += seats.len() as i64;
    (order.status, order.payment) = (TicketOrderStatus::Paid, Some(payment.id));
    tx.emit(TicketingEvent::OrderPaid, order.id);
    tx.put(buyer);
    tx.put(order.clone());
    Ok(TicketPayment { status: TicketPaymentStatus::Accepted, transaction, ..payment }.store(tx))
}
