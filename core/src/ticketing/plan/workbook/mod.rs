//! Reading a plan from an Excel workbook.

#[cfg(feature = "xlsx")]
mod archive;
#[cfg(feature = "xlsx")]
mod xlsx;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::value::RawValue;

use super::parse::mark_wheelchairs;
use super::{PlanColumns, SeatPlan};
use crate::wire::{Digest, Field, Invalid, inline_schema, request};
use crate::{Error, Label};

const MAX_WORKBOOK_BYTES: usize = 32 << 20;

/// The bytes of an `.xlsx` file. On the wire they are base64.
#[derive(Debug, Clone)]
pub struct WorkbookBytes(Vec<u8>);

impl<T: Into<Vec<u8>>> From<T> for WorkbookBytes {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

impl Field for WorkbookBytes {
    const LARGE: bool = true;

    fn read(json: &RawValue) -> Result<Self, Invalid> {
        STANDARD.decode(String::read(json)?).map(Self).map_err(|_| Invalid::new("must be base64"))
    }

    fn check(&self) -> Result<(), Invalid> {
        Invalid::ensure(self.0.len() <= MAX_WORKBOOK_BYTES, "must be at most 32 MiB")
    }

    fn digest(&self, digest: &mut Digest) {
        digest.bytes(&self.0);
    }
}

inline_schema!(WorkbookBytes, { "type": "string" });

request! {
    /// Reads an `.xlsx` workbook, whose sheets are lists or grids like those of `parse_plan`. In Rust
    /// it needs the cargo feature `xlsx`, and the wasm modules leave it out.
    pub struct ParseWorkbook {
        /// The file's bytes, which are base64 in Python and JavaScript.
        content: WorkbookBytes,
    } optional {
        /// The names of the sheets to read. It is required if more than one has seats. Where several
        /// are read, one that names no block is a block of its own name.
        sheets: Vec<Label>,
        /// Marks every seat of these categories as a wheelchair seat.
        wheelchair_categories: Vec<Label>,
        /// The headings of a list, where they are not the usual ones.
        columns: PlanColumns,
    }
}

/// Runs [`ParseWorkbook`].
pub fn parse_workbook(input: ParseWorkbook) -> Result<SeatPlan, Error> {
    input.check()?;
    mark_wheelchairs(xlsx::read(&input)?, input.wheelchair_categories)
}

#[cfg(not(feature = "xlsx"))]
mod xlsx {
    pub(super) fn read(_: &super::ParseWorkbook) -> Result<super::SeatPlan, crate::Error> {
        let problem = "this build has no reader of .xlsx, which is the cargo feature `xlsx`: save the sheet as CSV";
        Err(crate::ticketing::invalid_plan(None, problem))
    }
}
