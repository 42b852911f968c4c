//! Finds seats together. A run is a sequence of adjacent free seats in one row. Shifting a 64-bit
//! window of seats tests many starting seats at once.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Block, SeatMap, SeatSet};
use crate::ticketing::TicketingError;
use crate::wire::bounded;
use crate::{Error, Label};

/// Half of a 64-bit window, so that every window still tests at least 32 starting seats.
pub(crate) const MAX_PARTY_SIZE: i64 = 32;

/// People who want to sit together.
#[derive(Debug, Clone, Copy)]
pub struct Party {
    count: usize,
    allow_split: bool,
    wheelchair: bool,
}

impl Party {
    /// A party of 1 to 32 that needs one row, and no wheelchair seat.
    pub fn new(count: i64) -> Result<Self, Error> {
        let count = bounded("count", count, 1..=MAX_PARTY_SIZE)? as usize;
        Ok(Self { count, allow_split: false, wheelchair: false })
    }

    /// Whether the party may be split over two rows, one behind the other, if it fits in no single
    /// row.
    #[must_use]
    pub fn allow_split(self, allow_split: bool) -> Self {
        Self { allow_split, ..self }
    }

    /// If true, the party gets at least one wheelchair seat. If false, it gets none.
    #[must_use]
    pub fn wheelchair(self, wheelchair: bool) -> Self {
        Self { wheelchair, ..self }
    }

    pub(crate) fn count(self) -> i64 {
        self.count as i64
    }

    pub(crate) fn needs_wheelchair(self) -> bool {
        self.wheelchair
    }
}

/// Where a party sits, by index in the map.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Seating {
    front: Range<usize>,
    behind: Range<usize>,
}

impl Seating {
    /// Its seats: the front row's, then any behind them.
    pub fn seats(&self) -> impl Iterator<Item = usize> {
        self.front.clone().chain(self.behind.clone())
    }

    /// Whether it takes two rows.
    pub fn is_split(&self) -> bool {
        !self.behind.is_empty()
    }
}

