//! Seating plans, which are read from pretix JSON, CSV or a workbook, or generated as a grid.

mod geometry;
mod grid;
mod parse;
mod pretix;
mod spelling;
mod table;
mod workbook;

use std::fmt;

pub(super) use grid::DEFAULT_CATEGORY;
use grid::tile_blocks;
pub use grid::{GridBlock, GridPlan, grid_plan};
pub use parse::{ParsePlan, PlanText, parse_plan};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
pub use table::PlanColumns;
pub use workbook::{ParseWorkbook, WorkbookBytes, parse_workbook};

use super::TicketingError;
use crate::wire::{
    Digest, Field, Invalid, field_with_serde, read_with_serde, reply, string_enum, to_json,
};
use crate::{Error, Label};

pub(super) const MAX_SEATS: usize = 200_000;
pub(super) const MAX_BLOCKS: usize = 1000;
/// No column, depth or coordinate lies further from zero.
const MAX_COORDINATE: i64 = 1_000_000_000;
/// The usual step from a seat to its neighbour, in `x` and `y`.
pub(super) const SEAT_PITCH: i64 = 100;

string_enum! {
    /// A special attribute of a seat.
    pub enum SeatMark {
        /// A place for a wheelchair. It is sold only to buyers who ask for one.
        Wheelchair,
        /// Not all of the stage can be seen.
        RestrictedView,
        /// A place in a block without seats. Only the book gives this mark.
        GeneralAdmission,
    }
}

/// Identifies a seat. All three parts are text, compared byte for byte.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "manifest", derive(schemars::JsonSchema))]
pub struct SeatName {
    /// Its block.
    pub block: Label,
    /// Its row.
    pub row: Label,
    /// Its number in the row.
    pub number: Label,
}

impl SeatName {
    /// The seat with this block, row and number.
    pub fn new(block: impl Into<Label>, row: impl Into<Label>, number: impl Into<Label>) -> Self {
        Self { block: block.into(), row: row.into(), number: number.into() }
    }

    fn check_parts(&self) -> Result<(), Invalid> {
        let parts = [("block", &self.block), ("row", &self.row), ("number", &self.number)];
        parts.iter().try_for_each(|(name, text)| text.check().map_err(|e| e.within(name)))
    }
}

// Unknown fields are ignored, so that a seat from a plan, a hold or an order can be passed as its
// name.
field_with_serde!(SeatName, check = SeatName::check_parts);

impl fmt::Display for SeatName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "seat \"{}\" in row \"{}\" of block \"{}\"", self.number, self.row, self.block)
    }
}

reply! {
    /// A seat and its position. Seats of one row at one depth are neighbours if their columns
    /// differ by 1.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct PlanSeat {
        /// Its block.
        pub block: Label,
        /// Its row.
        pub row: Label,
        /// Its number in the row, which says nothing of its position.
        pub number: Label,
        /// Its price category.
        pub category: Label,
        /// Its place across the block. An aisle or a missing seat skips a column.
        pub column: i64,
        /// How far back in the block it is. A gangway between rows skips a depth.
        pub depth: i64,
        /// Where it is drawn, from the left. Neighbours are about 100 apart.
        pub x: i64,
        /// Where it is drawn, from the top.
        pub y: i64,
        /// Its special attributes.
        pub marks: Vec<SeatMark>,
    }
}

impl PlanSeat {
    /// A seat without marks, drawn where its depth and column put it.
    pub fn new(name: SeatName, category: impl Into<Label>, depth: i64, column: i64) -> Self {
        let (SeatName { block, row, number }, category) = (name, category.into());
        let (x, y) = (column.saturating_mul(SEAT_PITCH), depth.saturating_mul(SEAT_PITCH));
        Self { block, row, number, category, column, depth, x, y, marks: Vec::new() }
    }

    /// Its block, row and number.
    pub fn name(&self) -> SeatName {
        SeatName::new(&self.block, &self.row, &self.number)
    }

    fn check(&self) -> Result<(), Invalid> {
        self.name().check_parts()?;
        self.category.check().map_err(|e| e.within("category"))?;
        Invalid::ensure(self.marks.len() <= 2, "must have at most 2 marks")?;
        let unseated = self.marks.contains(&SeatMark::GeneralAdmission);
        Invalid::ensure(!unseated, "must be a seat: give `add_venue` its `general_admission`")?;
        let in_range = |coordinate: &i64| (-MAX_COORDINATE..=MAX_COORDINATE).contains(coordinate);
        let coordinates = [self.column, self.depth, self.x, self.y];
        Invalid::ensure(coordinates.iter().all(in_range), "must lie within 10^9 of zero")
    }
}

reply! {
    /// A venue's seats: up to 200,000, in up to 1,000 blocks.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct SeatPlan {
        /// The seats. Blocks are ordered by where their first seats appear in this list.
        pub seats: Vec<PlanSeat>,
        /// What the parser had to assume or leave out.
        #[serde(default)]
        pub warnings: Vec<String>,
    }
}

impl SeatPlan {
    /// A plan of these seats.
    pub fn new(seats: Vec<PlanSeat>) -> Self {
        Self { seats, warnings: Vec::new() }
    }
}

fn check_each<T>(seats: &[T], check: impl Fn(&T) -> Result<(), Invalid>) -> Result<(), Invalid> {
    Invalid::ensure(seats.len() <= MAX_SEATS, "must have at most 200000 seats")?;
    let mut seats = seats.iter().enumerate();
    seats.try_for_each(|(index, seat)| check(seat).map_err(|e| e.within(format_args!("[{index}]"))))
}

impl Field for SeatPlan {
    const LARGE: bool = true;

    fn read(json: &RawValue) -> Result<Self, Invalid> {
        read_with_serde(json)
    }

    fn check(&self) -> Result<(), Invalid> {
        check_each(&self.seats, PlanSeat::check).map_err(|e| e.within("seats"))
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(to_json(&self.seats).as_bytes());
    }
}

/// A list of seats that may be as long as a plan.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "manifest", derive(schemars::JsonSchema), schemars(inline))]
pub struct SeatNames(pub Vec<SeatName>);

impl From<Vec<SeatName>> for SeatNames {
    fn from(seats: Vec<SeatName>) -> Self {
        Self(seats)
    }
}

field_with_serde!(SeatNames, check = |seats: &SeatNames| check_each(&seats.0, Field::check));

pub(super) fn invalid_plan(line: Option<i64>, problem: impl fmt::Display) -> Error {
    TicketingError::InvalidPlan { line, problem: problem.to_string() }.into()
}
