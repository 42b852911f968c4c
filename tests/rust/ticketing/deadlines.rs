//! Deadlines behind a backlog of others, and after a wrong clock.

use holdbook::Operations;
use holdbook::ticketing::*;

use crate::house::House;

const YEAR_MS: i64 = 365 * 86_400_000;

/// `a` has an unpaid order and `b` a hold. Both have just run out, after 40 holds of other shows.
fn behind_a_backlog() -> (House, TicketOrder, SeatHold) {
    let mut house = House::new(8, 8, |show| show.payment_seconds(300));
    let other = AddPerformance::new("other", "hall", "KRW", [SetTicketPrice::new("standard", 1)]);
    house.desk().add_performance(other).unwrap();
    for till in 0..40 {
        let hold = HoldSeats::new("other", format!("till-{till}")).block("A").count(1);
        let hold = hold.channel(SalesChannel::BoxOffice);
        house.keyed(|desk, key| desk.hold_seats(key, hold)).unwrap();
    }
    for buyer in ["a", "b"] {
        house.now += 10;
        house.join(buyer, 2);
    }
    let (order, hold) = (house.order("a"), house.hold("b"));
    house.now += 300_000;
    (house, order, hold)
}

#[test]
fn no_read_shows_expired_seats_as_held() {
    let reads: [fn(&mut House, TicketOrder, SeatHold) -> bool; 6] = [
        |house, _, _| house.place("b").hold.is_none(),
        |house, _, _| house.desk().performance("show").unwrap().held == 0,
        |house, _, _| {
            let seats = house.desk().availability("show").unwrap();
            !seats.sections[0].statuses.contains('h')
        },
        |house, _, hold| {
            let hold = house.desk().seat_hold(GetSeatHold::new(hold.id, "b")).unwrap();
            hold.status == SeatHoldStatus::Expired
        },
        |house, _, _| {
            let orders = house.desk().orders(ListTicketOrders::new().buyer("a")).unwrap();
            orders.items[0].status == TicketOrderStatus::Expired
        },
        |house, order, _| house.pay(&order).late,
    ];
    for (index, read) in reads.into_iter().enumerate() {
        let (mut house, order, hold) = behind_a_backlog();
        assert!(read(&mut house, order, hold), "read {index}");
    }
}

#[test]
fn every_admission_from_a_clock_that_was_ahead_ends_on_time() {
    let mut house = House::new(1, 1, |show| show.max_inside(250));
    house.now = YEAR_MS;
    for buyer in 0..251 {
        house.now += 10;
        house.join(&buyer.to_string(), 1);
    }
    house.now = 0;
    assert_eq!(house.place("250").status, QueueStatus::Waiting);
    house.now = 900_000;
    let show = house.desk().performance("show").unwrap();
    assert_eq!((show.waiting, show.inside), (0, 1));
    house.at().advance(()).unwrap();
    assert_eq!(house.findings(), [""; 0]);
}

#[test]
fn the_reply_to_a_change_has_a_higher_version_than_the_reply_before() {
    let mut house = House::new(2, 2, |show| show);
    let mut versions = vec![house.place("a").version, house.join("a", 1).version];
    let verdict = RecordVerdict::new("show", "a", BotVerdict::Pass);
    versions.push(house.keyed(|desk, key| desk.record_verdict(key, verdict)).unwrap().version);
    versions.extend([house.hold("a").version, house.order("a").version]);
    let end = EndAdmission::new("show", "a");
    versions.push(house.keyed(|desk, key| desk.end_admission(key, end)).unwrap().version);
    assert!(versions.is_sorted_by(|earlier, later| earlier < later), "{versions:?}");
    assert_eq!(versions.pop(), Some(house.place("a").version));
}
