//! Input past a limit is refused at once, with little memory. Each field of each operation and rule
//! in the manifest is tried, in a call that would otherwise succeed.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use cpu_time::ThreadTime;
use serde_json::{Value, json};
use support::{Exchange, Moment, moments};

/// Processor time, which other programs do not add to. The slowest refusal takes an eighth of it.
const MAX_TIME: Duration = Duration::from_secs(10);
/// Bytes at the peak: so many for each byte of the input, and so many more.
const MAX_MEMORY: (u64, u64) = (4, 1 << 20);

/// Fields that only the size of the whole call limits: what a node or a provider says, and lists
/// that are as long as a bank's open work or a venue.
const UNLIMITED: &[&str] = &[
    "chain.classify_send_error.message",
    "chain.sanitize_error.message",
    "ledger.reconcile.positions[0].balances",
    "ledger.reconcile.positions[0].open",
    "report_consumer_error.message",
    "ticketing.record_payment.order",
    "ticketing.render_plan.sold",
];
/// The same goes for these lists, wherever a plan is given.
const OF_A_PLAN: [&str; 6] = [".seats", ".marks", ".warnings", ".taken", ".held", ".blocked"];
/// Fields whose refusal names another: the wallet as `address`, and the hash by its alternative.
const BLAMED_AS: [(&str, &str); 2] = [(".intent.wallet", "address"), (".initCodeHash", "initCode")];

/// The first call of each operation and rule that the scenarios see succeed. Three have none, and
/// get a call on the book of another. No scenario reads a workbook, since wasm cannot.
static EXAMPLES: LazyLock<BTreeMap<String, Moment>> = LazyLock::new(|| {
    let mut seen = BTreeSet::new();
    let first = moments(|step| seen.insert(step.call.clone())).unwrap();
    let mut examples = BTreeMap::from_iter(first.into_iter().map(|it| (it.step.call.clone(), it)));
    let job = examples["chain.cancel_job"].step.input["id"].clone();
    let sweep = json!({"key": "new", "network": "net", "account": "kim", "token": "USD"});
    for (call, input) in [
        ("chain.collect_deposits", sweep),
        ("chain.resolve_job", json!({"key": "new", "id": job, "paid": true, "reason": "seen"})),
        ("export_page", json!({})),
    ] {
        let Moment { name, step, before } = &examples["chain.cancel_job"];
        let (book, result) = (step.book.clone(), Value::Null);
        let step = Exchange { book, at: step.at, call: call.into(), input, result };
        examples.insert(call.into(), Moment { name: name.clone(), step, before: before.clone() });
    }
    let workbook = BASE64_STANDARD.encode(include_bytes!("ticketing/hall.xlsx"));
    let (call, input) = ("ticketing.parse_workbook", json!({"content": workbook}));
    let step = Exchange { book: None, at: 0, call: call.into(), input, result: Value::Null };
    examples.insert(call.into(), Moment { name: call.into(), step, before: None });
    examples
});

/// What went wrong with a call that should be refused, if anything did.
fn fault(moment: &Moment, inputs: Vec<(String, String)>) -> Vec<String> {
    let (mut book, mut faults) = (moment.book().unwrap(), Vec::new());
    for (what, input) in inputs {
        let (start, mut result) = (ThreadTime::now(), Value::Null);
        let peak = allocation_counter::measure(|| result = moment.call(&mut book, &input).unwrap());
        let (time, peak, error) = (start.elapsed(), peak.bytes_max, &result["error"]);
        let brief = error["message"].as_str().is_some_and(|message| {
            message.len() < 500
                && !message.contains("is required")
                && !message.contains("invalid type")
        });
        let most = MAX_MEMORY.0 * input.len() as u64 + MAX_MEMORY.1;
        // The field or what holds it is blamed. A name that is only looked up may be unknown instead.
        let named = error["field"].as_str().is_some_and(|blamed| {
            what[1..].starts_with(blamed) || BLAMED_AS.contains(&(what.as_str(), blamed))
        });
        let refused =
            named || error["code"] == "invalid_plan" || error["code"] == "token_not_found";
        if !refused || !brief || time > MAX_TIME || peak > most {
            let (call, result) = (&moment.step.call, result.to_string());
            faults.push(format!("{call} {what}: {peak} bytes, {time:?}, {result:.200}"));
            book = moment.book().unwrap();
        }
    }
    faults
}

