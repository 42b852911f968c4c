//! The party, the queue and the bot check.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use holdbook::Operations;
use holdbook::ticketing::{
    EndAdmission, GetQueuePlace, JoinQueue, QueuePlace, QueueStatus, SaveBuyerOptions,
};

use super::{Answer, Body, Empty, Id, Shared, answer, own_key};
use crate::accounts::Buyer;
use crate::bot_check::Catch;
use crate::service::Service;
use crate::stadium::PERFORMANCE;

body!(Options {
    key: String,
    count: i64,
    recommend: Option<bool>,
    allow_split: Option<bool>,
    wheelchair: Option<bool>,
});

pub async fn save_options(
    State(service): Shared,
    Buyer(buyer): Buyer,
    body: Body<Options>,
) -> Answer {
    let Json(Options { key, count, recommend, allow_split, wheelchair }) = body?;
    let mut request = SaveBuyerOptions::new(PERFORMANCE, &buyer, count);
    (request.recommend, request.allow_split, request.wheelchair) =
        (recommend, allow_split, wheelchair);
    answer(service.book.ticketing().save_options(own_key(&buyer, &key), request).await?)
}

pub async fn join(
    State(service): Shared,
    Buyer(buyer): Buyer,
    headers: HeaderMap,
    body: Body<Empty>,
) -> Answer {
    let Json(Empty {}) = body?;
    let place = service.book.ticketing().join_queue(JoinQueue::new(PERFORMANCE, buyer)).await?;
    with_token(&service, &headers, place)
}

pub async fn place(State(service): Shared, Buyer(buyer): Buyer, headers: HeaderMap) -> Answer {
    let place =
        service.book.ticketing().queue_place(GetQueuePlace::new(PERFORMANCE, buyer)).await?;
    with_token(&service, &headers, place)
}

fn with_token(service: &Service, request: &HeaderMap, place: QueuePlace) -> Answer {
    let until = place.expires_at.filter(|_| place.status == QueueStatus::Admitted);
    let headers = until.map(|until| service.admit(request, &place.buyer, until)).transpose()?;
    Ok((headers, Json(place)).into_response())
}

body!(Keyed { key: String });

pub async fn leave(State(service): Shared, Buyer(buyer): Buyer, body: Body<Keyed>) -> Answer {
    let (key, request) = (own_key(&buyer, &body?.key), EndAdmission::new(PERFORMANCE, buyer));
    answer(service.book.ticketing().end_admission(key, request).await?)
}

pub async fn issue_round(State(service): Shared, Buyer(buyer): Buyer, body: Body<Empty>) -> Answer {
    let Json(Empty {}) = body?;
    answer(service.issue_round(&buyer).await?)
}

body!(Play { catches: Vec<Catch> });

pub async fn play_round(
    State(service): Shared,
    Buyer(buyer): Buyer,
    headers: HeaderMap,
    number: Id<i64>,
    body: Body<Play>,
) -> Answer {
    let place = service.play_round(&buyer, number?.0, &body?.catches).await?;
    with_token(&service, &headers, place)
}
