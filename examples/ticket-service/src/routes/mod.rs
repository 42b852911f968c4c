//! The HTTP API. A route takes only the fields that a buyer may choose: never who they are, the
//! sales channel or a price.
//!
//! Every POST of a buyer must be JSON, which another site's form cannot send.

/// Declares a request's body, in which an unknown field is refused.
macro_rules! body {
    ($name:ident $fields:tt) => {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name $fields
    };
}

mod account;
mod gate;
mod orders;
mod queue;
mod seats;

use std::sync::Arc;

use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::header::CACHE_CONTROL;
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};

use crate::provider::WEBHOOK;
use crate::refusal::Refusal;
use crate::service::Service;

type Shared = State<Arc<Service>>;
type Body<T> = Result<Json<T>, JsonRejection>;
type Id<T> = Result<Path<T>, PathRejection>;
type Parameters<T> = Result<Query<T>, QueryRejection>;
type Answer = Result<Response, Refusal>;

body!(Empty {});

pub fn router(service: Arc<Service>) -> Router {
    Router::new()
        .route("/api/accounts", post(account::sign_up))
        .route("/api/session", post(account::sign_in))
        .route("/api/session/refresh", post(account::refresh))
        .route("/api/session/end", post(account::sign_out))
        .route("/api/account", get(account::account))
        .route("/api/account/blocks", post(account::prefer_block))
        .route("/api/options", post(queue::save_options))
        .route("/api/queue", post(queue::join).get(queue::place))
        .route("/api/leave", post(queue::leave))
        .route("/api/check/rounds", post(queue::issue_round))
        .route("/api/check/rounds/{number}", post(queue::play_round))
        .route("/api/stadium", get(seats::stadium))
        .route("/api/availability", get(seats::availability))
        .route("/api/blocks/{block}", get(seats::block_map))
        .route("/api/recommendations", post(seats::recommend))
        .route("/api/holds", post(seats::hold_seats))
        .route("/api/holds/{id}", get(seats::seat_hold))
        .route("/api/holds/{id}/release", post(seats::release))
        .route("/api/orders", post(orders::place_order).get(orders::orders))
        .route("/api/orders/{id}", get(orders::order))
        .route("/api/orders/{id}/cancel", post(orders::cancel_order))
        .route("/api/orders/{id}/pay", post(orders::pay))
        .route(WEBHOOK, post(orders::webhook))
        .route("/api/codes", post(gate::code))
        .route("/api/check-in", post(gate::check_in))
        .layer(DefaultBodyLimit::max(16 << 10))
        .layer(map_response(async |answer: Response| ([(CACHE_CONTROL, "no-store")], answer)))
        .with_state(service)
}

fn answer(reply: impl serde::Serialize) -> Answer {
    Ok(Json(reply).into_response())
}

/// Keys are unique in the whole book, so no buyer may choose another's.
fn own_key(buyer: &str, key: &str) -> String {
    format!("{buyer}/{key}")
}
