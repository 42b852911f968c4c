//! Seeded runs of a market with two workers, crashes and an unreliable LP. What is expected is
//! worked out from replies alone, and shares no code with the core.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod audit;
mod deadlines;
mod invariants;
mod market;
mod model;
mod redaction;
mod rounding;
mod world;

use std::collections::BTreeSet;

use world::World;

/// A run that never reached these would prove little.
const MUST_HAPPEN: &[&str] = &[
    "order awaiting_lp",
    "order completed",
    "order partly_completed",
    "cancelled buyer",
    "cancelled expired",
    "cancelled lp_silent",
    "cancelled match_failed",
    "cancelled unpaid",
    "leg peer",
    "leg lp",
    "leg partner",
    "review disputed",
    "review paid_late",
    "review paid_after_release",
    "refused match_claim_lost",
    "refused leg_not_covered",
    "refused account_frozen",
    "refused too_many_match_orders",
    "refused match_buyer_paused",
    "LP timed out",
    "buyer frozen",
    "lowered",
    "given back",
    "left to an older order",
    "accepted too late",
];

#[test]
fn markets_keep_their_invariants() {
    let factor = std::env::var("HOLDBOOK_SEED_FACTOR").map_or(1, |factor| factor.parse().unwrap());
    let mut seen = BTreeSet::new();
    for seed in 0..24 * factor {
        println!("seed {seed}");
        let mut world = World::new(seed);
        for _ in 0..150 {
            world.step();
        }
        world.wind_down();
        seen.append(&mut world.seen);
    }
    let missed: Vec<_> = MUST_HAPPEN.iter().filter(|what| !seen.contains(**what)).collect();
    assert!(missed.is_empty(), "no run reached {missed:?}");
}
