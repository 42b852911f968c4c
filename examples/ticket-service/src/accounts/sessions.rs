//! Who is asking. An access token is short, and is checked without the database. A refresh token
//! works once, and gives the next pair.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use holdbook::ticketing::BuyerId;
use jsonwebtoken::{Header, Validation};
use serde::{Deserialize, Serialize};
use sqlx::{query, query_scalar};

use crate::cookies::{ACCESS, ADMISSION, REFRESH, TokenCookie};
use crate::refusal::Refusal;
use crate::secrets::random_text;
use crate::service::Service;
use crate::tables::now_ms;

pub const SESSION_SECONDS: i64 = 30 * 86_400;
const ACCESS_SECONDS: i64 = 300;
/// A refresh token that comes again this soon is another tab's, or the retry of a lost reply.
const REUSE_GRACE_MS: i64 = 60_000;

/// A buyer who is signed in.
pub struct Buyer(pub BuyerId);

#[derive(Clone, Serialize, Deserialize)]
struct Claims {
    sub: BuyerId,
    /// The kind of token and the book, so that neither kind passes for the other.
    aud: String,
    exp: i64,
    session: String,
    /// How many refresh tokens of the session came before this one.
    generation: i64,
}

fn signed_out(code: &str, message: &str) -> Refusal {
    Refusal::new(StatusCode::UNAUTHORIZED, code, message)
}

impl Service {
    /// The cookies of a new session.
    pub async fn start_session(&self, buyer: &BuyerId) -> Result<HeaderMap, Refusal> {
        let (pool, now, session) = (&self.tables.pool, now_ms(), random_text()?);
        let expires_at = now + SESSION_SECONDS * 1000;
        let old = query("DELETE FROM sessions WHERE account = $1 AND expires_at < $2");
        old.bind(&**buyer).bind(now).execute(pool).await?;
        let new = query("INSERT INTO sessions VALUES ($1, $2, $3)");
        new.bind(&session).bind(&**buyer).bind(expires_at).execute(pool).await?;
        let (sub, aud) = (buyer.clone(), self.audience("refresh"));
        self.issue(Claims { sub, aud, exp: expires_at / 1000, session, generation: 0 })
    }

    /// The cookies that follow the request's. Requests that come together all get the session's
    /// newest refresh token, so it does not matter whose reply the browser keeps.
    pub async fn refresh_session(&self, request: &HeaderMap) -> Result<HeaderMap, Refusal> {
        let ended = || signed_out("session_ended", "your session has ended, so sign in again");
        let claims = self.verified(request, REFRESH, "refresh").ok_or_else(ended)?;
        let (pool, now) = (&self.tables.pool, now_ms());
        let first_use = query_scalar::<_, i64>(
            "INSERT INTO used_refresh_tokens SELECT id, $1, $2 FROM sessions WHERE id = $3
             ON CONFLICT (session, generation) DO UPDATE SET used_at = used_refresh_tokens.used_at
             RETURNING used_at",
        );
        let first_use = first_use.bind(claims.generation).bind(now).bind(&claims.session);
        if now - first_use.fetch_all(pool).await?.pop().ok_or_else(ended)? > REUSE_GRACE_MS {
            // Someone has a copy, and there is no telling which of the two is the owner.
            self.end_session(request).await?;
            return Err(ended());
        }
        let last_used = query_scalar::<_, i64>(
            "SELECT generation FROM used_refresh_tokens WHERE session = $1 ORDER BY 1 DESC LIMIT 1",
        );
        let last_used = last_used.bind(&claims.session).fetch_optional(pool).await?;
        self.issue(Claims { generation: last_used.ok_or_else(ended)? + 1, ..claims })
    }

    /// Ends the request's session, if it has one. The headers delete its cookies.
    pub async fn end_session(&self, request: &HeaderMap) -> Result<HeaderMap, Refusal> {
        if let Some(claims) = self.verified(request, REFRESH, "refresh") {
            let end = query("DELETE FROM sessions WHERE id = $1");
            end.bind(claims.session).execute(&self.tables.pool).await?;
        }
        self.set_cookies([ACCESS, REFRESH, ADMISSION].map(|cookie| (cookie, String::new())))
    }

    fn audience(&self, kind: &str) -> String {
        format!("{kind}/{}", self.tables.book)
    }

    fn issue(&self, refresh: Claims) -> Result<HeaderMap, Refusal> {
        let exp = now_ms() / 1000 + ACCESS_SECONDS;
        let access = Claims { aud: self.audience("access"), exp, ..refresh.clone() };
        let sign = |claims| {
            let token = jsonwebtoken::encode(&Header::default(), &claims, &self.secrets.session.0);
            token.map_err(Refusal::fault)
        };
        self.set_cookies([(ACCESS, sign(access)?), (REFRESH, sign(refresh)?)])
    }

    fn verified(&self, request: &HeaderMap, cookie: TokenCookie, kind: &str) -> Option<Claims> {
        let mut rules = Validation::default();
        rules.set_audience(&[self.audience(kind)]);
        rules.leeway = 0;
        let token = jsonwebtoken::decode(cookie.read(request)?, &self.secrets.session.1, &rules);
        Some(token.ok()?.claims)
    }
}

impl FromRequestParts<Arc<Service>> for Buyer {
    type Rejection = Refusal;

    async fn from_request_parts(
        request: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Refusal> {
        let claims = service.verified(&request.headers, ACCESS, "access");
        let refusal = || signed_out("access_required", "refresh the session, or sign in");
        Ok(Self(claims.ok_or_else(refusal)?.sub))
    }
}
