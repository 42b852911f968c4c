//! Ticketing's invariants, each checked from one record and those it points to.
//!
//! The audit proves that no seat is sold twice: a seat's index entry points to one order, and each
//! valid ticket must find its own order there.

use super::posting::Posting;
use super::sale::{free_payment_id, report_id};
use super::section::{SeatSection, seat_sale_id};
use super::waiting_room::{WaitingRoom, admitted_prefix, queue_prefix};
use super::{
    BuyerRecord, PerformanceRecord, QueueStage, SeatHoldRecord, SeatHoldStatus, SeatStatus,
    TicketOrderRecord, TicketOrderStatus, TicketPayment, TicketPaymentReason, TicketPaymentStatus,
    payment_id,
};
use crate::Total;
use crate::kernel::cache::Table;
use crate::kernel::{Findings, IndexEntry, ListAudit, Outcome, Record, RecordId, Tx, WRONG_ID};
use crate::ledger::TransactionRecord;

/// Returns a function `check(ok, problem)`, which adds a finding about `record` if `ok` is false.
fn checker<'a, R: Record>(
    record: &R,
    findings: &'a mut Findings,
) -> impl FnMut(bool, &str) + use<'a, R> {
    let id = record.id();
    move |ok, problem| {
        if !ok {
            findings.add(
                R::KIND,
                id.as_str().split_once('/').map_or("", |(_, name)| name),
                problem,
            );
        }
    }
}

pub(super) fn room(tx: &mut Tx, room: &WaitingRoom, findings: &mut Findings) -> Outcome<()> {
    let performance = PerformanceRecord::load(tx, &room.performance)?;
    let copied = (performance.settings.max_inside, performance.closed_at.is_some());
    let agrees = copied == (room.max_inside, room.closed);
    checker(room, findings)(agrees, "it disagrees with its performance");
    Headcount { room: room.clone(), counts: [0; 2] }.run(tx, findings)
}

/// Counts those who wait in a room, and those who are admitted.
#[derive(Clone)]
struct Headcount {
    room: WaitingRoom,
    counts: [i64; 2],
}

impl ListAudit for Headcount {
    fn subject(&self) -> RecordId {
        self.room.id()
    }

    fn lists(&self) -> Vec<(Table, String)> {
        let id = &self.room.performance;
        vec![(Table::Listings, queue_prefix(id)), (Table::Listings, admitted_prefix(id))]
    }

    fn add(&mut self, _: &mut Tx, list: usize, _: &str, _: &RecordId) -> Outcome<()> {
        self.counts[list] += 1;
        Ok(())
    }

    fn report(&self, _: &mut Tx, findings: &mut Findings) -> Outcome<()> {
        let mut check = checker(&self.room, findings);
        check(self.counts[0] == self.room.waiting(), "it miscounts those who wait");
        check(self.counts[1] == self.room.inside, "it miscounts those who are admitted");
        Ok(())
    }
}

pub(super) fn buyer(tx: &mut Tx, buyer: &BuyerRecord, findings: &mut Findings) -> Outcome<()> {
    let (room, performance) = (
        WaitingRoom::load(tx, &buyer.performance)?,
        PerformanceRecord::load(tx, &buyer.performance)?,
    );
    let hold = SeatHoldRecord::load_open(tx, buyer)?;
    let order =
        buyer.order.map(|id| TicketOrderRecord::load(tx, id, Some(&buyer.id))).transpose()?;
    let in_turn = match buyer.stage().filter(|_| !room.closed) {
        Some(QueueStage::Waiting { number }) => {
            room.turn_of(number, &performance, tx.now()).is_none_or(|turn| turn > room.served)
        }
        Some(QueueStage::Admitted { turn, .. }) => turn <= room.served,
        Some(QueueStage::Ended) | None => true,
    };
    let mut check = checker(buyer, findings);
    check(in_turn, "it was passed over, or admitted out of turn");
    check(hold.is_none_or(|hold| hold.live() && hold.buyer == buyer.id), "its hold is not open");
    check(order.is_none_or(|order| order.live()), "its unpaid order has ended");
    check(buyer.bought >= 0, "it has fewer tickets than none");
    Ok(())
}

pub(super) fn section(tx: &mut Tx, section: &SeatSection, findings: &mut Findings) -> Outcome<()> {
    let sold = section.seats().filter(|seat| section.status(*seat) == SeatStatus::Sold);
    let unsold = tx.each(sold, |tx, seat| {
        let link = tx.find::<IndexEntry>(&seat_sale_id(&section.performance, seat))?;
        let order = link.map(|link| tx.get::<TicketOrderRecord>(&link.target)).transpose()?;
        let valid = order.is_some_and(|order| {
            let mut tickets = order.tickets.iter();
            order.payment.is_some() && tickets.any(|t| t.index == seat && t.refund.is_none())
        });
        Ok((!valid).then_some(seat))
    })?;
    let listed = section.listed_seats(tx)?;
    let mut check = checker(section, findings);
    for seat in unsold.into_iter().flatten() {
        check(false, &format!("seat {seat} is sold, but has no valid ticket"));
    }
    for seat in section.seats() {
        let holders = listed.iter().filter(|held| **held == seat).count();
        if holders != usize::from(section.status(seat) == SeatStatus::Held) {
            let status = section.status(seat).as_str();
            check(false, &format!("seat {seat} is {status}, with {holders} open holds or orders"));
        }
    }
    Ok(())
}

