//! Everything that happens in ticketing because time has passed.
//!
//! Saved options need no deadline, because joining the queue checks whether they have expired.

use super::waiting_room::WaitingRoom;
use super::{BuyerRecord, SeatHoldRecord, TicketOrderRecord, TicketOrderStatus, TicketingEvent};
use crate::kernel::{Outcome, Tx};

/// A deadline, with the record that has it.
pub(super) enum TicketingDeadline {
    /// It is time to admit the buyer at the head of the queue. After an outage, this is postponed
    /// to the time of the first call that notices it.
    NextTurn(WaitingRoom),
    /// The performance is closed, so one more buyer is removed from its waiting room.
    Drain(WaitingRoom),
    /// The clock has been set back, so more of the admissions in the future are dated back.
    Redate(WaitingRoom),
    /// A buyer's admission has expired.
    Admission(BuyerRecord),
    /// A hold was not ordered in time, so its seats are freed.
    Hold(SeatHoldRecord),
    /// An order was not paid in time, so its seats are freed.
    Payment(TicketOrderRecord),
}

impl TicketingDeadline {
    pub(super) fn expire(self, tx: &mut Tx) -> Outcome<()> {
        match self {
            Self::NextTurn(room) => room.admit_next(tx),
            Self::Drain(room) => room.drain_one(tx),
            Self::Redate(room) => room.redate_more(tx),
            Self::Admission(buyer) => WaitingRoom::expire_admission(tx, buyer),
            Self::Hold(hold) => {
                let mut buyer = BuyerRecord::load(tx, &hold.performance, &hold.buyer)?;
                hold.expire_or_release(tx, &mut buyer)?;
                tx.put(buyer);
                Ok(())
            }
            Self::Payment(order) => {
                order.end(tx, TicketOrderStatus::Expired, TicketingEvent::OrderExpired)
            }
        }
    }
}
