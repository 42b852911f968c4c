//! A ticket's code, and the gate that scans it.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use axum::Json;
use axum::extract::State;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use holdbook::Operations;
use holdbook::ticketing::{CheckIn, TicketId};
use qrcode::QrCode;
use qrcode::render::svg;
use serde_json::json;

use super::{Answer, Body, Shared, answer, own_key};
use crate::accounts::Buyer;
use crate::refusal::Refusal;
use crate::stadium::PERFORMANCE;

body!(Code { ticket: TicketId });

/// A POST, because whoever has a ticket's id can get in, and addresses end up in logs.
pub async fn code(_: Buyer, body: Body<Code>) -> Answer {
    let code = QrCode::new(body?.ticket.as_bytes()).map_err(Refusal::invalid)?;
    answer(json!({ "svg": code.render::<svg::Color>().build() }))
}

body!(Scan { key: String, ticket: TicketId });

pub async fn check_in(State(service): Shared, headers: HeaderMap, body: Body<Scan>) -> Answer {
    let given = headers.get(AUTHORIZATION).map(|line| line.as_bytes()).unwrap_or_default();
    let expected = format!("Bearer {}", service.secrets.gate);
    if verify_slices_are_equal(given, expected.as_bytes()).is_err() {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "gate_key_wrong", "the gate key is wrong"));
    }
    let Json(Scan { key, ticket }) = body?;
    let request = CheckIn::new(ticket, PERFORMANCE);
    answer(service.book.ticketing().check_in(own_key("gate", &key), request).await?.ticket)
}
