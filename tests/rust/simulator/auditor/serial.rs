//! The history is serializable, in the order in which its commits became visible.
//!
//! The engine's own list of what it read proves nothing, since a fault would be in that list. So
//! each decision is made again by an engine with an empty cache, alone with the tables as they stood
//! at that place in the order. The host only says which calls shared a commit, and at what time.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use fastrand::Rng;
use holdbook::driver::Dialect;
use holdbook::driver::engine::*;
use holdbook::{Advance, BookError, Cause, Command, IdFor, Reply, Time};
use serde_json::{Value, json};

use crate::database::{Database, RequestId, Tables, Tick};
use crate::host::{Answer, Decision, settings};

/// One in this many decisions without a commit is made again.
const READS: u8 = 3;
/// One in this many is also made with every deadline of the book settled first.
const SETTLED: u8 = 4;

#[derive(Default)]
pub struct Serial {
    /// The decisions whose commits have been sent. Some will never be stored.
    sent: HashMap<RequestId, Rc<Decision>>,
}

impl Serial {
    /// Takes a host's new decisions, and checks them and the commits that have been stored.
    pub fn check(&mut self, decisions: Vec<Rc<Decision>>, db: &mut Database, rng: &mut Rng) {
        for decision in decisions {
            match decision.commit.as_ref().map(|(request, _)| *request) {
                Some(request) => drop(self.sent.insert(request, decision)),
                None if rng.u8(..READS) > 0 => {}
                None => check_read(&decision, &mut db.tables, rng.u8(..SETTLED) == 0),
            }
        }
        for (tick, write, request) in db.stored.drain(..) {
            let (decision, settled) = (self.sent.remove(&request).unwrap(), rng.u8(..SETTLED) == 0);
            db.tables.at(tick, |tables| check_commit(&decision, &write, tables, settled));
        }
    }
}

fn check_commit(decision: &Decision, write: &Write, tables: &mut Tables, settled: bool) {
    let (Decision { answers, .. }, now) = (decision, write.log.at);
    // No commit checks the end of the log. So a call that was refused for being past it is taken for
    // a read, which may have its place earlier.
    let commands = &mut decision.commands.clone();
    for (command, answer) in commands.iter_mut().zip(answers) {
        if answer.as_ref().is_err_and(|it| it.to_string().ends_with("past the book's last event")) {
            *command = IdFor::new("any").into();
        }
    }
    // A skip's refusal is stored, so it is decided again, on the log as it was before that event.
    let missing = answers.iter().filter_map(|answer| match answer.as_ref().err()?.cause() {
        Cause::Book(BookError::EventNotFound { position }) => Some(*position),
        _ => None,
    });
    let is_new = |position: &i64| *position > tables.at(decision.began, |then| then.position());
    if let Some(first) = missing.filter(is_new).min() {
        let later = tables.by_seq.range(first..).map(|(seq, id)| (*id, i64::MIN + seq));
        tables.number(&Vec::from_iter(later));
    }
    // A commit need not settle a deadline that was set meanwhile, unless it is in a scope that it read.
    let with_every_deadline = tables.tick();
    let whole_book = format!("{DEADLINE_START}{DEADLINE_END}");
    let newer = tables.listed_since(decision.fetched).filter(|it| it.starts_with(&whole_book));
    let newer = Vec::from_iter(newer.cloned());
    tables.unlist(newer);

    let (mut found, mut again) = decide(decision, commands.clone(), now, tables, Until::Commit);
    // The next call, still unanswered, may have found what is due in a list that has since grown.
    let differs = again.as_ref().is_none_or(|again| again.log.events != write.log.events);
    if differs && commands.len() > answers.len() {
        let newer = Vec::from_iter(tables.listed_since(decision.fetched).cloned());
        tables.unlist(newer);
        (found, again) = decide(decision, commands.clone(), now, tables, Until::Commit);
    }
    // So may a list that spans scopes, which no commit checks. It too is taken for an earlier read.
    let lists = Vec::from_iter((0..answers.len()).filter(|index| spans_scopes(&answers[*index])));
    if !lists.is_empty() && again.as_ref().is_some_and(|it| it.log.events != write.log.events) {
        lists.into_iter().for_each(|index| commands[index] = IdFor::new("any").into());
        (found, again) = decide(decision, commands.clone(), now, tables, Until::Commit);
    }
    // Or the next call had to wait for the log to be numbered, which has since been done.
    if let Some(Ok(Reply::Acknowledge(_))) = found.get(answers.len()) {
        let answered = commands[..answers.len()].to_vec();
        (found, again) = decide(decision, answered, now, tables, Until::Commit);
    }
    // Its share may have passed over deadlines that waited behind a locked one, which has since been
    // settled. The calls are then decided without a share, and the commit may expire more.
    let passed_over = decision.commit.as_ref().is_some_and(|(_, it)| !it.locked.is_empty());
    let extent = |it: &Write| (it.log.events.clone(), it.log.size);
    if passed_over && again.as_deref().map(extent) != Some(extent(write)) {
        (found, again) =
            decide(decision, commands[..answers.len()].to_vec(), now, tables, Until::Read);
    }
    let compare = |it: &mut _| differs_only_in_expiries(decision, write, again.as_deref(), it);
    if !tables.at(with_every_deadline, compare) {
        let again = again.unwrap_or_else(|| panic!("in serial order, {commands:?} change nothing"));
        assert_same_effect(write, &again, commands);
    }
    assert_eq!(found.len(), answers.len(), "in serial order, other calls share the commit");
    // A call ahead of the first change only read, and may take its place a little earlier.
    let odd = differences(answers, &found, false);
    let moved = !odd.is_empty();
    check_earlier(decision, odd, tables);
    if settled && !moved {
        check_nothing_due_is_shown(decision, now, tables);
    }
}

