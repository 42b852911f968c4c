//! The HTTP API. A route takes only the fields that a buyer may choose: never who they are, the
//! sales channel or a price.
//!
//! Every POST of a buyer must be JSON, which another site's form cannot send.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use holdbook::ticketing::*;
use holdbook::{Label, Operations};
use serde::Deserialize;
use serde_json::json;

use crate::admission::{Admitted, Buyer};
use crate::provider::{self, Charge, Delivery};
use crate::refusal::Refusal;
use crate::service::Service;
use crate::stadium::{self, PERFORMANCE, ROWS, SEATS_PER_ROW};

type Shared = State<Arc<Service>>;
type Body<T> = Result<Json<T>, JsonRejection>;
type Id<T> = Result<Path<T>, PathRejection>;
type Answer = Result<Response, Refusal>;

pub fn router(service: Arc<Service>) -> Router {
    Router::new()
        .route("/api/stadium", get(stadium))
        .route("/api/availability", get(availability))
        .route("/api/blocks/{block}", get(block_map))
        .route("/api/session", post(session))
        .route("/api/options", post(save_options))
        .route("/api/queue", post(join).get(place))
        .route("/api/leave", post(leave))
        .route("/api/recommendations", post(recommend))
        .route("/api/holds", post(hold_seats))
        .route("/api/holds/{id}", get(seat_hold))
        .route("/api/holds/{id}/release", post(release))
        .route("/api/orders", post(place_order))
        .route("/api/orders/{id}", get(order))
        .route("/api/orders/{id}/cancel", post(cancel_order))
        .route("/api/orders/{id}/pay", post(pay))
        .route(provider::WEBHOOK, post(webhook))
        .layer(DefaultBodyLimit::max(16 << 10))
        .layer(map_response(async |answer: Response| ([(CACHE_CONTROL, "no-store")], answer)))
        .with_state(service)
}

fn answer(reply: impl serde::Serialize) -> Answer {
    Ok(Json(reply).into_response())
}

/// Keys are unique in the whole book, so no buyer may choose another's.
fn own_key(buyer: &BuyerId, key: &str) -> String {
    format!("{buyer}/{key}")
}

/// Declares a request's body, in which an unknown field is refused.
macro_rules! body {
    ($name:ident $fields:tt) => {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct $name $fields
    };
}

body!(Empty {});
body!(Keyed { key: String });

async fn stadium(State(service): Shared) -> Answer {
    let performance = service.book.ticketing().performance(PERFORMANCE).await?;
    answer(json!({
        "blocks": stadium::blocks().take(service.blocks).collect::<Vec<_>>(),
        "rows": ROWS,
        "seatsPerRow": SEATS_PER_ROW,
        "maxSeats": performance.settings.max_seats,
        "currency": performance.currency,
        "prices": performance.prices,
    }))
}

body!(Since { since: Option<i64> });

async fn availability(
    State(service): Shared,
    query: Result<Query<Since>, QueryRejection>,
) -> Answer {
    let mut request = GetSeatAvailability::new(PERFORMANCE);
    request.since = query?.since;
    answer(service.book.ticketing().availability(request).await?)
}

async fn block_map(State(service): Shared, block: Id<Label>) -> Answer {
    let request = GetSeatMapSvg::new(PERFORMANCE).block(block?.0);
    let svg = service.book.ticketing().seat_map(request).await?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], svg).into_response())
}

async fn session(State(service): Shared, headers: HeaderMap, body: Body<Empty>) -> Answer {
    let Json(Empty {}) = body?;
    Ok((service.start_session(&headers)?, Json(json!({}))).into_response())
}

body!(Options {
    key: String,
    count: i64,
    recommend: Option<bool>,
    allow_split: Option<bool>,
    wheelchair: Option<bool>,
});

async fn save_options(State(service): Shared, Buyer(buyer): Buyer, body: Body<Options>) -> Answer {
    let Json(Options { key, count, recommend, allow_split, wheelchair }) = body?;
    let mut request = SaveBuyerOptions::new(PERFORMANCE, &buyer, count);
    (request.recommend, request.allow_split, request.wheelchair) =
        (recommend, allow_split, wheelchair);
    answer(service.book.ticketing().save_options(own_key(&buyer, &key), request).await?)
}

async fn join(
    State(service): Shared,
    Buyer(buyer): Buyer,
    headers: HeaderMap,
    body: Body<Empty>,
) -> Answer {
    let Json(Empty {}) = body?;
    let place = service.book.ticketing().join_queue(JoinQueue::new(PERFORMANCE, buyer)).await?;
    with_token(&service, &headers, place)
}

async fn place(State(service): Shared, Buyer(buyer): Buyer, headers: HeaderMap) -> Answer {
    let place =
        service.book.ticketing().queue_place(GetQueuePlace::new(PERFORMANCE, buyer)).await?;
    with_token(&service, &headers, place)
}

fn with_token(service: &Service, request: &HeaderMap, place: QueuePlace) -> Answer {
    let until = place.expires_at.filter(|_| place.status == QueueStatus::Admitted);
    let headers = until.map(|until| service.admit(request, &place.buyer, until)).transpose()?;
    Ok((headers, Json(place)).into_response())
}

