//! An export of format 1 has no checksums, so its links and its audit have to find any damage.

use std::collections::BTreeSet;

use holdbook::{Book, Operations};
use serde_json::{Value, json};

use crate::{bank, export, now, refusal};

const FROZEN: &str = include_str!("../../compat/format-1/book.jsonl");

fn parse(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The export as format 1 would have written it.
fn as_format_1(text: &str) -> String {
    let mut lines = parse(text);
    let positions =
        Vec::from_iter(lines.iter().map(|line| [&line["id"], &line["seq"]].map(Value::clone)));
    lines[0]["holdbook"] = json!(1);
    for line in &mut lines {
        let members = line.as_object_mut().unwrap();
        members.retain(|name, _| !["base", "id", "last", "checksum"].contains(&&**name));
        let records = line.get_mut("records").and_then(Value::as_array_mut).into_iter().flatten();
        for previous in records.filter_map(|record| record.get_mut("previous")) {
            *previous = positions.iter().find(|[id, _]| id == previous).unwrap()[1].clone();
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn with_another_digit(id: &str) -> String {
    format!("{}{}", &id[..id.len() - 1], if id.ends_with('0') { '1' } else { '0' })
}

#[test]
fn the_frozen_book_imports_as_a_migration_would_leave_it() {
    let then = parse(FROZEN);
    let text = export(&mut Book::import(FROZEN.lines()).unwrap());
    let again = parse(&text);

    assert_eq!((&again[0]["holdbook"], &again[0]["base"]), (&json!(2), &then[0]["seq"]));
    assert_eq!(again.len(), then.len());
    for (then, again) in then.iter().zip(&again).skip(1) {
        assert_eq!(again["id"], then["seq"]);
        for member in ["after", "seq", "at", "events"] {
            assert_eq!(again[member], then[member]);
        }
        let versions = |line: &Value| {
            let records = line["records"].as_array().unwrap().iter();
            Vec::from_iter(
                records.map(|it| json!([it["id"], it["kind"], it["previous"], it["stamp"]])),
            )
        };
        assert_eq!(versions(again), versions(then));
    }
    Book::import(text.lines()).unwrap();
}

#[test]
fn a_changed_digit_in_the_id_of_a_transfer_does_not_free_its_key() {
    let mut book = bank();
    let (id, text) = (book.at(now()).id_for("pay").unwrap(), export(&mut book));
    let old = as_format_1(&text);
    Book::import(old.lines()).unwrap();

    for (text, expected) in [(text, "checksum"), (old, "fails its audit: ")] {
        let (line, problem) = refusal(text.replace(&id, &with_another_digit(&id)).lines());
        assert!(line == 5 && problem.contains(expected), "line {line}: {problem}");
    }
}

#[test]
fn a_changed_digit_in_the_id_of_any_keyed_record_is_refused() {
    let (lines, mut tried) = (parse(FROZEN), BTreeSet::new());
    for record in lines.iter().skip(1).flat_map(|line| line["records"].as_array().unwrap()) {
        let (id, kind) = (record["id"].as_str().unwrap(), record["kind"].as_str().unwrap());
        let operation = record["stamp"].as_str().and_then(|stamp| stamp.split(' ').next());
        let sort = (kind, operation.filter(|_| kind == "transaction"));
        if id.starts_with("k/") && operation.is_some() && tried.insert(sort) {
            let [old, new] = [id, &with_another_digit(id)].map(|id| format!(r#"{{"id":"{id}""#));
            let imported = Book::import(FROZEN.replacen(&old, &new, 1).lines());
            assert!(imported.is_err(), "{sort:?} {id}");
        }
    }
    assert!(tried.contains(&("receipt", None)) && tried.contains(&("atomic", None)));
}

#[test]
fn a_book_that_fails_its_audit_is_imported_only_on_request() {
    let text = as_format_1(&export(&mut bank())).replace(r#"["KRW","5","#, r#"["KRW","6","#);
    let (_, problem) = refusal(text.lines());
    assert!(
        problem.contains(r#"account "a": its balance is 6, but its entries give 5"#),
        "{problem}"
    );
    assert!(!Book::import_unverified(text.lines()).unwrap().at(now()).audit(()).unwrap().ok);
}

#[test]
fn wrong_links_and_positions_are_refused_with_their_line() {
    let text = as_format_1(&export(&mut bank()));
    for (old, new, line, expected) in [
        (r#""previous":3"#, r#""previous":2"#, 5, "the record's version before"),
        (r#","previous":3"#, "", 5, "the record's version before"),
        (r#"[[3,"account"#, r#"[[4,"account"#, 4, "the positions of its events"),
        (r#""origin":"main","seq":4"#, r#""origin":"main","seq":3"#, 5, "after the export's last"),
        (r#""origin":"main","seq":4"#, r#""origin":"main","seq":5"#, 5, "ends at position 4"),
    ] {
        let refused = refusal(text.replace(old, new).lines());
        assert!(refused.0 == line && refused.1.contains(expected), "{new}: {refused:?}");
    }
}