impl SeatMap {
    /// The best seats of a block for a party, among those that are `free`.
    /// [`FindBestSeats`](super::FindBestSeats) says what is best.
    pub fn best_seats(
        &self,
        free: &SeatSet,
        block: &Label,
        party: Party,
    ) -> Result<Option<Seating>, TicketingError> {
        let search = SeatSearch { map: self, block: self.block(block)?, free, party };
        Ok(search.best_run().or_else(|| search.best_split()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct SeatSearch<'a> {
    pub map: &'a SeatMap,
    pub block: &'a Block,
    pub free: &'a SeatSet,
    pub party: Party,
}

impl SeatSearch<'_> {
    /// A bitmask of the 64 seats from `first`, set where the party may take the seat.
    fn usable(self, first: usize) -> u64 {
        let excluded = if self.party.wheelchair { 0 } else { self.map.wheelchair.window(first) };
        self.free.window(first) & !excluded
    }

    /// A bitmask of the 63 seats from `first`, set where the seat and the next one are adjacent and
    /// both usable.
    fn adjacent_pairs(self, first: usize) -> u64 {
        let usable = self.usable(first);
        usable & usable >> 1 & self.map.adjacent_to_next.window(first)
    }

    /// For each window of the block: its first seat, and a bitmask of the seats at which a run for
    /// the whole party starts.
    fn run_starts(self) -> impl Iterator<Item = (usize, u64)> {
        let (count, end) = (self.party.count, self.block.seats.end);
        self.block.seats.clone().step_by(64 - count).map(move |first| {
            let (adjacent_pairs, tried) =
                (self.adjacent_pairs(first), (64 - count).min(end - first));
            let mut starts = self.usable(first) & ((1 << tried) - 1);
            starts = (0..count - 1).fold(starts, |starts, step| starts & adjacent_pairs >> step);
            if self.party.wheelchair {
                let marked = self.map.wheelchair.window(first);
                starts &= (0..count).fold(0, |near, step| near | marked >> step);
            }
            (first, starts)
        })
    }

    /// Free places of general admission count as one row. They are not offered to a party that needs
    /// a wheelchair seat.
    pub(super) fn count_runs(self) -> u32 {
        if self.block.general_admission && !self.party.wheelchair {
            let free = self.block.free_places(self.free).count();
            return (free + 1).saturating_sub(self.party.count) as u32;
        }
        self.run_starts().map(|(_, starts)| starts.count_ones()).sum()
    }

    pub(super) fn can_split(self) -> bool {
        !self.block.general_admission && self.splits().next().is_some()
    }

    fn depth(self, seat: usize) -> i64 {
        self.map.seats[seat].depth
    }

    fn columns(self, run: &Range<usize>) -> (i64, i64) {
        let first = self.map.seats[run.start].column;
        (first, first + run.len() as i64 - 1)
    }

    fn off_centre(self, run: &Range<usize>) -> i64 {
        let (first, last) = self.columns(run);
        (first + last - self.block.double_centre).abs()
    }

    /// How many usable seats the run would leave with no usable neighbour.
    fn stranded_seats(self, run: &Range<usize>) -> usize {
        let linked =
            |seat: Option<usize>| seat.is_some_and(|seat| self.adjacent_pairs(seat) & 1 == 1);
        let left = linked(run.start.checked_sub(1)) && !linked(run.start.checked_sub(2));
        let right = self.adjacent_pairs(run.end - 1) & 0b11 == 0b01;
        usize::from(left) + usize::from(right)
    }

    fn best_run(self) -> Option<Seating> {
        let starts =
            self.run_starts().flat_map(|(first, bits)| set_bits(bits).map(move |bit| first + bit));
        let mut runs = starts.map(|start| start..start + self.party.count).peekable();
        let depth = self.depth(runs.peek()?.start);
        let frontmost = runs.take_while(|run| self.depth(run.start) == depth);
        let front = frontmost.min_by_key(|run| (self.stranded_seats(run), self.off_centre(run)))?;
        Some(Seating { front, behind: 0..0 })
    }

    /// The length of the run of usable seats that starts at `seat`, up to 64.
    fn run_length_from(self, seat: usize) -> usize {
        if self.usable(seat) & 1 == 0 {
            0
        } else {
            1 + self.adjacent_pairs(seat).trailing_ones() as usize
        }
    }

    /// Every way to seat the party in two runs that share a column, front to back.
    fn splits(self) -> impl Iterator<Item = Seating> {
        let count = self.party.count;
        let seats = if self.party.allow_split { self.block.seats.clone() } else { 0..0 };
        let fronts = seats.flat_map(move |start| {
            (1..count.min(self.run_length_from(start) + 1)).map(move |length| start..start + length)
        });
        let splits = fronts.flat_map(move |front| {
            let ((first, last), rest) = (self.columns(&front), count - front.len());
            let depth = self.depth(front.start) + 1;
            let starts = self.first_seat_from(depth, first + 1 - rest as i64)
                ..self.first_seat_from(depth, last + 1);
            let starts = starts.filter(move |start| self.run_length_from(*start) >= rest);
            starts.map(move |start| Seating { front: front.clone(), behind: start..start + rest })
        });
        splits.filter(move |split| {
            !self.party.wheelchair || split.seats().any(|seat| self.map.wheelchair.has(seat))
        })
    }

    /// The block's first seat that is at or past this position.
    fn first_seat_from(self, depth: i64, column: i64) -> usize {
        let seats = &self.map.seats[self.block.seats.clone()];
        self.block.seats.start
            + seats.partition_point(|seat| (seat.depth, seat.column) < (depth, column))
    }

    fn best_split(self) -> Option<Seating> {
        let mut splits = self.splits().peekable();
        let depth = self.depth(splits.peek()?.front.start);
        let frontmost = splits.take_while(|split| self.depth(split.front.start) == depth);
        frontmost.min_by_key(|Seating { front, behind }| {
            let (a, b) = (self.columns(front), self.columns(behind));
            let shared = a.1.min(b.1) - a.0.max(b.0);
            let stranded_seats = self.stranded_seats(front) + self.stranded_seats(behind);
            let off_centre = self.off_centre(front) + self.off_centre(behind);
            (Reverse(shared), stranded_seats, off_centre, Reverse(front.len()))
        })
    }
}

/// The positions of the bits that are set, lowest first.
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
