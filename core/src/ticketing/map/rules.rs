//! The search and the ranking as pure rules on a plan. Each call indexes the plan anew.

use super::{BlockPreference, BlockScore, BlockTags, Party, RankedBlock, SeatMap, SeatSet, Wishes};
use crate::ticketing::{PerformanceSettings, PlanSeat, SeatNames, SeatPlan};
use crate::wire::{Field, bounded, reply, request};
use crate::{Error, Label};

request! {
    /// The best seats together in a block, if it has any.
    ///
    /// Seats in one row always beat seats in two. Among those, it prefers the row nearest the
    /// front, then the fewest single seats left stranded, then the seats nearest the block's
    /// centre, then the lowest column. A party is split only over adjacent rows, and its two parts
    /// must share a column. Among splits it prefers the front too, and next the most shared
    /// columns.
    pub struct FindBestSeats {
        /// The venue's seats.
        plan: SeatPlan,
        /// The block to look in.
        block: Label,
        /// How many seats, 1 to 32.
        count: i64,
    } optional {
        /// The seats that are not free.
        taken: SeatNames,
        /// Whether the party may be split over two rows, one behind the other. Off unless given.
        allow_split: bool,
        /// If on, the party gets at least one wheelchair seat. If off, it gets none. Off unless
        /// given.
        wheelchair: bool,
    }
}

reply! {
    /// Seats for one party.
    pub struct BestSeats {
        /// The seats, front row first, then by column.
        pub seats: Vec<PlanSeat>,
        /// Whether they are in two rows.
        pub split: bool,
    }
}

fn party(count: i64, allow_split: Option<bool>, wheelchair: Option<bool>) -> Result<Party, Error> {
    Ok(Party::new(count)?
        .allow_split(allow_split == Some(true))
        .wheelchair(wheelchair == Some(true)))
}

fn map_and_free_seats(
    plan: &SeatPlan,
    taken: Option<SeatNames>,
) -> Result<(SeatMap, SeatSet), Error> {
    let map = SeatMap::new(plan)?;
    let free = map.vacancy(&taken.unwrap_or_default().0)?;
    Ok((map, free))
}

/// Runs [`FindBestSeats`].
pub fn best_seats(input: FindBestSeats) -> Result<Option<BestSeats>, Error> {
    input.check()?;
    let party = party(input.count, input.allow_split, input.wheelchair)?;
    let (map, free) = map_and_free_seats(&input.plan, input.taken)?;
    Ok(map.best_seats(&free, &input.block, party)?.map(|found| BestSeats {
        seats: found.seats().map(|seat| map.seats[seat].clone()).collect(),
        split: found.is_split(),
    }))
}

request! {
    /// The best blocks that can seat a party: by score, then by most free runs, then in the plan's
    /// order.
    pub struct RankBlocks {
        /// The venue's seats.
        plan: SeatPlan,
        /// How many seats, 1 to 32.
        count: i64,
    } optional {
        /// The seats that are not free.
        taken: SeatNames,
        /// Whether the party may be split over two rows, one behind the other. Off unless given.
        allow_split: bool,
        /// If on, the party gets at least one wheelchair seat. If off, it gets none. Off unless
        /// given.
        wheelchair: bool,
        /// The tags of the blocks.
        tags: Vec<BlockTags>,
        /// Limits the ranking to these blocks, unless the list is empty.
        preferred: Vec<Label>,
        /// Weights for tags. A block's score is the sum of the weights of its tags.
        preferences: Vec<BlockPreference>,
        /// The caller's own scores for blocks, which override `preferences`.
        scores: Vec<BlockScore>,
        /// The most blocks to give, up to 1,000. 10 unless given.
        limit: i64,
    }
}

/// Runs [`RankBlocks`].
pub fn rank_blocks(input: RankBlocks) -> Result<Vec<RankedBlock>, Error> {
    input.check()?;
    let party = party(input.count, input.allow_split, input.wheelchair)?;
    let most = bounded(
        "limit",
        input.limit.unwrap_or(PerformanceSettings::initial(()).max_blocks),
        1..=1000,
    )?;
    let (map, free) = map_and_free_seats(&input.plan, input.taken)?;
    let wishes = Wishes {
        preferred: &input.preferred.unwrap_or_default(),
        preferences: &input.preferences.unwrap_or_default(),
        scores: &input.scores.unwrap_or_default(),
    };
    map.tagged(&input.tags.unwrap_or_default())?.rank_blocks(&free, party, wishes, most as usize)
}
