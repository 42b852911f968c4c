//! Those who call a bank: its customers and staff, and the world outside it. They act on what they
//! have been told, which is often out of date.

mod chains;
mod consumer;
mod ledger;
mod matching;
mod payouts;
mod peers;
mod ticketing;
mod tokens;
mod treasury;
mod workers;

use fastrand::Rng;
use holdbook::Reply;

use crate::auditor::Auditor;
use crate::post::Desk;

/// A bank's settlement account in won has the name of its peer.
pub const BANKS: [&str; 3] = ["seoul", "busan", "daegu"];
/// Accounts in won, which every machine draws on.
const CUSTOMERS: [&str; 8] = ["c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"];
const DOLLAR_ACCOUNTS: [&str; 4] = ["d0", "d1", "d2", "d3"];

pub trait Client {
    fn set_up(&mut self, desk: &mut Desk);

    /// Makes some call that is meant to change something.
    fn act(&mut self, desk: &mut Desk);

    /// Makes one read.
    fn poll(&mut self, desk: &mut Desk);

    /// Lists its open work. While the desk is closing, the replies lead to that work's end.
    fn survey(&mut self, desk: &mut Desk);

    fn hear(&mut self, desk: &mut Desk, reply: &Reply);

    /// The book has been restored to a backup that ends at this position.
    fn restored(&mut self, _position: i64) {}

    /// Whether something has happened outside that the book has yet to learn of.
    fn is_waiting(&self) -> bool {
        false
    }

    /// Holds what is stored against what has really happened outside the book.
    fn check_closed(&self, _auditor: &Auditor) {}
}

pub fn of_a_bank(rng: &mut Rng) -> [Box<dyn Client>; 7] {
    [
        Box::<ledger::Customers>::default(),
        Box::<peers::Courier>::default(),
        Box::<matching::Traders>::default(),
        Box::<ticketing::Crowd>::default(),
        Box::new(payouts::Payouts::new(rng)),
        Box::<consumer::Consumer>::default(),
        Box::new(treasury::Treasurer::new()),
    ]
}
