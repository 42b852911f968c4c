//! The map, recommendations and holds.

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use holdbook::ticketing::{
    BlockPreference, BlockScore, GetSeatAvailability, GetSeatHold, GetSeatMapSvg, HoldSeats,
    RecommendBlocks, ReleaseSeats, SalesChannel, SeatHoldId, SeatName,
};
use holdbook::{Label, Operations};
use serde_json::json;

use super::{Answer, Body, Empty, Id, Parameters, Shared, answer, own_key};
use crate::accounts::Buyer;
use crate::admission::Admitted;
use crate::stadium::{FEE_PER_TICKET, PERFORMANCE, ROWS, SEATS_PER_ROW, WHEELCHAIR_PLACES};

/// The score of an account's preferred block, far above what the page's tags add up to.
const PREFERRED_SCORE: i64 = 1000;

pub async fn stadium(State(service): Shared) -> Answer {
    let mut performance = service.book.ticketing().performance(PERFORMANCE).await?;
    performance.prices.retain(|price| price.channels.contains(&SalesChannel::Online));
    answer(json!({
        "blocks": service.blocks,
        "rows": ROWS,
        "seatsPerRow": SEATS_PER_ROW,
        "wheelchair": WHEELCHAIR_PLACES,
        "maxSeats": performance.settings.max_seats,
        "currency": performance.currency,
        "prices": performance.prices,
        "feePerTicket": FEE_PER_TICKET.to_string(),
    }))
}

body!(Since { since: Option<i64> });

pub async fn availability(State(service): Shared, query: Parameters<Since>) -> Answer {
    let mut request = GetSeatAvailability::new(PERFORMANCE);
    request.since = query?.since;
    answer(service.book.ticketing().availability(request).await?)
}

pub async fn block_map(State(service): Shared, block: Id<Label>) -> Answer {
    let request = GetSeatMapSvg::new(PERFORMANCE).block(block?.0);
    let svg = service.book.ticketing().seat_map(request).await?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], svg).into_response())
}

body!(Preference { tag: Label, weight: i64 });
body!(Taste { preferred: Option<Vec<Label>>, preferences: Option<Vec<Preference>> });

pub async fn recommend(
    State(service): Shared,
    Admitted(buyer): Admitted,
    body: Body<Taste>,
) -> Answer {
    let Json(Taste { preferred, preferences }) = body?;
    let preferences = preferences.into_iter().flatten();
    let preferences: Vec<_> = preferences.map(|p| BlockPreference::new(p.tag, p.weight)).collect();
    let kept = service.preferred_blocks(&buyer).await?;
    let scores: Vec<_> = kept.iter().map(|block| BlockScore::new(block, PREFERRED_SCORE)).collect();
    let mut request =
        RecommendBlocks::new(PERFORMANCE, buyer).preferences(preferences).scores(scores);
    request.preferred = preferred;
    answer(service.book.ticketing().recommend_blocks(request).await?)
}

body!(Choice { key: String, block: Option<Label>, seats: Option<Vec<SeatName>> });

pub async fn hold_seats(
    State(service): Shared,
    Admitted(buyer): Admitted,
    body: Body<Choice>,
) -> Answer {
    let Json(Choice { key, block, seats }) = body?;
    let mut request = HoldSeats::new(PERFORMANCE, &buyer);
    (request.block, request.seats) = (block, seats);
    answer(service.book.ticketing().hold_seats(own_key(&buyer, &key), request).await?)
}

pub async fn seat_hold(State(service): Shared, Buyer(buyer): Buyer, id: Id<SeatHoldId>) -> Answer {
    answer(service.book.ticketing().seat_hold(GetSeatHold::new(id?.0, buyer)).await?)
}

pub async fn release(
    State(service): Shared,
    Admitted(buyer): Admitted,
    id: Id<SeatHoldId>,
    body: Body<Empty>,
) -> Answer {
    let Json(Empty {}) = body?;
    answer(service.book.ticketing().release_seats(ReleaseSeats::new(id?.0, buyer)).await?)
}
