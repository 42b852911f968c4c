//! No seat has two owners, no ticket admits twice, and each account has what the orders gave it.

use std::collections::HashMap;

use serde::Deserialize;
use uuid::Uuid;

use super::{Minor, bodies};
use crate::database::Change;

#[derive(Default)]
pub struct Seats {
    /// Holds and orders.
    pub claims: HashMap<Uuid, Claim>,
    owners: HashMap<(String, usize), Uuid>,
}

#[derive(Deserialize)]
pub struct Claim {
    id: Uuid,
    performance: String,
    pub status: String,
    #[serde(default)]
    seats: Vec<usize>,
    #[serde(default)]
    tickets: Vec<Ticket>,
    #[serde(default)]
    lines: Vec<Line>,
    /// The last commit that wrote it.
    #[serde(skip)]
    pub since: i64,
}

#[derive(Deserialize)]
struct Line {
    kind: String,
    account: String,
    refundable: bool,
    shares: Vec<Minor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ticket {
    index: usize,
    price: Minor,
    refund: Option<Uuid>,
    check_in: Option<serde_json::Value>,
}

impl Claim {
    /// Takes the block, row and number of each seat that was told. Every hall has the blocks A and
    /// B, of three rows of five, and then a floor. A late payment can move a ticket on the floor.
    pub fn check_seats<'a>(&self, told: impl Iterator<Item = [&'a str; 3]>) {
        let place = |name: &str| name.parse::<usize>().unwrap() - 1;
        let told = told.map(|[block, row, number]| {
            if block == "Floor" {
                30
            } else {
                15 * usize::from(block == "B") + 5 * place(row) + place(number)
            }
        });
        let stored = self.seats.iter().copied().chain(self.tickets.iter().map(|it| it.index));
        assert!(
            told.eq(stored.map(|seat| seat.min(30))),
            "{} was told with other seats than it has",
            self.id
        );
    }

    fn valid_tickets(&self) -> impl Iterator<Item = &Ticket> {
        self.tickets.iter().filter(|ticket| ticket.refund.is_none())
    }

    fn owned(&self) -> impl Iterator<Item = (String, usize)> {
        let owns = matches!(&*self.status, "open" | "payment_pending" | "paid");
        let seats = self.seats.iter().copied().chain(self.valid_tickets().map(|it| it.index));
        seats.filter(move |_| owns).map(|seat| (self.performance.clone(), seat))
    }
}

impl Seats {
    pub fn read(&mut self, changes: &[Change], seq: i64) {
        let mut claims: Vec<Claim> = bodies(changes, "seat_hold");
        claims.extend(bodies(changes, "ticket_order"));
        for new in &claims {
            let Some(old) = self.claims.get(&new.id) else { continue };
            assert!(old.status != "paid" || new.status == "paid", "order {} was unpaid", new.id);
            assert_ne!(new.status, "failed", "a failed payment ended order {}", new.id);
            for (was, is) in old.tickets.iter().zip(&new.tickets) {
                let kept = was.check_in.is_none() || was.check_in == is.check_in;
                assert!(kept, "a ticket of {} was checked in twice", new.id);
                let valid = new.status == "paid" && was.refund.is_none();
                assert!(valid || was.check_in == is.check_in, "{} admitted with no ticket", new.id);
            }
            for seat in old.owned() {
                self.owners.remove(&seat);
            }
        }
        for claim in claims {
            for seat in claim.owned() {
                let other = self.owners.insert(seat.clone(), claim.id);
                assert_eq!(other, None, "seat {seat:?} is given twice, now to {}", claim.id);
            }
            self.claims.insert(claim.id, Claim { since: seq, ..claim });
        }
    }

    /// What the fees and discounts of paid orders leave in an account.
    pub fn lines(&self, account: &str) -> i128 {
        let mut sum = 0;
        for order in self.claims.values().filter(|claim| claim.status == "paid") {
            for line in order.lines.iter().filter(|line| line.account == account) {
                let shares = line.shares.iter().zip(&order.tickets);
                let kept = shares.filter(|(_, ticket)| !line.refundable || ticket.refund.is_none());
                let sign = if line.kind == "fee" { 1 } else { -1 };
                sum += sign * kept.map(|(share, _)| share.0).sum::<i128>();
            }
        }
        sum
    }

    pub fn revenue(&self) -> i128 {
        let paid = self.claims.values().filter(|claim| claim.status == "paid");
        paid.flat_map(Claim::valid_tickets).map(|ticket| ticket.price.0).sum()
    }
}
