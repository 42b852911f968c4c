//! The phases of a place in the queue, a hold on seats and an order of tickets.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Deadline, Reading};
use crate::Time;
use crate::ticketing::{QueueStatus, SeatHoldStatus, TicketOrderStatus};

/// The fields of those three replies that decide a phase.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TicketingReply<Status> {
    now: Time,
    version: i64,
    status: Status,
    estimated_at: Option<Time>,
    opens_at: Option<Time>,
    expires_at: Option<Time>,
    next_poll_ms: Option<i64>,
    #[serde(default)]
    tickets: Vec<Ticket>,
}

#[derive(Deserialize)]
struct Ticket {
    refund: Option<IgnoredAny>,
}

impl<Status> TicketingReply<Status> {
    fn phase(&self, phase: &'static str) -> Reading {
        let Self { now, version, next_poll_ms: poll_ms, .. } = *self;
        Reading { now, version, phase, deadline: None, poll_ms }
    }

    fn until(&self, phase: &'static str, at: Option<Time>, then: &'static str) -> Reading {
        Reading {
            deadline: at.map(|at| Deadline { at, then, estimate: false }),
            ..self.phase(phase)
        }
    }
}

pub(super) fn queue(json: &str) -> serde_json::Result<Reading> {
    let place: TicketingReply<QueueStatus> = serde_json::from_str(json)?;
    Ok(match place.status {
        QueueStatus::NotQueued => place.phase("not_queued"),
        QueueStatus::Waiting => {
            // A shuffled queue has no estimate until it opens. Both times count as estimates,
            // because reaching either does not mean that the buyer is admitted.
            let (phase, at, then) = match (place.estimated_at, place.opens_at) {
                (None, Some(at)) => ("early", Some(at), "opening"),
                (at, _) => ("waiting", at, "almost"),
            };
            let deadline = at.map(|at| Deadline { at, then, estimate: true });
            Reading { deadline, ..place.phase(phase) }
        }
        QueueStatus::AwaitingVerdict => place.phase("awaiting_verdict"),
        QueueStatus::Challenged => place.phase("challenged"),
        QueueStatus::Admitted => place.until("admitted", place.expires_at, "ended"),
        QueueStatus::Ended => place.phase("ended"),
        QueueStatus::Blocked => place.phase("blocked"),
        QueueStatus::Closed => place.phase("closed"),
    })
}

pub(super) fn seat_hold(json: &str) -> serde_json::Result<Reading> {
    let hold: TicketingReply<SeatHoldStatus> = serde_json::from_str(json)?;
    Ok(match hold.status {
        SeatHoldStatus::Open => hold.until("held", hold.expires_at, "expired"),
        SeatHoldStatus::Ordered => hold.phase("ordered"),
        SeatHoldStatus::Replaced | SeatHoldStatus::Released => hold.phase("released"),
        SeatHoldStatus::Expired => hold.phase("expired"),
    })
}

pub(super) fn ticket_order(json: &str) -> serde_json::Result<Reading> {
    let order: TicketingReply<TicketOrderStatus> = serde_json::from_str(json)?;
    Ok(match order.status {
        TicketOrderStatus::PaymentPending => order.until("paying", order.expires_at, "expired"),
        TicketOrderStatus::Paid => {
            order.phase(match order.tickets.iter().filter(|t| t.refund.is_some()).count() {
                0 => "paid",
                refunds if refunds < order.tickets.len() => "partly_refunded",
                _ => "refunded",
            })
        }
        TicketOrderStatus::Failed => order.phase("failed"),
        TicketOrderStatus::Expired => order.phase("expired"),
        TicketOrderStatus::Cancelled => order.phase("cancelled"),
    })
}