/// Copies of `value` in which one field, however deep, is past the limit of its type.
fn enlarged(schema: &Value, value: &Value, manifest: &Value) -> Vec<(String, Value)> {
    if let Some(reference) = schema["$ref"].as_str() {
        return enlarged(manifest.pointer(&reference[1..]).unwrap(), value, manifest);
    }
    let whole = |value| vec![(String::new(), value)];
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        (Some("string"), _) => whole("9".repeat(140_000).into()),
        (Some("integer"), _) => whole((1_u64 << 53).into()),
        (Some("object"), None) => whole((0..1001).map(|name| (name.to_string(), "")).collect()),
        (Some("array"), _) => {
            let items = value.get(0).map(|item| enlarged(&schema["items"], item, manifest));
            let items = items.into_iter().flatten().map(|(path, item)| {
                let mut list = value.clone();
                list[0] = item;
                (format!("[0]{path}"), list)
            });
            items
                .chain(whole(vec![value.get(0).cloned().unwrap_or(0.into()); 1001].into()))
                .collect()
        }
        (_, Some(fields)) => {
            let each = fields.iter().flat_map(|(name, field)| {
                enlarged(field, &value[name], manifest).into_iter().map(move |(path, large)| {
                    let required = schema["required"].as_array().into_iter().flatten();
                    let least = required.map(|name| (name.as_str().unwrap(), "1"));
                    let mut object =
                        if value.is_object() { value.clone() } else { least.collect() };
                    object[name] = large;
                    (format!(".{name}{path}"), object)
                })
            });
            each.collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_field_has_a_limit() {
    let manifest = holdbook::manifest();
    let (mut faults, mut tried) = (Vec::new(), 0);
    for function in ["operations", "rules"].iter().flat_map(|it| manifest[it].as_array().unwrap()) {
        let name = function["name"].as_str().unwrap();
        let moment = EXAMPLES.get(name).unwrap_or_else(|| panic!("no scenario calls {name}"));
        let mut inputs = enlarged(&function["input"], &moment.step.input, &manifest);
        inputs.retain(|(path, _)| !UNLIMITED.contains(&&*format!("{name}{path}")));
        if moment.step.input["plan"].is_object() {
            inputs.retain(|(path, _)| !OF_A_PLAN.iter().any(|list| path.ends_with(list)));
        }
        tried += inputs.len();
        faults
            .extend(fault(moment, inputs.into_iter().map(|it| (it.0, it.1.to_string())).collect()));
    }
    assert!(tried > 500, "only {tried} fields were tried");
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_field_without_a_limit_is_held_to_the_size_of_its_call() {
    for field in UNLIMITED {
        let (name, path) = field.split_at(
            EXAMPLES.keys().find(|name| field.starts_with(&format!("{name}."))).unwrap().len(),
        );
        let (moment, place) = (&EXAMPLES[name], path.replace(['.', '['], "/").replace(']', ""));
        let mut input = moment.step.input.clone();
        let value = input.pointer_mut(&place).unwrap();
        let (open, close) = if value.is_string() { ('"', '"') } else { ('[', ']') };
        *value = "LARGE".into();
        let large = format!("{open}{}{close}", " ".repeat(64 << 20));
        let input = input.to_string().replace(r#""LARGE""#, &large);
        assert_eq!(fault(moment, vec![(".input".into(), input)]), [""; 0]);
    }
}

#[test]
fn what_is_large_or_asks_for_much_is_refused_before_the_work() {
    let grid = |blocks: usize, rows: i64| {
        let block = |name| json!({"block": format!("b{name}"), "rows": rows, "seatsPerRow": rows});
        json!({"blocks": Vec::from_iter((0..blocks).map(block))}).to_string()
    };
    let zeros = |count: usize| format!("[{}0]", "0,".repeat(count));
    let transfer =
        |more: &str| format!(r#"{{"key": "new", "source": "a", "destination": "b", {more}}}"#);
    let cases = [
        ("ledger.transfer", ".input", " ".repeat(8 << 20) + "{}"),
        ("ledger.transfer", ".amount", transfer(r#""amount": "1e2147483647""#)),
        ("ledger.transfer", ".amount", transfer(r#""amount": "1e-2147483647""#)),
        ("ledger.post", ".legs", format!(r#"{{"key": "new", "legs": {}}}"#, zeros(500_000))),
        ("batch", ".commands", format!(r#"{{"commands": {}}}"#, zeros(500_000))),
        ("ticketing.parse_plan", ".input", " ".repeat(64 << 20) + "{}"),
        ("ticketing.grid_plan", ".blocks[0].rows", grid(1, 1 << 40)),
        ("ticketing.grid_plan", ".blocks", grid(1, 448)),
        ("ticketing.grid_plan", ".blocks", grid(1000, 400)),
        ("chain.token_transfers", ".receipt", format!(r#"{{"receipt": {}}}"#, zeros(3 << 20))),
    ];

    let faults = cases
        .into_iter()
        .flat_map(|(name, field, input)| fault(&EXAMPLES[name], vec![(field.into(), input)]));
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}
