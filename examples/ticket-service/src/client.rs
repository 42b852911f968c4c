//! Calls the processes of this service as a load balancer would: any one that is up, and another
//! if that fails. Every request is safe to repeat.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::{Body, to_bytes};
use axum::http::header::{CONTENT_TYPE, SET_COOKIE};
use axum::http::{Method, Request, StatusCode};
use cookie::Cookie;
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use serde_json::Value;

const ATTEMPTS: u32 = 8;

#[derive(Clone)]
pub struct Client {
    http: legacy::Client<HttpConnector, Body>,
    processes: Arc<Processes>,
}

#[derive(Default)]
struct Processes {
    addresses: Vec<SocketAddr>,
    /// How many of them, from the first, are up.
    up: AtomicUsize,
    requests: AtomicUsize,
    failures: AtomicUsize,
    in_flight_to_last: AtomicUsize,
}

pub struct Reply {
    pub status: StatusCode,
    /// The name and value of each cookie that the reply sets.
    pub cookies: Vec<(String, String)>,
    pub json: Value,
}

impl Client {
    pub fn new(addresses: Vec<SocketAddr>) -> Self {
        let processes = Processes { up: addresses.len().into(), addresses, ..Processes::default() };
        let http = legacy::Client::builder(TokioExecutor::new()).build_http();
        Self { http, processes: processes.into() }
    }

    /// Sends no more to the last process, whose port another program may take once it is gone.
    pub fn drop_last(&self) {
        self.processes.up.fetch_sub(1, SeqCst);
    }

    /// Whether any request awaits an answer from the last process.
    pub fn awaits_last(&self) -> bool {
        self.processes.in_flight_to_last.load(SeqCst) > 0
    }

    /// How many requests were sent, and how many of them failed.
    pub fn counts(&self) -> (usize, usize) {
        (self.processes.requests.load(SeqCst), self.processes.failures.load(SeqCst))
    }

    /// A POST of `body`, or without one a GET.
    pub async fn send(
        &self,
        path: &str,
        header: (&str, &str),
        body: Option<&str>,
    ) -> Result<Reply> {
        for attempt in 1..ATTEMPTS {
            if let Ok(reply) = self.attempt(path, header, body).await {
                return Ok(reply);
            }
            self.processes.failures.fetch_add(1, SeqCst);
            tokio::time::sleep(Duration::from_millis(25 << attempt)).await;
        }
        self.attempt(path, header, body).await.with_context(|| format!("{path} keeps failing"))
    }

    async fn attempt(&self, path: &str, header: (&str, &str), body: Option<&str>) -> Result<Reply> {
        let Processes { addresses, up, requests, in_flight_to_last, .. } = &*self.processes;
        let address = addresses[requests.fetch_add(1, SeqCst) % up.load(SeqCst)];
        let request = Request::builder()
            .method(if body.is_some() { Method::POST } else { Method::GET })
            .uri(format!("http://{address}{path}"))
            .header(CONTENT_TYPE, "application/json")
            .header(header.0, header.1)
            .body(Body::from(body.unwrap_or_default().to_owned()))?;
        let to_last = usize::from(addresses.last() == Some(&address));
        in_flight_to_last.fetch_add(to_last, SeqCst);
        let response = self.http.request(request).await;
        in_flight_to_last.fetch_sub(to_last, SeqCst);
        let (head, body) = response?.into_parts();
        let json: Value = serde_json::from_slice(&to_bytes(Body::new(body), 1 << 20).await?)?;
        ensure!(!head.status.is_server_error(), "{json}");
        let lines = head.headers.get_all(SET_COOKIE).iter().filter_map(|line| line.to_str().ok());
        let cookies = lines.flat_map(Cookie::parse).map(|c| (c.name().into(), c.value().into()));
        Ok(Reply { status: head.status, cookies: cookies.collect(), json })
    }
}
