//! A simulated payment provider. Like a real one, it sends some webhooks twice and some late.

use std::time::Duration;

use anyhow::{Result, ensure};
use aws_lc_rs::hmac;
use axum::http::{HeaderMap, StatusCode};
use holdbook::Money;
use holdbook::ticketing::TicketOrderId;
use serde::{Deserialize, Serialize};

use crate::client::Client;
use crate::refusal::Refusal;
use crate::stadium::CURRENCY;

pub const WEBHOOK: &str = "/webhooks/payment";
/// HMAC-SHA256 of the body, in hex. It needs no timestamp, because a repeat changes nothing.
const SIGNATURE: &str = "x-signature";

/// The body of a webhook.
#[derive(Clone, Serialize, Deserialize)]
pub struct Charge {
    pub id: String,
    pub order: String,
    pub amount: Money,
    pub currency: String,
    pub succeeded: bool,
}

impl Charge {
    /// An order has one charge that can succeed, so a double click pays once.
    pub fn accepted(order: TicketOrderId, amount: Money) -> Self {
        let (id, currency) = (format!("charge-{order}"), CURRENCY.into());
        Self { id, order: order.to_string(), amount, currency, succeeded: true }
    }

    /// Each declined card is a payment of its own, told apart by how many failed before it.
    pub fn declined(order: TicketOrderId, amount: Money, failed_before: i64) -> Self {
        let id = format!("declined-{failed_before}-{order}");
        Self { id, succeeded: false, ..Self::accepted(order, amount) }
    }
}

#[derive(Clone, Copy)]
pub struct Delivery {
    pub late: bool,
    pub twice: bool,
}

impl Delivery {
    pub fn pick(random: &mut fastrand::Rng) -> Self {
        Self { late: random.u8(..10) == 0, twice: random.u8(..5) == 0 }
    }
}

pub struct Provider {
    client: Client,
    key: hmac::Key,
    lateness: Duration,
}

impl Provider {
    pub fn new(client: Client, key: hmac::Key, lateness: Duration) -> Self {
        Self { client, key, lateness }
    }

    /// Sends a charge's webhook until the service has taken it.
    pub async fn report(&self, charge: &Charge, delivery: Delivery) -> Result<()> {
        let body = serde_json::to_string(charge)?;
        let signature = hex::encode(hmac::sign(&self.key, body.as_bytes()));
        if delivery.late {
            tokio::time::sleep(self.lateness).await;
        }
        for _ in 0..=u8::from(delivery.twice) {
            let reply = self.client.send(WEBHOOK, (SIGNATURE, &signature), Some(&body)).await?;
            ensure!(reply.status.is_success(), "a webhook was refused: {}", reply.json);
        }
        Ok(())
    }
}

/// The charge in a webhook, if the provider signed it.
pub fn verify(key: &hmac::Key, headers: &HeaderMap, body: &[u8]) -> Result<Charge, Refusal> {
    let signature = headers.get(SIGNATURE).and_then(|text| hex::decode(text).ok());
    if signature.is_none_or(|signature| hmac::verify(key, body, &signature).is_err()) {
        let message = "the provider did not sign this";
        return Err(Refusal::new(StatusCode::FORBIDDEN, "signature_invalid", message));
    }
    serde_json::from_slice(body).map_err(Refusal::invalid)
}
