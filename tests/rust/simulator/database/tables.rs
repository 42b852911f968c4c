//! One book's committed rows, with an undo log that can show them as they were at any earlier time.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use holdbook::driver::engine::{LogRow, StoredRecord, Write};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::RequestId;

/// How many transactions had committed at some moment.
pub type Tick = usize;

#[derive(Default)]
pub struct Tables {
    pub name: String,
    /// `None` if the book has been dropped.
    pub format: Option<i64>,
    pub records: BTreeMap<String, Record>,
    pub listings: BTreeMap<String, String>,
    /// An index of the records.
    pub timeline: BTreeMap<String, String>,
    pub log: HashMap<i64, Commit>,
    /// The ids of the commits, in the order in which they became visible.
    pub commits: Vec<i64>,
    /// The same by their `seq`, so that those without a position come first.
    pub by_seq: BTreeMap<i64, i64>,
    /// For each transaction, the edits that take it back.
    undo: Vec<Vec<Edit>>,
}

pub struct Record {
    pub version: i64,
    pub stored: StoredRecord,
}

#[derive(Clone)]
pub struct Commit {
    pub row: LogRow,
    /// How many commits were visible when it drew its ticket. Any of them may be its cause.
    pub after: usize,
}

/// A commit that has all its locks, and is yet to become visible.
#[derive(Clone)]
pub struct Pending {
    pub write: Rc<Write>,
    /// With how many commits were visible when it was drawn. SQLite has none.
    pub ticket: Option<(i64, usize)>,
    pub request: RequestId,
}

/// A row's key, and its new value if it has one.
pub enum Edit {
    Record(String, Option<Record>),
    Listing(String, Option<String>),
    Log(i64, Option<Commit>),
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
}

impl Commit {
    pub fn changes(&self) -> Vec<Change<'_>> {
        serde_json::from_str(&self.row.records).unwrap()
    }
}

fn replace<V>(table: &mut BTreeMap<String, V>, key: &str, value: Option<V>) -> Option<V> {
    match value {
        Some(value) => table.insert(key.into(), value),
        None => table.remove(key),
    }
}

impl Tables {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), format: Some(2), ..Self::default() }
    }

    pub fn tick(&self) -> Tick {
        self.undo.len()
    }

    /// The last position that has been given, or 0.
    pub fn position(&self) -> i64 {
        self.by_seq.last_key_value().map_or(0, |(seq, _)| *seq.max(&0))
    }

    /// Stores a commit, whatever its checks say.
    pub fn store(&mut self, write: &Write, seq: i64, after: usize) {
        let (id, row) = (write.log.id, LogRow { seq, ..write.log.clone() });
        let mut edits = vec![Edit::Log(id, Some(Commit { row, after }))];
        for stored in write.inserts.iter().chain(&write.updates) {
            let record = Record { version: id, stored: stored.clone() };
            edits.push(Edit::Record(stored.id.clone(), Some(record)));
        }
        edits.extend(write.unlisted.iter().map(|place| Edit::Listing(place.clone(), None)));
        let listed = write.listed.iter().cloned();
        edits.extend(listed.map(|(place, id)| Edit::Listing(place, Some(id))));
        let redacted = write.redacted.iter();
        edits.extend(
            redacted.filter_map(|(id, records)| {
                self.edited(*id, |row| row.records.clone_from(records))
            }),
        );
        self.commit(edits);
    }

    pub fn show(&mut self, Pending { write, ticket, .. }: &Pending) {
        let (seq, after) = ticket.unwrap_or((self.position() + write.log.size, self.commits.len()));
        self.store(write, seq, after);
    }

    pub fn number(&mut self, positions: &[(i64, i64)]) {
        let edits = positions.iter().filter_map(|(id, seq)| self.edited(*id, |row| row.seq = *seq));
        self.commit(edits.collect());
    }

    pub fn unlist(&mut self, places: Vec<String>) {
        self.commit(places.into_iter().map(|place| Edit::Listing(place, None)).collect());
    }

    fn edited(&self, id: i64, change: impl FnOnce(&mut LogRow)) -> Option<Edit> {
        let mut commit = self.log.get(&id)?.clone();
        change(&mut commit.row);
        Some(Edit::Log(id, Some(commit)))
    }

    pub fn commit(&mut self, edits: Vec<Edit>) {
        let undo = self.apply(edits);
        self.undo.push(undo);
    }

    /// Gives the edits that take these back.
    fn apply(&mut self, edits: Vec<Edit>) -> Vec<Edit> {
        let mut undo = Vec::from_iter(edits.into_iter().map(|edit| match edit {
            Edit::Record(id, record) => {
                let key = |record: &Option<Record>| record.as_ref()?.stored.timeline_key();
                let new_key = key(&record);
                let old = replace(&mut self.records, &id, record);
                key(&old).map(|key| self.timeline.remove(&key));
                self.timeline.extend(new_key.map(|key| (key, id.clone())));
                Edit::Record(id, old)
            }
            Edit::Listing(place, id) => {
                let old = replace(&mut self.listings, &place, id);
                Edit::Listing(place, old)
            }
            Edit::Log(id, commit) => Edit::Log(id, self.replace_commit(id, commit)),
        }));
        undo.reverse();
        undo
    }

    fn replace_commit(&mut self, id: i64, new: Option<Commit>) -> Option<Commit> {
        let old = self.log.remove(&id);
        match &old {
            Some(old) => drop(self.by_seq.remove(&old.row.seq)),
            None => self.commits.push(id),
        }
        match new {
            Some(new) => {
                assert_eq!(self.by_seq.insert(new.row.seq, id), None, "a position is given twice");
                self.log.insert(id, new);
            }
            None => assert_eq!(self.commits.pop(), Some(id)),
        }
        old
    }

    /// Takes back every transaction since `tick`, and gives them, the latest first.
    pub fn rewind(&mut self, tick: Tick) -> Vec<Vec<Edit>> {
        let undone = self.undo.split_off(tick);
        undone.into_iter().rev().map(|edits| self.apply(edits)).collect()
    }

    /// Shows `visit` the tables as they were at `tick`. What it writes is discarded.
    pub fn at<T>(&mut self, tick: Tick, visit: impl FnOnce(&mut Self) -> T) -> T {
        let later = self.rewind(tick);
        let output = visit(self);
        self.rewind(tick);
        later.into_iter().rev().for_each(|edits| self.commit(edits));
        output
    }

    /// The same for a transaction that also sees commits of its `own`.
    pub fn seen<T>(
        &mut self,
        tick: Tick,
        own: &[Pending],
        visit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.at(tick, |tables| {
            own.iter().for_each(|commit| tables.show(commit));
            visit(tables)
        })
    }

    /// The places that have been given to a record since `tick`.
    pub fn listed_since(&self, tick: Tick) -> impl Iterator<Item = &String> {
        self.undo.iter().skip(tick).flatten().filter_map(|edit| match edit {
            Edit::Listing(place, None) => Some(place),
            _ => None,
        })
    }
}
