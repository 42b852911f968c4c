//! The engine on tables in memory, with no cache, which shows what each call reads and writes.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use holdbook::driver::engine::*;
use holdbook::{Command, Time};
use serde_json::{Value, json};

/// A book with one caller.
pub struct TracedBook {
    engine: Engine,
    identity: Identity,
    records: BTreeMap<String, FetchedRecord>,
    listings: BTreeMap<String, String>,
    timeline: BTreeMap<String, String>,
    log: Vec<LogRow>,
}

/// What one call did.
#[derive(Default)]
pub struct Trace {
    /// `{"ok": …}` or `{"error": …}`.
    pub result: Value,
    /// The records that each fetch gave.
    pub fetches: Vec<Vec<StoredRecord>>,
    /// Each commit, with the ranges that were fetched for it.
    pub commits: Vec<(Write, Vec<KeyRange>)>,
}

impl Trace {
    /// The most records of this kind that one fetch gave.
    pub fn most_fetched(&self, kind: &str) -> usize {
        let count = |records: &Vec<StoredRecord>| records.iter().filter(|r| r.kind == kind).count();
        self.fetches.iter().map(count).max().unwrap_or(0)
    }
}

impl TracedBook {
    /// An empty book. With a `base` above 0 it counts as migrated.
    pub fn new(name: &str, base: i64) -> Self {
        let engine = Engine::new(Settings {
            name: name.into(),
            read_only: false,
            database_clock: false,
            lock_timeout_ms: 10_000,
            cache: 0,
            checks_commits: true,
            embedded: true,
            in_callers_transaction: false,
            stale_reads: false,
            max_commit_bytes: usize::MAX,
        });
        let (records, listings, timeline, log) = Default::default();
        Self {
            engine,
            identity: Identity { origin: name.into(), base },
            records,
            listings,
            timeline,
            log,
        }
    }

    /// Makes one call, at a time in milliseconds.
    pub fn call(&mut self, operation: &str, input: &Value, now: i64) -> Trace {
        let (now, mut trace, mut ranges) = (Time::from_millis(now), Trace::default(), Vec::new());
        let mut action = match Command::from_json(operation, &input.to_string()) {
            Ok(command) => self.engine.start(vec![command], now, 0),
            Err(error) => Action::Done(vec![Err(error)]),
        };
        loop {
            let response = match action {
                Action::Done(answers) => {
                    trace.result = match &answers[0] {
                        Ok(reply) => json!({ "ok": reply }),
                        Err(error) => json!({ "error": error }),
                    };
                    return trace;
                }
                Action::Ask(Request::Fetch { lock, fetch, .. }) => {
                    let mut fetched = self.fetch(&fetch, now);
                    fetched.locked = lock
                        .into_iter()
                        .flat_map(|lock| lock.gate.map(|(id, _)| id).into_iter().chain(lock.ids))
                        .collect();
                    fetched.locked.retain(|id| self.records.contains_key(id));
                    trace.fetches.push(fetched.records.iter().map(|r| r.record.clone()).collect());
                    ranges.extend(fetch.ranges);
                    Response::Fetched(fetched.into())
                }
                Action::Ask(Request::Commit { write, .. }) if self.passes(&write.checks) => {
                    self.store(&write);
                    trace.commits.push((*write, std::mem::take(&mut ranges)));
                    Response::Committed
                }
                Action::Ask(Request::Commit { .. }) => Response::Conflict,
                Action::Ask(Request::LockLog { .. }) => Response::Unnumbered(None),
                Action::Ask(Request::Number(_) | Request::Rollback) => Response::Done,
            };
            action = self.engine.resume(Ok(response), now);
        }
    }

    fn passes(&self, checks: &[Check]) -> bool {
        let version = |id| self.records.get(id).map_or(ABSENT, |found| found.version);
        checks.iter().all(|check| version(&check.id) == check.version)
    }

    fn head(&self) -> Head {
        let last = self.log.last().map(|row| Head { seq: row.seq, at: row.at, unnumbered: None });
        last.unwrap_or_default()
    }

    fn store(&mut self, write: &Write) {
        for record in write.inserts.iter().chain(&write.updates).cloned() {
            self.timeline.extend(record.timeline_key().map(|key| (key, record.id.clone())));
            self.records.insert(record.id.clone(), FetchedRecord { version: write.log.id, record });
        }
        write.unlisted.iter().for_each(|place| drop(self.listings.remove(place)));
        self.listings.extend(write.listed.iter().cloned());
        for (id, records) in &write.redacted {
            let rows = self.log.iter_mut().filter(|row| row.id == *id);
            rows.for_each(|row| row.records.clone_from(records));
        }
        self.log.push(LogRow { seq: self.head().seq + write.log.size, ..write.log.clone() });
    }

    fn fetch(&self, fetch: &Fetch, now: Time) -> Fetched {
        let ranges = Vec::from_iter(fetch.ranges.iter().map(|range| self.range(range)));
        let listed = ranges.iter().flatten().map(|(_, id)| id);
        let ids = fetch.records.iter().map(|(id, _)| id).chain(listed);
        let first_deadlines = fetch.scopes.iter().filter_map(|scope| {
            let list = format!("{DEADLINE_START}{scope}{DEADLINE_END}");
            let (place, _) = self.listings.range(list.clone()..).next()?;
            place.starts_with(&list).then(|| place.clone())
        });
        let kinds = self.listings.range(..KINDS_END.to_owned()).map(|(_, kind)| kind.clone());
        let (identity, kinds) = (self.identity.clone(), kinds.collect());
        Fetched {
            torn: false,
            locked: Vec::new(),
            book: Some(BookRow { identity, format: 2, kinds, now, location: String::new() }),
            records: ids.filter_map(|id| self.records.get(id).cloned()).collect(),
            first_deadlines: first_deadlines.collect(),
            log: fetch.log.iter().map(|query| self.log_rows(*query)).collect(),
            head: self.head(),
            ranges,
        }
    }

    fn range(&self, KeyRange { table, after, before, limit }: &KeyRange) -> Vec<(String, String)> {
        let later = (Excluded(&**after), Unbounded);
        let rows: &mut dyn Iterator<Item = (&String, &String)> = match table {
            Table::Records => &mut self.records.range::<str, _>(later).map(|(id, _)| (id, id)),
            Table::Listings => &mut self.listings.range::<str, _>(later),
            Table::Timeline => &mut self.timeline.range::<str, _>(later),
        };
        let rows = rows.take_while(|(key, _)| *key < before).take(*limit);
        rows.map(|(key, id)| (key.clone(), id.clone())).collect()
    }

    fn log_rows(&self, query: LogQuery) -> Vec<LogRow> {
        let rows = self.log.iter();
        match query {
            LogQuery::Commit(id) => rows.filter(|row| row.id == id).cloned().collect(),
            LogQuery::Numbered { after, length, events_only } => {
                let rows =
                    rows.filter(|row| row.seq > after && !(events_only && row.events == "[]"));
                let before = rows.clone().take_while(|row| row.seq - after < length).count();
                rows.take(before + 1).cloned().collect()
            }
            LogQuery::Unnumbered { .. } | LogQuery::Provisional => Vec::new(),
        }
    }
}
