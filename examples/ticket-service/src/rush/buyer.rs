//! One buyer of the rush, who knows the service only by its HTTP API.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use holdbook::ticketing::TicketOrderId;
use holdbook::{Money, Time};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SetOnce};

use super::evidence::{Purchase, Visit};
use crate::client::{Client, Reply};
use crate::provider::{Charge, Delivery, Provider};
use crate::stadium;

/// Each lane has this many requests under way at most, to fit the usual limit of 1,024 open files.
const LANE: usize = 128;
const TAGS: [&str; 7] = ["lower", "middle", "upper", "north", "east", "south", "west"];

pub struct Crowd {
    client: Client,
    provider: Provider,
    /// Separate lanes, so that the queue's polls do not hold up those who are inside.
    entrance: Semaphore,
    queue: Semaphore,
    shop: Semaphore,
    start: Instant,
    /// When the last buyer who held seats left the shop.
    last_hold: AtomicU64,
    pub seats_held: AtomicUsize,
    pub joined: AtomicU32,
    /// Set once the cap on admissions is lifted.
    pub doors: SetOnce<()>,
}

impl Crowd {
    pub fn new(client: Client, provider: Provider) -> Self {
        let [entrance, queue, shop] = [LANE; 3].map(Semaphore::new);
        let (start, last_hold, seats_held) = (Instant::now(), 0.into(), 0.into());
        let (joined, doors) = (0.into(), SetOnce::new());
        Self {
            client,
            provider,
            entrance,
            queue,
            shop,
            start,
            last_hold,
            seats_held,
            joined,
            doors,
        }
    }

    /// How long ago the last deadline on a seat was set, at least.
    pub fn quiet_for(&self) -> Duration {
        Duration::from_micros(self.micros().saturating_sub(self.last_hold.load(SeqCst)))
    }

    fn micros(&self) -> u64 {
        self.start.elapsed().as_micros() as u64
    }
}

struct Buyer {
    crowd: Arc<Crowd>,
    random: Rng,
    cookies: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    buyer: String,
    status: String,
    now: Time,
    estimated_at: Option<Time>,
    admitted_at: Option<Time>,
    next_poll_ms: Option<i64>,
}

/// A new place in the queue, and when it was asked for and given by the rush's own clock.
struct Joined {
    sent: u64,
    answered: u64,
    place: Place,
}

pub async fn visit(crowd: Arc<Crowd>, mut random: Rng) -> Result<Visit> {
    let count = [1, 1, 2, 2, 2, 2, 3, 4, 4, 5, 6, 8][random.usize(..12)];
    let (split, wheelchair) = (random.bool(), random.u8(..100) == 0);
    let options =
        json!({ "key": "options", "count": count, "allowSplit": split, "wheelchair": wheelchair });
    let mut buyer = Buyer { crowd: crowd.clone(), random, cookies: Vec::new() };
    let (doors_were_open, mut joined) = {
        let _turn = crowd.entrance.acquire().await?;
        (crowd.doors.initialized(), buyer.join(options).await?)
    };
    if !doors_were_open {
        crowd.doors.wait().await;
        // It may have been made under the cap, even if it arrived after the doors opened.
        joined.place.estimated_at = None;
    }
    let visit = buyer.wait_for_admission(joined).await?;

    let (outcome, order) = {
        let _turn = crowd.shop.acquire().await?;
        buyer.shop().await?
    };
    let purchase = match order {
        Some(order) => Some(buyer.pay(&order).await?),
        None => None,
    };
    Ok(Visit { outcome: outcome.into(), purchase, ..visit })
}

