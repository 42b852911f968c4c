//! The records in memory, with their indexes and the before-images of those in the draft.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::cache::{KeyRange, Table};
use super::deadlines::places;
use super::timeline::key_of;
use super::{AnyRecord, KEYED_ID_PREFIX, RecordId, RequestFingerprint};

/// The version of a record that has not been stored.
pub const ABSENT: i64 = -1;

#[derive(Clone)]
pub(crate) struct Row {
    pub record: Arc<dyn AnyRecord>,
    /// The digest of the request that made the record, if a retry must be compared with it.
    pub fingerprint: Option<RequestFingerprint>,
    /// The id of the commit that stored it. In the draft, that of the version which it replaces.
    pub version: i64,
}

impl Row {
    /// Whether the book has a version of it outside the draft.
    pub(crate) fn is_stored(&self) -> bool {
        self.version != ABSENT
    }

    /// The rows that follow from this one. See [`Record::implies`](super::Record::implies).
    pub(crate) fn implied(&self) -> impl Iterator<Item = Self> + use<> {
        let implied = self.record.implied().into_iter();
        implied.map(|record| Self { record, fingerprint: None, version: ABSENT })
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

/// A record's id, its row before some changes, and its row now.
pub(crate) type Changed<'a> = (&'a RecordId, Option<&'a Row>, &'a Row);

pub(crate) struct RowCache {
    /// In insertion order, so nothing depends on the hash. No row is loaded or evicted while there
    /// is a draft, so the indexes of the draft's rows are stable, and those that it added come last.
    slots: IndexMap<RecordId, Slot, foldhash::fast::FixedState>,
    before_images: Vec<BeforeImage>,
    sorted: LazySortedIds,
    listings: Listings,
    ticks: Cell<u64>,
}

/// A sorted index of ids, built lazily. Sorting on every insert would cost more than the rest of a
/// transfer, so an id is added only when a range with the same first letter is read.
#[derive(Default)]
struct LazySortedIds {
    ids: BTreeSet<RecordId>,
    /// For each letter, how many slots have been looked through.
    scanned: [usize; LETTERS],
    /// The same for the timeline.
    timeline: BTreeMap<String, RecordId>,
    timeline_scanned: usize,
}

const LETTERS: usize = 32;

fn letter(id: &str) -> Option<usize> {
    id.bytes().next().map(|first| usize::from(first) % LETTERS)
}

struct Listings {
    places: BTreeMap<String, RecordId>,
    /// Whether memory has the whole book. A cache indexes only the draft, since its other rows may
    /// be stale.
    whole: bool,
}

impl Listings {
    fn update(&mut self, id: &RecordId, old: Option<&Slot>, new: Option<&Slot>) {
        let [old, new] = [old, new].map(|slot| {
            let indexed = slot.filter(|slot| self.whole || slot.dirty);
            indexed.map(|slot| places(id, &*slot.row.record)).unwrap_or_default()
        });
        old.iter().for_each(|place| drop(self.places.remove(place)));
        self.places.extend(new.into_iter().map(|place| (place, id.clone())));
    }
}

impl RowCache {
    pub(crate) fn new(whole: bool) -> Self {
        let (slots, before_images, sorted, places, ticks) = Default::default();
        Self { slots, before_images, sorted, listings: Listings { places, whole }, ticks }
    }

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
            self.listings.update(id, old.as_ref(), Some(new));
        }
    }

    /// Drops a cached row that the database no longer has, and says if there was one. There must be
    /// no draft.
    pub(crate) fn forget(&mut self, id: &RecordId) -> bool {
        self.slots.swap_remove(id).is_some()
    }

    /// Writes a record in the draft. Its row keeps its fingerprint unless another is given.
    pub(crate) fn change(
        &mut self,
        record: Arc<dyn AnyRecord>,
        fingerprint: Option<RequestFingerprint>,
    ) {
        let (id, used) = (record.record_id(), self.tick().into());
        let mut slot =
            Slot { row: Row { record, fingerprint, version: ABSENT }, used, dirty: true };
        let (place, old) = match self.slots.entry(id) {
            Entry::Vacant(entry) => (entry.insert_entry(slot).index(), None),
            Entry::Occupied(mut entry) => {
                let Row { fingerprint, version, .. } = &entry.get().row;
                (slot.row.fingerprint, slot.row.version) =
                    (slot.row.fingerprint.or_else(|| fingerprint.clone()), *version);
                (entry.index(), Some(entry.insert(slot)))
            }
        };
        // The before-image is kept first, so that even a panic in the indexing can be undone.
        self.before_images.push((place, old));
        if let (Some((id, new)), Some((_, old))) =
            (self.slots.get_index(place), self.before_images.last())
        {
            self.listings.update(id, old.as_ref(), Some(new));
        }
    }

    pub(crate) fn changes(&self) -> usize {
        self.before_images.len()
    }

    pub(crate) fn is_drafted(&self, id: &RecordId) -> bool {
        self.slots.get(id).is_some_and(|slot| slot.dirty)
    }

    /// Each row of the draft once, in the order they were first changed, beside its committed row.
    pub(crate) fn dirty_rows(&self) -> impl Iterator<Item = Changed<'_>> {
        let changes = self.before_images.iter();
        let first = changes.filter(|(_, old)| old.as_ref().is_none_or(|old| !old.dirty));
        first.filter_map(|image| self.changed(image))
    }

    /// Every change but the first `changes`. A record comes as often as it was written.
    pub(crate) fn changed_since(&self, changes: usize) -> impl Iterator<Item = Changed<'_>> {
        self.before_images.iter().skip(changes).filter_map(|image| self.changed(image))
    }

    fn changed<'a>(&'a self, (place, old): &'a BeforeImage) -> Option<Changed<'a>> {
        let (id, slot) = self.slots.get_index(*place)?;
        Some((id, old.as_ref().map(|old| &old.row), &slot.row))
    }

    /// Makes the draft final, as the commit `id`. Any `versions` go to its logged rows instead, in the
    /// order of [`RowCache::dirty_rows`].
    pub(crate) fn commit(&mut self, id: i64, versions: &[i64]) {
        let mut versions = versions.iter().copied();
        for (place, _) in self.before_images.drain(..) {
            let Some((record, slot)) = self.slots.get_index_mut(place) else { continue };
            if !std::mem::take(&mut slot.dirty) {
                continue;
            }
            let logged = (!slot.row.record.is_implied()).then(|| versions.next()).flatten();
            slot.row.version = logged.unwrap_or(id);
            let is_history = logged.is_some() && record.as_str().starts_with(KEYED_ID_PREFIX);
            if (slot.row.record.is_implied() && !slot.row.record.is_derived()) || is_history {
                // It is seldom read soon, and must not crowd out what is.
                slot.used.set(0);
            }
        }
        if !self.listings.whole {
            self.listings.places.clear();
        }
    }

    /// Takes back all but the first `changes`.
    pub(crate) fn undo(&mut self, changes: usize) {
        while self.changes() > changes {
            self.undo_last(Listings::update);
        }
    }

    /// Undoes a draft that a panic left, and rebuilds the indexes, which may be half updated.
    pub(crate) fn restore(&mut self) {
        while self.changes() > 0 {
            self.undo_last(|_, _, _, _| {});
        }
        self.listings.places.clear();
        self.slots.iter().for_each(|(id, slot)| self.listings.update(id, None, Some(slot)));
    }

    fn undo_last(&mut self, index: fn(&mut Listings, &RecordId, Option<&Slot>, Option<&Slot>)) {
        match self.before_images.pop() {
            Some((place, Some(old))) => {
                if let Some((id, slot)) = self.slots.get_index_mut(place) {
                    let undone = std::mem::replace(slot, old);
                    index(&mut self.listings, id, Some(&undone), Some(slot));
                }
            }
            Some((place, None)) => {
                let Some((id, undone)) = self.slots.pop() else { return };
                for scanned in self.sorted.scanned.iter_mut().filter(|scanned| **scanned > place) {
                    *scanned = place;
                    self.sorted.ids.remove(&id);
                }
                if self.sorted.timeline_scanned > place {
                    self.sorted.timeline_scanned = place;
                    key_of(&id, &*undone.row.record).map(|key| self.sorted.timeline.remove(&key));
                }
                index(&mut self.listings, &id, Some(&undone), None);
            }
            None => {}
        }
    }

    /// The keys in a range, each with its record's id. A cache gives only those of the draft.
    pub(crate) fn keys(&mut self, range: &KeyRange) -> Vec<(String, RecordId)> {
        let KeyRange { table, after, before, limit } = range;
        let on_timeline = |id: &RecordId, row: &Row| Some((key_of(id, &*row.record)?, id.clone()));
        let with_key = |id: &RecordId| (id.as_str().to_owned(), id.clone());
        match table {
            Table::Listings => {
                let listed = self.listed_after(after).take_while(|(place, _)| *place < before);
                listed.take(*limit).map(|(place, id)| (place.clone(), id.clone())).collect()
            }
            Table::Records if self.listings.whole => {
                self.sort_ids(letter(after).filter(|first| letter(before) == Some(*first)));
                let later = self.sorted.ids.range::<str, _>((Excluded(&**after), Unbounded));
                later.take_while(|id| id.as_str() < &**before).take(*limit).map(with_key).collect()
            }
            Table::Records => {
                let ids = self.dirty_rows().map(|(id, ..)| id);
                ids.filter(|id| id.as_str() > &**after && id.as_str() < &**before)
                    .map(with_key)
                    .collect()
            }
            Table::Timeline if self.listings.whole => {
                let LazySortedIds { timeline, timeline_scanned: scanned, .. } = &mut self.sorted;
                let new = self.slots[std::mem::replace(scanned, self.slots.len())..].iter();
                timeline.extend(new.filter_map(|(id, slot)| on_timeline(id, &slot.row)));
                let later = timeline.range::<str, _>((Excluded(&**after), Unbounded));
                let found = later.take_while(|(key, _)| *key < before).take(*limit);
                found.map(|(key, id)| (key.clone(), id.clone())).collect()
            }
            Table::Timeline => {
                let drafted = self.dirty_rows().filter_map(|(id, _, row)| on_timeline(id, row));
                drafted.filter(|(key, _)| key > after && key < before).collect()
            }
        }
    }

    /// Brings the sorted index up to date for the ids with one first letter, or for all.
    fn sort_ids(&mut self, first: Option<usize>) {
        let letters = first.map_or(0..LETTERS, |letter| letter..letter + 1);
        let LazySortedIds { ids, scanned, .. } = &mut self.sorted;
        let unscanned = scanned[letters.clone()].iter().copied().min().unwrap_or(0);
        for id in self.slots[unscanned..].keys() {
            if letters.contains(&letter(id.as_str()).unwrap_or(0)) {
                ids.insert(id.clone());
            }
        }
        scanned[letters].fill(self.slots.len());
    }

    pub(crate) fn listed_after(
        &self,
        place: &str,
    ) -> impl Iterator<Item = (&String, &RecordId)> + use<'_> {
        self.listings.places.range::<str, _>((Excluded(place), Unbounded))
    }

    /// Drops the rows that [`RowCache::commit`] does not expect to be read. There must be no draft.
    pub(crate) fn evict_seldom_read(&mut self) {
        self.slots.retain(|_, slot| slot.used.get() > 0);
    }

    /// Once more than `capacity` records are cached, keeps the `capacity / 2` that were used last,
    /// and returns true. There must be no draft.
    pub(crate) fn evict(&mut self, capacity: usize) -> bool {
        if self.slots.len() <= capacity {
            return false;
        }
        let mut uses: Vec<u64> = self.slots.values().map(|slot| slot.used.get()).collect();
        let evicted = uses.len() - capacity / 2;
        let newest_evicted = *uses.select_nth_unstable(evicted - 1).1;
        self.slots.retain(|_, slot| slot.used.get() > newest_evicted);
        true
    }
}
