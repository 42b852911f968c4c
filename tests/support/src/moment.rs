//! Each call of the scenarios, with the book as it stood just before. Tests vary one call from there.

use std::collections::BTreeMap;

use holdbook::boundary::{MemoryHandle, rule};
use serde_json::{Value, json};

use crate::transcript::parse;
use crate::{Exchange, export, import_forged, names, run};

/// One call of a scenario.
pub struct Moment {
    /// The scenario's name and the call's number in it.
    pub name: String,
    /// What was called, and what it gave.
    pub step: Exchange,
    /// The export of its book. A rule has none.
    pub before: Option<String>,
}

/// The calls that succeeded, of those that are `wanted`.
pub fn moments(mut wanted: impl FnMut(&Exchange) -> bool) -> Result<Vec<Moment>, String> {
    let mut moments = Vec::new();
    for scenario in names()? {
        let (transcript, mut books) = (run(&scenario)?, BTreeMap::new());
        for name in transcript.books {
            let options = json!({"name": name, "fieldCase": "camel"});
            books.insert(name, MemoryHandle::new(&options.to_string())?);
        }
        let mut earlier = 0;
        for (number, step) in transcript.steps.into_iter().enumerate() {
            let mut book = step.book.as_ref().and_then(|name| books.get_mut(name));
            let kept = step.result.get("ok").is_some() && wanted(&step);
            let before = book.as_mut().filter(|_| kept).map(|book| export(book, earlier));
            book.map(|book| book.call(&step.call, &step.input.to_string(), step.at));
            earlier = step.at;
            if kept {
                let name = format!("{scenario} {number}");
                moments.push(Moment { name, step, before: before.transpose()? });
            }
        }
    }
    Ok(moments)
}

impl Moment {
    /// A new copy of the book as it stood. It is not audited again, which would be slow.
    pub fn book(&self) -> Result<Option<MemoryHandle>, String> {
        self.before.as_deref().map(import_forged).transpose()
    }

    /// Makes the call on that copy, with another input.
    pub fn call(&self, book: &mut Option<MemoryHandle>, input: &str) -> Result<Value, String> {
        parse(&match book {
            Some(book) => book.call(&self.step.call, input, self.step.at),
            None => rule(&self.step.call, input, false),
        })
    }
}
