//! Signing up, in and out, and what is kept with an account.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde_json::json;

use super::{Answer, Body, Empty, Shared, answer};
use crate::accounts::Buyer;
use crate::refusal::Refusal;

body!(Credentials { email: String, password: String });

pub async fn sign_up(State(service): Shared, body: Body<Credentials>) -> Answer {
    let Json(Credentials { email, password }) = body?;
    let buyer = service.sign_up(&email, &password).await?;
    Ok((service.start_session(&buyer).await?, Json(json!({ "id": buyer }))).into_response())
}

pub async fn sign_in(State(service): Shared, body: Body<Credentials>) -> Answer {
    let Json(Credentials { email, password }) = body?;
    let buyer = service.sign_in(&email, &password).await?;
    Ok((service.start_session(&buyer).await?, Json(json!({ "id": buyer }))).into_response())
}

pub async fn refresh(State(service): Shared, headers: HeaderMap, body: Body<Empty>) -> Answer {
    let Json(Empty {}) = body?;
    Ok((service.refresh_session(&headers).await?, Json(json!({}))).into_response())
}

pub async fn sign_out(State(service): Shared, headers: HeaderMap, body: Body<Empty>) -> Answer {
    let Json(Empty {}) = body?;
    Ok((service.end_session(&headers).await?, Json(json!({}))).into_response())
}

pub async fn account(State(service): Shared, Buyer(buyer): Buyer) -> Answer {
    // A token can outlive its database, if that was replaced and the keys were not.
    let gone = Refusal::new(StatusCode::UNAUTHORIZED, "session_ended", "the account is gone");
    let email = service.email(&buyer).await?.ok_or(gone)?;
    let blocks = service.preferred_blocks(&buyer).await?;
    answer(json!({ "id": buyer, "email": email, "preferredBlocks": blocks }))
}

body!(BlockWish { block: String, preferred: bool });

pub async fn prefer_block(
    State(service): Shared,
    Buyer(buyer): Buyer,
    body: Body<BlockWish>,
) -> Answer {
    let Json(BlockWish { block, preferred }) = body?;
    if !service.blocks.iter().any(|known| known.name == block) {
        let message = "there is no such block";
        return Err(Refusal::new(StatusCode::NOT_FOUND, "seat_block_not_found", message));
    }
    service.prefer(&buyer, &block, preferred).await?;
    account(State(service), Buyer(buyer)).await
}