fn spans_scopes(answer: &Answer) -> bool {
    use Reply::*;
    matches!(answer, Ok(ListMessages(_) | ListPendingTransactions(_) | ListOpenHolds(_)))
}

/// A call reads ahead to save round trips, and what it has met on the way is settled too. How far it
/// gets depends on the cache. So a commit may have more events, if the records, lists and events are
/// the same either way once everything that is due has been settled.
fn differs_only_in_expiries(
    decision: &Decision,
    stored: &Write,
    serial: Option<&Write>,
    tables: &mut Tables,
) -> bool {
    let events = |row: &LogRow| {
        let events: Vec<Vec<Value>> = serde_json::from_str(&row.events).unwrap();
        Vec::from_iter(events.iter().map(|it| format!("{} {}", it[1], it[2])))
    };
    // An expiry can take a position without an event.
    let count = |it: &Write| (events(&it.log).len(), it.log.size);
    let mut settled = |write: Option<&Write>| {
        tables.at(tables.tick(), |tables| {
            let first = tables.commits.len();
            write.inspect(|write| tables.store(write, -1 - tables.tick() as i64, 0));
            decide(decision, vec![Advance::new().into()], stored.log.at, tables, Until::Done);
            let rows = tables.commits[first..].iter().map(|id| &tables.log[id].row);
            let mut emitted = Vec::from_iter(rows.flat_map(events));
            emitted.sort();
            let records = Vec::from_iter(tables.records.values().map(|it| it.stored.clone()));
            let redacted = write.map(|it| it.redacted.clone()).unwrap_or_default();
            (records, tables.listings.clone().split_off(KINDS_END), emitted, redacted)
        })
    };
    count(stored) > serial.map_or((0, 0), count) && settled(Some(stored)) == settled(serial)
}

fn assert_same_effect(stored: &Write, serial: &Write, commands: &[Command]) {
    fn effect(it: &Write) -> impl PartialEq + std::fmt::Debug {
        let LogRow { size, records, events, .. } = &it.log;
        // Any commit may list a kind of record, at a place of its own.
        let listed = Vec::from_iter(it.listed.iter().filter(|(place, _)| **place > *KINDS_END));
        // An update inserts a row that is missing, as a cached entry is after a restore.
        let rows = BTreeMap::from_iter(it.updates.iter().chain(&it.inserts).map(|it| (&it.id, it)));
        (events, size, rows, listed, &it.unlisted, records, &it.redacted)
    }
    assert_eq!(effect(stored), effect(serial), "a commit is not serializable: {commands:?}");
}

fn check_read(decision: &Decision, tables: &mut Tables, settled: bool) {
    let mut odd = Vec::from_iter(0..decision.answers.len());
    tables.seen(decision.fetched, &decision.own, |tables| {
        for now in &decision.times {
            let (found, write) =
                decide(decision, decision.commands.clone(), *now, tables, Until::Commit);
            if write.is_none() && differences(&decision.answers, &found, false).is_empty() {
                if settled && !decision.read_only {
                    check_nothing_due_is_shown(decision, *now, tables);
                }
                return odd.clear();
            }
        }
    });
    check_earlier(decision, odd, tables);
}

