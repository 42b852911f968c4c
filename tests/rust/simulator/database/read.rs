//! Answering a fetch from one state of the tables.

use std::ops::Bound::{Excluded, Unbounded};

use holdbook::Time;
use holdbook::driver::engine::*;

use super::Tables;

impl Tables {
    pub fn version(&self, id: &str) -> i64 {
        self.records.get(id).map_or(ABSENT, |record| record.version)
    }

    pub fn passes(&self, checks: &[Check]) -> bool {
        checks.iter().all(|check| self.version(&check.id) == check.version)
    }

    /// The first part of a fetch: the book's row, and the records that it names.
    pub fn read_records(&self, fetch: &Fetch, now: i64, fetched: &mut Fetched) {
        fetched.book = self.format.map(|format| BookRow {
            identity: Identity { origin: self.name.as_str().into(), base: 0 },
            format,
            kinds: self
                .listings
                .range(..KINDS_END.to_owned())
                .map(|(_, kind)| kind.clone())
                .collect(),
            now: Time::from_millis(now),
            location: String::new(),
        });
        let records = fetch.records.iter().filter_map(|(id, cached)| self.record(id, *cached));
        fetched.records.extend(records);
    }

    /// The rest of a fetch.
    pub fn read_lists(&self, fetch: &Fetch, fetched: &mut Fetched) {
        for scope in &fetch.scopes {
            let list = format!("{DEADLINE_START}{scope}{DEADLINE_END}");
            let first = self.listings.range::<str, _>((Excluded(&*list), Unbounded)).next();
            let first = first.map(|(place, _)| place).filter(|place| place.starts_with(&list));
            fetched.first_deadlines.extend(first.cloned());
        }
        for range in &fetch.ranges {
            let rows = self.range(range);
            fetched.records.extend(rows.iter().filter_map(|(_, id)| self.record(id, ABSENT)));
            fetched.ranges.push(rows);
        }
        fetched.log.extend(fetch.log.iter().map(|query| self.log_rows(*query)));
        if fetch.head {
            let tickets = || self.by_seq.range(..0).map(|(ticket, _)| *ticket);
            let (seq, unnumbered) = (self.position(), tickets().next().zip(tickets().next_back()));
            let ends = unnumbered.into_iter().flat_map(<[_; 2]>::from).chain([seq]);
            let times = ends.filter_map(|seq| Some(self.log[self.by_seq.get(&seq)?].row.at));
            fetched.head = Head { seq, at: times.max().unwrap_or_default(), unnumbered };
        }
    }

    pub fn unnumbered(&self, limit: usize) -> Unnumbered {
        let rows = self.by_seq.range(..0).take(limit).map(|(_, id)| &self.log[id].row);
        let commits = rows.map(|row| (row.seq, row.id, row.size)).collect();
        Unnumbered { seq: self.position(), commits }
    }

    fn record(&self, id: &str, cached: i64) -> Option<FetchedRecord> {
        let found = self.records.get(id)?;
        let record = if found.version == cached {
            let (kind, fingerprint, body, at) = Default::default();
            StoredRecord { id: id.into(), kind, fingerprint, body, at }
        } else {
            found.stored.clone()
        };
        Some(FetchedRecord { version: found.version, record })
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
        let past = |seq| {
            let ids = self.by_seq.range((Excluded(seq), Unbounded));
            ids.map(|(_, id)| &self.log[id].row)
        };
        match query {
            LogQuery::Commit(id) => Vec::from_iter(self.log.get(&id).map(|it| it.row.clone())),
            LogQuery::Numbered { after, length, events_only } => {
                let mut rows = Vec::new();
                for row in past(after).filter(|row| !events_only || row.events != "[]") {
                    let records = if events_only { "[]".into() } else { row.records.clone() };
                    rows.push(LogRow { records, events: row.events.clone(), ..*row });
                    if row.seq >= after.saturating_add(length) {
                        break;
                    }
                }
                rows
            }
            LogQuery::Unnumbered { after, limit } => {
                past(after).take_while(|row| row.seq < 0).take(limit).cloned().collect()
            }
            LogQuery::Provisional => panic!("the engine asked a database for provisional rows"),
        }
    }
}
