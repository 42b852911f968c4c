//! A buyer of the rush whose turn has come: from the recommendation to the payment.

use std::sync::atomic::Ordering::SeqCst;

use anyhow::{Context, Result};
use holdbook::ticketing::TicketOrderId;
use holdbook::{Money, Time};
use serde::Deserialize;
use serde_json::{Value, json};

use super::buyer::Buyer;
use super::evidence::{KEPT_OUT, Purchase};
use crate::provider::{Charge, Delivery};
use crate::stadium::{self, FEE_PER_TICKET};

const TAGS: [&str; 8] = ["lower", "middle", "upper", "standing", "north", "east", "south", "west"];

impl Buyer {
    /// Orders the best seats of the first block.
    pub async fn order_best_seats(&mut self) -> Result<Value> {
        let block = stadium::seated_blocks().next().context("the stadium has no blocks")?.name;
        let hold = self.ask("/api/holds", Some(json!({ "key": "hold", "block": block }))).await?;
        let seats = hold["seats"].as_array().context("a hold has no seats")?;
        self.order(&hold["id"], seats).await?.context("a hold ended early")
    }

    /// How far the buyer came, and the order if there is one.
    pub async fn shop(&mut self) -> Result<(&'static str, Option<Value>)> {
        let tag = TAGS[self.random.usize(..TAGS.len())];
        let taste = json!({ "preferences": [{ "tag": tag, "weight": 1 }] });
        let mut hold = None;
        for attempt in 0..3 {
            let ranked = self.race("/api/recommendations", taste.clone(), "token_missing").await?;
            let Some(ranked) = ranked else { return Ok((KEPT_OUT, None)) };
            let Some(pick) = self.random.choice(ranked.as_array().context("not a list")?) else {
                break;
            };
            let choice = json!({ "key": format!("hold-{attempt}"), "block": pick["block"] });
            let standing = pick["generalAdmission"] == true;
            let full = if standing { "not_enough_places" } else { "no_seats_together" };
            hold = self.race("/api/holds", choice, full).await?;
            if hold.is_some() {
                break;
            }
        }
        let Some(hold) = hold else { return Ok(("found no seats", None)) };
        let seats = hold["seats"].as_array().context("a hold has no seats")?;
        self.crowd.seats_held.fetch_add(seats.len(), SeqCst);

        let outcome = if self.random.u8(..10) == 0 {
            ("left a hold", None)
        } else {
            let order = self.order(&hold["id"], seats).await?;
            (if order.is_some() { "ordered" } else { "ordered too late" }, order)
        };
        self.crowd.last_hold.fetch_max(self.crowd.micros(), SeqCst);
        Ok(outcome)
    }

    async fn order(&mut self, hold: &Value, seats: &[Value]) -> Result<Option<Value>> {
        let (mut kinds, mut total) = (Vec::new(), 0);
        for seat in seats {
            let kind = if self.random.u8(..4) == 0 { "child" } else { "adult" };
            let listed =
                stadium::prices().find(|price| seat["category"] == price.0 && kind == price.1);
            total += listed.context("a seat has no price")?.2 + FEE_PER_TICKET;
            kinds.push(kind);
        }
        let total = total.to_string();
        let basket =
            json!({ "key": "order", "hold": hold, "priceTypes": kinds, "expectedTotal": total });
        self.race("/api/orders", basket, "seat_hold_ended").await
    }

    /// One in twenty never pays, and one in twenty pays with a second card after the first is
    /// declined.
    pub async fn pay(&mut self, order: &Value) -> Result<Purchase> {
        let (luck, delivery) = (self.random.u8(..20), Delivery::pick(&mut self.random));
        if luck == 1 {
            let (id, total) = id_and_total(order)?;
            let at_once = Delivery { late: false, ..delivery };
            self.charge(&Charge::declined(id, total, 0), at_once).await?;
        }
        self.check_out(order, (luck > 0).then_some(delivery)).await
    }

    /// The rush sends the webhook itself, so that it knows when the service has taken it.
    async fn charge(&self, charge: &Charge, delivery: Delivery) -> Result<()> {
        self.crowd.provider.charge(&self.id, charge, None).await?;
        if delivery.late {
            tokio::time::sleep(self.crowd.lateness).await;
        }
        self.crowd.provider.report(charge, delivery.twice).await
    }

    /// Has the order charged, unless there is no `delivery`, and reads what became of it.
    pub async fn check_out(
        &mut self,
        order: &Value,
        delivery: Option<Delivery>,
    ) -> Result<Purchase> {
        let (id, total) = id_and_total(order)?;
        if let Some(delivery) = delivery {
            self.charge(&Charge::accepted(id, total), delivery).await?;
        }
        // In no lane: behind a long queue's polls, every payment would look overdue.
        let order = self.ask(&format!("/api/orders/{id}"), None).await?;
        Ok(Purchase {
            order: id.to_string(),
            charged: delivery.map_or(0, |_| total.minor() as i64),
            late: delivery.is_some_and(|delivery| delivery.late),
            overdue: Time::deserialize(&order["now"])? >= Time::deserialize(&order["expiresAt"])?,
            twice: delivery.is_some_and(|delivery| delivery.twice),
            tickets: match order["status"] == "paid" {
                true => Deserialize::deserialize(&order["tickets"])?,
                false => Vec::new(),
            },
        })
    }
}

fn id_and_total(order: &Value) -> Result<(TicketOrderId, Money)> {
    Ok((Deserialize::deserialize(&order["id"])?, Deserialize::deserialize(&order["total"])?))
}
