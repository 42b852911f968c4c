//! Seeded sales in which a few buyers fight over a few seats. Who has each seat is worked out from
//! replies alone.

use std::collections::BTreeSet;

use fastrand::Rng;
use holdbook::ticketing::*;
use holdbook::{Book, Error, Operations};

use crate::house::{FLOOR, House, PRICE};

const BUYERS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const LIMIT: usize = 5;

struct Sale {
    house: House,
    rng: Rng,
    holds: Vec<SeatHold>,
    orders: Vec<TicketOrder>,
    used: BTreeSet<TicketId>,
    seen: BTreeSet<String>,
}

impl Sale {
    fn step(&mut self) -> Result<(), Error> {
        let (house, rng) = (&mut self.house, &mut self.rng);
        let buyer = BUYERS[rng.usize(..BUYERS.len())];
        let seat = SeatName::new("A", rng.u8(1..=3).to_string(), rng.u8(1..=5).to_string());
        let recent = self.orders.len().saturating_sub(rng.usize(1..5));
        match (rng.u8(..22), self.holds.last(), self.orders.get(recent)) {
            (0..4, ..) => drop(house.join(buyer, rng.i64(1..=4))),
            (4..6, ..) => house.now += rng.i64(0..200_000),
            (6..10, ..) => {
                let request =
                    HoldSeats::new("show", buyer).block(["A", "A", "Floor"][rng.usize(..3)]);
                self.holds.push(house.keyed(|desk, key| desk.hold_seats(key, request))?);
            }
            (10..13, Some(hold), _) => {
                let request = PlaceTicketOrder::new(hold.id, &hold.buyer);
                self.orders.push(house.keyed(|desk, key| desk.place_order(key, request))?);
            }
            (13..17, _, Some(order)) => {
                let result =
                    [TicketPaymentResult::Succeeded, TicketPaymentResult::Failed][rng.usize(..2)];
                let id = format!("{} {}", order.id, rng.u8(..2));
                let amount = order.total.minor() + i128::from(rng.u8(..8) == 0);
                let report =
                    RecordTicketPayment::new(id, order.id.to_string(), result).amount(amount);
                let before = house.desk().order(order.id).unwrap().status;
                let payment = house.desk().record_payment(report).unwrap();
                if result == TicketPaymentResult::Failed {
                    assert_eq!(house.desk().order(order.id).unwrap().status, before);
                }
                let open = [TicketPaymentStatus::RefundDue, TicketPaymentStatus::Parked];
                if open.contains(&payment.status) && rng.bool() {
                    assert!(!house.desk().resolve_payment(payment.id).unwrap().replayed);
                }
                self.seen.insert(format!("{:?}", payment.reason));
                self.seen.insert(format!("{:?} late {}", payment.status, payment.late));
            }
            (17, _, Some(order)) => {
                let order = house.desk().order(order.id).unwrap();
                let ticket = &order.tickets[rng.usize(..order.tickets.len())];
                let seat = SeatName::new(&ticket.block, &ticket.row, &ticket.number);
                house.desk().cancel_ticket(CancelTicket::new(order.id, seat))?;
                self.seen.insert("ticket cancelled".into());
            }
            (20.., _, Some(order)) => {
                let order = house.desk().order(order.id).unwrap();
                let ticket = &order.tickets[rng.usize(..order.tickets.len())];
                let valid = order.status == TicketOrderStatus::Paid && ticket.refund.is_none();
                let scan =
                    house.keyed(|desk, key| desk.check_in(key, CheckIn::new(&ticket.id, "show")));
                assert_eq!(scan.is_ok(), valid && self.used.insert(ticket.id.clone()));
                scan?;
            }
            (18, ..) => {
                let request =
                    HoldSeats::new("show", buyer).seats([seat]).channel(SalesChannel::BoxOffice);
                self.holds.push(house.keyed(|desk, key| desk.hold_seats(key, request))?);
            }
            _ => drop(
                house
                    .keyed(|desk, key| desk.end_admission(key, EndAdmission::new("show", buyer)))?,
            ),
        }
        Ok(())
    }

