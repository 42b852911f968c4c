//! The audit names each kind of damage to an intent.

use holdbook::{Book, Operations, Time};
use serde_json::{Value, json};

/// The findings after one field is changed in every version of a scenario's intents.
fn findings_after(export: &str, pointer: &str, value: &Value) -> Vec<String> {
    let lines = export.lines().map(|text| {
        let mut line: Value = serde_json::from_str(text).unwrap();
        let records = line.get_mut("records").and_then(Value::as_array_mut).into_iter().flatten();
        for record in records.filter(|record| record["kind"] == "intent") {
            if let Some(field) = record["body"].pointer_mut(pointer) {
                *field = value.clone();
            }
        }
        line.to_string()
    });
    let report = Book::import_unverified(lines).unwrap().at(Time::default()).audit(()).unwrap();
    let about_intents = report.findings.into_iter().filter(|finding| finding.kind == "intent");
    about_intents.map(|finding| finding.problem).collect()
}

#[test]
fn damage_is_found() {
    for (scenario, pointer, value, expected) in [
        ("replacement", "/progress/earlier/0/status", json!("confirmed"), "may have paid"),
        ("replacement", "/progress/attempt/status", json!("withdrawn"), "fit its candidates"),
        ("replacement", "/progress/stage", json!("send"), "its next step"),
        ("signing", "/progress/due", json!(null), "never due"),
        ("signing", "/progress/attempt/nonce", json!(9), "never handed out"),
        ("timeout", "/key", json!("another"), "not that of its key"),
        ("timeout", "/funds/payable", json!("9"), "its hold"),
    ] {
        let export = &support::run(&format!("chain_{scenario}")).unwrap().exports["main"];
        let findings = findings_after(export, pointer, &value);
        assert!(findings.iter().any(|found| found.contains(expected)), "{pointer}: {findings:?}");
    }
}
