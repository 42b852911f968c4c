//! A plan indexed for searching. Its seats have one fixed order, so a set of seats is a bitset.

mod general_admission;
mod ranking;
mod rules;
mod search;
mod set;
mod stored;
mod svg;

use std::collections::BTreeMap;
use std::ops::Range;

pub use general_admission::GeneralAdmissionBlock;
pub use ranking::{BlockPreference, BlockScore, BlockTags, RankedBlock, Wishes};
pub use rules::{BestSeats, FindBestSeats, RankBlocks, best_seats, rank_blocks};
pub(crate) use search::MAX_PARTY_SIZE;
use search::SeatSearch;
pub use search::{Party, Seating};
pub use set::SeatSet;
pub(crate) use svg::SeatStatus;
pub use svg::{RenderPlan, render_plan};

use super::{MAX_BLOCKS, PlanSeat, SeatMark, SeatName, SeatPlan, TicketingError, invalid_plan};
use crate::wire::{Field, invalid};
use crate::{Error, Label};

/// A plan that has been checked and indexed once, for any number of searches.
///
/// It identifies a seat by its index in [`SeatMap::seats`].
#[derive(Debug)]
pub struct SeatMap {
    seats: Vec<PlanSeat>,
    pub(super) blocks: Vec<Block>,
    blocks_by_name: BTreeMap<Label, usize>,
    seats_by_name: Vec<usize>,
    /// The seats that sit directly beside the seat with the next index.
    adjacent_to_next: SeatSet,
    wheelchair: SeatSet,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub name: Label,
    pub seats: Range<usize>,
    pub tags: Vec<Label>,
    pub general_admission: bool,
    /// The sum of its lowest and highest columns. That is twice its centre, and always an integer.
    double_centre: i64,
}

/// A seat that makes its plan invalid, and the earlier seat that it conflicts with, if any. Both
/// are indexes in the plan's list.
pub(super) struct SeatConflict {
    pub seat: usize,
    pub earlier: Option<usize>,
    pub problem: String,
}

fn name_of(seat: &PlanSeat) -> (&Label, &Label, &Label) {
    (&seat.block, &seat.row, &seat.number)
}

/// The seats' indexes in the plan's list, sorted block by block, front to back, then by column.
pub(super) fn seat_order(seats: &[PlanSeat]) -> Result<Vec<usize>, SeatConflict> {
    let (mut blocks, mut names, mut cells) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for (index, seat) in seats.iter().enumerate() {
        let conflict = |earlier, problem| SeatConflict {
            seat: index,
            earlier,
            problem: format!("{} {problem}", seat.name()),
        };
        let next = blocks.len();
        let block = *blocks.entry(&seat.block).or_insert(next);
        if block == MAX_BLOCKS {
            return Err(conflict(None, "is past the limit of 1000 blocks"));
        }
        if let Some(earlier) = names.insert((block, &seat.row, &seat.number), index) {
            return Err(conflict(Some(earlier), "is repeated"));
        }
        if let Some(earlier) = cells.insert((block, seat.depth, seat.column), index) {
            return Err(conflict(Some(earlier), "has the same position as another"));
        }
    }
    Ok(cells.into_values().collect())
}

impl SeatMap {
    /// Checks and indexes a plan.
    pub fn new(plan: &SeatPlan) -> Result<Self, Error> {
        Self::with_general_admission(plan, &[])
    }

    /// The same, with the places of these blocks after the plan's seats.
    pub(super) fn with_general_admission(
        plan: &SeatPlan,
        unseated: &[GeneralAdmissionBlock],
    ) -> Result<Self, Error> {
        plan.check().map_err(|invalid| invalid.within("plan"))?;
        if plan.seats.is_empty() && unseated.is_empty() {
            return Err(invalid("seats", "must not be empty").within("plan").into());
        }
        let order =
            seat_order(&plan.seats).map_err(|conflict| invalid_plan(None, conflict.problem))?;
        let mut seats: Vec<_> = order.into_iter().map(|index| plan.seats[index].clone()).collect();
        if !unseated.is_empty() {
            seats.extend(general_admission::places(unseated, &plan.seats)?);
        }

        let mut blocks = Vec::<Block>::new();
        for members in seats.chunk_by(|a, b| a.block == b.block) {
            let start = blocks.last().map_or(0, |block| block.seats.end);
            let columns = || members.iter().map(|seat| seat.column);
            blocks.push(Block {
                name: members[0].block.clone(),
                seats: start..start + members.len(),
                tags: Vec::new(),
                general_admission: members[0].marks.contains(&SeatMark::GeneralAdmission),
                double_centre: columns().min().unwrap_or(0) + columns().max().unwrap_or(0),
            });
        }
        let mut seats_by_name: Vec<_> = (0..seats.len()).collect();
        seats_by_name.sort_unstable_by_key(|index| name_of(&seats[*index]));
        let adjacent_to_next = seats.windows(2).map(|pair| {
            let (a, b) = (&pair[0], &pair[1]);
            (&a.block, &a.row, a.depth, a.column + 1) == (&b.block, &b.row, b.depth, b.column)
        });
        Ok(Self {
            blocks_by_name: blocks.iter().map(|block| block.name.clone()).zip(0..).collect(),
            adjacent_to_next: adjacent_to_next.collect(),
            wheelchair: seats
                .iter()
                .map(|seat| seat.marks.contains(&SeatMark::Wheelchair))
                .collect(),
            seats,
            blocks,
            seats_by_name,
        })
    }

    /// The seats: block by block, front to back, then by column.
    pub fn seats(&self) -> &[PlanSeat] {
        &self.seats
    }

    /// The indexes of these seats.
    pub fn indexes(&self, names: &[SeatName]) -> Result<Vec<usize>, TicketingError> {
        let index = |seat: &SeatName| {
            let name = (&seat.block, &seat.row, &seat.number);
            let found = self
                .seats_by_name
                .binary_search_by_key(&name, |index| name_of(&self.seats[*index]));
            let found = found.map_err(|_| TicketingError::SeatNotFound { seat: seat.clone() })?;
            Ok(self.seats_by_name[found])
        };
        names.iter().map(index).collect()
    }

    /// Every seat but those that are taken.
    pub fn vacancy(&self, taken: &[SeatName]) -> Result<SeatSet, TicketingError> {
        let mut free: SeatSet = self.seats.iter().map(|_| true).collect();
        self.indexes(taken)?.into_iter().for_each(|seat| free.set(seat, false));
        Ok(free)
    }

    pub(super) fn seats_at<'a>(
        &'a self,
        indexes: &'a [usize],
    ) -> impl Iterator<Item = &'a PlanSeat> {
        indexes.iter().filter_map(|index| self.seats.get(*index))
    }

    fn block_index(&self, name: &Label) -> Result<usize, TicketingError> {
        let unknown = || TicketingError::SeatBlockNotFound { block: name.clone() };
        self.blocks_by_name.get(name).copied().ok_or_else(unknown)
    }

    pub(super) fn block(&self, name: &Label) -> Result<&Block, TicketingError> {
        Ok(&self.blocks[self.block_index(name)?])
    }
}
