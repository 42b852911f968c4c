//! Escrow at any rate and any two scales is the largest amount that the offer pays for.

use fastrand::Rng;
use serde_json::json;

use crate::market::{Market, text};

#[test]
fn escrow_is_rounded_down_to_the_minor_unit() {
    let (mut rng, mut market, mut placed) = (Rng::with_seed(1), Market::new(json!({})), 0);
    for scale in 0..9 {
        let (code, id) = (format!("C{scale}"), format!("in{scale}"));
        market.ok("ledger.add_currency", json!({"code": code, "scale": scale}));
        market
            .ok("ledger.open_account", json!({"id": id, "currency": code, "allowNegative": true}));
        market.ok("matching.add_market", json!({"id": id, "currency": code}));
    }
    for case in 0..400 {
        let [market_scale, escrow_scale, rate_scale] = [(); 3].map(|()| rng.u32(..9));
        let (amount, rate) = (rng.i128(1..1_000_000_000), rng.i128(1..1_000_000_000));
        if market_scale == escrow_scale {
            continue;
        }
        // What `units` minor units of escrow cost, and what the offer pays, on one scale.
        let cost = |units: i128| units * rate * 10_i128.pow(market_scale);
        let pays = |amount: i128| amount * 10_i128.pow(escrow_scale + rate_scale);
        let offer = json!({
            "key": format!("offer {case}"), "market": format!("in{market_scale}"), "seller": "s",
            "amount": format!("{amount}e-{market_scale}"), "rate": format!("{rate}e-{rate_scale}"),
            "escrowAccount": format!("in{escrow_scale}"),
        });
        let Ok(reply) = market.call("matching.place_offer", &offer) else {
            assert!(pays(amount) < cost(1), "{offer} was refused");
            continue;
        };
        let hold = market.ok("ledger.get_hold", json!({"id": reply["hold"]}));
        let [held, least] = [&hold["amount"], &reply["minLeg"]]
            .map(|value| text(value).replace('.', "").parse::<i128>().unwrap());
        assert!((cost(held)..cost(held + 1)).contains(&pays(amount)), "{offer} held {held}");
        assert!(pays(least - 1) < cost(1) && cost(1) <= pays(least), "{offer} has {least}");
        placed += 1;
    }
    assert!(placed > 200, "only {placed} offers were placed");
}
