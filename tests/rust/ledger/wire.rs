//! A book behind the JSON boundary, with a clock.

use holdbook::boundary::MemoryHandle;
use serde_json::{Value, json};

const OPTIONS: &str = r#"{"fieldCase": "camel"}"#;

pub struct WireBook {
    handle: MemoryHandle,
    pub now: i64,
}

impl WireBook {
    pub fn named(name: &str) -> Self {
        let options = json!({"name": name, "fieldCase": "camel"}).to_string();
        Self { handle: MemoryHandle::new(&options).unwrap(), now: 0 }
    }

    /// KRW, with `cash`, which may go negative, and the empty `a` and `b`. Kim owns `a`.
    pub fn bank() -> Self {
        let mut book = Self::named("main");
        book.ok("ledger.add_currency", json!({"code": "KRW", "scale": 0}));
        book.ok(
            "ledger.open_account",
            json!({"id": "cash", "currency": "KRW", "allowNegative": true}),
        );
        book.ok("ledger.open_account", json!({"id": "a", "currency": "KRW", "owner": "kim"}));
        book.ok("ledger.open_account", json!({"id": "b", "currency": "KRW"}));
        book
    }

    pub fn import(export: &str, now: i64) -> Result<Self, Value> {
        let handle = MemoryHandle::import(OPTIONS, export);
        Ok(Self { handle: handle.map_err(|error| parse(&error))?, now })
    }

    /// Imports an edited export, whatever its checksums and its audit say.
    pub fn forged(export: &str, now: i64) -> Result<Self, Value> {
        let handle = support::import_forged(export);
        Ok(Self { handle: handle.map_err(|error| parse(&error))?, now })
    }

    pub fn call(&mut self, operation: &str, input: impl ToString) -> Result<Value, Value> {
        result(parse(&self.handle.call(operation, &input.to_string(), self.now)))
    }

    #[track_caller]
    pub fn ok(&mut self, operation: &str, input: Value) -> Value {
        self.call(operation, input).unwrap()
    }

    /// Every item of a paged list.
    pub fn all(&mut self, operation: &str, mut input: Value) -> Vec<Value> {
        let mut items = Vec::new();
        loop {
            let mut page = self.ok(operation, input.clone());
            items.append(page["items"].as_array_mut().unwrap());
            if page["next"].is_null() {
                return items;
            }
            input["after"] = page["next"].take();
        }
    }

    pub fn export(&mut self) -> String {
        support::export(&mut self.handle, self.now).unwrap()
    }

    pub fn findings(&mut self) -> Vec<Value> {
        let mut report = self.ok("audit", json!({}));
        let findings = std::mem::take(report["findings"].as_array_mut().unwrap());
        assert_eq!(report["ok"], findings.is_empty());
        findings
    }

    #[track_caller]
    pub fn assert_audits(&mut self) {
        assert_eq!(self.findings(), [] as [Value; 0]);
    }
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

pub fn result(mut wire: Value) -> Result<Value, Value> {
    wire.get_mut("ok").map(Value::take).ok_or_else(|| wire["error"].take())
}
