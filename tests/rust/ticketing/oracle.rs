//! The search against brute force: list every way to seat a party, and grade each.

use std::collections::BTreeSet;

use fastrand::Rng;
use holdbook::ticketing::*;

fn is_run(seats: &[&PlanSeat]) -> bool {
    seats.windows(2).all(|pair| neighbours(pair[0], pair[1]))
}

fn neighbours(a: &PlanSeat, b: &PlanSeat) -> bool {
    (&a.block, &a.row, a.depth) == (&b.block, &b.row, b.depth) && (a.column - b.column).abs() == 1
}

fn for_wheelchair(seat: &PlanSeat) -> bool {
    seat.marks.contains(&SeatMark::Wheelchair)
}

/// Every set of `count` that is at most two runs, each found by trying every seat for each place.
fn candidates<'a>(usable: &[&'a PlanSeat], count: usize) -> Vec<Vec<&'a PlanSeat>> {
    let mut sets = vec![Vec::<&PlanSeat>::new()];
    for seat in usable {
        let grown =
            sets.iter().filter(|set| set.len() < count).map(|set| [&set[..], &[*seat]].concat());
        let hopeful = |set: &Vec<&PlanSeat>| {
            set[set.len() - 1].depth - set[0].depth <= 1
                && set.chunk_by(|a, b| a.depth == b.depth).all(is_run)
        };
        sets.extend(grown.filter(hopeful).collect::<Vec<_>>());
    }
    sets.retain(|set| set.len() == count);
    sets
}

pub struct Ask {
    pub count: usize,
    pub allow_split: bool,
    pub wheelchair: bool,
}

/// The best seats, and in how many ways the party fits in one row.
pub fn brute_force(
    plan: &SeatPlan,
    block: &str,
    taken: &BTreeSet<SeatName>,
    ask: &Ask,
) -> (Option<Vec<SeatName>>, i64) {
    let mut all: Vec<_> = plan.seats.iter().filter(|seat| &*seat.block == block).collect();
    all.sort_by_key(|seat| (seat.depth, seat.column));
    let columns = || all.iter().map(|seat| seat.column);
    let double_centre = columns().min().unwrap() + columns().max().unwrap();
    let mut usable = all.clone();
    usable
        .retain(|seat| !taken.contains(&seat.name()) && (ask.wheelchair || !for_wheelchair(seat)));

    let mut sets = candidates(&usable, ask.count);
    sets.retain(|set| !ask.wheelchair || set.iter().any(|seat| for_wheelchair(seat)));
    let runs = sets.iter().filter(|set| is_run(set)).count() as i64;
    let graded = sets.iter().filter_map(|set| {
        let parts: Vec<_> = set.chunk_by(|a, b| a.depth == b.depth).collect();
        let shared = set.len() - set.iter().map(|seat| seat.column).collect::<BTreeSet<_>>().len();
        if parts.len() == 2 && (!ask.allow_split || shared == 0) {
            return None;
        }
        let left = || usable.iter().filter(|seat| !set.contains(seat));
        let beside = left().filter(|seat| set.iter().any(|own| neighbours(own, seat)));
        let stranded = beside.filter(|seat| !left().any(|other| neighbours(seat, other))).count();
        let off = |part: &&[&PlanSeat]| {
            (part[0].column + part[part.len() - 1].column - double_centre).abs()
        };
        let off_centre: i64 = parts.iter().map(off).sum();
        let starts: Vec<_> = parts.iter().map(|part| part[0].column).collect();
        let (front, shared) = (-(parts[0].len() as i64), -(shared as i64));
        Some(((parts.len(), set[0].depth, shared, stranded, off_centre, front, starts), set))
    });
    let best = graded.min_by(|a, b| a.0.cmp(&b.0));
    (best.map(|(_, set)| set.iter().map(|seat| seat.name()).collect()), runs)
}

