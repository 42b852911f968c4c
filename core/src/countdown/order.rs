//! The phases of a matching order, as its buyer sees them.

use serde::Deserialize;

use super::{Deadline, Reading};
use crate::Time;
use crate::matching::{MatchLegStatus, MatchOrderStatus};

const POLL_MS: i64 = 5_000;

/// The fields of a [`crate::matching::MatchOrder`] that decide its phase.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    now: Time,
    version: i64,
    status: MatchOrderStatus,
    wait_until: Option<Time>,
    expires_at: Time,
    legs: Vec<Leg>,
}

#[derive(Deserialize)]
struct Leg {
    status: MatchLegStatus,
}

pub(super) fn read(json: &str) -> serde_json::Result<Reading> {
    use MatchLegStatus::{InReview, Lapsed, Unpaid};
    use MatchOrderStatus::{
        AwaitingLp, Cancelled, Completed, Matched, Matching, PartlyCompleted, Pending,
    };

    let order: Order = serde_json::from_str(json)?;
    let any = |status| order.legs.iter().any(|leg| leg.status == status);
    let (now, version) = (order.now, order.version);
    let open = |phase| Reading { now, version, phase, deadline: None, poll_ms: Some(POLL_MS) };
    let until = |phase, at, then| Reading {
        deadline: Some(Deadline { at, then, estimate: false }),
        ..open(phase)
    };
    let ended = |phase| Reading { poll_ms: None, ..open(phase) };
    Ok(match order.status {
        Pending | Matching => {
            order.wait_until.map_or(open("finding"), |end| until("waiting", end, "finding"))
        }
        AwaitingLp => open("finding"),
        Matched if any(Unpaid) => until("paying", order.expires_at, "lapsed"),
        Matched if any(Lapsed) => open("lapsed"),
        // A payment can be reported after the order has ended.
        Matched | Completed | PartlyCompleted | Cancelled if any(InReview) => open("in_review"),
        Matched => open("confirming"),
        Completed => ended("completed"),
        PartlyCompleted => ended("partly_completed"),
        Cancelled => ended("cancelled"),
    })
}
