//! The three cookies. No script can read them.

use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use crate::accounts::SESSION_SECONDS;
use crate::refusal::Refusal;
use crate::service::Service;

pub const ACCESS: TokenCookie = TokenCookie { name: "access", path: "/" };
pub const REFRESH: TokenCookie = TokenCookie { name: "refresh", path: "/api/session" };
pub const ADMISSION: TokenCookie = TokenCookie { name: "admission", path: "/" };

pub struct TokenCookie {
    name: &'static str,
    path: &'static str,
}

impl TokenCookie {
    pub fn read(&self, request: &HeaderMap) -> Option<String> {
        let lines = request.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == self.name).map(|cookie| cookie.value().to_owned())
    }
}

impl Service {
    /// The cookies outlast the browser, and each token says when it ends. An empty one is deleted.
    pub fn set_cookies(
        &self,
        tokens: impl IntoIterator<Item = (TokenCookie, String)>,
    ) -> Result<HeaderMap, Refusal> {
        let mut headers = HeaderMap::new();
        for (TokenCookie { name, path }, token) in tokens {
            let seconds = if token.is_empty() { 0 } else { SESSION_SECONDS };
            let cookie = Cookie::build((name, token))
                .path(path)
                .max_age(Duration::seconds(seconds))
                .http_only(true)
                .secure(true)
                .same_site(self.same_site)
                // Browsers that block third-party cookies still keep a partitioned one in a frame.
                .partitioned(self.same_site == SameSite::None);
            headers.append(SET_COOKIE, cookie.to_string().parse().map_err(Refusal::fault)?);
        }
        Ok(headers)
    }
}
