//! How fast an endpoint that limits its rate is called.

use std::collections::BTreeMap;

use holdbook::chain::RpcOutcome;
use serde_json::{Value, json};

use crate::host::{Host, LATENCY_MS, error, http, result};

fn balance() -> (&'static str, Value) {
    ("eth_call", json!([]))
}

/// An endpoint that answers so many calls in each second.
fn limited_to(rate: usize) -> impl FnMut(usize, &str, i64) -> RpcOutcome {
    let mut counts = BTreeMap::new();
    move |at, _, now| {
        let count = counts.entry((at, now / 1000)).or_insert(0);
        *count += 1;
        if *count > rate { http(429, None, "") } else { result("0x7".into()) }
    }
}

#[test]
fn calls_settle_near_the_limit_and_none_fails() {
    for rate in [2, 25, 300] {
        let (mut host, count) = (Host::evm(1), 100 * rate);
        let replies = host.crowd(balance(), count, 16, limited_to(rate));
        assert!(replies.iter().all(|reply| reply["result"] == "0x7"), "{rate}");
        let refused = host.asked.len() - count;
        assert!(refused <= 50 + count / 10, "{refused} refused at {rate}");
        assert!(host.now < 200_000, "{} ms at {rate}", host.now);
    }
}

#[test]
fn full_speed_comes_back_once_the_limit_is_gone() {
    let mut host = Host::evm(1);
    host.crowd(balance(), 100, 16, limited_to(5));
    host.crowd(balance(), 20_000, 16, limited_to(usize::MAX));
    let began = host.now;
    host.crowd(balance(), 160, 16, limited_to(usize::MAX));
    assert_eq!(host.now - began, 10 * LATENCY_MS);
}

#[test]
fn what_one_endpoint_cannot_take_goes_to_the_next() {
    let (mut alone, mut pair) = (Host::evm(1), Host::evm(2));
    alone.crowd(balance(), 2000, 16, limited_to(25));
    pair.crowd(balance(), 2000, 16, limited_to(25));
    assert!(pair.now < alone.now * 6 / 10, "{} and {}", pair.now, alone.now);
}

#[test]
fn each_wording_of_a_limit_is_waited_out() {
    let failure = |text: &str| RpcOutcome::Failure(text.into());
    let rippled = |word: &str| result(json!({ "error": word, "status": "error" }));
    for (limit, pause_ms) in [
        (http(429, Some("7"), ""), 7000),
        (http(429, Some("Wed, 21 Oct 2026 07:28:00 GMT"), "<html>"), 1000),
        (http(503, None, "Server is overloaded"), 1000),
        (error(429, "Your app has exceeded its compute units per second capacity"), 1000),
        (error(-32005, "project ID request rate exceeded"), 1000),
        (error(-32007, "100/second request limit reached - reduce calls per second"), 1000),
        (error(-32012, "credits limited to 6000/sec"), 1000),
        (rippled("slowDown"), 1000),
        (rippled("tooBusy"), 1000),
        (failure("HTTPError: HTTP Error 429: Too Many Requests"), 1000),
        (failure("HTTP request failed.\n\nStatus: 429\nURL: https://node.example/key"), 1000),
    ] {
        let (mut host, mut outcomes) = (Host::evm(1), vec![result("0x7".into()), limit.clone()]);
        let (reply, _) = host.call(balance(), |_, _| outcomes.pop().unwrap());
        assert_eq!(reply["result"], "0x7", "{limit:?}");
        assert_eq!(host.now, pause_ms + 2 * LATENCY_MS, "{limit:?}");
        assert!(host.warnings[0].starts_with("rpc[0] is slowed down: "));
    }

    let too_many_logs = || error(-32005, "query returned more than 10000 results");
    assert_eq!(Host::evm(1).call(balance(), |_, _| too_many_logs()).1, [0]);
}

#[test]
fn a_limit_that_does_not_lift_is_reported_within_half_the_lease() {
    let mut host = Host::evm(1);
    let replies = host.crowd(balance(), 16, 16, |_, _, _| http(429, None, "quota used up"));
    assert!(replies.iter().all(|reply| reply["error"]["message"] == "HTTP 429 quota used up"));
    assert!(host.now <= 30_000 + LATENCY_MS && host.asked.len() < 100, "{:?}", host.asked);

    // A wait that would outlast the lease is not begun, and the endpoint is left in peace.
    let mut host = Host::evm(1);
    host.call(balance(), |_, _| http(429, Some("3600"), ""));
    let (reply, asked) = host.call(balance(), |_, _| result("0x7".into()));
    assert!(reply["error"].is_object() && asked.is_empty() && host.now == LATENCY_MS);
}

#[test]
fn a_limit_in_unknown_words_is_still_reported_as_one() {
    let body = r#"{"error": {"code": -32005, "message": "quota used up"}}"#;
    let (reply, _) = Host::evm(1).call(balance(), |_, _| http(429, None, body));
    assert_eq!(reply["error"]["message"], "HTTP 429 quota used up");
}
