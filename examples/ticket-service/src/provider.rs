//! A simulated payment provider. Like a real one, it sends some webhooks twice and some late,
//! forgets none over a restart, and makes one refund for each idempotency key.

use std::time::Duration;

use anyhow::{Result, ensure};
use aws_lc_rs::hmac;
use axum::http::{HeaderMap, StatusCode};
use holdbook::Money;
use holdbook::ticketing::TicketOrderId;
use serde::{Deserialize, Serialize};
use sqlx::{query, query_as, query_scalar};

use crate::client::Client;
use crate::refusal::Refusal;
use crate::stadium::CURRENCY;
use crate::tables::{Tables, now_ms};

pub const WEBHOOK: &str = "/webhooks/payment";
/// HMAC-SHA256 of the body, in hex. It needs no timestamp, because a repeat changes nothing.
const SIGNATURE: &str = "x-signature";
const RETRY_MS: i64 = 5000;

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
        let (id, currency) = (accepted_id(&order.to_string()), CURRENCY.into());
        Self { id, order: order.to_string(), amount, currency, succeeded: true }
    }

    /// Each declined card is a payment of its own, told apart by how many failed before it.
    pub fn declined(order: TicketOrderId, amount: Money, failed_before: i64) -> Self {
        let id = format!("declined-{failed_before}-{order}");
        Self { id, succeeded: false, ..Self::accepted(order, amount) }
    }
}

fn accepted_id(order: &str) -> String {
    format!("charge-{order}")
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
    tables: Tables,
}

impl Provider {
    pub fn new(client: Client, key: hmac::Key, tables: Tables) -> Self {
        Self { client, key, tables }
    }

    /// Charges a card, unless this charge exists. [`Self::report_due`] sends its webhook after
    /// `delay`. Without one, that is left to the caller.
    pub async fn charge(
        &self,
        customer: &str,
        charge: &Charge,
        delay: Option<Duration>,
    ) -> Result<()> {
        let taken = if charge.succeeded { i64::try_from(charge.amount.minor())? } else { 0 };
        // An order that has been charged takes no other card.
        query(
            "INSERT INTO provider_charges SELECT $1, $2, $3, $4, $5, $6, $7
             WHERE NOT EXISTS (SELECT 1 FROM provider_charges WHERE id = $8) ON CONFLICT DO NOTHING",
        )
        .bind(&charge.id)
        .bind(&self.tables.book)
        .bind(customer)
        .bind(&charge.order)
        .bind(taken)
        .bind(serde_json::to_string(charge)?)
        .bind(delay.map(|delay| now_ms() + delay.as_millis() as i64))
        .bind(accepted_id(&charge.order))
        .execute(&self.tables.pool)
        .await?;
        Ok(())
    }

    /// The customer's orders that have a charge whose webhook the service has yet to take.
    pub async fn unreported(&self, customer: &str) -> sqlx::Result<Vec<String>> {
        let orders = query_scalar(
            "SELECT reference FROM provider_charges WHERE customer = $1 AND report_at IS NOT NULL",
        );
        orders.bind(customer).fetch_all(&self.tables.pool).await
    }

    /// Sends the webhooks whose time has come.
    pub async fn report_due(&self) -> Result<()> {
        let Tables { pool, book } = &self.tables;
        let due = query_scalar::<_, String>(
            "SELECT webhook FROM provider_charges WHERE book = $1 AND report_at <= $2
             ORDER BY report_at LIMIT 100",
        );
        for webhook in due.bind(book).bind(now_ms()).fetch_all(pool).await? {
            let charge = serde_json::from_str(&webhook)?;
            let sent = self.report(&charge, Delivery::pick(&mut fastrand::Rng::new()).twice).await;
            // One that fails goes to the back, so that it holds up no other.
            let again = sent.is_err().then(|| now_ms() + RETRY_MS);
            let next = query("UPDATE provider_charges SET report_at = $1 WHERE id = $2");
            next.bind(again).bind(charge.id).execute(pool).await?;
            sent?;
        }
        Ok(())
    }

    /// Sends a charge's webhook until the service has taken it.
    pub async fn report(&self, charge: &Charge, twice: bool) -> Result<()> {
        let body = serde_json::to_string(charge)?;
        let signature = hex::encode(hmac::sign(&self.key, body.as_bytes()));
        for _ in 0..=u8::from(twice) {
            let reply = self.client.send(WEBHOOK, (SIGNATURE, &signature), Some(&body)).await?;
            ensure!(reply.status.is_success(), "a webhook was refused: {}", reply.json);
        }
        Ok(())
    }

    /// Pays money back to the card of a charge, once for each `key`. It gives false, and pays
    /// nothing, if there is no such charge or too little is left of it.
    pub async fn refund(&self, key: &str, charge: &str, amount: Money) -> Result<bool> {
        let pool = &self.tables.pool;
        let refund = query(
            "INSERT INTO provider_refunds SELECT $1, id, $2 FROM provider_charges WHERE id = $3
             AND taken >= $2 + (SELECT COALESCE(SUM(amount), 0) FROM provider_refunds WHERE charge = $3)
             ON CONFLICT DO NOTHING",
        );
        let Ok(amount) = i64::try_from(amount.minor()) else { return Ok(false) };
        refund.bind(key).bind(amount).bind(charge).execute(pool).await?;
        let made = query("SELECT charge FROM provider_refunds WHERE idempotency_key = $1");
        Ok(made.bind(key).fetch_optional(pool).await?.is_some())
    }

    /// Each refund that was paid out, as its order and amount.
    pub async fn refunds(&self) -> sqlx::Result<Vec<(String, i64)>> {
        let refunds = query_as(
            "SELECT reference, amount FROM provider_refunds JOIN provider_charges ON id = charge
             WHERE book = $1",
        );
        refunds.bind(&self.tables.book).fetch_all(&self.tables.pool).await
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
