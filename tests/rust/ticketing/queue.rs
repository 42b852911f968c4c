//! The order and the pace of admissions, and what a sale writes.

use holdbook::ledger::{Force, OpenAccount};
use holdbook::ticketing::*;
use holdbook::{Operations, Time};

use crate::house::House;

/// The buyers in the order of their admissions, each with its time.
fn admissions(house: &mut House, buyers: usize) -> Vec<(i64, usize)> {
    let mut places: Vec<_> =
        (0..buyers).map(|buyer| (house.place(&buyer.to_string()), buyer)).collect();
    places.sort_by_key(|(place, _)| place.turn);
    places.into_iter().map(|(place, buyer)| (place.admitted_at.unwrap().millis(), buyer)).collect()
}

#[test]
fn buyers_are_admitted_in_turn_and_no_second_has_more_than_the_rate() {
    for rate in [1, 3, 7, 100, 1500] {
        let mut rng = fastrand::Rng::with_seed(rate as u64);
        let mut house = House::new(1, 1, |show| show.admit_per_second(rate as i64));
        let buyers = (rate * 2).clamp(60, 1600);
        for buyer in 0..buyers {
            house.now += if rate < 100 && rng.u8(..10) == 0 { rng.i64(0..8000) } else { 0 };
            house.join(&buyer.to_string(), 1);
        }
        for _ in 0..20 {
            house.now += 5000;
            house.place("0");
        }
        let admitted = admissions(&mut house, buyers);
        assert!(admitted.iter().map(|(_, buyer)| *buyer).eq(0..buyers));
        let spans: Vec<_> = admitted.windows(rate + 1).map(|run| run[rate].0 - run[0].0).collect();
        assert_eq!(spans.iter().min(), Some(&1000), "at {rate} a second");
    }
}

#[test]
fn a_timer_and_steady_polls_each_admit_at_the_full_rate() {
    for pause in [None, Some(1500), Some(3000), Some(5000)] {
        let mut house = House::new(1, 1, |show| show);
        for buyer in 0..1600 {
            house.join(&buyer.to_string(), 1);
        }
        while house.now < 15_000 {
            let due = house.at().next_deadline(()).unwrap().unwrap().millis();
            house.now = pause.map_or(due, |pause| house.now + pause);
            house.at().advance(()).unwrap();
        }
        assert_eq!(house.desk().performance("show").unwrap().inside, 1501, "{pause:?}");
    }
}

#[test]
fn an_outage_ends_in_no_burst_and_costs_no_waiting_buyer_a_turn() {
    // Under the cap, it is during the outage that room is made.
    for (cap, outage) in [(0, 7000), (0, 3_600_000), (200, 3_600_000)] {
        let mut house = House::new(1, 1, |show| show.max_inside(cap));
        for buyer in 0..1000 {
            house.join(&buyer.to_string(), 1);
        }
        house.now = 1990;
        let before = house.place("999");
        assert_eq!(before.rank, Some(800));

        house.now += outage;
        assert_eq!(house.place("999").rank, Some(799));
        let first = house.place("200");
        assert_eq!(first.expires_at, Some(Time::from_millis(house.now + 900_000)));
        assert_eq!(house.place("999").version, first.version);
        house.now += 999;
        assert_eq!(house.place("999").rank, Some(700));
        assert_eq!(house.findings(), [""; 0]);
    }
}

fn draw(seed: &str) -> Vec<usize> {
    let mut house =
        House::new(1, 1, |show| show.opens_at(Time::from_millis(1000)).shuffle_seed(seed));
    for buyer in 0..60 {
        house.now = if buyer < 50 { 999 } else { 1000 };
        house.join(&buyer.to_string(), 1);
    }
    let mut told: Vec<_> = (0..60).collect();
    told.sort_by_cached_key(|buyer| house.place(&buyer.to_string()).rank);
    house.now += 1000;
    let admitted = admissions(&mut house, 60);
    assert!(admitted.iter().map(|(at, _)| *at).eq((1000..1600).step_by(10)));
    assert!(admitted.iter().map(|(_, buyer)| buyer).eq(&told));
    told
}

#[test]
fn early_buyers_are_shuffled_by_the_seed_and_admitted_as_they_were_told() {
    let order = draw("one");
    assert!(!order[..50].is_sorted() && order[50..].iter().copied().eq(50..60));
    assert_eq!(order, draw("one"));
    assert_ne!(order, draw("two"));
}

#[test]
fn polling_writes_nothing_and_closing_leaves_no_deadline() {
    let mut house = House::new(1, 8, |show| show.max_inside(2));
    for buyer in 0..3000 {
        house.join(&buyer.to_string(), 1);
    }
    house.now += 10;
    let version = house.place("1").version;
    house.now += 60_000;
    let last = house.place("2999");
    assert_eq!((last.rank, last.version), (Some(2998), version));

    house.hold("0");
    house.desk().close_performance("show").unwrap();
    // The next call about the performance empties its queue.
    house.place("0");
    assert_eq!(house.at().next_deadline(()).unwrap(), None);
    assert_eq!(house.findings(), [""; 0]);
}

#[test]
fn a_hold_in_a_block_of_100_000_seats_writes_little_and_changes_one_section() {
    let mut house = House::new(250, 400, |show| show);
    house.join("a", 8);
    let before = house.desk().availability("show").unwrap();
    assert_eq!(
        before.sections.iter().map(|section| section.statuses.len()).sum::<usize>(),
        100_000
    );
    house.hold("a");

    let changes = house.desk().availability(GetSeatAvailability::new("show").since(before.version));
    let [section] = &changes.unwrap().sections[..] else { panic!("one section has changed") };
    assert_eq!((section.first, section.statuses.find("hhhhhhhh")), (0, Some(196)));
    let commit = house.export().into_iter().find(|line| line.contains("seat_hold.placed"));
    let commit: serde_json::Value = serde_json::from_str(&commit.unwrap()).unwrap();
    let kinds = Vec::from_iter(commit["records"].as_array().unwrap().iter().map(|it| &it["kind"]));
    assert_eq!(kinds, ["scope", "seat_section", "ticket_buyer", "seat_hold"]);
    assert!(commit["records"].to_string().len() < 2000);
}

#[test]
fn a_payment_that_the_ledger_cannot_hold_is_parked_and_not_refused() {
    let mut house = House::new(1, 4, |show| show);
    house.at().ledger().open_account(OpenAccount::new("mint", "KRW")).unwrap();
    house.at().ledger().force("fill", Force::new("mint", "sales", i128::MAX, "fill it")).unwrap();
    house.join("a", 1);
    let order = house.order("a");
    assert_eq!(house.pay(&order).reason, Some(TicketPaymentReason::NotPostable));
    assert_eq!(house.findings(), [""; 0]);
}
