//! The records in memory, with their indexes and the before-images of those in the draft.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{AnyRecord, RecordId, RequestFingerprint};
use crate::value::Time;

#[derive(Clone)]
pub(crate) struct Row {
    pub record: Arc<dyn AnyRecord>,
    /// The digest of the request that made the record, if a retry must be compared with it.
    pub fingerprint: Option<RequestFingerprint>,
    /// The last commit that logged this id, or 0 if none has.
    pub seq: i64,
}

impl Row {
    /// The rows that follow from this one. See [`Record::implies`](super::Record::implies).
    pub(crate) fn implied(&self) -> impl Iterator<Item = Self> + use<> {
        self.record.implied().into_iter().map(|record| Self { record, fingerprint: None, seq: 0 })
    }
}

struct Slot {
    row: Row,
    /// The tick of the last use, for eviction.
    used: Cell<u64>,
    dirty: bool,
}

/// A place among the slots, and what it held before a change.
type BeforeImage = (usize, Option<Slot>);

pub(crate) type DeadlineKey = (Time, RecordId);

#[derive(Default)]
pub(crate) struct RowCache {
    /// In insertion order, so nothing depends on the hash. No row is loaded or evicted while there
    /// is a draft, so the indexes of the draft's rows are stable, and those that it added come last.
    slots: IndexMap<RecordId, Slot, foldhash::fast::FixedState>,
    before_images: Vec<BeforeImage>,
    sorted: LazySortedIds,
    indexes: Indexes,
    ticks: Cell<u64>,
}

/// A sorted index of ids, built lazily. Sorting on every insert would cost more than the rest of a
/// transfer, so an id is added only when a range with the same first letter is read.
#[derive(Default)]
struct LazySortedIds {
    ids: BTreeSet<RecordId>,
    /// For each letter, how many slots have been looked through.
    scanned: [usize; LETTERS],
}

const LETTERS: usize = 32;

fn letter(id: &str) -> Option<usize> {
    id.bytes().next().map(|first| usize::from(first) % LETTERS)
}

#[derive(Default)]
struct Indexes {
    deadlines: BTreeSet<DeadlineKey>,
    listings: BTreeMap<String, RecordId>,
    live: usize,
}

impl Indexes {
    fn update(&mut self, id: &RecordId, old: Option<&Slot>, new: Option<&Slot>) {
        if let Some(old) = old.and_then(|slot| slot.row.record.indexes()) {
            self.live -= 1;
            old.deadline.map(|deadline| self.deadlines.remove(&(deadline, id.clone())));
            old.listings.iter().for_each(|place| drop(self.listings.remove(place)));
        }
        if let Some(new) = new.and_then(|slot| slot.row.record.indexes()) {
            self.live += 1;
            self.deadlines.extend(new.deadline.map(|deadline| (deadline, id.clone())));
            self.listings.extend(new.listings.into_iter().map(|place| (place, id.clone())));
        }
    }
}

impl RowCache {
    fn tick(&self) -> u64 {
        self.ticks.replace(self.ticks.get() + 1)
    }

    pub(crate) fn get(&self, id: &RecordId) -> Option<&Row> {
        let slot = self.slots.get(id)?;
        slot.used.set(self.tick());
        Some(&slot.row)
    }

    /// Whether the row is in memory. This does not count as a use.
    pub(crate) fn has(&self, id: &RecordId) -> bool {
        self.slots.contains_key(id)
    }

    /// Takes in a committed row. There must be no draft.
    pub(crate) fn load(&mut self, id: RecordId, row: Row) {
        let slot = Slot { row, used: self.tick().into(), dirty: false };
        let (place, old) = self.slots.insert_full(id, slot);
        if let Some((id, new)) = self.slots.get_index(place) {
            self.indexes.update(id, old.as_ref(), Some(new));
        }
    }

    /// Writes a record in the draft. Its row keeps its fingerprint unless another is given.
    pub(crate) fn change(
        &mut self,
        record: Arc<dyn AnyRecord>,
        fingerprint: Option<RequestFingerprint>,
    ) {
        let (id, used) = (record.record_id(), self.tick().into());
        let mut slot = Slot { row: Row { record, fingerprint, seq: 0 }, used, dirty: true };
        let (place, old) = match self.slots.entry(id) {
            Entry::Vacant(entry) => (entry.insert_entry(slot).index(), None),
            Entry::Occupied(mut entry) => {
                let Row { fingerprint, seq, .. } = &entry.get().row;
                (slot.row.fingerprint, slot.row.seq) =
                    (slot.row.fingerprint.or_else(|| fingerprint.clone()), *seq);
                (entry.index(), Some(entry.insert(slot)))
            }
        };
        // The before-image is kept first, so that even a panic in the indexing can be undone.
        self.before_images.push((place, old));
        if let (Some((id, new)), Some((_, old))) =
            (self.slots.get_index(place), self.before_images.last())
        {
            self.indexes.update(id, old.as_ref(), Some(new));
        }
    }

