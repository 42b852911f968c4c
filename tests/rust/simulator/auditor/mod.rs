//! Reads every commit of one book as the database has it, and checks it and what clients are told.
//! It uses the core's types for replies, and none of its logic. Only `serial` runs the core, as the
//! meaning of commands that run one after another.

mod events;
mod expiry;
mod intents;
mod keys;
mod money;
mod offers;
mod seats;
mod serial;
mod told;

use std::collections::HashMap;

use holdbook::driver::engine::StoredRecord;
use serde::{Deserialize, Deserializer};
use uuid::Uuid;

pub use money::check_between_banks;
pub use told::Asked;

use crate::database::{Change, Commit, Record, Tables, Tick};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Default)]
pub struct Auditor {
    /// The state of the tables that it has seen, and how many commits that has. The other parts
    /// count commits in the same way, in the order in which they became visible.
    tick: Tick,
    commits: usize,
    /// The last commit of each record, and its stamp.
    versions: HashMap<String, (i64, String)>,
    /// The time and the events of each commit that the book has ever had, by id.
    logged: HashMap<i64, (i64, String)>,
    /// Whether any book may be restored, and so refuse a true report.
    forgetful: bool,
    /// The first answer to each request for a report on a closed period.
    closed_reports: HashMap<String, String>,
    pub events: events::Events,
    pub serial: serial::Serial,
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
    pub fn new(bank: &str, forgetful: bool) -> Self {
        let holdbook = Uuid::from_u128(0x686f6c64_626f_5f6b_8000_000000000001);
        let keys = keys::Keys::new(Uuid::new_v5(&holdbook, bank.as_bytes()));
        Self { keys, forgetful, ..Self::default() }
    }

    /// Call it after each step, so that it sees the tables as each commit left them. No right clock
    /// has shown a later time than `latest`.
    pub fn follow(&mut self, book: &Tables, latest: i64) {
        if std::mem::replace(&mut self.tick, book.tick()) == book.tick() {
            return;
        }
        while let Some(id) = book.commits.get(self.commits) {
            let commit = &book.log[id];
            assert!(commit.row.at.millis() - DAY_MS <= latest, "a wrong clock was believed");
            self.read(commit, book);
        }
        self.events.follow(book);
    }

    /// Reads the book anew, and remembers only what must never be used twice.
    pub fn restored(&mut self, book: &Tables) {
        let old = std::mem::take(self);
        (self.keys, self.logged, self.forgetful) = (old.keys, old.logged, old.forgetful);
        self.events.told = old.events.told;
        self.keys.restored(book);
        self.follow(book, i64::MAX);
    }

    fn read(&mut self, commit: &Commit, book: &Tables) {
        self.commits += 1;
        let (version, logged) =
            (commit.row.id, (commit.row.at.millis(), commit.row.events.clone()));
        let first = self.logged.entry(version).or_insert(logged.clone());
        assert_eq!(*first, logged, "two commits have had one version");

        let changes = commit.changes();
        for Change { id, stamp, previous, body, .. } in &changes {
            let (row, stamp) = (&book.records[id], stamp.unwrap_or_default());
            assert!(
                row.version != version || row.stored.body == body.get(),
                "the record {id} differs from the log"
            );
            let (last, first) = self.versions.entry(id.clone()).or_insert((0, stamp.into()));
            assert_eq!(previous, last, "{id} was written without having been read");
            assert_eq!(stamp, first, "the key of {id} was used for two requests");
            *last = version;
        }
        let count = self.commits as i64;
        self.money.read(&changes, count, self.forgetful);
        self.offers.read(&changes, count);
        self.seats.read(&changes, count);
        self.intents.read(&changes, count);
    }

    pub fn balance(&self, account: &str) -> i128 {
        self.money.balance(account)
    }

    /// Once nothing is on its way.
    pub fn check_tables(&self, book: &Tables) {
        let (entries, others): (Vec<_>, Vec<_>) =
            book.records.values().partition(|record| record.stored.kind == "entry");
        // The log leaves these out too. The book's own audit checks them.
        let logged =
            |record: &&Record| !["period", "sums", "listed"].contains(&&*record.stored.kind);
        for Record { version, stored: StoredRecord { id, .. } } in others.into_iter().filter(logged)
        {
            let logged = self.versions.get(id).map(|(version, _)| version);
            assert_eq!(logged, Some(version), "{id} is not as the log has it");
        }
        self.money.check_entry_rows(entries.iter().map(|it| (&*it.stored.id, &*it.stored.body)));
        self.keys.check_failures_left_nothing(book);
        self.events.check_no_gaps(book);
    }

    /// Once all open work has ended.
    pub fn check_closed(&self) {
        self.money.check_nothing_is_held();
        assert_eq!(self.money.balance("sales"), self.seats.revenue(), "sales are not the tickets");
        for account in ["ticket fees", "promotions"] {
            assert_eq!(self.money.balance(account), self.seats.lines(account), "{account} are off");
        }
        for intent in self.intents.all() {
            let Some(funds) = &intent.funds else { continue };
            let captured = self.money.captured(funds.hold);
            assert_eq!(captured > 0, intent.status() == "confirmed", "an intent's funds are off");
        }
    }
}