pub(super) fn hold(tx: &mut Tx, hold: &SeatHoldRecord, findings: &mut Findings) -> Outcome<()> {
    let buyer = BuyerRecord::load(tx, &hold.performance, &hold.buyer)?;
    let order =
        hold.order.map(|id| TicketOrderRecord::load(tx, id, Some(&hold.buyer))).transpose()?;
    // A late payment can move a ticket of general admission to another place.
    let ordered = order.is_some_and(|order| {
        let mut pairs = order.tickets.iter().zip(&hold.seats);
        order.tickets.len() == hold.seats.len()
            && pairs.all(|(ticket, seat)| {
                ticket.index == *seat || ticket.general_admission && order.payment.is_some()
            })
    });
    let fits_key = tx.key_made(&hold.key, hold.id)?;
    let mut check = checker(hold, findings);
    check(fits_key, WRONG_ID);
    check(
        hold.live() == (buyer.hold == Some(hold.id)),
        "its buyer disagrees on whether it is open",
    );
    check(ordered == (hold.status == SeatHoldStatus::Ordered), "its order has other seats");
    Ok(())
}

pub(super) fn order(
    tx: &mut Tx,
    order: &TicketOrderRecord,
    findings: &mut Findings,
) -> Outcome<()> {
    let paid = order.status == TicketOrderStatus::Paid;
    let buyer = BuyerRecord::load(tx, &order.performance, &order.buyer)?;
    let payment = order.payment.map(|id| tx.get::<TicketPayment>(&payment_id(id))).transpose()?;
    let tickets =
        tx.each(order.tickets.iter().enumerate(), |tx, (position, ticket)| match ticket.refund {
            Some(id) => Ok(tx.get::<TicketPayment>(&payment_id(id))?.amount
                == Some(order.refund_amount(position)?)),
            None if paid => {
                let sale =
                    tx.find::<IndexEntry>(&seat_sale_id(&order.performance, ticket.index))?;
                let status = SeatSection::statuses(tx, &order.performance, &[ticket.index])?;
                Ok(status == [SeatStatus::Sold]
                    && sale.is_some_and(|sale| sale.target == order.id()))
            }
            None => Ok(true),
        })?;
    let mut difference = Total::from(-order.total);
    order.charges().for_each(|(_, amount)| difference += amount);
    let divided = order.lines.iter().all(|line| {
        let mut difference = Total::from(-line.amount);
        line.shares.iter().for_each(|share| difference += *share);
        difference.is_zero() && line.shares.len() == order.tickets.len()
    });
    let unaccepted = tx.each(&order.unaccepted_payments, |tx, id| {
        let payment = tx.get::<TicketPayment>(&payment_id(id))?;
        Ok(payment.order == Some(order.id) && payment.reason.is_some())
    })?;
    let valid = order.tickets.iter().filter(|ticket| paid && ticket.refund.is_none()).count();
    let bought = payment.is_some_and(|payment| {
        payment.status == TicketPaymentStatus::Accepted && payment.amount == Some(order.total)
    });
    let fits_key = tx.key_made(&order.key, order.id)?;
    let funds_open = tx.each(order.fund_holds(), |tx, id| Ok(tx.hold(id)?.live()))?;

    let mut check = checker(order, findings);
    check(fits_key, WRONG_ID);
    check(difference.is_zero(), "its total is not the sum of its tickets and lines");
    check(divided, "the shares of a fee or a discount do not add up");
    check(!unaccepted.contains(&false), "it shows a payment that is not its own");
    check(
        paid || order.tickets.iter().all(|it| it.check_in.is_none()),
        "an unpaid ticket was used",
    );
    check(!funds_open.contains(&!order.live()), "its funds are not held just while it is pending");
    check(paid == bought, "its status does not fit its payment");
    check(!tickets.contains(&false), "a ticket has neither its seat nor its refund");
    check(
        order.live() == (buyer.order == Some(order.id)),
        "its buyer disagrees on whether it is pending",
    );
    check(valid as i64 <= buyer.bought, "its buyer counts fewer tickets than it has");
    Ok(())
}

pub(super) fn payment(
    tx: &mut Tx,
    payment: &TicketPayment,
    findings: &mut Findings,
) -> Outcome<()> {
    let accepted = payment.status == TicketPaymentStatus::Accepted;
    let refund = payment.reason == Some(TicketPaymentReason::TicketCancelled);
    let (mut expected, mut counted) = (Vec::new(), !accepted && !refund);
    if let (Some(order), false) = (payment.order, counted) {
        let order = TicketOrderRecord::load(tx, order, None)?;
        let performance = PerformanceRecord::load(tx, &order.performance)?;
        let ticket = order.tickets.iter().position(|ticket| ticket.refund == Some(payment.id));
        counted = order.payment == Some(payment.id) || ticket.is_some();
        Posting(expected) = match ticket {
            Some(position) => Posting::refund(&performance, &order, position)?,
            None => Posting::sale(&performance, &order)?,
        };
    }
    let posted = payment.transaction.map(|id| tx.get::<TransactionRecord>(&RecordId::keyed(id)));
    let entries = posted.transpose()?.into_iter().flat_map(|posted| posted.entries);
    let agrees = entries.map(|entry| (entry.account, entry.amount)).eq(expected);
    let reported = report_id(tx, &payment.provider_id, payment.result);

    let mut check = checker(payment, findings);
    let free = payment.order.map(free_payment_id) == Some(payment.id);
    check(!accepted || free || payment.id == reported, "its id is not that of its report");
    check(counted, "its order does not count it");
    check(agrees, "the ledger did not move just its amount");
    Ok(())
}
