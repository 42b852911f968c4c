//! Events have one order, in which a cause comes before its effect. No reader passes one, and no
//! uid stands for two, even after a restore.

use std::collections::{BTreeSet, HashMap, HashSet};

use holdbook::{Event, Time};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::database::{Commit, Tables};

#[derive(Default)]
pub struct Events {
    /// The position and subject of each event that has been numbered.
    numbered: Vec<(i64, String)>,
    /// The last position that has been given.
    position: i64,
    commits: HashSet<i64>,
    /// How many commits, counted in the order in which they became visible, all have positions.
    complete: usize,
    /// What readers were told under each uid. A restore keeps this.
    pub told: HashMap<String, (holdbook::EventType, String, Time)>,
}

/// Its position counts back from its commit's last.
#[derive(Deserialize)]
struct StoredEvent(i64, IgnoredAny, String, #[serde(default)] IgnoredAny);

fn events_of(commit: &Commit) -> Vec<StoredEvent> {
    serde_json::from_str(&commit.row.events).unwrap()
}

impl Events {
    pub fn follow(&mut self, book: &Tables) {
        for (seq, id) in book.by_seq.range(self.position + 1..) {
            let commit = &book.log[id];
            assert!(self.commits.insert(*id), "a commit was numbered twice");
            assert!(commit.after <= self.complete, "an effect was numbered before its cause");
            while book.commits.get(self.complete).is_some_and(|id| self.commits.contains(id)) {
                self.complete += 1;
            }
            for StoredEvent(back, _, subject, _) in events_of(commit) {
                assert!(self.position < seq + back && back <= 0, "an event is out of order");
                self.position = seq + back;
                self.numbered.push((self.position, subject));
            }
            self.position = *seq;
        }
        let numbered = book.commits.len() - book.by_seq.range(..0).count();
        assert_eq!(
            numbered,
            self.commits.len(),
            "a commit got a position that readers have passed"
        );
    }

    /// A page must be the stored events, with none left out since the position `after`.
    pub fn check_page(&self, after: i64, page: &[Event]) {
        self.check_page_but_for(&BTreeSet::new(), after, page);
    }

    /// The same, where the events at the positions `skipped` may be missing.
    pub fn check_page_but_for(&self, skipped: &BTreeSet<i64>, after: i64, page: &[Event]) {
        let first = self.numbered.partition_point(|(position, _)| *position <= after);
        let is_left_out =
            |at: &i64| skipped.contains(at) && page.iter().all(|event| event.position != *at);
        let stored = self.numbered[first..].iter().filter(|(at, _)| !is_left_out(at));
        let stored = stored.take(page.len());
        let told = page.iter().map(|event| (event.position, &event.id));
        let same = told.eq(stored.map(|(position, subject)| (*position, subject)));
        assert!(same, "a reader skipped an event, or got one that is not stored");
    }

    /// The last page of a handle that can number the log, which was asked for when the book had
    /// `since` commits.
    pub fn check_end(&self, last: i64, book: &Tables, since: usize) {
        let recent = book.commits[..since].iter().rev().take(200).map(|id| &book.log[id]);
        for commit in recent {
            let seq = commit.row.seq;
            let told = seq > 0 && seq <= last
                || events_of(commit).last().is_none_or(|event| seq > 0 && seq + event.0 <= last);
            assert!(told, "a reader was not given an event from before its call");
        }
    }

    pub fn check_uids(&mut self, page: &[Event]) {
        for Event { uid, r#type, id, at, .. } in page {
            let event = (*r#type, id.clone(), *at);
            let first = self.told.entry(uid.clone()).or_insert(event.clone());
            assert_eq!(*first, event, "the uid {uid} stands for two events");
        }
        let uids = HashSet::<_>::from_iter(page.iter().map(|event| &event.uid));
        assert_eq!(uids.len(), page.len(), "two events of a page have one uid");
    }

    /// An export relies on each commit starting where the one before it ends.
    pub fn check_no_gaps(&self, book: &Tables) {
        let sizes = self.commits.iter().map(|id| book.log[id].row.size);
        assert_eq!(sizes.sum::<i64>(), self.position, "some positions belong to no commit");
    }
}