/// The answers at the indexes `odd` must each be what its command reads from some state that the
/// book has had since the calls came.
fn check_earlier(decision: &Decision, odd: Vec<usize>, tables: &mut Tables) {
    for index in odd {
        let (command, told) = (&decision.commands[index], &decision.answers[index]);
        let (mut ticks, mut serial) = ((decision.began..=tables.tick()).rev(), None);
        let mut reads = |tick: Tick, now: Time| {
            let alone = |it: &mut _| decide(decision, vec![command.clone()], now, it, Until::Read);
            let (mut found, write) = tables.seen(tick, &decision.own, alone);
            let same = write.is_none() && found.first().is_some_and(|it| agree(told, it, false));
            serial.get_or_insert(found.pop());
            same
        };
        let fits = ticks.any(|tick| decision.times.iter().any(|now| reads(tick, *now)));
        let (times, ticks) = (&decision.times, [decision.began, decision.fetched, tables.tick()]);
        assert!(
            fits,
            "an answer is not serializable: {command:?}\n{told:?}\n{serial:?}\n{times:?} {ticks:?}"
        );
    }
}

/// A deadline that an answer depends on is settled before it, so settling the rest changes nothing.
fn check_nothing_due_is_shown(decision: &Decision, now: Time, tables: &mut Tables) {
    let Decision { commands, answers, .. } = decision;
    let found = tables.at(tables.tick(), |tables| {
        let before = tables.tick();
        decide(decision, vec![Advance::new().into()], now, tables, Until::Done);
        let answered = commands[..answers.len()].to_vec();
        (tables.tick() > before).then(|| decide(decision, answered, now, tables, Until::Done).0)
    });
    let Some(found) = found else { return };
    if let Some(index) = differences(answers, &found, true).pop() {
        let (command, told, settled) = (&commands[index], &answers[index], &found[index]);
        panic!("an answer ignores a deadline that is due: {command:?}\n{told:?}\n{settled:?}");
    }
}

fn differences(told: &[Answer], found: &[Answer], settled: bool) -> Vec<usize> {
    let same = |index: usize| found.get(index).is_some_and(|it| agree(&told[index], it, settled));
    (0..told.len()).filter(|index| !same(*index)).collect()
}

fn agree(told: &Answer, found: &Answer, settled: bool) -> bool {
    use Reply::*;
    match told {
        // These depend on when the log was numbered. The check of the events covers that.
        Ok(ListEvents(_) | ListUnacknowledged(_) | GetHistory(_) | GetExportPage(_)) => true,
        Ok(NextWork(_) | ListConsumers(_)) => true,
        Ok(NextDeadline(_)) if settled => true,
        Ok(reply) if settled && told != found => {
            found.as_ref().is_ok_and(|found| as_last_page(reply) == json!(found))
        }
        _ => told == found,
    }
}

/// A page's `next` only says that the list has another row, which may turn out to have expired.
fn as_last_page(reply: &Reply) -> Value {
    let mut reply = json!(reply);
    reply.get_mut("next").map(Value::take);
    reply
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    /// Up to the first commit, which is put together as the decision's was, and is not stored.
    Commit,
    /// The same, but it settles no deadline that it does not depend on.
    Read,
    /// To the end, storing each commit.
    Done,
}

/// Runs commands on a new engine, which has the tables to itself.
fn decide(
    decision: &Decision,
    commands: Vec<Command>,
    now: Time,
    tables: &mut Tables,
    until: Until,
) -> (Vec<Answer>, Option<Box<Write>>) {
    let (read_only, usual) = (decision.read_only, settings(&tables.name, Dialect::Postgresql));
    let mut engine = Engine::new(Settings { read_only, database_clock: false, ..usual });
    let mut action = engine.start(commands, now, 0);
    let plain =
        Grouping { calls: usize::MAX, max_changes: usize::MAX, share: false, locked: Vec::new() };
    let grouping = decision.commit.as_ref().map(|(_, grouping)| grouping.clone());
    engine.group_as(grouping.filter(|_| until == Until::Commit).unwrap_or(plain));
    loop {
        let response = match action {
            Action::Done(answers) => return (answers, None),
            Action::Ask(Request::Fetch { lock, fetch, .. }) => {
                let locked = lock.map_or(Vec::new(), |lock| lock.ids);
                let mut fetched = Fetched { locked, ..Fetched::default() };
                tables.read_records(&fetch, now.millis(), &mut fetched);
                tables.read_lists(&fetch, &mut fetched);
                fetched.head.unnumbered = None;
                Response::Fetched(fetched.into())
            }
            Action::Ask(Request::Commit { write, .. }) if !tables.passes(&write.checks) => {
                Response::Conflict
            }
            Action::Ask(Request::Commit { write, .. }) if until != Until::Done => {
                let earlier = engine.answers().to_vec();
                return ([&earlier, engine.pending_commit().unwrap().1].concat(), Some(write));
            }
            Action::Ask(Request::Commit { write, .. }) => {
                tables.store(&write, -1 - tables.tick() as i64, 0);
                Response::Committed
            }
            Action::Ask(Request::LockLog { .. }) => Response::Unnumbered(None),
            Action::Ask(Request::Number(_) | Request::Rollback) => Response::Done,
        };
        action = engine.resume(Ok(response), now);
    }
}
