//! Which blocks to recommend.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Party, SeatMap, SeatSearch, SeatSet};
use crate::wire::{bounded, invalid, reply, request};
use crate::{Error, Label};

const MAX_TAGS: usize = 32;
/// Together with the limits on tags and on the length of lists, this keeps every score an exact
/// integer in JavaScript.
const MAX_WEIGHT: i64 = 1_000_000_000;

request! {
    /// What a block is like, in words of the caller's choice, such as `home_side` or `shade`.
    pub struct BlockTags {
        /// The block.
        block: Label,
        /// Up to 32 tags.
        tags: Vec<Label>,
    }
}

request! {
    /// How much a buyer cares for blocks with one tag.
    pub struct BlockPreference {
        /// The tag.
        tag: Label,
        /// What it adds to a block's score, from -10^9 to 10^9.
        weight: i64,
    }
}

request! {
    /// The caller's own score for a block.
    pub struct BlockScore {
        /// The block.
        block: Label,
        /// Higher is better.
        score: i64,
    }
}

reply! {
    /// A block that can seat the party.
    pub struct RankedBlock {
        /// Its name.
        pub block: Label,
        /// 1 for the best.
        pub rank: i64,
        /// How many positions there are in which the party fits in one row. They may overlap. 0
        /// means that the party must be split over two rows.
        pub runs: i64,
        /// Whether it has a capacity and no seats. Its free places count as one row.
        pub general_admission: bool,
        /// Its score.
        pub score: i64,
    }
}

/// What a buyer wants of a block.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Wishes<'a> {
    /// Limits the ranking to these blocks, unless the list is empty.
    pub preferred: &'a [Label],
    /// Weights for tags. A block's score is the sum of the weights of its tags.
    pub preferences: &'a [BlockPreference],
    /// The caller's own scores for blocks, which override `preferences`.
    pub scores: &'a [BlockScore],
}

impl SeatMap {
    /// The map with these tags added to its blocks.
    pub fn tagged(mut self, tags: &[BlockTags]) -> Result<Self, Error> {
        for BlockTags { block, tags } in tags {
            let index = self.block_index(block)?;
            let own = &mut self.blocks[index].tags;
            own.extend(tags.iter().cloned());
            own.sort_unstable();
            own.dedup();
            if own.len() > MAX_TAGS {
                return Err(invalid("tags", "must have at most 32 for each block").into());
            }
        }
        Ok(self)
    }

    /// The best blocks that can seat the party, up to `most` of them: by score, then by most runs,
    /// then in the plan's order.
    pub fn rank_blocks(
        &self,
        free: &SeatSet,
        party: Party,
        wishes: Wishes,
        most: usize,
    ) -> Result<Vec<RankedBlock>, Error> {
        let mut weights = BTreeMap::<_, i64>::new();
        for BlockPreference { tag, weight } in wishes.preferences {
            let weight = bounded("weight", *weight, -MAX_WEIGHT..=MAX_WEIGHT)
                .map_err(|e| e.within("preferences"))?;
            *weights.entry(tag).or_default() += weight;
        }
        let mut given_scores = vec![None; self.blocks.len()];
        for BlockScore { block, score } in wishes.scores {
            given_scores[self.block_index(block)?] = Some(*score);
        }
        let mut wanted = vec![wishes.preferred.is_empty(); self.blocks.len()];
        for block in wishes.preferred {
            wanted[self.block_index(block)?] = true;
        }

        let mut found = Vec::with_capacity(self.blocks.len());
        for (index, block) in self.blocks.iter().enumerate().filter(|(index, _)| wanted[*index]) {
            let search = SeatSearch { map: self, block, free, party };
            let runs = search.count_runs();
            if runs > 0 || search.can_split() {
                let tag_score = || block.tags.iter().filter_map(|tag| weights.get(tag)).sum();
                found.push((
                    Reverse(given_scores[index].unwrap_or_else(tag_score)),
                    Reverse(runs),
                    index,
                ));
            }
        }
        found.sort_unstable();
        let ranked = found.into_iter().take(most).zip(1..).map(|((score, runs, index), rank)| {
            let (block, general_admission) =
                (self.blocks[index].name.clone(), self.blocks[index].general_admission);
            RankedBlock { block, rank, runs: runs.0.into(), general_admission, score: score.0 }
        });
        Ok(ranked.collect())
    }
}