    pub(crate) fn changes(&self) -> usize {
        self.before_images.len()
    }

    pub(crate) fn is_drafted(&self, id: &RecordId) -> bool {
        self.slots.get(id).is_some_and(|slot| slot.dirty)
    }

    /// Each row of the draft once, in the order they were first changed.
    pub(crate) fn dirty_rows(&self) -> impl Iterator<Item = &Row> {
        let changes = self.before_images.iter();
        let first = changes.filter(|(_, old)| old.as_ref().is_none_or(|old| !old.dirty));
        first.map(|(place, _)| &self.slots[*place].row)
    }

    /// Makes the draft final, as the commit `seq`.
    pub(crate) fn commit(&mut self, seq: i64) {
        for (place, _) in self.before_images.drain(..) {
            let slot = &mut self.slots[place];
            slot.dirty = false;
            if slot.row.record.is_implied() {
                // It is seldom read soon, and must not crowd out what is.
                slot.used.set(0);
            } else {
                slot.row.seq = seq;
            }
        }
    }

    /// Takes back all but the first `changes`.
    pub(crate) fn undo(&mut self, changes: usize) {
        while self.changes() > changes {
            self.undo_last(Indexes::update);
        }
    }

    /// Undoes a draft that a panic left, and rebuilds the indexes, which may be half updated.
    pub(crate) fn restore(&mut self) {
        while self.changes() > 0 {
            self.undo_last(|_, _, _, _| {});
        }
        self.indexes = Indexes::default();
        self.slots.iter().for_each(|(id, slot)| self.indexes.update(id, None, Some(slot)));
    }

    fn undo_last(&mut self, index: fn(&mut Indexes, &RecordId, Option<&Slot>, Option<&Slot>)) {
        match self.before_images.pop() {
            Some((place, Some(old))) => {
                if let Some((id, slot)) = self.slots.get_index_mut(place) {
                    let undone = std::mem::replace(slot, old);
                    index(&mut self.indexes, id, Some(&undone), Some(slot));
                }
            }
            Some((place, None)) => {
                let Some((id, undone)) = self.slots.pop() else { return };
                for scanned in self.sorted.scanned.iter_mut().filter(|scanned| **scanned > place) {
                    *scanned = place;
                    self.sorted.ids.remove(&id);
                }
                index(&mut self.indexes, &id, Some(&undone), None);
            }
            None => {}
        }
    }

    /// The rows past the id `after`, in order, for as long as their ids start with `prefix`.
    pub(crate) fn range<'a>(
        &'a mut self,
        prefix: &'a str,
        after: &str,
    ) -> impl Iterator<Item = (&'a RecordId, &'a Row)> {
        let letters = letter(prefix).map_or(0..LETTERS, |letter| letter..letter + 1);
        let LazySortedIds { ids, scanned } = &mut self.sorted;
        let unscanned = scanned[letters.clone()].iter().copied().min().unwrap_or(0);
        for id in self.slots[unscanned..].keys() {
            if letters.contains(&letter(id.as_str()).unwrap_or(0)) {
                ids.insert(id.clone());
            }
        }
        scanned[letters].fill(self.slots.len());

        let (slots, later) = (&self.slots, ids.range::<str, _>((Excluded(after), Unbounded)));
        let ids = later.take_while(move |id| id.as_str().starts_with(prefix));
        ids.filter_map(|id| Some((id, &slots.get(id)?.row)))
    }

    pub(crate) fn listed_after(&self, place: &str) -> impl Iterator<Item = (&String, &RecordId)> {
        self.indexes.listings.range::<str, _>((Excluded(place), Unbounded))
    }

    pub(crate) fn deadline_after(&self, after: Option<&DeadlineKey>) -> Option<&DeadlineKey> {
        self.indexes.deadlines.range((after.map_or(Unbounded, Excluded), Unbounded)).next()
    }

    pub(crate) fn live(&self) -> usize {
        self.indexes.live
    }

    /// Once more than `capacity` finished records are cached, keeps the `capacity / 2` that were
    /// used last. There must be no draft.
    pub(crate) fn evict(&mut self, capacity: usize) {
        if self.slots.len() - self.indexes.live <= capacity {
            return;
        }
        let finished = self.slots.values().filter(|slot| !slot.row.record.is_live());
        let mut uses: Vec<u64> = finished.map(|slot| slot.used.get()).collect();
        let evicted = uses.len() - capacity / 2;
        let newest_evicted = *uses.select_nth_unstable(evicted - 1).1;
        self.slots.retain(|_, slot| slot.used.get() > newest_evicted || slot.row.record.is_live());
        self.sorted = LazySortedIds::default();
    }
}
