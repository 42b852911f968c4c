//! One buyer of the rush, who knows the service only by its HTTP API: from sign-up to admission.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use axum::http::StatusCode;
use fastrand::Rng;
use holdbook::Time;
use holdbook::ticketing::TicketOrderId;
use serde::Deserialize;
use serde_json::{Value, json};

use super::crowd::Crowd;
use super::evidence::{Purchase, Visit};
use super::player::{self, Bot};
use crate::bot_check::Round;
use crate::client::Reply;
use crate::provider::Delivery;

pub struct Buyer {
    pub crowd: Arc<Crowd>,
    pub random: Rng,
    pub id: String,
    bot: Option<Bot>,
    cookies: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    status: String,
    now: Time,
    estimated_at: Option<Time>,
    admitted_at: Option<Time>,
    next_poll_ms: Option<i64>,
}

/// The visit of the buyer at `index` in the crowd, who may prefer one of `blocks`.
pub async fn visit(
    crowd: Arc<Crowd>,
    mut random: Rng,
    index: usize,
    blocks: Arc<[String]>,
) -> Result<Visit> {
    let count = [1, 1, 2, 2, 2, 2, 3, 4, 4, 5, 6, 8][random.usize(..12)];
    let (split, wheelchair) = (random.bool(), random.u8(..100) == 0);
    let options =
        json!({ "key": "options", "count": count, "allowSplit": split, "wheelchair": wheelchair });
    let preferred = random.choice(blocks.iter()).filter(|_| random.u8(..4) == 0);
    let mut buyer = Buyer::new(&crowd, random, Bot::at(index));
    let joined = {
        let _turn = crowd.entrance.acquire().await?;
        buyer.sign_up(index, preferred).await?;
        buyer.join(options).await?
    };
    buyer.take_check().await?;
    // An estimate that was made under the cap would be far too long.
    crowd.doors.wait().await;
    let visit = buyer.wait_for_turn(joined).await?;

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
    let [mut first, mut second] = [seeds.fork(), seeds.fork()].map(|r| Buyer::new(crowd, r, None));
    let (mut lost, mut won) = tokio::try_join!(first.enter_as_pair(0), second.enter_as_pair(1))?;

    let unpaid = first.order_best_seats().await?;
    let path = format!("/api/orders/{}", TicketOrderId::deserialize(&unpaid["id"])?);
    while first.ask(&path, None).await?["status"] == "payment_pending" {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    // Even if this order expires too, its payment finds the seats free and buys them.
    let order = second.order_best_seats().await?;
    let twice = Delivery { late: false, twice: true };
    won.purchase = Some(second.check_out(&order, Some(twice)).await?);

    let at_once = Delivery { late: false, twice: false };
    lost.purchase = Some(Purchase { late: true, ..first.check_out(&unpaid, Some(at_once)).await? });
    Ok([lost, won])
}

impl Buyer {
    fn new(crowd: &Arc<Crowd>, random: Rng, bot: Option<Bot>) -> Self {
        Self { crowd: crowd.clone(), random, id: String::new(), bot, cookies: BTreeMap::new() }
    }

    async fn send_once(&mut self, path: &str, body: Option<&Value>) -> Result<Reply> {
        let cookies = self.cookies.iter().map(|(name, value)| format!("{name}={value}"));
        let (cookies, body) = (cookies.collect::<Vec<_>>().join("; "), body.map(Value::to_string));
        let mut reply = self.crowd.client.send(path, ("cookie", &cookies), body.as_deref()).await?;
        self.cookies.extend(reply.cookies.drain(..));
        Ok(reply)
    }

    /// Refreshes the session when the access token has run out, as the page does.
    pub async fn send(&mut self, path: &str, body: Option<Value>) -> Result<Reply> {
        let reply = self.send_once(path, body.as_ref()).await?;
        if reply.json["code"] != "access_required" {
            return Ok(reply);
        }
        self.send_once("/api/session/refresh", Some(&json!({}))).await?;
        self.send_once(path, body.as_ref()).await
    }

    /// A request that has no reason to be refused.
    pub async fn ask(&mut self, path: &str, body: Option<Value>) -> Result<Value> {
        let reply = self.send(path, body).await?;
        ensure!(reply.status.is_success(), "{path} was refused: {}", reply.json);
        Ok(reply.json)
    }

    /// A request that can lose a race, which gives `code`.
    pub async fn race(&mut self, path: &str, body: Value, code: &str) -> Result<Option<Value>> {
        match self.send(path, Some(body)).await? {
            reply if reply.status.is_success() => Ok(Some(reply.json)),
            reply if reply.json["code"] == code => Ok(None),
            reply => bail!("{path} was refused: {}", reply.json),
        }
    }

    async fn sign_up(&mut self, index: usize, preferred: Option<&String>) -> Result<()> {
        let email = format!("buyer-{index}@example.com");
        let credentials = json!({ "email": email, "password": self.random.u128(..).to_string() });
        self.id = String::deserialize(&self.ask("/api/accounts", Some(credentials)).await?["id"])?;
        if let Some(block) = preferred {
            let wish = json!({ "block": block, "preferred": true });
            self.ask("/api/account/blocks", Some(wish)).await?;
        }
        Ok(())
    }

    /// The visit so far, which has only joined.
    async fn join(&mut self, options: Value) -> Result<Visit> {
        self.ask("/api/options", Some(options)).await?;
        let join_sent = self.crowd.micros();
        self.ask("/api/queue", Some(json!({}))).await?;
        self.crowd.joined.fetch_add(1, SeqCst);
        // One in five goes on without an access token, so that even a short rush has refreshes.
        if self.random.u8(..5) == 0 {
            self.cookies.remove("access");
        }
        let (buyer, bot, join_answered) = (self.id.clone(), self.bot, self.crowd.micros());
        Ok(Visit { buyer, bot, join_sent, join_answered, ..Visit::default() })
    }

    /// Plays rounds until there is a final verdict.
    async fn take_check(&mut self) -> Result<()> {
        let crowd = self.crowd.clone();
        while self.bot != Some(Bot::Idle) {
            let turn = crowd.queue.acquire().await?;
            let round = self.race("/api/check/rounds", json!({}), "check_not_due").await?;
            drop(turn);
            let Some(round) = round.map(Round::deserialize).transpose()? else { break };
            let recording = crowd.recording.get().map_or(&[][..], Vec::as_slice);
            let catches = player::play(&round, self.bot, recording, &mut self.random);
            let times: Vec<_> = catches.iter().map(|catch| catch.at).collect();
            tokio::time::sleep(Duration::from_millis(times.last().map_or(0, |at| (*at).into())))
                .await;

            let _turn = crowd.queue.acquire().await?;
            let path = format!("/api/check/rounds/{}", round.number);
            let reply = self.send(&path, Some(json!({ "catches": catches }))).await?;
            // A round that was sent again is refused if the killed process had scored it.
            let taken = reply.status.is_success() || reply.status == StatusCode::CONFLICT;
            ensure!(taken, "{path} was refused: {}", reply.json);
            if self.bot.is_none() && !crowd.recording.initialized() {
                crowd.recording.set(times).ok();
            }
            if reply.json["verdict"] == "pass" {
                break;
            }
        }
        Ok(())
    }

    async fn wait_for_turn(&mut self, joined: Visit) -> Result<Visit> {
        let crowd = self.crowd.clone();
        loop {
            let turn = crowd.queue.acquire().await?;
            let place = Place::deserialize(self.ask("/api/queue", None).await?)?;
            drop(turn);
            let ("waiting", Some(poll)) = (place.status.as_str(), place.next_poll_ms) else {
                let status = place.status;
                ensure!(self.bot.is_some() || status == "admitted", "a buyer is {status}");
                return Ok(Visit { admitted_at: place.admitted_at.map(Time::millis), ..joined });
            };
            // Polling less often than a page does leaves one machine enough to run the service too.
            let half_way =
                place.estimated_at.map_or(0, |at| (at.millis() - place.now.millis()) / 2);
            tokio::time::sleep(Duration::from_millis(poll.max(half_way).unsigned_abs())).await;
        }
    }

    async fn enter_as_pair(&mut self, index: usize) -> Result<Visit> {
        self.sign_up(index, None).await?;
        let joined = self.join(json!({ "key": "options", "count": 2 })).await?;
        self.take_check().await?;
        Ok(Visit { outcome: "ordered".into(), ..self.wait_for_turn(joined).await? })
    }
}
