//! Everything that happens in ticketing because time has passed.
//!
//! Saved options are not among them: joining the queue compares their time itself.

use super::room::Room;
use super::{BuyerRecord, SeatHoldRecord, TicketOrderRecord, TicketOrderStatus, TicketingEvent};
use crate::kernel::{Outcome, Tx};

/// A deadline, with the record that has it.
pub(super) enum Deadline {
    /// The turn of the buyer at the head of the queue has come. After an outage it is put off until
    /// the call that notices it.
    Turn(Room),
    /// The performance is closed, and one more buyer is sent away.
    Clearing(Room),
    /// An admission is over.
    Admission(BuyerRecord),
    /// A hold has not been ordered, and its seats are free.
    Hold(SeatHoldRecord),
    /// An order has not been paid, and its seats are free.
    Payment(TicketOrderRecord),
}

impl Deadline {
    pub(super) fn pass(self, tx: &mut Tx) -> Outcome<()> {
        match self {
            Self::Turn(room) => room.call_next(tx),
            Self::Clearing(room) => room.clear_one(tx),
            Self::Admission(buyer) => Room::show_out(tx, buyer),
            Self::Hold(hold) => {
                let mut buyer = BuyerRecord::load(tx, &hold.performance, &hold.buyer)?;
                hold.lapse(tx, &mut buyer)?;
                tx.put(buyer);
                Ok(())
            }
            Self::Payment(order) => {
                order.end(tx, TicketOrderStatus::Expired, TicketingEvent::OrderExpired)
            }
        }
    }
}
