//! Finding the header of a list, and what each of its columns means.

use std::collections::BTreeMap;

use super::{Cell, Line, Table};
use crate::ticketing::invalid_plan;
use crate::ticketing::plan::spelling::narrow;
use crate::wire::request;
use crate::{Error, Label};

/// How many lines of title may stand above the header.
pub(super) const MAX_TITLE_LINES: usize = 100;

request! {
    /// The heading of each column of a list whose heading is not a usual one. Case, spaces and
    /// punctuation do not matter.
    pub struct PlanColumns {} optional {
        /// The seat's block.
        block: Label,
        /// Its row.
        row: Label,
        /// Its number, or a range of numbers.
        seat: Label,
        /// Its price category.
        category: Label,
        /// Its place across the block.
        column: Label,
        /// How far back its row is.
        depth: Label,
        /// Its distance from the left of a drawing.
        x: Label,
        /// Its distance from the top of a drawing.
        y: Label,
        /// Whether it is for a wheelchair.
        wheelchair: Label,
        /// Whether its view is restricted.
        restricted_view: Label,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heading {
    /// The floor of a building, which tells blocks of one name apart.
    Level,
    Block,
    Row,
    Seat,
    Category,
    Column,
    Depth,
    X,
    Y,
    Wheelchair,
    RestrictedView,
}

/// The usual headings, as [`key`] leaves them. One after a `|` counts only if the list has none from
/// before it: a `zone` beside a `section` is for prices, and a `no` beside a `seat` counts lines.
const USUAL: [(Heading, &str); 11] = [
    (Heading::Level, "level floor 층"),
    (
        Heading::Block,
        "block section | sector blockname sectionname seatblock seatsection 구역 구역명 블록 블럭 bereich sektor | zone zonename | area stand",
    ),
    (Heading::Row, "row rownumber | seatrow rowno rowname rowlabel rowletter 열 열번호 행 reihe"),
    (
        Heading::Seat,
        "seat number seatnumber seatno | seatnum seatnr seatnumbers seatrange 좌석번호 platz sitz sitzplatz | 번호 좌석 seats | no nr num 번",
    ),
    (
        Heading::Category,
        "category | pricecategory seatcategory pricelevel priceband pricezone 등급 좌석등급 kategorie",
    ),
    (Heading::Column, "column col position"),
    (Heading::Depth, "depth"),
    (Heading::X, "x"),
    (Heading::Y, "y"),
    (Heading::Wheelchair, "wheelchair accessible | 휠체어 휠체어석"),
    (Heading::RestrictedView, "restrictedview restricted | 시야제한 시야제한석"),
];

/// A heading without its case, spaces and punctuation. One that is all punctuation stays as it is.
pub(super) fn key(heading: &str) -> String {
    let mut key = narrow(heading).to_lowercase();
    if key.contains(char::is_alphanumeric) {
        key.retain(char::is_alphanumeric);
    }
    key
}

impl PlanColumns {
    fn given(&self) -> impl Iterator<Item = (Heading, &Label)> {
        use Heading::*;
        let Self { block, row, seat, category, column, depth, x, y, wheelchair, restricted_view } =
            self;
        let names = [block, row, seat, category, column, depth, x, y, wheelchair, restricted_view];
        let headings =
            [Block, Row, Seat, Category, Column, Depth, X, Y, Wheelchair, RestrictedView];
        headings
            .into_iter()
            .zip(names)
            .filter_map(|(heading, name)| Some((heading, name.as_ref()?)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.given().next().is_none()
    }

    /// What a cell means as a heading, and its rank among those that mean the same. The lowest wins.
    pub(super) fn meaning(&self, cell: &str) -> Option<(Heading, usize)> {
        let key = key(cell);
        if let Some((heading, _)) = self.given().find(|(_, name)| self::key(name) == key) {
            return Some((heading, 0));
        }
        let mut usual =
            USUAL.iter().filter(|(usual, _)| self.given().all(|(given, _)| given != *usual));
        usual.find_map(|(heading, ranks)| {
            let rank =
                ranks.split(" | ").position(|names| names.split(' ').any(|name| name == key));
            Some((*heading, rank?))
        })
    }

    /// The headings that a line would need to be the header, each with the names that would do.
    fn missing_from(&self, line: &Line) -> Vec<String> {
        let found =
            Vec::from_iter(line.cells.iter().filter_map(|cell| Some(self.meaning(&cell.text)?.0)));
        let mut needed = BTreeMap::from([
            (Heading::Row, "Row (or Row number, seat_row, 열)".to_owned()),
            (Heading::Seat, "Seat (or Number, Seat number, 번호)".to_owned()),
        ]);
        needed.extend(self.given().map(|(heading, name)| (heading, format!("\"{name:.40}\""))));
        needed.retain(|heading, _| !found.contains(heading));
        needed.into_values().collect()
    }
}

pub(super) struct Header<'a> {
    pub line: &'a Line,
    cells: BTreeMap<Heading, &'a Cell>,
}

impl<'a> Header<'a> {
    /// The line that is most like a header, and the headings that it lacks.
    pub(super) fn closest(
        table: &'a Table,
        columns: &PlanColumns,
    ) -> Option<(Vec<String>, &'a Line)> {
        let lines = table.lines.iter().take(MAX_TITLE_LINES + 1);
        let lines = lines.map(|line| (columns.missing_from(line), line));
        lines.min_by_key(|(missing, line)| (missing.len(), line.cells.len() < 2))
    }

    pub(super) fn find(table: &'a Table, columns: &PlanColumns) -> Result<Option<Self>, Error> {
        let Some((_, line)) =
            Self::closest(table, columns).filter(|(missing, _)| missing.is_empty())
        else {
            return Ok(None);
        };
        let own = line.cells.iter().filter_map(|cell| Some((columns.meaning(&cell.text)?, cell)));
        let mut meanings = Vec::from_iter(own);
        meanings.sort_by_key(|(meaning, _)| *meaning);
        let mut cells = BTreeMap::new();
        for alike in meanings.chunk_by(|a, b| a.0.0 == b.0.0) {
            if let [(best, first), (next, second), ..] = alike
                && best == next
            {
                return Err(line.refuse(format_args!(
                    "\"{:.64}\" and \"{:.64}\" mean the same: remove one, or name the right one in `columns`",
                    first.text, second.text
                )));
            }
            cells.insert(alike[0].0.0, alike[0].1);
        }
        Ok(Some(Self { line, cells }))
    }

    pub(super) fn refusal(table: &'a Table, columns: &PlanColumns) -> Error {
        let Some((missing, line)) = Self::closest(table, columns) else {
            return invalid_plan(None, "the file is empty");
        };
        let found =
            Vec::from_iter(line.cells.iter().take(6).map(|cell| format!("{:.20}", cell.text)));
        line.refuse(format_args!(
            "the header lacks {:.160}. It has {found:?}. Rename a heading, or name it in `columns`. \
             A grid needs no header, but a seat such as A1 or 1 in each cell",
            missing.join(" and "),
        ))
    }

    pub(super) fn cell(&self, heading: Heading) -> Option<&'a Cell> {
        self.cells.get(&heading).copied()
    }

    /// Whether a line repeats the headings of the row and the seat.
    pub(super) fn is_repeated_by(&self, line: &Line) -> bool {
        let mut required = [Heading::Row, Heading::Seat].into_iter().flat_map(|it| self.cell(it));
        required.all(|cell| line.text(cell.column).eq_ignore_ascii_case(&cell.text))
    }

    pub(super) fn unread(&self) -> impl Iterator<Item = &'a Cell> {
        self.line
            .cells
            .iter()
            .filter(|cell| self.cells.values().all(|read| read.column != cell.column))
    }
}
