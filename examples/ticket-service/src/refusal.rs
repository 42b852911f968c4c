//! Every refusal has the shape of the book's own: JSON with `code`, `message` and `status`.

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub struct Refusal(StatusCode, Value);

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: impl ToString) -> Self {
        let message = message.to_string();
        Self(status, json!({ "code": code, "message": message, "status": status.as_u16() }))
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_input", message)
    }

    /// The cause goes to the log, since it may describe the database.
    pub fn fault(cause: impl std::fmt::Display) -> Self {
        eprintln!("ticket-service: {cause}");
        let message = "something failed here; send the same request again";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message)
    }
}

impl From<holdbook::Error> for Refusal {
    fn from(error: holdbook::Error) -> Self {
        match StatusCode::from_u16(error.status()) {
            Ok(status) if status.is_client_error() => Self(status, json!(error)),
            _ => Self::fault(error),
        }
    }
}

impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        Self::fault(error)
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self::fault(format_args!("{error:#}"))
    }
}

macro_rules! from_rejections {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Refusal {
            fn from(rejection: $rejection) -> Self {
                Self::new(rejection.status(), "invalid_input", rejection.body_text())
            }
        }
    )*};
}
from_rejections!(JsonRejection, PathRejection, QueryRejection);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}