/// Plays two buyers ahead of the crowd. The first one's order expires, the second buys the same
/// seats, and only then does the first payment arrive. Each step waits for the one before, so every
/// rush has a sale, a repeated webhook and a refund to check, whatever the crowd's timing is.
pub async fn lose_seats_to_next(crowd: &Arc<Crowd>, seeds: &mut Rng) -> Result<[Visit; 2]> {
    let mut arrive = || Buyer { crowd: crowd.clone(), random: seeds.fork(), cookies: Vec::new() };
    let (mut first, mut second) = (arrive(), arrive());

    let (mut lost, unpaid) = first.order_best_pair().await?;
    let path = format!("/api/orders/{}", TicketOrderId::deserialize(&unpaid["id"])?);
    while first.ask(&path, None).await?["status"] == "payment_pending" {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    // Even if this order expires too, its payment finds the seats free and buys them.
    let (mut won, order) = second.order_best_pair().await?;
    let twice = Delivery { late: false, twice: true };
    won.purchase = Some(second.check_out(&order, Some(twice)).await?);

    let at_once = Delivery { late: false, twice: false };
    lost.purchase = Some(Purchase { late: true, ..first.check_out(&unpaid, Some(at_once)).await? });
    Ok([lost, won])
}

impl Buyer {
    async fn send(&mut self, path: &str, body: Option<Value>) -> Result<Reply> {
        let (cookies, body) = (self.cookies.join("; "), body.map(|body| body.to_string()));
        let mut reply = self.crowd.client.send(path, ("cookie", &cookies), body.as_deref()).await?;
        self.cookies.extend(reply.cookie.take());
        Ok(reply)
    }

    /// A request that has no reason to be refused.
    async fn ask(&mut self, path: &str, body: Option<Value>) -> Result<Value> {
        let reply = self.send(path, body).await?;
        ensure!(reply.status.is_success(), "{path} was refused: {}", reply.json);
        Ok(reply.json)
    }

    /// A request that can lose a race, which gives `code`.
    async fn race(&mut self, path: &str, body: Value, code: &str) -> Result<Option<Value>> {
        match self.send(path, Some(body)).await? {
            reply if reply.status.is_success() => Ok(Some(reply.json)),
            reply if reply.json["code"] == code => Ok(None),
            reply => bail!("{path} was refused: {}", reply.json),
        }
    }

    async fn join(&mut self, options: Value) -> Result<Joined> {
        self.ask("/api/session", Some(json!({}))).await?;
        self.ask("/api/options", Some(options)).await?;
        let sent = self.crowd.micros();
        let place = self.ask("/api/queue", Some(json!({}))).await?;
        self.crowd.joined.fetch_add(1, SeqCst);
        Ok(Joined { sent, answered: self.crowd.micros(), place: Place::deserialize(place)? })
    }

    /// The visit so far, which has no outcome yet.
    async fn wait_for_admission(&mut self, joined: Joined) -> Result<Visit> {
        let (crowd, mut place) = (self.crowd.clone(), joined.place);
        while let ("waiting", Some(poll)) = (place.status.as_str(), place.next_poll_ms) {
            // Polling less often than a page does leaves one machine enough to run the service too.
            let half_way =
                place.estimated_at.map_or(0, |at| (at.millis() - place.now.millis()) / 2);
            tokio::time::sleep(Duration::from_millis(poll.max(half_way).unsigned_abs())).await;
            let _turn = crowd.queue.acquire().await?;
            place = Place::deserialize(self.ask("/api/queue", None).await?)?;
        }
        let admitted = place.admitted_at.with_context(|| format!("a buyer is {}", place.status))?;
        Ok(Visit {
            buyer: place.buyer,
            join_sent: joined.sent,
            join_answered: joined.answered,
            admitted_at: admitted.millis(),
            outcome: String::new(),
            purchase: None,
        })
    }

    /// Joins the queue and orders the two best seats of the first block.
    async fn order_best_pair(&mut self) -> Result<(Visit, Value)> {
        let joined = self.join(json!({ "key": "options", "count": 2 })).await?;
        let visit = self.wait_for_admission(joined).await?;
        let block = stadium::blocks().next().context("the stadium has no blocks")?.name;
        let hold = self.ask("/api/holds", Some(json!({ "key": "hold", "block": block }))).await?;
        let seats = hold["seats"].as_array().context("a hold has no seats")?;
        let order = self.order(&hold["id"], seats).await?.context("a hold ended early")?;
        Ok((Visit { outcome: "ordered".into(), ..visit }, order))
    }

    /// How far the buyer came, and the order if there is one.
    async fn shop(&mut self) -> Result<(&'static str, Option<Value>)> {
        let tag = TAGS[self.random.usize(..TAGS.len())];
        let taste = json!({ "preferences": [{ "tag": tag, "weight": 1 }] });
        let mut hold = None;
        for attempt in 0..3 {
            let ranked = self.ask("/api/recommendations", Some(taste.clone())).await?;
            let Some(pick) = self.random.choice(ranked.as_array().context("not a list")?) else {
                break;
            };
            let choice = json!({ "key": format!("hold-{attempt}"), "block": pick["block"] });
            hold = self.race("/api/holds", choice, "no_seats_together").await?;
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
            total += listed.context("a seat has no price")?.2;
            kinds.push(kind);
        }
        let total = total.to_string();
        let basket =
            json!({ "key": "order", "hold": hold, "priceTypes": kinds, "expectedTotal": total });
        self.race("/api/orders", basket, "seat_hold_ended").await
    }

    /// One in twenty never pays, and one in twenty pays with a second card after the first is
    /// declined.
    async fn pay(&mut self, order: &Value) -> Result<Purchase> {
        let (luck, delivery) = (self.random.u8(..20), Delivery::pick(&mut self.random));
        if luck == 1 {
            let (id, total) = id_and_total(order)?;
            let at_once = Delivery { late: false, ..delivery };
            self.crowd.provider.report(&Charge::declined(id, total, 0), at_once).await?;
        }
        self.check_out(order, (luck > 0).then_some(delivery)).await
    }

    /// Has the order charged, unless there is no `delivery`, and reads what became of it.
    async fn check_out(&mut self, order: &Value, delivery: Option<Delivery>) -> Result<Purchase> {
        let (id, total) = id_and_total(order)?;
        if let Some(delivery) = delivery {
            self.crowd.provider.report(&Charge::accepted(id, total), delivery).await?;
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
