//! The scenarios' inputs and exports, mangled at random. No input may reach a panic or pass for
//! damage, and none that is accepted may spoil the book.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use holdbook::Amount;
use holdbook::boundary::rule;
use serde_json::{Value, json};
use support::Transcript;

use crate::wire::{WireBook, parse, result};

#[rustfmt::skip]
const ODD: &[&str] = &[
    "null", "true", "0", "-1", "1", "1.5", "1e400", "-0", "9007199254740991", "-9007199254740991",
    "9223372036854775807", "-9223372036854775808", "[]", "{}", "[[]]", "[null]", r#""""#, r#""a""#,
    r#""\ud800""#, r#""\u0000""#, r#""\u001f""#, r#""💸""#, r#""0""#, r#""-1""#, r#""1-2""#, r#""0.000""#,
    r#""1e-2147483648""#, r#""1e2147483647""#, r#""0e2147483647""#, r#""0.000000000000000000000001""#,
    r#""170141183460469231731687303715884105727""#, r#""-170141183460469231731687303715884105727""#,
    r#""-170141183460469231731687303715884105728""#, r#""P106751991167D""#, r#""-PT1S""#, r#""PT.S""#,
    r#""0000-01-01T00:00:00+23:59""#, r#""9999-12-31T23:59:60-23:59""#, r#""9999-12-31T23:59:59.999Z""#,
    r#""00000000-0000-0000-0000-000000000000""#,
];

/// Where the strings, numbers and words of a JSON text are, but for the names of members.
fn scalars(json: &str) -> Vec<std::ops::Range<usize>> {
    let (bytes, mut found, mut start) = (json.as_bytes(), Vec::new(), 0);
    while start < bytes.len() {
        let mut end = start + 1;
        if bytes[start] == b'"' {
            while bytes[end] != b'"' {
                end += 1 + usize::from(bytes[end] == b'\\');
            }
            end += 1;
        } else if !b"{}[],:\n".contains(&bytes[start]) {
            end += bytes[end..].iter().take_while(|byte| !b"}],".contains(byte)).count();
        }
        if !b"{}[],:\n".contains(&bytes[start]) && bytes.get(end) != Some(&b':') {
            found.push(start..end);
        }
        start = end;
    }
    found
}

