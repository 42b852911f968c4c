//! Who is asking, and whether they have been through the queue.
//!
//! The token turns the crowd away before it reaches the database. The book checks the admission
//! again with every command, so a token that has outlived it is worth nothing.

use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use axum::extract::FromRequestParts;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use cookie::{Cookie, SameSite};
use holdbook::Time;
use holdbook::ticketing::BuyerId;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Header, Validation};
use serde::{Deserialize, Serialize};

use crate::refusal::Refusal;
use crate::secrets::random_text;
use crate::service::Service;
use crate::stadium::PERFORMANCE;

const SESSION: &str = "session";
const ADMISSION: &str = "admission";

/// A browser's session, which stands in for a login.
pub struct Buyer(pub BuyerId);

/// A buyer with a good token of their own.
pub struct Admitted(pub BuyerId);

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: BuyerId,
    aud: String,
    exp: i64,
}

fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

impl Service {
    /// The headers that start a session, unless there is one.
    pub fn start_session(&self, request: &HeaderMap) -> Result<HeaderMap, Refusal> {
        match cookie(request, SESSION) {
            Some(_) => Ok(HeaderMap::new()),
            None => self.set_cookie(SESSION, random_text().map_err(Refusal::fault)?),
        }
    }

    /// The headers that give a token, unless the buyer has this one. Signing is the costly part.
    pub fn admit(
        &self,
        request: &HeaderMap,
        buyer: &BuyerId,
        until: Time,
    ) -> Result<HeaderMap, Refusal> {
        let exp = until.millis() / 1000;
        if self.claims(request, buyer).is_ok_and(|claims| claims.exp == exp) {
            return Ok(HeaderMap::new());
        }
        let claims = Claims { sub: buyer.clone(), aud: PERFORMANCE.into(), exp };
        let header = Header::new(Algorithm::RS256);
        let token = jsonwebtoken::encode(&header, &claims, &self.secrets.signing);
        self.set_cookie(ADMISSION, token.map_err(Refusal::fault)?)
    }

    fn claims(&self, request: &HeaderMap, buyer: &BuyerId) -> Result<Claims, Refusal> {
        let refuse = |code, message| Refusal::new(StatusCode::FORBIDDEN, code, message);
        let token = cookie(request, ADMISSION)
            .ok_or_else(|| refuse("token_missing", "wait for your turn in the queue"))?;
        let mut rules = Validation::new(Algorithm::RS256);
        rules.set_required_spec_claims(&["sub", "aud", "exp"]);
        rules.set_audience(&[PERFORMANCE]);
        (rules.sub, rules.leeway) = (Some(buyer.to_string()), 0);
        let decoded = jsonwebtoken::decode(token, &self.secrets.verifying, &rules);
        decoded.map(|token| token.claims).map_err(|error| match error.kind() {
            ErrorKind::ExpiredSignature => refuse("token_expired", "your admission is over"),
            ErrorKind::InvalidSubject => refuse("token_not_yours", "this is another's admission"),
            _ => refuse("token_invalid", "this is not an admission to this performance"),
        })
    }

    fn set_cookie(&self, name: &str, value: String) -> Result<HeaderMap, Refusal> {
        let cookie = Cookie::build((name, value))
            .path("/")
            .http_only(true)
            .secure(true)
            .same_site(self.same_site)
            // Browsers that block third-party cookies still keep a partitioned one in a frame.
            .partitioned(self.same_site == SameSite::None);
        let line = cookie.to_string().parse().map_err(Refusal::fault)?;
        Ok(HeaderMap::from_iter([(SET_COOKIE, line)]))
    }
}

impl FromRequestParts<Arc<Service>> for Buyer {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &Arc<Service>) -> Result<Self, Refusal> {
        let session = cookie(&request.headers, SESSION).ok_or_else(|| {
            Refusal::new(StatusCode::UNAUTHORIZED, "session_missing", "POST /api/session first")
        })?;
        // The id shows in the book and in tokens, so it must not give the session away.
        Ok(Self(hex::encode(&digest(&SHA256, session.as_bytes()).as_ref()[..16]).into()))
    }
}

impl FromRequestParts<Arc<Service>> for Admitted {
    type Rejection = Refusal;

    async fn from_request_parts(
        request: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Refusal> {
        let Buyer(buyer) = Buyer::from_request_parts(request, service).await?;
        Ok(Self(service.claims(&request.headers, &buyer)?.sub))
    }
}
