//! The order of the seats within one drawn row, and where that row is broken.

use super::{Point, median};

/// A step longer than this many times its row's median step is an aisle.
const AISLE_RATIO: f64 = 1.4;
/// A row's median step is capped at this many times its block's.
const MAX_ROW_STEP_RATIO: f64 = 1.25;
/// A row that turns at an aisle by more than the angle with this cosine, about 40°, has a corner.
const CORNER_COSINE: f64 = 0.75;
/// Walking from seat to nearest seat takes quadratic time, so a longer row is only sorted.
const MAX_WALKED_SEATS: usize = 500;

/// The seats of a row: each one's index in the plan's list, and its point.
pub(super) struct DrawnRow(pub Vec<(usize, Point)>);

impl DrawnRow {
    pub(super) fn steps(&self) -> impl Iterator<Item = f64> {
        self.0.windows(2).map(|pair| pair[0].1.distance(pair[1].1))
    }

    pub(super) fn chord(&self) -> Point {
        self.0[0].1.vector_to(self.0[self.0.len() - 1].1)
    }

    /// The longest step that is not an aisle.
    pub(super) fn reach(&self, block_step: f64) -> f64 {
        let own =
            median(self.steps()).map_or(block_step, |own| own.min(block_step * MAX_ROW_STEP_RATIO));
        own * AISLE_RATIO
    }

    /// Takes the shortest of three paths through the seats: as listed, sorted along the row, and
    /// from each seat to the nearest. The last finds the way round a horseshoe or a table.
    pub(super) fn sort_end_to_end(&mut self) {
        let furthest = |from: Point| {
            let points = self.0.iter().map(|(_, point)| *point);
            points.max_by(|a, b| from.distance(*a).total_cmp(&from.distance(*b))).unwrap_or(from)
        };
        let end = furthest(self.0[0].1);
        let along = furthest(end).vector_to(end);
        let mut sorted = Self(self.0.clone());
        sorted.0.sort_by(|a, b| a.1.dot(along).total_cmp(&b.1.dot(along)));
        let forwards = |three: &[(usize, Point)]| {
            let (before, after) =
                (three[0].1.vector_to(three[1].1), three[1].1.vector_to(three[2].1));
            before.unit().zip(after.unit()).is_some_and(|(a, b)| a.dot(b) > CORNER_COSINE)
        };
        let zigzags = sorted.0.len() <= MAX_WALKED_SEATS && !sorted.0.windows(3).all(forwards);
        let walked = zigzags.then(|| sorted.walk());
        for path in [Some(sorted), walked].into_iter().flatten() {
            if path.steps().sum::<f64>() < self.steps().sum() {
                *self = path;
            }
        }
    }

    /// Goes from the first seat to the nearest that is left, and so on. The path is then closed to a
    /// ring, and opened at its longest step.
    fn walk(&self) -> Self {
        let mut path = self.0.clone();
        for next in 1..path.len() {
            let distance = |at: &usize| path[next - 1].1.distance(path[*at].1);
            let nearest = (next..path.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            path.swap(next, nearest.unwrap_or(next));
        }
        let step_to = |at: &usize| path[(at + path.len() - 1) % path.len()].1.distance(path[*at].1);
        let start = (0..path.len()).max_by(|a, b| step_to(a).total_cmp(&step_to(b)));
        path.rotate_left(start.unwrap_or(0));
        Self(path)
    }

    /// Breaks the row at each aisle where it also turns, as between the two benches of a table or two
    /// sides of a court. The pieces are then placed like rows of their own.
    pub(super) fn split_at_corners(self, block_step: f64) -> Vec<Self> {
        let reach = self.reach(block_step);
        let runs = Vec::from_iter(self.0.chunk_by(|a, b| a.1.distance(b.1) <= reach));
        let mut pieces = vec![Self(runs[0].to_vec())];
        for pair in runs.windows(2) {
            let (before, after) = (pair[0], pair[1]);
            let near = before[before.len().saturating_sub(2)..].iter().chain(after.iter().take(2));
            let points = Vec::from_iter(near.map(|(_, point)| *point));
            let headings =
                Vec::from_iter(points.windows(2).filter_map(|it| it[0].vector_to(it[1]).unit()));
            let straight =
                headings.iter().all(|a| headings.iter().all(|b| a.dot(*b) > CORNER_COSINE));
            match pieces.last_mut().filter(|_| straight) {
                Some(piece) => piece.0.extend(after),
                None => pieces.push(Self(after.to_vec())),
            }
        }
        pieces
    }
}
