//! A large fetch under locks is several statements, and another writer can commit between two of
//! them. Only about one seed in a thousand has that happen to a row that matters.

use fastrand::Rng;
use holdbook::driver::Dialect::Mysql;
use holdbook::driver::engine::{Action, Engine, Fetched, Request, Response, Settings};
use holdbook::ledger::{AddCurrency, GetHold, HoldStatus, OpenAccount, PlaceHold};
use holdbook::{Advance, Command, Duration, Reply, Time};

use crate::database::Database;
use crate::host::{Host, settings};

/// With `reversed`, the newer copy of the hold comes ahead of the one that the cache has.
fn read_a_hold_while_another_writer_expires_it(reversed: bool) {
    let (db, mut rng) = (&mut Database::new("bank", Mysql, 1000, 0), Rng::with_seed(0));
    let own = Settings { database_clock: false, ..settings("bank", Mysql) };
    let (mut engine, mut other) = (Engine::new(own.clone()), Host::new(own, db));
    let mut ask = |db: &mut Database, command: Command| {
        other.call(vec![command], db, 0, &mut rng).remove(0).unwrap()
    };
    ask(db, AddCurrency::new("KRW", 0).into());
    for id in ["kim", "shop"] {
        ask(db, OpenAccount::new(id, "KRW").allow_negative(true).into());
    }
    let hold = Command::from(PlaceHold::new("kim", "shop", 1).ttl(Duration::from_millis(1000)));
    let Reply::PlaceHold(hold) = ask(db, hold.key("hold")) else { panic!() };

    db.now = 2000;
    let (now, mut splits) = (Time::from_millis(db.now), 0);
    let mut action = engine.start(vec![GetHold::new(hold.id).into()], now, 0);
    let told = loop {
        let response = match action {
            Action::Done(mut answers) => break answers.remove(0).unwrap(),
            Action::Ask(Request::Fetch { lock, fetch, .. }) => {
                let mut fetched = Fetched::default();
                db.tables.read_records(&fetch, db.now, &mut fetched);
                if let Some(lock) = lock {
                    assert!(!lock.wait, "the other writer has the locks");
                    ask(db, Advance::new().into());
                    (fetched.torn, splits) = (true, splits + 1);
                }
                db.tables.read_lists(&fetch, &mut fetched);
                if reversed && fetched.torn {
                    let mut newer = Fetched::default();
                    let mut uncached = fetch.clone();
                    uncached.records.iter_mut().for_each(|(_, version)| *version = 0);
                    db.tables.read_records(&uncached, db.now, &mut newer);
                    fetched.records.splice(..0, newer.records);
                }
                Response::Fetched(fetched.into())
            }
            Action::Ask(Request::Rollback) => Response::Done,
            Action::Ask(request) => panic!("{request:?}"),
        };
        action = engine.resume(Ok(response), now);
    };
    let Reply::GetHold(told) = told else { panic!() };
    assert_eq!((splits, told.status), (1, HoldStatus::Released));
}

#[test]
fn an_older_record_is_not_believed_for_having_no_deadline_in_a_newer_list() {
    read_a_hold_while_another_writer_expires_it(false);
}

#[test]
fn a_record_that_comes_in_two_versions_is_not_taken_for_damaged() {
    read_a_hold_while_another_writer_expires_it(true);
}
