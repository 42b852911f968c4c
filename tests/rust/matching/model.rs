//! What an attempt must do, by the numbered steps of the manual.

use serde_json::Value;

use crate::market::{list, millis, number};

/// A leg's kind, or for a peer leg its offer, and its amount.
pub type Leg = (Value, i64);

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: String,
    pub amount: i64,
    pub failures: i64,
    /// Empty for an order that is cancelled.
    pub legs: Vec<Leg>,
}

fn legs(order: &Value) -> Vec<Leg> {
    let name = |leg: &Value| leg[if leg["kind"] == "peer" { "offer" } else { "kind" }].clone();
    list(&order["legs"]).iter().map(|leg| (name(leg), number(&leg["amount"]))).collect()
}

impl Outcome {
    pub fn of(order: &Value) -> Self {
        Self {
            status: order["status"].as_str().unwrap().into(),
            amount: number(&order["amount"]),
            failures: number(&order["failures"]),
            legs: if order["status"] == "cancelled" { Vec::new() } else { legs(order) },
        }
    }

    fn remainder(&self) -> i64 {
        self.amount - self.legs.iter().map(|leg| leg.1).sum::<i64>()
    }

    fn ending(self, status: &str) -> Self {
        Self { status: status.into(), ..self }
    }
}

/// Step 1. It lowers what `offers` have available.
pub fn take(order: &Value, offers: &mut [Value], settings: &Value) -> Outcome {
    let mut outcome = Outcome::of(order);
    for offer in offers {
        let available = number(&offer["available"]);
        let amount = available.min(outcome.remainder());
        if amount >= number(&offer["minLeg"])
            && offer["seller"] != order["buyer"]
            && (offer["hold"].is_null() || !order["account"].is_null())
            && (outcome.legs.len() as i64) < number(&settings["maxLegs"])
        {
            offer["available"] = (available - amount).into();
            outcome.legs.push((offer["id"].clone(), amount));
        }
    }
    outcome
}

/// Steps 2 to 6, after [`take`].
pub fn attempt(order: &Value, mut outcome: Outcome, settings: &Value, now: i64) -> Outcome {
    let remainder = outcome.remainder();
    let is_dust = settings["dustRate"] == "0.1" && remainder * 10 <= outcome.amount;
    if remainder == 0 || (is_dust && !outcome.legs.is_empty()) {
        outcome.amount -= remainder;
        return outcome.ending("matched");
    }
    if millis(&order["waitUntil"]).is_some_and(|end| now < end) {
        return outcome.ending("pending");
    }
    if remainder <= number(&settings["dustFloor"]) {
        outcome.legs.clear();
    }
    if settings["lpEnabled"] == true {
        return outcome.ending("awaiting_lp");
    }
    without_lp(order, outcome, settings)
}

/// Step 6.
pub fn without_lp(order: &Value, mut outcome: Outcome, settings: &Value) -> Outcome {
    if settings["partnerEnabled"] == true {
        outcome.legs.push(("partner".into(), outcome.remainder()));
        return outcome.ending("matched");
    }
    outcome.failures += 1;
    if order["waitUntil"].is_null() || outcome.failures == number(&settings["maxFailures"]) {
        outcome.legs.clear();
        return outcome.ending("cancelled");
    }
    outcome.ending("pending")
}
