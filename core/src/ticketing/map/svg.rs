//! Draws a seat map as SVG.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use super::general_admission::HALF_BOX;
use super::{Block, SeatMap};
use crate::ticketing::{PlanSeat, SEAT_PITCH, SeatMark, SeatNames, SeatPlan, TicketingError};
use crate::wire::{Field, request};
use crate::{Error, Label};

/// The availability of a seat in one performance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SeatStatus {
    Free,
    /// In an open hold or an unpaid order.
    Held,
    Sold,
    /// Taken off sale by staff.
    Blocked,
}

impl SeatStatus {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Free => "free",
            Self::Held => "held",
            Self::Sold => "sold",
            Self::Blocked => "blocked",
        }
    }

    /// The seat's colour. It is set as an attribute, so that any rule of a page's style sheet
    /// overrides it.
    fn fill(self) -> &'static str {
        match self {
            Self::Free => "#1a9e77",
            Self::Held => "#f2b233",
            Self::Sold => "#c4c9d0",
            Self::Blocked => "#3d434b",
        }
    }
}

/// Displays text with XML escaping, for use in an element or an attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })
    }
}

struct Drawing<'a> {
    map: &'a SeatMap,
    blocks: &'a [Block],
    statuses: &'a [SeatStatus],
}

impl Drawing<'_> {
    /// How far the blocks reach along an axis: 0 is across, and 1 is down.
    fn extent(&self, blocks: &[Block], axis: usize) -> Range<i64> {
        let edges = blocks.iter().flat_map(|block| {
            let half = if block.general_admission { <[_; 2]>::from(HALF_BOX)[axis] } else { 0 };
            let centres = self.map.seats[block.seats.clone()].iter().map(move |s| [s.x, s.y][axis]);
            centres.flat_map(move |centre| [centre - half, centre + half])
        });
        edges.clone().min().unwrap_or(0)..edges.max().unwrap_or(0)
    }

    /// A block of general admission, as a box that says how many places are free.
    fn places(&self, f: &mut fmt::Formatter, block: &Block) -> fmt::Result {
        let PlanSeat { category, x, y, .. } = &self.map.seats[block.seats.start];
        let statuses = self.statuses.get(block.seats.clone()).unwrap_or_default();
        let free = statuses.iter().filter(|status| **status == SeatStatus::Free).count();
        let status = if free > 0 { SeatStatus::Free } else { SeatStatus::Sold };
        let (word, fill, category) = (status.as_str(), status.fill(), Escaped(category));
        let (left, top, width, height) =
            (x - HALF_BOX.0, y - HALF_BOX.1, 2 * HALF_BOX.0, 2 * HALF_BOX.1);
        write!(f, r#"<rect class="general-admission {word}" data-free="{free}" x="{left}" "#)?;
        write!(f, r#"y="{top}" width="{width}" height="{height}" rx="38" fill="{fill}">"#)?;
        writeln!(f, "<title>General admission, {category}</title></rect>")?;
        let (baseline, capacity) = (y + SEAT_PITCH / 3, block.seats.len());
        writeln!(
            f,
            r#"<text x="{x}" y="{baseline}" pointer-events="none">{free} / {capacity}</text>"#
        )
    }

    fn seat(&self, f: &mut fmt::Formatter, index: usize) -> fmt::Result {
        let PlanSeat { row, number, category, x, y, marks, .. } = &self.map.seats[index];
        let status = self.statuses.get(index).unwrap_or(&SeatStatus::Blocked);
        let (mut class, mut note, mut outline) = (String::new(), String::new(), "");
        for mark in
            [SeatMark::RestrictedView, SeatMark::Wheelchair].iter().filter(|m| marks.contains(m))
        {
            let (word, stroke) = match mark {
                SeatMark::Wheelchair => ("wheelchair", r##" stroke="#1257d6" stroke-width="14""##),
                SeatMark::GeneralAdmission => continue,
                SeatMark::RestrictedView => (
                    "restricted-view",
                    r##" stroke="#3d434b" stroke-width="8" stroke-dasharray="14""##,
                ),
            };
            (class, note, outline) =
                (class + " " + word, note + ", " + &word.replace('-', " "), stroke);
        }
        let (word, fill) = (status.as_str(), status.fill());
        write!(f, r#"<circle class="seat {word}{class}" data-seat="{index}" "#)?;
        write!(f, r#"cx="{x}" cy="{y}" r="38" fill="{fill}"{outline}>"#)?;
        let [row, number, category] = [row, number, category].map(|text| Escaped(text));
        writeln!(f, "<title>Row {row}, seat {number}, {category}{note}</title></circle>")
    }
}

impl Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (xs, ys) = (self.extent(self.blocks, 0), self.extent(self.blocks, 1));
        let (left, top) = (xs.start - SEAT_PITCH, ys.start - 2 * SEAT_PITCH);
        let (width, height) = (xs.end + SEAT_PITCH - left, ys.end + SEAT_PITCH - top);
        f.write_str(r#"<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" "#)?;
        writeln!(
            f,
            r#"font-size="90" text-anchor="middle" viewBox="{left} {top} {width} {height}">"#
        )?;
        for block in self.blocks {
            let (own, name) = (std::slice::from_ref(block), Escaped(&block.name));
            let (xs, ys) = (self.extent(own, 0), self.extent(own, 1));
            let (x, y) = ((xs.start + xs.end) / 2, ys.start - SEAT_PITCH * 3 / 4);
            write!(f, r#"<g class="block" data-block="{name}">"#)?;
            writeln!(f, r#"<text x="{x}" y="{y}" fill="currentColor">{name}</text>"#)?;
            match block.general_admission {
                true => self.places(f, block)?,
                false => block.seats.clone().try_for_each(|seat| self.seat(f, seat))?,
            }
            f.write_str("</g>\n")?;
        }
        f.write_str("</svg>\n")
    }
}

impl SeatMap {
    pub(crate) fn svg(
        &self,
        block: Option<&Label>,
        statuses: &[SeatStatus],
    ) -> Result<String, TicketingError> {
        let one = block.map(|name| self.block(name)).transpose()?;
        let blocks = one.map_or(&self.blocks[..], std::slice::from_ref);
        Ok(Drawing { map: self, blocks, statuses }.to_string())
    }
}

request! {
    /// Draws a plan as SVG. Each seat is a `circle` with the classes `seat` and its status.
    pub struct RenderPlan {
        /// The venue's seats.
        plan: SeatPlan,
    } optional {
        /// Draws only this block.
        block: Label,
        /// The seats to show as held.
        held: SeatNames,
        /// The seats to show as sold.
        sold: SeatNames,
        /// The seats to show as blocked.
        blocked: SeatNames,
    }
}

/// Runs [`RenderPlan`].
pub fn render_plan(input: RenderPlan) -> Result<String, Error> {
    use SeatStatus::{Blocked, Free, Held, Sold};
    input.check()?;
    let map = SeatMap::new(&input.plan)?;
    let mut statuses = vec![Free; map.seats.len()];
    for (names, status) in [(input.held, Held), (input.blocked, Blocked), (input.sold, Sold)] {
        map.indexes(&names.unwrap_or_default().0)?
            .into_iter()
            .for_each(|seat| statuses[seat] = status);
    }
    Ok(map.svg(input.block.as_ref(), &statuses)?)
}
