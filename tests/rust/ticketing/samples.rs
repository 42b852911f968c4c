//! Plans from outside the project: `make check-plans PLANS=folder`.

use std::collections::BTreeSet;

use holdbook::ticketing::*;

use crate::oracle::{Ask, compare, random_taken};
use crate::plans::{read, runs};

/// Reads a sample, and compares the search with brute force on it.
fn sample(name: &str) -> SeatPlan {
    let path = std::path::Path::new(&std::env::var("HOLDBOOK_PLANS").unwrap()).join(name);
    let (plan, mut rng) =
        (read(&std::fs::read_to_string(path).unwrap()), fastrand::Rng::with_seed(1));
    for (count, percent) in [(1, 50), (4, 40), (6, 60), (8, 50)] {
        let ask = Ask { count, allow_split: true, wheelchair: false };
        compare(&plan, &random_taken(&mut rng, &plan, percent), &ask);
    }
    plan
}

/// The best seats when only those in `row` that are `free` are not taken.
fn among(plan: &SeatPlan, (block, row): (&str, &str), free: &[&str]) -> Option<Vec<String>> {
    let taken =
        plan.seats.iter().filter(|seat| &*seat.row != row || !free.contains(&&*seat.number));
    let request = FindBestSeats::new(plan.clone(), block, free.len() as i64);
    let found = best_seats(request.taken(taken.map(PlanSeat::name).collect::<Vec<_>>())).unwrap();
    found.map(|found| found.seats.iter().map(|seat| seat.number.to_string()).collect())
}

#[test]
#[ignore = "needs the folder of sample plans"]
fn the_pretix_demo() {
    let plan = sample("pretix-demo.json");
    assert_eq!(plan.seats.len(), 1057);
    assert!(matches!(&plan.warnings[..], [warning] if warning.starts_with("84 seat guids")));
    assert_eq!(runs(&plan, "Ground floor", "1"), [3, 10, 10, 3]);
    assert_eq!(runs(&plan, "Ground floor", "17"), [4, 10, 10, 4]);
    assert_eq!(runs(&plan, "Balcony", "17"), [33]);
    assert_eq!(among(&plan, ("Ground floor", "1"), &["1-3", "1-4"]), None);
    assert_eq!(among(&plan, ("Ground floor", "1"), &["1-4", "1-5"]).unwrap(), ["1-4", "1-5"]);
    let stalls = plan.seats.iter().filter(|seat| &*seat.block == "Ground floor");
    assert!(stalls.clone().all(|seat| seat.depth.to_string() == *seat.row));
    assert_eq!(stalls.map(|seat| seat.x - seat.column * 100).collect::<BTreeSet<_>>().len(), 1);
}

#[test]
#[ignore = "needs the folder of sample plans"]
fn odd_and_even_numbers() {
    let plan = sample("odd-even.csv");
    assert_eq!(among(&plan, ("Stalls", "A"), &["1", "2", "3", "4"]).unwrap(), ["3", "1", "2", "4"]);
    assert_eq!(among(&plan, ("Stalls", "A"), &["2", "3"]), None);
    assert_eq!(among(&plan, ("Stalls", "B"), &["11", "9"]), None);
}
