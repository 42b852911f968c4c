//! The sides of a block: rows that stand one behind the other and face the same way.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use super::{DrawnRow, MAX_REACH_RATIO, PlanSeat, Point, median, round_clamped};

/// Rows within the angle with this cosine, 30°, are parallel.
const PARALLEL_COSINE: f64 = 0.866;
/// A side that is turned from the main one by less than the angle with this cosine, 60°, is a wing.
const WING_COSINE: f64 = 0.5;
/// Rows whose distances from the front differ by at most this many median steps are side by side.
const SAME_DEPTH_RATIO: f64 = 0.3;
/// A gap between rows that is wider than this many times the median gap is a gangway.
const GANGWAY_RATIO: f64 = 1.75;

pub(super) struct Side {
    /// The direction in which its columns rise.
    across: Point,
    /// A point on its centre line.
    centre: Point,
    /// Its rows from front to back, each with its distance along that line.
    rows: Vec<(f64, DrawnRow)>,
}

impl Side {
    /// The sides of a block. The first is the main one, which has the longest row.
    pub(super) fn find_all(seats: &[PlanSeat], rows: Vec<DrawnRow>, step: f64) -> Vec<Self> {
        let mut rows = Vec::from_iter(rows.into_iter().rev());
        rows.sort_by_key(|row| Reverse(row.0.len()));
        let mut groups = Vec::<Self>::new();
        for row in rows {
            let direction = row.chord().unit();
            let parallel = |side: &Self| {
                direction.is_none_or(|own| own.dot(side.across).abs() > PARALLEL_COSINE)
            };
            let index = groups.iter().position(parallel).unwrap_or_else(|| {
                groups.push(Self::along(&row));
                groups.len() - 1
            });
            groups[index].add(row);
        }
        let centres = Vec::from_iter(groups.iter().map(|group| mean(group.seats())));
        let court = (groups.len() > 1).then(|| mean(groups.iter().flat_map(Self::seats)));
        let mut sides = Vec::new();
        for (index, mut group) in groups.into_iter().enumerate() {
            group.rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            let others = centres.iter().enumerate().filter(|(other, _)| *other != index);
            let ends = Vec::from_iter(others.map(|(_, centre)| group.level(*centre)));
            match group.court_gap(seats, &ends, step) {
                Some(at) => {
                    let opposite = Self { rows: group.rows.split_off(at), ..group };
                    group.rows.reverse();
                    sides.extend([group, opposite]);
                }
                None => sides.push(group.facing_front(seats, court)),
            }
        }
        sides
    }

    fn along(row: &DrawnRow) -> Self {
        let Point { x, y } = row.chord().unit().unwrap_or(Point { x: 1.0, y: 0.0 });
        let across = if (x, y) < (0.0, 0.0) { Point { x: -x, y: -y } } else { Point { x, y } };
        Self { across, centre: row.0[row.0.len() / 2].1, rows: Vec::new() }
    }

    fn add(&mut self, mut row: DrawnRow) {
        if row.chord().dot(self.across) < 0.0 {
            row.0.reverse();
        }
        self.rows.push((self.level(row.0[self.middle(&row)].1), row));
    }

    pub(super) fn seats(&self) -> impl Iterator<Item = (usize, Point)> {
        self.rows.iter().flat_map(|(_, row)| row.0.iter().copied())
    }

    fn level(&self, point: Point) -> f64 {
        point.dot(Point { x: -self.across.y, y: self.across.x })
    }

    fn sideways(&self, point: Point) -> f64 {
        self.centre.vector_to(point).dot(self.across)
    }

