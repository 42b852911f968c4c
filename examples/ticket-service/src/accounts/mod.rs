//! Accounts. An account's id is its buyer's id in the book, so it has one place in the queue, and
//! the book never sees an e-mail address.

mod passwords;
mod sessions;

use axum::http::StatusCode;
use holdbook::ticketing::BuyerId;
use sqlx::{query, query_as, query_scalar};

pub use self::passwords::{DEFAULT_MEMORY_KIB, Passwords};
pub use self::sessions::{Buyer, SESSION_SECONDS};
use crate::refusal::Refusal;
use crate::secrets::random_text;
use crate::service::Service;
use crate::tables::now_ms;

/// How many passwords may be tried for one account in each window.
const MAX_ATTEMPTS: i64 = 10;
const ATTEMPT_WINDOW_MS: i64 = 60_000;

/// The address as it is stored, whatever a phone's keyboard did to it.
fn normal_email(typed: &str) -> Result<String, Refusal> {
    let email = typed.trim().to_lowercase();
    let has_parts = email.split_once('@').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty());
    let is_plain = !email.contains(|c: char| c.is_whitespace() || c.is_control());
    if !has_parts || !is_plain || email.len() > 254 {
        return Err(Refusal::invalid("the e-mail address must look like name@example.com"));
    }
    Ok(email)
}

impl Service {
    /// With the password of an existing account it signs in, so a lost reply can be asked again.
    pub async fn sign_up(&self, email: &str, password: &str) -> Result<BuyerId, Refusal> {
        let (email, id) = (normal_email(email)?, random_text()?);
        if !(8..=256).contains(&password.chars().count()) {
            return Err(Refusal::invalid("the password must have 8 to 256 characters"));
        }
        let added = query(
            "INSERT INTO accounts (id, book, email, password_hash) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING",
        );
        let hash = self.passwords.hash(password).await?;
        let added = added.bind(&id).bind(&self.tables.book).bind(&email).bind(hash);
        if added.execute(&self.tables.pool).await?.rows_affected() == 1 {
            return Ok(id.into());
        }
        let message = "this e-mail address already has an account, so sign in";
        let taken = Refusal::new(StatusCode::CONFLICT, "email_taken", message);
        self.authenticate(&email, password).await?.ok_or(taken)
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Result<BuyerId, Refusal> {
        let message = "the e-mail address or the password is wrong";
        let wrong = Refusal::new(StatusCode::UNAUTHORIZED, "credentials_wrong", message);
        self.authenticate(&normal_email(email)?, password).await?.ok_or(wrong)
    }

    /// The attempt is counted before it is judged, so that guesses sent together count too.
    async fn authenticate(&self, email: &str, password: &str) -> Result<Option<BuyerId>, Refusal> {
        let (pool, now) = (&self.tables.pool, now_ms());
        let attempt = query_as::<_, (String, String, i64)>(
            "UPDATE accounts SET
                 attempts = CASE WHEN attempts_since < $1 THEN 1 ELSE attempts + 1 END,
                 attempts_since = CASE WHEN attempts_since < $1 THEN $2 ELSE attempts_since END
             WHERE book = $3 AND email = $4 RETURNING id, password_hash, attempts",
        );
        let attempt = attempt.bind(now - ATTEMPT_WINDOW_MS).bind(now).bind(&self.tables.book);
        let Some((id, hash, attempts)) = attempt.bind(email).fetch_all(pool).await?.pop() else {
            return Ok(None);
        };
        if attempts > MAX_ATTEMPTS {
            let message = "too many passwords were tried, so wait a minute";
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", message));
        }
        if !self.passwords.verify(password, hash).await? {
            return Ok(None);
        }
        query("UPDATE accounts SET attempts = 0 WHERE id = $1").bind(&id).execute(pool).await?;
        Ok(Some(id.into()))
    }

    pub async fn email(&self, buyer: &str) -> sqlx::Result<Option<String>> {
        let email = query_scalar("SELECT email FROM accounts WHERE id = $1");
        email.bind(buyer).fetch_optional(&self.tables.pool).await
    }

    pub async fn preferred_blocks(&self, buyer: &str) -> sqlx::Result<Vec<String>> {
        let blocks =
            query_scalar("SELECT block FROM preferred_blocks WHERE account = $1 ORDER BY 1");
        blocks.bind(buyer).fetch_all(&self.tables.pool).await
    }

    /// One block at a time, so that two tabs do not overwrite each other's list.
    pub async fn prefer(&self, buyer: &str, block: &str, preferred: bool) -> sqlx::Result<()> {
        let change = query(match preferred {
            true => "INSERT INTO preferred_blocks VALUES ($1, $2) ON CONFLICT DO NOTHING",
            false => "DELETE FROM preferred_blocks WHERE account = $1 AND block = $2",
        });
        change.bind(buyer).bind(block).execute(&self.tables.pool).await.map(drop)
    }
}