    /// Returns how many seats are held.
    fn check(&mut self) -> usize {
        let (house, mut expected) = (&mut self.house, [b'f'; 15 + FLOOR as usize]);
        let mut take = |row: &str, number: &str, status| {
            let row = if row == "GA" { 4 } else { row.parse::<usize>().unwrap() };
            let seat = row * 5 + number.parse::<usize>().unwrap() - 6;
            assert_eq!(
                std::mem::replace(&mut expected[seat], status),
                b'f',
                "seat {seat} has two owners"
            );
        };
        let (mut claims, mut bought) = (BTreeSet::new(), Vec::new());
        for hold in &self.holds {
            let hold = house.desk().seat_hold(GetSeatHold::new(hold.id, &hold.buyer)).unwrap();
            if hold.status == SeatHoldStatus::Open {
                assert!(hold.now < hold.expires_at && claims.insert(("hold", hold.buyer)));
                hold.seats.iter().for_each(|seat| take(&seat.row, &seat.number, b'h'));
            }
        }
        for order in &self.orders {
            let order = house.desk().order(order.id).unwrap();
            for ticket in order.tickets.iter().filter(|ticket| ticket.refund.is_none()) {
                if order.status == TicketOrderStatus::Paid {
                    take(&ticket.row, &ticket.number, b's');
                    bought.push(order.buyer.clone());
                } else if order.status == TicketOrderStatus::PaymentPending {
                    take(&ticket.row, &ticket.number, b'h');
                }
            }
            if order.status == TicketOrderStatus::PaymentPending {
                assert!(order.now < order.expires_at && claims.insert(("order", order.buyer)));
            }
        }
        let shown = house.desk().availability("show").unwrap();
        assert_eq!(shown.sections[0].statuses.as_bytes(), &expected[..15]);
        let PlaceCounts { free, held, sold, .. } = shown.general_admission[0];
        let count = |status| expected[15..].iter().filter(|it| **it == status).count() as i64;
        assert_eq!([free, held, sold], [b'f', b'h', b's'].map(count));
        let sales = house.at().ledger().account("sales").unwrap().balance;
        assert_eq!(sales.minor(), bought.len() as i128 * i128::from(PRICE));
        assert!(
            BUYERS.iter().all(|buyer| bought.iter().filter(|id| &***id == *buyer).count() <= LIMIT)
        );
        assert!(house.desk().performance("show").unwrap().inside <= 4);
        expected.iter().filter(|status| **status == b'h').count()
    }
}

#[test]
fn no_seat_has_two_owners_none_stays_held_and_money_equals_tickets() {
    let mut seen = BTreeSet::new();
    for seed in 0..30 {
        println!("seed {seed}");
        let house = House::new(3, 5, |show| show.max_inside(4).max_tickets_per_buyer(LIMIT as i64));
        let (holds, orders) = (Vec::new(), Vec::new());
        let mut sale =
            Sale { house, rng: Rng::with_seed(seed), holds, orders, used: BTreeSet::new(), seen };
        for step in 0..200 {
            if let Err(error) = sale.step() {
                assert!((403..500).contains(&error.status()), "{error}");
                sale.seen.insert(error.code().into());
            }
            sale.check();
            if step == 100 {
                sale.house.book = Book::import(sale.house.export()).unwrap();
                assert_eq!(sale.house.findings(), [""; 0]);
            }
        }
        sale.house.now += 600_000;
        assert_eq!(sale.check(), 0);
        assert_eq!(sale.house.findings(), [""; 0]);
        seen = sale.seen;
    }
    let reasons =
        ["WrongAmount", "SecondPayment", "SeatsGone", "FailureAfterSuccess", "Contradiction"];
    let others = [
        "Accepted late true",
        "Refunded",
        "Resolved",
        "ticket cancelled",
        "not_admitted",
        "not_enough_places",
        "ticket_already_checked_in",
        "seats_taken",
        "ticket_limit_reached",
    ];
    for what in reasons.iter().chain(&others) {
        assert!(seen.iter().any(|seen| seen.contains(what)), "no sale reached {what}");
    }
}
