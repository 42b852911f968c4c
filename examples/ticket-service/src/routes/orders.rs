//! Orders and their payment.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use holdbook::ticketing::*;
use holdbook::{Cursor, Label, Operations};
use serde::Serialize;
use serde_json::json;

use super::{Answer, Body, Empty, Id, Parameters, Shared, answer, own_key};
use crate::accounts::Buyer;
use crate::admission::Admitted;
use crate::provider::{self, Charge, Delivery};
use crate::refusal::Refusal;
use crate::service::Service;
use crate::stadium::{self, PERFORMANCE};

const LATE_WEBHOOK: Duration = Duration::from_secs(5);

body!(Basket {
    key: String,
    hold: SeatHoldId,
    price_types: Option<Vec<Label>>,
    expected_total: String,
});

pub async fn place_order(
    State(service): Shared,
    Admitted(buyer): Admitted,
    body: Body<Basket>,
) -> Answer {
    let Json(Basket { key, hold, price_types, expected_total }) = body?;
    let total = expected_total.parse::<holdbook::Amount>();
    let total = total.map_err(|problem| Refusal::invalid(format!("expectedTotal: {problem}")))?;
    let held = service.book.ticketing().seat_hold(GetSeatHold::new(hold, &buyer)).await?;
    let fees = stadium::booking_fees(held.seats.len());
    let mut request = PlaceTicketOrder::new(hold, &buyer).lines(fees).expected_total(total);
    request.price_types = price_types;
    answer(service.book.ticketing().place_order(own_key(&buyer, &key), request).await?)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OrderView {
    #[serde(flatten)]
    order: TicketOrder,
    /// Whether the provider has a charge for it that the book has yet to hear of.
    awaiting_confirmation: bool,
}

/// `unreported` must be read before the order. A webhook that arrives between the two then cannot
/// make a charged order look as if it were still to be paid.
fn view(order: TicketOrder, unreported: &[String]) -> OrderView {
    OrderView { awaiting_confirmation: unreported.contains(&order.id.to_string()), order }
}

async fn own_order(
    service: &Service,
    id: TicketOrderId,
    buyer: &BuyerId,
) -> Result<TicketOrder, Refusal> {
    Ok(service.book.ticketing().order(GetTicketOrder::new(id).buyer(buyer)).await?)
}

pub async fn order(State(service): Shared, Buyer(buyer): Buyer, id: Id<TicketOrderId>) -> Answer {
    let unreported = service.provider.unreported(&buyer).await?;
    answer(view(own_order(&service, id?.0, &buyer).await?, &unreported))
}

body!(After { after: Option<Cursor> });

pub async fn orders(
    State(service): Shared,
    Buyer(buyer): Buyer,
    query: Parameters<After>,
) -> Answer {
    let unreported = service.provider.unreported(&buyer).await?;
    let mut request = ListTicketOrders::new().buyer(buyer);
    request.after = query?.0.after;
    let page = service.book.ticketing().orders(request).await?;
    let items: Vec<_> = page.items.into_iter().map(|order| view(order, &unreported)).collect();
    answer(json!({ "items": items, "next": page.next }))
}

/// An order can outlast its buyer's admission, so this needs no token.
pub async fn cancel_order(
    State(service): Shared,
    Buyer(buyer): Buyer,
    id: Id<TicketOrderId>,
    body: Body<Empty>,
) -> Answer {
    let Json(Empty {}) = body?;
    answer(service.book.ticketing().cancel_order(CancelTicketOrder::new(id?.0, buyer)).await?)
}

body!(Card { declined: bool });

/// Stands for the provider's checkout page. The order changes only when the webhook arrives.
pub async fn pay(
    State(service): Shared,
    Buyer(buyer): Buyer,
    id: Id<TicketOrderId>,
    body: Body<Card>,
) -> Answer {
    let Json(Card { declined }) = body?;
    let order = own_order(&service, id?.0, &buyer).await?;
    if order.status != TicketOrderStatus::PaymentPending {
        let message = "this order does not await a payment, so this request charged nothing";
        return Err(Refusal::new(StatusCode::CONFLICT, "order_not_pending", message));
    }
    let charge = if declined {
        Charge::declined(order.id, order.total, order.failed_payments)
    } else {
        Charge::accepted(order.id, order.total)
    };
    let late = Delivery::pick(&mut fastrand::Rng::new()).late;
    let delay = service.webhook_delay.unwrap_or(if late { LATE_WEBHOOK } else { Duration::ZERO });
    service.provider.charge(&buyer, &charge, Some(delay)).await?;
    Ok((StatusCode::ACCEPTED, Json(json!({}))).into_response())
}

pub async fn webhook(State(service): Shared, headers: HeaderMap, body: Bytes) -> Answer {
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
