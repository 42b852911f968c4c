//! Drawings of courts and tables, in which seats that are together must be near each other.

use fastrand::Rng;
use holdbook::ticketing::*;

use crate::plans::read;

/// A row's name and its seats, in steps from one seat to the next.
type Row = (String, Vec<(f64, f64)>);

fn straight(name: impl ToString, (x, y): (f64, f64), (dx, dy): (f64, f64), count: u8) -> Row {
    (name.to_string(), (0..count).map(f64::from).map(|n| (x + n * dx, y + n * dy)).collect())
}

/// The plan of these rows, turned by any angle and listed in any order.
fn drawn(rng: &mut Rng, rows: &[Row]) -> SeatPlan {
    let (sin, cos) = (rng.f64() * 6.3).sin_cos();
    let seats =
        rows.iter().flat_map(|(row, points)| points.iter().zip(1..).map(move |it| (row, it)));
    let mut lines = Vec::from_iter(seats.map(|(row, ((x, y), number))| {
        let (x, y) = (x + rng.f64() / 50.0, y + rng.f64() / 50.0);
        format!("{row},{number},{:.3},{:.3}\n", x * cos - y * sin, x * sin + y * cos)
    }));
    rng.shuffle(&mut lines);
    read(&format!("Row,Seat,X,Y\n{}", lines.concat()))
}

fn pairs(plan: &SeatPlan) -> impl Iterator<Item = (&PlanSeat, &PlanSeat)> {
    plan.seats.iter().flat_map(|a| plan.seats.iter().map(move |b| (a, b)))
}

fn beside(a: &PlanSeat, b: &PlanSeat) -> bool {
    (&a.row, a.depth, a.column + 1) == (&b.row, b.depth, b.column)
}

fn behind(a: &PlanSeat, b: &PlanSeat) -> bool {
    (a.depth + 1, a.column) == (b.depth, b.column)
}

/// How many pairs are side by side, and how many one behind the other. All must be near.
fn together(plan: &SeatPlan, step: f64) -> (usize, usize) {
    for (a, b) in pairs(plan) {
        let distance = ((a.x - b.x) as f64).hypot((a.y - b.y) as f64) / 100.0;
        assert!(!beside(a, b) || distance < 1.5, "{a:?} is not beside {b:?}");
        assert!(!behind(a, b) || distance < step, "{a:?} is not in front of {b:?}");
    }
    let count = |related: fn(&PlanSeat, &PlanSeat) -> bool| {
        pairs(plan).filter(|(a, b)| related(a, b)).count()
    };
    (count(beside), count(behind))
}

/// Three rows on each side of a court, from the inside out.
fn court(name: impl Fn(usize, u8) -> String) -> Vec<(i64, Row)> {
    let rows = (0..3_u8).flat_map(|back| {
        let out = 2.0 + 1.2 * f64::from(back);
        let sides = [
            straight(name(0, back), (0.0, -out), (1.0, 0.0), 8),
            straight(name(1, back), (7.0 + out, 0.0), (0.0, 1.0), 5),
            straight(name(2, back), (0.0, 4.0 + out), (1.0, 0.0), 8),
            straight(name(3, back), (-out, 0.0), (0.0, 1.0), 5),
        ];
        sides.map(|row| (i64::from(back) + 1, row))
    });
    rows.collect()
}

#[test]
fn rows_round_a_court_are_ordered_on_each_side() {
    let ordered = |side: usize, back: u8| format!("{}{back}", ["N", "E", "S", "W"][side]);
    let unordered = |side: usize, back: u8| "x".repeat(1 + side * 3 + usize::from(back));
    for (seed, court) in (0..40).zip([court(ordered), court(unordered)].iter().cycle()) {
        println!("seed {seed}");
        let plan =
            drawn(&mut Rng::with_seed(seed), &Vec::from_iter(court.iter().map(|it| it.1.clone())));
        assert_eq!(together(&plan, 1.3), (3 * 22, 2 * 26));
        for (depth, (row, _)) in court {
            assert!(
                plan.seats.iter().all(|seat| *seat.row != **row || seat.depth == *depth),
                "{row}"
            );
        }
    }
}

#[test]
fn a_row_that_goes_round_a_court_is_ordered_on_each_side_too() {
    let mut rings = Vec::from_iter((0..3).map(|back| (back.to_string(), Vec::new())));
    for (depth, (_, points)) in court(|_, _| String::new()) {
        rings[depth as usize - 1].1.extend(points);
    }
    for seed in 0..20 {
        println!("seed {seed}");
        assert_eq!(together(&drawn(&mut Rng::with_seed(seed), &rings), 1.3), (3 * 22, 2 * 26));
    }
}

#[test]
fn two_rows_that_face_each_other_across_a_court_are_not_together() {
    let rows = [straight("A", (0.0, 0.0), (1.0, 0.0), 6), straight("B", (0.0, 9.0), (1.0, 0.0), 6)];
    assert_eq!(together(&drawn(&mut Rng::with_seed(0), &rows), 0.0), (10, 0));
}

#[test]
fn a_wing_at_the_back_is_not_taken_for_a_front_row() {
    let mut rows =
        Vec::from_iter((1..=4).map(|row| straight(row, (0.0, f64::from(row)), (1.0, 0.0), 8)));
    rows.push(straight(5, (9.0, 5.0), (0.7, -0.7), 3));
    let plan = drawn(&mut Rng::with_seed(0), &rows);
    assert!(plan.seats.iter().all(|seat| seat.depth.to_string() == *seat.row));
}

#[test]
fn seats_at_a_table_go_by_where_they_are() {
    let benches = (0..8_u8).map(|n| (2.4 * f64::from(n % 2), f64::from(n / 2)));
    let round = (0..8).map(|n| (f64::from(n * 3) * std::f64::consts::FRAC_PI_4).sin_cos());
    let round = round.map(|(x, y)| (1.3 * x, 1.3 * y));
    for seed in 0..20 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        assert_eq!(
            together(&drawn(&mut rng, &[("1".into(), benches.clone().collect())]), 2.5),
            (6, 4)
        );
        assert_eq!(
            together(&drawn(&mut rng, &[("1".into(), round.clone().collect())]), 0.0),
            (7, 0)
        );
    }
}
