//! One book's rows in the three tables, and reading them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::Excluded;

use holdbook::driver::{Cell, Param, Rows};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::sql::Part;

#[derive(Clone, Default)]
pub struct Tables {
    pub name: String,
    pub origin: String,
    pub format: i64,
    pub kinds: String,
    pub seq: i64,
    pub time: i64,
    pub log: Vec<Commit>,
    pub records: BTreeMap<String, Record>,
    pub live: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Hash)]
pub struct Commit {
    pub seq: i64,
    pub at: i64,
    pub records: String,
    pub events: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub kind: String,
    pub seq: i64,
    pub live: bool,
    pub stamp: String,
    pub body: String,
}

/// One item of a commit's `records`: a list of these, in order.
#[derive(Deserialize)]
pub struct Change<'a> {
    pub id: String,
    pub kind: &'a str,
    #[serde(borrow)]
    pub body: &'a RawValue,
    pub previous: i64,
    #[serde(default, borrow)]
    pub stamp: Option<&'a str>,
    #[serde(default)]
    pub live: bool,
}

impl Commit {
    pub fn changes(&self) -> Vec<Change<'_>> {
        serde_json::from_str(&self.records).unwrap()
    }
}

pub fn integer(param: &Param) -> i64 {
    let Param::Integer(integer) = param else { panic!("{param:?} is no integer") };
    *integer
}

pub fn text(param: &Param) -> &str {
    let Param::Text(text) = param else { panic!("{param:?} is no text") };
    text
}

fn row(integers: [i64; 3], texts: [&str; 4]) -> Vec<Cell> {
    let texts = texts.into_iter().map(|text| Cell::Text(text.into()));
    integers.into_iter().map(Cell::Integer).chain(texts).collect()
}

impl Tables {
    pub fn put(&mut self, id: String, record: Record) {
        if record.live {
            self.live.insert(id.clone());
        } else {
            self.live.remove(&id);
        }
        self.records.insert(id, record);
    }

    /// Where the first commit at or past `seq` is in the log.
    pub fn place(&self, seq: i64) -> usize {
        self.log.partition_point(|commit| commit.seq < seq)
    }

    pub fn select(&self, part: Part, tag: i64, params: &[Param], now: i64, rows: &mut Rows) {
        let record = |(id, it): (&String, &Record)| {
            row([tag, it.seq, it.live.into()], [id, &it.kind, &it.stamp, &it.body])
        };
        let by_id = |id: &str| self.records.get_key_value(id).map(record);
        let log = |from: i64, events_only: bool| {
            let later = self.log[self.place(from)..].iter();
            later.filter(move |commit| !events_only || commit.events != "[]")
        };
        let commit = |it: &Commit, events_only: bool| {
            let records = if events_only { "[]" } else { &it.records };
            row([tag, it.seq, it.at], [records, &it.events, "", ""])
        };
        match part {
            Part::Head => {
                let [format, now] = [self.format, now].map(|number| number.to_string());
                let texts = [&*self.origin, &self.kinds, &format, &now];
                rows.push(row([tag, self.seq, self.time], texts));
            }
            Part::Anchor => {
                let seq = integer(&params[1]);
                let found = log(seq, false).next().filter(|it| it.seq == seq);
                rows.extend(found.map(|it| row([tag, it.seq, it.at], [""; 4])));
            }
            Part::Live => rows.extend(self.live.iter().filter_map(|id| by_id(id))),
            Part::IdsInJson => {
                let ids: Vec<String> = serde_json::from_str(text(&params[0])).unwrap();
                rows.extend(ids.iter().filter_map(|id| by_id(id)));
            }
            Part::Ids => {
                let ids: BTreeSet<_> = params[1..].iter().map(text).collect();
                rows.extend(ids.into_iter().filter_map(by_id));
            }
            Part::Span { limit } => {
                let bounds = (Excluded(text(&params[1])), Excluded(text(&params[2])));
                rows.extend(self.records.range::<str, _>(bounds).take(limit).map(record));
            }
            Part::LogBetween { events_only } => {
                let (later, end) = (log(integer(&params[1]) + 1, events_only), integer(&params[2]));
                rows.extend(later.take_while(|it| it.seq < end).map(|it| commit(it, events_only)));
            }
            Part::LogFrom { events_only } => {
                let first = log(integer(&params[1]), events_only).next();
                rows.extend(first.map(|it| commit(it, events_only)));
            }
        }
    }
}
