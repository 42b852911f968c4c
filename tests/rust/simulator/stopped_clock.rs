//! With a clock that stands still, two commits can replace the same rows at the same time. No seed
//! comes upon that, since time passes in each.

use fastrand::Rng;
use holdbook::driver::Dialect::Postgresql;
use holdbook::driver::engine::Settings;
use holdbook::ledger::{AddCurrency, ExtendHold, GetHold, OpenAccount, PlaceHold};
use holdbook::{Command, Duration, Reply, Time};

use crate::database::Database;
use crate::host::{Host, settings};

#[test]
fn a_row_that_was_rolled_back_is_not_taken_for_its_successor() {
    let (db, mut rng) = (&mut Database::new("bank", Postgresql, 1000, 0), Rng::with_seed(0));
    let own = Settings { database_clock: false, ..settings("bank", Postgresql) };
    let mut caller = Host::new(Settings { in_callers_transaction: true, ..own.clone() }, db);
    let mut other = Host::new(own, db);
    let mut ask = |host: &mut Host, db: &mut Database, command: Command| {
        host.call(vec![command], db, 0, &mut rng).remove(0).unwrap()
    };
    ask(&mut other, db, AddCurrency::new("KRW", 0).into());
    for id in ["kim", "shop"] {
        ask(&mut other, db, OpenAccount::new(id, "KRW").allow_negative(true).into());
    }
    let hold = Command::from(PlaceHold::new("kim", "shop", 1).ttl(Duration::from_millis(1000)));
    let Reply::PlaceHold(hold) = ask(&mut other, db, hold.key("hold")) else { panic!() };
    let [undone, stored] = [2000, 3000].map(Time::from_millis);

    db.begin(&mut caller.connection);
    ask(&mut caller, db, ExtendHold::new(hold.id, undone).into());
    db.end_transaction(&mut caller.connection);
    ask(&mut other, db, ExtendHold::new(hold.id, stored).into());

    db.begin(&mut caller.connection);
    let Reply::GetHold(told) = ask(&mut caller, db, GetHold::new(hold.id).into()) else { panic!() };
    assert_eq!(told.expires_at, Some(stored));
}
