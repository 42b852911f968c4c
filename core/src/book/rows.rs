//! The records in memory, with their indexes.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use super::keys::Stamp;
use super::record::{AnyRecord, RecordId};
use crate::Time;

#[derive(Clone)]
pub(crate) struct Row {
    pub record: Arc<dyn AnyRecord>,
    /// The digest of the request that made the record, if a retry must be compared with it.
    pub stamp: Option<Stamp>,
    /// The last commit that wrote this id, or 0 if none has.
    pub seq: i64,
}

struct Slot {
    row: Row,
    /// The tick of the last use, for eviction.
    used: Cell<u64>,
}

pub(crate) type Deadline = (Time, RecordId);

#[derive(Default)]
pub(crate) struct Rows {
    slots: BTreeMap<RecordId, Slot>,
    indexes: Indexes,
    ticks: Cell<u64>,
}

#[derive(Default)]
struct Indexes {
    deadlines: BTreeSet<Deadline>,
    listings: BTreeMap<String, RecordId>,
    live: usize,
}

impl Indexes {
    fn update(&mut self, id: &RecordId, old: Option<&Row>, new: Option<&Row>) {
        if let Some(old) = old.and_then(|row| row.record.indexes()) {
            self.live -= 1;
            old.deadline.map(|deadline| self.deadlines.remove(&(deadline, id.clone())));
            old.listings.iter().for_each(|place| drop(self.listings.remove(place)));
        }
        if let Some(new) = new.and_then(|row| row.record.indexes()) {
            self.live += 1;
            self.deadlines.extend(new.deadline.map(|deadline| (deadline, id.clone())));
            self.listings.extend(new.listings.into_iter().map(|place| (place, id.clone())));
        }
    }
}

impl Rows {
    fn tick(&self) -> u64 {
        self.ticks.replace(self.ticks.get() + 1)
    }

    pub(crate) fn get(&self, id: &RecordId) -> Option<&Row> {
        let slot = self.slots.get(id)?;
        slot.used.set(self.tick());
        Some(&slot.row)
    }

    /// The one way a row enters, changes or leaves. Returns the row that was there.
    pub(crate) fn set(&mut self, id: &RecordId, row: Option<Row>) -> Option<Row> {
        let used = Cell::new(self.tick());
        let old = match row.clone() {
            Some(row) => self.slots.insert(id.clone(), Slot { row, used }),
            None => self.slots.remove(id),
        };
        let old = old.map(|slot| slot.row);
        self.indexes.update(id, old.as_ref(), row.as_ref());
        old
    }

    pub(crate) fn set_seq(&mut self, id: &RecordId, seq: i64) {
        if let Some(slot) = self.slots.get_mut(id) {
            slot.row.seq = seq;
        }
    }

    pub(crate) fn after(&self, id: &str) -> impl Iterator<Item = (&RecordId, &Row)> {
        let slots = self.slots.range::<str, _>((Excluded(id), Unbounded));
        slots.map(|(id, slot)| (id, &slot.row))
    }

    pub(crate) fn listed_after(&self, place: &str) -> impl Iterator<Item = (&String, &RecordId)> {
        self.indexes.listings.range::<str, _>((Excluded(place), Unbounded))
    }

    pub(crate) fn deadline_after(&self, after: Option<&Deadline>) -> Option<&Deadline> {
        self.indexes.deadlines.range((after.map_or(Unbounded, Excluded), Unbounded)).next()
    }

    pub(crate) fn live(&self) -> usize {
        self.indexes.live
    }

    /// Once more than `most` finished records are cached, keeps the newer half of that many.
    pub(crate) fn evict(&mut self, most: usize) {
        if self.slots.len() - self.indexes.live <= most {
            return;
        }
        let finished = self.slots.values().filter(|slot| !slot.row.record.is_live());
        let mut uses: Vec<u64> = finished.map(|slot| slot.used.get()).collect();
        let evicted = uses.len() - most / 2;
        let newest_evicted = *uses.select_nth_unstable(evicted - 1).1;
        self.slots.retain(|_, slot| slot.used.get() > newest_evicted || slot.row.record.is_live());
    }

    /// Puts back rows that a panic left changed, and trusts no index that it may have cut short.
    pub(crate) fn restore(&mut self, rows: impl Iterator<Item = (RecordId, Option<Row>)>) {
        for (id, row) in rows {
            match row {
                Some(row) => self.slots.insert(id, Slot { row, used: Cell::new(0) }),
                None => self.slots.remove(&id),
            };
        }
        self.indexes = Indexes::default();
        for (id, slot) in &self.slots {
            self.indexes.update(id, None, Some(&slot.row));
        }
    }
}
