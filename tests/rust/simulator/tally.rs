//! How often a run reached each error code, status and other word that the manifest lists.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

/// What no run reaches, and why. Each is a word, or the end of a list's name and a word.
const OUT_OF_REACH: &[(&str, &str)] = &[
    ("errors internal", "it is a panic, which fails the run"),
    ("book_closed", "a store gives it after `close`, without asking the driver"),
    ("no_transaction", "the SQL driver or its host gives it"),
    ("wrong_database", "the SQL driver gives it"),
    ("schema_missing", "the SQL driver gives it before the engine starts"),
    ("migration_needed", "the SQL driver gives it before the engine starts"),
    ("book_exists", "an import into a database gives it, and that is SQL"),
    ("too_many_notices", "it takes 1,000 pending notices, which the stablecoin tests make"),
    ("report_not_applied", "no client puts a report in an atomic batch, which the scenarios do"),
    ("reply_too_large", "it takes 64 MiB of replies, which `replies.rs` makes"),
    ("replay_too_large", "it takes 64 MiB of replies, which `replies.rs` makes"),
    ("TicketOrderStatus failed", "only an earlier release gave it"),
    ("ticket_order.failed", "only an earlier release gave it"),
];

/// What the database must have done to its hosts, even in a short run.
pub const DATABASE: [&str; 10] = [
    "conflict",
    "deadlock",
    "lock timeout",
    "rollback after a ticket",
    "locked row skipped",
    "snapshot",
    "commit out of ticket order",
    "commit after a later ticket was numbered",
    "commit of a lost connection",
    "restore",
];
/// The same for callers with a transaction of their own.
pub const CALLERS: [&str; 6] = [
    "commit",
    "rollback",
    "rollback to a savepoint",
    "deadlock",
    "key used again",
    "hold of a locked account due",
];
/// These take two hosts that insert one id at once, which a short run may lack.
const INSERT_RACES: [&str; 2] = ["wait to insert", "duplicate key"];

#[derive(Default)]
pub struct Tally {
    pub seeds: u64,
    /// Commands that were answered. A batch counts as one.
    pub commands: u64,
    /// Those of them that are not reads.
    pub writes: u64,
    pub commits: u64,
    pub crashes: u64,
    words: HashMap<(&'static str, &'static str), u64>,
}

impl Tally {
    pub fn see(&mut self, list: &'static str, word: &'static str) {
        *self.words.entry((list, word)).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        self.seeds += other.seeds;
        self.commands += other.commands;
        self.writes += other.writes;
        self.commits += other.commits;
        self.crashes += other.crashes;
        for (word, count) in other.words {
            *self.words.entry(word).or_default() += count;
        }
    }

    /// Prints every count. Gives the number of words, and those that should have been reached.
    pub fn report(&self) -> (usize, Vec<String>) {
        let (mut all, mut holes) = (0, Vec::new());
        for (list, words) in lists(&holdbook::manifest()) {
            let counts = words.iter().map(|word| {
                let count = self.words.get(&(&*list, &**word)).copied().unwrap_or(0);
                all += 1;
                match OUT_OF_REACH.iter().find(|(out, _)| format!("{list} {word}").ends_with(out)) {
                    Some((_, why)) => return format!("{word} {count} ({why})"),
                    None if count == 0 => holes.push(format!("{list} {word}")),
                    None => {}
                }
                format!("{word} {count}")
            });
            println!("{list}: {}", counts.collect::<Vec<_>>().join(", "));
        }
        let Self { seeds, commands, writes, commits, crashes, .. } = self;
        println!("{seeds} seeds, {commands} commands ({writes} of them writes),");
        println!("{commits} commits, {crashes} crashes. Of {all} words, not reached: {holes:?}");
        (all, holes)
    }
}

/// The error codes, what the database and callers do, and each list of words that a reply can hold.
fn lists(manifest: &Value) -> BTreeMap<String, Vec<String>> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let items = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    let codes = items(&manifest["errors"]).iter().map(|error| text(&error["code"])).collect();
    let mut lists = BTreeMap::from([("errors".into(), codes)]);
    let database = DATABASE.into_iter().chain(INSERT_RACES);
    lists.insert("database".into(), database.map(String::from).collect());
    lists.insert("callers".into(), CALLERS.map(String::from).into());
    let operations = items(&manifest["operations"]);
    let mut schemas: Vec<_> = operations.iter().map(|it| it["output"].to_string()).collect();
    let mut seen = BTreeSet::new();
    while let Some(schema) = schemas.pop() {
        for rest in schema.split("\"#/$defs/").skip(1) {
            let name = rest.split('"').next().unwrap();
            let definition = &manifest["$defs"][name];
            if definition["enum"].is_array() {
                lists.insert(name.into(), items(&definition["enum"]).iter().map(text).collect());
            } else if seen.insert(name.to_owned()) {
                schemas.push(definition.to_string());
            }
        }
    }
    lists
}
