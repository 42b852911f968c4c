//! A seeded shuffle that is computed one item at a time, in either direction, so that opening a
//! shuffled queue rewrites nothing.
//!
//! It is the swap-or-not shuffle of Hoang, Morris and Rogaway: each round pairs every position with
//! another, and a coin decides for each pair whether it swaps. Stored queues depend on its results,
//! so it never changes.

use sha2::{Digest, Sha256};

const ROUNDS: u64 = 128;

pub(super) fn key(seed: &str) -> [u32; 2] {
    let d = Sha256::digest(seed);
    [u32::from_le_bytes([d[0], d[1], d[2], d[3]]), u32::from_le_bytes([d[4], d[5], d[6], d[7]])]
}

/// The position of `item` after `count` items are shuffled. Items and positions count from 0.
pub(super) fn forward(key: [u32; 2], count: i64, item: i64) -> i64 {
    (0..ROUNDS).fold(item, |at, round| swap_or_not(key, count, at, round))
}

/// The item that lands at `position`.
pub(super) fn backward(key: [u32; 2], count: i64, position: i64) -> i64 {
    (0..ROUNDS).rev().fold(position, |at, round| swap_or_not(key, count, at, round))
}

fn swap_or_not([low, high]: [u32; 2], count: i64, at: i64, round: u64) -> i64 {
    let round = mix(mix(u64::from(high) << 32 | u64::from(low)).wrapping_add(round));
    let partner = ((round >> 2) as i64 - at).rem_euclid(count);
    if mix(round ^ at.max(partner) as u64) & 1 == 1 { partner } else { at }
}

/// The output function of SplitMix64.
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_a_permutation_that_can_be_undone() {
        for count in [1, 2, 3, 64, 257] {
            for item in 0..count {
                let position = forward(key("seed"), count, item);
                assert!((0..count).contains(&position));
                assert_eq!(backward(key("seed"), count, position), item);
            }
        }
    }

    #[test]
    fn every_order_is_about_as_likely() {
        let mut seen = std::collections::BTreeMap::<_, i32>::new();
        for seed in 0..4800 {
            let key = key(&seed.to_string());
            *seen.entry([0, 1, 2, 3].map(|item| forward(key, 4, item))).or_default() += 1;
        }
        assert_eq!(seen.len(), 24);
        assert!(seen.values().all(|times| (140..260).contains(times)), "{seen:?}");
    }
}
