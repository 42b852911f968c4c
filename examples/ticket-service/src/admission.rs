//! Whether a buyer has been through the queue.
//!
//! The token turns the crowd away before it reaches the database. The book checks the admission
//! again with every command, so a token that has outlived it is worth nothing.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use holdbook::Time;
use holdbook::ticketing::BuyerId;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Header, Validation};
use serde::{Deserialize, Serialize};

use crate::accounts::Buyer;
use crate::cookies::ADMISSION;
use crate::refusal::Refusal;
use crate::service::Service;
use crate::stadium::PERFORMANCE;

/// A buyer with a good token of their own.
pub struct Admitted(pub BuyerId);

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: BuyerId,
    aud: String,
    exp: i64,
}

impl Service {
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
        self.set_cookies([(ADMISSION, token.map_err(Refusal::fault)?)])
    }

    fn claims(&self, request: &HeaderMap, buyer: &BuyerId) -> Result<Claims, Refusal> {
        let refuse = |code, message| Refusal::new(StatusCode::FORBIDDEN, code, message);
        let token = ADMISSION
            .read(request)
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