/// Blocks with aisles, gangways, rows side by side and meaningless numbers, listed in any order.
fn random_plan(rng: &mut Rng) -> SeatPlan {
    let mut seats = Vec::new();
    for block in ["A", "B", "C"] {
        let (mut depth, wide) = (rng.i64(-3..3), rng.u8(..8) == 0);
        for row in 0..rng.u8(1..if wide { 3 } else { 9 }) {
            depth += if rng.u8(..6) == 0 { 2 } else { 1 };
            let (mut column, halfway) = (rng.i64(-3..3), rng.i64(0..40));
            for _ in 0..rng.u8(1..if wide { 90 } else { 12 }) {
                column += if rng.u8(..if wide { 40 } else { 7 }) == 0 { 2 } else { 1 };
                let row = format!("{row}{}", if column < halfway { "L" } else { "R" });
                let name = SeatName::new(block, row, rng.u64(..).to_string());
                seats.push(PlanSeat::new(name, "standard", depth, column));
                if rng.u8(..if wide { 60 } else { 12 }) == 0 {
                    seats.last_mut().unwrap().marks.push(SeatMark::Wheelchair);
                }
            }
        }
    }
    rng.shuffle(&mut seats);
    SeatPlan::new(seats)
}

/// Compares each block's best seats, and the ranking. Returns, for each block, whether it split.
pub fn compare(plan: &SeatPlan, taken: &BTreeSet<SeatName>, ask: &Ask) -> Vec<Option<bool>> {
    let (count, names) = (ask.count as i64, taken.iter().cloned().collect::<Vec<_>>());
    let (mut blocks, mut expected, mut splits) = (Vec::new(), Vec::new(), Vec::new());
    for seat in &plan.seats {
        if !blocks.contains(&seat.block) {
            blocks.push(seat.block.clone());
        }
    }
    for block in blocks {
        let (best, runs) = brute_force(plan, &block, taken, ask);
        let request = FindBestSeats::new(plan.clone(), &block, count).taken(names.clone());
        let found =
            best_seats(request.allow_split(ask.allow_split).wheelchair(ask.wheelchair)).unwrap();
        assert_eq!(
            found.as_ref().map(|found| found.seats.iter().map(PlanSeat::name).collect()),
            best
        );
        assert!(found.as_ref().is_none_or(|found| found.split == (runs == 0)));
        splits.push(found.map(|found| found.split));
        expected.extend(best.map(|_| (block, runs)));
    }
    expected.sort_by_key(|(_, runs)| -runs);
    let request = RankBlocks::new(plan.clone(), count).taken(names);
    let ranked =
        rank_blocks(request.allow_split(ask.allow_split).wheelchair(ask.wheelchair)).unwrap();
    assert_eq!(
        ranked.into_iter().map(|found| (found.block, found.runs)).collect::<Vec<_>>(),
        expected
    );
    splits
}

pub fn random_taken(rng: &mut Rng, plan: &SeatPlan, percent: u8) -> BTreeSet<SeatName> {
    plan.seats.iter().filter(|_| rng.u8(..100) < percent).map(PlanSeat::name).collect()
}

#[test]
fn the_search_and_the_ranking_agree_with_brute_force() {
    let mut outcomes = Vec::new();
    for seed in 0..300 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let plan = random_plan(&mut rng);
        let percent = rng.u8(10..70);
        let ask = Ask {
            count: rng.usize(1..=8),
            allow_split: rng.u8(..4) > 0,
            wheelchair: rng.u8(..4) == 0,
        };
        outcomes.extend(compare(&plan, &random_taken(&mut rng, &plan, percent), &ask));
    }
    for outcome in [None, Some(false), Some(true)] {
        assert!(
            outcomes.iter().filter(|seen| **seen == outcome).count() > 50,
            "{outcome:?} is rare"
        );
    }
}

#[test]
fn the_largest_parties_are_found_across_the_edges_of_words() {
    let plan = grid_plan(GridPlan::new(vec![GridBlock::new("A", 1, 150)])).unwrap();
    for count in [31, 32] {
        for first in 0..=150 - count {
            let free = &plan.seats[first..first + count];
            let taken: Vec<_> =
                plan.seats.iter().filter(|seat| !free.contains(seat)).map(PlanSeat::name).collect();
            let found =
                best_seats(FindBestSeats::new(plan.clone(), "A", count as i64).taken(taken));
            assert_eq!(found.unwrap().unwrap().seats, free);
        }
    }
}
