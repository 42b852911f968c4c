//! What must hold after every call, seen from outside.

use serde_json::{Value, json};

use crate::market::{FUNDS, Market, PEOPLE, is_one_of, list, millis, number};

/// Everything that a run has made, oldest first, as it stands now.
#[derive(Clone, Default, PartialEq)]
pub struct Snapshot {
    pub orders: Vec<Value>,
    pub offers: Vec<Value>,
    pub accounts: Vec<Value>,
}

fn sum<'a>(items: impl IntoIterator<Item = &'a Value>, field: &str) -> i64 {
    items.into_iter().map(|item| &item[field]).filter(|value| !value.is_null()).map(number).sum()
}

fn reserves(leg: &Value) -> bool {
    !is_one_of(&leg["status"], &["confirmed", "released"])
        && leg["review"]["cause"] != "paid_after_release"
}

impl Snapshot {
    /// Reads everything again, and checks it. Orders are kept without the time of the reply.
    pub fn refresh(&mut self, market: &mut Market) {
        for order in &mut self.orders {
            let mut new = market.ok("matching.order", json!({"id": order["id"]}));
            (new["now"], new["waiting"]) = (Value::Null, Value::Null);
            if new != *order {
                let version = order["version"].as_i64().unwrap_or(0);
                assert!(number(&new["version"]) > version, "{order} changed quietly to {new}");
            }
            check_order(&new, market.now);
            *order = new;
        }
        for offer in &mut self.offers {
            *offer = market.ok("matching.offer", json!({"id": offer["id"]}));
        }
        self.accounts = PEOPLE.map(|id| market.ok("ledger.account", json!({"id": id}))).into();
        self.offers.iter().for_each(|offer| self.check_offer(offer));
        self.accounts.iter().for_each(|account| self.check_account(account));
    }

    pub fn legs(&self) -> impl Iterator<Item = &Value> {
        self.orders.iter().flat_map(|order| list(&order["legs"]))
    }

    fn legs_of<'a>(&'a self, offer: &'a Value) -> impl Iterator<Item = &'a Value> {
        self.legs().filter(|leg| leg["offer"] == offer["id"])
    }

    fn check_offer(&self, offer: &Value) {
        let reserved = sum(self.legs_of(offer).filter(|leg| reserves(leg)), "amount");
        let sold = sum(self.legs_of(offer).filter(|leg| leg["status"] == "confirmed"), "amount");
        let rest = number(&offer["amount"]) - reserved - sold;
        assert!(rest >= 0, "a unit of {offer} is in two legs");
        let expected = if offer["status"] == "open" { [rest, 0] } else { [0, rest] };
        let counts =
            ["reserved", "sold", "available", "withdrawn"].map(|name| number(&offer[name]));
        assert_eq!(counts, [reserved, sold, expected[0], expected[1]], "{offer}");
        for leg in self.legs_of(offer).filter(|_| !offer["rate"].is_null()) {
            assert_eq!(number(&leg["escrow"]), number(&leg["amount"]) / number(&offer["rate"]));
        }
    }

    fn check_account(&self, account: &Value) {
        let confirmed = || self.legs().filter(|leg| leg["status"] == "confirmed");
        let bought = sum(confirmed().filter(|leg| leg["buyer"] == account["id"]), "assetAmount");
        let sold = sum(confirmed().filter(|leg| leg["seller"] == account["id"]), "escrow");
        assert_eq!(number(&account["balance"]), FUNDS + bought - sold, "{account}");

        let backed = self.offers.iter().filter(|offer| offer["escrowAccount"] == account["id"]);
        let held = backed.map(|offer| {
            if offer["status"] != "open" {
                return sum(self.legs_of(offer).filter(|leg| reserves(leg)), "escrow");
            }
            let paid = sum(confirmed().filter(|leg| leg["offer"] == offer["id"]), "escrow");
            number(&offer["amount"]) / number(&offer["rate"]) - paid
        });
        assert_eq!(number(&account["held"]), held.sum::<i64>(), "{account}");
    }
}

fn check_order(order: &Value, now: i64) {
    let (legs, amount) = (list(&order["legs"]), number(&order["amount"]));
    let (wait_until, created_at) = (millis(&order["waitUntil"]), millis(&order["createdAt"]));
    let expires_at = millis(&order["expiresAt"]).unwrap();
    assert_eq!(expires_at, wait_until.or(created_at).unwrap() + 1_800_000, "{order}");
    assert!(sum(legs, "amount") <= amount, "{order}");
    assert!(order["matchedAt"].is_null() || sum(legs, "amount") == amount, "{order}");

    let looking = is_one_of(&order["status"], &["pending", "matching"]);
    assert!(!looking || wait_until.is_some(), "{order} is stuck without a worker");
    assert!(now < expires_at || !(looking || order["status"] == "awaiting_lp"), "{order}");
    if wait_until.is_some_and(|end| now < end) {
        let only_peers = legs.iter().all(|leg| leg["kind"] == "peer");
        assert!(only_peers && order["lpRequest"].is_null(), "{order} got past the gate");
        assert_eq!(order["failures"], 0, "{order}");
    }
    let kept = legs.iter().filter(|leg| leg["status"] != "released");
    assert_eq!(sum([order], "assetAmount"), sum(kept, "assetAmount"), "{order}");
    for leg in legs {
        if let Some(rate) = leg["rate"].as_str() {
            let bought = number(&leg["amount"]) as f64 / rate.parse::<f64>().unwrap();
            assert_eq!(number(&leg["assetAmount"]), bought as i64, "{order}");
        }
        assert!(leg["seller"] != order["buyer"] && leg["expiresAt"] == order["expiresAt"]);
        let kept = reserves(leg) && leg["status"] != "in_review";
        assert!(order["status"] != "cancelled" || !kept, "{order}");
        assert!(leg["status"] != "unpaid" || now < expires_at, "{order}");
        let in_grace = (expires_at..expires_at + 600_000).contains(&now);
        assert!(leg["status"] != "lapsed" || in_grace, "{order}");
        assert!(leg["status"] != "paid" || millis(&leg["paidAt"]) < Some(expires_at), "{order}");
        let paid_and_dropped = leg["status"] == "released" && !leg["paidAt"].is_null();
        assert!(!paid_and_dropped || !leg["review"]["reason"].is_null(), "{order}");
    }
}