async fn leave(State(service): Shared, Buyer(buyer): Buyer, body: Body<Keyed>) -> Answer {
    let (key, request) = (own_key(&buyer, &body?.key), EndAdmission::new(PERFORMANCE, buyer));
    answer(service.book.ticketing().end_admission(key, request).await?)
}

body!(Preference { tag: Label, weight: i64 });
body!(Taste { preferred: Option<Vec<Label>>, preferences: Option<Vec<Preference>> });

async fn recommend(State(service): Shared, Admitted(buyer): Admitted, body: Body<Taste>) -> Answer {
    let Json(Taste { preferred, preferences }) = body?;
    let preferences = preferences.into_iter().flatten();
    let preferences: Vec<_> = preferences.map(|p| BlockPreference::new(p.tag, p.weight)).collect();
    let mut request = RecommendBlocks::new(PERFORMANCE, buyer).preferences(preferences);
    request.preferred = preferred;
    answer(service.book.ticketing().recommend_blocks(request).await?)
}

body!(Choice { key: String, block: Option<Label>, seats: Option<Vec<SeatName>> });

async fn hold_seats(
    State(service): Shared,
    Admitted(buyer): Admitted,
    body: Body<Choice>,
) -> Answer {
    let Json(Choice { key, block, seats }) = body?;
    let mut request = HoldSeats::new(PERFORMANCE, &buyer);
    (request.block, request.seats) = (block, seats);
    answer(service.book.ticketing().hold_seats(own_key(&buyer, &key), request).await?)
}

async fn seat_hold(State(service): Shared, Buyer(buyer): Buyer, id: Id<SeatHoldId>) -> Answer {
    answer(service.book.ticketing().seat_hold(GetSeatHold::new(id?.0, buyer)).await?)
}

async fn release(
    State(service): Shared,
    Admitted(buyer): Admitted,
    id: Id<SeatHoldId>,
    body: Body<Empty>,
) -> Answer {
    let Json(Empty {}) = body?;
    answer(service.book.ticketing().release_seats(ReleaseSeats::new(id?.0, buyer)).await?)
}

body!(Basket {
    key: String,
    hold: SeatHoldId,
    price_types: Option<Vec<Label>>,
    expected_total: String,
});

async fn place_order(
    State(service): Shared,
    Admitted(buyer): Admitted,
    body: Body<Basket>,
) -> Answer {
    let Json(Basket { key, hold, price_types, expected_total }) = body?;
    let total = expected_total.parse::<holdbook::Amount>();
    let total = total.map_err(|problem| Refusal::invalid(format!("expectedTotal: {problem}")))?;
    let mut request = PlaceTicketOrder::new(hold, &buyer).expected_total(total);
    request.price_types = price_types;
    answer(service.book.ticketing().place_order(own_key(&buyer, &key), request).await?)
}

async fn order(State(service): Shared, Buyer(buyer): Buyer, id: Id<TicketOrderId>) -> Answer {
    answer(service.book.ticketing().order(GetTicketOrder::new(id?.0).buyer(buyer)).await?)
}

async fn cancel_order(
    State(service): Shared,
    Admitted(buyer): Admitted,
    id: Id<TicketOrderId>,
    body: Body<Empty>,
) -> Answer {
    let Json(Empty {}) = body?;
    answer(service.book.ticketing().cancel_order(CancelTicketOrder::new(id?.0, buyer)).await?)
}

body!(Card { declined: bool });

/// Stands for the provider's checkout page. The order changes only when the webhook arrives.
async fn pay(
    State(service): Shared,
    Buyer(buyer): Buyer,
    id: Id<TicketOrderId>,
    body: Body<Card>,
) -> Answer {
    let Json(Card { declined }) = body?;
    let order = service.book.ticketing().order(GetTicketOrder::new(id?.0).buyer(buyer)).await?;
    if order.status != TicketOrderStatus::PaymentPending {
        let message = "this order does not await a payment, so nothing was charged";
        return Err(Refusal::new(StatusCode::CONFLICT, "order_not_pending", message));
    }
    let charge = if declined {
        Charge::declined(order.id, order.total, order.failed_payments)
    } else {
        Charge::accepted(order.id, order.total)
    };
    tokio::spawn(async move {
        let delivery = Delivery::pick(&mut fastrand::Rng::new());
        if let Err(error) = service.provider.report(&charge, delivery).await {
            eprintln!("provider: {error:#}");
        }
    });
    Ok((StatusCode::ACCEPTED, Json(json!({}))).into_response())
}

async fn webhook(State(service): Shared, headers: HeaderMap, body: Bytes) -> Answer {
    let charge = provider::verify(&service.secrets.webhook, &headers, &body)?;
    let result =
        if charge.succeeded { TicketPaymentResult::Succeeded } else { TicketPaymentResult::Failed };
    let request = RecordTicketPayment::new(charge.id, charge.order, result)
        .amount(charge.amount)
        .currency(charge.currency);
    let payment = service.book.ticketing().record_payment(request).await?;

    // A buyer who has paid makes room for the next. After a late payment they may be choosing anew.
    let done = payment.status == TicketPaymentStatus::Accepted && !payment.late;
    if let Some(order) = payment.order.filter(|_| done) {
        let buyer = service.book.ticketing().order(order).await?.buyer;
        let request = EndAdmission::new(PERFORMANCE, buyer);
        service.book.ticketing().end_admission(format!("paid/{}", payment.id), request).await?;
    }
    answer(payment)
}
