//! Reads every commit of one book as the database has it, and checks it and what clients are told.
//! It uses the core's types for replies, and none of its logic.

mod intents;
mod keys;
mod money;
mod offers;
mod seats;
mod told;

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use uuid::Uuid;

pub use money::check_between_banks;

use crate::database::{Change, Commit, Tables};

#[derive(Default)]
pub struct Auditor {
    /// How many commits it has read, and the position and time of the last.
    commits: usize,
    seq: i64,
    at: i64,
    /// The last commit of each record, and its stamp.
    versions: HashMap<String, (i64, String)>,
    /// The position of each event.
    pub events: Vec<i64>,
    keys: keys::Keys,
    money: money::Money,
    pub offers: offers::Offers,
    seats: seats::Seats,
    pub intents: intents::Intents,
}

/// A stored amount, in minor units.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Minor(i128);

impl<'a> Deserialize<'a> for Minor {
    fn deserialize<D: Deserializer<'a>>(json: D) -> Result<Self, D::Error> {
        let text = <&str>::deserialize(json)?;
        let digits = text.bytes().filter(u8::is_ascii_digit);
        let size = digits.fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'));
        Ok(Self(if text.starts_with('-') { -size } else { size }))
    }
}

/// The bodies of a commit's records of one kind.
fn bodies<'a, T: Deserialize<'a>>(changes: &[Change<'a>], kind: &str) -> Vec<T> {
    let bodies = changes.iter().filter(|it| it.kind == kind).map(|it| it.body.get());
    let read = |body| serde_json::from_str(body).unwrap_or_else(|error| panic!("{error}: {body}"));
    bodies.map(read).collect()
}

/// The same, each with what follows the slash in its id.
fn named_bodies<'a, T: Deserialize<'a>>(
    changes: &'a [Change<'a>],
    kind: &'a str,
) -> impl Iterator<Item = (&'a str, T)> {
    let names = changes.iter().filter(move |it| it.kind == kind).map(|it| &it.id[2..]);
    names.zip(bodies(changes, kind))
}

impl Auditor {
    pub fn new(bank: &str) -> Self {
        let holdbook = Uuid::from_u128(0x686f6c64_626f_5f6b_8000_000000000001);
        Self { keys: keys::Keys::new(Uuid::new_v5(&holdbook, bank.as_bytes())), ..Self::default() }
    }

    /// Call it after each statement, so that it sees the tables as each commit left them.
    pub fn follow(&mut self, book: &Tables) {
        while let Some(commit) = book.log.get(self.commits) {
            self.commits += 1;
            self.read(commit, book);
        }
        assert_eq!((book.seq, book.time), (self.seq, self.at), "the book's row is off its log");
    }

    fn read(&mut self, commit: &Commit, book: &Tables) {
        #[derive(Deserialize)]
        struct Event(i64, IgnoredAny, IgnoredAny, #[serde(default)] IgnoredAny);

        assert!(commit.at >= self.at, "the book's time ran backwards");
        let events: Vec<Event> = serde_json::from_str(&commit.events).unwrap();
        for Event(position, ..) in events {
            let last = self.events.last().map_or(0, |last| *last).max(self.seq);
            assert!(last < position && position <= commit.seq, "an event is out of order");
            self.events.push(position);
        }
        (self.seq, self.at) = (commit.seq, commit.at);

        let changes = commit.changes();
        for Change { id, stamp, previous, body, live, .. } in &changes {
            let (row, stamp) = (&book.records[id], stamp.unwrap_or_default());
            assert!(
                row.seq > commit.seq || (&*row.body, row.live) == (body.get(), *live),
                "the record {id} differs from the log"
            );
            let (seq, first) = self.versions.entry(id.clone()).or_insert((0, stamp.into()));
            assert_eq!(previous, seq, "{id} was written without having been read");
            assert_eq!(stamp, first, "the key of {id} was used for two requests");
            *seq = commit.seq;
        }
        self.money.read(&changes, commit.seq);
        self.offers.read(&changes, commit.seq);
        self.seats.read(&changes, commit.seq);
        self.intents.read(&changes, commit.seq);
    }

    pub fn balance(&self, account: &str) -> i128 {
        self.money.balance(account)
    }

    /// Once all open work has ended.
    pub fn check_closed(&self, book: &Tables) {
        let (entries, others): (Vec<_>, Vec<_>) =
            book.records.iter().partition(|(_, record)| record.kind == "entry");
        assert_eq!(others.len(), self.versions.len(), "a record is not in the log");
        self.money.check_entry_rows(entries.iter().map(|(id, entry)| (id.as_str(), &*entry.body)));
        self.keys.check_failures_left_nothing(book);
        self.money.check_nothing_is_held();
        assert_eq!(self.money.balance("sales"), self.seats.revenue(), "sales are not the tickets");
        for intent in self.intents.all() {
            let Some(funds) = &intent.funds else { continue };
            let captured = self.money.captured(funds.hold);
            assert_eq!(captured > 0, intent.status() == "confirmed", "an intent's funds are off");
        }
    }
}
