//! A book with one market, called through JSON, and readers for its replies.
//!
//! The market keeps whole won, and escrow is in whole points.

use holdbook::Time;
use holdbook::boundary::MemoryHandle;
use serde_json::{Value, json};

pub const PEOPLE: [&str; 4] = ["p0", "p1", "p2", "p3"];
pub const FUNDS: i64 = 1_000_000;
const OPTIONS: &str = r#"{"fieldCase": "camel"}"#;

pub fn number(value: &Value) -> i64 {
    value.as_i64().unwrap_or_else(|| text(value).parse().unwrap())
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn millis(value: &Value) -> Option<i64> {
    value.as_str().map(|time| time.parse::<Time>().unwrap().millis())
}

pub fn is_one_of(value: &Value, words: &[&str]) -> bool {
    value.as_str().is_some_and(|word| words.contains(&word))
}

pub struct Market {
    book: MemoryHandle,
    pub now: i64,
    pub settings: Value,
}

impl Market {
    pub fn new(mut settings: Value) -> Self {
        let book = MemoryHandle::new(OPTIONS).unwrap();
        let mut market = Self { book, now: 1_767_225_600_000, settings: Value::Null };
        for code in ["KRW", "PTS"] {
            market.ok("ledger.add_currency", json!({"code": code, "scale": 0}));
        }
        let mint = json!({"id": "mint", "currency": "PTS", "allowNegative": true});
        market.ok("ledger.open_account", mint);
        for id in PEOPLE {
            market.ok("ledger.open_account", json!({"id": id, "currency": "PTS"}));
            let fund = json!({"key": id, "source": "mint", "destination": id, "amount": FUNDS});
            market.ok("ledger.transfer", fund);
        }
        (settings["id"], settings["currency"]) = (json!("m"), json!("KRW"));
        market.settings = market.ok("matching.add_market", settings)["settings"].take();
        market
    }

    /// The reply, or the code of the error.
    pub fn call(&mut self, operation: &str, input: &Value) -> Result<Value, String> {
        let result = self.book.call(operation, &input.to_string(), self.now);
        let mut result: Value = serde_json::from_str(&result).unwrap();
        match result["error"]["code"].as_str() {
            Some(code) => Err(code.to_owned()),
            None => Ok(result["ok"].take()),
        }
    }

    pub fn ok(&mut self, operation: &str, input: Value) -> Value {
        self.call(operation, &input).unwrap_or_else(|code| panic!("{operation} {input}: {code}"))
    }

    pub fn all(&mut self, operation: &str) -> Vec<Value> {
        list(&self.ok(operation, json!({"market": "m", "limit": 1000}))["items"]).to_vec()
    }

    pub fn export(&mut self) -> String {
        support::export(&mut self.book, self.now).unwrap()
    }

    /// Goes on with nothing but what is in `export`.
    pub fn restart(&mut self, export: &str) {
        self.book = MemoryHandle::import(OPTIONS, export).unwrap();
    }

    /// Like [`Market::restart`], for an export that has been edited.
    pub fn restart_forged(&mut self, export: &str) {
        self.book = support::import_forged(export).unwrap();
    }
}
