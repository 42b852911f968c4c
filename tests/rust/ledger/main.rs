//! The book and its ledger, beyond what scenario files can say.
#![cfg(test)]

mod against_model;
mod audit;
mod between_banks;
mod currency;
mod dated;
mod edges;
mod excuses;
mod footprint;
mod limits;
mod mangled;
mod migrated;
mod model;
mod scale;
mod typed;
mod wire;

/// The seeds of a property test. `make soak` asks for more of them.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let factor = std::env::var("HOLDBOOK_SEED_FACTOR").map_or(1, |text| text.parse().unwrap());
    0..usual * factor
}
