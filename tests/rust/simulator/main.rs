//! Several hosts and banks over a simulated database, under faults that each seed draws for itself.
//! `docs/testing.md` says what is simulated and what is checked.
//!
//! `HOLDBOOK_SEED` replays one seed. `HOLDBOOK_COMMANDS` runs seeds from `HOLDBOOK_FIRST_SEED` on
//! until that many commands have been answered. `HOLDBOOK_THREADS` limits how many run at once.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod auditor;
mod clients;
mod database;
mod gist;
mod host;
mod mishaps;
mod mix;
mod post;
mod split_fetch;
mod stopped_clock;
mod tally;
mod world;

use std::panic::catch_unwind;
use std::sync::Mutex;

use tally::Tally;
use world::World;

const USUAL_SEEDS: u64 = 12;
/// A run of this many commands must reach every word.
const THOROUGH: u64 = 5_000_000;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().filter(|text| !text.is_empty()).map(|text| text.parse().unwrap())
}

/// Runs seeds side by side, for as long as `wanted` says, and stops at the first failure.
fn run(first: u64, wanted: impl Fn(u64, &Tally) -> bool + Sync) -> Tally {
    let shared = Mutex::new((first, Tally::default(), None));
    let take = || {
        let (next, tally, failed) = &mut *shared.lock().unwrap();
        *next += 1;
        Some(*next - 1).filter(|seed| failed.is_none() && wanted(*seed, tally))
    };
    let cores = std::thread::available_parallelism().unwrap().get() as u64;
    std::thread::scope(|scope| {
        for _ in 0..setting("HOLDBOOK_THREADS").unwrap_or(cores) {
            scope.spawn(|| {
                while let Some(seed) = take() {
                    let outcome = catch_unwind(|| World::new(seed).run());
                    let (_, tally, failed) = &mut *shared.lock().unwrap();
                    match outcome {
                        Ok((part, _)) => tally.add(part),
                        Err(_) => *failed = Some(seed.min(failed.unwrap_or(seed))),
                    }
                    if tally.seeds > 0 && tally.seeds.is_multiple_of(500) {
                        println!("{} commands, {} writes so far", tally.commands, tally.writes);
                    }
                }
            });
        }
    });
    let (_, tally, failed) = shared.into_inner().unwrap();
    if let Some(seed) = failed {
        panic!("seed {seed} failed. Replay it with: make simulate SEED={seed}");
    }
    tally
}

#[test]
fn every_promise_holds_under_faults() {
    if let Some(seed) = setting("HOLDBOOK_SEED") {
        let world = World::new(seed).traced();
        world.run().0.report();
        return;
    }
    let (first, commands) = (setting("HOLDBOOK_FIRST_SEED"), setting("HOLDBOOK_COMMANDS"));
    let first = first.unwrap_or(0);
    let tally = run(first, |seed, tally| match commands {
        Some(commands) => tally.commands < commands,
        None => seed < first + USUAL_SEEDS,
    });
    let (words, holes) = tally.report();
    let allowed = if tally.commands < THOROUGH { words / 4 } else { 0 };
    let missed =
        |list, words: &[&str]| words.iter().any(|it| holes.contains(&format!("{list} {it}")));
    let tame = missed("database", &tally::DATABASE) || missed("callers", &tally::CALLERS);
    assert!(holes.len() <= allowed && !tame, "the run never reached {holes:?}");
}

#[test]
fn a_seed_replays_exactly() {
    let digest = |seed| World::new(seed).shortened(150).run().1;
    let first = digest(3);
    assert_eq!(first, digest(3));
    assert_ne!(first, digest(9));
}