    /// The position in a row of its seat that is nearest the centre line.
    fn middle(&self, row: &DrawnRow) -> usize {
        let off_centre = |at: &usize| self.sideways(row.0[*at].1).abs();
        (0..row.0.len()).min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))).unwrap_or(0)
    }

    /// The first row beyond a court that lies between these rows. A court is their widest gap, if
    /// their names rise away from it both ways, or one of the `ends` of the block lies level with it.
    fn court_gap(&self, seats: &[PlanSeat], ends: &[f64], step: f64) -> Option<usize> {
        let gap = |at: &usize| self.rows[*at].0 - self.rows[at - 1].0;
        let at = (1..self.rows.len()).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let (near, far) = self.rows.split_at(at);
        let (near_votes, far_votes) = (name_votes(seats, near), name_votes(seats, far));
        let between = ends.iter().any(|end| (near[at - 1].0..far[0].0).contains(end));
        let faces_it =
            near_votes > 0 && far_votes < 0 || between && near_votes >= 0 && far_votes <= 0;
        (faces_it && gap(&at) > step * MAX_REACH_RATIO).then_some(at)
    }

    /// A drawing does not say where the stage is. So the front is the end from which the rows' names
    /// mostly ascend, or else the one nearer the middle of a block with several sides, or the top.
    fn facing_front(mut self, seats: &[PlanSeat], court: Option<Point>) -> Self {
        let away = |court| {
            (self.level(court) - self.rows[0].0).abs()
                > (self.level(court) - self.rows[self.rows.len() - 1].0).abs()
        };
        let votes = name_votes(seats, &self.rows);
        if votes > 0 || votes == 0 && court.is_some_and(away) {
            self.rows.reverse();
        }
        self
    }

    /// Each side of a court starts at depth 1. A wing of the `main` side may start further back, so
    /// it goes behind the rows whose names come before its own.
    pub(super) fn first_depth(&self, seats: &[PlanSeat], main: &Self) -> i64 {
        let is_wing = (WING_COSINE..=PARALLEL_COSINE).contains(&self.across.dot(main.across).abs());
        let front = &seats[self.rows[0].1.0[0].0];
        let ahead = main.rows.iter().map(|(_, row)| &seats[row.0[0].0]);
        let ahead = ahead.filter(|seat| is_wing && compare_names(&seat.row, &front.row).is_lt());
        1 + ahead.map(|seat| seat.depth).max().unwrap_or(0)
    }

    /// Counts columns outwards from the centre line, so that curved rows align there.
    pub(super) fn assign_columns(&self, seats: &mut [PlanSeat], first: i64, step: f64) {
        for (_, row) in &self.rows {
            let (reach, mut columns) = (row.reach(step), vec![0]);
            for length in row.steps() {
                let skipped = if length > reach {
                    round_clamped(length / step).max(2)
                } else {
                    i64::from(length > 0.0)
                };
                columns.push(columns[columns.len() - 1] + skipped);
            }
            let middle = self.middle(row);
            let shift = round_clamped(self.sideways(row.0[middle].1) / step) - columns[middle];
            for ((seat, _), column) in row.0.iter().zip(columns) {
                seats[*seat].column = column + shift;
            }
        }
        let leftmost = self.seats().map(|(seat, _)| seats[seat].column).min().unwrap_or(0);
        self.seats().for_each(|(seat, _)| seats[seat].column += first - leftmost);
    }

    pub(super) fn assign_depths(&self, seats: &mut [PlanSeat], first: i64, step: f64) {
        let gaps = self.rows.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs());
        let median_gap = median(gaps.filter(|gap| *gap > step * SAME_DEPTH_RATIO)).unwrap_or(step);

        // The seats of each depth by column, and whether a gangway lies in front of them.
        let mut depths = Vec::<(BTreeMap<i64, (usize, Point)>, bool)>::new();
        let (mut previous, mut depth_of_row) = (None::<f64>, Vec::new());
        for (level, row) in &self.rows {
            let own = row.0.iter().map(|(seat, point)| (seats[*seat].column, (*seat, *point)));
            let gap = previous.replace(*level).map_or(0.0, |previous| (level - previous).abs());
            // Two pieces of one row must not become neighbours again.
            let clashes = |taken: &BTreeMap<i64, (usize, Point)>| {
                own.clone().any(|(column, (seat, _))| {
                    let mut near = taken.range(column - 1..=column + 1);
                    near.any(|(at, (other, _))| {
                        *at == column || seats[*other].row == seats[seat].row
                    })
                })
            };
            match depths.last_mut() {
                Some((taken, _)) if gap <= step * SAME_DEPTH_RATIO && !clashes(taken) => {
                    taken.extend(own)
                }
                _ => depths.push((own.collect(), gap > median_gap * GANGWAY_RATIO)),
            }
            depth_of_row.push(depths.len() - 1);
        }
        let (mut depth, mut numbers) = (first - 1, Vec::new());
        for (index, (own, gangway)) in depths.iter().enumerate() {
            let ahead = index.checked_sub(1).map(|ahead| &depths[ahead].0);
            let distant = own.iter().any(|(column, (_, point))| {
                let ahead = ahead.and_then(|ahead| ahead.get(column));
                ahead.is_some_and(|(_, ahead)| ahead.distance(*point) > step * MAX_REACH_RATIO)
            });
            depth += 1 + i64::from(*gangway || distant);
            numbers.push(depth);
        }
        for ((_, row), index) in self.rows.iter().zip(depth_of_row) {
            row.0.iter().for_each(|(seat, _)| seats[*seat].depth = numbers[index]);
        }
    }
}

fn mean(seats: impl Iterator<Item = (usize, Point)>) -> Point {
    let (count, sum) = seats
        .fold((0.0, Point::default()), |(count, sum), (_, point)| (count + 1.0, sum.plus(point)));
    Point { x: sum.x / count, y: sum.y / count }
}

/// Above zero if the rows' names mostly descend, and below if they mostly ascend.
fn name_votes(seats: &[PlanSeat], rows: &[(f64, DrawnRow)]) -> i64 {
    let name = |(_, row): &(f64, DrawnRow)| &*seats[row.0[0].0].row;
    rows.windows(2).map(|pair| compare_names(name(&pair[0]), name(&pair[1])) as i64).sum()
}

/// `Equal` where the names suggest no order, as with `Z` and `AA`.
fn compare_names(a: &str, b: &str) -> Ordering {
    match (a.parse::<i64>(), b.parse::<i64>()) {
        (Ok(a), Ok(b)) => a.cmp(&b),
        (Err(_), Err(_)) if a.len() == b.len() => a.cmp(b),
        _ => Ordering::Equal,
    }
}
