//! Reads a scenario file and runs it through the JSON boundary. `scenarios/README.md` has the
//! format.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use holdbook::Time;
use holdbook::boundary::{MemoryHandle, rule};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use crate::expectation::{check_subset, resolve};
use crate::transcript::{Exchange, Transcript, export, import_forged, parse};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenarios");
/// 2026-01-01T00:00:00Z.
const START_MS: i64 = 1_767_225_600_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    #[serde(rename = "about")]
    _about: String,
    books: Option<Vec<String>>,
    steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Step {
    about: Option<String>,
    book: Option<String>,
    at: Option<Time>,
    #[serde(default)]
    wait_ms: i64,
    include: Option<String>,
    rewrite: Option<[String; 2]>,
    call: Option<String>,
    rule: Option<String>,
    #[serde(default)]
    input: Map<String, Value>,
    #[serde(default, deserialize_with = "even_null")]
    expect: Option<Value>,
    error: Option<Value>,
    #[serde(rename = "as")]
    name: Option<String>,
}

fn even_null<'a, D: Deserializer<'a>>(json: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(json).map(Some)
}

impl Step {
    fn is_heading(&self) -> bool {
        self.about.is_some() && self.expect.is_none() && self.error.is_none()
    }
}

impl Scenario {
    fn read(name: &str) -> Result<Self, String> {
        let text = fs::read_to_string(Path::new(FOLDER).join(format!("{name}.json")));
        let text = text.map_err(|error| format!("{name}.json: {error}"))?;
        serde_json::from_str(&text).map_err(|error| format!("{name}.json: {error}"))
    }
}

/// The name of each scenario.
pub fn names() -> Result<Vec<String>, String> {
    let files = fs::read_dir(FOLDER).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let files = files.map_err(|error| format!("{FOLDER}: {error}"))?;
    let mut names: Vec<String> = files
        .iter()
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
        .collect();
    names.sort();
    Ok(names)
}

/// Runs a scenario, then checks that each book passes its audit and survives an export.
pub fn run(name: &str) -> Result<Transcript, String> {
    let scenario = Scenario::read(name)?;
    let names = scenario.books.unwrap_or_else(|| vec!["main".into()]);
    let books = names.iter().map(|name| Ok((name.clone(), MemoryHandle::new(&options(name))?)));
    let mut run = Run {
        books: books.collect::<Result<_, String>>()?,
        now: START_MS,
        named: BTreeMap::new(),
        exchanges: Vec::new(),
    };
    run.steps(name, &scenario.steps, names.first().ok_or("there must be a book")?)?;

    let mut exports = BTreeMap::new();
    for book in &names {
        let text = run.finish(book).map_err(|problem| format!("{name}.json, {book}: {problem}"))?;
        exports.insert(book.clone(), text);
    }
    Ok(Transcript { books: names, steps: run.exchanges, exports })
}

fn options(name: &str) -> String {
    json!({ "name": name, "fieldCase": "camel" }).to_string()
}

struct Run {
    books: BTreeMap<String, MemoryHandle>,
    now: i64,
    named: BTreeMap<String, Value>,
    exchanges: Vec<Exchange>,
}

impl Run {
    fn steps(&mut self, file: &str, steps: &[Step], usual_book: &str) -> Result<(), String> {
        steps.iter().zip(1..).try_for_each(|(step, number)| {
            self.step(step, step.book.as_deref().unwrap_or(usual_book))
                .map_err(|problem| format!("{file}.json, step {number}: {problem}"))
        })
    }

    fn step(&mut self, step: &Step, book: &str) -> Result<(), String> {
        self.now = step.at.map_or(self.now, Time::millis) + step.wait_ms;
        if let Some([old, new]) = &step.rewrite {
            return self.rewrite(book, old, new);
        }
        let input = resolve(&Value::Object(step.input.clone()), &self.named)?;
        let (book, call, result) = match (&step.include, &step.call, &step.rule) {
            (Some(file), None, None) => {
                return self.steps(file, &Scenario::read(file)?.steps, book);
            }
            (None, Some(call), None) => {
                let handle = self.books.get_mut(book).ok_or(format!("there is no book {book}"))?;
                (Some(book.to_owned()), call, handle.call(call, &input.to_string(), self.now))
            }
            (None, None, Some(name)) => (None, name, rule(name, &input.to_string(), false)),
            (None, None, None) if step.is_heading() => return Ok(()),
            _ => return Err("it needs exactly one of include, call and rule".into()),
        };
        let result = parse(&result)?;
        self.check(step, &result)
            .map_err(|problem| format!("{problem}\n  {call} {input}\n  gave {result}"))?;
        self.exchanges.push(Exchange { book, at: self.now, call: call.clone(), input, result });
        Ok(())
    }

    /// Replaces a text in a book's export and imports that, to reach a state that no call can.
    fn rewrite(&mut self, book: &str, old: &str, new: &str) -> Result<(), String> {
        let handle = self.books.get_mut(book).ok_or("there is no such book")?;
        let text = export(handle, self.now)?;
        if !text.contains(old) {
            return Err(format!("the export lacks {old}"));
        }
        *handle = import_forged(&text.replace(old, new))?;
        Ok(())
    }

    /// Audits a book as a last step, which also settles what is due, and gives its export.
    fn finish(&mut self, book: &str) -> Result<String, String> {
        let expect = Some(json!({ "findings": [], "ok": true }));
        self.step(&Step { call: Some("audit".into()), expect, ..Step::default() }, book)?;
        let text = export(self.books.get_mut(book).ok_or("there is no such book")?, self.now)?;
        if export(&mut MemoryHandle::import(&options("copy"), &text)?, self.now)? != text {
            return Err("its import exports another text".into());
        }
        Ok(text)
    }

    fn check(&mut self, step: &Step, result: &Value) -> Result<(), String> {
        let (side, expected) = match (&step.expect, &step.error) {
            (Some(_), Some(_)) => return Err("it has both expect and error".into()),
            (expected, None) => ("ok", expected),
            (None, expected) => ("error", expected),
        };
        let actual = result.get(side).ok_or_else(|| format!("the result should be {side}"))?;
        if let Some(expected) = expected {
            check_subset(&resolve(expected, &self.named)?, actual, side)?;
        }
        self.named.extend(step.name.clone().map(|name| (name, actual.clone())));
        Ok(())
    }
}