fn mangle(rng: &mut Rng, json: &str) -> String {
    let (mut bytes, scalars) = (json.as_bytes().to_vec(), scalars(json));
    let at = rng.usize(..bytes.len());
    match (rng.u8(..10), rng.choice(&scalars).cloned()) {
        (0..=4, Some(scalar)) => drop(bytes.splice(scalar, rng.choice(ODD).unwrap().bytes())),
        (5..=6, Some(scalar)) => {
            bytes.splice(scalar, json[rng.choice(&scalars).unwrap().clone()].bytes());
        }
        (7, _) => bytes.truncate(at),
        (8, _) => drop(bytes.remove(at)),
        _ => bytes[at] = rng.u8(..),
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn transcripts() -> Vec<Transcript> {
    support::names().unwrap().iter().map(|name| support::run(name).unwrap()).collect()
}

#[test]
fn a_mangled_input_is_refused_or_does_no_harm() {
    let transcripts = transcripts();
    for seed in crate::seeds(2) {
        let mut rng = Rng::with_seed(seed);
        for Transcript { books, steps, .. } in &transcripts {
            let mut books: BTreeMap<_, _> =
                books.iter().map(|name| (name, WireBook::named(name))).collect();
            for step in steps.iter().filter(|step| step.call != "audit") {
                let input = step.input.to_string();
                let mut inputs: Vec<_> = (0..6).map(|_| mangle(&mut rng, &input)).collect();
                inputs.insert(rng.usize(..3), input);
                for input in inputs {
                    let answer = match step.book.as_ref().and_then(|name| books.get_mut(name)) {
                        Some(book) => {
                            book.now = step.at;
                            book.call(&step.call, &input)
                        }
                        None => result(parse(&rule(&step.call, &input, false))),
                    };
                    let text = answer.unwrap_or_else(|error| error).to_string();
                    assert!(
                        !text.contains(r#""status":50"#),
                        "seed {seed}: {} {input}: {text}",
                        step.call
                    );
                }
            }
            for book in books.values_mut() {
                WireBook::import(&book.export(), book.now).unwrap().assert_audits();
            }
        }
    }
}

/// Imports `export` unverified, in place of a scenario's book, and makes that book's calls again.
/// Returns whether it could be imported.
fn use_forged(
    export: &str,
    (transcript, name): (&Transcript, &String),
    rng: &mut Rng,
    case: &str,
) -> bool {
    let mut book = match WireBook::forged(export, transcript.steps.last().unwrap().at) {
        Ok(book) => book,
        Err(error) if error["code"] == "book_unsupported" => return false,
        Err(error) => {
            assert_eq!(error["code"], "invalid_export", "{case}: {error}");
            return false;
        }
    };
    for step in transcript.steps.iter().filter(|step| step.book.as_ref() == Some(name)) {
        let mut input = step.input.clone();
        if input.get("key").is_some() && rng.bool() {
            input["key"] = rng.u64(..).to_string().into();
        }
        let answer = book.call(&step.call, input);
        assert!(!answer.is_err_and(|error| error["code"] == "internal"), "{case}: {}", step.call);
    }
    true
}

#[test]
fn a_mangled_export_is_refused_or_gives_a_book_that_does_not_panic() {
    let (transcripts, mut imported) = (transcripts(), 0);
    for seed in crate::seeds(12) {
        let mut rng = Rng::with_seed(seed);
        for transcript in &transcripts {
            let (name, export) = rng.choice(&transcript.exports).unwrap();
            let (mangled, now) = (mangle(&mut rng, export), transcript.steps.last().unwrap().at);
            let is_changed = !mangled.split_whitespace().eq(export.split_whitespace());
            assert!(!is_changed || WireBook::import(&mangled, now).is_err(), "seed {seed}");
            let case = format!("seed {seed}");
            imported += u32::from(use_forged(&mangled, (transcript, name), &mut rng, &case));
        }
    }
    assert!(imported > 10, "only {imported} mangled exports could be read");
}

/// The JSON pointer of each number in `value`.
fn numbers(value: &Value, at: &str) -> Vec<String> {
    let within = |(name, inner)| numbers(inner, &format!("{at}/{name}"));
    match value {
        Value::Number(_) => vec![at.into()],
        Value::Array(items) => {
            (0..).map(|it: u32| it.to_string()).zip(items).flat_map(within).collect()
        }
        Value::Object(members) => {
            members.keys().cloned().zip(members.values()).flat_map(within).collect()
        }
        _ => Vec::new(),
    }
}

/// The last version of each record in an export's lines: its line, its place there, and itself.
fn last_versions(lines: &[&str]) -> Vec<(usize, usize, Value)> {
    let mut last = BTreeMap::new();
    for (line, text) in lines.iter().enumerate().skip(1) {
        for (place, record) in parse(text)["records"].as_array().unwrap().iter().enumerate() {
            last.insert(record["id"].to_string(), (line, place, record.clone()));
        }
    }
    last.into_values().collect()
}

#[test]
fn no_stored_number_however_large_makes_a_call_panic() {
    let (mut rng, mut tried, mut imported) = (Rng::with_seed(0), BTreeSet::new(), 0);
    for transcript in &transcripts() {
        for (name, export) in &transcript.exports {
            let lines = Vec::from_iter(export.lines());
            for (line, place, record) in last_versions(&lines) {
                for pointer in numbers(&record["body"], "") {
                    // Each field of a kind is tried in one record, and in a soak in many.
                    let is_packed = record["body"].is_array();
                    let field = pointer.replace(|it: char| it.is_numeric() && !is_packed, "");
                    let field = format!("{} {field}", record["kind"]);
                    if !crate::seeds(1).take(20).any(|turn| tried.insert((field.clone(), turn))) {
                        continue;
                    }
                    for extreme in [i64::MAX, i64::MIN, (1 << 53) - 1] {
                        let mut commit = parse(lines[line]);
                        let body = &mut commit["records"][place]["body"];
                        *body.pointer_mut(&pointer).unwrap() = extreme.into();
                        let forged = export.replacen(lines[line], &commit.to_string(), 1);
                        let case = format!("{field} at {extreme}");
                        imported +=
                            u32::from(use_forged(&forged, (transcript, name), &mut rng, &case));
                    }
                }
            }
        }
    }
    assert!(imported > 50, "only {imported} forged exports could be read");
}

#[test]
fn an_intent_whose_stored_payload_is_no_object_is_damaged() {
    let mut exports = transcripts().into_iter().flat_map(|it| it.exports.into_values());
    let export = exports.find(|it| it.contains(r#""payload":"{"#)).unwrap();
    let payload = scalars(&export).into_iter().find(|it| {
        export[..it.start].ends_with(r#""payload":"#) && export[it.clone()].starts_with('"')
    });
    for damaged in [r#""1""#, r#""{\"DestinationTag\":""#, r#""{\"DestinationTag\":1e999}""#] {
        let mut forged = export.clone();
        forged.replace_range(payload.clone().unwrap(), damaged);
        let error = WireBook::forged(&forged, 0).err().unwrap().to_string();
        assert!(error.contains("its payload is not a JSON object"), "{error}");
    }
}

#[test]
fn an_export_that_lacks_a_line_or_repeats_one_is_refused() {
    let export = WireBook::bank().export();
    let lines: Vec<_> = export.lines().collect();
    for index in 0..lines.len() {
        let (before, after) = (&lines[..index], &lines[index + 1..]);
        for wrong in [[before, after].concat(), [&lines[..=index], &lines[index..]].concat()] {
            let error = WireBook::import(&wrong.join("\n"), 0).err().unwrap();
            assert_eq!(error["code"], "invalid_export");
        }
    }
    let newer = export.replacen(r#""holdbook":2"#, r#""holdbook":3"#, 1);
    let foreign = export.replacen(r#""kind":"currency""#, r#""kind":"comet""#, 1);
    for unsupported in [newer, foreign] {
        assert_eq!(WireBook::forged(&unsupported, 0).err().unwrap()["code"], "book_unsupported");
    }
    let from_windows = format!("\u{feff}{}", export.replace('\n', "\r\n"));
    assert_eq!(WireBook::import(&from_windows, 0).unwrap().export(), export);
}

#[test]
fn a_stray_cursor_is_no_sign_of_damage() {
    let mut book = WireBook::bank();
    let open =
        |id| json!({"operation": "ledger.open_account", "input": {"id": id, "currency": "KRW"}});
    book.ok("batch", json!({"commands": [open("c"), open("d")]}));
    let numbers = (-1..9).map(|number| number.to_string());
    let spans = (0..81).map(|number| format!("\"{}.0.{}.0.0\"", number / 9, number % 9));
    for after in ODD.iter().map(|odd| odd.to_string()).chain(numbers).chain(spans) {
        let lists =
            ["export_page", "events", "ledger.accounts", "ledger.currencies", "ledger.open_holds"];
        let lists = lists.map(|list| (list, format!(r#"{{"after": {after}}}"#)));
        let of_one = ["history", "ledger.statement"]
            .map(|list| (list, format!(r#"{{"id": "c", "after": {after}}}"#)));
        for (list, input) in lists.into_iter().chain(of_one) {
            let field = book
                .call(list, &input)
                .map_or_else(|mut error| error["field"].take(), |_| "after".into());
            assert_eq!(field, "after", "{list} {input}");
        }
    }
}

#[test]
fn every_spelling_of_an_amount_has_its_value() {
    let mut rng = Rng::with_seed(0);
    for _ in 0..5000 {
        let (digits, scale) = (rng.i128(..) >> rng.u8(1..127), rng.usize(..=24));
        let padded = format!("{:0>25}", digits.abs());
        let (whole, fraction) = padded.split_at(padded.len() - scale);
        let sign = if digits < 0 { "-" } else { "" };
        let plain = format!("{sign}0{}.{fraction}", whole.trim_start_matches('0'));
        let amount: Amount = plain.parse().unwrap();
        for spelling in [format!("{digits}E-{scale}"), format!("{plain}000"), amount.to_string()] {
            assert_eq!(spelling.parse(), Ok(amount), "{spelling}");
        }
        let significant = |text: &str| text.replace(['.', '-'], "").trim_matches('0').to_owned();
        assert_eq!(significant(&amount.to_string()), significant(&plain));
    }
}
