//! A history by effective date that is long enough for a tree of three levels.

use holdbook::Time;
use serde_json::{Value, json};

use crate::wire::WireBook;

fn time(millis: i64) -> String {
    Time::from_millis(millis).to_string()
}

#[test]
fn a_long_history_in_any_order_has_the_right_balances() {
    for seed in crate::seeds(1) {
        let (mut rng, mut book) = (fastrand::Rng::with_seed(seed), WireBook::bank());
        // The effective date, the number and the amount of each entry of `a`.
        let mut entries = Vec::<(i64, i64, i64)>::new();
        for round in 0..26 {
            book.now += 100;
            // Dates come in order, backwards, at random or all alike, between entries that have none.
            let commands = Vec::from_iter((0..100).map(|_| {
                let (number, amount) = (entries.len() as i64 + 1, rng.i64(1..1000));
                let date = [number, -number, rng.i64(-3000..3000), 7][round % 4];
                let date = Some(date).filter(|_| rng.u8(..8) > 0);
                entries.push((date.unwrap_or(book.now), number, amount));
                let mut input = json!({"key": number.to_string(), "source": "cash", "destination": "a", "amount": amount});
                date.into_iter().for_each(|date| input["effectiveAt"] = time(date).into());
                json!({"operation": "ledger.transfer", "input": input})
            }));
            book.ok("batch", json!({"commands": commands}));
            // An import builds the trees in one go, and they must take more entries after that.
            if round == 2 {
                book = WireBook::import(&book.export(), book.now).unwrap();
            }
        }
        book.assert_audits();

        entries.sort_unstable();
        let lines = Vec::from_iter(entries.iter().scan(0, |balance, (_, number, amount)| {
            *balance += amount;
            Some(json!([number, balance.to_string()]))
        }));
        for _ in 0..20 {
            let date = entries[rng.usize(..entries.len())].0;
            let before = entries.partition_point(|entry| entry.0 < date);
            let mut query = json!({"id": "a", "by": "effective_at", "limit": 60});
            let (newest_first, expected): (_, Vec<_>) = match rng.bool() {
                true => (true, lines[..before].iter().rev().take(60).cloned().collect()),
                false => (false, lines[before..].iter().take(60).cloned().collect()),
            };
            query["newestFirst"] = newest_first.into();
            query[if newest_first { "until" } else { "since" }] = time(date).into();
            let page = book.ok("ledger.statement", query);
            let brief = |line: &Value| json!([line["number"], line["balance"]]);
            assert_eq!(
                Vec::from_iter(page["items"].as_array().unwrap().iter().map(brief)),
                expected
            );
        }
    }
}

#[test]
fn a_search_for_a_rare_kind_in_a_long_account_goes_on_over_short_pages() {
    let mut book = WireBook::bank();
    let first =
        json!({"key": "rare", "source": "cash", "destination": "a", "amount": 1, "kind": "rare"});
    book.ok("ledger.transfer", first);
    let mut legs = vec![json!({"account": "a", "amount": 1}); 20];
    legs.push(json!({"account": "cash", "amount": -20}));
    for key in 0..251 {
        book.ok("ledger.post", json!({"key": key.to_string(), "legs": legs}));
    }
    let mut query = json!({"account": "a", "kind": "rare"});
    let mut page = book.ok("ledger.transactions", query.clone());
    assert_eq!(page["items"], json!([]));
    query["after"] = page["next"].take();
    assert_eq!(book.ok("ledger.transactions", query)["items"][0]["key"], "rare");
}

#[test]
fn a_balance_by_date_that_passes_128_bits_is_refused_and_reported_exactly() {
    let mut book = WireBook::bank();
    let most = i128::MAX.to_string();
    for (key, source, destination, date) in
        [("1", "cash", "a", -9), ("2", "a", "cash", -1), ("3", "cash", "a", -8)]
    {
        let transfer = json!({"key": key, "source": source, "destination": destination, "amount": most, "effectiveAt": time(date)});
        book.ok("ledger.transfer", transfer);
    }
    let mut query = json!({"by": "effective_at", "at": time(-5)});
    let trial = book.ok("ledger.trial_balance", query.clone());
    assert_eq!(trial["lines"][0]["credit"], (u128::MAX - 1).to_string());
    query["id"] = "a".into();
    assert_eq!(book.call("ledger.balance_at", query).unwrap_err()["code"], "balance_overflow");
}
