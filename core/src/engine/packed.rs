//! Hundreds of thousands of records in one text, which takes half the memory of a string for each
//! field, and is freed at once.

use super::protocol::StoredRecord;
use crate::kernel::AnyRecord;
use crate::kernel::log::Change;
use crate::value::Time;

/// The records of a large commit, each with its version.
#[derive(Debug, Clone, Default)]
pub struct PackedRecords {
    text: String,
    slots: Vec<Slot>,
}

#[derive(Debug, Clone)]
struct Slot {
    version: i64,
    kind: &'static str,
    at: Option<Time>,
    /// Where its id, its fingerprint and its body start in the text, and where that ends.
    bounds: [usize; 4],
}

/// Like a [`StoredRecord`], with its version.
#[derive(Clone, Copy)]
pub(crate) struct PackedRecord<'a> {
    pub version: i64,
    pub id: &'a str,
    pub kind: &'static str,
    pub fingerprint: &'a str,
    pub body: &'a str,
    pub at: Option<Time>,
}

impl PackedRecords {
    pub(super) fn push(&mut self, version: i64, kind: &'static str, change: &Change) {
        let fingerprint = change.fingerprint.as_ref().map_or("", |each| each.as_str());
        self.push_texts(version, kind, change.at, [change.id.as_str(), fingerprint, &change.body]);
    }

    pub(super) fn push_implied(&mut self, version: i64, record: &dyn AnyRecord) {
        let (id, body) = (record.record_id(), record.body());
        self.push_texts(version, record.kind(), None, [id.as_str(), "", &body]);
    }

    fn push_texts(&mut self, version: i64, kind: &'static str, at: Option<Time>, texts: [&str; 3]) {
        let mut bounds = [self.text.len(); 4];
        for (text, end) in texts.into_iter().zip(&mut bounds[1..]) {
            self.text.push_str(text);
            *end = self.text.len();
        }
        self.slots.push(Slot { version, kind, at, bounds });
    }

    pub(super) fn sort_by_id(&mut self) {
        let text = self.text.as_bytes();
        self.slots.sort_unstable_by_key(|slot| &text[slot.bounds[0]..slot.bounds[1]]);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = PackedRecord<'_>> {
        self.slots.iter().map(|&Slot { version, kind, at, bounds }| {
            let [id, fingerprint, body] = [0, 1, 2].map(|n| &self.text[bounds[n]..bounds[n + 1]]);
            PackedRecord { version, id, kind, fingerprint, body, at }
        })
    }
}

impl From<&PackedRecord<'_>> for StoredRecord {
    fn from(record: &PackedRecord) -> Self {
        let [id, kind, fingerprint, body] =
            [record.id, record.kind, record.fingerprint, record.body].map(String::from);
        Self { id, kind, fingerprint, body, at: record.at }
    }
}
